import pytest
import yaml

from hive_lsp import load_memories
from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.engine.scope import scope_of
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.features.importers.formats.model import InputFile
from hive_lsp.features.importers.formats.semgrep.rules import SemgrepProject, read_rules
from support.project import places

RULES = """\
rules:
  - id: no-shell
    languages: [python]
    severity: ERROR
    message: Do not give $CMD to a shell. Pass a list.
    patterns:
      - pattern: os.system($CMD)
      - pattern-not: os.system("...")
      - pattern-inside: |
          def $F(...):
              ...
    fix: subprocess.run($CMD)
    paths: {include: [src], exclude: ["*_old.py"]}
  - {id: flows, mode: taint, languages: [python], severity: ERROR, message: m}
  - {id: broken, languages: [python], severity: ERROR, message: m}
"""
CASES = """\
import os

def run(line):
    # ruleid: no-shell
    os.system(line)
    # ok: no-shell
    os.system("ls")
    # todoruleid: no-shell
    getattr(os, "system")(line)
"""


def translated(operators, language="python"):
    rule = {"id": "r", "languages": [language], "severity": "ERROR", "message": "m", **yaml.safe_load(operators)}
    return read_rules(SemgrepProject([InputFile("r.yml", yaml.safe_dump({"rules": [rule]}))], {}))


def lines_of(operators, language, code):
    [draft] = translated(operators, language).drafts
    assert find_fault(draft.memory.sensor) is None
    path = LANGUAGES[language].example_path if language in LANGUAGES else "a.txt"
    return sorted({hit.span.line for hit in find_hits(draft.memory.sensor, path, f"{code}\n")})


