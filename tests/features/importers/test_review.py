"""What an importer guessed waits for a person."""

import os
import pty
import subprocess
import sys

import pytest

from hive_lsp import load_memories

NOTES = "- Do not use `os.system`.\n- Never call `eval()`.\n- Never store money as floats in `a.py`.\n"


@pytest.fixture(autouse=True)
def _guesses(project, imported):
    more = {"api/AGENTS.md": "- Never log a card's number.\n", "api/b.py": ""}
    project.commit({"CLAUDE.md": NOTES, "a.py": "eval(a)\n", **more})
    imported("notes")


def statuses(project):
    return {memory.title.split()[-1].strip("`"): memory.status for memory in load_memories(project.root)[0]}


def review(project, answers):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answers.encode())
    command = [sys.executable, "-m", "hive_lsp", "memory", "review", "--from", "CLAUDE.md"]
    done = subprocess.run(command, cwd=project.root, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_guess_is_in_no_briefing_or_instruction_file_until_it_is_approved(project):
    def told():
        project.run("bridges", "sync", "--all")
        briefing = project.run("briefing", "--task", "call eval and store money", "--files", "a.py").stdout
        return ["eval" in text and "money" in text for text in (briefing, project.read("GEMINI.md"))]

    assert "eval" not in project.run("briefing", "--task", "call eval").stdout
    assert told() == [False, False] and "eval" not in project.read("GEMINI.md")
    project.json("memory", "approve", "--from", "notes")
    assert told() == [True, True]


def test_review_keeps_blocks_rejects_and_skips(project):
    shown = review(project, "what\ns\nb\nr too vague\n")
    assert "1 match today\n  a.py:1: eval(a)" in shown and "1 made to block, 1 rejected, 1 left to review." in shown
    assert statuses(project) == {
        "os.system": "proposed",
        "eval()": "validated",
        "a.py": "rejected",
        "number": "proposed",
    }
    project.write({"c.py": "eval(c)\n"})
    assert project.check()["blocked"]
    assert "1 left to review" in review(project, "q\n")
    assert "1 kept, 0 left" in review(project, "keep\n")


def test_review_needs_a_terminal(project):
    done = project.run("memory", "review")
    assert done.returncode == 2 and "memory list --pending" in done.stderr


def test_several_at_once_and_all_of_a_source(project):
    assert project.run("memory", "reject", "never-call-eval", "nothing").returncode == 2
    assert "the sources here are notes, CLAUDE.md" in project.run("memory", "reject", "--from", "git").stderr
    assert set(statuses(project).values()) == {"proposed"}
    assert len(project.json("memory", "reject", "never-call-eval", "do-not-use-os-system")["memories"]) == 2
    project.json("memory", "approve", "--from", "./CLAUDE.md")
    project.json("memory", "reject", "--from", "notes")
    assert statuses(project) == {
        "os.system": "rejected",
        "eval()": "rejected",
        "a.py": "validated",
        "number": "rejected",
    }
