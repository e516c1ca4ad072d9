import pytest

from hive_lsp.core.engine.anti_pattern import review_sensor
from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.engine.scope import scope_of
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.syntax.languages import LANGUAGES

TIMEOUT = Sensor(pattern=r"requests\.get\(", absent="timeout=")


def lines(sensor, text, path="a.py"):
    return [hit.span.line for hit in find_hits(sensor, path, text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("requests.get(a)\nrequests.get(b, timeout=1)\n", [1]),
        ("requests.get(a, timeout=1)\nrequests.get(b)\n", [2]),
        ("requests.get(\n a,\n timeout=1,\n)\nrequests.get(b)\n", [5]),
        ("x = requests.get(a), requests.get(b, timeout=1)\n", [1]),
        ("requests.get(\n requests.get(a),\n timeout=1)\n", [2]),
        ("requests.get(\n requests.get(a, timeout=1))\n", [1]),
        ("requests.get(\n" + " a,\n" * 20 + " timeout=1)\n", []),
        ("requests.get(\n ')',  # )\n" + " a,\n" * 20 + " timeout=1)\n", []),
        ("requests.get('(')\n" + "a\n" * 20 + "f(timeout=1))\n", [1]),
        ("requests.get(\n" + "a\n" * 20 + "f(timeout=1)\n", [1]),
        ("o = dict(timeout=1)\n\nrequests.get(a, **o)\n", []),
        ("o = dict(timeout=1)\n\n\nrequests.get(a, **o)\n", [4]),
        ("requests.get(a)\n" + "\n" * 5 + "timeout=1\n", []),
        ("requests.get(a)\n" + "\n" * 6 + "timeout=1\n", [1]),
    ],
)
def test_a_companion_excuses_only_its_own_match(text, expected):
    assert lines(TIMEOUT, text) == expected


@pytest.mark.parametrize(
    ("path", "pattern", "absent", "bad", "good"),
    [
        ("a.sql", "DELETE FROM", "WHERE", "DELETE FROM a;\n", "DELETE FROM b\nWHERE x;\n"),
        ("a.tf", 'resource "s3"', "tags", 'resource "s3" "a" {\n}\n', 'resource "s3" "b" {\n  tags = {}\n}\n'),
        ("a.jsx", "<img", "alt=", "<img src={a} />\n", '<img\n  onLoad={() => f()}\n  alt="b"\n/>\n'),
        ("a.html", "_blank", "noopener", '<a target="_blank">a</a>\n', '<a rel="noopener" target="_blank">b</a>\n'),
        ("a.go", r"http\.Client", "Timeout", "a := http.Client{}\n", "b := http.Client{\n\tTimeout: 5,\n}\n"),
        ("a.rb", "has_many", "dependent:", "has_many :a\n", "has_many :b,\n  dependent: :destroy\n"),
        ("a.sh", "curl", "--fail", "curl a\n", "curl \\\n  --fail b\n"),
    ],
)
def test_a_correct_statement_never_excuses_its_neighbour(path, pattern, absent, bad, good):
    sensor = Sensor(pattern=pattern, absent=absent)
    assert lines(sensor, bad + good, path) == [1]
    assert lines(sensor, good + bad, path) == [good.count("\n") + 1]
    assert lines(sensor, good + good, path) == []


def test_a_block_keeps_no_companion_from_a_match_inside_it():
    assert lines(Sensor(pattern="secret", absent="audit"), "if secret:\n  audit()\n  x = secret\n") == []


def test_a_bracket_in_a_regex_literal_closes_nothing():
    text = "useEffect(() => {\n  a(/\\)/)\n  b(/[)}]/)\n" + "  c()\n" * 9 + "}, [a])\n"
    assert lines(Sensor(pattern=r"useEffect\(", absent=r"\[a\]"), text, "a.js") == []


def test_a_posix_class_is_a_fault():
    assert "POSIX" in find_fault(Sensor(pattern="var[[:space:]]+x")).message


def test_a_chained_call_belongs_to_its_match():
    sensor = Sensor(pattern=r"\.find\(", absent=r"\.limit\(")
    assert lines(sensor, "a.find(x)\nb.find(y)\n  .sort(z)\n  .limit(5)\n", "a.js") == [1]


