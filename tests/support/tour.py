"""Every way of looking at the `guarded` repository, for tests of what must hold in all of them."""

import asyncio
import json

from support import features
from support.agents import Agent
from support.editor import editing
from support.mcp_client import serving

READING = (
    "check",
    "check --staged",
    "check --base HEAD~1",
    "check --all",
    "doctor",
    "stats",
    "briefing --task shipping --files src/a.py",
    "memory search log",
    "memory get no-print",
    "memory verify",
    "memory lint",
    "sensors replay no-print",
    "learn --commit HEAD --dry-run",
    "import git --dry-run",
    "init --dry-run -y",
)


def by_commands(project, commands=READING, **options):
    return {command: project.run(*command.split(), **options) for command in commands}


def by_agent(project):
    """The answers to a session that tries to write `print(`, and stops."""
    agent = Agent(project)
    return [agent.send("start"), agent.write("src/c.py", "print(2)\n"), agent.send("stop")]


def by_mcp(project):
    calls = {
        "get_briefing": {"task": "shipping", "files": ["src/a.py"]},
        "mem_verify": {},
        "code_map": {"file": "src/a.py"},
        "pre_commit_check": {},
    }
    with serving(project.root) as agent:
        return json.dumps([agent.result(tool, **given).content[0].text for tool, given in calls.items()])


def by_editor(project):
    """The codes of the diagnostics in `src/b.py`, and the card on `ship`."""

    async def session():
        async with editing(project.root) as editor:
            editor.open("src/b.py")
            editor.open("src/a.py")
            codes = [diagnostic.code for diagnostic in await editor.diagnostics("src/b.py")]
            await features.lenses(editor, "src/a.py")
            return codes, await editor.hover("src/a.py", 0, 5)

    return asyncio.run(session())
