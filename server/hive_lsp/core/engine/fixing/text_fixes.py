"""Verifies a regex sensor's fixes, in the grammar of the code that each lies in."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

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
    fixers: dict[Lines, Fixer] = {}
    with ExitStack() as stack:
        for hit, new in hits:
            piece = next((piece for piece in pieces if piece.text[slice(*piece.offsets(hit.span))] == hit.text), None)
            try:
                if new is None:
                    raise Withheld("it would drop a comment")
                if piece is None:
                    yield hit._replace(fix=Fix(hit.span, new))
                    continue
                if piece not in fixers:
                    language = pieces[piece] or ""
                    names = Names(piece.text, language, path)
                    stack.callback(names.code.close)
                    fixers[piece] = Fixer(sensor, names, language, text)
                yield hit._replace(fix=fixers[piece].of_text(piece.offsets(hit.span), new))
            except Withheld as reason:
                yield hit._replace(no_fix=str(reason))


def _has_syntax(language: str | None) -> bool:
    """Markup takes nearly any text, so parsing it would show nothing."""
    return language is not None and (LANGUAGES[language].is_program or not LANGUAGES[language].is_lenient)
