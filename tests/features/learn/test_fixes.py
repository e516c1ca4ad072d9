"""Each entry of fixes/*.txt is a fix, and what a reviewer expects of its lesson.

=== a.py: the name of the case
 a line that stays
-a line that went
+a line that came
bad: code that must be caught, in place of the last lines that went ⇒ what the automatic fix makes of it
unfixed: code that must be caught, and left as it is
ok: code that must be spared, in the same place
title: the lesson's title
lessons: how many, if not 1
fix: `none` where none can be right, `partial` where imports or layout may differ, else it must turn before into after
repo: a line of another file, in the same place, for the learner to see
prompted: `no` where nobody says that the change holds a lesson
"""

import re
from pathlib import Path

import pytest

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.features.learn.derive.model import ChangedFile
from support.engine import fixed_text
from support.learning import lessons_of, search

ENTRIES = [
    pytest.param(path, body, id=f"{file.stem}: {name}")
    for file in sorted((Path(__file__).parent / "fixes").glob("*.txt"))
    for path, name, body in re.findall(r"(?ms)^=== (\S+): (.*?)\n(.*?)\n*(?=^===|\Z)", file.read_text("utf-8"))
]


class Entry:
    def __init__(self, path, body):
        self.path, self.lines = path, [line for line in body.split("\n") if line[:1] in ("", " ", "-", "+")]
        self.notes = re.findall(r"(?m)^(\w+): (.*)", body)
        self.before, self.after = (self.side(self.lines, other) for other in "+-")

    @staticmethod
    def side(lines, without):
        return "".join(f"{line[1:]}\n" for line in lines if not line.startswith(without))

    def said(self, key):
        return [value for name, value in self.notes if name == key]

    def holding(self, code):
        """The new text, with the code in place of the last hunk."""
        end = max(n for n, line in enumerate(self.lines) if line[:1] in ("-", "+")) + 1
        start = max([0, *(n + 1 for n in range(end) if self.lines[n][:1] in ("", " "))])
        indent = re.match(r"\s*", self.lines[start][1:])[0]
        lines = [f" {indent}{line}" for line in code.split("⏎")]
        return self.side([*self.lines[:start], *lines, *self.lines[end:]], "-")

    def learn(self):
        files = {self.path: self.after}
        files |= {f"{n}/{self.path}": self.holding(code) for n, code in enumerate(self.said("repo"))}
        is_prompted = self.said("prompted") != ["no"]
        return lessons_of([ChangedFile(self.path, self.before, self.after)], files, is_prompted=is_prompted)


def fixed(sensors, path, text):
    for sensor in sensors:
        text = fixed_text(path, text, [hit.fix for hit in find_hits(sensor, path, text) if hit.fix])
    return text


def without_imports(text):
    """A fix adds the imports that it needs and removes those that it leaves unused."""
    return (
        re.sub(r"(?m)^(import|from) .*\n|^\n", "", text) if re.search(r"(?m)^(?!import|from|package|$)", text) else text
    )


@pytest.mark.parametrize(("path", "body"), ENTRIES)
def test_the_lesson_is_what_a_reviewer_would_write(path, body):
    entry = Entry(path, body)
    lessons = entry.learn()
    sensors = [lesson.sensor for lesson in lessons]

    def fires(text):
        return any(search(sensor, {path: text}) for sensor in sensors)

    assert len(lessons) == int([*entry.said("lessons"), 1][0]), [lesson.title for lesson in lessons]
    assert set(entry.said("title")) <= {lesson.title for lesson in lessons}
    assert not fires(entry.after)
    for sensor in sensors:
        assert search(sensor, {path: entry.before})
        assert all(find_hits(sensor, path, code) for code in sensor.examples_bad)
        assert not any(find_hits(sensor, path, code) for code in sensor.examples_good)
    for probe in entry.said("bad"):
        code, _, expected = probe.partition(" ⇒ ")
        assert fires(entry.holding(code)), f"missed: {code}"
        if expected:
            assert without_imports(fixed(sensors, path, entry.holding(code))) == without_imports(
                entry.holding(expected)
            )
    for text in map(entry.holding, entry.said("unfixed")):
        assert fires(text) and fixed(sensors, path, text) == text
    for code in entry.said("ok"):
        assert not fires(entry.holding(code)), f"noisy: {code}"
    if entry.said("fix") == ["none"]:
        assert all(sensor.fix is None for sensor in sensors)
    elif entry.said("fix") == ["partial"]:
        assert not fires(fixed(sensors, path, entry.before))
    elif lessons:
        assert without_imports(fixed(sensors, path, entry.before)) == without_imports(entry.after)
