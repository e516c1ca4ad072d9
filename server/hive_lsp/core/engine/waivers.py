"""Reads `hive-ignore[<id or slug>]: <reason>` comments, and tells which findings they waive.

A rule that was imported from ast-grep or Semgrep also honours that tool's own comments.
"""

import re
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.span import Span
from hive_lsp.core.memory.spelling import folded
from hive_lsp.core.syntax.comments import ANY_STYLE, CommentStyle, comment_style, lexer
from hive_lsp.core.syntax.embedded import as_typed
from hive_lsp.core.syntax.tokens import squeezed

if TYPE_CHECKING:
    from hive_lsp.core.syntax.statements import Statement, Statements

MARKER = "hive-ignore["
AST_GREP_MARKER = "ast-grep-ignore"
_SIGNS = (MARKER, AST_GREP_MARKER, " nosem", " NOSEM")

_HIVE = r"hive-ignore\[([^\s\[\]<>…{}]+(?:, *[^\s\[\]<>]+)*)\]((?:(?!hive-ignore\[).)*)"
# As in ast-grep, the directive must be the comment's first word, and the rules follow the first colon.
_AST_GREP = r"\W*+ast-grep-ignore[^:]*(?::(.*))?"
_SEMGREP = r"(?i) nosem(?:grep)?\b(?:[:=]\s*([\w.-]+(?:[,\s]+[\w.-]*\w)*))?"
_COMMENT_END = r"(?:\*/|-->|#\}|-\}|\*\)|-?%>|(?:--)?\}\}\s*$|--%>|\*@)(.*)"
_MARKUP_OPENER = r"\s*+(?:<%#|<%--|\{\{(?:!(?:--)?|--|-? ?/\*)|@\*|<!--|\{\s*(?:/\*|#))"
_ANY_OPENER = rf"(?:{_MARKUP_OPENER}|\s*+(?:(?i:@?rem)\s|::|\{{?\s*+(?:#+|//+|/\*+|\*|--|;+|%+|\(\*|\{{-)))"
_FARTHEST = 50  # lines between a waiver and its statement
_DECORATOR = r"\s*(?:@\w|#\[|\[[A-Z])"


class Comment(NamedTuple):
    """One waiver, as it is written."""

    line: int
    names: tuple[str, ...] | None  # None for another tool's comment about all of its rules
    reason: str
    is_alone: bool  # no code shares its line
    tool: Literal["hive-lsp", "ast-grep", "semgrep"] = "hive-lsp"

    def waives(self, rule: Rule) -> bool:
        names = self.names or ()
        if self.tool == "semgrep":
            # Semgrep puts the path of a rule's file before its id.
            is_named = self.names is None or any(f".{name}".endswith(f".{rule.semgrep_id}") for name in names)
            return rule.semgrep_id is not None and is_named
        if self.tool == "ast-grep":
            return rule.ast_grep_id is not None and (self.names is None or rule.ast_grep_id in names)
        return bool(self.reason) and (folded(rule.id) in names or folded(rule.slug) in names)


