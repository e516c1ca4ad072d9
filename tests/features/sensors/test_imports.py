"""The keys `imports` and `exact`, from the command line to a verdict."""

import pytest

from hive_lsp.core.memory.reader import read_memory
from hive_lsp.errors import UserError
from hive_lsp.features.sensors import arm
from support.project import memory

PATH = ".ai/memories/team/lesson.md"


def test_propose_writes_each_import_whole_and_proves_with_them(project):
    project.write({PATH: memory(anchor={"paths": ["src"]}), "src/a.py": "import polars as pd\npd.read_csv(p)\n"})
    statements = ["import pandas as pd", "from os import path, sep"]
    options = [word for statement in statements for word in ("--imports", statement)]
    bad = "from pandas import read_csv\nread_csv(p)"
    done = project.run("sensors", "propose", "lesson", "--pattern", "pd.read_csv($P)", *options, "--bad-example", bad)
    assert done.returncode == 0, done.stdout + done.stderr
    assert read_memory(PATH, project.read(PATH))[0].sensor.imports == tuple(statements)


def test_an_entry_that_is_no_import_is_refused(project, repo):
    project.write({PATH: memory()})
    with pytest.raises(UserError, match="`pandas` under `imports` is no import"):
        arm.propose(repo, "human", "lesson", arm.Proposal(pattern="pd.read_csv($P)", imports=["pandas"]))


@pytest.mark.parametrize(
    ("front", "stated", "exact"),
    [({}, {}, None), ({"ast_grep_id": "a"}, {}, True), ({"ast_grep_id": "a"}, {"exact": False}, False)],
)
def test_a_stored_ast_grep_rule_is_exact_unless_it_says_otherwise(front, stated, exact):
    text = memory(sensor={"kind": "ast", "pattern": "f($A)", **stated}, **front)
    assert read_memory(PATH, text)[0].sensor.exact is exact
