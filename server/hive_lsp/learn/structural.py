"""Candidates for an edit that replaces one piece of code with another."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import Any

from hive_lsp.engine.ast_fix import METAVARIABLE
from hive_lsp.learn import snippets
from hive_lsp.learn.edits import Edit
from hive_lsp.learn.model import Candidate, ChangedFile, Instance, Needs
from hive_lsp.learn.names import ECMASCRIPT, Source, binds
from hive_lsp.learn.strength import ENOUGH, changes_logic, changes_spelling, has_rare_word, is_compound, strength
from hive_lsp.learn.template import Level, Template, only_adds, show, template, twins
from hive_lsp.learn.tree import Node, is_broken, parse, tokens
from hive_lsp.memory.model import Sensor

# From general to specific.
_LEVELS = (
    Level("any", spread=True, dropped=True),
    Level("any", spread=True),
    Level("any", dropped=True),
    Level("any"),
    Level("constants", dropped=True),
    Level("constants"),
    Level("shape", dropped=True),
    Level("shape"),
    Level("exact"),
)
# A pattern with more words than this describes one piece of code, not a kind of mistake.
_MAX_WORDS = 16
_CONTEXT_DEPTH = 2
_NAME_KINDS = {
    "python": ("identifier",),
    "go": ("identifier", "field_identifier"),
    **dict.fromkeys(ECMASCRIPT, ("identifier", "property_identifier")),
}


def instance(file: ChangedFile, before: Source, after: Source, edit: Edit) -> Instance | None:
    if all(_is_wording(*change) or _is_rename(before, after, *change) for change in edit.changes):
        return None
    old, new = edit.old, edit.new
    return Instance(
        file,
        (old.start, old.end),
        (new.start, new.end),
        _gist(before, after, edit),
        partial(_candidates, before, after, edit),
        partial(snippets.examples, old, new, before.language),
        partial(_reproduces, before, edit),
        edit,
    )


def _is_wording(old: Node, new: Node) -> bool:
    """A new message, or a new number for a setting: the old one was no mistake that others could make."""
    text = next((node for node in (old, old.parent) if node and node.is_string), None)
    if text and text.is_prose and (text is not old or new.is_string):
        return text is not old or text.is_interpolated == new.is_interpolated
    is_passed = any(node.is_list and node.parent and node.parent.arguments is node for node in old.ancestors())
    same_but_digits = re.sub(r"[\d_.]", "", old.text) == re.sub(r"[\d_.]", "", new.text)
    return (
        old.is_literal and new.is_literal and same_but_digits and not is_passed and not re.search("[a-z]\\d", old.text)
    )


def _is_rename(before: Source, after: Source, old: Node, new: Node) -> bool:
    """A variable of this file's own has a new name."""
    if not (old.is_word and new.is_word) or old.is_name or old.text in before.imports:
        return False
    scopes = zip(old.ancestors(), new.ancestors(), strict=False)
    return any(
        (a.parent is None or any(part.is_block for part in a.parts))
        and binds(a, old.text)
        and not b.raw.find(regex=f"^{re.escape(old.text)}$", kind=old.kind)
        for a, b in scopes
    )


def _gist(before: Source, after: Source, edit: Edit) -> object:
    """The words that went and came, with the values and variables among them left blank."""
    twin = twins(edit.old, edit.new)

    def words(source: Source, root: Node, stayed: set[Node]) -> frozenset[str]:
        leaves = [leaf for leaf in root.walk() if not leaf.children and stayed.isdisjoint((leaf, *leaf.ancestors()))]
        values = [leaf for leaf in leaves if leaf.is_literal or (not leaf.is_name and source.is_variable(leaf))]
        labels = {leaf.parent.label for leaf in values if leaf.parent and leaf.parent.label}
        return frozenset({leaf.text for leaf in leaves if leaf not in values} | labels) - set("(),.;=")

    changed = words(before, edit.old, set(twin)), words(after, edit.new, set(twin.values()))
    return (before.language.replace("tsx", "typescript"), *changed) if any(changed) else edit.old.key


