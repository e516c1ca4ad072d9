"""`memory search`: memories and vault notes, best first."""

import re
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from hive_lsp.core.memory import dates
from hive_lsp.core.memory.model import SCOPES, STATUSES, TYPES, Memory, Sensor
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.lookup import require_memories_folder
from hive_lsp.features.recall.corpus import Corpus, corpus_of, vault_corpora
from hive_lsp.features.recall.index.filters import ANY_STATUS, Filters
from hive_lsp.features.recall.index.ranking import Ranked, best_first, excerpt, weighed
from hive_lsp.features.recall.index.usage import RANKINGS, Usage
from hive_lsp.features.recall.usage_counts import load_usage, usage_key
from hive_lsp.repo import clock
from hive_lsp.repo.git import Repo
from hive_lsp.repo.user_config import load_user_config

_LONGEST_QUERY = 20_000
_FEWEST_CANDIDATES = 30
# Notes are not the team's word, so a lesson wins a close call.
_NOTE_WEIGHT = 0.8
_NO_FILTERS = Filters()


class Results(NamedTuple):
    query: str
    hits: tuple[Ranked, ...]
    more: bool = False  # the limit cut the list
    remarks: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        memories = [{**hit.to_json(), "excerpt": excerpt(hit.memory, self.query)} for hit in self.hits]
        return {"version": 1, "memories": memories, "more": self.more, "remarks": self.remarks}


def search(
    repo: Repo,
    query: str,
    filters: Filters = _NO_FILTERS,
    *,
    limit: int = 20,
    regex: bool = False,
    semantic: bool = False,
    rank_by: str = "relevance",
    vaults: bool = False,
) -> Results:
    """An empty query lists what the filters admit, newest first. With `vaults`, the user's notes are searched too."""
    if len(query) > _LONGEST_QUERY:
        raise UserError(f"the query is longer than {_LONGEST_QUERY:,} characters; give its main words")
    if limit < 1:
        raise UserError("the limit must be 1 or more")
    if regex and semantic:
        raise UserError("choose one of a regex search and a semantic one")
    rank_by, filters = _one_of("ranking", [rank_by], RANKINGS)[0], _checked(filters)
    notes, remarks = vault_corpora() if vaults else ([], [])
    wanted = max(limit + 1, _FEWEST_CANDIDATES) if rank_by == "relevance" else sys.maxsize
    hits = _hits(corpus_of(repo), query, filters, regex, semantic, wanted)
    if not hits:
        require_something_to_search(repo, vaults=vaults, only_vaults=filters.scopes == ("vault",))
    for corpus in notes:
        hits += as_notes(_hits(corpus, query, filters, regex, semantic, wanted))
    if rank_by == "relevance":
        ranked = best_first(hits, limit)
    else:
        usage = load_usage(repo)
        used = [hit._replace(usage=usage.get(usage_key(hit.memory), Usage())) for hit in best_first(hits, len(hits))]
        ranked = sorted(used, key=lambda hit: -(hit.usage or Usage()).rank(rank_by, hit.score))[:limit]
    return Results(query, tuple(ranked), len(hits) > limit, tuple(remarks))


def require_something_to_search(repo: Repo, *, vaults: bool, only_vaults: bool = False) -> None:
    notes, remarks = vault_corpora() if vaults else ([], [])
    if only_vaults and not notes:
        advice = f'put `vaults = ["~/notes"]` in {load_user_config().path}'
        raise UserError(f"there is no vault to read; {'; '.join(remarks) or advice}")
    if not notes:
        require_memories_folder(repo)


def as_notes(notes: Sequence[Ranked]) -> list[Ranked]:
    return [note._replace(score=note.score * _NOTE_WEIGHT) for note in notes]


