"""From a first start to a refused commit, and from a fix to the other places, in plain LSP."""

import asyncio
import os
import subprocess

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from hive_lsp.features.setup.hook_status import checks_commits
from hive_lsp.repo.git import find_repo
from support.editor import PATIENCE, editing
from support.features import able, action, applied, execute, lenses, selection

ERROR, WARNING = lsp.DiagnosticSeverity.Error, lsp.DiagnosticSeverity.Warning
JOBS = "import marshal\n\n\ndef restore(job, handle):\n    job.state = marshal.load(handle)  # from the queue\n"
COPY = "import marshal\n\ncache = marshal.load(open('cache', 'rb'))\n"
CURSOR = {"start": {"line": 4, "character": 25}, "end": {"line": 4, "character": 25}}


def talkative(*, previews=False):
    found = able(snippets=previews)
    found.window.show_message = lsp.ShowMessageRequestClientCapabilities()
    found.workspace.apply_edit = True
    if previews:
        found.workspace.workspace_edit.change_annotation_support = lsp.ChangeAnnotationsSupportOptions()
    return found


async def said(editor, words):
    await editor.wait(lambda: any(words in one.message for one in [*editor.client.messages, *editor.questions]))


async def test_set_up_capture_block_and_a_refused_commit(project):
    project.commit({"jobs.py": JOBS})
    async with editing(project.root, talkative()) as editor:
        changes = (await execute(editor, "init"))["changes"]
        assert ".git/hooks/pre-commit" in [change["path"] for change in changes]
        editor.open("jobs.py")
        lesson = await execute(editor, "capture", uri=editor.uri("jobs.py"), range=CURSOR, title="Marshal runs code")
        assert not editor.questions

        editor.open("cache.py", COPY)
        [found] = await editor.diagnostics("cache.py")
        assert (found.severity, found.message) == (WARNING, "Marshal runs code")

        editor.answers = ["Block new code only"]
        offer = await action(editor, "cache.py", selection(2, 10), "Make this lesson block")
        assert offer.command.arguments[0] == {"uri": lesson["uri"]}
        assert [one["kind"] for one in (await execute(editor, offer.command))["objections"]] == ["existing"]
        await said(editor, "1 match in the existing code")
        await said(editor, "now refuses a commit")
        await editor.diagnostics("cache.py", lambda found: found[0].severity == ERROR)
        assert "refuses the commit" in await editor.hover("cache.py", 2, 10)
    project.stage({"cache.py": COPY})
    refused = subprocess.run(["git", "commit", "-m", "Cache"], cwd=project.root, capture_output=True, text=True)
    assert refused.returncode and "Marshal runs code" in refused.stderr


async def test_without_a_title_capture_offers_the_candidates_with_their_counts(project):
    project.commit({"jobs.py": JOBS, "cache.py": COPY})
    line = {"start": {"line": 4, "character": 4}, "end": {"line": 5, "character": 0}}
    async with editing(project.root, talkative()) as editor:
        place = {"uri": editor.uri("jobs.py"), "range": line}
        offered = (await execute(editor, "candidates", **place))["candidates"]
        [default], other = (
            [one for one in offered if one["is_default"]],
            next(o for o in offered if not o["is_default"]),
        )
        assert default["pattern"].startswith("marshal.load(") and default["matches"] == 2
        assert await execute(editor, "capture", **place) is None and not list(project.root.glob(".ai/memories/*/*"))
        assert editor.questions[0].actions[0].title == f"{default['pattern']}  (2 matches)"
        editor.answers = [other["pattern"] + " "]
        await execute(editor, "capture", **place)
    [lesson] = project.root.glob(".ai/memories/*/*.md")
    assert other["pattern"] in lesson.read_text() and "queue" not in other["pattern"]


async def test_an_objection_is_shown_and_nothing_is_written(project):
    path = project.lesson("noisy", "load", severity="warn", examples={"good": ["json.load(f)"]})
    before = project.read(path)
    async with editing(project.root, talkative()) as editor:
        editor.open(path)
        offer = next(lens for lens in await lenses(editor, path) if lens.command.command == "hive-lsp.block")
        assert not (await execute(editor, offer.command))["accepted"]
        await said(editor, "fires on the good example `json.load(f)`")
        editor.type(path, before.replace("load", "eval", 1))
        with pytest.raises(JsonRpcException, match="save"):
            await execute(editor, offer.command)
    assert project.read(path) == before