@pytest.mark.parametrize(
    ("pattern", "flags", "text", "expected"),
    [
        (r"a\s+b", "", "a\nb\n", []),
        (r"a[\n ]b", "", "a\nb\n", []),
        (r"a\\nb", "", "a\\nb\n", [1]),
        (r"a\nb", "", "x\na\nb\n", [2]),
        (r"a.b", "s", "a\nb\n", [1]),
        (r"^$", "", "a\n\nb\n", [2]),
        (r"\d", "g", "1 ٣ 2\n", [1, 1]),
    ],
)
def test_a_regex_runs_line_by_line_unless_it_spells_a_newline(pattern, flags, text, expected):
    assert lines(Sensor(pattern=pattern, flags=flags), text) == expected


@pytest.mark.parametrize(
    ("path", "pattern", "text"),
    [
        ("a.py", "bad($A)", "bad(1)"),
        ("a.ts", "bad($A)", "bad(1)"),
        ("a.tsx", "<Bad $$$ />", "let a = <Bad x={1} />"),
        ("a.js", "bad($A)", "bad(1)"),
        ("a.go", "fmt.Println($A)", "func f() { fmt.Println(x) }"),
        ("a.rs", "$A.unwrap()", "fn f() { a.unwrap(); }"),
        ("a.java", "bad($A)", "class A { void f() { bad(1); } }"),
        ("a.c", "gets($A)", "void f() { gets(x); }"),
        ("a.cpp", "gets($A)", "void f() { int y = gets(x); }"),
        ("a.cs", "$X.Bad($A)", "class A { void F() { x.Bad(1); } }"),
        ("a.rb", "bad($A)", "bad(1)"),
        ("a.php", "bad($A)", "<?php bad(1);"),
        ("a.kt", "bad($A)", "fun f() { bad(1) }"),
        ("a.swift", "bad($A)", "bad(1)"),
        ("a.scala", "bad($A)", "object A { bad(1) }"),
        ("a.dart", "var $A = 1;", "var a = 1;"),
        ("a.ex", "bad($A)", "bad(1)"),
        ("a.hs", "a = head $A", "a = head xs"),
        ("a.lua", "bad($A)", "bad(1)"),
        ("a.sol", "contract $A {}", "contract Empty {}"),
        ("a.nix", "bad $A", "bad 1"),
        ("a.tf", "acl = $A", 'acl = "public"'),
        ("a.css", "a { color: $A; }", "a { color: red; }"),
        ("a.json", '{"a": 1}', '[{"a": 1}]'),
        ("a.sh", "eval $A", "eval x"),
        ("a.html", "<blink>$A</blink>", "<blink>hi</blink>"),
        ("a.yml", "image: $A", "image: latest"),
        ("a.md", "# Bad\n", "# Bad"),
    ],
)
def test_every_shipped_language_matches(path, pattern, text):
    sensor = Sensor(kind="ast", pattern=pattern, paths=(path,))
    assert find_fault(sensor) is None
    assert lines(sensor, text + "\n", path) == [1]


def test_every_listed_language_is_one_that_ast_grep_ships():
    assert not any(find_fault(Sensor(kind="ast", rule={"regex": "a"}, language=name)) for name in LANGUAGES)


@pytest.mark.parametrize(
    ("path", "scope", "found"),
    [
        ("bin/tool", "bin", True),
        ("a.md", "", False),
        ("a.js", "", False),
        ("a.txt", "", False),
        ("a.txt", "*.txt", True),
    ],
)
def test_language_overrides_the_extension_but_leaves_other_languages_alone(path, scope, found):
    sensor = Sensor(kind="ast", pattern="bad($A)", language="Python", paths=(scope,))
    assert bool(lines(sensor, "bad(1)\n", path)) == found


@pytest.mark.parametrize("absent", ["timeout", "timeout=$T", r"time(out)?\s*="])
def test_an_ast_companion_is_a_pattern_or_a_regex(absent):
    sensor = Sensor(kind="ast", pattern="get($$$)", absent=absent)
    assert lines(sensor, "get(a, timeout = 1)\nget(b)\n") == [2]


def test_a_regex_fix_expands_groups():
    [hit] = find_hits(Sensor(pattern=r"(é)(?<n>b)(x)?", fix="$2$1$3|$<n>|$&|$$|$10"), "a.txt", "😀éb")
    assert (hit.fix.text, hit.span.column) == ("bé|b|éb|$|é0", 2)


