import pytest


@pytest.fixture
def guarded(project):
    """A repository whose lesson `no-eval` blocks `eval(` under src/."""
    project.lesson("no-eval", r"\beval\(", paths=["src"], body="It runs input.\n\n**Instead, use:** `parse(x)`")
    project.commit({"src/a.py": "x = 1\n"})
    return project
