"""Gives a lesson its sensor. One may block only once it is proven."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.kinds import KINDS, kind_of, matcher_of, text_kind_of
from hive_lsp.core.engine.scope import is_scanned, scope_of
from hive_lsp.core.memory import front_matter
from hive_lsp.core.memory.fields import Word, typed_rule
from hive_lsp.core.memory.model import SENSOR_KINDS, SEVERITIES, Memory, Sensor
from hive_lsp.core.memory.span import normalise
from hive_lsp.core.memory.writer import REMOVE, sensor_fields
from hive_lsp.errors import Refusal, UserError
from hive_lsp.features.lessons import lesson_paths
from hive_lsp.features.lessons.lookup import find_memory
from hive_lsp.features.lessons.permissions import Actor, permit, revise
from hive_lsp.features.lessons.save import memory_after
from hive_lsp.features.sensors.command_proof import prove_command
from hive_lsp.features.sensors.defaults import keyword_absent, sparing_comments
from hive_lsp.features.sensors.example_proof import prove_by_examples
from hive_lsp.features.sensors.proof import Objection, Proof, prove_pattern
from hive_lsp.features.sensors.secret_examples import without_secret_examples
from hive_lsp.repo import clock, disk
from hive_lsp.repo.git import Repo, commit_named
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress, find_faults

# As a regex, this could never match.
_METAVARIABLE = re.compile(r"(?<![\\\[])\$(?:\$\$|[A-Z_])")
_AS_GIVEN = ("pattern", "flags", "absent", "language", "command", "timeout_ms", "fix", "sibling", "message", "incident")
_CHANGE_KEYS = tuple(KINDS["change"].keys)
_ALWAYS_KEPT = ("message", "paths", "exclude", "incident")
_MOST_LISTED = 10


class Proposal(NamedTuple):
    """Without a pattern, rule, command or fix to learn from, it amends the sensor that the lesson has."""

    kind: str | None = None
    severity: str | None = None  # a new sensor: block
    pattern: str | None = None
    rule: Mapping[str, Any] | str | None = None  # ast-grep's; as text, in JSON or YAML
    command: str | None = None
    from_fix: str | None = None  # a commit, or empty for the uncommitted change
    flags: str | None = None
    absent: str | None = None
    skip: Sequence[str] | None = None  # None leaves it to the examples
    language: str | None = None
    imports: Sequence[str] | None = None  # an empty statement removes them
    exact: bool | None = None
    timeout_ms: int | None = None
    forbid: Sequence[str] | None = None
    sibling: str | None = None
    symbols: Sequence[str] | None = None
    unless: Sequence[str] | None = None  # these four start at the repository's root
    requires: Sequence[str] | None = None
    paths: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    message: str | None = None
    incident: str | None = None
    fix: str | None = None
    bad_examples: Sequence[str] = ()
    good_examples: Sequence[str] = ()
    red_ref: str | None = None
    accept_existing: bool = False


class ProposalResult(NamedTuple):
    memory: Memory  # as it is on disk now
    sensor: Sensor  # as it was proposed
    accepted: bool  # if not, nothing was written
    proof: Proof
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "memory": self.memory.id,
            "path": self.memory.path,
            "accepted": self.accepted,
            "severity": self.sensor.severity,
            "sensor": sensor_fields(self.sensor),
            **self.proof.to_json(),
            "notes": list(self.notes),
        }

    def require_accepted(self) -> "ProposalResult":
        """For a caller that reports a refusal as an error."""
        if self.accepted:
            return self
        reasons = [f"{objection.reason}. Next: {objection.next_step}." for objection in self.proof.objections]
        places = [found.place for found in self.proof.matches[:_MOST_LISTED]]
        raise Refusal(" ".join(["the sensor was not saved:", *reasons, *["It matches"] * bool(places), *places]))


def propose(
    repo: Repo, actor: Actor, name: str, proposal: Proposal, progress: Progress | None = None
) -> ProposalResult:
    """A `warn` sensor is saved whatever its proof shows. An agent's command is never run, so it cannot block."""
    memory = find_memory(repo, name)
    sensor, changed_for_you = _with_defaults(repo, memory, sensor_for(repo, memory, proposal), proposal)
    candidate = memory_after(repo, memory.path, _changes(memory.sensor, sensor), sensor_must_run=True)
    permit(repo, actor, memory, candidate)
    if blocked_before := _blocked_the_same(memory.sensor, sensor):
        proposal = proposal._replace(accept_existing=True)
    proof = _prove(repo, actor, candidate, proposal, progress)
    decisive = (o for o in proof.objections if sensor.severity == "block" or o.kind == "pending")
    if any(decisive):
        return ProposalResult(memory, candidate.sensor or sensor, False, proof, (*changed_for_you, *proof.notes))
    sensor, on_secrets = without_secret_examples(sensor, memory.sensor, sensor.paths or memory.anchor.paths)
    sensor = sensor._replace(red_proven=proof.red_proven)
    if sensor.severity == "block" and not blocked_before:
        sensor = sensor._replace(promoted_at=clock.now())
    with disk.write_lock(repo):
        current = find_memory(repo, memory.path)
        if current.sensor != memory.sensor:
            raise UserError(f"the sensor in {memory.path} was changed meanwhile; look at it, and try again")
        saved = revise(repo, actor, current, _changes(memory.sensor, sensor))
    notes = (*changed_for_you, *on_secrets, *proof.notes, *saved.notes, *_reach_notes(saved.memory))
    return ProposalResult(saved.memory, saved.memory.sensor or sensor, True, proof, notes)


