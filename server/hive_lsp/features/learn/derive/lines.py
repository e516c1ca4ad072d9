"""Writes regex candidates for a changed line in a file that has no grammar."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from hive_lsp.core.engine.line_diff import opcodes
from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import holds_secret, names_a_secret
from hive_lsp.core.syntax.comments import comment_style
from hive_lsp.core.syntax.languages import extension_of
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.model import ANY_NUMBER
from hive_lsp.features.learn.derive.sites import FEW, SOME, FixSite, Grade, Origin, Suggestion, ready_site
from hive_lsp.features.learn.derive.tree import Range

Tokens = Sequence[re.Match[str]]

TOKEN = re.compile(r"(?:(?<!\S)--?)?\w+(?:-\w+|\.\d+)*|[^\w\s]")
_VERSION = re.compile(r"\d+\.\d+|\b[0-9a-f]{7,}\b|[<>=~^]=?\s*\d|@v\d")
_LABEL = re.compile(r"""(?i)\W*(name|title|description|label|id|path|url|summary)["']?\s*[:=]""")
_VALUES = ("true", "false", "yes", "no", "on", "off")
_MAX_LINE, _MAX_CHANGED_TOKENS, _MAX_HUNK = 400, 12, 20
_ALIKE = 0.4


class Hunk(NamedTuple):
    """Whole lines that differ. Where as many came as went, each pair is a hunk of its own."""

    old: Range
    new: Range


def hunks_between(before: CodeFile, after: CodeFile) -> Iterator[Hunk]:
    olds, news = before.text.split("\n"), after.text.split("\n")
    old_starts, new_starts = ([0, *accumulate(len(line) + 1 for line in side)] for side in (olds, news))
    for step, i, j, k, m in opcodes(olds, news):
        pairs = [(i + n, i + n + 1, k + n, k + n + 1) for n in range(j - i)] if j - i == m - k else [(i, j, k, m)]
        for a, b, c, d in pairs if step != "equal" else ():
            yield Hunk((old_starts[a], old_starts[b]), (new_starts[c], new_starts[d]))


def sites(before: CodeFile, after: CodeFile) -> Iterator[FixSite]:
    style = comment_style(before.path, before.text)
    comments = style.line + tuple(opener for opener, _ in style.block) if style else ("#", "//")
    for hunk in hunks_between(before, after):
        olds, news = (_lines(file, place, comments) for file, place in ((before, hunk.old), (after, hunk.new)))
        if not news or max(len(olds), len(news)) > _MAX_HUNK or _bare(olds) == _bare(news):
            continue
        for old in olds:
            edit = max((_LineEdit(before, after, old, new) for new in news), key=lambda edit: edit.likeness)
            if edit.likeness >= _ALIKE and edit.steps and (site := edit.site()):
                yield site


def _lines(file: CodeFile, place: Range, comments: tuple[str, ...]) -> list[re.Match[str]]:
    lines = re.compile(".+").finditer(file.text, *place)
    return [line for line in lines if len(line[0]) <= _MAX_LINE and not line[0].lstrip().startswith(comments)]


def _bare(lines: Tokens) -> str:
    """The lines without their layout."""
    return re.sub(r"[\s\\]", "", "".join(line[0] for line in lines)).replace("'", '"').lower()


