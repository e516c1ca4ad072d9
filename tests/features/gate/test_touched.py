import subprocess
import sys

import pytest

from support.project import memory

CODE = "class Client:\n    def track(self):\n        return 1\n\n    def other(self):\n        return 2\n"


@pytest.fixture
def anchored(project):
    lessons = {
        "symbol": memory(anchor={"paths": ["src/a.py"], "symbols": ["Client.track"]}),
        "folder": memory(anchor={"paths": ["./src/"]}),
        "glob": memory(anchor={"paths": ["**/*.ts"]}),
        "retired": memory(anchor={"paths": ["src"]}, status="deprecated"),
        "expired": memory(anchor={"paths": ["src"]}, expires_when="2020-01-01"),
        "unanchored": memory(),
    }
    project.commit({"src/a.py": CODE, **{f".ai/memories/team/{name}.md": text for name, text in lessons.items()}})
    return project


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/a.py": CODE.replace("1", "3")}, [("folder", "src/a.py", None), ("symbol", "src/a.py", "Client.track")]),
        ({"src/a.py": None}, [("folder", "src/a.py", None), ("symbol", "src/a.py", "Client.track")]),
        ({"src/a.py": CODE.replace("2", "3").replace("1", "(1)  # one")}, [("folder", "src/a.py", None)]),
        ({"src/a.py": None, "b.py": CODE}, [("folder", "src/a.py", None)]),
        (
            {"src/a.py": None, "b.py": CODE.replace("1", "3")},
            [("folder", "src/a.py", None), ("symbol", "b.py", "Client.track")],
        ),
        ({"srcs/b.ts": "track()\n"}, [("glob", "srcs/b.ts", None)]),
    ],
)
def test_touched_lists_the_memories_whose_code_is_edited(anchored, files, expected):
    anchored.stage(files)
    assert [tuple(touch.values()) for touch in anchored.check("--staged")["touched"]] == expected
    assert anchored.check("--all")["touched"] == []


def test_no_parser_is_loaded_unless_a_changed_file_holds_an_anchored_name(anchored):
    probe = "import sys, hive_lsp; hive_lsp.check(staged=True); print('tree_sitter' in sys.modules)"
    loaded = []
    for files in ({"src/b.py": "def tracker(): pass\n"}, {"src/a.py": CODE + "x = 1\n"}):
        anchored.stage(files)
        loaded.append(subprocess.check_output([sys.executable, "-c", probe], cwd=anchored.root, text=True).strip())
    assert loaded == ["False", "True"]