def _hits(corpus: Corpus, query: str, filters: Filters, regex: bool, semantic: bool, wanted: int) -> list[Ranked]:
    now = clock.now()
    with corpus.current() as memories:
        if not query.strip():
            newest = sorted(filter(filters.admits, memories), key=lambda m: m.created_at or "", reverse=True)
            return [Ranked(memory, 1 - rank / len(newest) / 10) for rank, memory in enumerate(newest)]
        if regex:
            return _matching(query, [memory for memory in memories if filters.admits(memory)], now)
        found = corpus.relevance(
            query, lambda position: filters.admits(memories[position]), semantic=semantic, wanted=wanted
        )
        hits = [weighed(memories[position], relevance.score, now) for position, relevance in found.items()]
        return _with_named(hits, query.strip(), memories, filters)


def _with_named(hits: list[Ranked], query: str, memories: Sequence[Memory], filters: Filters) -> list[Ranked]:
    """A memory's id finds that memory first."""
    named = [memory for memory in memories if memory.id == query and filters.admits(memory)] if " " not in query else []
    top = max((hit.score for hit in hits), default=0.0) + 1 if named else 0.0
    return [*(Ranked(memory, top) for memory in named), *(hit for hit in hits if hit.memory.id != query or not named)]


def _matching(pattern: str, memories: Sequence[Memory], now: str) -> list[Ranked]:
    """In the sensors' dialect and in their worker, where a pattern that never ends is stopped."""
    from hive_lsp.core.engine.hit import MAX_HITS, TOO_MANY_HITS, Failure, Job, Probe
    from hive_lsp.repo.worker.runner import find_faults, run_jobs

    # As in ripgrep's smart case: a capital letter makes case matter.
    has_capital = any(map(str.isupper, re.sub(r"\\.", "", pattern)))
    sensor = Sensor(pattern=pattern, flags="" if has_capital else "i")
    if fault := find_faults([sensor])[0]:
        raise UserError(f"{fault.message}; without the regex option, the query is read as plain words")
    texts = (
        "\n".join(
            (m.id, m.title, *m.tags, *m.anchor.paths, *m.anchor.symbols, m.sensor.message if m.sensor else "", m.body)
        )
        for m in memories
    )
    results = run_jobs([Job("memory.md", text.encode(errors="replace").decode(), [Probe(sensor)]) for text in texts])
    hits = []
    for memory, (found,) in zip(memories, results, strict=True):
        if found == TOO_MANY_HITS:
            hits.append(weighed(memory, MAX_HITS, now))
        elif isinstance(found, Failure):
            raise UserError(f"the pattern took too long on {memory.path}; simplify it")
        elif found:
            hits.append(weighed(memory, len(found), now))
    return hits


def _checked(filters: Filters) -> Filters:
    return filters._replace(
        types=_one_of("type", filters.types, (*TYPES, "note")),
        statuses=_one_of("status", filters.statuses, (*STATUSES, ANY_STATUS)),
        scopes=_one_of("scope", filters.scopes, (*SCOPES, "vault")),
        since=filters.since and _moment(filters.since),
        until=filters.until and _moment(filters.until).replace("T00:00:00.000", "T23:59:59.999"),
    )


def _one_of(what: str, given: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    values = tuple(value.strip().lower() for value in given)
    for value in values:
        if value not in known:
            raise UserError(
                f"unknown {what} `{value}`{did_you_mean(value, known) or '; choose from ' + ', '.join(known)}"
            )
    return values


def _moment(text: str) -> str:
    """A date, or a time ago such as `30d`."""
    from datetime import UTC, datetime, timedelta

    if ago := re.fullmatch(r"(\d{1,3})([dwmy])", text.strip().lower()):
        return dates.iso(datetime.now(UTC) - timedelta(days=int(ago[1]) * {"d": 1, "w": 7, "m": 30, "y": 365}[ago[2]]))
    if moment := dates.parse_date(text.strip()):
        return moment
    raise UserError(f"`{text}` is not a date; write it as 2026-03-09, or as a time ago such as 30d, 2w, 6m or 1y")
