"""Tells when a change makes a block sensor refuse less than it did."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from hive_lsp.core.engine.kinds import matcher_of, weakened_key
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scope import Scope, is_glob, matches, matches_any, witnesses


class Files(NamedTuple):
    """What is known of the after side's files."""

    files: Callable[[], Sequence[str]]  # listing them is slow, and seldom needed
    renames: Mapping[str, str]  # new path to old path
    now: str
    added: Sequence[str] = ()


class Weakened(NamedTuple):
    earlier: Rule  # as it is to be applied too
    change: str
    by_config: bool = False


class Successors:
    """Finds what became of a rule: under its id, in its file, or as the same sensor elsewhere."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rules = rulebook.rules
        self.by_path = {rule.path: rule for rule in rulebook.rules}
        self.unreadable = {problem.path for problem in rulebook.problems if problem.unreadable or problem.disables}

    def of(self, old: Rule) -> Rule | None:
        in_place = self.by_path.get(old.path)
        if in_place and in_place.id == old.id:
            return in_place
        same_id = sorted((rule for rule in self.rules if rule.id == old.id), key=lambda rule: rule.root != old.root)
        twins = (rule for rule in self.rules if old.sensor and matcher_of(rule.sensor) == matcher_of(old.sensor))
        return next(iter(same_id), None) or in_place or next(twins, None)


def weakened(before: Rulebook, after: Rulebook, after_files: Files) -> Iterator[Weakened]:
    successors = Successors(after)
    for old in before.rules:
        if not (old.blocks and old.is_active(after_files.now)):
            continue
        new = successors.of(old)
        followed = _followed(old, new, after_files)
        earlier = old._replace(scope=Scope(old.scope.include + tuple(followed), old.scope.exclude), superseded=True)
        if new is None or new.sensor is None or new.sensor.severity == "review":
            corrupt = (new or old).path in successors.unreadable
            yield Weakened(earlier, "corrupted" if corrupt else "sensor removed" if new else "deleted")
        elif change := _sensor_change(old, new, after_files):
            yield Weakened(earlier, change)
        elif followed:
            path = followed[0]
            move = f"{after_files.renames[path]} was renamed to {path}, out of the sensor's scope"
            yield Weakened(earlier, f"{move}; run `hive-lsp memory verify --update`, or add it to `sensor.paths`")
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
        if getattr(old.gate, key) == "block" != getattr(new.gate, key):
            return f"`{key}` lowered to warn"
    return None


def lost_entry(old: Scope, new: Scope, after_files: Files) -> str | None:
    """An entry that shows where `new` covers less than `old`. Dropping one that names no file is a repair."""
    if old == new:
        return None
    files = after_files.files()
    for entry in (*(e for e in new.exclude if e not in old.exclude), *(e for e in old.include if e not in new.include)):
        real = [path for path in files if matches(entry, path)]
        # An exclusion that follows its files to their new name excludes nothing more.
        sources = [after_files.renames.get(path, "") for path in real] if entry in new.exclude else []
        if sources and all(source and matches_any(old.exclude, source) for source in sources):
            continue
        imagined = witnesses(entry) if entry not in real and (real or entry in new.exclude) else []
        if any(old.covers(path) and not new.covers(path) for path in (*real, *imagined)):
            return entry
    return None


def _followed(old: Rule, new: Rule | None, after_files: Files) -> list[str]:
    """Files renamed out from under an entry that named them: the file itself, or a folder or glob that is now empty."""

    @cache
    def is_empty(entry: str) -> bool:
        return not any(matches(entry, path) for path in after_files.files())

    followed: list[str] = []
    entries: set[str] = set()
    for path, old_path in after_files.renames.items():
        if old.reach.covers(old_path) and not (new or old).scope.covers(path) and not old.scope.covers(path):
            naming = [entry for entry in old.scope.include if entry and matches(entry, old_path)]
            # Under a new name, as from `.js` to `.ts`, it is no longer the kind of file that a glob asks for.
            same_name = path.rpartition("/")[2] == old_path.rpartition("/")[2]
            could_follow = same_name or not any(is_glob(entry.removesuffix("/**")) for entry in naming)
            if old_path in naming or (naming and could_follow and all(map(is_empty, naming))):
                followed.append(path)
                entries.update(_entry_after(entry, old_path, path) for entry in naming if entry != old_path)
    beside = [path for path in after_files.added if path not in followed and matches_any(entries - {""}, path)]
    return followed + beside


def _entry_after(entry: str, old_path: str, path: str) -> str:
    """The entry, with the new name of its folder, so that a file added there is followed too."""
    folder = "/".join(takewhile(lambda part: not is_glob(part), entry.split("/")))
    inside = old_path[len(folder) :]
    return path.removesuffix(inside) + entry[len(folder) :] if folder and path.endswith(inside) else ""