def promote(
    repo: Repo,
    actor: Actor,
    name: str,
    severity: str = "block",
    *,
    accept_existing: bool = False,
    red_ref: str | None = None,
    progress: Progress | None = None,
) -> ProposalResult:
    """Changes the severity alone. Going down to `warn` needs no proof."""
    with disk.write_lock(repo):
        memory = find_memory(repo, name)
        if not memory.sensor:
            raise UserError(f"{memory.id} has no sensor; give it one with `hive-lsp sensors propose`")
        if severity == "warn":
            saved = revise(repo, actor, memory, {"sensor.severity": severity})
            return ProposalResult(saved.memory, memory.sensor._replace(severity="warn"), True, Proof(), saved.notes)
    proposal = Proposal(severity=severity, accept_existing=accept_existing, red_ref=red_ref)
    return propose(repo, actor, memory.path, proposal, progress)


def sensor_for(repo: Repo, memory: Memory, proposal: Proposal) -> Sensor:
    """The sensor that the proposal describes. One that cannot run as written is an error."""
    sensor = _base(repo, memory, proposal)
    given = {key: value for key in _AS_GIVEN if (value := getattr(proposal, key)) is not None}
    changes: dict[str, Any] = {k: v if v or k == "fix" else Sensor._field_defaults[k] for k, v in given.items()}
    for key in ("forbid", "symbols"):
        if (words := getattr(proposal, key)) is not None:
            changes[key] = tuple(words)
    for key in ("paths", "exclude", "unless", "requires"):
        if (typed := getattr(proposal, key)) is not None:
            changes[key] = lesson_paths.below(memory.root, lesson_paths.from_root(repo, typed))
    if proposal.skip is not None:
        changes["skip"] = tuple(entry for entry in proposal.skip if entry != "none")
    if proposal.imports is not None:
        changes["imports"] = tuple(filter(None, map(str.strip, proposal.imports)))
    if proposal.exact is not None:
        changes["exact"] = proposal.exact
    if proposal.rule:
        changes["rule"] = _rule(proposal.rule)
    sensor = sensor._replace(**changes)
    sensor = sensor._replace(
        kind=_choice("kind", proposal.kind or sensor.kind, SENSOR_KINDS),
        severity=_choice("severity", proposal.severity or sensor.severity, SEVERITIES),
        message=sensor.message.strip() or memory.title,
        examples_bad=_merged(sensor.examples_bad, proposal.bad_examples, proposal.good_examples),
        examples_good=_merged(sensor.examples_good, proposal.good_examples, proposal.bad_examples),
    )
    _check(sensor, proposal, memory)
    if proposal.red_ref:
        commit_named(repo, proposal.red_ref)
    return sensor


def _with_defaults(repo: Repo, memory: Memory, sensor: Sensor, proposal: Proposal) -> tuple[Sensor, list[str]]:
    """The sensor with what its examples show that it should have, and a note on each such change."""
    scoped = sensor._replace(paths=sensor.paths or memory.anchor.paths)
    scope = scope_of(memory.root, scoped.paths, sensor.exclude)
    files = [path for path in WorkTree(repo).files() if scope.covers(path) and is_scanned(path)]
    if (proposal.absent or proposal.fix or proposal.good_examples) and (form := keyword_absent(scoped, files)):
        return sensor._replace(absent=form), [f"`absent` is written as `{form}`, so that only that keyword excuses."]
    if not proposal.pattern or proposal.skip is not None:
        return sensor, []
    if memory.sensor and (memory.sensor.kind, memory.sensor.pattern) == (sensor.kind, sensor.pattern):
        return sensor._replace(skip=memory.sensor.skip), []
    if skip := sparing_comments(scoped, files).skip:
        return sensor._replace(skip=skip), ["It leaves comments alone; `--skip none` makes it read them too."]
    return sensor, []


