"""Finds the paths and symbols that a text mentions and that the repository has."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote

from hive_lsp.core.engine.scope import is_glob, is_scanned, matches
from hive_lsp.core.memory.fences import without_fences
from hive_lsp.core.memory.model import Anchor
from hive_lsp.core.syntax.definitions import WORD, resolve
from hive_lsp.core.syntax.file_kinds import is_generated, is_picture, is_prose_file, is_test_file, is_vendored
from hive_lsp.core.syntax.languages import language_of

MOST_ANCHORS = 20
_NOT_SOURCE = (None, "json", "yaml", "markdown", "html", "css")
_DECLARED = re.compile(
    r"\b(?:class|interface|enum|record|struct|trait|type|object|module|def|fn|fun|func|function|const|let|var)"
    r" +(?:\([^()\n]*\) *|self\.)?(\w+)|^([A-Z][A-Z0-9_]+) *[:=]|^\w[\w *]*[ *](\w+)\(",
    re.MULTILINE,
)
_SYMBOL = re.compile(r"@?([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(.*\))?;?")
_SEVERAL_WORDS = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z]")
_MENTION = re.compile(r"`([^`\n]{2,200})`|\]\(<?([^()\s<>]{2,400})|([^\s`()\[\]<>\"',;*|]{3,400}(?:\(\))?)")


def is_foreign(path: str) -> bool:
    return is_vendored(path) or is_generated(path)


def is_own_source(path: str) -> bool:
    return language_of(path) not in _NOT_SOURCE and is_scanned(path) and not is_foreign(path)


def few_paths(paths: Iterable[str]) -> tuple[str, ...]:
    """The files or, where they are too many to read, their folders."""
    kept = sorted(set(paths))
    depth = max((path.count("/") for path in kept), default=0)
    while len(kept) > MOST_ANCHORS and depth:
        kept = sorted({"/".join(path.split("/")[:depth]) for path in kept})
        depth -= 1
    return tuple(path for path in kept if not any(path.startswith(f"{other}/") for other in kept))


class Codebase:
    def __init__(self, files: Collection[str], read: Callable[[Collection[str]], Mapping[str, str]]) -> None:
        self.files = frozenset(files)
        self.read = read

    def text_of(self, path: str) -> str:
        return self.read([path]).get(path, "")

    def has(self, entry: str) -> bool:
        """Whether a file, a folder or a glob names anything."""
        return entry in self.files or entry in self._folders or (is_glob(entry) and self._matches_a_file(entry))

    def _matches_a_file(self, glob: str) -> bool:
        return glob.count("*") <= 6 and any(matches(glob, path) for path in self.files)

    @cached_property
    def _folders(self) -> set[str]:
        return {path[: slash.start()] for path in self.files for slash in re.finditer("/", path)}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        named = defaultdict(list)
        for path in (*self.files, *self._folders):
            named[_composed(posixpath.basename(path))].append(path)
        return named

    @cached_property
    def own_sources(self) -> Mapping[str, str]:
        """The text of each program file that the team wrote."""
        return self.read([path for path in self.files if is_own_source(path)])

    @cached_property
    def _declaring(self) -> dict[str, set[str]]:
        """A cheap guess at which files define a name, so that only those are parsed."""
        files = defaultdict(set)
        for path, text in self.own_sources.items():
            for declared in _DECLARED.finditer(text):
                files[declared[declared.lastindex or 0]].add(path)
        return files

    def ending_in(self, tail: str) -> str | None:
        """The file or folder with this path, or the only one whose path ends so."""
        tail = _composed(tail)
        found = [p for p in self._by_name.get(posixpath.basename(tail), ()) if f"/{_composed(p)}".endswith(f"/{tail}")]
        found = [path for path in found if _composed(path) == tail] or found
        return found[0] if len(found) == 1 else None

    def file_behind(self, location: str) -> str | None:
        """The file that a path on another machine, such as a CI runner, stands for."""
        parts = posixpath.normpath(location.replace("\\", "/")).split("/")
        if "node_modules" in parts or "site-packages" in parts:
            return None
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        spellings = (form for tail in tails for form in (tail, _composed(tail), unicodedata.normalize("NFD", tail)))
        return next((tail for tail in spellings if tail in self.files), None) or self.ending_in("/".join(parts))

    def definition_of(self, symbol: str) -> tuple[str, str] | None:
        """The file and the qualified name, if only one file defines it. A member that is gone leaves its class."""
        names = re.split(r"\.|::|#", symbol)
        files = {path for name in names[-2:] for path in self._declaring.get(name, ())}
        texts = self.read(sorted(files)) if len(files) <= 3 * MOST_ANCHORS else {}
        found = {
            (path, definition.qualified_name)
            for path, text in texts.items()
            for definition in resolve(path, text, symbol)
            if definition.kind not in (WORD, "namespace")
            if _SEVERAL_WORDS.search(symbol) or len(names) > 1 or definition.qualified_name == symbol
        }
        found = {(path, name) for path, name in found if not is_test_file(path) or "test" in symbol.lower()}
        if not found and len(names) > 1 and names[-2][0].isupper():
            return self.definition_of(".".join(names[:-1]))
        return found.pop() if len(found) == 1 else None

    def anchor_of(self, text: str, folder: str = "") -> Anchor:
        """`folder` is where the text's own file lies, for its relative links."""
        paths: dict[str, None] = {}
        symbols: dict[str, None] = {}
        for mention, is_code in dict.fromkeys(_mentions(text)):
            if len(paths) >= MOST_ANCHORS:
                break
            if path := self._path(mention, folder, is_code):
                paths[path] = None
            elif (symbol := _symbol(mention, is_code)) and (found := self.definition_of(symbol)):
                paths[found[0]] = symbols[found[1]] = None
        return Anchor(tuple(paths), tuple(symbols))

    def _path(self, mention: str, folder: str, is_code: bool) -> str | None:
        hosted = re.match(r"https?://.*?/(?:blob|tree)/[^/]+/(.+)", mention)
        typed = re.sub(r"#.*|:\d+$", "", unquote(hosted[1] if hosted else mention)).replace("\\", "/")
        if is_prose_file(typed) or is_picture(typed) or not re.search(r"[^\W\d]", typed):
            return None
        # A bare word such as `app` is a word, even where a folder has that name.
        if "/" not in typed and "." not in typed[1:]:
            return typed if is_code and typed in self.files else None
        if is_glob(typed):
            return typed if is_code and "/" in typed and self.has(typed) else None
        bare = posixpath.normpath(typed).strip("/")
        nearby = posixpath.normpath(posixpath.join(folder, typed))
        found = next((path for path in (nearby, bare) if self.has(path)), None)
        # Another repository's link, or a URL's path, may end like one of our files.
        if hosted or typed.startswith("/"):
            return found if found and "/" in found else None
        found = found or (self.ending_in(bare) if "/" in bare or "." in bare else None)
        return found if found and is_scanned(f"{found}/") else None


def _mentions(text: str) -> Iterator[tuple[str, bool]]:
    for code, link, word in _MENTION.findall(without_fences(text)):
        yield (code.strip(), True) if code else (link or word.rstrip(".:!?"), False)


def _symbol(mention: str, is_code: bool) -> str | None:
    """In prose, only what cannot be an ordinary word."""
    shaped = _SYMBOL.fullmatch(mention)
    if not shaped:
        return None
    looks_like_code = shaped[2] or _SEVERAL_WORDS.search(shaped[1])
    return shaped[1] if looks_like_code or (is_code and not (shaped[1].isalpha() and shaped[1].islower())) else None


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
