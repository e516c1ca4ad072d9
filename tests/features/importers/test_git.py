import pytest

from hive_lsp.features.importers.formats.commits import LoggedCommit
from support.project import places

FETCH = "import requests\n\n\ndef {name}(url):\n    return requests.get(url{more})\n"
PRICE = "def total(items):\n    return sum(item.cents for item in items)\n"


def module(name, more=""):
    return {f"src/{name}.py": FETCH.format(name=name, more=more)}


@pytest.fixture
def history(project):
    project.commit({**module("track"), **module("quote"), "src/price.py": PRICE, "src/pool.py": "SIZE = 10\n"})
    project.commit({"src/price.py": f"import functools\n\n\n@functools.cache\n{PRICE}"}, "Cache the totals")
    project.commit({"src/price.py": PRICE}, 'Revert "Cache the totals"\n\nPrices went stale.\n\nSigned-off-by: Test')
    project.commit(module("track", ", timeout=5"), "fix: tracking hangs")
    project.commit(module("quote", ", timeout=5"), "fix(quotes): a worker is stuck")
    project.commit({"src/pool.py": "SIZE = 40\n"}, "hotfix: the pool ran dry")
    project.commit({"src/version.py": "V = 2\n"}, "Bump version to 2.0")
    project.commit({"src/version.py": "V  = 2\n"}, "fix: formatting")
    project.git("checkout", "-qb", "side")
    project.commit({"README.md": "Tea\n"}, "Describe the shop")
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "-qm", "Merge branch 'hotfix/side'", "side")


def test_reverts_hotfixes_and_repeated_fixes(project, imported, history):
    project.commit({"src/price.py": None, "lib/price.py": PRICE}, "Move the prices")
    result = imported("git")
    found = {memory["tags"][0]: memory for memory in result["memories"]}
    assert len(result["memories"]) == 3 and {memory["status"] for memory in result["memories"]} == {"proposed"}
    revert = found["revert"]
    assert (revert["title"], revert["type"]) == ("Reverted: Cache the totals", "attempt")
    assert revert["anchor"]["paths"] == ["lib/price.py"]
    assert "> Prices went stale." in project.read(revert["path"]) and "Signed" not in project.read(revert["path"])
    assert found["hotfix"]["anchor"]["paths"] == ["src/pool.py"]
    assert [result["skipped"][reason] for reason in ("a merge, or empty", "a version bump", "formatting")] == [1, 1, 1]

    project.write(module("label"))
    report = project.check()
    assert places(report) == [(found["repeated-fix"]["id"], "src/label.py", 5)] and not report["blocked"]
    again = imported("git")
    assert again["memories"] == [] and again["skipped"]["already imported"] == 3


def test_a_change_that_came_back_is_no_lesson(project, imported, history):
    project.commit({"src/price.py": f"import functools\n\n\n@functools.cache\n{PRICE}"}, "Make totals fast")
    result = imported("git", "--limit", "1")
    assert result["skipped"]["what it took out is back"] == 1
    assert [memory["tags"] for memory in result["memories"]] == [["repeated-fix"]]


def test_a_revert_with_a_subject_of_its_own_is_not_turned_around(project, imported):
    project.commit({"src/price.py": f"import functools\n\n\n@functools.cache\n{PRICE}"})
    project.commit(
        {"src/price.py": PRICE}, "fix: Compute totals afresh\n\nThis reverts commit 0123abc.\n\nPrices went stale."
    )
    assert [memory["title"] for memory in imported("git")["memories"]] == ["A revert to keep: Compute totals afresh"]


def test_a_place_that_keeps_breaking(project, imported):
    project.commit({"src/tax.py": "def tax(x):\n    return x\n"})
    for number, subject in enumerate(["rounding of tax", "rounding <private>for Acme</private>", "rounding again"]):
        project.commit({"src/tax.py": f"def tax(x):\n    return x{' + 1' * (number + 1)}\n"}, f"Fix {subject}")
    [memory] = imported("git")["memories"]
    assert (memory["title"], memory["anchor"]["symbols"]) == ("tax.py needs care: 3 fixes about “rounding”", ["tax"])
    assert "Acme" not in project.read(memory["path"])


def test_no_history_and_bad_ranges(project, imported, refused):
    assert imported("git")["memories"] == []
    project.commit()
    assert "nowhere" in refused("git", "nowhere..HEAD")
    refused("git", "--", "--output=made")
    assert not (project.root / "made").exists()


def memories(project):
    return sorted(path.name for path in project.root.glob(".ai/memories/team/*.md"))


def test_init_seeds_once_and_offers_the_pack(project, history):
    project.commit({"go.mod": "module shop\n"})
    planned = [change["path"] for change in project.json("init", "--no-hooks", "--dry-run")["changes"]]
    assert not (project.root / ".ai").exists()
    done = project.json("init", "--no-hooks")
    assert [change["path"] for change in done["changes"]] == planned and len(memories(project)) == 3
    assert any("hive-lsp import pack" in note for note in done["notes"])
    assert project.json("init", "--no-hooks", "-y")["changes"] == []


def test_init_without_seeds_and_with_yes(project, history):
    project.commit({"go.mod": "module shop\n"})
    project.json("init", "--no-hooks", "--no-seed", "-y")
    assert memories(project) == []
    project.json("init", "--no-hooks", "-y")
    assert sum("-go-" in name for name in memories(project)) == len(memories(project)) - 3 > 0


def test_init_keeps_the_best_ten(project):
    project.commit({f"src/m{number}.py": "a = 1\n" for number in range(12)})
    for number in range(12):
        reason = "\n\nThe queue filled up." if number == 0 else ""
        project.commit({f"src/m{number}.py": "a = 1\nb = 2\n"}, f"Hotfix: worker{number} stalls{reason}")
    project.json("init", "--no-hooks")
    assert len(memories(project)) == 10 and any("worker0" in name for name in memories(project))


@pytest.mark.parametrize(
    ("subject", "kind", "gist"),
    [
        ('Revert "perf(cart): cache totals (#12)" (#14)', "revert", "cache totals"),
        ("fix(cart): revert cached totals", "revert", "cached totals"),
        ('Revert "Merge pull request #7 from someone/fix/login-case"', "revert", "login case"),
        ("[SHOP-4] HOTFIX: pool ran dry", "hotfix", "pool ran dry"),
        ("Add a button to revert an order", None, "Add a button to revert an order"),
    ],
)
def test_what_a_subject_says(subject, kind, gist):
    commit = LoggedCommit("0" * 40, "2026-01-01", subject, "", 1, ())
    assert (commit.kind, commit.gist) == (kind, gist)


@pytest.mark.parametrize(
    ("subject", "body", "is_lesson"),
    [
        ("Hotfix", "", False),
        ("Hotfix for the login page (#12)", "", False),
        ("Hotfix: the workers hang on a full queue", "", True),
        ('Revert "Fix the crash in the cart"', "This reverts commit 0123abc.", False),
        ('Revert "Cache totals" because prices went stale', "", True),
        ('Revert "Cache totals"', "This reverts commit 0123abc.\n\nCustomers saw old prices.", True),
        ('Revert "Cache totals"', "Reverting temporarily, it broke the release build.", False),
        ('Revert "Cache totals"', "Reverts shop/shop#12\n\nRELEASE NOTES: none", False),
    ],
)
def test_a_commit_needs_a_reason_of_its_own(subject, body, is_lesson):
    assert LoggedCommit("0" * 40, "2026-01-01", subject, body, 1, ()).gives_a_reason == is_lesson
