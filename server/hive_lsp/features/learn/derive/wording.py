"""The body of a learned lesson."""

from hive_lsp.core.memory.fences import fenced
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.learn.derive.model import DerivedLesson


def body_of(lesson: DerivedLesson, why: str, commit: str | None) -> str:
    """`commit` describes the fix's commit, if it has one."""
    first, sensor = lesson.sites[0], lesson.sensor
    origin = f"This was fixed in {first.path}{f', by commit {commit}' if commit else ''}."
    parts = [f"**Why:** {why.strip() or origin}", f"**Bad:**\n\n{_fenced(sensor.examples_bad[0], first.path)}"]
    parts += [f"**Instead, use:**\n\n{_fenced(code, first.path)}" for code in sensor.examples_good]
    if lesson.requires:
        parts.append(f"**Note:** the automatic fix does not import {', '.join(lesson.requires)}.")
    return "\n\n".join(parts)


def _fenced(code: str, path: str) -> str:
    return fenced(code, language_of(path) or "")
