"""At a stop: the agent answers for all that it did, and for nothing else."""

import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from hive_lsp.features.agents.ledger import LEDGER, Breach, append_entry
from hive_lsp.features.agents.snapshot import snapshot
from hive_lsp.repo.git import find_repo
from support.agents import Agent, context
from support.project import Project

LESSON = ".ai/memories/team/no-eval.md"
BAD = "y = eval(x)\n"


def reason(agent, **fields):
    return agent.send("stop", **fields).get("reason", "")


def test_the_users_uncommitted_work_is_theirs(claude, guarded):
    guarded.stage({"src/staged.py": BAD})
    guarded.write({"src/a.py": "a = eval(u)\n", "src/untracked.py": "b = eval(v)\n"})
    index, head = (guarded.root / ".git/index").read_bytes(), guarded.git("for-each-ref")
    claude.send("start")
    assert claude.send("stop") == {}
    guarded.write({"src/untracked.py": "b = eval(v)\nc = eval(w)\n"})
    told = reason(claude)
    assert "src/untracked.py:2" in told and told.count("error[") == 1
    assert ((guarded.root / ".git/index").read_bytes(), guarded.git("for-each-ref")) == (index, head)


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"src/a.py": "eval(x)  # hive-ignore[no-eval]: fine\n"}, "waived on line 1"),
        ({LESSON: None}, "weakening[no-eval]"),
        ({".ai/memories/personal/mine.md": None}, "weakening[mine]"),
    ],
)
def test_what_a_shell_did_is_caught(claude, guarded, files, told):
    guarded.write(
        {".gitignore": "personal/\n", ".ai/memories/personal/mine.md": guarded.read(LESSON).replace("eval", "exec")}
    )
    claude.send("start")
    guarded.write(files)
    assert told in reason(claude)


def test_a_shell_write_is_told_after_the_tool_too(claude, guarded):
    guarded.write({"src/b.py": BAD})
    assert "src/b.py:1" in context(claude.send("after", "Bash", {"command": "make"}))


def test_three_returns_then_the_ledger(claude, guarded):
    claude.send("start")
    guarded.write({"src/b.py": BAD})
    assert "try 1 of 3" in reason(claude)
    guarded.write({"src/b.py": ""})
    assert claude.send("stop", stop_hook_active=True) == {}
    guarded.write({"src/b.py": BAD})
    for attempt in (1, 2, 3):
        assert f"try {attempt} of 3" in reason(claude, stop_hook_active=attempt > 1)
    assert list(claude.send("stop", stop_hook_active=True)) == ["systemMessage"]
    assert claude.send("stop") == {}
    ledger = guarded.read(LEDGER)
    assert ledger.count("Rule: `no-eval`") == 1 and "    y = eval(x)" in ledger and "Attempts: 3" in ledger
    assert guarded.git("status", "--porcelain").split("\n") == [f"?? {LEDGER}", "?? src/b.py"]


def test_edits_between_turns_are_the_users_but_an_unfinished_turn_is_not_forgotten(claude, guarded):
    claude.send("start")
    claude.send("stop")
    guarded.write({"src/users.py": BAD})
    claude.send("prompt")
    guarded.write({"src/agents.py": "z = eval(q)\n"})
    claude.send("prompt")
    claude.send("start", source="compact")
    claude.send("start", source="resume")
    told = reason(claude)
    assert "src/agents.py" in told and "src/users.py" not in told


@pytest.mark.parametrize("amend", [[], ["--amend"]])
def test_committing_hides_nothing(claude, guarded, amend):
    guarded.commit()
    claude.send("start")
    guarded.stage({"src/b.py": BAD})
    guarded.git("commit", "--no-verify", "-m", "mine", *amend)
    assert "src/b.py" in reason(claude)


@pytest.mark.parametrize(
    "move",
    [["checkout", "theirs"], ["merge", "theirs"], ["merge", "--no-commit", "theirs"], ["rebase", "theirs"]],
    ids=" ".join,
)
def test_history_that_comes_in_is_not_the_agents(claude, guarded, move):
    guarded.lesson("no-exec", r"exec\(")
    guarded.commit()
    guarded.git("checkout", "-b", "theirs")
    guarded.commit({"src/theirs.py": BAD, ".ai/memories/team/no-exec.md": None})
    guarded.git("checkout", "main")
    guarded.commit({"src/earlier.py": "e = eval(e)\n"})
    guarded.write({"src/users.py": "u = eval(u)\n"})
    claude.send("start")
    guarded.git(*move)
    assert claude.send("stop") == {}
    guarded.commit({"src/agents.py": "z = eval(q)\n"})
    told = reason(claude)
    assert "src/agents.py" in told and told.count("error[") == 1 and "weakening[" not in told


