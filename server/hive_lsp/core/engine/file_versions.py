"""A file as a list of statements, and two versions of it side by side. Formatting makes no difference here."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import accumulate

from hive_lsp.core.engine.change import Diff
from hive_lsp.core.engine.line_diff import opcodes
from hive_lsp.core.memory.span import Span, shared_ends
from hive_lsp.core.syntax.statements import Statement, statements_of
from hive_lsp.core.syntax.tokens import KEYWORDS, Tokens, spelling_of, tokens_of, words_of

_CONTEXT_CHARACTERS = 800
_LONGEST_WORD = 60
_TOKENS_BEFORE, _TOKENS_AFTER = 12, 30

# Equal places in two versions are one unchanged statement, or one changed stretch. The latter are negative.
Place = int


class Version:
    """One side's text of a file."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        self.statements = statements_of(path, text)
        self._bodies: dict[str, set[str]] = {}
        self._joined: dict[Statement, tuple[str, dict[int, int]]] = {}

    def definition_of(self, statement: Statement | None) -> str:
        """The name of the innermost definition that holds a statement. Empty at the top of the file."""
        names = self.statements.definition_of(statement)
        return names[-1] if names else ""

    @cached_property
    def keys(self) -> list[str]:
        """For each statement, its definition and its tokens."""
        code_of = self.statements.code_of
        return [f"{self.definition_of(one)}\0{_spaced_tokens(code_of(one))}" for one in self.statements.all]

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

    def body_of(self, name: str) -> set[str]:
        """The tokens of each of a definition's own statements."""
        if name not in self._bodies:
            self._bodies[name] = {key.partition("\0")[2] for key in self.bodies.get(name, ())}
        return self._bodies[name]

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
        offset -= len(re.split(r"\W", text[max(offset - _LONGEST_WORD, 0) : offset])[-1])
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


# While someone types, the old version stays the same, and so do most statements of the new one.
_version_of = lru_cache(maxsize=4)(Version)


@lru_cache(maxsize=8192)
def _spaced_tokens(code: str) -> str:
    return " ".join(tokens_of(code))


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

    def place_of(self, statement: Statement | None) -> Place:
        """For a statement of either version."""
        if statement is None:
            return self._places[0][-1]
        if statement in self.old.positions:
            return self._places[0][self.old.positions[statement]]
        return self._places[1][self.new.positions[statement]]

    @cached_property
    def written(self) -> dict[tuple[Place, str], list[str]]:
        """By place and definition, the code of the statements that the old version has nowhere."""
        known, new = set(self.old.keys), self.new
        written: dict[tuple[Place, str], list[str]] = {}
        for statement, key, place in zip(new.statements.all, new.keys, self._places[1], strict=False):
            if key not in known:
                written.setdefault((place, new.definition_of(statement)), []).append(new.statements.code_of(statement))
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
        if not statement or (place := self.place_of(statement)) < 0:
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


class Revisions:
    """The versions of the files of one diff, each read when it is first needed."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self._successors = {old: new for new, old in diff.renames.items()}
        self._versions: dict[tuple[str, bool], Version] = {}
        self._rewritten: dict[tuple[str, str], list[str]] = {}
        self._revisions: dict[str, Revision] = {}

    def version(self, path: str, *, is_old: bool) -> Version:
        if (path, is_old) not in self._versions:
            self._versions[path, is_old] = _version_of(path, (self.diff.before if is_old else self.diff.after)[path])
        return self._versions[path, is_old]

    def of(self, old_path: str) -> Revision | None:
        """None for a file that is gone."""
        path = self._successors.get(old_path, old_path)
        if old_path not in self._revisions and path in self.diff.after:
            self._revisions[old_path] = Revision(self.version(old_path, is_old=True), self.version(path, is_old=False))
        return self._revisions.get(old_path)

    def has_left(self, old_path: str, name: str) -> bool:
        """Whether a file no longer has one of its definitions."""
        revision = self.of(old_path)
        return bool(name) and not (revision and name in revision.new.bodies)

    def successors_of(self, old_path: str, statement: Statement) -> list[str]:
        """The code that was written in a statement's place, or in its definition if that has gone to another file."""
        name, revision = self.version(old_path, is_old=True).definition_of(statement), self.of(old_path)
        if revision and not self.has_left(old_path, name):
            return revision.written.get((revision.place_of(statement), name), [])
        if (old_path, name) not in self._rewritten:
            known = self.version(old_path, is_old=True).body_of(name)
            self._rewritten[old_path, name] = [
                version.statements.code_of(one)
                for version in self._newly_naming(name)
                for one, key in zip(version.statements.all, version.keys, strict=True)
                if version.definition_of(one) == name and key.partition("\0")[2] not in known
            ]
        return self._rewritten[old_path, name]

    def _newly_naming(self, name: str) -> list[Version]:
        """The files in which a name occurs now, and did not before."""
        paths = [path for path, text in self.diff.after.items() if name and name in text]
        return [self.version(path, is_old=False) for path in paths if name not in (self.diff.old_text(path) or "")]
