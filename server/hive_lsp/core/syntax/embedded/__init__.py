"""The code that a file holds: all of an ordinary file, the scripts of a page or component, the cells of a notebook."""

from typing import TYPE_CHECKING

from hive_lsp.core.syntax.embedded.file_language import language_of_file
from hive_lsp.core.syntax.languages import NOTEBOOK_LANGUAGE, SCRIPT_LANGUAGES, extension_of

if TYPE_CHECKING:
    from hive_lsp.core.syntax.embedded.notebook import Notebook
    from hive_lsp.core.syntax.embedded.pieces import Piece

_IN_A_PAGE = (*SCRIPT_LANGUAGES, "css", "html", "json")
_PAGES = ("vue", "svelte", "astro", "html", "htm", "xhtml")


def is_notebook(path: str) -> bool:
    return extension_of(path) == "ipynb"


def notebook_at(path: str, text: str) -> "Notebook | None":
    """None unless the file is a notebook, as it is saved."""
    if not is_notebook(path):
        return None
    from hive_lsp.core.syntax.embedded.notebook import notebook_of

    return notebook_of(text)


def unfolded(path: str, text: str) -> str:
    """The text that sensors read: a notebook's with its code as plain lines, and any other file's as it is."""
    notebook = notebook_at(path, text)
    return notebook.unfolded if notebook else text


def as_typed(path: str, text: str) -> str:
    """An unfolded notebook less its JSON, whose brackets would join all the cells. Any other text is as it is."""
    if not is_notebook(path):
        return text
    from hive_lsp.core.syntax.embedded.notebook import only_cells

    return only_cells(text)


def languages_inside(path: str) -> tuple[str, ...]:
    """What a file of this type usually holds, the likeliest first. Empty for an ordinary file."""
    if is_notebook(path):
        return (NOTEBOOK_LANGUAGE,)
    return _IN_A_PAGE if extension_of(path) in _PAGES else ()


def code_in(path: str, text: str) -> list["Piece"]:
    """Each piece has the lines and columns of `text`, with all else blanked. A notebook's text is the unfolded one."""
    if is_notebook(path):
        from hive_lsp.core.syntax.embedded.cells import code_in_notebook

        return code_in_notebook(text)
    if languages_inside(path):
        from hive_lsp.core.syntax.embedded.pages import code_in_page

        return code_in_page(extension_of(path), text)
    from hive_lsp.core.syntax.embedded.pieces import Piece

    return [Piece(language_of_file(path, text), text)]
