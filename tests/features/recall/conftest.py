import json
from pathlib import Path

import pytest
from platformdirs import user_config_dir

from support.project import Project, memory


@pytest.fixture
def remember(project):
    """Writes a memory whose id is its slug."""

    def write(slug, body="", *, folder="team", **keys):
        project.write({f".ai/memories/{folder}/{slug}.md": memory(body, **keys)})

    return write


@pytest.fixture
def user_config():
    path = Path(user_config_dir("hive-lsp", appauthor=False, roaming=True), "config.toml")
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def vault(tmp_path, user_config):
    notes = Project(tmp_path / "notes", git=False)
    user_config.write_text(f"vaults = [{json.dumps(str(notes.root))}]\n")
    return notes
