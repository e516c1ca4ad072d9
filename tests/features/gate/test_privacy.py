"""What is private stays out of reports and committed files, and what is the user's is not lost."""

import os
import re
import signal
import subprocess
import sys

import pytest

from hive_lsp.core.memory.prose import public
from support.agents import Agent
from support.gate import init
from support.project import Project, memory


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a<private>x<private>y</private>z</private>b", "ab"),
        ("a<private reason='nda > all'>x</PRIVATE >b", "ab"),
        ('a<private\n  by="me">x</private>b<private>y</private>c', "abc"),
        ("a<private internal>x</private>b", "ab"),
        ("a<private>x<private>y</private>z", "a"),
        ("a<private>x `</private>` y</private>b", "ab"),
        ("the `<private>` tag", "the `<private>` tag"),
        ("ssh -i <private key> and <private-key>", "ssh -i <private key> and <private-key>"),
    ],
)
def test_private_tags(text, shown):
    assert public(text) == shown


def test_a_report_shows_no_private_text(project):
    project.lesson("no-eval", "eval", body="**Why:** open <private by=me>HUSH <private>a</private> HUSH</private>")
    project.write({"a.py": "eval(x)\n"})
    report = project.run("check", "--format", "markdown").stdout
    assert "open" in report and "HUSH" not in report


def test_the_review_comment_and_the_drift_ledger_repeat_no_secret(project):
    project.lesson("no-passwords", 'password = "$A"', kind="ast", message='Do not commit password = "$A".')
    project.commit()
    agent = Agent(project)
    agent.send("start")
    project.write({"a.py": 'password = "hunter2hunter2"\n'})
    for _ in range(4):
        agent.send("stop")
    for shown in (project.run("check", "--format", "markdown").stdout, project.read(".ai/drift-ledger.md")):
        assert 'password = "REDACTED"' in shown and "hunter2" not in shown


@pytest.mark.parametrize("form", ["text", "concise", "github", "sarif", "gitlab"])
def test_a_ci_job_s_log_repeats_no_secret(project, form):
    project.lesson("no-passwords", 'password = "$A"', kind="ast", message="Do not commit $A.", fix='secret("$A")')
    project.commit({"a.py": 'password = "hunter2hunter2"\n'})
    at_home = project.run("check", "--all", "--format", form)
    in_ci = project.run("check", "--all", "--format", form, env={**os.environ, "CI": "true"})
    assert "hunter2" in at_home.stdout and "hunter2" not in in_ci.stdout + in_ci.stderr
    assert in_ci.returncode == 1 and "Do not commit REDACTED." in in_ci.stdout
    assert re.findall("[0-9a-f]{32}", in_ci.stdout) == re.findall("[0-9a-f]{32}", at_home.stdout)


def test_the_drift_ledger_does_not_name_a_personal_lesson(guarded):
    lesson = memory(title="Bob breaks foo", sensor={"pattern": r"foo\(", "severity": "block"})
    guarded.commit({".ai/.gitignore": "memories/personal/\n", ".ai/memories/personal/bob-breaks-foo.md": lesson})
    agent = Agent(guarded)
    agent.send("start")
    guarded.write({"src/b.py": "foo(1)\neval(x)\n"})
    for _ in range(4):
        agent.send("stop")
    ledger = guarded.read(".ai/drift-ledger.md")
    assert "bob" not in ledger.lower() and "a personal lesson" in ledger
    assert "src/b.py:1" in ledger and "no-eval" in ledger


@pytest.mark.parametrize("original", ['{"mcpServers": {}}\n', "{}", ""])
def test_uninstall_puts_back_a_settings_file_that_init_found_empty(project, tmp_path, original):
    project.write({".mcp.json": original})
    init(project, "--no-hooks", "--agents", "claude")
    init(project, "--uninstall")
    assert project.read(".mcp.json") == original

    project.commit()
    init(project, "--no-hooks", "--agents", "claude")
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", git=False)
    init(clone, "--uninstall")
    assert clone.read(".mcp.json") == original and not (clone.root / ".claude").exists()


def test_a_killed_fix_leaves_nothing_in_the_work_tree(project):
    project.lesson("no-eval", r"eval\(", fix="int(")
    project.commit()
    project.stage({"src/a.py": "eval(x)\n"})
    killed_before_the_rename = (
        "import os, hive_lsp\n"
        "replace = os.replace\n"
        "os.replace = lambda old, new: os.kill(os.getpid(), 9) if new.endswith('a.py') else replace(old, new)\n"
        "hive_lsp.check(fix=True)"
    )
    done = subprocess.run([sys.executable, "-c", killed_before_the_rename], cwd=project.root)
    assert done.returncode == -signal.SIGKILL
    assert project.git("status", "--porcelain", "-uall") == "A  src/a.py"
