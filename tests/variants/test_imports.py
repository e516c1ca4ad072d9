"""Every importer's input, saved in every way, gives the clean file's lessons."""

import json

import pytest

from hive_lsp.errors import UserError
from hive_lsp.features.importers.importing import ImportOptions, import_knowledge
from hive_lsp.repo.git import find_repo
from support.saving import SAVED, WIDE, saved_as

FILE = "src/café au lait/pay.py"
MESSAGE = "Évitez eval."


def indented(data):
    return json.dumps(data, indent=1, ensure_ascii=False) + "\n"


PLACE = {"physicalLocation": {"artifactLocation": {"uri": "src/caf%C3%A9%20au%20lait/pay.py"}}}
RESULT = {"ruleId": "S307", "level": "error", "message": {"text": MESSAGE}, "locations": [PLACE]}
ADVISORY = {"source": 1, "name": "left", "title": MESSAGE, "severity": "high", "url": "https://example.test/1"}
INPUTS = {
    "sarif": (
        "a.sarif",
        indented({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [RESULT]}]}),
    ),
    "eslint": (
        "a.json",
        indented([{"filePath": FILE, "messages": [{"ruleId": "no-eval", "severity": 2, "message": MESSAGE}]}]),
    ),
    "sonar": (
        "a.json",
        indented({"issues": [{"rule": "py:S1", "severity": "MAJOR", "message": MESSAGE, "component": f"p:{FILE}"}]}),
    ),
    "npm-audit": (
        "a.json",
        indented({"vulnerabilities": {"left": {"name": "left", "severity": "high", "via": [ADVISORY]}}}),
    ),
    "github-pr": ("a.json", indented([{"id": 1, "body": "Never log the café's card.", "path": FILE}])),
    "adr": (
        "0002-cents.md",
        "---\nstatus: accepted\ndate: 2021-03-04\n---\n# 2. Café\n\n## Decision\n\n`charge_card` takes cents.\n",
    ),
    "notes": ("NOTES.md", "# Café\n\nAgents must not:\n\n- Call `charge_card` twice\n\nNever round a café's price.\n"),
    "ast-grep": (
        "rule.yml",
        f"id: a\nlanguage: python\nmessage: {MESSAGE}\nrule:\n  pattern: eval($X)\nfix: parse($X)\n---\n"
        "id: b\nlanguage: python\nseverity: error\nrule:\n  pattern: exec($X)\n",
    ),
    "semgrep": (
        "rule.yml",
        f"rules:\n- id: a\n  languages: [python]\n  severity: ERROR\n  message: {MESSAGE}\n  fix: parse($X)\n"
        "  patterns:\n  - pattern: eval($X)\n  - pattern-not: |\n      eval('...')\n",
    ),
    "adr in AsciiDoc": (
        "0007-queues.adoc",
        "= 7. Café\n:revdate: 2021-03-04\n:status: accepted\n\n== Decision\n\n////\nA draft.\n////\n\n"
        "* See link:a.adoc[the note].\n\n[source,python]\n----\ncharge_card(cents)\n----\n",
    ),
    "memrepo": (
        "rules.yaml",
        f"- id: a\n  rule: {MESSAGE}\n  tier: gate\n  check: \"! grep -rn 'eval' src\"\n"
        "  scope:\n    - src/**\n  origin: review\n  on_fail: block\n",
    ),
}


@pytest.fixture
def lessons_of(project):
    project.write({FILE: "def charge_card():\n    pass\n", "package.json": "{}"})

    def imported(kind, data):
        name = f"mes données/{INPUTS[kind][0]}"
        project.write({name: data})
        path, importer = str(project.root / name), kind.split()[0]
        found = import_knowledge(find_repo(project.root), importer, path, ImportOptions(dry_run=True))
        return [(m.id, m.title, m.status, m.body.split(), m.anchor, m.sensor) for m, _ in found.memories]

    return imported


@pytest.mark.parametrize("kind", INPUTS)
def test_any_saving_gives_the_same_lessons(lessons_of, kind):
    text = INPUTS[kind][1]
    clean = lessons_of(kind, text.encode())
    assert clean
    assert [form for form in (*SAVED, *WIDE) if lessons_of(kind, saved_as(form, text)) != clean] == []
    with pytest.raises(UserError, match="not UTF-8"):
        lessons_of(kind, saved_as("latin-1", text))


@pytest.mark.parametrize(
    ("kind", "typed", "instead"),
    [
        ("sarif", "src/caf%C3%A9%20au%20lait/", "file:///c%3A/work/shop/src/caf%C3%A9%20au%20lait/"),
        ("sarif", "src/caf%C3%A9%20au%20lait/", ".\\\\src\\\\café au lait\\\\"),
        ("sarif", "caf%C3%A9", "cafe%CC%81"),
        ("sarif", '"error"', '"Error"'),
        ("eslint", FILE, "C:\\\\shop\\\\src\\\\cafe\u0301 au lait\\\\pay.py"),
        ("sonar", "MAJOR", "major"),
        ("npm-audit", "high", "High"),
        ("adr", "status: accepted", "Status: Accepted"),
        ("adr", "2021-03-04", "4 March 2021"),
        ("adr", "2021-03-04", "March 4th, 2021"),
        ("notes", "- Call", "*\tCall"),
        ("ast-grep", "python", "Python"),
        ("ast-grep", "error", "Error"),
        ("semgrep", "python", "Python"),
        ("semgrep", "ERROR", "error"),
        ("adr in AsciiDoc", ":status: accepted", ":Status: Accepted"),
        ("adr in AsciiDoc", "= ", "=\t"),
        ("memrepo", "block", "Block"),
    ],
)
def test_any_spelling_gives_the_same_lessons(lessons_of, kind, typed, instead):
    text = INPUTS[kind][1]

    def facts(lessons):
        return [(*lesson[:3], *lesson[4:]) for lesson in lessons]

    assert typed in text
    assert facts(lessons_of(kind, text.replace(typed, instead))) == facts(lessons_of(kind, text))
