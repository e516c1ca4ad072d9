"""Whether a text may use `owner.name`, in any spelling and any language, told without parsing it.

An answer of no must be sure, since the file is then never parsed. Each place where the owner stands is one of three
things: an access to one member, something that reaches no member, or a statement that may give it another name or
take members from it. Every word of such a statement counts as a member, and so do the members of each name that it
gives.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache

from hive_lsp.core.engine.hit import Job
from hive_lsp.core.engine.prefilter import RequiredLiterals, with_path
from hive_lsp.core.syntax.embedded import unfolded

_ANY = ""  # among the members: a wildcard brings in all of them
_IN_A_WORD = "abcdefghijklmnopqrstuvwxyz0123456789_"
_LONGEST_STATEMENT = 4000
_MOST_STATEMENTS = 50  # for one owner; beyond that, parsing the file is quicker
_LOOK_BACK = 200
_PASSING_ON = ("=", "using", "static", "package")

# What may follow an owner without hiding a member. Anything else is taken for a statement.
_AFTER_OWNER = "|".join(
    (
        r"""\s*+[?!]*+\.\s*+(?!default\b)(?P<member>\w++)(?!["'`/])""",
        r"[ \t]++(?!as\b|import\b|satisfies\b)\w|\.\s*+\"\"\"|\.\s++\*[ /\n]",  # prose
        r"[ \t]*+[(=+*%|>]|\?:",
        r":(?!:|[^;()]{0,2000}?\}\s*+(?::[^=;]*+)?=[^=>])",  # not a key in a destructuring pattern
        r"<(?![^\n(=]*>\s*+[.:])|\[(?!\s*+[\"'`])",  # not type arguments before a member, nor a quoted member
        r"(?P<end>[ \t]*+[,;\]}]|\)++(?!\s*+[.?!\[<#/])|[ \t]*+\n(?!\s*+[.?!)#/]))",  # of an expression
        r"(?P<quoted>[\w./?-]*+[\"'`])",
    )
)
# What stands before a module's path or a key, up to its quote.
_BEFORE_QUOTE = r"(?:from|import[\w. ]*|(?:require|import\w*)\s*\(|[\[{,]|[\n(;][ \t]*[\w.]*)\s*[\"'`][\w@~#$:./-]*\Z"
_COMMENT_MARGIN = r"\n *\*(?: +[\w@`]|/|\s+\*)"
_WILDCARD = (
    rf"(?m)(?:import[\s(]*|[.:{{,](?!{_COMMENT_MARGIN})\s*)\*(?!\s*as\b|\*|\w)"
    r"|(?:import|\B)\.\s+[\"`]|^\s*(?:global )?(?:using|package) [^=]*$"
)
_RENAMED = r"([\w*]++)[\"']?\s*+(?:as\b|:)\s*+(?!any\b|unknown\b)([\w$]++)"
# In the code before an owner: a default import, the target of an assignment, or a Go import's alias.
_NAMED_BEFORE = (
    r"\bimport\s+(?:type\s+)?+([\w$]++)|(?<![\w.$])([\w$]++)\s*+(?::[^=\n]*+)?=(?![=>])[^=]*+\Z"
    r"|(?:\A|[;(\n])[ \t]*+(\w++) +[\"`][^\"`]*+\Z"
)
_GOES_ON = r"(?:\s++|#.*+|//.*+|/\*(?s:.*?)\*/)*+(?:[.?!)=]|from\s*[\"'])"  # a line that continues the one above
_LEFT_OPEN = r"(?:[=(\\]|from|\A\s*+(?=//|#))\s*+(?://.*|#.*)?\s*+\Z"  # a line that the one below continues
# A member that is, or may be, hidden behind a comment or an invisible space.
_HIDDEN = r"[\s)?!\\]*+(?:\.\s*+(?:[#\\]|//)|\.?\s*+(?:/\*(?!\*\s)|--|\{-|=begin|[\u200b\u2060\ufeff]))"

# Most runs need few of these, and `re` would forget them among the owners' own.
_compiled = cache(re.compile)


def hopeless(job: Job, among: Iterable[int] | None = None) -> list[int]:
    """The job's probes that cannot match, by their index."""
    needs = {index: job.probes[index].file_need for index in (range(len(job.probes)) if among is None else among)}
    if not any(needs.values()):
        return []
    members = Members(unfolded(job.path, job.text), job.path)
    return [index for index, need in needs.items() if not members.meets(need)]


def not_spelt_out(job: Job) -> list[int]:
    """The probes that may be hopeless: the text does not plainly have what they need."""
    text = cache(job.text.lower)

    def is_spelt_out(need: RequiredLiterals) -> bool:
        if not isinstance(need, list):
            return not need or need in text()
        if need[0] in ("word", "member"):
            return ".".join(need[1:]) in text()
        return (any if need[0] == "any" else all)(map(is_spelt_out, need[1:]))

    return [index for index, probe in enumerate(job.probes) if not is_spelt_out(probe.file_need)]


