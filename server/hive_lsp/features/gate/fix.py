"""`check --fix`: applies the fixes of introduced findings to the files on disk."""

from collections import Counter
from collections.abc import Callable, Iterable

from hive_lsp.core.engine.fixes import apply_fixes, compatible
from hive_lsp.core.engine.report import Finding, Notice, Report
from hive_lsp.core.memory.span import UTF_16_MARKS, decode, normalise, readable
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo

# Overlapping fixes take a round each.
_MOST_ROUNDS = 10


def fix_until_stable(repo: Repo, check: Callable[[], Report]) -> Report:
    """The report on what is left. The index is never touched, so with `--staged` the fixes still have to be staged."""
    report = check()
    fixed = 0
    notices: list[Notice] = []
    exhausted: set[tuple[str, str]] = set()
    for _ in range(_MOST_ROUNDS):
        fixable = [f for f in _fixable(report) if (f.path, f.memory) not in exhausted]
        applied = [f for path in {f.path for f in fixable} for f in _fix_file(repo, path, fixable, notices)]
        if not applied:
            break
        fixed += len(applied)
        before, report = report, check()
        if report == before:
            break
        # A fix that does not remove its finding would otherwise be applied again and again.
        now, earlier = _counts(report), _counts(before)
        exhausted |= {key for f in applied if now[key := (f.path, f.memory)] >= earlier[key]}
    return report._replace(fixed=fixed, notices=(*report.notices, *notices))


def _fixable(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.state == "introduced" and finding.fix is not None]


def _counts(report: Report) -> Counter[tuple[str, str]]:
    return Counter((f.path, f.memory) for f in report.findings)


def _fix_file(repo: Repo, path: str, findings: Iterable[Finding], notices: list[Notice]) -> list[Finding]:
    chosen = compatible(finding for finding in findings if finding.path == path)
    data = disk.read_file(repo, path) or b""
    lines = decode(data).split("\n")
    saved = data.decode(errors="surrogateescape")
    sources = {(f.span.line, f.span.end_line): f.source for f in chosen}
    same_place = all("\n".join(lines[first - 1 : last]) == source for (first, last), source in sources.items())
    # Bytes that are not UTF-8 were matched as U+FFFD, which must not be written back, nor shift the columns.
    kept = normalise(readable(saved)).split("\n")
    intact = readable(saved) == saved or (
        all((f.fix or "").isascii() for f in chosen)
        and all("\n".join(kept[first - 1 : last]) == source for (first, last), source in sources.items())
    )
    if not same_place or not intact:
        cause = "the file is not UTF-8" if same_place else "the file on disk differs from the checked version"
        cause = "the file is UTF-16" if data.startswith(UTF_16_MARKS) else cause
        notices += (
            []
            if any(notice.path == path for notice in notices)
            else [Notice(path, chosen[0].line, f"not fixed: {cause}")]
        )
        return []
    disk.write_text(repo, path, apply_fixes(saved, chosen))
    return chosen
