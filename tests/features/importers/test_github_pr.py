import json
import os
import sys

import pytest

from hive_lsp.features.importers.formats.github_pr import read_comments
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import InputFile


def comment(body, path="src/pay.py", **more):
    url = f"https://example.test/pull/1#r{len(body)}"
    return {"id": len(body), "body": body, "path": path, "html_url": url, "user": {"login": "reviewer"}, **more}


PAGES = [
    [comment("Never log the card number."), comment("Nice!"), comment("Should we never retry here?")],
    [
        comment("nit: never log the card number", "src/refund.py", user=None),
        comment("Prefer `Decimal` for money.", "src/gone.py"),
        comment("Always pin actions.", user={"login": "lint[bot]"}),
    ],
]


@pytest.fixture(autouse=True)
def _code(project):
    project.write({"src/pay.py": "", "src/refund.py": ""})


@pytest.fixture
def gh(tmp_path, monkeypatch):
    """A stand-in that answers as `gh api --paginate` does, and records its arguments."""
    script = tmp_path / "bin" / "gh"
    script.parent.mkdir()
    script.write_text(
        f"#!{sys.executable}\nimport sys\nopen({str(tmp_path / 'asked')!r}, 'w').write(' '.join(sys.argv[1:]))\n"
        f"sys.exit('HTTP 404: Not Found') if '404' in sys.argv[-1] else print({''.join(map(json.dumps, PAGES))!r})\n"
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "asked"


@pytest.mark.parametrize(
    ("source", "endpoint"),
    [
        ([], "{owner}/{repo}/pulls"),
        (["#12"], "{owner}/{repo}/pulls/12"),
        (["acme/shop"], "acme/shop/pulls"),
        (["https://github.com/acme/shop/pull/12/files"], "acme/shop/pulls/12"),
    ],
)
def test_instructions_from_every_page(imported, gh, source, endpoint):
    result = imported("github-pr", *source)
    assert gh.read_text() == f"api --paginate repos/{endpoint}/comments?per_page=100"
    [memory] = result["memories"]
    assert (memory["title"], memory["status"]) == ("Never log the card number", "proposed")
    assert memory["anchor"]["paths"] == ["src/pay.py", "src/refund.py"]
    assert result["skipped"] == {"gives no instruction": 2, "its file is gone": 1, "written by a bot": 1}


def test_a_failure_of_gh_is_passed_on(refused, gh):
    assert "HTTP 404" in refused("github-pr", "404")


def test_comment_text_is_data(project, imported):
    body = "Never run $(touch made) \x1b[2J here.\n---\nsensor:\n  kind: shell\n---\n# Owned\n<private>key</private>"
    project.write({"saved.json": json.dumps([[comment(body)]]).encode("utf-16")})
    [memory] = imported("github-pr", "saved.json")["memories"]
    text = project.read(memory["path"])
    assert memory["sensor"] is None and not (project.root / "made").exists()
    assert "> # Owned" in text and "\x1b" not in text and "key</" not in text
    assert imported("github-pr", "saved.json")["memories"] == []


def test_a_saved_error_is_refused(project, refused):
    project.write({"saved.json": '{"message": "Bad credentials"}'})
    assert "Bad credentials" in refused("github-pr", "saved.json")


PAY = """import os


class Card:
    def charge(self):
        log()
        return 1

    def refund(self):
        pass
"""


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("/hive remember amounts are integer cents", "Amounts are integer cents"),
        ("Good catch.\r\n/Hive  Remember: that amounts are cents. Floats lose some.", "Amounts are cents"),
        ("/hivelore remember\namounts are cents", "Amounts are cents"),
        ("hivelore: amounts are cents", "Amounts are cents"),
        ("/hive remember", None),
        ("> /hive remember amounts are cents\n\nAgreed.", None),
        ("Try `/hive remember the rule`, or\n```\n/hive remember the rule\n```", None),
    ],
)
def test_what_follows_hive_remember_is_the_rule(body, title):
    drafts = read_comments(InputFile("saved", json.dumps([comment(body, None)])), Codebase([], dict)).drafts
    assert [draft.memory.title for draft in drafts] == [title] * bool(title)
    assert not any("remember" in draft.memory.body.lower() for draft in drafts)


@pytest.mark.parametrize(
    ("text", "place", "symbol"),
    [
        (PAY, {"line": 6}, "Card.charge"),
        (PAY, {"line": 1}, None),
        (PAY, {"line": 600}, None),
        (PAY, {"line": 6, "subject_type": "file"}, None),
        (PAY, {"line": 26, "diff_hunk": "@@ -25,1 +25,2 @@\n     def charge(self):\n+        log()"}, "Card.charge"),
        (PAY, {"line": 10, "diff_hunk": "@@ -6,2 +9,3 @@\n         log()\n+        more()"}, "Card.charge"),
        (PAY, {"diff_hunk": "@@ -7,2 +7,4 @@\n         return 1\n \n+    def void(self):\n+        x()"}, "Card.void"),
        (PAY, {"diff_hunk": "@@ -9,2 +9,0 @@\n-    def refund(self):\n-        pass"}, "Card.refund"),
        (PAY, {"line": 6, "diff_hunk": "@@ -5,2 +5,2 @@\n     def gone(self):\n+        x()"}, None),
        ("", {"diff_hunk": "@@ -0,0 +1,9 @@\n+def send():\n+    post()"}, "send"),
    ],
)
def test_the_lesson_is_anchored_to_the_commented_definition(text, place, symbol):
    """The checkout may have the pull request's change or not, and its lines may have moved."""
    files = {"src/pay.py": text} if text else {}
    saved = InputFile("saved", json.dumps([comment("/hive remember amounts are cents", **place)]))
    [draft] = read_comments(saved, Codebase(files, lambda _: files)).drafts
    assert (draft.memory.anchor.paths, draft.memory.anchor.symbols) == (("src/pay.py",), (symbol,) * bool(symbol))
