"""What a shell command line is for, so that two tries at the same job can be told and compared."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hive_lsp.core.syntax.shell import SimpleCommand, commands_in, written_commands

# These only look, filter or keep the books. Their failure teaches nothing, and they mend nothing.
_LOOKS = re.compile(
    r"(?:cd|pwd|ls|tree|cat|head|tail|tee|less|wc|sort|uniq|cut|tr|awk|sed|jq|[ef]?grep|rg|ag|find|fd|which|type|command"
    r"|test|stat|file|diff|cmp|echo|printf|true|set|sleep|ps|pgrep|lsof|env|printenv|curl|gh|hive-lsp"
    r"|git(?! (?:submodule|lfs|config|fetch)))(?: |$)|.* --(?:help|version)$|\S+ (?:list|ls|show|search|view|info)\b"
)
# These may be what mends a failure, but are no job of their own.
_CHORES = re.compile(r"(?:mkdir|touch|cp|mv|rm|ln|chmod|kill|source|\.|git)(?: |$)")
_ONE_OFF_SCRIPT = re.compile(r"(?:python[\d.]*|node|ruby|perl|php) (?:-[cepr]\b|-$)|(?:python[\d.]*|node)$")
_LAUNCHER = re.compile(
    r"(?:(?:python[\d.]*(?: -m)?|node|tsx|ruby|(?:ba|z)?sh|[np]px|bunx|uvx|xvfb-run"
    r"|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|npm|pnpm|yarn) exec)"
    r"(?: --(?:with|extra|group|python|package|from|env-file) \S+| --?[\w=-]+)* (?=\w|\./))*"
)
_SAME_PROGRAM = {r"^(?:npm|pnpm|yarn|bun)(?: run)?\b": "npm", r"^(?:uv )?pip[\d.]*\b": "pip", "^docker-": "docker "}
_CHECKS = re.compile(
    r"(?i)test|spec|jest|mocha|\btox|\bnox|lint|check|build|compile|\b(?:ruff|mypy|pyright|flake8|tsc|vet|clippy|black"
    r"|prettier|make|gcc|clang|javac|mvnw?|gradlew?)\b"
)
_PREPARES = re.compile(r"\b(?:build|compile|install|add|make(?! \S*(?:test|lint|check)))\b")
_TIMES = re.compile(r"(?:timeout|time|nice) ")
_VERBOSITY = re.compile(r"-[qvxs]+|--(?:quiet|verbose|silent|tb|color|no-color|no-header|reporter|maxfail)(?:=.*)?")
_PICKS_TESTS = re.compile(r"-k|-m|-t|-run|--(?:deselect|ignore|filter|grep|lf|last-failed|testNamePattern)(?:=.*)?")
_NAMES_FILES = re.compile(r"(?!-)[^=]*(?:/|::|\.).*|tests|src")


class Line(NamedTuple):
    job: str  # the program and its operands, however it was started; empty for a line of chores
    words: tuple[str, ...]  # all that bears on the result, variables and earlier commands included
    picked: tuple[str, ...]  # the words that choose which tests or files a check reads
    folder: str
    hides_exit_code: bool  # a filter or an `echo` comes last

    @property
    def is_check(self) -> bool:
        """A test, a linter or a build, which is meant to fail while the code is wrong."""
        return bool(_CHECKS.search(self.job))

    @property
    def only_checks(self) -> bool:
        """It leaves nothing behind that another command could need."""
        return self.is_check and not _PREPARES.search(self.job)


def read_line(text: str, folder: str) -> Line | None:
    """None for a line that only looks. `folder` is where it starts."""
    words = [variable for command in commands_in(text) if not command.words for variable in command.variables]
    job, hides_exit_code = "", False
    picked: list[str] = []
    for written, meant in _commands(text):
        launched = _launched(meant.words)
        hides_exit_code = not launched or bool(_LOOKS.match(" ".join(launched)) or _ONE_OFF_SCRIPT.match(meant.text))
        if launched[:1] == ["cd"] and not job:
            folder = posixpath.normpath(posixpath.join(folder, *launched[1:2]))
        elif not hides_exit_code:
            if not _CHORES.match(meant.text):
                job, picked = _job(launched)
            words += [
                *written.variables,
                *(w for w in written.words if w not in picked and not _VERBOSITY.fullmatch(w)),
            ]
    return Line(job, tuple(words), tuple(picked), folder, hides_exit_code) if words else None


def _commands(text: str) -> list[tuple[SimpleCommand, SimpleCommand]]:
    """Each command as it is written, less a `timeout` before it, and what it comes to without any wrapper."""
    forms = (list(commands_in(source)) for source in written_commands(text))
    return [
        (next((one for one in found if not _TIMES.match(one.text)), found[0]), found[-1]) for found in forms if found
    ]


def _launched(words: Sequence[str]) -> list[str]:
    """Without `python -m`, `uv run` and the like, and under one name for programs that do the same."""
    text = _LAUNCHER.sub("", " ".join(word.replace(" ", "\0") for word in words), count=1).removeprefix("./")
    for names, one_name in _SAME_PROGRAM.items():
        text = re.sub(names, one_name, text)
    return [word.replace("\0", " ") for word in text.split(" ") if word]


def _job(words: Sequence[str]) -> tuple[str, list[str]]:
    """The job, and what is picked for it. A word that follows an option may be its value, so it is part of neither."""
    operands, picked = [words[0]], []
    for before, word in pairwise(word for word in words if not _VERBOSITY.fullmatch(word)):
        is_operand = not word.startswith("-") and not before.startswith("-") and "=" not in word
        picks = _PICKS_TESTS.fullmatch(word) or _PICKS_TESTS.fullmatch(before) or _NAMES_FILES.fullmatch(word)
        if picks and _CHECKS.search(" ".join(operands)):
            picked.append(word)
        elif is_operand:
            operands.append(word)
    return " ".join(operands), picked