def _base(repo: Repo, memory: Memory, proposal: Proposal) -> Sensor:
    """What the proposal is laid over. A new matcher keeps the scope and the message, and must pass the old examples."""
    old = memory.sensor
    if proposal.from_fix is not None:
        from hive_lsp.features.sensors.from_fix import sensor_from_fix

        if proposal.pattern or proposal.rule or proposal.command:
            raise UserError("--from-fix writes the pattern itself; give it without --pattern, --rule and --command")
        return sensor_from_fix(repo, memory, proposal.from_fix)._replace(severity="block")
    if not (proposal.pattern or proposal.rule or proposal.command):
        is_change = any(getattr(proposal, key) for key in _CHANGE_KEYS)
        if is_change and not (old and old.kind == "change"):
            new = Sensor(kind="change", severity="block")
            return new._replace(**{key: getattr(old, key) for key in _ALWAYS_KEPT}) if old else new
        if not old:
            options = "--pattern, --rule, --command or --from-fix, or for a change --forbid, --requires or --sibling"
            raise UserError(f"say what the sensor looks for, with {options}")
        return old
    has_ast_key = proposal.rule or proposal.language or proposal.imports or proposal.exact
    is_structural = has_ast_key or _METAVARIABLE.search(proposal.pattern or "")
    new = Sensor(kind="test" if proposal.command else "ast" if is_structural else "regex", severity="block")
    kept = [*_ALWAYS_KEPT]
    if not proposal.command and text_kind_of(old):
        kept += ["examples_bad", "examples_good"]
    elif proposal.command and old and old.command == proposal.command:
        kept += ["kind", "timeout_ms", "red_proven", "promoted_at"]
    return new._replace(**{key: getattr(old, key) for key in kept}) if old else new


def _merged(stored: Sequence[str], added: Sequence[str], other_side: Sequence[str]) -> tuple[str, ...]:
    kept = [example for example in stored if example not in other_side]
    return tuple(dict.fromkeys([*kept, *(normalise(example) for example in added if example.strip())]))


def _rule(given: Mapping[str, Any] | str) -> Mapping[str, Any]:
    try:
        rule = typed_rule(front_matter.read_yaml(given)[0]) if isinstance(given, str) else given
    except front_matter.FormatError as error:
        raise UserError(f"the rule is not valid JSON or YAML: {error}") from None
    if not isinstance(rule, Mapping) or not rule:
        raise UserError("""the rule must be a mapping, such as '{"kind": "call", "has": {"pattern": "eval"}}'""")
    return rule["rule"] if list(rule) == ["rule"] and isinstance(rule["rule"], Mapping) else rule


def _choice(key: str, given: str, allowed: tuple[Word, ...]) -> Word:
    if chosen := next((word for word in allowed if word == given.lower()), None):
        return chosen
    raise UserError(f"`{key}` must be one of {', '.join(allowed)}, not `{given}`")


def _check(sensor: Sensor, proposal: Proposal, memory: Memory) -> None:
    foreign = [key for kind in KINDS.values() for key in kind.keys if key not in kind_of(sensor).keys]
    foreign += ["bad_examples", "good_examples"] if sensor.is_command else ["red_ref"]
    if misplaced := next((key for key in foreign if getattr(proposal, key, None)), None):
        option = misplaced.removesuffix("_ms").replace("examples", "example").replace("_", "-")
        raise UserError(f"--{option} does not go with a sensor of the kind `{sensor.kind}`; drop it, or change --kind")
    if (sensor.is_command or text_kind_of(sensor)) and kind_of(sensor).missing(sensor):
        needed = "--command" if sensor.is_command else "--pattern, or else --rule with --kind ast"
        raise UserError(f"a sensor of the kind `{sensor.kind}` needs {needed}")
    if fault := find_faults([sensor._replace(paths=sensor.paths or memory.anchor.paths)])[0]:
        raise UserError(fault.message)


def _prove(repo: Repo, actor: Actor, memory: Memory, proposal: Proposal, progress: Progress | None) -> Proof:
    assert memory.sensor
    if text_kind_of(memory.sensor):
        return prove_pattern(repo, memory, proposal.accept_existing, progress)
    if not memory.sensor.is_command:
        return prove_by_examples(repo, memory, proposal.accept_existing)
    if actor == "agent":
        step = f"use the severity warn, and ask a person to run `hive-lsp sensors promote {memory.id} --red-ref REF`"
        return Proof((Objection("unproven", "an agent's command is not run, so it cannot be proven", step),))
    return prove_command(repo, memory, proposal.red_ref)


def _changes(old: Sensor | None, new: Sensor) -> dict[str, Any]:
    """Key by key, so that the comments beside the others stay."""
    before, after = sensor_fields(old) if old else {}, sensor_fields(new)
    changes = {f"sensor.{key}": value for key, value in after.items() if before.get(key) != value}
    return changes | {f"sensor.{key}": REMOVE for key in before if key not in after}


def _blocked_the_same(old: Sensor | None, new: Sensor) -> bool:
    """A new message or example does not ask for the existing matches to be accepted again."""
    if not old or old.severity != "block":
        return False
    return (matcher_of(old), old.paths, old.exclude) == (matcher_of(new), new.paths, new.exclude)


def _reach_notes(memory: Memory) -> list[str]:
    if not memory.is_active(clock.now()):
        return [
            f"The sensor stays off: the lesson {f'has the {memory.retired_by}' if memory.retired_by else 'expired'}."
        ]
    personal = f"Only you have this lesson; share it with `hive-lsp memory promote {memory.slug}`."
    return [personal] if memory.scope == "personal" else []
