"""Tells when a change makes a block sensor refuse less than it did."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hive_lsp.core.engine.kinds import matcher_of, weakened_key
from hive_lsp.core.engine.path_index import PathIndex
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scope import Scope, matches_any, witnesses
from hive_lsp.core.memory.model import Sensor

_STRICTNESS = ("warn", None, "block")


class Files:
    """What is known of the after side's files."""

    def __init__(self, listing: Callable[[], Sequence[str]], renames: Mapping[str, str], now: str) -> None:
        self._listing = listing  # slow, and seldom needed
        self.renames = renames  # new path to old path
        self.now = now

    @cached_property
    def index(self) -> PathIndex:
        return PathIndex(self._listing())


class Weakened(NamedTuple):
    earlier: Rule  # as it is to be applied too
    change: str
    by_config: bool = False


class Successors:
    """Finds what became of a rule: under its id, in its file, or as the same sensor elsewhere."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rules = rulebook.rules
        self._by_path = {rule.path: rule for rule in rulebook.rules}
        self.unreadable = {problem.path for problem in rulebook.problems if problem.unreadable or problem.disables}

    def of(self, old: Rule) -> Rule | None:
        in_place = self._by_path.get(old.path)
        if in_place and in_place.id == old.id:
            return in_place
        same_id = min(self._by_id.get(old.id, ()), key=lambda rule: rule.root != old.root, default=None)
        return same_id or in_place or (self._by_matcher.get(repr(matcher_of(old.sensor))) if old.sensor else None)

    @cached_property
    def _by_id(self) -> dict[str, list[Rule]]:
        by_id: dict[str, list[Rule]] = {}
        for rule in self._rules:
            by_id.setdefault(rule.id, []).append(rule)
        return by_id

    @cached_property
    def _by_matcher(self) -> dict[str, Rule]:
        return {repr(matcher_of(rule.sensor)): rule for rule in reversed(self._rules) if rule.sensor}


def weakened(
    before: Rulebook, after: Rulebook, after_files: Files, spares_more: Callable[[Sensor, Sensor], bool]
) -> Iterator[Weakened]:
    """The weakenings by an edit to a memory or to the configuration. `scope_moves` has those by moving code.

    `spares_more` says whether a new fix or good example has a spelling that is then left alone.
    """
    successors = Successors(after)
    for old in before.rules:
        if not (old.blocks and old.is_active(after_files.now)) or (new := successors.of(old)) == old:
            continue
        earlier = old._replace(superseded=True)
        if new is None or new.sensor is None or new.sensor.severity == "review":
            corrupt = (new or old).path in successors.unreadable
            yield Weakened(earlier, "corrupted" if corrupt else "sensor removed" if new else "deleted")
        elif change := _sensor_change(old, new, after_files):
            yield Weakened(earlier, change)
        elif old.sensor and spares_more(old.sensor, new.sensor):
            yield Weakened(earlier, "a spelling that its fix or a good example has is now left alone")
        elif change := _config_change(old, new, after_files):
            yield Weakened(earlier, change, by_config=True)


def _sensor_change(old: Rule, new: Rule, after_files: Files) -> str | None:
    assert old.sensor and new.sensor
    if new.retired_by:
        return f"retired by {new.retired_by}"
    if new.expires_on and new.expires_on < (old.expires_on or "never"):
        return f"set to expire on {new.expires_on[:10]}"
    if not new.blocks:
        return f"demoted to {new.sensor.severity}"
    if altered := weakened_key(old.sensor, new.sensor):
        return altered
    lost = lost_entry(old.scope, new.scope, after_files)
    return None if lost is None else f"scope narrowed: {lost or 'everything'} is no longer covered in full"


def _config_change(old: Rule, new: Rule, after_files: Files) -> str | None:
    if old.excluded != new.excluded and (lost := lost_entry(old.reach, new.reach, after_files)) is not None:
        return f"{lost} is now excluded"
    if old.sensor and old.sensor.is_command and old.gate.run_commands and not new.gate.run_commands:
        return "command sensors turned off"
    for key in ("weakening", "unrunnable"):
        before, after = getattr(old.gate, key), getattr(new.gate, key)
        if _STRICTNESS.index(after) < _STRICTNESS.index(before):
            return f"`{key}` lowered to {after or 'its default'}"
    return None


def lost_entry(old: Scope, new: Scope, after_files: Files) -> str | None:
    """An entry that shows where `new` covers less than `old`. Dropping one that names no file is a repair."""
    if old == new:
        return None
    for entry in (*(e for e in new.exclude if e not in old.exclude), *(e for e in old.include if e not in new.include)):
        real = list(after_files.index.matching(entry))
        # An exclusion that follows its files to their new name excludes nothing more.
        sources = [after_files.renames.get(path, "") for path in real] if entry in new.exclude else []
        if sources and all(source and matches_any(old.exclude, source) for source in sources):
            continue
        imagined = witnesses(entry) if entry not in real and (real or entry in new.exclude) else []
        if any(old.covers(path) and not new.covers(path) for path in (*real, *imagined)):
            return entry
    return None
