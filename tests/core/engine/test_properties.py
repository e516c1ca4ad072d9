"""What must hold for any sensor and any text."""

import re
import tempfile

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import normalise
from hive_lsp.features.gate.scans import CachedScanner
from hive_lsp.repo.cache import Cache
from hive_lsp.repo.git import Repo
from support.engine import findings, fixed_text, in_process, scanner_of


def joined(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


REGEX_ATOMS = (
    *(
        "ab",
        "ab",
        "ba",
        "k",
        "s",
        "i",
        "é",
        " ",
        ".",
        "{",
        "}",
        "]",
        "^",
        "$",
        r"\.",
        r"\(",
        r"\s",
        r"\b",
        r"\n",
        r"\w",
    ),
    *("[ab]", "[^a]", "[ ]", r"[\]|]", r"\x61", r"\u0062", r"\u{61}", r"\1", r"\ca", r"\p{L}", r"\k", r"\ "),
)
REGEXES = st.recursive(
    st.sampled_from(REGEX_ATOMS),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.tuples(inner, inner).map("|".join)
        | st.tuples(inner, st.sampled_from(["?", "*", "+", "{0}", "{0,2}", "{2}", "+?", "{,2}"])).map("".join)
        | st.tuples(st.sampled_from(["(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?<n>", "(?i:"]), inner).map(
            lambda parts: f"{parts[0]}{parts[1]})"
        )
    ),
    max_leaves=6,
)
TEXTS = joined(
    "ab", "ba", "a", "b", "AB", "k", "\u212a", "ſ", "ı", "é", " ", "\u00a0", "\n", ".", "(", "{", "]", most=20
)
RULES = [
    *(
        {"pattern": pattern}
        for pattern in ("os.run($$$)", "$A.run($B)", "run($$$, key=$K)", "os.run", "f('os')", "os.a.run()")
    ),
    {"pattern": "run($$$)", "inside": {"pattern": "wrap($$$)", "stopBy": "end"}},
    {"pattern": "wrap($$$)", "has": {"pattern": "os.run", "stopBy": "end"}},
    {"pattern": "wrap($$$)", "not": {"has": {"pattern": "os", "stopBy": "end"}}},
    {"any": [{"pattern": "wrap($A)"}, {"kind": "identifier", "regex": "^(key|os)$"}]},
    {"pattern": {"context": "wrap(run($A))", "selector": "identifier"}},
    {"pattern": {"context": "other($A)", "strictness": "signature"}},
]
GAPS = st.sampled_from(["", "", " ", "\n", " # c\n", " // c\n", "/* c */", "\\\n"])
CODE = st.recursive(
    st.sampled_from(["os", "run", "key=1", "'os'", "1", "OS", "os.a"]),
    lambda inner: (
        st.tuples(st.sampled_from(["os", "x", "os.a"]), GAPS, st.just("."), GAPS, st.just("run("), inner, st.just(")"))
        | st.tuples(st.sampled_from(["wrap(", "run(", "f("]), inner, st.sampled_from([")", ", key=2)", ""]))
    ).map("".join),
    max_leaves=4,
)
PROGRAMS = st.lists(CODE, min_size=1, max_size=4).map(lambda lines: "".join(f"({line})\n" for line in lines))
BAD_LINES = joined("bad(1)\n", "bad(2)\n", "  bad(1)\n", "bad(1); bad(1)\n", "ok()\n", "\n")
BAD_SENSORS = [Sensor(pattern=r"bad\(\d\)", fix="good()"), Sensor(kind="ast", pattern="bad($A)", fix="good($A)")]


def assert_fast_equals_plain(sensors, path, text):
    plain = {index: hits for index, sensor in enumerate(sensors) if (hits := find_hits(sensor, path, text))}
    assert scanner_of(sensors).scan({path: text})[path] == plain


@settings(max_examples=600)
@given(REGEXES, st.sampled_from(["", "i", "iu", "s"]), st.lists(TEXTS, min_size=3, max_size=6))
def test_the_prefilter_never_changes_a_regex_result(pattern, flags, texts):
    sensor = Sensor(pattern=pattern, flags=flags)
    assume(not find_fault(sensor))
    # The pattern's own letters make a text that is likely to match.
    for text in [*texts, re.sub(r"[^\w .]", "", pattern)]:
        assert_fast_equals_plain([sensor], "a.txt", text)


