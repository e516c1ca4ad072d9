"""Hover cards, in Markdown."""

import re

from hive_lsp.engine.report import Finding

_STATES = {
    "block": "refuses the commit",
    "warn": "warning",
    "review": "worth a look",
    "existing": "already committed, so it blocks nothing",
}


def inert(markdown: str) -> str:
    """A memory's Markdown with no link, image or HTML left in it. Code stays as it is."""
    pieces = re.split(r"(?ms)(^```[\w+-]*\n.*?^```$|(?<![`\\])`[^`\n]+`(?!`))", markdown)
    return "".join(
        piece if index % 2 else re.sub(r"[\\\[\]<>`~]", r"\\\g<0>", piece) for index, piece in enumerate(pieces)
    )


def finding_card(finding: Finding, link: str) -> str:
    rule = finding.rule
    state = _STATES[finding.state if finding.state == "existing" else finding.severity]
    parts = [
        f"**{inert(rule.title)}** · {rule.type} · {state}",
        inert(rule.reason),
        rule.instead and f"**Instead:**\n{inert(rule.instead)}",
        f"[Open the lesson](<{link}>)",
    ]
    return "\n\n".join(filter(None, parts))
