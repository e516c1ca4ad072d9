"""Obsidian vaults, and the user's configuration that names them."""

import json

from hive_lsp.features.recall.briefing import briefing
from hive_lsp.features.recall.index.filters import Filters
from hive_lsp.features.recall.reading import read
from hive_lsp.features.recall.search import search
from hive_lsp.repo.user_config import load_user_config
from support.project import memory

POOLING = """\ufeff---\r
tags: [db/postgres]\r
aliases: [PgBouncer]\r
created: 2026-02-03\r
up: "[[Hub]]"\r
---\r
Pools must be small. #perf #123 `#code` <private>hunter2</private>\r
See [[Locks#Deadlocks|locking]], ![[plot.png]] and [[Nowhere]].\r
"""


def found(repo, query, *filters):
    return [hit.memory.id for hit in search(repo, query, *filters, vaults=True).hits]


def test_notes_are_searched_with_their_tags_and_aliases(vault, repo, tmp_path):
    vault.write(
        {
            "tech/Connection pooling.md": POOLING,
            "Broken.md": "---\n: [\n---\nPools, in a note with bad front matter",
            ".trash/Old.md": "pools",
            "plot.png": "pools",
        }
    )
    (tmp_path / "outside.md").write_text("pools")
    (vault.root / "link.md").symlink_to(tmp_path / "outside.md")
    note = "vault:notes/tech/Connection pooling"
    assert found(repo, "pool") == [note, "vault:notes/Broken"]
    assert found(repo, "pgbouncer") == [note]
    assert found(repo, "", Filters(tags=("db", "#perf"), since="2026-02-01")) == [note]
    assert read(repo, note).memory.tags == ("db/postgres", "perf")
    assert found(repo, "hunter2") == []
    vault.write({"Broken.md": None, "New.md": "pooled"})
    assert sorted(found(repo, "pool")) == ["vault:notes/New", note]


def test_a_note_is_read_by_a_wikilinks_name_with_its_links(vault, project):
    vault.write({"Pooling.md": POOLING, "db/Locks.md": "Back to [[pgbouncer]].", "db/old/Locks.md": "", "Hub.md": ""})
    note = project.json("memory", "get", "pooling")
    assert note["links"] == ["vault:notes/db/Locks", "vault:notes/Hub"]
    assert note["backlinks"] == ["vault:notes/db/Locks"]
    raw = project.run("memory", "get", "vault:notes/Pooling", "--raw").stdout
    assert "aliases" in raw and "hunter2" not in raw
    assert project.run("memory", "get", "vault:notes/../../etc/passwd").returncode == 2


def test_notes_join_a_briefing_behind_the_teams_lessons(vault, project, remember, repo):
    remember("ours", title="Connection pooling")
    vault.write({"Connection pooling.md": POOLING, "Recipes.md": "Soup."})
    asked = ("briefing", "--task", "tune connection pooling")
    assert [one["id"] for one in project.json(*asked)["memories"]] == ["ours", "vault:notes/Connection pooling"]
    assert [one["id"] for one in project.json(*asked, "--no-vault")["memories"]] == ["ours"]
    assert "Pools" not in briefing(repo, "tune connection pooling").text
    assert "Pools" not in project.run("briefing").stdout


def test_capturing_leaves_the_repository_and_the_verdict_alone(vault, project, remember):
    remember("ours")
    project.commit({"a.py": ""})
    vault.write({"Rule.md": memory(sensor={"pattern": "pickle", "severity": "block"})})
    saving = ("memory", "save", "--title", "../Pools: small?", "--body", "Ten.", "--tags", "db", "--paths", "a.py")
    first, second = (project.run(*saving, "--vault").stdout.strip() for _ in range(2))
    assert (first, second) == ("vault:notes/hive-lsp/pools-small", "vault:notes/hive-lsp/pools-small-2")
    assert project.json("memory", "get", first)["title"] == "../Pools: small?"
    assert first in project.run("briefing", "--files", "a.py").stdout
    assert project.git("status", "--porcelain") == ""
    project.write({"a.py": "import pickle\n"})
    assert project.check()["findings"] == []
    assert [one["id"] for one in project.json("memory", "list")["memories"]] == ["ours"]
    assert "choose from notes" in project.run(*saving, "--vault", "diary").stderr


def test_a_capture_that_git_would_commit_is_refused(project, user_config):
    project.write({"notes/a.md": ""})
    user_config.write_text(f"vaults = {json.dumps(str(project.root / 'notes'))}")
    done = project.run("memory", "save", "--title", "Mine", "--vault")
    assert done.returncode == 2 and "would be committed" in done.stderr


def test_a_repository_cannot_name_a_vault(project, remember, repo, tmp_path):
    remember("ours")
    (tmp_path / "Diary.md").write_text("zebra")
    project.write({".ai/hive-lsp.toml": f"vaults = [{json.dumps(str(tmp_path))}]"})
    assert found(repo, "zebra") == []
    assert "no vault is configured" in project.run("memory", "save", "--title", "Mine", "--vault").stderr


def test_faults_in_the_configuration_are_named_and_hide_nothing(project, remember, user_config):
    remember("ours", "zebra")
    user_config.write_text('\ufeffvaults = ["~/gone"]\nvalts = 1\n[agents.mine]\ncommand = ["my", "agent"]\n', "utf-8")
    assert load_user_config().agents == {"mine": ("my", "agent")}
    done = project.run("memory", "search", "zebra")
    assert "ours" in done.stdout
    assert "gone is not a folder" in done.stderr and "config.toml:2: unknown key `valts`" in done.stderr
