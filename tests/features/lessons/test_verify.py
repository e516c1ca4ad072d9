import pytest

from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import Span
from hive_lsp.features.editor.capture import capture
from hive_lsp.features.lessons.anchors import verify
from hive_lsp.repo.git import find_repo
from support.project import Project, memory, places

LESSON = ".ai/memories/team/lesson.md"
TRACK = "def track(parcel):\n    url = BASE + parcel\n    return get(url, timeout=5)\n"
OTHER = "".join(f"def other_{n}():\n    return {n} * 1000\n\n" for n in range(8))
SENSOR = {"pattern": "pickle", "severity": "block"}


def anchored(project, paths=("src/a.py",), symbols=("track",), files=None, commit=True, **keys):
    head = project.commit({"src/a.py": OTHER + TRACK, "src/keep.py": "x = 1\n", **(files or {})})
    anchor = {"paths": list(paths), "symbols": list(symbols), "commit": head if commit else None}
    project.commit({LESSON: memory(anchor=anchor, **keys)})


def state(project, *arguments):
    """After running the command, if there are arguments for it."""
    done = arguments and project.run("memory", "verify", *arguments)
    [found] = verify(find_repo(project.root))
    assert not done or done.returncode == found.is_dead, done.stdout + done.stderr
    return found.state


def saved(project):
    return read_memory(LESSON, project.read(LESSON))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y = 2\n" + TRACK.replace("get(url,", "get(  # slow\n        url,").replace("\n", "\r\n"), "fresh"),
        (OTHER + TRACK.replace("5", "6"), "changed"),
        (OTHER + "# track was here\nname = 'track'\n", "missing"),
        (OTHER + "track(1)\n", "missing"),
    ],
)
def test_formatting_is_no_change_and_a_mention_is_no_definition(project, text, expected):
    anchored(project, files={"src/namesake.py": "def track():\n    pass\n", "README.md": "track\n"})
    project.write({"src/a.py": text})
    before = project.read(LESSON)
    assert state(project, "--update") == expected and project.read(LESSON) == before


@pytest.mark.parametrize("commit", [True, False])
@pytest.mark.parametrize("committed", [True, False])
def test_a_definition_is_followed_to_another_file_and_its_sensor_guards_both(project, commit, committed):
    anchored(project, commit=commit, sensor=SENSOR, files={"src/namesake.py": "def track():\n    pass\n"})
    moved = {"src/a.py": "from lib.b import track\n" + OTHER, "lib/b.py": TRACK}
    project.commit(moved) if committed else project.write(moved)
    assert state(project) == "moved" and state(project, "--update") == "fresh"
    assert saved(project).anchor.paths == ("lib/b.py",) and saved(project).status == "validated"
    assert not project.check()["weakenings"]
    project.commit()
    project.write({"src/a.py": "pickle\n", "lib/b.py": "pickle\n"})
    assert len(places(project.check())) == 2


def test_a_change_made_in_a_move_still_shows_until_it_is_confirmed(project):
    anchored(project)
    project.commit({"src/a.py": OTHER, "lib/b.py": TRACK.replace("5", "6")})
    assert state(project, "--update") == "changed"
    assert project.run("memory", "verify", "--confirm").returncode == 2
    assert state(project, "lesson", "--confirm") == "fresh" and saved(project).verified_at


@pytest.mark.parametrize(
    ("entry", "expected"), [("src/a.py", "pkg/é b/a.py"), ("./src/", "pkg/é b"), ("src/**/*.py", "pkg/é b/**/*.py")]
)
def test_a_chain_of_renames_is_followed(project, entry, expected):
    anchored(project, [entry], sensor={**SENSOR, "paths": [entry, "not-yet/**"]})
    project.git("mv", "src", "lib")
    project.commit({"src/__pycache__/a.pyc": "", ".gitignore": "__pycache__\n"})
    (project.root / "pkg").mkdir()
    (project.root / "lib").rename(project.root / "pkg/é b")
    assert state(project) == "moved" and state(project, "--update") == "fresh"
    assert saved(project).anchor.paths == (expected,) and saved(project).sensor.paths == (expected, "not-yet/**")
    assert not project.check()["weakenings"]


