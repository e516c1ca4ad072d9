"""What `run` gives a built-in agent. tests/real_agents shows what the programs make of it."""

import json
import os

from support.agents import Agent, context, denial

GATES = 'gates = { test = "(true) && A=1 test -e app.py > /dev/null" }'


def test_claude_is_allowed_the_gates_and_four_commands_and_its_hook_knows(runner, monkeypatch):
    program = runner.outside / "claude"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$HIVE_LSP_RUN_COMMANDS" "$@" > "$0.given"; touch new\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{runner.outside}{os.pathsep}{os.environ['PATH']}")
    runner.configure(GATES)
    assert runner.task("--agent", "claude")["outcome"] == "passed"
    only, *arguments = program.with_suffix(".given").read_text().splitlines()
    ours = ["hive-lsp check", "hive-lsp briefing", "hive-lsp memory get", "hive-lsp memory search"]
    commands = [f"Bash({command}:*)" for command in ("true", "A=1 test -e app.py", *ours)]
    assert arguments[arguments.index("--allowedTools") + 1 :] == ["mcp__hive-lsp", *commands]
    assert json.loads(only) == [command.split() for command in ours]

    monkeypatch.setenv("HIVE_LSP_RUN", "1")
    monkeypatch.setenv("HIVE_LSP_RUN_COMMANDS", only)
    agent = Agent(runner.project)
    assert agent.send("start") == {} and context(agent.send("start", source="compact"))
    assert agent.send("before", "Bash", {"command": "hive-lsp check --all | head"}) == {}
    assert "not allowed" in denial(agent.send("before", "Bash", {"command": "env hive-lsp memory approve x"}))


def test_what_a_reviewer_commits_reaches_no_branch(runner):
    judge = "touch meddled; git add .; git commit -qm Meddle; echo 'VERDICT: PASS'"
    runner.configure('agent = "bot"\nreview_agent = "judge"', bot="touch n", judge=judge)
    assert runner.project.git("diff", "--name-only", "HEAD", runner.task()["branch"]) == "n"
