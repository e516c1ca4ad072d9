"""Finds the scripts and style sheets of an HTML page, or of a Vue, Svelte or Astro component."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.embedded.pieces import Piece, Region, pieces_of
from hive_lsp.core.syntax.languages import language_named

_COMPONENTS = ("vue", "svelte", "astro")
_FRONT_MATTER = re.compile(r"(?s)\s*(?:<!--.*?-->\s*)?---(.*?\n)[ \t]*---")
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
# The closing `>` is optional so that no text is read twice.
_COMMENT_OR_TAG = re.compile(
    r"""(?P<comment><!--(?s:.*?)(?:-->|\Z))"""
    rf"""|<(?P<name>[A-Za-z][^\s/<>]*)(?P<attributes>(?:=\s*"[^"]*"|=\s*'[^']*'|={_BRACES}|[^<>])*+)(?P<closed>>)?"""
)
# A component's markup holds strings, as in `{'<script>'}`.
_UNQUOTED_COMMENT_OR_TAG = re.compile(rf"""(?=<)(?<!['"`])(?:{_COMMENT_OR_TAG.pattern})""")
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_RAW_TEXT = ("script", "style", "textarea")
_SCRIPT_TYPES = ("", "module", "javascript", "ecmascript", "babel", "jsx", "partytown")
_JSON_TYPES = ("json", "ld+json", "importmap")


def code_in_page(extension: str, text: str) -> list[Piece]:
    regions = [region for region in _parts(extension, text) if isinstance(region, Region)]
    return [*pieces_of(text, regions), Piece("html", text, is_aside=extension in _COMPONENTS)]


def markup_comments(extension: str, text: str) -> list[range]:
    """The `<!-- -->` comments outside scripts and style sheets."""
    return [comment for comment in _parts(extension, text) if isinstance(comment, range)]


def _parts(extension: str, text: str) -> Iterator[Region | range]:
    position = 0
    if extension == "astro" and (front := _FRONT_MATTER.match(text)):
        yield Region(front.start(1), front[1], "typescript")
        position = front.end()
    markup = _UNQUOTED_COMMENT_OR_TAG if extension in _COMPONENTS else _COMMENT_OR_TAG
    while token := markup.search(text, position):
        position = token.end()
        if token["comment"]:
            yield range(*token.span())
        elif name := _opened_raw_text(extension, token):
            closer = re.compile(rf"(?i)</{name}(?![\w-])").search(text, position)
            end = closer.start() if closer else len(text)
            if region := _region(extension, name, token["attributes"], position, text[position:end]):
                yield region
            position = end


def _opened_raw_text(extension: str, tag: re.Match[str]) -> str | None:
    """The tag's name, if what follows it up to its closing tag is not markup."""
    # In a component, `<Script>` is another component.
    name = tag["name"] if extension in _COMPONENTS else tag["name"].lower()
    is_empty = tag["attributes"].endswith("/")
    return name if name in _RAW_TEXT and tag["closed"] and not is_empty else None


def _region(extension: str, tag: str, attributes: str, start: int, code: str) -> Region | None:
    values = {name.lower(): "".join(value).strip().lower() for name, *value in _ATTRIBUTE.findall(attributes)}
    stated = values.get("lang", "")
    media_type = values.get("type", "").partition(";")[0].rpartition("/")[2].removeprefix("x-")
    if tag == "style":
        return Region(start, code, "css", is_aside=True) if stated not in ("sass", "styl", "stylus") else None
    if tag != "script":
        return None
    if media_type in _JSON_TYPES:
        return Region(start, code, "json", is_aside=True, stands_alone=True)
    if media_type not in (*_SCRIPT_TYPES, "typescript", "ts"):
        return None
    language: str | None = "javascript"
    if stated and (extension in _COMPONENTS or language_named(stated)):
        language = language_named(stated)
    elif media_type not in _SCRIPT_TYPES or extension == "astro":
        language = "typescript"
    # Astro bundles a script only if it has no attributes.
    is_module = media_type == "module" or (not values if extension == "astro" else extension in _COMPONENTS)
    # The two scripts of a Vue or Svelte component are one module.
    return Region(start, code, language, stands_alone=extension not in ("vue", "svelte"), may_import=is_module)
