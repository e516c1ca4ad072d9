"""One file for each language whose definitions and imports are read. `base.py` says what such a file may state."""

from functools import cache
from importlib import import_module

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.languages import LANGUAGES


@cache
def dialect_of(language: str | None) -> Dialect:
    """The dialect that a language's record names. Any other language gets the defaults."""
    record = LANGUAGES.get(language or "")
    if record is None or not record.dialect:
        return Dialect()
    module, name = record.dialect.split(".")
    dialect: Dialect = getattr(import_module(f"{__name__}.{module}"), name)()
    return dialect
