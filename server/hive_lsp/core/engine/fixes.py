"""Chooses the fixes that are applied together, and makes their edits. Every other byte stays as it was."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.fixing.model import Fix
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.embedded import notebook_at


class Edit(NamedTuple):
    span: Span
    text: str  # with LF line ends


def fixable_in_bulk(findings: Iterable[Finding], named: Collection[str] = ()) -> list[Finding]:
    """The new findings whose fixes are applied unseen. A proposed lesson is a guess, so its id has to be `named`."""
    new = (finding for finding in findings if finding.state == "introduced" and finding.fix)
    return [finding for finding in new if not finding.rule.is_proposed or finding.memory in named]


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """The fixes of one file that can be applied together, in order.

    One is left out if it overlaps an earlier one, imports its name otherwise, or takes a variable's last read.
    """
    chosen: list[Fix] = []
    imports: dict[str, str] = {}
    dropped: Counter[int] = Counter()
    for fix in sorted(fixes, key=lambda fix: fix.span):
        overlaps = chosen and chosen[-1].span[2:] > fix.span[:2]
        clashes = any(imports.get(name, statement) != statement for name, statement in fix.imports)
        leaves_unread = any(dropped[reads.variable] + reads.dropped >= reads.total for reads in fix.reads)
        if not (overlaps or clashes or leaves_unread):
            dropped.update({reads.variable: reads.dropped for reads in fix.reads})
            chosen.append(fix)
            imports.update(fix.imports)
    return chosen


def edits_for(path: str, text: str, fixes: Iterable[Fix]) -> list[Edit]:
    """The edits of the compatible fixes, in order, with those of their imports. `text` is the normalised file."""
    from hive_lsp.core.engine.fixing.applying import changes_for

    notebook = notebook_at(path, text)
    lines = Lines(notebook.unfolded if notebook else text)
    changes = changes_for(path, lines.text, compatible(fixes))
    if not notebook:
        return [Edit(lines.span(start, end), new) for start, end, new in changes]
    edits = []
    for start, end, new in changes:
        # A cell's last line has no line break of its own, so deleting it takes the one before, if there is one.
        ways = [(start, end), (start - 1, end - 1), (start, end - 1)] if not new else [(start, end)]
        in_cell = (notebook.edit_in_file(lines.span(*bounds), new) for bounds in ways)
        edits += [Edit(*edit) for edit in in_cell if edit][:1]
    return edits


def with_edits(saved: str, edits: Sequence[Edit]) -> str:
    endings = list(re.finditer(r"\r\n|\r|\n", saved))
    starts = [int(saved.startswith("\ufeff")), *(ending.end() for ending in endings)]
    pieces, position = [], 0
    for span, text in edits:
        newline = endings[min(span.line, len(endings)) - 1][0] if endings else "\n"
        pieces += [saved[position : starts[span.line - 1] + span.column - 1], text.replace("\n", newline)]
        position = starts[span.end_line - 1] + span.end_column - 1
    return "".join(pieces) + saved[position:]
