"""Whatever breaks around it, the verdict stays the same or says what it could not judge, and nothing is lost."""

import ctypes
import errno
import json
import os
import resource
import shutil
import subprocess
import sys

import pytest

from hive_lsp.repo.disk import write_atomically
from support.agents import Agent, denial
from support.project import PROGRAM, places

FOUND = [("no-print", "src/b.py", 1)]
_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS, _READ_ANYTHING = 24, 1, 2


def bound_by_permissions():
    """Root, as in a container, otherwise reads and writes anything."""
    if os.getuid() == 0 and sys.platform == "linux":
        for capability in (_OVERRIDE_PERMISSIONS, _READ_ANYTHING):
            ctypes.CDLL(None).prctl(_DROP_CAPABILITY, capability, 0, 0, 0)


def disk_with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def use_every_cache(project, **options):
    assert places(project.check(**options)) == FOUND
    assert project.json("memory", "search", "floods", **options)["memories"][0]["id"] == "no-print"
    assert "floods the log" in project.run("memory", "get", "no-print", **options).stdout
    assert project.run("stats", **options).returncode == 0
    for event, told in (("start", ()), ("before", Agent(project).write_tool("src/c.py", "print(2)\n"))):
        done = project.run("hook", input=json.dumps(Agent(project).payload(event, *told)), **options)
    assert "no-print" in denial(json.loads(done.stdout))


def _as_folder(path):
    path.unlink()
    path.mkdir()


DAMAGE = {
    "scrambled": lambda path: path.write_bytes(path.read_bytes()[:120] + path.read_bytes()[120:][::-1]),
    "overwritten": lambda path: path.write_bytes(b"[1, [], 7, {}]"),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "a folder": _as_folder,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_caches_change_no_answer(guarded, damage):
    guarded.stage()
    guarded.run("check", "--hook", "pre-commit", env=os.environ | {"GIT_EXEC_PATH": guarded.git("--exec-path")})
    use_every_cache(guarded)
    files = [path for path in (guarded.root / ".git/hive-lsp").rglob("*") if path.is_file()]
    assert {".cache", ".sqlite", ".json"} <= {path.suffix for path in files}
    for path in files:
        DAMAGE[damage](path)
    use_every_cache(guarded)


def test_a_file_in_place_of_the_caches_changes_no_answer(guarded):
    guarded.write({".git/hive-lsp": "not a folder"})
    use_every_cache(guarded)
    assert "src/b.py:1 (no-print)" in Agent(guarded).send("stop")["systemMessage"]


def test_a_read_only_git_directory_changes_no_answer(guarded):
    subprocess.run(["chmod", "-R", "a-w", guarded.root / ".git"], check=True)
    use_every_cache(guarded, preexec_fn=bound_by_permissions)
    saving = guarded.run("memory", "save", "--title", "Kept", "--body", "Text", preexec_fn=bound_by_permissions)
    assert saving.returncode == 0 and not (guarded.root / ".git/hive-lsp").exists()
    subprocess.run(["chmod", "-R", "u+w", guarded.root / ".git"], check=True)


def test_a_full_disk_changes_no_answer(guarded):
    use_every_cache(guarded, preexec_fn=disk_with_room_for(0))


def test_a_full_disk_loses_no_file(guarded):
    guarded.lesson("no-print", r"print\(", fix="repr(")
    guarded.write({"src/b.py": "print(1)\n" + "# more\n" * 100})
    before = {
        path: path.read_bytes() for path in guarded.root.rglob("*") if path.is_file() and ".git" not in path.parts
    }
    for command in ("memory update no-print --body New", "memory save --title New --body Text", "check --fix"):
        done = guarded.run(*command.split(), preexec_fn=disk_with_room_for(50))
        assert done.returncode == 2 and "too large" in done.stderr, command
    after = {path: path.read_bytes() for path in guarded.root.rglob("*") if path.is_file() and ".git" not in path.parts}
    assert after == before


@pytest.mark.parametrize("room", [0, 50])
def test_a_full_disk_says_to_free_some_space(guarded, room):
    done = guarded.run("memory", "reject", "no-print", preexec_fn=disk_with_room_for(room))
    assert done.returncode == 2 and "free some space" in done.stderr


def test_a_disk_without_hard_links_takes_a_new_file_and_keeps_an_old_one(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", unsupported)
    location = tmp_path / "team/a.md"
    write_atomically(str(location), b"first", new=True)
    with pytest.raises(FileExistsError):
        write_atomically(str(location), b"second", new=True)
    assert [path.read_bytes() for path in location.parent.iterdir()] == [b"first"]


@pytest.mark.parametrize("stream", [0, 1, 2])
def test_a_closed_stream_changes_no_exit_code(guarded, stream):
    for command, code in (("check", 1), ("check --base nope", 2), ("init --no-seed", 0)):
        assert guarded.run(*command.split(), preexec_fn=lambda: os.close(stream)).returncode == code, command


def test_a_file_that_cannot_be_opened_is_a_problem_of_its_own(guarded):
    closed = ["src/closed.py", ".ai/hive-lsp.toml", ".ai/memories/team/closed.md"]
    guarded.write(dict.fromkeys(closed, "x"))
    for path in closed:
        (guarded.root / path).chmod(0)
    report = guarded.check(preexec_fn=bound_by_permissions)
    assert places(report) == FOUND
    assert {problem["path"] for problem in report["problems"] if "cannot be opened" in problem["message"]} == {*closed}


def test_twelve_writers_lose_nothing(guarded):
    saves = [["memory", "save", "--title", "The same title", "--body", f"Writer {n}."] for n in range(6)]
    topics = [["memory", "save", "--title", "One topic", "--topic", "one", "--body", f"Turn {n}."] for n in range(6)]
    quiet = {"cwd": guarded.root, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    writers = [subprocess.Popen([PROGRAM, *arguments], **quiet) for arguments in saves + topics]
    shutil.rmtree(guarded.root / ".git/hive-lsp", ignore_errors=True)
    assert [writer.wait() for writer in writers] == [0] * 12
    texts = [path.read_text() for path in (guarded.root / ".ai/memories/team").iterdir()]
    assert len(texts) == 8 and all(f"Writer {n}." in "".join(texts) for n in range(6))
    assert sum("revision_count: 5" in text for text in texts) == 1


def test_on_a_first_push_an_untracked_lesson_spares_what_is_older(project):
    def push(commit):
        return project.run(
            "check", "--hook", "pre-push", input=f"refs/heads/main {commit} refs/heads/main {'0' * 40}\n"
        )

    project.stage({"old.py": "print(1)\n"})
    long_ago = os.environ | {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    subprocess.run(["git", "commit", "-q", "-m", "old"], cwd=project.root, env=long_ago, check=True)
    project.write({".git/info/exclude": ".ai/\n"})
    os.utime(project.root / project.lesson("no-print", r"print\("), (1.6e9, 1.6e9))
    assert push(project.git("rev-parse", "HEAD")).returncode == 0
    refused = push(project.commit({"new.py": "print(2)\n"}))
    told = refused.stdout + refused.stderr
    assert refused.returncode == 1 and "new.py" in told and "old.py" not in told
