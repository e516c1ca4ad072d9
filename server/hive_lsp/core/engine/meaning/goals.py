"""Reads a pattern into a tree of goals, in the normal form that the code is compared in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgRoot

from hive_lsp.core.engine.meaning.bound import Hole, hole_in
from hive_lsp.core.engine.meaning.name_patterns import NamePattern, Vocabulary
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.forms import BRACKETS, MEMBER, PATH, REQUIRED, STRING, UNBRACKETED
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.core.syntax.terms import MadeTerm, ParsedCode, Term

# As in ast-grep, a pattern that is no node on its own matches any node that has its parts.
ANY_KIND = "ERROR"
_METAVARIABLE = r"\$\$\$|\$+(?=[A-Z_])"
_ELLIPSIS = r"[$µ]{3}[A-Z0-9_]*"
# The normal form adds, drops or replaces these signs.
_NO_ANCHORS = frozenset("()[]{}<>.,:;=\"'`\\") | {"?.", "::", "->", "?->", "&.", "array"}


class Goal(NamedTuple):
    kind: str  # of its form
    parts: tuple["Goal", ...] = ()
    text: str | None = None
    marks: frozenset[str] = frozenset()
    node_kind: str = ""
    is_token: bool = False  # a leaf, which the code may put a sign such as `async` before
    is_named: bool = True
    hole: Hole | None = None
    name: NamePattern | None = None
    inner: "Goal | None" = None  # what it wraps, where the code may leave the wrapping out
    wrapping: str = ""
    label: str | None = None  # a member's name or a key, which is compared whatever its kind of node
    is_keyword: bool = False
    is_closed: bool = False
    anchor: str | None = None  # a whole word or a sign that the code has wherever this goal is met


class PatternParse(NamedTuple):
    """One way in which a pattern parses."""

    goal: Goal
    kinds: frozenset[str]  # of the nodes that it may match; empty for any


def readings_of(pattern: str, selector: str | None, language: str, vocabulary: Vocabulary) -> list[PatternParse]:
    """Empty where the pattern has no clean parse, or has a comment. It is then left to ast-grep."""
    readings: dict[str, PatternParse] = {}
    for term in pattern_terms(pattern, selector, language):
        in_header = term.kind in vocabulary.naming.import_kinds | vocabulary.naming.package_kinds
        in_header = in_header and not term.field("body") and not term.field("declaration") and not term.field("value")
        goal = _goal(term, None if in_header else vocabulary, is_root=True)
        spelling = term.code.spelling
        kinds = set() if goal.hole or goal.kind == ANY_KIND else spelling.kinds_like(term)
        if goal.name:
            kinds |= {*spelling.names, *(kind for kind in spelling.accesses if spelling.accesses[kind] == PATH)}
            kinds |= {kind for kind, like in spelling.same_kinds.items() if like == PATH}
        if selector and goal.hole:
            kinds = {selector}
        readings.setdefault("name" if goal.name else term.kind, PatternParse(goal, frozenset(kinds)))
    return list(readings.values())


def pattern_terms(pattern: str, selector: str | None, language: str) -> Iterator[Term]:
    """The node that a pattern is on its own, and in each piece of code that the language's record puts around it."""
    record, spelling = LANGUAGES[language], dialect_of(language).spelling
    metavariable = (
        rf"(?!{record.reserved_variables})(?:{_METAVARIABLE})" if record.reserved_variables else _METAVARIABLE
    )
    code = re.sub(metavariable, lambda signs: spelling.metavariable_sign * len(signs[0]), pattern.strip())
    # Some grammars read a snippet differently at the very end of a text.
    frames = [("%s", selector), ("%s\n", selector)]
    if not selector:
        frames += [(record.frame, None)] if record.frame else []
        if record.context and re.fullmatch(record.context.shape, pattern):
            frames.insert(0, (record.context.frame, record.context.kind))
    for written in dict.fromkeys([code, *_with_ellipses(code, spelling.ellipses)]):
        terms = [term for frame, kind in frames if (term := _parsed(written, frame, kind, language))]
        yield from terms
        # A name such as `inline` may also be a keyword.
        yield from (keyword for term in terms if term.kind in spelling.names for keyword in term.children)
        if any(term.kind != ANY_KIND for term in terms):
            return


def _with_ellipses(code: str, forms: tuple[str, ...]) -> Iterator[str]:
    """The code with its `$$$` written as an item that the grammar accepts, in the lists of one kind of bracket."""
    for form in forms:
        for opener in "{(":
            written, opened, position = "", [""], 0
            for found in re.finditer(rf"[(\[{{}}\])]|{_ELLIPSIS}", code):
                if found[0] in "([{":
                    opened.append(found[0])
                elif found[0] in ")]}":
                    opened = opened[:-1] or [""]
                elif opened[-1] == opener:
                    written, position = written + code[position : found.start()] + form % found[0], found.end()
            yield written + code[position:]


