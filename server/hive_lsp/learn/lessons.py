"""From the files of a fix to its lessons."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from hive_lsp.engine.matching import find_hits
from hive_lsp.learn import imports, omissions, structural, text
from hive_lsp.learn.choose import Choice, Judge
from hive_lsp.learn.edits import changed_part, compare
from hive_lsp.learn.model import ChangedFile, Instance, Lesson, Place, Repository
from hive_lsp.learn.names import Source
from hive_lsp.learn.wording import title_of
from hive_lsp.memory.model import Sensor
from hive_lsp.memory.span import Lines
from hive_lsp.syntax.languages import EXTENSIONS, extension_of, language_of

MAX_LESSONS = 10
_MAX_ATTEMPTS = 60
# These grammars have no calls to generalise, and a line of them reads better as a regex.
_LINE_BASED = ("yaml", "json", "html", "css", "bash", "hcl", "nix", "markdown")
_USUAL_EXTENSIONS = {"python": "py", "typescript": "ts tsx mts cts", "tsx": "ts tsx mts cts", "ruby": "rb rake"}


def derive(
    files: Sequence[ChangedFile], repository: Repository, has_time: Callable[[], bool] = lambda: True
) -> list[Lesson]:
    """At most `MAX_LESSONS`, with those that the change applies most often first."""
    groups: dict[Hashable, list[Instance]] = {}
    for file in files:
        for instance in _instances(file) if has_time() else ():
            if _is_selected(instance):
                groups.setdefault(instance.gist, []).append(instance)
    waiting = sorted(groups.values(), key=lambda group: (group[0].weak, -len(group)))
    judge = Judge(repository)
    lessons: dict[str, Lesson] = {}
    for _ in range(_MAX_ATTEMPTS):
        if not waiting or len(lessons) == MAX_LESSONS or not has_time():
            break
        group = waiting.pop(0)
        if group[0].weak and lessons:
            continue
        choice = judge.choose(group[0], group, scope_for(group[0].file.path))
        if choice and (lesson := _lesson(choice)):
            known = lessons.setdefault(identity(lesson.sensor), lesson)
            lessons[identity(lesson.sensor)] = known._replace(
                sites=tuple(dict.fromkeys(known.sites + lesson.sites)), texts={**known.texts, **lesson.texts}
            )
        if rest := [peer for peer in group[1:] if not choice or all(peer is not done for done in choice.covered)]:
            waiting.append(rest)
    return list(lessons.values())


def identity(sensor: Sensor) -> str:
    """Equal for two sensors that look for the same thing."""
    return repr((sensor.kind, sensor.pattern, sensor.rule, sensor.absent, sorted(sensor.paths)[:1]))


def scope_for(path: str) -> tuple[str, ...]:
    """Every file of the same language or, without one, of the same extension or name."""
    language, extension = language_of(path), extension_of(path)
    if not extension:
        return (f"**/{path.rpartition('/')[2]}",)
    usual = (_USUAL_EXTENSIONS.get(language) or EXTENSIONS[language]).split() if language else []
    return tuple(f"**/*.{name}" for name in dict.fromkeys([*usual, path.rpartition(".")[2]]))


def _instances(file: ChangedFile) -> list[Instance]:
    language = language_of(file.path)
    if language is None or language in _LINE_BASED:
        return list(text.instances(file))
    try:
        return list(_in_trees(file, language))
    except RecursionError:  # code nested hundreds deep is generated
        return []


def _in_trees(file: ChangedFile, language: str) -> Iterator[Instance]:
    before, after = Source(file.path, file.before, language), Source(file.path, file.after, language)
    comparison = compare(before.tree, after.tree)
    yield from imports.instances(file, before, after)
    edits = [edit for edit in comparison.edits if any(_touches(file, *changed_part(*pair)) for pair in edit.changes)]
    yield from filter(None, (structural.instance(file, before, after, edit) for edit in edits))
    yield from omissions.instances(file, before, after, comparison)


def _is_selected(instance: Instance) -> bool:
    return _touches(instance.file, *instance.new)


def _touches(file: ChangedFile, start: int, end: int) -> bool:
    if file.lines is None:
        return True
    return file.after.count("\n", 0, start) < file.lines[1] and file.lines[0] <= file.after.count("\n", 0, end) + 1


def _lesson(choice: Choice) -> Lesson | None:
    candidate, first = choice.candidate, choice.covered[0]
    sensor, path = candidate.sensor, first.file.path
    proven = (
        pair for pair in first.examples() if find_hits(sensor, path, pair[0]) and not find_hits(sensor, path, pair[1])
    )
    if (example := next(proven, None)) is None:
        return None
    title = title_of(candidate)
    sensor = sensor._replace(
        message=f"{title}.", examples_bad=example[:1], examples_good=tuple(filter(None, example[1:])), autogen=True
    )
    sites = tuple(_place(instance) for instance in choice.covered)
    others = tuple(
        Place(where, hit.span.line, hit.span.column, hit.text, hit.fix)
        for where, hits in sorted(choice.hits.items())
        for hit in sorted(hits, key=lambda hit: hit.span)
    )
    requires = candidate.requires if sensor.fix is not None else ()
    texts = {instance.file.path: instance.file.after for instance in choice.covered}
    return Lesson(title, sensor, candidate.mistake, candidate.instead, requires, sites, others, texts)


def _place(instance: Instance) -> Place:
    file, (start, end) = instance.file, instance.new
    span = Lines(file.after).span(start, end)
    return Place(file.path, span.line, span.column, file.after[start:end])
