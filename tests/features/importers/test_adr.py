import pytest

from hive_lsp.features.importers.formats import adr
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import InputFile
from support.editor import editing

LEDGER = "package shop;\n\npublic class LedgerEntry {\n    long cents() { return 0; }\n}\n"
RECORD = """\
# 2. Keep money in cents

Date: 2021-03-04

## Status

Accepted

## Context

Floats drift, as `OldWallet` and `src/gone.java` showed. <private>Acme lost 4 million.</private>

## Decision

`LedgerEntry` holds whole cents, and so does db/schema.sql.
"""
PATH = "docs/adr/0002-cents.md"


@pytest.fixture(autouse=True)
def _shop(project):
    project.write({"src/LedgerEntry.java": LEDGER, "db/schema.sql": "", PATH: RECORD, "docs/adr/README.md": "# All"})


def test_a_record_is_anchored_to_what_it_mentions_and_exists(project, imported):
    result = imported("adr", cwd="src")
    [memory] = result["memories"]
    assert (memory["id"], memory["status"]) == ("2021-03-04-decision-keep-money-in-cents", "validated")
    assert memory["anchor"]["paths"] == ["src/LedgerEntry.java", "db/schema.sql"]
    assert memory["anchor"]["symbols"] == ["LedgerEntry"]
    assert result["skipped"] == {"an index or a template": 1}
    text = project.read(memory["path"])
    assert f"source: {PATH}" in text and "Acme" not in text


async def test_a_record_shows_as_a_card_on_its_class(project, imported):
    imported("adr")
    async with editing(project.root) as editor:
        editor.open("src/LedgerEntry.java")
        assert "Keep money in cents" in await editor.hover("src/LedgerEntry.java", 2, 16)


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("# T\n\n## Status\n\nSuperceded by [3. Other](0003.md)", "deprecated"),
        ("# T\n\n## Status\n\nAccepted\n\nSupercedes [1. Old](0001.md)", "validated"),
        ("# T\n\n## STATUS\n\nPartly superseded", "validated"),
        ("# T\n\n## Status\n\nPending", "proposed"),
        ("# T\n\n* Status: rejected\n* Date: 2020-01-01", "rejected"),
        ("---\nstatus: superseded by ADR-0123\n---\n# T", "deprecated"),
        ('---\nStatus: "accepted; supersedes ADR-0004"\n---\n# T', "validated"),
        ("# T\n\n## Status\n\nParked", "proposed"),
        ("# T\n\n## Status\n\nAccepted\n\nIts older wording is superseded for the cache.", "validated"),
        ("# T\n\n## Status\n\nAccepted. The deprecated client stays.", "validated"),
        ("# T\n\n## Status\n\nProvisional\nImplemented by: pull request 4", "proposed"),
        ("# T\n\n## Status\n\nParked, though accepted by some", "proposed"),
        ("# T\n\n## Status\n\nRejected: the deprecated API stays", "rejected"),
        ("# T\n\n## Status\n\nAccepted\n\nSuperseded by [7. Other](0007.md)", "deprecated"),
        ("# T\n\n## Status\n\n~~Proposed~~ **Accepted** (2020-01-01)", "validated"),
        ("# T\n\nStatus: Proposed → Accepted", "validated"),
    ],
)
def test_statuses(head, status):
    record = InputFile("0001-t.md", f'{head}\n\n## Decision Outcome\n\nChosen option: "A", because it is small.\n')
    [draft] = adr.read_records([record], Codebase([], lambda _: {})).drafts
    assert draft.memory.status == status


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("== Status\n\n// or rejected\nAccepted", "validated"),
        (":status: draft\n\n* Status: {status}", "proposed"),
        (":adr-status: rejected", "rejected"),
        ("Status:: Superseded by xref:0009-x.adoc[]", "deprecated"),
        ("|===\n|Status\n|Rejected\n|===", "rejected"),
    ],
)
def test_asciidoc(head, status):
    decision = "== Decision\n\nStore cents in `+src/pay.py+`.\n\n[source,python]\n----\n# cents\n== 1\n----\n"
    record = InputFile("0001-cents.adoc", f"= 1. Store cents\nAn Author\n{head}\n\n{decision}")
    [draft] = adr.read_records([record], Codebase(["src/pay.py"], lambda _: {})).drafts
    assert (draft.memory.title, draft.memory.status, draft.memory.anchor.paths) == (
        "Store cents",
        status,
        ("src/pay.py",),
    )
    assert "```python\n# cents\n== 1\n```" in draft.memory.body


