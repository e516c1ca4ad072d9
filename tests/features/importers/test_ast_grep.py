import re

import pytest

from support.project import places

CONFIG = "ruleDirs: [lint/rules]\nutilDirs: [lint/utils]\ntestConfigs:\n  - testDir: lint/tests\n"
RULE = """\
id: no-sleep
language: Python
severity: error
message: Do not sleep in a handler
files: ["app/*.py"]
ignores: ["app/tools/**"]
rule:
  pattern: time.sleep($T)
  inside: {matches: handler, stopBy: end}
constraints:
  T: {not: {regex: "^0$"}}
fix: pause($T)
---
id: no-print
language: python
severity: warning
rule: {pattern: print($$$)}
---
id: idle
language: python
severity: "off"
rule: {pattern: pass}
"""
UTIL = "id: handler\nlanguage: python\nrule:\n  kind: function_definition\n  has: {field: name, regex: ^on_}\n"
CASES = 'id: no-sleep\nvalid: ["def on_a(): time.sleep(0)", time.sleep(1)]\ninvalid: ["def on_a(): time.sleep(1)"]\n'
SLEEPS = "def on_pay():\n    time.sleep(2)\n"


def files(folder=""):
    named = {"sgconfig.yml": CONFIG, "lint/rules/a.yml": RULE, "lint/utils/u.yml": UTIL, "lint/tests/t.yml": CASES}
    return {folder + name: text for name, text in named.items()}


def test_a_project_keeps_its_meaning(project, imported):
    project.commit(files())
    result = imported("ast-grep")
    sleep, _ = result["memories"]
    assert [memory["sensor"]["severity"] for memory in result["memories"]] == ["block", "warn"]
    assert result["skipped"] == {"its severity is off": 1}
    tested = project.json("sensors", "test")
    assert (tested["passed"], tested["failed"]) == (3, 0)

    waived = SLEEPS.replace("(2)", "(2)  # ast-grep-ignore: no-sleep")
    project.write({"app/a.py": SLEEPS, "app/deep/b.py": SLEEPS, "app/c.py": waived})
    project.write({"app/tools/d.py": SLEEPS, "other/e.py": SLEEPS})
    report = project.check()
    assert places(report) == [(sleep["id"], "app/a.py", 2), (sleep["id"], "app/deep/b.py", 2)]
    assert places(report, "waived") == [(sleep["id"], "app/c.py", 2)]
    assert report["blocked"] and report["findings"][0]["fix"] == "pause(2)"


def test_a_nested_project_stays_in_its_folder(project, imported):
    project.commit(files("my service/"))
    imported("ast-grep", "my service/lint/rules/a.yml")
    assert imported("ast-grep", cwd="my service")["memories"] == []
    project.write({"app/a.py": SLEEPS, "my service/app/a.py": SLEEPS})
    assert [path for _, path, _ in places(project.check())] == ["my service/app/a.py"]


def test_a_changed_rule_is_updated_however_it_was_saved(project, imported):
    project.write(files())
    imported("ast-grep")
    project.write({name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files().items()})
    assert imported("ast-grep")["memories"] == []
    project.write({"lint/rules/a.yml": RULE.replace("severity: warning", "severity: error")})
    [memory] = imported("ast-grep")["memories"]
    assert (memory["action"], memory["sensor"]["severity"]) == ("updated", "block")
    assert imported("ast-grep")["remarks"] == []


def test_a_rule_that_misses_its_own_cases_gets_no_sensor(project, imported):
    project.write({**files(), "lint/tests/t.yml": "id: no-sleep\ninvalid: [time.nap(1)]\n"})
    result = imported("ast-grep")
    assert result["memories"][0]["sensor"] is None and "blind" in result["remarks"][0]["reason"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("language: pyton\nrule: {pattern: a}", "did you mean `python`"),
        ("language: python", "needs `rule`"),
        ("language: python\nrule: {patern: a}", "unknown rule key `patern`"),
        ("language: python\nrule: {matches: nothing}", "does not compile"),
        ("language: python\nrule: [", "invalid YAML"),
    ],
)
def test_a_faulty_rule_is_listed_and_costs_only_itself(project, imported, rule, cause):
    project.write({"rules/good.yml": "language: python\nrule: {pattern: a}\n", "rules/bad.yml": f"{rule}\n"})
    result = imported("ast-grep", "rules")
    assert [memory["title"] for memory in result["memories"]] == ["good"]
    [left_out] = result["left_out"]
    assert cause in left_out["reason"] and "rules/bad.yml" in left_out["reason"]


def test_rules_that_are_all_faulty_are_refused(project, refused):
    project.write({"rule.yml": "language: python\nrule: {patern: a}\n"})
    assert "unknown rule key `patern`" in refused("ast-grep", "rule.yml")


