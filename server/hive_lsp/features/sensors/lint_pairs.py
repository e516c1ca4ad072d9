"""Finds the pairs of memories that likely repeat or contradict each other."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.engine.kinds import matcher_of
from hive_lsp.core.engine.prefilter import Prefilter
from hive_lsp.core.engine.reading import languages_in_scope
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import probe_for
from hive_lsp.core.engine.scope import Scope, scope_of, witnesses
from hive_lsp.core.memory import prose, similarity, stated_code
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.syntax.languages import LANGUAGES, language_named, language_of
from hive_lsp.repo.worker.runner import run_jobs

_REMEMBERED = 16384


class Pair(NamedTuple):
    first: Memory
    second: Memory
    reason: str

    def to_json(self) -> dict[str, Any]:
        both = (self.first, self.second)
        return {"memories": [m.id for m in both], "paths": [m.path for m in both], "reason": self.reason}


def pairs_among(memories: Sequence[Memory], rules: Mapping[str, Rule]) -> tuple[list[Pair], list[Pair]]:
    """The duplicates, and the conflicts. `rules` are by path."""
    lessons = [memory for memory in memories if memory.type != "session_recap"]
    wordings = [similarity.wording_of(memory) for memory in lessons]
    duplicates = [
        *_sharing(lessons, lambda m: m.sensor and repr(matcher_of(m.sensor)), "they have the same sensor", rules),
        *_sharing(lessons, lambda m: m.topic and (m.topic.casefold(), m.scope, m.module), "they share a topic", None),
    ]
    conflicts = list(_refused_advice(lessons, rules))
    repeated: set[int] = set()
    for one, other in similarity.alike_pairs(wordings):
        first, second = lessons[one], lessons[other]
        if similarity.are_opposed(wordings[one], wordings[other]):
            if _meet(first, second, rules):
                conflicts.append(Pair(first, second, "one forbids what the other asks for"))
        elif other not in repeated and not _tell_apart(first, second) and _meet(first, second, rules):
            # One pair for each copy, so that ten copies are nine lines and not forty-five.
            repeated.add(other)
            duplicates.append(Pair(first, second, "they say nearly the same"))
    return _once(duplicates), _once(conflicts)


def _once(pairs: list[Pair]) -> list[Pair]:
    unique: dict[frozenset[str], Pair] = {}
    for pair in pairs:
        unique.setdefault(frozenset((pair.first.path, pair.second.path)), pair)
    return list(unique.values())


def _tell_apart(first: Memory, second: Memory) -> bool:
    """Lessons that a tool wrote share most of their words, and differ in their sensors."""
    return bool(first.sensor and second.sensor and first.title != second.title)


def _sharing(
    memories: Sequence[Memory], key_of: Callable[[Memory], Hashable], reason: str, rules: Mapping[str, Rule] | None
) -> Iterator[Pair]:
    earlier: dict[Hashable, list[Memory]] = {}
    for memory in (memory for memory in memories if key_of(memory)):
        group = earlier.setdefault((memory.root, key_of(memory)), [])
        if first := next((other for other in group if rules is None or _meet(other, memory, rules)), None):
            yield Pair(first, memory, reason)
        group.append(memory)


def _scope(memory: Memory, rules: Mapping[str, Rule]) -> Scope:
    rule = rules.get(memory.path)
    return rule.reach if rule and rule.sensor else _anchor_scope(memory.root, memory.anchor.paths)


@lru_cache(maxsize=_REMEMBERED)
def _anchor_scope(root: str, paths: tuple[str, ...]) -> Scope:
    return scope_of(root, paths)


@lru_cache(maxsize=_REMEMBERED)
def _stems(scope: Scope) -> list[str]:
    """What every path under each entry starts with."""
    return [re.split("[*?{]", entry)[0] for entry in scope.include]


def _meet(first: Memory, second: Memory, rules: Mapping[str, Rule]) -> bool:
    """Whether some file can answer to both."""
    scopes = _scope(first, rules), _scope(second, rules)
    if not any(a.startswith(b) or b.startswith(a) for a in _stems(scopes[0]) for b in _stems(scopes[1])):
        return False
    entries = [entry for scope in scopes for entry in scope.include]
    samples = [*entries, *(path for entry in entries for path in witnesses(entry))]
    # A folder meets `**/*.py` in a Python file inside it.
    samples += [f"{entry}/{path.rpartition('/')[2]}" for entry in entries[:8] for path in samples[:40]]
    return any(all(scope.covers(path) for scope in scopes) for path in samples)


def _refused_advice(memories: Sequence[Memory], rules: Mapping[str, Rule]) -> Iterator[Pair]:
    """One lesson's sensor fires on the code that another recommends."""
    guards = [
        (memory, rule) for memory in memories if memory.sensor and (rule := rules.get(memory.path)) and rule.sensor
    ]
    prefilter = Prefilter([rule.file_need for _, rule in guards])
    trials: list[tuple[Memory, Memory, Job]] = []
    for adviser in memories:
        for code in _advice(adviser):
            for guard, rule in (guards[index] for index in prefilter.candidates(code)):
                if guard is not adviser and _meet(guard, adviser, rules) and (probe := _probe(rule, adviser)):
                    trials.append((guard, adviser, Job("example", code, [probe])))
    for (guard, adviser, job), [result] in zip(trials, run_jobs([job for *_, job in trials]), strict=True):
        if isinstance(result, list) and result:
            code = prose.shorten(" ".join(job.text.split()), 80)
            yield Pair(guard, adviser, f"the first one's sensor fires on `{code}`, which the second recommends")


def _advice(memory: Memory) -> list[str]:
    marked = prose.code_in(prose.instead_of(memory.body))
    return [*stated_code.advised_blocks(memory.body), *(stated_code.advised_phrases(memory.body) if marked else ())]


def _probe(rule: Rule, adviser: Memory) -> Probe | None:
    """The sensor, ready for code in the adviser's language, as far as either of them tells it."""
    sensors = [sensor for sensor in (adviser.sensor, rule.sensor) if sensor]
    languages = [
        *map(language_of, adviser.anchor.paths),
        *(name for s in sensors for name in (language_named(s.language or ""), *languages_in_scope(s))),
    ]
    return probe_for(rule, LANGUAGES[next(filter(None, [*languages, *LANGUAGES]))].example_path)
