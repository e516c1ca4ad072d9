"""Seeded noise for the readers of notebooks, pages, statements, command lines and fix tokens."""

import json
import re
import shlex
from contextlib import suppress

import pytest

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tokens import CapturedParts, plain_tokens, source_tokens, template_tokens
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.embedded import code_in
from hive_lsp.core.syntax.embedded.notebook import cells_in, notebook_of, why_unreadable
from hive_lsp.core.syntax.shell import commands_in, written_commands
from hive_lsp.core.syntax.statements import statements_of
from support.fuzzing import ROUNDS, mutated, naming, noise
from support.notebooks import notebook

CODE = [
    *"()[]{}'\"`\\#;,.:=$ \t\n\n\né😀\u2028\f",
    *('"""', "//", "/*", "*/", "\n    ", "\\\n", "def f", "if x", "else", "a.b", "=>", "${", "::", "1.5"),
]
MAGICS = ["%time ", "%%bash\n", "%%time\n", "%%script ", "%%writefile a.js\n", "!ls ", "x = !", "%", "?", "pip install"]
MARKUP = [
    *"<>/='\"{} \n\n😀",
    *("<script>", "</script>", "<script ", "<SCRIPT>", "<style>", "</style>", "<textarea>", "<!--", "-->", "---\n"),
    *("lang=ts", 'lang="x"', "type=module", "type='application/json'", "f(x)"),
]
SHELL = [
    *"'\"`\\()<>|&;#={} \n\té",
    *("$(", "$'", "\\x", "\\u", "<<E\n", "\nE\n", "sudo ", "env ", "-S ", "bash -c ", "eval ", "xargs ", "timeout "),
    *("git ", "-C ", "-u ", "-- ", "--a=", "A=b ", "npx ", "uv run ", "find -exec ", "push ", "- "),
]


def assert_in_place(text, pieces):
    """Every word of a piece of code is at its own line and column. A lone `_` stands in for what was left out."""
    lines = text.split("\n")
    for piece in pieces:
        for number, line in enumerate(piece.text.split("\n")):
            for word in re.finditer(r"[^\W_]+", line):
                assert lines[number][word.start() : word.end()] == word[0]


def test_a_page_s_code_keeps_its_place(chance):
    for _ in range(ROUNDS):
        path = chance.choice(("a.html", "a.vue", "a.svelte", "a.astro"))
        with naming(path, text := noise(chance, MARKUP, 20)):
            assert_in_place(text, code_in(path, text))


def test_a_cell_s_code_keeps_its_place_and_can_be_edited(chance):
    for _ in range(ROUNDS // 3):
        cells = [noise(chance, [*CODE, *MAGICS], 10) for _ in range(2)]
        layout = {"indent": chance.choice((None, 1, "\t")), "ensure_ascii": chance.random() < 0.5}
        with naming(text := notebook(*cells, as_one_string=chance.random() < 0.3, **layout)):
            read = notebook_of(text)
            assert [code for _, _, code in cells_in(read.unfolded)] == cells
            assert_in_place(read.unfolded, code_in("a.ipynb", read.unfolded))

            _, offset, code = next(cells_in(read.unfolded))
            start, end = sorted(chance.randint(0, len(code)) for _ in range(2))
            new = noise(chance, CODE, 3)
            span, written = read.edit_in_file(Lines(read.unfolded).span(offset + start, offset + end), new)
            before = text[: read.file_lines.offset(span.line, span.column)]
            after = text[read.file_lines.offset(span.end_line, span.end_column) :]
            edited = ["".join(cell["source"]) for cell in json.loads(before + written + after)["cells"]]
            assert edited == [code[:start] + new + code[end:], cells[1]]


def test_a_damaged_notebook_is_read_or_says_why_not(chance):
    whole = notebook("import os\nos.system(x)", ("markdown", "# Notes"), output="done")
    pieces = [*'[]{}:,"\\', "null", "1", "[]", "{}", "[1]", '"a"', "\\ud800", '"source": 1,', '"cells": [],']
    for _ in range(ROUNDS):
        with naming(text := mutated(chance, whole, pieces)):
            read = notebook_of(text)
            assert bool(read) != bool(why_unreadable(text))
            if read:
                assert_in_place(read.unfolded, code_in("a.ipynb", read.unfolded))


def test_a_line_belongs_to_one_statement_at_most(chance):
    for _ in range(ROUNDS):
        path = chance.choice(("a.py", "a.ts", "a.go", "a.rb", "a.sql", "a.yml", "a.md", "a.html", "a"))
        with naming(path, text := noise(chance, CODE, 30)):
            statements = statements_of(path, text)
            owned = [line for statement in statements.all for line in statement.lines]
            assert len(owned) == len(set(owned))
            for statement in statements.all:
                assert all(statements.at(line) is statement for line in statement.lines)
                assert all(statements.definition_of(statement))
            for number, line in enumerate(text.split("\n"), 1):
                assert len(statements.code_on(number)) == len(line)


def test_any_command_line_is_split(chance):
    for _ in range(ROUNDS):
        with naming(line := noise(chance, SHELL, 12)):
            written = written_commands(line)
            assert all(command in line for command in written)
            assert len(list(commands_in(line))) >= len(written)


def test_quoted_words_come_back_as_they_were(chance):
    for _ in range(ROUNDS // 2):
        words = ("tool", *(noise(chance, SHELL, 4) for _ in range(2)))
        line = shlex.join(words)
        with naming(line := chance.choice((line, f"a && {line} | b", f"sh -c {shlex.quote(line)}"))):
            assert words in [command.words for command in commands_in(line)]


@pytest.mark.parametrize("words", ["==", "=~", "== é ==", "== == ==", "== a"])
@pytest.mark.parametrize("separator", [" && ", "; ", "\n", "|"])
def test_an_argument_that_looks_like_an_operator_hides_no_command(words, separator):
    line = f"echo {words}{separator}git push"
    assert [command.words for command in commands_in(line)] == [("echo", *words.split()), ("git", "push")]
    assert written_commands(line) == [f"echo {words}", "git push"]


@pytest.mark.parametrize("first", ["echo >f $", "cat <f $ ", "echo x > $", "A=$"])
def test_a_lone_dollar_hides_no_command(first):
    assert ("git", "push") in [command.words for command in commands_in(f"{first}\ngit push")]


def test_a_fix_s_tokens_lose_no_code(chance):
    def joined(tokens):
        return "".join(token.gap + token.text for token in tokens)

    # Icon fonts and rare scripts have characters in the private areas, where the tokens' own marks are.
    pieces = [*CODE, "\ue000", "\uf8ff", "\U000f0000", "\U000f0005", "\U0010fffd"]
    for _ in range(ROUNDS):
        source, template = noise(chance, pieces, 12), noise(chance, [*pieces, "$A", "$$$A", "$B"], 8)
        start = chance.randrange(len(source))
        captures = CapturedParts(source, [(start, chance.randint(start + 1, len(source)))], {"A": [0]}, {})
        with naming(captures, template), suppress(Withheld):
            assert source.startswith(joined(plain_tokens(source)))
            assert source.startswith(joined(source_tokens((0, len(source)), captures, ())))
            assert all(token.part in (None, 0) for token in template_tokens(template, captures))
