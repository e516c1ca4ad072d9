"""Decides whether a recovery teaches something, and what."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.memory.spelling import nearest
from hive_lsp.core.syntax.file_kinds import is_document, is_prose_file, is_test_file
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.agents.failures.history import Attempt, Recovery

_TYPO_LIKENESS = 0.8
_SHELL_SLIP = re.compile(r"(?i)unexpected (?:EOF|token `)|unmatched ['\"]")
_NOT_HERE = re.compile(r"(?i)not found|no such|\bno (?:\w+ ){1,3}found|no (?:module|rule|config)|ENOENT|find|missing")
# A command that passes because a check was skipped, or was not meant, is nothing to recommend.
_EVASION = re.compile(r"sudo|--(?:force|no-verify|dry-run|exit-zero|collect-only|passWithNoTests|insecure|break-.*)")
_SETTINGS = re.compile(r"(?i)(?:^|/)(?:(?:requirements|constraints)[^/]*\.txt|[^/]*\.config\.\w+|\.[^/]+|pytest\.ini)$")


class Cure(NamedTuple):
    """What changed between a failure and the pass."""

    is_other_command: bool
    commands: Sequence[str]  # that ran in between
    files: Sequence[str]


def cure_of(recovery: Recovery, changed: Sequence[str], unfinished: Sequence[str]) -> Cure | None:
    """None for a typo, a flaky command, and the ordinary mending of code.

    `changed` are the files that differ between the two, and `unfinished` those that differed from HEAD at the failure.
    """
    failed, passed, between = recovery
    error = failed.error or ""
    is_other = _is_other_command(failed, passed)
    is_same = failed.line._replace(hides_exit_code=False) == passed.line._replace(hides_exit_code=False)
    if _SHELL_SLIP.search(error) or not (is_other or is_same):
        return None
    files = [path for path in changed if _SETTINGS.search(path) or not is_prose_file(path)]
    if code := [path for path in files if _is_code(path)]:
        if is_other and not failed.is_assertion and _NOT_HERE.search(error) and _starts_otherwise(failed, passed):
            return Cure(is_other, between, [path for path in files if path not in code])
        if failed.line.is_check or set(code) & set(unfinished):
            return None
    if failed.is_assertion and failed.line.is_check and (files or failed.line.picked != passed.line.picked):
        return None
    return Cure(is_other, between, files) if is_other or between or files else None


def _is_code(path: str) -> bool:
    is_program = language_of(path) is not None and not is_document(path)
    return not _SETTINGS.search(path) and (is_program or is_test_file(path))


def _is_other_command(failed: Attempt, passed: Attempt) -> bool:
    """Whether the two differ in a way that is worth telling."""
    error = failed.error or ""
    added = [word for word in passed.line.words if word not in failed.line.words]
    removed = [word for word in failed.line.words if word not in passed.line.words]
    if any(map(_EVASION.fullmatch, added)):
        return False
    if failed.line.folder != passed.line.folder:
        return bool(_NOT_HERE.search(error))
    if added:
        return not all(_mends_a_typo(word, removed) for word in added)
    return any(word.startswith("-") and word.partition("=")[0] in error for word in removed)


def _mends_a_typo(word: str, removed: Sequence[str]) -> bool:
    """`python3` for `python`, or another number, is a choice."""
    typed = nearest(word, removed, _TYPO_LIKENESS)
    return typed is not None and re.sub(r"[\d.]", "", typed) != re.sub(r"[\d.]", "", word)


def _starts_otherwise(failed: Attempt, passed: Attempt) -> bool:
    """With another variable, launcher or folder, and not just other options."""
    return (failed.line.words[0], failed.line.folder) != (passed.line.words[0], passed.line.folder)
