"""Candidates for a whole statement or clause that the change added or removed, or put around others."""

import re
from collections.abc import Iterator
from functools import partial
from textwrap import dedent
from typing import Any

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive import known_names, snippets
from hive_lsp.features.learn.derive.edits import TreeDiff
from hive_lsp.features.learn.derive.model import Candidate, ChangedFile, Instance, Needs, Worth, only
from hive_lsp.features.learn.derive.names import CodeFile
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.specificity import is_telling
from hive_lsp.features.learn.derive.tree import HANDLERS, Node

_DEFAULT_CASES = ("switch_default", "default_case")
_GUARDS = re.compile(r"^(with|try|using|lock|synchronized)_(statement|expression)$|^begin$")
_DECORATOR = re.compile("^decorator$|^(marker_)?annotation$")
_FEW_STATEMENTS = 3


def instances(file: ChangedFile, before: CodeFile, after: CodeFile, comparison: TreeDiff) -> Iterator[Instance]:
    for added, last_old, last_new in comparison.added:
        if added.kind in _DEFAULT_CASES and added.parent and last_old.parent:
            yield _missing_default(file, before.language, last_old.parent, added.parent, added)
        elif found := _missing_follow_up(file, before, added, last_old, last_new):
            yield found
    yield from filter(None, (_unguarded(file, before, *wrapped) for wrapped in comparison.wrapped))
    yield from filter(None, (_swallowed(file, before.language, *pair) for pair in comparison.blocks))
    # Among other edits, a removed call is part of a rewrite.
    if not comparison.added:
        yield from filter(None, (_leftover(file, before, after, *removal) for removal in comparison.removed))


def _missing_default(file: ChangedFile, language: str, old: Node, new: Node, clause: Node) -> Instance:
    rule = {"kind": old.kind, "not": {"has": {"kind": clause.kind}}}
    candidate = Candidate(Sensor("ast", rule=rule), "A switch needs a default case", Needs.SOME_HITS)
    examples = partial(snippets.examples, old, new, language)
    spans = (old.start, old.end), (new.start, new.end)
    return Instance(file, *spans, (old.kind, clause.kind), Worth.LIKELY, only(candidate), examples)


def _swallowed(file: ChangedFile, language: str, old: Node, new: Node) -> Instance | None:
    """A handler that did nothing, and now does something."""
    was, now = ([part.text for part in side.parts if part.named] for side in (old, new))
    if not (old.parent and new.parent and old.parent.kind in HANDLERS and was in ([], ["pass"]) and was != now):
        return None
    rule = {"kind": old.parent.kind, "has": {"kind": old.kind, "regex": r"^(pass|\{\s*\})$"}}
    candidate = Candidate(Sensor("ast", rule=rule), "Do not swallow an exception", Needs.SOME_HITS)
    examples = partial(snippets.examples, old.parent, new.parent, language)
    spans = ((side.start, side.end) for side in (old.parent, new.parent))
    return Instance(file, next(spans), next(spans), "swallowed", Worth.LIKELY, only(candidate), examples)


def missing_decorator(file: ChangedFile, language: str, old: Node, new: Node) -> Instance | None:
    """`@app.route(…)` without `@login_required`."""
    had, has = ([part for part in side.parts if _DECORATOR.search(part.kind)] for side in (old, new))
    if not had or len(has) != len(had) + 1:
        return None
    added = next((part for part in has if part.key not in [known.key for known in had]), has[-1])
    occasion, wanted = (part.text.partition("(")[0] for part in (had[0], added))
    beside = {"inside": {"has": {"regex": rf"^{re.escape(wanted)}\b"}}}
    rule = {
        "kind": had[0].kind,
        "regex": rf"^@([\w.]+\.)?{re.escape(occasion[1:].rpartition('.')[2])}\b",
        "not": beside,
    }
    candidate = Candidate(Sensor("ast", rule=rule), f"{occasion} needs {wanted}", Needs.SOME_HITS)
    examples = partial(snippets.examples, old, new, language)
    spans = (had[0].start, had[-1].end), (has[0].start, has[-1].end)
    return Instance(file, *spans, candidate.title, Worth.LIKELY, only(candidate), examples)


def _any_call(source: CodeFile, call: Node) -> tuple[str | dict[str, str], str] | None:
    """A pattern for every call of this function, and its name in a title."""
    if not call.arguments or not is_telling(source, call):
        return None
    receiver, name = call.receiver, call.called_name
    is_any = receiver and name and name.text.lower() not in known_names.COMMON_METHODS
    is_own = receiver is not None and (receiver.base is None or source.is_variable(receiver))
    code = show(call, {call.arguments: ["$$$"], **({receiver: "$_"} if receiver and is_any and is_own else {})})
    pattern = snippets.pattern_for(code, call, source.language)
    return (pattern, code.replace("$$$", "…").removeprefix("$_")) if pattern else None


