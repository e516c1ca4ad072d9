"""What a commit's message and files say about it."""

import re
from typing import Literal, NamedTuple

from hive_lsp.core.memory import fences, prose
from hive_lsp.features.importers.formats.model import printable

_PREFIX = re.compile(r"(?i)^(?:\[[^\]]*\]:?\s*|[A-Z]+-\d+:?\s+|[a-z]+(?:\([^()]*\))?!?:\s*)*")
_REVERT = re.compile(r"(?i)^(?:\[[^\]]*\]\s*|[\w()/, -]+!?:\s*)?(?:revert(?:s|ed|ing)?|roll(?:ed)? ?back|back out)\b")
_HOTFIX = re.compile(r"(?i)\bhot[- ]?fix|^\W*(?:urgent|emergency)\b")
_FIX = re.compile(r"(?i)^(?:\[[^\]]*\]\s*|[\w()/.-]+:?\s+)?(?:bug ?)?fix(?:e[sd]|ing)?\b")
_REAPPLIED = re.compile(r"(?i)\b(?:re-?appl(?:y|ies)|re-?land|re-?adds?|un-?revert)\b|revert\W+(?:of |the )?revert")
_NOISE = {
    "a version bump": re.compile(
        r"(?i)\bbump|\(deps(?:-dev)?\)|^\W*(?:release|version|prepare)\b.*\d+\.\d|^\W*v?\d+\.\d+\S*$"
        r"|\b(?:update|upgrade|downgrade|pin)\b.*(?:\bdependenc|\bto v?\d+\.\d)"
    ),
    "formatting": re.compile(
        r"(?i)\b(?:typos?|spelling|lint(?:ing|er)?|checkstyle|prettier|gofmt|rustfmt|mypy|flake8|pylint|javadoc|reformat)\b"
        r"|(?:^|\")style[:(]|(?:^\W*|\bfix\w*\W+|\bapply\W+|\brun\W+|\bchore\W+)(?:code )?"
        r"(?:format(?:ting)?|white ?space|indentation|style|black|imports?|typing|types|comments?)\W*(?:#\d+\W*)*$"
    ),
    "about tests, documents or the build": re.compile(
        r"(?i)(?:^|\"|revert )(?:ci|docs?|tests?|build)(?:\([^()]*\))?:|\w\((?:ci|docs?|tests?)\):"
        r"|\bfix\w*\W+(?:\w+ )?(?:tests?|build|compil\w+|merge|ci|changelog)\W*(?:#\d+\W*)*$|\bflak[iy]"
    ),
}
_BOILERPLATE = re.compile(
    r"(?im)<!--(?s:.*?)-->|<img(?s:[^>]*)>|^#{1,6} ?checklist(?s:.*)|^#{1,6} .*|^\s*[-*] \[[ x]\].*|^-{3,}$"
    r"|^[\w-]+-(?:by|id|on|to): .*|^\(cherry picked from .*|^(?:fix(?:es)?|closes?|resolves?|refs?|see):? \S+\.?$"
    r"|^this reverts commit \w+, reversing\s+changes made to \w+\.?"
    r"|^(?:this )?reverts (?:commit |PR )?\S+(?:\s+\(#\d+\))?[ \t]*$|^(?:release notes:\s*)?(?:none|n/a)\.?$"
    r"|^\* .*|^https?://\S+$"
)
# The change was taken out or rushed in for a reason that has passed, and so teaches nothing about the code.
_PASSING_REASON = re.compile(
    r"(?i)\b(?:temporar\w+|for now|re-?land\w*|re-?appl\w+|re-?(?:open|submit|introduce)\w*|follow[- ]?up"
    r"|before (?:the )?(?:merge|release)|next (?:major|minor|release)|accident\w*|by mistake|mistakenly|prematurely"
    r"|wrong (?:branch|PR)|not (?:yet )?ready|already (?:been )?(?:fixed|done)|no longer (?:needed|necessary|required)"
    r"|not needed|unblock\w*|CI|flak[iy]\w*|(?:fail\w*|br[eo]a?k\w*) (?:\w+ ){0,2}(?:tests?|builds?)|tests? fail\w*"
    r"|investigat\w+|not sure|just in case|for more information|as (?:discussed|requested)"
    r"|(?:is|are) now|redundant|needs? more (?:testing|work|time)|(?:go|land|ship) in v?\d+)\b"
)
_SYMPTOM = re.compile(
    r"(?i)\b(?:because|due to|caus\w+|crash\w*|hang\w*|stall\w*|stuck|leak\w*|deadlock\w*|race|panic\w*|corrupt\w*"
    r"|br(?:eak\w*|oke\w*)|regress\w*|fail\w*|ran (?:dry|out)|out of memory|tim(?:es?|ed) ?out|overflow\w*|exhaust\w*"
    r"|twice|duplicate\w*|los[ts]|stale|slow\w*|wrong\w*|infinite)\b"
)
# Vaguer than a symptom, so it counts only in a body, which has room to say more.
_COMPLAINT = re.compile(
    r"(?i)\b(?:errors?|exceptions?|bugs?|problems?|issues|incorrect\w*|invalid|reject\w*|refus\w+|exceed\w*|miss\w+"
    r"|unable|cannot|not|never|too|\w+n't|insecure)\b"
)
_SHORT_REASON = 12  # words
_COMMON = """
    fix fixes fixed fixing bug bugs the for and with when not from that this are was into use using used add added
    remove handle handling error errors issue issues again more some make ensure avoid prevent correct correctly
    properly support update don doesn only also after before instead missing wrong should case cases does set get
    allow during without revert reverts reverted reverting commit commits change changes hotfix see
"""


