"""`stats --html`: one page for a team meeting, with no script and nothing to fetch."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from importlib.resources import files
from typing import NamedTuple

from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.features.setup.coverage import uncovered_areas
from hive_lsp.features.stats.history import Sample, sample_history
from hive_lsp.features.stats.lessons import LessonStats, Survey
from hive_lsp.features.stats.markup import Html, line_chart, section, table, tag
from hive_lsp.features.stats.runs import runs_section
from hive_lsp.repo import clock, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.worker.runner import Progress

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_WAIVERS_IN_VIEW = 4


class PageFacts(NamedTuple):
    repo: Repo
    survey: Survey  # without personal lessons
    history: Sequence[Sample]
    now: datetime


def stats_page(repo: Repo, survey: Survey, progress: Progress | None = None) -> str:
    survey = _without_personal(repo, survey)
    history = sample_history(repo, [one.rule for one in survey.lessons if _has_history(one.rule)], progress)
    facts = PageFacts(repo, survey, history, datetime.fromisoformat(clock.now()))
    title = f"Lessons of {os.path.basename(repo.root)}"
    head = tag(
        "head",
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        tag("title", title),
        tag("style", Html(files(__package__).joinpath("page.css").read_text("utf-8"))),
    )
    header = tag("header", tag("h1", title), tag("p", f"As of {facts.now:%Y-%m-%d}", class_="quiet"))
    sections = filter(None, (make(facts) for make in SECTIONS))
    return f"<!doctype html>\n{tag('html', head, tag('body', header, *sections), lang='en')}\n"


def _without_personal(repo: Repo, survey: Survey) -> Survey:
    personal = {memory.path for memory in store.load_memories(repo) if memory.scope == "personal"}
    ids = {rule.id for rule in survey.rules if rule.path in personal}
    return survey._replace(
        lessons=[one for one in survey.lessons if one.rule.path not in personal],
        rules=[rule for rule in survey.rules if rule.path not in personal],
        problems=[p for p in survey.problems if p.memory not in ids and "/memories/personal/" not in p.path],
    )


def _has_history(rule: Rule) -> bool:
    """Whether its findings stand in the code. Other sensors judge only a change as it is made."""
    return bool(text_kind_of(rule.sensor) or (rule.sensor and rule.sensor.sibling))


def _totals(facts: PageFacts) -> Html:
    lessons = facts.survey.lessons
    totals = {
        "lessons enforced": len(lessons),
        "existing findings": sum(one.existing for one in lessons),
        "waivers": sum(len(one.waivers) for one in lessons),
        "refusals in this clone": sum(one.catches.refusals for one in lessons),
    }
    return tag("ul", *(tag("li", tag("b", f"{n:,}"), label) for label, n in totals.items()), class_="totals")


def _lessons(facts: PageFacts) -> Html:
    if not facts.survey.lessons:
        return section("Lessons", tag("p", "No lesson has a sensor yet."))
    most_left_first = sorted(facts.survey.lessons, key=lambda one: -one.existing)
    method = "Each chart shows the findings that today's sensor has in the code as it was, along the git history."
    cards = tag("div", *(_card(one, facts) for one in most_left_first), class_="cards")
    return section("Lessons", tag("p", method, class_="quiet"), cards)


def _card(lesson: LessonStats, facts: PageFacts) -> Html:
    rule = lesson.rule
    flags = {"often waived": lesson.often_waived, "guards nothing": lesson.guards_nothing}
    labels = [tag("span", lesson.severity, class_=f"label {lesson.severity}")]
    labels += [tag("span", flag, class_="label flag") for flag, holds in flags.items() if holds]
    counts = [
        plural(lesson.existing, "existing finding"),
        plural(len(lesson.waivers), "waiver"),
        plural(lesson.catches.refusals, "refusal"),
    ]
    return tag(
        "article",
        tag("h3", one_line(rule.title)),
        tag("p", tag("code", one_line(rule.slug)), *labels),
        tag("p", " · ".join(counts), class_="counts"),
        _chart(lesson, facts),
        _waivers(lesson),
    )


def _chart(lesson: LessonStats, facts: PageFacts) -> Html:
    if not _has_history(lesson.rule):
        return tag("p", "It judges work as it is done, so it has no findings in the code.", class_="quiet")
    if not facts.history:
        return tag("p", "There is no commit to chart yet.", class_="quiet")
    points = [*((one.when, one.counts[lesson.rule.path]) for one in facts.history), (facts.now, lesson.existing)]
    return line_chart(points, f"Existing findings over time: {', '.join(str(count) for _, count in points)}")


def _waivers(lesson: LessonStats) -> Html:
    items = [tag("li", one_line(one.reason), " ", tag("code", one_line(one.place))) for one in lesson.waivers]
    shown, rest = items[:_WAIVERS_IN_VIEW], items[_WAIVERS_IN_VIEW:]
    more = tag("details", tag("summary", f"{len(rest):,} more"), tag("ul", *rest)) if rest else ""
    return tag("div", tag("h4", "Waived because"), tag("ul", *shown), more, class_="waivers") if items else Html()


def _uncovered(facts: PageFacts) -> Html:
    areas = uncovered_areas(facts.survey.files, facts.survey.rules, least_share=0, most=None)
    method = "Folders of source code, tests aside, that no lesson names in its anchor or its sensor's paths."
    listed = table(("Folder", "Source files"), areas) if areas else tag("p", "There is none.")
    return section("Folders that no lesson covers", tag("p", method, class_="quiet"), listed)


def _runs(facts: PageFacts) -> Html | None:
    return runs_section(facts.repo)


def _problems(facts: PageFacts) -> Html | None:
    rows = [(f"{problem.path}:{problem.line}", one_line(problem.message)) for problem in facts.survey.problems]
    return section("Not enforced as written", table(("Place", "Problem"), rows)) if rows else None


# From top to bottom. One that returns None is left out.
SECTIONS: list[Callable[[PageFacts], Html | None]] = [_totals, _lessons, _uncovered, _problems, _runs]
