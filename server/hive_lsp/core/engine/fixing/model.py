"""What a fix is. It holds plain values, so that it can cross a pipe and be cached."""

from typing import Any, NamedTuple

from hive_lsp.core.memory.span import Span


class SharedBlock(NamedTuple):
    """The block of a deleted statement, which must not be left empty when its other statements are deleted too."""

    line: int
    statements: int
    filler: str  # what then takes the last one's place


class DroppedReads(NamedTuple):
    """How often a fix stops reading a variable, which does not compile unless something still reads it."""

    variable: int  # the offset of its declaration
    dropped: int
    total: int


class Fix(NamedTuple):
    """A verified replacement. Its imports are edited when it is applied, since several fixes may share them."""

    span: Span  # the finding's; a deletion also takes its comma, its semicolon or its line
    text: str
    language: str = ""  # the grammar that read the code, if any did
    imports: tuple[tuple[str, str], ...] = ()  # each name that the text needs and the file lacks, with its statement
    released: tuple[str, ...] = ()  # names that the replaced code used, whose imports may now be unused
    block: SharedBlock | None = None
    reads: tuple[DroppedReads, ...] = ()

    def record(self) -> list[Any]:
        imports = [list(entry) for entry in self.imports]
        block, reads = self.block and [*self.block], [[*entry] for entry in self.reads]
        return [[*self.span], self.text, self.language, imports, [*self.released], block, reads]

    @staticmethod
    def from_record(record: list[Any]) -> "Fix":
        span, text, language, imports, released, block, reads = record
        imports, reads = tuple(map(tuple, imports)), tuple(DroppedReads(*entry) for entry in reads)
        return Fix(Span(*span), text, language, imports, tuple(released), block and SharedBlock(*block), reads)


class Withheld(Exception):
    """The fix is not offered. The message finishes the sentence "No fix, because ..."."""
