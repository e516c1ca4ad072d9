"""Answers the calls that come before and after a shell command."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from hive_lsp.core.agents.calls import Answer, Call, text_in
from hive_lsp.core.syntax.shell import commands_in
from hive_lsp.errors import UserError
from hive_lsp.features.agents import messages
from hive_lsp.features.agents.bypasses import bypass_in
from hive_lsp.features.agents.hooks.writes import arguments_of
from hive_lsp.features.agents.invocations import lessons_met, not_allowed_in_run
from hive_lsp.features.agents.sessions import Session

_REFUSED = "hive-lsp refused this command, and none of it was run."
_ASK = "If it has to be run this way, that is for the user to do; ask them."


def judge_command(call: Call, sessions: Sequence[Session]) -> Iterator[Answer]:
    """`sessions` are those of the repositories with memories. Outside them, every command passes."""
    if not sessions:
        return
    commands = [command for line in command_lines(call) for command in commands_in(line)]
    met = [(session, found) for session in sessions for found in lessons_met(session.repo, _folder(call), commands)]
    reasons = [*filter(None, [*dict.fromkeys(map(bypass_in, commands)), not_allowed_in_run(commands)])]
    for session, found in met:
        if found.refuses:
            session.keep_refusal(f"{found.rule.path} {found.command[:1000]}", (found.rule.root, found.rule.id))
            reasons.append(found.text)
    if reasons:
        yield Answer(refusal=f"{messages.fitted([_REFUSED, *reasons], messages.MOST_BYTES - len(_ASK))}\n\n{_ASK}")
        return
    for session, found in met:
        if session.is_news(f"{call.subagent} {found.text}"):
            yield Answer(context=found.text) if call.takes_context and not found.failure else Answer(notice=found.text)


def note_results(call: Call, session: Session) -> None:
    """Keeps how each command ended, for the drafts that are made at the stop."""
    from hive_lsp.core.agents.results import shell_results
    from hive_lsp.features.agents.failures.history import note_result

    for line, result in zip(command_lines(call), shell_results(call), strict=False):
        note_result(session, line, _folder(call), result)


def _folder(call: Call) -> str:
    return os.path.join(call.folders[0], text_in(arguments_of(call), "workdir", "cwd", "dir_path"))


def command_lines(call: Call) -> list[str]:
    """What a shell tool is asked to run."""
    arguments = arguments_of(call)
    if "commands" not in arguments:
        return [_line(arguments)]
    listed = arguments["commands"]
    with suppress(ValueError, TypeError, RecursionError):
        listed = json.loads(listed)
    return list(map(_line, listed if isinstance(listed, list) else [listed]))


def _line(given: Any) -> str:
    """One command, which may be a text, a list of words, or an object with a `command` and perhaps `args`."""
    if isinstance(given, str):
        return given
    if isinstance(given, list):
        return shlex.join(map(str, given))
    if not isinstance(given, dict):
        raise UserError("the shell tool's arguments hold no command")
    command = next((given[key] for key in ("command", "cmd", "input") if key in given), None)
    return f"{_line(command)} {_line(given.get('args') or '')}"
