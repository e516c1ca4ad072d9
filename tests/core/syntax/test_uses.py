"""Each archive in uses/ holds a symbol, then its home file, then other files.

« stands before every identifier that refers to the symbol. No other word in any of the files may.
"""

import re
from pathlib import Path

import pytest

from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.definitions import resolve
from hive_lsp.core.syntax.sources import Sources
from hive_lsp.core.syntax.uses import identifier_at, refers_to

ARCHIVES = sorted((Path(__file__).parent / "uses").glob("*.txt"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_only_the_marked_identifiers_refer_to_the_symbol(archive):
    symbol, *rest = re.split(r"(?m)^-- (\S+)\n", archive.read_text(encoding="utf-8"))
    files = dict(zip(rest[::2], rest[1::2], strict=True))
    texts = {path: marked.replace("«", "") for path, marked in files.items()}
    home_path = rest[0]
    (target, *_) = resolve(home_path, texts[home_path], symbol)
    for path, marked in files.items():
        text = texts[path]
        lines = [list(line) for line in text.split("\n")]
        for number, line in enumerate(text.split("\n"), 1):
            for word in re.finditer(r"\w+", line):
                found = identifier_at(path, text, number, word.start() + 1)
                if found and refers_to(Sources.of(texts), path, found, home_path, target):
                    lines[number - 1][found.span.column - 1] = "«" + line[found.span.column - 1]
        assert ["".join(line) for line in lines] == marked.split("\n"), path


def test_columns_count_code_points():
    text = 'x = "😀😀"; größe(1)\n'
    assert identifier_at("a.py", text, 1, 14).span == Span(1, 11, 1, 16)
    assert identifier_at("a.py", text, 1, 16) is None


@pytest.mark.parametrize("position", [(0, 0), (1, 2), (1, 99), (99, 1)])
def test_keywords_and_positions_outside_the_text_are_no_identifier(position):
    assert identifier_at("a.py", "return\n", *position) is None
