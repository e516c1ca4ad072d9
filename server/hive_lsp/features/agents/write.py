"""Judges what an agent is about to write, and finds the memories that it should know for those files."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from hive_lsp.core.engine.report import Policy, Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries, matches
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import decode
from hive_lsp.features.agents.sessions import Session
from hive_lsp.features.gate.inputs import CheckInputs, load_inputs
from hive_lsp.features.gate.judge import judge
from hive_lsp.features.gate.touched import touched
from hive_lsp.repo import clock, comparisons, disk
from hive_lsp.repo.git import Repo, find_repo, folders_above, ignored_among


class Judged(NamedTuple):
    report: Report
    rules: Sequence[Rule]  # every memory that the files answer to
    originals: Mapping[str, str | None]  # to keep if the write goes ahead, since a later one may finish a move


def by_repository(locations: Iterable[str]) -> dict[Repo, dict[str, str]]:
    """Each location's path in its own repository, which need not be the one that the agent started in."""
    found: dict[Repo, dict[str, str]] = {}
    repos: dict[str, Repo] = {}
    for location in locations:
        folders = [folder for folder in folders_above(os.path.dirname(location)) if os.path.isdir(folder)]
        top = next((folder for folder in folders if os.path.lexists(os.path.join(folder, ".git"))), folders[0])
        repo = repos[top] = repos.get(top) or find_repo(top)
        if (path := repo.relative(location)) and ".git" not in path.split("/"):
            found.setdefault(repo, {})[location] = path
    return found


def judge_write(session: Session, edits: Mapping[str, str | None]) -> Judged:
    repo = session.repo
    inputs = load_inputs(comparisons.pending_write(repo, edits), Policy(agent=True), remember=True)
    report = judge(inputs)
    # No commit will hold an ignored file. Asking git costs a process, so it waits until there is something to say.
    suspects = {f.path for f in report.findings if f.state != "existing"} | {p.path for p in report.problems}
    if ignored := ignored_among(repo, [path for path in edits if path in suspects and not in_ai_folder(path)]):
        return judge_write(session, {path: text for path, text in edits.items() if path not in ignored})
    originals = {} if report.blocked else _losing_block_findings(inputs)
    if report.blocked and (earlier := session.originals()):
        # What an earlier write took out may be put back, or elsewhere, as the commit gate allows.
        together = judge(load_inputs(comparisons.pending_write(repo, edits, earlier), Policy(agent=True)))
        if not together.blocked or any(finding.refuses and finding.path in edits for finding in together.findings):
            report = together
        originals = {path: inputs.change.diffs[0].before.get(path) for path in edits if not in_ai_folder(path)}
    # Finding an edited definition takes a parser, and a memory that is anchored to the file is given anyway.
    pathless = [rule for rule in inputs.rulebook.rules if not rule.anchor.paths]
    report = report._replace(touched=tuple(touched(inputs.change, pathless, clock.now())))
    return Judged(report, inputs.rulebook.rules, originals)


def note_refusal(session: Session, report: Report) -> None:
    """For `stats`. An agent may run two hook files, and is sent back three times, so each mistake counts once."""
    firsts = {(f.rule.root, f.memory): f for f in reversed(report.findings) if f.refuses}
    for lesson, finding in firsts.items():
        session.keep_refusal(f"{lesson} {finding.path} {finding.source[:1000]}", lesson)


def count_refusals(session: Session) -> None:
    """It waits for the stop, because opening SQLite would slow a denied write."""
    if lessons := session.take_refusals():
        from hive_lsp.features.gate.catch_counts import record_lessons

        record_lessons(session.repo, "agent", [(*lesson, True) for lesson in lessons])


def _losing_block_findings(inputs: CheckInputs) -> dict[str, str | None]:
    """The texts from which the write may take one out. A write that only adds lines takes none."""
    before, after, _ = inputs.change.diffs[0]
    scanner = inputs.scanner
    losing: dict[str, str | None] = {}
    for path, text in before.items():
        gone = Counter(text.split("\n")) - Counter(after.get(path, "").split("\n"))
        if gone:
            suspects = {index for index, rule in enumerate(scanner.rules) if rule.blocks}
            if suspects and scanner.scan({path: text}, 0, {path: suspects}).get(path):
                losing[path] = text
    return losing


def memories_of(repo: Repo, rules: Collection[Rule]) -> list[Memory]:
    """Reads these few files, rather than every memory."""
    if not rules:
        return []
    from hive_lsp.core.memory.reader import read_memory

    read = (read_memory(rule.path, decode(disk.read_file(repo, rule.path) or b""))[0] for rule in rules)
    return [memory for memory in read if memory]


def anchored_to(rules: Iterable[Rule], paths: Collection[str], report: Report) -> list[Rule]:
    """The memories anchored to one of the files, or to a symbol that the change edits; the closest first."""
    now = clock.now()
    sources = [path for path in paths if not in_ai_folder(path)]
    edited = {touch.rule.path for touch in report.touched if touch.symbol}
    ranked = []

    @cache
    def covering_entries(root: str, typed: tuple[str, ...]) -> list[str]:
        return [entry for entry in entries(root, typed) if any(matches(entry, path) for path in sources)]

    for rule in rules:
        covering = covering_entries(rule.root, rule.anchor.paths)
        if (
            (covering or rule.path in edited)
            and rule.is_active(now)
            and rule.type != "session_recap"
            and not rule.is_guess
        ):
            ranked.append((rule.path not in edited, -max(map(len, covering), default=0), rule.path, rule))
    return [rule for *_, rule in sorted(ranked, key=lambda ranking: ranking[:3])]
