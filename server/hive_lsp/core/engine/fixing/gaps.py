"""Swaps some of the file's tokens for the fix's, and decides what stays of the gaps around them.

A gap holds layout, comments, a trailing comma, and marks that the pattern left out, such as the `?` of `?.`.
"""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.fixing.tokens import CLOSERS, OPENERS, Token

_COMMENT = re.compile(r"(?s)[ \t]*/\*.*?\*/|\s*(?:#|//|--)[^\n]*\n[ \t]*")


def replace_tokens(tokens: list[Token], old: slice, fix: Sequence[Token], new: slice) -> list[Token]:
    """`tokens`, with the `new` ones of the fix in place of the `old`."""
    before, removed, after = tokens[: old.start], tokens[old], tokens[old.stop :]
    added = list(fix[new])
    # The file may go on where the fix ends, as with a semicolon that the pattern leaves out.
    fix = [*fix, *after[:1]]
    if not removed and after and added:
        return [*before, *_inserted(before, added, after[0], fix[new.stop].gap), *after[1:]]
    dropped = [token.gap for token in removed[1:]]
    if added and removed and before and _is_alike(removed[0], added[0]):
        added[0] = _with_gap_of(added[0], removed[0])
    elif not added and after and before and before[-1].text in (*OPENERS, ",") and after[0].text not in CLOSERS:
        # The next item moves up into the place of a deleted one.
        dropped.append(after[0].gap)
        after[0] = _with_gap_of(after[0], removed[0])
    else:
        dropped[:0] = [token.gap for token in removed[:1]]
    if added and after and not _keeps_gap(after[0], fix, new.stop):
        dropped.append(after[0].gap)
        after[0] = after[0]._replace(gap=fix[new.stop].gap, gap_offset=None)
    if after and not added and before and before[-1].text in OPENERS and after[0].text in CLOSERS:
        dropped.append(after[0].gap)
        after[0] = after[0]._replace(gap="")
    return [*before, *added, *_behind_comments(after, dropped)]


def _is_alike(old: Token, new: Token) -> bool:
    """Whether one can follow the other's gap: both are operands, or they start with the same sign."""
    signs = [token.text[0] if token.part is None and re.match(r"[^\w'\"$]", token.text) else "" for token in (old, new)]
    return signs[0] == signs[1] and "\n" not in new.gap


def _with_gap_of(token: Token, other: Token) -> Token:
    return token._replace(gap=other.gap, gap_offset=other.gap_offset)


def _keeps_gap(token: Token, fix: Sequence[Token], index: int) -> bool:
    """Whether the file's gap stays before its token, which is the fix's token at `index`."""
    if "\n" in fix[index].gap:
        return False
    if token.gap.lstrip().startswith(","):
        # After a call's last argument a comma means nothing. In other round brackets it may make a tuple.
        return _closes_call(fix, index)
    return bool(token.gap.strip()) or ("\n" in token.gap and (token.text in CLOSERS or bool(token.member)))


def _closes_call(tokens: Sequence[Token], closer: int) -> bool:
    depth = 0
    for index in range(closer, 0, -1):
        depth += (tokens[index].text in CLOSERS) - (tokens[index].text in OPENERS)
        if not depth:
            return tokens[index].text == "(" and not tokens[index].gap and tokens[index - 1].text not in OPENERS
    return False


def _inserted(before: Sequence[Token], added: list[Token], following: Token, fix_gap: str) -> list[Token]:
    """The added tokens and the one that follows them. In a list with an item on each line, a new item gets a line."""
    gap = following.gap
    if added[0].text == "," and len(added) > 1 and following.text in CLOSERS and "\n" in gap:
        ending, _, closer_indent = gap.rpartition("\n")
        item_break = _last_item_break(before)
        if item_break and (ending.strip() or "\n" in before[-1].text):
            comma = "," if ending.lstrip().startswith(",") else ""
            first = _with_gap_of(added[1], following)._replace(gap=ending.replace(comma, "", 1) + item_break)
            return [added[0], first, *added[2:], following._replace(gap=f"{comma}\n{closer_indent}")]
    if added[-1].text == "," and before and "\n" in gap:
        line_break = gap[gap.rindex("\n") :]
        return [_with_gap_of(added[0], following)._replace(gap=line_break), *added[1:], following]
    if before and gap.strip() == "?" and added[0].member:
        return [_with_gap_of(added[0], following), *added[1:], following._replace(gap=fix_gap, gap_offset=None)]
    if not gap.strip() and not (following.text in CLOSERS and "\n" in gap):
        following = following._replace(gap=fix_gap, gap_offset=None)
    return [*added, following]


def _last_item_break(tokens: Sequence[Token]) -> str:
    """The line break and indentation before the last item of the list that is open at the end of the tokens."""
    depth = 0
    for previous, token in zip(reversed(tokens[:-1]), reversed(tokens), strict=False):
        depth += (token.text in CLOSERS) - (token.text in OPENERS)
        if not depth and previous.text in (*OPENERS, ","):
            return token.gap[token.gap.rindex("\n") :] if "\n" in token.gap else ""
    return ""


def _behind_comments(tokens: list[Token], dropped: Sequence[str]) -> list[Token]:
    """The tokens, led by the comments of the dropped gaps."""
    comments = "".join(comment for gap in dropped for comment in _COMMENT.findall(gap))
    if not (comments and tokens):
        return tokens
    gap = tokens[0].gap
    comma = "," if gap.startswith(",") else ""
    gap = gap.removeprefix(comma)
    comments = comments.rstrip() if gap.startswith("\n") else comments
    return [tokens[0]._replace(gap=comma + comments + gap, gap_offset=None), *tokens[1:]]
