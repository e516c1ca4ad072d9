"""Whether a name in the code is the one that a name in a pattern means."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.meaning.bound import NAME, Bound, Hole, hole_in
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.forms import CAST, REQUIRED, TYPE_ARGUMENTS, Chain
from hive_lsp.core.syntax.imports import WILDCARD, Import
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.core.syntax.names import Names, Resolution
from hive_lsp.core.syntax.naming import SOURCE_ROOTS, Target
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term

Parts = tuple[str | Hole, ...]


class Wanted(NamedTuple):
    """A path that a pattern's name may stand for."""

    parts: Parts
    is_whole: bool = False  # it is known to start at the root
    is_relative: bool = False  # it starts at some folder of the project


class Vocabulary:
    """What the names in one sensor's patterns mean, in one language."""

    def __init__(self, language: str, statements: Sequence[str], *, has_fix: bool) -> None:
        self.naming = dialect_of(language).naming
        # A wildcard does not say which names it is for, so beside a fix it may be for the fix's alone.
        self.wildcards_decide = not has_fix
        self.imports: list[Import] = [
            imported for text in statements for imported in declared_imports(text, language) if imported.local
        ]
        implicit = (tuple(prefix.split(".")) for prefix in LANGUAGES[language].implicit)
        self._implicit = sorted(implicit, key=len, reverse=True)

    def shortened(self, parts: Parts) -> Parts:
        """Without a prefix that may be left out, such as `window`."""
        for prefix in self._implicit:
            if parts[: len(prefix)] == prefix and len(parts) > len(prefix) and isinstance(parts[len(prefix)], str):
                return self.shortened(parts[len(prefix) :]) if len(prefix) == 1 else parts[len(prefix) :]
        return parts

    def wanted(self, imported: Import, rest: Parts) -> Wanted:
        path, is_relative = self.naming.declared(imported)
        return Wanted(self.shortened((*path, *rest)), not is_relative, is_relative)


def declared_imports(statement: str, language: str) -> list[Import]:
    """What one entry of a sensor's `imports` brings in. Empty if it is no import in this language."""
    record = LANGUAGES[language]
    text = record.opening + statement.strip()
    for ending in ("\n", ";\n"):
        names = Names(text + ending, language)
        found = [imported for each in names.statements for imported in each.imports]
        is_code = names.code.root.node.find(kind="ERROR") is None
        names.code.close()
        if found and is_code:
            return found
    return []


