"""`hive-lsp memory search`."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_verb, positive, typed_paths
from hive_lsp.cli.options import CommaList
from hive_lsp.cli.output import print_json, progress_bar, remark, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural
from hive_lsp.features.recall.index.usage import RANKINGS

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.features.recall.index.ranking import Ranked
    from hive_lsp.repo.git import Repo


def add_search(commands: "Commands") -> None:
    parser = add_verb(commands, "search", run, alias="query")
    parser.add_argument("query", nargs="*", metavar="WORD", help="a question, some words, or an identifier")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--regex", action="store_true", help="read the query as a pattern, in the sensors' dialect")
    how.add_argument("--semantic", action="store_true", help="also search by meaning (needs the `semantic` extra)")
    # One value each, so that the query may follow.
    add_filter = partial(parser.add_argument, action=CommaList, metavar="A,B")
    add_filter("--type", help="only these types")
    add_filter("--status", help="only these statuses, or `all` (default: all but rejected)")
    add_filter("--scope", help="only these of team, personal, module, shared and vault")
    add_filter("--tag", "--tags", help="only those with all these tags")
    add_filter("--path", "--paths", help="only those anchored to, above or below these paths")
    parser.add_argument("--module", metavar="NAME", help="only this module's")
    parser.add_argument("--since", metavar="DATE", help="only those created then or later: 2026-03-09, 30d, 6m")
    parser.add_argument("--until", metavar="DATE", help="only those created then or earlier")
    parser.add_argument("--show-rejected", action="store_true", help="short for --status all")
    add_vault_choice(parser, "search only the notes of your vaults")
    parser.add_argument("--rank-by", type=str.lower, choices=RANKINGS, default=RANKINGS[0], help="the order")
    parser.add_argument("--limit", type=positive, default=20, metavar="N", help="the most to list (default: 20)")


def add_vault_choice(parser: argparse.ArgumentParser, meaning: str) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--vault", action="store_true", help=meaning)
    choice.add_argument("--no-vault", action="store_true", help="leave out the notes of your vaults")


def show_embedding(repo: "Repo", *, vaults: bool) -> None:
    from hive_lsp.features.recall.corpus import embed_ahead

    with progress_bar("Embedding") as progress:
        embed_ahead(repo, progress, vaults=vaults)


def run(args: argparse.Namespace) -> int:
    """Find memories, and notes in your vaults, best first.

    Word forms match, and identifiers are split: `retries` finds `retryPolicy`.

    examples:
      hive-lsp memory search why do carrier calls hang
      hive-lsp memory search timeout --type gotcha --path src/carriers --since 6m
      hive-lsp memory search --regex 'requests\\.(get|post)'
    """
    from hive_lsp.core.engine.scope import entries
    from hive_lsp.features.recall.index.filters import ANY_STATUS, Filters
    from hive_lsp.features.recall.search import search
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    filters = Filters(
        types=tuple(args.type or ()),
        statuses=tuple(args.status or [ANY_STATUS] * args.show_rejected),
        scopes=(*(args.scope or ()), *["vault"] * args.vault),
        tags=tuple(args.tag or ()),
        paths=entries("", typed_paths(repo, args.path) or ()),
        module=args.module,
        since=args.since,
        until=args.until,
    )
    if args.semantic:
        show_embedding(repo, vaults=not args.no_vault)
    how = {key: getattr(args, key) for key in ("limit", "regex", "semantic", "rank_by")}
    results = search(repo, " ".join(args.query), filters, vaults=not args.no_vault, **how)
    for line in results.remarks:
        remark(line)
    if args.format == "json":
        print_json(results.to_json())
    elif results.hits:
        print("\n\n".join(_hit_text(hit, results.query, wants_colour()) for hit in results.hits), flush=True)
        if results.more:
            remark(f"These are the best {len(results.hits)}; --limit shows more.")
    else:
        remark(f"No memory matches; try other words{', or fewer filters' * any(filters)}.")
    return 0


def _hit_text(hit: "Ranked", query: str, colour: bool) -> str:
    from hive_lsp.features.recall.index.briefing import labels_of
    from hive_lsp.features.recall.index.ranking import excerpt

    memory, usage = hit.memory, hit.usage
    read = f", read {plural(usage.reinforcements, 'time')}, confidence {usage.confidence:.2f}" if usage else ""
    lines = (
        f"{paint(one_line(memory.title), 'bold', colour)} {paint(f'({labels_of(memory)}{read})', 'dim', colour)}",
        paint(one_line(memory.id), "cyan", colour),
        one_line(excerpt(memory, query)),
    )
    return "\n  ".join(filter(None, lines))
