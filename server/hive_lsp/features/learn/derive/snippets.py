"""Makes a piece of code stand alone, as a pattern or as an example."""

from collections.abc import Iterator
from textwrap import dedent, indent

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.tree import CodeNode, is_broken, parse

Example = tuple[str, str]

# An argument, a clause or a type is valid only inside something. The grammar decides which of these fits.
_SURROUNDINGS = (
    *("f(%s)", "x = {%s}", "def f(a: %s): pass", "let a: %s", "var _ %s", "%s</{tag}>", "<a %s />"),
    *("func _() { _ = %s }", "class A { %s }"),
)
_SHORT_EXAMPLE, _LONG_EXAMPLE = 4, 60


def pattern_for(code: str, node: CodeNode, file: CodeFile) -> str | dict[str, str] | None:
    """The code as a pattern that matches the node: alone if that parses as meant, else in a context."""
    patterns: list[str | dict[str, str]] = [code]
    patterns += [{"context": context, "selector": node.kind} for context in _surrounded(code, node, file)]
    for pattern in patterns:
        sensor = Sensor("ast", pattern=code) if pattern == code else Sensor("ast", rule={"pattern": pattern})
        if any(match.start == node.start and abs(match.end - node.end) <= 1 for match in file.matches(sensor)):
            return pattern
    return None


def examples(old: CodeNode, new: CodeNode, before: CodeFile, after: CodeFile) -> Iterator[Example]:
    """The statement if it is short, else the least code that still parses, else more and more around it."""
    around = ([n for n in (side, *side.ancestors()) if n.parent and n.parent.is_block] for side in (old, new))
    whole = [(before.dedented(a), after.dedented(b)) for a, b in zip(*around, strict=False)]
    bad, good = before.dedented(old), after.dedented(new)
    pairs = [pair for pair in whole[:1] if _height(pair) <= _SHORT_EXAMPLE]
    pairs += [(bad, good), *zip(_surrounded(bad, old, before), _surrounded(good, new, after), strict=True)]
    pairs += _alone_in_function(old, whole[0]) if whole else []
    pairs += [pair for pair in whole if _height(pair) <= _LONG_EXAMPLE]
    opening = LANGUAGES[before.grammar].opening
    pairs = [(opening + bad, opening + good) for bad, good in pairs]
    yield from (pair for pair in pairs if _parses(pair, before))
    yield from pairs


def statement_examples(bad: str, good: str, file: CodeFile) -> Iterator[Example]:
    """Statements as they are, or inside a function where the grammar needs one."""
    language = LANGUAGES[file.grammar]
    for frame in filter(None, ("%s", language.frame)):
        was, now = (language.opening + frame % code if code else "" for code in (bad, good))
        if _parses((was, now), file):
            yield was, now


def _surrounded(code: str, node: CodeNode, file: CodeFile) -> list[str]:
    language = LANGUAGES[file.grammar]
    tag = node.parts[1].text if node.is_element else "a"
    frames = filter(None, (language.frame, *_SURROUNDINGS))
    return [frame.replace("{tag}", tag) % code for frame in frames]


def _alone_in_function(old: CodeNode, pair: Example) -> Iterator[Example]:
    """The statement as the whole body of each function around it."""
    for body in old.ancestors():
        if body.is_block and (function := body.parent) and function.is_function:
            opener, closer = ("{", "\n}") if body.text.startswith("{") else ("", "")
            heading = f"{function.text[: body.start - function.start].rstrip()} {opener}".rstrip()
            bad, good = (f"{heading}\n{indent(dedent(code), '    ')}{closer}" for code in pair)
            yield bad, good


def _parses(pair: Example, file: CodeFile) -> bool:
    return not any(is_broken(parse(code + "\n", file.grammar)) for code in pair)


def _height(pair: Example) -> int:
    return max(code.count("\n") + 1 for code in pair)
