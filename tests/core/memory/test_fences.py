"""Fenced code in a lesson's body is written and read back whole."""

import pytest

from hive_lsp.core.memory import fences, prose, stated_code
from hive_lsp.core.text.cards import inert

HOLDS_A_FENCE = 'doc = """\n```sh\n# Title\n**Why:** no\n```\n~~~\n"""'


def test_an_example_that_holds_a_fence_is_read_back_whole():
    block = fences.fenced(HOLDS_A_FENCE, "python")
    body = f"**Bad:**\n\n{block}\n\n**Instead, use:**\n\n{block}\n\n# The title\n\n**Why:** it breaks"
    assert stated_code.mistaken_code(body) == stated_code.advised_blocks(body) == [HOLDS_A_FENCE]
    assert (prose.title_of(body), prose.reason_of(body)) == ("The title", "it breaks")
    assert inert(block) == block


@pytest.mark.parametrize(
    ("markdown", "code"),
    [
        ("~~~\n```\n~~~", ["```"]),
        ("1. Step\n\n   ```\n   a\n     b\n   ```", ["a\n  b"]),
        ("- ```\n  a\n  ```", ["a"]),
        ("<details>\n```\na\n```", ["a"]),
        ("      ```\n      a\n      ```", ["a"]),
        ("```\r\na\r\n```\r\n", ["a"]),
        ("```\nnever closed", ["never closed"]),
        ("```a span``` in a line", []),
        ("> ```\n> quoted\n> ```", []),
    ],
)
def test_what_counts_as_a_block(markdown, code):
    assert [fence.code for fence in fences.fences_in(markdown)] == code


@pytest.mark.parametrize(
    ("markdown", "mark"), [("~~~~\na\n~~~", "~~~~"), ("```", "```"), ("```\na\n", "```"), ("```\n```", ""), ("a", "")]
)
def test_the_mark_that_an_open_block_lacks(markdown, mark):
    assert fences.missing_mark(markdown) == mark
