import asyncio
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from support.editor import capabilities, editing
from support.features import able, execute
from support.project import memory

ERROR, INFORMATION = lsp.DiagnosticSeverity.Error, lsp.DiagnosticSeverity.Information
DRAFT = ".ai/memories/team/cents.md"


@pytest.fixture
def shop(project):
    project.lesson("no-eval", r"eval\(", body="It runs what a customer typed.", front={"anchor": {"paths": ["cart"]}})
    draft = memory("Floats <private>hunter2</private> drift.", title="Money is integer cents", status="draft")
    project.commit({DRAFT: draft, "cart/old.py": "é = '😀', eval(x)\n", "cart/clean.py": "x = 1\n", "pay.py": ""})
    return project


def titles(result):
    return [found["title"] for found in result["memories"]]


def told(editor):
    return [message.message for message in editor.client.messages]


def with_progress(editor):
    """The values of `$/progress`, as they arrive."""
    seen = []
    features = editor.client.protocol.fm.features
    features[lsp.WINDOW_WORK_DONE_PROGRESS_CREATE] = lambda _: None
    features[lsp.PROGRESS] = seen.append
    return seen


def showing_progress():
    found = able()
    found.window.work_done_progress = True
    return found


async def test_lists_all_memories_or_those_of_a_file(shop):
    async with editing(shop.root) as editor:
        everything = await execute(editor, "list", uri=shop.root.as_uri())
        assert {found["uri"]: found["needs_review"] for found in everything["memories"]} == {
            editor.uri(DRAFT): True,
            editor.uri(".ai/memories/team/no-eval.md"): False,
        }
        assert titles(await execute(editor, "list", uri=editor.uri("cart/old.py"), about=True)) == ["Lesson no-eval"]
        assert titles(await execute(editor, "list", uri=editor.uri("pay.py"), about=True)) == []


async def test_a_repository_without_memories_lists_none(project):
    async with editing(project.root) as editor:
        assert titles(await execute(editor, "list", uri=project.root.as_uri())) == []
        with pytest.raises(JsonRpcException, match="hive-lsp init"):
            await execute(editor, "scan", uri=project.root.as_uri())


async def test_search_reads_bodies_but_not_private_text(shop):
    async with editing(shop.root) as editor:
        found = await execute(editor, "search", uri=shop.root.as_uri(), query="floats")
        assert titles(found) == ["Money is integer cents"] and found["memories"][0]["uri"] == editor.uri(DRAFT)
        assert "drift" in found["memories"][0]["excerpt"] and "hunter2" not in str(found)
        assert titles(await execute(editor, "search", uri=shop.root.as_uri(), query="hunter2")) == []


async def test_workspace_symbols_find_titles_with_no_file_open(shop):
    async with editing(shop.root) as editor:
        [symbol] = await editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams("CENTS money"))
        assert (symbol.name, symbol.location.uri) == ("Money is integer cents", editor.uri(DRAFT))
        assert not await editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams("floats"))


async def test_approving_and_rejecting_write_the_file(shop):
    async with editing(shop.root) as editor:
        assert (await execute(editor, "approve", uri=editor.uri(DRAFT)))["status"] == "validated"
        assert "validated_by: human" in shop.read(DRAFT) and "hunter2" in shop.read(DRAFT)
        await execute(editor, "reject", uri=editor.uri(".ai/memories/team/no-eval.md"), reason="We have a sandbox")
        assert "stale_reason: We have a sandbox" in shop.read(".ai/memories/team/no-eval.md")
        assert any("weakens a block sensor" in message for message in told(editor))
        with pytest.raises(JsonRpcException, match=r"pay\.py is not a memory"):
            await execute(editor, "approve", uri=editor.uri("pay.py"))


async def test_a_client_that_asks_is_told_when_memories_change(shop):
    asking = capabilities()
    asking.experimental = {"hive-lsp/changed": True}
    async with editing(shop.root, asking) as editor:
        changes = []
        editor.client.protocol.fm.features["hive-lsp/changed"] = changes.append
        await execute(editor, "list", uri=shop.root.as_uri())
        changes.clear()
        shop.lesson("no-exec", r"exec\(")
        await editor.wait(lambda: changes)
        assert "Lesson no-exec" in titles(await execute(editor, "list", uri=shop.root.as_uri()))


async def test_a_scan_tells_old_findings_from_new_and_clears_mended_ones(shop):
    shop.write({"cart/new.py": "\ufeffeval(y)\r\n", "cart/waived.py": "eval(z)  # hive-ignore[no-eval]: a constant\n"})
    async with editing(shop.root, options={"existing": "off"}) as editor:
        result = await execute(editor, "scan", uri=shop.root.as_uri())
        assert result["summary"] == "5 files scanned, 2 findings, 1 new"
        assert [file["uri"] for file in result["files"]] == [editor.uri("cart/new.py"), editor.uri("cart/old.py")]
        [new], [old] = editor.latest("cart/new.py").diagnostics, editor.latest("cart/old.py").diagnostics
        assert (new.severity, new.range.start.character, new.code) == (ERROR, 0, "no-eval")
        assert (old.severity, old.range.start.character) == (INFORMATION, 10)

        shop.write({"cart/new.py": None})
        await execute(editor, "scan", uri=shop.root.as_uri())
        assert not editor.latest("cart/new.py").diagnostics


