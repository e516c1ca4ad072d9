"""Parses a Semgrep pattern with its language's own grammar.

What is Semgrep's alone is masked by text of the same length, so a node's offsets also hold in the pattern as written.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.syntax.language_record import Language
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.features.importers.formats.model import Unsupported

ELLIPSIS = "..."
METAVARIABLE = re.compile(r"\$[A-Z_][A-Z0-9_]*\b")
_STRING = r"""(?P<string>"{3}(?s:.*?)"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)"""
# A language's own spread, as in `...rest` and `items...`, touches a name. Semgrep's ellipsis stands apart.
_TOKEN = re.compile(
    rf"{_STRING}|(?P<deep><\.\.\.|\.\.\.>(?<=\s....))|(?P<gap>\$\.\.\.[A-Z_0-9]+|(?<![\w)\].])\.\.\.(?![\w$(\[{{]|\.\.))"
    rf"|(?P<variable>{METAVARIABLE.pattern})"
)
_CONDITION = re.compile(r"\b(?:if|while|switch|catch|synchronized)\s*\(\s*$|\bfor\s*\([^()]*;\s*$")
_CHAIN_ELLIPSIS = re.compile(r"\.\s+\.\.\.\s+\.")
_TYPED_METAVARIABLE = re.compile(r"\(\s*\$[A-Z_0-9]+\s*:[^()]+\)|\([A-Za-z][^()$]*\s\$[A-Z_0-9]+\s*\)")
# For statements at the top, a member of a class, and a decorator or an annotation on its own.
_OTHER_FRAMES = ("%s\n", "class C {\n%s\n}", "%s\ndef f(): pass\n", "%s\nclass C {}")


class PatternTree(NamedTuple):
    language: Language
    nodes: list[SgNode]  # the pattern's statements, or its one expression
    written: str  # the pattern, inside whatever code it needed around it
    blanked: str  # the same, masked, and with spaces for each gap
    gaps: list[range]  # the ellipses that stand for any number of items or statements

    def text_of(self, node: SgNode) -> str:
        return self.written[_start(node) : _end(node)]

    def items_of(self, node: SgNode) -> list[SgNode]:
        """The named children, without comments and gaps."""
        return [child for child in _code_in(node) if self.blanked[_start(child) : _end(child)].strip()]

    def has_gap_before(self, node: SgNode) -> bool:
        return any(gap.stop <= _start(node) and self._is_blank(gap.stop, _start(node)) for gap in self.gaps)

    def has_gap_after(self, node: SgNode) -> bool:
        # Some grammars give a statement the white space after it.
        end = _start(node) + len(node.text().rstrip())
        return any(gap.start >= end and self._is_blank(end, gap.start) for gap in self.gaps)

    def is_followed_by_statements(self, statement: SgNode) -> bool:
        """Whether a gap follows it, and is not the end of a list of its own, as in `return $X, ...`."""
        after = self.written[_start(statement) + len(statement.text().rstrip()) :]
        return self.has_gap_after(statement) and not after.lstrip().startswith(",")

    def gaps_in(self, node: SgNode) -> list[range]:
        return [gap for gap in self.gaps if _start(node) <= gap.start < _end(node)]

    def as_ast_grep(self, node: SgNode) -> str:
        """The node's text, with ast-grep's signs for Semgrep's."""
        return in_ast_grep_signs(self.text_of(node), {gap.start - _start(node) for gap in self.gaps})

    def _is_blank(self, start: int, end: int) -> bool:
        return not self.blanked[start:end].strip(" \t\n,;")


def in_ast_grep_signs(text: str, gaps: set[int]) -> str:
    """`gaps` are the offsets of the ellipses that stand for a list. Any other stands for one expression."""

    def sign(token: re.Match[str]) -> str:
        if token.lastgroup != "gap":
            return token[0]
        return "$$$" + token[0].lstrip("$.") if token.start() in gaps else "$_"

    return _TOKEN.sub(sign, text)


def parse_pattern(pattern: str, language_name: str) -> PatternTree:
    language, pattern = LANGUAGES[language_name], pattern.strip()
    if _CHAIN_ELLIPSIS.search(pattern):
        raise Unsupported("it uses an ellipsis in a chain of calls")
    # A metavariable is parsed as a name. Some grammars want a capital letter there, or a dollar sign.
    for mask in "_Z$":
        for frame in _frames(language):
            before, _, after = frame.partition("%s")
            written = before + pattern + after
            parsed, blanked, gaps = _masked(written, mask, is_indented=not _has_braces(language.name))
            root = SgRoot(parsed, language.name).root()
            if _is_sound(root, parsed) and (nodes := _nodes_within(root, len(before), len(before + pattern))):
                tree = PatternTree(language, nodes, written, blanked, gaps)
                return tree._replace(nodes=[n for n in nodes if blanked[_start(n) : _end(n)].strip()])
    if _TYPED_METAVARIABLE.search(pattern):
        raise Unsupported("it uses a typed metavariable")
    raise Unsupported("a pattern of it is not whole code, or uses syntax that only Semgrep has")


