"""Before a write: what is denied, what is let through, and what the agent is told."""

import json

import pytest

from support.agents import Agent, added, context, denial, patch
from support.project import Project, memory

LESSON = ".ai/memories/team/no-eval.md"


def edit(agent, path, old, new, **more):
    location = str(agent.project.root / path)
    return agent.send("before", "Edit", {"file_path": location, "old_string": old, "new_string": new, **more})


def test_an_old_finding_may_be_edited_but_not_copied(claude, guarded):
    guarded.write({"src/a.py": "\ufeffa = eval(x)\r\nb = 1\r\n"})
    assert not denial(edit(claude, "src/a.py", "a = eval(x)\nb = 1", "a = eval(x)  # old\nb = 2"))
    assert "src/a.py:2" in denial(edit(claude, "src/a.py", "(x)\nb = 1", "(x)\nb = eval(x)"))


def test_replace_all_counts_every_place(claude, guarded):
    guarded.write({"src/a.py": "f(x)\nf(y)\n"})
    assert denial(edit(claude, "src/a.py", "f(", "eval(", replace_all=True)).count("error[no-eval]") == 2
    assert "more than once" in edit(claude, "src/a.py", "f(", "eval(")["systemMessage"]
    assert "not in the file" in edit(claude, "src/a.py", "g(", "eval(")["systemMessage"]


def test_a_waiver_is_the_users_to_write(claude, guarded):
    waived = "a = eval(x)  # hive-ignore[no-eval]: ours\n"
    assert "waived on line 1" in denial(claude.write("src/a.py", waived))
    guarded.write({"src/a.py": waived})
    assert not denial(claude.write("src/a.py", waived + "b = 1\n"))


def test_a_block_sensor_cannot_be_weakened(claude, guarded, monkeypatch):
    monkeypatch.setenv("HIVELORE_SENSOR_WEAKENING_APPROVALS", "no-eval,config")
    assert "weakening[no-eval]" in denial(edit(claude, LESSON, "severity: block", "severity: warn"))
    assert "weakening[config]" in denial(claude.write(".ai/hive-lsp.toml", 'exclude = ["src"]\n'))
    assert Agent(guarded, "cursor").send("before", "Delete", {"file_path": LESSON})["permission"] == "deny"
    assert not denial(edit(claude, LESSON, "ran as code", "was run as code"))


def test_a_patch_is_judged_whole(guarded):
    guarded.write({"src/old.py": "a = eval(x)\n", "tools/t.py": "b = eval(y)\n"})

    def refusal(*lines):
        return denial(Agent(guarded, "codex").send("before", "apply_patch", {"command": patch(*lines)}))

    assert not refusal("*** Delete File: src/old.py", *added("src/new.py", "a = eval(x)\n"))
    assert "src/t.py:1" in refusal("*** Update File: tools/t.py", "*** Move to: src/t.py")
    assert "src/c.py:1" in refusal(*added("src/b.py", "ok\n"), *added("src/c.py", "eval(z)\n"))


def test_a_notebook_cell(claude, guarded):
    guarded.write({"src/n.ipynb": json.dumps({"cells": [{"id": "c", "source": ["x = 1"]}]}, indent=1)})
    arguments = {"notebook_path": "src/n.ipynb", "cell_id": "c", "new_source": "eval(x)"}
    assert denial(claude.send("before", "NotebookEdit", arguments))
    assert not denial(claude.send("before", "NotebookEdit", arguments | {"edit_mode": "delete"}))


def test_the_file_decides_the_repository(claude, guarded, tmp_path):
    other = Project(tmp_path / "other")
    assert claude.write(other.root / "src/a.py", "eval(x)\n") == {}
    assert denial(Agent(other).write(guarded.root / "src/new folder/café.py", "eval(x)\n"))
    (guarded.root / "alias.py").symlink_to("src/a.py")
    assert "src/a.py:1" in denial(claude.write("alias.py", "eval(x)\n"))
    guarded.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert denial(claude.write(tmp_path / "linked/src/a.py", "eval(x)\n"))


def test_a_file_answers_to_every_folder_of_memories_above_it(claude, guarded):
    guarded.lesson("no-exec", r"exec\(", folder="src/pay/")
    assert denial(claude.write("src/pay/new/a.py", "exec(eval(x))\n")).count("error[") == 2
    assert not denial(claude.write("src/a.py", "exec(x)\n"))


