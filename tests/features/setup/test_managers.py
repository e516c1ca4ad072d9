"""The real pre-commit and lefthook. Husky needs Node, so its test is under tests/toolchains."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.gate import BAD, GOOD, assert_guarded, files_of, init, refused
from support.project import SOURCE_ROOT, Project

THEIR_HOOK = {"id": "theirs", "name": "theirs", "language": "system", "entry": "touch .git/theirs-ran"}
LEFTHOOK = {
    "lefthook.yml": "# ours\r\npre-commit:\r\n    commands:\r\n        theirs: {run: touch .git/theirs-ran}\r\n",
    ".lefthook.yaml": "source_dir: ci\npre-push:\n  scripts:\npre-commit:\n  jobs:\n    - run: touch .git/theirs-ran",
    "lefthook.toml": '[pre-commit.commands.theirs]\nrun = "touch .git/theirs-ran"\n',
}


@pytest.fixture(autouse=True)
def _tools_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def run(project, *command, **variables):
    return subprocess.run(command, cwd=project.root, env={**os.environ, **variables}, capture_output=True, text=True)


def install_pre_commit(project):
    assert run(project, "pre-commit", "install", "-t", "pre-commit", "-t", "pre-push").returncode == 0


@pytest.mark.parametrize("ours_first", [True, False])
def test_pre_commit_installed_before_or_after(taught, ours_first):
    taught.commit({".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": [THEIR_HOOK]}]})})
    for step in (init, install_pre_commit) if ours_first else (install_pre_commit, init):
        step(taught)
    assert "nothing to change" in init(taught)
    assert_guarded(taught)
    assert (taught.root / ".git/theirs-ran").exists()
    init(taught, "--uninstall")
    assert [path.name for path in (taught.root / ".git/hooks").iterdir() if "hive" in path.read_text()] == []


def test_the_shipped_hook_definitions(taught, tmp_path):
    """With the program from PATH, so that nothing is downloaded. tests/toolchains has pre-commit install it."""
    manifest = SOURCE_ROOT / ".pre-commit-hooks.yaml"
    assert run(taught, "pre-commit", "validate-manifest", str(manifest)).returncode == 0
    source = Project(tmp_path / "source")
    revision = source.commit({manifest.name: manifest.read_text()})
    hooks = [{"id": name, "language": "system"} for name in ("hive-lsp", "hive-lsp-push")]
    config = {"repos": [{"repo": str(source.root), "rev": revision, "hooks": hooks}]}
    taught.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    install_pre_commit(taught)
    assert "hooks/" not in init(taught)
    assert_guarded(taught)
    assert "error[no-pickle]" in run(taught, "pre-commit", "run", "--from-ref", "HEAD~", "--to-ref", "HEAD").stdout
    in_ci = run(taught, "pre-commit", "run", "--all-files", CI="true")
    assert in_ci.returncode == 1 and "only the last commit" in in_ci.stdout and "error[no-pickle]" in in_ci.stdout
    assert taught.json("stats")["memories"][0]["refusals"] == 2
    taught.git("remote", "set-url", "origin", str(Project(tmp_path / "empty").root))
    taught.git("update-ref", "-d", "refs/remotes/origin/main")
    refused(taught, "push", "origin", "main:with-the-root-commit")


@pytest.mark.parametrize("name", LEFTHOOK)
def test_lefthook(taught, name):
    taught.commit({name: LEFTHOOK[name]})
    assert run(taught, "lefthook", "install").returncode == 0
    before = files_of(taught)
    init(taught)
    assert "nothing to change" in init(taught)
    init(taught, "--uninstall")
    assert files_of(taught) == before
    init(taught)
    # Lefthook renews its hooks only if its configuration was saved in another second than at the last time.
    os.utime(taught.root / name, (1e9, 1e9))
    assert_guarded(taught)
    assert (taught.root / ".git/theirs-ran").exists() and "call_lefthook" in taught.read(".git/hooks/pre-push")
    # Lefthook would skip a command here, as the current branch has nothing to push.
    taught.git("switch", "-qc", "quiet", "--track", "origin/main")
    refused(taught, "push", "origin", "main")


def test_uninstall_keeps_what_was_added_under_our_key(taught):
    taught.write({"lefthook.yml": "colors: false\n"})
    init(taught)
    taught.write({"lefthook.yml": taught.read("lefthook.yml") + "  commands:\n    test: {run: make}\n"})
    init(taught, "--uninstall")
    assert taught.read("lefthook.yml") == "colors: false\npre-push:\n  commands:\n    test: {run: make}\n"


def test_a_configuration_that_cannot_be_edited_is_left_with_instructions(taught):
    text = '{"pre-commit": {"commands": {}}}\n'
    taught.stage({"lefthook.json": text, "src/a.py": BAD + GOOD})
    assert '"hive-lsp.sh"' in init(taught, code=2) and taught.read("lefthook.json") == text
    refused(taught, "commit", "-m", "git's own hook guards it meanwhile")
