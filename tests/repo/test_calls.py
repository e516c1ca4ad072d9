"""A function that is handed to a worker runs there, and cannot hang or crash the caller."""

import operator
import os
import re
import sys

import pytest

from hive_lsp.features.learn import learn
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.worker import calls
from hive_lsp.repo.worker.calls import WorkerDied, call_in_worker


def test_the_function_runs_in_the_worker_and_its_callback_in_the_caller():
    assert call_in_worker(os.getpid) != os.getpid()
    assert call_in_worker(operator.call, os.getpid) == os.getpid()


@pytest.mark.parametrize("call", [(re.match, "(a+)+$", "a" * 60 + "b"), (os.abort,)])
def test_a_hang_or_a_crash_is_an_error_and_the_next_call_works(monkeypatch, call):
    with monkeypatch.context() as patch, pytest.raises(WorkerDied, match="crashed, or made no progress"):
        patch.setattr(calls, "DEADLINE", 0.5)
        call_in_worker(*call)
    assert call_in_worker(len, "abc") == 3


def test_an_error_on_either_side_reaches_the_caller():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        call_in_worker(divmod, 1, 0)
    with pytest.raises(ZeroDivisionError):
        call_in_worker(operator.call, lambda: 1 / 0)
    assert call_in_worker(len, "abc") == 3


def test_learning_parses_and_matches_nothing_in_the_calling_process(project, monkeypatch):
    project.commit({"a.py": "import yaml\nyaml.load(text)\n"})
    project.write({"a.py": "import yaml\nyaml.safe_load(text)\n"})
    for module in [module for name, module in sys.modules.items() if name.startswith("hive_lsp")]:
        for matcher in {"SgRoot", "Regex"} & vars(module).keys():
            monkeypatch.setattr(module, matcher, None)
    assert len(learn.lessons_of_fix(find_repo(project.root), (), None, learn.TimeLimit())) == 1
