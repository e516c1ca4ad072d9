"""Reads a plain `! grep PATTERN PATH…` check as a regex sensor that finds the same lines."""

import getopt
import re
import shlex
from collections.abc import Sequence

from hive_lsp.core.engine.scope import entries, matches_any, witnesses
from hive_lsp.core.memory.model import Sensor

_SHORT = "rRnqsIHhlcoEFGPiwxe:"
_LONG = {
    "recursive": "r",
    "line-number": "n",
    "quiet": "q",
    "silent": "q",
    "no-messages": "s",
    "ignore-case": "i",
    "extended-regexp": "E",
    "fixed-strings": "F",
    "perl-regexp": "P",
    "word-regexp": "w",
    "line-regexp": "x",
    "regexp=": "e",
    "include=": "include",
    "exclude=": "exclude",
    "exclude-dir=": "exclude-dir",
}
_CLASSES = {"space": r"\s", "blank": r" \t", "digit": "0-9", "upper": "A-Z", "lower": "a-z", "alpha": "A-Za-z"}
_CLASSES |= {"alnum": "A-Za-z0-9", "xdigit": "0-9A-Fa-f"}
_TOKEN = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.", re.DOTALL)
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")
_QUIET = re.compile(r"(?:\s+(?:[12&]?> ?/dev/null|2>&1))+\s*$")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$`]|\\[^$`\n]|\$(?="))*"|\\.""")


class _NotPlain(Exception):
    pass


def sensor_from_grep(command: str, scope: Sequence[str]) -> Sensor | None:
    """None where the command does anything else, or anything more."""
    command = _QUIET.sub("", command.strip())
    if re.search(r"[|&;<>$`(){}\n#~\"']", _QUOTED.sub("", command)):
        return None
    try:
        words = shlex.split(command)
        if words[:1] != ["!"] or words[1:2] not in (["grep"], ["egrep"], ["fgrep"]):
            return None
        given, operands = getopt.gnu_getopt(words[2:], _SHORT, list(_LONG))
        names = {key.rstrip("="): short for key, short in _LONG.items()}
        options = [(names.get(name[2:], name[1:]), value) for name, value in given]
        return _sensor([*options, (words[1][0].upper(), "")], operands, scope)
    except (ValueError, getopt.GetoptError, _NotPlain):
        return None


def _sensor(options: list[tuple[str, str]], operands: list[str], scope: Sequence[str]) -> Sensor:
    def values(name: str) -> list[str]:
        return [value for option, value in options if option == name]

    flags = {option for option, _ in options}
    patterns, targets = (values("e"), operands) if "e" in flags else (operands[:1], operands[1:])
    recursive = bool(flags & {"r", "R"})
    if not patterns or not all(patterns) or not (targets or recursive) or "\n" in "".join(patterns):
        raise _NotPlain
    if any(re.search(r"^/|\.\.|^-$|\[", target) for target in (*targets, *values("include"))):
        raise _NotPlain
    pattern = "|".join(_translated(pattern, flags) for pattern in patterns)
    if flags & {"x", "w"}:
        pattern = f"^(?:{pattern})$" if "x" in flags else rf"(?<!\w)(?:{pattern})(?!\w)"
    folders = entries("", targets or ["."])
    searched = [path for folder in folders for path in _within(folder, values("include"))]
    is_literal = "F" in flags or not _SPECIAL.search(patterns[0].replace(".", ""))
    return Sensor(
        pattern=pattern,
        flags="i" if "i" in flags else "",
        paths=_common(searched, entries("", scope)),
        exclude=(*(f"**/{glob}" for glob in values("exclude")), *(f"**/{name}/**" for name in values("exclude-dir"))),
        examples_bad=(patterns[0],) if is_literal else (),
    )


def _within(target: str, names: list[str]) -> list[str]:
    if not names or re.search(r"\w\.\w+$|\*\.\w+$", target):
        return [target or "**"]
    return [f"{target}/**/{name}".lstrip("/") for name in names]


def _common(searched: list[str], scope: Sequence[str]) -> tuple[str, ...]:
    """The gate runs for files in its scope, and finds lines in the files that it searches."""

    def inside(narrow: Sequence[str], wide: Sequence[str]) -> list[str]:
        return [entry for entry in narrow if all(matches_any(wide, path) for path in witnesses(entry))]

    both = inside(searched, scope)
    both += [entry for entry in inside(scope, searched) if not inside([entry], both)]
    return tuple(both or searched)


def _translated(pattern: str, flags: set[str]) -> str:
    if "F" in flags:
        return _SPECIAL.sub(r"\\\g<0>", pattern)
    if "P" in flags:
        if re.search(r"\\[AZzKhQERGHNXpP]|\(\?[^:=!<]|[+*?}]\+|\[:", pattern):
            raise _NotPlain
        return pattern
    tokens = _TOKEN.findall(pattern)
    if "E" not in flags:
        tokens = _extended(tokens)
    return "".join(map(_token, tokens)).replace("{,", "{0,")


def _extended(basic: list[str]) -> list[str]:
    """In a basic expression these operators need a backslash, and an anchor or star out of place is a character."""
    tokens = []
    for before, token, after in zip(["\\(", *basic], basic, [*basic[1:], "\\)"], strict=False):
        opens = before in ("\\(", "\\|")
        is_character = {"^": not opens, "$": after not in ("\\)", "\\|"), "*": opens or before == "^"}.get(token)
        if token[-1] in "(){}|+?" and token[0] != "[":
            token = token[1] if len(token) == 2 else f"\\{token}"
        tokens.append(f"\\{token}" if is_character else token)
    return tokens


def _token(token: str) -> str:
    if len(token) > 1 and token[0] == "[":
        return "[" + re.sub(r"\[:(\w+):\]|[\]\[\\]", _in_brackets, token[1:-1]) + "]"
    if token in ("\\<", "\\>"):
        return r"\b(?=\w)" if token == "\\<" else r"\b(?<=\w)"
    if token in ("[", "\\", "\\`", "\\'") or (token[0] == "\\" and token[1].isalpha() and token[1] not in "wWsSbB"):
        raise _NotPlain
    return token


def _in_brackets(found: re.Match[str]) -> str:
    if found[1] and found[1] not in _CLASSES:
        raise _NotPlain
    return _CLASSES[found[1]] if found[1] else f"\\{found[0]}"
