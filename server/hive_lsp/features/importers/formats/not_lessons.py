"""Tells what in a file of instructions is no lesson about the code: a question, a checklist, a procedure, etiquette."""

import re

from hive_lsp.core.agents.registry import INSTRUCTION_FILES
from hive_lsp.features.importers.formats import markdown
from hive_lsp.features.importers.formats.markdown import Block, Chapter

TOOLS = frozenset(
    """
    npm npx pnpm yarn bun pip pip3 uv uvx poetry conda python python3 node make just task git gh go cargo mvn gradle
    docker kubectl brew apt sudo cd rm curl grep rg sed find cat ls pytest tox nox ruff mypy black prettier eslint jest
    tsc bazel dotnet composer bundle rake turbo nx pre-commit
    """.split()  # noqa: SIM905
)
_HEADINGS = {
    "a checklist": r"check ?list|definition of done|quality gates?|before (?:you )?(?:commit|submit|push|finish|open)",
    "a procedure": (
        r"\bsteps?\b|how to|workflows?$|\bprocess$|procedure|getting started|quick ?start|set[- ]?up$"
        r"|install|\bcommands$|^running\b|releas(?:e|es|ing)$|troubleshoot|debugging|verification|prerequisites"
    ),
    "about how to work, not about the code": (
        r"\breview|pull requests?|\bPRs?\b|\bcommit(?:s|ting)?\b|\bgit\b|\bbranch|\bissues?\b(?<!known issues)"
        r"(?<!common issues)|\bpersona\b|\btone\b|communicat|collaborat|\bAI\b|\bLLM|disclos|contribut(?:ion|ing) "
        r"(?:rules|polic)|philosophy|principles|\bpushing\b|updating doc|\bskills?\b|\bplanning\b|gathering"
    ),
}
_QUESTION = re.compile(r"\?[\"”')*_]*$")
_EXAMPLE = re.compile(r"(?i)\W*(?:examples?|e\.g\.|for example|why|if (?:yes|no|not|so))\b[^:]{0,20}[:,]")
_CONDUCT = re.compile(
    r"(?i)\b(?:PRs?|pull requests?|commit messages?|reviewers?|maintainers?|humans?|co-?author\w*|force[- ]push"
    r"|(?:ask|tell|inform|notify|confirm with|check with) (?:the )?(?:users?|first|for|before)"
    r"|the users? (?:asks?|tells?)"
    r"|(?:explicitly|unless|when|if|been) (?:asked|requested|told|instructed)"
    r"|your (?:response|answer|reply|work)"
    r"|(?:this|that|the root) (?:file|document|guide|section)|(?:README|CONTRIBUTING)\.md|sub-?agents?"
    r"|(?:create|open|file|reply to) an? issue|worktrees?|uncommitted|rebase|amend"
    r"|security reports?|offer to|do not commit unless|attempt to|impersonate|screenshots?|(?:is|be) running)\b"
    r"|\b(?:read|see|consult|refer to|follow|check)\b.{0,60}(?:\.md\b|\bdocs?\b|documentation|guidelines|guide\b)"
)
_INSTRUCTION_FILE = re.compile("|".join(re.escape(name) for name in INSTRUCTION_FILES if name.endswith(".md")))
_ABOUT_A_GUIDE = re.compile(r"\bCONTRIBUTING\.md|(?i:^(?:read|follow) )")
_RUNNING = re.compile(r"(?i)(?:^|\b(?:always|must|should|never|not|don't|then|and) |[,;:] )(?:re-?)?run\b")
_GENERATING = re.compile(r"(?i)gen(?:erat\w+)?\b|codegen|\b(?:after|whenever) (?:you )?(?:chang|edit|modif|add)")
# It leans on a sentence before it, and means nothing as a title.
_LEANING = re.compile(
    r"(?i)\W*(?:it|its|they|this|that|these|those|both|either|otherwise|so|then|here|as such|instead|whichever)\b"
    r"|.{0,45}\b(?:these|those|the (?:following|above|below))\b|(?:[^\s:]+ ){1,3}(?:it|them|this|that)\b"
)
_ORDER = re.compile(r"(?i)\W*(?:never|always|do not|don't|avoid|prefer|use|no)\b")
_LONGEST_RULE, _LONGEST_ITEM = 50, 130  # words
_REASON = re.compile(r"(?i)\b(?:because|so that|otherwise|or else|to (?:avoid|prevent)|since|breaks?|causes?)\b")
_LIMIT = re.compile(
    r"(?i)\b(?:never|not|no|don't|avoid|must|only|always|instead|rather than|over|free of|without)\b|❌"
)
_PLATITUDE = re.compile(
    r"(?i)\b(?:clean|clear(?:ly)?|simple|small|short|concise|readab\w+|maintainab\w+|meaningful|descriptive|focused"
    r"|appropriate(?:ly)?|proper(?:ly)?|best practices?|good|idiomatic|consisten\w+|unnecessar\w+|unrelated|relevant"
    r"|existing (?:patterns?|conventions?|style|code)|over-?engineer\w*|minimal|when possible|where possible|assum\w+"
    r"|guess\w*|thorough\w*|comprehensive|speculative|premature\w*|obvious|in mind|realistic"
    r"|actionable|confusing|intentional|concerning|contextual|in doubt)\b"
)


