"""`bridges`: keeps the team's lessons current in the instruction files that agents read."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Literal, NamedTuple

from hive_lsp.core.agents.record import Instructions, RuleFolder
from hive_lsp.core.agents.registry import AGENTS, canonical_name
from hive_lsp.core.memory.layout import MEMORIES
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.provenance import is_guess
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError
from hive_lsp.features.agents import bridge_text
from hive_lsp.features.agents.bridge_globs import globs_of
from hive_lsp.features.agents.bridge_text import END, INTRODUCTION, START, blocks, outside_section, paths_of, size
from hive_lsp.features.agents.signs import HIVELORE_HEADER, has_files, sign_of
from hive_lsp.features.lessons.lookup import require_memories_folder
from hive_lsp.repo import clock, store
from hive_lsp.repo.git import Repo, ignored_among
from hive_lsp.repo.setup_plan import Plan

_ROOM = 5000  # a section is read in every conversation
_MOST_AREAS = 8
_MOST_GLOBS = 24
_FRONT_MATTER = re.compile(r"(?s)\A\ufeff?---\r?\n.*?\n---\r?\n")

_DEFAULT = "agents"  # the bridge that most agents read
_BY_BRIDGE = {agent.instructions.bridge or name: agent for name, agent in AGENTS.items()}
# The default comes first: the others' files are often links to its file, which then has to list every lesson.
TARGETS = {
    name: agent.instructions._replace(signs=agent.instructions.signs or agent.signs)
    for name, agent in {_DEFAULT: _BY_BRIDGE[_DEFAULT], **_BY_BRIDGE}.items()
}
_READS_FIRST_ONLY = next(agent for agent in AGENTS.values() if agent.instructions.reads_first_only)

# `unused` is where nothing shows that the team has the agent.
State = Literal["current", "stale", "missing", "obsolete", "invalid", "unused"]


class Bridge(NamedTuple):
    agent: str
    path: str
    state: State
    problem: str | None = None


def sync(repo: Repo, only: Sequence[str] = (), *, every: bool = False, check: bool = False) -> list[Bridge]:
    """Writes the sections, and returns each file's earlier state. By default, for the agents that are in use."""
    names = [_named(name) for name in only] or (list(TARGETS) if every else _in_use(repo))
    planner = _Planner(repo, names, asked_for=bool(only) or every)
    if not check:
        planner.plan.carry_out()
    return planner.bridges


def list_bridges(repo: Repo) -> list[Bridge]:
    used = _in_use(repo)
    planner = _Planner(repo, used)
    unused = [Bridge(name, planner.main_file(name), "unused") for name in TARGETS if name not in used]
    return [*planner.bridges, *unused]


def _named(name: str) -> str:
    known = canonical_name(name)
    if known in AGENTS:
        return AGENTS[known].instructions.bridge or known
    if known not in TARGETS:
        hint = did_you_mean(known, list(TARGETS)) or f"; choose from {', '.join(TARGETS)}"
        raise UserError(f"no bridge is named `{name}`{hint}")
    return known


def _in_use(repo: Repo) -> list[str]:
    plan = Plan(repo)

    def is_used(target: Instructions) -> bool:
        own = target.marked if target.reads_first_only else (*target.files, *target.marked)
        return has_files(repo, target.signs) or any(START in _text(plan, path) for path in own)

    return [name for name, target in TARGETS.items() if is_used(target)] or [_DEFAULT]


def _text(plan: Plan, path: str) -> str:
    with suppress(UserError, OSError):
        return plan.read(path) or ""
    return ""


def _shared_lessons(repo: Repo) -> list[Memory]:
    """What the whole team has and has accepted: blocking lessons first, then the newest."""
    require_memories_folder(repo)
    now = clock.now()
    memories = [
        memory
        for memory in store.load_memories(repo)
        if memory.is_active(now) and memory.type != "session_recap" and (memory.status == "validated" or memory.sensor)
        if not is_guess(memory)
        if memory.scope != "personal"
        and not memory.path.lower().startswith(f"{memory.root}{MEMORIES}personal/".lower())
    ]
    ignored = set(ignored_among(repo, [memory.path for memory in memories]))
    shared = [memory for memory in memories if memory.path not in ignored]
    return sorted(shared, key=lambda m: (blocks(m), m.requires_human_approval, m.created_at or ""), reverse=True)