def test_fixtures_are_left_out_unless_they_are_named(project, imported):
    project.write(
        {f"{folder}/doc/adr/0001-a.md": RECORD for folder in ("tests", "crates/a/test-fixtures", "examples/b")}
    )
    assert len(imported("adr", "--dry-run")["memories"]) == 1
    assert imported("adr", ".", "--dry-run")["skipped"]["a test fixture or an example"] == 3
    assert len(imported("adr", "tests/doc/adr", "--dry-run")["memories"]) == 1


def test_a_dry_run_names_the_files_and_writes_none(project, imported):
    planned = imported("adr", "--dry-run")["memories"]
    assert not (project.root / ".ai").exists()
    assert imported("adr")["memories"] == planned


def test_a_second_run_follows_the_source_until_someone_edits(project, imported):
    [memory] = imported("adr")["memories"]
    assert imported("adr", "docs/adr")["skipped"]["already imported"] == 1
    project.write({PATH: RECORD.replace("Accepted", "Superseded by 7")})
    [updated] = imported("adr")["memories"]
    assert (updated["id"], updated["action"], updated["status"]) == (memory["id"], "updated", "deprecated")

    edited = project.read(memory["path"]) + "\nAsk the finance team first.\n"
    project.write({memory["path"]: edited, PATH: RECORD})
    result = imported("adr")
    assert result["memories"] == [] and "edited" in result["remarks"][0]["reason"]
    assert project.read(memory["path"]) == edited


def test_a_moved_or_broken_memory_is_not_imported_again(project, imported):
    [memory] = imported("adr")["memories"]
    broken = project.read(memory["path"]).replace("type: decision", "type: [decision")
    project.write({memory["path"]: None, ".ai/memories/shared/money.md": broken})
    assert imported("adr")["memories"] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_on_windows_gives_the_same_memory(project, imported, encoding):
    imported("adr")
    project.write({PATH: RECORD.replace("\n", "\r\n").encode(encoding)})
    result = imported("adr")
    assert (result["memories"], result["remarks"], result["skipped"]["already imported"]) == ([], [], 1)


def test_one_bad_record_stops_the_whole_import(project, refused):
    project.write({"docs/adr/0003-b.md": "---\nstatus: [open\n---\n# B\n\n## Decision\n\nYes.\n"})
    assert "docs/adr/0003-b.md:2: invalid YAML" in refused("adr")
    project.write({"docs/adr/0003-b.md": "# B\n\nCafé".encode("cp1252")})
    assert "docs/adr/0003-b.md:3: this is not UTF-8" in refused("adr")


def test_a_link_out_of_the_repository_is_not_read(project, imported, tmp_path):
    (tmp_path / "secret.md").write_text(RECORD.replace("cents", "secrets"))
    (project.root / "docs/adr/0009-link.md").symlink_to(tmp_path / "secret.md")
    assert len(imported("adr", "--dry-run")["memories"]) == len(imported("adr", "docs/adr")["memories"]) == 1


def test_usage_errors_say_what_to_do(refused):
    assert "nowhere.md" in refused("adr", "nowhere.md")
    assert "holds no .md file" in refused("adr", "src")
    assert "--agent is only for: notes" in refused("adr", "--agent", "x")


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("0007-q/README.md", "# 7. Queue\n\n## Status\n\nAccepted\n\n## Decision\n\nUse `SQS`.\n", "validated"),
        ("0007-q.md", "7. Queue\n===\n\nStatus\n---\n\nRejected\n\nDecision\n---\n\nUse `SQS`.\n", "rejected"),
        ("0007-q.rst", "0007 Queue\n####\n\nStatus\n****\nSuperseded\n\nDecision\n****\nUse ``SQS``.\n", "deprecated"),
        ("0007-q.md", "# 7. Queue\n\n## Estado\n\nReemplazado\n\n## Acuerdo\n\nUse `SQS`.\n", "proposed"),
    ],
)
def test_other_ways_to_write_a_record(project, imported, name, text, status):
    project.write({PATH: None, f"docs/adr/{name}": text})
    [memory] = imported("adr")["memories"]
    assert (memory["title"], memory["status"]) == ("Queue", status)
    assert "Use `SQS`." in project.read(memory["path"])
