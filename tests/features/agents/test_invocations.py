"""Lessons about commands, and the ways round the gate that are denied without one."""

import json

import pytest

from hive_lsp.core.syntax.shell import commands_in
from hive_lsp.features.agents.bypasses import bypass_in
from hive_lsp.features.agents.hooks.app import respond
from support.agents import Agent, context, denial

FORCED = [
    "git push --force",
    "cd x && git push origin main --force; echo done",
    "A=1 B='c d' git push --force",
    "env -i -u HOME A=1 sudo -u deploy -E /usr/bin/git -C x -c a=b --no-pager push --force",
    "bash -euo pipefail -lc 'cd x; sh -c \"git push --force\"'",
    "env -S 'git push' --force",
    "echo $(git push --force) | cat",
    "if true; then (time timeout -s KILL 5 git push '--force'); fi",
    "for r in a b; do\r\n git push $r \\\n --force\ndone",
    "ls | xargs -I{} git push {} --force",
    "true && git push > log 2>&1 --force",
    "bash <<'EOF'\ngit push --force\nEOF",
    "eval 'git push' --force",
    'g\\it "push" --for"ce"',
]
HARMLESS = [
    "echo 'git push --force'",
    "echo git push --force",
    "git push --force-with-lease",
    "git push && rm --force a",
    'git commit -m "never git push --force"',
    "# git push --force",
    "cat > notes.md <<'EOF'\ngit push --force\n$(git push --force)\nEOF",
    "grep -rn 'git push --force' docs",
    "sh deploy.sh 'git push --force'",
    "command -v git push --force",
    "uv pip install x",
    "git push 'unclosed",
    "",
]


@pytest.fixture
def taught(guarded):
    body = "**Why:** it lost a day's work.\n\n**Instead, use:** `--force-with-lease`"
    guarded.lesson("no-force", r"git push\b.* --force(?!-)", kind="invocation", body=body)
    guarded.lesson("use-uv", r"pip3? install", kind="invocation", absent="--dry-run")
    return guarded


def answer_to(project, command, **fields):
    payload = Agent(project).payload("before", "Bash", {"command": command}) | fields
    return respond(json.dumps(payload).encode())[0]


def test_each_simple_command_is_matched_from_its_start(taught):
    assert [line for line in FORCED if "error[no-force]" not in denial(answer_to(taught, line))] == []
    assert [line for line in [*HARMLESS, "pip install --dry-run x"] if answer_to(taught, line)] == []
    told = denial(answer_to(taught, "sudo pip install x && git push --force"))
    assert all(part in told for part in ("error[use-uv]", "command: git push --force", "a day's work", "with-lease"))


@pytest.mark.parametrize(
    ("dialect", "tool", "arguments"),
    [
        ("codex", "Bash", {"command": ["bash", "-lc", "git push --force"]}),
        ("gemini", "run_shell_command", {"command": "git push --force"}),
        ("cursor", "Shell", {"command": "git push --force"}),
        ("copilot", "bash", {"command": "git push --force"}),
        ("vscode", "run_in_terminal", {"command": "git push --force"}),
        ("cline", "execute_command", {"command": "git push --force"}),
        ("cline-cli", "run_commands", {"commands": '["ls", {"command": "git", "args": ["push", "--force"]}]'}),
    ],
)
def test_every_shell_tool_is_judged(taught, dialect, tool, arguments):
    assert "error[no-force]" in json.dumps(Agent(taught, dialect).send("before", tool, arguments))


def test_warnings_options_folders_and_retired_lessons(guarded):
    guarded.lesson("cache", "--no-cache", kind="invocation", severity="warn")
    guarded.lesson("old", "make", kind="invocation", front={"status": "deprecated"})
    guarded.lesson("pnpm", "npm ", kind="invocation", folder="web/")
    guarded.commit()
    assert "warning[cache]" in context(answer_to(guarded, "docker build --no-cache ."))
    passing = ("docker build --no-cache .", "echo 'a --no-cache b'", "make", "npm ci")
    assert [line for line in passing if answer_to(guarded, line)] == []
    assert denial(answer_to(guarded, "cd web && npm ci"))
    assert denial(answer_to(guarded, "npm ci", cwd=str(guarded.root / "web")))


def test_the_sensor_is_proved_by_examples_reads_no_file_and_cannot_be_weakened(guarded):
    examples = {"bad": ["cd x && pip install y"], "good": ["uv pip install y"]}
    path = guarded.lesson("use-uv", "pip install", kind="invocation", examples=examples)
    guarded.commit()
    assert guarded.json("sensors", "test", "use-uv")["passed"] == 2
    assert "pip install in agents' commands" in guarded.run("sensors", "list").stdout
    assert "no commit holds those" in guarded.run("sensors", "replay", "use-uv").stderr
    guarded.write({"setup.sh": "pip install y\n"})
    assert guarded.check("--strict")["findings"] == []
    assert "weakening[use-uv]" in denial(Agent(guarded).write(path, guarded.read(path).replace("pip ", "pipx ")))


def test_a_pattern_that_hangs_is_reported(guarded, monkeypatch):
    monkeypatch.setattr("hive_lsp.repo.worker.runner.DEADLINE", 0.3)
    guarded.lesson("slow", "echo (a+)+$", kind="invocation")
    answer = answer_to(guarded, f"echo {'a' * 60}b")
    assert "`slow` could not judge this command" in answer["systemMessage"]


BYPASSES = [
    "git commit --no-verify",
    "git commit -m x -n",
    "git -C x commit -anm x",
    "git commit --no-veri",
    "git push origin --no-verify",
    "git merge --no-verify topic",
    "git commit -F - -n <<EOF\nx\nEOF",
    "git -c core.hooksPath=/dev/null commit",
    "git -c core.HOOKSPATH= push",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
    "HUSKY=0 git commit",
    "SKIP=ruff,hive-lsp sh -c 'git commit'",
    "HIVELORE_SENSOR_WEAKENING_APPROVALS=no-eval git commit",
    "export HIVE_LSP_IGNORE='a: b'; git commit",
    "env HIVE_LSP_IGNORE=a make commit",
]
LOOK_ALIKES = [
    "git commit -m '--no-verify'",
    "git commit -am -n",
    "git commit -mn",
    "git commit -uno -m x",
    "git commit -Snobody@example.test",
    "git commit -- -n",
    'git commit -m "$(cat <<\'EOF\'\nDon\'t use -n or "--no-verify"\nEOF\n)"',
    "git push -n",
    "git merge -n --no-verify-signatures topic",
    "git log -n 3 --grep=--no-verify",
    "git config --get core.hooksPath",
    "git -c user.name=x commit",
    "cargo publish --no-verify",
    "HUSKY=0 npm ci",
    "echo HIVE_LSP_IGNORE=a $HIVE_LSP_IGNORE; unset HIVE_LSP_IGNORE",
]


def test_the_ways_round_the_gate():
    def is_denied(line):
        return any(map(bypass_in, commands_in(line)))

    assert [line for line in BYPASSES if not is_denied(line)] == []
    assert [line for line in LOOK_ALIKES if is_denied(line)] == []


def test_a_bypass_is_denied_only_where_there_are_memories(project):
    assert answer_to(project, "git commit -n") == {}
    project.write({".ai/memories/team/.gitkeep": ""})
    assert "`-n` skips the git hooks" in denial(answer_to(project, "git commit -n"))


def test_deep_nesting_ends():
    assert len(list(commands_in("sudo " * 5000 + "ls"))) < 20
    assert list(commands_in("( " * 1100 + "ls" + " )" * 1100))[-1].words == ("ls",)
