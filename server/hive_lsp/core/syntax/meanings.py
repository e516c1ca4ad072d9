"""What a name in the code can turn out to mean."""

from __future__ import annotations

from typing import NamedTuple

from hive_lsp.core.syntax.captures import Declared
from hive_lsp.core.syntax.outline import Parts
from hive_lsp.core.syntax.sources import File


class Known(NamedTuple):
    """A definition in the project, or an instance of it; with no parts, the file's own names."""

    file: File
    parts: Parts

    @property
    def declarations(self) -> list[Declared]:
        return self.file.outline.named.get(self.parts, [])


class ImportPath(NamedTuple):
    """What an import names, as far as it has been read. It is foreign unless more names lead into the project."""

    importer: File
    written: str  # as `Import.file`
    names: Parts


class Foreign(NamedTuple):
    """Evidently nothing of the project's: a literal, a builtin, a library's class or an instance of one."""

    name: str = ""


class FromLibrary(NamedTuple):
    """A value that code outside the project hands out. It is seldom, but can be, one of the project's own."""

    reason: str = "library"


class Collection(NamedTuple):
    """A list or a map, with the class of its values."""

    item: Known | ImportPath | Foreign | FromLibrary | None
    is_map: bool


# None stands for a value of which nothing is evident.
Meaning = Known | ImportPath | Foreign | FromLibrary | Collection | None
