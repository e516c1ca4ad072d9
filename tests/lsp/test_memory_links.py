"""A memory file's links and its near misses."""

import pytest
from lsprotocol import types as lsp

from hive_lsp.core.memory.reader import read_memory
from support.editor import editing
from support.features import action, applied, selection
from support.project import memory

LESSON = ".ai/memories/team/lesson.md"


async def test_anchors_are_links(project):
    anchor = {"paths": ["src/a.py", "src/", "src/*.py", "gone.py"], "symbols": ["track", "missing"]}
    text = memory(anchor=anchor, related_ids=["other"])
    project.commit({LESSON: text, ".ai/memories/team/other.md": memory(), "src/a.py": "x = 1\ndef track(): ...\n"})
    async with editing(project.root) as editor:
        editor.open(LESSON)
        found = await editor.client.text_document_document_link_async(lsp.DocumentLinkParams(editor.identifier(LESSON)))
        lines = text.split("\n")
        assert {lines[one.range.start.line][one.range.start.character :]: one.target for one in found} == {
            "src/a.py": editor.uri("src/a.py"),
            "src/": editor.uri("src"),
            "src/*.py": editor.uri("src/a.py"),
            "track": editor.uri("src/a.py") + "#L2",
            "other": editor.uri(".ai/memories/team/other.md"),
        }
        unresolved = lsp.DocumentLink(found[3].range, data=found[3].data)
        assert (await editor.client.document_link_resolve_async(unresolved)).target == found[3].target


@pytest.mark.parametrize(
    ("front", "advice"),
    [
        ("expires: 2027-01-01", "did you mean `expires_when`"),
        ("Expires-At: 2027-01-01", "did you mean `expires_when`"),
        ("related-ids: [a]", "did you mean `related_ids`"),
        ("paths: [src]", "write it as `paths:`, indented under `anchor:`"),
        ("symbol: track\nanchor: {paths: [src]}", "write it as `symbols:`"),
        ("message: No.\nsensor: {pattern: a}", "indent it under `sensor:`"),
        ("expires: 2027\nexpires_when: 2027-01-01\nfiles: 3\nanchor: {paths: [src]}\nmessage: hi\nowner: ada", None),
    ],
)
def test_near_misses(front, advice):
    problems = read_memory(LESSON, f"---\n{front}\n---\n# A lesson\n")[1]
    assert [(problem.line, advice in problem.message) for problem in problems] == ([(2, True)] if advice else [])


async def test_a_near_miss_has_a_quick_fix(project):
    project.write({LESSON: (text := memory(expires="2099-01-01"))})
    async with editing(project.root) as editor:
        editor.open(LESSON)
        [found] = await editor.diagnostics(LESSON)
        fix = await action(editor, LESSON, selection(found.range.start.line), "Change expires")
        assert applied(text, fix.edit) == text.replace("expires:", "expires_when:")
