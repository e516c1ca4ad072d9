"""Hover cards, in Markdown or as plain text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory import fences, prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.text.terminal import one_line, safe

MOST_CARDS = 3
_MOST_TITLES = 5
_MOST_CHARACTERS = 400
_MOST_LINES = 10
_TITLE_LENGTH = 160
_STATES = {
    "block": "refuses the commit",
    "warn": "warning",
    "review": "worth a look",
    "existing": "already committed, so it blocks nothing",
}
_VALIDATORS = {"human": " by a human", "agent": " by an agent", "auto": " automatically"}
_SPAN = re.compile(r"((?<![`\\])`[^`\n]+`(?!`))")
# A bare address becomes a link in some editors, and can swallow the backtick that opens a span.
_ACTIVE = re.compile(r"(?i)[\\\[<`]|~(?=~)|(?<=~)~|:(?=//)|(?<=www)\.")
# The line under a table's head or a heading. A table would cut a code span at each `|`.
_RULE = re.compile(r"[\s>|:*+=\d.)-]*")


class Card(NamedTuple):
    """Its texts are the memory's own, and are made inert when they are shown."""

    title: str
    labels: tuple[str, ...]
    reason: str
    instead: str
    facts: tuple[str, ...]
    link: str
    offer: tuple[str, str] | None = None  # our own words, and the link that acts on them, which may be empty


def inert(markdown: str) -> str:
    """A memory's Markdown with no link, image or HTML left in it. Code stays as it is."""
    text = safe(re.sub("\r\n|[\r\u2028\u2029]", "\n", markdown))
    pieces = fences.split_at_fences(text)
    blocks = [_inert_lines(piece) if isinstance(piece, str) else _inert_fence(piece) for piece in pieces]
    return "\n\n".join(filter(None, blocks))


def _inert_fence(fence: fences.Fence) -> str:
    """The block written anew, so that it is closed and nothing but a language's name follows its mark."""
    language = re.match(r"[\w+-]*", " ".join(fence.labels))
    return fences.fenced(fence.code.rstrip(), language[0] if language else "")


def _inert_lines(text: str) -> str:
    lines = text.strip().split("\n")
    return "\n".join(re.sub("[-=|]", r"\\\g<0>", line) if _RULE.fullmatch(line) else _inline(line) for line in lines)


def _inline(line: str, active: re.Pattern[str] = _ACTIVE) -> str:
    pieces = _SPAN.split(line)
    return "".join(piece if index % 2 else active.sub(r"\\\g<0>", piece) for index, piece in enumerate(pieces))


def inert_line(text: str) -> str:
    """For a title, which may stand inside a link's brackets."""
    return _inline(one_line(text), re.compile(rf"{_ACTIVE.pattern}|\]"))


def memory_card(memory: Memory, link: str, changed: bool | None = None) -> Card:
    """`changed` tells whether the anchored code differs from the anchor's commit, where that is known."""
    since = (memory.anchor.commit or "")[:8]
    code = {True: f"⚠ the code has changed since {since}", False: f"code unchanged since {since}", None: ""}[changed]
    facts = (_standing(memory), f"written by {memory.author}" if memory.author else "", code)
    reason, instead = prose.reason_of(memory.body), prose.instead_of(memory.body)
    return Card(memory.title, (memory.type,), reason, instead, tuple(filter(None, facts)), link)


def finding_card(finding: Finding, link: str, memory: Memory | None, changed: bool | None = None) -> Card:
    """There is no memory where the change in hand has deleted it."""
    rule = finding.rule
    card = memory_card(memory, link, changed) if memory else Card(rule.title, (), rule.reason, rule.instead, (), link)
    return card._replace(
        labels=(rule.type, _STATES[finding.state if finding.state == "existing" else finding.severity])
    )


def without_hook(card: Card, offer: str, link: str) -> Card:
    """The card of a finding that would block, where no hook checks the commits."""
    labels = (*card.labels[:-1], "no git hook is installed, so it stops no commit yet")
    return card._replace(labels=labels, offer=(offer, link) if offer else None)


def _standing(memory: Memory) -> str:
    if memory.status != "validated":
        return f"{memory.status.capitalize()}{'' if memory.retired_by else ', not validated yet'}"
    by = _VALIDATORS.get(memory.validated_by or "", "")
    if memory.verified_at:
        return f"Validated{by} on {memory.verified_at[:10]}"
    return f"Validated{by}" + (f", dated {memory.created_at[:10]}" if memory.created_at else "")


def cards_markdown(cards: Sequence[Card]) -> str:
    shown = [_markdown(card) for card in cards[:MOST_CARDS]]
    if rest := cards[MOST_CARDS:]:
        links = [f"- [{inert_line(_title(card))}](<{card.link}>)" for card in rest[:_MOST_TITLES]]
        shown.append("\n".join([f"{len(rest)} more:", "", *links, *(["- …"] if rest[_MOST_TITLES:] else [])]))
    return "\n\n---\n\n".join(shown)


def card_section(card: Card) -> str:
    """For a page, which has room for all of it."""
    return "\n\n".join([f"### {inert_line(_title(card))}", inert_line(" · ".join(card.labels)), *_paragraphs(card)])


def _markdown(card: Card) -> str:
    heading = " · ".join([f"**{inert_line(_title(card))}**", *card.labels])
    trimmed = card._replace(reason=_trimmed(card.reason), instead=_trimmed(card.instead))
    return "\n\n".join([heading, *_paragraphs(trimmed)])


def _paragraphs(card: Card) -> list[str]:
    instead = inert(card.instead)
    gap = "\n\n" if fences.starts_with_fence(instead) or re.match(r"[-*+] |\d+\. ", instead) else " "
    parts = [
        # One that starts in lower case was written to follow a label.
        ("**Why:** " if card.reason[:1].islower() else "") + inert(card.reason),
        instead and f"**Instead:**{gap}{instead}",
        card.offer and (f"[{card.offer[0]}](<{card.offer[1]}>)" if card.offer[1] else card.offer[0]),
        " · ".join([*map(inert_line, card.facts), f"[Open the lesson](<{card.link}>)"]),
    ]
    return list(filter(None, parts))


def cards_plain(cards: Sequence[Card]) -> str:
    shown = [_plain(card) for card in cards[:MOST_CARDS]]
    if rest := cards[MOST_CARDS:]:
        shown.append(
            "\n".join([f"{len(rest)} more:", *(f"  {one_line(_title(card))}" for card in rest[:_MOST_TITLES])])
        )
    return "\n\n".join(shown)


def _plain(card: Card) -> str:
    parts = [
        " · ".join([one_line(_title(card)), *card.labels]),
        _trimmed(card.reason),
        card.instead and f"Instead: {_trimmed(card.instead)}",
        card.offer and card.offer[0],
        one_line(" · ".join(card.facts)),
        card.link,
    ]
    return safe("\n".join(filter(None, parts)))


def _title(card: Card) -> str:
    return prose.shorten(card.title, _TITLE_LENGTH)


def _trimmed(text: str) -> str:
    lines = prose.shorten(text, _MOST_CHARACTERS).split("\n")
    return "\n".join(lines[:_MOST_LINES]) + (" …" if lines[_MOST_LINES:] else "")
