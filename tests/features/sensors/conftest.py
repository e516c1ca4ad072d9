import os
import sys

import pytest


@pytest.fixture(autouse=True)
def _this_python_first(monkeypatch):
    """A sensor's `python -m pytest` is the one that runs these tests."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
