"""`check --fix` and `check --diff`: works out in memory what the fixes make of each file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import unified_diff
from typing import NamedTuple

from hive_lsp.core.engine.fixes import compatible, edits_for, fixable_in_bulk, with_edits
from hive_lsp.core.engine.report import Finding, Notice, Report
from hive_lsp.core.memory.span import UTF_16_MARKS, decode, normalise, readable
from hive_lsp.errors import UserError
from hive_lsp.repo import disk
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.trees import Overlay, WorkTree

# Overlapping fixes take a round each.
_MOST_ROUNDS = 20


class Rewrite(NamedTuple):
    """A file as it is saved, before and after its fixes."""

    path: str
    before: str
    after: str
    fixes: int


class _NotFixed(UserError):
    pass


def planned_fixes(
    comparison: Comparison,
    report: Report,
    check: Callable[[Comparison, Sequence[str]], Report],
    named: Collection[str],
) -> tuple[list[Rewrite], list[Notice]]:
    """The rewrites for a report's findings, and why any file is left alone. `check` judges some files again."""
    rewrites: dict[str, Rewrite] = {}
    notices: list[Notice] = []
    exhausted: set[tuple[str, str]] = set()
    for _ in range(_MOST_ROUNDS):
        by_path = defaultdict(list)
        for finding in fixable_in_bulk(report.findings, named):
            if (finding.path, finding.memory) not in exhausted:
                by_path[finding.path].append(finding)
        applied = []
        for path, findings in by_path.items():
            fixes = compatible(finding.fix for finding in findings if finding.fix)
            chosen = [finding for finding in findings if finding.fix in fixes]
            try:
                rewrites[path] = _fixed(rewrites.get(path) or _as_saved(comparison, path), chosen)
                applied += chosen
            except _NotFixed as cause:
                notices.append(Notice(path, chosen[0].line, f"not fixed: {cause}"))
        if not applied:
            break
        texts = {path: normalise(readable(rewrite.after)) for path, rewrite in rewrites.items()}
        earlier = _counts(report)
        report = check(comparison._replace(after=Overlay(comparison.after, texts)), sorted({f.path for f in applied}))
        # A fix that does not remove its finding would otherwise be applied again and again.
        now = _counts(report)
        exhausted |= {key for f in applied if now[key := (f.path, f.memory)] >= earlier[key]}
    return list(rewrites.values()), notices


def _counts(report: Report) -> Counter[tuple[str, str]]:
    return Counter((finding.path, finding.memory) for finding in report.findings)


def _as_saved(comparison: Comparison, path: str) -> Rewrite:
    """The index and the commits are never touched, so only a file that is the same on disk can be fixed."""
    data = disk.read_file(comparison.repo, path) or b""
    if data.startswith(UTF_16_MARKS):
        raise _NotFixed("the file is UTF-16")
    if not isinstance(comparison.after, WorkTree) and decode(comparison.after.read([path])[path]) != decode(data):
        raise _NotFixed("the file on disk differs from the checked version")
    saved = data.decode(errors="surrogateescape")
    return Rewrite(path, saved, saved, 0)


def _fixed(file: Rewrite, findings: Sequence[Finding]) -> Rewrite:
    text = normalise(readable(file.after))
    edits = edits_for(file.path, text, [finding.fix for finding in findings if finding.fix])
    if readable(file.after) != file.after:
        # Bytes that are not UTF-8 were matched as U+FFFD, which must not be written back, nor shift the columns.
        lines = text.split("\n")
        is_in_place = all("\n".join(lines[f.span.line - 1 : f.span.end_line]) == f.source for f in findings)
        if not (is_in_place and all(edit.text.isascii() for edit in edits)):
            raise _NotFixed("the file is not UTF-8")
    return file._replace(after=with_edits(file.after, edits), fixes=file.fixes + len(findings))


def patch_lines(rewrites: Sequence[Rewrite]) -> Iterator[str]:
    """The rewrites as a patch that `git apply` takes. Each line has its own line ending."""
    for path, before, after, _ in sorted(rewrites):
        old, new = ([f"{line}\n" for line in text.split("\n")] for text in (before, after))
        for lines in (old, new):
            last = lines.pop()
            lines += [f"{last}\\ No newline at end of file\n"] if last != "\n" else []
        yield from unified_diff(old, new, f"a/{path}", f"b/{path}")
