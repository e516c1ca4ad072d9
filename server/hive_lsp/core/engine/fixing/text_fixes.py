"""Verifies a regex sensor's fixes, in the grammar of the code that each lies in."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial

from hive_lsp.core.engine.fixing.attempts import with_fix
from hive_lsp.core.engine.fixing.fixer import Fixer
from hive_lsp.core.engine.fixing.model import Fix, Withheld
from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.embedded import code_in
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.core.syntax.names import Names


def with_text_fixes(sensor: Sensor, path: str, text: str, hits: Sequence[tuple[Hit, str | None]]) -> Iterator[Hit]:
    """Each hit comes with its expanded fix, or None if that would drop a comment."""
    pieces = {Lines(code.text): code.language for code in code_in(path, text) if _has_syntax(code.language)}
    with ExitStack() as stack:

        @cache
        def fixer_for(piece: Lines) -> Fixer:
            language = pieces[piece] or ""
            names = Names(piece.text, language, path)
            stack.callback(names.code.close)
            return Fixer(sensor, names, language, text)

        def make(hit: Hit, new: str | None) -> Fix:
            if new is None:
                raise Withheld("it would drop a comment")
            piece = next((piece for piece in pieces if piece.text[slice(*piece.offsets(hit.span))] == hit.text), None)
            return fixer_for(piece).of_text(piece.offsets(hit.span), new) if piece else Fix(hit.span, new)

        yield from (with_fix(hit, partial(make, hit, new)) for hit, new in hits)


def _has_syntax(language: str | None) -> bool:
    """Markup takes nearly any text, so parsing it would show nothing."""
    return language is not None and (LANGUAGES[language].is_program or not LANGUAGES[language].is_lenient)
