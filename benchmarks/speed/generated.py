"""Generated repositories: a monorepo, and a long history."""

import itertools
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

PACKAGES = 20
_OWNERS = 500
_HISTORY_FILES = 600
_FUNCTIONS_IN_HISTORY_FILE = 130

Commit = tuple[str, Mapping[str, str]]  # its branch, and the files that it writes


class Size(NamedTuple):
    files: int = 100_000
    memories: int = 10_000
    switched: int = 200  # files that differ between the two branches
    commits: int = 11_000
    pushed_lessons: int = 160

    def tenth(self) -> "Size":
        return Size(*(count // 10 for count in self))


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, check=True, stdout=subprocess.PIPE, text=True).stdout


def path_of(number: int) -> str:
    return f"pkg{number % PACKAGES}/part{number // 400}/file{number}.py"


def source_of(number: int, functions: int = 5) -> str:
    return "".join(
        f"def job{number}_{index}(x):\n    return api{(number + index) % _OWNERS}.call(x)\n\n"
        for index in range(functions)
    )


def make_monorepo(root: Path, size: Size) -> None:
    """Each memory is anchored to a function, and one in ten has a sensor for its package."""
    files = {path_of(number): source_of(number) for number in range(size.files)}
    step = size.files // size.memories
    for number in range(size.memories):
        front = f"anchor: {{paths: [{path_of(number * step)}], symbols: [job{number * step}_0]}}\n"
        if number % 10 == 0:
            package = f"pkg{number // 10 % PACKAGES}"
            front += f"sensor: {{pattern: 'bad{number}\\(', severity: block, paths: [{package}]}}\n"
        files |= _lesson(number, front)
    switched = range(1, size.files, size.files // size.switched)
    _import(root, [("main", files), ("other", {path_of(number): f"{source_of(number)}y = 1\n" for number in switched})])


def make_history(root: Path, size: Size) -> None:
    """Each commit edits one file. Each of the last ones also adds a block sensor, which has old findings."""

    def source(number: int) -> str:
        return source_of(number, _FUNCTIONS_IN_HISTORY_FILE)

    def commits() -> Iterator[Commit]:
        yield "main", {path_of(number): source(number) for number in range(_HISTORY_FILES)}
        for left in reversed(range(size.commits - 1)):
            edited = left % _HISTORY_FILES
            files = {path_of(edited): f"{source(edited)}revision = {left}\n"}
            if left < size.pushed_lessons:
                matcher = f"pattern: 'def job{left}_1\\('" if left % 4 else f"kind: ast, pattern: 'job{left}_1($$$)'"
                files |= _lesson(left, f"sensor: {{{matcher}, severity: block, paths: ['**/*.py']}}\n")
            yield "main", files

    _import(root, commits())


def lesson_path(number: int) -> str:
    return f".ai/memories/team/lesson{number}.md"


def _lesson(number: int, front: str) -> dict[str, str]:
    text = f"---\ntype: gotcha\nstatus: validated\n{front}---\n# Lesson {number}\n\nIt cost us a day.\n"
    return {lesson_path(number): text}


def _import(root: Path, commits: Iterable[Commit]) -> None:
    """Each commit is a child of the one before, whatever its branch. `main` is checked out."""
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True) as importer:
        assert importer.stdin
        for mark, (branch, files) in zip(itertools.count(1), commits):
            author = f"Bench <bench@example.test> {1_700_000_000 + mark} +0000"
            importer.stdin.write(f"commit refs/heads/{branch}\nmark :{mark}\ncommitter {author}\ndata 1\n.\n")
            importer.stdin.write(f"from :{mark - 1}\n" if mark > 1 else "")
            importer.stdin.writelines(f"M 644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items())
    git(root, "reset", "-q", "--hard", "main")