@pytest.mark.parametrize(
    ("sensor", "key", "cause"),
    [
        (Sensor(pattern="a("), "pattern", "not a valid JavaScript"),
        (Sensor(pattern="a", absent="["), "absent", "not a valid JavaScript"),
        (Sensor(pattern="a", flags="x"), "flags", "unknown regex flag"),
        (Sensor(kind="ast", pattern="foo(("), "pattern", "do not balance"),
        (Sensor(kind="ast", pattern="a", language="pyton"), "language", "did you mean `python`"),
        (Sensor(kind="ast", rule={"kind": "no_such_kind"}), "rule", "no_such_kind"),
        (Sensor(kind="ast", rule={"kind": "call_expression"}, paths=("*.py",)), "rule", "call_expression"),
        (Sensor(kind="ast", rule={"pattern": "a", "inside": {"kind": "call", "stopby": "end"}}), "rule", "`stopBy`"),
        (Sensor(kind="ast", pattern="f($A)", fix="g($B)"), "fix", "$B"),
    ],
)
def test_a_sensor_that_cannot_work_says_why(sensor, key, cause):
    fault = find_fault(sensor)
    assert fault.key == key and cause in fault.message


@pytest.mark.parametrize(
    ("entry", "covered", "not_covered"),
    [
        ("./src/", "src/a/b.py", "src_old/a.py"),
        ("src\\web", "src/web/a.py", "src/a.py"),
        ("*.py", "a.py", "src/a.py"),
        ("**/*.{ts,tsx}", "a.tsx", "a.tsx.map"),
        ("src/**/a?.py", "src/ab.py", "src/x/a/.py"),
        ("app/[id]/*.ts", "app/[id]/a.ts", "app/i/a.ts"),
        ("caf\u00e9", "cafe\u0301/a.py", "cafe/a.py"),
        ("{a", "{a/b", "a"),
    ],
)
def test_scope_entries(entry, covered, not_covered):
    scope = scope_of("", [entry])
    assert scope.covers(covered) and not scope.covers(not_covered)


@pytest.mark.parametrize(
    ("title", "body", "code", "speaks"),
    [
        ("Calling `legacy_fetch()` in handlers", "", "x = legacy_fetch (1)", True),
        ("Calling legacyFetch in handlers", "", "legacyFetch(1)", True),
        ("Calling legacyFetch in handlers", "", "# not legacyFetch\nmylegacyFetch(1)", False),
        ("Use `new_fetch` instead of `old_fetch`", "", "new_fetch()", False),
        ("Use `new_fetch` instead of `old_fetch`", "", "old_fetch()", True),
        ("Do not use `old_fetch`", "", "old_fetch()", True),
        ("`safe_load` and friends", "**Instead, use:** `safe_load`", "safe_load(x)", False),
        ("Retrying every request", "Calling `do_it()` hurt.", "retrying = request; do_it()", False),
        (
            "Slow start",
            "**Bad:**\n```py\nconn.autocommit = True\n```\n## Instead\n`conn.begin()`",
            "conn.autocommit=True",
            True,
        ),
        (
            "Slow start",
            "**Bad:**\n```py\nconn.autocommit = True\n```\n## Instead\n`conn.begin()`",
            "conn.begin()",
            False,
        ),
    ],
)
def test_an_anti_pattern_speaks_only_of_the_code_it_names(title, body, code, speaks):
    sensor = review_sensor(Memory("id", "m.md", title=title, body=body, anchor=Anchor(("src",))))
    assert bool(sensor and lines(sensor, code)) == speaks


@pytest.mark.parametrize(
    ("path", "pattern", "text"),
    [
        ("a.py", "shell=True", "run(a, shell=False)\nrun(a, shell=True)"),
        ("a.php", "$_GET[$K]", '<?php $a = $b["x"];\n$a = $_GET["x"];'),
        ("a.java", "catch (Exception $E) {}", "class A { void f() { try {} catch (B e) {}\ncatch (Exception e) {} } }"),
        ("a.cs", "catch (Exception $E) {}", "class A { void F() { try {} catch (B e) {}\ncatch (Exception e) {} } }"),
        ("a.ts", "catch ($E) { log($E) }", "try {} catch (e) { throw e }\ntry {} catch (e) { log(e) }"),
    ],
)
def test_a_fragment_matches_where_such_code_stands(path, pattern, text):
    sensor = Sensor(kind="ast", pattern=pattern)
    assert lines(sensor, text, path) == [2] and find_fault(sensor) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("// exec(a)\nexec(b)\n/* exec(c)\nexec(d) */\nexec(e)\n// exec(f)", [2, 5]),
        ("/* why */exec(a)\n", [1]),
        ("f('//', exec(a))\n", [1]),
    ],
)
def test_a_review_sensor_passes_over_comments(text, expected):
    assert lines(Sensor(pattern=r"exec\(", severity="review"), text, "a.ts") == expected
