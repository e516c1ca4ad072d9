"""Each test gets a committed copy of the example service, and an editor that runs the real server on it."""

import os
import shutil
from pathlib import Path

import pytest

from support.project import PROGRAM, SOURCE_ROOT, Project


@pytest.fixture
def service(tmp_path):
    shutil.copytree(SOURCE_ROOT / "memories-example", tmp_path / "parcels")
    project = Project(tmp_path / "parcels")
    project.commit()
    return project


@pytest.fixture
def installed(monkeypatch):
    """Puts the server on PATH, as pipx does."""
    folder = Path.home() / ".local/bin"
    folder.mkdir(parents=True)
    Path(folder, "hive-lsp").symlink_to(PROGRAM)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
