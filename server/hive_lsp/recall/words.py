"""Cuts text into the words that are indexed and searched. SQLite's Porter tokenizer stems them afterwards."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

_TOKEN = re.compile(r"\w+")
_HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese, Japanese, Korean and Thai, where spaces do not set words apart. They are indexed as overlapping pairs.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")

_FILLERS = """
a about after again all also am an and any are as at be because been before being both but by can cannot could did
didn do does doesn doing don each either for from had has have having he her here his how i if in into is isn it its
just ll may me might more most must my no nor not of off on once one only onto or other our out over own please re s
same shall she should so some still such t than that the their them then there these they this those through to too
under until up us ve versus very via vs want was we were what when where whether which while who whom whose why will
with without won would you your
"""
FILLERS = frozenset(_FILLERS.split())

# What a stemmer cannot know: irregular forms, British spellings and programmers' abbreviations.
_FORMS = """
build:built,rebuilt run:ran write:wrote,written break:broke,broken send:sent throw:threw,thrown keep:kept make:made
catch:caught hang:hung hide:hid,hidden hold:held lose:lost find:found choose:chose,chosen begin:began,begun take:took
freeze:froze,frozen leave:left bind:bound child:children index:indices,indexes fail:failure,failures
behavior:behaviour,behaviours color:colour,colours cancel:cancelled,cancellation verify:verification,verifications
config:configuration,configurations,configure,configured,configures,cfg repo:repository,repositories
db:database,databases env:environment,environments dependency:dep,deps doc:documentation dir:directory,directories
parameter:param,params argument:arg,args package:pkg,pkgs message:msg,msgs library:lib,libs kubernetes:k8s
auth:authentication,authenticate,authenticated async:asynchronous,asynchronously init:initialize,initialization
javascript:js typescript:ts postgres:postgresql regex:regexp,regexes,regexps temp:tmp,temporary prod:production
"""
_USUAL_FORM = {
    form: usual for usual, _, forms in (entry.partition(":") for entry in _FORMS.split()) for form in forms.split(",")
}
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
    return _USUAL_FORM.get(word, word)
