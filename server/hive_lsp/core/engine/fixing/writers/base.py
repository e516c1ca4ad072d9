"""What a fix must know of a language, with the defaults that hold where nothing more is known."""

from collections.abc import Iterator, Sequence

from hive_lsp.core.engine.fixing.tree import Node, Range
from hive_lsp.core.engine.fixing.writers.layout import Splice, line_below
from hive_lsp.core.syntax.imports import Import


class Writer:
    filler = "{}"  # stands in for a deleted statement where there must be one
    blocks_may_be_empty = True
    unused_variables_fail = False  # and so do unused imports
    has_tuples_of_one = False  # a list in round brackets is a tuple, and one item then needs a comma
    separator = "."  # between a module and its member
    imports_members = False  # a module's member can be imported by its own name
    blank_names: tuple[str, ...] = ("",)  # what an import binds when it is only there for its side effects
    has_qualified_names = False  # a full name needs no import

    def syntax_error(self, tree: Node) -> str | None:
        """An error that the language's compiler sees and its grammar lets pass."""
        return None

    def merges_with_parent(self, node: Node) -> bool:
        """Whether the language has no node here, although the grammar does."""
        return False

    def is_misread(self, node: Node, old: Node) -> bool:
        """Whether one whole node needs brackets in its new place to be a value, as `old` was before the fix."""
        return False

    def requoted(self, tree: Node, written: Range) -> str:
        """The written text, of the same length, with quotes that suit the string around it."""
        return tree.source[written[0] : written[1]]

    def is_unbound(self, name: Node) -> bool:
        """Whether a name that nothing in the file binds cannot come from anywhere else."""
        return False

    def is_usable(self, statement: Node, name: str, at: int) -> bool:
        """Whether a name that an import binds is there when the code at an offset runs."""
        return True

    def may_not_run(self, statement: Node, at: int) -> bool:
        """Whether an import is under a condition that the code at an offset is not under."""
        return False

    def reaches(self, existing: Import, wanted: Import, is_last: bool) -> bool:
        """Whether the file's import of a module also gives what is wanted from it. `is_last`: no member follows."""
        return True

    def other_ways(self, wanted: Import) -> Iterator[Import]:
        """Imports of the same thing under other names, for a file in which its own name is taken."""
        return iter(())

    def statement(self, imported: Import, file: Node, path: str) -> str | None:
        """A new import, in the file's style. None where the sensor's own statement is to be copied."""
        return None

    def add_import(self, file: Node, statement: str, imported: Import, others: Sequence[Node], at: int) -> Splice:
        """Adds an import for code at the offset `at`. `others` are the file's import statements."""
        above = [other for other in others if other.end <= at]
        return line_below(above[-1], statement)

    def can_add_import(self, others: Sequence[Node], at: int) -> bool:
        return any(other.end <= at for other in others)

    def remove_import(self, statement: Node, imported: Import, path: str) -> Splice | None:
        """Takes one name out of an import. None where it may be there for more than this file's own use of it."""
        return None

    def is_use(self, word: Node, name: str) -> bool:
        """Whether a node that holds the name as a word uses the import of that name."""
        return not word.is_comment and "string" not in word.kind


class ImportingWriter(Writer):
    """For a language whose imports are written in the file's style, also where the file has none."""

    def can_add_import(self, others: Sequence[Node], at: int) -> bool:
        return True