def test_the_configuration_cannot_lead_outside(project, refused):
    project.write({"sgconfig.yml": "ruleDirs: [..]\n"})
    assert "outside the repository" in refused("ast-grep")


REWRITING = """\
id: r
language: python
message: Write $NEW
rule: {pattern: dict($$$ARGS)}
rewriters:
  - id: pair
    rule: {pattern: {context: "f($KEY=$VALUE)", selector: keyword_argument}}
    transform: {LOUD: {convert: {source: $KEY, toCase: upperCase}}}
    fix: "'$LOUD': $VALUE"
transform:
  PAIRS: {rewrite: {source: $$$ARGS, rewriters: [pair], joinBy: ", "}}
  NEW: "replace($PAIRS, replace='1', by='2')"
fix: "{$PAIRS}"
"""


def test_rewriters_serve_the_message_and_the_fix(project, imported):
    project.commit({"r.yml": REWRITING})
    assert imported("ast-grep", "r.yml")["remarks"] == []
    project.write({"a.py": "from m import f\né = dict(a=1,   b=f(c=3))\n"})
    [found] = project.check()["findings"]
    assert (found["message"], found["fix"]) == ("Write 'A': 2, 'B': f(c=3)", "{'A': 1, 'B': f(c=3)}")


def test_a_pattern_is_read_as_ast_grep_reads_it(project, imported):
    project.commit({"r.yml": "language: python\nrule: {pattern: verify=False}\n"})
    imported("ast-grep", "r.yml")
    project.write({"a.py": "get(verify=False)\nverify = False\n"})
    assert [line for *_, line in places(project.check())] == [2]


def test_pages_and_language_globs(project, imported):
    config = "ruleDirs: [rules]\nlanguageGlobs: {html: ['*.vue'], javascript: ['*.es6', Jakefile]}\n"
    rule = "language: javascript\nfiles: ['src/**']\nrule: {pattern: alert($$$A)}\n"
    project.commit({"sgconfig.yml": config, "rules/r.yml": rule, "src/a.js": ""})
    [memory] = imported("ast-grep")["memories"]
    assert memory["anchor"]["paths"] == ["src/**"]
    page = '<script>alert(1)</script>\n<script lang="ts">alert(2)</script>\n'
    project.write({"src/a.html": page, "src/b.vue": page, "src/c.svelte": page, "src/d.es6": "alert(1)"})
    found = [place[1:] for place in places(project.check())]
    assert found == [("src/a.html", 1), ("src/b.vue", 1), ("src/d.es6", 1)]


def test_an_example_is_a_file_that_ends_its_last_line(project, imported):
    rule = "id: r\nlanguage: go\nrule: {kind: call_expression, regex: Load}\n"
    cases = "id: r\ninvalid:\n  - |\n    var rows []Row\n    store.Load(&rows)\n"
    project.write({**files(), "lint/rules/a.yml": rule, "lint/tests/t.yml": cases})
    result = imported("ast-grep")
    assert result["memories"][0]["sensor"] and result["remarks"] == []


def test_a_rule_against_secrets_keeps_its_sensor_and_stores_none(project, imported):
    rule = "id: r\nlanguage: python\nrule: {kind: string, regex: 'ghp_[a-z]'}\n"
    cases = f"id: r\ninvalid: [\"token = 'ghp_{'a1b2' * 9}'\"]\n"
    project.write({**files(), "lint/rules/a.yml": rule, "lint/tests/t.yml": cases})
    [memory] = imported("ast-grep")["memories"]
    assert memory["sensor"] and "a1b2" not in project.read(memory["path"])


def test_a_rule_that_was_stored_without_exact_still_follows_its_source(project, imported):
    project.write({"r.yml": "language: python\nrule: {pattern: a}\n"})
    [memory] = imported("ast-grep", "r.yml")["memories"]
    # The digest that the first release gave this memory.
    stored = re.sub("digest: .*", "digest: 4199422df222", project.read(memory["path"])).replace("  exact: true\n", "")
    project.write({memory["path"]: stored, "r.yml": "language: python\nrule: {pattern: b}\n"})
    assert [memory["action"] for memory in imported("ast-grep", "r.yml")["memories"]] == ["updated"]


def test_a_message_quotes_what_its_metavariables_matched(project, imported):
    rule = "id: r\nlanguage: python\nmessage: Call log($$$ARGS), not $F; see $HOME\nrule: {pattern: $F($$$ARGS)}\n"
    project.commit({"r.yml": rule})
    imported("ast-grep", "r.yml")
    project.write({"a.py": "é = show(1,\n    2)\n"})
    assert [found["message"] for found in project.check()["findings"]] == ["Call log(1, 2), not show; see $HOME"]
