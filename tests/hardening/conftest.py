import os
import random

import pytest


@pytest.fixture
def guarded(project):
    """One committed lesson against `print(`, anchored to a function, and an uncommitted line that breaks it."""
    first = project.commit({"src/a.py": "def ship(order):\n    return order\n"})
    anchor = {"paths": ["src/a.py"], "symbols": ["ship"], "commit": first}
    project.lesson("no-print", r"print\(", body="It floods the log.", front={"anchor": anchor}, paths=["src"])
    project.commit({"src/a.py": "def ship(order):\n    return order.id\n"}, "fix: ship returns the id")
    project.write({"src/b.py": "print(1)\n"})
    return project


@pytest.fixture
def chance():
    return random.Random(int(os.environ.get("FUZZ_SEED", 7)))
