"""The words that an AST sensor cannot match without, in any language.

By meaning, a name's words may be split between an import and its use, and some need not be written at all.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from hive_lsp.core.engine.prefilter import RequiredLiterals, all_of, any_of
from hive_lsp.core.syntax.imports import humps
from hive_lsp.core.syntax.languages import LANGUAGES

# Grammars differ in whether they compare what is inside strings and comments.
_UNSURE = re.compile(r"""["'`#]|//|/\*|--|<<|%[a-zA-Z]?[(\[{]""")
_WORD = re.compile(r"(?<![\w$\\])[A-Za-z_][A-Za-z0-9_]+(?![\w$])")
# Only the first two words of a chain: in Ruby `a.b.c` also matches `a.b(1).c`.
_MEMBER = re.compile(r"(?<![\w$.:>\\])([A-Za-z_][A-Za-z0-9_]*)\.([A-Za-z_][A-Za-z0-9_]*)(?![\w$])")
_CHOICES = r"(?:\w|\\\.)++(?:\|(?:\w|\\\.)++)*+"
_PLAIN_REGEX = re.compile(rf"\^?(?:\((?:\?:)?({_CHOICES})\)|({_CHOICES}))\$?", re.ASCII)
_MAX_UTIL_DEPTH = 4

_QUOTED_MODULE = (
    r"""(?:\bfrom|^import\b[\s(\w.$]*|\b(?:require|import|import_module|__import__)\s*\()\s*["'`]([^"'`]*)"""
)
_IMPORT = r"(?s)(?:pub\S*\s+|global\s+)?(?:from|import|use(?!\.)|extern\s+crate|using(?!\s*(?:\(|var\b)))\b(.*)"
# The other forms of an import do without these.
_OPTIONAL_IN_IMPORTS = r"static|function|const|crate|self|super|node|index|default|[cm]?[jt]sx?|vue|svelte"


def ast_need(
    rule: Any, utils: Mapping[str, Any], imports: Sequence[str] | None, *, within_node: bool, depth: int = 0
) -> RequiredLiterals:
    """What the file must hold or, `within_node`, what the matched node itself must hold.

    `imports` are the sensor's, or None for one that is matched as it is spelt.
    """
    if not isinstance(rule, Mapping) or depth > _MAX_UTIL_DEPTH:
        return None

    def need_of(part: Any, deeper: int = 0) -> RequiredLiterals:
        return ast_need(part, utils, imports, within_node=within_node, depth=depth + deeper)

    relations = ("has",) if within_node else ("has", "inside", "precedes", "follows")
    util = rule.get("matches")
    return all_of(
        [
            _pattern_need(rule.get("pattern"), imports),
            _regex_need(rule.get("regex")),
            *(need_of(part) for part in rule.get("all") or ()),
            any_of(need_of(part) for part in rule.get("any") or ()),
            *(need_of(rule.get(relation)) for relation in relations),
            need_of(utils.get(util), 1) if isinstance(util, str) else None,
        ]
    )


def _pattern_need(pattern: Any, imports: Sequence[str] | None) -> RequiredLiterals:
    if isinstance(pattern, Mapping):
        is_whole = "selector" not in pattern and pattern.get("strictness", "smart") in ("smart", "cst")
        return _pattern_need(pattern.get("context"), imports) if is_whole else None
    if not isinstance(pattern, str):
        return None
    code = _UNSURE.split(pattern, maxsplit=1)[0]
    if imports is not None:
        if (module := _imported_words(pattern.strip())) is not None:
            return all_of(word.lower() for word in module)
        code = _optional_words().sub(" ", code)
    # ast-grep skips the keywords that follow `$$$`; a name after a dot is no keyword.
    certain, _, rest = code.partition("$$$")
    words = _WORD.findall(certain) + [word[0] for word in _WORD.finditer(rest) if rest[: word.start()].endswith(".")]
    members = _MEMBER.findall(certain)
    named = {word for member in members for word in member}
    needs = [_word_need(word, None, imports) for word in dict.fromkeys(words) if word not in named]
    return all_of([*needs, *(_word_need(owner, name.lower(), imports) for owner, name in members)])


def _word_need(word: str, member: str | None, imports: Sequence[str] | None) -> RequiredLiterals:
    """A word and the member that follows it, under any name that the word may have."""
    others = [] if imports is None else [*_originals(word, imports), "-".join(humps(word)), "_".join(humps(word))]
    spellings = dict.fromkeys(spelling.lower() for spelling in (word, *others))
    if "" in spellings:
        return None
    return any_of(["member", spelling, member] if member else ["word", spelling] for spelling in spellings)


def _originals(word: str, imports: Sequence[str]) -> Iterator[str]:
    """The last word of whatever a sensor's imports give this name to. An empty one stands for any word."""
    for statement in (statement for statement in imports if word in re.findall(r"[\w$]+", statement)):
        renamed = re.search(rf"([\w$]+)(?:\s+as\s+|\s*:\s*){re.escape(word)}\b", statement)
        if renamed and not re.fullmatch(_OPTIONAL_IN_IMPORTS, renamed[1]):
            yield renamed[1] if renamed[1].isascii() else ""
        elif renamed or not re.search(rf"\{{[^}}]*\b{re.escape(word)}\b", statement):
            is_whole = renamed or re.search("""["'`=]""", statement)
            yield (_words(statement.partition("<")[0]) or [""])[-1] if is_whole else word


def _imported_words(pattern: str) -> list[str] | None:
    """The words of the module that a pattern imports. None if it imports nothing."""
    if quoted := re.findall(_QUOTED_MODULE, pattern):
        is_several = len(re.findall("""["'`]""", pattern)) > 2 and pattern.startswith("import")
        return [] if is_several else _words(quoted[0].partition("?")[0])
    statement = re.fullmatch(_IMPORT, pattern)
    if not statement:
        return None
    module = re.split(r"\s(?:as|import)\b|[{(<]", statement[1].rpartition("=")[2])[0]
    return [] if "," in module else _words(module)


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if not re.fullmatch(_OPTIONAL_IN_IMPORTS, word)]


@cache
def _optional_words() -> re.Pattern[str]:
    """The prefixes that a name may go without, and the words that one spelling of a thing has and another lacks."""
    prefixes = {prefix + language.path_sign for language in LANGUAGES.values() for prefix in language.implicit}
    prefixes |= {"crate::", "super::", "self::", "global::"}
    choices = "|".join(map(re.escape, sorted(prefixes, key=len, reverse=True))).replace(r"\.", r"[?!]?\.")
    return re.compile(rf"(?<![\w$.])(?:{choices})+|\barray(?=\s*\()|(?<=\.)default\b")


def _regex_need(regex: Any) -> RequiredLiterals:
    """These are in Rust's dialect, so only plain words, dots and their alternatives are read."""
    plain = _PLAIN_REGEX.fullmatch(regex) if isinstance(regex, str) else None
    return any_of((plain[1] or plain[2]).replace("\\", "").lower().split("|")) if plain else None
