"""Takes the manual's pictures: `pytest tests/editors/pictures.py`, after `make test-editors`."""

from editors.vscode import NOTICE, ROW
from support.project import SOURCE_ROOT, memory

IMAGES = SOURCE_ROOT / "docs/images"
JOBS = "import marshal\n\n\ndef restore(job, handle):\n    job.state = marshal.load(handle)  # from the queue\n"


def test_take_the_pictures(code, service):
    def take(name):
        code.page.wait_for_timeout(1500)
        code.page.screenshot(path=IMAGES / f"{name}.png")

    def reading(name, call):
        return f"import yaml\n\n\ndef read_{name}(text):\n    return yaml.{call}(text)\n"

    service.run("init", "--no-seed", "--agents", "none")
    service.write(
        {".ai/memories/team/labels.md": memory(title="Labels are printed at 300 dpi", type="decision", status="draft")}
    )
    service.write({f"parcels/{name}.py": reading(name, "load") for name in ("rates", "zones", "depots")})
    service.commit({"parcels/jobs.py": JOBS, "parcels/cache.py": "import marshal\n\nentries = marshal.load(source)\n"})
    code.page.set_viewport_size({"width": 1180, "height": 560})
    code.run("View: Show hive-lsp")

    code.open("parcels/carriers/client.py", 17, 1)
    code.keyboard.insert_text("\n    def cancel(self, parcel_id):")
    code.keyboard.press("Enter")
    code.keyboard.insert_text('requests.get(f"{self.base_url}/cancel/{parcel_id}")')
    code.see(".squiggly-error")
    code.keyboard.press("Home")
    code.hover("refuses the commit")
    take("finding")
    code.run("View: Revert and Close Editor")

    code.open("parcels/tracking.py", 10, 34)
    code.hover("Tracking calls never retry")
    take("symbol-card")

    code.open("parcels/jobs.py", 5, 5)
    code.keyboard.press("Shift+End")
    code.run("hive-lsp: Capture a Lesson")
    code.pick("Gotcha")
    code.see(f".quick-input-list {ROW}", "2 matches")
    take("capture")
    code.keyboard.press("Escape")

    code.run("View: Close All Editors")
    code.open("parcels/pricing.py")
    code.see(".statusbar-item", "lessons").click()
    code.page.frame_locator("iframe.webview").frame_locator("#active-frame").get_by_text(
        "an invoice's total"
    ).wait_for()
    take("briefing")

    code.run("View: Close All Editors")
    service.write({"parcels/rates.py": reading("rates", "safe_load")})
    code.open("parcels/rates.py")
    code.run("hive-lsp: Learn from This File's Fix")
    code.answer("yaml", "It builds any object that the text names.")
    code.see(NOTICE, "other places")
    code.see(".tab.active", ".md")
    code.press("Fix them all")
    code.see(f".bulk-edit-panel {ROW}", "safe_load")
    take("fix-all")