async def test_no_card_says_that_a_commit_is_refused_until_a_hook_is_installed(project):
    project.lesson("no-eval", r"eval\(")
    async with editing(project.root, able()) as editor:
        editor.open("a.py", "eval(x)\n")
        card = await editor.hover("a.py", 0, 1)
        assert "refuses the commit" not in card and "Install the git hook" in card
        await execute(editor, (await action(editor, "a.py", selection(0, 1), "Install the git hook")).command)
        assert "refuses the commit" in await editor.hover("a.py", 0, 1)
        project.write({".git/hooks/pre-commit": None})
        async with asyncio.timeout(PATIENCE):
            while "refuses the commit" in await editor.hover("a.py", 0, 1):
                await asyncio.sleep(0.05)


PRE_COMMIT = "#!/bin/sh\n# File generated by pre-commit\n"
HOOKS = {
    "by hand": (True, "#!/bin/sh\nhive-lsp check --staged\n", {}),
    "commented out": (False, "#!/bin/sh\n# hive-lsp check --staged\n", {}),
    "another tool's": (False, "#!/bin/sh\nruff check\n", {}),
    "pre-commit": (True, PRE_COMMIT, {".pre-commit-config.yaml": "- id: hive-lsp\n"}),
    "pre-commit, for pushes": (False, PRE_COMMIT, {".pre-commit-config.yaml": "- id: hive-lsp-push\n"}),
    "lefthook": (True, "call_lefthook run\n", {"lefthook.yml": "pre-commit: {scripts: {hive-lsp.sh: {}}}\n"}),
    "lefthook, for others": (False, "call_lefthook run\n", {"lefthook.yml": "pre-commit: {}\n"}),
}


@pytest.mark.parametrize("case", HOOKS)
def test_whether_commits_are_checked(project, case):
    expected, hook, files = HOOKS[case]
    project.write({".git/hooks/pre-commit": hook, **files})
    assert not checks_commits(find_repo(project.root))
    os.chmod(project.root / ".git/hooks/pre-commit", 0o755)
    assert checks_commits(find_repo(project.root)) == expected


def reading(name, call="yaml.load"):
    return f"import yaml\n\n\ndef read_{name}(text):\n    return {call}(text)\n"


@pytest.fixture
def rates(project):
    project.commit({f"{name}.py": reading(name) for name in ("rates", "zones", "depots")})
    return project


async def test_after_learning_the_reason_is_asked_and_the_others_are_fixed_in_one_previewed_edit(rates):
    client = talkative(previews=True)
    client.experimental = {"hive-lsp/ask": True}
    async with editing(rates.root, client) as editor:
        editor.client.protocol.fm.features["hive-lsp/ask"] = lambda _: "It builds any object."
        editor.open("rates.py", reading("rates", "yaml.safe_load"))
        editor.open("zones.py", unsaved := "# Zones\n" + reading("zones"))
        editor.answers = ["Fix them all"]
        [learned] = (await execute(editor, "learn", uri=editor.uri("rates.py")))["memories"]
        await editor.wait(lambda: editor.edits)
    assert "It builds any object." in rates.read(learned["path"])
    assert [one.title for one in editor.questions[0].actions] == ["Show the other places", "Fix them all"]
    [edit] = editor.edits
    assert [annotation.needs_confirmation for annotation in edit.change_annotations.values()] == [True]
    depots, zones = edit.document_changes
    assert (depots.text_document.version, zones.text_document.version) == (None, 1)
    for change, text in ((depots, reading("depots")), (zones, unsaved)):
        assert all(one.annotation_id in edit.change_annotations for one in change.edits)
        assert applied(text, lsp.WorkspaceEdit(document_changes=[change])) == text.replace(".load", ".safe_load")
    assert rates.read("depots.py") == reading("depots")


async def test_a_client_without_a_preview_is_shown_a_diff_and_waived_code_is_left(rates):
    path = rates.lesson("safe", "yaml.load($T)", kind="ast", fix="yaml.safe_load($T)")
    windows = "\ufeff" + reading("zones").replace("\n", "\r\n")
    waived = reading("rates").replace("(text)\n", "(text)  # hive-ignore[safe]: ours\n")
    rates.write({"zones.py": windows, "rates.py": waived, "depots.py": b"# \xe9\n" + reading("depots").encode()})
    async with editing(rates.root, talkative()) as editor:
        editor.answers = ["Cancel", "Fix them all"]
        for asked in (1, 2):
            answer = await execute(editor, "fixAll", uri=editor.uri(path))
            assert answer == {"places": 1, "left": 1, "files": [editor.uri("zones.py")]}
            await editor.wait(lambda asked=asked: len(editor.questions) == asked)
        await said(editor, "Left to do by hand: 1 place, such as depots.py:6")
    assert "+    return yaml.safe_load(text)" in rates.read(".git/hive-lsp/fix-all.diff")
    [edit] = editor.edits
    assert applied(windows[1:], edit) == windows[1:].replace(".load", ".safe_load")
