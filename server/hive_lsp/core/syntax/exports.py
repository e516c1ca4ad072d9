"""Finds a definition by its full name or by an import, through the files that only pass it on."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.bindings import bindings_at
from hive_lsp.core.syntax.expressions import Link
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, WILDCARD, Import
from hive_lsp.core.syntax.meanings import Foreign, ImportPath, Known, Meaning
from hive_lsp.core.syntax.modules import is_around, module_paths, paths_sharing_names, share_names
from hive_lsp.core.syntax.outline import Binding, Parts
from hive_lsp.core.syntax.sources import File, Sources

_PASSES_ALL_ON = r"import \*|export \*|::\*"
_MOST_NESTED_IMPORTS = 12
_MOST_GLOBAL_FILES = 50


class Exports:
    """For one question: whether a name in `user` means a definition in `home`."""

    def __init__(self, sources: Sources, user: File, home: File) -> None:
        self._sources, self._user, self._home = sources, user, home
        self._defined: dict[tuple[str, Parts], Known | None] = {}
        self._following: list[tuple[str, Import]] = []

    def defined(self, file: File, parts: Parts) -> Known | None:
        """What a full name means in a file, which may be defined in another file of its package."""
        if (file.path, parts) not in self._defined:
            found = next((one for one in self._sharing(file, parts) if one.outline.named.get(parts)), None)
            # A package or a namespace may be known only as the start of longer names.
            found = found or next((one for one in self._sharing(file, ()) if parts in one.outline.named), None)
            self._defined[file.path, parts] = found and Known(found, parts)
        return self._defined[file.path, parts]

    def _sharing(self, file: File, parts: Parts) -> Iterator[File]:
        yield file
        yield from (one for one in (self._user, self._home) if share_names(file, one) or share_names(one, file))
        for path in paths_sharing_names(self._sources, file, parts) if parts else ():
            # Only the files of a folder are many; the others were chosen by their names.
            is_likely = not file.dialect.packages_are_folders or self._sources.may_define(path, parts[-1])
            if is_likely and (other := self._sources.parsed(path)) and share_names(file, other):
                yield other

    def imported(self, file: File, binding: Binding) -> Meaning:
        """What an import binds."""
        imported = binding.imported
        if not imported or (file.path, imported) in self._following or len(self._following) > _MOST_NESTED_IMPORTS:
            return None
        self._following.append((file.path, imported))
        try:
            return self.follow(file, imported, binding.start)
        finally:
            self._following.pop()

    def follow(self, file: File, imported: Import, offset: int) -> Meaning:
        """What an import would bind if it stood at `offset`."""
        names = imported.names
        if file.dialect.names_are_global:
            known = self.defined(file, names)
            return known or (Known(file, names) if imported.local == WILDCARD else Foreign("".join(names[-1:])))
        # In `from a.b import c`, the module `a.b` is meant even where `a` binds the name `b`.
        module_length = len(names) - imported.is_member if file.dialect.from_imports else 0
        found: Meaning = ImportPath(file, imported.file, names[:module_length])
        names = names[module_length:]
        if file.dialect.unbound_names == "crate" and names:
            found, names = self._crate_root(file, names, offset)
        for name in names:
            if isinstance(found, Known):
                found = self.defined(found.file, (*found.parts, name)) or self._passed_on(found.file, name)
            elif isinstance(found, ImportPath):
                found = self.member(found, name)
        return found

    def member(self, module: ImportPath, name: str) -> Meaning:
        """What a module offers under a name; else the longer path, which may name a module inside it."""
        paths = module_paths(self._sources, *module)
        for path in paths:
            if self._may_offer(path, name) and (file := self._sources.parsed(path)):
                if name in DEFAULT_EXPORTS:
                    return self._default_export(file, name) or module
                if file.outline.named.get((name,)):
                    return Known(file, (name,))
                if not file.dialect.packages_are_folders and (found := self._passed_on(file, name)):
                    return found
        longer = module._replace(names=(*module.names, name))
        # A package may export in ways that cannot be read, and commonly exports what its modules define.
        is_offered = self._home.outline.named.get((name,)) and not module_paths(self._sources, *longer)
        if is_offered and is_around(self._sources, *module, self._home):
            return Known(self._home, (name,))
        return longer

    def _may_offer(self, path: str, name: str) -> bool:
        if self._home.dialect.packages_are_folders:
            return path == self._home.path or self._sources.may_define(path, name)
        text = self._sources.read(path)
        return name in DEFAULT_EXPORTS or name in text or re.search(_PASSES_ALL_ON, text) is not None

    def _passed_on(self, file: File, name: str) -> Meaning:
        """A name that a module has imported, by itself or by wildcard."""
        data = file.outline.source.data
        at_the_top = [(one, one.imported) for one in file.outline.imports if one.imported and not one.scope.in_code]
        for binding, imported in at_the_top:
            if imported.local == name and (found := self.imported(file, binding)):
                return found
        for binding, imported in at_the_top:
            is_wildcard = imported.local == WILDCARD or data.startswith(b"export * from", binding.start)
            if is_wildcard and (file.path, imported) not in self._following:
                module = self.imported(file, binding)
                self._following.append((file.path, imported))
                found = self.member(module, name) if isinstance(module, ImportPath) else None
                self._following.pop()
                if isinstance(found, Known):
                    return found
        return None

    def _default_export(self, file: File, name: str) -> Meaning:
        export = rb"export\s*=|module\.exports\s*=" + (rb"|export\s+default" if name == "default" else b"")
        keywords = rb"(?:(?:async|abstract|class|function\*?|new)\s+)*"
        data = file.outline.source.data
        match = re.search(rb"(?m)^(?:%s)\s*%s(?:[\w.]+\((?=[A-Z]))*([\w$]+)" % (export, keywords), data)
        match = match or re.search(rb"\b([\w$]+) as default\b", data)
        exported = match[1].decode() if match else name
        return self.defined(file, (exported,)) or self._passed_on(file, exported)

    def _crate_root(self, file: File, names: Parts, offset: int) -> tuple[Meaning, Parts]:
        """Where a Rust path starts, and the names that are left."""
        earlier = next(iter(bindings_at(file, Link(names[0]), offset)), None)
        if earlier and earlier.imported and earlier.start != offset:
            return self.imported(file, earlier), names[1:]
        inline = next(
            (scope.parts for scope in file.outline.scope_at(offset).outwards() if scope.kind == "namespace"), ()
        )
        while inline and names[:1] == ("super",):
            inline, names = inline[:-1], names[1:]
        if not names or any(
            found.kind in ("type", "namespace") for found in file.outline.named.get((*inline, names[0]), [])
        ):
            return Known(file, inline), names
        return ImportPath(file, "", ()), names

    def from_global_imports(self, file: File, name: str) -> Iterator[Meaning]:
        """What a name may mean through the imports that other files make for the whole project."""
        words, sources = file.dialect.global_import, self._sources
        if (
            not words
            or not name[:1].isupper()
            or not (name in self._home.outline.bindings or sources.listing.named(name))
        ):
            return
        for path in sources.search(words, [sources.listing.neighbourhood(file.path)])[:_MOST_GLOBAL_FILES]:
            for statement in re.findall(rf"(?m)^{words}[^;]*", sources.read(path)):
                for imported in file.dialect.read_imports(statement):
                    if imported.local == WILDCARD:
                        yield self.defined(file, (*imported.names, name))

    def from_wildcard(self, file: File, binding: Binding, name: str) -> Meaning:
        """A name that a wildcard import may bring in."""
        module = self.imported(file, binding)
        if isinstance(module, Known):
            # `use super::*` in a test module also brings in what the file imports.
            is_own = module.file is file and file.dialect.unbound_names == "crate"
            return self.defined(module.file, (*module.parts, name)) or (self._passed_on(file, name) if is_own else None)
        return self.member(module, name) if isinstance(module, ImportPath) else None