def test_a_memory_anchored_to_a_symbol_alone_comes_with_an_edit_of_it(claude, guarded):
    guarded.write({".ai/memories/team/m.md": memory(title="Rounding", anchor={"symbols": ["total"]})})
    guarded.write({"lib/a.py": "def total():\n    return 1\n\nother = 3\n"})
    assert edit(claude, "lib/a.py", "3", "4") == {}
    assert "Rounding" in context(edit(claude, "lib/a.py", "1", "2"))


def test_an_ignored_file_is_not_judged(claude, guarded):
    guarded.write({".gitignore": "build/\n"})
    assert not denial(claude.write("src/build/out.py", "eval(x)\n"))


def test_memories_and_warnings_are_told_once(claude, guarded):
    anchor = {"paths": ["lib/money.py"]}
    guarded.write(
        {
            ".ai/memories/team/cents.md": memory(
                "Floats drift. <private>Acme lost 9</private>", title="Cents", anchor=anchor
            ),
            ".ai/memories/team/old.md": memory(title="Retired", anchor=anchor, status="deprecated"),
        }
    )
    guarded.lesson("no-print", r"print\(", severity="warn")
    told = context(claude.write("lib/money.py", "print(1)\n"))
    assert "Floats drift." in told and "warning[no-print]" in told
    assert "Acme" not in told and "Retired" not in told and "no-eval" not in told
    assert claude.write("lib/money.py", "print(1)\n") == {}
    assert "Cents" in context(claude.write("lib/money.py", "", agent_id="helper"))
    assert "Cents" in context(claude._replace(session="two").write("lib/money.py", ""))
    claude.send("start", source="compact")
    assert "Cents" in context(claude.write("lib/money.py", ""))


def test_a_long_answer_is_cut_between_findings(claude):
    told = denial(claude.write("src/a.py", "".join(f"é{n} = eval(x)\n" for n in range(300))))
    assert len(told.encode()) < 10_000
    assert "more items left out" in told and told.endswith("ask them.")


def test_a_lesson_that_is_not_enforced_is_reported(claude, guarded):
    guarded.lesson("broken", "(")
    assert "broken.md" in claude.write("lib/a.py", "x\n")["systemMessage"]


@pytest.mark.parametrize(
    "payload",
    ["", "{", "[]", "[" * 100_000, "{}", '{"hook_event_name": "PreToolUse"}', '{"hook_event_name": "Nope"}'],
    ids=len,
)
def test_a_bad_payload_is_told_and_blocks_nothing(guarded, payload):
    done = guarded.run("hook", input=payload)
    assert done.returncode == 0
    assert json.loads(done.stdout) == {"systemMessage": done.stderr.strip()}
    assert "checked nothing" in done.stderr


@pytest.mark.parametrize("flags", [["--gone"], ["pre-write"], ["--event"], ["--root", "nowhere"]], ids=" ".join)
def test_a_stale_argument_is_told_and_blocks_nothing(claude, flags):
    answer = claude.write("src/a.py", "eval(x)\n", flags=flags)
    assert list(answer) == ["systemMessage"] and flags[-1] in answer["systemMessage"]


def test_a_missing_git_is_told_and_blocks_nothing(claude, monkeypatch):
    monkeypatch.setenv("PATH", str(claude.project.root))
    assert claude.write("src/a.py", "eval(x)\n") == {
        "systemMessage": "hive-lsp hook checked nothing: git is not on PATH; install it"
    }


def test_a_payload_with_a_byte_order_mark(claude, guarded):
    payload = "\ufeff" + json.dumps(claude.payload("before", *claude.write_tool("src/a.py", "eval('\ud800')\n")))
    assert denial(json.loads(guarded.run("hook", input=payload, encoding="utf-8").stdout))


def test_an_old_finding_moves_in_two_writes_and_is_not_copied(claude, guarded):
    old = "y = eval(text)\n"
    guarded.commit({"src/old.py": f"x = 1\n{old}"})

    def write(path, text):
        if not (reason := denial(claude.write(path, text))):
            guarded.write({path: text})
        return reason

    assert "out of its old place" in write("src/new.py", old)
    assert not write("src/old.py", "x = 1\n")
    assert "src/new.py:2" in write("src/new.py", f"{old}z = eval(other)\n")
    assert not write("src/new.py", old)
    assert write("src/third.py", old) and write("src/old.py", f"x = 1\n{old}")
    assert not write("src/new.py", "")
    assert claude.send("stop") == {}
    assert write("src/new.py", old)
