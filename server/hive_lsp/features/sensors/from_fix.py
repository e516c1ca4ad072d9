"""Learns the sensor for a lesson that exists already, from the fix that taught it."""

from collections.abc import Iterator

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.memory.similarity import words_of
from hive_lsp.errors import Refusal
from hive_lsp.features.learn.learn import TimeLimit, change_of, changed_files
from hive_lsp.features.learn.learner import Learner
from hive_lsp.repo import comparisons
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import Repo, commit_named
from hive_lsp.repo.trees import WorkTree


def sensor_from_fix(repo: Repo, memory: Memory, ref: str) -> Sensor:
    """Of the fix's lessons under the memory's anchor, the one whose code the memory speaks of most."""
    paths = entries(memory.root, memory.anchor.paths) or (memory.root.rstrip("/"),)
    said = words_of(f"{memory.title} {memory.body}")
    learner, limit = Learner(WorkTree(repo)), TimeLimit()
    lessons = [
        lesson
        for change in _readings(repo, ref)
        for lesson in learner.lessons_of(changed_files(change, paths), limit.has_time, is_prompted=True)
    ]
    if not lessons:
        where = f" in {', '.join(memory.anchor.paths)}" if memory.anchor.paths else ""
        raise Refusal(
            f"nothing to learn: {ref or 'the uncommitted change'} fixes no mistake{where} that a pattern could find; "
            "name another commit, or write the sensor with --pattern"
        )
    sensor = max(lessons, key=lambda lesson: len(said & words_of(lesson.title))).sensor
    return sensor._replace(message=memory.sensor.message if memory.sensor else sensor.message)


def _readings(repo: Repo, ref: str) -> Iterator[Comparison]:
    """As in Hivelore, `ref` is a commit from before the fix. People name the fix itself just as often."""
    if not ref:
        yield from [comparisons.work_tree(repo)] if repo.git_dir else []
        return
    before, dots, after = ref.partition("..")
    start = commit_named(repo, before)
    if dots:
        yield comparisons.commits(repo, [start], commit_named(repo, after or "HEAD"))
    else:
        yield comparisons.since_tree(repo, start)
        yield change_of(repo, start)
