"""Tells a sentence that lays down a rule from one that describes, asks or chats."""

import re

from hive_lsp.features.importers.formats.markdown import sentences

_LEAD = r"(?:^|[:;,—–] |\s-\s)\W*(?:(?:please|and|but|so|also|we|you|let's|in general|generally),? )*"
_FIRM = re.compile(
    rf"(?i){_LEAD}(?:never|always|do not|don'?t|avoid|prefer)\b"
    r"(?! (?:happy|glad|nice|good|great|fun|been|knew|seen|saw|heard|thought|wondered|noticed|tried|used)\b)"
    # "It never blocks" describes.
    r"(?!(?<=never) [a-z]+(?:[^su]s|ed)\b)(?!(?<=always) [a-z]+(?:[^su]s|ed)\b)"
    r"(?! (?:mind|know|think|worry|see|understand|remember|have|need|care|feel|get|forget to rebase)\b)"
    r"|\b(?<!which )(?<!that )(?:must(?! (?:have been|have missed|admit|say))"
    r"|should(?: not|n't| never| always)|shall)\b"
    r"|\b(?:is|are) (?:forbidden|banned|not allowed|prohibited)\b"
    rf"|{_LEAD}(?:use|call|pass|import|return|raise|throw)\b.*(?:\binstead\b|\brather than\b|, not\b|, never\b)"
)
_MILD = re.compile(
    rf"(?i){_LEAD}(?:make sure|ensure|remember to|only use|use only)\b|\bshould\b"
    r"|^\W*(?:use|keep|no|only(?= \w+ (?!\w+ing))|put|write|follow|wrap|store|name|place|validate|treat)\s"
    r"|^\W*(?:run|update|add|regenerate)\s.*\b(?:before|after|whenever|when|for every|for each)\s"
)
_SHORTEST = 3


def instruction_in(text: str, *, firm: bool) -> str | None:
    """The first sentence that gives one. A file of rules may put it mildly; in a conversation that is an opinion."""
    for sentence in sentences(text):
        words = re.sub("`[^`]*`", "code", sentence).replace("’", "'")
        is_rule = _FIRM.search(words) or (not firm and _MILD.search(words))
        if is_rule and not words.endswith("?") and len(words.split()) >= _SHORTEST:
            return sentence
    return None


def as_title(sentence: str) -> str:
    bare = re.sub(r"(?i)^(?:(?:nit|note|important|critical|minor|please|also|@[\w-]+)[:,!]? +)+", "", sentence)
    first = bare.partition(" ")[0]
    return (bare[0].upper() + bare[1:] if first.replace("'", "").isalpha() and first.islower() else bare).rstrip(".:! ")