def _reproduces(before: Source, edit: Edit, fixed: str, at: tuple[int, int]) -> bool:
    """Whether the text with `fixed` in it reads as the text with the real fix in it does."""
    statement = next(n for n in (edit.old, *edit.old.ancestors()) if n.parent is None or n.parent.parent is None)
    ours, theirs = (
        parse(f"{before.text[statement.start : start]}{code}{before.text[end : statement.end]}\n", before.language)
        for code, (start, end) in ((fixed, at), (edit.new.text, (edit.old.start, edit.old.end)))
    )
    if any(node.is_block for node in edit.old.walk()):
        return not is_broken(ours) and _holds(ours, edit.new)
    return tokens(ours) == tokens(theirs)


def _holds(tree: Node, wanted: Node) -> bool:
    """What changed inside the blocks is another edit's business."""
    return any(Node(raw, tree).key == wanted.key for raw in tree.raw.find_all(kind=wanted.kind))


def _candidates(before: Source, after: Source, edit: Edit, peers: Sequence[Instance]) -> Iterator[Candidate]:
    edits = [peer.detail for peer in peers if isinstance(peer.detail, Edit)]
    if len(edits) > 1:
        names = {name.text for other in edits if (name := other.old.called_name)}
        receivers = {found.key[-1] for other in edits if (found := _receiver(other.old)) and found.base}
        kinds: list[Any] = [
            next(kind for kind, needs in _receivers(before, edit.old) if needs is Needs.NOTHING),
            "named",
        ]
        kinds.sort(key=lambda kind: kind == "exact")
        for level in (_LEVELS[0], _LEVELS[2], _LEVELS[4], _LEVELS[6]):
            for kind in kinds:
                joint = level._replace(receiver=kind, names=tuple(sorted(names)), receivers=tuple(sorted(receivers)))
                yield from _at_level(before, after, edit, joint, Needs.MORE_INSTANCES)
    yield from _renamed(before, edit)
    yield from _banned(before, edit)
    for wider in _with_context(edit):
        for level in _LEVELS:
            for receiver, needs in _receivers(before, wider.old):
                yield from _at_level(before, after, wider, level._replace(receiver=receiver), needs, wider is not edit)


def _with_context(edit: Edit) -> Iterator[Edit]:
    """The edit, and then the edit with more and more of the statement around it."""
    around = [
        [node for node in takewhile(lambda node: not node.is_block, side.ancestors()) if _stands_alone(node)]
        for side in (edit.old, edit.new)
    ]
    yield edit
    yield from (edit._replace(old=old, new=new) for old, new in islice(zip(*around, strict=False), _CONTEXT_DEPTH))


def _stands_alone(node: Node) -> bool:
    is_callee = node.parent is not None and node.parent.callee is node
    return not (node.is_list or node.label or node.core is not node or is_callee)


def _receiver(node: Node) -> Node | None:
    subject = node.callee or node
    return subject.member[0] if subject.member else None


def _receivers(source: Source, node: Node) -> list[tuple[Any, Needs]]:
    """How far the receiver may vary. A module's function is unrelated to another's of the same name."""
    receiver = _receiver(node)
    base = receiver.base if receiver else None
    if base and (source.is_module(base.text) or base.text[0].isupper()):
        return [("named", Needs.MORE_HITS)] * (source.language == "python") + [("exact", Needs.NOTHING)]
    return [(kind, Needs.NOTHING) for kind in ("any", "named", "exact")]


