"""On random branches, what the commits were told adds up to what CI says of the whole."""

import random

import pytest

import hive_lsp

PATHS = ("db/1", "db/2", "db/3", "src/a.py", "src/b.py", "src/a.pyi", "src/b.pyi", "NEWS")


def violations(report):
    return {(f.rule.slug, f.path) for f in report.findings if f.state == "introduced"}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_commit_is_told_what_ci_will_say_of_the_files_that_it_touches(project, seed):
    chance = random.Random(seed)
    project.lesson("frozen", kind="change", paths=["db"], forbid=["edit", "delete"])
    project.lesson("note", kind="change", paths=["src"], requires=["NEWS"])
    project.lesson("stubs", kind="change", paths=["src/*.py"], sibling="{stem}.pyi")
    project.commit(dict.fromkeys(("db/1", "db/2", "src/a.py", "src/a.pyi"), "base"))
    project.git("switch", "-qc", "feature")
    told = set()
    for _ in range(5):
        for path in chance.sample(PATHS, 2):
            is_deleted = (project.root / path).exists() and chance.random() < 0.4
            project.stage({path: None if is_deleted else chance.choice(["base", f"{path} edited"])})
        touched = project.git("diff", "--cached", "--name-only", "--no-renames").split()
        at_commit = violations(hive_lsp.check(project.root, staged=True))
        project.commit()
        in_ci = violations(hive_lsp.check(project.root, base="main"))
        own = {(slug, path) for slug, path in in_ci if path in touched or (slug == "stubs" and f"{path}i" in touched)}
        assert at_commit == own
        told |= at_commit
    assert told
