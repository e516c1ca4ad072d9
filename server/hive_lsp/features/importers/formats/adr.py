"""Architecture decision records, in the MADR and Nygard styles."""

import posixpath
import re
from collections.abc import Sequence

from hive_lsp.core.memory.dates import parse_date
from hive_lsp.features.importers.formats import asciidoc, markdown
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import Draft, Harvest, InputFile, Malformed, Note, lesson, refuse

USUAL_FOLDER = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions|(?:architecture-)?decision-records|architecture-decisions)/")
_NOT_A_RECORD = re.compile(r"(?i)(?:readme|index|_index|toc|(?:\d+[-_])?(?:m?adr[-_])?template(?:-\w+)*)\.\w+")
_NUMBERING = re.compile(r"(?i)(?:adr[- ]?\d+\s*[.:–—-]?|\d+\s*[.:–—-]|\d{3,4})\s+")
_NUMBERED = re.compile(r"(?i)^(?:adr[-_]?)?\d+[-_ ]")
# In other languages too, so that a status we cannot read is `proposed` and not taken for none.
_STATUS = "(?:status|statut|estado|stato|state)"
_DECISION = re.compile(r"(?i)(?:the )?(?:d[eé]cisi[oó]ns?(?! drivers?| makers?)|outcome|proposal|solution)\b")
_CONTEXT = re.compile(r"(?i)context|problem|background")
_CONSEQUENCES = re.compile(r"(?i)(?:positive |negative )?consequences")
# The first of these words in a status decides. adr-tools spells it "superceded"; "supersedes" marks the live record.
_STATUS_WORD = re.compile(
    r"(?i)\b(?:(?P<validated>part(?:ly|ially) (?:super[sc]eded|deprecated|replaced)|super[sc]eded in part"
    r"|accepted|approved|adopted|decided|implemented|active|done|super[sc]edes|amend(?:s|ed))"
    r"|(?P<superseded>super[sc]eded|replaced by)|(?P<deprecated>deprecated|obsolete|retired)"
    r"|(?P<rejected>rejected|declined|withdrawn|abandoned|not (?:accepted|approved))"
    r"|(?P<proposed>proposed|pending|draft|provisional|not yet|under review|in review))\b"
)
# A tool adds a line such as "Superseded by 7" below the word "Accepted", which it leaves as it was.
_RETIRING_LINE = re.compile(r"(?i)\W*(?:(?:super[sc]eded|replaced) by\b|(?:super[sc]eded|deprecated)\W*(?:$|on\b|\d))")


def read_records(documents: Sequence[InputFile], codebase: Codebase) -> Harvest:
    drafts, skipped, faults = [], [], []
    for document in documents:
        if _NOT_A_RECORD.fullmatch(posixpath.basename(_name_of(document))):
            skipped.append(Note(document.name, "an index or a template"))
            continue
        try:
            draft = _record(document, codebase)
        except Malformed as error:
            faults.append(str(error))
            continue
        if draft:
            drafts.append(draft)
        else:
            skipped.append(Note(document.name, "no title, or no section named Decision"))
    refuse(faults)
    if not drafts:
        raise Malformed(f"no decision record in {documents[0].name}: one has a `# Title` and a `## Decision` section")
    return Harvest(drafts, skipped)


def _name_of(document: InputFile) -> str:
    """A record with pictures is often `0007-queues/README.md`."""
    folder, name = posixpath.split(document.name)
    is_own_folder = _NUMBERED.match(posixpath.basename(folder)) and not USUAL_FOLDER.search(f"{_unnumbered(folder)}/")
    return f"{folder}.md" if is_own_folder and re.match(r"(?i)readme\.|_?index\.", name) else document.name


def _unnumbered(folder: str) -> str:
    return _NUMBERED.sub("", posixpath.basename(folder))


