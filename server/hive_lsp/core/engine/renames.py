"""Finds renamed files. Git's own detection misses untracked files, and obeys settings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from posixpath import splitext

from hive_lsp.core.syntax.tokens import squeezed, words_of

_SIMILAR = 0.5
_COMMON_LINE = 50  # a line that more files hold says nothing about which is which
_MOST_CANDIDATES = 5


def find_renames(gone: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """New path to old path, for the files that share half their text, formatting aside."""
    renames = dict(_identical(gone, new))
    for find in (_similar, _with_another_extension):
        taken = set(renames.values())
        left = {path: text for path, text in gone.items() if path not in taken}
        added = {path: text for path, text in new.items() if path not in renames}
        for path, old in find(left, added) if left and added else ():
            if path not in renames and left.pop(old, None) is not None:
                renames[path] = old
    return renames


def _identical(gone: Mapping[str, str], new: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, files in enumerate((gone, new)):
        for path in sorted(files):
            groups.setdefault(files[path], ([], []))[side].append(path)
    for olds, news in groups.values():
        if len(olds) == len(news) == 1:
            yield news[0], olds[0]
        elif olds and news:
            yield from _by_path_ending(olds, news)


def _by_path_ending(olds: list[str], news: list[str]) -> Iterator[tuple[str, str]]:
    """Among copies of one text, those whose paths end in the most folders alike go together."""
    for depth in range(max(path.count("/") for path in olds) + 1, -1, -1):
        waiting: dict[tuple[str, ...], list[str]] = {}
        for old in reversed(olds):
            waiting.setdefault(_ending(old, depth), []).append(old)
        unmatched = []
        for path in news:
            if candidates := waiting.get(_ending(path, depth)):
                yield path, candidates.pop()
            else:
                unmatched.append(path)
        olds, news = sorted(old for candidates in waiting.values() for old in candidates), unmatched


def _ending(path: str, depth: int) -> tuple[str, ...]:
    return tuple(path.split("/")[::-1][:depth])


def _similar(gone: Mapping[str, str], new: Mapping[str, str]) -> list[tuple[str, str]]:
    """The most similar first."""
    old_lines = {path: lines_of(text) for path, text in gone.items()}
    holders: dict[bytes, list[str]] = {}
    for path, lines in old_lines.items():
        for line in lines:
            holders.setdefault(line, []).append(path)
    pairs = []
    for path, text in new.items():
        lines = lines_of(text)
        votes = Counter(old for line in lines if len(olds := holders.get(line, ())) <= _COMMON_LINE for old in olds)
        for old, _ in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))[:_MOST_CANDIDATES]:
            score = weight(lines & old_lines[old]) / max(weight(lines), weight(old_lines[old]))
            if score >= _SIMILAR:
                pairs.append((score, _shared_ending(old, path), path, old))
    return [(path, old) for _, _, path, old in sorted(pairs, reverse=True)]


def _with_another_extension(gone: Mapping[str, str], new: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A port, as from `.js` to `.ts`, may change most lines and still keep most words."""
    by_stem = {splitext(path)[0]: path for path in sorted(gone)}
    for path, text in sorted(new.items()):
        if (old := by_stem.get(splitext(path)[0])) and old in gone:
            before, after = words_of(gone[old]), words_of(text)
            if len(before & after) >= _SIMILAR * len(before):
                yield path, old


def lines_of(text: str) -> set[bytes]:
    """Without the signs that formatting changes."""
    return set(squeezed(text.replace("\n", "\0")).split(b"\0")) - {b""}


def weight(lines: Iterable[bytes]) -> int:
    return sum(map(len, lines))


def _shared_ending(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one[::-1], other[::-1], strict=False)) if a != b), len(one))
