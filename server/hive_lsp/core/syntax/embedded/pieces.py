"""Cuts the code of one language out of a text, and leaves it at its own lines and columns."""

from collections.abc import Iterable
from typing import NamedTuple

# Each piece is parsed with all the file's lines, so a file gets no more than this many for a language.
_MOST_APART = 24


class Piece(NamedTuple):
    language: str | None  # None where there is no grammar for it
    text: str
    # A style sheet or a shell cell. Their grammars accept nearly any pattern, so a sensor has to name the language.
    is_aside: bool = False
    may_import: bool = True  # False for a page's classic script


class Region(NamedTuple):
    """A stretch of code in a file."""

    start: int
    text: str  # as long as the stretch, with whatever is not in the language blanked
    language: str | None
    is_aside: bool = False
    stands_alone: bool = False  # it shares no names with the other regions of its language
    may_import: bool = True


def pieces_of(text: str, regions: Iterable[Region]) -> list[Piece]:
    """The regions of one language make one piece, so that an import in the first holds in the rest."""
    groups: dict[tuple[str | None, bool, int], list[Region]] = {}
    apart = 0
    for region in regions:
        if region.text.strip():
            apart += region.stands_alone
            group = min(apart, _MOST_APART) if region.stands_alone else 0
            groups.setdefault((region.language, region.is_aside, group), []).append(region)
    return [
        Piece(language, _in_place(text, group), is_aside, all(region.may_import for region in group))
        for (language, is_aside, _), group in groups.items()
    ]


def _in_place(text: str, regions: list[Region]) -> str:
    kept, position = [], 0
    for region in regions:
        kept += [_gap(text, position, region.start), region.text]
        position = region.start + len(region.text)
    return "".join(kept) + "\n"


def _gap(text: str, start: int, end: int) -> str:
    """The least white space that leads from one position to the other."""
    last_line = max(text.rfind("\n", start, end) + 1, start)
    return "\n" * text.count("\n", start, end) + " " * (end - last_line)
