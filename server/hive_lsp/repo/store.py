"""Loads the memories of a tree, through a cache of what was parsed before."""

import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.rulebook import assemble
from hive_lsp.core.memory import layout
from hive_lsp.core.memory.config import Config, read_config
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.span import decode
from hive_lsp.repo import disk
from hive_lsp.repo.absent_lessons import NOT_CHECKED_OUT
from hive_lsp.repo.cache import Cache
from hive_lsp.repo.git import Repo
from hive_lsp.repo.records import Held, Record, memory_from, rule_from, to_record
from hive_lsp.repo.trees import (
    Commit,
    GitTree,
    Index,
    Overlay,
    Tree,
    WorkTree,
    memory_stamps_on_disk,
)
from hive_lsp.repo.worker.runner import find_faults

_NOT_LOADED = {**NOT_CHECKED_OUT, disk.LINK: "a symbolic link is not followed, so nothing in it is enforced"}
# Up to this many files, parsing them is quicker than loading and saving the cache of many others.
_FEW_CHANGED = 20
T = TypeVar("T", bound=Record)
# For each path: its record, and whether that may be cached.
_Entries = dict[str, tuple[Any, bool]]
_Parse = Callable[[Mapping[str, bytes | OSError]], _Entries]


def load_rulebook(tree: Tree, near: Collection[str] = ()) -> Rulebook:
    """The rules that the tree itself holds."""
    stamps = tree.memory_stamps(near)
    if tree.loaded_rulebook is None or tree.loaded_rulebook[0] != stamps:
        rules, problems = load_rules(tree, stamps, tree.held_rules)
        configs, config_problems = load_configs(tree, stamps)
        tree.loaded_rulebook = stamps, assemble(rules, configs, [*problems, *config_problems])
    return tree.loaded_rulebook[1]


def with_untracked(rulebook: Rulebook, tree: Tree, near: Collection[str]) -> Rulebook:
    """Adds the memories that are only on disk, such as personal ones. `near` are the paths that the change touches."""
    if not isinstance(tree, Index | Commit):
        return rulebook
    tracked = (tree if isinstance(tree, Index) else Index(tree.repo)).memory_stamps()
    roots = {rule.root for rule in rulebook.rules}
    stamps = memory_stamps_on_disk(tree.repo, roots, near, skip={*tracked, *tree.memory_stamps(), *near})
    if not stamps:
        return rulebook
    on_disk = WorkTree(tree.repo)
    rules, problems = load_rules(on_disk, stamps)
    # An untracked copy of a memory, left by a move that is not staged yet, is no duplicate.
    known = {(rule.root, rule.id) for rule in rulebook.rules}
    extra = assemble([rule for rule in rules if (rule.root, rule.id) not in known], rulebook.configs, problems)
    return Rulebook(rulebook.rules + extra.rules, rulebook.configs, rulebook.problems + extra.problems)


def load_rules(
    tree: Tree, stamps: Mapping[str, str], held: Held[Rule] | None = None
) -> tuple[list[Rule], list[Problem]]:
    return _load(tree, stamps, "rules", _parse_rules, rule_from, {} if held is None else held)


def load_rule_versions(repo: Repo, files: Collection[tuple[str, str]]) -> dict[tuple[str, str], Rule]:
    """The rule in each of these memory files, which are given by path and blob id."""
    rules: dict[tuple[str, str], Rule] = {}
    left = [file for file in dict.fromkeys(files) if layout.is_memory_file(file[0])]
    while left:
        # A tree holds one version of each path.
        stamps = dict(left)
        tree = GitTree(repo)
        tree.blobs |= stamps
        rules |= {(rule.path, stamps[rule.path]): rule for rule in load_rules(tree, stamps)[0]}
        left = [(path, blob) for path, blob in left if stamps[path] != blob]
    return rules


def load_memories(
    repo: Repo, stamps: Mapping[str, str] | None = None, held: Held[Memory] | None = None
) -> list[Memory]:
    """Every readable memory on disk, in the order of their paths. Their problems come with `load_rulebook`.

    A caller that loads again and again passes the same `held` each time, and the files' `stamps` if it has them.
    """
    tree = WorkTree(repo)
    stamps = tree.memory_stamps() if stamps is None else stamps
    return _load(tree, stamps, "memories", _parse_memories, memory_from, {} if held is None else held)[0]


def load_configs(tree: Tree, stamps: Mapping[str, str]) -> tuple[list[Config], list[Problem]]:
    paths = [
        path
        for path in stamps
        if not path.endswith(".md") and layout.is_config_file(path)
        if path.endswith(".toml") or layout.root_of(path) + layout.CONFIG not in stamps
    ]
    loaded = [read_config(path, decode(data)) for path, data in sorted(tree.read(paths).items())]
    closed = [_cannot_open(path, tree.unreadable[path]) for path in paths if path in tree.unreadable]
    return [config for config, _ in loaded], [*closed, *(problem for _, problems in loaded for problem in problems)]


