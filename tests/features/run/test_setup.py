import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hive_lsp.features.run.detect import detect_gates
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.trees import Commit

SCRIPTS = {"lint": "eslint .", "pretest": "tsc", "test": "vitest run", "start": "node ."}


@pytest.mark.parametrize(
    ("files", "gates"),
    [
        ({"pyproject.toml": "[tool.ruff]", "a/b/test_c.py": ""}, [("lint", "ruff check"), ("test", "pytest -q")]),
        ({"setup.cfg": "[flake8]"}, [("lint", "flake8")]),
        ({"tools/deep/test_c.py": ""}, []),
        (
            {"package.json": "\ufeff" + json.dumps({"scripts": SCRIPTS})},
            [("lint", "eslint ."), ("test", "(tsc) && (vitest run)")],
        ),
        ({"package.json": json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})}, []),
        ({"go.mod": ""}, [("lint", "go vet ./..."), ("build", "go build ./..."), ("test", "go test ./...")]),
        ({"Cargo.toml": ""}, [("build", "cargo build"), ("test", "cargo test")]),
    ],
)
def test_gates_are_detected(project, tmp_path, files, gates):
    commit = project.commit(files)
    assert detect_gates(Commit(find_repo(project.root), commit), "", str(tmp_path)) == gates


def test_detected_tests_run_on_the_agents_code(runner, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    runner.project.write({"tests/test_app.py": "import app\n\ndef test_value():\n    assert app.value == 22\n"})
    runner.configure(bot='[ $ROUND = 1 ] && echo "value = 3" > app.py || echo "value = 22" > app.py')
    task = runner.task()
    assert (task["outcome"], task["repairs"]) == ("passed", 1)
    assert "assert 3 == 22" in runner.prompt("bot", 2)


def test_ignored_dependencies_are_at_hand_and_an_editable_install_follows_the_worktree(runner):
    root = runner.project.root
    runner.project.write({".gitignore": ".venv/\nnode_modules/\n", "src/shop.py": "price = 1\n"})
    runner.project.write({"node_modules/left/index.js": ""})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    [packages] = root.glob(".venv/lib/*/site-packages")
    (packages / "shop.pth").write_text(f"{root / 'src'}\n")
    gate = "test -e node_modules/left/index.js && .venv/bin/python -c 'import shop; assert shop.price == 2'"
    runner.configure(f'max_repairs = 0\ngates = {{ test = "{gate}" }}', bot="echo 'price = 2' > src/shop.py")
    assert runner.task("--merge")["outcome"] == "merged"
    assert runner.project.git("show", "--name-only", "--format=") == "src/shop.py"
    assert (root / "node_modules/left/index.js").exists()


def test_tasks_come_from_a_file_as_people_save_it(runner):
    runner.configure(bot="touch a.txt")
    (runner.outside / "tasks.md").write_bytes("\ufeff# Today\r\n\r\n- Café  \r\n- [x] Done\r\n2. #7 too\r\n".encode())
    assert [task["task"] for task in runner.tasks("--file", runner.outside / "tasks.md")] == ["Café", "#7 too"]


def test_stats_count_passes_and_repairs_for_each_agent(runner):
    runner.configure('max_repairs = 1\ngates = { test = "grep -q 2 n" }', learner="echo $ROUND > n", dunce="touch n")
    runner.task("--agent", "learner")
    runner.task("--agent", "dunce")
    stats = runner.project.json("stats")["agents"]
    assert [(row["agent"], row["pass_rate"], row["repair_rounds"]) for row in stats] == [
        ("dunce", 0, 1),
        ("learner", 1, 1),
    ]
    assert "learner" in runner.project.run("stats").stdout


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("", ["Task", "--agent", "claud"], "claude"),
        ("", [" "], "give a task"),
        ("", ["Task", "--jobs", "0"], "1 or more"),
        ("[agents.a]\ncommand = ['no-such-agent']", ["Task"], "`no-such-agent`, which is not found"),
        ("[agents.a]\ncommand = ['true']\n[agents.b]\ncommand = ['true']", ["Task"], "say which agent"),
        ("[agents.a]\ncommand = ['true']\n[run]\ngate = {test = 'false'}", ["Task"], "unknown key `run.gate`"),
    ],
)
def test_a_run_that_cannot_start_says_why(runner, config, arguments, message):
    runner.project.commit({".ai/hive-lsp.toml": config})
    done = runner.project.run("run", *arguments)
    assert done.returncode == 2 and message in done.stderr
    assert runner.project.git("branch") == "* main"


def test_an_uncommitted_agent_is_not_run(runner):
    runner.project.write({".ai/hive-lsp.toml": "[agents.a]\ncommand = ['true']"})
    done = runner.project.run("run", "Task", "--agent", "a")
    assert done.returncode == 2 and "until they are committed" in done.stderr
