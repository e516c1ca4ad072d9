"""The only place that creates or rewrites a memory's file."""

import os
from collections.abc import Collection, Mapping
from itertools import count
from shutil import copymode
from typing import Any

from hive_lsp.core.memory import layout, prose
from hive_lsp.core.memory.front_matter import FormatError
from hive_lsp.core.memory.hivelore_schema import conforming_changes
from hive_lsp.core.memory.model import Memory, slug_of
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.secrets import redact_public, without_secrets
from hive_lsp.core.memory.writer import memory_text, rewrite, slugify
from hive_lsp.errors import UserError
from hive_lsp.repo import clock, disk, store
from hive_lsp.repo.git import Repo, git_answer


def draft(title: str, **fields: Any) -> Memory:
    """A memory that is not saved yet. `fields` are those of `Memory`; `root` says under which `.ai/` it belongs."""
    return Memory(id="", path="", title=title, **fields)


def create_memory(repo: Repo, memory: Memory) -> Memory:
    return create_memories(repo, [memory])[0]


def create_memories(repo: Repo, memories: Collection[Memory]) -> list[Memory]:
    """Saves drafts under new ids, creating `.ai/` if need be. Nothing is written unless all of them are valid.

    The slug comes from the title, unless the draft's `id` names one. Passwords and tokens are left out.
    """
    with disk.write_lock(repo):
        planned = plan_memories(repo, memories)
        for saved, text in planned:
            if saved.scope == "personal":
                keep_personal_out_of_git(repo, saved.root)
            disk.write_text(repo, saved.path, text, new=True)
    return [saved for saved, _ in planned]


def plan_memories(repo: Repo, memories: Collection[Memory]) -> list[tuple[Memory, str]]:
    """Each draft as it would be saved, and the text of its file. This is a dry run."""
    taken = {memory.id.casefold() for memory in store.load_memories(repo)}
    planned = []
    for memory in map(without_secrets, memories):
        if not prose.public(memory.title).strip():
            raise UserError("a memory needs a title")
        memory = _with_free_id(repo, memory._replace(created_at=memory.created_at or clock.now()), taken)
        taken.add(memory.id.casefold())
        if memory.anchor.symbols and memory.anchor.commit:
            from hive_lsp.features.lessons.anchors import with_uncommitted

            memory = with_uncommitted(repo, memory)
        text = memory_text(memory)
        planned.append((_read_back(memory.path, text, tolerated=()), text))
    return planned


def _with_free_id(repo: Repo, memory: Memory, taken: Collection[str]) -> Memory:
    slug = slugify(prose.public(slug_of(memory.id) or memory.title))
    stem = f"{(memory.created_at or '')[:10]}-{memory.type}-{slug}"
    folder = folder_of(memory)
    ids = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    free = next(i for i in ids if i.casefold() not in taken and not os.path.lexists(repo.absolute(f"{folder}{i}.md")))
    return memory._replace(id=free, path=f"{folder}{free}.md")


def folder_of(memory: Memory) -> str:
    """Where a memory of this scope belongs."""
    if memory.scope == "module" and not memory.module:
        raise UserError("a memory with the scope `module` needs the module's name; give it with the `module` option")
    below = f"module/{slugify(memory.module or '')}" if memory.scope == "module" else slugify(memory.scope)
    return f"{memory.root}{layout.MEMORIES}{below}/"


def edit_memory(repo: Repo, path: str, changes: Mapping[str, Any], body: str | None = None) -> Memory:
    """Sets dotted front-matter keys, such as `sensor.severity`, and may replace the body.

    All else stays, but a hand-typed file gains what Hivelore needs to load it.
    """
    with disk.write_lock(repo):
        text = disk.read_text(repo, path)
        edited = edited_text(path, text, changes, body)
        if edited != text:
            disk.write_text(repo, path, edited := _conforming(path, edited))
    return _read_back(path, edited)


def move_memory(repo: Repo, path: str, new_path: str, changes: Mapping[str, Any]) -> Memory:
    """Edits the memory into a file that does not exist yet, and only then removes the old one."""
    with disk.write_lock(repo):
        edited = _conforming(new_path, edited_text(path, disk.read_text(repo, path), changes))
        try:
            disk.write_text(repo, new_path, edited, new=True)
        except FileExistsError:
            raise UserError(f"{new_path} exists already; rename or delete one of the two") from None
        copymode(disk.writable_location(repo, path), disk.writable_location(repo, new_path))
        remove_memory(repo, path)
    return _read_back(new_path, edited)


def remove_memory(repo: Repo, path: str) -> None:
    os.unlink(disk.writable_location(repo, path))


def memory_after(
    repo: Repo, path: str, changes: Mapping[str, Any], body: str | None = None, *, sensor_must_run: bool = False
) -> Memory:
    """What `edit_memory` would return, with nothing written."""
    edited = edited_text(path, disk.read_text(repo, path), changes, body)
    if sensor_must_run and (problem := next((p for p in _read(path, edited)[1] if p.disables), None)):
        raise UserError(f"{path}: {problem.message}")
    return _read_back(path, edited)


def _conforming(path: str, text: str) -> str:
    readable = text.encode(errors="replace").decode()
    return rewrite(text, conforming_changes(_read_back(path, text), readable, clock.now()))


def edited_text(path: str, text: str, changes: Mapping[str, Any], body: str | None = None) -> str:
    """What `edit_memory` would write. It refuses an edit that would give the memory a new problem."""
    try:
        edited = rewrite(text, changes, body and redact_public(body))
    except FormatError as error:
        raise UserError(f"{path} cannot be rewritten: {error}; mend it by hand first") from None
    _read_back(path, edited, tolerated=[problem.message for problem in _read(path, text)[1]])
    return edited


def _read(path: str, text: str) -> tuple[Memory | None, list[Any]]:
    return read_memory(path, text.encode(errors="replace").decode())


def _read_back(path: str, text: str, tolerated: Collection[str] | None = None) -> Memory:
    memory, problems = _read(path, text)
    new = [problem for problem in problems if tolerated is not None and problem.message not in tolerated]
    if memory is None or new:
        raise UserError(f"the memory was not saved: {(new or problems)[0].message}")
    return memory


def keep_personal_out_of_git(repo: Repo, root: str) -> None:
    folder = f"{root}{layout.MEMORIES}personal/"
    if repo.git_dir and git_answer(repo, "check-ignore", f"./{folder}any.md") is None:
        disk.write_text(repo, f"{folder}.gitignore", "*\n")


def author_of(repo: Repo) -> str | None:
    name = git_answer(repo, "config", "user.name") or os.environ.get("GIT_AUTHOR_NAME")
    return name or git_answer(repo, "config", "user.email")
