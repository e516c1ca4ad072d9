"""The problems of a change that a sensor could not judge."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE, Change
from hive_lsp.core.engine.prefilter import Prefilter, RequiredLiterals
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import probe_for
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.memory.model import Problem

_TOO_LARGE = (
    f"the file is larger than {MAX_SOURCE_SIZE >> 20} MiB; "
    "split it or, if it is generated, add it to `exclude` in .ai/hive-lsp.toml"
)
_UNREADABLE = "the file cannot be opened; check its permissions"
_OVERLAP = 4096  # characters, so that no literal is lost between two pieces


def unjudged(rule: Rule, path: str, cause: str, change: Change) -> Problem:
    message = f"`{rule.slug}` could not judge this file: {cause}"
    return Problem(path, 1, message, rule.id, refuses=_refuses(rule, path, change))


def _refuses(rule: Rule, path: str, change: Change) -> bool:
    if path in change.filtered and not change.runs_filters:
        return False
    if rule.gate.unrunnable:
        return rule.blocks and rule.gate.unrunnable == "block"
    # Excluding the file and simplifying the pattern are weakenings, so the earlier version must not refuse them.
    return rule.blocks and path in change.paths and not rule.superseded


def unread_files(change: Change, rules: Sequence[Rule], focus: Collection[str] | None) -> Iterator[Problem]:
    """One problem for each file that was not read, and that a block or warn sensor might have found something in."""
    causes = dict.fromkeys(change.too_large, _TOO_LARGE) | dict.fromkeys(change.unreadable, _UNREADABLE)
    for path, cause in (causes | dict(change.filtered)).items():
        if not (is_scanned(path) and (focus is None or path in focus)):
            continue
        covering = [rule for rule in rules if rule.reach.covers(path) and probe_for(rule, path)]
        covering = [rule for rule in covering if rule.sensor and rule.sensor.severity != "review"]
        if covering and path in change.too_large:
            covering = _not_cleared(covering, change.read_in_pieces(path))
        if covering:
            strictest = max(covering, key=lambda rule: (_refuses(rule, path, change), rule.blocks))
            others = f" (nor could {len(covering) - 1} more)" if len(covering) > 1 else ""
            yield unjudged(strictest, path, cause + others, change)


def _not_cleared(rules: list[Rule], pieces: Iterable[str]) -> list[Rule]:
    """The rules whose required literals all occur somewhere in a large file."""
    literals = sorted({literal for rule in rules for literal in _literals(rule.file_need)})
    prefilter, present, end = Prefilter(literals), set[str](), ""
    for piece in pieces if literals else ():
        present.update(literals[index] for index in prefilter.candidates(end + piece))
        end = piece[-_OVERLAP:]
    return [rule for rule in rules if _is_met(rule.file_need, present)]


def _literals(need: RequiredLiterals) -> list[str]:
    if isinstance(need, list):
        return [literal for part in need[1:] for literal in _literals(part)]
    return [need] if need else []


def _is_met(need: RequiredLiterals, present: Collection[str]) -> bool:
    if isinstance(need, list):
        return (any if need[0] == "any" else all)(_is_met(part, present) for part in need[1:])
    return not need or need in present
