"""`hive-lsp learn` on real repositories, and the operations that the other front ends share with it."""

import pytest

from hive_lsp.features.learn import learn
from hive_lsp.repo import store
from hive_lsp.repo.git import find_repo
from support.project import Project, places

CLIENT = "import requests\n\n\nclass Client:\n    def track(self, url):\n        return requests.get(url)\n"
FIXED = CLIENT.replace("get(url)", "get(url, timeout=5)")
LOADER = "import yaml\n\nconfig = yaml.load(text)\n"


@pytest.fixture
def shop(tmp_path):
    project = Project(tmp_path)
    project.commit({"src/client.py": CLIENT, "jobs/sync.py": "import requests\nrequests.get(a, headers=h)\n"})
    return project


def memories_in(project):
    return sorted(project.root.glob("**/.ai/memories/**/*.md"))


def test_a_fix_becomes_a_lesson_that_warns_and_fixes_the_rest(shop):
    shop.write({"src/client.py": FIXED})
    done = shop.run("learn", "--why", "A hung carrier held every worker.", cwd="src")
    assert done.returncode == 0
    assert "jobs/sync.py:2:1  requests.get(a, headers=h)" in done.stdout
    assert "hive-lsp check --all --only requests-get-needs-timeout --diff" in done.stdout
    [memory], problems = store.load_memories(find_repo(shop.root)), shop.check()["problems"]
    assert (memory.status, memory.sensor.severity, problems) == ("proposed", "warn", [])
    assert (memory.anchor.paths, memory.anchor.symbols) == (("src/client.py",), ("Client.track",))
    assert memory.sensor.examples_good == ("return requests.get(url, timeout=5)",)
    assert "A hung carrier held every worker." in memory.body

    shop.write({"new.py": "import requests\nrequests.get(b)\n"})
    report = shop.check()
    assert places(report) == [(memory.id, "new.py", 2)] and not report["blocked"]
    shop.run("check", "--all", "--only", memory.slug, "--fix")
    assert shop.read("jobs/sync.py") == "import requests\nrequests.get(a, headers=h, timeout=5)\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", CLIENT, FIXED),
        ("a.py", "from collections import Mapping\n", "from collections.abc import Mapping\n"),
        ("a.tsx", "const A = () => <img src={u} />;\n", 'const A = () => <img src={u} alt="" />;\n'),
        ("a.go", *(f'package a\nfunc f() {{\n\tg(fmt.Errorf("a: {verb}", err))\n}}\n' for verb in ("%v", "%w"))),
        ("Dockerfile", "RUN pip install x\n", "RUN pip install --no-cache-dir x\n"),
    ],
)
def test_a_saved_lesson_can_be_armed_and_fixes_the_mistake_when_it_returns(tmp_path, path, before, after):
    project = Project(tmp_path)
    project.commit({path: before})
    project.commit({path: after})
    [learned] = project.json("learn", "--commit", "HEAD")["memories"]
    promoted = project.run("sensors", "promote", learned["id"])
    assert promoted.returncode == 0, promoted.stdout + promoted.stderr
    project.commit()
    project.write({path: before})
    assert project.check()["blocked"]
    project.run("check", "--only", learned["id"], "--fix")
    assert project.read(path) == after


def test_a_dry_run_saves_nothing_and_a_second_run_saves_no_copy(shop):
    shop.write({"src/client.py": FIXED})
    assert [m["state"] for m in shop.json("learn", "--dry-run")["memories"]] == ["planned"]
    assert not (shop.root / ".ai").exists()
    [first] = shop.json("learn", "--title", "Carrier calls need a timeout")["memories"]
    [second] = shop.json("learn")["memories"]
    assert (first["title"], first["others"][0]["path"]) == ("Carrier calls need a timeout", "jobs/sync.py")
    assert (second["id"], second["state"], len(memories_in(shop))) == (first["id"], "known", 1)


def test_paths_choose_among_unrelated_fixes(shop):
    shop.commit({"conf.py": LOADER})
    shop.write({"src/client.py": FIXED, "conf.py": LOADER.replace("load", "safe_load")})
    assert len(shop.json("learn", "--dry-run")["memories"]) == 2
    [only] = shop.json("learn", "../conf.py", cwd="src")["memories"]
    assert only["sensor"]["pattern"] == "yaml.load($$$ARGS)"


def test_a_file_with_crlf_and_a_bom_that_was_also_moved_teaches_the_same(shop):
    shop.write({"src/client.py": None, "src/café client.py": "\ufeff" + FIXED.replace("\n", "\r\n")})
    [learned] = shop.json("learn")["memories"]
    assert learned["fixed"] == [{"path": "src/café client.py", "line": 6}]
    assert learned["sensor"]["examples"]["bad"] == ["return requests.get(url)"]


