"""One mistake in many spellings, and its look-alikes.

In `cases/LANGUAGE.txt`, a line that begins with `=` is a sensor: a pattern, or a YAML mapping. Each `+` line below it
must fire and each `-` line must not. In code, `⏎` is a line break, `PATH ::: ` names the file, and `HEAD ::: ` goes
before the function that is put around the rest.
"""

from pathlib import Path

import pytest
import yaml

from hive_lsp.core.engine.kinds import KINDS, find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.engine.members import Members
from hive_lsp.core.engine.prefilter import Prefilter
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import LANGUAGES, language_of


def sensor_from(line):
    fields = yaml.safe_load(line) if line.startswith("{") else {"pattern": line}
    return Sensor(kind="ast", **{key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()})


def file_from(line, language):
    record = LANGUAGES[language]
    *heads, code = line.replace("⏎", "\n").split(" ::: ")
    path = heads.pop(0) if heads and " " not in heads[0] and language_of(heads[0]) else record.example_path
    body = (record.frame or "%s") % code if heads or not code.startswith(_WHOLE_FILES) else code
    return path, record.opening + "\n".join([*heads, body]) + "\n"


_WHOLE_FILES = ("import", "use ", "using ", "package", "namespace", "class", "func ", "fn ", "mod ", "extern", "pub ")


def lessons():
    for file in sorted(Path(__file__).with_name("cases").iterdir()):
        for block in file.read_text("utf-8").split("\n= ")[1:]:
            sensor, *cases = block.strip().split("\n")
            yield pytest.param(file.stem, sensor, cases, id=f"{file.stem}: {sensor}")


@pytest.mark.parametrize(("language", "written", "cases"), list(lessons()))
def test_a_lesson_fires_on_its_mistake_and_on_nothing_else(language, written, cases):
    sensor = sensor_from(written)
    assert find_fault(sensor._replace(language=language)) is None
    need = KINDS["ast"].required_literals(sensor)[0]
    prefilter = Prefilter([need])
    wrong = []
    for case in cases:
        path, text = file_from(case[2:], language)
        hits = find_hits(sensor, path, text)
        if len(hits) != (case[0] == "+"):
            wrong.append(f"{len(hits)} findings: {case}")
        elif hits and not (prefilter.candidates(text, path) and Members(text, path).meets(need)):
            wrong.append(f"lost by the prefilter: {case}")
    assert not wrong, "\n".join(wrong)
