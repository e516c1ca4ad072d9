import asyncio
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types as lsp
from markdown_it import MarkdownIt

from hive_lsp.core.text.cards import Card, card_section, cards_markdown
from support.editor import editing
from support.features import able, actions, execute, lenses, selection
from support.project import memory

CLIENT = "import os\n\nclass Client:\n    def track(self):\n        return 1\n\ndef plain():\n    return 2\n"
USER = """from shop.client import Client

class Other:
    def track(self): ...

def run(client: Client, other: Other):
    note = "😀😀 track"; client.track()  # track
    other.track()
"""
BODY = "**Why:** it retries for ever. <private>ask Ada</private>\n\n**Instead, use:** `poll()`"
LESSON = ".ai/memories/team/retries.md"


@pytest.fixture
def shop(project):
    head = project.commit({"shop/client.py": CLIENT, "app.py": USER})
    anchor = {"paths": ["shop/client.py"], "symbols": ["Client.track"], "commit": head}
    keys = {"validated_by": "human", "verified_at": "2026-03-09T08:30:00Z"}
    project.commit({LESSON: memory(BODY, title="Tracking retries", anchor=anchor, **keys)})
    return project


async def test_a_definition_has_a_card_that_follows_the_typing(shop):
    async with editing(shop.root, able()) as editor:
        editor.open("shop/client.py")
        card = await editor.hover("shop/client.py", 3, 9)
        for part in ("Tracking retries", "gotcha", "retries for ever", "`poll()`", "by a human on 2026-03-09"):
            assert part in card
        assert editor.uri(LESSON) in card and "unchanged" in card and "Ada" not in card
        assert [await editor.hover("shop/client.py", *place) for place in ((2, 7), (4, 10), (6, 5))] == [None] * 3
        editor.type("shop/client.py", "\n" + CLIENT.replace("return 1", "return foo(1,"))
        assert "has changed" in await editor.hover("shop/client.py", 4, 9)


async def test_a_use_has_the_card_and_a_namesake_comment_or_string_has_none(shop):
    async with editing(shop.root, able()) as editor:
        editor.open("app.py")
        params = lsp.HoverParams(editor.identifier("app.py"), lsp.Position(6, 33))
        found = await editor.client.text_document_hover_async(params)
        assert "Tracking retries" in found.contents.value and found.range == selection(6, 32, 37)
        assert [await editor.hover("app.py", *place) for place in ((3, 9), (6, 19), (6, 45), (7, 12))] == [None] * 4
        assert await lenses(editor, "app.py") == []


async def test_the_gravest_lessons_come_first_and_long_ones_are_trimmed(shop):
    anchor = {"paths": ["shop"], "symbols": ["track"]}
    lessons = {f"draft-{n}": memory("word " * 500, title=f"Draft {n}", anchor=anchor, status="draft") for n in range(4)}
    lessons["gone"] = memory(title="Retired", anchor=anchor, status="deprecated")
    lessons["guard"] = memory(title="Guard", anchor=anchor, sensor={"pattern": "zzz", "severity": "block"})
    shop.write({f".ai/memories/team/{name}.md": text for name, text in lessons.items()})
    async with editing(shop.root, able()) as editor:
        editor.open("shop/client.py")
        card = await editor.hover("shop/client.py", 3, 9)
        assert card.index("Guard") < card.index("Tracking retries") < card.index("Draft") < card.index("3 more")
        assert "Retired" not in card and card.count("word") < 100
        lens = (await lenses(editor, "shop/client.py"))[1]
        assert lens.command.title == "Gotcha: Guard (+5 more)"
        assert (await execute(editor, lens.command))["markdown"].count("word") == 2000


async def test_lenses_open_the_briefing_and_the_lesson_and_follow_the_memories(shop):
    folder = memory("One client each.", title="Shop layout", anchor={"paths": ["shop"]}, type="architecture")
    context = "# Shop\n\nIt talks to carriers. <private>ask Ada</private>\n"
    shop.lesson("quoted", "One client")
    shop.write({".ai/memories/team/layout.md": folder, ".ai/modules/shop/context.md": context})
    capabilities, refreshes = able(), []
    capabilities.workspace.code_lens = lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    async with editing(shop.root, capabilities) as editor:
        editor.client.protocol.fm.features[lsp.WORKSPACE_CODE_LENS_REFRESH] = refreshes.append
        editor.open("shop/client.py")
        top, method = await lenses(editor, "shop/client.py")
        assert (top.range.start.line, top.command.title) == (0, "Briefing: 2 lessons, module shop")
        assert (method.range.start.line, method.command.title) == (3, "Gotcha: Tracking retries")
        await execute(editor, top.command)
        await execute(editor, method.command)
        await editor.wait(lambda: len(editor.client.shown_documents) == 2)
        page = ".git/hive-lsp/briefing.md"
        assert [shown.uri for shown in editor.client.shown_documents] == [editor.uri(page), editor.uri(LESSON)]
        assert all(part in shop.read(page) for part in ("talks to carriers", "One client each", "retries for ever"))
        assert "Ada" not in shop.read(page)
        editor.open(page)
        assert await editor.diagnostics(page) == [] == await lenses(editor, page)
        await editor.diagnostics("shop/client.py")
        shop.write({LESSON: None})
        await editor.wait(lambda: refreshes)
        assert [lens.command.title for lens in await lenses(editor, "shop/client.py")] == [
            "Briefing: 1 lesson, module shop"
        ]


