"""Turns a place in the code into a draft lesson."""

import re
from collections import Counter
from itertools import pairwise
from posixpath import basename, splitext
from textwrap import dedent
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.definitions import Definition, enclosing
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.anchors import with_uncommitted
from hive_lsp.features.lessons.lookup import nearest_root
from hive_lsp.features.lessons.save import author_of, create_memory, draft
from hive_lsp.repo.git import Repo, commit_id
from hive_lsp.repo.trees import Overlay, WorkTree
from hive_lsp.repo.worker.calls import call_in_worker

if TYPE_CHECKING:
    from hive_lsp.features.editor.capture_shapes import Shape

KINDS = {"decision": "decision", "gotcha": "gotcha", "attempt": "failed attempt"}
MAX_SELECTION = 8000
_CODE_IN_TITLE = 60


class CaptureCandidate(NamedTuple):
    pattern: str  # what to show, and what to hand back to `capture`
    sensor: Sensor
    matches: int  # in all that the lesson would cover, the selection included
    is_default: bool


def candidates(repo: Repo, path: str, text: str, span: Span | None) -> list[CaptureCandidate]:
    """The sensors that the selection, or the call under a cursor, could become. The narrowest comes first."""
    from hive_lsp.features.learn.learner import Learner

    learner, root = Learner(Overlay(WorkTree(repo), {path: text})), nearest_root(repo, path)
    return [
        CaptureCandidate(label, sensor, sum(len(hits[file]) for file in hits if file.startswith(root)), is_default)
        for label, sensor, is_default in _shapes(repo, path, text, span)
        for hits in [learner.search(sensor)]
    ]


def capture(
    repo: Repo,
    path: str,
    text: str,
    span: Span | None,
    kind: str,
    title: str = "",
    why: str = "",
    instead: str = "",
    pattern: str = "",
) -> Memory:
    """`text` is the file as the editor holds it. For a gotcha or an attempt, the selected code is the mistake.

    `pattern` chooses one of the `candidates`. Without it, the sensor is the default one: the call itself.
    """
    if kind not in KINDS:
        raise UserError(f"`type` must be one of {', '.join(KINDS)}, not `{kind}`")
    shapes = _shapes(repo, path, text, span if kind != "decision" else None)
    shape = next((each for each in shapes if (each.label == pattern if pattern else each.is_default)), None)
    if pattern and kind != "decision" and not shape:
        raise UserError(f"`{pattern}` is not a pattern for this code, which may have changed; capture it again")
    root = nearest_root(repo, path)
    definition = _around(path, text, _trimmed(Lines(text), span)) if span else None
    symbols = (definition.qualified_name,) if definition else ()
    subject = symbols[0] if symbols else splitext(basename(path))[0]
    title = " ".join(title.split()) or _title(kind, shape.label if shape else "", subject)
    labels = {"decision": ("Why",), "gotcha": ("Why", "Instead, use")}.get(kind)
    answers = zip(labels or ("Why it failed / do NOT use", "Instead, use"), (why, instead), strict=False)
    extra = [("Instead, use", instead)] if kind == "decision" and instead.strip() else []
    lesson = draft(
        title,
        type=kind,
        root=root,
        body="\n\n".join(f"**{label}:** {answer.strip()}".rstrip() for label, answer in [*answers, *extra]),
        anchor=Anchor((path[len(root) :],), symbols, commit_id(repo, "HEAD")),
        sensor=shape.sensor._replace(message=title) if shape else None,
        author=author_of(repo),
    )
    return create_memory(repo, with_uncommitted(repo, lesson, {path: text}))


def _shapes(repo: Repo, path: str, text: str, span: Span | None) -> list["Shape"]:
    """The name of a definition has none: it is the subject of a lesson, and not a mistake."""
    # The learner is large, and most sessions never need it.
    from hive_lsp.features.editor.capture_shapes import shapes_at

    if in_ai_folder(path):
        raise UserError("a lesson is captured from code; open the file that it is about")
    span = span and _trimmed(Lines(text), span)
    if span is None or ((definition := _around(path, text, span)) and span == definition.name_span):
        return []
    return call_in_worker(shapes_at, path, text, span, _selected(text, span), WorkTree(repo).files())


def edits_lines(before: str, after: str, first: int, last: int) -> bool:
    """Whether one of these lines of `after` is new, or borders on a deletion. It is quicker than a diff."""
    if before == after:
        return False
    old, new = (["", *filter(None, map(str.strip, text.split("\n"))), ""] for text in (before, after))
    lines = after.split("\n")
    start, end = (1 + sum(map(bool, map(str.strip, lines[:count]))) for count in (first - 1, last))
    known = set(old)
    if not known.issuperset(new[start:end]):
        return True
    around = set(filter(known.issuperset, pairwise(new[start - 1 : end + 1])))
    # A count, since a fixed line may be the same as one that was right all along.
    now, then = (Counter(filter(around.__contains__, pairwise(texts))) for texts in (new, old))
    return bool(now - then)


def _trimmed(lines: Lines, span: Span) -> Span:
    start, end = sorted((lines.offset(*span[:2]), lines.offset(*span[2:])))
    selected = lines.text[start:end]
    start += len(selected) - len(selected.lstrip()) if selected.strip() else 0
    return lines.span(start, start + len(selected.strip()))


def _around(path: str, text: str, span: Span) -> Definition | None:
    """The definition that holds all of the selection."""
    found = enclosing(path, text, span.line, span.column)
    return found if found and found.span.end_line >= span.end_line else None


def _selected(text: str, span: Span) -> str:
    lines = Lines(text)
    code = text[lines.offset(*span[:2]) : lines.offset(*span[2:])]
    if len(code) > MAX_SELECTION:
        raise UserError(f"select the mistake alone: a bad example holds at most {MAX_SELECTION:,} characters")
    first_line = lines.lines[span.line - 1]
    indentation = first_line[: len(first_line) - len(first_line.lstrip())]
    return dedent(indentation + code).strip() if re.search(r"\w", code) else ""


def _title(kind: str, pattern: str, subject: str) -> str:
    code = re.sub(r"\$+[A-Z][A-Z\d]*\b", "…", re.sub(r"^\$OBJ|, \$\$\$REST\d?", "", pattern))
    if code and len(code) <= _CODE_IN_TITLE and not re.search("[\n`<]", code):
        return f"Avoid `{code.removesuffix(';')}`"
    # In plain words, since code in the title of a lesson without a sensor is taken for the mistake.
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", subject).strip().lower()
    return f"{KINDS[kind].capitalize()} in {words or 'this file'}"
