"""What several lessons' sensors match in today's code, from one pass over it."""

from collections.abc import Sequence
from functools import partial

from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.core.memory.model import Memory
from hive_lsp.features.sensors.proof import rules_of
from hive_lsp.repo import comparisons
from hive_lsp.repo.git import Repo
from hive_lsp.repo.worker.runner import Progress, run_jobs


def matches_of(repo: Repo, memories: Sequence[Memory], progress: Progress | None = None) -> dict[str, list[Finding]]:
    """By each memory's path. One whose sensor does not read files, or that has none, is not among them."""
    readers = [memory for memory in memories if memory.sensor and text_kind_of(memory.sensor)]
    found: dict[str, list[Finding]] = {memory.path: [] for memory in readers}
    if rules := rules_of(repo, readers):
        places = tuple(dict.fromkeys(entry for rule in rules for entry in rule.scope.include))
        change = comparisons.load_change(comparisons.everything(repo), within=places).change
        for finding in compare(change, Scanner(list(rules), partial(run_jobs, progress=progress))).findings:
            found[finding.rule.path].append(finding)
    return {path: sorted(findings, key=lambda f: (f.path, f.span)) for path, findings in found.items()}
