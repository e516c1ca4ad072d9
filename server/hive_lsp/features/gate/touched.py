"""The memories that are anchored to the code that a change edits."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.report import Notice, Touch
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries, is_glob, matches
from hive_lsp.core.memory.layout import in_ai_folder, roots_above


def touched(change: Change, rules: Iterable[Rule], now: str, focus: Collection[str] | None = None) -> list[Touch]:
    """A memory with symbols is touched only where one of their definitions is edited or removed."""
    found: list[Touch] = []
    for rule, path, scope in _anchored_to_changed_files(change, rules, now):
        found += _edited_symbols(change.diffs[0], rule, path, scope) if rule.anchor.symbols else [Touch(rule, path)]
    listed = {(t.rule.id, t.path, t.symbol or ""): t for t in found if focus is None or t.path in focus}
    return [listed[key] for key in sorted(listed)]


def renamed_anchors(change: Change, rules: Iterable[Rule], now: str, focus: Collection[str] | None) -> list[Notice]:
    """A notice for each anchored definition that the change renames, while its lesson still has the old name."""
    with_symbols = [rule for rule in rules if rule.anchor.symbols]
    edited_lines = cache(_edited_lines)
    notices = {
        notice
        for rule, path, _ in _anchored_to_changed_files(change, with_symbols, now)
        for notice in _renamed_symbols(change.diffs[0], rule, path, edited_lines)
    }
    return sorted(notice for notice in notices if focus is None or notice.path in focus)


def _anchored_to_changed_files(
    change: Change, rules: Iterable[Rule], now: str
) -> Iterator[tuple[Rule, str, tuple[str, ...]]]:
    """Each active rule with each changed file that its anchor covers, and the anchor's entries."""
    paths = [path for path in change.paths if not in_ai_folder(path)]
    under: dict[str, list[str]] = {}
    for path in paths:
        for entry in (path, *(folder.rstrip("/") for folder in roots_above(path))):
            under.setdefault(entry, []).append(path)
    names = {"", ".", *(name for path in paths for name in path.split("/"))}
    for rule in rules:
        anchor = rule.anchor
        if anchor.paths and names.isdisjoint(map(_last_name, anchor.paths)):
            continue
        if not (anchor.paths or anchor.symbols) or not rule.is_active(now):
            continue
        scope = entries(rule.root, anchor.paths or ("",))
        for entry in scope:
            if entry not in under:
                is_plain = entry.isascii() and not is_glob(entry)
                under[entry] = [] if is_plain else [path for path in paths if matches(entry, path)]
        for path in {path for entry in scope for path in under[entry]}:
            yield rule, path, scope


def _last_name(typed: str) -> str:
    """The name that a covered path must hold, which rules out most anchors at once. Empty where that is not plain."""
    name = typed.rstrip("/").rpartition("/")[2]
    return name if name.isascii() and "\\" not in name and not is_glob(typed) else ""


def _edited_symbols(diff: Diff, rule: Rule, path: str, scope: tuple[str, ...]) -> Iterator[Touch]:
    old_path, new_path = _paths_of(diff, path)
    if old_path is None:
        return
    before, after = diff.before[old_path], diff.after.get(new_path, "")
    for symbol in rule.anchor.symbols:
        if before != after and _may_be_in(before, symbol):
            # Importing the parsers takes longer than most of a commit's check.
            from hive_lsp.core.engine.anchoring import anchored_in, shapes

            old = anchored_in(old_path, before, symbol, scope if old_path == path else [old_path])
            new = anchored_in(new_path, after, symbol, [new_path]) if old else []
            if old and shapes(old_path, before, old) != shapes(new_path, after, new):
                yield Touch(rule, new_path, symbol)


def _renamed_symbols(diff: Diff, rule: Rule, path: str, edited_lines: Callable[[str, str], str]) -> Iterator[Notice]:
    old_path, new_path = _paths_of(diff, path)
    if old_path is None or new_path not in diff.after:
        return
    before, after = diff.before[old_path], diff.after[new_path]
    for symbol in rule.anchor.symbols:
        # Every commit comes this way, so the parsers are imported only if a name has become rarer.
        edited_words = (word for word in _words(symbol) if word in edited_lines(before, after))
        if any(_count(word, after) < _count(word, before) for word in edited_words) and _may_be_in(before, symbol):
            from hive_lsp.core.engine.renamed_definitions import FileText, renames_of

            for rename in renames_of(symbol, FileText(old_path, before), FileText(new_path, after))[:1]:
                message = f"`{rule.slug}` is anchored to `{symbol}`, which " + (
                    f"is now `{rename.symbol}`; run `hive-lsp memory verify --update`"
                    if rename.is_exact
                    else f"may now be `{rename.symbol}`; if so, give it that name with `hive-lsp memory update`"
                )
                yield Notice(new_path, rename.definition.name_span.line, message)


def _edited_lines(before: str, after: str) -> str:
    """The lines of the old text that the new one has less or more often."""
    old, new = (Counter(text.split("\n")).items() for text in (before, after))
    return "\n".join(line for line, _ in old - new)


def _paths_of(diff: Diff, path: str) -> tuple[str | None, str]:
    """A changed file's path before and after, given either."""
    new_path = path if path in diff.after else next((new for new, old in diff.renames.items() if old == path), path)
    return diff.predecessor(path), new_path


def _words(symbol: str) -> list[str]:
    return [symbol] if symbol.isidentifier() else re.findall(r"\w+", re.sub(r"(?<=\w)[(<].*", "", symbol))


def _count(word: str, text: str) -> int:
    return sum(not text[found.start() - 1 : found.start()].isidentifier() for found in re.finditer(rf"{word}\b", text))


def _may_be_in(text: str, symbol: str) -> bool:
    words = _words(symbol)
    return not words or (words[-1] in text and re.search(rf"{words[-1]}\b", text) is not None)
