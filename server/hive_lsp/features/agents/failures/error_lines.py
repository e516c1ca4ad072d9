"""Finds the line of a command's output that says what went wrong."""

import re

_LONGEST = 240
_COLOURS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_CAUSE = re.compile(
    r"(?i)\b(?:not found|no such|no module|no rule|cannot|can't|could not|couldn't|unable to|denied|refused|missing"
    r"|not (?:set|defined|installed|supported|running|permitted|recognized)|unrecognized|unknown|undefined|unsupported"
    r"|requires|is required|must be|already in use)\b"
)
_ERROR = re.compile(r"\w(?:Error|Exception)\b[: ]|(?i:\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|\bnpm err)|^E {2,}\w")
_FAILURE = re.compile(r"\bFAIL(?:ED|URE)?\b|\*\*\* |(?i:\b[1-9]\d* (?:failed|failing|failures?|errors?)\b)")
# Warnings, the source that a traceback quotes, and advice on where to read more.
_BESIDE_THE_POINT = re.compile(
    r"(?i)warn(?:ing)?\b|deprecat|^(?:raise|throw|except|hint|note|help|usage)\b|\bpassed\s*(?:\[|$)|^[✓✔]|log of this"
)
_ASSERTION = re.compile(r"(?im)^E +(?:assert|Failed)|\bassertion|\bexpected\b|\bexpect\(received|\bwant\b|--- FAIL")


def error_line(output: str) -> str:
    """The last of the lines that tell most. Empty if no line reads as an error."""
    lines = [line for line in _lines(output) if not _BESIDE_THE_POINT.search(line)]
    best = max(reversed(lines), key=_weight, default="")
    return re.sub(r"^E  +", "", best) if _weight(best) else ""


def last_line(output: str) -> str:
    return "".join(_lines(output)[-1:])


def is_assertion(output: str) -> bool:
    """Whether a test ran, and found the code wrong."""
    return bool(_ASSERTION.search(output))


def gist(line: str) -> str:
    """The same for two reports of one error: without paths, times and other numbers."""
    return re.sub(r"\S*/\S*|\d+", "", line).casefold()


def _lines(output: str) -> list[str]:
    return [line[:_LONGEST].rstrip() for raw in _COLOURS.sub("", output).splitlines() if (line := raw.strip())]


def _weight(line: str) -> int:
    """A line that is marked as an error tells most, above all if it names a cause. A runner's summary tells least."""
    if line.startswith("FAILED "):
        return 1
    return 3 * bool(_ERROR.search(line)) + 2 * bool(_CAUSE.search(line)) or bool(_FAILURE.search(line))
