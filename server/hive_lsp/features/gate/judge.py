"""The verdict on a gathered case."""

from collections.abc import Collection, Iterator

from hive_lsp.core.engine.report import Finding, Notice, Report, Weakening
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.engine.verdict import compare, merge
from hive_lsp.core.memory.model import Problem
from hive_lsp.features.gate.inputs import CheckInputs
from hive_lsp.features.gate.touched import touched
from hive_lsp.repo import clock


def findings_in(case: CheckInputs, focus: Collection[str] | None = None) -> Report:
    """The findings in the files of `focus`, or in all. This is the whole of a keystroke's work."""
    focus = {*case.change.files, *case.change.too_large, *case.change.unreadable} if focus is None else focus
    return merge([compare(trial.change, trial.scanner, focus) for trial in case.trials])


def judge(case: CheckInputs, focus: Collection[str] | None = None, *, list_touched: bool = False) -> Report:
    """The findings, with all else that decides whether the change is refused. Listing the touched may need parsers."""
    report = findings_in(case, focus)
    waivers = _new_block_waivers(report.findings) if case.policy.agent else ()
    problems = sorted({*_loading_problems(case), *report.problems}, key=lambda problem: problem[:3])
    lists = list_touched and not case.comparison.is_full_scan
    edited = touched(case.change, case.rulebook.rules, clock.now(), focus) if lists else []
    return report._replace(
        weakenings=(*case.weakenings, *waivers),
        touched=tuple(edited),
        problems=tuple(problem._replace(refuses=True) if case.policy.strict else problem for problem in problems),
        notices=(*report.notices, *_commands_without_their_file(case)),
        skipped_commands=tuple(command_rules(case, focus)),
    )


def command_rules(case: CheckInputs, focus: Collection[str] | None = None) -> list[Rule]:
    """The command sensors whose scope the change touches."""
    paths = case.change.paths if focus is None else focus
    commands = (rule for rule in case.rules if rule.sensor and rule.sensor.is_command)
    return [rule for rule in commands if any(rule.reach.covers(path) and is_scanned(path) for path in paths)]


def _commands_without_their_file(case: CheckInputs) -> Iterator[Notice]:
    """A test lies outside its sensor's scope, so moving it would otherwise fail only the next person's change."""
    diff = case.change.diffs[0]
    gone = diff.before.keys() & case.change.paths - diff.after.keys() - {*case.change.too_large}
    for rule in case.rulebook.rules if gone else ():
        if rule.sensor and rule.sensor.is_command and rule in case.rules:
            words = (word.strip("'\";").partition("::")[0] for word in (rule.sensor.command or "").split())
            for path in sorted(gone & {rule.root + word.removeprefix("./") for word in words}):
                message = f"the command of `{rule.slug}` names {path}, which this change removes; update the command"
                yield Notice(rule.path, rule.sensor_line, message)


def _loading_problems(case: CheckInputs) -> Iterator[Problem]:
    for problem in case.rulebook.problems:
        yield problem._replace(refuses=problem.unreadable and problem.path in case.change.paths)


def _new_block_waivers(findings: Collection[Finding]) -> Iterator[Weakening]:
    for finding in findings:
        if finding.severity == "block" and finding.waiver and finding.waiver.new:
            yield Weakening(finding.memory, finding.path, f"waived on line {finding.waiver.line}", refuses=True)
