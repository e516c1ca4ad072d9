"""What Windows and macOS do otherwise, each simulated on Linux. Neither real system is tried."""

import os
import sqlite3
import stat
import subprocess
from types import SimpleNamespace

import pytest

from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.repo import cache, disk, windows
from hive_lsp.repo.databases import with_database
from hive_lsp.repo.folders import remove_folder
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.scratch import scratch_checkout
from support.project import PROGRAM


def refuse(*_, **__):
    raise PermissionError(13, "Access is denied")


@pytest.mark.parametrize("git", ["cmd/git", "mingw64/bin/git"])
def test_commands_run_in_the_shell_of_git_for_windows(project, monkeypatch, git):
    project.write({f"Git/{git}": "", "Git/bin/sh.exe": ""})
    (project.root / "Git" / git).chmod(0o755)
    monkeypatch.setenv("PATH", str((project.root / "Git" / git).parent))
    assert windows.posix_shell() == str(project.root / "Git/bin/sh.exe")
    project.write({"Git/bin/sh.exe": None})
    with pytest.raises(FileNotFoundError, match="install Git for Windows"):
        windows.posix_shell()


def test_dependencies_are_copied_where_links_are_not_allowed(project, monkeypatch):
    project.commit({".gitignore": "node_modules/\n", "node_modules/left/index.js": "1"})
    monkeypatch.setattr(os, "symlink", refuse)
    with scratch_checkout(find_repo(project.root)) as root, open(f"{root}/node_modules/left/index.js") as file:
        assert file.read() == "1"


def test_a_stamp_starts_with_the_last_write_where_ctime_is_the_creation():
    status = SimpleNamespace(st_ctime_ns=1, st_mtime_ns=99, st_size=5)
    assert disk.stamp_of(SimpleNamespace(is_symlink=lambda: False, stat=lambda: status)).startswith("99:")


def test_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    answers = [refuse, refuse, os.replace]
    monkeypatch.setattr(os, "replace", lambda *paths: answers.pop(0)(*paths))
    disk.write_atomically(str(tmp_path / "a.md"), b"new")
    assert (tmp_path / "a.md").read_bytes() == b"new"


def test_a_damaged_database_is_closed_before_it_is_deleted(project, monkeypatch):
    project.write({".git/hive-lsp/counts.sqlite": "no database" * 100})
    connections, unlink = [], os.unlink

    def use(connection):
        connections.append(connection)
        return connection.execute("pragma database_list").fetchone() and connection.execute("create table t(a)")

    def unlink_if_closed(path):
        with pytest.raises(sqlite3.ProgrammingError, match="closed"):
            connections[0].execute("select 1")
        unlink(path)

    monkeypatch.setattr(os, "unlink", unlink_if_closed)
    with_database(find_repo(project.root), "counts", use)
    assert (project.root / ".git/hive-lsp/counts.sqlite").read_bytes().startswith(b"SQLite")


def test_gits_read_only_objects_are_removed(project, monkeypatch):
    project.commit({"a": "1"})
    unlink = os.unlink

    def unlink_if_writable(path, *, dir_fd=None):
        is_writable = os.lstat(path, dir_fd=dir_fd).st_mode & stat.S_IWUSR
        (unlink if is_writable else refuse)(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", unlink_if_writable)
    remove_folder(str(project.root / ".git"))
    assert not (project.root / ".git").exists()


def test_piped_text_is_utf_8_under_another_code_page(project):
    project.lesson("no-eval", "eval", message="名前 → é")
    project.write({"a.py": "eval\n"})
    code_page = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        "名前 → é".encode()
        in subprocess.run([PROGRAM, "check"], cwd=project.root, env=code_page, capture_output=True).stdout
    )


def test_a_shared_test_command_names_the_scripts_of_every_system(project):
    project.write({"api/.venv/pyvenv.cfg": "", "api/pyproject.toml": "", "api/shop.py": "def total(): pass\n"})
    project.lesson("rounding", front={"anchor": {"paths": ["api/shop.py"]}, "sensor": None})
    shown = project.run("sensors", "scaffold", "rounding").stdout
    assert ".venv/bin:" in shown and ".venv/Scripts:" in shown and "\\" not in shown


@pytest.mark.parametrize(
    ("agent", "key"), [("codex", "commandWindows"), ("copilot", "powershell"), ("gemini", "command")]
)
def test_a_hook_that_powershell_runs_has_no_double_bar(agent, key):
    _, entry = AGENTS[agent].hooks.entries[0]
    command = entry.get("hooks", [entry])[0][key]
    assert command.startswith("hive-lsp hook") and "||" not in command


def test_a_location_on_another_drive_is_shown_whole(project, monkeypatch):
    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    repo = find_repo(project.root)
    monkeypatch.setattr(os.path, "relpath", across_drives)
    assert repo.way_to("/d/git/hooks") == "/d/git/hooks"


def test_a_root_in_another_letter_case_is_the_same_folder(project, monkeypatch):
    project.write({"src/a.py": ""})
    repo = find_repo(project.root)
    # On macOS the other spelling leads to the folder without being a link that could be resolved.
    project.root.with_name("PROJECT").symlink_to(project.root)
    project.root.with_name("other").mkdir()
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)
    assert repo.relative(str(project.root.with_name("PROJECT") / "src/a.py")) == "src/a.py"
    assert repo.relative(str(project.root.with_name("other") / "src/a.py")) is None


def test_another_version_trusts_no_cache_even_if_its_files_have_the_same_times(project, monkeypatch):
    repo = find_repo(project.root)
    written = cache.Cache(repo, "rules")
    written.put("key", "value")
    written.save()
    assert cache.Cache(repo, "rules").get("key") == "value"
    monkeypatch.setattr(cache, "VERSION", "9.9.9")
    assert cache.Cache(repo, "rules").get("key") is None
