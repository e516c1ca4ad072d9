"""Candidates for a whole statement or clause that the change added or removed."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import dedent
from typing import Any

from hive_lsp.learn import snippets
from hive_lsp.learn.edits import Comparison
from hive_lsp.learn.model import Candidate, ChangedFile, Instance, Needs
from hive_lsp.learn.names import Source
from hive_lsp.learn.template import show
from hive_lsp.learn.tree import Node
from hive_lsp.memory.model import Sensor

_DEFAULT_CASES = ("switch_default", "default_case")


def instances(file: ChangedFile, before: Source, after: Source, comparison: Comparison) -> Iterator[Instance]:
    for added, last_old, last_new in comparison.added:
        if added.kind in _DEFAULT_CASES and added.parent and last_old.parent:
            yield _missing_default(file, before.language, last_old.parent, added.parent, added)
        elif found := _missing_follow_up(file, before.language, added, last_old, last_new):
            yield found
    # Among other edits, a removed call is part of a rewrite.
    if not comparison.added:
        yield from filter(None, (_leftover(file, before, after, *removal) for removal in comparison.removed))


def _no_fix(fixed: str, at: tuple[int, int]) -> bool:
    return False


def _only(candidate: Candidate, _: Sequence[Instance]) -> list[Candidate]:
    return [candidate]


def _missing_default(file: ChangedFile, language: str, old: Node, new: Node, clause: Node) -> Instance:
    rule = {"kind": old.kind, "not": {"has": {"kind": clause.kind}}}
    candidate = Candidate(Sensor("ast", rule=rule), "switch", "default:", missing="a default case")
    examples = partial(snippets.examples, old, new, language)
    spans = (old.start, old.end), (new.start, new.end)
    return Instance(file, *spans, (old.kind, clause.kind), partial(_only, candidate), examples, _no_fix)


def _missing_follow_up(file: ChangedFile, language: str, added: Node, old: Node, new: Node) -> Instance | None:
    """`r = get(url)` without a later `r.raise_for_status()`."""
    follow_up = next((node for node in added.walk() if node.callee and node.callee.member), None)
    subject = follow_up.callee.base if follow_up and follow_up.callee else None
    if (
        not follow_up
        or not subject
        or not follow_up.called_name
        or "\n" in added.text
        or not old.parent
        or not new.parent
    ):
        return None
    siblings = [(a, b) for a in old.parent.parts for b in new.parent.parts if a.text == b.text and b.end <= added.start]
    for statement, twin in reversed(siblings[-3:]):
        call = next((node for node in statement.walk() if node.called_name), None)
        assigned = call and [n for n in statement.walk() if n.text == subject.text and n.end < call.start]
        if not call or not assigned or not call.arguments or any(node.is_block for node in statement.walk()):
            continue
        code = show(call, {call.arguments: ["$$$"]})
        later = {"regex": rf"\.{follow_up.called_name.text}\(", "stopBy": "end"}
        pattern = snippets.pattern_for(code, call, language)
        unfollowed = {"kind": statement.kind, "not": {"precedes": later}}
        inside: dict[str, Any] = unfollowed
        for node in reversed([node for node in call.ancestors() if statement.holds(node)][:-1]):
            inside = {"kind": node.kind, "inside": inside}
        if pattern:
            sensor = Sensor("ast", rule={"pattern": pattern, "inside": inside})
            candidate = Candidate(
                sensor, code.replace("$$$", "…"), added.text, missing=f".{follow_up.called_name.text}()"
            )
            example = statement.text, f"{statement.text}\n{added.text}"
            pairs = [example, *((f"func _() {{\n{a}\n}}", f"func _() {{\n{b}\n}}") for a, b in [example])]
            spans = (call.start, call.end), (twin.start, added.end)
            gist = (code, follow_up.called_name.text)
            return Instance(file, *spans, gist, partial(_only, candidate), partial(list, pairs), _no_fix, weak=True)
    return None


def _leftover(file: ChangedFile, before: Source, after: Source, statement: Node, at: int) -> Instance | None:
    """`console.log(…)` or `breakpoint()`, which the change only took out, wherever the file had it."""
    node = statement.core
    callee = node.callee
    if node.kind == "debugger_statement":
        code = "debugger"
    elif (
        callee
        and callee is not node
        and node.arguments
        and callee.base
        and (callee.is_word or not before.is_variable(callee))
    ):
        code = show(node, {node.arguments: ["$$$"]})
    else:
        return None
    pattern = snippets.pattern_for(code, node, before.language) or code
    if not isinstance(pattern, str) or re.search(rf"(?<![\w.]){re.escape(code.partition('(')[0])}\b", after.text):
        return None
    candidate = Candidate(Sensor("ast", pattern=pattern), code.replace("$$$", "…"), "", Needs.FEW_HITS)
    examples = [(dedent(statement.text), "")].copy
    return Instance(
        file,
        (node.start, node.start + len(code.partition("(")[0])),
        (at, at),
        code,
        partial(_only, candidate),
        examples,
        _no_fix,
        weak=True,
    )
