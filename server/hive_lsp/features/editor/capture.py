"""Turns a place in the code into a draft lesson."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from posixpath import basename, splitext
from textwrap import dedent

from hive_lsp.core.engine.anti_pattern import code_as_regex
from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.definitions import Definition, enclosing
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.anchors import with_uncommitted
from hive_lsp.features.lessons.lookup import nearest_root
from hive_lsp.features.lessons.save import author_of, create_memory, draft
from hive_lsp.repo.git import Repo, commit_id
from hive_lsp.repo.worker.runner import find_faults, run_jobs

KINDS = {"decision": "decision", "gotcha": "gotcha", "attempt": "failed attempt"}
MAX_SELECTION = 8000
_CODE_IN_TITLE = 60


def capture(
    repo: Repo, path: str, text: str, span: Span | None, kind: str, title: str = "", why: str = "", instead: str = ""
) -> Memory:
    """`text` is the file as the editor holds it. For a gotcha or an attempt, the selected code is the mistake."""
    if kind not in KINDS:
        raise UserError(f"`type` must be one of {', '.join(KINDS)}, not `{kind}`")
    if in_ai_folder(path):
        raise UserError("a lesson is captured from code; open the file that it is about")
    root = nearest_root(repo, path)
    span = span and _trimmed(Lines(text), span)
    definition = _around(path, text, span) if span else None
    is_mistake = kind != "decision" and not (definition and span == definition.name_span)
    code = _selected(text, span) if span and is_mistake else ""
    sensor = _sensor(path, text, span, code, path[len(root) :]) if span and code else None
    symbols = (definition.qualified_name,) if definition else ()
    labels = {"decision": ("Why",), "gotcha": ("Why", "Instead, use")}.get(kind)
    answers = zip(labels or ("Why it failed / do NOT use", "Instead, use"), (why, instead), strict=False)
    extra = [("Instead, use", instead)] if kind == "decision" and instead.strip() else []
    lesson = draft(
        title.strip() or _title(kind, code if sensor else "", symbols[0] if symbols else splitext(basename(path))[0]),
        type=kind,
        root=root,
        body="\n\n".join(f"**{label}:** {answer.strip()}".rstrip() for label, answer in [*answers, *extra]),
        anchor=Anchor((path[len(root) :],), symbols, commit_id(repo, "HEAD")),
        sensor=sensor,
        author=author_of(repo),
    )
    return create_memory(repo, with_uncommitted(repo, lesson, {path: text}))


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


def _sensor(path: str, text: str, span: Span, code: str, own_path: str) -> Sensor | None:
    """The first candidate that finds the selection where it stands, and again in its own example."""
    extension = splitext(path)[1]
    scope = (f"**/*{extension}",) if extension[1:].isalnum() else (own_path,)
    for candidate in _candidates(code, language_of(path)):
        if find_faults([candidate]) != [None]:
            continue
        probes = [Probe(candidate, candidate.language)]
        [in_place], [in_example] = run_jobs([Job(path, text, probes), Job(path, code, probes)])
        hits = in_place if isinstance(in_place, list) and isinstance(in_example, list) and in_example else []
        if any(hit.span[:2] == span[:2] and hit.span.end_line == span.end_line for hit in hits):
            return candidate._replace(paths=scope, examples_bad=(code,))
    return None


def _candidates(code: str, language: str | None) -> Iterator[Sensor]:
    # A structural pattern passes over comments and strings, and survives reformatting.
    if language and not METAVARIABLE.search(code) and "$$$" not in code:
        yield Sensor(kind="ast", pattern=code.removesuffix(";"), language=language)
        yield Sensor(kind="ast", pattern=code, language=language)
    flags = "s" if "\n" in code else ""
    pattern = code_as_regex(code, exact=True)
    yield Sensor(pattern=pattern, flags=flags)
    # The selection starts or ends inside a word.
    yield Sensor(pattern=pattern.removeprefix(r"(?<![\w$])").removesuffix(r"(?![\w$])"), flags=flags)


def _title(kind: str, code: str, subject: str) -> str:
    if code and len(code) <= _CODE_IN_TITLE and not re.search("[\n`<]", code):
        return f"Avoid `{code.removesuffix(';')}`"
    # In plain words, since code in the title of a lesson without a sensor is taken for the mistake.
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", subject).strip().lower()
    return f"{KINDS[kind].capitalize()} in {words or 'this file'}"
