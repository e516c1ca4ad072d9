"""Candidates in which a name is the whole mistake, whatever stands around it."""

from collections.abc import Iterator

from hive_lsp.learn import snippets
from hive_lsp.learn.edits import Edit
from hive_lsp.learn.model import Candidate, Needs
from hive_lsp.learn.names import ECMASCRIPT, Source
from hive_lsp.learn.printing import show
from hive_lsp.learn.strength import is_compound
from hive_lsp.memory.model import Sensor

_ECMASCRIPT_CALLS = ("call_expression", "new_expression")
_NAME_KINDS = {
    "python": ("identifier",),
    "go": ("identifier", "field_identifier"),
    **dict.fromkeys(ECMASCRIPT, ("identifier", "property_identifier")),
}


def candidates(source: Source, edit: Edit) -> Iterator[Candidate]:
    yield from filter(None, (_function(source, edit), _option(edit), _banned(source, edit)))


def _function(source: Source, edit: Edit) -> Candidate | None:
    """A function with a name of its own, which one file calls bare and another through its package."""
    old, new, kinds = edit.old.called_name, edit.new.called_name, _NAME_KINDS.get(source.language)
    if not (
        old and new and kinds and edit.changes == ((old, new),) and is_compound(old.text) and old.text.isidentifier()
    ):
        return None
    calls = [{"pattern": f"{old.text}($$$)"}, {"pattern": f"$_.{old.text}($$$)"}]
    if source.language in ECMASCRIPT:
        # With `new`, or with type arguments.
        calls += [{"kind": kind, "regex": rf"^(new\s+)?([\w.]+\.)?{old.text}\b"} for kind in _ECMASCRIPT_CALLS]
    rule = {
        "regex": f"^{old.text}$",
        "any": [{"kind": kind} for kind in kinds],
        "inside": {"any": calls, "stopBy": "end"},
    }
    # A pattern cannot leave type arguments open.
    needs = Needs.NOTHING if any(part.kind == "type_arguments" for part in edit.old.parts) else Needs.MORE_HITS
    return Candidate(Sensor("ast", rule=rule, fix=new.text), f"Use {new.text}(…) instead of {old.text}(…)", needs)


def _option(edit: Edit) -> Candidate | None:
    """An option with a name of its own, which has a new name at whatever depth it stands."""
    old, new = edit.changes[0]
    is_all = all((a.text, b.text) == (old.text, new.text) for a, b in edit.changes)
    if not (
        is_all and old.parent and old.parent.kind == "pair" and old.parent.label == old.text and is_compound(old.text)
    ):
        return None
    rule = {"kind": old.kind, "regex": f"^{old.text}$", "inside": {"kind": "pair", "field": "key"}}
    return Candidate(Sensor("ast", rule=rule, fix=new.text), f"Use {new.text} instead of {old.text}", Needs.MORE_HITS)


def _banned(source: Source, edit: Edit) -> Candidate | None:
    """A function that gave way to another, with arguments of another form."""
    old, new, twins = edit.old, edit.new, edit.twins
    name, receiver = old.called_name, old.receiver
    if not (name and old.arguments and new.arguments) or name in twins:
        return None
    inner = [node for node in old.arguments.walk() if node not in twins and not node.is_list and node.children]
    if receiver:
        is_gone = receiver not in twins and receiver.base is not None and source.is_module(receiver.base.text)
    else:
        is_gone = is_compound(name.text) and any(map(new.arguments.holds, edit.came))
    if not is_gone or not inner or any(node.arguments for node in inner):
        return None
    code = show(old, {old.arguments: ["$$$"]})
    title = f"Use {show(new, {new.arguments: ['…']})} instead of {code.replace('$$$', '…')}"
    return Candidate(Sensor("ast", pattern=code), title) if snippets.matches(code, old, source.language) else None
