"""What has shipped is frozen in `promised/`. It may grow: run these tests with FREEZE=1 to add what is new."""

import json
import os
from pathlib import Path

import pytest


@pytest.fixture
def keeps_promise():
    """Takes the name of a frozen file, and today's lines under each heading. No frozen line may be missing."""

    def check(name, today):
        file = Path(__file__).with_name("promised") / f"{name}.json"
        promised = json.loads(file.read_text())
        lost = {heading: sorted(set(lines) - set(today.get(heading, ()))) for heading, lines in promised.items()}
        assert not {heading: lines for heading, lines in lost.items() if lines}
        if os.environ.get("FREEZE"):
            file.write_text(json.dumps({key: sorted(today[key]) for key in sorted(today)}, indent=1) + "\n")

    return check
