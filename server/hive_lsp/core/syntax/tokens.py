"""Cuts code into tokens that a formatter leaves alone, and into words that say what it is about."""

import re

from hive_lsp.core.syntax.comments import comment_style, lexer

Tokens = tuple[str, ...]

# A string's prefix, such as `u`, and a number's letters are respelt by formatters too.
_TOKEN = r"""\b[A-Za-z]{1,2}['"]|(\d[\w.]*|\w+|[^\w\s'"`(),;\\])"""
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+"
_LAYOUT_SIGNS = b" \t\n'\"`(),;\\"
_KEYWORDS = (
    "and as assert async await class const def elif else false final fn for from func function if import in is let new "
    "nil none not null or private public raise return self static this throw true val var void while with yield"
)
KEYWORDS = frozenset(_KEYWORDS.split())


def tokens_of(code: str) -> Tokens:
    """Without white space, quotes, round brackets, commas and semicolons. The code must hold no comment."""
    return tuple(_plain_number(token) if token[0].isdigit() else token for token in re.findall(_TOKEN, code) if token)


def _plain_number(number: str) -> str:
    return number.lower().rstrip("0").removesuffix(".") if number.count(".") == 1 else number.lower()


def without_comments(path: str, code: str) -> str:
    tokens = lexer(comment_style(path), brackets=False)
    return tokens.sub(lambda token: " " if token.lastgroup == "comment" else token[0], code)


def spelling_of(code: str) -> Tokens:
    """Stricter than `tokens_of`: only white space, the style of quotes, and final commas and semicolons are ignored."""
    bare = re.sub(r",(?=\s*[)\]}])|;\s*\Z|\\\n", "", code)
    return tuple(re.findall(r"\w+|\S", bare.replace("'", '"')))


def squeezed(code: str) -> bytes:
    """The code less all that `tokens_of` drops, for a quick search."""
    return code.lower().encode(errors="replace").translate(None, _LAYOUT_SIGNS)


def words_of(code: str) -> frozenset[str]:
    """In lower case, with `base_url` and `baseUrl` as two words each."""
    return frozenset(word.lower() for word in re.findall(_WORD, code))
