"""Follows the tutorial as a reader would, and compares what it shows with what happens.

A Python block is saved under the name in its first line. A console block is run. A quotation is the card on the
finding in the file that was saved last. In the output that the page shows, `...` stands for any number of lines.
"""

import doctest
import os
import re
import subprocess
import sys

from markdown_it import MarkdownIt

from support.editor import editing
from support.project import SOURCE_ROOT

TUTORIAL = (SOURCE_ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
FAILS = re.compile("# (refused|exits 1)")


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


def run_session(session, folder):
    """Runs each command of a console block, and returns the folder that the reader is in afterwards."""
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            continue
        done = subprocess.run(
            ["sh", "-c", command], cwd=folder, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        is_as_shown = doctest.OutputChecker().check_output(undated(shown), undated(done.stdout), doctest.ELLIPSIS)
        assert is_as_shown, f"$ {command}\n{done.stdout}"
        assert done.returncode == (1 if FAILS.search(command) else 0), command
    return folder


async def card_on_the_finding(folder, path):
    async with editing(folder) as editor:
        editor.open(path)
        [finding] = await editor.diagnostics(path, until=bool)
        return await editor.hover(path, finding.range.start.line, finding.range.start.character)


def words_seen(markdown):
    """The text of some Markdown once it is rendered, whatever its links lead to and however its lines wrap."""
    html = MarkdownIt().render(markdown.replace("<file:", "<https:"))  # it renders no link to a file
    return undated(re.sub(r"<[^>]*>", "", html)).split()


async def test_the_tutorial_happens_as_it_is_printed(tmp_path, monkeypatch, _warm_start):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")  # keeps stdout and stderr in the order that a terminal shows
    subprocess.run(["git", "config", "--global", "user.name", "Ada"], check=True)
    folder, saved_last, cards = tmp_path, None, 0
    for block in MarkdownIt().parse(TUTORIAL):
        if block.type == "blockquote_open":
            quotation = "\n".join(TUTORIAL.splitlines()[slice(*block.map)])
            card = await card_on_the_finding(folder, saved_last)
            assert words_seen(card) == words_seen(quotation), card
            cards += 1
        elif block.info == "python":
            saved_last = block.content.splitlines()[0].removeprefix("# ")
            (folder / saved_last).write_text(block.content)
        elif block.type == "fence":
            folder = run_session(block.content, folder)
    assert cards == 1 and "timeout=5" in (folder / "rates.py").read_text()
