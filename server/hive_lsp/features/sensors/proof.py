"""The evidence that a pattern sensor needs before it may block."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from hive_lsp.core.engine.absent_forms import keyword_in
from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.rulebook import assemble
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.engine.verdict import compare, merge
from hive_lsp.core.memory import prose, stated_code
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.features.lessons.examples import ExampleResult, run_examples
from hive_lsp.features.sensors.unread import Readability, unread_text
from hive_lsp.repo import comparisons, store
from hive_lsp.repo.comparisons import load_change
from hive_lsp.repo.git import Repo, commit_id
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress, run_jobs

_QUOTED = 120

PatternObjection = Literal["blind", "noisy", "inverted", "broken", "unjudged", "existing"]
CommandObjection = Literal["unproven", "unrunnable", "pending", "failing", "green", "not-a-failure"]


class Objection(NamedTuple):
    """A reason why a sensor may not block."""

    kind: PatternObjection | CommandObjection
    reason: str
    next_step: str
    output: str | None = None  # the end of what a command printed


class Proof(NamedTuple):
    objections: tuple[Objection, ...] = ()
    facts: tuple[str, ...] = ()  # what was shown to hold
    notes: tuple[str, ...] = ()
    matches: tuple[Finding, ...] = ()  # in today's code
    red_proven: bool = False
    unread: int = 0  # the files in its scope that it cannot read

    def to_json(self) -> dict[str, Any]:
        return {
            "objections": [objection._asdict() for objection in self.objections],
            "proven": list(self.facts),
            "unread_files": self.unread,
            "matches": [finding.to_json() for finding in self.matches],
        }


def rules_of(repo: Repo, memories: Sequence[Memory]) -> tuple[Rule, ...]:
    """The memories as the gate would apply them, under today's configuration."""
    tree = WorkTree(repo)
    configs, _ = store.load_configs(tree, tree.memory_stamps())
    return assemble([compile_rule(memory, [], None)[0] for memory in memories], configs, ()).rules


def files_in_scope(rule: Rule, files: Sequence[str]) -> list[str]:
    return [path for path in files if rule.reach.covers(path) and is_scanned(path)]


def prove_pattern(repo: Repo, memory: Memory, accept_existing: bool, progress: Progress | None = None) -> Proof:
    [rule] = rules_of(repo, [memory])
    assert rule.sensor and memory.sensor
    tree = WorkTree(repo)
    files, unread = Readability(tree).split(rule, tree.files())
    proof = prove_examples(memory.sensor._replace(paths=rule.sensor.paths), memory, files)
    report = _scan(repo, rule, progress)
    objections, notes = list(proof.objections), list(proof.notes)
    if report.problems:
        first, more = report.problems[0], len(report.problems) - 1
        reason = f"{first.path}: {first.message}{f' (and {more:,} more)' if more else ''}"
        objections.append(Objection("unjudged", reason, "simplify the pattern, or leave files out with --exclude"))
    # Before the first commit, or without git, what is there now is all the code that there is.
    standing = ("existing",) if commit_id(repo, "HEAD") else ("existing", "introduced")
    if (count := sum(finding.state in standing for finding in report.findings)) and not accept_existing:
        step = "if they are the mistake, add --accept-existing; if not, narrow it with --absent, --paths or --exclude"
        objections.append(Objection("existing", f"it has {_matches(count)} in the existing code", step))
    if unread:
        notes.append(f"It cannot read {unread_text(unread)}.")
    if not files:
        notes.append("Its scope holds no file that it can read yet, so it guards nothing today.")
    scanned = f"run on the {len(files):,} file{'s' * (len(files) != 1)} in its scope: {_matches(len(report.findings))}"
    facts = (*proof.facts, *([scanned] if files and not report.problems else []))
    return Proof(tuple(objections), facts, tuple(notes), report.findings, unread=len(unread))


def _matches(count: int) -> str:
    return f"{count:,} match{'es' * (count != 1)}"


def _scan(repo: Repo, rule: Rule, progress: Progress | None) -> Report:
    """Every match in the work tree, in the state that `check` would give it."""
    scanner = Scanner([rule], partial(run_jobs, progress=progress))
    whole = compare(load_change(comparisons.everything(repo), within=rule.scope.include).change, scanner)
    if matched := {finding.path for finding in whole.findings}:
        against_head = compare(load_change(comparisons.work_tree(repo), also=matched).change, scanner, matched)
        whole = whole._replace(findings=against_head.findings)
    return merge([whole])


def prove_examples(sensor: Sensor, memory: Memory, files: Sequence[str] = ()) -> Proof:
    """By the stored examples, and by the code that the lesson's text calls wrong or recommends."""
    own_bad, own_good = len(sensor.examples_bad), len(sensor.examples_good)
    told_bad = () if own_bad else tuple(stated_code.mistaken_code(memory.body))
    advised = tuple(advised_code(sensor, memory.body))
    sensor = sensor._replace(examples_bad=sensor.examples_bad + told_bad, examples_good=sensor.examples_good + advised)
    results = run_examples(sensor, files)
    bad, good = ([result for result in results if result.side == side] for side in ("bad", "good"))
    if told_bad:
        # Not every piece of code under "Bad" is the mistake itself.
        bad = [result for result in bad if result.passed] or bad[:1]
    failed = [result for result in (*bad, *good) if not result.passed]
    groups = ((bad, "fires on", "bad example"), (good[:own_good], "silent on", "good example"))
    facts = [f"{verb} {len(rs)} {noun}{'s' * (len(rs) > 1)}" for rs, verb, noun in groups if rs and _all_pass(rs)]
    facts += ['silent on the "Instead" code'] if advised and _all_pass(good[own_good:]) else []
    unproven = "It has no bad example, so nothing shows that it fires; add one with --bad-example."
    objections = tuple(_objection(result, memory, result.number >= own_good) for result in failed)
    return Proof(objections, tuple(facts), () if bad else (unproven,))


def _all_pass(results: Sequence[ExampleResult]) -> bool:
    return all(result.passed for result in results)


def advised_code(sensor: Sensor, body: str) -> Iterator[str]:
    """The code that a lesson recommends. "Give `get()` a `timeout`" names the call, and does not recommend it bare."""
    yield from stated_code.advised_blocks(body)
    phrases = stated_code.advised_phrases(body)
    if sensor.absent and phrases:
        word = keyword_in(sensor.absent) or sensor.absent
        companion = Sensor(pattern=word, flags=sensor.flags, examples_bad=(prose.instead_of(body),))
        if run_examples(companion)[0].passed:
            return
    yield from phrases


def _objection(result: ExampleResult, memory: Memory, from_the_body: bool) -> Objection:
    code = prose.shorten(" ".join(result.text.split()), _QUOTED)
    if result.cause:
        return Objection("broken", f"it could not judge `{code}`: {result.cause}", "simplify the pattern")
    if result.side == "bad":
        step = "widen the pattern until it matches that code, or correct the example"
        return Objection("blind", f"it is blind: it does not fire on the bad example `{code}`", step)
    if from_the_body:
        step = f"point the pattern at the mistake, excuse the right form with --absent, or reword {memory.path}"
        return Objection("inverted", f'it fires on `{code}`, which the lesson recommends under "Instead"', step)
    step = "narrow the pattern, or excuse the right form with --absent"
    return Objection("noisy", f"it is noisy: it fires on the good example `{code}`", step)