async def test_a_scan_shows_a_review_finding_only_while_it_is_new(project):
    lesson = memory(title="Caching with `functools.lru_cache`", type="attempt", anchor={"paths": ["rates.py"]})
    project.write({".ai/memories/team/cache.md": lesson, "rates.py": "@functools.lru_cache\ndef rate(): ...\n"})
    async with editing(project.root) as editor:
        assert len((await execute(editor, "scan", uri=project.root.as_uri()))["files"]) == 1
        project.commit()
        assert (await execute(editor, "scan", uri=project.root.as_uri()))["summary"] == "1 file scanned, no findings"


async def test_a_scan_leaves_open_files_and_pulling_clients_alone(shop):
    async with editing(shop.root) as editor:
        editor.open("cart/old.py", "mended = True\n")
        await editor.diagnostics("cart/old.py")
        await execute(editor, "scan", uri=shop.root.as_uri())
        assert not any(params.diagnostics for params in editor.published)
    async with editing(shop.root, capabilities(pull=True)) as editor:
        assert len((await execute(editor, "scan", uri=shop.root.as_uri()))["files"]) == 1
        assert not editor.published


async def test_a_scan_reports_progress(shop):
    shop.commit({f"cart/{number}.py": "eval(x)\n" for number in range(40)})
    async with editing(shop.root, showing_progress()) as editor:
        seen = with_progress(editor)
        await execute(editor, "scan", uri=shop.root.as_uri())
        first, *reports, last = [params.value for params in seen]
        assert (first["kind"], first["cancellable"], last["kind"]) == ("begin", True, "end")
        assert reports[-1]["percentage"] == 100 and reports[-1]["message"] == "41 of 41 files"


@pytest.mark.parametrize("by", ["progress", "request"])
async def test_a_slow_scan_blocks_nothing_and_can_be_cancelled(shop, by):
    # Each of these sensors runs until its deadline, so the scan would last minutes.
    for number in range(40):
        shop.lesson(f"slow-{number}", f"(a+)+{'b?' * number}$", paths=["slow"])
    shop.commit({"slow/a.txt": "a" * 60 + "!\n"})
    async with editing(shop.root, showing_progress()) as editor:
        seen = with_progress(editor)
        params = lsp.ExecuteCommandParams("hive-lsp.scan", [{"uri": shop.root.as_uri()}])
        scan = asyncio.wrap_future(
            editor.client.protocol.send_request(lsp.WORKSPACE_EXECUTE_COMMAND, params, msg_id="scan")
        )
        await editor.wait(lambda: seen)
        editor.open("cart/clean.py", "eval(x)\n")
        assert [found.severity for found in await editor.diagnostics("cart/clean.py")] == [ERROR]
        assert "what a customer typed" in await editor.hover("cart/clean.py", 0, 1)
        assert not scan.done()
        if by == "progress":
            editor.client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(seen[0].token))
            assert await scan is None
        else:
            editor.client.cancel_request(lsp.CancelParams("scan"))
            [error] = await asyncio.gather(scan, return_exceptions=True)
            assert error.code == lsp.LSPErrorCodes.RequestCancelled
        await editor.wait(lambda: seen[-1].value["kind"] == "end")
        assert editor.latest("cart/old.py") is None


async def test_command_sensors_run_only_on_request_and_with_the_opt_in(shop):
    shop.lesson("totals", kind="test", command=f'"{sys.executable}" totals.py', paths=["cart"], message="Totals drift.")
    shop.commit({"totals.py": "open('ran', 'w')\nraise SystemExit(open('cart/clean.py').read().strip('x= 1\\n') or 0)"})
    async with editing(shop.root) as editor:
        file = editor.uri("cart/clean.py")
        assert "run_commands = true" in (await execute(editor, "runSensors", uri=file))["summary"]

        shop.write({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n", "cart/clean.py": "x = 0.3\n"})
        editor.open("cart/clean.py")
        editor.save("cart/clean.py")
        await editor.diagnostics("cart/clean.py")
        assert "1 command sensor not run" in (await execute(editor, "scan", uri=file))["summary"]
        assert not (shop.root / "ran").exists()

        failed = await execute(editor, "runSensors", uri=file)
        [diagnostic] = failed["files"][0]["diagnostics"]
        assert failed["summary"] == "totals failed" and "0.3\n(exit 1)" in diagnostic["message"]
        shop.write({"cart/clean.py": "x = 1\n"})
        assert await execute(editor, "runSensors", uri=file) == {"summary": "1 command sensor passed", "files": []}
        assert "no command sensor" in (await execute(editor, "runSensors", uri=editor.uri("pay.py")))["summary"]


async def test_cancelling_command_sensors_ends_the_command(shop):
    shop.lesson("slow", kind="test", command="trap 'touch ended' TERM; touch began; sleep 100 & wait", paths=["cart"])
    shop.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"})
    async with editing(shop.root, showing_progress()) as editor:
        seen = with_progress(editor)
        running = asyncio.ensure_future(execute(editor, "runSensors", uri=editor.uri("cart/clean.py")))
        await editor.wait(lambda: seen and (shop.root / "began").exists())
        assert seen[0].value["cancellable"]
        editor.client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(seen[0].token))
        assert await running is None
        await editor.wait((shop.root / "ended").exists)
        assert titles(await execute(editor, "list", uri=shop.root.as_uri()))