def test_commands_run_and_come_from_the_start_alone(claude, guarded):
    guarded.lesson("tests", kind="shell", command=f'"{sys.executable}" src/a.py', paths=["src"])
    guarded.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"})
    claude.send("start")
    guarded.lesson("own", kind="shell", command="echo > ran", paths=["src"])
    guarded.commit({"src/a.py": "print('all is lost')\nraise SystemExit(1)\n"})
    assert "all is lost" in reason(claude)
    guarded.write({"src/a.py": "x = 2\n"})
    assert claude.send("stop") == {}
    claude.send("prompt")
    guarded.write({"src/a.py": "x = 3\n"})
    assert claude.send("stop") == {}
    assert not (guarded.root / "ran").exists()


def test_under_run_the_stop_is_left_to_run(claude, guarded, monkeypatch):
    monkeypatch.setenv("HIVE_LSP_RUN", "1")
    guarded.write({"src/b.py": BAD})
    assert claude.send("stop") == {}


def test_a_lost_record_falls_back_on_head_and_says_so(claude, guarded):
    claude.send("start")
    shutil.rmtree(guarded.root / ".git/hive-lsp")
    guarded.write({"src/b.py": BAD})
    assert "start was not recorded" in reason(claude)


def test_an_agent_that_wandered_off_still_answers(claude, guarded, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(guarded.root))
    claude.send("start")
    guarded.write({"src/b.py": BAD})
    assert "src/b.py" in reason(claude, cwd=str(tmp_path))


def test_the_users_huge_file_is_not_the_agents(claude, guarded):
    guarded.commit({".ai/hive-lsp.toml": '[gate]\nunrunnable = "block"\n'})
    guarded.write({"src/dump.py": "x = 1\n" * 800_000})
    claude.send("start")
    assert claude.send("stop") == {}


@pytest.mark.parametrize("git", [True, False], ids=["no commit", "no git"])
def test_without_history(tmp_path, git):
    project = Project(tmp_path / "new", git=git)
    project.lesson("no-eval", r"eval\(")
    project.write({"users.py": BAD})
    agent = Agent(project)
    agent.send("start")
    assert agent.send("stop") == {}
    project.write({"agents.py": "z = eval(q)\n"})
    assert reason(agent).count("error[") == 1


def test_a_repository_without_memories_is_left_in_peace(project):
    assert [Agent(project).send(event) for event in ("start", "prompt", "stop")] == [{}] * 3
    assert not (project.root / ".git/hive-lsp").exists()


def test_a_snapshot_runs_none_of_the_repositorys_programs(guarded):
    guarded.git("config", "filter.spy.clean", "echo > ran; cat")
    guarded.write({".gitattributes": "*.py filter=spy\n", "src/a.py": None, "src/a.py/é b.py": "x\n"})
    guarded.write({".git/hooks/post-index-change": "#!/bin/sh\necho > ran\n"})
    (guarded.root / ".git/hooks/post-index-change").chmod(0o755)
    Project(guarded.root / "nested")
    assert guarded.git("show", f"{snapshot(find_repo(guarded.root))}:src/a.py/é b.py") == "x"
    assert not (guarded.root / "ran").exists()


def test_the_ledger_loses_no_entry_and_keeps_text_as_text(guarded):
    guarded.write({LEDGER: "Ours\r\nno line end"})
    breach = Breach("a`b\n# rule", "\n# heading\r<img src=x>\x1b[2J <private>secret</private>")
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        repo = find_repo(guarded.root)
        runs = [
            pool.submit(append_entry, repo, agent=f"a{n}", breaches=[breach], attempts=["x\n# y"]) for n in range(24)
        ]
    assert {run.result() for run in runs} == {LEDGER}
    text = guarded.read(LEDGER)
    assert text.startswith("Ours\r\nno line end\r\n\r\n") and "secret" not in text and "\x1b" not in text
    unindented = [line for line in text.split("\r\n") if line.startswith(("#", "<"))]
    assert sorted(line.split()[-1] for line in unindented) == sorted(f"`a{n}`" for n in range(24))


def test_stats_count_each_refused_mistake_once(claude, guarded):
    claude.send("start")
    claude.write("src/b.py", BAD)
    claude.write("src/b.py", BAD)
    guarded.write({"src/c.py": BAD})
    assert reason(claude) and reason(claude)
    assert guarded.json("stats")["memories"][0]["refusals"] == 2
