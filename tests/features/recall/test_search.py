"""Ranking, filters, the index and reinforcement."""

import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hive_lsp.errors import UserError
from hive_lsp.features.recall.index.filters import Filters
from hive_lsp.features.recall.index.usage import HALF_LIFE
from hive_lsp.features.recall.search import search
from hive_lsp.repo.git import find_repo
from support.project import PROGRAM, memory


def found(repo, query, *filters, **options):
    return [hit.memory.id for hit in search(repo, query, *filters, **options).hits]


def listed(project, *arguments, **options):
    return [one["id"] for one in project.json("memory", "search", *arguments, **options)["memories"]]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("We retried the requests", "retrying a request"),
        ("It was written and broke", "write"),
        ("Call getUserById first", "user id"),
        ("Call getUserById first", "get_user_by_id"),
        ("Parse the HTTPResponse", "response"),
        ("Look up the user by id", "lookUpUser"),
        ("Set a timeout", "time out"),
        ("Serialisation of the café", "serialization CAFE"),
        ("The database configuration", "db config"),
        ("Idempotency keys", "idempot"),
        ("Never remove a row", "delete"),
        ("数据库连接必须设置超时", "超时"),
        ("Всегда закрывайте Соединение", "соединение"),
        ("To be or not", "not"),
    ],
)
def test_word_forms(remember, repo, text, query):
    remember("wanted", text)
    remember("other", "Something unrelated.")
    assert found(repo, query) == ["wanted"]


def test_a_title_beats_a_mention_and_a_live_lesson_a_retired_one(remember, repo):
    remember("a-mention", "Logs once said that the cache was warm.", title="Keep logs short")
    remember("b-retired", title="Never cache quotes", status="deprecated")
    remember("c-title", title="Never cache quotes")
    remember("d-synonym", title="Never memoize prices")
    order = found(repo, "cache")
    assert order[0] == "c-title" and len(order) == 4
    assert found(repo, "b-retired")[0] == "b-retired"


def test_a_rare_word_outweighs_a_common_one_even_among_three(remember, repo):
    remember("a", "payment payment payment")
    remember("b", "payment")
    remember("c", "refund")
    assert found(repo, "payment refund") == ["c", "a", "b"]


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*'"*():^-+{}\0\ud800_é', " OR ", " NEAR", "title:", "AND"]) | st.text(max_size=4)))
def test_a_query_is_never_syntax(remember, repo, pieces):
    remember("wanted", "zebra")
    assert found(repo, f"zebra {''.join(pieces)}") == ["wanted"]


def test_filters(project, remember, repo):
    remember("old", "tax", created_at="2025-01-05T10:00:00Z", tags=["Money/VAT", "eu"], anchor={"paths": ["src/tax"]})
    remember("new", "tax", created_at="2026-06-01", type="decision", status="draft", anchor={"paths": ["web/**/*.ts"]})
    remember("gone", "tax", status="rejected", folder="personal")
    for filters, expected in (
        (Filters(), ["old", "new"]),
        (Filters(types=("Decision",)), ["new"]),
        (Filters(statuses=("rejected", "draft")), ["new", "gone"]),
        (Filters(statuses=("all",), scopes=("personal",)), ["gone"]),
        (Filters(tags=("money", "EU")), ["old"]),
        (Filters(tags=("money", "us")), []),
        (Filters(paths=("src/tax/rates.py",)), ["old"]),
        (Filters(paths=("src",)), ["old"]),
        (Filters(paths=("src/taxi.py", "web/a/b.ts")), ["new"]),
        (Filters(since="2026-06-01"), ["new"]),
        (Filters(until="2025-01-05"), ["old"]),
        (Filters(since="900y"), ["old", "new"]),
    ):
        assert sorted(found(repo, "tax", filters)) == sorted(expected), filters
    project.write({"src/tax/rates.py": ""})
    assert listed(project, "--path", "rates.py", "--type", "gotcha,decision", "tax", cwd="src/tax") == ["old"]
    assert listed(project) == ["new", "old"]


def test_regex_mode(remember, repo):
    remember("get", "Avoid requests.get(url)")
    remember("post", "Avoid Requests.post(url) " + "a" * 40 + "!")
    assert found(repo, r"requests\.(?<verb>get|post)\(", regex=True) == ["get", "post"]
    assert found(repo, r"Requests\.", regex=True) == ["post"]
    with pytest.raises(UserError, match="simplify"):
        found(repo, "(a+)+$", regex=True)


