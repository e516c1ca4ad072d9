"""Seeded noise for the parsers that we wrote. To look further, set FUZZ_ROUNDS=50000 or another FUZZ_SEED."""

import json
from contextlib import suppress
from difflib import unified_diff

from regress import RegressError

from hive_lsp.core.engine import scope, waivers
from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.fixing.attempts import INTERNAL_ERROR
from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.line_diff import MAX_DIFFED_LINES, opcodes
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.engine.prefilter import Haystack
from hive_lsp.core.engine.regex_literals import regex_need
from hive_lsp.core.engine.regex_match import compile_regex
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.config import read_config
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.cards import cards_markdown, memory_card
from hive_lsp.errors import UserError
from hive_lsp.features.agents.hooks.app import respond
from hive_lsp.features.editor.yaml_positions import scalars
from hive_lsp.features.gate.unified_diff import read_diff
from hive_lsp.features.lessons.save import edited_text
from support.agents import DIALECTS, Agent, patch
from support.fuzzing import ROUNDS, YAML_PIECES, mutated, naming, noise

PATH = ".ai/memories/team/a.md"
MEMORY = """---
id: 2026-03-09-gotcha-timeout
type: gotcha
created_at: '2026-03-09T08:30:00.000Z'
expires_when: 2030-01-02
revision_count: 3
tags: [a, b]
anchor: {paths: [src], symbols: [A.b]}
sensor:
  kind: ast
  language: python
  pattern: get($$$ARGS)
  rule: {kind: call, not: {has: {regex: x}}}
  constraints: {A: {regex: b}}
  timeout_ms: 5
  fix: get($$$ARGS, timeout=5)
  examples: {bad: [get(url)], good: []}
---
# Never call `get_it(url)`

**Why:** it hangs. <private>hunter2</private>

**Instead, use:** `get(url, timeout=5)`
"""


def test_a_memory_is_read_or_has_a_problem_and_can_be_rewritten(chance):
    for _ in range(ROUNDS):
        with naming(text := mutated(chance, MEMORY, YAML_PIECES)):
            memory, problems = read_memory(PATH, text)
            scalars(text)
            assert memory or problems
            if memory:
                runs = memory.sensor and not any(problem.disables for problem in problems)
                compile_rule(memory, problems, find_fault(memory.sensor) if runs else None)
                assert "\x1b" not in cards_markdown([memory_card(memory, "file:///a")])
                with suppress(UserError):
                    edited, _ = read_memory(PATH, edited_text(PATH, text, {"status": "stale"}))
                    assert (edited.status, edited.body, edited.sensor) == ("stale", memory.body, memory.sensor)


def test_a_configuration_is_read_or_has_a_problem(chance):
    toml = 'exclude = ["a"]\n[gate]\nunrunnable = "warn"\n[agents.a]\ncommand = ["b"]\n[run]\ngates = { a = "b" }\n'
    hivelore = '{"enforcement": {"runCommandSensors": true, "sensorWeakeningGate": "block"}}'
    for _ in range(ROUNDS):
        for path, sample in ((".ai/hive-lsp.toml", toml), (".ai/hivelore.config.json", hivelore)):
            with naming(text := mutated(chance, sample, [*YAML_PIECES, '"("', "true", "."])):
                config, _ = read_config(path, text)
                assert config.settings.get("gate", {}).get("unrunnable", "warn") in ("warn", "block")
                assert all(isinstance(entry, str) for entry in config.exclude)


REGEX_PIECES = [
    *"ab ()[]{}|*+?^$.-\\,0KſÉ\n",
    *(
        "ab",
        "ab",
        "ba",
        "(?:",
        "(?=",
        "(?!",
        "(?<=",
        "(?<!",
        "(?<n>",
        "(?i:",
        "\\k<n>",
        "\\1",
        "\\b",
        "\\s",
        "\\c",
        "\\x6",
    ),
    *("{0}", "{0,1}", "{2}", "{,1}", "[^]", "[]", "\\u{2}", "\\p{L}", "\\141", "\\u0061", "\\x61", "\\k", "\\p", "\\8"),
]


def test_no_literal_is_demanded_that_a_match_can_lack(chance):
    for _ in range(ROUNDS * 10):
        pattern, flags = noise(chance, REGEX_PIECES, 7), chance.choice(("", "", "i", "u", "iu", "v"))
        with suppress(RegressError), naming(pattern, flags):
            regex, need = compile_regex(pattern, flags), regex_need(pattern, flags)
            for _ in range(20 if need else 0):
                text = noise(chance, [*"ab AB,0k{}\\cupx\u212a", "ab", "ba", "uu", pattern], 6)
                assert not regex.find(text) or Haystack(text).meets(need), text


