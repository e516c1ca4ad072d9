"""What an editor or a word processor did to the front matter, where YAML says nothing or names another cause."""

import re

from hive_lsp.core.memory.model import Problem

_SLIPS = {
    r" *(?:[\xa0\u3000][ \xa0\u3000]*(?:\w+:|- )|(?:\w+:|-)[\xa0\u3000])": (
        "this line has a no-break space where YAML needs an ordinary one"
    ),
    r" +(?:pattern|absent|command): +[\u2018\u201c].+[\u2019\u201d] *$": (
        "curly quotes count as part of the value; write straight ones"
    ),
    r" +(?:pattern|absent): .*\ufffd": "save the file as UTF-8, or write \\uFFFD if you mean that character",
}


def slips_in(path: str, front: str, first_line: int) -> list[Problem]:
    lines = [(number, line) for number, line in enumerate(front.split("\n"), first_line) if not line.isascii()]
    return [Problem(path, n, message) for n, line in lines for slip, message in _SLIPS.items() if re.match(slip, line)]
