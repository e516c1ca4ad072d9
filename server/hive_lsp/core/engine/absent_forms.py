"""The forms that `absent` can take."""

import re

_KEYWORD = r"""\s*["':]?([\w-]+)["']?\s*(?:=>|=|:)\s*(?:\$[A-Z_][A-Z_\d]*|\{\$[A-Z_][A-Z_\d]*\}|\$\$\$[A-Z_\d]*)\s*"""
_METAVARIABLE = r"\$(?:\$\$)?[A-Z_]"
_COMMENT_OPENER = r"#|//|/\*|<!--|--\s"


def keyword_in(absent: str) -> str | None:
    """The name in `timeout=$T` or `timeout: $T`."""
    keyword = re.fullmatch(_KEYWORD, absent)
    return keyword[1] if keyword else None


def is_plain_word(absent: str) -> bool:
    return bool(re.fullmatch(r"\w+", absent))


def asks_for_a_comment(absent: str) -> bool:
    """Whether it spells a comment's opener, as `// SAFETY` does. Only then may a comment excuse a match."""
    return bool(re.search(_COMMENT_OPENER, absent.replace("\\s", " ").replace("\\", "")))


def absent_as_regex(absent: str) -> str:
    """What an AST sensor seeks in the text of its match. A pattern's metavariables stand for any text."""
    if is_plain_word(absent):
        return rf"\b{absent}\b" if absent.isascii() else absent
    if not re.search(_METAVARIABLE, absent):
        return absent
    tokens = re.findall(r"\$+[A-Z_0-9]*|\w+|\S", absent)
    return r"\s*".join(map(_token_as_regex, tokens))


def _token_as_regex(token: str) -> str:
    if token.startswith("$"):
        return r"[\s\S]*?"
    return rf"\b{token}\b" if token[0].isalnum() else re.escape(token)


def keyword_form(word: str, right_code: list[str]) -> str | None:
    """`word=$T` or `word: $T`, where some of the code passes the word as a keyword, outside its strings."""
    as_keyword = rf"""(?:[(,{{]\s*|<\w[^<>]*\s)["']?{word}["']?\s*(=(?!=)|:(?![:=]))"""
    for code in right_code:
        strings = rf"""(?!["']{word}["'])(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)|(["']{word}["'])"""
        if keyword := re.search(as_keyword, re.sub(strings, r"\1", code)):
            return f"{word}=$T" if keyword[1] == "=" else f"{word}: $T"
    return None
