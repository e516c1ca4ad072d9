"""The runner does its own work while a worker does, and that changes no answer."""

import pytest

from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.engine.kinds import KINDS
from hive_lsp.core.memory.model import Sensor
from hive_lsp.repo.worker import pool
from hive_lsp.repo.worker.runner import run_jobs


def job_for(text, *patterns):
    sensors = [Sensor(kind="ast", pattern=pattern) for pattern in patterns]
    return Job("a.py", text, [Probe(s, "python", file_need=KINDS["ast"].required_literals(s)[0]) for s in sensors])


def test_plain_aliased_and_hopeless_probes_each_keep_their_place():
    text = "from os import system as run\nimport yaml, queue\nrun(a)\nyaml.load(b)\nrows.take(c)\n"
    job = job_for(text, "os.system($A)", "queue.take($A)", "yaml.load($A)")
    [results] = run_jobs([job])
    assert [[hit.text for hit in hits] for hits in results] == [["run(a)"], [], ["yaml.load(b)"]]


def test_a_chore_is_done_once_while_the_worker_runs():
    done = []
    with pool.meanwhile(lambda: done.append("chore") or len(done)) as result:
        run_jobs([job_for("f(1)", "f($A)"), job_for("f(2)", "f($A)")])
        assert done == ["chore"]
    assert result() == 1


def test_a_chore_that_fails_is_not_taken_for_a_crash_of_the_worker():
    with pool.meanwhile(lambda: int("x")) as result:
        [[hits]] = run_jobs([job_for("f(1)", "f($A)")])
    assert [hit.text for hit in hits] == ["f(1)"]
    with pytest.raises(ValueError, match="invalid literal"):
        result()