def _record(document: InputFile, codebase: Codebase) -> Draft | None:
    front = markdown.front_of(document)
    text = markdown.split_front(document)[1]
    if document.name.lower().endswith(asciidoc.EXTENSIONS):
        text = asciidoc.as_markdown(text)
    if document.name.lower().endswith(".rst"):
        text = markdown.from_rst(text)
    # Markdown reads an underlined `7. Use SQS` as a list.
    text = re.sub(r"(?m)^(\d+\. .+)\n={3,}[ \t]*$", r"# \1\n", text)
    sections = markdown.sections_of(text)
    first = next((section.heading for section in sections if section.heading), "")
    has_title = not any(pattern.fullmatch(first) for pattern in (_DECISION, _CONTEXT, re.compile("(?i)status")))
    title = str(front.get("title") or (first if has_title else ""))
    # The title is no section's name, whatever words it holds.
    parts = [s._replace(headings=s.headings[has_title and s.headings[:1] == (first,) :]) for s in sections]
    consequences = _text_under(parts, _CONSEQUENCES)
    decision = _text_under([part for part in parts if not any(map(_CONSEQUENCES.match, part.headings))], _DECISION)
    context = _text_under(parts, _CONTEXT)
    is_numbered = _NUMBERED.match(posixpath.basename(_name_of(document)))
    stated = _field(_STATUS, front, parts)
    if not title or not (decision or (is_numbered and (stated or context))):
        return None
    status = _status_in(stated)
    # Without a section that we know as the decision, it stands in one of the others.
    known = (_CONTEXT, _CONSEQUENCES, re.compile(f"(?i){_STATUS}"))
    rest = [part for part in parts if part.text and not any(name.match(h) for name in known for h in part.headings)]
    others = "\n\n".join(f"### {part.heading}\n\n{part.text}" if part.heading else part.text for part in rest)
    numbering = _NUMBERING.match(title)
    memory = lesson(
        title[numbering.end() if numbering else 0 :],
        decision or others,
        context and f"## Context\n\n{context}",
        consequences and f"## Consequences\n\n{consequences}",
        f"## Record\n\n`{document.name}`" + (f" ({'; '.join(stated.splitlines())})" if stated else ""),
        type="decision",
        status="deprecated" if status == "superseded" else status,
        tags=("superseded",) if status == "superseded" else (),
        anchor=codebase.anchor_of(f"{title}\n{decision}\n\n{text}", posixpath.dirname(document.name)),
        created_at=parse_date(_field("date", front, parts)),
    )
    return Draft(_key(_name_of(document)), document.name, memory)


def _status_in(stated: str) -> str:
    """The status that a record's own word gives it. The prose below that word has no say."""
    first, *later = stated.splitlines() or ["accepted"]
    # "Proposed → Accepted" and "Accepted, superseded by 7" tell a history, whose end counts.
    own, *rest = re.split(r"[,;(]|\.\s|\s[-–—]\s", re.split(r"→|->|=>", first)[-1].strip(" ("))
    retiring = next((line for line in (*rest, *later) if _RETIRING_LINE.match(line)), None)
    word = _STATUS_WORD.search(retiring or own)
    return (word and word.lastgroup) or "proposed"


def _key(name: str) -> str:
    """Moving the folder of records changes nothing, but two services may both have `0001-use-postgres.md`."""
    owner = re.split(r"(?i)(?:^|/)(?:docs?|documentation|architecture|adrs?|decisions)/", name)
    return posixpath.join(owner[0] if len(owner) > 1 and not name.startswith("/") else "", posixpath.basename(name))


def _text_under(sections: Sequence[markdown.Chapter], name: re.Pattern[str]) -> str:
    parts = [
        section.text if name.match(section.heading) else f"### {section.heading}\n\n{section.text}"
        for section in sections
        if section.text and any(map(name.match, section.headings))
    ]
    return "\n\n".join(parts)


def _field(name: str, front: dict[str, object], sections: Sequence[markdown.Chapter]) -> str:
    """From the front matter, a section of that name, or a line or table row near the top."""
    for key, value in front.items():
        if re.fullmatch(name, key) and isinstance(value, str):
            return markdown.plain(value)
    labelled = re.compile(rf"(?im)^[ \t*_|>+-]*{name}[*_ ]*[:|][*_ ]*([^|\n]+)")
    for section in sections:
        if re.fullmatch(name, section.heading.lower().rstrip(": ")):
            lines = map(markdown.plain, re.sub(r"~~.*?~~|<!--(?s:.*?)-->", "", section.text).splitlines())
            return "\n".join(line for line in lines if re.search(r"\w", line))
        if line := labelled.match(section.heading) or (not section.headings and labelled.search(section.text)):
            return markdown.plain(re.sub(r"~~.*?~~", "", line[1]))
    return ""
