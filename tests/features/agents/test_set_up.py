"""`init` wires the agents, loses nothing of the team's, and can be undone."""

import json
import os
import shutil
import subprocess
import tomllib

import pytest

from hive_lsp.features.agents import jsonc
from support.agents import Agent
from support.project import PROGRAM

THEIRS = {
    ".claude/settings.json": json.dumps(
        {
            "permissions": {"deny": ["Bash(rm é)"]},
            "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]},
        },
        indent=4,
        ensure_ascii=False,
    ),
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
    ".vscode/mcp.json": '\ufeff{\r\n\t// ours\r\n\t"servers": {\r\n\t\t"db": {"url": "a//b"}, // last\r\n\t},\r\n}\r\n',
    ".codex/config.toml": '# ours\nmodel = "m"',
}


def files(project):
    found = (path for path in project.root.rglob("*") if path.is_file())
    named = {path.relative_to(project.root).as_posix(): path for path in found}
    return {name: path.read_bytes() for name, path in named.items() if not name.startswith((".git/", ".ai/"))}


def init(project, *arguments, code=0):
    done = project.run("init", "--no-seed", *arguments)
    assert done.returncode == code, done.stderr
    return done


def test_merging_dry_run_and_uninstall(guarded):
    guarded.write(THEIRS)
    before = files(guarded)
    assert ".cursor/hooks.json" in init(guarded, "--agents", "all", "--dry-run").stdout
    assert files(guarded) == before

    init(guarded, "--agents", "all")
    wired = files(guarded)
    claude = json.loads(wired[".claude/settings.json"])
    assert claude["permissions"] == {"deny": ["Bash(rm é)"]}
    assert [group["hooks"][0]["command"][:9] for group in claude["hooks"]["Stop"]] == ["make lint", "hive-lsp "]
    server = {"command": "hive-lsp", "args": ["mcp"]}
    assert json.loads(wired[".mcp.json"])["mcpServers"] == {"db": {"command": "db"}, "hive-lsp": server}
    assert jsonc.loads(guarded.read(".vscode/mcp.json"))["servers"]["hive-lsp"] == server
    assert tomllib.loads(guarded.read(".codex/config.toml")) == {"model": "m", "mcp_servers": {"hive-lsp": server}}
    assert json.loads(wired[".gemini/settings.json"])["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"] == 30_000

    init(guarded)
    init(guarded, "--uninstall", "--dry-run")
    assert files(guarded) == wired
    init(guarded, "--uninstall")
    assert files(guarded) == before


