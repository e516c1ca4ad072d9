import pytest

from hive_lsp.core.engine.renamed_definitions import FileText, renames_of
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.features.lessons.anchors import verify
from hive_lsp.features.lessons.anchors_repair import repair
from hive_lsp.repo.git import find_repo
from support.project import memory

LESSON = ".ai/memories/team/lesson.md"
TRACK = "def track(parcel):\n    url = BASE + parcel\n    return api.track(url, timeout=5) or track(parcel.next)\n"
FOLLOW = TRACK.replace(" track(", " follow(")
OTHER = "".join(f"def other_{n}():\n    return {n} * 1000\n\n" for n in range(8))
NAMESAKE = "def track():\n    pass\n"
METHODS = "class Client:\n    def track(self): pass\n    def stop(self): pass\n"


@pytest.mark.parametrize(
    ("path", "symbol", "before", "after", "expected"),
    [
        ("a.py", "track", TRACK, FOLLOW.replace("url, ", "url,  # slow\n        "), [("follow", True)]),
        ("a.py", "track", TRACK, FOLLOW.replace("5", "6"), [("follow", False)]),
        ("a.py", "track", TRACK, "def follow(x):\n    print(x)\n", []),
        ("a.py", "track", TRACK + FOLLOW, FOLLOW, []),
        ("a.py", "track", TRACK, TRACK + FOLLOW, []),
        ("a.py", "track", TRACK, FOLLOW + FOLLOW.replace("follow", "go"), [("follow", False), ("go", False)]),
        ("a.py", "track", "def track(): 1\ndef twin(): 1\n", "def follow(): 1\n", [("follow", False)]),
        ("a.py", "Client.track", METHODS, METHODS.replace("Client", "Carrier"), [("Carrier.track", True)]),
        ("a.py", "track", METHODS, METHODS.replace("track", "go") + "def go(): 1\n", [("Client.go", True)]),
        (
            "a.go",
            "(*C).Track",
            "package p\nfunc (c *C) Track() {}\n",
            "package p\nfunc (c *C) Go() {}\n",
            [("C.Go", True)],
        ),
        ("a.ts", "track", "export const track = () => 1;\n", "export const go = () => 1;\n", [("go", True)]),
        ("A.java", "A", "class A { A() {} }\n", "class B { B() {} }\n", [("B", True)]),
    ],
)
def test_what_counts_as_a_rename(path, symbol, before, after, expected):
    found = renames_of(symbol, FileText(path, before), FileText(path, after))
    assert sorted((rename.symbol, rename.is_exact) for rename in found) == expected


def anchored(project, text=OTHER + TRACK, commit=True, **keys):
    head = project.commit({"src/a.py": text, "src/namesake.py": NAMESAKE})
    anchor = {"paths": ["src/a.py"], "symbols": ["track"], "commit": head if commit else None}
    project.commit({LESSON: memory(anchor=anchor, **keys)})


def updated(project):
    """The state and the anchor after two repairs, since a second must not find more to do."""
    repo = find_repo(project.root)
    for _ in range(2):
        repair(repo, verify(repo)[0])
    anchor = read_memory(LESSON, project.read(LESSON))[0].anchor
    return verify(repo)[0].state, *anchor.paths, *anchor.symbols


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/a.py": OTHER + FOLLOW}, ("fresh", "src/a.py", "follow")),
        ({"src/a.py": OTHER + FOLLOW + METHODS}, ("fresh", "src/a.py", "follow")),
        ({"src/a.py": None, "src/b.py": OTHER + FOLLOW}, ("fresh", "src/b.py", "follow")),
        ({"src/a.py": OTHER, "src/b.py": FOLLOW}, ("fresh", "src/b.py", "follow")),
        ({"src/a.py": None, "src/b.py": OTHER}, ("missing", "src/b.py", "track")),
        ({"src/a.py": OTHER, "src/namesake.py": None, "src/c.py": NAMESAKE}, ("missing", "src/a.py", "track")),
    ],
)
def test_a_new_name_is_followed_and_a_namesake_never_is(project, committed, files, expected):
    anchored(project)
    project.commit(files) if committed else project.write(files)
    assert updated(project) == expected


@pytest.mark.parametrize("commit", [True, False])
def test_a_new_name_is_found_after_the_path_was_repaired_and_committed(project, commit):
    anchored(project, TRACK, commit)
    project.commit({"src/a.py": None, "src/b.py": FOLLOW, LESSON: project.read(LESSON).replace("a.py", "b.py")})
    assert updated(project) == ("fresh", "src/b.py", "follow")


def test_a_rename_hides_no_change_before_or_after_it(project):
    anchored(project)
    project.commit({"src/a.py": OTHER + FOLLOW})
    assert updated(project)[0] == "fresh"
    project.commit({"src/a.py": OTHER + FOLLOW.replace("5", "6")})
    assert updated(project)[0] == "changed"
    project.write({"src/a.py": OTHER + FOLLOW.replace("5", "6").replace("follow", "go")})
    assert updated(project) == ("changed", "src/a.py", "go")


def test_check_mentions_a_rename_until_it_is_repaired(project):
    anchored(project)
    project.stage({"src/a.py": FOLLOW + OTHER})
    done = project.run("check", "--staged")
    assert done.returncode == 0
    assert "src/a.py:1: `lesson` is anchored to `track`, which is now `follow`" in done.stdout
    assert project.run("memory", "verify", "--update").returncode == 0
    assert project.check()["notices"] == []


def test_a_change_sensor_guards_the_new_name_too(project):
    anchored(project, sensor={"kind": "change", "requires": ["CHANGES.md"], "symbols": ["track"]})
    project.write({"src/a.py": OTHER + FOLLOW})
    updated(project)
    assert read_memory(LESSON, project.read(LESSON))[0].sensor.symbols == ("track", "follow")
    assert not project.check()["weakenings"]
