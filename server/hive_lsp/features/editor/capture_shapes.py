"""Generalises code that somebody points at as a mistake. There is no fix to show what matters, so the call does.

It compiles and matches patterns, so it runs only in a worker.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.anti_pattern import code_as_regex
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import REDACTED, redact, secrets_in
from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.embedded import is_notebook
from hive_lsp.features.learn.derive import snippets
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.conditions import ast_sensor
from hive_lsp.features.learn.derive.finding import programs_in
from hive_lsp.features.learn.derive.modules import Modules
from hive_lsp.features.learn.derive.printing import Part, show, shown
from hive_lsp.features.learn.derive.specificity import EVERYDAY_FUNCTIONS, UNIVERSAL_METHODS
from hive_lsp.features.learn.derive.template import Holes, built_string, ending_in
from hive_lsp.features.learn.derive.tree import CodeNode


class Shape(NamedTuple):
    """One way to read the code as a rule."""

    label: str
    sensor: Sensor
    """It finds the code where it stands, and again in its bad example."""
    is_default: bool = False


def shapes_at(path: str, text: str, span: Span, code: str, paths: Sequence[str]) -> list[Shape]:
    """From narrow to wide. `code` is the selected text; without any, the span is a cursor in a call."""
    for file in programs_in(path, text) if not is_notebook(path) else ():
        if span.end_line <= len(file.lines.lines) and (node := _selected(file, span)):
            shapes = {shape.label: shape for shape in _shapes(file, node, Modules(paths))}
            if any(shape.is_default for shape in shapes.values()):
                return list(shapes.values())
    return _as_text(CodeFile(path, text), span, code) if code else []


def _selected(file: CodeFile, span: Span) -> CodeNode | None:
    """The one node that is selected, comments aside, or the call around a cursor."""
    start, end = file.lines.offset(*span[:2]), file.lines.offset(*span[2:])
    if start == end:
        nodes = (file.tree.covering(at, at + 1) for at in (start, max(start - 1, 0)))
        around = (outer for node in nodes for outer in _up_to_block(node))
        return next((outer for outer in around if outer.called_name), None)
    node = file.tree.covering(start, end)
    if not (start <= node.start and node.end <= end + 1 and not node.is_block):
        inside = [part for part in node.parts if part.start < end and start < part.end]
        if len(inside) != 1 or not (start <= inside[0].start and inside[0].end <= end + 1):
            return None
        node = inside[0]
    node = node.core
    if node.parent and (node.parent.callee is node or node.parent.called_name is node):
        return node.parent if node.parent.arguments else node.parent.parent
    return node if node.children else None


def _up_to_block(node: CodeNode) -> Iterator[CodeNode]:
    while not node.is_block and node.parent:
        yield node
        node = node.parent


def _shapes(file: CodeFile, node: CodeNode, modules: Modules) -> Iterator[Shape]:
    call = None if node.arguments is None and any(inner.is_block for inner in node.walk()) else _main_call(file, node)
    layouts = [(node, _Generaliser(file).exactly(node), call is None)]
    if call:
        default = _Generaliser(file).call(call)
        layouts += [(call, _Generaliser(file).exactly(call), False), (call, default, True)]
        layouts += [(call, _Generaliser(file).call(call, any_arguments=True), False)]
    default_code = next(show(root, holes.layout) for root, holes, is_default in layouts if is_default)
    for root, holes, _ in layouts:
        code = show(root, holes.layout)
        words = list(shown(root, holes.layout))
        if not any(word.named for word in words) or not (pattern := snippets.pattern_for(code, root, file)):
            continue
        sensor = ast_sensor({"pattern": pattern})._replace(
            constraints=holes.constraints or None, imports=modules.imports_for(file, words), paths=file.scope
        )
        examples = map(redact, (file.dedented(node), *(bad for bad, _ in snippets.examples(node, node, file, file))))
        if example := next((bad for bad in examples if find_hits(sensor, file.plain_path, bad)), None):
            yield Shape(code, sensor._replace(examples_bad=(example,)), code == default_code)


def _main_call(file: CodeFile, node: CodeNode) -> CodeNode | None:
    """The first call that names an API: `eval` in `print(eval(x))`, and `load` in `load(x).strip()`."""
    calls = [inner for inner in node.walk() if inner.called_name]

    def is_everyday(call: CodeNode) -> bool:
        name = call.called_name.text.lower() if call.called_name else ""
        if call.receiver is None:
            return name in EVERYDAY_FUNCTIONS or name == "print"
        return name in UNIVERSAL_METHODS and not file.is_namespace(call.receiver)

    return min(calls, key=is_everyday, default=None)


class _Generaliser:
    """Keeps the API and the literals that matter, and turns the rest into metavariables."""

    def __init__(self, file: CodeFile) -> None:
        self._file, self._holes = file, Holes()

    def exactly(self, node: CodeNode) -> Holes:
        """Only variables, blocks and secrets vary. A variable that stands twice is one metavariable."""
        variables: dict[str, str] = {}
        for leaf in node.leaves():
            if leaf.is_block:
                self._holes.add_block(leaf)
            elif self._file.is_secret(leaf):
                self._holes.add(leaf, constraint={"kind": leaf.kind})
            elif leaf.is_word and not leaf.is_name and self._is_variable(leaf):
                variables[leaf.text] = self._holes.layout[leaf] = variables.get(leaf.text) or self._holes.add(leaf)
        return self._holes

    def call(self, call: CodeNode, *, any_arguments: bool = False) -> Holes:
        assert call.arguments and call.called_name
        receiver = call.receiver
        has_options = not any_arguments and self._keep_options(call.arguments)
        if not has_options:
            self._holes.layout[call.arguments] = ["$$$" + self._holes.new_name("ARGS")]
        if receiver and receiver.called_name:
            self.call(receiver, any_arguments=any_arguments)
        elif receiver and (receiver.base is None or self._is_variable(receiver.base)):
            # Every object has a `get`, so only its name says whose is meant.
            needs_name = call.called_name.text.lower() in UNIVERSAL_METHODS and not has_options and receiver.base
            self._holes.add(receiver, "OBJ", ending_in(receiver.key[-1:]) if needs_name else None)
        return self._holes

    def _is_variable(self, word: CodeNode) -> bool:
        """A receiver that the file does not bind is a global, and part of the API."""
        is_receiver = word.parent is not None and word.parent.receiver is word
        return self._file.is_variable(word) and (not is_receiver or self._file.is_bound(word))

    def _keep_options(self, items: CodeNode) -> bool:
        """Keeps the items that matter, each where it has to stand. False if there is none."""
        wanted = [item for item in items.items if self._matters(item)]
        if not wanted:
            return False
        last = max((items.items.index(item) for item in wanted if not item.label), default=-1)
        head = items.items[: last + 1]
        parts: list[Part] = [item if item in wanted else self._holes.add(item) for item in head]
        parts += [] if head else ["$$$" + self._holes.new_name("ARGS")]
        parts += [item for item in wanted if item not in head]
        self._holes.layout[items] = [*parts, "$$$" + self._holes.new_name("REST")]
        for item in wanted:
            value = _value_of(item)
            if value.is_list:
                self._keep_options(value)
            elif rule := built_string(value) or (self._file.is_secret(value) and {"kind": value.kind}):
                self._holes.add(value, "TEXT", rule)
        return True

    def _matters(self, item: CodeNode) -> bool:
        """A flag, a mode, a library's constant, a secret or a built text; not a message or a quantity."""
        value = _value_of(item)
        if value.is_list:
            return any(inner.label and self._matters(inner) for inner in value.items)
        if value.is_number:
            return re.match(r"-|0", value.text) is not None
        if value.is_literal:
            return not value.is_data or self._file.is_secret(value)
        return bool(built_string(value) or (value.member and value.base and value.base.text in self._file.imports))


def _value_of(item: CodeNode) -> CodeNode:
    return item.parts[-1].core if item.label and item.parts else item.core


def _as_text(file: CodeFile, span: Span, code: str) -> list[Shape]:
    """For a selection that is no piece of a syntax tree."""
    example = redact(code, secrets_in("\n".join(file.lines.lines[span.line - 1 : span.end_line])))
    if not re.search(r"\w", example.replace(REDACTED, "")):
        return []
    whole = code_as_regex(example, exact=True).replace(REDACTED, r"[^\s\"']+")
    # The selection may start or end inside a word.
    for pattern in (whole, whole.removeprefix(r"(?<![\w$])").removesuffix(r"(?![\w$])")):
        plain = Sensor(pattern=pattern, flags="s" if "\n" in code else "", paths=file.scope, examples_bad=(example,))
        for sensor in (plain._replace(skip=("comments",)), plain):
            is_in_place = any(hit.span[:2] == span[:2] for hit in find_hits(sensor, file.path, file.text))
            if is_in_place and find_hits(sensor, file.path, example):
                return [Shape(" ".join(example.split()), sensor, is_default=True)]
    return []
