"""A real git repository in a temporary folder, and the real program to run in it."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from support.warm_start import PROGRAM, program

SOURCE_ROOT = Path(__file__).parents[2]


def memory(body="", *, title="A lesson", anchor=None, sensor=None, **keys):
    """The text of a validated memory."""
    front = {"type": "gotcha", "status": "validated", "anchor": anchor, "sensor": sensor, **keys}
    front = {key: value for key, value in front.items() if value is not None}
    return f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---\n# {title}\n\n{body}\n"


class Project:
    def __init__(self, root, *, git=True):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def write(self, files):
        """Text or bytes by path. None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def lesson(self, slug, pattern=None, *, folder="", body="", front=None, **sensor):
        """Writes a memory with a block sensor, whose id is its slug, and returns its path."""
        path = f"{folder}.ai/memories/team/{slug}.md"
        sensor = {**({"pattern": pattern} if pattern else {}), "severity": "block", **sensor}
        self.write({path: memory(body, **{"title": f"Lesson {slug}", "sensor": sensor, **(front or {})})})
        return path

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def stage(self, files=None):
        self.write(files or {})
        self.git("add", "-A")

    def commit(self, files=None, message="change"):
        self.stage(files)
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, cwd=".", **options):
        # A limit or a terminal is set up for the process that is started, and would not reach a fork.
        start = program(options.get("env", os.environ)) if options.keys() <= {"input", "env"} else [PROGRAM]
        done = subprocess.run(
            [*start, *arguments], cwd=self.root / cwd, capture_output=True, text=True, timeout=300, **options
        )
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def check(self, *arguments, **options):
        """The report, after making sure that the exit code agrees with it."""
        done = self.run("check", *arguments, "--json", **options)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == report["blocked"]
        return report


def places(report, state="introduced"):
    return [(f["memory"], f["path"], f["line"]) for f in report["findings"] if f["state"] == state]
