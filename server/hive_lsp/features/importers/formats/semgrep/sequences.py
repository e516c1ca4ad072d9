"""Turns several statements of a Semgrep pattern, with the gaps between them, into ast-grep rules.

After a gap, Semgrep also finds a statement inside a nested block, and goes on from there or from the outer statement.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.features.importers.formats.semgrep import relations
from hive_lsp.features.importers.formats.semgrep.relations import NodeRule, all_of, any_of


class PatternStatement(NamedTuple):
    """One statement of the pattern."""

    node: NodeRule  # the node that it spells
    statement: NodeRule  # a statement of the code that is that node, or wraps it
    has_gap_after: bool
    is_direct: NodeRule  # what it must also meet where no gap stands before it


def starting(statements: Sequence[PatternStatement], *, ends_its_block: bool = False) -> NodeRule:
    """The first of the statements, with all the others after it."""
    return all_of([statements[0].statement, _rest(statements, ends_its_block)])


def starting_within(statements: Sequence[PatternStatement], *, ends_its_block: bool = False) -> NodeRule:
    """A statement that is the first of them, or holds it at any depth."""
    first, rest = statements[0], _rest(statements, ends_its_block)
    if not rest:
        return relations.at_any_depth(first.node)
    nested = relations.has(all_of([first.statement, rest]), stopBy="end")
    outer = relations.at_any_depth(first.node) if first.has_gap_after else first.statement
    return any_of([all_of([outer, rest]), nested])


def region(statements: Sequence[PatternStatement], *, has_gap_before: bool) -> NodeRule:
    """Any node from the first of the statements to the last, or on to the block's edge where a gap stands there."""
    first, last = starting_within(statements) if has_gap_before else starting(statements), statements[-1]
    from_the_start = [first, relations.follows(first, has_gap=True)]
    if has_gap_before:
        from_the_start.append(relations.precedes(first, has_gap=True))
    holds_the_last = relations.at_any_depth(last.node)
    until_the_end = any_of([holds_the_last, relations.precedes(holds_the_last, has_gap=True)])
    return relations.within(all_of([any_of(from_the_start), {} if last.has_gap_after else until_the_end]))


def _rest(statements: Sequence[PatternStatement], ends_its_block: bool) -> NodeRule:
    """What must follow the first of the statements."""
    first, *others = statements
    if not others:
        return relations.IS_LAST if ends_its_block and not first.has_gap_after else {}
    if first.has_gap_after:
        return relations.precedes(starting_within(others, ends_its_block=ends_its_block), has_gap=True)
    following = all_of([others[0].is_direct, starting(others, ends_its_block=ends_its_block)])
    return relations.precedes(following, has_gap=False)
