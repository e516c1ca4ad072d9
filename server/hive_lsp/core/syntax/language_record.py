"""What is recorded about a language. The records themselves are in `languages`."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class CommentStyle(NamedTuple):
    line: tuple[str, ...] = ()
    block: tuple[tuple[str, str], ...] = ()

    @property
    def delimiters(self) -> tuple[str, str]:
        """What to put before and after the text of a new comment."""
        return (self.line[0], "") if self.line else self.block[0]


C_BLOCK, MARKUP_BLOCK = ("/*", "*/"), ("<!--", "-->")
HASH_COMMENTS = CommentStyle(("#",))
C_COMMENTS = CommentStyle(("//",), (C_BLOCK,))
DASH_COMMENTS = CommentStyle(("--",), (C_BLOCK, ("{-", "-}")))
MARKUP_COMMENTS = CommentStyle((), (MARKUP_BLOCK,))


class Context(NamedTuple):
    """Code to put around a pattern that reads as something else on its own, as `f(x)` is a conversion in Go."""

    shape: str  # a regular expression for the patterns that need it
    frame: str  # the code, with `%s` for the pattern
    kind: str  # the kind of node that the pattern is there


class Language(NamedTuple):
    name: str  # as ast-grep spells it
    extensions: tuple[str, ...]  # those that ast-grep knows, the usual one first
    comments: CommentStyle
    more_extensions: tuple[str, ...] = ()  # those that only hive-lsp knows
    aliases: tuple[str, ...] = ()
    interpreters: tuple[str, ...] = ()  # as a shebang names them
    file_names: tuple[str, ...] = ()  # of files that have no extension
    # Languages of one family import each other's files. It is named after its first member.
    kin: str = ""
    # The languages whose code this grammar also reads, so that a sensor written for one of them applies here.
    also_reads: tuple[str, ...] = ()
    is_program: bool = True  # False for markup and data
    is_settings: bool = False  # a program in form, but mostly lines of `name = value`
    is_lenient: bool = False  # its grammar accepts nearly any text
    grammar: str = ""  # the tree-sitter wheel and its function, for symbols and cards
    dialect: str = ""  # its module under `dialects/`, and its class there
    opening: str = ""  # what a file needs before its first statement
    frame: str = ""  # code to put around a bare expression, with `%s` for it, where none may stand at the top
    context: Context | None = None
    # Prefixes that a name may have or leave out with no import, such as `window` and `java.lang`.
    implicit: tuple[str, ...] = ()
    path_sign: str = "."  # what follows such a prefix
    # A regular expression for the variables that have the form of a metavariable and are none.
    reserved_variables: str = ""
    import_form: str = ""  # the statement that imports a whole module, with `%s` for its name
    member_import_form: str = ""  # the one that imports `{name}` from `{module}`
    module_separator: str = "."  # between the parts of that name, where it is no path in quotes
    module_file: str = ""  # the file whose `module` line gives the name of its folder
    entry_files: tuple[str, ...] = ()  # the stems of the files that stand for their folder's module
    manifests: tuple[str, ...] = ()  # the files that mark the folder of a package
    test_frameworks: tuple[str, ...] = ()  # those in which a test can be scaffolded
    docstring: Mapping[str, Any] | None = None  # an ast-grep rule for the strings that serve as comments

    @property
    def family(self) -> str:
        return self.kin or self.name

    @property
    def has_calls(self) -> bool:
        """Whether its mistakes are in calls and members. In the other languages a line reads better as a regex."""
        return self.is_program and not self.is_lenient and not self.is_settings

    @property
    def all_extensions(self) -> tuple[str, ...]:
        return self.extensions + self.more_extensions

    @property
    def example_path(self) -> str:
        """A name for a file that holds a snippet in this language."""
        return f"example.{self.extensions[0]}"
