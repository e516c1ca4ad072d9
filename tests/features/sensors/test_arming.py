"""What a pattern sensor must show before it may block."""

import pytest

from hive_lsp.core.memory.model import Sensor
from hive_lsp.errors import Refusal, UserError
from hive_lsp.features.lessons.examples import run_examples
from hive_lsp.features.sensors import arm
from hive_lsp.features.sensors.arm import Proposal
from support.project import memory, places

PATH = ".ai/memories/team/lesson.md"


def propose(project, repo, body="", paths=("src",), **proposal):
    project.write({PATH: memory(body, anchor={"paths": list(paths)})})
    return arm.propose(repo, "human", "lesson", Proposal(**proposal))


def objections(arming):
    return [objection.kind for objection in arming.proof.objections]


@pytest.mark.parametrize(
    ("body", "proposal", "expected"),
    [
        ("", {"bad_examples": ["pickle.loads(b)"], "good_examples": ["json.loads(b)"]}, []),
        ("", {"bad_examples": ["pickle.loads(b)", "pickle.load(f)"]}, ["blind"]),
        ("", {"good_examples": ["safe_pickle.loads(b)"]}, ["noisy"]),
        ("**Bad:** `marshal.loads(b)`", {}, ["blind"]),
        ("**Bad:** `pickle.loads(b)` in `handler`", {}, []),
        ("**Instead, use:** `pickle.loads(b)`", {}, ["inverted"]),
        ("**Instead, use:** pickle.loads(b)", {}, ["inverted"]),
        ("## Instead\n\n```py\nif not x: pickle.loads(b)\n```", {}, ["inverted"]),
        ("**Instead, use:** `json.loads(b)`, never `pickle.loads(b)`.", {}, []),
        ("**Instead:** replace `pickle.loads(b)` with `json.loads(b)`", {}, []),
        ("**Instead:** replace `json.loads(b)` with `pickle.loads(b)`", {}, ["inverted"]),
        ("**Instead:** give `pickle.loads()` a `signature=`", {"absent": "signature="}, []),
    ],
)
def test_examples_and_the_lessons_own_words(project, repo, body, proposal, expected):
    arming = propose(project, repo, body, pattern=r"pickle\.loads\(", **proposal)
    assert objections(arming) == expected
    assert ("severity: block" in project.read(PATH)) == arming.accepted == (not expected)


def test_existing_matches_are_listed_need_acceptance_and_block_no_one(project):
    files = {f"src/deep/f{n}.py": "ok = 1\n" for n in range(40)} | {
        "src/deep/z.py": "\neval(x)\n",
        "lib/a.py": "eval(y)",
    }
    project.commit({PATH: (typed := memory(anchor={"paths": ["src"]})), **files})
    command = ["sensors", "propose", "lesson", "--pattern", r"eval\(", "--severity", "block"]
    refused = project.run(*command, "--yes")
    assert refused.returncode == 1 and project.read(PATH) == typed
    assert "src/deep/z.py:2: eval(x)" in refused.stdout and "lib/a.py" not in refused.stdout
    assert "--accept-existing" in refused.stderr
    assert project.json(*command, "--accept-existing")["accepted"]
    assert project.json("sensors", "propose", "lesson", "--message", "Parse it.")["severity"] == "block"
    project.write({"src/deep/z.py": "# touched\n\neval(x)\n"})
    assert not project.check()["blocked"]
    project.write({"src/new.py": "eval(z)\n"})
    assert places(project.check()) == [("lesson", "src/new.py", 1)]


def test_uncommitted_waived_and_excluded_matches_need_no_acceptance(project, repo):
    waived = "eval(x)  # hive-ignore[lesson]: trusted\n"
    project.commit({"src/a.py": waived, "src/vendor/b.py": "eval(x)", ".ai/hive-lsp.toml": 'exclude = ["src/vendor"]'})
    project.write({"src/new.py": "eval(y)\n"})
    arming = propose(project, repo, pattern=r"eval\(")
    assert arming.accepted
    assert [(m.path, m.state) for m in arming.proof.matches] == [("src/a.py", "waived"), ("src/new.py", "introduced")]


