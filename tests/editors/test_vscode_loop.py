"""The whole loop in real VS Code, with auto-save off and no terminal."""

import subprocess
from pathlib import Path

from editors.vscode import NOTICE, PROBLEM, ROW, vscode
from editors.waiting import eventually, new_memories
from support.notebooks import notebook
from support.project import Project, places

JOBS = "import marshal\n\n\ndef restore(job, handle):\n    job.state = marshal.load(handle)  # from the queue\n"
LESSONS = ".ai/memories/team"


def reading(name, call="yaml.load"):
    return f"import yaml\n\n\ndef read_{name}(text):\n    return {call}(text)\n"


def test_a_newcomer_installs_sets_up_captures_and_has_a_commit_refused(tmp_path, not_installed):
    project, home = Project(tmp_path / "queue"), Project(Path.home(), git=False)
    project.commit({"README.md": "# Queue\n", "jobs.py": JOBS, "cache.py": "import marshal\n"})
    offline = {".config/pip/pip.conf": "[global]\nno-index = true\n", ".config/uv/uv.toml": "offline = true\n"}
    home.write(offline)
    with vscode(project.root, tmp_path / "vscode") as code:
        code.press("Install")
        code.see(NOTICE, "Installing hive-lsp")
        code.see(NOTICE, "hive-lsp could not be installed")
        code.picture("install-failed")
        home.write(dict.fromkeys(offline))
        code.press("Try Again")
        code.press("Set Up This Repository", patience=5)
        code.see(NOTICE, "queue is set up: .ai/")
        code.insist(lambda: code.run("hive-lsp: Get Started"), ".getting-started-step", "Make it block")
        code.picture("walkthrough")

        code.open("jobs.py", 5, 27)
        code.run("hive-lsp: Capture a Lesson")
        code.pick("Gotcha")
        assert "marshal.load(" in code.see(f".quick-input-list {ROW}.focused", "1 match").inner_text()
        code.picture("candidates")
        code.keyboard.press("Enter")
        for step, text in enumerate(("Marshal runs whatever it is sent", "a job took a worker over.", "JSON"), 1):
            code.answer(f"({step}/3)", text)
        code.see(".tab.active", "marshal-runs-whatever-it-is-sent.md")

        code.open("cache.py", 2, 1)
        code.keyboard.insert_text("entries = marshal.load(source)")
        code.see(".squiggly-warning")
        code.keyboard.press("Control+S")
        code.keyboard.press("ArrowLeft")
        code.code_action("Make this lesson block")
        code.see(NOTICE, "1 match in the existing code")
        code.picture("objection")
        code.press("Block new code only")
        code.see(NOTICE, "now refuses a commit")
        code.see(".squiggly-error")
        # The click on the notice may have left the editor without the keyboard.
        code.open("cache.py", 2, 20)
        code.hover("refuses the commit")
    project.stage()
    refused = subprocess.run(["git", "commit", "-m", "Cache"], cwd=project.root, capture_output=True, text=True)
    assert refused.returncode and "Marshal runs whatever it is sent" in refused.stderr


def test_learning_asks_why_and_fixes_the_other_places_in_one_edit(code, service):
    service.commit({f"parcels/{name}.py": reading(name) for name in ("rates", "zones", "depots")})
    service.write({"parcels/rates.py": reading("rates", "yaml.safe_load")})
    code.open("parcels/rates.py")
    code.run("hive-lsp: Learn from This File's Fix")
    code.answer("yaml", "It builds any object.")
    code.see(NOTICE, "2 other places to fix")
    code.see(".tab.active", ".md")
    code.press("Show the other places")
    code.see(".peekview-widget", "zones.py")
    [lesson] = new_memories(service)
    assert "It builds any object." in lesson

    code.press("Fix them all")
    code.see(".bulk-edit-panel", "zones.py")
    code.picture("fix-all")
    code.apply_preview()
    code.see(NOTICE, "the fixes are in your editor")
    for name in ("depots", "zones"):
        code.open(f"parcels/{name}.py")
        code.code("yaml.safe_load(text)")
    code.keyboard.press("Control+Z")
    code.code("yaml.load(text)")
    code.open("parcels/depots.py")
    code.code("yaml.load(text)")


def test_a_block_rule_follows_a_renamed_file_and_folder_to_disk(code, service):
    path = service.lesson("no-eval", r"eval\(", paths=["jobs/run.py"])
    service.commit({"jobs/run.py": "x = 1\n"})
    code.open(path, 1, 1)
    code.keyboard.press("Control+End")
    code.keyboard.insert_text("Typed, and not saved.")
    code.open("jobs/run.py")
    code.rename("run.py", "start.py")
    eventually(lambda: "jobs/start.py" in service.read(path))
    code.rename("jobs", "tasks")
    eventually(lambda: "tasks/start.py" in service.read(path))
    code.see_no(".tab.dirty")
    assert "Typed, and not saved." in service.read(path)
    service.write({"tasks/start.py": "x = 1\neval(x)\n"})
    assert places(service.check()) == [("no-eval", "tasks/start.py", 2)]

    code.see(".squiggly-error")
    code.open("tasks/start.py", 2, 2)
    card = code.hover("no git hook is installed")
    code.picture("no-hook")
    card.get_by_text("Install the git hook").click()
    code.see(NOTICE, "the git hooks now check each commit")


