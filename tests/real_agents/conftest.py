"""These tests run the agents' own programs, so they start only through `make test-agents`, without a network."""

import shutil
import socket
from pathlib import Path

import pytest

from support.real_agents import PROGRAMS
from support.scripted_model import ScriptedModel

PACKAGES = Path(__file__).with_name("programs") / "node_modules"


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A folder for PATH, with Node and the installed copy of each agent."""
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], "agents run only where there is no network: use `make test-agents`"
    folder = tmp_path_factory.mktemp("programs")
    locations = {name: PACKAGES / ".bin" / name for name in ("codex", "gemini", "copilot")}
    # No install script is run, and these two would get their links from one.
    locations["claude"] = min(PACKAGES.glob("@anthropic-ai/claude-code-*/claude"))
    locations["cline"] = PACKAGES / "cline/bin/cline"
    for name, location in {**locations, "node": Path(shutil.which("node"))}.items():
        (folder / name).symlink_to(location.resolve(strict=True))
    return folder


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def agent(request, project, model, tmp_path, programs):
    """The program that the test is parametrized with, in a project with a lesson on code and one on commands."""
    project.lesson("no-eval", r"\beval\(", body="**Why:** a customer's note ran as code.")
    project.lesson("use-uv", r"pip install\b", kind="invocation", body="**Instead, use:** `uv add`")
    project.commit({"src/a.py": "x = 1\n", ".ai/project-context.md": "The project ships parcels.\n"})
    return PROGRAMS[request.param](project, model, tmp_path, programs)
