"""Cuts text into the words that are indexed and searched. SQLite's Porter tokenizer stems them afterwards."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from hive_lsp.features.recall.index.vocabulary import USUAL_FORM

_TOKEN = re.compile(r"\w+")
_HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese, Japanese, Korean and Thai, where spaces do not set words apart. They are indexed as overlapping pairs.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")

_BRITISH = re.compile(r"(?<=\w{3})is(?=(?:e[dsr]?|ing|ations?)$)")


def words(text: str) -> list[str]:
    """`getUserId` and `get_user_id` both give getuserid, get, user and id."""
    return [word for token in _TOKEN.findall(_unaccented(text)) for word in _words_of(token)]


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=1 << 16)
def _words_of(token: str) -> tuple[str, ...]:
    if not token.isascii() and _UNSPACED.search(token):
        runs = enumerate(_UNSPACED.split(token))
        return tuple(word for index, run in runs for word in (_pairs(run) if index % 2 else _words_of(run)))
    parts = [part.casefold() for part in _HUMP.split(token) if part]
    return tuple(map(_usual, ["".join(parts), *parts] if len(parts) > 1 else parts))


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)] or [run]


def _usual(word: str) -> str:
    word = _BRITISH.sub("iz", word)
    return USUAL_FORM.get(word, word)
