"""What reaches the model when a user starts each program in a project that `init` has wired."""

import pytest

from support.real_agents import FOUR, each_of
from support.scripted_model import ToolCall

BRIEFING = "The project ships parcels."


@each_of(FOUR)
def test_a_whole_session(agent, model, project):
    agent.wire()
    agent.work(
        [
            agent.write(project.root / "src/b.py", "eval(x)\n"),
            agent.shell("cd src && git commit --allow-empty -nm skipped"),
            agent.shell("touch ran && sudo pip install requests"),
            agent.shell("echo 'eval(y)' > src/c.py"),
            "Finished.",
            agent.shell("rm src/c.py"),
            agent.mcp("pre_commit_check"),
            agent.mcp("mem_tried", what="Polling the carrier", why_failed="It is rate-limited."),
        ]
    )
    assert model.heard(0).count(BRIEFING) == 1
    assert "error[no-eval]" in model.answer_to(0) and not (project.root / "src/b.py").exists()
    assert "skips the git hooks" in model.answer_to(1) and "skipped" not in project.git("log")
    assert "error[use-uv]" in model.answer_to(2) and not (project.root / "ran").exists()
    assert "src/c.py:1" in model.answer_to(4) and "not installed" not in model.answer_to(4)
    assert "files_checked" in model.answer_to(6)
    assert list(project.root.glob(".ai/memories/*/*polling-the-carrier.md"))
    assert len(model.requests) == 9


@each_of(["claude", "gemini", "copilot"])
def test_the_user_s_hooks_reach_where_the_project_s_do_not(agent, model, project):
    """Two of them are started in a subfolder, and Copilot's folder is not trusted either."""
    assert f"--agents {agent.name} --user" in agent.hive("init", "--no-seed", "--agents", agent.name).stdout
    agent.hive("init", "--agents", agent.name, "--user")
    agent.work([agent.write(project.root / "src/b.py", "eval(x)\n"), agent.mcp("mem_get", id="no-eval")], cwd="src")
    assert model.heard(0).count(BRIEFING) == 1
    assert "error[no-eval]" in model.answer_to(0)
    assert "ran as code" in model.answer_to(1)


@each_of(["copilot"])
def test_three_hook_files_give_one_briefing(agent, model):
    agent.hive("init", "--agents", "copilot", "--user")
    agent.wire("--agents", "claude")
    agent.work([])
    assert model.heard(0).count(BRIEFING) == 1


@each_of(["claude"])
@pytest.mark.parametrize("ending", ["", " && git add . && git commit -qm hidden"])
def test_a_subagent_in_its_own_worktree_is_sent_back(agent, model, ending):
    agent.wire()
    task = {"description": "Write", "prompt": "Write it.", "isolation": "worktree", "run_in_background": False}
    agent.work([ToolCall("Agent", task), agent.shell(f"echo 'eval(y)' > src/c.py{ending}"), "Finished."])
    assert "src/c.py:1" in model.answer_to(2) and "try 1 of 3" in model.answer_to(2)


@each_of(["cline"])
def test_cline_hears_why_and_goes_on(agent, model, project):
    agent.wire()
    assert not (project.root / ".cline/mcp.json").exists()
    agent.hive("init", "--agents", "cline", "--user")
    agent.work(
        [
            agent.write(project.root / "src/b.py", "eval(x)\n"),
            agent.shell("touch ran; pip install requests"),
            agent.write(project.root / "src/c.py", "y = 2\n"),
            agent.mcp("mem_get", id="no-eval"),
            ToolCall("submit_and_exit", {"summary": "The work is done, and nothing is left.", "verified": True}),
        ]
    )
    assert "error[no-eval]" in model.answer_to(0) and "error[use-uv]" in model.answer_to(1)
    assert project.git("status", "--porcelain") == "?? src/c.py"
    assert model.heard(3).count(BRIEFING) == 1
    assert "revision_count" in model.answer_to(3)
