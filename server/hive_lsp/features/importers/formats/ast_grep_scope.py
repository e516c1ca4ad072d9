"""Rewrites an ast-grep rule's `files` and `ignores` so that a sensor reads the files that `ast-grep scan` reads."""

import re
from collections.abc import Mapping, Sequence

from hive_lsp.core.syntax.languages import LANGUAGES, SCRIPT_LANGUAGES
from hive_lsp.features.importers.formats.data import Value
from hive_lsp.features.importers.formats.globs import with_choices, with_extensions
from hive_lsp.features.importers.formats.model import Unsupported

# ast-grep's walk leaves out hidden files and folders.
HIDDEN = ("**/.*", "**/.*/**")
# ast-grep also runs the rules of these languages in the `<script>` and `<style>` elements of a page.
_PAGE, _IN_A_PAGE = "html", (*SCRIPT_LANGUAGES, "css")


def globs_of(listed: Value) -> list[str]:
    return [
        _glob(item.at("glob").text(), any_case=item.at("caseInsensitive").text().lower() == "true")
        if isinstance(item.raw, dict)
        else _glob(item.text(), any_case=False)
        for item in listed.one_or_more()
    ]


def _glob(glob: str, *, any_case: bool) -> str:
    glob = with_choices(glob.removeprefix("./"))
    if any_case:
        glob = re.sub(r"[A-Za-z]", lambda letter: f"{{{letter[0].lower()},{letter[0].upper()}}}", glob)
    # ast-grep's `*` crosses folders, and ours does not.
    glob = re.sub(r"(?<=[^/*])\*(?![*/])", "**", glob)
    glob = re.sub(r"(?<!\*)\*/(?!\*\*/)", "*/**/", glob)
    return re.sub(r"(?<![^/])(?<!\*\*/)\*(?![*/])", "**/*", glob)


def scope_for(
    language: str, files: Sequence[str], language_globs: Mapping[str, Sequence[str]]
) -> tuple[list[str], list[str]]:
    """What to include and exclude. A sensor's `language` alone would also read related and extension-less files."""
    claimed = {name: [glob.removeprefix("**/") for glob in globs] for name, globs in language_globs.items()}
    by_extension = {
        glob[2:]: name for name, globs in claimed.items() for glob in globs if re.fullmatch(r"\*\.\w+", glob)
    }
    read = [language, _PAGE] if language in _IN_A_PAGE else [language]
    extensions = [e for name in read for e in LANGUAGES[name].extensions if e not in by_extension]
    extensions += [extension for extension, name in by_extension.items() if name in read]
    names = {name: [glob for glob in globs if not re.fullmatch(r"\*\.\w+", glob)] for name, globs in claimed.items()}
    own_names = [glob for name in read for glob in names.get(name, ())]
    include = [entry for glob in files or ["**"] for entry in with_extensions(glob, extensions, own_names)]
    if not include:
        raise Unsupported(f"its `files` name no {language} file, so ast-grep never runs it")
    return include, [f"**/{glob}" for name, globs in names.items() if name not in read for glob in globs]
