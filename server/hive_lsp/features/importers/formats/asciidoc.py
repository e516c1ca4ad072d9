"""Rewrites the AsciiDoc that decision records use as Markdown."""

import re

from hive_lsp.core.memory.fences import fenced

EXTENSIONS = (".adoc", ".asciidoc", ".asc")
_DELIMITED = re.compile(r"(?ms)^(?:\[(?:source)?(?:, *(\w+))?[^\]\n]*\]\n)?(-{4,}|\.{4,}|/{4,}|`{3})\w*\n(.*?)^\2$")
_ATTRIBUTE = re.compile(r"(?m)^:([\w-]+): *(.*)\n?")
_LINK = re.compile(r"(?:link:|xref:|(?=https?://))([^\s\[\]]+)\[([^\]]*)\]|<<([^,>]+)(?:, *([^>]*))?>>")
# Comments, block attributes, anchors, directives, and the marks around an example, a sidebar or a table.
_LAYOUT = re.compile(r"(?m)^(?://.*|\[.*\]|\w+::\S*\[.*\]|[=*_]{4,}|\|={3,}|--|\+)[ \t]*(?:\n|\Z)")


def as_markdown(text: str) -> str:
    # AsciiDoc ignores space at the end of a line, also after a block's delimiter.
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    attributes = {name.lower(): value.strip() for name, value in _ATTRIBUTE.findall(text)}
    parts, position = [], 0
    for block in _DELIMITED.finditer(text):
        parts.append(_prose(text[position : block.start()], attributes))
        if not block[2].startswith("/"):
            parts.append(f"\n{fenced(block[3].rstrip(), block[1] or '')}\n")
        position = block.end()
    return "".join([*parts, _prose(text[position:], attributes)])


def _prose(text: str, attributes: dict[str, str]) -> str:
    # A record may give its status and date as attributes, which read like any other labelled line.
    text = _ATTRIBUTE.sub(_labelled_line, text)
    text = re.sub(r"\{([\w-]+)\}", lambda name: attributes.get(name[1].lower(), name[0]), _LAYOUT.sub("", text))
    text = _LINK.sub(lambda link: f"[{link[2] or link[4] or link[1] or link[3]}]({link[1] or link[3]})", text)
    text = re.sub(r"(?m)^(\*+|\.+)[ \t]+", lambda mark: "  " * (len(mark[1]) - 1) + "- ", text)
    text = re.sub(r"(?m)^\.(\w.*)", r"\1\n", text)  # a block's caption
    text = re.sub(r"(?m)^(\w[\w ]*)::\s+", r"\1: ", text)
    text = re.sub(r"(?m)^(\|.*)\n(?=\|)", r"\1 ", text) if re.search(r"(?mi)^\|\W*status\W*\n\|", text) else text
    text = re.sub(r"\[\.?line-through\]#(.*?)#", r"~~\1~~", re.sub(r"`\+(.*?)\+`", r"`\1`", text))
    return re.sub(r"(?m)^(=+)[ \t]+", lambda mark: f"\n{'#' * len(mark[1])} ", text)


def _labelled_line(attribute: re.Match[str]) -> str:
    label = re.fullmatch(r"(?i)(?:adr-|page-|rev)?(status|date)", attribute[1])
    return f"{label[1]}: {attribute[2]}\n\n" if label else ""
