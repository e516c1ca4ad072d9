"""The notes of an Obsidian vault. A vault is handled as a folder without git, so its caches are the user's own."""

import os
from collections.abc import Mapping
from contextlib import suppress

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import decode
from hive_lsp.features.recall.index.notes import PREFIX, read_note
from hive_lsp.repo import disk
from hive_lsp.repo.cache import Cache
from hive_lsp.repo.git import Repo
from hive_lsp.repo.records import memory_from, to_record


def note_stamps(vault: Repo) -> dict[str, str]:
    """Like Obsidian, it leaves out what starts with a dot, such as `.trash`. Links are not followed."""
    stamps, folders = {}, [""]
    while folders:
        folder = folders.pop()
        with suppress(OSError), os.scandir(vault.absolute(folder)) as found:
            for entry in (entry for entry in found if not entry.name.startswith(".") and not entry.is_symlink()):
                if entry.is_dir():
                    folders.append(f"{folder}{entry.name}/")
                elif entry.name.lower().endswith(".md"):
                    stamps[folder + entry.name] = disk.stamp_of(entry)
    return stamps


def load_notes(vault: Repo, stamps: Mapping[str, str]) -> list[Memory]:
    cache = Cache(vault, "notes-2")
    notes = []
    for path, stamp in sorted(stamps.items()):
        if record := cache.get(f"{stamp} {path}"):
            notes.append(memory_from(record))
            continue
        with suppress(OSError):
            notes.append(note_at(vault, path))
            cache.put(f"{stamp} {path}", to_record(notes[-1]))
    cache.save()
    return notes


def note_at(vault: Repo, path: str) -> Memory:
    note_id = f"{PREFIX}{os.path.basename(vault.root)}/{path[: -len('.md')]}"
    return read_note(note_id, vault.absolute(path), decode(disk.read_file(vault, path) or b""))