class NamePattern:
    """A chain of names in a pattern, such as `os.path.join` or `requests.$METHOD`."""

    def __init__(self, chain: Chain, vocabulary: Vocabulary, loaded: Import | None = None) -> None:
        self.vocabulary = vocabulary
        rest = tuple(hole_in(name.text) or name.text for name in chain.names)
        self.spelt: Parts = (chain.head.text, *rest)
        self.marks = chain.marks
        self.kind, self.text = chain.term.kind, chain.term.text
        head = chain.head.text
        declared = [loaded] if loaded else [found for found in vocabulary.imports if found.local == head]
        wildcards = [found for found in vocabulary.imports if found.local == WILDCARD]
        self.is_declared = bool(declared)
        self.has_wildcards = bool(wildcards) and not declared and vocabulary.wildcards_decide
        self.wanted = [vocabulary.wanted(imported, rest) for imported in declared]
        if not declared:
            short = vocabulary.shortened(self.spelt)
            self.wanted = [Wanted(short, is_whole=short != self.spelt or self.has_wildcards)]
            if self.has_wildcards and head not in vocabulary.naming.builtins:
                self.wanted = []
            self.wanted += [vocabulary.wanted(imported, self.spelt) for imported in wildcards]
        # The last name that each way to write it has.
        paths = [wanted.parts for wanted in self.wanted] + ([] if loaded else [self.spelt])
        self.words = {next((part for part in path[::-1] if isinstance(part, str)), "") for path in paths} - {""}

    @classmethod
    def of(cls, term: Term, vocabulary: Vocabulary) -> NamePattern | None:
        """None where a node of a pattern is no plain chain of names."""
        spelling = term.code.spelling
        chain = spelling.chain(term)
        if any(TYPE_ARGUMENTS in marks or CAST in marks for marks in chain.marks):
            return None
        if chain.head.kind in spelling.names:
            is_name = not hole_in(chain.head.text) and not spelling.is_label(chain.head)
            return cls(chain, vocabulary) if is_name else None
        loaded = vocabulary.naming.load(chain.head) if chain.names else None
        return cls(chain, vocabulary, loaded) if loaded and not hole_in(loaded.module) else None

    def offsets(self, names: Names) -> list[int]:
        """Places in the text, of which every match has one."""
        code = names.code
        words = {stand_in for word in self.words for stand_in in names.stand_ins(word)}
        offsets = sorted(offset for word in words for offset in code.offsets_of(word))
        owners = {
            parts[-2] if len(parts) > 1 else None for parts in (self.spelt, *(each.parts for each in self.wanted))
        }
        if not isinstance(self.spelt[-1], str) or not all(isinstance(owner, str) for owner in owners):
            return offsets
        # Most places that have the last name plainly have it after another owner.
        allowed = {"", "default", *(word for owner in owners for word in names.stand_ins(str(owner), is_last=True))}
        return [offset for offset in offsets if _word_before_dot(code.text, offset) in allowed]

    def match(self, term: Term, bound: Bound, names: Names, *, alone: bool, trusting: bool) -> Bound | None:
        """`alone` says that the name is the whole pattern, and `trusting` that an unbound name is a module."""
        chain = term.code.spelling.chain(term)
        if chain.names and isinstance(self.spelt[-1], str) and chain.names[-1].text not in self.words:
            return None
        if (taken := self._marks(chain, bound)) is None:
            return None
        written = (chain.head, *chain.names)
        as_spelt = self._bind(self.spelt, written, taken) if _is_same(self.spelt, written) else None
        if not self._is_reference(chain, names):
            return as_spelt if chain.term.kind == self.kind else None
        if as_spelt and not self.is_declared and not names.is_imported(chain.head.text):
            return as_spelt
        resolution = names.read(chain)
        if as_spelt and self._holds_as_spelt(resolution):
            return as_spelt
        # The line that gave the whole of it another name has the finding.
        if alone and resolution.is_local and not chain.names and not _is_destructured(resolution):
            return None
        return next(self._by_meaning(chain, resolution, taken, names, trusting), None)

    def _marks(self, chain: Chain, bound: Bound) -> Bound | None:
        if not any(chain.marks) and not any(self.marks):
            return bound
        none = [frozenset[str]()] * max(len(chain.marks), len(self.marks))
        pairs = list(zip([*reversed(self.marks), *none], [*reversed(chain.marks), *none], none, strict=False))
        if any((own - theirs) & REQUIRED for own, theirs, _ in pairs):
            return None
        return bound.taking(liberty for own, theirs, _ in pairs for liberty in differences(own, theirs))

    @staticmethod
    def _is_reference(chain: Chain, names: Names) -> bool:
        """False for a name that is being declared, imported or used as a label."""
        head, spelling = chain.head, names.code.spelling
        if head.kind not in spelling.names:
            return names.naming.load(head) is not None
        if not chain.names and names.naming.declaration(head):
            return False
        return not (spelling.is_label(head) or names.is_in_header(head))

    def _holds_as_spelt(self, resolution: Resolution) -> bool:
        if self.is_declared:
            is_builtin = self.spelt[0] in self.vocabulary.naming.builtins
            return not (resolution.is_imported or resolution.is_local or is_builtin)
        return not (resolution.hides_import or (self.has_wildcards and resolution.is_imported))

    def _by_meaning(
        self, chain: Chain, resolution: Resolution, bound: Bound, names: Names, trusting: bool
    ) -> Iterator[Bound]:
        written = (chain.head, *chain.names)
        spelt = tuple(term.text for term in written)
        is_rooted = trusting or resolution.is_imported or resolution.is_local or names.naming.is_full_name(spelt)
        for target in resolution.targets:
            for wanted in self.wanted:
                is_same = self._is_whole(wanted, target)
                # A wildcard can supply the start of the pattern's name. It says nothing about the code's first name.
                may_end = len(wanted.parts) > len(spelt) if target.is_guess else is_rooted
                if not is_same and not (may_end and self._is_end(wanted, target, chain)):
                    continue
                terms = _terms_for(wanted.parts, target, written, names)
                if terms is not None and (found := self._bind(wanted.parts, terms, bound)):
                    if not _is_same(self.spelt, written):
                        liberty = (NAME, "as", *spelt) if is_same else (NAME, "of", *target.path)
                        renamed = (chain.term, self._spelling(found))
                        found = found._replace(renamed=(*found.renamed, renamed)).taking([liberty])
                    yield found

    def _spelling(self, bound: Bound) -> str:
        """The name as the pattern writes it, with what its metavariables captured."""
        return re.sub(
            r"[$µ]([A-Z]\w*)", lambda hole: "".join(t.text for t in bound.captures.get(hole[1], ())), self.text
        )

    def _is_whole(self, wanted: Wanted, target: Target) -> bool:
        if target.folders is None:
            short = self.vocabulary.shortened(target.path)
            return len(short) == len(wanted.parts) and self._ends(wanted, target)
        return is_project_path(wanted.parts, target) and self._ends(wanted, target)

    def _is_end(self, wanted: Wanted, target: Target, chain: Chain) -> bool:
        """Whether the pattern gives the end of a longer path, as `mock.patch` does of `unittest.mock.patch`."""
        left_out = len(target.path) - len(wanted.parts)
        if wanted.is_whole or left_out < 0 or not self._ends(wanted, target):
            return False
        if wanted.is_relative:
            return True
        # The name of one of the project's own files says nothing about what it holds.
        if target.folders is not None and left_out < target.module_length:
            return False
        naming, first = self.vocabulary.naming, wanted.parts[0]
        if len(wanted.parts) == 1:
            is_renamed = not chain.names
            return first not in naming.builtins and (is_renamed or naming.follows_module(chain, target))
        # `response.$A` is more likely about a variable than about all that a module `http.response` has.
        if sum(isinstance(part, str) for part in wanted.parts) == 1 and len(chain.names) + 1 != len(wanted.parts):
            return False
        is_taken = first in naming.builtins or first in naming.standard_modules
        return not is_taken or naming.is_home(str(first), target.path)

    def _ends(self, wanted: Wanted, target: Target) -> bool:
        start = len(target.path) - len(wanted.parts)
        is_customary = self.vocabulary.naming.is_customary
        modules = 0 if self.is_declared else target.module_length
        return start >= 0 and all(
            isinstance(part, Hole) or part == name or (index < modules and is_customary(part, name))
            for index, (part, name) in enumerate(zip(wanted.parts, target.path[start:], strict=True), start)
        )

    @staticmethod
    def _bind(parts: Parts, terms: Sequence[Term | None], bound: Bound) -> Bound | None:
        found: Bound | None = bound
        for part, term in zip(parts, terms, strict=True):
            if found and term and isinstance(part, Hole):
                found = found.capturing(part, (term,))
        return found


