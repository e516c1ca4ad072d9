"""In the texts below, `W` stands for a waiver. It must waive each `eval(ok)`, and no `eval(no)`."""

import re

import pytest

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.waivers import Waivers
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.features.editor.waiver_edit import waiver_insertion
from support.project import places

RULE = Rule("2026-01-02-gotcha-no-eval", "m.md", sensor=Sensor(pattern="eval"), ast_grep_id="theirs")


def assert_waives_only_ok(path, text):
    lines = Lines(text)
    calls = list(re.finditer(r"eval\(\s*(ok|no)", text))
    waivers = Waivers(path, text).of(RULE, [lines.span(*call.span()) for call in calls])
    assert calls and ["ok" if waiver else "no" for waiver in waivers] == [call[1] for call in calls]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.py", "eval(x)  # hive-ignore[no-eval]: trusted", "trusted"),
        ("a.py", "# hive-ignore[2026-01-02-gotcha-no-eval]: trusted\neval(x)", "trusted"),
        ("a.py", "# hive-ignore[no-eval]: one\n# hive-ignore[other]: two\neval(x)", "one"),
        ("a.py", "eval(x)  # noqa  hive-ignore[other, no-eval]: both", "both"),
        ("a.tsx", "  {/* hive-ignore[no-eval]: in JSX */}\neval(x)", "in JSX"),
        ("a.html", "<!-- hive-ignore[no-eval]: markup -->\neval(x)", "markup"),
        ("a.html.erb", "<%# hive-ignore[no-eval]: ERB %>\neval(x)", "ERB"),
        ("a.html.erb", "<%# hive-ignore[no-eval]: one %>\n<%# hive-ignore[other]: two %>\neval(x)", "one"),
        ("a.hbs", "{{!-- hive-ignore[no-eval]: Handlebars --}}\neval(x)", "Handlebars"),
        ("a.blade.php", "{{-- hive-ignore[no-eval]: Blade --}}\neval(x)", "Blade"),
        ("a.tmpl", "{{/* hive-ignore[no-eval]: Go */}}\neval(x)", "Go"),
        ("a.cshtml", "@* hive-ignore[no-eval]: Razor *@\neval(x)", "Razor"),
        ("a.bat", "REM hive-ignore[no-eval]: batch\nREM more\neval(x)", "batch"),
        ("a.js", "eval(a.replace(/'/g, '')) // hive-ignore[no-eval]: it's ours", "it's ours"),
        ("Dockerfile", "RUN eval # hive-ignore[no-eval]: no extension", "no extension"),
        ("a.py", "eval(x)  # hive-ignore[no-eval]", None),
        ("a.c", "eval(x); /* hive-ignore[no-eval]: */", None),
        ("a.py", "eval(x)  # hive-ignore[other]: trusted", None),
        ("a.py", "eval('# hive-ignore[no-eval]: in a string')", None),
    ],
)
def test_how_a_waiver_is_written(path, text, reason):
    last = text.count("\n") + 1
    [waiver] = Waivers(path, text).of(RULE, [Span(last, 1, last, 2)])
    assert (waiver and waiver.reason) == reason


