"""What is remembered between the hook calls of one agent's session. It lies under the state folder."""

import json
import os
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, Literal, NamedTuple

from hive_lsp.repo.disk import write_atomically
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree

_VERSION = 1
_KEPT_SECONDS = 14 * 24 * 3600  # git prunes a snapshot after as long


class Baseline(NamedTuple):
    """The state of the repository when the agent was last handed the work."""

    snapshot: str | None = None
    head: str | None = None
    last_move: str = ""  # the newest entry in HEAD's reflog
    taken_at: float = 0
    known: Sequence[str] = ()  # without git: the findings that were there


class Record(NamedTuple):
    baseline: Baseline
    start_commit: str | None  # command sensors come from it alone
    phase: Literal["started", "working", "stopped"] = "started"
    attempts: Mapping[str, list[str]] = {}  # by hook file, since an agent may run two of them


def has_memories(repo: Repo) -> bool:
    """Whether the repository has an `.ai/` folder, at its root or further down. Without one, hooks do nothing."""
    return os.path.isdir(repo.absolute(".ai")) or bool(repo.git_dir and WorkTree(repo).memory_stamps())


class Session:
    """The stored state of one agent's session in one repository."""

    def __init__(self, repo: Repo, session_id: str) -> None:
        self.repo = repo
        sessions = os.path.join(repo.state_dir, "sessions")
        # Old sessions are deleted, which must not happen wherever a link leads.
        if os.path.islink(sessions):
            os.unlink(sessions)
        self._folder = os.path.join(sessions, _file_name(f"{repo.root} {session_id}"))

    def load(self) -> Record | None:
        with suppress(OSError, ValueError, TypeError), open(os.path.join(self._folder, "record.json"), "rb") as file:
            version, baseline, *rest = json.load(file)
            return Record(Baseline(*baseline), *rest) if version == _VERSION else None
        return None

    def save(self, record: Record) -> None:
        write_atomically(os.path.join(self._folder, "record.json"), json.dumps([_VERSION, *record]).encode())

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock

        os.makedirs(self._folder, exist_ok=True)
        with FileLock(os.path.join(self._folder, "lock")):
            yield

    def is_news(self, key: str) -> bool:
        """True for one caller only, however many ask at once. Where nothing can be written, everything is news."""
        return self._claim("told", key)

    def is_first_to_hear(self, event: str, channel: str) -> bool:
        """True for one of the hook files that an agent runs for an event, each time that the event comes."""
        times = next(number for number in count() if self._claim("heard", f"{event} {number} {channel}"))
        return self._claim("heard", f"{event} {times}")

    def _claim(self, folder_name: str, key: str) -> bool:
        folder = os.path.join(self._folder, folder_name)
        try:
            os.makedirs(folder, exist_ok=True)
            os.close(os.open(os.path.join(folder, _file_name(key)), os.O_CREAT | os.O_EXCL | os.O_WRONLY))
        except OSError as error:
            return not isinstance(error, FileExistsError) or not os.path.isdir(folder)
        return True

    def keep_refusal(self, key: str, lesson: tuple[str, str]) -> None:
        """Notes that a lesson refused something, once for each key."""
        folder = os.path.join(self._folder, "refusals")
        with suppress(OSError):
            os.makedirs(folder, exist_ok=True)
            with open(os.path.join(folder, _file_name(key)), "x", encoding="ascii") as file:
                json.dump(lesson, file)

    def take_refusals(self) -> list[tuple[str, str]]:
        """The lesson of each refusal not taken before. Its file stays, empty, so that its key stays known."""
        lessons = []
        with suppress(OSError), self.locked(), os.scandir(os.path.join(self._folder, "refusals")) as entries:
            for entry in (entry for entry in entries if entry.is_file(follow_symlinks=False)):
                with suppress(ValueError, TypeError), open(entry.path, "r+b") as file:
                    root, memory = json.load(file)
                    file.truncate(0)
                    lessons.append((str(root), str(memory)))
        return lessons

    def has_commands(self) -> bool:
        return os.path.exists(os.path.join(self._folder, "commands.json"))

    @contextmanager
    def commands(self) -> Iterator[dict[str, Any]]:
        """What is known of the session's shell commands. Changes to it are stored."""
        location = os.path.join(self._folder, "commands.json")
        known = {}
        with self.locked():
            with suppress(OSError, ValueError), open(location, "rb") as file:
                known = json.load(file)
            yield known
            write_atomically(location, json.dumps(known).encode())

    def keep_originals(self, texts: Mapping[str, str | None]) -> None:
        """Keeps the first version of each file. None stands for a file that was not there."""
        for path, text in texts.items():
            with suppress(OSError):
                location = os.path.join(self._folder, "originals", f"{_file_name(path)}.json")
                write_atomically(location, json.dumps([path, text]).encode(), new=True)

    def originals(self) -> dict[str, str | None]:
        texts = {}
        with suppress(OSError, ValueError), os.scandir(os.path.join(self._folder, "originals")) as entries:
            for entry in (entry for entry in entries if entry.name.endswith(".json")):
                with open(entry.path, "rb") as file:
                    path, text = json.load(file)
                texts[path] = text
        return texts

    def forget_originals(self) -> None:
        from shutil import rmtree

        rmtree(os.path.join(self._folder, "originals"), ignore_errors=True)

    def forget_what_was_told(self) -> None:
        from shutil import rmtree

        rmtree(os.path.join(self._folder, "told"), ignore_errors=True)

    def remove_old_sessions(self) -> None:
        from shutil import rmtree

        with suppress(OSError), os.scandir(os.path.dirname(self._folder)) as entries:
            for entry in entries:
                if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                    rmtree(entry.path, ignore_errors=True)


def _file_name(key: str) -> str:
    # Importing hashlib would slow every write.
    data = key.encode(errors="backslashreplace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
