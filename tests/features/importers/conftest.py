import json

import pytest


@pytest.fixture
def imported(project):
    """Runs `import` and returns what it printed, with `skipped` as counts by reason."""

    def run(*arguments, **options):
        done = project.run("import", *arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        return {**result, "skipped": {entry["reason"]: entry["count"] for entry in result["skipped"]}}

    return run


@pytest.fixture
def refused(project):
    """Runs an `import` that must fail and write nothing, and returns its message."""

    def run(*arguments, **options):
        before = sorted(project.root.glob(".ai/memories/**/*"))
        done = project.run("import", *arguments, **options)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        assert sorted(project.root.glob(".ai/memories/**/*")) == before
        return done.stderr

    return run
