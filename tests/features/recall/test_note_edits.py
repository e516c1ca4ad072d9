"""Keeping vault notes up: `memory update`, `mem_update` and `doctor`."""

import os
import shutil

import pytest

from hive_lsp.core.memory.passages import TextEdit, edited
from hive_lsp.errors import UserError
from support.mcp_client import serving

NOTE = b"\xef\xbb\xbf---\r\naliases:  [Pool] # mine\r\n---\r\nCaf\xe9\t \r\nUse 20\r\nlinks. <private>20</private>"


def test_a_note_keeps_every_other_byte(project, vault):
    vault.write({"db/Pooling.md": NOTE})
    note = vault.root / "db/Pooling.md"
    note.chmod(0o600)
    assert project.run("memory", "update", "Pool", "--replace", "20\nlinks", "10\nlinks").returncode == 0
    assert project.run("memory", "update", "vault:notes/db/Pooling", "--append", "Ask\nfirst.").returncode == 0
    assert note.read_bytes() == NOTE.replace(b"Use 20", b"Use 10") + b"\r\n\r\nAsk\r\nfirst.\r\n"
    assert note.stat().st_mode & 0o777 == 0o600 and os.listdir(note.parent) == ["Pooling.md"]
    assert "Ask" in project.run("memory", "get", "Pool").stdout


@pytest.mark.parametrize(
    ("saved", "options", "message"),
    [
        (NOTE, ["--body", "New"], "only with --append or --replace"),
        (NOTE, ["--append", "New", "--tags", "db"], "only with --append or --replace"),
        ("Use 20".encode("utf-16"), ["--append", "New"], "not UTF-8"),
    ],
)
def test_a_refused_edit_leaves_the_note_alone(project, vault, saved, options, message):
    project.lesson("no-eval", "eval")
    vault.write({"Pooling.md": saved})
    done = project.run("memory", "update", "vault:notes/Pooling", *options)
    assert done.returncode == 2 and message in done.stderr and (vault.root / "Pooling.md").read_bytes() == saved


@pytest.mark.parametrize(
    ("text", "edit", "result"),
    [
        ("", TextEdit("b"), "b\n"),
        ("a\n\n\n", TextEdit("b\n"), "a\n\n\nb\n"),
        ("- a\n", TextEdit("- b"), "- a\n- b\n"),
        (r"a.b axb", TextEdit(r"\1", "a.b"), r"\1 axb"),
        ("a\r\nb\r\n", TextEdit("", "\nb"), "a\r\n"),
        ("key <private>key</private>", TextEdit("lock", "key"), "lock <private>key</private>"),
    ],
)
def test_edits(text, edit, result):
    assert edited(text, edit) == result


@pytest.mark.parametrize(
    ("text", "edit", "message"),
    [
        ("aaa", TextEdit("b", "aa"), "there 2 times"),
        ("a", TextEdit("b", ""), "give the passage"),
        ("a", TextEdit(" "), "nothing to append"),
        ("a <private>key</private>", TextEdit("b", "key"), "not there"),
        ("a <private>key", TextEdit("b"), "<private> tag"),
    ],
)
def test_refused_edits(text, edit, message):
    with pytest.raises(UserError, match=message):
        edited(text, edit)


def test_a_memory_takes_the_same_edits(project):
    path = project.lesson("no-eval", "eval", body="It ran. <private>at Acme</private>\n\nTwice.")
    project.run("memory", "update", "no-eval", "--replace", "Twice", "Thrice")
    project.run("memory", "update", "no-eval", "--append", "Parse it.")
    assert all(part in project.read(path) for part in ("<private>at Acme</private>", "Thrice.\n\nParse it."))


def test_an_agent_keeps_a_note_up(project, vault):
    project.lesson("no-eval", "eval")
    vault.write({"Pooling.md": "Use 20.\n"})
    with serving(project.root) as agent:
        agent.call("mem_update", id="Pooling", replace="20", replacement="10")
        agent.call("mem_update", id="vault:notes/Pooling", append="Ask first.")
    assert vault.read("Pooling.md") == "Use 10.\n\nAsk first.\n"


def test_doctor_reports_broken_links_and_a_missing_vault(project, vault):
    def reported():
        return [
            (item["advice"], item["message"]) for item in project.json("doctor")["items"] if item["check"] == "vaults"
        ]

    project.lesson("no-eval", "eval")
    links = "[[hub#Top|up]] [[Centre]] [[../Hub]] ![[plot.png]] [[#Own]] `[[code]]` [[Nowhere]] ![[lost.png]]"
    vault.write({"db/Pooling.md": links, "Hub.md": "---\naliases: [Centre]\n---\n", "img/plot.png": ""})
    assert reported() == [(True, f"{vault.root}/db/Pooling.md has 2 broken links: [[Nowhere]], [[lost.png]]")]
    shutil.rmtree(vault.root)
    assert reported() == [(False, f"the vault {vault.root} is missing, so none of its notes is found")]