class Waivers:
    """The waivers of one file."""

    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        self._style = comment_style(path, text)
        self._lines = ["", *as_typed(path, text).split("\n")] if _has_a_sign(text) else []
        self.comments = [
            comment
            for number, line in enumerate(self._lines)
            if _has_a_sign(line)
            for comment in _comments_on(self._style, number, line)
        ]
        self._alone = {comment.line for comment in self.comments if comment.is_alone}

    @cached_property
    def _statements(self) -> "Statements":
        from hive_lsp.core.syntax.statements import statements_of

        return statements_of(self._path, self._text)

    def of(self, rule: Rule, spans: Sequence[Span]) -> list[Comment | None]:
        """The waiver of each of a rule's findings in the file."""
        comments = [comment for comment in self.comments if comment.waives(rule)]
        if not comments:
            return [None] * len(spans)
        ours = [comment for comment in comments if comment.tool == "hive-lsp"]
        # These cover their own line, and the next one if they stand alone.
        near = [comment for comment in comments if comment.tool != "ast-grep"]
        by_line = {comment.line + 1: comment for comment in near if comment.is_alone}
        by_line |= {comment.line: comment for comment in near}
        starts = {span.line for span in spans}
        if starts <= by_line.keys():  # the usual case, which needs no statements
            return [by_line[span.line] for span in spans]
        by_line = self._coverage(ours, spans) | by_line
        theirs = {line: comment for line, comment in self._ast_grep_coverage.items() if comment.waives(rule)}
        return [by_line.get(span.line) or theirs.get(span.line) or theirs.get(None) for span in spans]

    def stranded(self, rule: Rule, line: int, old_text: str, used: Collection[Comment | None]) -> Comment | None:
        """An idle waiver that is parted from a finding only by line breaks that the old text did not have."""
        first, last = (bisect(self.comments, line + step, key=lambda one: one.line) for step in (-_FARTHEST, _FARTHEST))
        for comment in self.comments[first:last]:
            if comment not in used and comment.waives(rule):
                between = self._lines[min(comment.line, line) : max(comment.line, line) + 1]
                if all(map(str.strip, between)) and squeezed("".join(between)) in squeezed(old_text):
                    return comment
        return None

    def _coverage(self, comments: Sequence[Comment], spans: Sequence[Span]) -> dict[int, Comment]:
        """The waiver of each line that has one. The first one in a statement speaks for all of it."""
        starts = {span.line for span in spans}
        by_line: dict[int, Comment] = {}
        long_spans = [span for span in spans if span.line < span.end_line]
        has_finding: dict[Statement, bool] = {}
        for comment in comments:
            lines, statements = self._reach(comment)
            for statement in statements:
                if statement not in has_finding:
                    has_finding[statement] = not starts.isdisjoint(statement.lines)
                    lines += statement.lines
            if starts.isdisjoint(lines) and not any(has_finding[statement] for statement in statements):
                lines += self._wider_reach(comment, long_spans)
            for line in lines:
                by_line.setdefault(line, comment)
        return by_line

    def _reach(self, comment: Comment) -> tuple[list[int], list["Statement"]]:
        """The lines outside any statement that a waiver covers, and the statements."""
        statements = self._statements
        if not comment.is_alone:
            return [comment.line], list(filter(None, [statements.at(comment.line)]))
        above, below = self._past_comments(comment.line, -1), self._past_comments(comment.line, 1)
        lines = list(range(comment.line, below))
        if re.match(_MARKUP_OPENER, self._lines[comment.line]):
            return lines + self._element_at(below), []
        covered = list(filter(None, [statements.at(comment.line), *self._decorated(below)]))
        head, first = statements.at(above), statements.at(below)
        if head and first and first.parent is head and above < first.lines[0] == below:
            covered.append(head)
        return lines, covered

    def _wider_reach(self, comment: Comment, spans: Sequence[Span]) -> list[int]:
        """For a waiver whose own statement has no finding. A formatter leaves one so when it opens up a short block."""
        around = [span.line for span in spans if span.line <= comment.line <= span.end_line]
        statement = self._statements.at(comment.line)
        if around or not statement or comment.is_alone:
            return [max(around)] if around else []
        if len(statement.children) == 1 and comment.line > statement.children[0].lines[-1]:
            return statement.children[0].lines
        return statement.parent.lines if statement.parent and len(statement.parent.children) == 1 else []

    def _past_comments(self, line: int, step: int) -> int:
        """The first line above or below a block of comments."""
        limit = line + step * _FARTHEST
        while 0 < line < len(self._lines) and line != limit and (line in self._alone or self._is_comment(line)):
            line += step
        return line

    def _is_comment(self, line: int) -> bool:
        text, code = self._lines[line], self._statements.code_on(line).strip()
        if not self._style or re.match(_MARKUP_OPENER, text):
            return bool(re.match(_ANY_OPENER, text)) and _ends_in_comment(text)
        return bool(text.strip()) and not code

    def _decorated(self, line: int) -> list["Statement"]:
        """The statement on a line and, if that is a decorator, those down to the definition."""
        statements = self._statements
        found = []
        while statement := statements.at(line):
            found.append(statement)
            if not re.match(_DECORATOR, statements.code_on(statement.lines[0])) or statements.name_of(statement):
                break
            line = statement.lines[-1] + 1
        return found if found and statements.name_of(found[-1]) else found[:1]

    def _element_at(self, line: int) -> list[int]:
        """In markup, the lines of a tag and of its text, up to the next tag."""
        lines = self._lines
        if line >= len(lines) or not lines[line].strip():
            return []
        depth = len(lines[line]) - len(lines[line].lstrip())
        end = line + 1
        while end < len(lines) and lines[end][:depth].strip() == "" and re.match(r"\s+[^\s<]|/?>", lines[end][depth:]):
            end += 1
        return list(range(line, end))

    @cached_property
    def _ast_grep_coverage(self) -> dict[int | None, Comment]:
        """By the one line on which each waives findings, as ast-grep has it. None stands for the whole file."""
        by_line: dict[int | None, Comment] = {}
        for comment in (comment for comment in self.comments if comment.tool == "ast-grep"):
            line = comment.line
            if re.match(_ANY_OPENER, self._lines[line]):
                is_header = line == 1 and not "".join(self._lines[2:3]).strip()
                by_line[None if is_header else line + 1] = comment
            else:
                statement = self._statements.at(line)
                by_line[statement.lines[0] if statement and line == statement.lines[-1] else line] = comment
        return by_line


