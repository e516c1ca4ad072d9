"""Rewrites a Semgrep rule's `paths`, and `.semgrepignore`, as a sensor's scope."""

import re
from collections.abc import Iterator, Sequence

from hive_lsp.features.importers.formats.data import Value
from hive_lsp.features.importers.formats.globs import with_choices, with_extensions
from hive_lsp.features.importers.formats.model import Unsupported

IGNORE_FILE = ".semgrepignore"
# What Semgrep leaves out where a project has no such file.
_USUALLY_IGNORED = (
    "**/{node_modules,build,dist,vendor,.env,.venv,.tox,.npm,.yarn,_opam,_build,_cargo,test,tests,testsuite}/**",
    "**/*{.min.js,_test.go}",
)


def scope_for(paths: Value, extensions: Sequence[str], ignored: str | None) -> tuple[list[str], list[str]]:
    """What to include and to exclude. Without `extensions`, files of any kind. `ignored` is the ignore file's text."""
    named = [entry for glob in paths.at("include").one_or_more() for entry in _entries(glob.text())]
    include = (
        [entry for glob in named or ["**"] for entry in with_extensions(glob, extensions)] if extensions else named
    )
    if named and not include:
        raise Unsupported("its `paths` name no file in its language, so Semgrep never runs it")
    excluded = [glob.text() for glob in paths.at("exclude").one_or_more()]
    listed = (line.strip() for line in (ignored or "").split("\n"))
    excluded += [line for line in listed if line and not line.startswith(("#", ":", "!"))]
    exclude = [entry for glob in excluded for entry in _entries(glob)]
    return list(dict.fromkeys(include)), [*exclude, *(_USUALLY_IGNORED if ignored is None else ())]


def _entries(glob: str) -> Iterator[str]:
    """As in `.gitignore`, a glob without a slash before its end applies in any folder, to a file or to a folder."""
    bare = with_choices(glob.removeprefix("./").strip("/"))
    entry = bare if "/" in glob.rstrip("/") else f"**/{bare}"
    is_file = re.search(r"[^/]\.[\w{},]+$|\*\*$", bare) and not glob.endswith("/")
    if not glob.endswith("/") and (is_file or "*" in entry):
        yield entry
    if not is_file:
        yield f"{entry}/**"