class FileEdit(NamedTuple):
    path: str  # as it is named today
    before: str  # blob ids
    after: str


class LoggedCommit(NamedTuple):
    id: str
    date: str
    subject: str
    body: str
    size: int  # how many files it touched
    edits: tuple[FileEdit, ...]  # of the files that it changed in place

    @property
    def kind(self) -> Literal["revert", "hotfix", "fix"] | None:
        if not self.size:
            return None
        if _REVERT.search(self.subject) or self.body.startswith("This reverts commit"):
            return "revert"
        if _HOTFIX.search(self.subject):
            return "hotfix"
        return "fix" if _FIX.search(self.subject) else None

    @property
    def names_what_it_reverts(self) -> bool:
        """False for a revert whose subject says what holds now, and only whose body says that it is one."""
        return bool(_REVERT.match(self.subject))

    @property
    def noise(self) -> str | None:
        if _REAPPLIED.search(self.subject):
            return "it brings a reverted change back"
        return next((reason for reason, words in _NOISE.items() if words.search(self.subject)), None)

    @property
    def gist(self) -> str:
        """The subject without its type, ticket and pull request. For a revert, what was reverted."""
        subject = re.sub(r"\s*\(#\d+\)", "", printable(self.subject))
        if reverting := _REVERT.match(subject):
            subject = re.sub(r"""^(?:\([^()]*\))?[:,\s]*(?:revert )?""", "", subject[reverting.end() :])
            subject = inner[2] if (inner := re.fullmatch(r"""(["'“])(.*)["'”]""", subject)) else subject
        if merged := re.fullmatch(r"Merge (?:pull request #\d+ from|branch) '?(?:\S*/)?([^\s']+).*", subject):
            subject = re.sub("[-_]", " ", merged[1])
        return re.sub(r"(?i)^hot[- ]?fix(?: for)?\W+", "", _PREFIX.sub("", subject)).strip(" .")

    @property
    def reason(self) -> str:
        """The opening of the body, without trailers and what a pull request's template adds."""
        paragraphs = re.split(r"\n\s*\n", fences.without_fences(_BOILERPLATE.sub("", printable(self.body))))
        said = [" ".join(paragraph.split()) for paragraph in paragraphs if len(paragraph.split()) >= 3]
        return prose.shorten("\n\n".join(said[:2]), 600)

    @property
    def gives_a_reason(self) -> bool:
        """Whether it says what went wrong, in words of its own. What a revert quotes is the other commit's."""
        if _PASSING_REASON.search(self.reason):
            return False
        own_subject = self.subject
        if self.kind == "revert":
            unquoted = re.sub(r'".*(?:"|…)', "", own_subject)
            own_subject = "".join(re.findall(r"(?i)\b(?:because|due to|it|which) .*", unquoted))
        # A longer text that names no harm describes the change, and does not say why it was needed.
        names_a_harm = _SYMPTOM.search(self.reason) or _COMPLAINT.search(self.reason)
        is_pointed = len(self.reason.split()) <= _SHORT_REASON or names_a_harm
        says_more = bool(is_pointed) and len(_topics_in(self.reason) - self.topics) >= 2
        return says_more or bool(_SYMPTOM.search(own_subject) and len(self.topics) >= 2)

    @property
    def topics(self) -> frozenset[str]:
        return _topics_in(self.gist)

    @property
    def line(self) -> str:
        return f"`{self.id[:10]}` ({self.date[:10]}) {printable(self.subject)}"


def _topics_in(text: str) -> frozenset[str]:
    """The words that say something, without links and commit ids."""
    words = re.findall(r"[^\W\d]\w{2,}", re.sub(r"\S+[/#]\S+|\b[\da-f]{7,}\b", "", text.lower()))
    return frozenset(word.removesuffix("s") for word in set(words) - set(_COMMON.split()))
