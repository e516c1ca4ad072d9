"""Makes noise for the fuzz tests."""

import os
import re
from contextlib import contextmanager

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1000))
YAML_PIECES = [
    *"[]{}:,-?'\"#|>%`\t\r\n\\\x85\u2028\ufeff\x1b²٣😀",
    *(
        "&a ",
        "*a",
        "<<: ",
        "!!int ",
        "!x ",
        "!!binary ",
        "!!set ",
        "!!bool ",
        "---\n",
        "...\n",
        "\n  ",
        ": ",
        "- ",
        "~",
    ),
    *("null", "[]", "{}", "[[a]]", "{a: b}", "1e999", "-1", "0x_", "=", "9999-99-99", "0001-01-01T00:00:00+23:59", "_"),
]


@contextmanager
def naming(*case):
    try:
        yield
    except BaseException as error:
        error.add_note(f"the case: {case!r}")
        raise


def noise(chance, pieces, most):
    return "".join(chance.choices(pieces, k=chance.randint(1, most)))


def mutated(chance, text, pieces):
    tokens = re.findall(r"(?s)(?<=: )[^\n{\[]+(?=\n)|\w+|.", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.choice((0, 1, 1, 3))] = [chance.choice(chance.choice((pieces, pieces, tokens)))]
    return "".join(tokens)