# A line that the rule must report ends in an exclamation mark, which is taken off.
@pytest.mark.parametrize(
    ("language", "operators", "code"),
    [
        ("python", "pattern: f(..., a=1, ...)", "f(a=1)!\nf(x, b=2, a=1)!\nf(a=2)"),
        ("python", "pattern: os.system(...)", "from os import system\nsystem(a, b)!\nsystem\nsystems()"),
        ("python", 'pattern: f("...", ...)', "f('a')!\nf('a', b)!\nf(b, 'a')\nf(f'{a}')"),
        ("python", 'pattern: f("...")', "f('a')!\nf('a', b)\nf()"),
        ("python", 'pattern: f("=~/^se/")', "f('secret')!\nf('else')"),
        ("python", "pattern: f(<... g($X) ...>)", "f(1 + h(g(a)))!\nf(g(a))!\nf(h(a))"),
        ("python", "pattern: $X == $X", "a.b == a.b!\na == b"),
        ("python", "pattern: ....mkdir(...)", "a.b.mkdir(1)!\nmkdir(1)"),
        ("python", """pattern: f(("...", ...))""", "f(('a', 1))!\nf((1, 'a'))"),
        ("python", "pattern: x[...]", "x[1]!\ny[1]"),
        ("python", "pattern: $X = f(...)", "a = f()!\nb: int = f(1)!\nc += f()"),
        (
            "python",
            'pattern: "def $F(..., $A=[], ...):\\n  ..."',
            "async def f(a, b=[]) -> int: pass!\ndef g(b=()): pass",
        ),
        (
            "python",
            'pattern: "try:\\n  ...\\nexcept Exception:\\n  pass"',
            "try:!\n  a()\nexcept Exception:\n  # why\n  pass\ntry:\n  a()\nexcept Exception:\n  log()\n  pass",
        ),
        (
            "python",
            'pattern: "$A = open(...)\\n...\\n$A.read()"',
            "a = open(1)!\nb = open(2)\nif x:\n  print(a.read())",
        ),
        (
            "python",
            'patterns: [pattern-inside: "$A = lock()\\n...", pattern: $A.wait()]',
            "a.wait()\na = lock()\nif x:\n  a.wait()!\nb.wait()",
        ),
        (
            "python",
            'patterns: [pattern: sleep(...), pattern-not-inside: "with $C:\\n  ..."]',
            "sleep(1)!\nwith a:\n  if b:\n    sleep(1)",
        ),
        (
            "python",
            "patterns: [pattern: 'log(..., $V, ...)', metavariable-regex: {metavariable: $V, regex: '(?i)token'}]",
            "log(a, TOKEN_B)!\nlog(my_token)\nlog(a)",
        ),
        (
            "python",
            "patterns: [pattern: db.$M(), metavariable-regex: {metavariable: $M, regex: '^(?!get|find).*'}]",
            "db.save()!\ndb.get_all()",
        ),
        (
            "python",
            "pattern-either: [pattern: a(), {patterns: [pattern: b($X), pattern-not: b(1)]}]",
            "a()!\nb(2)!\nb(1)",
        ),
        ("python", "patterns: [pattern: f(...), pattern-not-regex: safe]", "f(a)!\nf(safe)"),
        ("python", "pattern-regex: (?i)todo\\b", "a  # TODO!\ntodos"),
        ("go", "pattern: fmt.Errorf(...)", "package a\nfunc f() {\n_ = fmt.Errorf(a)!\n}"),
        ("go", "pattern: ioutil.Discard", "package a\nfunc f() {\ng(ioutil.Discard)!\ng(io.Discard)\n}"),
        (
            "go",
            'pattern: "if $E != nil {\\n return $E\\n}\\nreturn nil"',
            "package a\nfunc f() {\nif e != nil {!\nreturn e\n}\nreturn nil\n}\n"
            "func g() {\nif e != nil {\nreturn e\n}\nh()\nreturn nil\n}",
        ),
        (
            "go",
            "pattern: 'tls.Config{..., Skip: true, ...}'",
            "package a\nvar a = tls.Config{A: 1, Skip: true}!\nvar b = tls.Config{Skip: false}",
        ),
        ("javascript", "pattern: 'f({safe: false})'", "f({a: 1, safe: false})!\nf({safe: true})"),
        (
            "go",
            "pattern: $T = $X + $Y",
            "package a\nfunc f() {\nt := a + b!\nt = a + b!\nt += a + b\nt, u = a + b, c\n}",
        ),
        (
            "go",
            'pattern: "if $X { return }\\nif $X { ... }"',
            "package a\nfunc f() {\nif a { return }!\nif a { return }\nif a := g(); a { h() }\n}",
        ),
        ("go", "pattern: 'return ..., nil'", "package a\nfunc f() {\nreturn a, b, nil!\nreturn a, err\n}"),
        (
            "go",
            'patterns: [pattern: import "$I", metavariable-regex: {metavariable: $I, regex: text/}]',
            'package a\nimport (\n"html/a"\n"text/a"!\n)\nvar a = f("text/a")',
        ),
        (
            "python",
            'patterns: [pattern: use($A), pattern-not-inside: "...\\nuse($A)\\n...\\nfree($A)"]',
            "def f():\n  use(a)\n  use(b)!\nfree(a)",
        ),
        ("python", "pattern: '@mark.skip(...)'", "@a\n@mark.skip(1)!\ndef f(): mark.skip()"),
        ("python", 'pattern: "with open(...) as $F:\\n  ..."', "with a, open(1) as f: pass!\nwith a as f: pass"),
        (
            "javascript",
            "patterns: [pattern-inside: \"$S = require('s');\\n...\", pattern: $S(...)]",
            'const s = require("s")\nfunction f() { s(1) }!\nt(1)',
        ),
        (
            "javascript",
            "patterns: [pattern: 'q(`...${$V}...`)', pattern-not-inside: \"safe(...) {\\n ...\\n}\"]",
            "class A {\nsafe(a) { q(`a ${a}`) }\nother(a) { q(`${a} b`); }!\nplain() { q(`a`) }\n}",
        ),
        ("javascript", "pattern: $X = eval(...)", "const a = eval(b)!\na = eval(b)!\neval(b)"),
        ("javascript", "pattern: 'on($E, function (...) {...})'", "on(a, async (b) => { c() })!\non(a, b)"),
        ("javascript", "pattern: '<$T html={...} />'", "<a b html={c}>d</a>;!\n<a b={c} />"),
        ("typescript", "pattern: $X as any", "f(a as any)!\nf(a as b)"),
        ("java", "pattern: $S.execute($A + $B);", "class A { void f() {\ns.execute(a + b);!\ns.execute(a);\n} }"),
        ("generic", "pattern: image = $X:latest", "image=a:latest!\nimage = a:1"),
        (
            "regex",
            "patterns: [pattern-regex: 'http://', pattern-not-regex: 'http://localhost']",
            "http://a!\nhttp://localhost",
        ),
    ],
)
def test_a_rule_reports_what_semgrep_does(language, operators, code):
    expected = [number for number, line in enumerate(code.split("\n"), start=1) if line.endswith("!")]
    assert lines_of(operators, language, code.replace("!\n", "\n").removesuffix("!")) == expected


@pytest.mark.parametrize(
    ("language", "operators", "reason"),
    [
        ("python", "mode: taint", "it uses taint mode"),
        (
            "python",
            "patterns: [pattern: f($X), metavariable-comparison: {comparison: $X > 1}]",
            "`metavariable-comparison`",
        ),
        ("python", "pattern: $A. ... .b()", "a chain of calls"),
        ("go", "pattern: '($R : *http.Request).URL'", "a typed metavariable"),
        ("dockerfile", "pattern: USER root", "no grammar for dockerfile"),
        ("python", "pattern: f(", "not whole code"),
    ],
)
def test_what_cannot_be_translated_is_named_with_its_reason(language, operators, reason):
    found = translated(operators, language)
    assert found.drafts == [] and reason in found.skipped[0].reason


