import pytest
from lsprotocol import types as lsp

from support.editor import editing
from support.features import able, applied
from support.project import memory, places

LESSON = ".ai/memories/team/lesson.md"
SENSOR = {"pattern": "pickle", "severity": "block", "paths": ["src/**/*.py", "srcs"], "exclude": ["src/old.py"]}


@pytest.fixture
def anchored(project):
    lesson = memory(anchor={"paths": ["src/a.py"], "symbols": ["track"]}, sensor=SENSOR)
    files = {"src/a.py": "def track(): ...\n", "src/old.py": "pickle\n", "srcs/b.py": "b = 1\n"}
    project.commit({LESSON: lesson, ".ai/memories/team/other.md": memory(anchor={"paths": ["srcs"]}), **files})
    return project


def renaming(editor, old, new):
    return lsp.RenameFilesParams([lsp.FileRename(editor.uri(old), editor.uri(new))])


async def test_a_folder_takes_anchors_and_sensor_paths_along_in_the_same_edit(anchored):
    before = anchored.read(LESSON)
    async with editing(anchored.root, able()) as editor:
        params = renaming(editor, "src", "lib/é b")
        edit = await editor.client.workspace_will_rename_files_async(params)
        assert list(edit.changes) == [editor.uri(LESSON)] and anchored.read(LESSON) == before
        assert applied(before, edit) == before.replace("src/", "lib/é b/")
        assert await editor.client.workspace_will_rename_files_async(renaming(editor, "README.md", "b.md")) is None
    anchored.write({LESSON: applied(before, edit), "lib/é b/new.py": "pickle\n"})
    for name in ("a.py", "old.py"):
        (anchored.root / "src" / name).rename(anchored.root / "lib/é b" / name)
    report = anchored.check()
    assert places(report) == [("lesson", "lib/é b/new.py", 1)] and not report["weakenings"]


async def test_a_client_that_tells_afterwards_has_the_memory_rewritten(anchored):
    async with editing(anchored.root, lsp.ClientCapabilities()) as editor:
        (anchored.root / "src/a.py").rename(anchored.root / "src/b.py")
        editor.client.workspace_did_rename_files(renaming(editor, "src/a.py", "src/b.py"))
        await editor.wait(lambda: "src/b.py" in anchored.read(LESSON))
        editor.open("src/b.py")
        assert "A lesson" in await editor.hover("src/b.py", 0, 5)


async def test_a_file_that_leaves_a_guarded_folder_stays_guarded(anchored):
    async with editing(anchored.root, able()) as editor:
        edit = await editor.client.workspace_will_rename_files_async(renaming(editor, "src/a.py", "lib/a.py"))
    anchored.commit({LESSON: applied(anchored.read(LESSON), edit), "src/a.py": None, "lib/a.py": "def track(): ...\n"})
    anchored.write({"lib/a.py": "pickle\n"})
    assert anchored.check()["blocked"]


async def test_an_unsaved_memory_is_edited_as_the_editor_holds_it(anchored):
    text = anchored.read(LESSON).replace("type:", "# typed just now\ntype:")
    async with editing(anchored.root, able(snippets=True)) as editor:
        editor.open(LESSON, text)
        await editor.diagnostics(LESSON)
        edit = await editor.client.workspace_will_rename_files_async(renaming(editor, "src/a.py", "src/b.py"))
        assert applied(text, edit) == text.replace("src/a.py", "src/b.py")
        assert edit.document_changes[0].text_document.version == 1


@pytest.mark.parametrize("client_saves", [False, True])
async def test_the_edit_reaches_the_disk_with_the_rename(anchored, client_saves):
    before = anchored.read(LESSON)
    async with editing(anchored.root, able()) as editor:
        params = renaming(editor, "src/a.py", "lib/a.py")
        edited = applied(before, await editor.client.workspace_will_rename_files_async(params))
        anchored.write({"src/a.py": None, "lib/a.py": "def track(): ...\npickle\n"})
        anchored.write({LESSON: edited} if client_saves else {})
        editor.client.workspace_did_rename_files(params)
        editor.open("lib/a.py")
        await editor.diagnostics("lib/a.py", bool)
    assert anchored.read(LESSON).count("lib/a.py") == edited.count("lib/a.py") == 2
    assert places(anchored.check()) == [("lesson", "lib/a.py", 2)]