def test_a_sensor_that_cannot_judge_its_scope_cannot_block(project, repo):
    project.commit({"src/huge.py": "x = 1\n" * 800_000 + "eval\n"})
    assert objections(propose(project, repo, pattern="eval")) == ["unjudged"]
    assert propose(project, repo, pattern="eval", exclude=["src/huge.py"]).accepted


def test_warn_is_saved_with_what_keeps_it_from_blocking_and_promote_asks_again(project):
    project.write({PATH: memory()})
    saved = project.run(
        "sensors", "propose", "lesson", "--pattern", "ev", "--good-example", "even", "--severity", "warn"
    )
    assert saved.returncode == 0 and "noisy" in saved.stderr
    assert project.run("sensors", "promote", "lesson", "--force").returncode == 1
    assert project.json("sensors", "propose", "lesson", "--absent", "even")["severity"] == "warn"
    assert project.json("sensors", "promote", "lesson", "--yes")["accepted"]
    assert project.json("sensors", "list")["sensors"][0]["severity"] == "block"


def test_a_new_pattern_must_pass_the_stored_examples_and_keeps_comments(project, repo):
    typed = "---\nsensor:\n  pattern: old\n  flags: i\n  paths: [src]  # ours\n  examples: {bad: old()}\n---\n# T\n"
    project.write({PATH: typed})
    assert objections(arm.propose(repo, "human", "lesson", Proposal(pattern="new"))) == ["blind"]
    sensor = arm.propose(repo, "human", "lesson", Proposal(pattern="new|old")).memory.sensor
    assert (sensor.flags, sensor.paths, sensor.examples_bad) == ("", ("src",), ("old()",))
    assert "# ours" in project.read(PATH)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (r"timeout=30000\b", "timeout=30000"),
        ("^---$", "---"),
        (r"\d+: 'no' #", "12: 'no' #"),
        ("no", "no"),
        ("é\t", "é\t"),
    ],
)
def test_a_pattern_blocks_as_it_was_typed(project, repo, pattern, line):
    project.commit()
    assert propose(project, repo, pattern=pattern, bad_examples=[line]).memory.sensor.pattern == pattern
    project.write({"src/a.txt": f"{line}\n"})
    assert project.check()["blocked"]


@pytest.mark.parametrize(
    ("proposal", "said"),
    [
        ({}, "say what the sensor looks for"),
        ({"pattern": "(?i)x"}, "flags: i"),
        ({"pattern": "foo((", "kind": "ast"}, "do not balance"),
        ({"pattern": "f($A)", "language": "pyhton"}, "did you mean `python`"),
        ({"pattern": "f($A)", "fix": "g($B)"}, "does not capture"),
        ({"rule": '{"kind": '}, "not valid JSON or YAML"),
        ({"rule": '{"patern": "x"}'}, "did you mean `pattern`"),
        ({"pattern": "x", "red_ref": "HEAD"}, "--red-ref does not go with"),
        ({"command": "true", "pattern": "x"}, "--pattern does not go with"),
        ({"pattern": "x", "exclude": ["../up"]}, "outside"),
    ],
)
def test_a_sensor_that_cannot_run_is_never_saved(project, repo, proposal, said):
    with pytest.raises(UserError, match=said):
        propose(project, repo, **{"severity": "warn", **proposal})
    assert "sensor" not in project.read(PATH)


def test_a_misspelt_key_keeps_a_sensor_from_being_promoted(project, repo):
    project.lesson("lesson", "eval", severity="warn", absnet="safe")
    with pytest.raises(UserError, match="did you mean `absent`"):
        arm.promote(repo, "human", "lesson")


@pytest.mark.parametrize(
    ("pattern", "bad", "good", "language"),
    [
        ("requests.get($$$A)", "requests.get(url)", "'requests.get(url)'", None),
        ("strcpy($A, $B)", "strcpy(a, b)", "strlcpy(a, b, n)", "c"),
        ("http.Get($U)", "http.Get(url)", "client.Get(url)", "go"),
        ("$X.printStackTrace()", "e.printStackTrace()", "log.error(e)", "java"),
        ("$X.unwrap()", "file.unwrap()", "file?", "rust"),
        ("$X as any", "const a = <b>{x as any}</b>", "x as T", "typescript"),
        ("if $X != nil { panic($X) }", "if err != nil { panic(err) }", "if err != nil { return }", None),
    ],
)
def test_a_bare_snippet_is_read_in_the_sensors_language(pattern, bad, good, language):
    sensor = Sensor("ast", pattern=pattern, language=language, examples_bad=(bad, good), examples_good=(good, bad))
    assert [result.outcome for result in run_examples(sensor)] == ["passed", "blind", "passed", "noisy"]


