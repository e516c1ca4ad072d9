"""Recognises an anchored definition under a new name, by comparing two versions of its code."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from hive_lsp.core.syntax.definitions import Definition, definitions, resolve, symbol_name
from hive_lsp.core.syntax.fingerprint import tokens_of

_MOST_CANDIDATES = 40
_LEAST_LIKENESS = 0.7
_MOST_COMPARED_WORDS = 1000


class FileText(NamedTuple):
    path: str
    text: str


class Rename(NamedTuple):
    """What a lost definition may have become."""

    symbol: str  # the anchor's symbol for it now
    before: FileText
    after: FileText
    definition: Definition  # in `after`
    is_exact: bool  # it differs in name alone, and no other definition fits as well


def renames_of(symbol: str, before: FileText, after: FileText, former_text: str | None = None) -> list[Rename]:
    """The new definitions in `after` that are like those which `symbol` named in `before`.

    If some differ in name alone, only they are returned. `former_text` is the earlier version of `after`, where that is
    another file than `before`: what it defined is not new.
    """
    lost = resolve(*before, symbol)
    if not lost:
        return []
    earlier, present = definitions(*before), definitions(*after)
    former = earlier if former_text is None else definitions(after.path, former_text)
    if former_text is None and _missing_from(present, lost) != lost:
        return []
    new = [found for found in _missing_from(former, present) if found.kind == lost[0].kind]
    new.sort(key=lambda found: (found.name != lost[0].name, abs(found.span.line - lost[0].span.line)))
    new = new[:_MOST_CANDIDATES]

    def as_renames(found: Iterable[Definition], *, is_exact: bool) -> list[Rename]:
        by_name = {one.qualified_name: one for one in reversed(list(found))}
        is_sure = is_exact and len(by_name) == 1
        return [Rename(_symbol_for(one, symbol, after), before, after, one, is_sure) for one in by_name.values()][::-1]

    same = [found for found in new if _differ_in_name_alone(before, lost[-1], after, found)]
    # When a class is renamed, its members keep their names.
    if kept_name := [found for found in same if found.name == lost[0].name]:
        return as_renames(kept_name, is_exact=True)
    if same:
        others = [one for one in _missing_from([*present, *lost], earlier) if one.kind == lost[0].kind]
        has_rival = any(_differ_in_name_alone(before, one, after, same[0]) for one in others[:_MOST_CANDIDATES])
        return as_renames(same, is_exact=not has_rival)
    return as_renames((found for found in new if _are_alike(before, lost[-1], after, found)), is_exact=False)


def _missing_from(known: Sequence[Definition], candidates: Sequence[Definition]) -> list[Definition]:
    names = {definition.qualified_name for definition in known}
    return [definition for definition in candidates if definition.qualified_name not in names]


def _differ_in_name_alone(before: FileText, old: Definition, after: FileText, new: Definition) -> bool:
    """The name may recur inside, renamed (a recursive call) or not (another object's method)."""
    old_tokens, new_tokens = tokens_of(*before, old), tokens_of(*after, new)
    renamed = set(zip(reversed(old.parts), reversed(new.parts), strict=False))
    return len(old_tokens) == len(new_tokens) and all(
        pair[0] == pair[1] or pair in renamed for pair in zip(old_tokens, new_tokens, strict=True)
    )


def _are_alike(before: FileText, old: Definition, after: FileText, new: Definition) -> bool:
    old_words, new_words = words_in(before, old), words_in(after, new)
    return SequenceMatcher(None, old_words, new_words, autojunk=False).ratio() >= _LEAST_LIKENESS


def words_in(file: FileText, definition: Definition) -> list[str]:
    """The names, keywords and numbers of a definition, without its own name."""
    words = [token for token in tokens_of(*file, definition) if re.fullmatch(r"\w+", token)]
    return [word for word in words if word not in definition.parts][:_MOST_COMPARED_WORDS]


def _symbol_for(definition: Definition, old_symbol: str, file: FileText) -> str:
    """A plain symbol stays plain, unless the new name would then mean something else too."""
    was_plain = symbol_name(old_symbol) == old_symbol.removesuffix("()")
    meant = {found.qualified_name for found in resolve(*file, definition.name)}
    return definition.name if was_plain and meant == {definition.qualified_name} else definition.qualified_name
