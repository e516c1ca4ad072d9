"""Rewrites Semgrep's regular expressions, which are PCRE, for the two dialects that sensors use."""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.importers.formats.data import Value
from hive_lsp.features.importers.formats.model import Unsupported
from hive_lsp.features.importers.formats.semgrep.relations import NodeRule, all_of

_TOKEN = re.compile(r"(?s)\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?P?<\w+>|.")
_LEADING_FLAGS = re.compile(r"\(\?([imsx]+)\)")
_LOOKAROUND = re.compile(r"\(\?<?[=!]")
_IN_JAVASCRIPT = {r"\A": r"(?<![\s\S])", r"\Z": r"(?![\s\S])", r"\z": r"(?![\s\S])", r"\h": r"[ \t]"}
_GENERIC_TOKEN = re.compile(r"\$?\.\.\.[A-Z_]*|\$[A-Z_][A-Z0-9_]*|\w+|\S")
# Semgrep's generic ellipsis reaches over ten lines at most.
_GENERIC_GAP = r"(?:.*\n){0,10}?.*?"


def node_text_rule(regex: str, *, from_the_start: bool = False) -> NodeRule:
    """A rule on a node's text. ast-grep cannot look ahead, so a lookahead at the start becomes a rule of its own."""
    flags, body = _without_flags(regex)
    is_anchored = from_the_start or body.startswith("^")
    start = (f"(?{flags})" if flags else "") + ("^" if from_the_start else "")
    rules: list[NodeRule] = []
    while is_anchored and (ahead := re.match(r"\^?\(\?([=!])", body)):
        end = _group_end(body, ahead.end())
        rule = node_text_rule(f"(?{flags}m){body[ahead.end() : end]}", from_the_start=True)
        rules.append(rule if ahead[1] == "=" else {"not": rule})
        body = f"^{body[end + 1 :]}"
    if _LOOKAROUND.search(body):
        raise Unsupported("a regex of it looks ahead or behind, which ast-grep's cannot")
    body = "".join({r"\Z": r"\z", r"\<": "<", r"\>": ">"}.get(token, token) for token in _TOKEN.findall(body))
    is_grouped = from_the_start and "|" in body
    return all_of(
        [{"regex": f"{start}(?:{body})" if is_grouped else start + body.removeprefix("^" * from_the_start)}, *rules]
    )


def is_text_only(formula: object) -> bool:
    """Whether every operator of it is about text, so that it needs no grammar."""
    if isinstance(formula, list):
        return all(map(is_text_only, formula))
    if not isinstance(formula, dict):
        return False
    return all(key.endswith("-regex") or is_text_only(value) for key, value in formula.items())


def regex_sensor(operator: str, operand: Value) -> Sensor:
    """For a rule made of regexes, or of the token patterns of Semgrep's `generic` language."""
    return Sensor(kind="regex", pattern=_regex(operator, operand))


def _regex(operator: str, operand: Value) -> str:
    if operator == "pattern-regex":
        return _in_javascript(operand.code())
    if operator == "pattern":
        return _generic(operand.code())
    if operator not in ("patterns", "pattern-either"):
        raise Unsupported(f"it uses `{operator}` on plain text")
    parts = [(key, item.at(key)) for item in operand.items() for key in item.mapping()]
    if operator == "pattern-either":
        return _either([_regex(*part) for part in parts])
    negations = {"pattern-not-regex": "pattern-regex", "pattern-not": "pattern"}
    wanted = [_regex(key, value) for key, value in parts if key not in negations]
    unwanted = [_regex(negations[key], value) for key, value in parts if key in negations]
    if len(wanted) != 1:
        raise Unsupported("it needs several regexes to match at once")
    return f"(?:{wanted[0]})(?<=^(?!.*(?:{_either(unwanted)})).*)" if unwanted else wanted[0]


def _either(regexes: Sequence[str]) -> str:
    if len(regexes) > 1 and any(re.search(r"\\[1-9]", regex) for regex in regexes[1:]):
        raise Unsupported("a regex of it refers to a group by its number")
    return "|".join(regexes)


def _in_javascript(regex: str) -> str:
    flags, body = _without_flags(regex)
    is_referred_to = "\\k" in body or re.search(r"\\[1-9]", body)
    # A name may stand in only one of several alternatives, and only Semgrep's message reads it.
    tokens = (
        ("(" if not is_referred_to else token.replace("?P<", "?<")) if token.startswith("(?") else token
        for token in _TOKEN.findall(body)
    )
    body = "".join(_IN_JAVASCRIPT.get(token, token) for token in tokens)
    if "s" in flags:
        # Naming a line end makes a sensor read the whole text, and not line by line.
        body = "".join(r"(?:.|\n)" if token == "." else token for token in _TOKEN.findall(body))
    return f"(?i:{body})" if "i" in flags else body


def _without_flags(regex: str) -> tuple[str, str]:
    """The flags at its start, and the rest, without the layout that the flag `x` allows."""
    leading = _LEADING_FLAGS.match(regex)
    flags, body = (leading[1], regex[leading.end() :]) if leading else ("", regex)
    if "x" in flags:
        body = re.sub(r"(\\.|\[(?:\\.|[^\]\\])*\])|#.*|\s", r"\1", body)
    return "".join(dict.fromkeys(flags.replace("x", ""))), body


def _group_end(regex: str, start: int) -> int:
    depth = 1
    for token in _TOKEN.finditer(regex, start):
        depth += token[0].startswith("(") - (token[0] == ")")
        if depth == 0:
            return token.start()
    raise Unsupported("a regex of it has a bracket that is not closed")


def _generic(pattern: str) -> str:
    tokens = _GENERIC_TOKEN.findall(pattern)
    names = [token for token in tokens if re.fullmatch(r"\$[A-Z_0-9]+", token)]
    if len(names) > len(set(names)):
        raise Unsupported("it repeats a metavariable in plain text")
    return r"\s*".join(map(_generic_token, tokens))


def _generic_token(token: str) -> str:
    if "..." in token:
        return _GENERIC_GAP
    if token.startswith("$") and len(token) > 1:
        return r"\b\w+\b"
    return rf"\b{token}\b" if re.match(r"\w", token) else escaped(token)
