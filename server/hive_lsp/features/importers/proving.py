"""Tries the sensors of an importer's drafts, and keeps those that hold."""

from collections.abc import Sequence

from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.text.terminal import plural
from hive_lsp.features.importers.formats.model import Draft, Harvest, Note, refuse
from hive_lsp.features.lessons.examples import ExampleResult, run_examples, sensor_in_scope
from hive_lsp.features.sensors.defaults import sparing_comments
from hive_lsp.features.sensors.matches import matches_of
from hive_lsp.features.sensors.proof import advised_code
from hive_lsp.repo.git import Repo
from hive_lsp.repo.worker.runner import find_faults

# Each rule of these stands alone, so one that is faulty costs only itself.
RULE_SETS = ("ast-grep", "semgrep")
# A team wrote these checks and runs them, so they need no evidence from us.
_WRITTEN_BY_THE_TEAM = (*RULE_SETS, "memrepo")
_MISSES_ITS_TESTS = "as a sensor it would fire on none of its own test cases"
_QUOTED = 60


def proven(kind: str, harvest: Harvest) -> Harvest:
    """The harvest, without the sensors that cannot run or that fail their examples, and with notes that say so."""
    sensors = {n: sensor for n, draft in enumerate(harvest.drafts) if (sensor := sensor_in_scope(draft.memory))}
    found = dict(zip(sensors, find_faults(list(sensors.values())), strict=True))
    drafts: list[Draft] = []
    skipped, remarks, faults = list(harvest.skipped), list(harvest.remarks), list(harvest.faults)
    for number, draft in enumerate(harvest.drafts):
        memory, fault = draft.memory, found.get(number)
        name = memory.id or memory.title
        if not memory.sensor:
            drafts.append(draft)
            continue
        if fault and fault.key != "fix" and kind in _WRITTEN_BY_THE_TEAM:
            # Semgrep's rule is sound, and what fails is our translation of it.
            notes = skipped if kind == "semgrep" else faults
            notes.append(Note(name, f"{draft.source}: {name}: {fault.message}"))
            continue
        if fault and fault.key == "fix":
            memory = memory._replace(sensor=memory.sensor._replace(fix=None))
            remarks.append(Note(name, fault.message))
        sensor, remark = _judged(kind, memory, _trials(kind, memory, sensors[number]))
        # A memrepo's `grep` has only the example that we made up for it, which cannot show what it is about.
        if sensor and kind != "memrepo":
            sensor = sparing_comments(sensor)
        if kind == "semgrep" and not sensor:
            skipped.append(Note(name, _MISSES_ITS_TESTS))
            continue
        if remark:
            remarks.append(Note(name, remark))
        drafts.append(draft._replace(memory=memory._replace(sensor=sensor)))
    if kind not in RULE_SETS or not drafts:
        refuse([fault.reason for fault in faults])
    return Harvest(drafts, [*skipped, *faults], tuple(remarks))


def with_match_counts(repo: Repo, kind: str, harvest: Harvest) -> tuple[Harvest, dict[str, int]]:
    """Runs the guessed sensors on today's code, and drops those that it belies. The counts are by each draft's key."""
    if kind in _WRITTEN_BY_THE_TEAM:
        return harvest, {}
    stand_ins = [draft.memory._replace(id=f"draft-{n}", path=f"{n}.md") for n, draft in enumerate(harvest.drafts)]
    found = matches_of(repo, stand_ins)
    drafts, remarks, counts = [], list(harvest.remarks), {}
    for draft, stand_in in zip(harvest.drafts, stand_ins, strict=True):
        count = len(found.get(stand_in.path, ()))
        if draft.most_matches is not None and count > draft.most_matches:
            draft = draft._replace(memory=draft.memory._replace(sensor=None))
            reason = f"its sensor is left out: it matches {count:,} times, so the rule must mean something narrower"
            remarks.append(Note(draft.memory.title, reason))
        elif stand_in.path in found:
            counts[draft.key] = count
        drafts.append(draft)
    return harvest._replace(drafts=drafts, remarks=tuple(remarks)), counts


def _trials(kind: str, memory: Memory, sensor: Sensor) -> list[ExampleResult]:
    """As in any proof, a guess must also be silent on the code that its lesson recommends."""
    is_advised_on = kind == "notes" and text_kind_of(sensor)
    advised = tuple(advised_code(sensor, memory.body)) if is_advised_on else ()
    return run_examples(sensor._replace(examples_good=sensor.examples_good + advised))


def _judged(kind: str, memory: Memory, results: Sequence[ExampleResult]) -> tuple[Sensor | None, str]:
    """The sensor to keep, and what to say. A guess must pass every example; a team's rule must not be blind."""
    assert memory.sensor
    is_guess = kind not in _WRITTEN_BY_THE_TEAM
    fired = [result.passed for result in results if result.side == "bad"]
    failed = [result for result in results if not result.passed]
    if is_guess and not fired:
        return None, "its sensor is left out, because it has no bad example"
    if failed and (is_guess or (fired and not any(fired))):
        cause = failed[0].cause or f"it is {failed[0].outcome} on its own {failed[0].side} example"
        return None, f"its sensor is left out, because {cause}"
    if is_guess:
        return memory.sensor._replace(severity="warn"), ""
    return _without_failures(memory.sensor, failed, is_translated=kind == "semgrep")


def _without_failures(sensor: Sensor, failed: Sequence[ExampleResult], *, is_translated: bool) -> tuple[Sensor, str]:
    """The gate refuses a new block sensor that fails an example, so such examples are named and not stored."""
    if not failed:
        return sensor, ""
    missed, flagged = ([result.text for result in failed if result.side == side] for side in ("bad", "good"))
    counts = [
        f"{verb} {len(wrong)} of its {plural(len(examples), f'{side} example')}"
        for verb, wrong, side, examples in (
            ("misses", missed, "bad", sensor.examples_bad),
            ("fires on", flagged, "good", sensor.examples_good),
        )
        if wrong
    ]
    last_line = shorten(failed[0].text.strip().rpartition("\n")[2].strip(), _QUOTED)
    remark = f"it {' and '.join(counts)}, which are left out; the first ends in `{last_line}`"
    if flagged and is_translated and sensor.severity == "block":
        sensor, remark = sensor._replace(severity="warn"), f"{remark}. So it only warns"
    kept = sensor._replace(
        examples_bad=tuple(code for code in sensor.examples_bad if code not in missed),
        examples_good=tuple(code for code in sensor.examples_good if code not in flagged),
    )
    return kept, remark
