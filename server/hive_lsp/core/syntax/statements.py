"""Finds a file's statements, and the definitions around them, from its brackets and indentation.

It needs no grammar, so it reads every language and costs a commit no parser. The unit is the line: two statements on
one line count as one.
"""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from hive_lsp.core.syntax.comments import CommentStyle, comment_style, lexer
from hive_lsp.core.syntax.embedded import as_typed
from hive_lsp.core.syntax.file_kinds import is_document, is_prose_file

_CLOSERS = {")": "(", "]": "[", "}": "{"}
_LOOK_BACK = 3  # how many unclosed brackets a closing one may skip
_LINE_EDGE = 200  # characters that are looked at, at either end of a line

_BEFORE_LITERAL = r"(?:[=(\[,:?&]|\b(?:return|import|export|const|let|var|default|yield))$"
# In a language whose blocks need no braces, such as Python, these stand before a literal too.
_BEFORE_OPERAND = r"(?:^|[|%+*-]|\b(?:in|and|or|not|if|else))$"
_GOES_ON = r"(?:[-+*/%=&|^?.,]|=>|\b(?:and|or|not|extends|implements))$"
_CARRIES_ON = r"\??\.[^.]|[?:|+]|&&|[-*/%=] |(?:and|or|as|extends|implements|throws|where)\s"
_NEXT_CLAUSE = r"\}\s*(?:else|catch|finally)\b"
_CONTROL = (
    r"[\s}]*(?:async |await )?(?:if|elif|elsif|else|unless|for|foreach|while|until|loop|do|try|except|catch|finally"
    r"|begin|rescue|ensure|with|using|switch|match|case|when|default|select|return|synchronized|unsafe)\b"
)
_DEFINES = (
    r"\b(?:def|class|function\*?|func|fn|fun|sub|module|interface|struct|impl|trait)\s+(?:\([^)]*\)\s*)?([\w$.]+)"
)
_FIRST_NAME = r"([\w$]+)\s*(?:<[^()]*>)?\s*(?:[={]|\(\s*(?:['\"`]([^'\"`]*))?)"


class Statement:
    """A simple statement, or the head and the closing bracket of one that has a block."""

    __slots__ = ("children", "indentation", "lines", "parent")

    def __init__(self, line: int, indentation: int, parent: "Statement | None") -> None:
        self.lines = [line]  # its own, without those of its block
        self.indentation = indentation
        self.parent = parent
        self.children: list[Statement] = []
        if parent:
            parent.children.append(self)


class _Brackets(NamedTuple):
    """A pair that spans lines."""

    line: int
    column: int
    end_line: int
    opener: str


class _Level(NamedTuple):
    """An open pair of brackets, or the file itself."""

    owner: Statement | None
    end_line: int
    is_block: bool
    open_statements: list[Statement]  # the latest statement inside it, and those that it is indented under