def _parsed(written: str, frame: str, selector: str | None, language: str) -> Term | None:
    text = frame % written
    code = ParsedCode(text, SgRoot(text, language).root(), dialect_of(language).spelling)
    if selector:
        node = code.root.node.find(kind=selector)
        term = code.term_of(node) if node else None
    else:
        start = frame.index("%s")
        around = [code.term_at(start), *code.term_at(start).ancestors()]
        term = next((outer for outer in around if outer.end >= start + len(written)), None)
        # A node that reaches past the pattern has some of the frame, or is the file around several statements.
        if term and (
            (term is code.root and term.kind != ANY_KIND) or term.start != start or term.text.strip() != written
        ):
            return None
    if term is None or (term.kind == ANY_KIND and frame != "%s"):
        return None
    inside = list(term.descendants())
    is_clean = not any(each.is_comment or (each.kind == "ERROR" and not _hole(each)) for each in inside)
    return term if is_clean and not term.is_comment else None


def _hole(term: Term) -> Hole | None:
    if isinstance(term, MadeTerm):
        return None
    text = term.text
    if "µµµ" in text or "$$$" in text:
        for form in term.code.spelling.ellipses:
            before, after = form.split("%s")
            if text.startswith(before) and (hole := hole_in(text[len(before) :].removesuffix(after))) and hole.is_list:
                return hole
    return hole_in(text) if text.startswith(term.code.spelling.metavariable_sign) else None


def _goal(term: Term, vocabulary: Vocabulary | None, *, is_root: bool = False) -> Goal:
    if hole := _hole(term):
        return Goal(term.kind, hole=hole)
    form, spelling = term.form, term.code.spelling
    if vocabulary and not form.wrapping.startswith("(") and (name := NamePattern.of(term, vocabulary)):
        return Goal(form.kind, name=name, node_kind=term.kind, is_token=not form.parts)
    parts = [_goal(part, vocabulary) for part in form.parts]
    parts = parts[:-1] if UNBRACKETED in form.marks else parts
    text = None if any(part.hole for part in parts) else form.text
    text = re.sub(r"µ+(?=[A-Z_])|µµµ", lambda signs: "$" * len(signs[0]), text) if text else text
    if form.kind in (PATH, MEMBER) and not parts[1].hole and not form.parts[1].form.parts:
        parts[1] = Goal(parts[1].kind, label=form.parts[1].text, anchor=_anchor(form.parts[1]))
    if term.kind in spelling.keyed and not _has_hole(parts[0]) and (key := spelling.key_of(form.parts[0])):
        parts[0] = Goal(
            parts[0].kind, label=key, marks=form.parts[0].form.marks, anchor=key if key.isidentifier() else None
        )
    if form.kind in spelling.keyword_lists:
        parts = [
            goal._replace(is_keyword=not goal.hole and spelling.is_keyword(part))
            for goal, part in zip(parts, form.parts, strict=False)
        ]
    inner = _goal(form.inner, vocabulary) if form.inner and form.wrapping not in REQUIRED else None
    # Brackets around the whole pattern, or around a lone metavariable, can only be there to be looked for.
    if inner and ((form.wrapping == BRACKETS and (is_root or inner.hole)) or (inner.hole and inner.hole.is_list)):
        inner = None
    is_token = not form.parts and not form.kind.startswith(STRING)
    return Goal(
        form.kind,
        tuple(parts),
        text,
        form.marks,
        term.kind,
        is_token,
        term.is_named,
        inner=inner,
        wrapping=form.wrapping,
        is_closed=form.is_closed,
        anchor=_anchor(term) if is_token else None,
    )


def _anchor(token: Term) -> str | None:
    text = token.text
    is_usable = text not in _NO_ANCHORS and "µ" not in text and (text.isidentifier() or not token.is_named)
    return text if text and is_usable and token.start in token.code.offsets_of(text) else None


def _has_hole(goal: Goal) -> bool:
    return bool(goal.hole) or any(map(_has_hole, goal.parts))


def anchors_of(goal: Goal) -> Iterator[NamePattern | str]:
    """Names and tokens, each of which is inside every match."""
    if goal.name:
        yield goal.name
    elif goal.inner:
        yield from anchors_of(goal.inner)
    elif goal.anchor:
        yield goal.anchor
    elif not goal.kind.startswith(STRING):
        for part in goal.parts:
            yield from anchors_of(part)
