import subprocess
import sys

import pytest

from hive_lsp import load_memories
from hive_lsp.core.engine.scope import witnesses
from hive_lsp.features.importers.formats import pack
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.stacks import stacks_in
from hive_lsp.features.importers.importing import pack_lessons
from support.project import SOURCE_ROOT, places


def test_every_shipped_file_loads():
    loaded = [memory for lessons in pack_lessons().values() for memory in lessons]
    assert len(loaded) == len(list((SOURCE_ROOT / "server/hive_lsp/pack").glob("*/*"))) >= 30
    assert all(memory.sensor.examples_bad and memory.sensor.examples_good for memory in loaded)


def test_each_lesson_judges_its_examples_in_every_kind_of_file_it_covers(project, imported):
    project.commit()
    result = imported("pack", ",".join(pack.STACKS))
    assert result["remarks"] == []
    examples, expected = {}, set()
    for memory in load_memories(project.root)[0]:
        sensor = memory.sensor
        names = {path.replace("\0\0/", "").replace("\0\0", "a") for glob in sensor.paths for path in witnesses(glob)}
        for side, texts in (("bad", sensor.examples_bad), ("good", sensor.examples_good)):
            for number, text in enumerate(texts):
                written = {f"{memory.id}/{side}{number}/{name}": f"{text}\n" for name in names}
                examples |= written
                expected |= set(written) if side == "bad" else set()
    project.write(examples)
    report = project.check()
    assert {path for name, path, _ in places(report) if path.startswith(f"{name}/")} == expected
    assert (report["problems"], report["blocked"]) == ([], False)


def test_the_python_traps_are_not_among_ruffs_defaults(project):
    sensors = [memory.sensor for stack in pack.DETECTED for memory in pack_lessons()[stack]]
    bad = [text for sensor in sensors if sensor.paths[0].endswith(".py") for text in sensor.examples_bad]
    project.write({f"example{number}.py": f"{text}\n" for number, text in enumerate(bad)})
    # An example is a fragment, so its names are undefined and its `return` stands alone. The rest are other matters.
    ignored = "F821,F706,F401,I001,UP031,DTZ003"
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--ignore", ignored]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert bad and done.returncode == 0, done.stdout


DJANGO = {"shop/models.py": "from django.db import models\n"}


@pytest.mark.parametrize(
    ("files", "stacks"),
    [
        ({"requirements/base.txt": "Django==5.0\n", **DJANGO}, {"django": [""]}),
        (DJANGO, {"django": [""]}),
        ({"setup.py": "setup(\n  install_requires=['Django>=5'],\n)", **DJANGO}, {"django": [""]}),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nflask = "^3"\n', "a.py": "import flask"}, {"flask": [""]}),
        (
            {
                "api/pyproject.toml": '[project]\ndependencies = ["fastapi[all]>=1", "SQLModel"]',
                "api/main.py": "import fastapi\nfrom sqlmodel import Field\n",
            },
            {"fastapi": ["api/"], "sqlalchemy": ["api/"]},
        ),
        (
            {"web/package.json": '{"dependencies": {"next": "15"}}', "web/a.tsx": "import L from 'next/link'"},
            {"react": ["web/"], "nextjs": ["web/"]},
        ),
        ({"deploy/Dockerfile": "from alpine\n"}, {"docker": [""]}),
        # Required, but only tests and examples import it.
        ({"requirements.txt": "django\n", "tests/a.py": "import django", "examples/a.py": "import django"}, {}),
        # Imported, but only for an optional extra.
        ({"pyproject.toml": '[project.optional-dependencies]\nweb = ["django"]', **DJANGO}, {}),
        ({"setup.py": "setup(\n  install_requires=['a'],\n  extras_require={'w': ['django']},\n)", **DJANGO}, {}),
        ({"setup.cfg": "[options]\ninstall_requires =\n  a\n[options.extras_require]\nw =\n  django", **DJANGO}, {}),
        ({"pyproject.toml": '[tool.poetry.dependencies]\ndjango = {version = "5", optional = true}', **DJANGO}, {}),
        ({"requirements-dev.txt": "django\n", "requirements.txt": "# django is gone\ndjango-stubs\n", **DJANGO}, {}),
        (
            {
                "package.json": '{"peerDependencies": {"react": "*"}, "devDependencies": {"react": "19"},'
                ' "peerDependenciesMeta": {"react": {"optional": true}}}',
                "src/react.js": "import React from 'react'",
            },
            {},
        ),
    ],
)
def test_a_stack_is_one_that_is_required_and_imported(files, stacks):
    assert stacks_in(Codebase(files, lambda paths: {path: files[path] for path in paths})) == stacks


def test_only_the_stacks_in_use_and_only_where_they_are(project, imported, refused):
    project.commit({"api/go.mod": "\ufeffmodule shop\r\n"})
    result = imported("pack")
    assert {memory["tags"][0] for memory in result["memories"]} == {"go"}
    assert {path for memory in load_memories(project.root)[0] for path in memory.sensor.paths} == {"api/**/*.go"}
    assert imported("pack", "Go")["memories"] == []
    assert "did you mean `django`" in refused("pack", "djang")