class Members:
    def __init__(self, text: str, path: str = "") -> None:
        self._text = with_path(text, path).lower()
        self._known: dict[str, set[str]] = {}

    def meets(self, need: RequiredLiterals) -> bool:
        """For the need of an AST sensor, whose literals hold no white space."""
        if not isinstance(need, list):
            return not need or need in self._text
        if need[0] == "word":
            return self._has_word(need[1])
        if need[0] == "member":
            return self._has_word(need[2]) and self._has_member(need[1], need[2])
        return (any if need[0] == "any" else all)(map(self.meets, need[1:]))

    def _has_word(self, word: str) -> bool:
        text, end = self._text, 0
        while (start := text.find(word, end)) >= 0:
            end = start + len(word)
            if (text[start - 1 : start] or " ") not in _IN_A_WORD and (text[end : end + 1] or " ") not in _IN_A_WORD:
                return True
        return False

    def _has_member(self, owner: str, name: str) -> bool:
        if self._has_word(f"{owner}.{name}"):
            return True
        if owner not in self._known:
            self._known[owner] = self._members_of(owner)
        return not self._known[owner].isdisjoint((name, _ANY))

    @cached_property
    def _namespaces(self) -> str:
        """An exported or declared one is TypeScript's, and is no package."""
        return " ".join(re.findall(r"namespace (?<!export namespace )(?<!declare namespace ) *([\w.]+)", self._text))

    @cached_property
    def _assignments(self) -> list[re.Pattern[str]]:
        """Each finds the last word of the paths that are assigned, or are brought into scope whole."""
        return [_paths_after(sign) for sign in _PASSING_ON if sign in self._text]

    @cached_property
    def _assigned_words(self) -> set[str]:
        return set[str]().union(*(pattern.findall(self._text) for pattern in self._assignments))

    @cached_property
    def _assigned_ends(self) -> set[int]:
        return {path.end(1) for pattern in self._assignments for path in pattern.finditer(self._text)}

    def _members_of(self, owner: str) -> set[str]:
        """Less those that are spelt plainly, as `owner.name`."""
        if not self._has_word(owner) and owner not in self._namespaces:
            return set()
        # The names in a file's own namespace need no owner.
        if owner in self._namespaces:
            return {_ANY}
        text, after_owner = self._text, _compiled(_AFTER_OWNER)
        members, names, statements = set[str](), [owner], 0
        for name in names:
            for place in _places(name, is_alias=name != owner, is_assigned=name in self._assigned_words).finditer(text):
                after = after_owner.match(text, place.end())
                if after and after["member"]:
                    members.add(after["member"])
                elif not after or self._is_passed_on(name, after, place.start()):
                    bounds = self._statement(*place.span())
                    if bounds is None or _compiled(_WILDCARD).search(text[slice(*bounds)]):
                        return {_ANY}
                    members.update(_compiled(r"\w+").findall(text, *bounds))
                    names += set(self._given_names(place, *bounds)).difference(names)
                    if (statements := statements + 1) > _MOST_STATEMENTS:
                        return {_ANY}
        return members

    def _is_passed_on(self, word: str, after: re.Match[str], start: int) -> bool:
        """Whether a path that ends with the owner is assigned or brought into scope, or a string names a module."""
        if after["quoted"] is None:
            return after["end"] is not None and word in self._assigned_words and after.start() in self._assigned_ends
        before = self._text[max(start - _LOOK_BACK, 0) : start]
        return _compiled(_BEFORE_QUOTE).search(before, max(before.rfind("\n"), 0)) is not None or start < _LOOK_BACK

    def _given_names(self, place: re.Match[str], first: int, last: int) -> Iterator[str]:
        for old, new in _compiled(_RENAMED).findall(self._text, first, last):
            if old in (place[0], "*", "self", "default"):
                yield new
        yield from map("".join, _compiled(_NAMED_BEFORE).findall(self._text[first : place.start()]))

    def _statement(self, start: int, end: int) -> tuple[int, int] | None:
        """The lines that belong with a place. None where they cannot be followed."""
        text, goes_on = self._text, _compiled(_GOES_ON)
        if _compiled(_HIDDEN).match(text, end):
            return None
        first, last = text.rfind("\n", 0, start) + 1, start
        while first and start - first < _LONGEST_STATEMENT:
            above = text.rfind("\n", 0, first - 1) + 1
            is_continued = _compiled(_LEFT_OPEN).search(text[above:first])
            if not (is_continued or _depth(text[first:start], "{", "}") < 0 or goes_on.match(text, first)):
                break
            first = above
        while True:
            last = found if (found := text.find("\n", last + 1)) >= 0 else len(text)
            if last - first > _LONGEST_STATEMENT:
                return None
            rest = text[end:last]
            is_open = _depth(rest, "{", "}") > 0 or _depth(rest, "(", ")") > 0 or rest.endswith("\\")
            if last == len(text) or not (is_open or goes_on.match(text, last)):
                return first, last


def _depth(code: str, opener: str, closer: str) -> int:
    return code.count(opener) - code.count(closer)


@cache
def _paths_after(sign: str) -> re.Pattern[str]:
    return re.compile(rf"{sign}(?<!==)(?:[\s(]++|//.*+|#.*+)*+(?:[\w$]++[?!]*+\.)*+([\w$]++)(?!\()")


@lru_cache(4096)
def _places(word: str, *, is_alias: bool, is_assigned: bool) -> re.Pattern[str]:
    """Finds a whole word, less the commonest places that say nothing. This is for speed alone."""
    plain = "" if is_alias else r"|\.(?!default)\w++(?![\"'`/.])"
    ends = "" if is_assigned else r"|[,;]|\)[\s)]*+[^.?!\[<#/]"
    return re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?![\w(]{plain}{ends})", re.ASCII)
