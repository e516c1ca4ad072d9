"""Every finding in the work tree, each in the state that `check` gives it, and kept true as the files change."""

from collections.abc import Sequence

from hive_lsp.core.engine.kinds import matcher_of
from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import Problem
from hive_lsp.features.editor.live_inputs import LiveInputs
from hive_lsp.features.gate.check import NoMemoriesFolder, check_comparison
from hive_lsp.features.gate.judge import judge
from hive_lsp.repo import comparisons
from hive_lsp.repo.disk_changes import DiskChanges, files_at
from hive_lsp.repo.git import Repo
from hive_lsp.repo.worker.runner import Progress


def scan(repo: Repo, progress: Progress | None = None) -> Report:
    """Unlike `check --all`, it tells committed findings from new ones, and runs no command sensor."""
    whole = check_comparison(comparisons.everything(repo), progress=progress, run_commands=False)
    if not repo.git_dir:
        return whole
    change = check_comparison(comparisons.work_tree(repo), progress=progress, run_commands=False)
    judged = {(f.rule.path, f.path, f.span) for f in change.findings}
    # A review finding is shown only when it is new.
    unchanged = [f for f in whole.findings if (f.rule.path, f.path, f.span) not in judged and f.severity != "review"]
    old = [f._replace(state="existing") if f.state == "introduced" else f for f in unchanged]
    return whole._replace(findings=tuple(sorted([*old, *change.findings], key=lambda f: (f.path, f.span, f.memory))))


class LiveScan:
    """A scan that judges again only the files that change. Call it from one thread at a time."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.findings: Sequence[Finding] = ()
        self.problems: Sequence[Problem] = ()
        self._live = LiveInputs(repo)

    def start(self, progress: Progress | None = None) -> Report:
        self._live.load(())
        report = scan(self.repo, progress)
        self.findings, self.problems = report.findings, report.problems
        return report

    def update(self, changes: DiskChanges) -> None:
        earlier = self._live.latest
        changes = self._live.notice(changes)
        if changes.everything or not earlier:
            self._start_again()
            return
        written = files_at(self.repo, changes.paths)
        inputs = self._live.load(written)
        if _may_match_elsewhere(earlier.rules, inputs.rules):
            self._start_again()
            return
        # A finding that moves between two uncommitted files changes the state in both.
        stale = {*written, *earlier.change.paths, *inputs.change.paths}
        stale |= set(filter(changes.covers, {f.path for f in self.findings} | {p.path for p in self.problems}))
        if inputs.rules != earlier.rules:
            in_force = {(rule.path, rule.superseded): rule for rule in inputs.rules}
            stale |= {f.path for f in self.findings if in_force.get((f.rule.path, f.rule.superseded)) != f.rule}
            stale |= {problem.path for problem in self.problems}
        if not stale.issubset({*written, *inputs.change.paths}):
            inputs = self._live.load(sorted(stale))
        report = judge(inputs, stale)
        self.findings = [*(finding for finding in self.findings if finding.path not in stale), *report.findings]
        # The problems with the memories come whole with every report.
        kept = (problem for problem in self.problems if problem.path not in stale and not in_ai_folder(problem.path))
        self.problems = [*kept, *report.problems]

    def _start_again(self) -> None:
        try:
            self.start()
        except NoMemoriesFolder:  # as on a branch from before the first lesson
            self.findings, self.problems = (), ()


def _may_match_elsewhere(earlier: Sequence[Rule], rules: Sequence[Rule]) -> bool:
    """Whether a rule is new, or looks for something else or in other files."""
    if earlier == rules:
        return False
    known = {rule.path: (matcher_of(rule.sensor), rule.reach) for rule in earlier if not rule.superseded}
    return any(known.get(r.path) != (matcher_of(r.sensor), r.reach) for r in rules if not r.superseded)
