"""Seeded noise for the readers of Semgrep rules, AsciiDoc records and plans."""

import json
from contextlib import suppress

from hive_lsp.features.importers.formats.adr import read_records
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import InputFile, Malformed
from hive_lsp.features.importers.formats.semgrep.rules import SemgrepProject, read_rules
from hive_lsp.features.run.plan import BadPlan, read_plan
from support.fuzzing import ROUNDS, YAML_PIECES, mutated, naming, noise

RULE = """rules:
- id: a
  languages: [python]
  severity: ERROR
  message: Give $F a timeout.
  paths: {include: [src], exclude: ['*_test.py']}
  metadata: {references: [b]}
  fix: get($URL, timeout=5)
  patterns:
  - pattern-either:
    - pattern: $F($URL, ...)
    - pattern-regex: (?i)get\\(
  - pattern-not: $F(..., timeout=$T)
  - pattern-not-inside: 'with b(): ...'
  - metavariable-regex: {metavariable: $F, regex: get}
  - metavariable-pattern: {metavariable: $URL, pattern: '"..."'}
  - focus-metavariable: $URL
"""
PATTERN_PIECES = [
    *"()[]{},.;=:@\"' \né",
    *("...", "...", "$X", "$X", "$...A", "$_", "<... ", " ...>", '"=~/a(/"', '"..."', "f(", "f(...)", "\n  "),
    *("import ", "from ", "def ", "class ", "function ", "new ", "if ", "return ", "(int $X)", "a"),
]
RECORD = """= 7. Queues
:status: accepted
:revdate: 2021-03-04

== Context

* See link:a.adoc[the note] and <<b,c>>.

== Decision

[source,python]
----
send({status})
----
"""
ASCIIDOC_PIECES = [
    *"=*.:|[]{}+`#\\\n\t",
    "----\n",
    "////\n",
    "|===\n",
    "\n== ",
    "::",
    "<<",
    "---\n",
    "<private>",
    "\\1",
]


def assert_accounted_for(text):
    harvest = read_rules(SemgrepProject([InputFile("rules.yml", text)], {}))
    assert harvest.drafts or harvest.skipped or harvest.faults
    return harvest


def test_a_damaged_semgrep_rule_is_translated_or_says_why_not(chance):
    assert assert_accounted_for(RULE).drafts
    for _ in range(ROUNDS // 3):
        with naming(text := mutated(chance, RULE, YAML_PIECES)):
            assert_accounted_for(text)


def test_any_semgrep_pattern_is_translated_or_says_why_not(chance):
    for _ in range(ROUNDS // 3):
        language = chance.choice(("python", "js", "ts", "go", "java", "ruby", "php", "rust", "c", "generic"))
        operator = chance.choice(("pattern", "pattern", "pattern", "pattern-regex"))
        rule = {"id": "a", "message": "b", "severity": "ERROR", "languages": [language]}
        rule[operator] = noise(chance, PATTERN_PIECES, 6)
        with naming(text := json.dumps({"rules": [rule]})):
            assert_accounted_for(text)


def test_a_damaged_asciidoc_record_is_read_or_refused(chance):
    read = 0
    for _ in range(ROUNDS // 3):
        with naming(text := mutated(chance, RECORD, ASCIIDOC_PIECES)), suppress(Malformed):
            [draft] = read_records([InputFile("0007-queues.adoc", text)], Codebase((), lambda _: {})).drafts
            assert draft.memory.title
            read += 1
    assert read > ROUNDS // 6


def test_a_damaged_plan_is_refused_or_in_order(chance):
    tasks = [
        {"id": "a", "task": "One", "files": ["src/*"], "depends_on": [2]},
        {"id": 2, "task": "Two", "files": ["x"]},
    ]
    answer = f"Here:\n```json\n{json.dumps({'tasks': tasks}, indent=1)}\n```"
    pieces = [*'[]{}:,"*/.', "null", "true", "1e999", "[]", "{}", '"a"', "\\ud800", "\\u0000", "\\\\", "9" * 5000]
    read = 0
    for _ in range(ROUNDS):
        with naming(text := mutated(chance, answer, pieces)), suppress(BadPlan):
            done = set()
            for task in read_plan(text):
                assert task.id not in done and done >= set(task.depends_on) and task.task.encode()
                done.add(task.id)
            read += 1
    assert read
