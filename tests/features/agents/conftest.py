import pytest

from support.agents import Agent


@pytest.fixture
def guarded(project):
    """A project whose one lesson refuses `eval(` under src/."""
    body = "**Why:** a customer's note ran as code.\n\n**Instead, use:** `json.loads`"
    project.lesson(
        "no-eval",
        r"\beval\(",
        body=body,
        fix="json.loads(",
        imports=["import json"],
        front={"anchor": {"paths": ["src"]}},
    )
    project.commit({"src/a.py": "x = 1\n"})
    return project


@pytest.fixture
def claude(guarded):
    return Agent(guarded)
