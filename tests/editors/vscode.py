"""Real VS Code: code-server on loopback with the VSIX installed, driven in Chromium as a user would."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

from editors.waiting import PATIENCE, eventually
from support.project import SOURCE_ROOT

VSIX = SOURCE_ROOT / "clients/vscode/hive-lsp.vsix"
ROW = ".monaco-list-row"
NOTICE = ".notification-list-item"
PROBLEM = f".markers-panel {ROW}"
_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.reduceMotion": "on",
    "workbench.hover.delay": 3_600_000,  # a tooltip under the resting pointer would swallow the next click
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.autoCheckUpdates": False,
    "json.schemaDownload.enable": False,
    "typescript.disableAutomaticTypeAcquisition": True,
    "security.workspace.trust.startupPrompt": "never",
}
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=PATIENCE * 1000)


class VSCode:
    def __init__(self, page, state):
        self.page = page
        self._state = state
        self.keyboard = page.keyboard

    def see(self, selector, text=None):
        found = self.page.locator(selector).filter(has_text=text, visible=True).first
        expect(found).to_be_visible()
        return found

    def see_no(self, selector, text=None):
        expect(self.page.locator(selector).filter(has_text=text, visible=True)).to_have_count(0)

    def insist(self, act, selector, text=None):
        """Acts until something shows: VS Code drops a hover or a menu when anything under it changes."""
        found = self.page.locator(selector).filter(has_text=text, visible=True).first

        def shows():
            act()
            for _ in range(50):
                if found.is_visible():
                    return True
                self.page.wait_for_timeout(100)
            self.keyboard.press("Escape")
            return False

        eventually(shows)
        return found

    def pick(self, label):
        self.see(".quick-input-list .monaco-list-row", label).click()

    def answer(self, title, text):
        self.see(".quick-input-title", title)
        self.page.locator(".quick-input-box input").fill(text)
        self.keyboard.press("Enter")

    def _quick_open(self, typed, label):
        def ask():
            self.insist(lambda: self.keyboard.press("F1"), ".quick-input-box input").fill(typed)

        self.insist(ask, ".quick-input-list .monaco-list-row:has(.highlight)", label).click()

    def run(self, command):
        self._quick_open(f">{command}", command)

    def open_file(self, path, place=""):
        name = path.rpartition("/")[2]
        self._quick_open(path + place, name)
        self.see(".tab.active", name)

    def open(self, path, line=1, column=1):
        self.open_file(path, f":{line}:{column}")
        self.see(".statusbar-item", f"Ln {line}, Col {column}")

    def code(self, text):
        return self.see(".editor-instance .view-line", text)

    def hover(self, text):
        def ask():
            self.keyboard.press("Control+K")
            self.keyboard.press("Control+I")

        return self.insist(ask, ".monaco-hover", text)

    def code_action(self, title):
        self.insist(lambda: self.keyboard.press("Control+."), ".action-widget .monaco-list-row", title)
        for _ in range(20):
            if title in self.see(".action-widget .monaco-list-row.focused").inner_text():
                break
            self.keyboard.press("ArrowDown")
        self.keyboard.press("Enter")

    def press(self, button, patience=1):
        """A notification's button. `patience` multiplies the usual wait."""
        self.page.locator(NOTICE).get_by_role("button", name=button).first.click(timeout=patience * PATIENCE * 1000)

    def apply_preview(self):
        self.see(".bulk-edit-panel").get_by_role("button", name="Apply").click()

    def rename(self, name, to):
        self.see(f".explorer-folders-view {ROW}[aria-label='{name}']").click()
        self.insist(lambda: self.keyboard.press("F2"), ".explorer-folders-view input").fill(to)
        self.keyboard.press("Enter")
        self.see(f".explorer-folders-view {ROW}[aria-label='{to}']")

    def picture(self, name):
        self.page.screenshot(path=self._state / f"{name}.png")

    def view(self, name):
        return f'.pane:has(.pane-header[aria-label="{name} Section"])'


def _installed(name):
    program = shutil.which(name)
    assert program, f"{name} is not installed; see docs/editor-setup.md"
    return program


@contextmanager
def _code_server(state, settings, trusted):
    (state / "data/User").mkdir(parents=True)
    (state / "data/User/settings.json").write_text(json.dumps(_SETTINGS | settings))
    program = [_installed("code-server"), "--user-data-dir", state / "data", "--extensions-dir", state / "extensions"]
    # VSCODE_CLI keeps it from replacing PATH with a login shell's.
    environment = {**os.environ, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    assert VSIX.exists(), "run `make vsix`"
    subprocess.run([*program, "--install-extension", VSIX], env=environment, check=True, timeout=PATIENCE * 3)
    options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
    options += ["--disable-workspace-trust"] * trusted
    log = state / "code-server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*program, *options], env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield eventually(lambda: re.search(r"listening on (http://\S+/)", log.read_text()))[1]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@contextmanager
def vscode(folder, state, *, settings=None, trusted=True):
    """It leaves its last screen in `state`, as last.png."""
    with _code_server(state, settings or {}, trusted) as address, sync_playwright() as playwright:
        # Every host but code-server's fails to resolve.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=_installed("chromium"), args=[*_QUIET, offline])
        page = browser.new_page(viewport={"width": 1200, "height": 720})
        page.set_default_timeout(PATIENCE * 1000)
        editor = VSCode(page, state)
        try:
            page.goto(f"{address}?folder={quote(str(folder))}")
            editor.see(".explorer-folders-view .monaco-list-row", "README.md")
            yield editor
        finally:
            editor.picture("last")
            browser.close()
