"""Turns the inputs of a check into its report."""

from collections.abc import Collection, Iterator

from hive_lsp.core.engine.report import Finding, Notice, Report, Weakening
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.engine.verdict import compare, merge
from hive_lsp.core.memory.layout import is_memory_file
from hive_lsp.core.memory.model import Problem
from hive_lsp.features.gate.inputs import CheckInputs
from hive_lsp.features.gate.touched import renamed_anchors, touched
from hive_lsp.repo import clock
from hive_lsp.repo.worker import pool


def findings_in(inputs: CheckInputs, focus: Collection[str] | None = None) -> Report:
    """The findings in the files of `focus`, or in all. This is the whole of a keystroke's work."""
    scanned = {*inputs.change.files, *inputs.change.unread} if focus is None else focus
    reports = [compare(inputs.change, inputs.scanner, scanned)]
    if inputs.later_passes:
        from hive_lsp.features.gate.later_passes import later_reports

        reports += later_reports(inputs.change, inputs.later_passes, scanned)
    if inputs.branches:
        from hive_lsp.core.engine.change_rules import change_findings

        found = [finding for branch in inputs.branches for finding in change_findings(branch, focus)]
        reports[0] = reports[0]._replace(findings=(*reports[0].findings, *found))
    return merge(reports)


def judge(inputs: CheckInputs, focus: Collection[str] | None = None, *, list_touched: bool = False) -> Report:
    """The findings, with all else that decides whether the change is refused. Listing the touched may need parsers."""
    anchored = () if inputs.comparison.is_full_scan else inputs.rulebook.rules
    with pool.meanwhile(lambda: renamed_anchors(inputs.change, anchored, clock.now(), focus)) as renamed:
        report = findings_in(inputs, focus)
    waivers = _new_block_waivers(report.findings) if inputs.policy.agent else ()
    lists = list_touched and not inputs.comparison.is_full_scan
    if any(map(is_memory_file, inputs.change.paths)):
        from hive_lsp.features.gate.lesson_review import with_lessons_reviewed

        report = with_lessons_reviewed(report, inputs, list_them=lists)
    problems = sorted({*_loading_problems(inputs), *report.problems}, key=lambda problem: problem[:3])
    edited = touched(inputs.change, inputs.rulebook.rules, clock.now(), focus) if lists else []
    report = report._replace(
        weakenings=(*inputs.weakenings, *waivers),
        touched=tuple(edited),
        problems=tuple(problem._replace(refuses=True) if inputs.policy.strict else problem for problem in problems),
        notices=(*report.notices, *inputs.notices, *_commands_without_their_file(inputs), *renamed()),
        skipped_commands=tuple(command_rules(inputs, focus)),
    )
    if inputs.policy.only:
        from hive_lsp.features.gate.only import limited_to

        return limited_to(report, inputs.policy.only)
    return report


def command_rules(inputs: CheckInputs, focus: Collection[str] | None = None) -> list[Rule]:
    """The command sensors whose scope the change touches."""
    paths = inputs.change.paths if focus is None else focus
    commands = (rule for rule in inputs.rules if rule.sensor and rule.sensor.is_command)
    return [rule for rule in commands if any(rule.reach.covers(path) and is_scanned(path) for path in paths)]


def _commands_without_their_file(inputs: CheckInputs) -> Iterator[Notice]:
    """A test lies outside its sensor's scope, so moving it would otherwise fail only the next person's change."""
    diff = inputs.change.diffs[0]
    gone = diff.before.keys() & inputs.change.paths - diff.after.keys()
    for rule in inputs.rulebook.rules if gone else ():
        if rule.sensor and rule.sensor.is_command and rule in inputs.rules:
            words = (word.strip("'\";").partition("::")[0] for word in (rule.sensor.command or "").split())
            for path in sorted(gone & {rule.root + word.removeprefix("./") for word in words}):
                message = f"the command of `{rule.slug}` names {path}, which this change removes; update the command"
                yield Notice(rule.path, rule.sensor_line, message)


def _loading_problems(inputs: CheckInputs) -> Iterator[Problem]:
    rules, _, problems = inputs.rulebook
    broken = {rule.path: rule for rule in rules if rule.is_broken_block} if problems else {}
    for problem in problems:
        is_made_unreadable = problem.unreadable and problem.path in inputs.change.paths
        rule = broken.get(problem.path) if problem.disables else None
        is_broken = bool(rule and _broken_sensor_refuses(rule, inputs))
        # One that refuses by itself asks for a newer hive-lsp, which is not an agent's to install.
        yield problem._replace(refuses=is_made_unreadable or is_broken or (problem.refuses and not inputs.policy.agent))


def _broken_sensor_refuses(rule: Rule, inputs: CheckInputs) -> bool:
    """By default it refuses only the change that broke it, and that one can be approved like any weakening."""
    if rule.gate.unrunnable == "warn" or not rule.is_active(clock.now()):
        return False
    if rule.path in inputs.newly_broken:
        return not any(weakening.approved and weakening.memory == rule.id for weakening in inputs.weakenings)
    touched_files = filter(is_scanned, inputs.change.paths)
    return rule.gate.unrunnable == "block" and any(map(rule.reach.covers, touched_files))


def _new_block_waivers(findings: Collection[Finding]) -> Iterator[Weakening]:
    for finding in findings:
        if finding.severity == "block" and finding.waiver and finding.waiver.new:
            yield Weakening(finding.memory, finding.path, f"waived on line {finding.waiver.line}", refuses=True)
