"""A lesson never flags its own cure: a spelling that its fix or a good example has is left alone."""

from collections.abc import Callable, Iterator

from hive_lsp.core.engine.absent_ast import is_excused
from hive_lsp.core.engine.ast_found import Range, range_of
from hive_lsp.core.engine.ast_rules import config_of
from hive_lsp.core.engine.meaning.bound import IMPORT, NAME, Bound, Cure
from hive_lsp.core.engine.meaning.compare import Comparer
from hive_lsp.core.engine.meaning.matchers import Search
from hive_lsp.core.engine.meaning.name_patterns import declared_imports
from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.core.syntax.names import Names
from hive_lsp.core.syntax.terms import Term

# Finds a sensor's matches, with or without regard to its constraints.
Matching = Callable[[Search, bool], Iterator[tuple[Term, Bound]]]


def cures_of(sensor: Sensor, language: str, matching: Matching) -> set[Cure]:
    """How the fix and each good example are spelt, where they match by meaning and not as spelt."""
    cures = set()
    for imports, snippet, is_real_code in _snippets(sensor, language):
        for frame in filter(None, ("%s\n", LANGUAGES[language].frame)):
            search = Search(Comparer(Names(imports + frame % snippet, language), trusting=True))
            found = [(term, bound) for term, bound in matching(search, is_real_code) if term.start >= len(imports)]
            as_spelt = matches_as_spelt(sensor, search) if found else set()
            for term, bound in found:
                if (term.start, term.end) not in as_spelt and not is_excused(term.node, sensor):
                    # Where the name is the cure, the example's quotes and brackets are beside the point.
                    named = frozenset(liberty for liberty in bound.liberties if liberty[0] in (NAME, IMPORT))
                    cures.add(named or bound.liberties)
            search.code.close()
    return cures - {frozenset()}


def _snippets(sensor: Sensor, language: str) -> Iterator[tuple[str, str, bool]]:
    """Each one after the imports that it goes with. A fix is no real code, since its metavariables are made up."""
    if sensor.fix:
        imports = "".join(f"{text.removesuffix(';')};\n" for text in sensor.imports if declared_imports(text, language))
        yield imports, METAVARIABLE.sub(lambda variable: f"any{variable[2]}", sensor.fix), False
    for example in sensor.examples_good:
        yield "", example, True


def matches_as_spelt(sensor: Sensor, search: Search) -> set[Range]:
    try:
        nodes = search.code.root.node.find_all(config_of(sensor, search.names.language))  # type: ignore[call-overload]
    except RuntimeError:
        return set()
    return set(map(range_of, nodes))
