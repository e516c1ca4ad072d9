"""What is shown follows the disk, by the server's own watching or by the client's."""

import shutil

import pytest
from lsprotocol import types as lsp

from support.editor import capabilities, editing
from support.features import execute
from support.project import Project

ERROR, INFORMATION = lsp.DiagnosticSeverity.Error, lsp.DiagnosticSeverity.Information
OLD = "def load(blob):\n    return pickle.loads(blob)\n"
LESSON = ".ai/memories/team/no-pickle.md"


@pytest.fixture
def guarded(project):
    project.lesson("no-pickle", r"pickle\.loads")
    project.commit({"src/a.py": OLD, "src/b.py": "x = 1\n"})
    return project


def are(*expected):
    return lambda diagnostics: [diagnostic.severity for diagnostic in diagnostics] == list(expected)


async def rows(editor, expected):
    """Waits until the files with diagnostics are these, with these severities."""

    def shown():
        latest = {params.uri: [found.severity for found in params.diagnostics] for params in editor.published}
        return {uri: severities for uri, severities in latest.items() if severities}

    await editor.wait(lambda: shown() == {editor.uri(path): severities for path, severities in expected.items()})


async def test_open_files_are_judged_again_after_a_close_and_after_changes_on_disk(guarded):
    async with editing(guarded.root) as editor:
        editor.open("src/a.py", "")
        editor.open("src/b.py", OLD)
        await editor.diagnostics("src/b.py", are(INFORMATION))
        editor.close("src/a.py")
        await editor.diagnostics("src/b.py", are(ERROR))
        guarded.write({"src/a.py": ""})
        await editor.diagnostics("src/b.py", are(INFORMATION))
        guarded.git("checkout", "src/a.py")
        await editor.diagnostics("src/b.py", are(ERROR))

        editor.open("build/c.py", "pickle.loads(c)\n")
        await editor.diagnostics("build/c.py", are(ERROR))
        for ignore_file in (".gitignore", ".git/info/exclude"):
            guarded.write({ignore_file: "build\n"})
            await editor.diagnostics("build/c.py", are())
            guarded.write({ignore_file: ""})
            await editor.diagnostics("build/c.py", are(ERROR))


async def test_a_client_that_watches_is_relied_on_for_the_work_tree_and_not_for_git(guarded):
    watching = capabilities()
    watching.workspace.did_change_watched_files = lsp.DidChangeWatchedFilesClientCapabilities(True)
    async with editing(guarded.root, watching) as editor:
        editor.open("src/b.py", OLD)
        await editor.diagnostics("src/b.py", are(ERROR))
        assert [one.method for one in editor.registrations] == [lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES]
        guarded.write({"src/a.py": ""})
        event = lsp.FileEvent(editor.uri("src"), lsp.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
        await editor.diagnostics("src/b.py", are(INFORMATION))
        guarded.commit()
        await editor.diagnostics("src/b.py", are(ERROR))


async def test_a_linked_worktree_and_a_later_git_init_are_followed(guarded, tmp_path):
    guarded.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked, plain = Project(tmp_path / "linked", git=False), Project(tmp_path / "plain", git=False)
    plain.lesson("no-pickle", r"pickle\.loads")
    async with editing(tmp_path) as editor:
        for name, project in (("linked", linked), ("plain", plain)):
            editor.open(f"{name}/c.py", "pickle.loads(c)\n")
            await editor.diagnostics(f"{name}/c.py", are(ERROR))
            if project is plain:
                project.git("init", "-q")
            project.commit({"c.py": "pickle.loads(c)\n"})
            await editor.diagnostics(f"{name}/c.py", are(INFORMATION))


async def test_a_scan_follows_fixes_checkouts_new_folders_and_lessons(guarded):
    guarded.git("branch", "before")
    guarded.commit({"lib/c.py": "pickle.loads(one)\npickle.loads(two)\n"})
    async with editing(guarded.root, options={"existing": "off"}) as editor:
        await execute(editor, "scan")
        await rows(editor, {"src/a.py": [INFORMATION], "lib/c.py": [INFORMATION] * 2})
        untouched = editor.latest("src/a.py")

        editor.open("lib/c.py")
        await editor.diagnostics("lib/c.py", are(INFORMATION, INFORMATION))
        guarded.write({"lib/c.py": "pickle.loads(two)\n"})
        editor.close("lib/c.py")
        await rows(editor, {"src/a.py": [INFORMATION], "lib/c.py": [INFORMATION]})

        guarded.git("checkout", "-qf", "before")
        await rows(editor, {"src/a.py": [INFORMATION]})
        for _ in range(2):
            guarded.write({"lib/deep/d.py": ""})
            guarded.write({"lib/deep/e.py": "pickle.loads(e)\n"})
            await rows(editor, {"src/a.py": [INFORMATION], "lib/deep/e.py": [ERROR]})
            shutil.rmtree(guarded.root / "lib")
            await rows(editor, {"src/a.py": [INFORMATION]})
        assert editor.latest("src/a.py") is untouched

        guarded.lesson("no-x", "x = ")
        guarded.write({LESSON: None})
        await rows(editor, {"src/b.py": [INFORMATION]})
        await execute(editor, "clearScan")
        await rows(editor, {})


async def test_a_parent_folder_of_repositories_is_listed_searched_and_scanned(guarded, tmp_path):
    other, _empty = Project(tmp_path / "group/other"), Project(tmp_path / "empty")
    other.lesson("pickle-again", "marshal", front={"title": "Pickle and marshal run code"}, body="Pickle runs code.")
    other.lesson("aside", "shelve", body="This mentions marshal once, among a good many other words.")
    guarded.lesson("middle", "never", front={"title": "Marshal is for bytecode"})
    other.commit({"m.py": "marshal\n"})
    async with editing(tmp_path) as editor:
        listed = await execute(editor, "list", uri=tmp_path.as_uri())
        assert {one["name"] for one in listed["repositories"]} == {"project", "other", "empty"}
        found = (await execute(editor, "search", query="marshal"))["memories"]
        assert [one["id"] for one in found][-1] == "aside"
        assert {one["id"]: one["repository"] for one in found[:2]} == {"pickle-again": "other", "middle": "project"}
        assert "in 2 repositories, 2 findings" in (await execute(editor, "scan"))["summary"]
        await rows(editor, {"project/src/a.py": [INFORMATION], "group/other/m.py": [INFORMATION]})


async def test_a_list_says_which_sensors_are_off_and_counts_those_that_only_guard_a_file(guarded):
    guarded.lesson("expired", "a", paths=["src"], front={"expires_when": "2020-01-01"})
    guarded.lesson("broken", "(", paths=["lib"])
    guarded.lesson("guard", "b", paths=["src/**"], exclude=["src/b.py"])
    async with editing(guarded.root) as editor:
        listed = {one["id"]: one for one in (await execute(editor, "list"))["memories"]}
        states = {name: one["sensor_state"] for name, one in listed.items()}
        assert states == {"expired": "expired", "broken": "broken", "guard": "on", "no-pickle": "on"}
        assert "Unbalanced parenthesis" in listed["broken"]["sensor_problem"]
        for path, expected in (("src/a.py", ["guard"]), ("src/b.py", [])):
            about = await execute(editor, "list", uri=editor.uri(path), about=True)
            assert [one["id"] for one in about["memories"]] == expected
