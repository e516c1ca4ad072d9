"""The evidence that a command needs before it may block: it passes now, and fails on the code that had the mistake."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.syntax import file_kinds
from hive_lsp.core.syntax.definitions import definitions
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.gate import runner_output
from hive_lsp.features.gate.command_sensors import job_of, run_command
from hive_lsp.features.gate.command_variables import ChangeFacts, change_facts
from hive_lsp.features.sensors.command_scripts import scripts_of
from hive_lsp.features.sensors.proof import Objection, Proof, rules_of
from hive_lsp.repo import comparisons, disk
from hive_lsp.repo.comparisons import load_change, since_tree
from hive_lsp.repo.git import Repo, commit_id, commit_named, git_text
from hive_lsp.repo.processes import Outcome
from hive_lsp.repo.scratch import scratch_checkout
from hive_lsp.repo.trees import Commit, WorkTree

NEEDS_RED_REF = Objection(
    "unproven",
    "a blocking command must be shown to fail on the mistake",
    "add --red-ref with a commit from before the fix, or use --severity warn",
)


def prove_command(repo: Repo, memory: Memory, red_ref: str | None) -> Proof:
    """Without `red_ref`, an earlier proof of the same command stands."""
    [rule] = rules_of(repo, [memory])
    assert rule.sensor
    red = commit_named(repo, red_ref) if red_ref else None
    if rule.blocks and not red and not rule.sensor.red_proven:
        return Proof((NEEDS_RED_REF,))
    off = "Commands do not run in this repository yet; set `run_commands = true` under [gate] in .ai/hive-lsp.toml."
    notes = () if rule.gate.run_commands else (off,)
    if objection := _not_green(_run_today(repo, rule)):
        return Proof((objection,), notes=notes)
    if not red:
        return Proof(facts=("passes now",), notes=notes, red_proven=rule.sensor.red_proven)
    if objection := not_red(repo, red, run_at(repo, rule, red)):
        return Proof((objection,), ("passes now",), notes)
    return Proof(facts=("passes now", f"fails at {red[:10]}, with today's tests"), notes=notes, red_proven=True)


def run_at(repo: Repo, rule: Rule, commit: str) -> Outcome:
    """On that commit's code, with today's test files."""
    assert rule.sensor and rule.sensor.command
    scripts = set(scripts_of(rule.sensor.command, rule.root))
    subjects = entries(rule.root, rule.anchor.paths)

    def is_oracle(path: str) -> bool:
        if path in subjects:
            return file_kinds.is_named_as_a_test(path)
        return path in scripts or file_kinds.is_test_file(path)

    parents = git_text(repo, "rev-parse", f"{commit}^@").split()
    change = change_facts(comparisons.commits(repo, parents, commit))
    return _run_in_scratch(repo, rule, commit, list(filter(is_oracle, _changed_since(repo, commit))), change, wide=True)


def _run_today(repo: Repo, rule: Rule) -> Outcome:
    """In a scratch checkout too, as the gate does. So a command that only fails for being there proves nothing."""
    change = change_facts(comparisons.work_tree(repo))
    if head := commit_id(repo, "HEAD"):
        return _run_in_scratch(repo, rule, head, _changed_since(repo, head), change)
    return run_command(repo, repo.root, job_of(rule), change)


def _changed_since(repo: Repo, commit: str) -> list[str]:
    return WorkTree(repo).differences(Commit(repo, commit))


def _run_in_scratch(
    repo: Repo, rule: Rule, commit: str, from_today: Collection[str], change: ChangeFacts, *, wide: bool = False
) -> Outcome:
    regular = [path for path in from_today if disk.read_file(repo, path) is not None]
    with scratch_checkout(repo, commit, {path: Path(repo.absolute(path)).read_bytes() for path in regular}) as root:
        for path in (path for path in from_today if not os.path.lexists(repo.absolute(path))):
            if disk.read_file(Repo(root), path) is not None:
                os.unlink(Repo(root).absolute(path))
        return run_command(repo, root, job_of(rule), change, wide=wide)


def _not_green(outcome: Outcome) -> Objection | None:
    if outcome.unrunnable:
        step = "raise --timeout, or run less" if outcome.code is None else "install it, or correct the command"
        return Objection("unrunnable", f"the command cannot run: {outcome.unrunnable}", step, outcome.tail())
    is_broken = outcome.code and runner_output.why_broken(outcome.output)
    if not is_broken and (cause := runner_output.why_nothing_ran(outcome.output)):
        step = "write the test's assertion and remove its skip or todo, or name a test that exists"
        return Objection("pending", f"a pending test cannot be armed: {cause}", step, outcome.tail())
    if outcome.code:
        reason = f"the command fails now (exit {outcome.code}), in a clean copy of the work tree"
        step = "fix the code or the test first; the copy has no git-ignored build output or .env file"
        return Objection("failing", reason, step, outcome.tail())
    return None


def not_red(repo: Repo, commit: str, outcome: Outcome) -> Objection | None:
    if outcome.code == 0:
        reason = f"the command passes at {commit[:10]} too, so it does not catch the mistake"
        step = "give --red-ref a commit that has the mistake, or make the test assert what the fix changed"
        return Objection("green", reason, step, outcome.tail())
    cause = outcome.unrunnable or runner_output.why_not_a_failure(outcome.output) or _new_name(repo, commit, outcome)
    if cause:
        step = "write the test against code that exists in both commits, and name that test alone in the command"
        return Objection("not-a-failure", f"at {commit[:10]} the test did not fail: {cause}", step, outcome.tail())
    return None


def _new_name(repo: Repo, commit: str, outcome: Outcome) -> str | None:
    """A test that calls what only the fix defines cannot see the mistake, any more than one that imports it."""
    if not (names := dict.fromkeys(runner_output.unknown_names(outcome.output))):
        return None
    diff = load_change(since_tree(repo, commit)).change.diffs[0]
    sides = [
        {p: text for p, text in side.items() if not file_kinds.is_test_file(p)} for side in (diff.before, diff.after)
    ]
    for name in names:
        before, after = (_presence(name, side) for side in sides)
        if before < after:
            return f"it uses `{name}`, which did not exist yet"
    return None


def _presence(name: str, files: Mapping[str, str]) -> int:
    """0 where no code has the name, 1 where it is only mentioned, 2 where it is defined."""
    holders = {path: text for path, text in files.items() if language_of(path) not in (None, "markdown")}
    holders = {path: text for path, text in holders.items() if re.search(rf"\b{name}\b", text)}
    defined = any(found.name == name for path, text in holders.items() for found in definitions(path, text))
    return bool(holders) + defined
