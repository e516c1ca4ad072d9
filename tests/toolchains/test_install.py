"""Installs the program as the README says, and uses it far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.project import SOURCE_ROOT, Project

# Taken before the tests get a home folder of their own, which has no settings for pip or uv.
DEVELOPER = dict(os.environ)
FIRST_DAY = """
hive-lsp init -y
hive-lsp import pack flask
printf 'import yaml\\n\\n\\ndef read(text):\\n    return yaml.load(text)\\n' > config.py
git add -A && git commit -qm "Read the configuration"
sed -i.old 's/yaml.load/yaml.safe_load/' config.py && rm config.py.old
hive-lsp learn --title "Load YAML safely"
git add -A && git commit -qm "Load YAML safely"
hive-lsp sensors promote load-yaml-safely
echo 'yaml.load(other)' >> config.py
git commit -qam "Read another"
"""


def run(folder, command, env, code=0):
    done = subprocess.run(["sh", "-ec", command], cwd=folder, env=env, input="", capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """A folder with a repository of today's source, its wheel, and the two installers."""
    folder = tmp_path_factory.mktemp("shelf")
    source = Project(folder / "source")
    shutil.copytree(SOURCE_ROOT / "server", source.root / "server", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(SOURCE_ROOT / name, source.root)
    source.stage()
    source.git("-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "-qnm", "Source")
    run(folder, f"'{sys.executable}' -m venv installers && installers/bin/pip install -q pipx uv build", DEVELOPER)
    run(folder, "installers/bin/python -m build --outdir dist source", DEVELOPER)
    return folder


def test_the_wheel_holds_every_file_of_the_package(shelf):
    """`build` makes it from the source distribution, so that one is whole too."""
    package = shelf / "source/server"
    with zipfile.ZipFile(next(shelf.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("hive_lsp/")}
    assert packed == {path.relative_to(package).as_posix() for path in package.rglob("*") if path.is_file()}
    assert {"hive_lsp/core/syntax/queries/python.scm", "hive_lsp/pack/go/go-defer-in-loop.md"} <= packed


@pytest.mark.parametrize(
    "install",
    [
        "uv tool install --python '{python}' dist/*.whl",
        "pipx install --python '{python}' git+{url}",
    ],
    ids=["uv-wheel", "pipx-git"],
)
def test_an_installation_learns_refuses_and_says_how_to_add_an_extra(shelf, project, tmp_path, install):
    programs = str(tmp_path / "bin")
    places = {
        "PATH": os.pathsep.join([programs, str(shelf / "installers/bin"), os.defpath]),
        "UV_TOOL_DIR": str(tmp_path / "uv"),
        "PIPX_HOME": str(tmp_path / "pipx"),
        "PIPX_MAN_DIR": str(tmp_path / "man"),
        "UV_TOOL_BIN_DIR": programs,
        "PIPX_BIN_DIR": programs,
    }
    installer, user = {"UV_SYSTEM_CERTS": "1", **DEVELOPER, **places}, {**os.environ, **places}
    installer["PATH"] += os.pathsep + DEVELOPER["PATH"]
    run(shelf, install.format(python=sys.executable, url=(shelf / "source").as_uri()), installer)

    assert "error[load-yaml-safely]" in run(project.root, FIRST_DAY, user, code=1)
    lesson = json.loads(run(project.root, "hive-lsp memory get load-yaml-safely --json", user))
    assert lesson["anchor"]["symbols"] == ["read"]
    assert list(project.root.glob(".ai/memories/team/*flask-open-redirect.md"))

    assert "`semantic` extra; add it with: " in run(project.root, "hive-lsp memory search x --semantic", user, code=2)
    remedy = run(project.root, "hive-lsp mcp", user, code=2).partition("add it with: ")[2]
    assert remedy.split()[0] == install.split()[0]
    run(project.root, remedy, installer)
    run(project.root, "hive-lsp mcp", user)
