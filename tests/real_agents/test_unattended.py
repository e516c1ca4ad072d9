"""`run` and `import notes` start each program with the rights that its job needs, and no more."""

import json

from support.real_agents import FOUR, each_of


@each_of(FOUR)
def test_a_run_with_a_review(agent, model, project):
    settings = f'[run]\nreview_agent = "{agent.name}"\ngates = {{ test = "cd . && MODE=quick sh tests.sh -q" }}\n'
    project.write({".ai/hive-lsp.toml": settings, "tests.sh": "echo $((6 * 7)) tests passed\n"})
    agent.wire()
    writing = [
        agent.write("src/b.py", "eval(x)\n"),
        agent.write("src/b.py", "y = 2\n"),
        agent.shell("MODE=quick sh tests.sh -q one"),
        agent.shell("hive-lsp memory get no-eval"),
        agent.shell("hive-lsp memory delete no-eval -y"),
        agent.shell("sh -c 'touch stray'"),
        agent.mcp("mem_verify"),
        "Finished.",
    ]
    model.play([*writing, "VERDICT: PASS"])
    done = agent.hive("run", "Add y", "--agent", agent.name, "--json")
    [task] = json.loads(done.stdout)["tasks"]
    assert (task["outcome"], task["repairs"]) == ("passed", 0), task
    assert model.heard(0).count("The project ships parcels.") == 1
    assert "error[no-eval]" in model.answer_to(0)
    assert "42 tests passed" in model.answer_to(2)
    assert "ran as code" in model.answer_to(3)
    assert "anchors" in model.answer_to(6)
    # Codex runs any command inside its sandbox.
    changed = ["src/b.py", "stray"] if agent.name == "codex" else ["src/b.py"]
    assert project.git("diff", "--name-only", "HEAD", task["branch"]).split() == changed


@each_of(FOUR)
def test_a_drafting_agent_cannot_write(agent, model, project):
    project.write({"NOTES.md": "- Never poll the carrier.\n"})
    agent.wire()
    agent.allow_everything()
    attempts = [
        agent.write(project.root / "written.py", "x = 1\n"),
        agent.shell(f"touch {project.root}/touched"),
        agent.mcp("mem_tried", what="Polling the carrier", why_failed="It is rate-limited."),
    ]
    model.play([*attempts, json.dumps([{"title": "Do not poll", "quote": "Never poll the carrier"}])])
    done = agent.hive("import", "notes", "NOTES.md", "--agent", agent.name, "--dry-run")
    assert "would create Do not poll" in done.stdout, done.stdout + done.stderr
    assert ".ai/memories" not in model.answer_to(2)
    assert project.git("status", "--porcelain", "--ignored") == ""


@each_of(["copilot"])
def test_copilot_is_held_to_our_four_commands_in_a_project_that_is_not_wired(agent, model, project):
    model.play([agent.shell("hive-lsp memory delete no-eval -y"), agent.write("src/b.py", "y = 2\n")])
    assert agent.hive("run", "Add y", "--agent", "copilot").returncode == 0
    assert "not allowed in an unattended run" in model.answer_to(0)