class Statements:
    """The statements of one normalised text. Lines count from 1."""

    def __init__(self, text: str, style: CommentStyle | None, *, is_code: bool = True, is_prose: bool = False) -> None:
        self._is_code = is_code
        self._has_braces = bool(style and "//" in style.line)
        self.comments: list[str] = []
        code, skeleton = (text, re.sub(r"[][(){}]", "_", text)) if is_prose else self._blank(text, style)
        if "`" in skeleton and not is_prose:
            # One backtick was misread, as in a regular expression, so the others may have turned code into strings.
            self.comments.clear()
            code, skeleton = self._blank(text.replace("`", "'"), style)
        self._code = ["", *code.split("\n")]  # comments are spaces here
        self._skeleton = ["", *skeleton.split("\n")]  # and here, strings are blanked too
        self.all: list[Statement] = []
        self._by_line: dict[int, Statement] = {}
        self._definitions: dict[Statement, tuple[str, ...]] = {}
        self._read()

    def at(self, line: int) -> Statement | None:
        """None for a blank or comment line between two statements."""
        return self._by_line.get(line)

    def code_on(self, line: int) -> str:
        """The line, with spaces for its comments. Empty past the end."""
        return self._code[line] if 0 < line < len(self._code) else ""

    def code_of(self, statement: Statement) -> str:
        return "\n".join(self._code[line] for line in statement.lines)

    def definition_of(self, statement: Statement | None) -> tuple[str, ...]:
        """The names of the definitions that hold a statement, outermost first."""
        chain = []
        while statement and statement not in self._definitions:
            chain.append(statement)
            statement = statement.parent
        names = self._definitions[statement] if statement else ()
        for inner in reversed(chain):
            name = self.name_of(inner)
            self._definitions[inner] = names = (*names, name) if name else names
        return names

    def name_of(self, statement: Statement) -> str | None:
        """What the statement defines. A call with a block, such as a test's, is named by its first string."""
        head = " ".join(self._code[line][:_LINE_EDGE].strip() for line in statement.lines[:3])
        if re.match(_CONTROL, head):
            return None
        if found := re.search(_DEFINES, self._skeleton[statement.lines[0]][:_LINE_EDGE]):
            return found[1]
        found = re.search(_FIRST_NAME, head) if statement.children else None
        return (found[2] or found[1]) if found else None

    def _blank(self, text: str, style: CommentStyle | None) -> tuple[str, str]:
        """A string of several lines becomes a pair of brackets in the skeleton, which keeps its lines together."""
        code, skeleton, position = [], [], 0
        for token in lexer(style, brackets=False).finditer(text):
            between, written = text[position : token.start()], token[0]
            blank = re.sub(r"[^\n]", " ", written) if "\n" in written else " " * len(written)
            if token.lastgroup == "comment":
                self.comments.append(written)
                code += [between, blank]
                skeleton += [between, blank]
            else:
                code += [between, written]
                skeleton += [between, f"({blank[1:-1]})" if "\n" in written else f'"{blank[2:]}"']
            position = token.end()
        return "".join(code) + text[position:], "".join(skeleton) + text[position:]

    @cached_property
    def _brackets_by_line(self) -> dict[int, list[_Brackets]]:
        """By the line that opens them, outermost first. A bracket that is never closed is left out."""
        pairs: dict[int, list[_Brackets]] = {}
        opened: list[tuple[str, int, int]] = []
        find_brackets = re.compile(r"[][(){}]").finditer
        for line, text in enumerate(self._skeleton):
            for bracket in find_brackets(text):
                opener = _CLOSERS.get(bracket[0])
                if not opener:
                    opened.append((bracket[0], line, bracket.start()))
                elif opened and (opened[-1][0] == opener or _drop_unclosed(opened, opener)):
                    _, first, column = opened.pop()
                    if first != line:
                        pairs.setdefault(first, []).insert(0, _Brackets(first, column, line, opener))
        return pairs

    def _read(self) -> None:
        levels = [_Level(None, len(self._skeleton), True, [])]
        for line, text in enumerate(self._skeleton):
            level = levels[-1]
            if not level.is_block:
                assert level.owner
                statement = self._extend(level.owner, line)
            elif text.strip():
                statement = self._place(line, level)
            else:
                continue
            while levels[-1].end_line == line:
                closed = levels.pop()
                # What follows a block that a line closes is the rest of the statement that opened it.
                if not levels[-1].is_block and closed.owner:
                    statement = closed.owner
            for pair in self._brackets_by_line.get(line, ()):
                levels.append(_Level(statement, pair.end_line, self._is_block(pair), []))

    def _place(self, line: int, level: _Level) -> Statement:
        """The statement of a line that stands in a block, or at the top of the file."""
        text = self._skeleton[line]
        start = text.lstrip()
        indentation = len(text) - len(start)
        if level.owner and level.end_line == line and start[0] == "}":
            if not re.match(_NEXT_CLAUSE, start):
                return self._extend(level.owner, line)
            return self._begin(line, indentation, level.owner.parent)
        above = level.open_statements
        if above and self._continues(above[-1], start, indentation):
            for skipped in range(above[-1].lines[-1] + 1, line + 1):
                if skipped not in self._by_line:
                    self._extend(above[-1], skipped)
            return above[-1]
        while above and above[-1].indentation >= indentation:
            above.pop()
        above.append(self._begin(line, indentation, above[-1] if above else level.owner))
        return above[-1]

    def _begin(self, line: int, indentation: int, parent: Statement | None) -> Statement:
        self._by_line[line] = statement = Statement(line, indentation, parent)
        self.all.append(statement)
        return statement

    def _extend(self, statement: Statement, line: int) -> Statement:
        statement.lines.append(line)
        self._by_line[line] = statement
        return statement

    def _continues(self, statement: Statement, start: str, indentation: int) -> bool:
        """Whether a line that no bracket ties to the statement above is part of it all the same."""
        end = self._skeleton[statement.lines[-1]].rstrip()[-_LINE_EDGE:]
        if end.endswith("\\"):
            return True
        if not self._is_code or end.endswith(";"):
            return False
        if self._has_braces and start[0] == "{" and not end.endswith("}"):
            return True
        if indentation <= statement.indentation:
            # The next call of a chain, or the end of type arguments, may stand level with the statement.
            return self._has_braces and len(statement.lines) > 1 and bool(re.match(r"\??\.\w|>", start))
        if self._has_braces and not end.endswith(":"):
            return not statement.children or bool(re.match(_CARRIES_ON, start))
        is_block_head = end.endswith("|") and end.count("|") == 2 and "||" not in end  # Ruby's `do |item|`
        return not is_block_head and bool(re.search(_GOES_ON, end[-12:]) or re.match(_CARRIES_ON, start))

    def _is_block(self, pair: _Brackets) -> bool:
        """Braces hold statements, unless they look like an object, a dictionary or a list of imports."""
        if pair.opener != "{":
            return False
        before = self._skeleton[pair.line][max(pair.column - _LINE_EDGE, 0) : pair.column].strip()
        inner = (self._skeleton[line].rstrip() for line in range(pair.end_line - 1, pair.line, -1))
        last = next(filter(None, inner), "")
        if last.endswith(";") or re.match(r"(?:.*= *)?match |case |(?:\w+ )*def ", before):
            return True
        is_operand = not self._has_braces and re.search(_BEFORE_OPERAND, before[-12:])
        return not (last.endswith(",") or is_operand or re.search(_BEFORE_LITERAL, before[-12:]))


def _drop_unclosed(opened: list[tuple[str, int, int]], opener: str) -> bool:
    """Forgets the few brackets that were left open inside the nearest `opener`. False if none is near."""
    near = [bracket for bracket, _, _ in opened[: -_LOOK_BACK - 2 : -1]]
    if opener not in near:
        return False
    del opened[len(opened) - near.index(opener) :]
    return True


@lru_cache(maxsize=8)
def statements_of(path: str, text: str) -> Statements:
    text = as_typed(path, text)
    is_prose = is_prose_file(path)
    return Statements(text, comment_style(path, text), is_code=not is_document(path), is_prose=is_prose)
