"""Reads a note of an Obsidian vault as a memory, so that it is searched and shown like one."""

import re
from collections.abc import Iterator
from typing import Any, Final
from unicodedata import normalize

from hive_lsp.core.memory import dates, fences, front_matter, prose
from hive_lsp.core.memory.fields import Fields
from hive_lsp.core.memory.model import STATUSES, TYPES, Activation, Anchor, Memory

PREFIX = "vault:"
SCOPE: Final = "vault"
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_TAG = re.compile(r"(?<!\S)#(?!\d+(?![\w/-]))([\w/-]+)")
_WIKILINK = re.compile(r"\[\[([^\[\]|#^\n]+?)\\?(?:[|#^][^\[\]\n]*)?\]\]")


def read_note(note_id: str, location: str, text: str) -> Memory:
    """A note has no sensor, whatever it says. Its aliases are `activation.keywords`, its links `related_ids`."""
    values, body = _split(text)
    fields = Fields(values, "", lambda *_: None)
    body = prose.public(body).strip()
    outside_code = _CODE_SPAN.sub(" ", fences.without_fences(body))
    tags = [
        tag.lstrip("#") for key in ("tags", "tag") for item in fields.words(key) for tag in re.split(r"[,\s]+", item)
    ]
    aliases = (*fields.words("aliases"), *fields.words("alias"))
    links = _WIKILINK.findall("\n".join((outside_code, *_texts_in(values))))
    created = fields.word("created_at") or fields.word("created") or fields.word("date")
    anchor = fields.section("anchor")
    return Memory(
        id=note_id,
        path=location,
        title=prose.public(fields.word("title") or "") or prose.title_of(body) or note_id.rpartition("/")[2],
        body=body,
        type=fields.choice("type", TYPES) or "note",
        scope=SCOPE,
        status=fields.choice("status", STATUSES) or STATUSES[0],
        anchor=Anchor(anchor.words("paths"), anchor.words("symbols")),
        activation=Activation(keywords=tuple(map(prose.public, aliases))) if aliases else None,
        tags=tuple(dict.fromkeys(filter(None, (*tags, *_TAG.findall(outside_code))))),
        related_ids=tuple(dict.fromkeys(link.strip() for link in links)),
        created_at=dates.parse_date(created) if created else None,
        extra={"project": project} if (project := fields.word("project")) else {},
    )


def _split(text: str) -> tuple[dict[str, Any], str]:
    """As in Obsidian, a note whose front matter is missing or broken is all text."""
    try:
        parts = front_matter.split(text)
        values, _ = front_matter.read_yaml(prose.public(parts.front))
    except front_matter.FormatError:
        return {}, text
    return (values or {}, parts.body) if isinstance(values, dict | None) else ({}, text)


def _texts_in(values: dict[str, Any]) -> Iterator[str]:
    for value in values.values():
        yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))


def names_of(note: Memory) -> list[str]:
    """The keys of the wikilinks that lead to the note: its aliases, and each ending of its path."""
    parts = note.id.removeprefix(PREFIX).split("/")
    aliases = note.activation.keywords if note.activation else ()
    return [wikilink_key(name) for name in (*aliases, *("/".join(parts[start:]) for start in range(len(parts))))]


def wikilink_key(name: str) -> str:
    return normalize("NFC", name.strip("[] ")).casefold().removesuffix(".md")
