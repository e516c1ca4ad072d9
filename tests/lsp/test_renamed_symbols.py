import pytest

from hive_lsp.core.memory.reader import read_memory
from support.editor import editing
from support.features import able, action, execute, lenses, selection
from support.project import memory

CLIENT = "class Client:\n    def track(self, parcel):\n        return self.get(parcel, timeout=5)\n"
USER = "from shop.client import Client\n\nClient().follow(1)\n"
RENAMED = CLIENT.replace("track", "follow")
LESSON = ".ai/memories/team/retries.md"
UPDATE = "Update the lesson's anchor: Client.track is now Client.follow"


@pytest.fixture
def shop(project):
    head = project.commit({"shop/client.py": CLIENT, "app.py": USER})
    anchor = {"paths": ["shop/client.py"], "symbols": ["Client.track"], "commit": head}
    project.commit({LESSON: memory(title="Tracking retries", anchor=anchor)})
    return project


async def test_an_unsaved_rename_keeps_the_card_and_its_update_reaches_the_disk(shop):
    async with editing(shop.root, able()) as editor:
        editor.open("shop/client.py")
        editor.open("app.py")
        editor.type("shop/client.py", RENAMED.replace("5", "6"))
        assert "has changed" in await editor.hover("shop/client.py", 1, 9)
        editor.type("shop/client.py", RENAMED)
        assert "unchanged" in await editor.hover("shop/client.py", 1, 9)
        assert "Tracking retries" in await editor.hover("app.py", 2, 10)
        assert UPDATE in [lens.command.title for lens in await lenses(editor, "shop/client.py")]

        await execute(editor, (await action(editor, "shop/client.py", selection(1, 9), UPDATE)).command)
        assert read_memory(LESSON, shop.read(LESSON))[0].anchor.symbols == ("Client.follow",)
        assert "unchanged" in await editor.hover("shop/client.py", 1, 9)
        assert UPDATE not in [lens.command.title for lens in await lenses(editor, "shop/client.py")]


@pytest.mark.parametrize("committed", [True, False])
async def test_a_call_has_the_card_after_a_rename_on_disk(shop, committed):
    shop.commit({"shop/client.py": RENAMED}) if committed else shop.write({"shop/client.py": RENAMED})
    async with editing(shop.root, able()) as editor:
        editor.open("app.py")
        assert "Tracking retries" in await editor.hover("app.py", 2, 10)
