import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hive_lsp.core.agents.registry import AGENTS
from support.project import Project
from support.warm_start import forking

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
_GIT_CONFIG = "[user]\n\tname = Test\n\temail = test@example.test\n[maintenance]\n\tauto = false\n"


def pytest_collection_finish():
    """What is loaded by now stays, and every full collection would walk through it."""
    gc.freeze()


@pytest.fixture(scope="session")
def _homes(tmp_path_factory):
    """Apart from the tests' own folders, because pytest lists all of those to number the next."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def _isolated_user(_homes, monkeypatch):
    """No test sees the developer's git settings, hooks' variables, CI's variables or own configuration."""
    home = Path(tempfile.mkdtemp(dir=_homes))
    (home / ".gitconfig").write_text(_GIT_CONFIG)
    for name in list(os.environ):
        if name == "CI" or name.startswith(("GIT_", "GITHUB_", "GITLAB_", "CI_", "XDG_", "HIVE", "PRE_COMMIT")):
            monkeypatch.delenv(name)
    for agent in AGENTS.values():
        for name in filter(None, [agent.project_variable, agent.user and agent.user.variable]):
            monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture(scope="session")
def _warm_start():
    with forking():
        yield


@pytest.fixture
def project(tmp_path, _warm_start):
    return Project(tmp_path / "project")
