"""The reverts, hotfixes and repeated fixes in a history, best first."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.memory.fences import fenced
from hive_lsp.core.memory.layout import roots_above
from hive_lsp.core.memory.model import Anchor, Sensor
from hive_lsp.core.syntax.definitions import enclosing
from hive_lsp.core.syntax.file_kinds import is_test_file
from hive_lsp.core.syntax.languages import extension_of
from hive_lsp.features.importers.formats.commits import FileEdit, LoggedCommit
from hive_lsp.features.importers.formats.mentions import Codebase, few_paths, is_foreign, is_own_source
from hive_lsp.features.importers.formats.model import Draft, Note, digest, lesson, quoted
from hive_lsp.features.learn.derive.model import ChangedFile

MOST_FILES = 25
FOCUSED = 3  # source files in a fix that is about one thing
_CONFIGURATION = ("sql", "prisma", "conf", "properties", "yaml", "yml", "vue", "svelte", "pyx", "css", "html")
_NOT_THE_PRODUCT = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]+|docs?|examples?|releasenotes|changelog\w*|locales?|l10n)/|^\.|[.-]lock\b"
)
_TOKEN = re.compile(r"[^\W\d]\w*|[=!<>]=+|\|\||\?[?.]")
_MOST_CHANGED_LINES = 40
_NEIGHBOURS = 60

# The texts before and after an edit.
ReadEdit = Callable[[FileEdit], tuple[str, str]]


class Lead(NamedTuple):
    """Something that may be a lesson."""

    # A habit is the same edit, made again. A hotspot is the same place, fixed again.
    kind: Literal["revert", "hotfix", "habit", "hotspot"]
    commits: tuple[LoggedCommit, ...]  # newest first
    paths: tuple[str, ...]
    score: float


def product_edits(commit: LoggedCommit, codebase: Codebase) -> list[FileEdit]:
    """Those of code that is still there or, failing that, of configuration."""
    alive = [e for e in commit.edits if e.path in codebase.files and not _NOT_THE_PRODUCT.search(e.path)]
    alive = [e for e in alive if is_scanned(e.path) and not is_test_file(e.path) and not is_foreign(e.path)]
    return [e for e in alive if is_own_source(e.path)] or [
        e for e in alive if extension_of(e.path) in _CONFIGURATION or "dockerfile" in e.path.lower()
    ]


def incidents(
    commits: Sequence[LoggedCommit], codebase: Codebase, read: ReadEdit, skipped: list[Note]
) -> Iterator[Lead]:
    """Reverts and hotfixes. `commits` are newest first."""
    later: set[str] = set()
    for age, commit in enumerate(commits):
        kind, gist = commit.kind, commit.gist.lower()
        if kind in ("revert", "hotfix"):
            edits = product_edits(commit, codebase)
            if reason := commit.noise or _reason_to_skip(commit, edits, gist in later, codebase, read):
                skipped.append(Note(commit.id[:10], reason))
            else:
                score = 2 * bool(commit.topics) + 2 * bool(commit.reason) + (len(edits) <= FOCUSED) - age / len(commits)
                yield Lead(kind, (commit,), tuple(edit.path for edit in edits), score)
        later.add(gist)


def _reason_to_skip(
    commit: LoggedCommit, edits: list[FileEdit], is_repeated: bool, codebase: Codebase, read: ReadEdit
) -> str:
    if not edits:
        return "it changed no code that is still there"
    if commit.size > MOST_FILES:
        return "too large to teach one thing"
    if not commit.gives_a_reason:
        return "it gives no reason of its own"
    changes = {edit.path: changed_lines(*read(edit)) for edit in edits}
    if all("".join("".join(gone).split()) == "".join("".join(new).split()) for gone, new in changes.values()):
        return "formatting"
    today = {path: set(map(str.strip, text.split("\n"))) for path, text in codebase.read(changes).items()}
    back = [line in today.get(path, ()) for path, (gone, _) in changes.items() for line in gone if len(line) > 8]
    if (commit.kind == "revert" and is_repeated) or sum(back) > len(back) * 0.4:
        return "what it took out is back"
    return ""


def changed_lines(before: str, after: str) -> tuple[list[str], list[str]]:
    """The lines that only the one text has, and those that only the other has. Much cheaper than a diff."""
    old, new = (dict.fromkeys(map(str.strip, text.split("\n"))) for text in (before, after))
    return [line for line in old if line not in new], [line for line in new if line not in old]


def definitions_written(path: str, before: str, after: str) -> set[str]:
    new = set(changed_lines(before, after)[1]) - {""}
    written = [(number, line) for number, line in enumerate(after.split("\n"), start=1) if line.strip() in new]
    around = (enclosing(path, after, number, len(line.rstrip())) for number, line in written[:_MOST_CHANGED_LINES])
    return {definition.qualified_name for definition in around if definition}


def is_whole_change(files: Sequence[ChangedFile], sites: int) -> bool:
    """In a larger change, one edit that a pattern can describe is seldom the one that mattered."""
    return sum(len(lines) for file in files for lines in changed_lines(file.before, file.after)) <= 6 + 2 * sites


def focused_fixes(commits: Sequence[LoggedCommit], codebase: Codebase) -> dict[LoggedCommit, list[FileEdit]]:
    """A fix that was picked onto another branch, or reverted and made again, is still one fix."""
    undone = {commit.gist for commit in commits if commit.kind == "revert"}
    fixes = {c.edits: c for c in commits if c.kind in ("fix", "hotfix") and not c.noise and c.gist not in undone}
    # A pick onto other code has other edits, and keeps its subject, its author's date and its files.
    distinct = {(c.subject, c.date, *(edit.path for edit in c.edits)): c for c in fixes.values()}.values()
    edited = {commit: product_edits(commit, codebase) for commit in distinct if commit.size <= MOST_FILES}
    return {commit: edits for commit, edits in edited.items() if 0 < len(edits) <= FOCUSED}


def habits(fixes: Mapping[LoggedCommit, list[FileEdit]], read: ReadEdit) -> Iterator[Lead]:
    """Fixes that traded the same words within a line. It takes a sensor to confirm that they are the same mistake."""
    alike: dict[object, dict[LoggedCommit, str]] = defaultdict(dict)
    for commit, edits in fixes.items():
        for edit in edits:
            for trade in _trades(*changed_lines(*read(edit))):
                alike[trade, extension_of(edit.path)][commit] = edit.path
    for group in {tuple(group): group for group in alike.values() if len(group) > 1}.values():
        yield Lead("habit", tuple(group), tuple(dict.fromkeys(group.values())), 5 + len(group) / 10)


def _trades(gone: list[str], new: list[str]) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    if not new or len(gone) + len(new) > _MOST_CHANGED_LINES:
        return
    candidates = [frozenset(_TOKEN.findall(line)) for line in new]
    for old in (frozenset(_TOKEN.findall(line)) for line in gone if not line.startswith(("#", "//", "*"))):
        nearest = max(candidates, key=lambda words: len(words & old) - len(words ^ old) / 2)
        if nearest & old and 0 < len(nearest ^ old) <= 5:
            yield old - nearest, nearest - old


def hotspots(commits: Sequence[LoggedCommit], fixes: Mapping[LoggedCommit, list[FileEdit]]) -> Iterator[Lead]:
    """A busy file gets many fixes, so they must be about the same thing, or be most of what happens to it."""
    changes = Counter(edit.path for commit in commits for edit in commit.edits)
    everywhere = Counter(word for commit in fixes for word in commit.topics)
    by_file = defaultdict(list)
    for commit, edits in fixes.items():
        for edit in edits:
            by_file[edit.path].append(commit)
    for path, own in by_file.items():
        by_topic = defaultdict(list)
        for commit in own:
            words = sorted(word for word in commit.topics if everywhere[word] <= 8 + len(fixes) / 25)[:12]
            for topic in (*combinations(words, 1), *combinations(words, 2)):
                # Every fix to `anthropic.py` is about Anthropic.
                if not all(word in path.lower() for word in topic):
                    by_topic[topic].append(commit)
        # Two fixes that share two words, or three that share one and are most of the file's fixes.
        pairs = [group for topic, group in by_topic.items() if len(topic) == 2 and len(group) >= _enough(topic, path)]
        singles = [group for group in by_topic.values() if len(group) >= max(3, len(own) * 0.6)]
        if same := max(pairs or singles, key=len, default=None):
            yield Lead("hotspot", tuple(same), (path,), min(len(same), 5) - (0.5 if pairs else 1.5))
        elif len(own) >= 3 and len(own) >= changes[path] * 0.75:
            yield Lead("hotspot", tuple(own), (path,), 0.5)


def _enough(topic: Sequence[str], path: str) -> int:
    """A word of the file's own path is weak evidence."""
    return 4 if any(word in path.lower() for word in topic) else 2


