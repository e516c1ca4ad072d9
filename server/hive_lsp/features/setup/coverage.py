"""The main areas of the code that no memory speaks of."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries, matches_any
from hive_lsp.core.syntax.file_kinds import is_test_file, is_vendored
from hive_lsp.core.syntax.languages import grammar_for

_SIDE_FOLDER = re.compile(r"(?:^|/)(?:\.[^/]*|docs?|examples?)/")
_CONTAINERS = ("src", "lib", "packages", "apps", "services", "crates", "modules", "internal", "pkg", "cmd")
_LEAST_SHARE = 0.03
_MOST_AREAS = 5


def uncovered_areas(
    files: Iterable[str], rules: Sequence[Rule], *, least_share: float = _LEAST_SHARE, most: int | None = _MOST_AREAS
) -> list[tuple[str, int]]:
    """The largest, each with its number of source files. A memory that names no path covers no area."""
    sources = [path for path in files if grammar_for(path) and not _is_beside_the_product(path.lower())]
    named = {
        entry
        for rule in rules
        if rule.type != "session_recap"
        for entry in entries(rule.root, [*rule.anchor.paths, *(rule.sensor.paths if rule.sensor else ())])
    }
    main = ((area, paths) for area, paths in _areas("", sources, len(sources)) if area)
    uncovered = [
        (area.rstrip("/"), len(paths))
        for area, paths in main
        if len(paths) >= least_share * len(sources) and not any(matches_any(named, path) for path in paths)
    ]
    return sorted(uncovered, key=lambda found: (-found[1], found[0]))[:most]


def _is_beside_the_product(path: str) -> bool:
    return is_test_file(path) or is_vendored(path) or bool(_SIDE_FOLDER.search(path))


def _areas(folder: str, paths: list[str], total: int) -> Iterator[tuple[str, list[str]]]:
    """A folder that holds most of the code, or is only a container, is split into its own folders."""
    below: dict[str, list[str]] = {}
    for path in paths:
        below.setdefault(path[: path.find("/", len(folder)) + 1] or folder, []).append(path)
    is_container = not folder or len(paths) > total / 2 or folder.split("/")[-2] in _CONTAINERS
    if not is_container or (folder and len(below.get(folder, ())) > len(paths) / 2):
        yield folder, paths
        return
    for subfolder, inside in below.items():
        if subfolder != folder:
            yield from _areas(subfolder, inside, total)
