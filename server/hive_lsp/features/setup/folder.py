"""The step of `init` that creates `.ai/` and keeps personal memories out of git."""

import os

from hive_lsp.core.memory.layout import MEMORIES
from hive_lsp.errors import UserError
from hive_lsp.repo.absent_lessons import NOT_CHECKED_OUT
from hive_lsp.repo.git import Repo, git_answer
from hive_lsp.repo.setup_plan import Plan
from hive_lsp.repo.trees import WorkTree

_IGNORE_FILE = ".ai/.gitignore"
_IGNORE_LINES = "# hive-lsp: personal memories stay on this machine.\n/memories/personal/\n"
_PERSONAL = f"{MEMORIES}personal"
_KEEP = f"{MEMORIES}team/.gitkeep"


def install(plan: Plan) -> None:
    for folder in (".ai", MEMORIES.rstrip("/"), f"{MEMORIES}team"):
        location = plan.repo.absolute(folder)
        if os.path.islink(location) or os.path.isfile(location):
            raise UserError(f"{folder} is a file or a link, and has to be a folder; move it away, then run this again")
    absent = {path: stamp for path, stamp in WorkTree(plan.repo).memory_stamps().items() if stamp in NOT_CHECKED_OUT}
    plan.notes += [f"{path}: {NOT_CHECKED_OUT[stamp].format(path)}." for path, stamp in absent.items()]
    # Git would refuse to check the folder out over files that were written into it.
    if ".ai" in absent or ".ai/memories" in absent:
        return
    if not os.path.isdir(plan.repo.absolute(MEMORIES)):
        plan.write(_KEEP, "", "the team's lessons go here")
    ignore_personal(plan)
    if is_team_ignored(plan.repo):
        plan.notes.append("Git ignores .ai/memories/team/, so no lesson reaches the team or CI: edit your .gitignore.")


def is_team_ignored(repo: Repo) -> bool:
    return bool(git_answer(repo, "check-ignore", "--no-index", f"{MEMORIES}team/any.md"))


def ignore_personal(plan: Plan) -> None:
    # The user's own ignore file would not protect a teammate.
    ignored = git_answer(plan.repo, "-c", f"core.excludesFile={os.devnull}", "check-ignore", f"{_PERSONAL}/any.md")
    text = plan.read(_IGNORE_FILE) or ""
    if not ignored and _IGNORE_LINES not in text.replace("\r\n", "\n"):
        mark = "\ufeff" * text.startswith("\ufeff")
        lines = _IGNORE_LINES.replace("\n", "\r\n") if "\r\n" in text else _IGNORE_LINES
        plan.write(_IGNORE_FILE, mark + lines + text[len(mark) :], "keeps personal memories out of git")


def uninstall(plan: Plan) -> None:
    if not plan.is_inside(_KEEP):
        return
    if plan.read(_KEEP) == "":
        plan.write(_KEEP, None, "a placeholder")
    text = plan.read(_IGNORE_FILE) or ""
    rest = text.replace(_IGNORE_LINES, "").replace(_IGNORE_LINES.replace("\n", "\r\n"), "")
    if rest != text and any(names for _, _, names in os.walk(plan.repo.absolute(_PERSONAL))):
        plan.notes.append(f"{_IGNORE_FILE} stays, because it keeps your personal memories out of git.")
    elif rest != text:
        plan.write(_IGNORE_FILE, rest or None, "there is no personal memory to keep out of git")
