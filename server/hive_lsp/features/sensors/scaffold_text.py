"""The text of a pending test. Its body is a comment, so it breaks no build before someone has finished it."""

import json
import textwrap
from typing import NamedTuple

from hive_lsp.core.text.terminal import one_line

STYLES = ("example", "property", "differential")
FRAMEWORKS = ("pytest", "vitest", "jest", "go")

_PENDING = "pending: finish the test below, then delete this line"
_PYTEST = {
    "example": """\
from {module} import {imported}

assert {subject}(INPUT) == EXPECTED""",
    "property": """\
from hypothesis import given, strategies
from {module} import {imported}

@given(strategies.integers())
def holds(value):
    result = {subject}(value)
    assert INVARIANT

holds()""",
    "differential": """\
from {module} import {imported}
import {reference} as reference

for value in [INPUT]:
    assert {subject}(value) == reference.{subject}(value)""",
}
_JAVASCRIPT = {
    "example": "expect({subject}(INPUT)).toEqual(EXPECTED);",
    "property": """\
fc.assert(
  fc.property(fc.integer(), (value) => {{
    const result = {subject}(value);
    expect(INVARIANT).toBe(true);
  }}),
);""",
    "differential": """\
for (const value of [INPUT]) {{
  expect({subject}(value)).toEqual(reference.{subject}(value));
}}""",
}
_GO = {
    "example": """\
if got, want := {subject}(INPUT), EXPECTED; got != want {{
\tt.Errorf("got %v, want %v", got, want)
}}""",
    "property": """\
holds := func(value int) bool {{
\tresult := {subject}(value)
\treturn INVARIANT
}}
if err := quick.Check(holds, nil); err != nil {{
\tt.Error(err)
}}""",
    "differential": """\
for _, value := range []int{{INPUT}} {{
\tif got, want := {subject}(value), reference.{subject}(value); got != want {{
\t\tt.Errorf("for %v got %v, want %v", value, got, want)
\t}}
}}""",
}


class ScaffoldFacts(NamedTuple):
    framework: str
    style: str
    name: str  # of the test, as the framework wants it
    notes: tuple[str, ...]  # paragraphs for the opening comment
    subject: str  # what the test calls
    module: str  # where that is imported from; for Go, the package's name
    reference: str = ""
    commonjs: bool = False
    imports_runner: bool = False  # its `test` and `expect` are not globals


def scaffold_text(template: ScaffoldFacts) -> str:
    mark = "#" if template.framework == "pytest" else "//"
    paragraphs = (
        textwrap.wrap(one_line(note), 100, break_long_words=False, break_on_hyphens=False) for note in template.notes
    )
    opening = _commented("\n\n".join("\n".join(lines) for lines in paragraphs), mark)
    write = {"pytest": _pytest, "go": _go}.get(template.framework, _javascript)
    return f"{opening}\n\n{write(template)}\n"


def _commented(code: str, mark: str, indent: str = "") -> str:
    return "\n".join(f"{indent}{mark} {line}".rstrip() for line in code.split("\n"))


def _body(bodies: dict[str, str], template: ScaffoldFacts) -> str:
    names = {key: one_line(getattr(template, key)) for key in ("subject", "module", "reference")}
    return bodies[template.style].format(imported=names["subject"].partition(".")[0], **names)


def _pytest(template: ScaffoldFacts) -> str:
    body = _commented(_body(_PYTEST, template), "#", "    ")
    return f'import pytest\n\n\ndef {template.name}():\n    pytest.skip("{_PENDING}")\n{body}'


def _javascript(template: ScaffoldFacts) -> str:
    wanted = [(f"{{ {one_line(template.subject).partition('.')[0]} }}", template.module)]
    wanted += [("fc", "fast-check")] * (template.style == "property")
    wanted += [("reference", template.reference)] * (template.style == "differential")
    form = "const {} = require({});" if template.commonjs else "import {} from {};"
    imports = [
        form.format(f"* as {name}" if name.isalpha() and not template.commonjs else name, json.dumps(source))
        for name, source in wanted
    ]
    runner = "vitest" if template.framework == "vitest" else "@jest/globals"
    title = json.dumps(one_line(template.name), ensure_ascii=False)
    code = "\n".join(
        [*imports, "", f"test({title}, () => {{", textwrap.indent(_body(_JAVASCRIPT, template), "  "), "});"]
    )
    opening = f'import {{ expect, test }} from "{runner}";\n\n' if template.imports_runner else ""
    return f"{opening}test.todo({title}); // {_PENDING}\n\n{_commented(code, '//')}"


def _go(template: ScaffoldFacts) -> str:
    extra = {"property": '"testing/quick"', "differential": f"reference {json.dumps(template.reference)}"}
    imports = "\n".join(['\t"testing"', *([f"\t// {extra[template.style]}"] if template.style in extra else [])])
    body = _commented(_body(_GO, template), "//", "\t")
    function = f'func {template.name}(t *testing.T) {{\n\tt.Skip("{_PENDING}")\n{body}\n}}'
    return f"package {template.module}\n\nimport (\n{imports}\n)\n\n{function}"
