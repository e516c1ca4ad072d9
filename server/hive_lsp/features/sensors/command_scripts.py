"""Finds the scripts that a shell command executes."""

import posixpath
import re
import shlex
from collections.abc import Iterator

_RUNS_ITS_ARGUMENT = re.compile(
    r"(?:.*/)?(?:python[\d.]*|py|pytest|node|tsx|ts-node|deno|bun|(?:ba|z|da)?sh|ruby|perl|php|pwsh|jest|vitest|mocha)"
    r"(?:\.exe)?"
)


def scripts_of(command: str, folder: str = "") -> Iterator[str]:
    """The files that a command started in `folder` may execute. What it only reads, as grep does, is not among them."""
    for words in _simple_commands(command):
        if words[0] == "cd":
            folder = posixpath.join(folder, words[-1])
            continue
        runner = next((index for index, word in enumerate(words) if _RUNS_ITS_ARGUMENT.fullmatch(word)), len(words))
        arguments = words[runner + 1 :]
        module = arguments[1].replace(".", "/") + ".py" if arguments[:1] == ["-m"] and arguments[1:] else None
        script = next((word for word in arguments if "." in word and not word.startswith("-")), None)
        for word in filter(None, (words[0], module, script if not module or module == "pytest.py" else None)):
            yield posixpath.normpath(posixpath.join(folder, word.partition("::")[0]))


def _simple_commands(command: str) -> Iterator[list[str]]:
    for part in re.split(r"&&|\|\||[;|()\n]", command):
        try:
            words = shlex.split(part)
        except ValueError:
            words = part.split()
        if words := [word for word in words if not re.match(r"\w+=|!$", word)]:
            yield words
