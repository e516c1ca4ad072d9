"""Names a lesson in one sentence that has the API in it."""

import re

from hive_lsp.core.memory.prose import shorten
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.template import Template
from hive_lsp.features.learn.derive.tree import CodeNode

_LONGEST_CODE = 48
_VARIABLE_NAMES = {"A": "x", "B": "y", "C": "z", "OBJ": "obj"}
# A metavariable reads as a value between these, and as nonsense in `[]$A{}`.
_MISPLACED_VARIABLE = re.compile(r"[\]\w]\$|\$\w+[{<]|\$\$\$BODY")


def title_of(template: Template) -> str:
    edit, old, new, culprit = template.edit, template.old, template.new, template.culprit
    api = _api(old, template)
    is_same_call = old.arguments is not None and not edit.wraps and not edit.replaces_callee
    if template.missing and not any(leaf.is_name for leaf in edit.gone):
        return f"{api} needs {template.missing.label}"
    if is_same_call and (text := template.holes.nodes.get("TEXT")):
        return f"Do not pass {'an interpolated' if text.is_string else 'a concatenated'} string to {api}"
    if is_same_call and culprit:
        heirs = [item for item in new.walk() if item.label and any(map(item.holds, edit.came))]
        if heirs and (heir := _code(heirs[-1], template)):
            return f"Pass {heir} instead of {_code(culprit, template) or culprit.label} to {api}"
        return f"Do not pass {_code(culprit, template) or culprit.label} to {api}"
    if edit.wraps and new.parts[0].text == "await":
        return f"{api} needs await"
    if edit.wraps and not new.arguments and any(node.is_block for node in new.walk()):
        return f"Do not drop the result of {api}"
    if new in edit.twins.values() and old.called_name:
        return f"Do not use {api}"  # the call went, and its argument or receiver stands alone
    mistake, instead = _code(old, template), _code(new, template)
    if mistake and instead and mistake != instead:
        return f"Use {instead} instead of {mistake}"
    if not is_same_call and (other := _api(new, template)) != api:
        return f"Use {other} instead of {api}"
    went, came = (
        next((leaf.text for leaf in side if leaf.is_name or leaf.is_literal), None) for side in (edit.gone, edit.came)
    )
    if not is_same_call:
        word = next((token for token in (*new.key, *old.key) if (token in old.key) != (token in new.key)), None)
        return f"{'Use' if word in new.key else 'Do not use'} {word} in {api}" if word else f"Mind the order in {api}"
    if came:
        return f"Pass {shorten(came, _LONGEST_CODE)} to {api}"
    return f"Do not pass {shorten(went, _LONGEST_CODE)} to {api}" if went else f"Mind the arguments of {api}"


def _api(node: CodeNode, template: Template) -> str:
    """`requests.get(…)` for a call. For other code, its first or its changed call, or else what kind of code it is."""
    call = next((inner for inner in node.walk() if inner.called_name and inner.start == node.start), None)
    if call and call.arguments and call.called_name:
        return _code(call, template, without=call.arguments) or f"{call.called_name.text}(…)"
    changed = (f"{n.text}(…)" for n in template.edit.gone + template.edit.came if n.is_called and n in node.leaves())
    kind = node.kind.replace("_", " ")
    return _code(node, template) or next(changed, f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}")


def _code(node: CodeNode, template: Template, without: CodeNode | None = None) -> str | None:
    """`.warn(…)` rather than `$OBJ.warn($$$ARGS)`. None for code that is too long or too odd for a sentence."""
    holes = template.holes
    code = show(node, {**holes.layout, **({without: ["…"]} if without else {})})
    if _MISPLACED_VARIABLE.search(code):
        return None
    for name, rule in holes.constraints.items():
        if name == "NAME":
            shown = "/".join(template.level.peer_names[:2])
        elif "kind" in rule or "regex" in rule:
            value = holes.nodes[name]
            shown = '"…"' if value.is_string or name == "TEXT" else value.key[-1] if value.base else value.key[0]
        else:
            continue
        code = re.sub(rf"\${name}\b", shown.replace("\\", r"\\"), code)
    if all(text.startswith(("$OBJ.", "$OBJ->")) for text in (template.pattern, template.fix)):
        code = code.removeprefix("$OBJ")
    code = re.sub(r", \$\$\$REST\d?", "", code)
    code = re.sub(r"(\$+)([A-Z][A-Z0-9]*)\b", lambda variable: _VARIABLE_NAMES.get(variable[2], "…"), code)
    code = " ".join(code.split()).removesuffix(";")
    return code if len(code) <= _LONGEST_CODE else None
