"""What a finished task leaves for a person: a ledger entry, or the lessons that its repairs teach."""

from itertools import pairwise

from hive_lsp.errors import UserError
from hive_lsp.features.agents.ledger import Breach, append_entry
from hive_lsp.features.learn.learn import TimeLimit, changed_files
from hive_lsp.features.learn.learner import Learner
from hive_lsp.features.learn.saving import save_lessons
from hive_lsp.features.run.record import CHECK, TaskRecord
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo import comparisons
from hive_lsp.repo.trees import Commit

_EVIDENCE = 1500
_LEARNING_SECONDS = 20
_MOST_LESSONS = 3


def escalate(setup: RunSetup, record: TaskRecord) -> TaskRecord:
    failed = record.failed
    output = f"\n$ {failed.command}\n{failed.output[-_EVIDENCE:]}" if failed else ""
    is_gate = failed and all(failed is not each.agent for each in record.rounds)
    rule = failed.name if failed and is_gate else "run"
    breaches = (failed and failed.breaches) or [Breach(rule, f"{record.reason}{output}")]
    attempts = [
        f"{each.agent.name}, at {each.commit[:12]}: {each.failed.failure if each.failed else 'passed'}"
        for each in record.rounds
    ]
    task = f"{record.task} (branch {record.branch})" if record.branch else record.task
    try:
        append_entry(setup.repo, agent=record.agent, breaches=breaches, attempts=attempts, task=task)
    except (UserError, OSError) as error:
        return record._replace(reason=f"{record.reason}; the drift ledger could not be written: {error}")
    return record


def propose_lessons(setup: RunSetup, record: TaskRecord) -> TaskRecord:
    """From each repair that turned a failing gate green, unless a lesson had already caught the mistake."""
    learner = Learner(Commit(setup.repo, record.rounds[-1].commit))
    ids: list[str] = []
    for before, after in pairwise(record.rounds):
        failed = before.failed
        if not failed or failed is before.agent or failed.name == CHECK:
            continue
        if any(gate.name == failed.name and not gate.failure for gate in after.gates):
            repair = comparisons.commits(setup.repo, [before.commit], after.commit)
            why = f"An agent wrote this, and the {failed.name} gate failed until it was repaired."
            try:
                lessons = learner.lessons_of(changed_files(repair), TimeLimit(_LEARNING_SECONDS).has_time)[
                    :_MOST_LESSONS
                ]
                ids += [new.memory.id for new in save_lessons(setup.repo, lessons, why=why) if new.state == "saved"]
            except (UserError, OSError) as error:
                record = record._replace(reason=f"no lesson could be saved from its repair: {error}")
    return record._replace(lessons=tuple(ids))
