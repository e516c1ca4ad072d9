"""Drafts from the commands that failed in a session, and later passed."""

import json

import pytest

from hive_lsp.features.agents.hooks.app import respond
from hive_lsp.features.lessons.lookup import load_memories
from support.agents import Agent

NO_MODULE = "Traceback:\n    raise error\nE   ModuleNotFoundError: No module named 'shop'\n1 error in 0.1s"
RED = "def test_total():\n>   assert total() == 3\nE   assert 2 == 3\nFAILED tests/test_a.py::test_total\n1 failed"
KEY_ERROR = "  'It cannot be missing'\n>  assert env['DB']\nE   KeyError: 'DB'\nFAILED a.py::test_a - KeyError: 'D..."
SOURCE = "import yaml\n\n\ndef read(text):\n    return yaml.{}(text)\n"


class Shell:
    """Sends Claude's payloads to the hook, in this process."""

    def __init__(self, project, session="one"):
        self.project, self.agent = project, Agent(project, session=session)

    def send(self, *arguments, **fields):
        answer, notice = respond(json.dumps(self.agent.payload(*arguments) | fields).encode())
        assert "checked nothing" not in notice and "could not" not in notice
        return answer

    def play(self, *steps):
        """A step is a command that passes, a command with the output of its failure, or files to write."""
        self.send("prompt")
        for step in steps:
            if isinstance(step, dict):
                self.project.write(step)
            elif isinstance(step, str):
                self.send("after", "Bash", {"command": step}, tool_response={"stdout": "ok", "stderr": ""})
            else:
                failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{step[1]}"}
                self.send("after", "Bash", {"command": step[0]}, **failure)
        self.last_answer = self.send("stop")
        return drafts_in(self.project)


def drafts_in(project):
    return [memory for memory in load_memories(project.root)[0] if memory.scope == "personal"]


@pytest.fixture
def shell(project):
    project.commit({".ai/project-context.md": "", "app.py": "x = 1\n", "web/package.json": "{}", "setup.cfg": ""})
    return Shell(project)


def test_a_draft_has_the_command_the_error_and_what_changed(shell, project):
    [draft] = shell.play(("pytest -q", NO_MODULE), "ls src", "PYTHONPATH=src pytest -q")
    assert draft.title == "`pytest -q` failed: ModuleNotFoundError: No module named 'shop'"
    assert (draft.status, draft.sensor) == ("proposed", None)
    assert "**What changed:** the command.\n\n**Instead, use:**\n\n```sh\nPYTHONPATH=src pytest -q\n```" in draft.body
    assert draft.path in shell.last_answer["systemMessage"] and "decision" not in shell.last_answer
    assert project.git("status", "--short") == ""
    assert draft.id in project.run("memory", "list", "--pending").stdout
    assert "ModuleNotFoundError" not in project.run("briefing", "--task", "pytest ModuleNotFoundError shop").stdout


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ([("python app.py", "sh: python: command not found"), "python3 app.py"], "python3 app.py"),
        ([("npm install", "npm error ERESOLVE unable to resolve"), "npm install --legacy-peer-deps"], "--legacy-peer"),
        ([("npm test", "Error: use pnpm"), "pnpm run test"], "pnpm run test"),
        ([("npm test", "npm error ENOENT: no such file package.json"), "cd web && npm test"], "it ran in `web`"),
        ([("pytest --cov", "error: unrecognized arguments: --cov"), "pytest"], "the command"),
        ([("pytest", "Error: connection refused"), "docker compose up -d", "ruff check", "pytest -q"], "up -d\npytest"),
        ([("pytest", KEY_ERROR), "DB=x uv run --extra db pytest"], "failed:** `KeyError: 'DB'`"),
        ([("./run.sh", "Permission denied"), "chmod +x run.sh", "./run.sh"], "chmod +x run.sh\n./run.sh"),
        ([("make docs", "LOCALE is wrong"), "export LOCALE=C; make docs"], "`LOCALE is wrong`"),
        ([("pytest", NO_MODULE), {"setup.cfg": "[tool:pytest]\n"}, "pytest"], "edited `setup.cfg`"),
        ([("python app.py", "KeyError: 'port'"), {"app.py": "x = 2\n"}, "python app.py"], "edited `app.py`"),
        ([("pytest", NO_MODULE), ("uv run pytest", RED), {"app.py": "x = 2\n"}, "uv run pytest"], "No module named"),
    ],
)
def test_what_mended_a_failure_is_told(shell, steps, told):
    [draft] = shell.play(*steps)
    assert told in draft.body


