"""Review comments that give an instruction, or say `/hive remember`. Their text is only ever quoted."""

import re
from collections import defaultdict
from collections.abc import Sequence

from hive_lsp.core.memory import fences, prose
from hive_lsp.core.memory.model import Anchor
from hive_lsp.features.importers.formats.commented_code import commented_symbol
from hive_lsp.features.importers.formats.data import Value, json_values
from hive_lsp.features.importers.formats.instructions import as_title, instruction_in
from hive_lsp.features.importers.formats.markdown import sentences
from hive_lsp.features.importers.formats.mentions import Codebase, few_paths
from hive_lsp.features.importers.formats.model import (
    Draft,
    Harvest,
    InputFile,
    Malformed,
    Note,
    digest_of_words,
    lesson,
    quoted,
)

_LONGEST = 2000
# Hivelore also takes its name without the slash, and `hivelore:` alone.
_REMEMBER = re.compile(r"(?i)(?<!\S)(?:(?:/hive(?:-lsp)?|/?hivelore[:,]?)\s+remember\b[:,]?|hivelore:)")


def read_comments(review: InputFile, codebase: Codebase, conversation: InputFile | None = None) -> Harvest:
    """Of a pull request's `conversation`, only the requests to remember count."""
    asked = filter(_asks_to_remember, _comments_in(conversation)) if conversation else ()
    said: dict[str, list[tuple[str, Value]]] = defaultdict(list)
    skipped = []
    for comment in (*_comments_in(review), *asked):
        instruction = _instruction_of(comment)
        if reason := _reason_to_skip(comment, instruction, codebase):
            skipped.append(Note(_source(comment), reason))
        elif instruction:
            said[digest_of_words(as_title(instruction))].append((instruction, comment))
    # What reviewers had to say again comes first.
    ranked = sorted(said.items(), key=lambda pair: -len(pair[1]))
    drafts = [_draft(key, sayings[0][0], [comment for _, comment in sayings], codebase) for key, sayings in ranked]
    return Harvest(drafts, skipped)


def _instruction_of(comment: Value) -> str | None:
    """What follows `/hive remember` is a rule however it is worded."""
    words = fences.without_fences(_own_words(comment))
    if not (request := _REMEMBER.search(words)):
        return instruction_in(words, firm=True)
    rule = re.sub(r"(?i)^\s*(?:that|to)\s", "", words[request.end() :])
    return next((sentence for sentence in sentences(rule) if re.search(r"\w", sentence)), None)


def _asks_to_remember(comment: Value) -> bool:
    return bool(_REMEMBER.search(fences.without_fences(_own_words(comment))))


def _comments_in(document: InputFile) -> list[Value]:
    return [comment for page in json_values(document) for comment in _comments(page)]


def _comments(page: Value) -> list[Value]:
    if isinstance(page.raw, dict) and "message" in page.raw:
        raise Malformed(f"{page.file} holds an error from GitHub: {page.at('message').text()}")
    # A workflow's event holds one comment.
    if isinstance(page.raw, dict) and "comment" in page.raw:
        page = page.at("comment")
    # `gh api --slurp` wraps the pages in a list.
    comments = [comment for item in page.one_or_more() for comment in item.one_or_more()]
    if not all(isinstance(comment.raw, dict) and "body" in comment.raw for comment in comments):
        raise Malformed(f"{page.file} is not a list of review comments, each with a `body` and a `path`")
    return comments


def _own_words(comment: Value) -> str:
    return re.sub(r"(?m)^ *>.*|<!--(?s:.*?)-->", "", comment.at("body").text()[: 10 * _LONGEST])


def _source(comment: Value) -> str:
    return comment.at("html_url").text() or f"comment {comment.at('id').raw}"


def _reason_to_skip(comment: Value, instruction: str | None, codebase: Codebase) -> str:
    if comment.at("user", "type").text() == "Bot" or comment.at("user", "login").text().endswith("[bot]"):
        return "written by a bot"
    if not instruction:
        return "gives no instruction"
    # Its file may be new in the pull request, and a comment in the conversation has none.
    if _asks_to_remember(comment):
        return ""
    if not comment.at("path").text():
        return "not about a file"
    return "" if comment.at("path").text() in codebase.files else "its file is gone"


def _apart_from_suggestion(body: str) -> tuple[str, str]:
    """The comment without its `suggestion` blocks, and the code in the first of them."""
    suggestions = [fence for fence in fences.fences_in(body) if fence.labels[:1] == ("suggestion",)]
    lines = (line for number, line in enumerate(body.split("\n")) if not any(number in s.lines for s in suggestions))
    return "\n".join(lines).strip(), suggestions[0].code.rstrip() if suggestions else ""


def _anchor(comments: Sequence[Value], codebase: Codebase) -> Anchor:
    """The commented files and, where a reviewer asked for the lesson, the definition that they pointed at."""
    placed = [(path, comment) for comment in comments if (path := comment.at("path").text())]
    symbols = (
        commented_symbol(path, codebase.text_of(path), comment.at("diff_hunk").code(), comment.at("line").number())
        for path, comment in placed
        if _asks_to_remember(comment) and comment.at("subject_type").text() != "file"
    )
    return Anchor(few_paths(path for path, _ in placed), tuple(dict.fromkeys(filter(None, symbols))))


def _draft(key: str, instruction: str, comments: list[Value], codebase: Codebase) -> Draft:
    first = comments[0]
    words, suggestion = _apart_from_suggestion(_own_words(first))[0], _apart_from_suggestion(first.at("body").text())[1]
    credits = [f"- {c.at('user', 'login').text() or 'A deleted account'}: {_source(c)}" for c in comments]
    memory = lesson(
        as_title(instruction),
        quoted(prose.shorten(_REMEMBER.sub("", words, count=1), _LONGEST)),
        f"**Instead, use:**\n\n{fences.fenced(suggestion)}" if suggestion else "",
        "## Said in review\n\n" + "\n".join(dict.fromkeys(credits[:5])),
        type="convention",
        anchor=_anchor(comments, codebase),
    )
    return Draft(key, _source(first), memory)
