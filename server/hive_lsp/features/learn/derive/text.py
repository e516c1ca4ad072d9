"""Regex candidates, for a changed line in a file that has no grammar."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.comments import comment_style
from hive_lsp.core.syntax.languages import extension_of, language_of
from hive_lsp.features.learn.derive.model import Candidate, ChangedFile, Instance, Needs, Worth, only

Tokens = Sequence[re.Match[str]]

_TOKEN = re.compile(r"(?:(?<!\S)--?)?\w+(?:-\w+|\.\d+)*|[^\w\s]")
_PROSE_OR_GENERATED = re.compile(
    r"(?i)\.(md|markdown|mdx|rst|txt|adoc|tex|po|csv|tsv|svg|lock|sum|mod|map|snap|log|ipynb|patch|diff|golden)$"
    r"|[-.]lock\.\w+$|(^|/)(readme|license|changelog|changes|authors|notice|version|\.gitignore|package\.json)$"
    r"|(^|/)(changelog|testdata|fixtures|locales?|i18n)/"
)
_VERSION = re.compile(r"\d+\.\d+|\b[0-9a-f]{7,}\b|[<>=~^]=?\s*\d|@v\d")
_VALUES = ("true", "false", "yes", "no", "on", "off")
_MAX_LINE, _MAX_CHANGED_TOKENS, _MAX_HUNK, _MAX_FILE_LINES = 400, 12, 20, 20_000


def instances(file: ChangedFile) -> Iterator[Instance]:
    olds, news = file.before.split("\n"), file.after.split("\n")
    if _PROSE_OR_GENERATED.search(file.path) or len(olds) > _MAX_FILE_LINES:
        return
    style = comment_style(file.path)
    comments = style.line + tuple(opener for opener, _ in style.block) if style else ("#", "//")
    old_starts, new_starts = ([0, *accumulate(len(line) + 1 for line in side)] for side in (olds, news))
    for step, i, j, k, m in SequenceMatcher(None, olds, news).get_opcodes():
        if step != "replace" or max(j - i, m - k) > _MAX_HUNK or _bare(olds[i:j]) == _bare(news[k:m]):
            continue
        for a in range(i, j):
            same_place = k + a - i
            b = max(range(k, m), key=lambda b: (_likeness(olds[a], news[b]), b == same_place))
            is_comment = olds[a].lstrip().startswith(comments) or news[b].lstrip().startswith(comments)
            if is_comment or _likeness(olds[a], news[b]) < 0.4:
                continue
            if found := _instance(file, olds[a], news[b], old_starts[a], new_starts[b]):
                yield found


def _bare(lines: Sequence[str]) -> str:
    """The lines without their layout."""
    return re.sub(r"[\s\\]", "", "".join(lines)).replace("'", '"').lower()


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
    is_sql = extension_of(file.path) == "sql"
    if language_of(file.path) == "bash" and (unquoted := _unquoted(old, new, gone, came)):
        candidates = only(unquoted)
    elif _teaches_nothing(old, new, gone, came):
        return None
    else:
        write = _replacements if gone else _omissions
        candidates = partial(write, old, new, first, last, len(b) - len(a), "i" * is_sql)
    is_name = re.match(r"""\W*(name|title|description|label|id|path|url|summary)["']?\s*[:=]""", old, re.IGNORECASE)
    return Instance(
        file,
        (old_start, old_start + len(old)),
        (new_start, new_start + len(new)),
        (file.path.rpartition(".")[2], tuple(gone), tuple(came[:1])),
        Worth.NONE
        if is_name and "http" not in gone
        else Worth.LIKELY
        if len({*gone, *came}) <= 4 or not gone
        else Worth.DOUBTFUL,
        candidates,
        [(old.strip(), new.strip())].copy,
        lambda fixed, at: (old[: at[0] - old_start] + fixed + old[at[1] - old_start :]).split() == new.split(),
    )


def _teaches_nothing(old: str, new: str, gone: list[str], came: list[str]) -> bool:
    """A new version, limit or sentence, a longer list, or new quotes."""
    went, arrived = " ".join(gone), " ".join(came)
    is_number = re.sub(r"[\d. ]", "", went) == re.sub(r"[\d. ]", "", arrived) and not re.search(r"[a-uw-z]\d", went)
    is_version = (
        _VERSION.search(old) and _VERSION.search(new) and re.search(r"\d", went + arrived) and arrived
    ) or re.match(r"[<>=~^@ ]+\d", went or arrived)
    is_sentence = re.search(r"""[:="'>]\s*(?:[^\W\d]+,? ){4}""", old) and not re.search(r"\s--?\w", old + new)
    same_words = re.findall(r"[\w<>=!]", went) == re.findall(r"[\w<>=!]", arrived)
    is_longer_list = not gone and "," in came
    is_large = len(gone) + len(came) > _MAX_CHANGED_TOKENS
    return bool(is_number or is_version or is_sentence or same_words or is_longer_list or is_large)


