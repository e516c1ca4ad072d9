"""The command that makes a lesson block, once its sensor is proven."""

from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.text.terminal import one_line
from hive_lsp.errors import UserError
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.command_helpers import Arguments
from hive_lsp.lsp.commands_progress import with_progress
from hive_lsp.lsp.commands_setup import INSTALL_HOOK, install_hook, lacks_hook
from hive_lsp.lsp.matches import show_places
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import changes_to

_NEW_CODE_ONLY = "Block new code only"
_SHOW_MATCHES = "Show the matches"
_OPEN_LESSON = "Open the lesson"
_MOST_OBJECTIONS = 3


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "block", _block)


def block_command(project: Project, rule: Rule) -> lsp.Command | None:
    """None for a lesson that blocks already, or that the editor cannot prove."""
    if not rule.sensor or rule.sensor.severity != "warn" or rule.sensor.is_command or rule.superseded:
        return None
    return command_helpers.command("Make this lesson block", "block", uri=project.uri(rule.path))


async def _block(server: HiveServer, arguments: Arguments) -> dict[str, Any] | None:
    project, memory = await command_helpers.memory_at(server, arguments)
    return await _prove(server, project, memory, accept_existing=bool(arguments.get("acceptExisting")))


async def _prove(
    server: HiveServer, project: Project, memory: Memory, *, accept_existing: bool
) -> dict[str, Any] | None:
    from hive_lsp.features.sensors.arm import promote

    if not memory.sensor:
        raise UserError(f"“{one_line(memory.title)}” has no sensor, so it finds nothing to block")
    if memory.sensor.is_command:
        raise UserError(f"a command is proven in a terminal: hive-lsp sensors promote {memory.slug} --red-ref REF")
    await command_helpers.require_saved(server, project, memory.path)
    arming = await with_progress(
        server,
        "hive-lsp: proving the lesson",
        lambda progress: promote(
            project.repo, "human", memory.path, accept_existing=accept_existing, progress=progress
        ),
    )
    if arming is None:
        return None
    await server.refresh(project, changes_to(memory.path))
    if arming.accepted:
        server.follow_up(_announce(server, project, memory, arming.notes))
    else:
        objections = arming.proof.objections
        kinds, reasons = {one.kind for one in objections}, [one.reason for one in objections[:_MOST_OBJECTIONS]]
        server.follow_up(_object(server, project, memory, "; ".join(reasons), only_old_code=kinds == {"existing"}))
    return {**arming.to_json(), "uri": project.uri(memory.path)}


async def _announce(server: HiveServer, project: Project, memory: Memory, notes: tuple[str, ...]) -> None:
    title = f"“{memory.title}”"
    if not await lacks_hook(project):
        dialogs.tell(server, one_line(" ".join([f"{title} now refuses a commit that repeats it.", *notes])))
        return
    message = " ".join([f"{title} is now an error, but no git hook checks the commits here.", *notes])
    if await dialogs.choose(server, one_line(message), [INSTALL_HOOK] if project.repo.git_dir else []):
        await install_hook(server, project)


async def _object(server: HiveServer, project: Project, memory: Memory, reasons: str, *, only_old_code: bool) -> None:
    message = f"“{memory.title}” does not block yet: {reasons}."
    if only_old_code:
        message += " If that code is the mistake, it can stay and block nobody; if not, narrow the sensor."
    choices = (_NEW_CODE_ONLY, _SHOW_MATCHES) if only_old_code else (_OPEN_LESSON,)
    chosen = await dialogs.choose(server, one_line(message), choices, lsp.MessageType.Warning)
    if chosen == _NEW_CODE_ONLY:
        # What is accepted is the sensor that the question was about.
        _, current = await command_helpers.memory_at(server, {"uri": project.uri(memory.path)})
        await _prove(server, project, current, accept_existing=current.sensor == memory.sensor)
    elif chosen == _SHOW_MATCHES:
        await show_places(server, project, memory.path)
    elif chosen == _OPEN_LESSON:
        dialogs.show(server, project.uri(memory.path))
