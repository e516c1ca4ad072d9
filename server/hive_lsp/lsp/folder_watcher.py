"""Watches folders with the operating system's notifications."""

import logging
import threading
from collections.abc import Callable, Collection

_log = logging.getLogger(__name__)
_QUIET_MS = 60  # events are handed over once they pause for this long
_LONGEST_WAIT_MS = 1000
_MODIFIED = 2

# Called in the watcher's thread with the places that changed, or with None if events were lost.
Listener = Callable[[Collection[str] | None], None]


class FolderWatcher:
    """One set of folders at a time. Call it from one thread at a time."""

    def __init__(self, listener: Listener, *, deep: bool) -> None:
        self.is_complete = True  # false where the system refused to watch some folder
        self._listener, self._deep = listener, deep
        self._folders: frozenset[str] = frozenset()
        self._stop = threading.Event()
        self._is_broken = False

    def watch(self, folders: frozenset[str]) -> None:
        """Once it returns, no change in these folders is missed."""
        if folders == self._folders and not self._is_broken:
            return
        earlier, self._stop = self._stop, threading.Event()
        self._folders, self._is_broken = folders, False
        if folders:
            self._start(folders, self._stop)
        # Only now, so that no moment goes unwatched. What the earlier watch has gathered is handed over first.
        ending = threading.Timer(_LONGEST_WAIT_MS / 1000, earlier.set)
        ending.daemon = True
        ending.start()

    def _start(self, folders: frozenset[str], stop: threading.Event) -> None:
        # The documented backend: unlike `watchfiles.watch`, it is watching as soon as it is made.
        from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

        def hand_over(notifications: RustNotify) -> None:
            with notifications:
                try:
                    while isinstance(events := notifications.watch(_LONGEST_WAIT_MS, _QUIET_MS, 0, stop), set):
                        # A folder that is removed takes its watch along, even if it comes back.
                        if any(kind != _MODIFIED and location in folders for kind, location in events):
                            self._is_broken = True
                        self._listener({location for _, location in events})
                except (OSError, WatchfilesRustInternalError):  # such as a file name that is not Unicode
                    self._is_broken = True
                    self._listener(None)

        self.is_complete = True
        for skips_failures in (False, True):
            try:
                notifications = RustNotify(sorted(folders), False, False, 0, self._deep, skips_failures)
            except (OSError, UnicodeError, WatchfilesRustInternalError) as error:
                _log.warning("some changes on disk will be noticed only at the next save: %s", error)
                self.is_complete = False
            else:
                threading.Thread(target=hand_over, args=(notifications,), daemon=True).start()
                return
