"""Reads the text archives in `tests/scenarios/`. The format is described in the README there."""

import re
from pathlib import Path
from typing import NamedTuple

_HEADER = re.compile(r"^-- (base|staged|unstaged): (.+?)(?: \((crlf|bom|deleted)\))? --\n", re.MULTILINE)
_EXPECTATION = re.compile(r"\s*\^\^\^ (\S+)")


class Scenario(NamedTuple):
    name: str
    blocked: bool
    git_config: dict
    base: dict
    staged: dict
    unstaged: dict
    introduced: list  # memory, path and line of each introduced finding, sorted

    def set_up(self, project):
        """Commits the base and applies the git settings. The change is left to the front end under test."""
        if self.base:
            project.commit(self.base)
        for key, value in self.git_config.items():
            project.git("config", key, value)


def read_scenario(file):
    preamble, *fields = _HEADER.split(file.read_bytes().decode())
    sides = {"base": {}, "staged": {}, "unstaged": {}}
    introduced = []
    for side, path, form, content in zip(*[iter(fields)] * 4, strict=True):
        lines = []
        for line in content.split("\n"):
            if expected := _EXPECTATION.fullmatch(line):
                introduced.append((expected[1], path, len(lines)))
            else:
                lines.append(line)
        text = "\ufeff" * (form == "bom") + ("\r\n" if form == "crlf" else "\n").join(lines)
        sides[side][path] = None if form == "deleted" else text
    verdict = re.search(r"^verdict: (refused|passed)$", preamble, re.MULTILINE)[1]
    git_config = dict(re.findall(r"^git config: (\S+) (.+)$", preamble, re.MULTILINE))
    return Scenario(file.stem, verdict == "refused", git_config, **sides, introduced=sorted(introduced))


SCENARIOS = [read_scenario(file) for file in sorted((Path(__file__).parents[1] / "scenarios").glob("*.txt"))]
