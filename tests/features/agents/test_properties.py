"""Seeded properties of the parsers: of patches, of payloads and of settings files."""

import json
from contextlib import suppress
from difflib import unified_diff

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_lsp.core.agents.calls import Answer, Call
from hive_lsp.core.agents.registry import DEFAULT_DIALECT
from hive_lsp.errors import UserError
from hive_lsp.features.agents import jsonc
from hive_lsp.features.agents.hooks import replacing, writes
from hive_lsp.features.agents.hooks.patch import added_text, read_patch, updated_text
from hive_lsp.features.agents.hooks.payload import read_call
from hive_lsp.features.agents.hooks.replacing import Unpredictable
from support.agents import added, patch

AWKWARD = ["", " ", "+", "-", "@@ ", "*** End of File", "*** Add File: x", "*** End Patch", "\f", "\u2028", "é"]
line = st.lists(st.sampled_from([*AWKWARD, "a"]), max_size=3).map("".join)


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


def applied(text, *lines):
    (file,) = read_patch(patch("*** Update File: a", *lines))
    return updated_text(file, text)


@given(st.lists(st.tuples(line, st.sampled_from(["old", "new", "both", "both"])), max_size=30), st.integers(1, 3))
def test_a_patch_made_from_a_diff_gives_the_new_text(rows, context):
    numbered = [(f"{text}{number}", side) for number, (text, side) in enumerate([*rows, ("", "both")])]
    old, new = ([text for text, side in numbered if side in (wanted, "both")] for wanted in ("old", "new"))
    diff = list(unified_diff(old, new, n=context, lineterm=""))[2:]
    assert applied(joined(old), *("@@" if row.startswith("@@") else row for row in diff)) == joined(new)


@given(st.lists(line, min_size=1))
def test_an_added_file_is_its_lines(lines):
    (file,) = read_patch(f"apply_patch <<'EOF'\n{patch(*added('a b.py', joined(lines)))}\nEOF\n")
    assert (file.path, added_text(file)) == ("a b.py", joined(lines))


@given(st.lists(line | st.just("*** Update File: a") | st.just("*** Move to: b")), st.lists(line))
def test_any_patch_applies_or_says_why_not(rows, lines):
    try:
        texts = [updated_text(file, joined(lines)) for file in read_patch("\n".join(rows))]
    except Unpredictable as error:
        assert "patch" in str(error)
    else:
        assert all(text[-1:] in ("", "\n") for text in texts)


@pytest.mark.parametrize(
    ("text", "lines", "result"),
    [
        ("def a:\n x\ndef b:\n x\n", ["@@ def b:", "- x", "+ y"], "def a:\n x\ndef b:\n y\n"),
        ("x\nz\nx\n", ["@@", "-x", "+y", "*** End of File"], "x\nz\ny\n"),
        ("  x\nx\n", ["-x", "+y"], "  x\ny\n"),
        ("say \u201chi\u201d  \n", ['-say "hi"', "+y"], "y\n"),
        ("a\nb", ["@@ a", "+c"], "a\nb\nc\n"),
        ("a\n\nb\n", [" a", "", "-b", "+c"], "a\n\nc\n"),
    ],
    ids=["anchor", "end of file", "exact first", "folded", "no context appends", "bare empty line"],
)
def test_where_a_chunk_lands(text, lines, result):
    assert applied(text, *lines) == result


@given(st.text("ab \n"), st.text("ab \n"), st.text("ab \n"))
def test_a_unique_text_is_replaced_in_place(before, after, new):
    assert replacing.replace(f"{before}old{after}", "old", new) == before + new + after


leaves = st.none() | st.booleans() | st.integers(-2, 5) | st.text(max_size=5)
ARGUMENTS = ["file_path", "path", "content", "old_string", "new_string", "new_text", "insert_line", "edits", "command"]
ARGUMENTS += ["input", "diff", "replace_all", "replacements", "notebook_path", "cell_id", "new_source"]
KEYS = ["hook_event_name", "hookName", "cwd", "workspace_roots", "tool_name", "toolName", "toolArgs", "preToolUse"]
KEYS += ["sessionId", "timestamp", "turn_id", "source", "status", "tool_input"]


def objects(keys, values):
    nested = st.recursive(
        values, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(keys), inner), max_leaves=4
    )
    return st.dictionaries(st.sampled_from(keys), values | nested)


@given(
    st.binary()
    | objects(KEYS, leaves | st.sampled_from(["Stop", "PreToolUse", "BeforeTool"])).map(json.dumps).map(str.encode)
)
def test_any_payload_is_read_or_refused_and_never_earns_a_permission(data):
    with suppress(UserError):
        call = read_call(data)
        assert call.folders and all(isinstance(text, str) for text in (call.session, call.tool, *call.folders))
        assert call.dialect.encode(call, Answer()) in ({}, {"cancel": False})


@given(
    st.sampled_from(["Write", "Edit", "editor", "apply_patch", "NotebookEdit"]),
    objects(ARGUMENTS, leaves),
    st.booleans(),
)
def test_any_arguments_give_texts_or_say_why_not(tmp_path, tool, arguments, named):
    (tmp_path / "a").write_text("0\n1\n")
    with suppress(Unpredictable):
        call = Call(
            DEFAULT_DIALECT, folders=(str(tmp_path),), tool=tool, arguments=arguments | ({"path": "a"} if named else {})
        )
        assert all(isinstance(text, str | None) for text in writes.pending_texts(call).values())


@given(
    objects(["a", "//", '"'], leaves),
    st.sampled_from([None, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_a_setting_is_added_and_removed_without_a_trace(settings, indent, newline, comments):
    text = json.dumps(settings, indent=indent).replace("\n", " // a } comment\n" if comments else "\n")
    text = f"\ufeff{text}\n".replace("\n", newline)
    assert jsonc.loads(text) == settings
    edited = jsonc.put(text, ("ours", "list", 0), {"k": 1})
    assert jsonc.loads(edited) == settings | {"ours": {"list": [{"k": 1}]}}
    assert jsonc.remove(edited, ("ours",)) == text
    for key in settings:
        assert jsonc.loads(jsonc.remove(text, (key,))) == {k: v for k, v in settings.items() if k != key}


@given(st.text('{}[]":, 1a\n'))
def test_settings_are_read_as_json_reads_them(text):
    try:
        expected = json.loads(text)
    except ValueError:
        with suppress(json.JSONDecodeError):
            jsonc.loads(text)
            assert "," in text
    else:
        assert jsonc.loads(text) == expected
