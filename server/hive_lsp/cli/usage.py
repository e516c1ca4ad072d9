"""What a mistyped command line is told: the fault, the likely word, and an example."""

import argparse
import re
from collections.abc import Iterable
from difflib import get_close_matches

_CHOICE = re.compile(r"argument (\S+): invalid choice: '(.*)' \(choose from (.*)\)", re.DOTALL)
_UNKNOWN = "unrecognized arguments: "


def usage_error(parser: argparse.ArgumentParser, message: str) -> str:
    if choice := _CHOICE.fullmatch(message):
        name, typed, choices = choice[1], choice[2], choice[3].replace("'", "").split(", ")
        what = "a command" if name == "COMMAND" else f"a value of {name}"
        message = f"`{typed}` is not {what}{_guess(typed, choices) or '; choose from ' + ', '.join(choices)}"
    elif message.startswith(_UNKNOWN):
        typed = message.removeprefix(_UNKNOWN).partition(" ")[0].partition("=")[0]
        options = [
            word for action in parser._actions if action.help != argparse.SUPPRESS for word in action.option_strings
        ]
        message += _guess(typed, options) if typed.startswith("-") else "; put quotes around a value with spaces"
    example = re.search(r"(?m)^examples?:\n +(.*)", parser.description or "")
    advice = [f"  example: {example[1]}"] if example else []
    return "\n".join([f"{parser.prog}: {message}", *advice, f"  more:    {parser.prog} --help"])


def _guess(typed: str, known: Iterable[str]) -> str:
    near = get_close_matches(typed.lower(), list(known), n=1, cutoff=0.7)
    return f"; did you mean `{near[0]}`?" if near else ""
