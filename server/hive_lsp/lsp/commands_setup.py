"""The commands that set a repository up, and what the server knows of its git hook."""

import asyncio
import os
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.errors import UserError
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.commands_progress import with_progress
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import EVERYTHING
from hive_lsp.repo.setup_plan import Options, Plan

INSTALL_HOOK = "Install the git hook"
_MOST_NAMED = 6


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "init", _init)
    command_helpers.add_command(server, "installHook", _install_hook)


async def lacks_hook(project: Project) -> bool:
    """Whether a commit here would go unchecked. Git is asked once after each change on disk."""
    from hive_lsp.features.setup.hook_status import checks_commits

    if (has_hook := project.has_hook) is None:
        has_hook = project.has_hook = await asyncio.to_thread(checks_commits, project.repo)
    return not has_hook


async def _init(server: HiveServer, arguments: Arguments) -> dict[str, Any] | None:
    from hive_lsp.features.setup.steps import init

    uri = text_in(arguments, "uri") or next(iter(server.workspace_uris()), "")
    await command_helpers.ensure_project(server, uri)
    project, _ = await command_helpers.place_of(server, uri)
    loop = asyncio.get_running_loop()

    def ask(question: str) -> bool:
        asking = dialogs.choose(server, one_line(question), ("Yes", "No"))
        return asyncio.run_coroutine_threadsafe(asking, loop).result() == "Yes"

    options = Options(ask=ask if server.client.shows_buttons else None)
    title = f"hive-lsp: setting {project.name} up"
    plan = await with_progress(server, title, lambda _: init(project.repo, options), cancellable=False, counted=False)
    if plan is None:
        return None
    done = f"{project.name} is set up: {_written(plan)}" if plan.actions else f"{project.name} was set up already"
    return await _report(server, project, plan, f"{done}. Next, put the cursor on a mistake and capture a lesson.")


async def _install_hook(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    project, _ = await command_helpers.place_of(server, text_in(arguments, "uri"))
    return await install_hook(server, project)


async def install_hook(server: HiveServer, project: Project) -> dict[str, Any]:
    from hive_lsp.features.setup import hooks

    if not project.repo.git_dir:
        raise UserError(f"{project.name} is not a git repository, so it has no hooks")
    plan = Plan(project.repo)
    await asyncio.to_thread(hooks.install, plan)
    await asyncio.to_thread(plan.carry_out)
    return await _report(server, project, plan, "the git hooks now check each commit and push.")


async def _report(server: HiveServer, project: Project, plan: Plan, success: str) -> dict[str, Any]:
    await server.refresh(project, EVERYTHING)
    for note in plan.notes:
        server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, one_line(note)))
    for problem in plan.problems:
        server.warn(one_line(problem))
    if not project.repo.git_dir:
        server.warn(f"{project.name} is not a git repository: lessons are shown, but no commit is checked")
    elif not plan.problems:
        dialogs.tell(server, success)
    changes = [{"action": action.verb, "path": action.path, "why": action.why} for action in plan.actions]
    return {"changes": changes, "notes": plan.notes, "problems": plan.problems}


def _written(plan: Plan) -> str:
    """The places that were written to, with all of `.ai/` as one."""
    places = list(dict.fromkeys(".ai/" if a.path.startswith(".ai/") else a.path for a in plan.actions))
    places = [place for place in places if os.path.basename(place) != "hive-lsp.path"]
    more = f" and {plural(len(places) - _MOST_NAMED, 'other file')}" if len(places) > _MOST_NAMED else ""
    return one_line(", ".join(places[:_MOST_NAMED])) + more
