"""What users stored keeps opening. The samples are never edited: a new format gets a new sample.

Caches, and an agent's state between two hook calls, are disposable and have no sample.
"""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from hive_lsp.features.agents import ledger
from hive_lsp.repo.git import find_repo
from support.project import PROGRAM

ID = "2026-12-25-attempt-evaluating-a-note"
LESSON = f".ai/memories/team/{ID}.md"
STATE = ".git/hive-lsp"


def sample(name):
    return (Path(__file__).with_name("samples") / name).read_text("utf-8")


@pytest.fixture
def guarded(project):
    project.commit({LESSON: sample("memory.md"), "src/a.py": "def ship(x):\n    return x\n"})
    return project


def test_a_memory(guarded):
    guarded.write({"src/b.py": "eval(x)\neval(trusted)\n", "src/old/c.py": "eval(x)\n"})
    report = guarded.check()
    assert [(f["memory"], f["path"], f["fix"]) for f in report["findings"]] == [(ID, "src/b.py", "parse(x)")]
    assert report["blocked"] and not report["problems"]
    assert guarded.json("sensors", "test")["passed"] == 2
    guarded.json("memory", "update", ID, "--tags", "web")
    assert guarded.read(LESSON) == sample("memory.md").replace("- security", "- web")


def test_a_learned_lesson_and_an_imported_rule(project):
    learned, imported = "2026-12-29-gotcha-use-yaml-safe-load-instead-of-yaml-load", "2026-12-29-convention-no-sleep"
    rule = "id: no-sleep\nlanguage: python\nseverity: error\nmessage: No sleep\nrule:\n  pattern: time.sleep($X)\n"
    project.write({f".ai/memories/team/{learned}.md": sample("learned.md"), "src/a.py": "def ship(): ...\n"})
    project.commit({f".ai/memories/team/{imported}.md": sample("imported-rule.md"), "rules/s.yml": rule})
    project.write({"src/b.py": "import time, yaml\nyaml.load(x)\ntime.sleep(1)\n"})
    found = {(f["memory"], f["severity"], f["fix"]) for f in project.check()["findings"]}
    assert found == {(learned, "warn", "yaml.safe_load(x)"), (imported, "block", None)}
    assert "already imported" in project.run("import", "ast-grep", "rules/s.yml").stdout
    assert project.git("status", "--porcelain") == "?? src/b.py"


def test_the_configuration(guarded):
    guarded.lesson("no-exec", r"exec\(")
    guarded.commit({".ai/hive-lsp.toml": sample("hive-lsp.toml")})
    guarded.write({"vendor/a.py": "exec(x)\n", LESSON: None})
    report = guarded.check()
    assert not report["problems"] and not report["findings"]
    assert [weakening["refuses"] for weakening in report["weakenings"]] == [True]


def test_the_drift_ledger_is_appended_to_in_the_same_form(guarded):
    earlier = sample("drift-ledger.md")
    guarded.write({ledger.LEDGER: earlier})
    task, *attempts = re.findall(r"(?m)^(?:Task:|\d\.) `(.*)`", earlier)
    breach = ledger.Breach(ID, "src/b.py:1: Evaluating a note\neval(x)")
    ledger.append_entry(find_repo(guarded.root), agent="writer", task=task, breaches=[breach], attempts=attempts)
    assert guarded.read(ledger.LEDGER).startswith(earlier)
    _, old, new = re.split(r"\n## \S+Z", guarded.read(ledger.LEDGER))
    assert old == new


def test_counts_and_run_records(guarded):
    guarded.write({f"{STATE}/runs/read-the-note.json": sample("run.json")})
    for name in ("usage-1", "catches-v1"):
        with closing(sqlite3.connect(guarded.root / STATE / f"{name}.sqlite")) as database:
            database.executescript(sample(f"{name}.sql"))
    stats = guarded.json("stats")
    [lesson], [agent] = stats["memories"], stats["agents"]
    assert (lesson["refusals"], lesson["last_fired"]) == (1, "2026-12-25T19:45:29.576Z")
    assert (agent["agent"], agent["escalated"], agent["repair_rounds"]) == ("writer", 1, 1)
    assert guarded.json("memory", "get", ID)["reinforcements"] == 6


def test_run_records_are_on_the_page(guarded):
    guarded.write({f"{STATE}/runs/{name}": sample(name) for name in ("run.json", "run-of-a-plan.json")})
    guarded.run("stats", "--html", "page.html")
    shown = ("Read the note", "repair by writer", "src/b.py:1:1", "UTC: Cache the settings", "plan by planner")
    assert [part for part in shown if part not in guarded.read("page.html")] == []


def test_git_hooks_refuse_and_can_be_removed(guarded, tmp_path):
    guarded.git("init", "--bare", str(tmp_path / "remote"))
    guarded.git("remote", "add", "origin", str(tmp_path / "remote"))
    guarded.git("push", "origin", "main")
    guarded.write({".git/hive-lsp.path": f"{PROGRAM}\n"})
    hooks = [guarded.root / ".git/hooks" / name for name in ("pre-commit", "pre-push")]
    for hook in hooks:
        hook.write_text(sample(f"{hook.name}.txt"))
        hook.chmod(0o755)

    def is_refused(*arguments):
        done = subprocess.run(["git", *arguments], cwd=guarded.root, capture_output=True, text=True)
        return done.returncode and "evaluating-a-note" in done.stdout + done.stderr

    guarded.stage({"src/b.py": "eval(x)\n"})
    assert is_refused("commit", "-m", "Evaluate")
    guarded.commit()
    assert is_refused("push", "origin", "main")
    guarded.json("init", "--uninstall")
    assert not any(hook.exists() for hook in hooks)


def test_what_init_wrote_is_renewed_and_can_be_removed(guarded):
    """Codex and Gemini ask for trust again whenever a hook's command changes."""
    _, *parts = re.split(r"(?m)^-- (.+) --\n", sample("init.txt"))
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    guarded.write(files)
    for script in (guarded.root / ".clinerules/hooks").iterdir():
        script.chmod(0o755)
    guarded.json("init", "--no-seed", "--no-hooks", "--agents", "all", "--ci", "gitlab")
    for path in (".codex/hooks.json", ".gemini/settings.json"):
        old, new = json.loads(files[path])["hooks"], json.loads(guarded.read(path))["hooks"]
        assert {event: entries[:1] for event, entries in new.items()} == old
    assert '"Bash|PowerShell"' in guarded.read(".claude/settings.json")
    guarded.json("init", "--uninstall")
    assert [path for path in files if (guarded.root / path).exists()] == []


def test_bridge_sections_are_found_and_replaced(guarded):
    area = ".cursor/rules/hive-lsp-src.mdc"
    guarded.write({"AGENTS.md": sample("bridge.md"), area: sample("bridge-area.mdc"), LESSON: None})
    guarded.lesson("no-exec", r"exec\(")
    guarded.json("bridges", "sync")
    text = guarded.read("AGENTS.md")
    assert text.startswith("# Ours\n\nBe kind.\n") and "no-exec" in text and "evaluating" not in text
    assert not (guarded.root / area).exists()
