"""The code that a lesson's own words call right or wrong."""

import re

from hive_lsp.core.memory import fences, prose

# In "use A, not B" and "replace B with A", B is the mistake. A code span is taken whole, whatever words it holds.
_DISOWNED = re.compile(
    r"(`[^`\n]+`)|\b(?:not|never|no|don['’]t|instead of|rather than|over|without|avoid|unlike|drop|remove|replaces?)\b"
    r"(?:`[^`\n]+`|(?![;:,.]\s|\s(?:with|by|but|use)\s|\s[-–—]\s).)*",
    re.IGNORECASE,
)


def advised_blocks(body: str) -> list[str]:
    """The fenced code under "Instead"."""
    blocks = fences.fences_in(prose.instead_of(body))
    return [block.code for block in blocks if block.code.strip() and "bad" not in block.labels]


def advised_phrases(body: str) -> list[str]:
    """The code spans under "Instead", or its words where nothing in it is marked as code."""
    instead = prose.instead_of(body)
    advice = _DISOWNED.sub(lambda found: found[1] or "", fences.without_fences(instead)).strip()
    if prose.code_in(instead):
        return prose.code_in(advice)
    return [advice] if advice else []


def mistaken_code(body: str) -> list[str]:
    """The code under a label such as "Bad", and the fenced blocks that are marked `bad`."""
    marked = [block.code for block in fences.fences_in(body) if "bad" in block.labels]
    return list(dict.fromkeys([*prose.code_in(prose.bad_example_of(body)), *marked]))
