"""Comment syntax by file type, and a light lexer that tells code from comments and strings without a grammar."""

import re
from functools import cache

from hive_lsp.core.syntax.embedded.file_language import language_of_file
from hive_lsp.core.syntax.language_record import (
    C_BLOCK,
    C_COMMENTS,
    DASH_COMMENTS,
    HASH_COMMENTS,
    MARKUP_BLOCK,
    MARKUP_COMMENTS,
)
from hive_lsp.core.syntax.language_record import CommentStyle as CommentStyle
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, language_of

ANY_STYLE = CommentStyle(("#", "//", "--", ";", "%"), (C_BLOCK, MARKUP_BLOCK, ("{#", "#}"), ("(*", "*)")))
# By extension, for the files that have no language in the registry, or other comments than their language has.
_STYLES = {
    HASH_COMMENTS: "toml r pl pm ps1 mk cmake jl graphql gql conf env ipynb",
    C_COMMENTS: "jsonc scss less proto groovy gradle zig prisma m mm",
    DASH_COMMENTS: "sql elm",
    MARKUP_COMMENTS: "xml svg",
    CommentStyle(("//",), (MARKUP_BLOCK, C_BLOCK)): "vue svelte astro",
    CommentStyle((";", "#")): "ini cfg clj cljs el lisp",
    CommentStyle(("%",)): "tex erl",
}
_BY_EXTENSION = {name: style for style, names in _STYLES.items() for name in names.split()}
_UNKNOWN_CODE = CommentStyle(("#", "//"), (C_BLOCK,))
# An apostrophe after a letter or `&` is prose or a lifetime, unless the letter is a string prefix.
# An escaped quote opens nothing, or each one in an unclosed string would be read to the end.
_STRINGS = (
    r'"""(?s:.*?)"""|'
    r"'''(?s:.*?)'''|"
    r'(?<!\\)"(?:[^"\\\n]|\\.)*+"|'
    r"(?<![ac-eg-qstv-z&<\\])'(?:[^'\\\n]|\\.)*+'|"
    r"(?<!\\)`(?:[^`\\]|\\(?s:.))*+`"
)
# Where no division can stand.
_REGEX_LITERAL = (
    r"|(?:(?<=[(=,\[&|?])|(?<=:)(?= )|(?<=\breturn)) ?/(?![*/]|>[\s<])"
    r"(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,200}+/(?![/*])"
)


def comment_style(path: str, text: str = "") -> CommentStyle | None:
    """`text` tells the language of a script that has no extension."""
    language = language_of(path) or language_of_file(path, text)
    return _BY_EXTENSION.get(extension_of(path)) or (LANGUAGES[language].comments if language else None)


@cache
def lexer(style: CommentStyle | None, *, brackets: bool = True) -> re.Pattern[str]:
    """Matches, in the groups of those names, each `comment`, `string` and `bracket`. Most tokens are brackets."""
    style = style or _UNKNOWN_CODE
    # `$#` and `${#a}` in a shell, and the `//` of a URL, open no comment.
    comments = [rf"(?<![$:{{]){re.escape(opener)}.*" for opener in style.line]
    comments += [rf"{re.escape(opener)}(?s:.*?)(?:{re.escape(closer)}|\Z)" for opener, closer in style.block]
    strings = _STRINGS + _REGEX_LITERAL * ("//" in style.line)
    tokens = rf"(?P<comment>{'|'.join(comments)})|(?P<string>{strings})" + r"|(?P<bracket>[()\[\]{}])" * brackets
    # One test passes over the characters that start nothing, which is most of them.
    openers = [*style.line, *(opener for opener, _ in style.block), *"\"'`/", *"()[]{}" * brackets]
    starts = {opener[0] for opener in openers}
    return re.compile(rf"(?= ?+[{re.escape(''.join(sorted(starts)))}])(?:{tokens})")
