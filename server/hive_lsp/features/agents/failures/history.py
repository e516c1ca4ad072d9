"""Keeps a session's shell commands, and notes each time that a job passes after it had failed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hive_lsp.core.agents.results import ShellResult
from hive_lsp.core.memory.secrets import names_a_secret, redact, secrets_in
from hive_lsp.features.agents.failures.command_lines import Line, read_line
from hive_lsp.features.agents.failures.error_lines import error_line, gist, is_assertion, last_line
from hive_lsp.features.agents.sessions import Session
from hive_lsp.features.agents.snapshot import snapshot

_LONGEST_LINE = 500  # a longer one is a script, written for the moment
_OUTPUT_READ = 20_000
_MOST_KEPT = 100
_SHORTEST_SECRET = 8


class Attempt(NamedTuple):
    text: str  # as it was typed, without its secrets
    line: Line
    error: str | None  # the telling line of its output; None if it passed
    is_assertion: bool = False
    snapshot: str | None = None  # the files as it left them


class Recovery(NamedTuple):
    failed: Attempt
    passed: Attempt  # its snapshot is from when the error was first gone
    between: Sequence[str]  # the commands that ran meanwhile, and may have mended it


def note_result(session: Session, text: str, folder: str, result: ShellResult) -> None:
    repo, output = session.repo, result.output[-_OUTPUT_READ:]
    folder = os.path.normpath(folder).replace(os.sep, "/")
    if len(text) > _LONGEST_LINE or "<<" in text or not read_line(text, folder):
        return
    secrets = secrets_in(text) | secrets_in(output) | _secrets_in_environment()
    text, output = redact(text.strip(), secrets), redact(output, secrets).replace(repo.root + os.sep, "")
    if not (line := read_line(text, folder)) or repo.relative(line.folder) is None:
        return
    attempt = Attempt(text, line, _error_of(line, result.passed, output), is_assertion(output))
    with suppress(OSError), session.commands() as known:
        attempts = list(map(attempt_from, known.get("attempts", ())))
        earlier = [one for one in attempts if line.job and one.line.job == line.job and one.error is not None]
        if line.job and (earlier or attempt.error is not None) and repo.git_dir:
            attempt = attempt._replace(snapshot=snapshot(repo))
        attempts.append(attempt)
        if earlier and attempt.error is None:
            known["recoveries"] = [*known.get("recoveries", ()), *_recoveries(attempts)][-_MOST_KEPT:]
            attempts = [one for one in attempts if one not in earlier]
        known["attempts"] = attempts[-_MOST_KEPT:]


def attempt_from(stored: Sequence[Any]) -> Attempt:
    text, (job, words, picked, *details), *rest = stored
    return Attempt(text, Line(job, tuple(words), tuple(picked), *details), *rest)


def _secrets_in_environment() -> set[str]:
    """A command may print one with nothing around it that marks it as a secret."""
    return {value for name, value in os.environ.items() if len(value) >= _SHORTEST_SECRET and names_a_secret(name)}


def _error_of(line: Line, passed: bool | None, output: str) -> str | None:
    """Where the exit code is not known, the output decides."""
    if passed is None or line.hides_exit_code:
        return error_line(output) or None
    return None if passed else error_line(output) or last_line(output)


def _recoveries(attempts: Sequence[Attempt]) -> Iterator[Recovery]:
    """The last attempt has passed. Each error before it is paired with the try that first got past it."""
    passed = attempts[-1]
    seen = set()
    for start, failed in enumerate(attempts):
        if failed.line.job != passed.line.job or not failed.error or gist(failed.error) in seen:
            continue
        seen.add(gist(failed.error))
        end = next(
            number
            for number, later in enumerate(attempts[start:], start)
            if later is passed or (later.line == passed.line and gist(later.error or "") != gist(failed.error))
        )
        others = [one for one in attempts[start:end] if one.error is None and one.line.job != passed.line.job]
        between = list(dict.fromkeys(one.text for one in others if not one.line.only_checks))
        yield Recovery(failed, passed._replace(snapshot=attempts[end].snapshot), between)
