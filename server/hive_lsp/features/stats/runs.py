"""The part of the page that shows each `run`: its tasks, their stages, and what each stage printed."""

import re
from collections import defaultdict
from collections.abc import Sequence

from hive_lsp.core.memory.prose import public, shorten
from hive_lsp.core.memory.secrets import redact
from hive_lsp.core.text.terminal import plural, safe
from hive_lsp.features.agents.ledger import PERSONAL_LESSON, personal_names
from hive_lsp.features.run.record import RunStep, TaskRecord, stored_records
from hive_lsp.features.stats.markup import Html, section, tag
from hive_lsp.repo.git import Repo

_RUNS_IN_VIEW = 5
_EVIDENCE = 2000
_LONGEST_TASK = 300
Personal = re.Pattern[str] | None  # matches the names of the personal lessons, which the page leaves out


def runs_section(repo: Repo) -> Html | None:
    runs: dict[str, list[TaskRecord]] = defaultdict(list)
    for record in stored_records(repo):
        runs[record.run].append(record)
    if not runs:
        return None
    personal = personal_names(repo)
    cards = [_run(records, personal) for records in reversed(runs.values())]
    shown, rest = cards[:_RUNS_IN_VIEW], cards[_RUNS_IN_VIEW:]
    earlier = tag("details", tag("summary", plural(len(rest), "earlier run")), *rest) if rest else ""
    method = "The runs of this clone, newest first. Open a stage for the end of what it printed."
    return section("Runs", tag("p", method, class_="quiet"), *shown, earlier)


def _run(records: Sequence[TaskRecord], personal: Personal) -> Html:
    tasks = [record for record in records if not record.planning]
    request = next((f": {record.task}" for record in records if record.planning), "")
    heading = f"{records[0].started_at[:16].replace('T', ' ')} UTC{shorten(_shown(request, personal), _LONGEST_TASK)}"
    counts = f"{sum(task.passed for task in tasks):,} of {plural(len(tasks), 'task')} passed"
    cards = (_task(record, personal) for record in records)
    return tag("article", tag("h3", heading), tag("p", counts, class_="quiet"), *cards, class_="run")


def _task(record: TaskRecord, personal: Personal) -> Html:
    title = "The whole" if record.planning else ": ".join(filter(None, [record.name, record.task]))
    facts = {
        "files": ", ".join(record.files),
        "after": ", ".join(record.depends_on),
        "branch": record.branch,
        "reason": record.reason,
    }
    stages = [_agent_stage(f"plan by {step.name}", step, personal) for step in record.planning]
    for each in record.rounds:
        job = "repair" if each.is_repair else "writing"
        stages.append(_agent_stage(f"{job} by {each.agent.name}", each.agent, personal))
        stages += [_stage(gate.name, gate, personal) for gate in each.gates]
    stages += [_stage(f"merged: {step.name}", step, personal) for step in record.merge]
    outcome = tag("span", record.outcome, class_=f"label {record.outcome}")
    details = " · ".join(f"{key}: {text}" for key, text in facts.items() if text)
    return tag(
        "div",
        tag("h4", shorten(_shown(title, personal), _LONGEST_TASK), outcome),
        tag("p", _shown(details, personal), class_="quiet"),
        tag("ol", *stages),
        class_="task",
    )


def _agent_stage(name: str, step: RunStep, personal: Personal) -> Html:
    """An agent may repeat its briefing, personal lessons included, so only how it ended is shown."""
    return _stage(name, step._replace(output=""), personal)


def _stage(name: str, step: RunStep, personal: Personal) -> Html:
    verdict = "failed" if step.failure else "passed"
    summary = (
        name,
        tag("span", verdict, class_=f"label {verdict}"),
        tag("span", f" {step.seconds:.1f} s", class_="quiet"),
    )
    names_personal = personal and personal.search(step.output)
    output = f"Left out, since it names {PERSONAL_LESSON}." if names_personal else step.output
    # Secrets are sought in more than is shown, since the cut may fall inside one.
    end = redact(public(output)[-4 * _EVIDENCE :])[-_EVIDENCE:].strip("\n")
    evidence = "\n".join(filter(None, [step.failure, end]))
    if not evidence:
        return tag("li", *summary)
    return tag("li", tag("details", tag("summary", *summary), tag("pre", _shown(evidence, personal))))


def _shown(text: str, personal: Personal) -> str:
    text = safe(redact(public(text)))
    return personal.sub(PERSONAL_LESSON, text) if personal else text
