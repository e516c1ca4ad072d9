"""Search by meaning, on the real model, which this test downloads."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_dir, user_config_dir

from support.project import memory

LESSONS = {
    "cents": memory("Floats lose pennies when added up.", title="Store money as integer cents"),
    "utc": memory("Naive datetimes break around daylight saving.", title="Timestamps carry their zone"),
    "xss": memory("User text is escaped before it reaches innerHTML.", title="Escape what goes into a page"),
}


def first(project, *arguments):
    return next((one["id"] for one in project.json(*arguments)["memories"]), None)


def stored(project):
    with closing(sqlite3.connect(project.root / ".git/hive-lsp/meaning-1.sqlite")) as database:
        return dict(database.execute("SELECT digest, rowid FROM vectors"))


def test_search_by_meaning(project):
    project.write({f".ai/memories/team/{slug}.md": text for slug, text in LESSONS.items()})
    asking = ("memory", "search", "dollar arithmetic for invoices")
    assert first(project, *asking) is None
    assert first(project, *asking, "--semantic") == "cents"
    assert first(project, "briefing", "--task", "prevent javascript injection in html", "--semantic") == "xss"
    assert first(project, "briefing", "--task", "bake sourdough", "--semantic") is None

    before = stored(project)
    project.write({".ai/memories/team/utc.md": memory("Ask the vet.", title="Puppies need vaccines")})
    assert first(project, "memory", "search", "dog health", "--semantic") == "utc"
    after = stored(project)
    assert len(after) == 3 and len(before.items() & after.items()) == 2

    config = Path(user_config_dir("hive-lsp", appauthor=False, roaming=True), "config.toml")
    config.parent.mkdir(parents=True)
    folder = next(Path(user_cache_dir("hive-lsp"), "models").rglob("onnx")).parent
    config.write_text(f"semantic_model = {json.dumps(str(folder))}")
    assert first(project, *asking, "--semantic") == "cents"
    config.write_text(f"semantic_model = {json.dumps(str(project.root))}")
    done = project.run(*asking, "--semantic")
    assert done.returncode == 2 and "cannot be loaded" in done.stderr
