"""A process that lives long loads again only the memory files that have changed, and gets what a new one would."""

import os

import pytest

from hive_lsp.features.editor.anchor_index import load_index
from hive_lsp.repo import store
from hive_lsp.repo.disk_changes import changes_to
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.watched_tree import WatchedTree
from support.project import memory

LESSONS = [f".ai/memories/team/lesson{number}.md" for number in range(30)]


@pytest.fixture(autouse=True)
def _files_are_old_enough_to_trust(monkeypatch):
    monkeypatch.setattr(store, "_has_settled", lambda stamp, now: True)


@pytest.mark.parametrize("edited", [1, 25])
def test_only_the_changed_rules_are_loaded_again(project, edited):
    project.commit({path: memory(title="Old") for path in LESSONS})
    repo = find_repo(project.root)
    tree = WatchedTree(repo)
    before = {rule.path: rule for rule in store.load_rulebook(tree).rules}
    *_, kept, broken, removed = LESSONS
    project.write({path: memory(title="Rewritten") for path in LESSONS[:edited]} | {broken: "---\ntype: [\n---\n"})
    os.remove(project.root / removed)
    tree.notice(changes_to(".ai/memories"))

    rulebook = store.load_rulebook(tree)
    assert rulebook == store.load_rulebook(WorkTree(repo))
    assert {problem.path for problem in rulebook.problems} == {broken}
    after = {rule.path: rule for rule in rulebook.rules}
    assert after[LESSONS[0]].title == "Rewritten" and removed not in after
    assert after[kept] is before[kept]


def test_among_many_anchored_files_a_rename_is_found_ahead_of_the_hover(project, monkeypatch):
    monkeypatch.setattr("hive_lsp.features.editor.anchor_index._MOST_READ_IN_A_HOVER", 0)
    head = project.commit({"client.py": "def track(parcel):\n    return get(parcel, timeout=5)\n"})
    project.commit({LESSONS[0]: memory(anchor={"paths": ["client.py"], "symbols": ["track"], "commit": head})})
    project.commit({"client.py": project.read("client.py").replace("track", "follow")})
    index, buffers = load_index(find_repo(project.root), None), {"app.py": "from client import follow\nfollow(1)\n"}

    assert index.marks_at("app.py", 2, 1, buffers)[1] == []
    index.prepare("app.py", buffers)
    assert [mark.pin.memory.path for mark in index.marks_at("app.py", 2, 1, buffers)[1]] == [LESSONS[0]]
