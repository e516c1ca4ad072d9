"""The commands that a help text or a document shows."""

import re
import shlex

from hive_lsp.cli.parser import build_parser, command_names


def invocations(script):
    """The arguments of each call of hive-lsp in some lines of shell."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = list(lexer)
        ends = [at for at, word in enumerate(words) if re.fullmatch(r"[();<>|&]+", word)]
        for start, end in zip([-1, *ends], [*ends, len(words)], strict=True):
            if words[start + 1 : start + 2] == ["hive-lsp"]:
                yield words[start + 2 : end]


def parsed(words):
    """Raises SystemExit where the program would not accept them."""
    return build_parser(command_names()).parse_args(words)
