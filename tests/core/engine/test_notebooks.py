"""Notebooks: their cells, their magics, and the way back to the file."""

import json

import pytest

from hive_lsp.core.engine.hit import Failure, Job, Probe
from hive_lsp.core.engine.matching import find_hits, match_job
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.embedded.notebook import Notebook
from support.notebooks import notebook

EVAL = Sensor(kind="ast", pattern="eval($A)")
LAYOUTS = [{"indent": 1}, {"indent": "\t", "ensure_ascii": False}, {"separators": (",", ":")}, {"as_one_string": True}]


def found(sensor, text):
    lines = Lines(text)
    spans = (hit.span for hit in find_hits(sensor, "a.ipynb", text))
    return [text[lines.offset(*span[:2]) : lines.offset(*span[2:])] for span in spans]


@pytest.mark.parametrize(
    "cells",
    [
        ["%matplotlib inline\n!echo eval(no) 'it\neval(yes)"],
        ["%time a = eval(yes)"],
        ["for a in b:\n    %timeit -n 10 -r3 -q eval(yes)\n    c()"],
        ["a = %timeit -o eval(yes)"],
        ["files = !ls eval(no)\nhome = %env eval(no)\neval?\neval(yes)"],
        ["!echo \\\n  eval(no)\neval(yes)"],
        ["pip install a[b\neval(yes)"],
        ["cat - eval(yes)"],
        ["a = (b\n % eval(yes))"],
        ["a = f'''\n%s {eval(yes)}\n'''"],
        ["%%time\neval(yes)"],
        ["%%capture out\n%%timeit\neval(yes)"],
        ["%%bash\neval(no)", "%%sql\nselect eval(no)", "%%html\neval(no)", "eval(yes)"],
        ["%%writefile a.txt\neval(no)", "%%writefile a.py\neval(yes)"],
        ["%%javascript\nconst a = eval(yes)"],
        ["a = '''never closed", "eval(yes)\nb = ''''''"],
        ["a = 'é😀\\\\'\r\n\tb = \"\x1e\"; eval(yes)"],
        [("markdown", "eval(no)"), ("raw", "eval(no)"), "", "eval(yes)"],
    ],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_code_cells_are_read_as_ipython_reads_them(cells, layout):
    assert found(EVAL, notebook(*cells, **layout)) == ["eval(yes)"]


def test_what_stands_for_a_magic_is_no_finding():
    assert found(Sensor(kind="ast", rule={"kind": "identifier"}), notebook("%time a\n!ls")) == ["a"]


def test_a_shell_sensor_reads_escapes_and_shell_cells():
    sensor = Sensor(kind="ast", pattern="sudo $A", language="bash")
    assert found(sensor, notebook("!sudo a\nsudo = 1", "%%bash\nsudo b")) == ["sudo a", "sudo b"]


def test_the_kernel_tells_the_language():
    assert found(EVAL, notebook("eval(a)", language="R")) == []
    assert found(EVAL._replace(language="python"), notebook("eval(a)", language="typescript")) == []
    assert found(EVAL, notebook("let a: A = eval(a)", language="typescript")) == ["eval(a)"]


def test_a_regex_reads_code_as_it_is_typed_and_the_rest_as_it_is_saved():
    text = notebook(("markdown", "key one"), 'f("key")  # key two', output="key three")
    assert found(Sensor(pattern=r'^f\("key'), text) == [r"f(\"key"]
    assert sorted(found(Sensor(pattern=r"key \w+"), text)) == ["key one", "key three", "key two"]
    assert found(Sensor(pattern="key", skip=("comments",)), text) == ["key"]


@pytest.mark.parametrize("text", ['{"cells": [\n<<<<<<< HEAD\neval(a)', '{"worksheets": []}', '{"cells": [1]}', "[]"])
def test_a_broken_notebook_is_a_failure_and_no_pass(text):
    [(_, result)] = match_job(Job("a.ipynb", text, [Probe(EVAL, "python")]))
    assert isinstance(result, Failure) and "notebook is not" in result.cause


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_edit_of_a_cell_changes_that_cell_alone(layout):
    code, new = 'é = "😀"\n\nb\n', '"\\\n\t'
    text = notebook("first", code, "last", output="out", **layout)
    book = Notebook(text)
    plain, saved, origin = Lines(book.unfolded), Lines(text), book.unfolded.index(code)
    for start in range(len(code) + 1):
        for end in range(start, len(code) + 1):
            span, escaped = book.edit_in_file(plain.span(origin + start, origin + end), new)
            edited = text[: saved.offset(*span[:2])] + escaped + text[saved.offset(*span[2:]) :]
            sources = ["".join(cell["source"]) for cell in json.loads(edited)["cells"]]
            assert sources == ["first", code[:start] + new + code[end:], "last"]
