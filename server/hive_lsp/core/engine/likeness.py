"""What a finding looks like apart from its formatting, and how alike two findings are."""

from typing import NamedTuple

from hive_lsp.core.engine.file_versions import Version
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.sites import Site, is_line_based
from hive_lsp.core.syntax.statements import Statement
from hive_lsp.core.syntax.tokens import KEYWORDS, Tokens, tokens_of, without_comments, words_of

_LONGEST_LINE = 500
_MOST_NODE_TOKENS = 200


class Traits(NamedTuple):
    statement: Statement | None
    definition: str  # the innermost; empty at the top of the file
    tokens: Tokens  # of the node or, for a regex, of the statement around the match
    line: Tokens  # for a regex, of a line that closes its own brackets, such as one entry of a long list
    context: Tokens  # of the statement around it
    words: frozenset[str]  # of both, less the keywords and the words that every finding of the lesson has


def traits_of(rule: Rule, site: Site, version: Version) -> Traits:
    span = site.hit.span
    statement = version.statement_near(span.line)
    context = version.tokens_around(span)
    tokens, line = context, Tokens()
    if is_line_based(rule):
        text = version.lines[span.line - 1]
        if len(text) < _LONGEST_LINE and sum(map(text.count, "([{")) == sum(map(text.count, ")]}")):
            line = tokens_of(version.statements.code_on(span.line).strip() or text)
    else:
        tokens = tokens_of(without_comments(site.path, site.hit.meaning or site.hit.text))
    words = words_of(" ".join(context + tokens[:_MOST_NODE_TOKENS])) - KEYWORDS
    spelt = words_of(repr(rule.file_need)) if rule.file_need else frozenset()
    own = frozenset(word for word in words if word not in spelt)
    return Traits(statement, version.definition_of(statement), tokens, line, context, own)


def likeness(old: Traits, new: Traits) -> float:
    """The share of words that two findings have in common, from 0 to 1."""
    total = len(old.words) + len(new.words)
    return 2 * len(old.words & new.words) / total if total else 1.0


def is_much_alike(old: Traits, new: Traits) -> bool:
    return likeness(old, new) >= 0.6


def could_be_edit(old: Traits, new: Traits, *, one_for_one: bool) -> bool:
    """For two findings in one place and one definition. `one_for_one` is where nothing else changed in that place."""
    keeps_half = 2 * len(old.words & new.words) >= min(len(old.words), len(new.words))
    starts_alike = old.context[:1] == new.context[:1] or old.tokens == new.tokens
    return keeps_half or _shape(old.tokens) == _shape(new.tokens) or (one_for_one and starts_alike)


def is_mend(old: Tokens, new: Tokens) -> bool:
    """Whether a statement without a finding keeps most words of one that had it, and does not add many more."""
    before, after = (words_of(" ".join(tokens)) - KEYWORDS for tokens in (old, new))
    kept = len(before & after)
    return kept >= 0.6 * len(before) and 2 * kept >= len(after - before)


def _shape(tokens: Tokens) -> list[str]:
    """Equal for code in which only names differ."""
    return ["name" if token.isidentifier() and token not in KEYWORDS else token for token in tokens]