def is_command(code: str) -> bool:
    """Whether a code span is something to type in a shell."""
    first, _, rest = code.partition(" ")
    return first in TOOLS or first.startswith(("./", "--")) or bool(re.search(r"(?:^| )--\w", rest))


def why_no_rule(block: Block) -> str | None:
    """What the block is, if by its form it lays nothing down, whatever code it names."""
    said = markdown.sentences(block.text)
    if block.is_checkbox:
        return "a checklist"
    if any(_QUESTION.search(sentence) for sentence in (*said[:1], *said[-1:])):
        return "a question"
    return "an example or an answer" if said and _EXAMPLE.match(said[0]) else None


def is_a_story(block: Block) -> bool:
    """Whether it is too long to be about one rule."""
    return len(block.text.split()) > _LONGEST_ITEM


def _is_a_description(rule: str, block: Block) -> bool:
    """Whether the rule is an aside in an account of the code, which as a lesson would bury it."""
    said = markdown.sentences(block.text)
    is_the_opening = any(sentence.rstrip(".:!").lower()[:40] in rule.lower() for sentence in said[:1])
    is_an_order = _ORDER.match(rule)
    if len(rule.split()) > _LONGEST_RULE and not is_an_order:
        return True
    return is_a_story(block) if is_the_opening or is_an_order else len(block.text.split()) > _LONGEST_RULE


def why_not_kept(rule: str, block: Block, chapter: Chapter, *, is_firm: bool) -> str | None:
    """Why a sentence that gives an instruction, and forbids no named code, is not worth a lesson."""
    # A document's title says little about its parts, unless the whole of it is for reviewers.
    headings = [h for at, h in enumerate(chapter.headings) if at or len(chapter.headings) == 1 or "review" in h.lower()]
    for reason, words in _HEADINGS.items():
        is_a_warning = reason == "a procedure" and re.match(r"(?i)never|do not|don't", rule) and not block.is_step
        if not is_a_warning and any(re.search(words, heading, re.IGNORECASE) for heading in headings):
            return reason
    code = [span for span in re.findall("`([^`]+)`", rule) if not is_command(span)]
    words = re.sub("`[^`]*`", "code", rule).replace("’", "'")
    if (block.is_step and not is_firm) or (_RUNNING.search(words) and not _GENERATING.search(rule)):
        return "a procedure"
    if _CONDUCT.search(words) or _INSTRUCTION_FILE.search(rule) or _ABOUT_A_GUIDE.search(rule):
        return "about how to work, not about the code"
    if _is_a_description(rule, block):
        return "describes how the code works"
    if _LEANING.match(words) or re.search(r": (?:It|They|This|Whichever|Note)\b", words):
        return "it does not stand on its own"
    is_pointed = _GENERATING.search(rule) or _LIMIT.search(words) or _REASON.search(block.text) or is_firm
    if not code and (_PLATITUDE.search(words) or not is_pointed):
        return "too general"
    return None
