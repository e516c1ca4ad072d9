"""The words that an ast-grep rule cannot match without, in any language."""

import re
from collections.abc import Mapping
from typing import Any

from hive_lsp.core.engine.prefilter import RequiredLiterals, all_of, any_of

# Grammars differ in whether they compare what is inside strings and comments.
_UNSURE = re.compile(r"""["'`#]|//|/\*|--|<<|%[a-zA-Z]?[(\[{]""")
_WORD = re.compile(r"(?<![\w$\\])[A-Za-z_][A-Za-z0-9_]+(?![\w$])")
# Only the first two words of a chain: in Ruby `a.b.c` also matches `a.b(1).c`.
_MEMBER = re.compile(r"(?<![\w$.:>\\])([A-Za-z_][A-Za-z0-9_]*)\.([A-Za-z_][A-Za-z0-9_]*)(?![\w$])")
_PLAIN_REGEX = re.compile(r"\^?(?:\((?:\?:)?(\w+(?:\|\w+)*)\)|(\w+(?:\|\w+)*))\$?", re.ASCII)
_MAX_UTIL_DEPTH = 4


def ast_need(rule: Any, utils: Mapping[str, Any], *, within_node: bool, depth: int = 0) -> RequiredLiterals:
    """What the file must hold or, `within_node`, what the matched node itself must hold."""
    if not isinstance(rule, Mapping) or depth > _MAX_UTIL_DEPTH:
        return None

    def need_of(part: Any, deeper: int = 0) -> RequiredLiterals:
        return ast_need(part, utils, within_node=within_node, depth=depth + deeper)

    relations = ("has",) if within_node else ("has", "inside", "precedes", "follows")
    util = rule.get("matches")
    return all_of(
        [
            _pattern_need(rule.get("pattern")),
            _regex_need(rule.get("regex")),
            *(need_of(part) for part in rule.get("all") or ()),
            any_of(need_of(part) for part in rule.get("any") or ()),
            *(need_of(rule.get(relation)) for relation in relations),
            need_of(utils.get(util), 1) if isinstance(util, str) else None,
        ]
    )


def _pattern_need(pattern: Any) -> RequiredLiterals:
    if isinstance(pattern, Mapping):
        exact = "selector" not in pattern and pattern.get("strictness", "smart") in ("smart", "cst")
        return _pattern_need(pattern.get("context")) if exact else None
    if not isinstance(pattern, str):
        return None
    code = _UNSURE.split(pattern, maxsplit=1)[0]
    # ast-grep skips the keywords that follow `$$$`; a name after a dot is no keyword.
    certain, _, rest = code.partition("$$$")
    words = _WORD.findall(certain) + [word[0] for word in _WORD.finditer(rest) if rest[: word.start()].endswith(".")]
    members = [["member", owner.lower(), name.lower()] for owner, name in _MEMBER.findall(certain)]
    named = {word for member in members for word in member[1:]}
    return all_of([*(word for word in dict.fromkeys(map(str.lower, words)) if word not in named), *members])


def _regex_need(regex: Any) -> RequiredLiterals:
    """These are in Rust's dialect, so only plain words and their alternatives are read."""
    plain = _PLAIN_REGEX.fullmatch(regex) if isinstance(regex, str) else None
    return any_of((plain[1] or plain[2]).lower().split("|")) if plain else None
