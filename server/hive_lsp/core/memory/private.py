"""Finds the text that its author has put inside `<private>` tags."""

import re
from itertools import pairwise

_TAG = r"""(?i)<(/?)private(\s(?:"[^"]{0,500}"|'[^']{0,500}'|[^<>]){0,500}+)?>"""


def split_private(text: str) -> list[str]:
    """Public and private parts in turn, public first and last. A private part includes its tags.

    Tags nest, and an unclosed one hides the rest. A tag that is quoted as code is only a mention.
    """
    tags = [tag for tag in re.finditer(_TAG, text) if not _is_quoted(tag)] if "<" in text else []
    last_closer = max((tag.start() for tag in tags if tag[1]), default=-1)
    cuts, depth = [0], 0
    for tag in tags:
        # `<private key>` is a placeholder, unless something closes it.
        is_placeholder = (tag[2] or "").strip() and "=" not in tag[2] and tag.start() > last_closer
        if tag[1] and depth:
            depth -= 1
            cuts += [] if depth else [tag.end()]
        elif not (tag[1] or is_placeholder):
            cuts += [] if depth else [tag.start()]
            depth += 1
    cuts += [len(text), len(text)] if depth else [len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def private_parts(text: str) -> list[str]:
    return split_private(text)[1::2]


def _is_quoted(tag: re.Match[str]) -> bool:
    return tag.string[max(tag.start() - 1, 0) : tag.start()] == tag.string[tag.end() : tag.end() + 1] == "`"