def is_project_path(parts: Parts, target: Target) -> bool:
    """Whether a path as long as `parts` can be what other files call a relative import's target.

    Only a build file knows which folder is the root. It is the top, or a folder such as `src`, or the path is long
    enough to be no accident.
    """
    cut = len(target.path) - len(parts)
    if not 0 <= cut < (target.folders or 0):
        return False
    return cut == 0 or target.path[cut - 1] in SOURCE_ROOTS or target.module_length - cut > 1


def differences(own: frozenset[str], theirs: frozenset[str]) -> list[tuple[str, str]]:
    """The liberties of code that has the marks `theirs`, where the pattern has `own`."""
    return [("with", mark) for mark in theirs - own if mark] + [("without", mark) for mark in own - theirs if mark]


def _word_before_dot(text: str, offset: int) -> str:
    """Empty where anything else stands before an offset."""
    start = end = offset - 1
    while start > 0 and text[end] == "." and (text[start - 1].isalnum() or text[start - 1] in "_$"):
        start -= 1
    return text[start:end] if offset else ""


def _is_same(parts: Parts, terms: Sequence[Term]) -> bool:
    return len(parts) == len(terms) and all(
        isinstance(part, Hole) or part == term.text for part, term in zip(parts, terms, strict=True)
    )


def _is_destructured(resolution: Resolution) -> bool:
    origins = (target.origin for target in resolution.targets)
    return any(origin and origin.children[0].children for origin in origins)


def _terms_for(parts: Parts, target: Target, written: Sequence[Term], names: Names) -> list[Term | None] | None:
    """The node that spells each metavariable of a path: in the use, or else in the import. None if one has none."""
    terms: list[Term | None] = []
    for back, (part, name) in enumerate(zip(parts[::-1], target.path[::-1], strict=False), start=1):
        if isinstance(part, str):
            terms.append(None)
        elif back < len(written):
            terms.append(written[-back])
        elif target.origin and not target.is_guess and (start := target.origin.text.rfind(name)) >= 0:
            start += target.origin.start
            leaf = names.code.term_at(start)
            span = (start, start + len(name))
            terms.append(leaf if leaf.text == name else MadeTerm(leaf, Form(leaf.kind, text=name), span))
        else:
            return None
    return terms[::-1]
