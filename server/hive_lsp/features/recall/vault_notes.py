"""Finds notes in the user's Obsidian vaults, and captures into them."""

import os
from itertools import count
from typing import NamedTuple

from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import TYPES, Anchor, Memory
from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.memories import Lesson
from hive_lsp.features.recall.corpus import vault_corpora
from hive_lsp.features.recall.index.notes import PREFIX, SCOPE, names_of, wikilink_key
from hive_lsp.features.recall.vaults import note_at
from hive_lsp.repo import clock, disk
from hive_lsp.repo.git import Repo, ignored_among
from hive_lsp.repo.user_config import load_user_config

_CAPTURE_FOLDER = "hive-lsp"


class Links(NamedTuple):
    """By id. A link that leads to no note is left out."""

    links: tuple[str, ...]
    backlinks: tuple[str, ...]


def find_note(name: str) -> tuple[Memory, Links] | None:
    for vault in vault_corpora()[0]:
        with vault.current() as notes:
            # As in Obsidian, of several notes with one name, the one with the shortest path is meant.
            named = {key: note for note in sorted(notes, key=lambda n: -len(n.id)) for key in names_of(note)}
        note = next((n for n in notes if name in (n.id, n.path)), None) or named.get(wikilink_key(name))
        if note:
            links = (found.id for link in note.related_ids if (found := named.get(wikilink_key(link))))
            back = (n.id for n in notes if any(named.get(wikilink_key(link)) is note for link in n.related_ids))
            return note, Links(tuple(dict.fromkeys(links)), tuple(back))
    if name.startswith(PREFIX):
        raise UserError(f"no note is named `{name}` in the vaults of {load_user_config().path}; search for its words")
    return None


def note_text(note: Memory) -> str | None:
    folder, name = os.path.split(note.path)
    data = disk.read_file(Repo(folder), name)
    return None if data is None else prose.public(decode(data))


def save_note(repo: Repo, lesson: Lesson, vault_name: str = "") -> Memory:
    """Writes a new note into the vault of that folder name, or into the first. It never replaces one."""
    from hive_lsp.core.memory.writer import memory_text, slugify

    if lesson.scope or lesson.module or lesson.topic:
        raise UserError("a vault note has no scope, module or topic; leave those out")
    vault, body = _vault_named(vault_name), lesson.body or ""
    opening = prose.shorten(prose.public(body).strip().partition("\n")[0].strip("# "), 80)
    title = " ".join((lesson.title or prose.title_of(body) or lesson.slug or opening).split())
    stem = slugify(lesson.slug or prose.public(title))
    paths = (f"{_CAPTURE_FOLDER}/{stem}{f'-{number}' * (number > 1)}.md" for number in count(1))
    note = Memory(
        id=stem,
        path="",
        title=title,
        body=body if prose.title_of(body) == title else f"# {title}\n\n{body}",
        type=next((known for known in TYPES if known == lesson.type), TYPES[0]),
        scope=SCOPE,
        status="validated",
        anchor=Anchor(tuple(lesson.paths or ()), tuple(lesson.symbols or ())),
        tags=tuple(tag.replace(" ", "-") for tag in lesson.tags or ()),
        domain=lesson.domain,
        author=lesson.author,
        created_at=clock.now(),
        extra={"aliases": [prose.public(title)], "project": os.path.basename(repo.root)},
    )
    with disk.write_lock(vault):
        path = next(path for path in paths if not os.path.lexists(vault.absolute(path)))
        if (inside := repo.relative(vault.absolute(path))) and repo.git_dir and not ignored_among(repo, [inside]):
            raise UserError(f"{inside} would be committed with this repository; save without --vault, or git-ignore it")
        disk.write_text(vault, path, memory_text(note), new=True)
    return note_at(vault, path)


def _vault_named(name: str) -> Repo:
    config = load_user_config()
    if not config.vaults:
        cause = "; ".join(f"line {problem.line}: {problem.message}" for problem in config.problems)
        raise UserError(f'no vault is configured; put `vaults = ["~/notes"]` in {config.path}{cause and f" ({cause})"}')
    given = (name, os.path.realpath(os.path.expanduser(name)))
    found = next((v for v in config.vaults if not name or v in given or os.path.basename(v) in given), None)
    if not found:
        raise UserError(f"no vault is named `{name}`; choose from {', '.join(map(os.path.basename, config.vaults))}")
    if not os.path.isdir(found):
        raise UserError(f"the vault {found} is not a folder; mend `vaults` in {config.path}")
    return Repo(found)
