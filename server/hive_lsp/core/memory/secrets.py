"""Finds passwords, tokens and private keys in text, so that no memory stores one.

A secret is known by its form, as a GitHub token is, or by where it stands, as the value of `password`. A value with
neither sign cannot be told from any other string.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.memory.private import split_private
from hive_lsp.core.memory.prose import public

REDACTED = "REDACTED"
_SENSOR_LEFT_OUT = "**Note:** this lesson has no sensor, because the sensor spelt out a secret."

# These keep their prefix and their length, so that a lesson against such tokens still fires on its own example.
_TOKEN = re.compile(
    r"\b(?P<prefix>A[KS]IA(?=[A-Z\d]{16}\b)|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_"
    r"|sk-(?=[\w-]{0,80}\d)|AIza|SG\.(?=[\w-]{22}\.)|(?:npm|hf)_(?=[A-Za-z\d]{30})|pypi-(?=AgE)|eyJ(?=[\w-]{8,500}\.eyJ))"
    r"(?P<rest>[\w-]{16,}(?:\.[\w-]{8,}){0,2})"
)
_PASSWORD = r"(?:pass(?:word|wd|phrase)|pwd|(?<=[_-])pass|(?<![a-z])pw)"
_KEY = r"(?:secret|token|credentials?|(?:api|access|private|secret|signing|auth|encryption|account|license)[_-]?key)"
_NAME = rf"(?i:(?P<password>{_PASSWORD})|{_KEY})\d?"
_QUOTED = r"""[a-zA-Z]?(?P<quote>["'`]|\"\"\")(?P<value>(?:(?!(?P=quote))[^\n\\]|\\.){4,500})(?P=quote)"""
_BARE = r"""(?P<value>[^\s"'`$<{(\[=][^\s"'`(\[]{3,500})"""
_PLACES = tuple(
    re.compile(place, re.MULTILINE)
    for place in (
        # password = "…", "token": "…", secret: str = "…", pwd == "…", setPassword("…")
        rf"""{_NAME}(?:["']?\]?\s*(?::\s*[\w&\[\] |.]{{1,30}}=| \w+ =|:=|=>|[!=]==?|[:=])"""
        rf"""|["']\)?\]?\s*(?:or|\|\||\?\?)|\s*(?:\|\||\?\?)|(?<=[a-z])\()\s*{_QUOTED}""",
        # getenv("DB_PASSWORD", "…")
        rf"""(?i:env|get|default|define|property|put|set)\(\s*["'][\w.-]{{0,60}}?{_NAME}["']\s*,\s*{_QUOTED}""",
        # DB_PASSWORD=…, --password …, and a setting that is alone on its line
        rf"(?=[A-Z_]{{2}}){_NAME}=(?![A-Z_]+\b){_BARE}(?=\s|$|[\"'`])",
        rf"(?:(?<![\w-])--[\w-]{{0,30}}?|\bENV \w{{0,30}}?){_NAME}[= ](?!-)(?=\S{{0,40}}\d){_BARE}",
        rf"^[ \t>+-]*+[\w.-]{{0,60}}?{_NAME}[ \t]*[:=][ \t]*(?![a-zA-Z_][\w.]*[,;]?$(?<![\d])){_BARE}(?<![,;])[ \t]*$",
        rf"^[ \t>+-]*+[\w.-]{{0,60}}?{_NAME}: (?!(?:str|string|bytes|null|none|true|false)$)(?P<value>[a-z]{{6,}})$",
        rf"[;?&]{_NAME}=(?P<value>[^\s\"'`;&$<{{%]{{4,500}})",
        # login("user", "…"), auth=("user", "…")
        rf"""(?i:(?P<password>login|authenticate|auth))\s*=?\s*[(\[]\s*(?:"[^"\n]*"|'[^'\n]*'|[\w.]+)\s*,\s*{_QUOTED}""",
        r"""(?P<password>://)[^\s/:@"']{0,100}:(?P<value>[^\s/@"']{3,200})@""",
        r"""(?P<password>\s(?:-u|--user)) ["']?[\w.@-]+:(?P<value>[^\s"']{4,200})(?<=[a-zA-Z!])""",
        r"(?:Bearer|Basic) (?P<value>[\w+/=.~-]{12,2000})",
        r"hooks\.slack\.com/services/(?P<value>[\w/]{16,})",
        r"(?P<password>PRIVATE KEY(?: BLOCK)?-----)(?:\s|\\n)*+(?P<value>(?:[\w+/=:,\s\\\"']|-(?!----)){30,})",
    )
)
_SECRET_NAME = re.compile(rf"{_NAME}(?![a-z])")
# A variable, a template's slot, a mask, or a word that documentation uses in place of a secret.
_PLACEHOLDER = re.compile(
    rf"^[$<%]|\{{.*\}}|\.\.\.|…|{REDACTED}|^(.)\1*$|^[A-Z]+(?:_[A-Z]+)+$|\[\^|\\[wsSd][+*]|\.[+*]"
    r"|(?i:^(?:your|my)[_ -]|^(?:password|passwd|pass|secret|token|admin|root|test|changeme|example|none|null)$)"
)


def names_a_secret(code: str) -> bool:
    """Whether the code has a name such as `DB_PASSWORD` or `apiKey` in it."""
    return _SECRET_NAME.search(code) is not None


def secrets_in(text: str) -> set[str]:
    tokens = {match[0] for match in _TOKEN.finditer(text) if _masked(match) != match[0]}
    placed = (match for place in _PLACES for match in place.finditer(text))
    return tokens | {match["value"].strip() for match in placed if _is_secret(match)}


def holds_secret(text: str) -> bool:
    return bool(secrets_in(text))


def redact(text: str, known: Collection[str] = ()) -> str:
    """The text without its secrets. `known` are secrets that were found elsewhere, and may stand here with no sign."""
    for secret in sorted({*secrets_in(text), *known}, key=len, reverse=True):
        token = _TOKEN.fullmatch(secret)
        whole_word = rf"(?:(?<![^\W_])|(?<=\\n)){re.escape(secret)}(?![^\W_])"
        text = re.sub(whole_word, _masked(token) if token else REDACTED, text)
    return text


def redact_public(body: str, known: Collection[str] = ()) -> str:
    """As `redact`, but what its author marked as private stays as it is."""
    parts = split_private(body)
    parts[::2] = [redact(part, known) for part in parts[::2]]
    return "".join(parts)


def without_secrets(memory: Memory) -> Memory:
    """The memory as it may be stored."""
    sensor = memory.sensor or Sensor()
    texts = [memory.title, public(memory.body), sensor.message, *sensor.examples_bad, *sensor.examples_good]
    spelt = "\n".join(_strings_in([sensor.pattern, sensor.rule, sensor.constraints, sensor.absent, sensor.fix]))
    secrets = set().union(*map(secrets_in, [*texts, spelt]))
    if not secrets:
        return memory
    is_spelt = redact(plain := spelt.replace(r"\s*", "").replace("\\", ""), secrets) != plain
    sensor = sensor._replace(
        message=redact(sensor.message, secrets),
        examples_bad=tuple(redact(example, secrets) for example in sensor.examples_bad),
        examples_good=tuple(redact(example, secrets) for example in sensor.examples_good),
    )
    body = redact_public(memory.body, secrets)
    return memory._replace(
        id=redact(memory.id, {secret.lower() for secret in secrets}),
        title=redact(memory.title, secrets),
        body=f"{body.rstrip()}\n\n{_SENSOR_LEFT_OUT}" if is_spelt else body,
        sensor=sensor if memory.sensor and not is_spelt else None,
    )


def _is_secret(place: re.Match[str]) -> bool:
    """Any word can be a password. A `token` is as often a lexer's, so its value must look made up."""
    value = place["value"]
    if _PLACEHOLDER.search(value) or _TOKEN.fullmatch(value):
        return False
    if place.groupdict().get("password"):
        is_sentence = re.fullmatch(r"[A-Z][a-z]*(?: [a-z]+)*[.:?]? ?", value) and (" " in value or ":" in value)
        return not is_sentence
    return " " not in value and len(value) >= 8 and (len(value) >= 16 or re.search(r"\d|[Ss]ecret", value) is not None)


def _masked(token: re.Match[str]) -> str:
    return token["prefix"] + re.sub(r"[^\W_]", "X", token["rest"])


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _strings_in(part)
