"""Where a waiver can be written so that it counts, and so that the code around it means what it did."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from hive_lsp.core.engine import waivers
from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.comments import CommentStyle, comment_style, lexer
from hive_lsp.core.syntax.embedded import notebook_at
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, grammar_for
from hive_lsp.core.syntax.source import source_of

_Delimiters = tuple[str, str]
_HASH_FILES = re.compile(r"(?i)(docker|container|make|gem|rake|just|proc)file\b|\.(env|\w+ignore|\w*shrc)\b")
_JSON_WITH_COMMENTS = re.compile(r"([jt]sconfig\b.*|devcontainer|settings|tasks|launch|\.eslintrc)\.json")
_MARKUP = ("html", "htm", "xhtml", "vue", "svelte", "astro", "xml", "svg")
_TEXT_NODE = re.compile(r"string|heredoc|nowdoc|text_block|regex")
_CODE_IN_TEXT = ("template_substitution", "interpolation", "command_substitution")
# Lines that mean something only at the very top of a file, or that start the code.
_OPENING_LINE = re.compile(r"\s*(?:#!|<\?)")
_DIRECTIVE = re.compile(
    r"(?i)\s*\{?(?:#|//|/\*|--|<!--)(?!.*hive-ignore)"
    r".{0,40}?(?:disable|ignore|suppress|expect-error|next-?line|\bskip|fixme\[|\bno(?:lint|sem|sec|inspection))"
)


class Insertion(NamedTuple):
    """The reason belongs between `before` and `after`. Until it is there, nothing is waived."""

    line: int
    column: int
    before: str
    after: str


def waiver_insertion(path: str, lines: Lines, line: int, rule: Rule) -> Insertion | None:
    """None where no comment can stand: in JSON, inside a string, between two continued lines."""
    if not text_kind_of(rule.sensor):
        return None  # only a commit's message waives a change sensor
    if notebook_at(path, lines.text):
        return None
    for place in _places(path, lines, line, f"{waivers.MARKER}{rule.slug}]: "):
        at, start = lines.offset(place.line, place.column), lines.offset(place.line)
        trial = f"{lines.text[start:at]}{place.before}why{place.after}{lines.text[at : lines.offset(line + 1)]}"
        waived = line - place.line + 1 + place.after.count("\n")
        # A shebang tells the comments of a script that has no extension.
        shebang = lines.lines[:1] if lines.text.startswith("#!") and place.line > 1 else []
        span = Span(waived + len(shebang), 1, waived + len(shebang), 1)
        if waivers.Waivers(path, "\n".join([*shebang, trial])).of(rule, [span])[0]:
            return place
    return None


def _above_directives(lines: Lines, line: int) -> int:
    """Another tool's comment, such as `eslint-disable-next-line`, has to stay right above its line."""
    while line > 1 and _DIRECTIVE.match(lines.lines[line - 2]):
        line -= 1
    return line


def _places(path: str, lines: Lines, line: int, waiver: str) -> Iterator[Insertion]:
    text = lines.lines[line - 1]
    indentation = text[: len(text) - len(text.lstrip(" \t"))]
    is_dockerfile = bool(re.search("(?i)(docker|container)file", basename(path)))
    continues = line > 1 and lines.lines[line - 2].endswith("\\") and not is_dockerfile
    at_start = None if _OPENING_LINE.match(text) else _delimiters(path, lines, line, len(indentation) + 1)
    if at_start and not continues:
        top = _above_directives(lines, line)
        yield Insertion(top, 1, f"{indentation}{at_start[0]} {waiver}", f" {at_start[1]}".rstrip() + "\n")
    at_end = None if text.endswith("\\") or text.startswith("#!") else _delimiters(path, lines, line, len(text) + 1)
    if at_end and not is_dockerfile:
        yield Insertion(line, len(text) + 1, f"  {at_end[0]} {waiver}", f" {at_end[1]}".rstrip())
    style = comment_style(path, lines.text)
    if at_start and style and ("/*", "*/") in style.block:
        yield Insertion(line, len(indentation) + 1, f"/* {waiver}", " */ ")


def _delimiters(path: str, lines: Lines, line: int, column: int) -> _Delimiters | None:
    name, extension = basename(path), extension_of(path)
    by_name = _HASH_FILES.match(name) or extension == "dockerfile" or lines.text.startswith("#!")
    style = comment_style(path, lines.text) or (CommentStyle(("#",)) if by_name else None)
    if style is None or (extension == "json" and not _JSON_WITH_COMMENTS.fullmatch(name)):
        return None
    if grammar := grammar_for(path):
        return _by_tree(grammar, lines.text, line, column, style)
    offset = lines.offset(line, column)
    if extension in _MARKUP:
        return _in_markup(lines.text[:offset], extension)
    tokens = lexer(style).finditer(lines.text) if style.line else ()
    in_string = any(token.lastgroup == "string" and token.start() < offset < token.end() for token in tokens)
    return None if in_string else style.delimiters


def _by_tree(grammar: str, text: str, line: int, column: int, style: CommentStyle) -> _Delimiters | None:
    source = source_of(text, grammar)
    offset = source.offset(line, column)
    node = source.node_at(offset, offset)
    if node and LANGUAGES[grammar].opening and node.type == "text":
        return ("<!--", "-->")
    while node:
        is_heredoc = node.type.endswith("doc_body") and node.start_byte <= offset <= node.end_byte
        if is_heredoc or node.start_byte < offset < node.end_byte:
            if node.type in ("jsx_element", "jsx_text"):
                return ("{/*", "*/}")
            if node.type.startswith("jsx_") or node.type in _CODE_IN_TEXT:
                break
            if _TEXT_NODE.search(node.type) and node.type != "concatenated_string":
                return None
        node = node.parent
    return style.delimiters


def _in_markup(before: str, extension: str) -> _Delimiters | None:
    lower = before.lower()
    for tag, delimiters in (("script", ("//", "")), ("style", ("/*", "*/"))):
        if (opened := lower.rfind(f"<{tag}")) > lower.rfind(f"</{tag}") and ">" in lower[opened:]:
            return delimiters
    if extension == "astro" and len(re.findall(r"(?m)^---$", before)) == 1:
        return ("//", "")
    tag = re.sub(r'"[^"]*"|\{[^{}]*\}', "", before[max(before.rfind("<"), 0) :])
    return None if re.match(r"<\w[^>]*\Z", tag) else ("<!--", "-->")
