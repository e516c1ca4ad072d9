"""Each command that rewrites a file leaves the other bytes, and the file's mode, alone."""

import difflib

import pytest

from support.saving import SAVED, saved_as

FORMS = (*SAVED, "latin-1")
MEMORY = """---
# relu à Noël
id: {}
type:   gotcha
status: proposed   # for now
created_at: "2026-03-09T08:30:00.000Z"
anchor:
    paths: [ src/old.py ]
    symbols: [ ]
---

# Café

Première ligne.
"""


def test_check_fix(project):
    text = "# café\nx = eval(a)\t\n\ny = 'é' + eval(b)\n"
    project.lesson("no-eval", r"eval\(", fix="repr(")
    project.write({f"{form}.py": saved_as(form, text) for form in FORMS})
    (project.root / "crlf.py").chmod(0o751)
    assert not project.check("--fix")["blocked"]
    for form in FORMS:
        assert (project.root / f"{form}.py").read_bytes() == saved_as(form, text.replace("eval", "repr"))
    assert (project.root / "crlf.py").stat().st_mode & 0o777 == 0o751


def lines_lost(before, after):
    old = before.splitlines(keepends=True)
    changes = difflib.SequenceMatcher(None, old, after.splitlines(keepends=True), autojunk=False).get_opcodes()
    return [line.split()[0] for verb, start, end, *_ in changes if verb != "equal" for line in old[start:end]]


def test_approving_and_repairing_memories(project):
    project.commit({"src/old.py": "def ship():\n    return 1\n"})
    files = {f".ai/memories/team/{form}.md": saved_as(form, MEMORY.format(form)) for form in FORMS}
    project.commit(files)
    project.git("mv", "src/old.py", "src/new.py")
    project.commit()
    project.json("memory", "approve", "--all")
    project.json("memory", "verify", "--update")
    for path, before in files.items():
        after = (project.root / path).read_bytes()
        assert lines_lost(before, after) == [b"status:", b"paths:"]
        assert b"validated   # for now" in after and b"[ src/new.py ]" in after


def test_updating_arming_and_promoting_a_memory(project):
    before = b"\xef\xbb\xbf" + saved_as("mixed", MEMORY.format("odd").rstrip()).replace("è".encode(), b"\xe8")
    project.commit({"src/old.py": "x = 1\n"})
    project.write({".ai/memories/personal/odd.md": before})
    (project.root / ".ai/memories/personal/odd.md").chmod(0o640)
    project.json("memory", "update", "odd", "--title", "Thé", "--tags", "a")
    project.json("sensors", "propose", "odd", "--pattern", r"eval\(", "--severity", "warn")
    project.json("memory", "promote", "odd")
    moved = project.root / ".ai/memories/team/odd.md"
    assert set(lines_lost(before, moved.read_bytes())) - {b"status:"} == {b"#"}
    assert b"# relu" in moved.read_bytes() and moved.stat().st_mode & 0o777 == 0o640


THEIRS = {
    ".claude/settings.json": '{\n\t"é": 1, // café\n\t"hooks": {"Stop": [{"hooks": []}]}\n}\n',
    ".mcp.json": '{\n  "mcpServers": {\n    "db": {"command": "é"}\n  }\n}\n',
    ".codex/config.toml": '# café\nmodel = "m"\n',
    ".gitlab-ci.yml": "# café\ntest:\n  script: make\n",
    ".ai/.gitignore": "secret.md\n# café\n",
    ".husky/pre-commit": "# café\nnpm test\n",
    "lefthook.yml": "# café\npre-commit:\n  commands:\n    lint:\n      run: make\n",
}


@pytest.mark.parametrize("form", [form for form in FORMS if form != "cr"])
def test_init_and_uninstall(project, form):
    files = {path: saved_as(form, text) for path, text in THEIRS.items()}
    project.write(files)
    (project.root / ".mcp.json").chmod(0o600)
    done = project.run("init", "--no-seed", "--ci", "gitlab", "--agents", "claude,codex")
    assert done.returncode == 0, done.stderr
    for path, before in files.items():
        after = (project.root / path).read_bytes()
        assert b"hive-lsp" in after, path
        # A shell takes neither a byte order mark nor CRLF, so there the gate goes first, with LF.
        if path != ".husky/pre-commit":
            assert after.find(b"\xef\xbb\xbf") == before.find(b"\xef\xbb\xbf"), path
            assert form != "crlf" or after.count(b"\n") == after.count(b"\r\n"), path
    assert project.git("check-ignore", ".ai/secret.md") and project.git("check-ignore", ".ai/memories/personal/a.md")
    assert project.run("init", "--uninstall").returncode == 0
    assert {path: (project.root / path).read_bytes() for path in files} == files
    assert (project.root / ".mcp.json").stat().st_mode & 0o777 == 0o600


def test_bridges_sync(project):
    paths = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONVENTIONS.md", ".clinerules", ".windsurfrules", ".roorules"]
    paths += [".continuerules", ".github/copilot-instructions.md"]
    text = "# Café\n<!-- haive:bridge-start -->\nold\n<!-- haive:bridge-end -->\nÀ nous.\n"
    files = {path: saved_as(form, text) for path, form in zip(paths, FORMS, strict=True)}
    project.lesson("no-eval", r"eval\(")
    project.write(files)
    assert project.run("bridges", "sync").returncode == 0
    for path, before in files.items():
        after = (project.root / path).read_bytes()
        assert after.count(b"bridge-start") == 1 and b"no-eval" in after, path
        assert after.partition(b"<!-- haive")[0] == before.partition(b"<!-- haive")[0]
        assert after.partition(b"bridge-end -->")[2] == before.partition(b"bridge-end -->")[2]
    assert project.run("bridges", "sync", "--check").returncode == 0
