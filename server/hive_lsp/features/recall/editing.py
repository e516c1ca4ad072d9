"""Appends to a memory or a vault note, or replaces one passage in it."""

import os

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.passages import TextEdit, edited
from hive_lsp.errors import UserError
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.memories import Actor, Lesson, Saved
from hive_lsp.features.recall.index.notes import PREFIX, SCOPE
from hive_lsp.features.recall.reading import find
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo


def update(repo: Repo, actor: Actor, name: str, lesson: Lesson, edit: TextEdit | None) -> Saved:
    """Sets the fields of `lesson` and makes the edit. A note has no fields to set."""
    if not edit and not name.startswith(PREFIX):
        return memories.update(repo, actor, name, lesson)
    with disk.write_lock(repo):
        memory, _ = find(repo, name)
        if memory.scope == SCOPE:
            if not edit or lesson != Lesson():
                raise UserError("a vault note is changed only with --append or --replace, so that the rest of it stays")
            return Saved(_edit_note(memory, edit))
        if not edit or lesson.body is not None:
            raise UserError("give either a new --body or an edit of it, not both")
        return memories.update(repo, actor, memory.path, lesson._replace(body=edited(memory.body, edit)))


def _edit_note(note: Memory, edit: TextEdit) -> Memory:
    location, name = os.path.split(note.path)
    folder = Repo(location)
    with disk.write_lock(folder):
        text = disk.read_text(folder, name)
        if "\0" in text:
            raise UserError(f"{note.path} is not UTF-8 text, so it is left alone; save it as UTF-8")
        disk.write_atomically(note.path, edited(text, edit).encode(errors="surrogateescape"))
    return note
