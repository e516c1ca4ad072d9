"""Every command explains itself, and a mistyped one says what to type instead."""

import argparse

import pytest

from hive_lsp.cli.parser import build_parser, command_names
from support.shown import invocations, parsed


def parsers(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in dict.fromkeys(action.choices.values()):
                yield from parsers(child)


@pytest.mark.parametrize("parser", list(parsers(build_parser(command_names()))), ids=lambda parser: parser.prog)
def test_the_help_has_an_example_that_parses_and_explains_each_option(parser):
    examples = parser.description.partition("\nexample")[2].partition(":\n")[2]
    assert f"  {parser.prog}" in parser.format_help().replace("| ", "  ") and parser.prog in examples
    assert all(parsed(words).run for words in invocations(examples))
    options = [action for action in parser._actions if not isinstance(action, argparse._SubParsersAction)]
    assert [action.dest for action in options if not action.help] == []


@pytest.mark.parametrize(
    ("typed", "said", "command"),
    [
        ("chek", "`chek` is not a command; did you mean `check`?", "hive-lsp"),
        ("memory serach x", "did you mean `search`?", "hive-lsp memory"),
        ("session begin", "`begin` is not a command; choose from end", "hive-lsp session"),
        ("check --stagd", "did you mean `--staged`?", "hive-lsp check"),
        ("memory list --tpye=gotcha", "did you mean `--type`?", "hive-lsp memory list"),
        ("bridges sync --olny claude", "did you mean `--only`?", "hive-lsp bridges sync"),
        ("check --format xml", "`xml` is not a value of --format; choose from text, concise, json", "hive-lsp check"),
        ("memory save --title Two words", "put quotes around", "hive-lsp memory save"),
        ("memory tried", "required: --what, --why-failed", "hive-lsp memory tried"),
    ],
)
def test_a_mistyped_command_gets_the_likely_word_and_an_example(project, typed, said, command):
    done = project.run(*typed.split())
    fault, example, more = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "") and said in fault
    assert example.startswith(f"  example: {command}") and more.endswith(f" {command} --help")
