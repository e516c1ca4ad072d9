"""Finds the wikilinks of a vault that lead nowhere."""

import os
import posixpath
from collections.abc import Iterator

from hive_lsp.features.recall.index.notes import names_of, wikilink_key
from hive_lsp.features.recall.vaults import load_notes, note_stamps
from hive_lsp.repo.git import Repo


def broken_links(vault: Repo) -> dict[str, list[str]]:
    """The targets that name no note and no attachment, by the file of the note that links to them."""
    notes = load_notes(vault, note_stamps(vault))
    names = {*(name for note in notes for name in names_of(note)), *_file_names(vault)}
    broken = {}
    for note in notes:
        folder = posixpath.dirname(vault.relative(note.path) or "")
        if targets := [target for target in note.related_ids if not _meanings(target, folder) & names]:
            broken[note.path] = targets
    return broken


def _file_names(vault: Repo) -> Iterator[str]:
    """Each ending of each file's path, as a link may give it."""
    for folder, subfolders, files in os.walk(vault.root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in files:
            parts = os.path.relpath(os.path.join(folder, name), vault.root).split(os.sep)
            yield from (wikilink_key("/".join(parts[start:])) for start in range(len(parts)))


def _meanings(target: str, folder: str) -> set[str]:
    """A link may also start at its note's folder, or at the top of the vault."""
    return {wikilink_key(target), wikilink_key(posixpath.normpath(posixpath.join(folder, target)).lstrip("/"))}
