"""Candidates in which a name is the whole mistake, whatever stands around it."""

import re
from collections.abc import Iterator
from typing import Any

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive import snippets
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.imports import is_standard
from hive_lsp.features.learn.derive.model import Candidate, Needs
from hive_lsp.features.learn.derive.names import ECMASCRIPT, IMPORT_KINDS, CodeFile
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.specificity import is_compound
from hive_lsp.features.learn.derive.tree import Node

_ECMASCRIPT_CALLS = ("call_expression", "new_expression")
_NAME_KINDS = {
    "python": ("identifier",),
    "go": ("identifier", "field_identifier"),
    **dict.fromkeys(ECMASCRIPT, ("identifier", "property_identifier")),
}


def candidates(before: CodeFile, after: CodeFile, edit: Edit) -> Iterator[Candidate]:
    found = (_function(before, edit), _option(edit), _value(before, after, edit), _retired(before, after, edit))
    yield from filter(None, (*found, _misplaced(before, edit), _banned(before, edit)))


def is_respelt(old: Node, new: Node) -> bool:
    """Whether one name has all the words of the other, as `text_type` and `text` do."""
    a, b = ({word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", n.text)} for n in (old, new))
    return bool(old.base and new.base and a and b) and (a <= b or b <= a)


def _value(before: CodeFile, after: CodeFile, edit: Edit) -> Candidate | None:
    """An imported constant or type that has a new spelling or a new home, wherever it is passed."""
    old, new = edit.changes[0]
    if not all((a.key, b.key) == (old.key, new.key) for a, b in edit.changes):
        return None
    if old.text.islower() and old.parent and new.parent and old.parent.member and old.parent.member[0] is old:
        old, new = old.parent, new.parent
    if not (old.base and new.base) or old.is_name or old is edit.old or (old.parent and old.parent.callee is old):
        return None
    is_imported, is_moved = old.base.text in before.imports, new.member and old.key[-1] == new.key[-1]
    is_retired = is_imported and old.base.text not in after.imports and old.is_word and is_compound(old.text)
    is_telling = old.member or is_compound(old.text)
    if not (is_retired or (is_imported and is_telling and is_respelt(old, new)) or is_moved):
        return None
    if before.is_variable(old) or after.is_local(new.base) or new.base.text in ("self", "this"):
        return None
    if not (pattern := snippets.pattern_for(old.text, old, before.language)):
        return None
    imports = [{"kind": kind} for kind in IMPORT_KINDS.get(before.language, ())]
    is_no_use = [
        {"inside": {"any": imports, "stopBy": "end"}},
        {"precedes": {"regex": "^=$"}},
        {"follows": {"regex": r"^(\.|class|def|enum|function)$"}},
    ]
    sensor = Sensor("ast", rule={"pattern": pattern, "not": {"any": is_no_use}}, fix=new.text)
    requires = tuple({new.base.text} & after.imports.keys())
    return Candidate(sensor, f"Use {new.text} instead of {old.text}", Needs.MORE_HITS, requires, stands_alone=True)


def _misplaced(source: CodeFile, edit: Edit) -> Candidate | None:
    """An argument that only its name shows to be in the wrong place: `run_job(t, ctx)` for `run_job(ctx, t)`."""
    old, new, name = edit.old.arguments, edit.new.arguments, edit.old.called_name
    if not (old and new and name and name in edit.twins and is_compound(name.text)):
        return None
    at = next((n for n, (a, b) in enumerate(zip(old.items, new.items, strict=False)) if a.key != b.key), None)
    if at is None or not old.items[at].is_word or not any(old.items[at].text in item.key[-1:] for item in new.items):
        return None
    word, head = old.items[at].text, "$_, " * at + old.items[at].text
    codes = [f"$FUNCTION({head}{rest})" for rest in ("", ", $$$")]
    first = next(((code, p) for code in codes if (p := snippets.pattern_for(code, edit.old, source.language))), None)
    if first is None:
        return None
    rule = {"any": [{"pattern": snippets.respelt(first[1], first[0], code)} for code in codes], "regex": name.text}
    sensor = Sensor("ast", rule=rule, constraints={"FUNCTION": {"regex": rf"\b{name.text}$"}})
    title = f"Pass {new.items[at].text} instead of {word} as argument {at + 1} of {name.text}(…)"
    return Candidate(sensor, title, Needs.MORE_HITS, stands_alone=True)


def _retired(before: CodeFile, after: CodeFile, edit: Edit) -> Candidate | None:
    """A function that the file no longer imports, whatever it was given. A standard one was only not needed here."""
    for call in edit.old.walk():
        base = call.callee.base if call.callee else None
        origin = before.imports.get(base.text) if base else None
        if not (base and origin and call.arguments and call.called_name in edit.gone) or base.text in after.imports:
            continue
        code = show(call, {call.arguments: ["$$$"]})
        module = origin.file or next(iter(origin.names), "")
        if not is_standard(module, before.language) and (pattern := snippets.pattern_for(code, call, before.language)):
            sensor = Sensor("ast", pattern=code) if pattern == code else Sensor("ast", rule={"pattern": pattern})
            title = f"Do not use {code.replace('$$$', '…')}"
            return Candidate(sensor, title, Needs.MORE_HITS, stands_alone=True)
    return None


def _function(source: CodeFile, edit: Edit) -> Candidate | None:
    """A function with a name of its own, which one file calls bare and another through its package."""
    old, new, kinds = edit.old.called_name, edit.new.called_name, _NAME_KINDS.get(source.language)
    if not (old and new and kinds and (old, new) in edit.changes and old.text.isidentifier()):
        return None
    if not all(leaf.is_name for leaf in edit.gone):
        return None  # a value went too, so the function may be wrong only with that value
    is_class = source.language != "go" and old.text[0].isupper()
    if not (is_compound(old.text) or is_class) or (edit.old.receiver and edit.old.receiver not in edit.twins):
        return None
    calls: list[dict[str, Any]] = [{"pattern": f"{old.text}($$$)"}, {"pattern": f"$_.{old.text}($$$)"}]
    if source.language == "go" and (package := go_package(source, edit.old)):
        # Other packages have constructors of the same name.
        in_package = {"inside": {"has": {"regex": f"^package {package}$", "kind": "package_clause"}, "stopBy": "end"}}
        call = {"kind": "call_expression"}
        calls = [
            {**call, "regex": rf"^\w*{package}\.{old.text}\("},
            {**call, "regex": rf"^{old.text}\(", **in_package},
        ]
    if source.language in ECMASCRIPT:
        # With `new`, or with type arguments.
        calls += [{"kind": kind, "regex": rf"^(new\s+)?([\w.]+\.)?{old.text}\b"} for kind in _ECMASCRIPT_CALLS]
    rule = {
        "regex": f"^{old.text}$",
        "any": [{"kind": kind} for kind in kinds],
        "inside": {"any": calls, "stopBy": "end"},
    }
    # No one pattern matches a call both with type arguments and without.
    has_types = any(part.kind == "type_arguments" for part in edit.old.parts) and len(edit.changes) == 1
    needs = Needs.NOTHING if has_types else Needs.MORE_HITS
    return Candidate(Sensor("ast", rule=rule, fix=new.text), f"Use {new.text}(…) instead of {old.text}(…)", needs)


def go_package(source: CodeFile, call: Node) -> str | None:
    """The name of the package whose function is called, whatever alias this file gives it."""
    origin = source.imports.get(call.receiver.text) if call.receiver else None
    path = re.sub(r"/v\d+$", "", origin.file) if origin else ""
    name = path.rpartition("/")[2]
    return name if name.isidentifier() and call.receiver and call.receiver.text.endswith(name) else None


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


def _banned(source: CodeFile, edit: Edit) -> Candidate | None:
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
