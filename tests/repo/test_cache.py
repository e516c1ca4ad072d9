"""The caches are really written, really used, and dropped when the program changes."""

import os
import shutil
import subprocess
import sys

from hive_lsp.repo.cache import Cache
from hive_lsp.repo.git import find_repo
from support.project import SOURCE_ROOT

_ASK = """
from hive_lsp.repo.cache import Cache
from hive_lsp.repo.git import find_repo
cache = Cache(find_repo("."), "sample")
print(cache.get("key"))
cache.put("key", "kept")
cache.save()
"""


def caches(project):
    return {file.name: file.stat().st_ino for file in (project.root / ".git/hive-lsp").glob("*.cache")}


def test_a_second_check_reads_what_the_first_wrote(project):
    project.lesson("no-eval", r"eval\(")
    project.commit()
    project.stage({"a.py": "eval(x)\n"})
    first = project.check("--staged")
    written = caches(project)
    assert len(written) >= 2
    # A cache that missed would be written again, as a new file.
    assert project.check("--staged") == first and caches(project) == written


def test_a_value_comes_back(project):
    cache = Cache(find_repo(project.root), "sample")
    cache.put("key", [1, "two"])
    cache.save()
    assert Cache(find_repo(project.root), "sample").get("key") == [1, "two"]


def test_a_change_to_any_source_file_drops_the_caches(project, tmp_path):
    package = shutil.copytree(SOURCE_ROOT / "server/hive_lsp", tmp_path / "site/hive_lsp")

    def ask():
        environment = {**os.environ, "PYTHONPATH": str(package.parent)}
        return subprocess.check_output([sys.executable, "-c", _ASK], cwd=project.root, env=environment, text=True)

    assert [ask(), ask()] == ["None\n", "kept\n"]
    (package / "core" / "new_module.py").touch()
    assert [ask(), ask()] == ["None\n", "kept\n"]
    os.utime(next(package.rglob("*.scm")), ns=(1, 1))
    assert ask() == "None\n"