def parses_as(code: str, kind: str, language: str, frame: str = "%s") -> bool:
    """Whether the code, put in the frame, is the first node of this kind there."""
    root = SgRoot(frame % code, language).root()
    if frame == "%s":
        return _is_sound(root, code) and innermost(root).kind() == kind
    first = root.find(kind=kind)
    return _is_sound(root, frame % code) and first is not None and first.text() == code


def innermost(node: SgNode) -> SgNode:
    """The deepest node with the same text, which is the one that ast-grep takes for a pattern."""
    while len(children := [child for child in node.children() if child.text().strip()]) == 1 and children[0].is_named():
        node = children[0]
    return node


@cache
def has_kind(language: str, kind: str) -> bool:
    try:
        SgRoot("", language).root().find(kind=kind)
    except RuntimeError:
        return False
    return True


@cache
def _has_braces(language: str) -> bool:
    """False for a language in which a block cannot be empty, so that a gap needs a stand-in."""
    return not has_kind(language, "pass_statement")


def _frames(language: Language) -> Iterator[str]:
    if language.frame:
        yield language.frame
        yield language.frame.replace("%s;", "%s")
    yield from _OTHER_FRAMES


def _masked(written: str, mask: str, *, is_indented: bool) -> tuple[str, str, list[range]]:
    """The text to parse, the same with every gap blank, and the gaps."""
    parsed, blanked, gaps = list(written), list(written), []
    for token in _TOKEN.finditer(written):
        start, end = token.span()
        before, after = written[:start], written[end:]
        if token.lastgroup == "variable":
            parsed[start] = mask
        elif token.lastgroup == "string":
            # The code between a template's braces must parse too.
            parsed[start:end] = METAVARIABLE.sub(lambda name: mask + name[0][1:], token[0]).replace("{...}", "{___}")
        elif token.lastgroup == "deep":
            parsed[start:end] = "(   " if token[0].startswith("<") else "   )"
        elif token.lastgroup == "gap" and _is_one_expression(before, after):
            parsed[start:end] = "_" * len(token[0])
        elif token.lastgroup == "gap":
            gaps.append(range(start, end))
            separator = _separator_of(parsed, start, end)
            blanked[start:end] = parsed[start:end] = " " * len(token[0])
            if separator is not None:
                parsed[separator] = " "
            elif is_indented and not re.search(r"[(\[{,]\s*$", before):
                parsed[start:end] = "_" * len(token[0])
    return "".join(parsed), "".join(blanked), gaps


def _is_one_expression(before: str, after: str) -> bool:
    """Whether an ellipsis stands for a value, as in `x = ...`, and not for items of a list or for statements."""
    if _CONDITION.search(before) or (re.search(r"[\w)\]]\[$", before) and after.startswith("]")):
        return True
    line = before.rpartition("\n")[2].strip()
    if line == "return" and after.startswith(","):
        return False
    if not line or line.endswith(("(", "[", "{", ",", ";", "}")):
        return bool(re.match(r"[ \t]*(?:[-+*%|&=:]|\.\w)", after))
    ends_a_header = line.endswith(":") and sum(map(before.count, "([{")) == sum(map(before.count, ")]}"))
    is_in_a_tag = bool(re.match(r"\s*/?>|\s+[\w$]+=|\s*</", after)) and not line.endswith("=")
    return not (ends_a_header or is_in_a_tag or (line.startswith("case ") and line.endswith(":")))


def _separator_of(characters: list[str], start: int, end: int) -> int | None:
    """The comma or semicolon that goes with a gap, and must go with it for the rest to parse."""
    if following := re.match(r"\s*,|[ \t]*;", "".join(characters[end:])):
        return end + following.end() - 1
    preceding = "".join(characters[:start]).rstrip()
    return len(preceding) - 1 if preceding.endswith(",") else None


def _is_sound(root: SgNode, text: str) -> bool:
    return root.kind() != "ERROR" and not root.find(kind="ERROR") and not _lacks_a_part(root, text)


def _lacks_a_part(node: SgNode, text: str) -> bool:
    """The parser makes up a missing token as an empty one. Only a statement's end may be missing."""
    if node.text():
        return any(_lacks_a_part(child, text) for child in node.children())
    is_made_up = node.is_leaf() and node.parent() is not None
    return is_made_up and not (node.kind() in (";", "\n") and re.match(r"[ \t]*(?:[\n}]|$)", text[_start(node) :]))


def _nodes_within(node: SgNode, start: int, end: int) -> list[SgNode]:
    """The outermost nodes that the pattern itself spells, without the frame."""
    children = _code_in(node)
    inside = [c for c in children if start <= _start(c) < end and _start(c) + len(c.text().rstrip(" \n;")) <= end]
    if len(inside) == 1 and inside[0].kind() == "statement_list":
        return _code_in(inside[0])
    around = [child for child in children if _start(child) <= start < _end(child)]
    return inside or (_nodes_within(around[0], start, end) if around else [])


def _code_in(node: SgNode) -> list[SgNode]:
    return [c for c in node.children() if c.is_named() and "comment" not in c.kind() and c.text().strip(" \n;")]


def _start(node: SgNode) -> int:
    return node.range().start.index


def _end(node: SgNode) -> int:
    return node.range().end.index
