"""Names a structural lesson as a reviewer would."""

import re

from hive_lsp.core.memory.prose import shorten
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.specificity import handler_of
from hive_lsp.features.learn.derive.template import Template

_LONGEST_CODE = 70


def title_of(edit: Edit, found: Template) -> str:
    old, new = edit.old, edit.new
    mistake, instead = (_readable(code, edit, found) for code in (found.patterns[0], found.fix))
    same_call = old.called_name in edit.twins and edit.twins[old.called_name] is new.called_name
    call = _readable(show(old, {**found.layout, old.arguments: ["…"]}), edit, found) if old.arguments else mistake
    if found.missing and not any(leaf.is_name for leaf in edit.gone):
        return f"{mistake} needs {found.missing}"
    is_replaced = found.culprit and any(part in edit.twins for part in found.culprit.parts[:1])
    if (
        same_call
        and found.culprit
        and not is_replaced
        and not any(leaf.parent and leaf.parent.label for leaf in edit.came)
    ):
        return f"Do not pass {_readable(show(found.culprit, found.layout), edit, found)} to {call}"
    if same_call and "TEXT" in found.constraints:
        return (
            f"Do not pass {'an interpolated' if found.named['TEXT'].is_string else 'a concatenated'} string to {call}"
        )
    if edit.twins.get(old, new) is not new and not handler_of(old):
        if new.parts[0].text == "await":
            return f"{mistake} needs await"
        if not new.arguments and any(node.is_block for node in new.walk()):
            return f"Do not drop the result of {mistake}"
    return f"Use {instead} instead of {mistake}"


def _readable(code: str, edit: Edit, found: Template) -> str:
    """`.warn(…)` rather than `$OBJ.warn($$$ARGS)`."""
    constraints = found.constraints
    is_method = all(text.startswith(("$OBJ.", "$OBJ->")) for text in (found.patterns[0], found.fix))
    for name, node in found.named.items():
        if name == "OBJ" and node.base and ("regex" in constraints.get(name, ()) or not is_method):
            code = re.sub(r"\$OBJ\b", node.key[-1], code)
        elif name == "NAME":
            code = code.replace("$NAME", "/".join(re.findall(r"\w+", constraints[name]["regex"])))
        elif name != "TEXT" and (constraint := constraints.get(name, {})).keys() & {"kind", "regex"}:
            shown = "async …" if node.text.startswith("async") else node.text
            shown = '"…"' if node.is_string and "kind" in constraint else shown
            code = re.sub(rf"\${name}\b", shown.replace("\\", r"\\"), code)
    if is_method:
        code = re.sub(r"^\$OBJ(?=\.|->)", "", code)
    code = re.sub(r", \$\$\$REST\d?|\$\$\$MORE, ", "", code)
    for variable, word in (("A", "x"), ("B", "y"), ("C", "z"), ("OBJ", "obj")):
        code = re.sub(rf"(?<!\$)\${variable}\b", word, code)
    return shorten(" ".join(re.sub(r"\$+[A-Z][A-Z0-9]*\b", "…", code).split()).removesuffix(";"), _LONGEST_CODE)
