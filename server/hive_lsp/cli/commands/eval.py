"""Score how well lessons are found and mistakes are caught.

The cases are in .ai/eval/spec.json:

  {"retrieval": [{"name": "slow carrier", "task": "tracking hangs", "files": [], "expect_ids": ["ID"]}],
   "sensors": [{"name": "no timeout", "diff": "+requests.get(url)", "paths": ["src/a.py"], "expect_fire_ids": ["ID"]}]}

example:
  hive-lsp eval --fail-under 90
"""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hive_lsp.cli.commands.memory.search import show_embedding
from hive_lsp.cli.lesson_options import current_folder, open_repo, positive
from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, remark
from hive_lsp.core.text.terminal import one_line, plural

if TYPE_CHECKING:
    from hive_lsp.features.recall.index.evaluation import Evaluation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--spec", metavar="FILE", help="take the cases from this file")
    parser.add_argument("-k", "--top", type=positive, default=8, metavar="N", help="the places that count (default: 8)")
    parser.add_argument("--semantic", "--semantic-ranking", action="store_true", help="also rank by meaning")
    parser.add_argument("--fail-under", type=_percent, metavar="N", help="exit 1 if the score is below N, of 100")
    parser.add_argument("--fail-under-catch-rate", type=_percent, metavar="N", help="the same for the sensor cases")
    add_format(parser)
    parser.add_argument("-d", "--dir", dest="root", default=argparse.SUPPRESS, help=argparse.SUPPRESS)


def _percent(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = -1
    if not number >= 0:
        raise argparse.ArgumentTypeError(f"`{text}` is not a score; give a number from 0 to 100")
    if 0 < number < 1:
        raise argparse.ArgumentTypeError(f"scores go from 0 to 100; did you mean {number * 100:g}?")
    return number


def run(args: argparse.Namespace) -> int:
    from hive_lsp.features.recall.evaluate import evaluate

    repo = open_repo()
    if args.semantic:
        show_embedding(repo, vaults=False)
    result = evaluate(repo, args.spec, folder=current_folder(repo), top=args.top, semantic=args.semantic)
    if args.format == "json":
        print_json(result.to_json())
    else:
        print("\n".join(map(one_line, _lines(result, args.top))), flush=True)
    measures = (
        ("score", result.score, args.fail_under),
        ("catch rate", 100 * result.catch_rate, args.fail_under_catch_rate),
    )
    missed = [f"The {name} of {got:.0f} is under {least:g}." for name, got, least in measures if least and got < least]
    for line in missed:
        remark(line)
    return int(bool(missed))


def _lines(result: "Evaluation", top: int) -> Iterator[str]:
    for outcome in result.retrieval:
        if outcome.misses:
            yield f"missed: {outcome.name}: {', '.join(outcome.misses)} is not in the first {top}"
        elif outcome.best_rank and outcome.best_rank > 1:
            yield f"rank {outcome.best_rank}: {outcome.name}: {outcome.found[0]} came first"
    yield from (f"silent: {o.name}: {', '.join(o.misses)} did not fire" for o in result.sensors if o.misses)
    yield from (f"unknown: {name} is no shared memory in force; mend the case" for name in result.unknown)
    if result.retrieval:
        questions = plural(len(result.retrieval), "question")
        yield f"Retrieval: {questions}, mean reciprocal rank {result.mrr:.3f}, recall {result.mean_recall:.3f}."
    if result.sensors:
        yield f"Sensors: {plural(len(result.sensors), 'case')}, {result.catch_rate:.0%} caught."
    yield f"Score: {result.score} of 100."
