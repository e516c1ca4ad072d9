"""Real Neovim, headless, with the plugin installed as a package and no other configuration."""

import shutil
from contextlib import contextmanager, suppress

import pynvim

from editors.waiting import eventually
from support.project import SOURCE_ROOT

# Stands in for the user, as a picker or a notification plugin does.
_USER = """
vim.o.more, vim.o.messagesopt = false, 'wait:0,history:500' -- a "Press ENTER" prompt would stall every request
_G.said, _G.offered = {}, {}
vim.notify = function(message) table.insert(said, message) end
vim.ui.select = function(items, options, choose)
  offered, _G.choose = vim.tbl_map(options.format_item or tostring, items), function(n) choose(items[n], n) end
end
vim.ui.input = function(options, answer) _G.asked, _G.answer = options.prompt, answer end
"""
_FLOATS = """
local lines = {}
for _, window in ipairs(vim.api.nvim_list_wins()) do
  if vim.api.nvim_win_get_config(window).relative ~= '' then
    vim.list_extend(lines, vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false))
  end
end
return table.concat(lines, '\\n')
"""


class Neovim:
    def __init__(self, session):
        self.session = session
        self.lua = session.exec_lua
        self.command = session.command

    def edit(self, path):
        self.command(f"edit {path}")
        eventually(lambda: self.lua("return #vim.lsp.get_clients({ name = 'hive-lsp', bufnr = 0 })"))

    def keys(self, keys):
        self.session.feedkeys(self.session.replace_termcodes(keys), "tx", False)

    @property
    def text(self):
        return "\n".join(self.session.current.buffer)

    def diagnostics(self, code):
        return [found for found in self.lua("return vim.diagnostic.get(0)") if found.get("code") == code]

    def hover(self):
        self.keys("K")
        return eventually(lambda: self.lua(_FLOATS))

    def choose(self, start):
        offered = eventually(lambda: self.lua("return offered"))
        numbers = [number for number, label in enumerate(offered, 1) if label.startswith(start)]
        assert numbers, offered
        self.lua("offered = {}; choose(...)", numbers[0])

    def dismiss(self):
        eventually(lambda: self.lua("return offered"))
        self.lua("offered = {}; choose(0)")

    def answer(self, question, text):
        assert question in eventually(lambda: self.lua("return asked"))
        self.lua("asked = nil; answer(...)", text)

    def said(self, words):
        def all_said():
            return [*self.lua("return said"), self.session.call("execute", "messages")]

        return eventually(lambda: next((message for message in all_said() if words in message), None))


@contextmanager
def neovim(folder, packages):
    start = packages / "pack/tests/start"
    start.mkdir(parents=True)
    (start / "hive-lsp").symlink_to(SOURCE_ROOT / "clients/neovim")
    program = shutil.which("nvim")
    assert program, "nvim is not installed; run `make tools`"
    argv = [program, "--embed", "--headless", "--clean", "-n", "--cmd", f"set packpath^={packages} | cd {folder}"]
    session = pynvim.attach("child", argv=argv)
    try:
        eventually(lambda: session.vvars["vim_did_enter"])
        session.exec_lua(_USER)
        yield Neovim(session)
        messages = session.call("execute", "messages")
        assert "stack traceback" not in messages, messages
    finally:
        with suppress(EOFError):
            session.quit()
        session.close()
