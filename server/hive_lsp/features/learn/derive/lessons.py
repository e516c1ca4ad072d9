"""From the files of a fix to its lessons."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, language_of
from hive_lsp.features.learn.derive import imports, known_names, omissions, strings, structural, text
from hive_lsp.features.learn.derive.aligning import Pair
from hive_lsp.features.learn.derive.choose import Choice, Judge
from hive_lsp.features.learn.derive.edits import Edit, changed_part, compare
from hive_lsp.features.learn.derive.grading import Appraiser, is_incidental
from hive_lsp.features.learn.derive.model import ChangedFile, DerivedLesson, Instance, Place, Repository, Worth
from hive_lsp.features.learn.derive.names import CodeFile

MAX_LESSONS = 10
MAX_FILE_SIZE = 1 << 20
_MAX_ATTEMPTS = 40
# A change with no more kinds of edit than this is about each of them.
_FOCUSED = 4
# These grammars have no calls to generalise, and a line of them reads better as a regex.
_LINE_BASED = (None, "yaml", "json", "html", "css", "bash", "hcl", "nix", "markdown")
_USUAL_EXTENSIONS = {"python": "py", "typescript": "ts tsx mts cts", "tsx": "ts tsx mts cts", "ruby": "rb rake"}


def derive_from(
    files: Sequence[ChangedFile],
    search: Callable[[Sensor], Iterable[tuple[str, Sequence[Hit]]]],
    read: Callable[[str], str],
    has_time: Callable[[], bool],
) -> list[DerivedLesson]:
    """`derive`, in the form that a worker can call."""
    return derive(files, Repository(search, cache(read)), has_time)


def derive(
    files: Sequence[ChangedFile], repository: Repository, has_time: Callable[[], bool] = lambda: True
) -> list[DerivedLesson]:
    """At most `MAX_LESSONS`, with those that the change applies most often first."""
    groups: dict[Hashable, list[Instance]] = {}
    for instance in _instances([file for file in files if len(file.after) <= MAX_FILE_SIZE], has_time):
        groups.setdefault(instance.gist, []).append(instance)
    kinds = sum(not all(map(_is_support, group)) for group in groups.values()) or len(groups)
    has_code = not all(_is_support(instance) for group in groups.values() for instance in group)
    waiting = [sorted(group, key=lambda instance: -instance.worth) for group in groups.values()]
    waiting.sort(
        key=lambda group: (group[0].worth <= Worth.LAST_RESORT, not _is_ban(group[0]), -len(group), -group[0].worth)
    )
    judge = Judge(repository)
    lessons: dict[str, DerivedLesson] = {}
    banned: list[str] = []
    attempts = 0
    while waiting and attempts < _MAX_ATTEMPTS and len(lessons) < MAX_LESSONS and has_time():
        group = waiting.pop(0)
        worth = group[0].worth
        # Beside a change to the code, a test's edits follow from it.
        if has_code and all(map(_is_support, group)):
            worth = min(worth, Worth.LIKELY if worth >= Worth.PROBABLE and len(group) > 2 else Worth.DOUBTFUL)
        fewest = _fewest_sites(group[0], worth, kinds, bool(lessons))
        if len(group) < fewest or _follows_from_ban(group[0], banned):
            continue
        attempts += 1
        choice = judge.choose(group[0], group, scope_for(group[0].file.path))
        if choice and _is_enough(choice, worth, fewest) and (lesson := _lesson(choice, repository)):
            known = lessons.setdefault(identity(lesson.sensor), lesson)
            sites, texts = tuple(dict.fromkeys(known.sites + lesson.sites)), {**known.texts, **lesson.texts}
            lessons[identity(lesson.sensor)] = known._replace(sites=sites, texts=texts)
            banned += re.findall(r"\w+", group[0].detail.old.statement) if _is_ban(group[0]) else []
        if rest := [peer for peer in group[1:] if not choice or all(peer is not done for done in choice.covered)]:
            waiting.append(rest)
    return list(lessons.values())


def _is_ban(instance: Instance) -> bool:
    return isinstance(instance.detail, imports.Swap) and instance.detail.is_banned


def _is_support(instance: Instance) -> bool:
    return known_names.TEST_FILE.search(instance.file.path) is not None


def _fewest_sites(instance: Instance, worth: Worth, kinds: int, has_lessons: bool) -> float:
    """How often the change must make an edit for it to be a lesson. The busier the change, the more it takes."""
    is_focused = kinds <= _FOCUSED
    is_call = isinstance(instance.detail, Edit) and instance.detail.old.arguments is not None
    # Whoever points at some lines says that they hold a fix.
    is_pointed_at = instance.file.lines is not None and not has_lessons
    return {
        Worth.CLEAR: 1,
        Worth.PROBABLE: 1 if kinds <= 2 * _FOCUSED else 2,
        Worth.LIKELY: 1 if is_focused else 3,
        Worth.LAST_RESORT: 1 if is_focused and not has_lessons else float("inf"),
        Worth.UNFINISHED: 1 if is_focused else float("inf"),
        Worth.DOUBTFUL: 1 if is_pointed_at or (kinds == 1 and is_call) else 4 if is_focused else float("inf"),
    }.get(worth, float("inf"))


def _is_enough(choice: Choice, worth: Worth, fewest: float) -> bool:
    """A doubtful edit must also be seen to recur, in the change or in the rest of the repository."""
    sites, others = len(choice.covered), sum(map(len, choice.hits.values()))
    return sites >= fewest and {Worth.DOUBTFUL: sites + others >= 3, Worth.UNFINISHED: others >= 2}.get(worth, True)


def _follows_from_ban(instance: Instance, banned: Sequence[str]) -> bool:
    """A rewritten use of a banned module is the same lesson. One with a plain heir is worth its automatic fix."""
    edit = instance.detail
    if not isinstance(edit, Edit) or not any(leaf.text in banned for leaf in edit.gone):
        return False
    return edit.old.arguments not in edit.twins


def identity(sensor: Sensor) -> str:
    """Equal for two sensors that look for the same thing. What is excepted may differ, as the repository changes."""
    wanted = {name: rule for name, rule in (sensor.constraints or {}).items() if "not" not in rule}
    parts = (sensor.kind, sensor.pattern, sensor.rule, sensor.absent, wanted, sorted(sensor.paths)[:1])
    return json.dumps(parts, sort_keys=True, default=str)


def scope_for(path: str) -> tuple[str, ...]:
    """Every file of the same language or, without one, of the same extension or name."""
    language, extension = language_of(path), extension_of(path)
    name = path.rpartition("/")[2]
    if name.startswith("Dockerfile"):
        return ("**/Dockerfile*",)
    if not extension or (name.startswith(".") and name.count(".") == 1):
        return (f"**/{name}",)
    usual = (_USUAL_EXTENSIONS.get(language, "").split() or LANGUAGES[language].all_extensions) if language else []
    return tuple(f"**/*.{each}" for each in dict.fromkeys([name.rpartition(".")[2], *usual]))


def _instances(files: Sequence[ChangedFile], has_time: Callable[[], bool]) -> Iterator[Instance]:
    sources = {
        file: (CodeFile(file.path, file.before, language), CodeFile(file.path, file.after, language))
        for file in files
        if (language := language_of(file.path)) and language not in _LINE_BASED
    }
    appraiser = Appraiser(list(sources.values()))
    for file in files:
        if not has_time():
            return
        with suppress(RecursionError):  # code nested hundreds deep is generated
            found = _in_trees(file, *sources[file], appraiser) if file in sources else text.instances(file)
            yield from (instance for instance in found if _touches(file, *instance.new))


def _in_trees(file: ChangedFile, before: CodeFile, after: CodeFile, appraiser: Appraiser) -> Iterator[Instance]:
    comparison = compare(before.tree, after.tree, partial(is_incidental, before))
    swaps = list(imports.instances(file, before, after, comparison))
    yield from swaps

    def is_selected(change: Pair) -> bool:
        return _touches(file, *changed_part(*change))

    for edit in (each.narrowed(is_selected) for each in comparison.edits if any(map(is_selected, each.changes))):
        if not any(edit.old.start <= swap.old[0] < edit.old.end for swap in swaps):
            special = (
                kind(file, before.language, *edit.changes[0])
                for kind in (strings.instance, omissions.missing_decorator)
            )
            yield next(filter(None, special), None) or structural.instance(
                file, before, after, edit, appraiser.worth(before, after, edit)
            )
    yield from filter(None, (strings.instance(file, before.language, *pair) for pair in comparison.incidental))
    yield from omissions.instances(file, before, after, comparison)


def _touches(file: ChangedFile, start: int, end: int) -> bool:
    if file.lines is None:
        return True
    return file.after.count("\n", 0, start) < file.lines[1] and file.lines[0] <= file.after.count("\n", 0, end) + 1


def _lesson(choice: Choice, repository: Repository) -> DerivedLesson | None:
    candidate, first = choice.candidate, choice.covered[0]
    sensor, path = candidate.sensor, first.file.path
    proven = (
        pair for pair in first.examples() if find_hits(sensor, path, pair[0]) and not find_hits(sensor, path, pair[1])
    )
    if (example := next(proven, None)) is None:
        return None
    sensor = sensor._replace(
        message=f"{candidate.title}.",
        examples_bad=example[:1],
        examples_good=tuple(filter(None, example[1:])),
        autogen=True,
    )
    sites = tuple(_place(instance) for instance in choice.covered)
    others = tuple(
        Place(
            where,
            hit.span.line,
            hit.span.column,
            lines[hit.span.line - 1].strip(),
            hit.fix.text if sensor.fix is not None and hit.fix else None,
        )
        for where, hits in sorted(choice.hits.items())
        for lines in [repository.read(where).split("\n")]
        for hit in sorted(hits, key=lambda hit: hit.span)
    )
    requires = candidate.requires if sensor.fix is not None else ()
    lacking = tuple(
        where
        for where in sorted(choice.hits)
        if not all(re.search(rf"(?<![\w.]){re.escape(name)}\b", repository.read(where)) for name in requires)
    )
    texts = {instance.file.path: instance.file.after for instance in choice.covered}
    return DerivedLesson(candidate.title, sensor, requires, lacking, sites, others, texts)


def _place(instance: Instance) -> Place:
    file, (start, end) = instance.file, instance.new
    span = Lines(file.after).span(start, end)
    return Place(file.path, span.line, span.column, file.after[start:end])