def _at_level(
    before: Source, after: Source, edit: Edit, level: Level, needs: Needs, widened: bool = False
) -> Iterator[Candidate]:
    found = template(before, edit.old, edit.new, level)
    if max(len(found.kept), len(found.introduced)) > _MAX_WORDS:
        return
    sensor = _sensor(before.language, edit, found)
    if sensor is None:
        return
    score = strength(edit, found) + ENOUGH * ("inside" in (sensor.rule or {}))
    if score < ENOUGH - (changes_logic(edit) and level.values == "shape"):
        needs = Needs.MORE_INSTANCES
    elif needs is Needs.NOTHING and (changes_logic(edit) or widened):
        needs = Needs.FEW_HITS
    elif needs is Needs.NOTHING and _may_be_right(edit, found):
        needs = Needs.SOME_HITS
    known = {word.text for word in found.kept}
    free = [word for word in found.introduced if word.is_word and word.text not in known and _is_free(word, edit.new)]
    requires = {word.text for word in free if word.text in after.imports or binds(after.tree, word.text)}
    sensor = sensor._replace(fix=found.fix if _is_portable(after, found, free) else None)
    mistake, instead = _readable(found.patterns[0], sensor, edit), _readable(found.fix, sensor, edit)
    is_joint = bool(level.names or level.receivers) and score >= ENOUGH
    yield Candidate(sensor, mistake, instead, needs, found.missing or "", tuple(sorted(requires)), is_joint)


def _may_be_right(edit: Edit, found: Template) -> bool:
    """Code that the fix only added to, or that has nothing rare in it, may be right in most other places."""
    is_everyday = not has_rare_word(found) and not edit.old.arguments and not changes_spelling(edit)
    return is_everyday or (only_adds(edit.old, twins(edit.old, edit.new)) and not changes_spelling(edit))


def _renamed(source: Source, edit: Edit) -> Iterator[Candidate]:
    """A function with a name of its own, which one file calls bare and another through its package."""
    old, new = edit.old.called_name, edit.new.called_name
    if old and new and edit.changes == ((old, new),) and is_compound(old.text) and old.text.isidentifier():
        calls = [{"pattern": f"{old.text}($$$)"}, {"pattern": f"$_.{old.text}($$$)"}]
        word = {"regex": f"^{old.text}$", "any": [{"kind": kind} for kind in _NAME_KINDS.get(source.language, ())]}
        if word["any"]:
            sensor = Sensor("ast", rule={**word, "inside": {"any": calls, "stopBy": "end"}}, fix=new.text)
            yield Candidate(sensor, f"{old.text}(…)", f"{new.text}(…)", Needs.MORE_HITS)


def _is_free(word: Node, code: Node) -> bool:
    """Whether the word refers to something outside the code."""
    return (not word.is_name or (word.parent is not None and word.parent.callee is word)) and not binds(code, word.text)


def _is_portable(after: Source, found: Template, free: Sequence[Node]) -> bool:
    """Whether the fix is right elsewhere too. One that spells out this place's variables or texts is not."""
    values = [word for word in free if not word.is_name and not (word.parent and word.parent.member)]
    if any(map(after.is_local, free)) or any(after.is_variable(word) for word in values):
        return False
    unused = set(METAVARIABLE.findall(found.patterns[0])) - set(METAVARIABLE.findall(found.fix))
    return not any(leaf.is_block or leaf.is_prose or (unused and leaf.is_string) for leaf in found.introduced)


def _banned(source: Source, edit: Edit) -> Iterator[Candidate]:
    """A module's function that gave way to another module's, with arguments of another form."""
    old, new, twin = edit.old, edit.new, twins(edit.old, edit.new)
    receiver = _receiver(old)
    if not (receiver and receiver.base and old.arguments and new.arguments and source.is_module(receiver.base.text)):
        return
    inner = [node for node in old.arguments.walk() if node not in twin and node.is_list is False and node.children]
    if receiver in twin or old.called_name in twin or not inner or any(node.arguments for node in inner):
        return
    code = show(old, {old.arguments: ["$$$"]})
    if snippets.matches(code, old, source.language):
        instead = show(new, {new.arguments: ["…"]})
        yield Candidate(Sensor("ast", pattern=code), code.replace("$$$", "…"), instead)


