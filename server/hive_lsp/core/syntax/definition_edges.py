"""Finds where definitions begin and end, in any language, from their first lines and their indentation."""

import re
from bisect import bisect_right
from typing import NamedTuple

from hive_lsp.core.memory.span import Lines

_MODIFIERS = (
    r"(?:(?:export|default|async|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|override"
    r"|open|suspend|inline|unsafe|extern|const|data|sealed|partial|local|declare|virtual|get|set)\s+)*+"
)
_NOT_A_NAME = (
    r"(?!(?:if|else|elif|for|foreach|while|do|switch|case|when|match|try|catch|except|with|using|lock|fixed|return"
    r"|synchronized|await|yield|throw|raise|new|go|defer|select|assert|unless|until|guard)\b)"
)
_PARAMETERS = r"\((?:[^()\"'`]|\([^()]*\)|=\s*[\"'][^\"']*[\"'])*+\)"
_HEADER = re.compile(
    rf"{_MODIFIERS}(?:"
    # By its keyword.
    r"(?:def|defp|defmodule|class|fn|fun|sub|proc|interface|trait|impl|enum|record|object|module)(?:\s+[\w<(]|<)"
    r"|function\b\s*\*?\s*[\w$]|func\s+(?:\([^()]*\)\s*)?\w+\s*[(\[<]|struct\s+\w+\s*(?:[{<(:]|$)"
    r"|type\s+\w+.*(?:struct|interface|=)\s*\{"
    r"|(?:resource|data|module|variable|output|provider)\s+\".*\{$|(?i:create\s+(?:or\s+replace\s+)?(?:function|procedure))"
    # A function that is given a name.
    r"|(?:(?:const|let|var)\s+)?[\w$.]+(?:\s*:[^=]+)?\s*=\s*(?:async\s*)?"
    rf"(?:function\b|(?:<[^<>]*>)?(?:{_PARAMETERS}(?:\s*:[^=]+)?|[\w$]+)\s*=>|\($(?=\n(?:.*\n){{0,12}}?\s*\)[^=\n]*=>))"
    # A method, or a function in C's manner: a name, parameters and a body.
    rf"|{_NOT_A_NAME}(?:[\w<>\[\],.?:*&~$]+[ \t]+){{0,6}}[\w*&:~$#<>]+(?:\[[\w.]+\])?[ \t]*{_PARAMETERS}"
    r"(?:(?:[ \t]*:|[ \t]+(?:throws|const|noexcept|override|where|->))[^;{}=\n]*)?(?:\s*\{|[ \t]*=>(?=.*;$))"
    # A test.
    r"|(?:it|test|describe|context)(?:\.\w+)?[( ]\s*[\"'`]"
    r")",
    re.MULTILINE,
)
_DECORATOR = re.compile(r"@[\w.]+(?:\(|$|\s+[@#/])|#\[|\[[A-Z].*\]$|template\s*<")
_INLINE_DECORATORS = re.compile(r"(?:@[\w.]+(?:\([^()\n]*\))?[ \t]+)*")
# At a definition's own indentation, these still belong to it.
_GOES_ON = re.compile(r"[)\]{}>]|(?:end|rescue|ensure|else|where)\b|(?:public|private|protected):")
_LONGEST_HEADER = 1000


class _Edge(NamedTuple):
    line: int  # the first line of a definition with its decorators and comments, or the first line after one
    indentation: int


class DefinitionEdges:
    def __init__(self, source: Lines, lexer: re.Pattern[str]) -> None:
        self._edges: list[_Edge] = []
        self._indentations: list[int] = []  # a line that starts in a string has that of the line where it opened
        self._last_line = len(source.lines)
        self._read(source, lexer)

    def around(self, first: int, last: int) -> tuple[int, int]:
        """The first and last line around these that lie in no other definition, unless it is nested below them."""
        depth = self._indentations[first - 1]
        above = range(bisect_right(self._edges, first, key=lambda edge: edge.line) - 1, -1, -1)
        below = range(bisect_right(self._edges, last, key=lambda edge: edge.line), len(self._edges))
        start = next((self._edges[n].line for n in above if self._edges[n].indentation <= depth), 1)
        end = next((self._edges[n].line - 1 for n in below if self._edges[n].indentation <= depth), self._last_line)
        return start, end

    def _read(self, source: Lines, lexer: re.Pattern[str]) -> None:
        in_string, comments = _lines_of_prose(source, lexer)
        open_definitions: list[int] = []  # their indentations
        lead_in: _Edge | None = None  # the decorators and comments that may belong to a definition below
        indentation = 0
        for number, line in enumerate(source.lines, start=1):
            code = line.lstrip()
            if code and number not in in_string:
                indentation = len(line) - len(code)
            self._indentations.append(indentation)
            if not code or number in in_string or _GOES_ON.match(code):
                continue
            if number in comments or (code.startswith("#") and not code.startswith("#[")):
                if not lead_in or lead_in.indentation != indentation:
                    lead_in = _Edge(number, indentation)
                continue
            if lead_in and indentation > lead_in.indentation and lead_in.line not in comments:
                continue  # a decorator's arguments
            start = lead_in if lead_in and lead_in.indentation == indentation else _Edge(number, indentation)
            while open_definitions and open_definitions[-1] >= indentation:
                self._edges.append(_Edge(start.line, open_definitions.pop()))
            is_header = _is_header(source.text, source.offset(number, indentation + 1))
            if is_header:
                self._edges.append(start)
                open_definitions.append(indentation)
            lead_in = start if not is_header and _DECORATOR.match(code) else None


def _is_header(text: str, start: int) -> bool:
    decorators = _INLINE_DECORATORS.match(text, start)
    return bool(_HEADER.match(text, decorators.end() if decorators else start, start + _LONGEST_HEADER))


def _lines_of_prose(source: Lines, lexer: re.Pattern[str]) -> tuple[set[int], set[int]]:
    """The lines that start inside a string or a comment, and those that start with a comment."""
    continued: set[int] = set()
    comments: set[int] = set()
    for token in lexer.finditer(source.text):
        if token.lastgroup == "comment" or "\n" in token[0]:
            span = source.span(token.start(), token.end() - 1)
            continued.update(range(span.line + 1, span.end_line + 1))
            if token.lastgroup == "comment" and not source.text[source.offset(span.line) : token.start()].strip():
                comments.add(span.line)
    return continued, comments