@pytest.mark.parametrize(
    ("paths", "inside", "outside"),
    [
        ("{}", ".hidden/a.py", "tests/a.py"),
        ("{include: [api]}", "src/api/a.py", "src/apis/a.py"),
        ("{include: [src/api]}", "src/api/b/a.py", "x/src/api/a.py"),
        ("{include: ['views*.py']}", "a/views_b.py", "a/b.py"),
        ("{exclude: ['/gen/**']}", "a/gen/a.py", "gen/a.py"),
        ("{exclude: ['*_pb']}", "a/b.py", "a/b_pb/c.py"),
    ],
)
def test_paths(paths, inside, outside):
    sensor = translated(f"pattern: f()\npaths: {paths}").drafts[0].memory.sensor
    scope = scope_of("", sensor.paths, sensor.exclude)
    assert scope.covers(inside) and not scope.covers(outside)


def test_a_project_keeps_its_meaning(project, imported):
    project.commit({".semgrep/rules.yml": RULES, ".semgrep/rules.py": CASES, ".semgrepignore": "src/gen/\n"})
    result = imported("semgrep")
    [memory] = result["memories"]
    assert (memory["title"], memory["status"]) == ("Do not give $CMD to a shell", "validated")
    assert [note["item"] for note in result["left_out"]] == ["flows", "broken"]
    sensor = load_memories(project.root)[0][0].sensor
    assert sensor.examples_bad == ("import os\ndef run(line):\n    os.system(line)",)
    assert sensor.examples_good == ('import os\ndef run(line):\n    os.system("ls")',)

    code = "import subprocess\ndef f():\n    os.system(a)\n"
    project.write(dict.fromkeys(["src/a.py", "src/tests/a.py", "src/a_old.py", "src/gen/a.py", "lib/a.py"], code))
    report = project.check()
    assert [path for _, path, _ in places(report)] == ["src/a.py", "src/tests/a.py"] and report["blocked"]
    assert report["findings"][0]["fix"] == "subprocess.run(a)"
    assert report["findings"][0]["message"] == "Do not give a to a shell. Pass a list."
    assert imported("semgrep")["memories"] == []


def test_nosemgrep(project, imported):
    project.lesson("ours", "system")
    project.commit({"semgrep.yml": RULES})
    [memory] = imported("semgrep")["memories"]
    lines = [
        "os.system(a)  # nosemgrep",
        "os.system(b)",
        "# nosemgrep: other, tools.semgrep.no-shell -- it is quoted",
        "os.system(c)",
        "os.system(d)  # nosemgrep: shell",
        "os.system(e)  # noqa NOSEM",
        "# see nosemgrep",
        "os.system(f + ' nosemgrep')",
    ]
    project.write({"src/a.py": "\n    ".join(["def f():", *lines])})
    report = project.check()
    assert places(report, "waived") == [(memory["id"], "src/a.py", line) for line in (2, 5, 7)]


def test_a_translation_that_fails_its_tests_does_not_block(project, imported):
    noisy = CASES.replace('os.system("ls")', "os.system(LIST)")
    project.commit({"r.yml": RULES, "r.py": noisy})
    result = imported("semgrep", "r.yml")
    assert result["memories"][0]["sensor"]["severity"] == "warn" and "only warns" in result["remarks"][0]["reason"]
    project.write({"r.yml": RULES.partition("  - {id: flows")[0], "r.py": CASES.replace("os.system(line)", "f(line)")})
    assert "fire on none" in imported("semgrep", "r.yml", "--dry-run")["left_out"][0]["reason"]


def test_a_file_of_another_kind_is_refused(project, refused):
    project.write({"r.yml": "id: a\nrule: {pattern: a}\n"})
    assert "no Semgrep rule file" in refused("semgrep", "r.yml")
    assert "found no Semgrep rules" in refused("semgrep")


@pytest.mark.parametrize(
    ("pattern", "is_refused"),
    [
        ("os.system(...)", True),
        ("get($URL, ..., verify=False)", True),
        ("if $A:\n    ...", True),
        ("x[..., 0]", False),
        ("f('...')", False),
        ("Field(..., $$$)", False),
    ],
)
def test_a_typed_ellipsis_is_told_to_be_three_dollars(pattern, is_refused):
    sensor = Sensor(kind="ast", language="python", pattern=pattern)
    fault = find_fault(sensor)
    assert bool(fault and "write `$$$`" in fault.message) == is_refused
    assert find_fault(sensor._replace(examples_bad=("Field(...)",))) is None
