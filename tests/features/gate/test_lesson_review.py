"""A change to a lesson is reviewed: its examples are run, and the Markdown report counts its matches."""

import pytest

import hive_lsp
from support.agents import Agent, denial
from support.project import memory

EXAMPLES = {"bad": ["eval(x)"], "good": ["parse(x)"]}


def refusals(project, **options):
    return [problem.message for problem in hive_lsp.check(project.root, **options).problems if problem.refuses]


@pytest.mark.parametrize(
    ("sensor", "said"),
    [
        ({"pattern": "."}, "the sensor is noisy: it fires on the good example `parse(x)`"),
        ({"pattern": "exec($A)", "kind": "ast"}, "the sensor is blind: it does not fire on the bad example `eval(x)`"),
        ({"kind": "change", "forbid": ["add"]}, "the sensor is noisy: it fires on the good example `parse(x)`"),
        ({"pattern": ".", "severity": "warn"}, None),
        ({"pattern": ".", "front": {"status": "rejected"}}, None),
        ({"pattern": "eval"}, None),
    ],
)
def test_a_new_block_sensor_must_pass_its_own_examples(project, sensor, said):
    base = project.commit({"a.py": "x = 1\n"})
    project.lesson("no-eval", examples=EXAMPLES, **sensor)
    project.stage()
    at_commit = refusals(project, staged=True)
    project.commit()
    assert at_commit == refusals(project, base=base) == ([said] if said else [])


def test_an_old_failure_refuses_only_whoever_edits_that_sensor(project):
    path = project.lesson("no-eval", ".", examples=EXAMPLES)
    project.commit()
    project.write({path: project.read(path) + "More words.\n"})
    assert refusals(project) == []
    project.lesson("no-eval", "..", examples=EXAMPLES)
    assert len(refusals(project, allow_weakening=True)) == 1


def test_an_agent_cannot_write_one_that_fails(guarded):
    sensor = {"pattern": ".", "severity": "block", "examples": EXAMPLES}
    assert "noisy" in denial(Agent(guarded).write(".ai/memories/team/new.md", memory(sensor=sensor)))


def test_the_markdown_report_lists_new_and_changed_lessons_with_their_matches(guarded):
    base = guarded.commit({"src/b.py": "exec(a)\nexec(b)\neval(c)\n", "other.py": "exec(c)\n"})
    guarded.lesson("no-exec", r"exec\(", paths=["src"], severity="warn")
    guarded.lesson("no-eval", r"\beval\(", paths=["src"], body="A better reason.")
    guarded.lesson("stubs", kind="change", paths=["src/*.py"], sibling="{stem}.pyi")
    guarded.commit({".ai/memories/team/words.md": memory(title="Only *words*")})
    guarded.write({"src/uncommitted.py": "exec(d)\n"})
    report = guarded.run("check", "--base", base, "--format", "markdown").stdout
    listed = report.partition("### New and changed lessons\n\n")[2].partition("\n\n")[0].strip()
    assert [line.partition(" in `.ai/")[0] for line in listed.split("\n")] == [
        "- Changed: **Lesson no-eval** (block, regex, 1 match)",
        "- New: **Lesson no-exec** (warn, regex, 2 matches)",
        "- New: **Lesson stubs** (block, change, 2 matches)",
        r"- New: **Only \*words\*** (not enforced)",
    ]
