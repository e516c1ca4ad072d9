"""`fix_arguments` keeps a fix to the calls that it is known to be right for."""

import pytest

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor


@pytest.mark.parametrize(
    ("path", "code", "unshown"),
    [
        ("a.py", "a.old()", None),
        ("a.py", "a.old(x == 1, mode='r')", None),
        ("a.py", "a.old(x, y)", "y"),
        ("a.py", "a.old(x, Loader=y)", "Loader=y"),
        ("a.py", "a.old(**options)", "**options"),
        ("a.ts", "a.old<A, B>(x => x);", None),
        ("a.ts", "a.old(...all);", "...all"),
        ("a.go", "package a\nfunc f() { a.old(x, y) }", "y"),
        ("a.kt", "val b = a.old(x, size = 1)", "size = 1"),
    ],
)
def test_an_argument_that_is_not_listed_withholds_the_fix_and_keeps_the_finding(path, code, unshown):
    sensor = Sensor("ast", pattern="a.old($$$ARGS)", fix="a.fresh($$$ARGS)", fix_arguments="(_, mode)")
    [hit] = find_hits(sensor, path, code + "\n")
    assert bool(hit.fix) == (unshown is None)
    assert hit.no_fix == (unshown and f"the lesson does not show what becomes of `{unshown}`")
