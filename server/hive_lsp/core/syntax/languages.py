"""The registry of languages: one record for each language that ast-grep-py ships.

Every commit imports this module, so a record holds only small facts. What it takes to read a language's definitions
and imports is in its file under `dialects/`, which is loaded when a file in that language is read.
"""

from hive_lsp.core.syntax.language_record import (
    C_BLOCK,
    C_COMMENTS,
    DASH_COMMENTS,
    HASH_COMMENTS,
    MARKUP_BLOCK,
    MARKUP_COMMENTS,
    CommentStyle,
    Context,
    Language,
)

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
    entry_files=("index",),
    manifests=("package.json",),
    test_frameworks=("vitest", "jest"),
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
        entry_files=("__init__",),
        manifests=("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt"),
        test_frameworks=("pytest",),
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
        manifests=("go.mod",),
        test_frameworks=("go",),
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
        entry_files=("mod", "lib", "main"),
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
SCRIPT_LANGUAGES = ("javascript", "typescript", "tsx")  # what a page's `<script>` may hold, the likeliest first
NOTEBOOK_LANGUAGE = "python"  # of a notebook that names none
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
