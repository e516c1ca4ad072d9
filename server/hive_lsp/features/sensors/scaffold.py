"""Writes a pending test for a lesson, in each package that owns its anchor, and says how to arm it."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.scope import is_scanned, scope_of
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.writer import slugify
from hive_lsp.core.syntax.definitions import Definition, definitions, resolve
from hive_lsp.core.syntax.file_kinds import is_test_file
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.lookup import find_memory
from hive_lsp.features.sensors.packages import (
    Package,
    is_written_for,
    node_runner_of,
    owner_of,
    path_assignment,
    python_of,
    text_of,
)
from hive_lsp.features.sensors.scaffold_text import FRAMEWORKS, STYLES, ScaffoldFacts, scaffold_text
from hive_lsp.repo import comparisons, disk
from hive_lsp.repo.git import Repo, commit_id, commit_named
from hive_lsp.repo.trees import WorkTree

_ALIASES = {"gotest": "go", "go-test": "go", "golang": "go", "python": "pytest", "py": "pytest"}
_BEFORE_THE_FIX = "COMMIT_BEFORE_THE_FIX"
_MOST_SYMBOLS = 8
_MOST_PACKAGES = 5


class Request(NamedTuple):
    framework: str | None = None  # detected for each package when left out
    style: str = "example"
    reference: str | None = None  # for the differential style: what to import the other implementation from
    red_ref: str | None = None  # a commit from before the fix; without it, the fix is the uncommitted change
    out: str | None = None  # from the repository's root


class PendingTest(NamedTuple):
    path: str
    framework: str
    text: str
    command: str  # runs it, from the folder that holds the lesson's `.ai/`


class Scaffold(NamedTuple):
    memory: Memory
    tests: list[PendingTest]
    symbols: list[str]  # those that the fix touched, or else the anchor's
    arm: str  # the command that makes it the lesson's sensor

    def to_json(self) -> dict[str, Any]:
        tests = [test._asdict() for test in self.tests]
        return {"memory": self.memory.id, "tests": tests, "symbols": self.symbols, "arm": self.arm}


class _Subject(NamedTuple):
    path: str
    symbol: str | None = None


def scaffold(repo: Repo, name: str, request: Request) -> Scaffold:
    """Plans the files. `write_scaffold` writes them."""
    request = _checked(request)
    memory = find_memory(repo, name)
    scope = scope_of(memory.root, memory.anchor.paths or (memory.sensor.paths if memory.sensor else ()))
    files = [path for path in WorkTree(repo).files() if scope.covers(path) and is_scanned(path)]
    files = [path for path in files if not is_test_file(path)] or files
    before = commit_named(repo, request.red_ref) if request.red_ref else commit_id(repo, "HEAD")
    fixed = list(_fixed(repo, before, files)) if before else []
    subjects = fixed or list(_anchored(repo, memory, files))
    packages = _packages(repo, memory, subjects, request.framework)
    symbols = list(dict.fromkeys(subject.symbol for subject in subjects if subject.symbol))[:_MOST_SYMBOLS]
    about = f"{'The fix touched' if fixed else 'It is about'}: {', '.join(symbols)}." if symbols else ""
    chosen = list(packages.items())[: 1 if request.out else _MOST_PACKAGES]
    tests = [_pending_test(repo, memory, request, package, subject, about) for package, subject in chosen]
    command = tests[0].command if len(tests) == 1 else " && ".join(f"({test.command})" for test in tests)
    red = before[:12] if before and (fixed or request.red_ref) else _BEFORE_THE_FIX
    arm = ["hive-lsp", "sensors", "propose", memory.id, "--kind", "test", "--command", command]
    return Scaffold(memory, tests, symbols, shlex.join([*arm, "--red-ref", red, "--severity", "block"]))


def write_scaffold(repo: Repo, planned: Scaffold, *, force: bool = False) -> None:
    for test in planned.tests:
        if os.path.lexists(disk.writable_location(repo, test.path)) and not force:
            raise UserError(f"{test.path} exists already; name another file with --out, or replace it with --force")
    for test in planned.tests:
        disk.write_text(repo, test.path, test.text, new=not force)


def _checked(request: Request) -> Request:
    framework = request.framework and _ALIASES.get(request.framework.lower(), request.framework.lower())
    for key, value, allowed in (("framework", framework, FRAMEWORKS), ("style", request.style, STYLES)):
        if value and value not in allowed:
            raise UserError(f"`{key}` must be one of {', '.join(allowed)}, not `{value}`")
    if (request.style == "differential") != bool(request.reference):
        raise UserError("--style differential and --reference, the implementation to compare with, go together")
    return request._replace(framework=framework)


def _fixed(repo: Repo, before: str, files: Sequence[str]) -> Iterator[_Subject]:
    """The innermost definitions that differ. Those that existed before come first: only they can fail there."""
    diff = comparisons.load_change(comparisons.since_tree(repo, before)).change.diffs[0]
    found: list[tuple[int, _Subject]] = []
    for path in sorted(diff.after.keys() & set(files)):
        old = _definition_texts(path, diff.before.get(diff.predecessor(path) or "", ""))
        changed = [name for name, text in _definition_texts(path, diff.after[path]).items() if old.get(name) != text]
        innermost = [name for name in changed if not any(other.startswith(f"{name}.") for other in changed)]
        found += [(name not in old, _Subject(path, name)) for name in innermost] or [(2, _Subject(path))]
    return (subject for _, subject in sorted(found, key=lambda pair: pair[0]))


def _definition_texts(path: str, text: str) -> dict[str, list[str]]:
    lines = text.split("\n")

    def words(found: Definition) -> list[str]:
        return " ".join(lines[found.span.line - 1 : found.span.end_line]).split()

    return {found.qualified_name: words(found) for found in definitions(path, text) if found.kind != "field"}


def _anchored(repo: Repo, memory: Memory, files: Sequence[str]) -> Iterator[_Subject]:
    for symbol in memory.anchor.symbols:
        texts = ((path, text_of(repo, path)) for path in files)
        word = re.split(r"\W+", symbol.strip("()"))[-1]
        holders = (path for path, text in texts if word in text and resolve(path, text, symbol))
        yield _Subject(next(holders, files[0] if files else memory.root), symbol)
    if memory.anchor.paths:
        yield from map(_Subject, files)


def _packages(repo: Repo, memory: Memory, subjects: list[_Subject], framework: str | None) -> dict[Package, _Subject]:
    """Each package, with the first subject in it."""
    packages: dict[Package, _Subject] = {}
    alike = {(posixpath.dirname(s.path), posixpath.splitext(s.path)[1]): s for s in reversed(subjects)}
    for subject in sorted(alike.values(), key=subjects.index):
        if (package := owner_of(repo, subject.path, framework)) and is_written_for(package, subject.path):
            packages.setdefault(package, subject)
    if packages:
        return packages
    folder = posixpath.join(posixpath.dirname(subjects[0].path), "") if subjects else memory.root
    if not (package := owner_of(repo, folder, framework)):
        raise UserError(f"no test framework was found for {memory.id}; name one: --framework {'|'.join(FRAMEWORKS)}")
    return {package: _Subject(f"{folder}module", subjects[0].symbol if subjects else None)}


def _pending_test(
    repo: Repo, memory: Memory, request: Request, package: Package, subject: _Subject, about: str
) -> PendingTest:
    words = re.findall(r"[a-z0-9]+", slugify(memory.slug)) or ["lesson", memory.id.encode().hex()[-8:]]
    path = request.out or _test_path(repo, package, subject, words)
    why, instead = (prose.shorten(part(memory.body), 400) for part in (prose.reason_of, prose.instead_of))
    # The lesson's words stay off the first two lines, where Python takes "encoding: x" for a declaration.
    notes = [
        "This test must fail on the code from before the fix, and pass now.",
        f"Lesson {memory.id}: {memory.title}",
    ]
    notes += [why and f"Why: {why}", instead and f"Instead: {instead}", about]
    template = ScaffoldFacts(
        package.framework, request.style, memory.title, tuple(filter(None, notes)), subject.symbol or "SUBJECT", ""
    )._replace(reference=request.reference or "")
    below = posixpath.relpath(f"/{path}", f"/{package.folder}")
    if package.framework == "pytest":
        module = _python_module(repo, package, subject.path)
        template = template._replace(name=f"test_{'_'.join(words)}", module=module)
        command = [python_of(repo, package), "-m", "pytest", "-q", below]
    elif package.framework == "go":
        name = f"Test{''.join(map(str.capitalize, words))}"
        template = template._replace(name=name, module=_go_package(repo, posixpath.dirname(path)))
        command = ["go", "test", "-v", "-run", f"^{name}$", f"./{posixpath.dirname(below)}"]
    else:
        template = _for_node(repo, template, package, subject.path, path)
        command = [
            *node_runner_of(repo, package),
            "run" if package.framework == "vitest" else "--runTestsByPath",
            below,
        ]
    move = posixpath.relpath(f"/{package.folder}", f"/{memory.root}")
    path_first = path_assignment(repo, package, memory.root) if package.framework == "pytest" else ""
    run = ("" if move == "." else f"cd {shlex.quote(move)} && ") + path_first + shlex.join(command)
    return PendingTest(path, package.framework, scaffold_text(template), run)


def _test_path(repo: Repo, package: Package, subject: _Subject, words: list[str]) -> str:
    beside = posixpath.join(posixpath.dirname(subject.path), "")
    if package.framework == "go":
        # A last word such as `windows` would make it a file for that system alone.
        return f"{beside}{'_'.join(words)}_lesson_test.go"
    folders = (f"{package.folder}{name}/" for name in ("tests", "test", "__tests__"))
    folder = next((folder for folder in folders if os.path.isdir(repo.absolute(folder))), None)
    if package.framework == "pytest":
        return f"{folder or package.folder + 'tests/'}test_{'_'.join(words)}.py"
    return f"{folder or beside}{'-'.join(words)}.test.{'ts' if re.search(r'[.][cm]?tsx?$', subject.path) else 'js'}"


def _python_module(repo: Repo, package: Package, path: str) -> str:
    parts = posixpath.splitext(path[len(package.folder) :])[0].removesuffix("/__init__").split("/")
    is_source_folder = parts[0] == "src" and not os.path.exists(repo.absolute(f"{package.folder}src/__init__.py"))
    installed = is_source_folder and os.path.exists(repo.absolute(f"{package.folder}pyproject.toml")) and parts[2:]
    return ".".join(parts[1:] if installed else parts)


def _go_package(repo: Repo, folder: str) -> str:
    names = sorted(os.listdir(repo.absolute(folder))) if os.path.isdir(repo.absolute(folder)) else []
    sources = (text_of(repo, posixpath.join(folder, name)) for name in names if re.search(r"(?<!_test)\.go$", name))
    found = (re.search(r"(?m)^package (\w+)", text) for text in sources if "//go:build ignore" not in text)
    return next((match[1] for match in found if match), re.sub(r"\W", "", posixpath.basename(folder)) or "main")


def _for_node(repo: Repo, template: ScaffoldFacts, package: Package, subject: str, path: str) -> ScaffoldFacts:
    module = posixpath.relpath(f"/{subject}", f"/{posixpath.dirname(path)}")
    module = re.sub(r"\.tsx?$", "", module if module.startswith("..") else f"./{module}")
    is_module = re.search(r'"type"\s*:\s*"module"', text_of(repo, f"{package.folder}package.json"))
    exports = re.search(r"(?m)^(?:import|export)\s", text_of(repo, subject))
    commonjs = package.framework == "jest" and path.endswith(".js") and not is_module and not exports
    return template._replace(module=module, commonjs=commonjs, imports_runner=not commonjs)