def _load(
    tree: Tree, stamps: Mapping[str, str], name: str, parse: _Parse, from_record: Callable[[Record], T], held: Held[T]
) -> tuple[list[T], list[Problem]]:
    """Brings `held` up to date, and returns what it then has."""
    problems = [Problem(path, 1, _NOT_LOADED[s].format(path)) for path, s in stamps.items() if s in _NOT_LOADED]
    paths = sorted(path for path, stamp in stamps.items() if stamp not in _NOT_LOADED and path[-3:].lower() == ".md")
    for path in held.keys() - paths:
        del held[path]
    changed = [path for path in paths if path not in held or held[path][0] != stamps[path] or not stamps[path]]
    if not changed:
        entries = {}
    elif len(changed) <= _FEW_CHANGED < len(paths) - len(changed):
        entries = _parsed(tree, stamps, changed, parse)
    else:
        entries = _through_cache(tree, stamps, paths, name, parse)
    for path in changed:
        (record, listed), lasting = entries.get(path, ((None, []), False))
        its_problems = listed and [Problem(*problem) for problem in listed]
        held[path] = stamps[path] if lasting else "", record and from_record(record), its_problems
    loaded = [held[path] for path in paths]
    problems += [problem for _, _, listed in loaded for problem in listed]
    return [value for _, value, _ in loaded if value], problems


def _through_cache(tree: Tree, stamps: Mapping[str, str], paths: list[str], name: str, parse: _Parse) -> _Entries:
    cache = Cache(tree.repo, f"{name}-{'git' if _is_from_git(tree) else 'disk'}")
    entries = {path: (entry, True) for path in paths if (entry := cache.get(f"{stamps[path]} {path}"))}
    if missing := [path for path in paths if path not in entries]:
        for path, (entry, lasting) in _parsed(tree, stamps, missing, parse).items():
            entries[path] = entry, lasting
            if lasting:
                cache.put(f"{stamps[path]} {path}", entry)
        cache.save()
    return entries


def _parsed(tree: Tree, stamps: Mapping[str, str], paths: list[str], parse: _Parse) -> _Entries:
    started, from_git = time.time_ns(), _is_from_git(tree)
    return {
        path: (entry, lasting and (from_git or _has_settled(stamps[path], started)))
        for path, (entry, lasting) in parse(_read(tree, paths)).items()
    }


def _is_from_git(tree: Tree) -> bool:
    return isinstance(tree.base if isinstance(tree, Overlay) else tree, GitTree)


def _has_settled(stamp: str, now: int) -> bool:
    """A file written within one tick of the file system's clock could be written again under the same stamp."""
    if not stamp:
        return False
    written = int(stamp.partition(":")[0])
    return now - written > (20_000_000 if written % 1_000_000_000 else 2_000_000_000)


def _read(tree: Tree, paths: Collection[str]) -> Mapping[str, bytes | OSError]:
    files = tree.read(paths)
    return {**{path: tree.unreadable[path] for path in paths if path in tree.unreadable}, **files}


def _cannot_open(path: str, error: OSError) -> Problem:
    return Problem(path, 1, f"the file cannot be opened: {error.strerror}", unreadable=True)


def _read_memory(path: str, data: bytes | OSError) -> tuple[Memory | None, list[Problem]]:
    from hive_lsp.core.memory.reader import read_memory

    if isinstance(data, OSError):
        return None, [_cannot_open(path, data)]
    return read_memory(path, decode(data))


def _parse_memories(files: Mapping[str, bytes | OSError]) -> _Entries:
    memories = {path: _read_memory(path, data)[0] for path, data in files.items()}
    return {path: ([memory and to_record(memory), []], memory is not None) for path, memory in memories.items()}


def _parse_rules(files: Mapping[str, bytes | OSError]) -> _Entries:
    from hive_lsp.core.engine.compile import compile_rule

    read = {path: _read_memory(path, data) for path, data in files.items()}
    sensors = {
        path: memory.sensor
        for path, (memory, problems) in read.items()
        if memory and memory.sensor and not any(problem.disables for problem in problems)
    }
    faults = dict(zip(sensors, find_faults(list(sensors.values())), strict=True))
    entries = {}
    for path, (memory, problems) in read.items():
        fault = faults.get(path)
        rule, problems = compile_rule(memory, problems, fault) if memory else (None, problems)
        lasting = isinstance(files[path], bytes) and (not fault or fault.lasting)
        entries[path] = ([rule and to_record(rule), list(map(tuple, problems))], lasting)
    return entries
