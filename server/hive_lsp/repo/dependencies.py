"""Lends a checkout's git-ignored dependencies to another checkout, so that they use that one's source."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from hive_lsp.core.memory.layout import in_ai_folder, roots_above
from hive_lsp.repo.folders import link_or_copy
from hive_lsp.repo.git import Repo, git_names, ignored_among

# Caches and build output hold the lender's source, or would be written to. `.env` files hold tokens.
NOT_LENT = re.compile(
    r"__pycache__|\.[\w-]*cache|\.(vite|next|nuxt|turbo|gradle|tox|nox|hypothesis|gitignore|git|env(\..*)?)"
    r"|dist|build|_build|target|out|obj|te?mp|logs?|htmlcov|\.?coverage|.*\.(py[co]|tsbuildinfo|log)"
)
_LARGEST_COPY = 1 << 20
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_SITE_PACKAGES = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
_PATH_LISTS = ("PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV")


def lend_dependencies(repo: Repo, root: str) -> None:
    """Gives the checkout at `root` what git ignores in `repo`. Git ignores it there too. Calling again is harmless."""
    listed = git_names(repo, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for path in sorted(ignored_among(repo, [path.rstrip("/") for path in listed if not in_ai_folder(path)])):
        source, copy = Path(repo.absolute(path)), Path(root, path)
        has_place = copy.parent.is_dir() and copy.parent.resolve().is_relative_to(os.path.realpath(root))
        if not has_place or os.path.lexists(copy) or NOT_LENT.fullmatch(source.name):
            continue
        if not source.is_dir():
            _lend_entry(repo, root, source, copy)
        elif not Path(root).is_relative_to(source):
            # A real folder: git's pattern `node_modules/` does not match a link.
            (_lend_virtual_environment if (source / "pyvenv.cfg").exists() else _lend_folder)(repo, root, source, copy)
            (copy / ".gitignore").write_text("*\n")


def _lend_folder(repo: Repo, root: str, source: Path, copy: Path) -> None:
    copy.mkdir()
    for entry in source.iterdir():
        if not (entry.name.startswith(".") and NOT_LENT.fullmatch(entry.name)):
            _lend_entry(repo, root, entry, copy / entry.name)


def _lend_entry(repo: Repo, root: str, source: Path, copy: Path) -> None:
    if source.is_symlink():
        # A workspace package is a link into the repository, and has to lead into the other checkout.
        target = os.path.realpath(source)
        written = os.path.normpath(source.parent.resolve() / os.readlink(source))
        link_or_copy(_moved(repo, root, written) if repo.relative(written) is not None else target, copy)
    elif source.is_dir() and (source.name.startswith("@") or source.name == ".bin"):
        _lend_folder(repo, root, source, copy)
    elif source.is_file() and source.stat().st_size <= _LARGEST_COPY:
        shutil.copy2(source, copy)
    else:
        link_or_copy(source, copy)


def _lend_virtual_environment(repo: Repo, root: str, source: Path, copy: Path) -> None:
    """A thin environment that sees the real one's packages. Its scripts and editable installs name the new place."""
    (copy / _SCRIPTS).mkdir(parents=True)
    shutil.copy(source / "pyvenv.cfg", copy)
    for script in source.glob(f"{_SCRIPTS}/*"):
        if script.is_symlink() or not script.is_file() or script.stat().st_size > _LARGEST_COPY:
            link_or_copy(script.resolve(), copy / _SCRIPTS / script.name)
        else:
            _copy_moved(repo, root, script, copy / _SCRIPTS / script.name, {str(source.resolve()): str(copy)})
    for packages in source.glob(_SITE_PACKAGES):
        thin = copy / packages.relative_to(source)
        thin.mkdir(parents=True)
        (thin / "!lent.pth").write_bytes(os.fsencode(f"{packages}\n"))
        for pointer in _editable_pointers(packages):
            _copy_moved(repo, root, pointer, thin / pointer.name, {})


def _editable_pointers(packages: Path) -> list[Path]:
    return sorted(file for pattern in ("*.pth", "_*editable*.py") for file in packages.glob(pattern) if file.is_file())


def _copy_moved(repo: Repo, root: str, source: Path, copy: Path, also: Mapping[str, str]) -> None:
    data = source.read_bytes()
    if b"\0" not in data:
        text = _moved(repo, root, os.fsdecode(data))
        for old, new in also.items():
            text = text.replace(old + os.sep, new + os.sep)
        data = os.fsencode(text)
    copy.write_bytes(data)
    shutil.copymode(source, copy)


def _checkouts(repo: Repo) -> list[str]:
    """The places that an editable install may name: this worktree, or the main one."""
    main = [os.path.dirname(repo.common_dir)] if repo.common_dir and repo.common_dir.endswith(f"{os.sep}.git") else []
    return [repo.root, *main]


def _moved(repo: Repo, root: str, text: str) -> str:
    places = "|".join(map(re.escape, sorted({root, *_checkouts(repo)}, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.-])(?:{places})(?![^\\/'\"\r\n])", lambda _: root, text)


def environment_in(repo: Repo, root: str, base: Mapping[str, str], folder: str = "") -> dict[str, str]:
    """`base`, for a command that runs in `folder` of the checkout at `root`, which may be `repo` itself.

    The project's own tools come first on PATH, and an editable install in any Python there imports from `root`.
    """
    env = {name: value for name, value in base.items() if not name.startswith(("GIT_DIR", "GIT_WORK", "GIT_INDEX"))}
    for name in env.keys() & _PATH_LISTS:
        pairs = ((_moved(repo, root, entry), entry) for entry in env[name].split(os.pathsep))
        env[name] = os.pathsep.join(new if os.path.exists(new) else old for new, old in pairs)
    tools = [
        str(Path(root, above, name))
        for above in reversed(roots_above(folder))
        for name in (f".venv/{_SCRIPTS}", f"venv/{_SCRIPTS}", "node_modules/.bin")
    ]
    search = [*filter(os.path.isdir, tools), *env.get("PATH", os.defpath).split(os.pathsep)]
    env["PATH"] = os.pathsep.join(dict.fromkeys(search))
    sources = [new for old in _editable_sources(search, env.get("HOME")) if (new := _moved(repo, root, old)) != old]
    if sources:
        env["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, [env.get("PYTHONPATH"), *sources])))
    return env


def _editable_sources(search: list[str], home: str | None) -> Iterator[str]:
    prefixes = dict.fromkeys([*map(os.path.dirname, filter(os.path.isabs, search)), *([f"{home}/.local"] * bool(home))])
    for pointer in (p for prefix in prefixes for s in Path(prefix).glob(_SITE_PACKAGES) for p in _editable_pointers(s)):
        text = os.fsdecode(pointer.read_bytes())
        if pointer.suffix == ".pth":
            yield from filter(os.path.isabs, text.splitlines())
        else:
            for name, location in re.findall(r"'(\w+)'[:,] '([^'\n]+)'", text):
                package = location.removesuffix(f"{os.sep}__init__.py").removesuffix(".py")
                yield from [os.path.dirname(package)] if os.path.basename(package) == name else []
