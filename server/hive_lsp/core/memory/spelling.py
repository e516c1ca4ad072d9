"""Suggestions for mistyped names."""

from collections.abc import Iterable


def folded(name: str) -> str:
    """The same for any letter case, and for both Unicode forms of an accent."""
    if name.isascii():
        return name.lower()
    from unicodedata import normalize

    return normalize("NFC", name.casefold())


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in names}
    close = get_close_matches(word.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[close[0]] if close else None


def did_you_mean(word: str, names: Iterable[str]) -> str:
    name = nearest(word, names)
    return f"; did you mean `{name}`?" if name else ""