def test_sensors_test_counts_examples_and_tells_noisy_from_blind(project):
    project.lesson("sound", "eval", examples={"bad": ["eval(x)"], "good": ["run(x)"]})
    project.lesson("bare", "exec")
    assert project.run("sensors", "test").returncode == 0
    project.lesson("both", "load", examples={"bad": ["parse(x)"], "good": ["safe_load(x)"]})
    project.lesson("broken", "a(", examples={"good": ["b"]})
    project.lesson("retired", "x", examples={"bad": ["y"]}, front={"status": "deprecated"})
    report = project.json("sensors", "test")
    assert (report["passed"], report["failed"], report["untested"]) == (2, 3, ["bare"])
    outcomes = [(failure["memory"], failure["outcome"]) for failure in report["failures"]]
    assert outcomes == [("both", "blind"), ("both", "noisy"), ("broken", "broken")]
    done = project.run("sensors", "test", "both")
    assert done.returncode == 1 and "(1 blind, 1 noisy)" in done.stdout


def test_tried_keeps_the_lesson_when_its_sensor_is_refused(project):
    options = ["--what", "eval", "--why-failed", "unsafe", "--instead", "literal_eval(x)", "--sensor-pattern"]
    refused = project.run("memory", "tried", *options, r"eval\(")
    assert refused.returncode == 1 and project.json("memory", "get", refused.stdout.strip())["sensor"] is None
    armed = project.run("memory", "tried", *options, r"\beval\(")
    assert (
        armed.returncode == 0 and project.json("memory", "get", armed.stdout.strip())["sensor"]["severity"] == "block"
    )


@pytest.mark.parametrize("ref", ["", "HEAD~1", "HEAD", "HEAD~1..HEAD"])
def test_from_fix_learns_the_pattern(project, repo, ref):
    code = "import yaml\n\n\ndef read(text):\n    return yaml.{}(text)\n"
    project.commit({"src/a.py": code.format("load")})
    (project.commit if ref else project.write)({"src/a.py": code.format("safe_load")})
    assert propose(project, repo, from_fix=ref).accepted
    project.write({"other/b.py": "config = yaml.load(stream)\n"})
    assert places(project.check()) == [("lesson", "other/b.py", 1)]


def test_from_fix_says_when_there_is_nothing_to_learn(project, repo):
    project.commit({"src/a.py": "x = 1\n"})
    with pytest.raises(Refusal, match="nothing to learn"):
        propose(project, repo, from_fix="HEAD")


def test_a_pattern_may_start_with_a_dash(project):
    options = ["--what", "--no-verify", "--why-failed", "It skips the gate.", "--sensor-pattern", "--no-verify"]
    armed = project.json("memory", "tried", *options, "--bad-example", "git commit --no-verify")["arming"]
    assert armed["accepted"] and armed["sensor"]["pattern"] == "--no-verify"


@pytest.mark.parametrize(
    ("pattern", "saved", "note"),
    [('password="', ('connect(password="REDACTED")',), "redacted"), (r'password="\w+-\d', (), "was not saved")],
)
def test_a_secret_in_an_example_is_not_saved(project, repo, pattern, saved, note):
    project.commit({"src/a.py": "pass\n"})
    examples = {"bad_examples": ['connect(password="Tr0ub4dor-3x")'], "good_examples": ["connect(password=given)"]}
    result = propose(project, repo, pattern=pattern, **examples)
    assert result.accepted and any(note in text for text in result.notes)
    assert (result.sensor.examples_bad, result.sensor.examples_good) == (saved, ("connect(password=given)",))
    assert "Tr0ub4dor" not in project.read(PATH)
