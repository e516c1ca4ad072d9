"""How one language binds names: its imports, its scopes and its declarations. The kinds are ast-grep's."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hive_lsp.core.syntax.forms import Chain
from hive_lsp.core.syntax.imports import Import
from hive_lsp.core.syntax.terms import Term

Path = tuple[str, ...]
# Folders from which a project's modules are commonly named.
SOURCE_ROOTS = frozenset({"src", "lib", "python", "packages", "server", "backend", "source"})
# As often a package as a root, which is good enough for a guess and not for a verdict.
LIKELY_ROOTS = SOURCE_ROOTS | {"app"}
ANY_CHILD = ""  # in place of a field's name


class Target(NamedTuple):
    """What a name stands for: the path of a module, and the names inside it."""

    path: Path
    module_length: int = 0  # how many of the path's parts are known to name modules
    # For a relative import, how many of the path's parts are the importing file's own folders.
    folders: int | None = None
    is_guess: bool = False  # from a wildcard, which may not hold the name
    origin: Term | None = None  # the statement that bound it

    def extended(self, names: Path) -> "Target":
        return self._replace(path=self.path + names) if names else self

    def tails(self) -> Iterator[Path]:
        """The paths by which other files may import it. Only a build file knows which folder is the root."""
        if self.folders is None:
            yield self.path
        for cut in range(self.folders or 0):
            yield self.path[cut:]


class Declaration(NamedTuple):
    binder: Term  # the node that declares the name
    scope: Term
    visible_from: int
    is_hoisted: bool  # it also holds before the binder


class Naming:
    """The defaults suit a language with block scopes and dotted imports."""

    import_words: tuple[str, ...] = ("import",)
    import_kinds: frozenset[str] = frozenset()
    export_kinds: frozenset[str] = frozenset()  # those among them that pass names on and bind none
    load_words: tuple[str, ...] = ()  # functions that import the module that they are given
    package_words: tuple[str, ...] = ()
    package_kinds: frozenset[str] = frozenset()
    wildcard_is_whole_module = False  # the language has no other way to import one
    has_full_names = False  # a full name needs no import
    imports_follow_imports = False  # an import's path may begin with an imported name
    global_signs: tuple[str, ...] = ()  # a name that begins with one is a full name

    builtins: frozenset[str] = frozenset()  # names that need no import
    standard_modules: frozenset[str] = frozenset()

    scopes: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()  # scopes that run later, and so see the names bound after them
    private_scopes: frozenset[str] = frozenset()  # their names do not hold in the functions inside them
    branches: frozenset[str] = frozenset()  # what is bound under these may not be bound at all
    hoisting: frozenset[str] = frozenset()  # scopes and binders whose names hold from the start of the scope
    # For each of these, the field in which a name is bound.
    binders: Mapping[str, str] = {}  # in the nearest scope
    definitions: Mapping[str, str] = {}  # in the scope around the node
    parameter_lists: frozenset[str] = frozenset()  # in their parent
    patterns: Mapping[str, str] = {}  # wherever the node around them binds
    assignments: Mapping[str, tuple[str, str]] = {}  # the fields of the target and the value
    path_parts: frozenset[str] = frozenset()  # what may lie between such an assignment and a name in it

    def import_statements(self, statement: Term) -> list[Term]:
        """The parts of a statement that are each an import of their own."""
        return [statement]

    def load(self, call: Term) -> Import | None:
        """The module that an expression imports, if it is a call of one of `load_words`."""
        return None

    def target(self, imported: Import, path: str, statement: Term) -> Target:
        """What an import binds, in the file at `path`."""
        return Target(imported.names, len(imported.names) - imported.is_member)

    def absolute(self, names: Path, path: str, place: Term) -> Path:
        """Names that nothing in the file binds, from their root if they are relative to the file at `path`."""
        return names

    def declared(self, imported: Import) -> tuple[Path, bool]:
        """What an import in a lesson binds, and whether only the end of that path is known."""
        return imported.names, False

    def members(self, target: Target, names: Path) -> Path:
        """The names that follow a target, less any that lead nowhere."""
        return names

    def packages(self, names: Path) -> list[Path]:
        """The packages whose names hold in a file that declares this one."""
        return [names]

    def is_customary(self, name: str, module: str) -> bool:
        """Whether a module goes by this name, although it is spelt otherwise."""
        return False

    def is_full_name(self, names: Path) -> bool:
        """Whether names that nothing in the file binds begin with a module."""
        return self.has_full_names or names[0] in self.standard_modules

    def is_home(self, name: str, path: Path) -> bool:
        """Whether a path may be what a builtin's or a standard module's name means."""
        return path[0] == name

    def follows_module(self, chain: Chain, target: Target) -> bool:
        """Whether the last name of a chain belongs to a module, and not to an object or a class."""
        return target.path[-2][:1].islower()

    def can_mean(self, binder: Term, chain: Chain) -> bool:
        """Whether a declaration and a use share a namespace."""
        return True

    def declaration(self, name: Term) -> Declaration | None:
        """How a name is bound at this place. None where it is only used."""
        child = name
        for binder in name.ancestors():
            kind = binder.kind
            if kind in self.parameter_lists and binder.parent:
                return self._declared(binder, binder.parent)
            if _binds(self.definitions, child):
                return self._declared(binder, self.scope_of(binder.parent or binder))
            if _binds(self.binders, child):
                return self._declared(binder, self.scope_of(binder))
            if not _binds(self.patterns, child):
                break
            child = binder
        return None

    def _declared(self, binder: Term, scope: Term) -> Declaration:
        # A parameter does not hold in the rest of the signature, nor a loop's variable in what it loops over.
        body = (scope if binder.kind in self.parameter_lists else binder).field("body")
        is_hoisted = scope.kind in self.hoisting or binder.kind in self.hoisting
        return Declaration(binder, scope, body.start if body else binder.end, is_hoisted)

    def scope_of(self, term: Term, kinds: frozenset[str] | None = None) -> Term:
        """The nearest scope that is, or is around, a node."""
        while term.parent and term.kind not in (kinds or self.scopes):
            term = term.parent
        return term

    def outer_scope(self, name: Term) -> Term | None:
        """Where a name is bound from here on, if this is a statement such as `global name`."""
        return None

    def keys_to(self, name: Term, target: Term) -> Path | None:
        """The members that lead from an assignment's value to one name in its target. None if no path does."""
        return () if name is target else None


def _binds(table: Mapping[str, str], child: Term) -> bool:
    field = table.get(child.parent.kind) if child.parent else None
    return field is not None and (field == ANY_CHILD or child.is_in_field(field))


def folders_above(path: str, levels: int) -> Path:
    """The folders of a file, less the last few."""
    folders = path.split("/")[:-1]
    return tuple(folders[: max(len(folders) - levels, 0)])


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


def any_child(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), ANY_CHILD)
