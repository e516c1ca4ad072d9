"""What `propose` adds to a sensor, what `lint` and the editor offer, and the files that a sensor cannot read."""

import pytest

from support.editor import editing
from support.features import action, applied
from support.notebooks import notebook
from support.project import memory

LESSON = ".ai/memories/team/lesson.md"
LOOSE = {"kind": "ast", "pattern": "get($$$A)", "absent": "timeout", "fix": "get($$$A, timeout=5)", "severity": "block"}


@pytest.fixture
def shop(project):
    files = {"src/a.py": "# old_api is gone\n", "src/a.sql": "select 1\n", "src/b.py": ""}
    project.commit({LESSON: memory("Why.", anchor={"paths": ["src"]}), **files})
    return project


def proposed(shop, *options):
    return shop.json("sensors", "propose", "lesson", *options)


@pytest.mark.parametrize(
    ("options", "skip"),
    [
        (["--bad-example", "old_api()"], ["comments"]),
        (["--bad-example", "old_api()", "--bad-example=-- old_api"], None),
        (["--bad-example", "old_api()", "--skip", "none"], None),
        ([], None),
        (["--skip", "comments,strings"], ["comments", "strings"]),
    ],
)
def test_a_new_regex_skips_comments_where_its_examples_allow(shop, options, skip):
    arming = proposed(shop, "--pattern", "old_api", *options)
    assert (arming["sensor"].get("skip"), arming["accepted"]) == (skip, bool(skip))


def test_proposing_the_same_regex_again_does_not_weaken_it(shop):
    shop.write({LESSON: memory(sensor={"pattern": "eval", "severity": "block"})})
    assert "skip" not in proposed(shop, "--pattern", "eval", "--bad-example", "eval(a)")["sensor"]


@pytest.mark.parametrize(
    ("good", "absent"),
    [(["get(u, timeout=1)"], "timeout=$T"), (["get(u, timeout=1)", "get(timeout)"], "timeout"), ([], "timeout")],
)
def test_a_word_becomes_the_keyword_that_the_good_examples_show(shop, good, absent):
    examples = [f"--good-example={code}" for code in good]
    assert proposed(shop, "--pattern", "get($$$A)", "--absent", "timeout", *examples)["sensor"]["absent"] == absent


async def test_lint_and_the_editor_offer_the_keyword_and_taking_it_is_no_weakening(shop):
    text = memory("Why.", sensor=LOOSE)
    shop.commit({LESSON: text})
    [warning] = shop.json("memory", "lint")["warnings"]
    assert "`absent: 'timeout=$T'`" in warning["message"]
    async with editing(shop.root) as editor:
        editor.open(LESSON)
        [offer] = await editor.diagnostics(LESSON)
        assert offer.range.start.line + 1 == warning["line"]
        fix = await action(editor, LESSON, offer.range, "Change absent")
        shop.write({LESSON: applied(text, fix.edit)})
    assert "timeout=$T" in shop.read(LESSON)
    assert shop.check()["weakenings"] == shop.json("memory", "lint")["warnings"] == []


def test_propose_and_doctor_count_the_files_that_a_sensor_cannot_read(shop):
    read = {"src/tool": "#!/usr/bin/python3\n", "src/a.vue": "<script>a</script>", "src/a.ipynb": notebook("a")}
    unread = {
        "src/a.pl": "",
        "src/b.vue": '<script lang="coffee">a</script>',
        "src/b.ipynb": notebook("a", language="R"),
    }
    shop.commit(read | unread)
    arming = proposed(shop, "--pattern", "eval($A)")
    assert arming["unread_files"] == 4 and "cannot read 4 files in its scope (1 .pl, " in " ".join(arming["notes"])
    assert "`lesson` cannot read 4 files" in shop.run("doctor").stdout