def _by_area(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """The busiest folders get a file each and the other lessons share one, so that there are few files."""
    scoped = [(_area_of(paths), memory) for memory in memories if (paths := paths_of(memory))]
    busiest = dict(Counter(area for area, _ in scoped if area).most_common(_MOST_AREAS - 1))
    areas: dict[str, list[Memory]] = {}
    for area, memory in scoped:
        areas.setdefault(area if area in busiest else "other", []).append(memory)
    return areas


def _area_of(paths: Sequence[str]) -> str:
    """A name for the folder, at most two deep, that holds all the paths. Empty if only the root does."""
    common = posixpath.commonpath(paths).split("/")[:2]
    folders = takewhile(lambda part: not re.search(r"[*?{]|.\.", part), common)
    return "-".join(re.findall(r"\w+", " ".join(folders).lower()))[:60]


class _Planner:
    def __init__(self, repo: Repo, names: Sequence[str], *, asked_for: bool = False) -> None:
        self.repo = repo
        self.asked_for = asked_for
        self.plan = Plan(repo)
        self.lessons = _shared_lessons(repo)
        self.bridges: list[Bridge] = []
        self._done: set[str] = set()
        for name in (name for name in TARGETS if name in names):
            self._plan_target(name)

    def _is_file(self, path: str) -> bool:
        return os.path.isfile(self.repo.absolute(path)) or bool(_text(self.plan, path))

    def _is_peoples(self, path: str) -> bool:
        try:
            return bool(outside_section(_text(self.plan, path)).strip())
        except ValueError:
            return True

    def _hidden_by(self, path: str) -> list[str]:
        """The team's own files that an agent which takes the first file it finds would not read beside `path`."""
        order = _READS_FIRST_ONLY.instructions.files
        if path not in order or any(map(self._is_file, order[: order.index(path)])):
            return []
        return [later for later in order[order.index(path) + 1 :] if self._is_peoples(later)]

    def _rule_folder(self, name: str) -> RuleFolder | None:
        rules = TARGETS[name].rules
        if rules and rules.successor and os.path.isdir(self.repo.absolute(rules.successor)):
            return rules._replace(path=rules.successor)
        return None if not rules or os.path.isfile(self.repo.absolute(rules.path)) else rules

    def main_file(self, name: str) -> str:
        target, rules = TARGETS[name], self._rule_folder(name)
        folder = target.hiding_folder
        if folder and any(names for _, _, names in os.walk(self.repo.absolute(folder))):
            target = target._replace(files=tuple(path for path in target.files if path.startswith(folder)))
        if rules and self._is_file(rules.file()):
            return rules.file()
        existing = next(filter(self._is_file, target.files), None)
        path = existing or target.create
        if path and target.limit_is_soft:
            # Rather a file of its own than one that is new and hides another, or has no room left.
            text = _text(self.plan, path)
            path = None if self._hidden_by(path) and not existing else path
            path = None if START not in text and size(text) > (target.limit or 0) // 2 else path
        return path or (rules.file() if rules else "")

    def _plan_target(self, name: str) -> None:
        target, rules, main = TARGETS[name], self._rule_folder(name), self.main_file(name)
        if rules and main != rules.file() and self._is_left_by_hivelore(target, rules, main):
            rules = None
        general = [memory for memory in self.lessons if not rules or blocks(memory) or not paths_of(memory)]
        marked = [path for path in (*target.files, *target.marked) if START in _text(self.plan, path)]
        for path in dict.fromkeys([main, *marked]):
            heading = rules.heading() if rules and path == rules.file() else ""
            self._plan_file(name, path, heading, [*INTRODUCTION, *self._pointers(path)], general)
        if not rules:
            return
        areas = {rules.file(area): memories for area, memories in _by_area(self.lessons).items()}
        for path, memories in sorted(areas.items()):
            entries = sorted({entry for memory in memories for entry in paths_of(memory)})
            globs = [glob for entry in entries for glob in globs_of(entry, os.path.isdir(self.repo.absolute(entry)))]
            heading = rules.heading(globs if len(globs) <= _MOST_GLOBS else _widened(entries))
            self._plan_file(name, path, heading, ["## The team's lessons for these files"], memories)
        for path in self._area_files(rules):
            if path not in areas:
                self._plan_removal(name, path)

    def _is_left_by_hivelore(self, target: Instructions, rules: RuleFolder, main: str) -> bool:
        """Hivelore writes a file for every agent, used or not. That is kept current, and gets no more beside it."""
        if self.asked_for or any(self._area_files(rules)) or sign_of(self.repo, target.signs):
            return False
        return HIVELORE_HEADER.search(_text(self.plan, main)) is not None

    def _pointers(self, path: str) -> list[str]:
        """A file that holds nothing but the section leads on to those that an agent would have read without it."""
        text, is_ours = _text(self.plan, path), not self._is_peoples(path)
        fallback = next((target.fallback for target in TARGETS.values() if target.create == path), None)
        if fallback and self._is_peoples(fallback):
            # The import stays when people add text of their own.
            had_it = f"@{fallback}" in text[max(text.find(START), 0) : max(text.find(END), 0)].splitlines()
            return ["", f"@{fallback}"] if is_ours or had_it else []
        hidden = self._hidden_by(path) if is_ours else []
        return [f"- The team's own instructions are in `{hidden[0]}`, and apply too."] if hidden else []

    def _area_files(self, rules: RuleFolder) -> Iterator[str]:
        with suppress(OSError):
            for file in sorted(os.listdir(self.repo.absolute(rules.path))):
                if file.startswith("hive-lsp-") and START in _text(self.plan, f"{rules.path}/{file}"):
                    yield f"{rules.path}/{file}"

    def _plan_file(self, name: str, path: str, heading: str, opening: list[str], memories: list[Memory]) -> None:
        try:
            # Agents share files, and one agent's is often a link to another's.
            if (location := self.plan.location(path)) in self._done:
                return
            self._done.add(location)
            old = self.plan.read(path)
            self._require_harmless(path, old)
            text = old or ""
            if heading:
                text = heading.replace("\n", "\r\n" if "\r\n" in text else "\n") + _FRONT_MATTER.sub("", text)
            new = bridge_text.with_section(text, _section(name, text, opening, memories))
        except (ValueError, UserError, OSError) as error:
            self.bridges.append(Bridge(name, path, "invalid", str(error)))
            return
        self.plan.write(path, new, name)
        outdated: State = "stale" if old and START in old else "missing"
        self.bridges.append(Bridge(name, path, "current" if new == old else outdated))

    def _require_harmless(self, path: str, old: str | None) -> None:
        if old and "\0" in old:
            raise ValueError("it is not UTF-8 text; save it as that")
        reader = _READS_FIRST_ONLY
        if old is None and os.path.isdir(self.repo.absolute(reader.signs[0])) and (hidden := self._hidden_by(path)):
            advice = "create it yourself if you want that"
            raise ValueError(f"{reader.title} would read it in place of {hidden[0]}; {advice}")

    def _plan_removal(self, name: str, path: str) -> None:
        try:
            rest = outside_section(_text(self.plan, path))
        except ValueError as error:
            self.bridges.append(Bridge(name, path, "invalid", str(error)))
        else:
            self.plan.write(path, rest if _FRONT_MATTER.sub("", rest).strip() else None, name)
            self.bridges.append(Bridge(name, path, "obsolete"))


def _widened(entries: Sequence[str]) -> list[str]:
    tops = sorted({"/".join(entry.split("/")[:-1][:2]) or entry for entry in entries})
    globs = [glob for top in tops for glob in globs_of(top, top not in entries)]
    return globs if len(globs) <= _MOST_GLOBS else ["**"]


def _section(name: str, text: str, opening: list[str], memories: list[Memory]) -> str:
    limit = TARGETS[name].limit
    left = limit - size(outside_section(text).rstrip()) - len("\r\n") * 4 if limit else _ROOM
    section = bridge_text.section(opening, memories, min(_ROOM, left))
    if size(section) > left and not TARGETS[name].limit_is_soft:
        raise ValueError(f"it has no room within the {limit:,} bytes that the agent reads; shorten it")
    return section
