"""Finds a project's lint, build and test commands in the files of one commit."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress

from hive_lsp.core.memory.span import decode
from hive_lsp.core.syntax.file_kinds import is_collected_by_pytest
from hive_lsp.repo.trees import Tree

_PYTHON_PROJECT = {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini"}
_NPM_PLACEHOLDER = "no test specified"


def detect_gates(tree: Tree, folder: str, search_path: str) -> list[tuple[str, str]]:
    """Each gate's name and command. A project with several stacks gets the gates of each."""
    files = {path.removeprefix(folder) for path in tree.files() if path.startswith(folder)}
    manifests = tree.read([folder + name for name in ("pyproject.toml", "setup.cfg", "tox.ini", "package.json")])
    texts = {path.removeprefix(folder): decode(data) for path, data in manifests.items()}
    gates = [*_python(files, texts, search_path), *_node(texts.get("package.json", ""))]
    if "go.mod" in files:
        gates += [("lint", "go vet ./..."), ("build", "go build ./..."), ("test", "go test ./...")]
    if "Cargo.toml" in files:
        gates += [("lint", "cargo clippy --all-targets")] if shutil.which("cargo-clippy", path=search_path) else []
        gates += [("build", "cargo build"), ("test", "cargo test")]
    return gates


def _python(files: set[str], texts: dict[str, str], search_path: str) -> Iterator[tuple[str, str]]:
    if files & {"ruff.toml", ".ruff.toml"} or "[tool.ruff" in texts.get("pyproject.toml", ""):
        yield "lint", "ruff check"
    elif ".flake8" in files or any("[flake8]" in text for text in texts.values()):
        yield "lint", "flake8"
    tests = [path for path in files if is_collected_by_pytest(path)]
    # Without a manifest, a test file deep down belongs to some tool, not to the project.
    if any(files & _PYTHON_PROJECT or path.count("/") <= 1 for path in tests):
        python, pytest = (shutil.which(name, path=search_path) for name in ("python", "pytest"))
        # Only `python -m` imports a project that is not installed.
        together = python and pytest and os.path.dirname(python) == os.path.dirname(pytest)
        yield "test", "python -m pytest -q" if together else "pytest -q"


def _node(manifest: str) -> Iterator[tuple[str, str]]:
    """The scripts' own text: `npm test` would run whatever the agent has since put there."""
    scripts: dict[str, str] = {}
    with suppress(ValueError, RecursionError, KeyError, TypeError, AttributeError):
        scripts = {name: text for name, text in json.loads(manifest)["scripts"].items() if isinstance(text, str)}
    for name in ("lint", "build", "test"):
        if scripts.get(name, "").strip() and _NPM_PLACEHOLDER not in scripts[name]:
            parts = [scripts[part] for part in (f"pre{name}", name, f"post{name}") if scripts.get(part)]
            yield name, parts[0] if len(parts) == 1 else " && ".join(f"({part})" for part in parts)
