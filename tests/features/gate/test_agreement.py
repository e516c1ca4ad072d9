"""Over random histories with merges, the commit hook, the push hook, `--base` and CI find the same mistakes.

A tree is modelled as functions, each in some file and either bad or good. Every bad one has the very same line, so
only its history tells an old mistake from a new one.
"""

import json
import random
from itertools import count
from typing import NamedTuple

import pytest

from hive_lsp import check
from hive_lsp.features.gate.git_hooks import run_hook

FILES = ("src/a.py", "src/b.py", "src/c.py")
REMOTE = "refs/remotes/origin/main"


class Function(NamedTuple):
    file: str
    is_bad: bool
    is_wrapped: bool = False


def source_of(name, function):
    arguments = "url, 'GET'" if function.is_bad else "url, 'GET', timeout=5"
    if function.is_wrapped:
        arguments = "\n        " + arguments.replace("'", '"') + ",\n    "
    return f"def {name}(url):\n    return fetch({arguments})\n\n\n"


def bad_in(tree):
    return {name for name, function in tree.items() if function.is_bad}


class History:
    def __init__(self, project, chance, monkeypatch):
        self.project, self.chance, self.monkeypatch = project, chance, monkeypatch
        self.names = (f"job_{number}_" for number in count())
        self.ours = {next(self.names): Function(file, True) for file in FILES * 2}
        self.stage(self.ours)
        project.git("update-ref", REMOTE, project.commit())
        self.theirs = self.shared = self.ours  # on the remote; and at the last commit that both sides have
        self.refused_by_commits = set()

    def stage(self, tree):
        self.project.stage({file: "".join(source_of(*f) for f in tree.items() if f[1].file == file) for file in FILES})

    def edited(self, tree):
        name, file = self.chance.choice(sorted(tree)), self.chance.choice(FILES)
        edits = [
            {next(self.names): Function(file, is_bad=True)},
            {next(self.names): Function(file, is_bad=False)},
            {name: tree[name]._replace(is_bad=False)},
            {name: tree[name]._replace(is_bad=False), next(self.names): Function(file, is_bad=True)},
            {name: tree[name]._replace(file=file)},
            {name: function._replace(is_wrapped=not function.is_wrapped) for name, function in tree.items()},
        ]
        return tree | self.chance.choice(edits)

    def introduced(self, report):
        """The names of the functions that a report refuses."""
        refused = [finding for finding in report.findings if finding.refuses]
        return {self.project.read(f.path).split("\n")[f.line - 2][4:].partition("(")[0] for f in refused}

    def commit(self, tree, expected):
        self.stage(tree)
        [verdict] = run_hook("pre-commit")
        assert self.introduced(verdict.report) == expected
        self.refused_by_commits |= expected
        self.ours = tree
        self.project.commit()

    def work(self):
        tree = self.edited(self.ours)
        self.commit(tree, bad_in(tree) - bad_in(self.ours))

    def pull(self):
        """A teammate pushes, and we merge that. Some conflicts are resolved to the side that lacks a fix."""
        git = self.project.git
        git("checkout", "-q", "--detach", REMOTE)
        self.theirs = self.edited(self.edited(self.theirs))
        self.stage(self.theirs)
        git("update-ref", REMOTE, self.project.commit())
        git("checkout", "-q", "main")
        git("merge", "-q", "--no-commit", "--no-ff", "-s", "ours", REMOTE)
        fixed = bad_in(self.shared) - (bad_in(self.ours) & bad_in(self.theirs))
        undone = {name for name in sorted(fixed - bad_in(self.theirs)) if self.chance.random() < 0.4}
        merged = self.theirs | {name: f for name, f in self.ours.items() if f != self.shared.get(name)}
        merged |= {name: merged[name]._replace(is_bad=name in undone) for name in fixed}
        self.shared = self.theirs
        self.commit(merged, undone)

    def push(self):
        before, tip = self.project.git("rev-parse", REMOTE, "HEAD").split()
        [pushed] = run_hook("pre-push", f"refs/heads/main {tip} refs/heads/main {before}\n")
        event = self.project.root.parent / "event.json"
        event.write_text(json.dumps({"before": before, "ref": "main", "repository": {"default_branch": "main"}}))
        with self.monkeypatch.context() as job:
            job.setenv("CI", "true")
            job.setenv("GITHUB_EVENT_PATH", str(event))
            in_ci = check()
        verdicts = [self.introduced(report) for report in (pushed.report, check(base=REMOTE), in_ci)]
        assert verdicts == [self.refused_by_commits & bad_in(self.ours)] * 3
        self.project.git("update-ref", REMOTE, tip)
        self.theirs = self.shared = self.ours
        self.refused_by_commits = set()


@pytest.mark.parametrize("seed", range(6))
def test_the_four_triggers_agree(project, monkeypatch, seed):
    pattern = {"kind": "ast", "pattern": "fetch($$$A)", "absent": "timeout"} if seed % 2 else {}
    project.lesson("timeout", **pattern or {"pattern": r"fetch\((?![^)]*timeout)", "flags": "s"})
    project.git("remote", "add", "origin", "../remote.git")
    monkeypatch.chdir(project.root)
    history = History(project, random.Random(seed), monkeypatch)
    for _ in range(2):
        history.work()
        for step in history.chance.choices([history.work, history.pull], k=4):
            step()
        history.push()
