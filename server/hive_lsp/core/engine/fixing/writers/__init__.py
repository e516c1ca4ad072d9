"""How new code is written in each language. A file here has the name of the language's dialect."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from hive_lsp.core.engine.fixing.writers.base import Writer
from hive_lsp.core.syntax.languages import LANGUAGES


@cache
def writer_of(language: str) -> Writer:
    """The language's own writer, or else the defaults."""
    module = LANGUAGES[language].dialect.partition(".")[0]
    if not (module and find_spec(f"{__name__}.{module}")):
        return Writer()
    writer: Writer = import_module(f"{__name__}.{module}").WRITER
    return writer
