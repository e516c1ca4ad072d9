"""Reads `hive-ignore[<id or slug>]: <reason>` comments."""

import re
from typing import NamedTuple

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.spelling import folded
from hive_lsp.core.syntax.comments import ANY_STYLE, comment_style, lexer

MARKER = "hive-ignore["

_HIVE = r"hive-ignore\[([^\s\[\]<>…{}]+(?:, *[^\s\[\]<>]+)*)\]((?:(?!hive-ignore\[).)*)"
_AST_GREP = r"ast-grep-ignore(?::[ \t]*([\w./-]+(?:, *[\w./-]+)*))?"
_COMMENT_END = r"(?:\*/|-->|#\}|-\}|\*\)|-?%>|(?:--)?\}\}\s*$|--%>|\*@).*"
_TEMPLATE_OPENER = r"<%#|<%--|\{\{(?:!(?:--)?|--|-? ?/\*)|@\*"
_ONLY_OPENER = rf"\s*+(?:{_TEMPLATE_OPENER}|(?i:@?rem)\s|::|\{{?\s*+(?:#+|//+|/\*+|\*|--|<!--|;+|%+|\(\*|\{{-))"
_AST_GREP_REASON = "ast-grep-ignore"


class Comment(NamedTuple):
    line: int
    names: tuple[str, ...]  # empty for an `ast-grep-ignore` of every rule
    reason: str
    covers: int | None  # the line whose findings it waives; None for the whole file
    for_ast_grep: bool = False

    def names_rule(self, rule: Rule) -> bool:
        if self.for_ast_grep:
            return rule.ast_grep_id is not None and (not self.names or rule.ast_grep_id in self.names)
        return folded(rule.id) in self.names or folded(rule.slug) in self.names


def comments_in(path: str, text: str) -> list[Comment]:
    if MARKER not in text and _AST_GREP_REASON not in text:
        return []
    lines = text.split("\n")
    found: list[Comment] = []
    # From the bottom, so that a stack of waivers all reach the code below them.
    reaches: dict[int, int] = {}
    for number in range(len(lines), 0, -1):
        line = lines[number - 1]
        if "-ignore" not in line or (start := _comment_start(path, line)) is None:
            continue
        alone = not line[:start].strip(" \t{")
        covers = reaches.get(number + 1, number + 1) if alone else number
        here = [
            Comment(number, _names(folded(waiver[1])), _reason(waiver[2]), covers)
            for waiver in re.finditer(_HIVE, line[start:])
        ]
        if imported := re.search(_AST_GREP, line[start:]):
            whole_file = alone and number == 1 and not "".join(lines[1:2]).strip()
            here.append(
                Comment(number, _names(imported[1] or ""), _AST_GREP_REASON, None if whole_file else covers, True)
            )
        if here and alone:
            reaches[number] = covers
        found += here
    return found[::-1]


def by_line(comments: list[Comment]) -> dict[int | None, list[Comment]]:
    """The comments that may waive a finding on each line. Those for the whole file are under None."""
    near: dict[int | None, list[Comment]] = {}
    for comment in comments:
        for line in {comment.covers, comment.line}:
            near.setdefault(line, []).append(comment)
    return near


def waiver_for(rule: Rule, line: int, comments: list[Comment]) -> Comment | None:
    near = (comment for comment in comments if comment.covers in (None, line) or comment.line == line)
    return next((comment for comment in near if comment.reason and comment.names_rule(rule)), None)


def _comment_start(path: str, line: str) -> int | None:
    """A waiver in a string waives nothing. Alone on a line any comment will do, as in SQL inside a string."""
    style = comment_style(path)
    if re.match(rf"{_ONLY_OPENER}\s*(?:hive|ast-grep)-ignore", line):
        return 0
    tokens = lexer(style or ANY_STYLE).finditer(line)
    return next((token.start() for token in tokens if token.lastgroup == "comment" and "-ignore" in token[0]), None)


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listed.split(",") if name.strip())


def _reason(rest: str) -> str:
    reason = re.sub(_COMMENT_END, "", rest).strip()
    return reason[1:].strip() if reason.startswith(":") and re.search(r"\w", reason) else ""
