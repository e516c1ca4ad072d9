"""A rewrite of a memory changes the bytes of what it sets, and no others."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hive_lsp.core.memory import front_matter
from hive_lsp.core.memory.writer import REMOVE, rewrite

TYPED = """\ufeff
---  \r
# caf\udce9, in Latin-1
type:     Gotcha   # aligned\r
status:   draft\t# to review
expires_when: ~
tags: [ a,   'b' ]

anchor:
    paths:
    - src   # the service
    # and its tests
    - tests
    symbols: []
sensor:
    pattern: 'eval\\(' # calls only
    message: >
        Folded over
        two lines.

    absent:
    severity : warn
ours: {x: 0x10, "y": +1.50, z: no}
---

# Title  \r
caf\udce9 \t
no final newline"""


@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"status": "validated"}, "draft", "validated"),
        ({"status": "draft", "tags": ["a", "b"]}, "", ""),
        ({"sensor.pattern": "it's"}, "'eval\\('", "'it''s'"),
        ({"sensor.severity": "block"}, ": warn", ": block"),
        ({"sensor.absent": "safe"}, "absent:", "absent: safe"),
        ({"sensor.absent": REMOVE}, "    absent:\n", ""),
        ({"sensor.message": "Short."}, ">\n        Folded over\n        two lines.", "Short."),
        ({"sensor.fix": "run("}, "warn\n", "warn\n    fix: run(\r\n"),
        ({"sensor.pattern": "a\nb"}, "'eval\\(' # calls only\n", "|- # calls only\n      a\r\n      b\r\n"),
        ({"anchor.paths": ["lib", "tests"]}, "- src", "- lib"),
        ({"anchor.paths": ["src", "tests", "é"]}, "- tests\n", "- tests\n    - é\r\n"),
        ({"anchor.paths": ["src"]}, "    - tests\n", ""),
        ({"anchor.symbols": ["A.b"]}, "symbols: []", "symbols: [A.b]"),
        ({"tags": ["a", "b", "c, d"]}, "'b'", "'b', 'c, d'"),
        ({"ours.y": REMOVE}, ', "y": +1.50', ""),
        ({"topic": "2026"}, "z: no}\n", "z: no}\ntopic: '2026'\r\n"),
        ({"activation.always": REMOVE}, "", ""),
    ],
)
def test_only_the_value_changes(changes, old, new):
    assert rewrite(TYPED, changes) == TYPED.replace(old, new)


def test_a_new_title_leaves_the_rest_of_the_body():
    body = "# Another\ncaf\ufffd \t\nno final newline"
    assert rewrite(TYPED, {}, body) == TYPED.replace("# Title  ", "# Another")


def test_an_alias_keeps_its_value_when_its_anchor_changes():
    text = "---\nanchor:\n  paths: &ref_0\n    - src\nsensor:\n  paths: *ref_0\n---\n"
    assert rewrite(text, {"topic": "t"}) == text.replace("0\n---", "0\ntopic: t\n---")
    assert front(rewrite(text, {"anchor.paths": ["lib"]})) == {
        "anchor": {"paths": ["lib"]},
        "sensor": {"paths": ["src"]},
    }


def front(text):
    return front_matter.read_yaml(front_matter.split(text).front)[0]


KEYS = st.sampled_from("abc")
TEXTS = st.text("ab -#:,'\"\n[}é🙂", max_size=5).filter(lambda text: not text.endswith("\n"))
VALUES = st.recursive(
    st.none() | TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=6
)


@given(
    st.dictionaries(KEYS, VALUES, min_size=1),
    st.dictionaries(KEYS, VALUES, min_size=1),
    st.sampled_from([True, False, None]),
    st.sampled_from([2, 4]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_layout_takes_any_value(old, new, flow, indent, newline):
    typed = yaml.safe_dump(old, default_flow_style=flow, indent=indent, allow_unicode=True)
    text = f"---\n{typed}---\nBody".replace("\n", newline)
    edited = rewrite(text, new)
    assert front(edited) == old | new
    assert edited.replace(newline, "\n").replace("\n", newline) == edited and edited.endswith(f"{newline}Body")