def test_private_text_is_neither_found_nor_stored(project, remember, repo):
    remember("keys", "Rotate them. <private>hunter2</private>")
    assert found(repo, "hunter2") == found(repo, "hunt.r", regex=True) == []
    assert not any(b"hunter2" in file.read_bytes() for file in (project.root / ".git/hive-lsp").iterdir())


def test_the_text_is_safe_for_a_terminal(project, remember):
    remember("loud", "First this. A \x1b[31m zebra came.", title="Stripes")
    shown = project.run("memory", "search", "zebra").stdout
    assert "Stripes" in shown and "zebra" in shown and "First this" not in shown and "\x1b" not in shown
    assert "No memory matches" in project.run("memory", "search", "lion").stderr


def test_the_state_may_be_deleted_damaged_or_unusable(project, remember, repo):
    state = project.root / ".git/hive-lsp"
    remember("a", "zebra")
    assert found(repo, "zebra") == ["a"]
    shutil.rmtree(state)
    remember("b", "zebra")
    assert found(repo, "zebra") == ["a", "b"]
    for name in ("search-1.sqlite", "usage-1.sqlite"):
        (state / name).write_bytes(b"not a database" * 100)
    assert listed(project, "zebra", "--rank-by", "hybrid") == ["a", "b"]
    assert found(repo, "zebra") == ["a", "b"]
    shutil.rmtree(state)
    state.write_text("a file is in the way")
    assert listed(project, "zebra") == ["a", "b"]
    assert project.json("memory", "get", "a")["id"] == "a"


def test_another_process_cannot_leave_a_server_with_its_index(project, remember, repo):
    remember("a", "zebra")
    assert found(repo, "zebra") == ["a"]
    (project.root / ".ai").rename(project.root / "aside")
    remember("b", "lion")
    assert listed(project, "lion") == ["b"]
    shutil.rmtree(project.root / ".ai")
    (project.root / "aside").rename(project.root / ".ai")
    assert found(repo, "zebra") == ["a"]


def test_linked_worktrees_have_their_own_memories_and_share_counts(project, remember, repo, tmp_path):
    remember("a", "zebra")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    remember("b", "zebra")
    project.run("memory", "get", "a")
    [hit] = search(find_repo(tmp_path / "linked"), "zebra", rank_by="confidence").hits
    assert (hit.memory.id, hit.usage.reinforcements) == ("a", 1)
    assert found(repo, "zebra") == ["a", "b"]


def test_many_memories(project, remember, repo):
    project.write({f".ai/memories/team/m{n}.md": memory(f"common padding w{n % 40}") for n in range(1600)})
    remember("worthiest", "common common w7")
    assert found(repo, "w7 common", limit=5)[0] == "worthiest"
    assert len(found(repo, "w7 common", limit=5000)) == 1601
    remember("added", "zebra")
    assert found(repo, "zebra") == found(repo, "zebra") == ["added"]
    remember("added", "lion")
    deadline = time.monotonic() + 120
    while not found(repo, "lion") and time.monotonic() < deadline:
        time.sleep(0.2)
    assert found(repo, "lion") == ["added"]


def test_reading_reorders_only_on_request_and_confidence_fades(project, remember, repo):
    remember("fitting", "zebra zebra", title="Zebra")
    remember("often", "A zebra, among many other things of note.")
    remember("lately", "A zebra, among many other things of note.")
    project.commit()
    command = [PROGRAM, "memory", "get", "often"]
    readers = [subprocess.Popen(command, cwd=project.root, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [reader.wait() for reader in readers] == [0] * 6
    with closing(sqlite3.connect(project.root / ".git/hive-lsp/usage-1.sqlite")) as counts, counts:
        counts.execute("UPDATE usage SET read_at = read_at - ?", (3 * HALF_LIFE,))
    assert project.json("memory", "get", "lately")["confidence"] == 0.3

    assert found(repo, "zebra") == ["fitting", "lately", "often"]
    assert found(repo, "zebra", rank_by="confidence") == ["lately", "often", "fitting"]
    assert found(repo, "many things", rank_by="hybrid") == ["often", "lately"]
    first = project.json("memory", "search", "zebra", "--rank-by", "reinforcements")["memories"][0]
    assert (first["id"], first["reinforcements"]) == ("often", 6)
    assert first["confidence"] == pytest.approx((1 - 0.7**6) / 8, abs=0.001)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["x"], "hive-lsp init"),
        (["x", "--vault"], "config.toml"),
        (["x", "--status", "valid"], "did you mean `validated`"),
        (["x", "--since", "03/04"], "2026-03-09"),
        (["x" * 20_001], "main words"),
    ],
)
def test_bad_requests(project, arguments, said):
    done = project.run("memory", "search", *arguments)
    assert done.returncode == 2 and said in done.stderr
