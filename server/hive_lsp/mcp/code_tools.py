"""The tools that look at the code. A docstring is what the model is told."""

from collections import Counter
from typing import Annotated, Any, NamedTuple

from mcp.types import CallToolResult
from pydantic import Field

from hive_lsp.core.engine.report import Finding, Policy, Report
from hive_lsp.core.engine.scope import entries
from hive_lsp.errors import UserError
from hive_lsp.features.gate.check import check_comparison
from hive_lsp.features.gate.reports.text import summary
from hive_lsp.features.lessons.lookup import find_memory, require_memories_folder
from hive_lsp.features.recall.index.briefing import tokens_in
from hive_lsp.mcp.common import MemoryName, Paths, ServedProject, answer, without_empty
from hive_lsp.repo import comparisons

_AGENT = Policy(agent=True)
_MOST_FINDINGS = 50
_MOST_OTHERS = 20
_MOST_DEFINITIONS = 60


class CodeTools(NamedTuple):
    project: ServedProject

    def pre_commit_check(
        self,
        paths: Annotated[Paths, Field(description="Report only on these files and folders")] = (),
        staged: Annotated[bool, Field(description="Judge the index rather than the work tree")] = False,
        diff: Annotated[str | None, Field(description="Judge this unified diff instead; seldom needed")] = None,
    ) -> CallToolResult:
        """Run the team's commit gate on the uncommitted change. Call it before you commit or finish. If `blocked`,
        mend each introduced block finding; existing ones are not yours to mend."""
        repo, start = self.project.repo, self.project.start
        require_memories_folder(repo)
        within = entries("", self.project.paths(paths))
        if diff and diff.strip():
            from hive_lsp.features.gate.diff_check import check_diff

            return answer(_verdict(check_diff(repo, diff, within, _AGENT)))
        comparison = comparisons.staged(repo) if staged else comparisons.work_tree(repo)
        return answer(
            _verdict(check_comparison(comparison, _AGENT, self._known(within), agent_start=start, list_touched=True))
        )

    def _known(self, paths: tuple[str, ...]) -> list[str]:
        """Each glob as the files that it matches. A misspelt path must not pass for a clean one."""
        from hive_lsp.core.engine.scope import is_glob, matches

        if not paths:
            return []
        comparison = comparisons.work_tree(self.project.repo)
        files = dict.fromkeys(file for tree in (*comparison.parents, comparison.after) for file in tree.files())
        known = []
        for path in paths:
            if not (found := [file for file in files if matches(path, file)]):
                raise UserError(f"no file that git could commit matches {path}; mend the path, or leave `paths` out")
            known += found if is_glob(path) else [path]
        return known

    def mem_verify(
        self,
        id: MemoryName | None = None,
        update: Annotated[bool, Field(description="Repair the anchors whose code has moved")] = False,
    ) -> CallToolResult:
        """After renaming or moving code, find the memories whose anchors are changed, moved or missing."""
        from hive_lsp.features.lessons.anchors import verify
        from hive_lsp.features.lessons.anchors_repair import repair

        repo = self.project.repo
        require_memories_folder(repo)
        verified = verify(repo, [find_memory(repo, id)] if id else None)
        notes = []
        for index, one in enumerate(verified if update else ()):
            try:
                verified[index] = repair(repo, one)
            except UserError as error:
                notes.append(f"not repaired: {error}")
        listed = [one.to_json() for one in verified if id or one.state != "fresh"]
        anchors = [
            without_empty(one | {"parts": [without_empty(p, "key") for p in one["parts"] if p["state"] != "fresh"]})
            for one in listed[:_MOST_FINDINGS]
        ]
        counts = Counter(one.state for one in verified)
        return answer({"anchors": anchors} | without_empty({"counts": counts, "notes": notes}))

    def code_map(
        self,
        symbol: Annotated[str, Field(description="Part of a name")] = "",
        file: Annotated[str, Field(description="Part of a path")] = "",
        paths: Paths = (),
        max_files: Annotated[int, Field(ge=1)] = 40,
        max_tokens: Annotated[int, Field(ge=1)] = 3000,
    ) -> CallToolResult:
        """Find where a symbol is defined, or outline files, without reading them. Each entry is `line kind name`."""
        from hive_lsp.features.recall.code_map import code_map

        files: list[dict[str, Any]] = []
        for path, found in code_map(self.project.repo, entries("", self.project.paths(paths)), file, symbol):
            lines = [f"{one.name_span.line} {one.kind} {one.qualified_name}" for one in found]
            most = len(lines) if file or paths else _MOST_DEFINITIONS
            entry = without_empty({"path": path, "definitions": lines[:most], "omitted": len(lines[most:]) or None})
            max_tokens -= tokens_in(str(entry))
            if files and (len(files) == max_files or max_tokens < 0):
                return answer(
                    {"files": files, "notes": ["There are more; narrow it with `symbol`, `file` or `paths`."]}
                )
            files.append(entry)
        return answer(
            {"files": files} if files else {"files": [], "notes": ["No definition matches; give less of the name."]}
        )


def _verdict(report: Report) -> dict[str, Any]:
    """The command line's JSON, less what is empty. Where it must be cut, what refuses the change is kept."""
    kept = sorted(report.findings, key=lambda f: (not f.refuses, f.state == "existing"))[:_MOST_FINDINGS]
    shown = report._replace(
        findings=tuple(finding for finding in report.findings if any(finding is other for other in kept)),
        touched=report.touched[:_MOST_OTHERS],
        problems=tuple(sorted(report.problems, key=lambda problem: not problem.refuses)[:_MOST_OTHERS]),
    )
    data = shown.to_json()
    lessons = {finding.memory: _lesson(finding) for finding in shown.findings if finding.state == "introduced"}
    optional = {
        "lessons": lessons,
        "omitted_findings": len(report.findings) - len(kept) or None,
        "skipped_commands": len(report.skipped_commands) or None,
        "notes": _advice(report),
    }
    return {
        "blocked": report.blocked,
        "should_block": report.blocked,  # Hivelore's name
        "summary": summary(report),
        "findings": data["findings"],
        **without_empty(data | optional, "version", "blocked", "findings", "fixed"),
    }


def _lesson(finding: Finding) -> dict[str, str]:
    return {key: text for key, text in (("why", finding.rule.reason), ("instead", finding.rule.instead)) if text}


def _advice(report: Report) -> list[str]:
    advice = []
    if any(weakening.refuses for weakening in report.weakenings):
        advice.append("Only a person may waive a block finding or weaken a block sensor: if you did, undo it and ask.")
    if report.skipped_commands:
        advice.append("Commands run only if committed and opted in before this server started, and never for a `diff`.")
    return advice
