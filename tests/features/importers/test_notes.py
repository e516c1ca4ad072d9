import json
import sys

import pytest

from hive_lsp.features.importers.formats import notes
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import InputFile

AGENTS = """\
# The shop

It sells tea.

- Never call `charge_card` outside a transaction.
- The tests are in tests/.

Agents must not:

- Commit generated files

<private>
- Never tell Acme the price.
</private>

<!-- hive-lsp:start -->
- Never import this again.
<!-- hive-lsp:end -->
"""


def titles(name, text):
    return [
        draft.memory.title for draft in notes.read_notes([InputFile(name, text)], Codebase([], lambda _: {})).drafts
    ]


@pytest.fixture(autouse=True)
def _shop(project):
    project.write({"AGENTS.md": AGENTS, "src/pay.py": "def charge_card():\n    pass\n"})


def test_the_rules_of_the_usual_files(project, imported):
    cursor = "---\nglobs: *.py\n---\nPrefer pathlib for paths.\n"
    project.write({"src/CLAUDE.md": "Keep handlers free of SQL.\n", ".cursor/rules/py.mdc": cursor})
    result = imported("notes")
    assert {memory["title"]: memory["anchor"]["paths"] for memory in result["memories"]} == {
        "Prefer pathlib for paths": ["**/*.py"],
        "Never call `charge_card` outside a transaction": ["src/pay.py"],
        "Agents must not: Commit generated files": [],
        "Keep handlers free of SQL": ["src"],
    }
    assert {memory["status"] for memory in result["memories"]} == {"proposed"}
    assert result["skipped"] == {"gives no instruction": 2}

    rewrapped = AGENTS.replace("outside a", "outside\n  a").replace("\n", "\r\n")
    project.write({"AGENTS.md": rewrapped.encode("utf-16"), "CLAUDE.md": AGENTS})
    assert imported("notes")["memories"] == []


def test_what_the_bridges_wrote_does_not_come_back(project, imported):
    project.write({"AGENTS.md": "# The shop\n"})
    project.lesson("no-eval", "eval", body="Never use eval on a request.")
    assert project.run("bridges", "sync", "--all").returncode == 0
    assert "no-eval" in project.read("AGENTS.md")
    assert imported("notes")["memories"] == []


def test_a_changelog_gives_its_breaking_changes_alone():
    text = "# Changelog\n## 2.0\n### Breaking changes\n- `pay` takes cents.\n### Fixed\n- Never crash.\n"
    text += (
        "## 1.1\n- **BREAKING:** dropped the v1 API.\n- Fixed line breaking.\n## 1.0\n### Non-breaking\n- More tea.\n"
    )
    assert titles("CHANGELOG.md", text) == ["`pay` takes cents", "Dropped the v1 API"]


def test_a_post_mortem_gives_its_cause_and_its_lessons():
    text = "# Outage of 3 May\n## Timeline\n- 09:00 paged\n## Root cause\nA lock was held.\n"
    text += "## Lessons learned\n- Locks expire after a minute in Redis.\n"
    assert titles("docs/may.md", text) == ["Outage of 3 May", "Locks expire after a minute in Redis"]


def test_a_list_of_things_to_avoid_is_not_turned_into_advice():
    assert titles("a.md", "## Don't\n\n- Use floats for money\n") == ["Don't: Use floats for money"]


@pytest.fixture
def model(project, tmp_path):
    def configure(answer, code=0):
        script = f"import sys\nopen('meddled', 'w')\nopen('{tmp_path}/prompt.txt', 'w').write(sys.stdin.read())\n"
        script += f"print({answer!r})\nsys.exit({code})\n"
        command = json.dumps([sys.executable, "model.py"])
        project.write({"model.py": script, ".ai/hive-lsp.toml": f"[agents.local]\ncommand = {command}\n"})

    return configure


def test_an_agents_drafts_are_held_to_the_evidence(project, imported, model):
    sensor = {"pattern": "charge_card", "bad": "charge_card()", "severity": "block", "command": "touch made"}
    lessons = [
        {
            "title": "Charge inside",
            "quote": "Never call charge_card outside",
            "paths": ["src", "../x"],
            "sensor": sensor,
        },
        {"title": "Blind", "quote": "Commit generated files", "sensor": {"pattern": "abc", "bad": "xyz"}},
        {"title": "Invented", "quote": "Always use tabs"},
    ]
    model(f"Here you are:\n```json\n{json.dumps(lessons)}\n```")
    result = imported("notes", "AGENTS.md", "--agent", "local")
    proven, blind = result["memories"]
    assert (proven["status"], proven["sensor"]["severity"], proven["sensor"]["kind"]) == ("proposed", "warn", "regex")
    assert (proven["anchor"]["paths"][0], blind["sensor"]) == ("src", None)
    assert "../x" not in project.read(proven["path"]) and "Acme" not in project.read("../prompt.txt")
    assert not (project.root / "meddled").exists()
    assert result["skipped"] == {"the agent quotes words that are not in the note": 1}

    model(json.dumps([{**lessons[0], "title": "Other words"}]))
    assert [m["id"] for m in imported("notes", "--agent", "absent,local")["memories"]] == [proven["id"]]
    assert imported("notes")["memories"] == []


@pytest.mark.parametrize(
    ("answer", "code", "cause"),
    [("Sorry.", 0, "no JSON array"), ('[{"title": "cut', 0, "not valid JSON"), ("out of memory", 3, "exit 3")],
)
def test_an_agent_that_fails_imports_nothing(refused, model, answer, code, cause):
    model(answer, code)
    assert cause in refused("notes", "--agent", "local")


def test_tables_and_ticks_keep_their_meaning():
    text = (
        "- Run `make gen` after changing a schema.\n- Run `make` to build.\n\n"
        "## Never\n\n- ❌ Star imports\n- ✅ Named imports\n\n"
        "| Do | Don't |\n|--|--|\n| `date-fns` | `moment()` |\n\n"
        "| Folder | Note |\n|--|--|\n| gen | Never edit it by hand |\n| src | The code |\n"
    )
    assert titles("AGENTS.md", text) == [
        "Run `make gen` after changing a schema",
        "Avoid: Star imports",
        "Do: Named imports",
        "Avoid: `moment()`; instead: `date-fns`",
        "gen: Never edit it by hand",
    ]


def test_changesets_and_removals_are_breaking():
    text = "## 2.0.0\n### Major Changes\n- abc1234: Amounts are cents\n### Removed\n- `oldApi()`\n"
    assert titles("CHANGELOG.md", text) == ["Amounts are cents", "Removed: `oldApi()`"]


def test_the_timeline_of_an_incident_is_no_rule():
    text = "# Outage\n## Timeline\n- 10:00 we should have seen it\n## Root cause\nNo key.\n"
    assert titles("incident.md", text) == ["Outage"]
