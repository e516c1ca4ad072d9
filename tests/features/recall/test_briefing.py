"""What a briefing holds, in what order, and within what budget. Also `session end` and `eval`."""

import json
import shutil

import pytest

from hive_lsp.features.recall.briefing import briefing
from hive_lsp.features.recall.index.briefing import tokens_in
from support.project import SOURCE_ROOT, memory


def ids(result):
    return [hit.memory.id for hit in result.hits]


def test_the_closer_anchor_comes_first(remember, repo):
    remember("a-everything", anchor={"paths": ["**/*.py"]})
    remember("b-folder", anchor={"paths": ["src/pay"]})
    remember("c-file", anchor={"paths": ["src/pay/refund.py"]})
    remember("d-symbol", anchor={"symbols": ["Refund.send"]})
    remember("e-other-symbol", anchor={"symbols": ["Mail.send"]}, title="Letters")
    remember("f-elsewhere", anchor={"paths": ["src/payroll.py"]})
    remember("g-retired", anchor={"paths": ["src/pay/refund.py"]}, status="stale")
    remember("h-expired", anchor={"paths": ["src/pay/refund.py"]}, expires_when="2020-01-01")
    files = [repo.absolute("src/pay/refund.py")]
    assert ids(briefing(repo, files=files)) == ["c-file", "b-folder", "a-everything"]
    assert ids(briefing(repo, files=files, symbols=["Refund::send"]))[0] == "d-symbol"
    assert "g-retired" in ids(briefing(repo, files=files, include_stale=True))


def test_the_task_decides_between_lessons_on_one_file(remember, repo):
    remember("a", title="Round half up", anchor={"paths": ["pay.py"]})
    remember("b", title="Refunds are idempotent", anchor={"paths": ["pay.py"]})
    remember("c", title="Refunds need a reason")
    assert ids(briefing(repo, "retry a refund", ["pay.py"])) == ["b", "c", "a"]


def test_contexts_of_the_project_and_of_the_modules_involved(project, remember, repo):
    remember("any")
    project.write(
        {
            ".ai/project-context.md": "\ufeff# Shop\r\n\r\nSells hats. <private>hunter2</private><!-- a hint -->\r\n",
            ".ai/modules/billing/context.md": "Bills.",
            ".ai/modules/web/context.md": "Pages.",
            "apps/till/.ai/project-context.md": "The till.",
            "apps/till/.ai/memories/team/drawer.md": memory(anchor={"paths": ["src"]}),
        }
    )
    result = briefing(repo, files=["apps/till/src/billing/a.py"])
    assert [part.text for part in (*result.context, *result.modules)] == ["Sells hats.", "The till.", "Bills."]
    assert ids(result) == ["drawer"]
    assert [part.text for part in briefing(repo, "restyle the web shop").modules] == ["Pages."]


def test_a_context_is_not_read_through_a_link(project, remember, repo, tmp_path):
    remember("any")
    (tmp_path / "secret").write_text("hunter2")
    (project.root / ".ai/project-context.md").symlink_to(tmp_path / "secret")
    assert briefing(repo).text == ""


def test_a_skill_waits_for_its_trigger(remember, repo):
    remember("ship", "Tag the hats.", type="skill", activation={"keywords": ["release", "api"], "globs": ["ci/**"]})
    remember("greet", "Say hello.", type="skill", activation={"always": True})
    assert ids(briefing(repo, "rapid hats")) == ["greet"]
    assert not briefing(repo, "rapid hats").specific
    for request in ({"task": "Releasing today"}, {"files": ["ci/run.sh"]}):
        text = briefing(repo, **request, max_memories=1).text
        assert "Tag the hats." in text and "Say hello." in text


def test_approval_is_flagged_and_not_crowded_out(remember, repo):
    remember("a", title="Refunds are idempotent", anchor={"paths": ["pay.py"]})
    remember("b", title="Money is cents", anchor={"paths": ["pay.py"]}, requires_human_approval=True)
    result = briefing(repo, "refunds", ["pay.py"], max_memories=1)
    assert next(line for line in result.text.split("\n") if "HUMAN APPROVAL" in line).endswith("`b`")
    assert [one["requires_human_approval"] for one in result.to_json()["memories"]] == [False, True]


def test_the_start_of_a_session_points_to_what_blocks(project, remember, repo):
    project.lesson("no-pickle", "pickle", body="A long story.")
    remember("trivia")
    result = briefing(repo)
    assert ids(result) == ["no-pickle"] and "A long story" not in result.text and "No memory" not in result.text


@pytest.fixture
def wordy(project, remember):
    for number in range(12):
        remember(f"m{number}", "## Why\n\n" + "Rückerstattung refunds. " * 40, title=f"Refunds {number}")
    remember("recap", "Went well. " * 400, type="session_recap")
    context = "# Shop\n\n```\n" + "## 帽子 hats\n" * 2000
    project.write({".ai/project-context.md": context, ".ai/modules/pay/context.md": "Pays. " * 900})