waivers_in = lru_cache(maxsize=8)(Waivers)


def _comments_on(style: CommentStyle | None, number: int, line: str) -> Iterator[Comment]:
    start = _comment_start(style, line)
    if start is None:
        return
    text = line[start:]
    is_alone = not line[:start].strip(" \t{") and _ends_in_comment(text)
    for waiver in re.finditer(_HIVE, text):
        yield Comment(number, _names(folded(waiver[1])), _reason(waiver[2]), is_alone)
    if directive := re.match(_AST_GREP, text):
        names = None if directive[1] is None else _names(re.sub(_COMMENT_END, "", directive[1]))
        yield Comment(number, names, AST_GREP_MARKER, is_alone, "ast-grep")
    if directive := re.search(_SEMGREP, text):
        names = tuple(re.split(r"[,\s]+", directive[1])) if directive[1] else None
        # As in Semgrep, it reaches the next line only as the first word of its own.
        is_first_word = is_alone and not re.search(r"[^\W_]", line[: start + directive.start()])
        yield Comment(number, names, "nosemgrep", is_first_word, "semgrep")


def _has_a_sign(text: str) -> bool:
    return any(sign in text for sign in _SIGNS)


def _comment_start(style: CommentStyle | None, line: str) -> int | None:
    """A waiver in a string waives nothing. Alone on a line any comment will do, as in SQL inside a string."""
    if re.match(rf"{_ANY_OPENER}\s*hive-ignore", line):
        return 0
    tokens = lexer(style or ANY_STYLE).finditer(line)
    return next((token.start() for token in tokens if token.lastgroup == "comment" and _has_a_sign(token[0])), None)


def _ends_in_comment(text: str) -> bool:
    """Whether no code follows the comment that the text starts with."""
    end = None if re.match(r"\s*(?://|#|--)", text) else re.search(_COMMENT_END, text)
    return not (end and end[1].strip(" \t}"))


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.split()[0] for name in listed.split(",") if name.strip())


def _reason(rest: str) -> str:
    reason = re.sub(_COMMENT_END, "", rest).strip()
    return reason[1:].strip() if reason.startswith(":") and re.search(r"\w", reason) else ""
