"""Which files an import names, and which files share their names without one. Judged from paths, mostly."""

import re
from collections.abc import Callable, Iterator
from posixpath import basename, commonpath, dirname, join, normpath, splitext

from hive_lsp.core.syntax.languages import LANGUAGES, grammar_for
from hive_lsp.core.syntax.naming import LIKELY_ROOTS, folders_above
from hive_lsp.core.syntax.outline import Parts
from hive_lsp.core.syntax.sources import File, Sources, same_family

_SCRIPT_EXTENSION = r"(?:\.d)?\.[cm]?[jt]sx?$"


def share_names(user: File, home: File) -> bool:
    """Whether full names mean the same in both files, with no module between them."""
    if user.dialect.packages_are_folders:
        return dirname(user.path) == dirname(home.path) and _package(user) == _package(home)
    if user.dialect.prototypes:
        if _namespaces(user) & _namespaces(home):
            return True
        # Both including one header of the project is how a caller meets a function defined in a `.c` file.
        headers = {basename(file) for file in _included(home) if f'"{file}"'.encode() in home.outline.source.data}
        headers = set() if splitext(home.path)[1].startswith(".h") else headers
        own = splitext(home.path)[0]
        return any(basename(file) in headers or _is_path(user, splitext(file)[0], own) for file in _included(user))
    if user.dialect.names_are_words:
        return any(_is_path(user, file, home.path) for file in _included(user))
    return user.dialect.names_are_global


def paths_sharing_names(sources: Sources, file: File, parts: Parts) -> list[str]:
    """The other files that may define a full name for this one: those of its folder, or those named after a class."""
    if file.dialect.packages_are_folders:
        return _package_paths(sources, file, dirname(file.path))
    if not file.dialect.names_are_global or file.dialect.prototypes:
        return []
    named = [path for part in parts if part[:1].isupper() for path in sources.listing.named(part)]
    return _nearest_first(file, [path for path in named if same_family(path, file.path)])


def module_paths(sources: Sources, importer: File, written: str, names: Parts) -> list[str]:
    """The files of the module that `importer` writes as a path and names: one file, or a package's folder of them."""
    if importer.dialect.packages_are_folders:
        folder = None if names else _package_folder(sources, importer, written)
        return [] if folder is None else _package_paths(sources, importer, folder)
    is_module = _MODULE_TESTS.get(importer.dialect.module_layout)
    if not is_module:
        return []
    paths = {path for stem in _stems(importer, written, names) for path in sources.listing.named(stem)}
    found = [
        path
        for path in sorted(paths)
        if same_family(path, importer.path) and is_module(sources, importer, written, names, _module_of(path))
    ]
    return _nearest_first(importer, found)[:1]


def is_around(sources: Sources, importer: File, written: str, names: Parts, home: File) -> bool:
    """Whether a module is `home`, or a package that contains it."""
    is_module, module = _MODULE_TESTS.get(importer.dialect.module_layout), _module_of(home.path)
    around = (module[:length] for length in range(len(module), -1, -1))
    return is_module is not None and any(is_module(sources, importer, written, names, outer) for outer in around)


def _stems(importer: File, written: str, names: Parts) -> Iterator[str]:
    """What the module's file or folder may be called."""
    if names and names[-1] not in ("crate", "self", "super"):
        yield from (names[-1], names[-1].replace("_", "-"))
    elif last := re.sub(_SCRIPT_EXTENSION, "", basename(written.rstrip("/"))).strip("."):
        yield last
    else:
        yield from _module_of(importer.path)
        yield from LANGUAGES[importer.grammar].entry_files
    if importer.dialect.unbound_names == "crate" and len(names) == 1:
        yield "src"


def _nearest_first(file: File, paths: list[str]) -> list[str]:
    return sorted(paths, key=lambda path: (-len(commonpath([path, file.path])), path.endswith((".pyi", ".d.ts"))))


def _module_of(path: str) -> Parts:
    parts = tuple(re.sub(rf"{_SCRIPT_EXTENSION}|\.\w+$", "", path).split("/"))
    grammar = grammar_for(path)
    return parts[:-1] if grammar and parts[-1] in LANGUAGES[grammar].entry_files else parts