def neighbourhood(paths: Sequence[str], codebase: Codebase) -> tuple[list[str], list[str]]:
    """The widest folders around the paths in which a sensor is quick to try, and their files of the same kind.

    In a small repository that is the root. A path in a crowded folder stands for itself.
    """
    extensions = tuple({f".{extension_of(path)}" if extension_of(path) else path for path in paths})
    alike = [path for path in codebase.files if path.endswith(extensions)]
    sizes = Counter(folder for path in alike for folder in roots_above(path))
    places = {next((f for f in roots_above(path) if sizes[f] <= _NEIGHBOURS), path) for path in paths}
    return sorted(places), [path for path in alike if path.startswith(tuple(places))]


def within(places: Sequence[str], sensor: Sensor) -> Sensor:
    """A guess runs only where it was tried."""
    scopes = ([place + glob for glob in sensor.paths] if place[-1:] in ("", "/") else [place] for place in places)
    return sensor._replace(paths=tuple(entry for scope in scopes for entry in scope))


def draft_of(lead: Lead, sensor: Sensor | None, symbols: Sequence[str]) -> Draft:
    newest, name = lead.commits[0], posixpath.basename(lead.paths[0])
    gist = newest.gist if newest.topics else f"a change to {name}"
    # "Keep" and "needs" mark what follows as advice, so the engine does not flag a fix's own names as the mistake.
    title = {
        "revert": f"Reverted: {gist}" if newest.names_what_it_reverts else f"A revert to keep: {gist}",
        "hotfix": f"A hotfix to keep: {gist}",
        "habit": sensor.message.rstrip(".") if sensor else gist,
        "hotspot": f"{name} needs care: {len(lead.commits)} fixes{_about(lead.commits)}",
    }[lead.kind]
    summary = {
        "revert": "This was tried, and taken out again.",
        "hotfix": "This had to be fixed in a hurry.",
        "habit": f"The same mistake was fixed {len(lead.commits)} times.",
        "hotspot": "This keeps breaking. Read these fixes before you change it.",
    }[lead.kind]
    reason = next((commit.reason for commit in lead.commits if commit.reason), "")
    memory = lesson(
        title,
        f"**Why:** {summary}",
        quoted(reason),
        *(f"**Bad:**\n\n{fenced(code)}" for code in (sensor.examples_bad if sensor else ())),
        *(f"**Instead, use:**\n\n{fenced(code)}" for code in (sensor.examples_good if sensor else ())),
        "## Commits\n\n" + "\n".join(f"- {commit.line}" for commit in lead.commits[:10]),
        type="attempt" if lead.kind == "revert" else "gotcha",
        tags=(lead.kind if lead.kind in ("revert", "hotfix") else "repeated-fix",),
        anchor=Anchor(few_paths(lead.paths), tuple(symbols)),
        sensor=sensor,
    )
    keys = {"hotspot": f"fixes/{lead.paths[0]}", "habit": f"fixes/{digest(title)}"}
    return Draft(keys.get(lead.kind, newest.id), newest.id, memory)


def _about(commits: Sequence[LoggedCommit]) -> str:
    shared = frozenset.intersection(*(commit.topics for commit in commits))
    words = [word for word in re.findall(r"\w+", commits[0].gist) if word.lower().removesuffix("s") in shared]
    return f" about “{' '.join(dict.fromkeys(words))}”" if words else ""
