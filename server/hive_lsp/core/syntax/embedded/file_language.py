"""Tells a file's language where its extension does not: by its shebang, its name, or the C++ in a header."""

import re
from posixpath import basename

from hive_lsp.core.syntax.file_kinds import is_document
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, language_of

_BY_INTERPRETER = {name: language.name for language in LANGUAGES.values() for name in language.interpreters}
_BY_NAME = {name: language.name for language in LANGUAGES.values() for name in language.file_names}
# Languages for which there is no grammar.
_OTHER_EXTENSIONS = (
    "pl|pm|t|raku|r|rmd|qmd|jl|m|mm|groovy|gradle|clj[scx]?|edn|el|lisp|scm|rkt|erl|hrl|ml|mli|fs[ix]?|elm|purs|zig|nim"
    "|cr|d|v|sv|vhdl?|f|f\\d\\d|for|pas|ad[abs]|cob|cbl|asm|s|vb[as]?|bas|ps[md]?1|bat|cmd|fish|csh|tcsh|nu|awk|sed|tcl"
    "|vim|coffee|hx|gd|gleam|sql|psql|graphql|gql|proto|thrift|prisma|cmake|mk|mak|less|sass|styl|erb|haml|slim|pug|ejs"
    "|hbs|mustache|twig|liquid|njk|jinja2?|j2|jsp|cshtml|razor|aspx|h?eex|dockerfile|properties|conf|env|feature|rego"
)
_OTHER_NAMES = (
    r"(?i)(?:(?:gnu)?make|docker|container|jenkins|just|proc)file(?:\..*)?|codeowners|go\.mod|\.\w+ignore|\.env\..*"
)
_CPP_ONLY = (
    r"::|\b(?:namespace|class|nullptr|constexpr|virtual|typename|noexcept|operator|\w+_cast)\b|\btemplate\s*<"
    r"|\b(?:public|private|protected)\s*:|#\s*include\s*<\w+>|\b(?:new|delete|throw|using) +[\w\[]"
    r"|\bdelete\[|\btry\s*\{|\b(?:const +\w+|auto) *&"
)


def language_of_file(path: str, text: str) -> str | None:
    """The language of a file that is all in one. None where it is unknown, or has no grammar."""
    if extension_of(path) == "h" and re.search(_CPP_ONLY, re.sub(r"(?s)/\*.*?(?:\*/|\Z)|//[^\n]*", "", text)):
        return "cpp"
    if language := language_of(path):
        return language
    if text.startswith("#!") and not _is_named_as_another(path):
        return language_run_by(text[2:200].partition("\n")[0])
    return _BY_NAME.get(basename(path))


def is_of_unknown_kind(path: str, text: str) -> bool:
    """Whether a file with no known language could be in any: nothing says that it is in another, or is no code."""
    return not (text.startswith("#!") or _is_named_as_another(path))


def language_run_by(command: str) -> str | None:
    """The language of the interpreter in a command such as `/usr/bin/env -S python3.12 -u`."""
    programs = [re.sub(r"(?:\.exe|[\d.]+[a-z]?)$", "", basename(word)) for word in command.split()]
    return next((_BY_INTERPRETER[program] for program in programs if program in _BY_INTERPRETER), None)


def _is_named_as_another(path: str) -> bool:
    extension = extension_of(path)
    if re.fullmatch(_OTHER_EXTENSIONS, extension) or re.fullmatch(_OTHER_NAMES, basename(path)):
        return True
    return is_document(path) and bool(extension or basename(path).isupper())
