"""Decides which code of a file an AST sensor reads, and in which grammar."""

from typing import TYPE_CHECKING

from hive_lsp.core.engine.scope import is_glob
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.embedded import is_notebook, languages_inside
from hive_lsp.core.syntax.embedded.file_language import is_of_unknown_kind, language_of_file
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, language_named, language_of

if TYPE_CHECKING:
    from hive_lsp.core.syntax.embedded.pieces import Piece


def grammar_of(sensor: Sensor, path: str, text: str = "") -> str | None:
    """The language in which the sensor reads the file, or None if the file is not for it.

    A page or a notebook may hold several. For those this is the likeliest, and `grammar_for_code` has the last word.
    """
    stated = language_named(sensor.language or "")
    if inside := languages_inside(path):
        return (stated or inside[0]) if not stated or stated in inside or is_notebook(path) else None
    own = language_of_file(path, text)
    if not stated:
        return own
    if own and (shared := _grammar_for_both(own, stated)):
        return shared
    if own and LANGUAGES[own].is_program:
        return None
    is_unknown = not own and is_of_unknown_kind(path, text)
    return stated if is_unknown or _scope_names_its_type(sensor, path) else None


def grammar_for_code(sensor: Sensor, code: "Piece") -> str | None:
    """As `grammar_of`, for one piece of a page or a notebook."""
    stated = language_named(sensor.language or "")
    if stated and sensor.exact and not code.is_aside:
        # As in ast-grep, a script is read only by the rules of its very language.
        return stated if code.language == stated else None
    if stated and code.language:
        return _grammar_for_both(code.language, stated)
    return None if stated or code.is_aside else code.language


def languages_in_scope(sensor: Sensor) -> list[str]:
    """The languages of the scope, if each of its entries names them."""
    named = [
        [language for extension in _extensions_in(entry) for language in languages_of(f".{extension}")]
        for entry in sensor.paths
    ]
    return [language for languages in named for language in languages] if all(named) else []


def languages_of(path: str) -> list[str]:
    """The file's own language, and that of the code which such a file usually holds."""
    return list(filter(None, [language_of(path), *languages_inside(path)[:1]]))


def _grammar_for_both(own: str, stated: str) -> str | None:
    if own == stated or stated in LANGUAGES[own].also_reads:
        return own
    return stated if own in LANGUAGES[stated].also_reads else None


def _scope_names_its_type(sensor: Sensor, path: str) -> bool:
    """`**/*.gradle` with `language: java` says how to read such files. An anchor on one file does not."""
    extension = extension_of(path)
    return bool(extension) and any(is_glob(entry) and extension in _extensions_in(entry) for entry in sensor.paths)


def _extensions_in(entry: str) -> list[str]:
    return extension_of(entry).strip("{}").split(",")
