"""Comment syntax by file type, and a light lexer that tells code from comments and strings without a grammar."""

import re
from functools import cache
from typing import NamedTuple

from hive_lsp.core.syntax.languages import extension_of, language_of


class CommentStyle(NamedTuple):
    line: tuple[str, ...] = ()
    block: tuple[tuple[str, str], ...] = ()

    @property
    def delimiters(self) -> tuple[str, str]:
        """What to put before and after the text of a new comment."""
        return (self.line[0], "") if self.line else self.block[0]


_C_BLOCK, _MARKUP_BLOCK = ("/*", "*/"), ("<!--", "-->")
ANY_STYLE = CommentStyle(("#", "//", "--", ";", "%"), (_C_BLOCK, _MARKUP_BLOCK, ("{#", "#}"), ("(*", "*)")))
_STYLES = {
    CommentStyle(("#",)): "python ruby bash yaml elixir toml r pl pm ps1 mk cmake jl graphql gql conf env",
    CommentStyle(("//",), (_C_BLOCK,)): (
        "typescript tsx javascript go rust java c cpp csharp kotlin swift scala dart solidity json jsonc "
        "scss less proto groovy gradle zig prisma m mm"
    ),
    CommentStyle(("//", "#"), (_C_BLOCK,)): "php",
    CommentStyle(("#", "//"), (_C_BLOCK,)): "hcl",
    CommentStyle(("#",), (_C_BLOCK,)): "nix",
    CommentStyle(("--",), (_C_BLOCK, ("{-", "-}"))): "sql lua haskell elm",
    CommentStyle((), (_C_BLOCK,)): "css",
    CommentStyle((), (_MARKUP_BLOCK,)): "markdown xml svg",
    CommentStyle(("//",), (_MARKUP_BLOCK, _C_BLOCK)): "vue svelte astro",
    CommentStyle((), (_MARKUP_BLOCK, _C_BLOCK, ("{#", "#}"), ("//", "\n"))): "html",
    CommentStyle((";", "#")): "ini cfg clj cljs el lisp",
    CommentStyle(("%",)): "tex erl",
}
_BY_NAME = {name: style for style, names in _STYLES.items() for name in names.split()}
_UNKNOWN_CODE = CommentStyle(("#", "//"), (_C_BLOCK,))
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
_REGEX_LITERAL = r"|(?<=[(=,]) ?/(?![*/>])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,200}+/(?![/*])"


def comment_style(path: str) -> CommentStyle | None:
    return _BY_NAME.get(extension_of(path)) or _BY_NAME.get(language_of(path) or "")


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
