"""Decides whether a call on a receiver of unknown class is likely to be a call of a given method."""

import re
from itertools import islice

from hive_lsp.core.syntax.definitions import Definition
from hive_lsp.core.syntax.expressions import Chain, chain_ending
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, humps
from hive_lsp.core.syntax.lookup import Lookup
from hive_lsp.core.syntax.meanings import Known
from hive_lsp.core.syntax.outline import Binding
from hive_lsp.core.syntax.sources import File, Sources, same_family

_MEMBER_KINDS = ("method", "field")
# A name that more files hold is too common to be one class's own, and reading them all would be slow.
_MOST_HOLDERS = 400
_MOST_MENTIONS = 8
# What strings, collections, streams and loggers have, in any language. Such a name says nothing about its receiver.
_COMMON_MEMBERS = """
    add append apply bind call catch clear clone close contains copy count debug decode delete encode entries equals
    error exists extend filter find first flush format get group has index info insert items iter join keys last len
    length log map match name next open pop push put read remove replace reverse search send set size slice sort split
    start string strip test then trim update value values wait warn warning write
"""


def is_likely_use(lookup: Lookup, chain: Chain, target: Definition, *, from_library: bool) -> bool:
    """`from_library` says that code outside the project gave the receiver, which calls for a more telling name."""
    if target.kind not in _MEMBER_KINDS or len(target.parts) < 2:
        return False
    user, home = lookup.user, lookup.home
    class_words, name = _words(target.parts[-2]), target.name
    if _words(chain[-2].name)[-len(class_words) :] == class_words and not from_library:
        return True
    if name.lower() in _COMMON_MEMBERS.split() or (from_library and len(_words(name)) < 2):
        return False
    if _has_rival(user, home, target):
        return False
    return (not from_library and _names_class(lookup, target)) or _is_only_member(lookup.sources, user, home, target)


def prepare_search(sources: Sources, user_path: str, home_path: str, target: Definition) -> None:
    """Runs, ahead of a question, the search for other members of the target's name."""
    if target.kind in _MEMBER_KINDS:
        _holders(sources, user_path, home_path, target.name)


def _holders(sources: Sources, user_path: str, home_path: str, name: str) -> list[str]:
    """The other files of the language that may hold a name, as far as a namesake counts."""
    places = sorted({sources.listing.neighbourhood(path) for path in (user_path, home_path)})
    others = (path for path in sources.search(name, places) if path not in (user_path, home_path))
    return [path for path in others if same_family(path, home_path)]


def _names_class(lookup: Lookup, target: Definition) -> bool:
    """Whether the file of the call imports, mentions or defines the target's class."""
    user, owner = lookup.user, Known(lookup.home, target.parts[:-1])
    if any(lookup.exports.imported(user, one) == owner for one in user.outline.imports if _may_import(one, owner)):
        return True
    mentions = re.finditer(rb"\b%s\b" % re.escape(owner.parts[-1].encode()), user.outline.source.data)
    ends = islice((found.end() for found in mentions if found.start() not in user.outline.prose), _MOST_MENTIONS)
    return any(lookup.meaning(user, chain_ending(user.outline, end), end - 1) == owner for end in ends)


def _may_import(binding: Binding, owner: Known) -> bool:
    return bool(binding.imported and {owner.parts[-1], *DEFAULT_EXPORTS}.intersection(binding.imported.names[-1:]))


def _is_only_member(sources: Sources, user: File, home: File, target: Definition) -> bool:
    """Whether no other class has a member of the target's name."""
    if _has_rival(home, home, target):
        return False
    holders = _holders(sources, user.path, home.path, target.name)
    if len(holders) > _MOST_HOLDERS:
        return False
    files = (sources.parsed(path) for path in holders if sources.may_define(path, target.name))
    return all(file and not _has_rival(file, home, target) for file in files)


def _has_rival(file: File, home: File, target: Definition) -> bool:
    return any(
        found.parts[-1] == target.name
        and found.kind in _MEMBER_KINDS
        and not (found.parts == target.parts and (file is home or file.dialect.prototypes))
        for found in file.outline.definitions
    )


def _words(name: str) -> tuple[str, ...]:
    return humps(" ".join(re.findall(r"[^\W_]+", name)))
