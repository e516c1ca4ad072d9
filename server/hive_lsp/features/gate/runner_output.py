"""Reads a test runner's output, to tell a test that failed from one that never got to run."""

import re
from collections.abc import Iterator

_PYTEST_SUMMARY = r"^=* ?(?:\d+ \w+, )*\d+ (?:%s)(?:, \d+ \w+)* in \d[\d.]*s\b.*"
# Under `--tb=no` and `--tb=line`, pytest names the exception only after the test or its place.
_RAISED = r"^(?:E +|(?:FAILED|ERROR) \S+ - |\S+\.py:\d+: (?=\w+: ))?"
_PENDING = {
    "no test ran": (
        r"^=* ?no tests ran\b.*|^Ran 0 tests\b.*|^\s*No tests? (?:files |suites? )?found\b.*|^\s*Tests:? +no tests\b.*"
        r"|^(?:#|ℹ) tests 0$|^\s*0 passing\b.*|^0 examples, 0 failures|.*must contain at least one test.*"
        r"|^=* ?\d+ deselected(?:, \d+ warnings?)? in .*"
    ),
    "every test is pending or skipped": (
        r"^(?!.*\d (?:passed|failed|errors?)\b)(?:"
        + _PYTEST_SUMMARY[1:] % "skipped|xfailed"
        + r"|\s*Tests:? +\d+ (?:skipped|todo)\b.*)"
        r"|^(?:#|ℹ) pass 0\n(?:#|ℹ) fail 0$"
    ),
}
_BROKEN = {
    "an import error": (
        rf"{_RAISED}(?:ModuleNotFoundError|ImportError)\b.*|.*\bNo module named\b.*"
        rf"|{_RAISED}AttributeError: (?:module |<module ).* (?:has no|does not have the) attribute.*"
        r"|.*(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)|ERR_MODULE_NOT_FOUND).*"
        r"|.*(?:does not provide an export named|Named export .* not found|cannot load such file).*"
        r"|.*TypeError: (?:\(0 ?, [\w$.]+\)|__vi\w+\.\w+) is not a (?:function|constructor).*"
    ),
    "a syntax or build error": (
        rf"(?:{_RAISED}|^\s*)(?:SyntaxError|IndentationError|TabError)\b(?!.*JSON).*|.*: [Ss]yntax error\b.*"
        r"|.*\[(?:build|setup) failed\]|.*\berror TS\d+:.*|^error(?:\[E\d+\]|: could not compile).*"
        r"|.*(?:Transform failed|Failed to parse source|COMPILATION ERROR|Compilation failed|PHP Parse error).*"
    ),
    "an error before any test ran": (
        r".*(?:Test suite failed to run|Failed Suites \d|Startup Error|errors? during collection).*"
        r"|^(?:ERROR: (?:usage|file or directory not found|not found)|INTERNALERROR>).*"
        r"|^(?!.*\d failed\b)" + _PYTEST_SUMMARY[1:] % "errors?" + r"|^go: (?:cannot find main module|go\.mod file).*"
    ),
    "a missing file or program": (
        r".*(?:can't open file|[Mm]issing script|No rule to make target|: command not found|: not found$|can't cd to).*"
        r"|^[\w./-]+: .*(?:: No such file|cannot open).*"
    ),
}
_UNKNOWN_NAME = re.compile(
    r"(?:(?<!'NoneType' object )has no attribute|NameError: name"
    r"|unexpected keyword argument|undefined method) ['`](\w+)'"
    r"|\b(\w+)\)? is not (?:a function|a constructor|defined)"
)


def why_nothing_ran(output: str) -> str | None:
    """Why a command that exited 0 proves nothing, if so."""
    return _first(_PENDING, output) or _idle_unittest(output) or _idle_go(output) or _idle_cargo(output)


def why_not_a_failure(output: str) -> str | None:
    """Why a command that exited non-zero did not show the mistake, if so."""
    return why_broken(output) or why_nothing_ran(output)


def why_broken(output: str) -> str | None:
    return _first(_BROKEN, output)


def unknown_names(output: str) -> Iterator[str]:
    """The names that the test asked for in vain."""
    return (found[1] or found[2] for found in _UNKNOWN_NAME.finditer(_clipped(output)))


def _clipped(output: str) -> str:
    return "\n".join(line[:400] for line in output.split("\n"))


def _first(causes: dict[str, str], output: str) -> str | None:
    output = _clipped(output)
    for cause, pattern in causes.items():
        if found := re.search(f"^(?:{pattern})", output, re.MULTILINE):
            return f"{cause} ({' '.join(found[0].strip('= ').split())[:160]})"
    return None


def _idle_unittest(output: str) -> str | None:
    found = re.search(r"(?m)^Ran (\d+) tests? in .*\n\nOK \(skipped=\1\)", output)
    return "every test is pending or skipped" if found else None


def _idle_go(output: str) -> str | None:
    packages = re.findall(r"(?m)^(?:ok|\?|FAIL) *\t.*", output)
    if packages and all("[no test" in package for package in packages):
        return "no test ran"
    skipped_all = "--- SKIP:" in output and not re.search("--- (?:PASS|FAIL):", output)
    return "every test is pending or skipped" if skipped_all else None


def _idle_cargo(output: str) -> str | None:
    counts = re.findall(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed", output)
    return "no test ran" if counts and set(counts) == {("0", "0")} else None
