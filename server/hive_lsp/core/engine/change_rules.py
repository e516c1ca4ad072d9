"""Judges a branch by its change sensors: `forbid`, `requires` and `sibling`."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

from hive_lsp.core.engine.branch import Action, Branch, Versions, action_between
from hive_lsp.core.engine.renames import find_renames
from hive_lsp.core.engine.report import Finding, FindingState, Waiver
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries, matches, matches_any
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.span import Span, decode, shared_ends
from hive_lsp.core.memory.spelling import folded

_FILE_START = Span(1, 1, 1, 1)
_VERBS = {"add": "adds", "edit": "edits", "delete": "deletes"}


class Alteration(NamedTuple):
    """What a branch does to a file, or to one definition in it."""

    action: Action
    span: Span = _FILE_START
    symbol: str | None = None
    shapes: frozenset[str] | None = None  # of an added or deleted definition, by which a move is known


class Violation(NamedTuple):
    path: str
    span: Span
    detail: str  # what the change does, or lacks
    is_new: bool  # this commit, push or agent has a part in it
    can_be_met_later: bool


# Given a rule, a file's path and its versions: what became of the definitions that the rule names.
SymbolReader = Callable[[Rule, str, Versions], list[Alteration]]


def covers(rule: Rule, path: str) -> bool:
    """Whether a change sensor is about this file.

    Files under `.ai/`, and those that the configuration excludes, count only where the lesson names them: generated
    code is often excluded from scanning, and is also what `forbid` is for.
    """
    if not rule.scope.covers(path):
        return False
    naming = [entry for entry in rule.scope.include if matches(entry, path)]
    if in_ai_folder(path) and not any(in_ai_folder(f"{entry}/") for entry in naming):
        return False
    excluding = [entry for entry in rule.excluded if matches(entry, path)]
    return not excluding or any(matches_any(excluding, entry) for entry in naming)


def sibling_of(rule: Rule, path: str) -> str | None:
    """The file that this one needs. None where it needs none, as when it is itself such a sibling."""
    template = rule.sensor.sibling if rule.sensor else None
    if not template or not covers(rule, path):
        return None
    template = posixpath.normpath(template.replace("\\", "/"))
    if matches("**/" + template.replace("{stem}", "*").replace("{name}", "*"), path):
        return None
    folder, name = posixpath.split(path)
    relative = template.replace("{stem}", posixpath.splitext(name)[0]).replace("{name}", name)
    return posixpath.normpath(posixpath.join(folder, relative))


def missing_siblings(rule: Rule, files: Collection[str]) -> dict[str, str]:
    """Each of a tree's files that lacks its sibling, with that sibling."""
    if not (rule.sensor and rule.sensor.sibling):
        return {}
    present = set(files)
    return {path: sibling for path in files if (sibling := sibling_of(rule, path)) and sibling not in present}


def counterparts(rule: Rule) -> tuple[str, ...]:
    """The entries of `requires` and `unless`, from the repository's root."""
    return entries(rule.root, (*rule.sensor.requires, *rule.sensor.unless)) if rule.sensor else ()


def change_findings(branch: Branch, focus: Collection[str] | None = None) -> list[Finding]:
    """At most one finding for each lesson and place. `focus` limits the files that are reported."""
    gravest: dict[tuple[str, Span, str], Finding] = {}
    for rule in branch.rules:
        for violation in violations(rule, branch, focus):
            finding = _finding(rule, violation, branch)
            key = (finding.path, finding.span, rule.path)
            gravest[key] = max(gravest.get(key, finding), finding, key=lambda f: (f.refuses, f.state == "introduced"))
    return list(gravest.values())


def _finding(rule: Rule, violation: Violation, branch: Branch) -> Finding:
    assert rule.sensor
    reason = branch.waivers.get(folded(rule.slug)) or branch.waivers.get(folded(rule.id))
    waiver = Waiver(reason, violation.span.line) if reason and violation.is_new else None
    state: FindingState = "waived" if waiver else "introduced" if violation.is_new else "existing"
    severity, detail = rule.sensor.severity, violation.detail
    if rule.blocks and violation.can_be_met_later and not branch.is_final:
        severity = "warn"
        detail += "; a push is refused until this is met" if state == "introduced" else ""
    message = f"{rule.sensor.message} ({detail})"
    return Finding(rule, violation.path, violation.span, severity, state, message, waiver=waiver)


def violations(
    rule: Rule, branch: Branch, focus: Collection[str] | None = None, read_symbols: SymbolReader | None = None
) -> Iterator[Violation]:
    """Every way in which the branch breaks the rule, whoever did it."""
    assert rule.sensor
    if not branch.is_full_scan:
        yield from _forbidden_or_incomplete(rule, branch, focus, read_symbols or _altered_symbols)
    if rule.sensor.sibling:
        yield from _sibling_violations(rule, branch, focus)