def test_any_fix_template_expands(chance):
    pieces = [*"$$$&<>,0129 \n\\é`'", "$A", "$$$REST", "$$$", "$<n>", "$_", "$NONE", "$$$NONE", "# c"]
    text = "if é:\n\tf('😀', 2,  # c\n\t  3)\nf(1)\n"
    for _ in range(ROUNDS):
        with naming(fix := noise(chance, pieces, 6)):
            for kind, pattern in (("regex", r"f\((?<n>.)(x)?"), ("ast", "f($A$$$REST)"), ("ast", "f($$$REST)")):
                plain = Sensor(kind=kind, pattern=pattern)
                fixed = find_hits(plain._replace(fix=fix), "a.py", text)
                assert [hit.span for hit in fixed] == [hit.span for hit in find_hits(plain, "a.py", text)]
                assert not any(INTERNAL_ERROR in (hit.no_fix or "") for hit in fixed)


def test_a_diff_applies_both_ways_and_a_damaged_one_is_read(chance):
    rows = ["a\n", "b\n", "\n", "- x\n", "++ x\n", "@@ -1 +1 @@\n", "diff --git a/x b/x\n", "\\ c\n"]
    for _ in range(ROUNDS):
        old, new = noise(chance, rows, 9), noise(chance, rows, 9)
        diff = "".join(unified_diff(old.splitlines(True), new.splitlines(True), "a/f", "b/f"))
        with naming(diff):
            if diff:
                [read] = read_diff(diff)
                assert (read.applied_to(old), read.reversed().applied_to(new)) == (new, old)
        with naming(
            damaged := mutated(chance, diff + "+x\n", [*rows, "+++ b/x\n", '"\\303"', "/dev/null", "rename to ", "٣"])
        ):
            for read in read_diff(damaged, ["f"]):
                read.applied_to(old)


def test_any_payload_is_answered_without_an_internal_error(chance, guarded, monkeypatch):
    monkeypatch.chdir(guarded.root)
    odd = [None, True, -1, 1e99, "", "\0", "\ud800", "a" * 300, "src", "src/a.py/b", ".ai/memories/team/a.md", [], {}]
    odd += [[None], [{}], {"command": []}, "*** Begin Patch", patch("*** Update File: src/a.py", "*** Move to: \0")]

    def spoiled(value):
        if not isinstance(value, dict) or not value:
            return chance.choice(odd)
        key = chance.choice([*value, *(key for key in value if isinstance(value[key], dict))] * 2 + ["edits"])
        return value | {key: spoiled(value.get(key))}

    for _ in range(ROUNDS // 10):
        agent = Agent(guarded, chance.choice(DIALECTS))
        event = chance.choice(("before", "before", "after"))
        with naming(payload := spoiled(agent.payload(event, *agent.write_tool("src/c.py", "print(1)\n")))):
            assert "internal error" not in respond(json.dumps(payload).encode())[1]


def test_a_waiver_lies_on_a_line_that_holds_one(chance):
    pieces = [
        *"#\"'`\\ \n:]{",
        "hive-ignore[a]",
        "# hive-ignore[a]: why",
        *"()}\n\n",
        "ast-grep-ignore",
        "/*",
        "*/",
        "//",
        "<!--",
        "why",
    ]
    for _ in range(ROUNDS):
        with naming(text := noise(chance, pieces, 12)):
            found = waivers.Waivers(chance.choice(("a.py", "a.ts", "a.html", "a")), text)
            spans = [Span(line, 1, line, 1) for line in range(1, text.count("\n") + 2)]
            for comment in filter(None, [*found.comments, *found.of(Rule("a", "a.md", ast_grep_id="a"), spans)]):
                assert "-ignore" in text.split("\n")[comment.line - 1]


def test_a_glob_of_many_choices_matches_as_a_short_one_does(chance):
    for _ in range(ROUNDS):
        glob, path = f"{{{noise(chance, [*'ab/*?,.', '**/', '**', '{a,}'], 4)}}}", noise(chance, "ab/.", 5)
        with naming(glob, path):
            assert scope.matches(glob, path) == scope.matches(glob + "{,}" * 5, path)


def test_a_long_diff_covers_both_texts(chance):
    old = [str(chance.randrange(MAX_DIFFED_LINES * 2)) for _ in range(MAX_DIFFED_LINES * 2)]
    new = [line if chance.random() < 0.9 else "new" for line in old[500:] + old[:500]]
    hunks = [(tag, old[a:b], new[c:d]) for tag, a, b, c, d in opcodes(old, new)]
    assert [line for _, lines, _ in hunks for line in lines] == old
    assert [line for _, _, lines in hunks for line in lines] == new
    kept = [(one, other) for tag, one, other in hunks if tag == "equal"]
    assert all(one == other for one, other in kept) and sum(len(one) for one, _ in kept) > len(old) * 0.8
