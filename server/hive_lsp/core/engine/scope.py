"""Which files a lesson covers."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from hive_lsp.core.memory.layout import in_ai_folder

_BRIDGE_PREFIXES = ("/hive-lsp", "/haive")
_GLOB_PART = r"(?:\*\*+/)+|\*\*+|[*?{},]|[^*?{},]+"
_GLOB_REGEX = {"*": "[^/]*", "?": "[^/]"}
_CHOICES = ("[^/]*", ".*", "(?:.*/)?", "(?:")
_FEW_CHOICES = 4
_MOST_WITNESSES = 2000


class Scope(NamedTuple):
    """Entries are relative to the repository's root. The empty entry is everything."""

    include: tuple[str, ...] = ("",)
    exclude: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        return matches_any(self.include, path) and not matches_any(self.exclude, path)


def scope_of(root: str, paths: Iterable[str], exclude: Iterable[str] = ()) -> Scope:
    return Scope(entries(root, paths) or (root.rstrip("/"),), entries(root, exclude))


def entries(root: str, typed: Iterable[str]) -> tuple[str, ...]:
    """Entries as people type them below `root`, made relative to the repository's root."""
    return tuple(
        "/".join(part for part in (root + entry).replace("\\", "/").split("/") if part not in ("", "."))
        for entry in typed
    )


def is_scanned(path: str) -> bool:
    return not in_ai_folder(path) and not _is_bridge(f"/{path}")


def _is_bridge(path: str) -> bool:
    """Whether it is an agent's instruction file. Those are generated from the memories, and so quote the mistakes."""
    if not path.endswith((".md", ".mdc")) and not path.rpartition("/")[2].startswith("."):
        return False
    # Most commits hold no such file, and need not wait for this import.
    from hive_lsp.core.agents.registry import INSTRUCTION_FILES, RULE_FOLDERS

    if any(path.endswith(f"/{file}") for file in INSTRUCTION_FILES):
        return True
    prefixes = [prefix for prefix in _BRIDGE_PREFIXES if prefix in path]
    return any(f"/{folder}{prefix}" in path for prefix in prefixes for folder in RULE_FOLDERS)


def is_glob(entry: str) -> bool:
    return "*" in entry or "?" in entry or "{" in entry


def matches_any(scope_entries: Iterable[str], path: str) -> bool:
    return any(matches(entry, path) for entry in scope_entries)


def matches(entry: str, path: str) -> bool:
    if not (entry.isascii() and path.isascii()):
        from unicodedata import normalize

        entry, path = normalize("NFC", entry), normalize("NFC", path)
    if not entry or path == entry or path.startswith(entry + "/"):
        return True
    return is_glob(entry) and bool(_glob(entry)(path))


@lru_cache(maxsize=8192)
def _glob(entry: str) -> Callable[[str], object]:
    pieces, depth = [], 0
    for part in re.findall(_GLOB_PART, entry):
        if part.startswith("**"):
            pieces.append("(?:.*/)?" if part.endswith("/") else ".*")
        elif part == "{" or (depth and part in ",}"):
            depth += {"{": 1, ",": 0, "}": -1}[part]
            pieces.append({"{": "(?:", ",": "|", "}": ")"}[part])
        else:
            pieces.append(_GLOB_REGEX.get(part) or re.escape(part))
    if depth:
        return entry.__eq__
    if sum(piece in _CHOICES for piece in pieces) > _FEW_CHOICES:
        return partial(_matches_stepwise, pieces)
    return re.compile("".join(pieces), re.DOTALL).fullmatch


def _matches_stepwise(pieces: list[str], path: str) -> bool:
    """Follows every way of matching at once. Backtracking through them one by one can take for ever."""
    reached = {0}
    groups: list[tuple[set[int], set[int]]] = []  # for each open brace: where it began, and where its options ended
    for piece in pieces:
        if piece == "(?:":
            groups.append((reached, set()))
        elif piece in ("|", ")"):
            groups[-1][1].update(reached)
            reached = groups[-1][0] if piece == "|" else groups.pop()[1]
        elif reached:
            reached = _step(piece, path, reached)
    return len(path) in reached


def _step(piece: str, path: str, reached: set[int]) -> set[int]:
    later = range(min(reached), len(path) + 1)
    if piece == ".*":
        return set(later)
    if piece == "(?:.*/)?":
        return reached | {end for end in later[1:] if path[end - 1] == "/"}
    found = list(filter(None, map(partial(re.compile(piece).match, path), reached)))
    if piece == "[^/]*":
        return {end for one in found for end in range(one.start(), one.end() + 1)}
    return {one.end() for one in found}


def witnesses(entry: str) -> list[str]:
    """Made-up paths that stand for all that an entry can match: a scope that covers these contains the entry."""
    braces = re.search(r"\{([^{}]*)\}", entry)
    groups = entry.count("{")
    if braces and groups < 6 and (entry.count(",") / groups + 1) ** groups <= _MOST_WITNESSES:
        options = (entry[: braces.start()] + option + entry[braces.end() :] for option in braces[1].split(","))
        return [path for option in options for path in witnesses(option)]
    if not is_glob(entry):
        return [f"{entry}/{below}".lstrip("/") for below in ("\0\0", "\0\0/\0\0")]
    shallow, deep = entry.replace("**/", ""), entry.replace("**", "\0\0/\0\0")
    return [re.sub(r"\*+", "\0\0", variant).replace("?", "\0") for variant in (shallow, deep)]