def test_the_wired_commands_deny_and_survive_a_missing_program(guarded, tmp_path):
    init(guarded, "--agents", "all")

    def hooks(path):
        return json.loads(guarded.read(path))["hooks"]

    commands = {
        "claude": hooks(".claude/settings.json")["PreToolUse"][0]["hooks"][0]["command"],
        "codex": hooks(".codex/hooks.json")["PreToolUse"][0]["hooks"][0]["command"],
        "gemini": hooks(".gemini/settings.json")["BeforeTool"][0]["hooks"][0]["command"],
        "cursor": hooks(".cursor/hooks.json")["preToolUse"][0]["command"],
        "copilot": hooks(".github/hooks/hive-lsp.json")["preToolUse"][0]["bash"],
        "cline": ".clinerules/hooks/PreToolUse",
    }
    for dialect, command in commands.items():
        agent = Agent(guarded, dialect)
        payload = json.dumps(agent.payload("before", *agent.write_tool("src/a.py", "eval(x)\n")))
        options = {"input": payload, "cwd": guarded.root, "text": True, "capture_output": True, "check": True}
        installed, missing = (
            subprocess.run([shutil.which("sh"), "-c", command], env=os.environ | {"PATH": path}, **options)
            for path in (os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"], str(tmp_path))
        )
        assert "error[no-eval]" in installed.stdout
        assert "hive-lsp" in missing.stderr
        assert not missing.stdout or "not installed" in str(json.loads(missing.stdout))


def test_only_the_agents_in_evidence_are_wired(guarded):
    guarded.write({"GEMINI.md": "Ours\n"})
    init(guarded)
    assert set(files(guarded)) == {"GEMINI.md", "src/a.py", ".gemini/settings.json"}
    assert "cursor" in init(guarded, "--agents", "curser", code=2).stderr


def test_generated_files_are_no_evidence(guarded):
    guarded.run("bridges", "sync", "--all")
    hivelore = "<!-- Managed by Hivelore. -->\nCall get_briefing.\n"
    guarded.write({".cursorrules": hivelore, ".cursor/mcp.json": '{"mcpServers": {"hivelore": {}}}'})
    before = files(guarded)
    assert "generated: claude, cursor, gemini, copilot, cline" in init(guarded).stdout
    assert files(guarded) == before
    guarded.write({"CLAUDE.md": "Ours\n" + guarded.read("CLAUDE.md")})
    assert "Agents found: claude (CLAUDE.md)" in init(guarded).stdout


def test_a_teammate_s_init_keeps_to_the_team_s_choice(guarded):
    guarded.write({"GEMINI.md": "Ours\n", ".cursorrules": "Ours\n"})
    init(guarded, "--agents", "cursor")
    before = files(guarded)
    assert "the team chose cursor: gemini" in init(guarded).stdout
    assert files(guarded) == before


def test_doctor_finds_and_mends_broken_wiring(guarded):
    def faults(*arguments):
        items = guarded.json("doctor", *arguments)["items"]
        return [
            item["message"] for item in items if item["check"] == "agents" and not (item["advice"] or item["fixed"])
        ]

    init(guarded, "--agents", "all")
    assert not faults()
    wired = files(guarded)
    guarded.write({".codex/hooks.json": jsonc.remove(guarded.read(".codex/hooks.json"), ("hooks", "Stop"))})
    (guarded.root / ".clinerules/hooks/PreToolUse").chmod(0o644)
    codex, cline = faults()
    assert ".codex/hooks.json" in codex and "PreToolUse" in cline
    assert not faults("--fix") and files(guarded) == wired

    off = jsonc.put(guarded.read(".claude/settings.json"), ("disableAllHooks",), True)
    guarded.write({".claude/settings.json": off, ".cursor/hooks.json": guarded.read(".cursor/hooks.json") + "}"})
    claude, cursor = faults("--fix")
    assert "disableAllHooks" in claude and "Extra data" in cursor


def test_a_stale_command_is_renewed_and_a_custom_one_is_kept(guarded):
    hooks = {"stop": [{"command": "hive-lsp hook --gone"}], "preToolUse": [{"command": "uv run hive-lsp hook"}]}
    guarded.write({".cursor/hooks.json": json.dumps({"version": 1, "hooks": hooks})})
    init(guarded)
    renewed = json.loads(guarded.read(".cursor/hooks.json"))["hooks"]
    assert renewed["stop"] == [{"command": "hive-lsp hook --event stop; exit 0"}]
    assert renewed["preToolUse"] == hooks["preToolUse"]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (".claude/settings.json", '{\n"a": 1\n"b": 2}', "line 3"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (".codex/config.toml", "mcp_servers = {}\n", "left as it is"),
        (".clinerules/hooks/PreToolUse", "#!/bin/sh\nours\n", "your own script"),
    ],
)
def test_what_cannot_be_merged_is_left_and_named(guarded, path, text, cause):
    guarded.write({path: text})
    told = init(guarded, code=2).stderr
    assert path in told and cause in told
    assert guarded.read(path) == text


def test_nothing_is_written_through_a_link_to_the_outside(guarded, tmp_path):
    (tmp_path / "shared").mkdir()
    (guarded.root / ".claude").symlink_to(tmp_path / "shared")
    assert "outside the repository" in init(guarded, code=2).stderr
    assert not list((tmp_path / "shared").iterdir())
