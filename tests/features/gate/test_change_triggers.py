"""`kind: change` through real git hooks, CI, an agent's hooks and the language server."""

import json
import os

import pytest
from lsprotocol import types as lsp

from support.agents import Agent, context, denial
from support.editor import editing
from support.features import able, actions, selection
from support.gate import allowed, attempt, init, with_remote

WAIVER = "frozen: the generator is broken"


@pytest.fixture
def ruled(project):
    """On the branch `feature`. Merged migrations are frozen, and a change in src/ needs a release note."""
    project.lesson("frozen", kind="change", paths=["db"], forbid=["edit", "delete"], message="Add a migration.")
    project.lesson("note", kind="change", paths=["src"], requires=["NEWS"], message="Add a release note.")
    project.commit({"db/1.sql": "one\n", "src/a.py": "a = 1\n", "NEWS": "old\n"})
    with_remote(project)
    project.git("push", "-q", "origin", "main")
    project.git("switch", "-qc", "feature")
    return project


def ci_push(project, before, branch="feature"):
    event = project.root.parent / "event.json"
    event.write_text(
        json.dumps({"before": before, "ref": f"refs/heads/{branch}", "repository": {"default_branch": "main"}})
    )
    return project.check(env=os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(event)})


def test_the_commit_the_push_and_ci_agree_on_a_branch(ruled):
    init(ruled)
    ruled.stage({"db/2.sql": "two\n", "src/a.py": "a = 2\n", "src/b.py": "b = 1\n"})
    warned = allowed(ruled, "commit", "-m", "Work")
    assert warned.count("warning[note]") == 1 and "does not touch NEWS" in warned and "src/b.py" in warned
    passed, output = attempt(ruled, "push", "origin", "HEAD")
    assert not passed and "error[note]" in output and "Hive-Ignore: note: <reason>" in output
    assert ci_push(ruled, "0" * 40)["blocked"]

    pushed = ruled.commit({"NEWS": "new\n"})
    allowed(ruled, "push", "origin", "HEAD")
    ruled.stage({"db/2.sql": "two, mended\n", "src/a.py": "a = 3\n"})
    assert "hive-lsp" not in allowed(ruled, "commit", "-m", "More")
    allowed(ruled, "push", "origin", "HEAD")
    assert ci_push(ruled, pushed)["findings"] == ruled.check("--base", "main")["findings"] == []
    # On the default branch, the same commits are a change of their own.
    assert {finding["memory"] for finding in ci_push(ruled, pushed, "main")["findings"]} == {"frozen", "note"}


def test_the_variable_waives_a_commit_and_the_trailer_the_branch(ruled):
    init(ruled)
    ruled.stage({"db/1.sql": "edited\n"})
    passed, output = attempt(ruled, "commit", "-m", "Edit", HIVE_LSP_IGNORE="frozen:")
    assert not passed and "error[frozen]" in output and "HIVE_LSP_IGNORE='frozen: <reason>'" in output
    assert "the generator is broken" in allowed(ruled, "commit", "-m", "Edit", HIVE_LSP_IGNORE=WAIVER)
    assert not attempt(ruled, "push", "origin", "HEAD", HIVE_LSP_IGNORE=WAIVER)[0]

    ruled.commit(message=f"Say why\n\nHive-Ignore: note: another lesson\nhive-ignore: {WAIVER}")
    assert "waived[frozen]: db/1.sql:1: the generator is broken" in allowed(ruled, "push", "origin", "HEAD")
    assert "the generator is broken" in ruled.run("check", "--base", "main", "--format", "markdown").stdout
    [frozen] = [one for one in ruled.json("stats")["memories"] if one["id"] == "frozen"]
    assert frozen["waivers"] == 1


def test_a_first_push_judges_from_the_commit_that_armed_the_lesson(project):
    project.commit({"db/1.sql": "one\n"})
    project.lesson("frozen", kind="change", paths=["db"], forbid=["edit"])
    project.commit()
    project.commit({"db/1.sql": "edited\n"})
    with_remote(project)
    init(project)
    passed, output = attempt(project, "push", "origin", "main")
    assert not passed and "error[frozen]" in output


def test_an_agent_is_denied_what_is_forbidden_and_sent_back_for_what_is_missing(ruled, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("HIVE_LSP_IGNORE", WAIVER)
    ruled.commit({"db/2.sql": "two\n"})
    agent = Agent(ruled)
    agent.send("prompt")
    denied = denial(agent.write("db/1.sql", "edited\n"))
    assert "error[frozen]" in denied and "Hive-Ignore" not in denied
    assert not denial(agent.write("db/2.sql", "edited\n"))
    answer = agent.write("src/a.py", "a = 2\n")
    assert not denial(answer) and "warning[note]" in context(answer)

    ruled.commit({"src/a.py": "a = 2\n"}, "Work\n\nHive-Ignore: note: says the agent")
    assert "error[note]" in agent.send("stop")["reason"]
    ruled.write({"NEWS": "new\n"})
    assert "decision" not in agent.send("stop")


def test_an_agent_that_commits_on_the_default_branch_still_answers_at_its_stop(project, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    project.lesson("frozen", kind="change", paths=["db"], forbid=["delete"])
    project.commit({"db/1.sql": "one\n"})
    agent = Agent(project)
    agent.send("prompt")
    project.commit({"db/1.sql": None})
    assert "error[frozen]" in agent.send("stop")["reason"]


async def test_the_editor_shows_it_from_the_first_keystroke(ruled):
    ruled.commit({"db/2.sql": "two\n"})
    async with editing(ruled.root, able()) as editor:

        async def shown(path, text=None):
            if text is not None:
                editor.type(ruled.root / path, text)
            return [(one.code, one.severity) for one in await editor.diagnostics(ruled.root / path)]

        for path in ("db/1.sql", "db/2.sql", "src/a.py", "NEWS"):
            editor.open(ruled.root / path)
            assert await shown(path) == []
        assert await shown("db/1.sql", "one!\n") == [("frozen", lsp.DiagnosticSeverity.Error)]
        titles = [action.title for action in await actions(editor, ruled.root / "db/1.sql", selection(0))]
        assert "Open the lesson frozen" in titles and not any("Waive" in title for title in titles)
        assert await shown("db/1.sql", "one\n") == await shown("db/2.sql", "two!\n") == []
        assert await shown("src/a.py", "a = 2\n") == [("note", lsp.DiagnosticSeverity.Warning)]
        assert await shown("NEWS", "new\n") == await shown("src/a.py", "a = 3\n") == []
