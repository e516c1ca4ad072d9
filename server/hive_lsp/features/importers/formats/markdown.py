"""Cuts a Markdown document into its front matter, sections and blocks."""

import re
from textwrap import dedent
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt

from hive_lsp.core.memory import fences, front_matter
from hive_lsp.core.memory.private import split_private
from hive_lsp.features.importers.formats.data import located_yaml
from hive_lsp.features.importers.formats.model import InputFile, printable

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
# An item of a list comes with what is nested in it. A row is one of a table's.
BlockKind = Literal["text", "item", "code", "table", "row"]
_KINDS: dict[str, BlockKind] = {
    "paragraph_open": "text",
    "blockquote_open": "text",
    "list_item_open": "item",
    "table_open": "table",
    "fence": "code",
    "code_block": "code",
}
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][*_]*(?= )(?=(?:[^`]*`[^`]*`)*[^`]*$)")


class Block(NamedTuple):
    kind: BlockKind
    text: str
    line: int
    is_step: bool = False  # an item of a numbered list
    is_checkbox: bool = False


class Chapter(NamedTuple):
    headings: tuple[str, ...]  # from the outermost to its own; empty above the first heading
    text: str  # without the sections below it
    blocks: list[Block]

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""


def split_front(document: InputFile) -> tuple[str, str]:
    """The front matter, and the public rest, padded so that its lines keep their numbers."""
    pieces = split_private(document.text)
    pieces[1::2] = ["\n" * private.count("\n") for private in pieces[1::2]]
    text = "".join(pieces)
    try:
        parts = front_matter.split(text)
    except front_matter.FormatError:
        return "", printable(text)
    return parts.front, "\n" * text[: len(text) - len(parts.body)].count("\n") + printable(parts.body)


def front_of(document: InputFile) -> dict[str, Any]:
    values, _ = located_yaml(document.name, split_front(document)[0], 2)
    return {key.lower(): value for key, value in values.items()} if isinstance(values, dict) else {}


def sections_of(text: str) -> list[Chapter]:
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    above: list[tuple[str, str]] = []
    found: list[tuple[tuple[str, ...], list[str], list[Block]]] = [((), [], [])]
    for index, token in enumerate(tokens):
        if token.map is None or token.level > (token.type == "list_item_open"):
            continue
        source = "\n".join(lines[token.map[0] : token.map[1]]).rstrip()
        if token.type == "heading_open":
            above = [*(pair for pair in above if pair[0] < token.tag), (token.tag, plain(tokens[index + 1].content))]
            found.append((tuple(heading for _, heading in above), [], []))
            continue
        if token.level == 0 and not source.lstrip().startswith("<!--"):
            found[-1][1].append(source)
        if kind := _KINDS.get(token.type):
            marker = bullet[0] if kind == "item" and (bullet := _BULLET.match(source)) else ""
            is_step, is_checkbox = marker.lstrip()[:1].isdigit(), "[" in marker
            found[-1][2].append(Block(kind, _without_marker(kind, source), token.map[0] + 1, is_step, is_checkbox))
    return [Chapter(headings, "\n\n".join(parts), blocks) for headings, parts, blocks in found]


def _without_marker(kind: BlockKind, source: str) -> str:
    if kind == "item":
        first, _, rest = _BULLET.sub("", source, count=1).partition("\n")
        return f"{first}\n{dedent(rest)}".strip()
    return re.sub(r"(?m)^ *> ?(?:\[!\w+\]\n?)?", "", source).strip() if kind == "text" else source


def plain(text: str) -> str:
    """One line, without links and emphasis. Code spans stay."""
    pieces = re.split(r"(`+[^`]*`+)", re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text))
    pieces[::2] = [re.sub(r"\*\*|(?<![\w*/])\*(?=\w)|(?<=[\w:])\*(?![\w*/])", "", piece) for piece in pieces[::2]]
    return " ".join("".join(pieces).split())


def from_rst(text: str) -> str:
    """Headings and literals of reStructuredText, in Markdown. A style's first use sets its level."""
    styles: list[tuple[bool, str]] = []

    def heading(found: re.Match[str]) -> str:
        style = (bool(found["over"]), found["mark"])
        styles.extend({style} - set(styles))
        return f"{'#' * (styles.index(style) + 1)} {found['title'].strip()}\n"

    title = r"(?m)^(?P<over>[=#*~^+-]{3,}\n)?(?P<title>.*\w.*)\n(?P<mark>[=#*~^+-])(?P=mark){2,}[ \t]*$"
    return re.sub(title, heading, text).replace("``", "`")


def sentences(text: str) -> list[str]:
    """Of the prose alone. A paragraph or a list item ends one too."""
    found = []
    for paragraph in re.split(r"\n\s*\n|\n\s*(?:[-*+]|\d+\.) ", fences.without_fences(text)):
        line = plain(paragraph[:2000])
        ends = [0, *(end.end() for end in _SENTENCE_END.finditer(line))]
        found += [line[start:end].strip() for start, end in zip(ends, [*ends[1:], None], strict=True)]
    return [sentence for sentence in found if sentence]
