"""Judges a shell command that an agent is about to run."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.hit import Failure
from hive_lsp.core.engine.kinds import kind_of
from hive_lsp.core.engine.kinds.invocation import InvocationKind, jobs_for
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.syntax.shell import SimpleCommand
from hive_lsp.core.text.terminal import one_line
from hive_lsp.features.agents.variables import ONLY_COMMANDS
from hive_lsp.repo import clock
from hive_lsp.repo.git import Repo
from hive_lsp.repo.store import load_rulebook
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import run_jobs

_LONGEST_QUOTE = 400


class Invocation(NamedTuple):
    """A command that a lesson is about."""

    rule: Rule
    command: str
    failure: str | None = None  # why the sensor gave no answer

    @property
    def refuses(self) -> bool:
        return self.rule.blocks and not self.failure

    @property
    def text(self) -> str:
        rule = self.rule
        assert rule.sensor
        if self.failure:
            return one_line(f"hive-lsp: `{rule.slug}` could not judge this command: {self.failure}")
        notes = {"command": self.command, "why": rule.reason, "instead": rule.instead, "lesson": rule.path}
        heading = f"{'error' if self.refuses else 'warning'}[{rule.slug}]: {rule.sensor.message}"
        lines = [f"  = {label}: {one_line(note[:_LONGEST_QUOTE])}" for label, note in notes.items() if note]
        return "\n".join([one_line(heading), *lines])


def lessons_met(repo: Repo, folder: str, commands: Sequence[SimpleCommand]) -> Iterator[Invocation]:
    """Each invocation sensor's first match among the commands, which start in `folder`."""
    places = [f"{path}/".lstrip("/") for path in map(repo.relative, _folders(folder, commands)) if path is not None]
    now = clock.now()
    sensors = [
        (rule, rule.sensor)
        for rule in load_rulebook(WorkTree(repo), places).rules
        if rule.sensor and isinstance(kind_of(rule.sensor), InvocationKind) and rule.is_active(now)
        if not rule.root or any(place.startswith(rule.root) for place in places)
    ]
    texts = list(dict.fromkeys(command.text for command in commands if command.words and sensors))
    results = run_jobs(jobs_for((sensor for _, sensor in sensors), texts))
    for index, (rule, _) in enumerate(sensors):
        answers = [(text, of_text[index]) for text, of_text in zip(texts, results, strict=True) if of_text[index]]
        if answers:
            text, result = min(answers, key=lambda answer: isinstance(answer[1], Failure))
            yield Invocation(rule, text, result.cause if isinstance(result, Failure) else None)


def not_allowed_in_run(commands: Sequence[SimpleCommand]) -> str | None:
    """Under `run`: a sentence on the first command that uses one of the allowed programs in another way."""
    allowed = [tuple(words) for words in json.loads(os.environ.get(ONLY_COMMANDS, "[]"))]
    for command in commands:
        uses = [words for words in allowed if words[:1] == command.words[:1]]
        if uses and not any(command.words[: len(words)] == words for words in uses):
            listed = ", ".join(f"`{SimpleCommand(words).text}`" for words in uses)
            return f"`{command.text[:_LONGEST_QUOTE]}` is not allowed in an unattended run. Allowed: {listed}."
    return None


def _folders(start: str, commands: Sequence[SimpleCommand]) -> list[str]:
    """Where the commands may run: in `start`, and wherever a `cd` or a `git -C` among them leads."""
    folders = [start]
    for command in commands:
        targets = [option.value or "" for option in command.git_options if option.name == "-C"]
        if command.words[:1] in (("cd",), ("pushd",)):
            targets += command.words[1:]
        folders += [os.path.join(base, target) for target in targets for base in {start, folders[-1]}]
    return [folder for folder in folders if os.path.isdir(folder)]
