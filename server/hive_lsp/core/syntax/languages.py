"""The registry of languages: one record for each language that ast-grep-py ships.

Every commit imports this module, so a record holds only small facts. What it takes to read a language's definitions
and imports is in its file under `dialects/`, which is loaded when a file in that language is read.
"""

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


_CALL = r"(?s)(?:[\w$.:]|->)+(?:<[^()]*>)?\(.*\)"
_CATCH = Context(r"(?s)catch\b.*\}", "try {} %s", "catch_clause")
_JAVASCRIPT = Language(
    "javascript",
    ("js", "cjs", "mjs", "jsx"),
    C_COMMENTS,
    interpreters=("node", "nodejs", "zx"),
    kin="javascript",
    grammar="javascript.language",
    dialect="ecmascript.JavaScript",
    context=_CATCH,
    import_form='import "%s"',
    member_import_form='import {{ {name} }} from "{module}"',
    implicit=("window", "globalThis", "global"),
)
_C = Language(
    "c",
    ("c", "h"),
    C_COMMENTS,
    kin="c",
    grammar="c.language",
    dialect="c.C",
    frame="void f() {\n%s;\n}",
    context=Context(_CALL, "void _() { _ = %s; }", "call_expression"),
)
_RECORDS = (
    Language(
        "python",
        ("py", "py3", "pyi", "bzl", "bazel"),
        HASH_COMMENTS,
        more_extensions=("pyw",),
        interpreters=("python", "pythonw", "pypy", "ipython", "micropython", "uv", "pipx"),
        file_names=("SConstruct", "SConscript"),
        docstring={
            "kind": "expression_statement",
            "has": {"any": [{"kind": "string"}, {"kind": "concatenated_string"}]},
            "not": {"has": {"nthChild": 2}},
        },
        grammar="python.language",
        dialect="python.Python",
        context=Context(r"[a-z_]+=[\w$.]+", "_(%s)", "keyword_argument"),
        implicit=("builtins",),
        import_form="import %s",
        member_import_form="from {module} import {name}",
    ),
    _JAVASCRIPT._replace(
        name="typescript",
        extensions=("ts", "cts", "mts"),
        interpreters=("ts-node", "ts-node-script", "ts-node-esm", "vite-node", "tsx", "deno", "bun"),
        also_reads=("javascript",),
        grammar="typescript.language_typescript",
        dialect="ecmascript.TypeScript",
    ),
    _JAVASCRIPT._replace(
        name="tsx",
        extensions=("tsx",),
        interpreters=(),
        also_reads=("javascript", "typescript"),
        grammar="typescript.language_tsx",
        dialect="ecmascript.Tsx",
    ),
    _JAVASCRIPT,
    Language(
        "go",
        ("go",),
        C_COMMENTS,
        aliases=("golang",),
        import_form='import "%s"',
        module_file="go.mod",
        grammar="go.language",
        dialect="go.Go",
        frame="func f() {\n%s\n}",
        context=Context(_CALL, "func _() { _ = %s }", "call_expression"),
    ),
    Language(
        "rust",
        ("rs",),
        C_COMMENTS,
        grammar="rust.language",
        import_form="use %s;",
        module_separator="::",
        dialect="rust.Rust",
        implicit=("std", "core", "alloc"),
        path_sign="::",
        frame="fn f() {\n%s;\n}",
    ),
    Language(
        "java",
        ("java",),
        C_COMMENTS,
        grammar="java.language",
        dialect="java.Java",
        frame="class C { void f() {\n%s;\n} }",
        context=_CATCH,
        implicit=("java.lang",),
        import_form="import %s;",
    ),
    _C,
    _C._replace(
        name="cpp",
        extensions=("cc", "hpp", "cpp", "c++", "hh", "cxx", "cu", "ino"),
        more_extensions=("hxx", "ipp", "inl"),
        also_reads=("c",),
        grammar="cpp.language",
        dialect="c.Cpp",
    ),
    Language(
        "csharp",
        ("cs",),
        C_COMMENTS,
        aliases=("c#",),
        import_form="using %s;",
        grammar="c_sharp.language",
        dialect="csharp.CSharp",
        frame="class C { void F() {\n%s;\n} }",
        context=_CATCH,
        # The .NET SDK's implicit usings.
        implicit=(
            "System",
            "System.Collections.Generic",
            "System.IO",
            "System.Linq",
            "System.Net.Http",
            "System.Threading",
            "System.Threading.Tasks",
        ),
    ),
    Language(
        "ruby",
        ("rb", "rbw", "gemspec"),
        HASH_COMMENTS,
        more_extensions=("rake", "ru"),
        interpreters=("ruby", "jruby"),
        file_names=("Gemfile", "Rakefile", "Vagrantfile", "Podfile", "Fastfile", "Guardfile", "Brewfile"),
        grammar="ruby.language",
        dialect="ruby.Ruby",
    ),
    Language(
        "php",
        ("php",),
        CommentStyle(("//", "#"), (C_BLOCK,)),
        more_extensions=("phtml",),
        interpreters=("php",),
        grammar="php.language_php",
        dialect="php.Php",
        opening="<?php ",
        import_form="use %s;",
        module_separator="\\",
        frame="%s;",
        reserved_variables=r"\$(_(?:GET|POST|REQUEST|COOKIE|SESSION|SERVER|FILES|ENV))\b",
    ),
    Language(
        "kotlin",
        ("kt", "ktm", "kts"),
        C_COMMENTS,
        interpreters=("kotlin",),
        kin="java",
        import_form="import %s",
        grammar="kotlin.language",
        dialect="kotlin.Kotlin",
        implicit=("java.lang", "kotlin", "kotlin.collections", "kotlin.io", "kotlin.ranges", "kotlin.text"),
    ),
    Language("swift", ("swift",), C_COMMENTS, interpreters=("swift",)),
    Language("scala", ("scala", "sc", "sbt"), C_COMMENTS, interpreters=("scala",)),
    Language("dart", ("dart",), C_COMMENTS, interpreters=("dart",)),
    Language(
        "elixir",
        ("ex", "exs"),
        HASH_COMMENTS,
        interpreters=("elixir",),
        docstring={"kind": "unary_operator", "regex": "^@(module|type)?doc\\s"},
    ),
    Language("haskell", ("hs",), DASH_COMMENTS, interpreters=("runhaskell", "runghc")),
    Language("lua", ("lua",), DASH_COMMENTS, interpreters=("lua", "luajit")),
    Language("solidity", ("sol",), C_COMMENTS),
    Language("nix", ("nix",), CommentStyle(("#",), (C_BLOCK,)), is_settings=True),
    Language(
        "hcl",
        ("hcl", "nomad", "tf", "tfvars"),
        CommentStyle(("#", "//"), (C_BLOCK,)),
        aliases=("terraform",),
        is_settings=True,
    ),
    Language("css", ("css", "scss"), CommentStyle((), (C_BLOCK,)), is_program=False),
    Language("json", ("json",), C_COMMENTS, is_program=False),
    Language(
        "bash",
        ("sh", "bash", "bats", "ksh", "zsh"),
        HASH_COMMENTS,
        aliases=("shell",),
        interpreters=("sh", "bash", "ash", "dash", "ksh", "zsh", "bats"),
        is_lenient=True,
        grammar="bash.language",
        dialect="bash.Bash",
    ),
    Language(
        "html",
        ("html", "htm", "xhtml"),
        CommentStyle((), (MARKUP_BLOCK, C_BLOCK, ("{#", "#}"), ("//", "\n"))),
        is_program=False,
        is_lenient=True,
    ),
    Language("yaml", ("yaml", "yml"), HASH_COMMENTS, is_program=False, is_lenient=True),
    Language("markdown", ("md", "markdown"), MARKUP_COMMENTS, is_program=False, is_lenient=True),
)
LANGUAGES = {language.name: language for language in _RECORDS}
_BY_EXTENSION = {extension: language.name for language in _RECORDS for extension in language.all_extensions}
_BY_ALIAS = {alias: language.name for language in _RECORDS for alias in language.aliases}
# A header may hold either language, and the C++ grammar reads both.
_SYMBOL_GRAMMARS = {"h": "cpp"}


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def language_of(path: str) -> str | None:
    """The name of the language that a file is written in, going by its extension."""
    return _BY_EXTENSION.get(extension_of(path))


def language_named(name: str) -> str | None:
    """The language that a sensor's `language` means, by its name, an alias or an extension."""
    name = name.lower()
    return name if name in LANGUAGES else _BY_ALIAS.get(name) or _BY_EXTENSION.get(name)


def family_of(name: str) -> str:
    """The family of a language. Any other name is its own family."""
    return LANGUAGES[name].family if name in LANGUAGES else name


def grammar_for(path: str) -> str | None:
    """The language in which a file's definitions are read; None when no tree-sitter wheel reads it."""
    name = _SYMBOL_GRAMMARS.get(extension_of(path)) or language_of(path)
    return name if name and LANGUAGES[name].grammar else None
