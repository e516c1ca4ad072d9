import os

import pytest
from hypothesis import HealthCheck, settings

from hive_lsp.core.agents.registry import AGENTS
from support.project import Project
from support.warm_start import forking

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated_user(tmp_path_factory, monkeypatch):
    """No test sees the developer's git settings, hooks' variables, CI's variables or own configuration."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\n\tname = Test\n\temail = test@example.test\n")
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