def test_a_card_follows_a_renamed_function_and_its_anchor_is_updated_on_disk(code, service):
    [lesson] = service.root.glob(f"{LESSONS}/*money-is-integer-cents.md")
    code.open("parcels/pricing.py", 8, len("def quote") + 1)
    code.see(".codelens-decoration", "Money is integer cents")
    code.keyboard.insert_text("_price")
    code.keyboard.press("ArrowLeft")
    code.hover("Money is integer cents")
    code.picture("renamed")
    code.keyboard.press("Escape")
    code.see(".codelens-decoration a", "quote is now quote_price").click()
    eventually(lambda: "quote_price" in lesson.read_text())
    code.see_no(".codelens-decoration", "is now")
    code.see_no(".tab.dirty", ".md")


def test_a_scan_stays_true_after_a_fix_a_checkout_and_a_deleted_lesson(code, service):
    service.git("branch", "before")
    service.commit({"parcels/sync.py": "import requests\n\nrequests.get(ONE)\nrequests.get(TWO)\n"})
    timeout = next(service.root.glob(f"{LESSONS}/*carrier-calls-need-timeout.md"))
    timeout.write_text(timeout.read_text().replace("parcels/carriers", "parcels"))
    service.commit()
    code.run("hive-lsp: Scan the Workspace")
    code.see(PROBLEM, "[Ln 3, Col 1]").click(position={"x": 90, "y": 10})
    code.see(".tab.active", "sync.py")
    code.see(".squiggly-info")
    code.see(f"{PROBLEM}.selected", "[Ln 3, Col 1]")
    code.picture("scan")

    code.open("parcels/sync.py", 3, 2)
    code.code_action("Fix carrier-calls-need-timeout")
    code.code("timeout=5")
    code.keyboard.press("Control+S")
    code.see_no(".tab.dirty")
    code.run("View: Close All Editors")
    code.see_no(PROBLEM, "[Ln 3, Col 1]")
    code.see(PROBLEM, "[Ln 4, Col 1]")

    service.git("checkout", "-qf", "before")
    code.see_no(PROBLEM, "sync.py")
    code.see(PROBLEM, "Store times with their zone.")
    next(service.root.glob(f"{LESSONS}/*naive-utcnow.md")).unlink()
    code.see_no(PROBLEM, "Store times with their zone.")


def test_a_notebook_cell_and_a_memory_file(code, service):
    service.write(
        {"parcels/carriers/probe.ipynb": notebook("import requests", ("markdown", "Ping"), "requests.get(u)")}
    )
    code.open_file("parcels/carriers/probe.ipynb")
    code.see(".notebookOverlay .squiggly-error")
    code.see(".notebookOverlay .view-line", "requests.get(u)").click(position={"x": 30, "y": 8})
    code.hover("one hung carrier held every worker")
    code.picture("notebook")
    code.keyboard.press("Escape")
    code.see(".notebookOverlay .view-line", "requests.get(u)").click(position={"x": 30, "y": 8})
    code.code_action("Fix carrier-calls-need-timeout")
    code.see(".notebookOverlay .view-line", "timeout=5")
    code.see_no(".squiggly-error")

    service.write(
        {f"{LESSONS}/draft.md": "---\n\nexpires: 2099-01-01\nanchor:\n  symbols: [read_manifest]\n---\n# A\n"}
    )
    code.open(f"{LESSONS}/draft.md", 2, 1)
    code.see(".squiggly-warning")
    code.keyboard.type("sta")
    code.see(f".suggest-widget {ROW}", "status")
    code.picture("completion")
    code.keyboard.press("Enter")
    code.keyboard.insert_text("draft")
    code.see(".detected-link", "read_manifest").click(modifiers=["Control"])
    code.see(".tab.active", "manifests.py")


def test_a_parent_folder_of_repositories(service, installed, tmp_path):
    other, newest = Project(tmp_path / "work/billing"), {"created_at": "2099-01-01"}
    other.lesson("no-float", r"float\(", front={"title": "Invoices never use floats"})
    other.lesson("old", "old", front={"title": "Dates in ledgers", "expires_when": "2020-01-01", **newest})
    other.lesson("wrong", "wrong", front={"title": "Taxes are flat", "status": "rejected", **newest})
    other.commit({"invoice.py": "total = float(text)\n"})
    service.root.rename(tmp_path / "work/parcels")
    (tmp_path / "work/README.md").write_text("")
    with vscode(tmp_path / "work", tmp_path / "vscode") as code:
        code.see(".statusbar-item", "memories")
        code.run("View: Show hive-lsp")
        rows = f"{code.view('All Memories')} {ROW}"
        code.see(rows, "parcels: ")
        code.run("hive-lsp: Search Memories")
        code.see(f".quick-input-list {ROW}", "parcels ·")
        code.keyboard.insert_text("invoices never floats")
        code.keyboard.press("Enter")
        code.see(".tab.active", "no-float.md")

        code.see(f"{rows}:has-text('billing: Dates')", "sensor expired")
        code.see_no(rows, "Taxes are flat")
        code.run("hive-lsp: Show Rejected Memories")
        code.see(rows, "Taxes are flat")

        code.run("hive-lsp: Scan the Workspace")
        code.see(NOTICE, "in 2 repositories")
        code.see(PROBLEM, "Invoices never use floats")
        code.picture("repositories")
