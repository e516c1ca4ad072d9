import json
import tempfile
from pathlib import Path

import pytest


class Runner:
    """A guarded project, and shell scripts that stand in for agents."""

    def __init__(self, project, outside):
        self.project, self.outside = project, outside
        self.lesson = project.lesson("no-pickle", r"pickle\.loads", body="**Instead, use:** `json.loads`")
        project.commit({"app.py": "value = 1\n"})

    def configure(self, settings="", **scripts):
        """In a script, $ROUND counts that agent's calls, $PROMPT is its input and $OUT a folder that outlives it."""
        tables = ""
        for name, script in scripts.items():
            preamble = (
                f'OUT=\'{self.outside}\'; echo >> "$OUT/{name}.calls"; ROUND=$(($(wc -l < "$OUT/{name}.calls")))\n'
                f'PROMPT=$(cat); printf %s "$PROMPT" > "$OUT/{name}.$ROUND"\n'
            )
            tables += f"[agents.{name}]\ncommand = {json.dumps(['sh', '-c', preamble + script])}\n"
        return self.project.commit({".ai/hive-lsp.toml": f"{tables}[run]\n{settings}\n"})

    def prompt(self, name, number):
        return (self.outside / f"{name}.{number}").read_text()

    def tasks(self, *arguments, **options):
        done = self.project.run("run", *arguments, "--json", **options)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert done.returncode == (not result["passed"])
        self.assert_tidy()
        return result["tasks"]

    def task(self, *arguments, **options):
        [task] = self.tasks("Do the work", *arguments, **options)
        return task

    def assert_tidy(self):
        assert len(self.project.git("worktree", "list").splitlines()) == 1
        assert not list(self.outside.glob("hive-lsp-run-*"))


@pytest.fixture
def runner(project, monkeypatch):
    with tempfile.TemporaryDirectory() as outside:
        monkeypatch.setenv("TMPDIR", outside)
        yield Runner(project, Path(outside))
