"""Reads `Hive-Ignore: <slug>: <reason>`, with which a commit's message waives a change sensor."""

import re
from collections.abc import Iterable

from hive_lsp.core.memory.spelling import folded

# The commit hook runs before there is a message, and takes the same words from this variable.
WAIVER_VARIABLE = "HIVE_LSP_IGNORE"
# As in git, a trailer goes on over indented lines.
_TRAILER = r"(?im)^Hive-Ignore:(.*(?:\n[ \t]+\S.*)*)"


def waivers_in(messages: str) -> dict[str, str]:
    """The reason of each trailer, by the lesson's name in lower case."""
    return by_lesson(re.findall(_TRAILER, messages))


def by_lesson(waivers: Iterable[str]) -> dict[str, str]:
    """Each is `<slug>: <reason>`. One without a reason waives nothing."""
    parts = (waiver.partition(":") for waiver in waivers)
    return {folded(name.strip()): " ".join(reason.split()) for name, _, reason in parts if re.search(r"\w", reason)}