def _unguarded(file: ChangedFile, before: CodeFile, statements: list[Node], guard: Node) -> Instance | None:
    """A call that the change moved into a `try` or a `with`."""
    calls = [node for statement in statements for node in statement.walk() if node.called_name]
    known = [(call, found) for call in calls if (found := _any_call(before, call))]
    if not known or len(statements) > _FEW_STATEMENTS or not _GUARDS.match(guard.kind):
        return None
    call, (pattern, name) = known[0]
    header = guard.text[: next(node.start for node in guard.walk() if node.is_block) - guard.start]
    around: dict[str, Any] = {"kind": guard.kind, "stopBy": "end"}
    if last_word := re.findall(r"\w+", re.sub(r"\(.*|\sas\s.*", "", header, flags=re.DOTALL))[1:]:
        around["regex"] = rf"^[^\n]*{last_word[-1]}\b"
    sensor = Sensor("ast", rule={"pattern": pattern, "not": {"inside": around}})
    title = f"{name} belongs inside {' '.join(header.split()).rstrip(':')}"
    example = "\n".join(map(snippets.dedented, statements)), snippets.dedented(guard)
    examples = partial(snippets.in_function, example, before.language)
    spans = (call.start, call.end), (guard.start, guard.end)
    return Instance(file, *spans, title, Worth.LIKELY, only(Candidate(sensor, title, Needs.SOME_HITS)), examples)


def _missing_follow_up(file: ChangedFile, before: CodeFile, added: Node, old: Node, new: Node) -> Instance | None:
    """`r = get(url)` without a later `r.raise_for_status()`."""
    follow_up = next((node for node in added.walk() if node.callee and node.callee.member), None)
    subject = follow_up.callee.base if follow_up and follow_up.callee else None
    if not (follow_up and subject and follow_up.called_name and old.parent and new.parent) or "\n" in added.text:
        return None
    # A call with arguments does more work; one without, on a line of its own, checks or releases.
    is_alone = follow_up.end >= added.core.end - 1 and not re.search("assign|declar|return|assert", added.core.kind)
    if (follow_up.arguments and follow_up.arguments.items) or not is_alone:
        return None
    siblings = [(a, b) for a in old.parent.parts for b in new.parent.parts if a.text == b.text and b.end <= added.start]
    for statement, twin in reversed(siblings[-_FEW_STATEMENTS:]):
        call = next((node for node in statement.walk() if node.called_name), None)
        assigned = call and [n for n in statement.walk() if n.text == subject.text and n.end < call.start]
        is_paired = call and call.receiver and follow_up.receiver and call.receiver.key == follow_up.receiver.key
        if not call or not (assigned or is_paired) or any(node.is_block for node in statement.walk()):
            continue
        if not (found := _any_call(before, call)):
            continue
        later = {"regex": rf"\.{follow_up.called_name.text}\(", "stopBy": "end"}
        inside: dict[str, Any] = {"kind": statement.kind, "not": {"precedes": later}}
        for node in reversed([node for node in call.ancestors() if statement.holds(node)][:-1]):
            inside = {"kind": node.kind, "inside": inside}
        title = f"{found[1]} needs .{follow_up.called_name.text}() afterwards"
        candidate = Candidate(Sensor("ast", rule={"pattern": found[0], "inside": inside}), title, Needs.SOME_HITS)
        code = snippets.dedented(statement)
        examples = partial(snippets.in_function, (code, f"{code}\n{added.text}"), before.language)
        return Instance(
            file, (call.start, call.end), (twin.start, added.end), title, Worth.LIKELY, only(candidate), examples
        )
    return None


def _leftover(file: ChangedFile, before: CodeFile, after: CodeFile, statement: Node, at: int) -> Instance | None:
    """`console.log(…)` or `breakpoint()`, which the change only took out."""
    node = statement.core
    code = show(node, {node.arguments: ["$$$"]}) if node.arguments else node.text.rstrip(";")
    name = code.partition("(")[0]
    is_debugging = known_names.DEBUG_CALL.fullmatch(name) is not None
    pattern = snippets.pattern_for(code, node, before.language) if is_debugging or node.called_name else None
    if pattern is None or after.text.count(name) >= before.text.count(name):
        return None
    if not is_debugging and (name in after.text or not is_telling(before, node)):
        return None
    sensor = Sensor("ast", pattern=pattern) if isinstance(pattern, str) else Sensor("ast", rule={"pattern": pattern})
    needs, worth = (Needs.SOME_HITS, Worth.LAST_RESORT) if is_debugging else (Needs.FEW_HITS, Worth.DOUBTFUL)
    candidate = Candidate(sensor, f"Do not use {code.replace('$$$', '…')}", needs)
    examples = partial(snippets.in_function, (dedent(statement.text), ""), before.language)
    return Instance(file, (node.start, node.start + len(name)), (at, at), code, worth, only(candidate), examples)