def test_every_budget_is_kept(wordy, repo):
    for budget in (*range(20, 700, 17), 2000, 4000):
        result = briefing(repo, "refunds", ["pay/a.py"], max_tokens=budget, track=False)
        assert tokens_in(result.text) <= budget
        assert result.text.count("```") % 2 == 0
        assert all(f"`{name}`" in result.text for name in ids(result))
    assert (len(result.whole), len(result.hits), result.omitted) == (5, 8, 4)
    assert result.context and result.modules and result.recap
    assert "the rest is in .ai/project-context.md" in result.text


def test_with_nothing_specific_it_says_so_and_stays_short(wordy, project):
    text = project.run("briefing", "--task", "add a new way to paint the shed").stdout
    assert text.startswith("No memory is specific") and tokens_in(text) <= 501
    data = project.json("briefing", "--task", "paint the shed")
    assert data["memories"] == [] and not data["specific"]


def test_what_is_given_whole_counts_as_read(wordy, project):
    whole = [one["id"] for one in project.json("briefing", "--task", "refunds")["memories"] if one["body"]]
    counts = project.json("memory", "search", "refunds", "--rank-by", "reinforcements")["memories"]
    assert whole and [one["id"] for one in counts if one["reinforcements"]] == whole


def test_a_recap_replaces_the_last_and_opens_the_next_briefing(project, remember):
    remember("older", "Long ago.", type="session_recap", created_at="2020-01-01")
    project.commit({"src/a.py": ""})
    first = project.run("session", "end", "--goal", "Refunds", "--accomplished", "Half").stdout
    again = project.run("session", "end", "--goal", "Tax", "--next", "Round it", "--files", "a.py", cwd="src").stdout
    text = project.run("briefing").stdout
    assert first == again and "Round it" in text and "src/a.py" in text
    assert "Half" not in text and "Long ago" not in text
    assert project.git("status", "--porcelain") == ""
    assert project.run("session", "end").returncode == 2
    assert "/team/" in project.json("session", "end", "--summary", "Shared", "--scope", "team")["path"]
    assert "Shared" in project.run("briefing").stdout


def test_eval_scores_questions_and_diffs(project, remember):
    project.lesson("no-pickle", "pickle", paths=["src"])
    remember("first", title="Refund refunds")
    remember("second", "A refund.")
    remember("mine", title="Refund refunds refund", folder="personal")
    diff = "diff --git a/src/a.py b/src/a.py\n+++ b/src/a.py\n@@\n+import pickle\n"
    spec = {
        "retrieval": [
            {"name": "top", "task": "refund", "expect_ids": ["first"]},
            {"name": "next", "task": "refund", "expect_ids": ["second"]},
            {"name": "lost", "task": "refund", "expect_ids": ["deleted"]},
        ],
        "sensors": [
            {"name": "caught", "diff": diff, "expect_fire_ids": ["no-pickle"]},
            {"name": "out of scope", "diff": "import pickle", "paths": ["b.py"], "expect_fire_ids": ["no-pickle"]},
        ],
    }
    project.write({".ai/eval/spec.json": "\ufeff" + json.dumps(spec)})
    data = project.json("eval")
    assert (data["retrieval"]["mrr"], data["retrieval"]["mean_recall"]) == (0.5, 0.667)
    assert (data["sensors"]["catch_rate"], data["score"], data["unknown"]) == (0.5, 58, ["deleted"])
    assert project.run("eval", "--fail-under", "58").returncode == 0
    done = project.run("eval", "--fail-under", "59")
    assert done.returncode == 1 and "silent: out of scope" in done.stdout and "rank 2: next" in done.stdout


def test_the_example_as_one_package_of_a_monorepo(project):
    shutil.copytree(SOURCE_ROOT / "memories-example", project.root / "shop")
    assert project.json("eval", cwd="shop/parcels")["score"] == 100
    assert project.json("session", "end", "--goal", "Labels", cwd="shop")["path"].startswith("shop/.ai/")
    assert project.json("briefing", cwd="shop")["context"][0]["path"] == "shop/.ai/project-context.md"


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        (None, "is not there"),
        ("{", "not valid JSON"),
        ("[]", "must be an object"),
        ("{}", "has no case"),
        ('{"retreival": []}', "did you mean `retrieval`"),
        ('{"retrieval": [{"task": "x"}]}', "retrieval case 1 needs"),
        ('{"sensors": [{"name": "n", "diff": "+x", "expect_fire_ids": []}]}', "case `n`"),
    ],
)
def test_a_bad_spec_never_passes(project, remember, spec, said):
    remember("any")
    project.write({".ai/eval/spec.json": spec} if spec else {})
    done = project.run("eval")
    assert done.returncode == 2 and said in done.stderr


def test_a_budget_that_holds_no_lesson_is_named(project):
    project.lesson("no-pickle", "pickle", front={"anchor": {"paths": ["app"]}})
    done = project.run("briefing", "--files", "app/a.py", "--max-tokens", "20")
    assert done.stderr.strip() == "No lesson fits in 20 tokens; allow more."
