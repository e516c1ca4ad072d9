"""What `init` is going to do. Steps only add to a plan, so a dry run and a second run need no code of their own."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from hive_lsp.errors import UserError
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo
from hive_lsp.repo.originals import empty_original, note_original

# In the git directory. It holds the program's path, for the git clients whose PATH lacks it.
PROGRAM_FILE = "hive-lsp.path"


def is_set_up(repo: Repo) -> bool:
    """Whether `init` has been run in this clone. No file that a repository holds can make it seem so."""
    return bool(repo.common_dir and os.path.isfile(os.path.join(repo.common_dir, PROGRAM_FILE)))


class Options(NamedTuple):
    ci: str | None = None  # github or gitlab
    remember: bool = False  # with github: also the workflow for `/hive remember`
    agents: tuple[str, ...] = ()
    hooks: bool = True
    seed: bool = True
    yes: bool = False
    dry_run: bool = False
    uninstall: bool = False
    user: bool = False  # the plan is for the user's own settings, wherever they lie, and its root is the home
    ask: Callable[[str], bool] | None = None  # puts a yes-or-no question; None where nobody can answer


Verb = Literal["create", "update", "remove", "move"]


class Action(NamedTuple):
    verb: Verb
    path: str  # from the repository's root
    why: str
    do: Callable[[], object]


class Plan:
    """Paths are relative to the repository's root, or absolute."""

    def __init__(self, repo: Repo, options: Options = Options()) -> None:  # noqa: B008
        self.repo = repo
        self.options = options
        self.actions: list[Action] = []
        self.notes: list[str] = []  # what the user should know or do next
        self.problems: list[str] = []  # what was asked for and cannot be done, with what to do by hand
        self._texts: dict[str, str | None] = {}

    def read(self, path: str) -> str | None:
        """The file as it will be once the earlier steps are done. None if there is none."""
        location = self.location(path)
        if location not in self._texts:
            try:
                with open(location, "rb") as file:
                    return file.read().decode(errors="surrogateescape")
            except (FileNotFoundError, NotADirectoryError):
                return None
        return self._texts[location]

    def write(self, path: str, text: str | None, why: str, *, executable: bool = False) -> None:
        """None removes the file, and the folders that this empties. Writing what is already there plans nothing."""
        location, old = self.location(path), self.read(path)
        if text is None and old and self.options.uninstall:
            text = empty_original(self.repo, self.shown(path), old)
        if text != old:
            self._texts[location] = text
            verb: Verb = "remove" if text is None else "create" if old is None else "update"

            def do() -> None:
                note_original(self.repo, self.shown(path), None if self.options.uninstall else old)
                _put(location, text, executable)

            self.add(verb, path, why, do)

    def move(self, path: str, to: str, why: str) -> None:
        """Renames a file, or a link itself, over whatever is at `to`."""
        source, target = (os.path.join(self.location(os.path.dirname(p)), os.path.basename(p)) for p in (path, to))
        self._texts[source] = None
        self.add("move", path, why, lambda: _move(source, target))

    def add(self, verb: Verb, path: str, why: str, do: Callable[[], object]) -> None:
        """For what is more than a file's text, such as saving a memory."""
        self.actions.append(Action(verb, self.shown(path), why, do))

    def confirm(self, question: str) -> bool:
        """Yes under `-y`, and no where nobody can answer."""
        return self.options.yes or bool(self.options.ask and self.options.ask(question))

    def shown(self, path: str) -> str:
        if self.options.user:
            home = os.path.join(self.repo.root, "")
            return f"~/{path.removeprefix(home)}" if path.startswith(home) else path
        return self.repo.way_to(os.path.join(self.repo.root, path))

    def is_inside(self, path: str) -> bool:
        """In the work tree or the git directory, once links are followed."""
        if self.options.user:
            return True
        real = os.path.join(os.path.realpath(os.path.join(self.repo.root, path)), "")
        return any(real.startswith(os.path.join(top, "")) for top in (self.repo.root, self.repo.common_dir) if top)

    def location(self, path: str) -> str:
        location = os.path.normpath(os.path.join(self.repo.root, path))
        if location in self._texts:
            return location
        if not self.is_inside(path):
            raise UserError(f"{self.shown(path)} leads outside the repository, so nothing was written")
        real = os.path.realpath(location)
        in_work_tree = location.startswith(os.path.join(self.repo.root, ""))
        if in_work_tree and disk.in_git_directory(self.repo, real) and not disk.in_git_directory(self.repo, location):
            raise UserError(f"{self.shown(path)} is a link into .git, so nothing was written")
        return real

    def carry_out(self) -> None:
        for action in self.actions:
            action.do()


class Step(NamedTuple):
    """`uninstall` runs whatever the options: it finds what `install` added by looking at the files."""

    install: Callable[[Plan], None]
    uninstall: Callable[[Plan], None] | None = None


def _put(location: str, text: str | None, executable: bool) -> None:
    if text is None:
        os.unlink(location)
        _prune(location)
        return
    disk.write_atomically(location, text.encode(errors="surrogateescape"))
    if executable:
        os.chmod(location, os.stat(location).st_mode | 0o111)


def _move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    link = os.readlink(source) if os.path.islink(source) else None
    os.replace(source, target)
    if link and not os.path.isabs(link) and os.path.dirname(source) != os.path.dirname(target):
        os.unlink(target)
        os.symlink(os.path.relpath(os.path.join(os.path.dirname(source), link), os.path.dirname(target)), target)
    _prune(source)


def _prune(location: str) -> None:
    folder = os.path.dirname(location)
    with suppress(OSError):
        # Other tools expect git's own folder for hooks, and a folder without git may hold nothing else.
        while os.path.basename(folder) != "hooks" or not os.path.dirname(folder).endswith(".git"):
            if os.path.realpath(folder) in (os.getcwd(), os.path.realpath(os.path.expanduser("~"))):
                return
            os.rmdir(folder)
            folder = os.path.dirname(folder)
