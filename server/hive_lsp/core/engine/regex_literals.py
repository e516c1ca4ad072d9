"""The literals that a JavaScript regular expression cannot match without."""

import re

from hive_lsp.core.engine.prefilter import RequiredLiterals, all_of, any_of, fold

_SHORTEST = 2
_TOKEN = re.compile(
    r"""(?xs)
      (?P<space> \\[stnrfv] | \[(?:[ \t]|\\[stnrfv])+\] )
    | (?P<edge> \\[bB] | [$^] )
    | (?P<unknown> \[(?:[^\]\\]|\\.)*\] | \. | \\u[0-9a-fA-F]{4} | \\x[0-9a-fA-F]{2} | \\[pPu]\{[\w=]+\}
        | \\k<[^>|()\[\]]*> | \\c[a-zA-Z] | \\[0-9]+ | \\[a-zA-Z] )
    | (?P<negative> \(\?<?! )
    | (?P<group> \( (?: \?<?= | \?<[^>]*> | \?[a-z-]*: )? )
    | (?P<literal> \\?. )
    """
)
_QUANTIFIER = re.compile(r"(?:[*+?]|\{(\d+)(?:,\d*)?\})\??")


def regex_need(pattern: str, flags: str = "") -> RequiredLiterals:
    # The `v` flag nests character classes, which this reader does not follow.
    if ("v" in flags and "[" in pattern) or pattern.count("(") > 200:
        return None
    return _alternatives(pattern, 0)[0]


def _alternatives(pattern: str, position: int) -> tuple[RequiredLiterals, int]:
    options = []
    while True:
        need, position = _sequence(pattern, position)
        options.append(need)
        if not pattern.startswith("|", position):
            return any_of(options), position + 1
        position += 1


def _sequence(pattern: str, position: int) -> tuple[RequiredLiterals, int]:
    groups: list[RequiredLiterals] = []
    runs = [""]
    while (token := _TOKEN.match(pattern, position)) and token[0] not in "|)":
        kind, position, inner = token.lastgroup, token.end(), None
        if kind in ("group", "negative"):
            inner, position = _alternatives(pattern, position)
        quantifier = _QUANTIFIER.match(pattern, position)
        required = not quantifier or quantifier[0][0] == "+" or bool((quantifier[1] or "").strip("0"))
        position = quantifier.end() if quantifier else position
        if kind == "group" and required:
            groups.append(inner)
        is_literal = kind == "literal" and token[0].isascii()
        if is_literal and required:
            runs[-1] += token[0][-1]
        # Folded text has no white space, so a run goes on across it, as it does across an assertion.
        goes_on = kind in ("space", "edge", "negative") or (is_literal and (not quantifier or token[0][-1] == " "))
        if not goes_on:
            runs.append("")
    literals = [literal for run in runs if len(literal := fold(run).decode()) >= _SHORTEST]
    return all_of([*literals, *groups]), position
