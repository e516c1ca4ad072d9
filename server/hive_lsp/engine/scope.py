"""Which files a lesson covers."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hive_lsp.memory.layout import in_ai_folder

# Instruction files that are generated from the memories, and so quote the mistakes.
_BRIDGE_FILE = re.compile(
    r"(?:^|/)(?:(?:CLAUDE|AGENTS|GEMINI|CONVENTIONS)\.md|\.(?:cursor|cline|windsurf|continue|roo)?rules"
    r"|\.github/copilot-instructions\.md|\.sourcegraph/cody-rules\.md"
    r"|\.(?:claude/rules|cursor/rules|clinerules|windsurf/rules|devin/rules|continue/rules|roo/rules"
    r"|github/instructions)/(?:hive-lsp|haive).*)$"
)
_GLOB_PART = re.compile(r"(?:\*\*+/)+|\*\*+|[*?{},]|[^*?{},]+")
_GLOB_REGEX = {"*": "[^/]*", "?": "[^/]"}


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
    return not in_ai_folder(path) and not _BRIDGE_FILE.search(path)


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
    return is_glob(entry) and _glob(entry).fullmatch(path) is not None


@lru_cache(maxsize=8192)
def _glob(entry: str) -> re.Pattern[str]:
    pieces, depth = [], 0
    for part in _GLOB_PART.findall(entry):
        if part.startswith("**"):
            pieces.append("(?:.*/)?" if part.endswith("/") else ".*")
        elif part == "{" or (depth and part in ",}"):
            depth += {"{": 1, ",": 0, "}": -1}[part]
            pieces.append({"{": "(?:", ",": "|", "}": ")"}[part])
        else:
            pieces.append(_GLOB_REGEX.get(part) or re.escape(part))
    return re.compile(re.escape(entry) if depth else "".join(pieces), re.DOTALL)


def witnesses(entry: str) -> list[str]:
    """Made-up paths that stand for all that an entry can match: a scope that covers these contains the entry."""
    braces = re.search(r"\{([^{}]*)\}", entry)
    if braces and entry.count("{") < 6:
        options = (entry[: braces.start()] + option + entry[braces.end() :] for option in braces[1].split(","))
        return [path for option in options for path in witnesses(option)]
    if not is_glob(entry):
        return [f"{entry}/{below}".lstrip("/") for below in ("\0\0", "\0\0/\0\0")]
    shallow, deep = entry.replace("**/", ""), entry.replace("**", "\0\0/\0\0")
    return [re.sub(r"\*+", "\0\0", variant).replace("?", "\0") for variant in (shallow, deep)]
