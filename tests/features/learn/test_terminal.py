"""On a terminal, `learn` shows its candidates and asks."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest

from hive_lsp import load_memories
from support.project import PROGRAM

CODE = "def f(users, query):\n    return users.{}(query)\n"


@pytest.fixture
def fixed(project):
    project.commit({"a.py": CODE.format("findOne"), "b.py": "db.users.findOne(a)\norders.findOne(b)\n"})
    project.write({"a.py": CODE.format("find_one")})
    return project


def on_a_terminal(project, typed, *arguments):
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, "learn", *arguments], cwd=project.root, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        output = b""
        with suppress(OSError):  # Linux reports the end of a terminal as an error
            while data := os.read(ours, 4096):
                output += data
    os.close(ours)
    assert process.returncode == 0
    return output.decode(), load_memories(project.root)[0]


def test_the_candidates_go_from_narrow_to_wide_and_the_chosen_one_is_saved_with_its_reason(fixed):
    output, [memory] = on_a_terminal(fixed, "9\n2\nIt reads every row.\n")
    assert output.index("(1 other place)") < output.index("b.py:1:1") < output.index("(2 other places, the default)")
    assert "users" in memory.sensor.constraints["OBJ"]["regex"] and "It reads every row." in memory.body


@pytest.mark.parametrize("typed", ["n\n", "\x04"])
def test_no_or_the_end_of_input_saves_nothing(fixed, typed):
    output, memories = on_a_terminal(fixed, typed)
    assert "Nothing was saved." in output and memories == []


def test_yes_takes_the_default(fixed):
    output, [memory] = on_a_terminal(fixed, "", "-y")
    assert "Save which" not in output and (memory.sensor.pattern, memory.sensor.constraints) == (
        "$OBJ.findOne($$$ARGS)",
        None,
    )
