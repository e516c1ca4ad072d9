"""Each test gets a committed copy of the example service, and an editor that runs the real server on it."""

import os
import shutil
from pathlib import Path

import pytest

from editors.vscode import vscode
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


@pytest.fixture
def not_installed(monkeypatch):
    folders = [folder for folder in os.get_exec_path() if not shutil.which("hive-lsp", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


@pytest.fixture
def code(service, installed, tmp_path):
    with vscode(service.root, tmp_path / "vscode") as editor:
        editor.see(".statusbar-item", "memories")
        yield editor
