"""Candidates for an edit that replaces one piece of code with another."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, takewhile

from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.features.learn.derive import generics, idioms, known_names, names_alone, snippets
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.list_templates import template
from hive_lsp.features.learn.derive.model import Candidate, ChangedFile, Instance, Needs, Worth
from hive_lsp.features.learn.derive.names import CodeFile, binds
from hive_lsp.features.learn.derive.rules import adds_await, in_plain_function, parameters_that_cure, sensor_for
from hive_lsp.features.learn.derive.specificity import (
    ENOUGH,
    changes_logic,
    changes_spelling,
    handler_of,
    has_own_name,
    has_rare_word,
    is_compound,
    is_self_evident,
    is_telling,
    strength,
)
from hive_lsp.features.learn.derive.template import Level, Receiver, Template
from hive_lsp.features.learn.derive.titles import title_of
from hive_lsp.features.learn.derive.tree import Node, is_broken, parse, tokens

# From general to specific.
_LEVELS = (
    Level("any", spread=True, dropped=True),
    Level("any", spread=True),
    Level("any", dropped=True),
    Level("any"),
    Level("kinds"),
    Level("constants", dropped=True),
    Level("constants"),
    Level("names"),
    Level("shape", dropped=True),
    Level("shape"),
    Level("exact"),
)
# A pattern with more words or holes than this describes one piece of code, not a kind of mistake.
_MAX_WORDS, _MAX_HOLES = 12, 8
_CONTEXT_DEPTH = 2


def instance(file: ChangedFile, before: CodeFile, after: CodeFile, edit: Edit, worth: Worth) -> Instance:
    old, new = edit.old, edit.new
    return Instance(
        file,
        (old.start, old.end),
        (new.start, new.end),
        _gist(before, after, edit),
        worth,
        partial(_candidates, before, after, edit),
        partial(snippets.examples, old, new, before.language),
        partial(_reproduces, before, edit),
        edit,
    )


def _gist(before: CodeFile, after: CodeFile, edit: Edit) -> object:
    """The words that went and came, with the values and variables among them left blank."""

    def words(source: CodeFile, root: Node, stayed: set[Node]) -> frozenset[str]:
        leaves = [leaf for leaf in root.walk() if not leaf.children and stayed.isdisjoint((leaf, *leaf.ancestors()))]
        values = [leaf for leaf in leaves if leaf.is_literal or (not leaf.is_name and source.is_variable(leaf))]
        labels = {leaf.parent.label for leaf in values if leaf.parent and leaf.parent.label}
        return frozenset({leaf.text for leaf in leaves if leaf not in values} | labels) - set("(),.;=")

    changed = words(before, edit.old, set(edit.twins)), words(after, edit.new, set(edit.twins.values()))
    if not any(changed):
        name = edit.old.called_name
        return (name.text, *(leaf.text for leaf in edit.gone)) if name else edit.old.key
    return (before.language.replace("tsx", "typescript"), *changed)


def _reproduces(before: CodeFile, edit: Edit, fixed: str, at: tuple[int, int]) -> bool:
    """Whether the text with `fixed` in it reads as the text with the real fix in it does."""
    statement = next(n for n in (edit.old, *edit.old.ancestors()) if n.parent is None or n.parent.parent is None)
    real = edit.new.text
    for old, new in sorted(edit.aside, key=lambda pair: -pair[1].start):
        real = real[: new.start - edit.new.start] + old.text + real[new.end - edit.new.start :]
    opening = "<?php " * (before.language == "php")
    ours, theirs = (
        parse(
            f"{opening}{before.text[statement.start : start]}{code}{before.text[end : statement.end]}\n",
            before.language,
        )
        for code, (start, end) in ((fixed, at), (real, (edit.old.start, edit.old.end)))
    )
    if any(node.is_block for node in edit.old.walk()) and edit.new.named and not edit.aside:
        # What changed inside the blocks is another edit's business.
        same_kind = ours.raw.find_all(kind=edit.new.kind)
        return not is_broken(ours) and any(Node(raw, ours).key == edit.new.key for raw in same_kind)
    return tokens(ours) == tokens(theirs)


def _candidates(before: CodeFile, after: CodeFile, edit: Edit, peers: Sequence[Instance]) -> Iterator[Candidate]:
    edits = [peer.detail for peer in peers if isinstance(peer.detail, Edit)]
    if len(edits) > 1:
        names = {name.text for other in edits if (name := other.old.called_name)}
        receivers = {found.key[-1] for other in edits if (found := other.old.receiver) and found.base}
        is_fixed = _is_namespace(before, edit.old.receiver)
        kinds: tuple[Receiver, ...] = ("named", "exact") if is_fixed else ("any", "named")
        for level in (_LEVELS[0], _LEVELS[2], Level("constants", dropped=True), Level("shape", dropped=True)):
            for kind in kinds:
                joint = level._replace(receiver=kind, names=tuple(sorted(names)), receivers=tuple(sorted(receivers)))
                yield from _at_level(before, after, edit, joint, Needs.MORE_INSTANCES)
    yield from names_alone.candidates(before, after, edit)
    yield from idioms.candidates(before, edit)
    yield from _however_called(before, after, edit)
    name = edit.old.called_name
    is_shared = name and name.text.lower() in known_names.COMMON_METHODS - known_names.UNIVERSAL_METHODS
    if (
        is_shared
        and name in edit.gone
        and len(edit.came) == 1
        and edit.old.receiver
        and not _is_namespace(before, edit.old.receiver)
    ):
        # Other types have a method of this name, so any receiver is a guess that the repository must bear out.
        for each in _at_level(before, after, edit, Level("any", receiver="any"), Needs.FEW_HITS):
            yield each._replace(needs=Needs.FEW_HITS)
    elif _respells_field(edit) and not _is_namespace(before, edit.old.receiver):
        for each in _at_level(before, after, edit, Level("any", receiver="any"), Needs.SOME_HITS):
            yield each._replace(needs=Needs.SOME_HITS)
    yield from _with_next_member(before, after, edit)
    for wider in _with_context(edit):
        # A change to the way to a function is about that function; any other context is a guess.
        is_guess = wider is not edit and not (wider.old.callee is not wider.old and wider.old.parts[0].holds(edit.old))
        is_argument = edit.old.parent is wider.old.arguments and is_telling(before, wider.old)
        levels: Sequence[Level] = (Level("shape"),) if _is_offset(edit) else _LEVELS
        if is_guess and edit.old.arguments and edit.old in edit.twins:
            # The call that was wrapped is the mistake, and must stay in the pattern.
            levels = tuple(level for level in levels if level.values in ("names", "shape", "exact"))
        for level in levels:
            for receiver, needs in _receivers(before, wider.old):
                doubt = Needs.SOME_HITS if is_argument else Needs.FEW_HITS
                wanted = doubt if is_guess and needs is Needs.NOTHING else needs
                yield from _at_level(before, after, wider, level._replace(receiver=receiver), wanted)


def _respells_field(edit: Edit) -> bool:
    old, new = edit.changes[0]
    is_field = edit.old.member is not None and edit.old.member[1] is old and not edit.old.arguments
    return is_field and old.text.lower() not in known_names.COMMON_METHODS and names_alone.is_respelt(old, new)


def _with_next_member(before: CodeFile, after: CodeFile, edit: Edit) -> Iterator[Candidate]:
    """`s.ctx.store` is told from any other `ctx` by `store`, since a receiver such as `s` or `self` says nothing."""
    old, new, receiver = edit.old.parent, edit.new.parent, edit.old.receiver
    if not (old and new and receiver and old.member and new.member) or edit.old.arguments or old.arguments:
        return
    name = edit.old.parts[-1].text
    if old.member[0] is edit.old and _is_anonymous(receiver) and not is_compound(name):
        if old.parent and new.parent and old.parent.callee is old:
            old, new = old.parent, new.parent
        wider = Edit(old, new, edit.changes, edit.aside)
        yield from _at_level(before, after, wider, _LEVELS[0]._replace(receiver="any"), Needs.NOTHING)


def _is_anonymous(receiver: Node) -> bool:
    return receiver.is_word and (len(receiver.text) <= 2 or receiver.text in ("self", "this"))


def _however_called(before: CodeFile, after: CodeFile, edit: Edit) -> Iterator[Candidate]:
    """A function with a name of its own has the same arguments when it is called bare, or through an alias."""
    name, callee = edit.old.called_name, edit.old.callee
    if not (name and callee and name.text.isidentifier()) or callee is edit.old:
        return
    if has_own_name(before, name) and callee in edit.twins and edit.twins[callee] is edit.new.callee:
        for level in (_LEVELS[0], _LEVELS[2]):
            for each in _at_level(before, after, edit, level._replace(any_callee=True), Needs.MORE_HITS):
                # The plain word lets the scanner pass over files without it.
                rule = {**(each.sensor.rule or {}), "all": [{"regex": name.text}]}
                yield each._replace(sensor=each.sensor._replace(rule=rule))


def _with_context(edit: Edit) -> Iterator[Edit]:
    """The edit, and then the edit with the calls around it."""
    around = [
        [node for node in takewhile(lambda node: not node.is_block, side.ancestors()) if node.arguments]
        for side in (edit.old, edit.new)
    ]
    if not _is_offset(edit):
        yield edit
    for old, new in islice(zip(*around, strict=False), _CONTEXT_DEPTH):
        yield Edit(old, new, edit.changes, edit.aside)


def _is_offset(edit: Edit) -> bool:
    """`len(a) + 1` for `len(a)` is wrong only in the call that takes it."""
    changed, parent = edit.gone + edit.came, edit.old.parent
    is_passed = parent is not None and parent.is_list and not edit.old.arguments
    return is_passed and bool(changed) and all(leaf.is_number for leaf in changed)


def _is_namespace(source: CodeFile, receiver: Node | None) -> bool:
    base = receiver.base if receiver else None
    return base is not None and (source.is_module(base.text) or base.text[:1].isupper())


def _receivers(source: CodeFile, node: Node) -> list[tuple[Receiver, Needs]]:
    """How far the receiver may vary. A module's function is unrelated to another's of the same name."""
    receiver = node.receiver
    if receiver is None or not _is_namespace(source, receiver):
        return [("any", Needs.NOTHING), ("named", Needs.NOTHING), ("exact", Needs.NOTHING)]
    if source.language != "python":
        return [("exact", Needs.NOTHING)]
    # What one file imports by name, another reaches through its module.
    imported = source.imports.get(receiver.text)
    is_member = imported is not None and len(imported.names) > 1
    if is_member:
        is_rare = node.called_name is not None and node.called_name.text.lower() not in known_names.COMMON_METHODS
        kinds: list[tuple[Receiver, Needs]] = [("any", Needs.MORE_HITS), ("qualified", Needs.NOTHING)]
        return [*(kinds if is_rare else kinds[1:]), ("exact", Needs.NOTHING)]
    return [("qualified", Needs.MORE_HITS), ("exact", Needs.NOTHING)]


def _at_level(before: CodeFile, after: CodeFile, edit: Edit, level: Level, needs: Needs) -> Iterator[Candidate]:
    found = template(before, edit, level)
    if len(found.kept) > _MAX_WORDS or len(set(METAVARIABLE.findall(found.patterns[0]))) > _MAX_HOLES:
        return
    if any((leaf in edit.twins and leaf.is_data) or _is_plain_local(before, leaf) for leaf in found.kept):
        return
    score = strength(before, edit, found)
    sensor = sensor_for(before.language, edit, found) if score > 0 else None
    if sensor is None:
        return
    if score < ENOUGH - (changes_logic(edit) and level.values == "shape"):
        needs = Needs.MORE_INSTANCES
    elif needs is Needs.NOTHING and changes_logic(edit):
        needs = Needs.FEW_HITS
    known = {word.text for word in found.kept}
    free = [word for word in found.introduced if word.is_word and word.text not in known and _is_free(word, edit.new)]
    requires = {word.text for word in free if word.text in after.imports or after.definitions(word.text)}
    if parameters_that_cure(edit):
        free = [word for word in free if word.start != edit.new.start]
    sensor = sensor._replace(fix=found.fix if _is_portable(before, after, edit, found, free) else None)
    # An option with the same value everywhere is missing in every call without it, however many there are.
    if needs is Needs.NOTHING and _may_be_right(before, edit, found) and not (found.missing and sensor.fix):
        needs = Needs.SOME_HITS
    is_joint = bool(level.names or level.receivers) and score >= ENOUGH and not _may_be_right(before, edit, found)
    candidate = Candidate(sensor, title_of(edit, found), needs, tuple(sorted(requires)), is_joint)
    if before.language in ("typescript", "tsx") and (wider := generics.with_any_types(candidate, edit)):
        yield wider
    yield candidate


def _is_plain_local(source: CodeFile, leaf: Node) -> bool:
    is_plain = leaf.is_word and leaf.text != "_" and not leaf.is_name and not (leaf.parent and leaf.parent.member)
    return is_plain and source.is_local(leaf)


def _may_be_right(source: CodeFile, edit: Edit, found: Template) -> bool:
    """Code that the fix only added to, or that has nothing rare in it, may be right in most other places."""
    if is_self_evident(edit) and not handler_of(edit.old):
        return False
    is_everyday = not has_rare_word(source, found) and not edit.old.arguments
    is_qualified = edit.old.called_name is edit.old.callee is not None and edit.new.receiver is not None
    is_bigger = not edit.gone and not (
        is_qualified and edit.old not in edit.twins and edit.new.called_name not in edit.came
    )
    return (is_everyday or is_bigger) and not (changes_spelling(edit) and "??" not in edit.new.key)


def _is_free(word: Node, code: Node) -> bool:
    """Whether the word refers to something outside the code."""
    return (not word.is_name or (word.parent is not None and word.parent.callee is word)) and not binds(code, word.text)


def _is_portable(before: CodeFile, after: CodeFile, edit: Edit, found: Template, free: Sequence[Node]) -> bool:
    """Whether the fix is right elsewhere too. One that spells out this place's variables or texts is not."""
    values = [word for word in free if not word.is_name and not (word.parent and word.parent.member)]
    if any(map(after.is_local, free)) or any(after.is_variable(word) for word in values):
        return False
    is_retagged = edit.old.kind == "jsx_opening_element" and edit.old.parts[1] not in edit.twins
    if (
        is_retagged
        or "_" in (leaf.text for leaf in edit.gone)
        or any(leaf.kind == "shorthand_property_identifier" for leaf in edit.came)
    ):
        return False
    # A new default or a new `await` goes with a change to the function, which the fix would not make.
    if "parameter" in edit.old.kind or (adds_await(edit) and in_plain_function(edit.old, before.language)):
        return False
    spelt = [
        leaf for leaf in found.introduced if leaf in edit.twins.values() and leaf not in map(edit.twins.get, found.kept)
    ]
    unused = set(METAVARIABLE.findall(found.patterns[0])) - set(METAVARIABLE.findall(found.fix))
    if any(leaf.is_literal for leaf in spelt) or any(dollars for dollars, _ in unused):
        return False
    return not any(leaf.is_block or leaf.is_prose or (unused and leaf.is_string) for leaf in found.introduced)
