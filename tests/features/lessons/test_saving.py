"""`memory save`, `tried` and the commands that read and change what they wrote."""

import json
import re
import subprocess

import pytest
import yaml

from hive_lsp.errors import UserError
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.memories import Lesson
from support.project import PROGRAM, memory


def front_of(project, path):
    return yaml.safe_load(project.read(path).removeprefix("\ufeff").split("---")[1])


def save(repo, title=None, **fields):
    return memories.save(repo, "human", Lesson(title, **fields))


def test_save_prints_the_id_alone_and_get_finds_it_by_slug(project):
    head = project.commit({"billing/pay.py": "def pay(): ...\n"})
    options = ["--type", "Decision", "--title", "Money is cents", "--body", "Floats lose cents.", "--tags", "money,api"]
    done = project.run("memory", "save", *options, "--paths", "pay.py", "--symbols", "pay", cwd="billing")
    assert done.returncode == 0
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-decision-money-is-cents\n", done.stdout)
    got = project.json("memory", "get", "money-is-cents")
    assert got["path"] == f".ai/memories/team/{done.stdout.strip()}.md"
    assert got["anchor"] == {"paths": ["billing/pay.py"], "symbols": ["pay"], "commit": head}
    assert (got["tags"], got["body"]) == (["money", "api"], "# Money is cents\n\nFloats lose cents.")


def test_hivelores_spellings_work(project):
    project.write({"notes.md": "\ufeff# From a file\r\n\r\nText.\r\n"})
    options = ["--slug", "my-slug", "--files", "notes.md", "--no-auto-tag", "--activation-keyword", "a,b"]
    place = ["--scope", "module", "--module", "web", "-d", str(project.root)]
    saved = project.json("memory", "add", "--type", "skill", "--body-file", "notes.md", *options, *place, cwd="..")
    assert saved["path"].startswith(".ai/memories/module/web/") and saved["id"].endswith("-skill-my-slug")
    assert front_of(project, saved["path"])["activation"]["keywords"] == ["a", "b"]
    assert project.run("memory", "show", "my-slug", "--raw").stdout.endswith("# From a file\n\nText.\n")
    assert project.run("memory", "rm", "my-slug", "-y").returncode == 0
    assert project.json("memory", "list")["memories"] == []


def test_parallel_saves_of_one_title_all_survive_and_one_topic_stays_one(project):
    commands = [["--title", "Same", "--body", f"body {n}"] for n in range(4)]
    commands += [["--title", "Shared", "--topic", "deploys", "--body", f"take {n}"] for n in range(3)]
    running = [
        subprocess.Popen([PROGRAM, "memory", "save", *options], cwd=project.root, stdout=subprocess.PIPE, text=True)
        for options in commands
    ]
    ids = [process.communicate()[0].strip() for process in running]
    assert len(set(ids[:4])) == 4 and len(set(ids[4:])) == 1
    for number, saved in enumerate(ids[:4]):
        assert f"body {number}" in project.read(f".ai/memories/team/{saved}.md")
    assert front_of(project, f".ai/memories/team/{ids[4]}.md")["revision_count"] == 2


def test_titles_in_any_script_get_their_own_files(repo):
    titles = [
        "キャッシュを使わない",
        "時刻はUTCで",
        "Не кэшировать",
        "🔥",
        "💥",
        "../../etc",
        "CON",
        "Café",
        "cafe",
        "x" * 400,
    ]
    saved = [save(repo, title).memory for title in titles]
    assert len({one.path.casefold() for one in saved}) == len(titles)
    assert sorted(one.title for one in memories.list_memories(repo)) == sorted(titles)
    assert all(re.fullmatch(r"\.ai/memories/team/[^/]+\.md", one.path) for one in saved)


@pytest.mark.parametrize(
    ("first", "second", "warns"),
    [
        ("Carrier calls need a timeout", "Carrier call needs timeouts", True),
        ("配送業者の呼び出しにはタイムアウトが必要", "配送業者の呼び出しにはタイムアウトが必要です", True),
        ("Carrier calls need a timeout", "Carrier names are upper case", False),
    ],
)
def test_a_near_duplicate_is_saved_with_a_warning(repo, first, second, warns):
    earlier, later = save(repo, first), save(repo, second)
    assert later.created and later.similar == ((earlier.memory,) if warns else ())
    assert any(earlier.memory.id in note for note in later.notes) == warns


def test_a_topic_updates_in_its_own_scope_and_keeps_the_sensor(project, repo):
    path = project.lesson("old", "eval", body="Before. <private>token</private>", front={"topic": "safety"})
    again = save(repo, body="After.", topic="Safety")
    assert (again.created, again.memory.path, again.memory.revision_count) == (False, path, 1)
    assert (again.memory.body, again.memory.sensor.pattern) == ("# Lesson old\n\nAfter.", "eval")
    assert "<private>token</private>" in project.read(path)
    assert save(repo, "Mine", topic="safety", scope="personal").created


def test_update_keeps_what_people_typed_and_adds_what_hivelore_needs(project):
    path = ".ai/memories/team/2026-01-02-typed.md"
    typed = (
        "---\n# our note\nType_x: 1\nstatus: Draft\ntags: one\nexpires_when: 2099-01-01\nsensor: {pattern: a}\n---\n"
    )
    project.write({path: "\ufeff" + f"{typed}# Old\n\nA <private>secret</private> B\n".replace("\n", "\r\n")})
    assert project.run("memory", "update", "typed", "--title", "New", "--symbols", "f").returncode == 0
    text = project.read(path)
    assert text.startswith("\ufeff---\r\n# our note\r\nType_x: 1\r\n")
    assert text.endswith("# New\r\n\r\nA <private>secret</private> B\r\n")
    front = front_of(project, path)
    assert (front["id"], front["type"], front["created_at"]) == (path[18:-3], "gotcha", "2026-01-02T00:00:00.000Z")
    assert (front["status"], front["tags"], front["expires_when"]) == ("draft", ["one"], "2099-01-01")
    assert front["sensor"]["message"] == "New"


