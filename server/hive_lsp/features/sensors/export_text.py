"""Sensors in the forms that other tools run: ast-grep rules, and a script of grep patterns."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from hive_lsp.core.engine.ast_rules import config_of
from hive_lsp.core.engine.regex_match import spans_lines
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import is_glob
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.text.terminal import one_line

HEADER = "# Written by `hive-lsp sensors export`. Edit the memories, not this file."
_GREP_START = f"""#!/bin/sh
{HEADER}
# Run it from the repository's root. It exits 1 if a block sensor matches, in new code or old.
status=0
sensor() {{
  severity=$1 label=$2
  shift 2
  git --no-pager grep --untracked -I -n -P "$@" ':(exclude,glob)**/.ai/**'
  case $? in
    0) printf '%s: %s\\n\\n' "$severity" "$label"; [ "$severity" = warn ] || status=1 ;;
    1) ;;
    *) exit 2 ;;
  esac
}}
"""


def ast_grep_rule(rule: Rule, language: str, name: str, excuses: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """`excuses` are the sensor's `absent`, as rules."""
    assert rule.sensor
    config = config_of(rule.sensor, language)
    if excuses:
        config["rule"] = {"all": [config["rule"], {"not": {"any": list(excuses)}}]}
    optional = {
        "note": rule.reason,
        "files": [] if "" in rule.reach.include else list(_globs(rule.reach.include)),
        "ignores": list(_globs(rule.reach.exclude)),
    }
    return {
        "id": name,
        "language": language,
        "severity": "error" if rule.blocks else "warning",
        "message": rule.sensor.message,
        **{key: value for key, value in optional.items() if value},
        **config,
        # ast-grep could not keep a fix to some arguments.
        **({} if rule.sensor.fix is None or rule.sensor.fix_arguments else {"fix": rule.sensor.fix}),
    }


def why_not_grep(sensor: Sensor) -> str | None:
    if sensor.absent:
        return "grep cannot look for `absent` on the lines around a match"
    return "grep reads one line at a time" if spans_lines(sensor.pattern or "", sensor.flags) else None


def grep_script(rules: Sequence[Rule]) -> str:
    return "\n".join([_GREP_START, *map(_grep_call, rules), 'exit "$status"\n'])


def _grep_call(rule: Rule) -> str:
    assert rule.sensor
    # PCRE spells these two differently, and needs telling that CRLF ends a line.
    pattern = re.sub(
        r"\\u\{?((?<=\{)[0-9a-fA-F]+|[0-9a-fA-F]{4})\}?|\\.",
        lambda found: f"\\x{{{found[1]}}}" if found[1] else found[0],
        rule.sensor.pattern or "",
    ).replace("[^]", r"[\s\S]")
    included = [f":(glob){glob}" for glob in _globs(rule.reach.include)]
    excluded = [f":(exclude,glob){glob}" for glob in _globs(rule.reach.exclude)]
    options = [*["-i"] * ("i" in rule.sensor.flags), "-e", f"(*ANYCRLF){pattern}", "--", *included, *excluded]
    return shlex.join(["sensor", rule.sensor.severity, one_line(f"{rule.sensor.message} [{rule.slug}]"), *options])


def _globs(entries: Sequence[str]) -> Iterator[str]:
    """Scope entries as plain globs: no braces, brackets taken literally, and a folder with all below it."""
    for entry in entries:
        escaped = entry.replace("[", "[[]")
        if is_glob(entry):
            yield from _without_braces(escaped)
        else:
            yield from (escaped, f"{escaped}/**") if entry else ("**",)


def _without_braces(glob: str) -> list[str]:
    braces = re.search(r"\{([^{}]*)\}", glob)
    if not braces or glob.count("{") > 8:
        return [glob]
    options = (glob[: braces.start()] + option + glob[braces.end() :] for option in braces[1].split(","))
    return list(dict.fromkeys(plain for option in options for plain in _without_braces(option)))
