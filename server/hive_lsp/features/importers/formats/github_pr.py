"""Review comments that give an instruction. Their text is only ever quoted."""

import re
from collections import defaultdict

from hive_lsp.core.memory import fences, prose
from hive_lsp.core.memory.model import Anchor
from hive_lsp.features.importers.formats.data import Value, json_values
from hive_lsp.features.importers.formats.instructions import as_title, instruction_in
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


def read_comments(document: InputFile, codebase: Codebase) -> Harvest:
    said: dict[str, list[tuple[str, Value]]] = defaultdict(list)
    skipped = []
    for comment in (comment for page in json_values(document) for comment in _comments(page)):
        instruction = instruction_in(_own_words(comment), firm=True)
        if reason := _reason_to_skip(comment, instruction, codebase):
            skipped.append(Note(_source(comment), reason))
        elif instruction:
            said[digest_of_words(as_title(instruction))].append((instruction, comment))
    # What reviewers had to say again comes first.
    ranked = sorted(said.items(), key=lambda pair: -len(pair[1]))
    drafts = [_draft(key, sayings[0][0], [comment for _, comment in sayings]) for key, sayings in ranked]
    return Harvest(drafts, skipped)


def _comments(page: Value) -> list[Value]:
    if isinstance(page.raw, dict) and "message" in page.raw:
        raise Malformed(f"{page.file} holds an error from GitHub: {page.at('message').text()}")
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
    if not comment.at("path").text():
        return "not about a file"
    return "" if comment.at("path").text() in codebase.files else "its file is gone"


def _apart_from_suggestion(body: str) -> tuple[str, str]:
    """The comment without its `suggestion` blocks, and the code in the first of them."""
    suggestions = [fence for fence in fences.fences_in(body) if fence.labels[:1] == ("suggestion",)]
    lines = (line for number, line in enumerate(body.split("\n")) if not any(number in s.lines for s in suggestions))
    return "\n".join(lines).strip(), suggestions[0].code.rstrip() if suggestions else ""


def _draft(key: str, instruction: str, comments: list[Value]) -> Draft:
    first = comments[0]
    words, suggestion = _apart_from_suggestion(_own_words(first))[0], _apart_from_suggestion(first.at("body").text())[1]
    credits = [f"- {c.at('user', 'login').text() or 'A deleted account'}: {_source(c)}" for c in comments]
    memory = lesson(
        as_title(instruction),
        quoted(prose.shorten(words, _LONGEST)),
        f"**Instead, use:**\n\n{fences.fenced(suggestion)}" if suggestion else "",
        "## Said in review\n\n" + "\n".join(dict.fromkeys(credits[:5])),
        type="convention",
        anchor=Anchor(few_paths(comment.at("path").text() for comment in comments)),
    )
    return Draft(key, _source(first), memory)
