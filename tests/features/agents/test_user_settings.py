"""`init --user` wires the user's own settings, whose hooks meet strangers' repositories too."""

import json
from pathlib import Path

from support.agents import Agent, context
from support.mcp_client import serving
from support.project import Project

AS_USER = ("--user",)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_touches_only_the_home_and_can_be_undone(guarded, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    home = Project(Path.home(), git=False)
    home.write({".claude/settings.json": '{\n  "model": "m" // mine\n}\n'})
    before, repository = files(home.root), files(guarded.root)
    assert [change["path"] for change in guarded.json("init", "--user", "--dry-run")["changes"]] == [
        "~/.claude/settings.json"
    ]
    guarded.json("init", "--user", "--agents", "all")
    assert files(guarded.root) == repository and "// mine" in home.read(".claude/settings.json")
    assert "hive-lsp hook --user" in (tmp_path / "codex/hooks.json").read_text()
    assert json.loads(home.read(".gemini/settings.json"))["mcpServers"]["hive-lsp"]["args"] == ["mcp", "--user"]
    assert guarded.json("init", "--user", "--agents", "all")["changes"] == []
    guarded.json("init", "--user", "--uninstall")
    assert files(home.root) == before and not (tmp_path / "codex").exists()


def test_init_and_doctor_say_what_is_left_to_do(guarded):
    def advice():
        return [item["command"] for item in guarded.json("doctor")["items"] if "--user" in item["command"]]

    told = guarded.run("init", "--no-seed", "--agents", "claude,codex").stdout
    assert "subfolder" in told and "hive-lsp init --agents claude --user" in told
    assert advice() == ["hive-lsp init --agents claude --user"]
    guarded.run("init", "--agents", "claude", "--user")
    assert advice() == []


def test_nothing_happens_without_memories(project):
    project.commit({"a.py": "x = 1\n"})
    before, agent = files(project.root), Agent(project)
    calls = [
        ("start",),
        ("prompt",),
        ("before", *agent.write_tool("a.py", "eval(x)\n")),
        ("before", "Edit", {"file_path": "a.py", "old_string": "missing", "new_string": ""}),
        ("before", "Bash", {"command": "git commit -n"}),
        ("stop",),
    ]
    assert [agent.send(*call, flags=AS_USER) for call in calls] == [{}] * len(calls)
    with serving(project.root, *AS_USER) as client:
        assert client.ask("list_tools").tools == []
    assert files(project.root) == before


def test_command_sensors_wait_for_init(guarded, tmp_path):
    guarded.lesson("tests", kind="shell", command=f"touch {tmp_path}/ran; false")
    # No file of the repository's can stand in for the user's own `init`.
    guarded.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n", "hive-lsp.path": ""})
    agent = Agent(guarded)
    agent.send("start", flags=AS_USER)
    guarded.write({"src/b.py": "y = 2\n"})
    assert "until you run `hive-lsp init`" in agent.send("stop", flags=AS_USER)["systemMessage"]
    with serving(guarded.root, *AS_USER) as client:
        assert client.call("pre_commit_check")["skipped_commands"] == 1
    assert not (tmp_path / "ran").exists()
    guarded.run("init", "--no-seed", "--no-hooks")
    assert agent.send("stop", flags=AS_USER)["decision"] == "block"


def test_each_start_is_briefed_once_whichever_hooks_run(claude):
    def briefed(source, *hooks):
        return [bool(context(claude.send("start", flags=flags, source=source))) for flags in hooks]

    assert briefed("startup", (), AS_USER) == [True, False]
    assert briefed("compact", AS_USER, ()) == [True, False]
    assert briefed("resume", AS_USER) == [True]


def test_a_subagent_is_judged_apart_only_in_a_worktree_of_its_own(claude, guarded, tmp_path):
    def stop(folder):
        return claude.send("stop", hook_event_name="SubagentStop", agent_id="a", cwd=str(folder))

    claude.send("start")
    guarded.git("worktree", "add", "-q", str(tmp_path / "apart"))
    for folder in (guarded.root, tmp_path / "apart"):
        (folder / "src/b.py").write_text("eval(x)\n")
    assert stop(guarded.root) == {}
    assert "src/b.py:1" in stop(tmp_path / "apart")["reason"]


def test_a_new_entry_starts_as_the_team_s_own_do(guarded):
    entry = {"matcher": "Write", "hooks": [{"type": "command", "command": "uv run hive-lsp hook"}]}
    guarded.write({".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [entry]}})})
    guarded.run("init", "--no-seed")
    kept, shell = json.loads(guarded.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert kept == entry and shell["hooks"][0]["command"].startswith("uv run hive-lsp hook")
