"""What is known of an agent stands in its record, and the rest of the program reads it from there."""

import re

import pytest

from hive_lsp.core.agents.registry import AGENTS, INSTRUCTION_FILES
from hive_lsp.core.engine.scope import is_scanned
from support.project import SOURCE_ROOT

SOURCES = {path: path.read_text("utf-8") for path in (SOURCE_ROOT / "server").rglob("*.py")}
# These two names are ordinary words as well.
SPELLINGS = {"cursor": r'\bCursor\b|["/]\.cursor|"cursor"|cursor\.AGENT', "continue": r'\.continue|"continue",\n'}


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_is_named_in_at_most_four_modules(name):
    spelling = re.compile(SPELLINGS.get(name, rf"(?i)(?<![a-z]){name}(?:rules)?(?![a-z])"))
    naming = [path.name for path, text in SOURCES.items() if spelling.search(text)]
    assert 1 <= len(naming) <= 4, naming


def test_no_instruction_file_is_scanned():
    rules = [agent.instructions.rules.file("src") for agent in AGENTS.values() if agent.instructions.rules]
    assert [path for path in (*INSTRUCTION_FILES, *rules) if is_scanned(f"app/{path}")] == []
    assert is_scanned("docs/rules.md") and is_scanned(".env")
