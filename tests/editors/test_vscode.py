import json

from playwright.sync_api import expect

from editors.vscode import NOTICE, ROW, vscode
from editors.waiting import eventually, new_memories
from support.project import PROGRAM, memory


def test_a_diagnostic_a_card_a_fix_and_a_capture(code, service):
    code.open("parcels/carriers/client.py", 17, 1)
    code.see(".codelens-decoration", "Carrier calls need a timeout")
    code.see(".squiggly-info")
    code.keyboard.insert_text('PING = requests.get("/ping")')
    code.see(".squiggly-error")

    code.keyboard.press("ArrowLeft")
    code.hover("one hung carrier held every worker")
    code.keyboard.press("Escape")
    code.code_action("Fix carrier-calls-need-timeout")
    code.code('requests.get("/ping", timeout=5)')
    code.see_no(".squiggly-error")

    code.open("parcels/manifests.py", 8, 12)
    code.keyboard.press("Shift+End")
    code.code_action("Capture a lesson: gotcha")
    code.pick("json.loads($")
    code.answer("(1/3)", "Manifests are validated first")
    code.answer("(2/3)", "a depot sent half a file.")
    code.answer("(3/3)", "parse_manifest")
    code.see(".tab.active", "manifests-are-validated-first.md")
    [lesson] = new_memories(service)
    assert "json.loads($" in lesson and "a depot sent half a file." in lesson


def test_the_sidebar_search_briefing_and_scan(code, service):
    review, drafts = code.view("Needs Review"), ".ai/memories/team"
    code.run("View: Show hive-lsp")
    titles = {"labels": "Labels are printed at 300 dpi", "weights": "Weights are in ounces"}
    service.write({f"{drafts}/{slug}.md": memory(title=title, status="draft") for slug, title in titles.items()})
    for slug, button in (("labels", "Approve Memory"), ("weights", "Reject Memory")):
        row = code.see(f"{review} {ROW}", titles[slug])
        row.hover()
        row.get_by_role("button", name=button).click()
        if slug == "weights":
            code.see(".quick-input-title", titles[slug])
            code.see(".editor-group-container").click(position={"x": 300, "y": 400})
            code.answer("Reject", "They are in grams")
        code.see_no(f"{review} {ROW}", titles[slug])
    assert "status: validated" in service.read(f"{drafts}/labels.md")
    assert "stale_reason: They are in grams" in service.read(f"{drafts}/weights.md")

    code.run("hive-lsp: Search Memories")
    code.see(".quick-input-list", titles["labels"])
    code.keyboard.insert_text("invoice floats")
    code.see_no(f".quick-input-list {ROW}", titles["labels"])
    code.pick("Money is integer cents")
    code.see(".tab.active", "money-is-integer-cents.md")

    code.run("hive-lsp: Scan the Workspace")
    code.see(".markers-panel", "Store times with their zone.")

    code.open("parcels/pricing.py")
    code.see(f"{code.view('This File')} {ROW}", "Money is integer cents")
    code.see(".statusbar-item", "lessons").click()
    page = code.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    expect(page.locator("body")).to_contain_text("an invoice's total differed")
    page.get_by_role("link", name="Open the lesson").first.click()
    eventually(lambda: code.page.locator(".tab.active", has_text=".md").count())


def test_the_workspaces_own_server_waits_for_trust(service, tmp_path, not_installed):
    ran = tmp_path / "ran"
    service.write(
        {
            ".venv/bin/hive-lsp": f'#!/bin/sh\necho >> "{ran}"\nexec "{PROGRAM}" "$@"\n',
            ".vscode/settings.json": json.dumps({"hiveLsp.path": "${workspaceFolder}/.venv/bin/hive-lsp"}),
        }
    )
    (service.root / ".venv/bin/hive-lsp").chmod(0o755)
    with vscode(service.root, tmp_path / "vscode", trusted=False) as code:
        code.see(NOTICE, "The hive-lsp program is not installed yet")
        assert not ran.exists()

        code.run("Workspaces: Manage Workspace Trust")
        code.page.get_by_role("button", name="Trust", exact=True).click()
        code.see(".statusbar-item", "memories")

        starts = len(ran.read_text())
        service.write({".vscode/settings.json": "{}"})
        eventually(lambda: len(ran.read_text()) > starts)
        code.see(".statusbar-item", "memories")


def test_the_path_is_set_with_a_file_picker(service, tmp_path, not_installed):
    with vscode(service.root, tmp_path / "vscode") as code:
        code.press("Set the Path")
        code.see(".quick-input-list", "README.md")
        code.page.locator(".quick-input-box input").fill(PROGRAM)
        code.see_no(".quick-input-list", "README.md")
        # The picker ignores Enter while it reads the folder.
        eventually(lambda: code.keyboard.press("Enter") or code.page.locator(".quick-input-widget").is_hidden())
        code.see(".statusbar-item", "memories")
