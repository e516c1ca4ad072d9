"""Makes one sensor's fix at each of its matches in a file. Only a worker calls this."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, islice

from hive_lsp.core.engine.ast_found import AstMatch
from hive_lsp.core.engine.fixing import bindings
from hive_lsp.core.engine.fixing.arguments import check_arguments
from hive_lsp.core.engine.fixing.deleting import check_no_waiver_passes_on, deletions, statement_of
from hive_lsp.core.engine.fixing.excerpt import excerpt_around
from hive_lsp.core.engine.fixing.import_rewrites import OTHER_FORM, rewritten_import
from hive_lsp.core.engine.fixing.importing import Speller
from hive_lsp.core.engine.fixing.merging import merge, unseen_tokens
from hive_lsp.core.engine.fixing.model import DroppedReads, Fix, SharedBlock, Withheld
from hive_lsp.core.engine.fixing.parts import captures_of, with_tuples_of_one
from hive_lsp.core.engine.fixing.rendering import Rendering, render
from hive_lsp.core.engine.fixing.spelling_marks import has_nameless_hole, marks_in
from hive_lsp.core.engine.fixing.tokens import Token, plain_tokens, source_tokens, template_tokens
from hive_lsp.core.engine.fixing.tree import Node, Range
from hive_lsp.core.engine.fixing.verifying import FixVerifier, check_kept, check_unseen_kept
from hive_lsp.core.engine.fixing.writers import writer_of
from hive_lsp.core.engine.meaning.name_patterns import declared_imports
from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.names import Names

# Fixes share the sensor's deadline. They are paid for in characters parsed, so that their cost is bounded and the same
# on every machine. Each also costs a fixed sum, and a share of the file's size.
_BUDGET, _COST_OF_A_FIX, _SHARE_OF_FILE = 600_000, 2_000, 0.02
_MOST_TRIES = 40  # ways to place brackets
_WHOLE = -1  # among the indexes of the tokens that get brackets, the result itself
_CLAUSES = {"async", "catch", "elif", "else", "except", "finally"}
_NEVER_BRACKETED = re.compile(r"identifier$|^string$|parenthesized|statement|block")


class Fixer:
    """Each method returns a verified fix, or raises `Withheld`."""

    def __init__(self, sensor: Sensor, names: Names, language: str, file_text: str) -> None:
        """`names` has the code that was matched. In a page or a notebook that is only some of `file_text`."""
        self._sensor, self._names, self._language = sensor, names, language
        self._file = Node(names.code.root.node, names.code.text)
        self._lines, self._file_lines = Lines(names.code.text), Lines(file_text)
        self._writer = writer_of(language)
        self._speller = Speller(sensor, self._file, names, language)
        self._verifiers: list[FixVerifier] = []  # of the latest fix
        self._spent = 0.0

    def of_match(self, found: AstMatch) -> Fix:
        """For an AST sensor."""
        self._check_budget()
        pattern, template = self._sensor.pattern or "", self._sensor.fix or ""
        match = self._file.code_in(*found.range)
        match = match if match[0] < match[1] else _trimmed(self._file.source, found.range)
        if self._sensor.fix_arguments is not None:
            check_arguments(self._file.covering(*match), self._sensor.fix_arguments)
        captures = captures_of(self._file, found.captures, found.transformed, (pattern, template))
        if self._writer.has_tuples_of_one and not self._sensor.exact:
            template = with_tuples_of_one(template, pattern, found.captures)
        marks = marks_in(self._file, match, captures.parts, pattern)
        fix = template_tokens(template, captures)
        source = source_tokens(match, captures, marks.ignored)
        base = template_tokens(pattern, captures, strict=False)
        unseen = self._unseen(match, base, source) if base and found.has_patterns_shape else []
        if not fix and found.has_patterns_shape:
            check_unseen_kept(self._file, unseen, [])
            check_kept("", [text for text in marks.kept if text[0] not in "?<"])
            return self._deletion(match)
        if _texts(base) != _texts(source) and (swapped := self._swapped_import(match)):
            return swapped
        meanings = self._speller.meanings(base, source)
        verifier, reason = self._verifier(match), Withheld(OTHER_FORM)
        for tokens in self._candidates(base, source, fix, is_literal=found.has_patterns_shape) if fix else ():
            try:
                check_unseen_kept(self._file, unseen, tokens)
                tokens, imports = self._speller.respelt(tokens, meanings, match[0], source)
                check_kept(render(tokens, self._file, match[0]).text, marks.kept)
                return self._verified(verifier, match, tokens, imports)
            except Withheld as withheld:
                reason = withheld
        raise reason

    def of_text(self, match: Range, text: str) -> Fix:
        """For a regex sensor, whose match need not be a node and whose fix is already expanded."""
        self._check_budget()
        start, end = match
        first = self._file.covering(start, start + 1)
        if not any(node.is_comment for node in (first, *first.ancestors())):
            touched = (node for node in self._file.covering(start, end).within(start, end) if node.is_comment)
            check_kept(text, [node.text for node in touched if not (node.parent and node.parent.is_comment)])
        code = self._file.code_in(start, end)
        if not text and code[0] < code[1] and statement_of(self._file, code):
            return self._deletion(code)
        # The words that it only copies from the match are not the fix's own.
        words = set(re.findall(r"\w+", self._file.source[start:end]))
        imports: dict[str, str] = {}
        if self._sensor.imports and not re.search("comment|string", first.kind):
            tokens = [token._replace(offset=start) if token.text in words else token for token in plain_tokens(text)]
            tokens, imports = self._speller.respelt(tokens, {}, start)
            text = "".join(token.gap + token.text for token in tokens) + text[len(text.rstrip()) :]
        verifier = self._verifier(match)
        tree = verifier.parsed(text)
        written = (verifier.excerpt.start, verifier.excerpt.start + len(text))
        own = [node.range for node in tree.within(*written) if not node.children and node.text not in words]
        bindings.check_new_names(self._names, match, tree, own, imports, self._language)
        return self._finished(match, tree.source[written[0] : written[1]], imports)

    def _unseen(self, match: Range, base: list[Token], source: list[Token]) -> list[Token]:
        """What the match has beyond the pattern. A nameless hole may hold anything but a clause of the match itself."""
        if not has_nameless_hole(self._sensor.pattern or ""):
            return unseen_tokens(base, source)
        starts = {child.start for child in self._file.covering(*match).children}
        return [token for token in source if token.offset in starts and token.text in _CLAUSES - {*_texts(base)}]

    def _swapped_import(self, match: Range) -> Fix | None:
        """None unless the pattern, the fix and the match are all imports."""
        templates = (self._sensor.pattern or "", self._sensor.fix or "")
        statement = next((s for s in self._names.statements if s.start < match[1] and match[0] < s.end), None)
        if self._sensor.exact or not statement or any(map(METAVARIABLE.search, templates)):
            return None
        old, new = (declared_imports(template, self._language) for template in templates)
        if not (old and new):
            return None
        node = self._file.covering(*self._file.code_in(statement.start, statement.end))
        text = rewritten_import(node, statement.imports, old, new, self._writer, self._names.path)
        check_kept(text, marks_in(self._file, node.range, (), "").kept)
        self._verifier(node.range).parsed(text)
        return self._finished(node.range, text)

    def _candidates(
        self, base: list[Token], source: list[Token], fix: list[Token], *, is_literal: bool
    ) -> Iterator[list[Token]]:
        """The fix merged into the file's own spelling, and the fix as it is written, in the order to try them.

        `import a` also matches `from a import b`, where the fix as it is written would import something else.
        """
        if self._sensor.exact:
            yield fix
        if base and (merged := merge(base, source, fix, may_overwrite=is_literal)):
            yield merged
        if is_literal and not self._sensor.exact:
            yield fix

    def _verified(self, verifier: FixVerifier, match: Range, tokens: list[Token], imports: dict[str, str]) -> Fix:
        """The first way to write the tokens that keeps their grouping: with no brackets, or as few as will do."""
        reasons = []
        for bracketed, may_be_several in self._ways(tokens):
            rendering = render(tokens, self._file, match[0], bracketed)
            is_bracketed = _WHOLE in bracketed
            text = f"({rendering.text})" if is_bracketed else rendering.text
            try:
                tree = verifier.parsed(text)
                verifier.check_grouping(tree, rendering, is_bracketed=is_bracketed, may_be_several=may_be_several)
            except Withheld as withheld:
                reasons.append(withheld)
                continue
            kept = next((placed.range[0] for placed in rendering.tokens if placed.token.offset is not None), 0)
            if "\n" in rendering.text[:kept]:
                check_no_waiver_passes_on(self._file, match)
            start = verifier.excerpt.start
            own = _own_ranges(rendering, start + is_bracketed)
            bindings.check_new_names(self._names, match, tree, own, imports, self._language)
            bindings.check_no_name_clash(self._names, match, tree, own, self._sensor.pattern or "")
            return self._finished(match, tree.source[start : start + len(text)], imports)
        statement = statement_of(self._file, match)
        if statement and statement.parent and not statement.parent.is_block and tokens[0].text != "{":
            # The body of an `if` with no braces has room for one statement.
            ending = [Token(";")] if statement.end > match[1] and tokens[-1].text not in ";}" else []
            braced = [Token("{"), tokens[0]._replace(gap=" "), *tokens[1:], *ending, Token("}", " ")]
            return self._verified(self._verifier(statement.range), statement.range, braced, imports)
        raise reasons[0]

    def _ways(self, tokens: Sequence[Token]) -> Iterator[tuple[tuple[int, ...], bool]]:
        """Which tokens get brackets, and whether the result may be several items of the list that it is in."""
        places = [index for index, token in enumerate(tokens) if self._may_need_brackets(token)] + [_WHOLE]
        choices = chain.from_iterable(combinations(places, count) for count in range(len(places) + 1))
        yield from ((choice, False) for choice in islice(choices, _MOST_TRIES))
        yield (), True

    def _may_need_brackets(self, token: Token) -> bool:
        if token.part is None or token.offset is None or token.is_pasted:
            return False
        return not _NEVER_BRACKETED.search(self._file.covering(token.offset, token.offset + len(token.text)).kind)

    def _deletion(self, match: Range) -> Fix:
        check_no_waiver_passes_on(self._file, match)
        span, reasons = self._lines.span(*match), []
        # ast-grep leaves an emptied line, and in a page the line may also hold a tag.
        shares_line = any(self._lines.lines[n - 1] != self._file_lines.lines[n - 1] for n in (span.line, span.end_line))
        keeps_line = self._sensor.exact or shares_line
        for bounds, text in deletions(self._file, match, self._writer.filler, keeps_line=keeps_line):
            verifier = self._verifier(bounds)
            try:
                verifier.check_neighbours(verifier.parsed(text), text)
            except Withheld as withheld:
                reasons.append(withheld)
            else:
                return self._finished(bounds, text)._replace(block=None if text else self._shared_block(match, bounds))
        raise reasons[0]

    def _shared_block(self, match: Range, deleted: Range) -> SharedBlock | None:
        statement = statement_of(self._file, match)
        if self._writer.blocks_may_be_empty or not (statement and statement.parent and statement.parent.parent):
            return None
        source, block = self._file.source, statement.parent
        filler = source[deleted[0] : statement.start] + self._writer.filler + source[statement.end : deleted[1]]
        return SharedBlock(self._lines.span(*block.range).line, len(block.items), filler)

    def _finished(self, match: Range, text: str, imports: Mapping[str, str] | None = None) -> Fix:
        old, span = self._file.source[match[0] : match[1]], self._lines.span(*match)
        if text == old and not imports:
            raise Withheld("it would change nothing")
        if old != self._in_file(span):
            raise Withheld("it would reach outside the code")
        bindings.check_lost_bindings(self._names, match, text, self._language)
        reads: tuple[DroppedReads, ...] = ()
        if self._writer.unused_variables_fail:
            bindings.check_wildcards_stay_in_use(self._names, match, text)
            reads = tuple(bindings.dropped_reads(self._names, match, text))
        released = bindings.released_names(self._names, match, text)
        return Fix(span, text, self._language, tuple(sorted((imports or {}).items())), released, reads=reads)

    def _in_file(self, span: Span) -> str:
        return self._file_lines.text[slice(*self._file_lines.offsets(span))]

    def _check_budget(self) -> None:
        self._spent += sum(verifier.characters_parsed for verifier in self._verifiers)
        self._verifiers.clear()
        if self._spent > _BUDGET:
            raise Withheld("the file has too many to verify at once; apply the others first")
        self._spent += _COST_OF_A_FIX + _SHARE_OF_FILE * len(self._file.source)

    def _verifier(self, match: Range) -> FixVerifier:
        excerpt = excerpt_around(self._file, match, self._language)
        self._verifiers.append(FixVerifier(self._file, excerpt, self._language))
        return self._verifiers[-1]


def _texts(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens if token.text != ";"]


def _trimmed(source: str, match: Range) -> Range:
    text = source[match[0] : match[1]]
    return match[1] - len(text.lstrip()), match[0] + len(text.rstrip())


def _own_ranges(rendering: Rendering, shift: int) -> list[Range]:
    """Where the tokens that come from the fix, and not from the file, stand in the result."""
    return [(p.range[0] + shift, p.range[1] + shift) for p in rendering.tokens if p.token.offset is None]
