"""Regex candidates, for a changed line in a file that has no grammar."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate

from hive_lsp.learn.model import Candidate, ChangedFile, Instance, Needs
from hive_lsp.memory.model import Sensor
from hive_lsp.syntax.comments import comment_style

_TOKEN = re.compile(r"(?:(?<!\S)--?)?\w+(?:-\w+)*|[^\w\s]")
_PROSE_OR_GENERATED = re.compile(
    r"(?i)\.(md|markdown|mdx|rst|txt|adoc|tex|po|csv|tsv|svg|lock|sum|map|snap|log|ipynb)$|[-.]lock\.\w+$"
    r"|(^|/)(readme|license|changelog|changes|authors|notice|\.gitignore)$"
)
_MAX_LINE, _MAX_CHANGED_TOKENS, _MAX_HUNK, _MAX_FILE_LINES = 400, 12, 20, 20_000


def instances(file: ChangedFile) -> Iterator[Instance]:
    olds, news = file.before.split("\n"), file.after.split("\n")
    if _PROSE_OR_GENERATED.search(file.path) or len(olds) > _MAX_FILE_LINES:
        return
    style = comment_style(file.path)
    comments = style.line + tuple(opener for opener, _ in style.block) if style else ("#", "//")
    old_starts, new_starts = ([0, *accumulate(len(line) + 1 for line in side)] for side in (olds, news))
    for step, i, j, k, m in SequenceMatcher(None, olds, news).get_opcodes():
        for a in range(i, j) if step == "replace" and max(j - i, m - k) <= _MAX_HUNK else ():
            same_place = k + a - i
            b = max(range(k, m), key=lambda b: (_likeness(olds[a], news[b]), b == same_place))
            if olds[a].lstrip().startswith(comments) or _likeness(olds[a], news[b]) < 0.4:
                continue
            if found := _instance(file, olds[a], news[b], old_starts[a], new_starts[b]):
                yield found


def _likeness(old: str, new: str) -> float:
    if max(len(old), len(new)) > _MAX_LINE:
        return 0
    return SequenceMatcher(None, _TOKEN.findall(old), _TOKEN.findall(new), autojunk=False).ratio()


def _instance(file: ChangedFile, old: str, new: str, old_start: int, new_start: int) -> Instance | None:
    a, b = _TOKEN.findall(old), _TOKEN.findall(new)
    steps = [step for step in SequenceMatcher(None, a, b, autojunk=False).get_opcodes() if step[0] != "equal"]
    if not steps:
        return None
    first, last = steps[0][1], steps[-1][2]
    gone, came = a[first:last], b[steps[0][3] : steps[-1][4]]
    # A new number is a new version or a new limit; the old one was no mistake.
    is_number = re.sub(r"[\d.]", "", "".join(gone)) == re.sub(r"[\d.]", "", "".join(came)) and not re.search(
        r"[a-uw-z]\d", "".join(gone)
    )
    is_sentence = re.search(r"""[:="'>]\s*(?:[^\W\d]+,? ){4}""", old) and not re.search(r"\s-\w|\s--\w", old + new)
    if (
        len(gone) + len(came) > _MAX_CHANGED_TOKENS
        or is_number
        or is_sentence
        or not re.search(r"[\w<>=!]", "".join(gone + came))
    ):
        return None
    return Instance(
        file,
        (old_start, old_start + len(old)),
        (new_start, new_start + len(new)),
        (file.path.rpartition(".")[2], tuple(gone), tuple(came[:1])),
        partial(_replacements if gone else _omissions, old, new, first, last, len(b) - len(a)),
        lambda: [(old.strip(), new.strip())],
        lambda fixed, at: (old[: at[0] - old_start] + fixed + old[at[1] - old_start :]).split() == new.split(),
    )


def _replacements(old: str, new: str, first: int, last: int, growth: int, _: Sequence[Instance]) -> Iterator[Candidate]:
    """The changed tokens, with more and more of what leads up to them, and then of what follows."""
    a, b = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    starts = [first, *(n for n in reversed(range(first)) if _is_word(a[n][0]))]
    for start, end in [*((start, last) for start in starts), *((starts[-1], n + 1) for n in range(last, len(a)))]:
        mistake = old[a[start].start() : a[end - 1].end()]
        instead = new[b[start].start() : b[end + growth - 1].end()] if start < end + growth else ""
        words = [token[0].lower() for token in a[start:end] if _is_word(token[0])]
        telling = [
            word for word in words if word not in ("true", "false", "yes", "no", "on", "off") and not word.isdigit()
        ]
        is_value = start > 0 and a[start - 1][0] in "=:\"'" and words != ["latest"]
        if not telling or (is_value and len(words) == 1):
            continue
        is_rare = len(words) > 1 or re.search(r"\w[-_\d]|^--|^[A-Z]+$", mistake)
        sensor = Sensor("regex", pattern=_regex(a[start:end]), fix=instead.replace("$", "$$"))
        if words == ["latest"] and start > 0:
            lead = a[start - 1][0]
            sensor = sensor._replace(pattern=_regex(a[start - 1 : end]), fix=None)
            mistake, instead = lead + mistake, ""
        yield Candidate(sensor, mistake, instead, Needs.NOTHING if is_rare or not instead else Needs.FEW_HITS)


def _omissions(old: str, new: str, at: int, _: int, growth: int, peers: Sequence[Instance]) -> Iterator[Candidate]:
    """The words that start the command or statement, unless the added word comes after them."""
    a, b = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    added = b[at : at + growth]
    word = next((token for token in added if _is_word(token[0])), None)
    start = max((n + 1 for n in range(at - 1) if a[n][0] in "&|;<"), default=0)
    words = [n for n in range(start, at) if _is_word(a[n][0])]
    if word is None or not words:
        return
    # `RUN apt-get install` says more than `RUN`; `DELETE FROM users` says too much.
    leading = [n for n in words[:3] if n == words[0] or (words[:1] != [n] and a[n][0].isupper())]
    shortest = leading[-1] if len(leading) > 1 else words[min(2, len(words) - 1)]
    for end in (n + 1 for n in words if n >= shortest):
        head = a[words[0] : end]
        pattern = (
            rf"{_regex(head)}(?![^;]*{_regex([word])})"
            if old.rstrip().endswith(";")
            else rf"{_regex(head)}(?!.*{_regex([word])})"
        )
        mistake = old[head[0].start() : head[-1].end()]
        fix = "$&" + new[head[-1].end() : added[-1].end()].replace("$", "$$") if end == at else None
        spans_lines = old.rstrip().endswith(";")
        sensor = Sensor("regex", pattern=pattern, flags="s" * spans_lines, fix=fix)
        yield Candidate(sensor, mistake, new.strip(), missing=word[0])


def _is_word(token: str) -> bool:
    return re.search(r"\w", token) is not None


def _regex(tokens: Sequence[re.Match[str]]) -> str:
    """The tokens in JavaScript's dialect, with any white space between them."""
    pattern = r"(?<![\w-])" if _is_word(tokens[0][0]) else ""
    for left, token in zip([None, *tokens], tokens, strict=False):
        if left and _is_word(left[0]) and _is_word(token[0]):
            pattern += r"\s+"
        elif left and (left.end() < token.start() or "=" in left[0] + token[0]):
            pattern += r"\s*"
        pattern += "[\"']" if token[0] in "\"'" else re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", token[0])
    return pattern + (r"(?![\w-])" if _is_word(tokens[-1][0]) else "")