def _unquoted(old: str, new: str, gone: list[str], came: list[str]) -> Candidate | None:
    """A shell variable that the change put in quotes."""
    command = re.match(r"\s*([\w-]+)\s", old)
    if not command or "$" not in gone or came != ['"', *gone, '"'] or old.replace('"', "") != new.replace('"', ""):
        return None
    pattern = rf"""(?<=(?:^|[\s;&|(]){command[1]}\s(?:[^"'\n;&|]*\s)?)\$[\w{{][^\s"';&|)]*"""
    return Candidate(Sensor("regex", pattern=pattern, fix='"$&"'), f"Quote the variables that {command[1]} is given")


def _replacements(
    old: str, new: str, first: int, last: int, growth: int, flags: str, _: Sequence[Instance]
) -> Iterator[Candidate]:
    """The changed tokens, with more and more of what leads up to them, and then of what follows."""
    a, b = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    starts = [first, *(n for n in reversed(range(first)) if _is_word(a[n][0]))]
    spans = [*((start, last) for start in starts), *((starts[-1], n + 1) for n in range(last, len(a)))]
    if last < len(a) and a[last][0].isupper() and not any(_is_word(token[0]) for token in a[first:last]):
        spans.insert(0, (first, last + 1))
    is_called = old[a[last - 1].end() :].startswith("(")
    for start, end in spans:
        # Half a pair of quotes reads badly.
        end += end < len(a) and a[end][0] in "\"'" and any(token[0] == a[end][0] for token in a[start:end])
        mistake = old[a[start].start() : a[end - 1].end()]
        instead = new[b[start].start() : b[end + growth - 1].end()] if start < end + growth else ""
        words = [token[0].lower() for token in a[start:end] if _is_word(token[0])]
        is_value = start > 0 and a[start - 1][0] in "=:\"'" and words != ["latest"] and not is_called
        if all(word in _VALUES or word.isdigit() for word in words) or (is_value and len(words) == 1):
            continue
        is_rare = len(words) > 1 or is_called or re.search(r"\w[-_\d]|\d$|^--|[A-Z]{3}$", mistake)
        sensor = Sensor("regex", pattern=_regex(a[start:end]), flags=flags, fix=instead.replace("$", "$$"))
        if words == ["latest"] and start > 0:
            sensor = sensor._replace(pattern=_regex(a[start - 1 : end]), fix=None)
            mistake, instead = a[start - 1][0] + mistake, ""
        elif not instead:
            sensor = sensor._replace(pattern=rf"[ \t]*{sensor.pattern}")
        title = f"Use {instead} instead of {mistake}" if instead else f"Do not use {mistake}"
        yield Candidate(sensor, title, Needs.NOTHING if is_rare or sensor.fix is None else Needs.FEW_HITS)


def _omissions(
    old: str, new: str, at: int, _: int, growth: int, flags: str, peers: Sequence[Instance]
) -> Iterator[Candidate]:
    """The words that start the command or statement, unless the added word comes after them."""
    a, b = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    added = b[at : at + growth]
    word = next((token for token in added if _is_word(token[0])), None)
    start = max((n + 1 for n in range(at - 1) if a[n][0] in "&|;<("), default=0)
    words = [n for n in range(start, at) if _is_word(a[n][0]) and a[n][0] not in ("RUN", "run", "sudo")]
    if word is None or not words:
        return
    # `apt-get install` says more than `apt-get`; `DELETE FROM users` and `curl -s` say too much.
    is_shouted = a[words[0]][0].isupper()
    plain = r"[A-Z]+" if is_shouted else r"[a-z][a-z-]*"
    shortest = words[1] if words[1:2] == [words[0] + 1] and re.fullmatch(plain, a[words[1]][0]) else words[0]
    spans_lines = old.rstrip().endswith(";")
    rest = "[^;]*" if spans_lines else r"(?:[^\n\\]|\\[\s\S])*"
    for end in (n + 1 for n in words if n >= shortest):
        head, between = a[words[0] : end], a[end:at]
        is_options = all(token[0].startswith("-") for token in between) and word[0].startswith("-")
        options = r"(?:[ \t]+-[\w-]+)*" if between and is_options else ""
        pattern = rf"{_regex(head)}(?!{rest}{_regex([word])}){options}"
        insertion = new[b[at - 1].end() : added[-1].end()].replace("$", "$$")
        is_whole = is_options or (not between and len(added) == 1)
        sensor = Sensor("regex", pattern=pattern, flags=f"{flags}s", fix=f"$&{insertion}" if is_whole else None)
        yield Candidate(sensor, f"{old[head[0].start() : head[-1].end()]} needs {word[0]}", Needs.SOME_HITS)


def _is_word(token: str) -> bool:
    return re.search(r"\w", token) is not None


def _regex(tokens: Tokens) -> str:
    """The tokens in JavaScript's dialect, with any white space between them."""
    pattern = r"(?<![\w-])" if _is_word(tokens[0][0]) else ""
    for left, token in zip([None, *tokens], tokens, strict=False):
        if left and _is_word(left[0]) and _is_word(token[0]):
            pattern += r"\s+"
        elif left and (left.end() < token.start() or "=" in left[0] + token[0]):
            pattern += r"\s*"
        pattern += "[\"']" if token[0] in "\"'" else re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", token[0])
    return pattern + (r"(?![\w-]|\.\d)" if _is_word(tokens[-1][0]) else "")