def test_a_deleted_file_is_missing_and_its_sensor_stays_on(project):
    anchored(project, symbols=(), sensor={**SENSOR, "paths": ["src"]})
    project.commit({"src/a.py": None})
    [listed] = project.json("memory", "verify", "--update")["anchors"]
    assert (listed["memory"], listed["state"], listed["repaired"]) == ("lesson", "missing", False)
    project.write({"src/keep.py": "pickle\n"})
    assert project.check()["blocked"]


def test_two_candidates_are_listed_and_neither_is_chosen(project):
    anchored(project)
    project.write({"src/a.py": OTHER, "b.py": "def track(): 1\n", "c.py": "def track(): 2\n"})
    assert state(project, "--update") == "missing"
    assert "may now be in b.py, c.py" in project.run("memory", "verify").stdout


def test_a_name_that_was_only_ever_mentioned_is_not_moved_to_its_namesake(project):
    anchored(project, ["doc.py"], files={"doc.py": "# see track\n"})
    assert state(project) == "missing"


def test_a_definition_that_was_renamed_and_edited_is_only_suggested(project):
    anchored(project)
    project.write({"src/a.py": OTHER + TRACK.replace("track", "follow").replace("5", "6") + "def new(): 1\n"})
    assert "it may now be `follow`\n" in project.run("memory", "verify", "--update").stdout
    assert saved(project).anchor.symbols == ("track",)


@pytest.mark.parametrize(
    ("paths", "symbols"), [(["dist/"], []), (["src/a.py"], ["BASE"]), ([], ["track"]), (["ci.yml"], ["deploy"])]
)
def test_ignored_paths_used_names_and_whole_words_are_fresh(project, paths, symbols):
    anchored(project, paths, symbols, files={".gitignore": "dist/\n", "ci.yml": "deploy:\n  run: x\n"})
    assert state(project) == "fresh"


def test_a_retired_memory_is_verified_only_by_name(project):
    anchored(project, ["gone.py"], [], status="deprecated")
    assert project.json("memory", "verify") == {"anchors": []}
    assert project.run("memory", "verify", "lesson").returncode == 1


def test_a_folder_without_git_and_a_nested_ai_folder(tmp_path):
    project = Project(tmp_path / "p", git=False)
    text = memory(anchor={"paths": ["a.py"], "symbols": ["track"], "commit": "0" * 40})
    project.write({".ai/memories/README.md": "", f"pkg/{LESSON}": text, "pkg/sub/b.py": TRACK})
    assert state(project, "--update") == "fresh" and "sub/b.py" in project.read(f"pkg/{LESSON}")


@pytest.mark.parametrize("how", ["save", "capture"])
def test_a_lesson_about_an_uncommitted_edit_starts_fresh(project, how):
    project.commit({"src/a.py": TRACK.replace(", timeout=5", "").replace("get(", "requests.get(")})
    fixed = TRACK.replace("get(", "requests.get(")
    if how == "capture":
        capture(find_repo(project.root), "src/a.py", fixed, Span(2, 5, 2, 5), "decision")
    project.write({"src/a.py": fixed})
    if how == "save":
        project.run("memory", "save", "--title", "T", "--body", "B", "--paths", "src/a.py", "--symbols", "track")
    elif how == "learn":
        project.run("learn")
    assert state(project) == "fresh"
    project.commit({"src/a.py": OTHER + fixed.replace("url, ", "url,\n        ")})
    assert state(project) == "fresh"
    project.write({"src/a.py": fixed.replace("5", "6")})
    assert state(project) == "changed"


@pytest.mark.parametrize("path", ["src/a.py", "src/new.py"])
def test_a_definition_that_is_committed_with_its_lesson_can_change(project, path):
    project.commit({"src/a.py": OTHER, ".ai/project-context.md": "A shop.\n"})
    project.write({path: OTHER + TRACK})
    project.run("memory", "save", "--title", "Track", "--body", "Slow.", "--paths", path, "--symbols", "track")
    project.commit()
    assert state(project) == "fresh"
    project.write({path: TRACK.replace("5", "6")})
    assert state(project) == "changed"