def _is_by_path(_: Sources, user: File, file: str, names: Parts, module: Parts) -> bool:
    file = re.sub(_SCRIPT_EXTENSION, "", file)
    if names:
        return False
    if file.startswith("."):
        return re.sub(r"(^|/)index$|^\.$", "", normpath(join(dirname(user.path), file))) == "/".join(module)
    # An alias such as `@/lib/client` or a workspace package; a lone bare name is a dependency.
    written = tuple(file.removesuffix("/index").split("/"))
    tails = [written] if len(written) > 1 else []
    tails += [written[1:]] if file.startswith(("@", "~", "#", "$")) and len(written) > 1 else []
    without_src = tuple(part for part in module if part != "src")
    return any(tail in (module[-len(tail) :], without_src[-len(tail) :]) for tail in tails)


def _is_by_packages(sources: Sources, user: File, dots: str, names: Parts, module: Parts) -> bool:
    if dots:
        return folders_above(user.path, len(dots) - 1) + names == module
    if not names or module[-len(names) :] != names:
        return False
    root = module[: -len(names)]
    if not root:
        return True
    if names[0] in user.dialect.naming.standard_modules or sources.listing.has("/".join((*root, "__init__.py"))):
        return False
    is_package = len(names) > 1 or sources.listing.has("/".join((*module, "__init__.py")))
    return is_package or folders_above(user.path, 0)[: len(root)] == root or root[-1] in LIKELY_ROOTS


def _is_in_crate(_: Sources, user: File, file: str, names: Parts, module: Parts) -> bool:
    if not names:
        return False
    here = _module_of(user.path)
    crate = here[: len(here) - here[::-1].index("src")] if "src" in here else folders_above(user.path, 0)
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


_MODULE_TESTS: dict[str, Callable[[Sources, File, str, Parts, Parts], bool]] = {
    "paths": _is_by_path,
    "packages": _is_by_packages,
    "crates": _is_in_crate,
}


def _package_folder(sources: Sources, importer: File, written: str) -> str | None:
    """The folder of a Go import: by the nearest `go.mod`, or else by the end of its path."""
    folders, manifest = folders_above(importer.path, 0), LANGUAGES[importer.grammar].module_file
    roots = ("/".join(folders[:length]) for length in range(len(folders), -1, -1))
    root = next((root for root in roots if sources.listing.has(join(root, manifest))), None)
    module = re.search(r"(?m)^module\s+(\S+)", sources.read(join(root, manifest))) if root is not None else None
    if module and f"{written}/".startswith(f"{module[1]}/"):
        return join(root or "", written[len(module[1]) + 1 :]).rstrip("/")
    steps = written.split("/")
    # With a `go.mod`, only another module of the same owner can be in this repository.
    if len(steps) < 2 or (module and steps[:2] != module[1].split("/")[:2]):
        return None
    tails = ("/".join(steps[start:]) for start in range(1, len(steps)))
    return next((tail for tail in tails if sources.listing.under(tail)), "" if "." in steps[0] else None)


def _package_paths(sources: Sources, file: File, folder: str) -> list[str]:
    extension, start = splitext(file.path)[1], len(folder) + 1
    return [path for path in sources.listing.under(folder) if path.endswith(extension) and "/" not in path[start:]]


def _package(file: File) -> bytes:
    match = re.search(rb"(?m)^package\s+(\w+)", file.outline.source.data)
    return match[1] if match else b""


def _namespaces(file: File) -> set[str]:
    return {found.parts[0] for found in file.outline.definitions if found.kind == "namespace"}


def _included(file: File) -> list[str]:
    return [binding.imported.file for binding in file.outline.imports if binding.imported and binding.imported.file]


def _is_path(user: File, written: str, path: str) -> bool:
    beside = normpath(join(dirname(user.path), written))
    tail = re.sub(r"^(?:\.{0,2}/)+", "", written)
    return path == beside or f"/{path}".endswith(f"/{tail}") or f"/{tail}".endswith(f"/{path}")
