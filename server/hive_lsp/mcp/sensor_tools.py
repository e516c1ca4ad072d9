"""The tools that turn a lesson into a check. A docstring is what the model is told."""

from os.path import lexists
from typing import Annotated, Any, NamedTuple

from mcp.types import CallToolResult
from pydantic import Field

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.model import SENSOR_KINDS, SEVERITIES
from hive_lsp.errors import UserError
from hive_lsp.features.sensors.arm import Proposal, propose
from hive_lsp.features.sensors.scaffold_text import FRAMEWORKS, STYLES
from hive_lsp.mcp.common import MemoryName, Paths, ServedProject, answer, choice, without_empty

_MOST_PLACES = 20


class SensorTools(NamedTuple):
    project: ServedProject

    def propose_sensor(
        self,
        memory_id: MemoryName,
        kind: Annotated[str | None, choice(SENSOR_KINDS)] = None,
        pattern: Annotated[str | None, Field(description="A JavaScript regex, or for ast, f($$$ARGS)")] = None,
        absent: Annotated[str | None, Field(description="What makes a match right, such as timeout=$T")] = None,
        bad_example: Annotated[str | None, Field(description="Code that it must catch")] = None,
        good_example: Annotated[str | None, Field(description="Code that it must let pass")] = None,
        severity: Annotated[str | None, choice(SEVERITIES)] = None,
        message: str | None = None,
        fix: Annotated[str | None, Field(description="The text to put in place of a match")] = None,
        paths: Paths | None = None,
        rule: Annotated[dict[str, Any] | None, Field(description="An ast-grep rule")] = None,
        language: str | None = None,
        imports: Annotated[list[str] | None, Field(description="What names mean: import pandas as pd")] = None,
        exact: Annotated[bool | None, Field(description="For ast: match only as spelt")] = None,
        flags: str | None = None,
        skip: Annotated[list[str] | None, Field(description="For a regex: comments, strings")] = None,
        command: str | None = None,
        timeout_ms: int | None = None,
        red_ref: str | None = None,
        incident: str | None = None,
        forbid: Annotated[list[str] | None, Field(description="For change: any of add, edit, delete")] = None,
        unless: Annotated[list[str] | None, Field(description="Paths of which touching one lifts forbid")] = None,
        requires: Annotated[list[str] | None, Field(description="Paths that such a change must touch too")] = None,
        sibling: Annotated[str | None, Field(description="A file that each one needs, such as {stem}.pyi")] = None,
        symbols: Annotated[list[str] | None, Field(description="Narrows forbid and requires")] = None,
    ) -> CallToolResult:
        """Give a lesson a sensor that catches its mistake in new code. To block (the default) it must catch
        bad_example and be silent on today's code. You cannot weaken a block sensor, and a command of yours is saved
        only as warn and is not run. An example for the kind change reads `edit PATH, add PATH`."""
        proposal = Proposal(
            kind=kind,
            severity=severity,
            pattern=pattern,
            rule=rule,
            command=command,
            flags=flags,
            skip=skip,
            absent=absent,
            language=language,
            imports=imports,
            exact=exact,
            timeout_ms=timeout_ms,
            paths=self.project.paths(paths) if paths else None,
            message=message,
            incident=incident,
            fix=fix,
            bad_examples=[bad_example] if bad_example else (),
            good_examples=[good_example] if good_example else (),
            red_ref=red_ref,
            forbid=forbid,
            unless=self.project.paths(unless) if unless else None,
            requires=self.project.paths(requires) if requires else None,
            sibling=sibling,
            symbols=symbols,
        )
        armed = propose(self.project.repo, "agent", memory_id, proposal).require_accepted()
        matches = [finding.place for finding in armed.proof.matches]
        return answer(without_empty(_cut(armed.to_json() | {"matches": matches}, "matches"), "sensor"))

    def scaffold_test(
        self,
        memory_id: MemoryName,
        framework: Annotated[str | None, choice(FRAMEWORKS)] = None,
        style: Annotated[str, choice(STYLES)] = "example",
        reference: Annotated[str | None, Field(description="For differential: the module to compare with")] = None,
        red_ref: Annotated[str | None, Field(description="A commit from before the fix")] = None,
        out_path: str | None = None,
        write: bool = True,
    ) -> CallToolResult:
        """For a lesson that no pattern can catch, write a pending test for you to fill in. Gives the command with
        which a person then makes it the lesson's sensor."""
        from hive_lsp.features.sensors.scaffold import Request, scaffold, write_scaffold

        out = next(iter(self.project.paths([out_path or ""])), None)
        planned = scaffold(self.project.repo, memory_id, Request(framework, style, reference, red_ref, out))
        if write:
            if taken := next((t.path for t in planned.tests if lexists(self.project.repo.absolute(t.path))), None):
                raise UserError(f"{taken} exists already; edit it, or name another file with `out_path`")
            write_scaffold(self.project.repo, planned)
        return answer(without_empty(planned.to_json()) | {"written": write})

    def learn_from_fix(
        self,
        paths: Paths = (),
        commit: Annotated[str | None, Field(description="The fix; by default the uncommitted change")] = None,
        title: str = "",
        why: Annotated[str, Field(description="What the mistake caused")] = "",
        dry_run: bool = False,
    ) -> CallToolResult:
        """After fixing a bug, derive a lesson, a sensor and an automatic fix from the change itself, and list the
        other places that have the same mistake."""
        from hive_lsp.features.learn.learn import TimeLimit, lessons_of_fix, why_nothing
        from hive_lsp.features.learn.saving import save_lessons

        within = entries("", self.project.paths(paths))
        repo, limit, is_prompted = self.project.repo, TimeLimit(), bool(title.strip() or why.strip())
        lessons = lessons_of_fix(repo, within, commit or None, limit, is_prompted=is_prompted)
        learned = save_lessons(repo, lessons, commit=commit or None, title=title, why=why, dry_run=dry_run)
        found = [without_empty(_cut(_cut(one.to_json(), "others"), "fixed")) for one in learned]
        insist_with = None if is_prompted else "`why`"
        note = limit.notice or ("" if found else why_nothing(repo, within, commit or None, insist_with))
        return answer({"memories": found} | ({"notes": [note]} if note else {}))


def _cut(data: dict[str, Any], key: str) -> dict[str, Any]:
    places = data.get(key)
    if not isinstance(places, list) or len(places) <= _MOST_PLACES:
        return data
    return data | {key: places[:_MOST_PLACES], f"{key}_omitted": len(places) - _MOST_PLACES}
