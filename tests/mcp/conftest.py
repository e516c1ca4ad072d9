"""The SDK takes seconds to import, so the tests share one server, and each gets a new repository in its folder."""

import os
import shutil
import subprocess

import pytest

from support.mcp_client import serving
from support.project import Project


@pytest.fixture(scope="session")
def _server(tmp_path_factory):
    root, home = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("agent-home")
    subprocess.run(["git", "init", "-q"], cwd=root, env={"PATH": os.environ["PATH"]}, check=True)
    with serving(root, HOME=str(home)) as agent:
        yield root, agent


@pytest.fixture
def project(_server):
    for entry in _server[0].iterdir():
        shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
    return Project(_server[0])


@pytest.fixture
def agent(_server, project):
    return _server[1]
