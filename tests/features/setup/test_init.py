import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from support.gate import BAD, allowed, assert_guarded, attempt, files_of, init, script
from support.project import Project


def test_a_dry_run_a_second_run_and_uninstall(taught):
    taught.write({".gitlab-ci.yml": "stages: [build]\nbuild:\n  script: make"})
    before, home = files_of(taught), sorted(Path.home().rglob("*"))
    planned = taught.json("init", "--no-seed", "--dry-run", "--ci", "gitlab", cwd="src")["changes"]
    assert files_of(taught) == before
    assert taught.json("init", "--no-seed", "--ci", "gitlab")["changes"] == planned != []
    assert yaml.safe_load(taught.read(".gitlab-ci.yml"))["hive-lsp"]["stage"] == "build"
    assert "created .github/workflows/hive-lsp.yml" in init(taught, "--ci", "github")
    installed = files_of(taught)
    for service in ("github", "gitlab"):
        assert "nothing to change" in init(taught, "--ci", service)
    init(taught, "--uninstall", "--dry-run")
    assert files_of(taught) == installed
    init(taught, "--uninstall")
    assert files_of(taught) == before and sorted(Path.home().rglob("*")) == home


def test_personal_memories_stay_out_of_git_even_after_uninstall(project):
    init(project, "--no-hooks")
    assert not (project.root / ".git/hooks/pre-commit").exists()
    project.write({".ai/memories/personal/mine.md": "", ".ai/memories/team/ours.md": ""})
    init(project, "--uninstall")
    assert project.git("ls-files", "-o", "--exclude-standard").split() == [
        ".ai/.gitignore",
        ".ai/memories/team/ours.md",
    ]


def test_an_edited_workflow_is_neither_replaced_nor_removed(taught):
    init(taught, "--ci", "github")
    edited = taught.read(".github/workflows/hive-lsp.yml").replace("ubuntu-latest", "self-hosted")
    taught.write({".github/workflows/hive-lsp.yml": edited})
    init(taught, "--ci", "github")
    assert "stays" in init(taught, "--uninstall") and taught.read(".github/workflows/hive-lsp.yml") == edited


LOGGERS = {
    "shell": '#!/bin/bash\nset -eu\n{ echo "$(basename "$0") $#"; cat; } >> .git/log\nexec test ! -e veto',
    "python": f"#!{sys.executable}\nimport os, sys\nname = os.path.basename(sys.argv[0])\n"
    "open('.git/log', 'a').write(f'{name} {len(sys.argv) - 1}\\n{sys.stdin.read()}')\n"
    "sys.exit(os.path.exists('veto'))\n",
}


@pytest.mark.parametrize(("language", "linked"), [("shell", False), ("python", False), ("shell", True)])
def test_an_existing_hook_keeps_running_and_comes_back(taught, language, linked):
    for hook in ("pre-commit", "pre-push"):
        script(taught, "tools/hook" if linked else f".git/hooks/{hook}", LOGGERS[language])
        if linked:
            os.symlink("../../tools/hook", taught.root / ".git/hooks" / hook)
    before = files_of(taught)
    init(taught)
    assert "nothing to change" in init(taught)
    init(taught, "--uninstall")
    assert files_of(taught) == before
    init(taught)
    assert_guarded(taught)
    pushed = f"HEAD {taught.git('rev-parse', 'HEAD~')} refs/heads/main {'0' * 40}"
    assert taught.read(".git/log") == f"pre-commit 0\npre-push 2\n{pushed}\n"
    taught.stage({"veto": ""})
    assert not attempt(taught, "commit", "-m", "the other hook refuses this")[0]


def test_a_hook_that_was_switched_off_stays_off(taught):
    taught.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    init(taught)
    taught.stage()
    allowed(taught, "commit", "-m", "set up")


def test_a_hooks_path_in_the_work_tree_names_no_path_of_this_machine(taught):
    taught.git("config", "core.hooksPath", "tools/git hooks")
    init(taught)
    assert_guarded(taught)
    assert sys.prefix not in taught.read("tools/git hooks/pre-commit")


def test_nothing_is_written_outside_the_repository(taught, tmp_path):
    (tmp_path / "outside").mkdir()
    taught.git("config", "--global", "core.hooksPath", str(tmp_path / "outside"))
    assert "NOT installed" in init(taught, code=2)
    taught.git("config", "--global", "--unset", "core.hooksPath")
    os.symlink(tmp_path / "outside", taught.root / ".github")
    assert "outside the repository" in init(taught, "--ci", "github", code=2)
    assert os.listdir(tmp_path / "outside") == [] and not (taught.root / ".git/hooks/pre-commit").exists()


def test_a_folder_without_git(tmp_path):
    folder = Project(tmp_path / "plain", git=False)
    assert "not a git repository" in init(folder)
    folder.write({"a.py": BAD})
    assert folder.check()["files_checked"] == 1


def test_ci_installs_the_same_version_and_no_token_is_written(taught, tmp_path):
    origin = {"url": "https://me:secret@git.example.test/team/hive-lsp.git", "vcs_info": {"commit_id": "abc123"}}
    installed = Project(tmp_path / "site" / "hive_lsp-0.1.dist-info", git=False)
    installed.write({"METADATA": "Name: hive-lsp\n", "direct_url.json": json.dumps(origin)})
    taught.run("init", "--no-seed", "--ci", "gitlab", env={**os.environ, "PYTHONPATH": str(tmp_path / "site")})
    variables = yaml.safe_load(taught.read(".gitlab-ci.yml"))["hive-lsp"]["variables"]
    assert variables["HIVE_LSP_SOURCE"] == "git+https://git.example.test/team/hive-lsp.git@abc123"
