"""What we write as YAML is text to every reader of it."""

import pytest
import yaml

from hive_lsp.core.memory.yaml_text import block_text


@pytest.mark.parametrize(
    "text", ["1e3", "1E-3", "0o7", "089", "-.5", "0x1f", "1_000", "12:30", "No", "oN", "null", "~"]
)
def test_text_that_some_reader_takes_for_a_number_or_a_boolean_is_quoted(text):
    assert block_text({"k": text}) == f"k: '{text}'\n"


def test_code_with_tabs_and_trailing_spaces_stays_a_block():
    fields = {"bad": ["if x { \n\treturn\n}"], "none": None, "é": "✓"}
    assert block_text(fields) == "bad:\n  - |-\n    if x { \n    \treturn\n    }\nnone: null\né: ✓\n"
    assert yaml.safe_load(block_text(fields)) == fields
