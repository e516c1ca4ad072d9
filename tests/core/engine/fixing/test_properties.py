"""A fixed file's tree is the old tree with the substitution made. Python's own parser is the judge."""

import ast
import copy
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from support.engine import fixed_text

# Each `_` takes an expression.
SHAPES = [
    *(f"_ {sign} _" for sign in ("+", "-", "*", "**", "%", "|", "<<", "<", "==", "in", "is not", "and", "or")),
    *("-_", "~_", "not _", "await _", "_.name", "_[_]", "_(_)", "str(_, key=_)", "[_, _]", "(_, _)", "{_: _}"),
    *("_ if _ else _", "lambda: _", "(n := _)", "[_ for n in _ if _]", "(_ for n in _)"),
]


def filled(shape, parts):
    parts = iter(parts)
    return re.sub("_", lambda _: f"({next(parts)})", shape)


def expressions(leaves, most):
    def shaped(inner):
        return st.builds(filled, st.sampled_from(SHAPES), st.lists(inner, min_size=3, max_size=3))

    return st.recursive(st.sampled_from(leaves), shaped, max_leaves=most)


def tidy(code):
    """With only the brackets that it needs."""
    return ast.unparse(ast.parse(code))


class Substitution(ast.NodeTransformer):
    def __init__(self, template):
        self.template, self.parts = ast.parse(template, mode="eval").body, {}

    def visit_Call(self, node):
        if getattr(node.func, "id", "") != "old":
            return self.generic_visit(node)
        self.parts = dict(zip("AB", node.args, strict=True))
        return self.visit(copy.deepcopy(self.template))

    def visit_Name(self, node):
        return self.parts.get(node.id, node)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    first=expressions(["a", "1", "'s'"], 3),
    second=expressions(["b", "2.5"], 3),
    fix=st.builds(filled, st.sampled_from(SHAPES[:-3]), st.permutations(["A", "B", "b"])),
    around=st.builds(filled, st.sampled_from([*SHAPES[:-3], "_"]), st.permutations(["HERE", "a", "b"])),
    space=st.sampled_from([" ", "\n        ", "  # why\n        "]),
)
def test_the_fixed_tree_is_the_tree_with_the_substitution_made(first, second, fix, around, space):
    call = f"old({tidy(f'[{first}]')[1:-1]},{space}{tidy(f'[{second}]')[1:-1]})"
    statement = tidy(f"x = [({around}), HERE]" if "HERE" not in around else f"x = ({around})").replace("HERE", call)
    text = f"async def f(a, b, old):\n    {statement}\n"
    sensor = Sensor(kind="ast", pattern="old($A, $B)", fix=re.sub(r"\b[AB]\b", r"$\g<0>", tidy(fix)))
    expected = Substitution(fix).visit(ast.parse(text))
    [hit] = find_hits(sensor, "a.py", text)
    if hit.fix:
        assert ast.dump(ast.parse(fixed_text("a.py", text, [hit.fix]))) == ast.dump(expected)
    else:
        assert "# why" in hit.no_fix or not compiles(expected), (text, sensor.fix, hit.no_fix)


def compiles(tree):
    try:
        compile(ast.unparse(tree), "expected", "exec")
    except SyntaxError:
        return False
    return True
