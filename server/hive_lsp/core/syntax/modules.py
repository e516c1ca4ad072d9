"""Whether an import, or the lack of one, leads from one file to another. Judged from paths and the two texts alone."""

import re
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.languages import family_of
from hive_lsp.core.syntax.outline import Outline, Parts

_SOURCE_ROOTS = {"src", "lib", "python", "server", "backend", "app", "source"}
_SCRIPT_EXTENSION = r"(?:\.d)?\.[cm]?[jt]sx?$"


class File(NamedTuple):
    path: str
    outline: Outline

    @property
    def grammar(self) -> str:
        return self.outline.source.grammar

    @property
    def dialect(self) -> Dialect:
        return self.outline.source.dialect


def same_family(user: File, home: File) -> bool:
    return family_of(user.grammar) == family_of(home.grammar)


def share_names(user: File, home: File) -> bool:
    """Whether full names mean the same in both files, with no module between them."""
    if user.grammar == "go":
        return dirname(user.path) == dirname(home.path) and _go_package(user) == _go_package(home)
    if user.dialect.prototypes:
        if _namespaces(user) & _namespaces(home):
            return True
        # Both including one header of the project is how a caller meets a function defined in a `.c` file.
        headers = {basename(file) for file in _included(home) if f'"{file}"'.encode() in home.outline.source.data}
        headers = set() if splitext(home.path)[1].startswith(".h") else headers
        own = splitext(home.path)[0]
        return any(basename(file) in headers or _is_path(user, splitext(file)[0], own) for file in _included(user))
    if user.grammar == "bash":
        return any(_is_path(user, file, home.path) for file in _included(user))
    return user.dialect.names_are_global


def is_module(user: File, file: str, names: Parts, home: File, *, or_above: bool = False) -> bool:
    """Whether the module that `user` writes as `file` and `names` is `home`.

    With `or_above`, a package that contains `home` will do: packages commonly export what their modules define.
    """
    if user.grammar == "go":
        folder = dirname(home.path)
        if names or not file:
            return False
        if folder:
            return f"/{file}".endswith(f"/{folder}") and file != folder
        return "/" in file and _go_package(home) in re.split(r"[/.-]", re.sub(r"/v\d+$", "", basename(file)))
    if family_of(user.grammar) == "javascript":
        return not names and any(_is_script(user, file, module) for module in _modules(home, or_above))
    if user.grammar == "python":
        return any(_is_python(user, file, names, module) for module in _modules(home, or_above))
    return user.grammar == "rust" and any(_is_rust(user, names, module) for module in _modules(home, or_above))


def _modules(file: File, or_above: bool) -> list[Parts]:
    stem = (
        re.sub(_SCRIPT_EXTENSION, "", file.path) if family_of(file.grammar) == "javascript" else splitext(file.path)[0]
    )
    parts = tuple(stem.split("/"))
    entry = {"python": ("__init__",), "rust": ("mod", "lib", "main")}.get(file.grammar, ("index",))
    parts = parts[:-1] if parts[-1] in entry else parts
    return [parts[:length] for length in range(len(parts), -1, -1)] if or_above else [parts]


def _is_script(user: File, file: str, module: Parts) -> bool:
    file = re.sub(_SCRIPT_EXTENSION, "", file)
    if file.startswith("."):
        return re.sub(r"(^|/)index$|^\.$", "", normpath(join(dirname(user.path), file))) == "/".join(module)
    # An alias such as `@/lib/client` or a workspace package; a lone bare name is a dependency.
    written = tuple(file.removesuffix("/index").split("/"))
    tails = [written] if len(written) > 1 else []
    tails += [written[1:]] if file.startswith(("@", "~", "#", "$")) and len(written) > 1 else []
    return any(tail in (module[-len(tail) :], _without_src(module)[-len(tail) :]) for tail in tails)


def _is_python(user: File, dots: str, names: Parts, module: Parts) -> bool:
    folder = tuple(user.path.split("/")[:-1])
    if dots:
        return folder[: max(len(folder) - len(dots) + 1, 0)] + names == module
    if not names or module[-len(names) :] != names:
        return False
    from sys import stdlib_module_names

    root = module[: -len(names)]
    if names[0] in stdlib_module_names and root:
        return False
    return len(names) > 1 or folder[: len(root)] == root or root[-1] in _SOURCE_ROOTS


def _is_rust(user: File, names: Parts, module: Parts) -> bool:
    if not names:
        return False
    here = _modules(user, or_above=False)[0]
    crate = here[: len(here) - here[::-1].index("src")] if "src" in here else tuple(user.path.split("/")[:-1])
    if names[0] == "crate":
        return crate + names[1:] == module
    steps = tuple(name for name in names if name not in ("self", "super"))
    if here[: max(len(here) - names.count("super"), 0)] + steps == module:
        return True
    if names[0] in ("self", "super", "std", "core", "alloc") or "src" not in module:
        return False
    # Another crate, named after its folder; or the library at the root, whose name only Cargo.toml has.
    source = module.index("src")
    if module[source + 1 :] != names[1:]:
        return False
    if source == 0:
        return here[:1] != ("src",) or basename(user.path) == "main.rs" or "bin" in here
    return names[0].endswith(module[source - 1].replace("-", "_"))


def _without_src(module: Parts) -> Parts:
    return tuple(part for part in module if part != "src")


def _go_package(file: File) -> str:
    match = re.search(rb"(?m)^package\s+(\w+)", file.outline.source.data)
    return match[1].decode() if match else ""


def _namespaces(file: File) -> set[str]:
    return {found.parts[0] for found in file.outline.definitions if found.kind == "namespace"}


def _included(file: File) -> list[str]:
    return [binding.imported.file for binding in file.outline.imports if binding.imported and binding.imported.file]


def _is_path(user: File, written: str, path: str) -> bool:
    beside = normpath(join(dirname(user.path), written))
    tail = re.sub(r"^(?:\.{0,2}/)+", "", written)
    return path == beside or f"/{path}".endswith(f"/{tail}") or f"/{tail}".endswith(f"/{path}")
