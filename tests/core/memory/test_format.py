import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_lsp.core.memory.config import read_config
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.writer import REMOVE, memory_text, rewrite, slugify

PATH = ".ai/memories/team/2026-03-09-gotcha-no-eval.md"
CLEAN = """---
type: gotcha
status: validated
expires_when: '2099-05-01'
anchor:
  paths: [src]
sensor:
  pattern: '\\d+'
  severity: block
---
# No eval

Because.
"""


def meaning(text):
    memory, problems = read_memory(PATH, text)
    assert problems == []
    return memory._replace(lines={}, expires_when=None)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        "\n \n" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("---\n", "---  \n"),
        CLEAN.replace("gotcha", "Gotcha").replace("block", "BLOCK "),
        CLEAN.replace("[src]", "src"),
        CLEAN.replace("'\\d+'", '"\\\\d+"'),
        CLEAN.replace("'\\d+'", "|\n    \\d+"),
        *(CLEAN.replace("'2099-05-01'", date) for date in ("2099-05-01", "2099/5/1", "1 May 2099", "May 1, 2099")),
    ],
)
def test_a_file_as_people_save_it_means_the_same(saved):
    assert meaning(saved) == meaning(CLEAN)


def test_what_is_left_out_has_a_default():
    memory = meaning(CLEAN)
    assert (memory.id, memory.slug, memory.sensor.message) == ("2026-03-09-gotcha-no-eval", "no-eval", "No eval")
    nested, _ = read_memory("app/.ai/memories/module/web/x.md", "---\n---\n")
    assert (nested.root, nested.scope, nested.module, nested.status) == ("app/", "module", "web", "draft")


@pytest.mark.parametrize("pattern", ["^---$", "no", "0777", "1e3", "2026-01-01"])
def test_a_pattern_is_kept_as_typed(pattern):
    memory = meaning(CLEAN.replace("'\\d+'", pattern) + "\n---\nMore.\n")
    assert memory.sensor.pattern == pattern and memory.body.endswith("More.")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause", "disables"),
    [
        ("---\ntype", "type", 1, "no front matter", False),
        ("---\n# No", "# No", 1, "not closed", False),
        ("'\\d+'", '"\\d+"', 8, "single quotes", False),
        ("'\\d+'", "'\\d+", 8, "invalid YAML", False),
        ("'\\d+'", '"\\bfoo"', 8, "backspace", True),
        ("'\\d+'", "[a-z]", 8, "single quotes", True),
        ("  pattern", "  patern", 8, "did you mean `pattern`", True),
        ("  severity", "  severty", 9, "did you mean `severity`", False),
        ("  severity", "severity", 9, "indent it under", False),
        ("  paths", "  path", 6, "did you mean `paths`", True),
        ("sensor:", "Sensor:", 7, "did you mean `sensor`", False),
        ("block", "error", 9, "one of warn, block", False),
        ("status: validated", "type: decision", 3, "given twice", False),
        ("'2099-05-01'", "01/05/2099", 4, "ambiguous", False),
        ("[src]", "[" * 100, 6, "nested more than", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_problem_has_its_line_and_cause(old, new, line, cause, disables):
    _, [problem, *_] = read_memory(PATH, CLEAN.replace(old, new))
    assert (problem.path, problem.line, problem.disables) == (PATH, line, disables)
    assert cause in problem.message


def test_aliases_cannot_expand_without_end():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    memory, [problem] = read_memory(PATH, f"---\n{bomb}---\n")
    assert memory is None and "aliases expanded" in problem.message


def test_private_text_is_not_read_and_is_never_lost():
    text = CLEAN + "<private>the\nsecret</private> Shown. <PRIVATE>unclosed secret"
    assert "secret" not in repr(meaning(text)) and "Shown." in meaning(text).body
    assert rewrite(text, {}, "# New").count("secret") == 2


def test_a_rewrite_changes_only_what_it_means_to():
    text = "\ufeff" + CLEAN.replace("type: gotcha", "# note\nours: {a: 1}  # kept\ntype: gotcha").replace("\n", "\r\n")
    changed = rewrite(text, {"status": "stale", "sensor.severity": REMOVE})
    assert changed == text.replace("validated", "stale").replace("  severity: block\r\n", "")


WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0\a\b\x1b\ufffd"), min_size=1).filter(str.strip)


@given(WORDS, WORDS)
def test_what_is_written_is_read_back(pattern, example):
    sensor = Sensor(pattern=pattern, message="m", fix=example, examples_bad=(example,))
    written = Memory("id", PATH, title="Title", anchor=Anchor(("src",)), sensor=sensor)
    assert meaning(memory_text(written)) == written._replace(body="# Title")


@given(
    st.lists(
        st.sampled_from(
            [*CLEAN.split("\n"), "a: &a [*a]", "<<: 1", "? [a]", "- x", "  rule: {nthChild: 1}", "\t", "\x01"]
        )
    )
)
def test_no_front_matter_raises(lines):
    memory, problems = read_memory(PATH, "\n".join(["---", *lines, "---"]))
    assert memory or problems


@pytest.mark.parametrize(
    ("title", "slug"),
    [("Café: don't!", "cafe-don-t"), ("Не кэшируй", "не-кэшируй"), ("../..", "lesson"), ("a " * 99, "a-" * 29 + "a")],
)
def test_a_slug_keeps_any_script_and_no_path(title, slug):
    assert slugify(title) == slug


def test_the_configuration_names_the_nearest_right_key():
    config, problems = read_config(
        ".ai/hive-lsp.toml", 'exclude = "a"\n[gate]\nweakning = "block"\nunrunnable = "Block"'
    )
    assert config.settings == {"exclude": ["a"], "gate": {"unrunnable": "block"}}
    assert [(p.line, p.message) for p in problems] == [(3, "unknown key `gate.weakning`; did you mean `weakening`?")]


def test_hivelores_configuration_is_read():
    config, _ = read_config(".ai/hivelore.config.json", '{"enforcement": {"runCommandSensors": true, "mode": "x"}}')
    assert config.settings == {"gate": {"run_commands": True}}
