"""Hivelore's `sync` switches lessons off, so it has to go, and what it did has to be undone."""

import json

import pytest

from support.gate import BAD
from support.project import memory

FINDER = '_hivelore() {\n  hivelore "$@"\n}\n'
SYNC = f"# Hivelore enforcement hook\n{FINDER}_hivelore sync --quiet || true\n"
GATE = f"# Hivelore enforcement hook\n{FINDER}_hivelore enforce check || exit $?\n"
THEIRS = {"type": "command", "command": "make lint"}
SETTINGS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "hivelore session end --auto"}, THEIRS]}]}}
FILES = {
    ".git/hooks/post-merge": f"#!/bin/sh\n{SYNC}",
    ".git/hooks/post-rewrite": f"#!/bin/sh\nmake deps\n{SYNC}".replace("\n", "\r\n"),
    ".git/hooks/pre-commit": f"#!/bin/sh\n{GATE}",
    ".claude/settings.local.json": json.dumps(SETTINGS),
    ".github/workflows/hivelore-sync.yml": "run: hivelore sync\n",
    ".github/workflows/ours.yml": "run: make && npx @hivelore/cli sync\n",
}


def faults(project):
    return [item["message"] for item in project.json("doctor")["items"] if "Hivelore" in item["message"]]


def test_init_offers_to_take_it_out(taught):
    taught.write(FILES)
    (taught.root / ".git/hooks/pre-commit").chmod(0o755)
    assert "hive-lsp init --no-seed -y" in taught.run("init", "--no-seed", "--agents", "none").stdout
    assert len(faults(taught)) == len(FILES) and taught.run("doctor").returncode == 1

    told = taught.run("init", "--no-seed", "--agents", "none", "-y").stdout
    assert "take it out of: .github/workflows/ours.yml\n" in told
    assert [path for path in FILES if not (taught.root / path).exists()] == [
        ".git/hooks/post-merge",
        ".github/workflows/hivelore-sync.yml",
    ]
    assert taught.read(".git/hooks/post-rewrite") == "#!/bin/sh\r\nmake deps\r\n"
    assert json.loads(taught.read(".claude/settings.local.json")) == {"hooks": {"Stop": [{"hooks": [THEIRS]}]}}
    [left] = faults(taught)
    assert left.startswith(".github/workflows/ours.yml")
    taught.stage({"src/new.py": BAD})
    taught.git("commit", "-m", "Repeat it", check=False)
    assert "Repeat it" not in taught.git("log")


@pytest.mark.parametrize("command", [("memory", "verify", "--update"), ("doctor", "--fix")])
def test_what_it_marked_stale_is_revived_if_its_anchors_hold(project, command):
    unresolved = "anchor symbol(s) not found in any anchor path: Client.send"
    lessons = {
        "symbol": ("validated", ["src/a.py"], unresolved),
        "braces": ("proposed", ["src/*.{py,pyi}"], "anchor path(s) no longer exist: src/*.{py,pyi}"),
        "gone": ("validated", ["lib/b.py"], "anchor path(s) no longer exist: lib/b.py"),
        "by-a-person": ("validated", ["src/a.py"], "We no longer ship parcels."),
    }
    project.write({"src/a.py": "class Client:\n    def send(self): ...\n"})
    for is_marked in (False, True):
        for slug, (status, paths, reason) in lessons.items():
            keys = {"status": "stale", "stale_reason": reason} if is_marked else {"status": status}
            anchor = {"paths": paths, "symbols": ["Client.send"] if slug == "symbol" else []}
            project.write({f".ai/memories/team/{slug}.md": memory(anchor=anchor, **keys)})
        project.commit()
    assert "2 stale" in project.run("memory", "verify").stdout and project.git("status", "--porcelain") == ""
    project.run(*command)
    statuses = {slug: project.json("memory", "get", slug)["status"] for slug in lessons}
    assert statuses == {"symbol": "validated", "braces": "proposed", "gone": "stale", "by-a-person": "stale"}
    assert "stale_reason" not in project.read(".ai/memories/team/symbol.md")
