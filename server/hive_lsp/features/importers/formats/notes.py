"""The rules in Markdown notes: instruction files, a changelog's breaking changes, a post-mortem."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from hive_lsp.core.agents.registry import INSTRUCTION_FILES, RULE_FOLDERS, WITH_HOOKS
from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Anchor
from hive_lsp.features.importers.formats import markdown
from hive_lsp.features.importers.formats.instructions import as_title, instruction_in
from hive_lsp.features.importers.formats.markdown import Block, Chapter
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import (
    Draft,
    Harvest,
    InputFile,
    Malformed,
    Note,
    digest_of_words,
    lesson,
)

_USUAL_NAMES = "|".join(map(re.escape, ("MEMORY.md", *INSTRUCTION_FILES)))
USUAL_FILE = re.compile(rf"(?i)(?:^|/)(?:{_USUAL_NAMES}|(?:{'|'.join(map(re.escape, RULE_FOLDERS))})/.*\.mdc?)$")
# In a subfolder, these apply to that folder.
_NESTING = {agent.instructions.create.lower() for agent in WITH_HOOKS.values() if agent.instructions.create}
# What `bridges sync` wrote came from the memories, and must not come back as new ones.
_GENERATED = re.compile(
    r"(?is)<!--\s*(hive-lsp|haive|hivelore)\b[^>]*?\b(?:start|begin)\b.*?<!--\s*\1\b[^>]*?\bend\b.*?>"
)
_CHANGELOG = re.compile(r"(?i)change ?log|changes|history|news|release[-_ ]notes")
_BREAKING = re.compile(
    r"(?i)(?<!non-)(?<!non )(?<!no )\bbreaking\b|\bincompatib|^major changes$|^removed\b|^removals\b"
)
_BREAKING_MARK = re.compile(r"(?i)\W*(?:breaking(?: changes?)?|\w+(?:\([^()]*\))?!)[*_\])]*(?::|\s-|(?<=[*\])]))[*_ ]*")
_POST_MORTEM = re.compile(r"(?i)post-? ?mortem|incident|outage")
_CAUSE = re.compile(r"(?i)\W*(?:\d\W+)?(?:root[- ])?causes?\b|what went wrong")
_REMEDY = re.compile(r"(?i)\W*(?:\d\W+)?(?:resolution|remediation|(?:the )?fix|prevention|corrective)")
_STORY = re.compile(r"(?i)\W*(?:\d\W+)?(?:timeline|chronology|impact|what went well|where we got lucky)")
_FORBIDDING = re.compile(r"(?i)\b(?:never|don'?ts?|do not|must not|should not|avoid|forbidden|anti-?patterns?)\b|❌")
_REQUIRING = re.compile(r"(?i)\b(?:always|must|should|shall)\b|^do:?$")
_RULE_HEADING = re.compile(r"(?i)\b(?:rules|conventions|gotchas|pitfalls|lessons|learnings|invariants|takeaways)\b")
_APPROVING = ("✅", "✔", "✓", "👍")
_BAD_COLUMN = re.compile(r"(?i)^\W*(?:don'?t|do not|never|avoid|bad|wrong|instead of|forbidden)\b|❌")
_GOOD_COLUMN = re.compile(r"(?i)^\W*(?:do|use|prefer(?:red)?|good|right|correct|instead)\b|✅")
_LONGEST = 1500


def read_notes(documents: Sequence[InputFile], codebase: Codebase) -> Harvest:
    drafts: list[Draft] = []
    skipped: list[Note] = []
    for document in documents:
        sections = markdown.sections_of(own_text(document))
        title = next((section.heading for section in sections if section.heading), "")
        if _CHANGELOG.fullmatch(posixpath.basename(document.name).partition(".")[0]) or title.lower() == "changelog":
            drafts += _breaking_changes(document, sections, codebase, skipped)
            continue
        if incident := _POST_MORTEM.search(f"{document.name} {title}") and _incident(document, sections, codebase):
            drafts.append(incident)
        story = [s for s in sections if incident and any(map(_STORY.match, s.headings[1:]))]
        skipped += [Note(f"{document.name}:{b.line}", "tells what happened") for s in story for b in s.blocks]
        drafts += _rules(document, [section for section in sections if section not in story], codebase, skipped)
    return Harvest(drafts, skipped)


def own_text(document: InputFile) -> str:
    """What people wrote for others to read, each line where it was."""
    return _GENERATED.sub(lambda block: "\n" * block[0].count("\n"), markdown.split_front(document)[1])


def scope_of(document: InputFile, codebase: Codebase) -> tuple[str, ...]:
    """The files that an agent applies these instructions to."""
    try:
        front = markdown.front_of(document)
    except Malformed:
        # Some agents write `globs: *.ts`, which is no YAML.
        front = dict(re.findall(r"(?m)^(globs): *(.*)", markdown.split_front(document)[0]))
    listed = front.get("paths") or front.get("globs") or front.get("applyto") or []
    globs = re.split(r",(?![^{}]*\})", listed) if isinstance(listed, str) else [str(glob) for glob in listed]
    anywhere = [f"**/{glob}" if glob.startswith("*.") else glob for glob in map(str.strip, globs)]
    folder = posixpath.dirname(document.name)
    is_nested = folder and posixpath.basename(document.name).lower() in _NESTING and "/." not in f"/{folder}"
    named = entries("", anywhere) or ((folder,) if is_nested else ())
    return tuple(entry for entry in named if entry not in ("", "**", "**/*") and codebase.has(entry))


def _rules(document: InputFile, sections: list[Chapter], codebase: Codebase, skipped: list[Note]) -> Iterator[Draft]:
    scope = scope_of(document, codebase)
    is_memory_file = posixpath.basename(document.name).lower() == "memory.md"
    for section in sections:
        lead = section.heading
        blocks = [part for block in section.blocks for part in (_rows(block) if block.kind == "table" else [block])]
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.kind == "code":
                continue
            place = f"{document.name}:{block.line}"
            if block.kind == "text":
                last = "".join(markdown.sentences(block.text)[-1:])
                introduces = last.endswith(":") and following is not None and following.kind == "item"
                lead = last if introduces else section.heading
                if introduces and instruction_in(block.text, firm=False) in (None, last):
                    continue
            if block.kind == "row" or block.text.startswith(_APPROVING):
                # It says by itself whether to do or to avoid.
                own_lead = ""
            else:
                own_lead = lead if block.kind == "item" else ""
            is_listed = block.kind == "item" and (is_memory_file or bool(_RULE_HEADING.search(section.heading)))
            firm = block.kind == "row" or (block.kind == "text" and not USUAL_FILE.search(document.name))
            if not (title := _rule_in(block, own_lead, is_listed, firm=firm)):
                skipped.append(Note(place, "gives no instruction"))
                continue
            example = following.text if following and following.kind == "code" else ""
            anchor = codebase.anchor_of(block.text, posixpath.dirname(document.name))
            memory = lesson(
                title,
                own_lead if own_lead.endswith(":") else "",
                prose.shorten(block.text, _LONGEST),
                example if len(example) <= _LONGEST else "",
                f"From `{document.name}`" + (f", under “{section.heading}”." if section.heading else "."),
                type="convention",
                anchor=anchor if anchor.paths else Anchor(scope),
            )
            yield Draft(digest_of_words(block.text), place, memory)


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


def _rule_in(block: Block, lead: str, is_listed: bool, *, firm: bool) -> str | None:
    """The rule as one sentence. Under "Never:", an item says the opposite of what is meant."""
    first = next(iter(markdown.sentences(block.text)), "")
    own = instruction_in(block.text, firm=firm)
    is_only_link = re.fullmatch(r"\[[^\]]*\]\([^()]*\)", block.text)
    if not first or is_only_link:
        return None
    lead = lead.replace("’", "'")
    is_mixed = re.search(r"(?i)\bdo'?s\b|\bdo (?:and|&|/)|\balways\b", lead)
    if _FORBIDDING.search(lead) and not is_mixed and not _FORBIDDING.search(first.replace("’", "'")):
        return f"{lead.rstrip(':')}: {first.rstrip('.:')}"
    if first.startswith("❌") and not _FORBIDDING.search(first[1:]):
        return f"Avoid: {first[1:].strip().rstrip('.:')}"
    if first.startswith("✅") and not own:
        return f"Do: {first[1:].strip().rstrip('.:')}"
    if own:
        return as_title(own if own == first or len(own.split()) > 5 else f"{first.rstrip('.:')}: {own}")
    if _REQUIRING.search(lead) and lead.endswith(":"):
        return f"{lead} {first.rstrip('.:')}" if len(lead) <= 60 else as_title(first)
    return as_title(first) if (is_listed or _REQUIRING.search(lead)) and len(block.text.split()) >= 4 else None


def _breaking_changes(
    document: InputFile, sections: list[Chapter], codebase: Codebase, skipped: list[Note]
) -> Iterator[Draft]:
    for section in sections:
        version = next((found[0] for h in section.headings[::-1] if (found := re.search(r"\d+\.\d[\w.-]*", h))), "")
        for block in section.blocks:
            mark = _BREAKING_MARK.match(block.text)
            # Changesets starts each entry with its commit.
            text = re.sub(r"^[0-9a-f]{7,40}: ", "", block.text[mark.end() :] if mark else block.text)
            first = next(iter(markdown.sentences(text)), "") if block.kind in ("item", "text") else ""
            if not first or not (mark or "BREAKING" in text or any(map(_BREAKING.search, section.headings[-2:]))):
                skipped.append(Note(f"{document.name}:{block.line}", "not a breaking change"))
                continue
            is_removal = section.heading.lower().startswith("remov") and not re.search(r"(?i)remov|drop", first)
            memory = lesson(
                f"Removed: {as_title(first)}" if is_removal else as_title(first),
                prose.shorten(text, _LONGEST),
                f"A breaking change{version and f' in {version}'}, from `{document.name}`.",
                # A gotcha would flag the code in its title, and that is as often the new name as the old.
                type="decision",
                tags=("breaking-change",),
                anchor=codebase.anchor_of(text),
            )
            yield Draft(digest_of_words(block.text), f"{document.name}:{block.line}", memory)


def _incident(document: InputFile, sections: list[Chapter], codebase: Codebase) -> Draft | None:
    def under(name: re.Pattern[str]) -> str:
        found = [section.text for section in sections if any(map(name.match, section.headings)) and section.text]
        return prose.shorten("\n\n".join(found), _LONGEST)

    cause, remedy = under(_CAUSE), under(_REMEDY)
    if not cause:
        return None
    title = next(section.heading for section in sections if section.heading)
    memory = lesson(
        title,
        f"## Why it failed\n\n{cause}",
        remedy and f"## What to do\n\n{remedy}",
        f"## Record\n\n`{document.name}`",
        anchor=codebase.anchor_of(f"{cause}\n\n{remedy}", posixpath.dirname(document.name)),
    )
    return Draft(digest_of_words(f"{posixpath.basename(document.name)} {title}"), document.name, memory)
