"""The rules in Markdown notes: instruction files, a changelog's breaking changes, a post-mortem."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from hive_lsp.core.agents.registry import INSTRUCTION_FILES, RULE_FOLDERS, WITH_HOOKS
from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Anchor
from hive_lsp.features.importers.formats import markdown
from hive_lsp.features.importers.formats.ban_sensors import sensor_for
from hive_lsp.features.importers.formats.bans import ban_in, without_advice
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
from hive_lsp.features.importers.formats.not_lessons import is_a_story, why_no_rule, why_not_kept
from hive_lsp.features.importers.formats.note_items import items_of, rule_in

_USUAL_NAMES = "|".join(map(re.escape, ("MEMORY.md", *INSTRUCTION_FILES)))
_RULE_FOLDERS = "|".join(map(re.escape, RULE_FOLDERS))
# Below the root the case counts, because a manual's page about agents is often `agent.md`.
USUAL_FILE = re.compile(rf"^(?i:{_USUAL_NAMES})$|(?:^|/)(?:{_USUAL_NAMES}|(?:{_RULE_FOLDERS})/.*\.mdc?)$")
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
_LESSON_HEADING = re.compile(r"(?i)\b(?:gotchas|pitfalls|traps|lessons|learnings|invariants|takeaways)\b")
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
    front = _loose_front_of(document)
    listed = front.get("paths") or front.get("globs") or front.get("applyto") or []
    globs = re.split(r",(?![^{}]*\})", listed) if isinstance(listed, str) else [str(glob) for glob in listed]
    anywhere = [f"**/{glob}" if glob.startswith("*.") else glob for glob in map(str.strip, globs) if glob]
    folder = posixpath.dirname(document.name)
    is_nested = folder and posixpath.basename(document.name).lower() in _NESTING and "/." not in f"/{folder}"
    named = entries("", anywhere) or ((folder,) if is_nested else ())
    return tuple(entry for entry in named if entry not in ("", "**", "**/*") and codebase.has(entry))


def _loose_front_of(document: InputFile) -> dict[str, Any]:
    """Some agents read a rule file's front matter line by line, so people write `globs: *.ts`, which is no YAML."""
    try:
        return markdown.front_of(document)
    except Malformed:
        entries = re.findall(r"(?m)^(\w+) *:(.*(?:\n[ \t]*- .*)*)", markdown.split_front(document)[0])
    # Whatever form a list has, it becomes its items with commas between them.
    return {
        key.lower(): re.sub(r"""^\s*\[|\]\s*$|["']""", "", re.sub(r"\n\s*- ", ",", value)) for key, value in entries
    }


def _rules(document: InputFile, sections: list[Chapter], codebase: Codebase, skipped: list[Note]) -> Iterator[Draft]:
    scope, folder = scope_of(document, codebase), posixpath.dirname(document.name)
    for section in sections:
        for item in items_of(section, is_a_rule_file=bool(USUAL_FILE.search(document.name))):
            block, place = item.block, f"{document.name}:{item.block.line}"
            title = rule_in(item, is_listed=_lists_lessons(document, section))
            ban = ban_in(f"{item.lead} {block.text}" if item.is_forbidden else block.text)
            guess = ban and sensor_for(ban, scope, folder, codebase)
            # A prohibition of named code is a lesson wherever it stands.
            reason = why_no_rule(block) or (
                None if guess and not is_a_story(block) else _why_not(title, block, section)
            )
            if reason:
                skipped.append(Note(place, reason))
                continue
            anchor = codebase.anchor_of(without_advice(block.text), folder)
            advised = ", ".join(f"`{code}`" for code in ban.advised) if ban and guess else ""
            memory = lesson(
                as_title(ban.sentence) if ban and guess and not item.is_forbidden else title or block.text,
                item.lead if item.lead.endswith(":") else "",
                prose.shorten(block.text, _LONGEST),
                item.example if len(item.example) <= _LONGEST else "",
                f"From `{document.name}`" + (f", under “{section.heading}”." if section.heading else "."),
                advised and f"**Instead, use:** {advised}",
                type="convention",
                anchor=anchor if anchor.paths else Anchor(scope),
                sensor=guess.sensor if guess else None,
            )
            yield Draft(digest_of_words(block.text), place, memory, guess.most_matches if guess else None)


def _lists_lessons(document: InputFile, section: Chapter) -> bool:
    """Whether each item there is a lesson, even if it only states a fact."""
    return posixpath.basename(document.name).lower() == "memory.md" or bool(_LESSON_HEADING.search(section.heading))


def _why_not(title: str | None, block: Block, section: Chapter) -> str | None:
    if not title:
        return "gives no instruction"
    is_firm = (
        instruction_in(title, firm=True)
        or title.startswith(("Avoid:", "Do:"))
        or _LESSON_HEADING.search(section.heading)
    )
    return why_not_kept(title, block, section, is_firm=bool(is_firm))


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