@given(PROGRAMS, st.sampled_from(["a.py", "a.ts", "a.rb"]))
def test_the_prefilter_and_the_combined_pass_never_change_an_ast_result(text, path):
    assert_fast_equals_plain([Sensor(kind="ast", rule=rule, fix="$A") for rule in RULES], path, text)


SENSOR_CHOICES = [
    *BAD_SENSORS,
    Sensor(pattern=r"bad\(\d\)", absent="ok"),
    Sensor(kind="ast", pattern="bad(2)"),
    Sensor(pattern="ok", paths=("a.js",)),
    Sensor(pattern="ok", paths=("b.py",)),
]
RUNS = st.tuples(
    st.lists(st.sampled_from(SENSOR_CHOICES), min_size=1, max_size=2),
    st.sampled_from(["a.js", "b.py", "c.txt"]),
    st.sampled_from([0, 1]),
    st.sampled_from([None, {0}, {1}]),
)


@given(st.lists(BAD_LINES, min_size=2, max_size=2), st.lists(RUNS, min_size=4, max_size=12))
def test_the_cache_of_scans_never_changes_a_result(texts, runs):
    with tempfile.TemporaryDirectory() as folder:
        for sensors, path, version, only in runs:
            rules = scanner_of(sensors).rules
            scanner = CachedScanner(rules, in_process, Cache(Repo(folder, folder, folder), "scans"))
            plain = {
                index: hits
                for index, rule in enumerate(rules)
                if (only is None or index in only) and rule.scope.covers(path)
                if (hits := find_hits(rule.sensor, path, texts[version]))
            }
            assert scanner.scan({path: texts[version]}, only=only and {path: only})[path] == plain


def test_a_cached_scan_runs_no_sensor(tmp_path):
    rules, repo = scanner_of(BAD_SENSORS).rules, Repo(str(tmp_path), str(tmp_path), str(tmp_path))
    first = CachedScanner(rules, in_process, Cache(repo, "scans")).scan({"a.js": "bad(1)"})
    assert CachedScanner(rules, None, Cache(repo, "scans")).scan({"a.js": "bad(1)"}) == first != {"a.js": {}}


@given(BAD_LINES, st.sampled_from(["a.js", "b.js"]))
def test_an_unchanged_or_renamed_file_introduces_nothing(text, path):
    found = findings(BAD_SENSORS, {"a.js": text}, {path: text})
    assert [finding.state for finding in found] == ["existing"] * 2 * text.count("bad")


@given(st.lists(BAD_LINES, min_size=6, max_size=6))
def test_more_copies_are_always_caught_and_focus_changes_no_result(texts):
    before, after = (dict(zip(("a.js", "b.js", "c.js"), side, strict=True)) for side in (texts[:3], texts[3:]))
    found = findings(BAD_SENSORS[1:], before, after)
    added = "".join(texts[3:]).count("bad") - "".join(texts[:3]).count("bad")
    assert sum(finding.state == "introduced" for finding in found) >= added
    for path in after:
        assert findings(BAD_SENSORS[1:], before, after, {path}) == tuple(f for f in found if f.path == path)


NOISE = joined("/*😀é\f\u2028*/", "\r\n", "\n", "\r", "\t", "bad(1);", most=10)


@given(st.sampled_from(["", "\ufeff"]), NOISE, st.sampled_from(BAD_SENSORS))
def test_positions_survive_emoji_line_endings_and_form_feeds(bom, saved, sensor):
    lines = re.split("\r\n|\r|\n", saved)
    found = findings([sensor], {}, {"a.js": normalise(bom + saved)})
    assert [lines[f.line - 1][f.span.column - 1 : f.span.end_column - 1] for f in found] == ["bad(1)"] * saved.count(
        "bad"
    )


@given(st.sampled_from(["", "\ufeff"]), NOISE, st.sampled_from(BAD_SENSORS))
def test_a_fix_removes_its_finding_and_touches_nothing_else(bom, saved, sensor):
    fixed = fixed_text("a.js", bom + saved, [f.fix for f in findings([sensor], {}, {"a.js": normalise(saved)})])
    assert not findings([sensor], {}, {"a.js": normalise(fixed)})
    assert re.sub(r"good\(1?\)", "bad(1)", fixed) == bom + saved