def _readable(code: str, sensor: Sensor, edit: Edit) -> str:
    """For a title: `.warn(…)` rather than `$OBJ.warn($$$ARGS)`."""
    receiver, name = _receiver(edit.old), edit.old.called_name
    if receiver and "regex" in (sensor.constraints or {}).get("OBJ", ()):
        code = code.replace("$OBJ", receiver.key[-1])
    if name and "NAME" in (sensor.constraints or {}):
        code = code.replace("$NAME", "/".join(re.findall(r"\w+", (sensor.constraints or {})["NAME"]["regex"])))
    code = re.sub(r"^\$OBJ(?=\.)", "", code).replace(", $$$REST", "")
    for variable, word in (("A", "x"), ("B", "y"), ("C", "z"), ("OBJ", "obj")):
        code = re.sub(rf"(?<!\$)\${variable}\b", word, code)
    return " ".join(re.sub(r"\$+[A-Z0-9]+\b", "…", code).split()).removesuffix(";")


def _sensor(language: str, edit: Edit, found: Template) -> Sensor | None:
    old, new = edit.old, edit.new
    spelt = next(((code, p) for code in found.patterns if (p := snippets.pattern_for(code, old, language))), None)
    if spelt is None:
        return None
    patterns = [snippets.respelt(spelt[1], spelt[0], code) for code in found.patterns]
    rule: dict[str, Any] = {"any": [{"pattern": p} for p in patterns]} if patterns[1:] else {"pattern": patterns[0]}
    absent = None
    twin = twins(old, new).get(old)
    if found.missing:
        # Keyword arguments that are passed on may hold it.
        passed_on = r"|[(,]\s*\*\*\w" if language == "python" and "**" not in old.text else ""
        absent = rf"\b{re.escape(found.missing)}\b{passed_on}".replace("\\-", "-")
    elif twin and twin is not new:
        rule["not"] = _wrapped(twin, new, language)
    elif "TEXT" not in found.constraints and any(snippets.matches(p, new, language) for p in patterns):
        fixed = [code for code in dict.fromkeys([found.fixed, found.fixed.replace(", $$$)", ")")]) if code]
        first = next(((code, p) for code in fixed if (p := snippets.pattern_for(code, new, language))), None)
        if first is None or not only_adds(old, twins(old, new)):
            return None
        rule["not"] = _any([{"pattern": snippets.respelt(first[1], first[0], code)} for code in fixed])
        handler = next((n for n in old.ancestors() if n.kind in ("except_clause", "catch_clause")), None)
        if handler and old.kind in ("raise_statement", "throw_statement"):
            rule["inside"] = {"kind": handler.kind, "stopBy": "end"}
    pattern = rule.pop("pattern") if isinstance(rule.get("pattern"), str) else None
    return Sensor("ast", pattern=pattern, rule=rule or None, absent=absent, constraints=found.constraints or None)


def _any(rules: list[dict[str, Any]]) -> dict[str, Any]:
    return {"any": rules} if rules[1:] else rules[0]


def _wrapped(inner: Node, outer: Node, language: str) -> dict[str, Any]:
    """The rule that a node meets when it already stands inside what the fix put around it."""
    name = outer.called_name
    if name and outer.callee and outer.arguments:
        callee = f"$_{outer.callee.parts[1].text}{name.text}" if outer.callee.member else name.text
        head = "new " if outer.parts[0].text == "new" else ""
        if pattern := snippets.pattern_for(f"{head}{callee}($$$)", outer, language):
            return {"inside": {"pattern": pattern, "stopBy": {"regex": r"^\{"}}}
    steps = [node for node in inner.ancestors() if outer.holds(node) and node not in outer.ancestors()]
    pattern = snippets.pattern_for(show(outer, {inner: "$_"}), outer, language) if outer.member else None
    rule: dict[str, Any] = {"pattern": pattern} if pattern else {"kind": outer.kind}
    for _ in steps:
        rule = {"inside": rule}
    return rule