async def test_the_lenses_of_a_long_file_move_with_the_typing_and_are_corrected_in_a_pause(shop):
    text = CLIENT + "limit = 1\n" * 1000 + "# '''\n"
    capabilities, refreshes = able(), []
    capabilities.workspace.code_lens = lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    async with editing(shop.root, capabilities) as editor:

        async def lines(typed):
            editor.type("shop/client.py", typed)
            return [lens.range.start.line for lens in await lenses(editor, "shop/client.py")]

        editor.client.protocol.fm.features[lsp.WORKSPACE_CODE_LENS_REFRESH] = refreshes.append
        editor.open("shop/client.py", text)
        assert await lines(text) == [0, 3]
        assert await lines("\n\n" + text) == [0, 5] and await lines(text + "\n\n") == [0, 3]
        assert await lines(text.replace("Client", "Other")) == [0, 3, 3] and await lines(text) == [0, 3]
        await lines("'''\n" + text)
        await editor.wait(lambda: refreshes)
        assert await lines("'''\n" + text) == [0]


async def test_a_bare_client_gets_plain_text_and_is_told_where_to_look(shop):
    async with editing(shop.root, lsp.ClientCapabilities()) as editor:
        editor.open("shop/client.py")
        card = await editor.hover("shop/client.py", 3, 9)
        assert "Tracking retries" in card and "**" not in card
        await execute(editor, (await lenses(editor, "shop/client.py"))[1].command)
        await editor.wait(lambda: editor.client.messages)
        assert "retries.md" in editor.client.messages[0].message and not editor.client.shown_documents


async def test_typing_starts_no_git(shop, tmp_path, monkeypatch):
    log, spy = tmp_path / "git.log", tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}{os.pathsep}{os.environ['PATH']}")
    lesson = shop.read(LESSON).replace("status:", "sensor: {pattern: return}\nstatus:")
    async with editing(shop.root, able()) as editor:

        async def keystrokes(number):
            editor.type("shop/client.py", CLIENT.replace("1", str(number)))
            editor.type(LESSON, lesson.replace("Client.track", "x" * number).replace("return", f"return {number}"))
            for path in ("shop/client.py", LESSON):
                await editor.diagnostics(path)
                assert await actions(editor, path, selection(0, 0, 0, 20))
                await editor.client.code_lens_resolve_async((await lenses(editor, path))[-1])
            assert "has changed" in await editor.hover("shop/client.py", 3, 9)
            editor.type("shop/client.py", CLIENT.replace("track", f"follow{number}"))
            assert f"is now Client.follow{number}" in (await lenses(editor, "shop/client.py"))[-1].command.title

        editor.open("shop/client.py")
        editor.open(LESSON, lesson)
        await editor.diagnostics(LESSON)
        await keystrokes(2)
        # What opening the files set off has to end first.
        before = None
        while before != (before := log.read_text()):
            await asyncio.sleep(0.3)
        for number in range(3, 6):
            await keystrokes(number)
        assert log.read_text() == before


PIECES = ["[a]", "(command:x)", "<command:x>", "![a](b)", "[a]: command:x", "<a href='command:x'>", "](command:x)"]
PIECES += ["`", "``", "```", "~~~", "\\", "\n", "\n\n", "\r", " ", "    ", "> ", "- ", "|", "-|-", "[", "]", "*", "a"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_a_memorys_text_cannot_plant_a_link(title, reason, instead, author):
    card = Card(title, ("gotcha",), reason, instead, (author,), "file:///lesson.md")
    for markdown in (cards_markdown([card] * 4), card_section(card._replace(labels=(author,)))):
        parser = MarkdownIt("commonmark").enable("table")
        parser.validateLink = lambda _: True
        tokens = [one for block in parser.parse(markdown) for one in (block, *(block.children or ()))]
        assert {token.attrs["href"] for token in tokens if token.type == "link_open"} <= {card.link}
        assert not [token for token in tokens if token.type in ("image", "html_inline", "html_block")]


async def test_a_repository_that_git_cannot_read_is_reported_once_and_fails_no_request(shop):
    shop.write({".git/index": "damaged"})
    async with editing(shop.root, able()) as editor:
        editor.open("shop/client.py")
        assert await lenses(editor, "shop/client.py") == [] and await editor.hover("shop/client.py", 3, 9) is None
        editor.open(LESSON)
        await editor.diagnostics(LESSON)
        [message] = editor.client.messages
        assert "is not being checked" in message.message
