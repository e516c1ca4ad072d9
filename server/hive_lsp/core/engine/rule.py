"""A memory, cut down to what a verdict needs."""

from typing import NamedTuple

from hive_lsp.core.engine.prefilter import RequiredLiterals
from hive_lsp.core.engine.scope import Scope
from hive_lsp.core.memory.config import Config, Gate
from hive_lsp.core.memory.model import Anchor, Problem, Sensor, has_expired, slug_of


class Fault(NamedTuple):
    """Why a sensor cannot run as written."""

    key: str
    message: str
    lasting: bool = True  # a worker's death may be the machine's fault, and is not cached


class Rule(NamedTuple):
    id: str
    path: str  # of the memory's file
    root: str = ""
    title: str = ""
    type: str = "gotcha"
    id_line: int = 1
    sensor_line: int = 1
    anchor: Anchor = Anchor()
    retired_by: str | None = None
    expires_on: str | None = None
    sensor: Sensor | None = None  # None too where a problem keeps it from running
    scope: Scope = Scope()
    is_broken_block: bool = False  # it is written as a block sensor, and a problem keeps that from running
    reason: str = ""
    instead: str = ""
    ast_grep_id: str | None = None  # an imported rule honours `ast-grep-ignore` comments under this name
    semgrep_id: str | None = None  # and `nosemgrep` comments under this one
    is_guess: bool = False  # an importer proposed it, so no agent is briefed on it yet
    is_proposed: bool = False  # no person has approved it, so its fixes are not applied in bulk
    file_need: RequiredLiterals = None
    match_need: RequiredLiterals = None
    # These depend on the configuration and on the change, not on the memory's file.
    gate: Gate = Gate()
    excluded: tuple[str, ...] = ()
    earlier_scopes: tuple[Scope, ...] = ()
    superseded: bool = False  # the change weakened this version, and it is applied all the same

    @property
    def slug(self) -> str:
        return slug_of(self.id)

    @property
    def blocks(self) -> bool:
        return self.sensor is not None and self.sensor.severity == "block"

    @property
    def reach(self) -> Scope:
        """The scope, less what the configuration excludes."""
        return Scope(self.scope.include, self.scope.exclude + self.excluded) if self.excluded else self.scope

    def is_active(self, now: str) -> bool:
        return not self.retired_by and not has_expired(self.expires_on, now)

    def covered(self, old_path: str) -> bool:
        """Whether a finding at this path counts on the before side."""
        return any(scope.covers(old_path) for scope in (self.reach, *self.earlier_scopes))


class Rulebook(NamedTuple):
    """Every memory of one tree, with or without a sensor."""

    rules: tuple[Rule, ...] = ()
    configs: tuple[Config, ...] = ()
    problems: tuple[Problem, ...] = ()
