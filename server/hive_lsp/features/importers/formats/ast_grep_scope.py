"""Rewrites an ast-grep rule's `files` and `ignores` so that a sensor reads the files that `ast-grep scan` reads."""

import re
from collections.abc import Mapping, Sequence

from hive_lsp.core.syntax.languages import LANGUAGES, extension_of
from hive_lsp.features.importers.formats.data import Value

# ast-grep's walk leaves out hidden files and folders.
HIDDEN = ("**/.*", "**/.*/**")


class Unsupported(Exception):
    """ast-grep would run the rule, and a sensor cannot."""


def globs_of(listed: Value) -> list[str]:
    return [
        _glob(item.at("glob").text(), any_case=item.at("caseInsensitive").text().lower() == "true")
        if isinstance(item.raw, dict)
        else _glob(item.text(), any_case=False)
        for item in listed.one_or_more()
    ]


def _glob(glob: str, *, any_case: bool) -> str:
    glob = re.sub(r"\[([^\]]+)\]", _alternatives, glob.removeprefix("./"))
    if any_case:
        glob = re.sub(r"[A-Za-z]", lambda letter: f"{{{letter[0].lower()},{letter[0].upper()}}}", glob)
    # ast-grep's `*` crosses folders, and ours does not.
    glob = re.sub(r"(?<=[^/*])\*(?![*/])", "**", glob)
    glob = re.sub(r"(?<!\*)\*/(?!\*\*/)", "*/**/", glob)
    return re.sub(r"(?<![^/])(?<!\*\*/)\*(?![*/])", "**/*", glob)


def _alternatives(found: re.Match[str]) -> str:
    listed = re.sub(r"(\w)-(\w)", lambda ends: "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))), found[1])
    if listed == "[":
        return listed
    if not re.fullmatch(r"[\w.-]+", listed):
        raise Unsupported(f"a sensor's globs have nothing like `{found[0]}`")
    return f"{{{','.join(listed)}}}"


def scope_for(
    language: str, files: Sequence[str], language_globs: Mapping[str, Sequence[str]]
) -> tuple[list[str], list[str]]:
    """What to include and exclude. A sensor's `language` alone would also read related and extension-less files."""
    claimed = {name: [glob.removeprefix("**/") for glob in globs] for name, globs in language_globs.items()}
    by_extension = {
        glob[2:]: name for name, globs in claimed.items() for glob in globs if re.fullmatch(r"\*\.\w+", glob)
    }
    own = [e for e in LANGUAGES[language].extensions if e not in by_extension]
    extensions = [*own, *(extension for extension, name in by_extension.items() if name == language)]
    names = {name: [glob for glob in globs if not re.fullmatch(r"\*\.\w+", glob)] for name, globs in claimed.items()}
    include = [entry for glob in files or ["**"] for entry in _narrowed(glob, extensions, names.get(language, []))]
    if not include:
        raise Unsupported(f"its `files` name no {language} file, so ast-grep never runs it")
    return include, [f"**/{glob}" for name, globs in names.items() if name != language for glob in globs]


def _narrowed(glob: str, extensions: list[str], names: list[str]) -> list[str]:
    if glob.endswith("*"):
        stem = re.sub(r"\*\*/\*$", "**", glob)
        if stem == "**" or stem.endswith("/**"):
            return [f"{stem}/{name}" for name in (*_with_extensions("*", extensions), *names)]
        return _with_extensions(re.sub(r"\.\*+$", "", stem), extensions)
    stated = extension_of(glob)
    if re.fullmatch(r"\{[\w,+]*\}|[\w+]+", stated) and glob.endswith(stated):
        kept = [extension for extension in stated.strip("{}").split(",") if extension in extensions]
        named = [glob] if any(name.endswith(f".{stated}") for name in names) else []
        return _with_extensions(glob[: -len(stated) - 1], kept) or named
    return [glob] if stated or "{" in glob or any(glob.endswith(name) for name in names) else []


def _with_extensions(stem: str, extensions: list[str]) -> list[str]:
    if len(extensions) > 1:
        return [f"{stem}.{{{','.join(extensions)}}}"]
    return [f"{stem}.{extension}" for extension in extensions]
