"""What differs between languages when their definitions, imports and names are read."""

from collections.abc import Iterator
from typing import Literal

from hive_lsp.core.syntax.forms import Spelling
from hive_lsp.core.syntax.imports import Import, read_path_import, without_comments
from hive_lsp.core.syntax.naming import Naming

# The kind of a definition, and a regular expression for its first line. `NAME` stands for any name.
Heads = tuple[tuple[str, bytes], ...]
TYPE_HEAD = (
    rb"(?:class|struct|interface|enum|trait|record|object|union) +(?P<name>NAME)(?= *(?:$|:(?!:)|[<({]|extends|impl))"
)
_TYPED_FUNCTION_HEAD = (
    rb"(?!(?:return|new|else|throw|await|case|delete|yield|using|goto|typedef)\b)"
    rb"(?:[\w:<>,.\[\]?]{1,80}[ *&]+){1,6}(?P<name>(?:NAME::){0,4}~?NAME) *\((?!\*|.*; *$)"
)
C_LIKE_HEADS = (("class", TYPE_HEAD), ("member", _TYPED_FUNCTION_HEAD))


class Dialect:
    """The defaults. A language overrides what is not true of it."""

    # Matching by meaning. A language with no spelling of its own is matched as it is spelt.
    spelling = Spelling()
    naming = Naming()

    # Finding definitions.
    queries: tuple[str, ...] = ()  # its files under `queries/`, where they are not just the one of its name
    heads: Heads = ()  # for half-typed code, in which the parser finds no definition
    blocks_by_indentation = False
    blocks_hold_locals = True  # a variable in a bare block is a local
    values_hold_members = False  # `const api = { get() {} }` defines `api.get`
    methods_need_class = False  # `f() {` is a method only in a class, and no bare name reaches a method
    namespaces_are_packages = False  # the first namespace names the file's package
    namespaces_are_classes = False  # a module holds methods, and ends at its `end`
    prototypes = False  # a signature may announce a body in another file
    locals_read_as_prototypes = False  # `Lock guard(mutex);`
    extension_functions = False  # `fun Type.name()` is found by its own name
    receivers = False  # `func (t *Type) name()`
    embedded_structs = False
    impl_blocks = False  # a file may add methods to a type that it does not define
    capitals_are_constants = False  # a capitalised name in a pattern is matched, not bound
    strings_end_with_line = False  # although the grammar lets an unclosed one run on

    # Reading names.
    accessors: tuple[bytes, ...] = (b"?.", b"!!.", b"!.", b".")  # the longest first
    name_suffix = ""  # a regular expression for a sign that may end a name
    names_are_words = False  # `log::info` is one name
    static_fields_have_sigils = False  # `Class::$name`
    literal_keys_may_be_constants = False

    # Looking names up.
    # Where a name that nothing in the file binds is sought: nowhere, among the top-level names of its package, in
    # the file's namespace and then the global one, in each enclosing scope, or from the root of its crate.
    unbound_names: Literal["nowhere", "package", "namespace", "outwards", "crate"] = "nowhere"
    # How an import names a file: by its path, by the dotted names of its packages, or from the root of its crate.
    module_layout: Literal["none", "paths", "packages", "crates"] = "none"
    packages_nest = True  # a name in an outer package is visible
    packages_are_folders = False
    implicit_self = False  # a member needs no `self.`
    unbound_may_be_variable = False
    calls_ignore_variables = False  # `f()` never means the variable `f`
    class_body_is_code = False  # a name bound in a class holds in its body, but not in its methods
    late_binding = False  # a function sees the names that are bound after it
    default_exports = False
    value_in_making = rb"[^;\n{]*"  # what may stand between `name =` and a use that does not mean that name yet
    global_import = ""  # the words that start an import which holds in every file of the project
    from_imports = False  # `from module import name`

    # Telling a change of layout from a change of meaning.
    docstrings = False
    layout_nodes: frozenset[str] = frozenset()  # kinds of node that wrapping a line adds or removes
    quotes_decide_escapes = False

    @property
    def matches_by_meaning(self) -> bool:
        return self.spelling is not Dialect.spelling

    @property
    def names_are_global(self) -> bool:
        """Whether a full name means the same in every file, whichever file defines it."""
        return self.unbound_names in ("namespace", "outwards")

    def read_imports(self, statement: str) -> list[Import]:
        """What one import statement brings in."""
        return list(self._read_import(without_comments(statement)))

    def _read_import(self, statement: str) -> Iterator[Import]:
        return read_path_import(statement)

    def parsable(self, text: str) -> str:
        """The text, with anything that misleads the grammar blanked out."""
        return text
