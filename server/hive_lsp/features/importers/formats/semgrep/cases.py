"""Makes examples from a Semgrep test file, whose comments mark the lines on which a rule must fire or be silent."""

import re
from collections.abc import Collection, Iterator
from textwrap import dedent

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.importers.formats.model import InputFile

_MARK = re.compile(r"^\W*((?:todo|pro|deep)?(?:ruleid|ok))\s*:\s*(.*?)(?:\s*(?:-->|\*/\}?))?\s*$")
_MOST_CASES = 20  # of each side
_LONGEST_PREAMBLE = 3  # lines in a statement at the top that every case may need, such as an import


def examples_in(test: InputFile, rule_id: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The bad and the good examples. Each keeps the code around it, without the file's other cases."""
    lines = test.text.split("\n")
    marks = {number: found for number, line in enumerate(lines) if (found := _MARK.match(line))}
    targets = {number: _next_code(lines, number, marks) for number in marks}
    own = {targets[n]: mark[1] for n, mark in marks.items() if rule_id in re.split(r"[,\s]+", mark[2])}
    language = language_of(test.name)
    root = SgRoot(test.text, language).root() if language else None
    sides: dict[str, list[str]] = {"ruleid": [], "ok": []}
    for target, side in own.items():
        if side not in sides or len(sides[side]) == _MOST_CASES or target >= len(lines):
            continue
        dropped = set(_other_cases(root, target, set(targets.values()), lines)) if root else set(range(len(lines)))
        kept = [number for number in range(len(lines)) if number == target or number not in {*dropped, *marks}]
        if side == "ruleid" or all(own.get(number, "ok") == "ok" for number in kept):
            sides[side].append(re.sub(r"\n\s*\n+", "\n", dedent("\n".join(lines[number] for number in kept))).strip())
    return tuple(dict.fromkeys(sides["ruleid"])), tuple(dict.fromkeys(sides["ok"]))


def _next_code(lines: list[str], mark: int, marks: Collection[int]) -> int:
    return next((number for number in range(mark + 1, len(lines)) if number not in marks), len(lines))


def _other_cases(node: SgNode, target: int, targets: set[int], lines: list[str]) -> Iterator[int]:
    """The lines of the statements that belong to other cases, on the way down to the target's line."""
    for child in node.children():
        start, end = child.range().start, child.range().end
        own = range(start.line, end.line + (end.column > 0))
        has_lines_to_itself = child.is_named() and not lines[start.line][: start.column].strip()
        is_scenery = node.parent() is None and len(own) > _LONGEST_PREAMBLE and "import" not in child.kind()
        if target in own:
            # The statement that starts on the target's line is the case, and stays whole.
            if start.line < target or child.kind() in ("block", "statement_list", "body_statement"):
                yield from _other_cases(child, target, targets, lines)
        elif has_lines_to_itself and (is_scenery or "comment" in child.kind() or not targets.isdisjoint(own)):
            yield from own