class _LineEdit:
    def __init__(self, before: CodeFile, after: CodeFile, old: re.Match[str], new: re.Match[str]) -> None:
        self.before, self.after, self.places = before, after, (old.span(), new.span())
        self.old, self.new = old[0], new[0]
        self.olds, self.news = list(TOKEN.finditer(self.old)), list(TOKEN.finditer(self.new))
        matcher = SequenceMatcher(None, TOKEN.findall(self.old), TOKEN.findall(self.new), autojunk=False)
        self.likeness = matcher.ratio()
        self.steps = [step for step in matcher.get_opcodes() if step[0] != "equal"]
        self.growth = len(self.news) - len(self.olds)
        self.sensor = Sensor("regex", flags="i" if extension_of(before.path) == "sql" else "", skip=("comments",))

    def site(self) -> FixSite | None:
        first, last = self.steps[0][1], self.steps[-1][2]
        gone, came = (
            [token[0] for token in side] for side in (self.olds[first:last], self.news[first : last + self.growth])
        )
        if self._teaches_nothing(gone, came):
            return None
        is_flag = all(word.startswith("-") for word in gone + came)
        grade = Grade.SURE if is_flag else Grade.LIKELY if len({*gone, *came}) <= 4 or not gone else Grade.DOUBTFUL
        gist = extension_of(self.before.path), tuple(gone), tuple(came[:1])
        candidates = list(self._replacements(first, last) if gone else self._omissions(first))
        origin, example = Origin.LIBRARY if is_flag else Origin.PROJECT, (self.old.strip(), self.new.strip())
        return ready_site((self.before, self.after), self.places, gist, grade, origin, candidates, [example])

    def _teaches_nothing(self, gone: list[str], came: list[str]) -> bool:
        """A new version, limit, name or sentence, a longer list, new quotes, or a secret."""
        old, new, went, arrived = self.old, self.new, " ".join(gone), " ".join(came)
        same_but_digits = re.sub(r"[\d. ]", "", went) == re.sub(r"[\d. ]", "", arrived)
        is_version = _VERSION.search(old) and _VERSION.search(new) and re.search(r"\d", went + arrived) and arrived
        return bool(
            (same_but_digits and not re.search(r"[a-uw-z]\d", went))
            or is_version
            or re.match(r"[<>=~^@ ]+\d", went or arrived)
            or (re.search(r"""[:="'>]\s*(?:[^\W\d]+,? ){4}""", old) and not re.search(r"\s--?\w", old + new))
            or (_LABEL.match(old) and "http" not in gone)
            or re.findall(r"[\w<>=!]", went) == re.findall(r"[\w<>=!]", arrived)
            or (not gone and "," in came)
            or len(gone) + len(came) > _MAX_CHANGED_TOKENS
            or holds_secret(f"{old}\n{new}")
            or (gone and names_a_secret(arrived))
        )

    def _replacements(self, first: int, last: int) -> Iterator[Suggestion]:
        """The changed tokens, with more and more of what leads up to them, and then of what follows."""
        olds, news = self.olds, self.news
        starts = [first, *(n for n in reversed(range(first)) if _is_word(olds[n][0]))]
        spans = [*((start, last) for start in starts), *((starts[-1], n + 1) for n in range(last, len(olds)))]
        if last < len(olds) and olds[last][0].isupper() and not any(_is_word(token[0]) for token in olds[first:last]):
            spans.insert(0, (first, last + 1))  # `= NULL`
        is_called = self.old[olds[last - 1].end() :].startswith("(")
        for start, end in spans:
            if end < len(olds) and olds[end][0] in "\"'" and any(token[0] == olds[end][0] for token in olds[start:end]):
                end += 1  # half a pair of quotes reads badly
            mistake = self.old[olds[start].start() : olds[end - 1].end()]
            instead = (
                self.new[news[start].start() : news[end + self.growth - 1].end()] if start < end + self.growth else ""
            )
            words = [token[0].lower() for token in olds[start:end] if _is_word(token[0])]
            is_value = start > 0 and olds[start - 1][0] in "=:\"'" and not is_called
            if all(word in _VALUES or word.isdigit() for word in words) or (is_value and len(words) == 1):
                continue
            is_rare = len(words) > 1 or is_called or re.search(r"\w[-_\d]|\d$|^--|[A-Z]{3}$", mistake)
            pattern = _regex(olds[start:end]) if instead else rf"[ \t]*{_regex(olds[start:end])}"
            sensor = self.sensor._replace(pattern=pattern, fix=instead.replace("$", "$$"))
            title = f"Use {instead} instead of {mistake}" if instead else f"Do not use {mistake}"
            yield Suggestion(sensor, title, ANY_NUMBER if is_rare else FEW)

    def _omissions(self, at: int) -> Iterator[Suggestion]:
        """The words that start the command or statement, unless the added word comes after them."""
        olds, added = self.olds, self.news[at : at + self.growth]
        word = next((token for token in added if _is_word(token[0])), None)
        start = max((n + 1 for n in range(at - 1) if olds[n][0] in "&|;<("), default=0)
        words = [n for n in range(start, at) if _is_word(olds[n][0]) and olds[n][0] not in ("RUN", "run", "sudo")]
        if word is None or not words:
            return
        # `apt-get install` says more than `apt-get`; `DELETE FROM users` and `curl -s` say too much.
        plain = r"[A-Z]+" if olds[words[0]][0].isupper() else r"[a-z][a-z-]*"
        shortest = words[1] if words[1:2] == [words[0] + 1] and re.fullmatch(plain, olds[words[1]][0]) else words[0]
        rest = "[^;]*" if self.old.rstrip().endswith(";") else r"(?:[^\n\\]|\\[\s\S])*"
        insertion = self.new[self.news[at - 1].end() : added[-1].end()].replace("$", "$$")
        for end in (n + 1 for n in words if n >= shortest):
            head, between = olds[words[0] : end], olds[end:at]
            is_options = all(token[0].startswith("-") for token in between) and word[0].startswith("-")
            options = r"(?:[ \t]+-[\w-]+)*" if between and is_options else ""
            fix = f"$&{insertion}" if is_options or (not between and len(added) == 1) else None
            pattern = rf"{_regex(head)}(?!{rest}{_regex([word])}){options}"
            title = f"{self.old[head[0].start() : head[-1].end()]} needs {word[0]}"
            yield Suggestion(self.sensor._replace(pattern=pattern, flags=f"{self.sensor.flags}s", fix=fix), title, SOME)


def _is_word(token: str) -> bool:
    return re.search(r"\w", token) is not None


def _regex(tokens: Tokens) -> str:
    """The tokens as a sensor's regular expression, with any white space between them."""
    pattern = r"(?<![\w-])" if _is_word(tokens[0][0]) else ""
    for left, token in zip([None, *tokens], tokens, strict=False):
        if left and _is_word(left[0]) and _is_word(token[0]):
            pattern += r"\s+"
        elif left and (left.end() < token.start() or "=" in left[0] + token[0]):
            pattern += r"\s*"
        pattern += "[\"']" if token[0] in "\"'" else escaped(token[0])
    return pattern + (r"(?![\w-]|\.\d)" if _is_word(tokens[-1][0]) else "")
