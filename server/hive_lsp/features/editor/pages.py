"""Markdown pages that the editor opens."""

from collections.abc import Callable, Mapping, Sequence

from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.text.cards import Card, card_section, inert, inert_line
from hive_lsp.core.text.terminal import one_line, plural

_MOST_MATCHES = 1000
_LINE_LENGTH = 160


def briefing_page(
    subject: str, modules: Sequence[tuple[str, str, str]], anchored: Sequence[Card], others: Sequence[Card]
) -> str:
    """Each of `modules` is a heading, a text and a link."""
    parts = []
    for heading, cards in (("Lessons anchored here", anchored), ("Also in scope", others)):
        parts += [f"## {heading}", *map(card_section, cards)] if cards else []
    for heading, text, link in modules:
        parts += [f"## {inert_line(heading)}", inert(text), f"[Open the context](<{link}>)"]
    empty = "No lesson is about this yet. The code action “Capture a lesson” writes one."
    return "\n\n".join([f"# Briefing for {inert_line(subject)}", *(parts or [empty])]) + "\n"


def matches_summary(matches: Mapping[str, Sequence[Finding]], unjudged: Sequence[str]) -> str:
    total = sum(map(len, matches.values()))
    found = f"{plural(total, 'match', 'matches')} in {plural(len(matches), 'file')}" if total else "0 matches"
    return found + (f"; {plural(len(unjudged), 'file')} could not be judged" if unjudged else "")


def matches_page(
    memory_path: str,
    matches: Mapping[str, Sequence[Finding]],
    texts: Mapping[str, str],
    unjudged: Sequence[str],
    link: Callable[[str], str],
) -> str:
    parts = [
        f"# {matches_summary(matches, unjudged)}",
        f"The sensor of [{inert_line(memory_path)}](<{link(memory_path)}>).",
    ]
    left = _MOST_MATCHES
    for path, found in matches.items():
        if left <= 0:
            parts.append(f"Only the first {_MOST_MATCHES:,} are listed.")
            break
        lines = texts[path].split("\n")
        for number in dict.fromkeys(finding.line for finding in found[:left]):
            code = shorten(one_line(lines[number - 1][: _LINE_LENGTH * 4]), _LINE_LENGTH)
            parts.append(f"[{inert_line(path)}:{number}](<{link(path)}#L{number}>)\n\n    {code}")
        left -= len(found)
    return "\n\n".join([*parts, *(f"Not judged: {inert_line(path)}" for path in unjudged)]) + "\n"
