"""A file as a list of statements, and two versions of it side by side. Formatting makes no difference here."""

from collections import Counter
from functools import cached_property
from itertools import accumulate

from hive_lsp.core.engine.line_diff import opcodes
from hive_lsp.core.memory.span import Span, shared_ends
from hive_lsp.core.syntax.statements import Statement, statements_of
from hive_lsp.core.syntax.tokens import KEYWORDS, Tokens, spelling_of, tokens_of, words_of

_CONTEXT_CHARACTERS = 800
_TOKENS_BEFORE, _TOKENS_AFTER = 12, 30

# Equal places in two versions are one unchanged statement, or one changed stretch. The latter are negative.
Place = int


class Version:
    """One side's text of a file."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        self.statements = statements_of(path, text)
        self._joined: dict[Statement, tuple[str, dict[int, int]]] = {}

    def definition_of(self, statement: Statement | None) -> str:
        """The name of the innermost definition that holds a statement. Empty at the top of the file."""
        names = self.statements.definition_of(statement)
        return names[-1] if names else ""

    @cached_property
    def keys(self) -> list[str]:
        """For each statement, its definition and its tokens."""
        code_of = self.statements.code_of
        return [f"{self.definition_of(one)}\0{' '.join(tokens_of(code_of(one)))}" for one in self.statements.all]

    @cached_property
    def positions(self) -> dict[Statement, int]:
        return {statement: position for position, statement in enumerate(self.statements.all)}

    @cached_property
    def bodies(self) -> dict[str, list[str]]:
        """The keys of each definition's own statements."""
        bodies: dict[str, list[str]] = {}
        for key in self.keys:
            bodies.setdefault(key.partition("\0")[0], []).append(key)
        return bodies

    def statement_near(self, line: int) -> Statement | None:
        """The statement on a line or, for a comment between two, the next one."""
        return next(filter(None, map(self.statements.at, range(line, min(line + 100, len(self.lines) + 1)))), None)

    def tokens_around(self, span: Span) -> Tokens:
        """The tokens of the statement in which a span starts, as far as they are near it. In a comment, its own."""
        statement, column = self.statements.at(span.line), span.column - 1
        text, offset = self.lines[span.line - 1], column
        matched = slice(column, span.end_column - 1 if span.end_line == span.line else None)
        if statement and self.statements.code_on(span.line)[matched].strip():
            text, starts = self._code_with_line_starts(statement)
            offset += starts[span.line]
        # A match may start in the middle of a word.
        while offset and (text[offset - 1].isalnum() or text[offset - 1] == "_") and column - offset < 80:
            offset -= 1
        before = tokens_of(text[max(offset - _CONTEXT_CHARACTERS, 0) : offset])[-_TOKENS_BEFORE:]
        return before + tokens_of(text[offset : offset + _CONTEXT_CHARACTERS])[:_TOKENS_AFTER]

    def _code_with_line_starts(self, statement: Statement) -> tuple[str, dict[int, int]]:
        if statement not in self._joined:
            lengths = (len(self.statements.code_on(line)) + 1 for line in statement.lines)
            starts = dict(zip(statement.lines, accumulate(lengths, initial=0), strict=False))
            self._joined[statement] = self.statements.code_of(statement), starts
        return self._joined[statement]

    @cached_property
    def comments(self) -> Counter[Tokens]:
        return Counter(map(tokens_of, self.statements.comments))

    @cached_property
    def nesting(self) -> list[int | None]:
        """For each statement, the position of the one whose block it is in."""
        return [self.positions[one.parent] if one.parent else None for one in self.statements.all]


class Revision:
    """A file before and after a change."""

    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        self._same_definitions: dict[tuple[str, str], bool] = {}

    @cached_property
    def _places(self) -> tuple[list[Place], list[Place]]:
        old, new = self.old.keys, self.new.keys
        head, tail = shared_ends(old, new)
        old_places, new_places = list(range(head)), list(range(head))
        middle = opcodes(old[head : len(old) - tail], new[head : len(new) - tail])
        for stretch, (tag, old_start, old_end, new_start, new_end) in enumerate(middle, start=1):
            if tag == "equal":
                old_places += range(head + old_start, head + old_end)
                new_places += range(head + old_start, head + old_end)
            else:
                old_places += [-stretch] * (old_end - old_start)
                new_places += [-stretch] * (new_end - new_start)
        # The last place is that of the comments at the end of the file.
        kept = range(len(old) - tail, len(old) + 1)
        return [*old_places, *kept], [*new_places, *kept]

    def old_place(self, statement: Statement | None) -> Place:
        return self._places[0][self.old.positions[statement] if statement else -1]

    def new_place(self, statement: Statement | None) -> Place:
        return self._places[1][self.new.positions[statement] if statement else -1]

    @cached_property
    def written(self) -> dict[Place, list[Statement]]:
        """The statements of each changed stretch that the old version has nowhere."""
        known = set(self.old.keys)
        written: dict[Place, list[Statement]] = {}
        for statement, key, place in zip(self.new.statements.all, self.new.keys, self._places[1], strict=False):
            if key not in known:
                written.setdefault(place, []).append(statement)
        return written

    @cached_property
    def _stretch_sizes(self) -> Counter[Place]:
        return Counter(self._places[0] + self._places[1])

    def is_one_for_one(self, place: Place) -> bool:
        """For a place that both versions have: whether each has a single statement there."""
        return self._stretch_sizes[place] == 2

    def is_same_definition(self, old_name: str, new_name: str) -> bool:
        """Under the same name, or renamed with half of its words kept."""
        if old_name == new_name:
            return True
        if not (old_name and new_name) or old_name in self.new.bodies or new_name in self.old.bodies:
            return False
        if (old_name, new_name) not in self._same_definitions:
            old, new = (
                words_of(" ".join(version.bodies.get(name, ()))) - KEYWORDS
                for version, name in ((self.old, old_name), (self.new, new_name))
            )
            self._same_definitions[old_name, new_name] = 2 * len(old & new) >= max(len(old), len(new))
        return self._same_definitions[old_name, new_name]

    def is_only_reformatted(self, line: int, *, whole_file: bool) -> bool:
        """Whether the statement on a new line is as it was, and so is its definition or the whole file."""
        old, new = self.old, self.new
        statement = new.statements.at(line)
        if not statement or (place := self.new_place(statement)) < 0:
            return False
        name = new.definition_of(statement)
        in_definition = name and not whole_file
        is_unchanged = old.bodies.get(name) == new.bodies[name] if in_definition else self._has_same_statements
        spellings = (
            spelling_of(old.statements.code_of(old.statements.all[place])),
            spelling_of(new.statements.code_of(statement)),
        )
        return is_unchanged and self._has_same_comments and spellings[0] == spellings[1]

    @cached_property
    def _has_same_statements(self) -> bool:
        return self.old.keys == self.new.keys and self.old.nesting == self.new.nesting

    @cached_property
    def _has_same_comments(self) -> bool:
        return self.old.comments == self.new.comments
