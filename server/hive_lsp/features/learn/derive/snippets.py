"""Makes a piece of code stand alone, as a pattern or as an example."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from textwrap import dedent, indent
from typing import Any

from hive_lsp.core.engine.ast_rules import config_of
from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive.tree import Node, is_broken, parse

# An argument, a clause or a type is valid only inside something. The grammar decides which of these fits.
_SURROUNDINGS = (
    "f(%s)",
    "x = {%s}",
    "def f(%s): pass",
    "def f(a: %s): pass",
    "%s\ndef f(): pass",
    "try:\n    pass\n%s",
    "try {} %s",
    "let a: %s",
    "%s class A {}",
    "%s</{tag}>",
    "<a %s />",
    "func _() { _ = %s }",
    "func _() { %s }",
    "var _ %s",
    "fn f() { %s; }",
    "void f() { %s; }",
    "void f() { %s }",
    "class A { %s }",
    "class A { void f() { %s; } }",
    "class A { void f() { %s } }",
    "<?php %s;",
)
_FUNCTIONS = ("func _() {\n%s\n}", "void f() {\n%s\n}", "fn f() {\n%s\n}", "<?php\n%s")
_SHORT_EXAMPLE, _LONG_EXAMPLE = 4, 60


def _surrounded(code: str, node: Node) -> list[str]:
    tag = node.parts[1].text if node.is_element else "a"
    return [surrounding.replace("{tag}", tag) % code for surrounding in _SURROUNDINGS]


def pattern_for(code: str, node: Node, language: str) -> str | dict[str, str] | None:
    """The code as a pattern that matches the node: alone if that parses as meant, else in a context."""
    if matches(code, node, language):
        return code
    contexts = ({"context": context, "selector": node.kind} for context in _surrounded(code, node))
    return next((pattern for pattern in contexts if matches(pattern, node, language)), None)


def respelt(pattern: str | dict[str, str], code: str, other: str) -> str | dict[str, str]:
    """Other code in the same context."""
    return other if isinstance(pattern, str) else {**pattern, "context": pattern["context"].replace(code, other, 1)}


def matches(pattern: Any, node: Node, language: str, constraints: Mapping[str, Any] | None = None) -> bool:
    config: Any = config_of(Sensor(kind="ast", rule={"pattern": pattern}, constraints=constraints), language)
    with suppress(RuntimeError):
        return any(match.text() == node.text for match in node.raw.find_all(config))
    return False


def examples(old: Node, new: Node, language: str) -> Iterator[tuple[str, str]]:
    """The statement if it is short, else the least code that still parses, else more and more around it."""
    around = ([n for n in (side, *side.ancestors()) if n.parent and n.parent.is_block] for side in (old, new))
    whole = [(dedented(a), dedented(b)) for a, b in zip(*around, strict=False)]
    least = dedented(old), dedented(new)
    pairs = [pair for pair in whole[:1] if _height(pair) <= _SHORT_EXAMPLE]
    pairs += [(f"<?php {bad}", f"<?php {good}") for bad, good in pairs if language == "php"]
    pairs += [least, *zip(_surrounded(least[0], old), _surrounded(least[1], new), strict=True)]
    pairs += _alone_in_function(old, whole[0]) if whole else []
    pairs += [pair for pair in whole if _height(pair) <= _LONG_EXAMPLE]
    yield from (pair for pair in pairs if not any(is_broken(parse(code + "\n", language)) for code in pair))
    yield from pairs


def _alone_in_function(old: Node, pair: tuple[str, str]) -> Iterator[tuple[str, str]]:
    """The statement as the whole body of each function around it."""
    for body in old.ancestors():
        if body.is_block and (function := body.parent) and function.raw.field("parameters"):
            opener, closer = ("{", "\n}") if body.text.startswith("{") else ("", "")
            heading = f"{function.text[: body.start - function.start].rstrip()} {opener}".rstrip()
            bad, good = (f"{heading}\n{indent(code, '    ')}{closer}" for code in pair)
            yield bad, good


def in_function(pair: tuple[str, str], language: str) -> Iterator[tuple[str, str]]:
    """Statements as they are, or inside a function where the grammar needs one."""
    for frame in ("%s", *_FUNCTIONS):
        bad, good = (frame % (indent(code, "    ") if "\n" in frame else code) if code else "" for code in pair)
        if not any(is_broken(parse(code + "\n", language)) for code in (bad, good)):
            yield bad, good


def _height(pair: tuple[str, str]) -> int:
    return max(code.count("\n") + 1 for code in pair)


def dedented(node: Node) -> str:
    root = node.root
    line = root.text[: node.start - root.start].rpartition("\n")[2]
    margin = line[: len(line) - len(line.lstrip())]
    return dedent(margin + node.text)