def test_private_text_is_in_no_output(project):
    options = ["--what", "A <private>hush</private> thing", "--why-failed", "It <private>hush</private> broke"]
    outputs = [project.run("memory", "tried", *options, "--sensor-pattern", "zzz", "--json")]
    for command in (["get", "a-thing"], ["get", "a-thing", "--raw"], ["get", "a-thing", "--json"], ["list"]):
        outputs.append(project.run("memory", *command))
    outputs.append(project.run("sensors", "scaffold", "a-thing", "--framework", "pytest", "--stdout"))
    assert all(done.returncode == 0 and "hush" not in done.stdout + done.stderr for done in outputs)
    assert project.read(json.loads(outputs[0].stdout)["path"]).count("hush") == 2


@pytest.mark.parametrize("scope", ["team", "personal"])
def test_saving_private_text_where_git_sees_it_says_so(repo, scope):
    for _ in ("created", "updated"):
        saved = save(repo, "Payroll", body="See <private>the list</private>", scope=scope, topic="pay")
        assert any("<private>" in note for note in saved.notes) == (scope == "team")


def test_promote_moves_a_personal_memory_into_git(project, repo):
    personal = save(repo, "Mine", scope="personal").memory
    assert project.git("status", "--porcelain") == ""
    [promoted] = project.json("memory", "promote", "mine")["memories"]
    assert (promoted["id"], promoted["scope"], promoted["status"]) == (personal.id, "team", "proposed")
    assert project.git("status", "--porcelain", "-uall") == f"?? {promoted['path']}"
    assert not (project.root / personal.path).exists()


def test_promote_overwrites_nothing(project, repo):
    files = {f".ai/memories/{scope}/same.md": memory(scope, id=scope) for scope in ("personal", "team")}
    project.write(files)
    with pytest.raises(UserError, match="exists already"):
        memories.promote(repo, "human", "personal")
    assert {path: project.read(path) for path in files} == files


def test_review_from_the_command_line(project):
    project.write({f".ai/memories/team/{status}.md": memory(status=status) for status in ("draft", "proposed")})
    project.lesson("guard", "eval")

    def listed(*options):
        return sorted(one["id"] for one in project.json("memory", "list", *options)["memories"])

    assert listed("--pending") == ["draft", "proposed"]
    project.run("memory", "approve", "--pending")
    assert front_of(project, ".ai/memories/team/proposed.md")["validated_by"] == "human"
    assert "weakens a block sensor" in project.run("memory", "reject", "guard", "-r", "wrong").stderr
    assert listed() == ["draft", "proposed"]
    assert listed("--status", "rejected,draft") == ["draft", "guard"]


def test_a_lesson_goes_to_the_nearest_ai_folder(project, repo):
    project.write({"web/.ai/memories/README.md": "", "web/src/a.ts": "", "api/a.py": ""})
    inner = save(repo, "Inner", paths=[str(project.root / "web/src/a.ts")]).memory
    assert (inner.root, inner.anchor.paths) == ("web/", ("src/a.ts",))
    assert save(repo, "Both", paths=["web/src", "api\\a.py"]).memory.anchor.paths == ("web/src", "api/a.py")
    with pytest.raises(UserError, match="outside web/"):
        memories.update(repo, "human", inner.id, Lesson(paths=["api"]))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["save", "--title", " "], "needs a --title"),
        (["save", "--title", "T", "--paths", "../other"], "outside"),
        (["save", "--title", "T", "--scope", "module"], "module's name"),
        (["save", "--body-file", "missing.md"], "missing.md"),
        (["tried", "--what", "T", "--why-failed", "W", "--sensor-pattern", "a("], "not a valid JavaScript"),
        (["tried", "--what", "T", "--why-failed", "W", "--sensor-command", "x", "--red-ref", "no"], "names no commit"),
        (["list"], "hive-lsp init"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(project, arguments, said):
    done = project.run("memory", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr
    assert not (project.root / ".ai").exists()


def test_a_rewrite_gives_each_value_the_type_that_a_plain_yaml_reader_expects(project, repo):
    path = ".ai/memories/team/loose.md"
    sensor = "sensor: {pattern: 30000, flags: null, paths: null, autogen: 'yes', timeout_ms: '500'}"
    project.write({path: f"---\nid: 42\ntags: [2026, v1]\nanchor:\ndomain:\n{sensor}\n---\n# T\n"})
    before = memories.get(repo, "42")
    after = memories.update(repo, "human", "42", Lesson(topic="12:30")).memory
    assert (after.sensor, after.tags, after.anchor) == (before.sensor, before.tags, before.anchor)
    front = front_of(project, path)
    assert [front.get(key, "gone") for key in ("id", "tags", "anchor", "domain", "topic")] == [
        "42",
        ["2026", "v1"],
        {},
        "gone",
        "12:30",
    ]
    assert front["sensor"] == {"pattern": "30000", "paths": [], "autogen": True, "timeout_ms": 500, "message": "T"}
