"""The memories that are anchored to the code that a change edits."""

import re
from collections.abc import Collection, Iterable, Iterator

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.report import Touch
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries, is_glob, matches
from hive_lsp.core.memory.layout import in_ai_folder, roots_above


def touched(change: Change, rules: Iterable[Rule], now: str, focus: Collection[str] | None = None) -> list[Touch]:
    """A memory with symbols is touched only where one of their definitions is edited or removed."""
    paths = [path for path in change.paths if not in_ai_folder(path)]
    under: dict[str, list[str]] = {}
    for path in paths:
        for entry in (path, *(folder.rstrip("/") for folder in roots_above(path))):
            under.setdefault(entry, []).append(path)
    found: list[Touch] = []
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
            found += _edited_symbols(change.diffs[0], rule, path, scope) if anchor.symbols else [Touch(rule, path)]
    listed = {(t.rule.id, t.path, t.symbol or ""): t for t in found if focus is None or t.path in focus}
    return [listed[key] for key in sorted(listed)]


def _last_name(typed: str) -> str:
    """The name that a covered path must hold, which rules out most anchors at once. Empty where that is not plain."""
    name = typed.rstrip("/").rpartition("/")[2]
    return name if name.isascii() and "\\" not in name and not is_glob(typed) else ""


def _edited_symbols(diff: Diff, rule: Rule, path: str, scope: tuple[str, ...]) -> Iterator[Touch]:
    old_path = diff.predecessor(path)
    if old_path is None:
        return
    new_path = path if path in diff.after else next((new for new, old in diff.renames.items() if old == path), path)
    before, after = diff.before[old_path], diff.after.get(new_path, "")
    for symbol in rule.anchor.symbols:
        if before != after and _may_be_in(before, symbol):
            # Importing the parsers takes longer than most of a commit's check.
            from hive_lsp.core.engine.anchoring import anchored_in, shapes

            old = anchored_in(old_path, before, symbol, scope if old_path == path else [old_path])
            new = anchored_in(new_path, after, symbol, [new_path]) if old else []
            if old and shapes(old_path, before, old) != shapes(new_path, after, new):
                yield Touch(rule, new_path, symbol)


def _may_be_in(text: str, symbol: str) -> bool:
    words = re.findall(r"\w+", re.sub(r"(?<=\w)[(<].*", "", symbol))
    return not words or (words[-1] in text and re.search(rf"{words[-1]}\b", text) is not None)