STATEMENTS = [
    ("a.py", "x = eval(\n    ok\n)  # W\ny = eval(no)"),
    ("a.py", "eval(no)\n# W\nx = build(\n    name, eval(ok)\n)\neval(no)"),
    ("a.py", "x = build(\n    name,  # W\n    eval(ok),\n)"),
    ("a.py", "x = {\n    'a': eval(ok),\n}  # W"),
    ("a.py", "x = 1 + \\\n    eval(ok) + \\\n    2  # W"),
    ("a.py", 'x = eval(ok, """\n(\n""")  # W\neval(no)'),
    ("a.py", "# W\n# and its second line\n# pylint: disable-next=eval-used\neval(ok)\neval(no)"),
    ("a.py", "f()  # W\neval(no)"),
    ("a.py", "# W\n\neval(no)"),
    ("a.py", "# W\nif eval(ok):\n    eval(no)"),
    ("a.py", "# W\ndef f():\n    return eval(no)"),
    ("a.py", "if a:  # W\n    eval(no)"),
    ("a.py", "if eval(ok):\n    # W\n    go()\n    eval(no)\nelif eval(no):\n    pass"),
    ("a.py", "if eval(no):\n    go()\n    # W\n    eval(ok)"),
    ("a.py", "if eval(no):\n    eval(ok)  # W"),
    ("a.py", "if eval(ok):\n    go()  # W"),
    ("a.py", "# W\n@route(\n    '/'\n)\n@cached\ndef f(a=eval(ok)):\n    eval(no)"),
    ("a.js", "if (eval(ok)) {\n  // W\n  go();\n  eval(no);\n} else if (eval(no)) {\n}"),
    ("a.js", "if (eval(ok)) {\n  // W\n}"),
    ("a.js", "if (eval(ok))\n  go(); // W\neval(no);"),
    ("a.js", "// W\nrun(() => {\n  eval(no);\n  go();\n}, eval(ok));\neval(no);"),
    ("a.js", "run(() => {\n  eval(ok); // W\n  eval(no);\n}, eval(no));"),
    ("a.js", "setTimeout(() => {\n  eval(ok);\n}, 100); // W"),
    ("a.js", "function f() {\n  eval(no);\n  eval(no);\n} // W"),
    ("a.js", "const x = {\n  a: eval(ok),\n  b\n}; // W"),
    ("a.js", "const x = eval(ok)\n  .then(a)\n  .then(b) // W\neval(no)"),
    ("a.js", "// W\nconst x =\n  a ||\n  eval(ok);\neval(no);"),
    ("a.js", "/* W */ go();\neval(no);"),
    ("a.js", "/*\n * W\n */\neval(ok);"),
    ("a.js", "switch (a) {\n  case 1: {\n    eval(ok); // W\n    eval(no);\n  }\n  case 2:\n    eval(no);\n}"),
    ("a.js", "export default {\n  f() {\n    eval(ok) // W\n    eval(no)\n  },\n  g() {\n    eval(no)\n  },\n}"),
    ("a.jsx", "x = (\n  <p>\n    {/* W */}\n    <a\n      b={eval(ok)}\n    />\n    <a b={eval(no)} />\n  </p>\n);"),
    ("a.html", '<!-- W -->\n<div\n  a="eval(ok)"\n>\n  <p a="eval(no)">\n</div>'),
    ("a.go", "// W\nx := T{\n\tA: eval(ok),\n}\neval(no)"),
    ("a.rs", "match a {\n    A => eval(ok), // W\n    B => eval(no),\n}"),
    ("a.cs", "// W\nif (eval(ok))\n{\n    eval(no);\n}"),
    ("a.rb", "# W\neval(ok).each do |x|\n  eval(no)\nend"),
    ("a.yaml", "# W\nsteps:\n  - run: eval(no)"),
    ("Dockerfile", "# W\nRUN a \\\n  && eval(ok)\nRUN eval(no)"),
]


@pytest.mark.parametrize(("path", "text"), STATEMENTS)
def test_a_waiver_covers_its_statement_and_no_more(path, text):
    assert_waives_only_ok(path, text.replace("W", "hive-ignore[no-eval]: why"))


@pytest.mark.parametrize(
    "text",
    [
        "// W\neval(ok)\neval(no)",
        "// W: other, theirs because\neval(ok)",
        "/* W: theirs */\neval(ok)",
        "// W: other\neval(no)",
        "// W:\neval(no)",
        "// see W for more\neval(no)",
        "eval(no) // noqa // W",
        "// W\n// another comment\neval(no)",
        "// W\nf(\n  eval(no))",
        "eval(\n  ok\n); // W: theirs\neval(no)",
        "f(\n  eval(no)\n) // W",
        "f(\n  eval(ok), // W\n  eval(no))",
        "/* W */ eval(no)\neval(ok)",
    ],
)
def test_ast_grep_ignore_is_read_as_ast_grep_reads_it(text):
    """Each case was tried with ast-grep 0.51.3."""
    assert_waives_only_ok("a.js", "let a;\n" + text.replace("W", "ast-grep-ignore"))


def test_ast_grep_ignore_above_a_blank_second_line_covers_the_file():
    assert_waives_only_ok("a.py", "# ast-grep-ignore: theirs\n\nf()\neval(ok)")


@pytest.mark.parametrize(
    "directives", ["// eslint-disable-next-line no-eval\n", "// @ts-expect-error\n// prettier-ignore\n"]
)
def test_the_waive_action_leaves_other_tools_comments_next_to_their_line(directives):
    lines = Lines(f"// What this does.\n{directives}eval(ok);\n")
    place = waiver_insertion("a.ts", lines, directives.count("\n") + 2, RULE)
    at = lines.offset(place.line, place.column)
    waived = lines.text[:at] + place.before + "why" + place.after + lines.text[at:]
    assert waived == f"// What this does.\n// hive-ignore[no-eval]: why\n{directives}eval(ok);\n"
    assert_waives_only_ok("a.ts", waived)


def test_waivers_show_in_the_report_and_idle_ones_are_pointed_out(guarded):
    guarded.write({"src/a.py": "eval(x)  # hive-ignore[no-eval]: trusted\nf()  # hive-ignore[no-eval]: stale\n"})
    assert places(guarded.check("--strict"), "waived") == [("no-eval", "src/a.py", 1)]
    text = guarded.run("check").stdout
    assert "waived[no-eval]: src/a.py:1: trusted" in text and "src/a.py:2: unused waiver" in text
    assert guarded.check()["findings"][0]["waiver"]["new"]
    guarded.commit()
    assert not guarded.check("src/a.py")["findings"][0]["waiver"]["new"]