@pytest.mark.parametrize(
    "steps",
    [
        [("pytets", "pytets: command not found"), "pytest"],
        [("npm run biuld", 'npm error Missing script: "biuld"'), "npm run build"],
        [("cargo build --relase", "error: unexpected argument '--relase'"), "cargo build --release"],
        [("pytest test/a.py", "ERROR: file not found: test/a.py"), "mkdir out", "pytest tests/a.py"],
        [("grep -r total src", ""), "grep -ri total src"],
        [("cd src && rg total | head", "rg: no such file"), "rg total"],
        [("pytest", RED), {"app.py": "x = 2\n"}, "git add -A", "pytest"],
        [("pytest", RED), {"tests/expected.json": "3"}, "python -m pytest -x"],
        [("pytest", RED), "pytest -k 'not total'"],
        [("pytest", NO_MODULE), "mkdir shop", {"shop/__init__.py": "y = 1\n"}, "pytest"],
        [("npx tsc", "a.ts:1: error TS2304: Cannot find name 'y'"), {"a.ts": "let y;\n"}, "npx tsc --noEmit"],
        [{"new.py": "y\n"}, ("python new.py", "NameError: name 'y'"), {"new.py": "y = 1\n"}, "python new.py"],
        [("npm ci", "npm error network timeout"), "sleep 5", "timeout 600 npm ci"],
        [("npm ci", "npm error EACCES: permission denied"), "sudo npm ci"],
        [("git commit -m x", "error: a hook failed"), "git commit -m x -n"],
        [("pytest", "pytest: command not found"), "pip install pytest", "npm test"],
        [("python -c 'import shop'", NO_MODULE), "PYTHONPATH=src python -c 'import shop'"],
        ["PYTHONPATH=src pytest", ("pytest", NO_MODULE)],
    ],
)
def test_typos_searches_and_ordinary_red_then_green_are_no_lessons(shell, steps):
    assert shell.play(*steps) == []


def test_behind_a_pipe_the_output_decides(shell):
    for command in ("pytest 2>&1 | tail -5", "python -m pytest | tail -5"):
        shell.send("after", "Bash", {"command": command}, tool_response={"stdout": NO_MODULE})
    assert shell.play() == []
    [draft] = shell.play("uv run pytest | tail -5")
    assert "uv run pytest" in draft.body


def test_it_has_a_sensor_where_learn_has_evidence(shell, project):
    project.commit({"load.py": SOURCE.format("load")})
    error = "E   TypeError: load() missing 1 required positional argument: 'Loader'"
    [draft] = shell.play(("pytest", error), {"load.py": SOURCE.format("safe_load")}, "pytest")
    assert draft.anchor.paths == ("load.py",)
    project.write({"other.py": "import yaml\nyaml.load(body)\n"})
    report = project.check()
    assert [(f["memory"], f["severity"]) for f in report["findings"]] == [(draft.id, "warn")] and not report["blocked"]


def test_two_a_session_and_none_twice(shell, project):
    def recovery(name):
        return [(f"make {name}", f"Error: no {name} at 0x12"), f"MODE=dev make {name}"]

    assert len(shell.play(*recovery("a"), *recovery("a"))) == 1
    first, _ = shell.play(*recovery("b"), *recovery("c"))
    project.run("memory", "reject", first.id)
    drafts = Shell(project, "two").play(*recovery("a"), *recovery("b"), *recovery("c"))
    assert sorted(draft.title[:8] for draft in drafts) == ["`make a`", "`make b`", "`make c`"]


def test_no_secret_is_stored(shell, project, monkeypatch):
    monkeypatch.setenv("CARRIER_API_KEY", "zebra9crossing")
    error = "Error: cannot log in with zebra9crossing"
    assert shell.play(("make seed", error), "DB=postgres://me:s3cretword@db/x make seed")
    stored = [path.read_text() for folder in (".ai", ".git/hive-lsp/sessions") for path in files_in(project, folder)]
    assert not any("zebra9crossing" in text or "s3cretword" in text for text in stored)


def files_in(project, folder):
    return filter(lambda path: path.is_file(), (project.root / folder).rglob("*"))


def gemini(code, text):
    lines = ["<untrusted_context>", f"Output: {text}", *[f"Exit Code: {code}"] * code, "Process Group PGID: 3"]
    return {"tool_response": {"llmContent": "\n".join([*lines, "</untrusted_context>"]), "returnDisplay": text}}


def cline(code, text):
    report = {"query": "", "result": "[Command exited with code 1]\n" * code + text, "success": not code}
    return {"result": json.dumps([report])}


@pytest.mark.parametrize(
    ("dialect", "tool", "reported"),
    [
        ("codex", "Bash", lambda code, text: {"tool_response": text}),
        ("vscode", "run_in_terminal", lambda code, text: {"tool_response": text}),
        ("gemini", "run_shell_command", gemini),
        ("cline-cli", "run_commands", cline),
        ("cursor", "Shell", lambda code, text: {"tool_output": json.dumps({"exitCode": code, "stdout": text})}),
        ("copilot", "bash", lambda code, text: {"toolResult": {"textResultForLlm": f"{text}\n<exit code {code}>"}}),
    ],
)
def test_each_agents_results_are_read(shell, project, dialect, tool, reported):
    agent = Agent(project, dialect)
    for command, code, text in (("make a", 1, "MODE is not set"), ("MODE=dev make a", 0, "0 errors")):
        payload = agent.payload("after", tool, {"command": command})
        payload.get("postToolUse", payload).update(reported(code, text))
        respond(json.dumps(payload).encode())
    agent.send("stop")
    assert [draft.title for draft in drafts_in(project)] == ["`make a` failed: MODE is not set"]
