"""Starter lessons: which stacks a repository uses, and where."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from hive_lsp.core.memory.model import Anchor, Memory
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.core.syntax.file_kinds import is_test_file
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import Draft, Harvest, Malformed, Note

_PYTHON = r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.(?:txt|in)"
_PYTHON_PACKAGE = r"""(?im)(?:^\s*|["'])(?:%s)(?:\[[\w, -]*\])?[ \t]*(?:[=<>~!;@("'#]|$)"""
# For each stack: the files that declare dependencies, and what such a file says if the stack is among them.
_SIGNS = {
    "django": (_PYTHON, _PYTHON_PACKAGE % "django|djangorestframework"),
    "flask": (_PYTHON, _PYTHON_PACKAGE % "flask|flask-sqlalchemy"),
    "fastapi": (_PYTHON, _PYTHON_PACKAGE % "fastapi"),
    "sqlalchemy": (_PYTHON, _PYTHON_PACKAGE % "sqlalchemy|flask-sqlalchemy|sqlmodel"),
    "react": (r"package\.json", r'"(?:react|next)"\s*:\s*"'),
    "nextjs": (r"package\.json", r'"next"\s*:\s*"'),
    "prisma": (r"package\.json", r'"(?:prisma|@prisma/client)"\s*:\s*"'),
    "go": (r"go\.mod", r"(?m)^module\s"),
    "docker": (r"(?:Docker|Container)file[\w.-]*|[\w.-]+\.[Dd]ockerfile", r"(?im)^FROM\s"),
}
STACKS = tuple(_SIGNS)
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:\.[^/]+|docs?|examples?|samples?|playground|templates?[^/]*|vendor|node_modules)/"
)


def stacks_in(codebase: Codebase) -> dict[str, list[str]]:
    """Each stack that is used, with the outermost folders that use it: empty, or with a trailing slash."""
    own = [path for path in codebase.files if not is_test_file(path) and not _NOT_THE_PRODUCT.search(path)]
    found = {}
    for stack, (manifest, sign) in _SIGNS.items():
        is_manifest = re.compile(rf"(?:^|/)(?:{manifest})$")
        texts = codebase.read([path for path in own if is_manifest.search(path)])
        folders = {
            posixpath.join(is_manifest.sub("", path), "") for path, text in texts.items() if re.search(sign, text)
        }
        if outermost := [
            f for f in sorted(folders) if not any(f != other and f.startswith(other) for other in folders)
        ]:
            found[stack] = [""] if stack == "docker" else outermost
    return found


def read_pack(lessons: Mapping[str, Sequence[Memory]], wanted: Sequence[str], codebase: Codebase) -> Harvest:
    """The lessons of the `wanted` stacks or, if none is named, of those that are used."""
    names = [re.sub(r"\W", "", name.lower()) for name in wanted]
    for name in names:
        if name not in STACKS:
            raise Malformed(f"the pack has no stack `{name}`{did_you_mean(name, STACKS)} (it has {', '.join(STACKS)})")
    used = stacks_in(codebase)
    chosen = {name: used.get(name, [""]) for name in names} or used
    drafts = [_draft(memory, stack, folders) for stack, folders in chosen.items() for memory in lessons[stack]]
    others = [memory for stack in STACKS if stack not in chosen and not names for memory in lessons[stack]]
    return Harvest(drafts, [Note(memory.id, "its stack is not used here") for memory in others])


def _draft(memory: Memory, stack: str, folders: list[str]) -> Draft:
    # The sensor has the scope, and there is no anchor: the lesson is not about every file that it reads.
    sensor = memory.sensor and memory.sensor._replace(
        paths=tuple(folder + glob for folder in folders for glob in memory.sensor.paths)
    )
    return Draft(memory.id, stack, memory._replace(status="proposed", tags=(stack,), anchor=Anchor(), sensor=sensor))
