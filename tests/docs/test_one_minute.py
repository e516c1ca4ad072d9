"""Runs the one-minute proof as the documents print it."""

import os
import re
import subprocess
import sys

import pytest

from support.project import SOURCE_ROOT


def proof_in(document):
    blocks = re.findall(r"(?ms)^```(?:sh|bash)\n(.*?)^```", (SOURCE_ROOT / document).read_text(encoding="utf-8"))
    [script] = [block for block in blocks if "importing moment.js" in block]
    return script


@pytest.mark.parametrize(("document", "has_history"), [("README.md", True), ("docs/lessons.md", False)])
def test_the_commit_that_imports_moment_is_refused(project, monkeypatch, document, has_history):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    head = project.commit({"src/app.js": "export const a = 1;\n"}) if has_history else ""
    done = subprocess.run(["sh", "-ec", proof_in(document)], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 1 and "error[importing-moment-js]" in done.stderr, done.stderr
    assert "src/dates.js:1:" in done.stderr and "date-fns" in done.stderr
    assert project.git("rev-parse", "--verify", "-q", "HEAD", check=False) == head
    project.stage({"src/dates.js": "import { format } from 'date-fns';\n"})
    project.git("commit", "-m", "Format dates")
