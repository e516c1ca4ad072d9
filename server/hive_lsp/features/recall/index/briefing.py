"""Fits what an agent should know into a budget of tokens."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from hive_lsp.core.memory import fences, prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.text.terminal import one_line, safe
from hive_lsp.features.recall.index.ranking import Ranked

_BYTES_PER_TOKEN = 4
# Of the room that is left once every memory has its line.
_CONTEXT_SHARE, _MODULES_SHARE, _RECAP_SHARE = 0.25, 0.15, 0.1
_MOST_WHOLE = 5
_WHOLE_SCORE = 0.5  # of the best one's
_SHORT_BRIEFING = 500
_SMALLEST_PART = 80

_NOTHING = "No memory is specific to this work.\n\n"
_POINTERS = "## Lessons to read if they apply (`mem_get ID`, or `hive-lsp memory get ID`)\n\n"
_APPROVAL = "NEEDS HUMAN APPROVAL: ask a person before you act on this"


class BriefingPart(NamedTuple):
    """A context file, or the last recap."""

    heading: str
    path: str
    text: str


class Briefing(NamedTuple):
    text: str  # Markdown, within the budget
    hits: tuple[Ranked, ...] = ()  # best first
    whole: tuple[Memory, ...] = ()  # the others are given as pointers
    context: tuple[BriefingPart, ...] = ()
    modules: tuple[BriefingPart, ...] = ()
    recap: BriefingPart | None = None
    specific: bool = False
    omitted: int = 0
    remarks: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "version": 1,
            "specific": self.specific,
            "memories": [
                {**hit.to_json(), "body": hit.memory.body if hit.memory in self.whole else None} for hit in self.hits
            ],
            "skills": [hit.memory.id for hit in self.hits if hit.memory.type == "skill"],
            "context": [{"path": part.path, "text": part.text} for part in self.context],
            "modules": [{"path": part.path, "text": part.text} for part in self.modules],
            "recap": self.recap and {"path": self.recap.path, "text": self.recap.text},
            "omitted": self.omitted,
            "tokens": tokens_in(self.text),
            "remarks": self.remarks,
        }


def tokens_in(text: str) -> int:
    return -(-_size(text) // _BYTES_PER_TOKEN)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


class _Room:
    def __init__(self, tokens: int) -> None:
        self.left = tokens * _BYTES_PER_TOKEN

    def take(self, text: str, returning: str = "") -> bool:
        cost = _size(text) - _size(returning)
        fits = cost <= self.left
        self.left -= cost if fits else 0
        return fits

    def fit(self, parts: Sequence[BriefingPart], share: float) -> tuple[BriefingPart, ...]:
        """Cuts the parts to a share of what is left. What a short one does not use goes to the longer."""
        allowed, fitted = int(self.left * share), {}
        for done, part in enumerate(sorted(parts, key=lambda part: len(part.text))):
            if (cut := _cut(part, allowed // (len(parts) - done))) and self.take(_part_text(cut)):
                allowed -= _size(_part_text(cut))
                fitted[part] = cut
        return tuple(fitted[part] for part in parts if part in fitted)


def compose(
    hits: Sequence[Ranked],
    context: Sequence[BriefingPart],
    modules: Sequence[BriefingPart],
    recap: BriefingPart | None,
    *,
    max_tokens: int,
    max_memories: int,
    asked: bool,
    pointers_only: bool = False,
) -> Briefing:
    """`hits` come best first. `asked` says that a task, a file or a symbol was given."""
    specific = asked and any(hit.reasons != ("skill",) or not _is_always_on(hit.memory) for hit in hits)
    has_nothing = asked and not specific
    room = _Room(min(max_tokens, _SHORT_BRIEFING) if has_nothing and not hits and not modules else max_tokens)
    opening = _NOTHING if has_nothing and room.take(_NOTHING) else ""
    listed = _listed(hits, max_memories, room)
    candidates = [] if pointers_only else _worth_giving_whole(listed)
    # The best lesson comes before background, and the background before the other lessons.
    whole = [hit.memory for hit in candidates[:1] if room.take(_whole(hit.memory), _pointer(hit.memory))]
    boost = 1 if candidates[1:] else 2.4
    fitted_context = room.fit(context, _CONTEXT_SHARE * boost)
    fitted_modules = room.fit(modules, _MODULES_SHARE * boost * 1.5)
    fitted_recap = room.fit([recap] if recap else [], _RECAP_SHARE * boost * 2)
    whole += [hit.memory for hit in candidates[1:] if room.take(_whole(hit.memory), _pointer(hit.memory))]
    pointers = "".join(_pointer(hit.memory) for hit in listed if hit.memory not in whole)
    background = map(_part_text, (*fitted_context, *fitted_modules, *fitted_recap))
    text = "".join((opening, *map(_whole, whole), pointers and f"{_POINTERS}{pointers}\n", *background))
    return Briefing(
        text.rstrip(),
        tuple(listed),
        tuple(whole),
        fitted_context,
        fitted_modules,
        next(iter(fitted_recap), None),
        specific,
        len(hits) - len(listed),
    )


def _listed(hits: Sequence[Ranked], most: int, room: _Room) -> list[Ranked]:
    """Active skills, and lessons that need approval, are not crowded out by others."""
    wanted = [hit for rank, hit in enumerate(hits) if rank < most or "skill" in hit.reasons or _guards(hit)]
    listed: list[Ranked] = []
    for hit in wanted:
        if not room.take(_pointer(hit.memory) + ("" if listed else f"{_POINTERS}\n")):
            break
        listed.append(hit)
    return listed


def _guards(hit: Ranked) -> bool:
    return hit.memory.requires_human_approval and ("file" in hit.reasons or "symbol" in hit.reasons)


def _is_always_on(memory: Memory) -> bool:
    return memory.activation is not None and memory.activation.always


def _worth_giving_whole(listed: Sequence[Ranked]) -> list[Ranked]:
    return [
        hit
        for rank, hit in enumerate(listed)
        if "skill" in hit.reasons or (rank < _MOST_WHOLE and hit.score > listed[0].score * _WHOLE_SCORE)
    ]


def labels_of(memory: Memory) -> str:
    sensor = memory.sensor
    labels = (
        "vault note" if memory.scope == "vault" else memory.type,
        memory.status if memory.status != "validated" and memory.scope != "vault" else "",
        f"{sensor.severity} sensor" if sensor else "",
        _APPROVAL if memory.requires_human_approval else "",
    )
    return ", ".join(filter(None, labels))


def _pointer(memory: Memory) -> str:
    return f"- {prose.shorten(one_line(memory.title), 120)} ({labels_of(memory)}) `{one_line(memory.id)}`\n"


def _whole(memory: Memory) -> str:
    anchors = one_line(
        ", ".join((*(memory.root + path for path in memory.anchor.paths[:6]), *memory.anchor.symbols[:6]))
    )
    body = _below_heading(
        memory.body.replace(f"# {memory.title}\n", "", 1) if memory.body != f"# {memory.title}" else ""
    )
    heading = (
        f"## {one_line(memory.title)}\n\n`{one_line(memory.id)}` ({labels_of(memory)}){anchors and f' on {anchors}'}"
    )
    message = memory.sensor.message if memory.sensor else ""
    said = f"Its sensor says: {one_line(message)}" if message.rstrip(".") not in f"{memory.title} {body}" else ""
    return "".join(f"{part}\n\n" for part in (heading, body, said) if part)


def _part_text(part: BriefingPart) -> str:
    return f"## {one_line(part.heading)}\n\n{_below_heading(part.text)}\n\n"


def _below_heading(text: str) -> str:
    """Demotes the text's own headings, so that they cannot be taken for the briefing's."""
    text = safe(text).strip()
    code_lines = fences.fenced_lines(text)
    lines = [
        f"### {line.lstrip('# ')}" if number not in code_lines and line.startswith(("# ", "## ")) else line
        for number, line in enumerate(text.split("\n"))
    ]
    return "\n".join([*lines, fences.missing_mark(text)]).rstrip("\n")


def _cut(part: BriefingPart, size: int) -> BriefingPart | None:
    if (excess := _size(_part_text(part)) - size) <= 0:
        return part
    rest = f"\n\n… the rest is in {one_line(part.path)}"
    longest_mark = max((fence.mark for fence in fences.fences_in(part.text)), key=len, default="")
    kept = _size(part.text) - excess - _size(f"{rest}\n{longest_mark}")
    if kept < _SMALLEST_PART:
        return None
    text = part.text.encode(errors="replace")[:kept].decode(errors="ignore")
    end = text.rfind("\n") if text.rfind("\n") > len(text) // 2 else text.rfind(" ")
    text = re.sub(r"\n#+ .*\Z", "", (text[:end] if end > 0 else text).rstrip())
    return part._replace(text=text.rstrip() + rest)