def test_a_lesson_goes_to_the_nearest_memories_folder(shop):
    shop.write({"src/.ai/memories/team/.keep": "", "src/client.py": FIXED})
    [learned] = shop.json("learn")["memories"]
    assert learned["path"].startswith("src/.ai/")
    assert learned["others"] == []
    assert "- client.py" in shop.read(learned["path"])


def test_a_rename_across_files_teaches_nothing(shop):
    shop.commit({"lib.py": "def fetch_one(a):\n    return a\n", "use.py": "import lib\nlib.fetch_one(1)\n"})
    shop.write({name: shop.read(name).replace("fetch_one", "read_one") for name in ("lib.py", "use.py")})
    done = shop.run("learn")
    assert (done.returncode, memories_in(shop)) == (0, [])
    assert done.stdout.startswith("Nothing to learn")
    assert shop.json("learn") == {"memories": []}


def test_a_clean_tree_points_at_the_last_commit(shop):
    assert "--commit HEAD" in shop.run("learn").stdout
    assert "Nothing to learn" in shop.run("learn", "--commit", "HEAD").stdout


def test_a_wrapper_in_another_file_is_not_made_to_call_itself(shop):
    wrapper = "import os\n\n\ndef remove_file(p):\n    os.remove(p)\n"
    job = "import os\nfrom files import remove_file\n\nos.remove(a)\n"
    shop.commit({"files.py": wrapper, "job.py": job, "old.py": "import os\nos.remove(b)\n"})
    shop.write({"job.py": job.replace("os.remove", "remove_file")})
    [learned] = shop.json("learn")["memories"]
    shop.run("check", "--all", "--only", learned["id"], "--fix")
    assert (shop.read("files.py"), shop.read("old.py")) == (wrapper, "from files import remove_file\nremove_file(b)\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--commit", "nope"], "names no commit"), (["gone.py"], "does not exist"), ([".."], "is outside")],
)
def test_bad_input_is_named(shop, arguments, message):
    done = shop.run("learn", *arguments)
    assert done.returncode == 2 and message in done.stderr


def test_it_needs_git(tmp_path):
    done = Project(tmp_path, git=False).run("learn")
    assert done.returncode == 2 and "not in a git repository" in done.stderr


def test_one_hunk_of_an_unsaved_buffer(shop):
    shop.commit({"src/client.py": CLIENT + LOADER})
    buffer = FIXED + LOADER.replace("load", "safe_load")
    repo = find_repo(shop.root)
    titles = [
        [each.title for each in learn.lessons_in_buffer(repo, "src/client.py", buffer, (n, n))] for n in (6, 9, 1)
    ]
    assert titles == [["requests.get(…) needs timeout"], ["Use yaml.safe_load(…) instead of yaml.load(…)"], []]


def test_a_time_limit_says_so_only_when_it_cut_the_learning_short(shop):
    shop.write({"src/client.py": FIXED})
    repo, none, ample = find_repo(shop.root), learn.TimeLimit(0), learn.TimeLimit(3600)
    assert learn.lessons_of_fix(repo, (), None, none) == [] and "Stopped at the limit of 0 s" in none.notice
    assert len(learn.lessons_of_fix(repo, (), None, ample)) == 1 and not ample.notice


def test_a_comment_at_the_fixed_place_does_not_cost_the_automatic_fix(shop):
    shop.commit({"a.py": "import requests\nrequests.get(\n    url,  # the carrier's\n)\n"})
    shop.write({"a.py": shop.read("a.py").replace("\n)", "\n    timeout=5,\n)")})
    [learned] = shop.json("learn", "--dry-run")["memories"]
    assert learned["sensor"]["fix"] == "requests.get($$$ARGS, timeout=5)"


def test_silence_says_how_to_insist(shop):
    shop.commit({"a.py": "def f(result):\n    return result.task_id\n"})
    shop.write({"a.py": "def f(result):\n    return result.id\n"})
    assert "insist by giving the reason with --why" in shop.run("learn").stdout
    assert len(shop.json("learn", "--why", "It is None in a chain.")["memories"]) == 1


@pytest.mark.parametrize(("subject", "count"), [("Rename calc", 1), ("fix(cart): round the total up", 0)])
def test_a_rename_on_the_way_to_a_bug_fix_is_no_lesson(tmp_path, subject, count):
    def files(name, rounding):
        total = f"import math\ndef {name}(rows):\n    return math.{rounding}(sum(rows))\n"
        return {"totals.py": total} | {f"{n}.py": f"from totals import {name}\n{name}(rows)\n" for n in "abc"}

    project = Project(tmp_path)
    project.commit(files("calc_all", "floor"))
    project.write(files("total_of", "ceil"))
    assert len(project.json("learn", "--dry-run")["memories"]) == 1
    project.commit(files("total_of", "ceil"), subject)
    assert len(project.json("learn", "--commit", "HEAD", "--dry-run")["memories"]) == count
