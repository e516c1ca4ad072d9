"""Finds the frameworks that a project is built on: those that it requires, and that its own code imports."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from hive_lsp.core.syntax.file_kinds import is_test_file, is_vendored
from hive_lsp.features.importers.formats.mentions import Codebase


class _Stack(NamedTuple):
    manifests: str  # a regex for the files that declare dependencies
    packages: str = ""  # a regex for the names that bring the stack; without one, having the manifest is enough
    imported: str = ""  # a regex for the code that uses it
    extensions: tuple[str, ...] = ()  # of the files that may hold that code


def _python(packages: str, modules: str) -> _Stack:
    manifests = r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements(?:[\w.-]*|/[\w.-]+)\.(?:txt|in)"
    return _Stack(manifests, packages, rf"(?m)^[ \t]*(?:from|import) (?:{modules})\b", (".py",))


def _node(packages: str, modules: str) -> _Stack:
    imported = rf"""\b(?:from|import|require)[ (]*["'](?:{modules})["'/]"""
    return _Stack(r"package\.json", packages, imported, (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"))


_STACKS = {
    "django": _python("django|djangorestframework", "django|rest_framework"),
    "flask": _python("flask|flask-sqlalchemy", "flask"),
    "fastapi": _python("fastapi", "fastapi"),
    "sqlalchemy": _python("sqlalchemy|flask-sqlalchemy|sqlmodel", "sqlalchemy|flask_sqlalchemy|sqlmodel"),
    "react": _node("react|next", "react|react-dom|next"),
    "nextjs": _node("next", "next"),
    "prisma": _node("prisma|@prisma/client", r"""[^"'\n]*\bprisma"""),
    "go": _Stack(r"go\.mod"),
    "docker": _Stack(r"(?:Docker|Container)file[\w.-]*|[\w.-]+\.[Dd]ockerfile"),
}
DETECTED = tuple(_STACKS)
_NOT_THE_PRODUCT = re.compile(r"(?:^|/)(?:\.[^/]+|docs?|examples?|samples?|demos?|playgrounds?|templates?[^/]*)/")
_FOR_DEVELOPERS = re.compile(r"(?i)requirements.*(?:dev|test|doc|lint|extra|optional|typing|ci\b|example|bench)")
_REQUIREMENT = re.compile(r"""(?m)(?:^\s*|["'])([A-Za-z][\w.-]*)(?:\[[\w, -]*\])?[ \t]*(?:[=<>~!;@("'#]|$)""")


def stacks_in(codebase: Codebase) -> dict[str, list[str]]:
    """Each stack that is used, with the outermost folders that use it: empty, or with a trailing slash."""
    own = {p for p in codebase.files if not (is_test_file(p) or is_vendored(p) or _NOT_THE_PRODUCT.search(p))}
    found = {}
    for name, stack in _STACKS.items():
        is_manifest = re.compile(rf"(?:^|/)(?:{stack.manifests})$")
        manifests = codebase.read([path for path in own if is_manifest.search(path)])
        if name == "docker":
            found[name] = [""] if manifests else []
            continue
        requiring = [path for path, text in manifests.items() if _requires(stack, path, text)]
        folders = {posixpath.join(is_manifest.sub("", path), "") for path in requiring}
        # Where nothing declares any dependency, the imports are all that there is to go by.
        if stack.imported and (folders or not manifests):
            sources = codebase.read([path for path in own if path.endswith(stack.extensions)])
            importing = [path for path, text in sources.items() if re.search(stack.imported, text)]
            folders = {folder for folder in folders or [""] if any(path.startswith(folder) for path in importing)}
        found[name] = [f for f in sorted(folders) if not any(f != other and f.startswith(other) for other in folders)]
    return {name: folders for name, folders in found.items() if folders}


def _requires(stack: _Stack, path: str, text: str) -> bool:
    names = _required_by(path, text)
    return not stack.packages or any(re.fullmatch(stack.packages, name.lower().replace("_", "-")) for name in names)


def _required_by(path: str, text: str) -> Iterator[str]:
    """The packages that a manifest requires, without its optional extras. One that cannot be read requires none."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        if path.endswith(".json"):
            yield from _required_by_package(json.loads(text))
        elif path.endswith((".toml", "Pipfile")):
            yield from _required_by_project(tomllib.loads(text))
        elif path.endswith((".py", ".cfg")):
            # The list that follows this key, up to the next key.
            listed = re.search(r"(?is)\binstall_requires\s*=(.*?)(?:\n\s*\w+\s*=[^=]|\n\[|\Z)", text)
            yield from _REQUIREMENT.findall(listed[1] if listed else "")
        elif not _FOR_DEVELOPERS.search(path):
            yield from _REQUIREMENT.findall(text)


def _required_by_package(package: Any) -> Iterator[str]:
    """A bundled application lists even its framework under `devDependencies`."""
    optional = {name for name, about in package.get("peerDependenciesMeta", {}).items() if about.get("optional")}
    optional.update(package.get("optionalDependencies", ()))
    for key in ("dependencies", "peerDependencies", "devDependencies"):
        yield from (name for name in package.get(key, ()) if name not in optional)


def _required_by_project(project: Any) -> Iterator[str]:
    yield from _REQUIREMENT.findall("\n".join(project.get("project", {}).get("dependencies", ())))
    tables = (project.get("tool", {}).get("poetry", {}).get("dependencies", {}), project.get("packages", {}))
    for table in tables:
        yield from (name for name, about in table.items() if not (isinstance(about, dict) and about.get("optional")))