def _forbidden_or_incomplete(
    rule: Rule, branch: Branch, focus: Collection[str] | None, read_symbols: SymbolReader
) -> Iterator[Violation]:
    sensor = rule.sensor
    assert sensor
    changed = [path for path, versions in branch.files.items() if versions.action]

    def is_touched(typed: str) -> bool:
        [entry] = entries(rule.root, [typed])
        return any(matches(entry, path) for path in changed)

    @cache
    def alterations(path: str) -> list[Alteration]:
        versions = branch.files[path]
        if not covers(rule, path):
            return []
        if sensor.symbols:
            return read_symbols(rule, path, versions)
        return [Alteration(versions.action or "edit", _first_changed_line(versions))]

    def is_only_moved(one: Alteration) -> bool:
        others = (other for path in changed for other in alterations(path))
        return bool(one.shapes) and any(other.action != one.action and other.shapes == one.shapes for other in others)

    forbidden = () if any(map(is_touched, sensor.unless)) else [action.lower() for action in sensor.forbid]
    lacking = [typed for typed in sensor.requires if not is_touched(typed)]
    if not (forbidden or lacking):
        return
    for path in (path for path in changed if focus is None or path in focus):
        is_new = path in branch.touched
        for one in alterations(path):
            # Taking a definition out of a file that stays is an edit too.
            is_cut_out = one.action == "delete" and branch.files[path].action in forbidden and not is_only_moved(one)
            if one.action in forbidden or is_cut_out:
                deed = f"the change {_VERBS[one.action]} {f'`{one.symbol}`' if one.symbol else 'this file'}"
                without = f" and does not touch {' or '.join(sensor.unless)}" if sensor.unless else ""
                yield Violation(path, one.span, deed + without, is_new, can_be_met_later=bool(sensor.unless))
            if lacking and not is_only_moved(one):
                cause = f"`{one.symbol}` changed, and " if one.symbol else ""
                detail = f"{cause}the change does not touch {', '.join(lacking)}"
                yield Violation(path, one.span, detail, is_new, can_be_met_later=True)


def _sibling_violations(rule: Rule, branch: Branch, focus: Collection[str] | None) -> Iterator[Violation]:
    @cache
    def renames() -> dict[str, str]:
        gone = {path: decode(v.before) for path, v in branch.files.items() if v.after is None and v.before is not None}
        new = {path: decode(v.after) for path, v in branch.files.items() if v.before is None and v.after is not None}
        return find_renames(gone, new) if gone and new else {}

    def was_missing(path: str) -> bool:
        old_path = path if branch.versions(path).before is not None else renames().get(path)
        old_sibling = sibling_of(rule, old_path) if old_path else None
        return old_sibling is not None and branch.versions(old_sibling).before is None

    for path, versions in branch.files.items():
        sibling = sibling_of(rule, path) if versions.after is not None and (focus is None or path in focus) else None
        if sibling and branch.versions(sibling).after is None:
            is_new = not branch.touched.isdisjoint((path, sibling)) and not was_missing(path)
            yield Violation(path, _line(versions.after, 1), f"{sibling} is missing", is_new, can_be_met_later=True)


def _first_changed_line(versions: Versions) -> Span:
    if versions.before is None or versions.after is None:
        return _line(versions.after, 1)
    same_at_start, _ = shared_ends(decode(versions.before).split("\n"), decode(versions.after).split("\n"))
    return _line(versions.after, same_at_start + 1)


def _line(data: bytes | None, number: int) -> Span:
    """The whole of that line, or of the last one. A file that is gone or binary has only its start."""
    text = decode(data or b"")
    if "\0" in text:
        return _FILE_START
    lines = text.removesuffix("\n").split("\n")
    number = min(number, len(lines))
    return Span(number, 1, number, len(lines[number - 1]) + 1)


def _altered_symbols(rule: Rule, path: str, versions: Versions) -> list[Alteration]:
    # Importing the parsers takes longer than most of a commit's check.
    from hive_lsp.core.engine.anchoring import anchored_in, shapes

    assert rule.sensor
    before, after = decode(versions.before or b""), decode(versions.after or b"")
    altered = []
    for symbol in rule.sensor.symbols:
        old, new = (anchored_in(path, text, symbol, rule.scope.include) for text in (before, after))
        old_shapes, new_shapes = shapes(path, before, old), shapes(path, after, new)
        if action := action_between(old_shapes or None, new_shapes or None):
            span = new[0].name_span if new else _first_changed_line(versions)
            altered.append(Alteration(action, span, symbol, None if action == "edit" else old_shapes or new_shapes))
    return altered
