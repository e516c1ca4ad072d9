"""Each entry of fixes/*.txt is a fix, and what a reviewer expects of its lesson.

=== a.py: the name of the case
 a line that stays
-a line that went
+a line that came
bad: code that must be caught, in place of the last lines that went ⇒ what the automatic fix makes of it
ok: code that must be spared, in the same place
title: the lesson's title
lessons: how many, if not 1
fix: `none` where none can be right, `partial` where imports or layout may differ, else it must turn before into after
repo: a line of another file, in the same place, for the learner to see
"""

import re
from pathlib import Path

import pytest

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.hit import Failure
from hive_lsp.core.engine.matching import find_hits, match_job
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import Lines
from hive_lsp.features.learn.derive.lessons import derive
from hive_lsp.features.learn.derive.model import ChangedFile, Repository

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
        repository = Repository(lambda sensor: search(sensor, files).items(), files.__getitem__)
        return derive([ChangedFile(self.path, self.before, self.after)], repository)


def search(sensor, files):
    """Through the gate's own scope and prefilter."""
    rule, _ = compile_rule(Memory("candidate", "", sensor=sensor), [], None)
    scanner = Scanner([rule], lambda jobs: [[result for _, result in match_job(job)] for job in jobs])
    return {path: found[0] for path, found in scanner.scan(files).items() if found and type(found[0]) is not Failure}


def fixed(sensors, path, text):
    for sensor in sensors:
        lines, limit = Lines(text), len(text)
        for hit in sorted(find_hits(sensor, path, text), reverse=True):
            start, end = lines.offset(*hit.span[:2]), lines.offset(*hit.span[2:])
            if hit.fix is not None and end <= limit:
                text, limit = text[:start] + hit.fix.text + text[end:], start
    return text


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
        assert not expected or fixed(sensors, path, entry.holding(code)) == entry.holding(expected)
    for code in entry.said("ok"):
        assert not fires(entry.holding(code)), f"noisy: {code}"
    if entry.said("fix") == ["none"]:
        assert all(sensor.fix is None for sensor in sensors)
    elif entry.said("fix") == ["partial"]:
        assert not fires(fixed(sensors, path, entry.before))
    elif lessons:
        assert fixed(sensors, path, entry.before) == entry.after
