"""Cuts a section of a note into the items that may each lay down a rule, and puts that rule in one sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hive_lsp.features.importers.formats import markdown
from hive_lsp.features.importers.formats.instructions import as_title, instruction_in
from hive_lsp.features.importers.formats.markdown import Block, Chapter

_FORBIDDING = re.compile(r"(?i)\b(?:never|don'?ts?|do not|must not|should not|avoid|forbidden|anti-?patterns?)\b|❌")
# A lead-in that each item completes, as "Never:" and "Things to avoid" do, and not one that is a rule itself.
_FORBIDDING_LEAD = re.compile(
    r"(?i)(?:\b(?:never|don'?ts?|do not|must not|should not|avoid|forbidden|banned|anti-?patterns?)"
    r"(?: (?:do|use|these|this|the following|\w+ns|list))*|^❌.*)\W*$"
)
_MIXED_LEAD = re.compile(r"(?i)\bdo'?s\b|\bdo (?:and|&|/)|\balways\b")
_REQUIRING_LEAD = re.compile(r"(?i)(?:\b(?:always|must|should|shall)|^do):?$")
_APPROVING = ("✅", "✔", "✓", "👍")
_BAD_COLUMN = re.compile(r"(?i)^\W*(?:don'?t|do not|never|avoid|bad|wrong|instead of|forbidden)\b|❌")
_GOOD_COLUMN = re.compile(r"(?i)^\W*(?:do|use|prefer(?:red)?|good|right|correct|instead)\b|✅")
_LONGEST_LABEL = 5  # words before a rule that name its subject, as in "**Money.** Never use floats."
_LONGEST_LEAD = 60


class NoteItem(NamedTuple):
    block: Block
    lead: str  # the heading or the sentence that introduces its list
    example: str  # the code block below it
    must_be_firm: bool  # it is prose, in which a mild wording is an opinion

    @property
    def is_forbidden(self) -> bool:
        """Under "Never:", an item says the opposite of what is meant."""
        lead = self.lead.replace("’", "'")
        says_so_itself = _FORBIDDING.search(_first_sentence(self.block).replace("’", "'"))
        return bool(_FORBIDDING_LEAD.search(lead) and not _MIXED_LEAD.search(lead) and not says_so_itself)


def items_of(section: Chapter, *, is_a_rule_file: bool) -> Iterator[NoteItem]:
    lead = section.heading
    blocks = [part for block in section.blocks for part in (_rows(block) if block.kind == "table" else [block])]
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "code":
            continue
        if block.kind == "text":
            last = "".join(markdown.sentences(block.text)[-1:])
            introduces = last.endswith(":") and following is not None and following.kind == "item"
            lead = last if introduces else section.heading
            if introduces and instruction_in(block.text, firm=False) in (None, last):
                continue
        # A row and a ticked item say by themselves whether to do or to avoid.
        follows_the_lead = block.kind == "item" and not block.text.startswith(_APPROVING)
        yield NoteItem(
            block,
            lead if follows_the_lead else "",
            following.text if following and following.kind == "code" else "",
            must_be_firm=block.kind == "row" or (block.kind == "text" and not is_a_rule_file),
        )


def rule_in(item: NoteItem, *, is_listed: bool) -> str | None:
    """The rule as one sentence, or None if the item gives none."""
    block, lead, first = item.block, item.lead.replace("’", "'"), _first_sentence(item.block)
    if not first or re.fullmatch(r"\[[^\]]*\]\([^()]*\)", block.text):
        return None
    own = instruction_in(block.text, firm=item.must_be_firm)
    if item.is_forbidden:
        return f"{lead.rstrip(':')}: {first.rstrip('.:')}"
    if first.startswith("❌") and not _FORBIDDING.search(first[1:]):
        return f"Avoid: {first[1:].strip().rstrip('.:')}"
    if first.startswith("✅") and not own:
        return f"Do: {first[1:].strip().rstrip('.:')}"
    if own == first:
        return as_title(own)
    is_a_label = len(first.split()) <= _LONGEST_LABEL and re.search(r"[^\W\d]", first)
    if own and is_a_label and own == markdown.sentences(block.text)[1]:
        return as_title(f"{first.rstrip('.:')}: {own}")
    # Deeper in a description, only a firm sentence is a rule.
    if firm := instruction_in(block.text, firm=True):
        return as_title(firm)
    if _REQUIRING_LEAD.search(lead):
        return f"{lead} {first.rstrip('.:')}" if lead.endswith(":") and len(lead) <= _LONGEST_LEAD else as_title(first)
    return as_title(first) if is_listed and block.kind == "item" and len(block.text.split()) >= 4 else None


def _first_sentence(block: Block) -> str:
    return next(iter(markdown.sentences(block.text)), "")


def _rows(table: Block) -> Iterator[Block]:
    """Each row as a sentence. Under "Don't" and "Do", its cells are the mistake and the remedy."""
    head, _, *rows = (re.split(r"(?<!\\)\|", line.strip().strip("|")) for line in table.text.split("\n"))
    names = [markdown.plain(name).replace("’", "'") for name in head]
    bad = next((at for at, name in enumerate(names) if _BAD_COLUMN.search(name)), None)
    good = next((at for at, name in enumerate(names) if at != bad and _GOOD_COLUMN.search(name)), None)
    for line, row in enumerate(rows, start=table.line + 2):
        cells = dict(enumerate(cell.strip() for cell in row))
        if bad is not None and (mistake := cells.pop(bad, "")):
            remedy = cells.pop(good, "") if good is not None else ""
            opening = f"Avoid: {mistake.rstrip('.')}{remedy and f'; instead: {remedy}'}"
            yield Block("row", "\n\n".join(filter(None, [opening, *cells.values()])), line)
        else:
            yield Block("row", ": ".join(filter(None, cells.values())), line)
