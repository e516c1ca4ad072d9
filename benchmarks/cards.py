"""Measures whether hover cards land on the right calls of a method, with Jedi as the judge.

python benchmarks/cards.py ../scrapy ../celery [--calls 400] [--seed 0] [--answers FOLDER] [--verbose]

Every method of a checkout gets a lesson, in memory. A sample is drawn from the calls `x.name(...)` whose name some
method has, special ones such as `__init__` aside, and each is hovered over.
Calls that Jedi cannot resolve are counted apart, since nobody knows their answer.
"""

import argparse
import ast
import json
import random
import signal
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import jedi

from hive_lsp.core.memory.model import Anchor, Memory
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.features.editor.anchor_index import AnchorIndex
from hive_lsp.features.lessons.anchored_code import Code, History
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.trees import WorkTree

LESSON = "---\nid: lesson\ntype: gotcha\nscope: team\nstatus: validated\n---\n# A lesson\n"
JEDI_SECONDS = 2  # of CPU, for one call; on some it would never finish


class OutOfTime(BaseException):
    """No `Exception`, which Jedi might catch."""


def give_up(*_: object) -> None:
    raise OutOfTime


class Method(NamedTuple):
    path: str
    symbol: str


class Call(NamedTuple):
    path: str
    line: int
    column: int  # of the name, in code points from 0
    name: str


def methods_in(path: str, node: ast.AST, owners: tuple[str, ...] = ()) -> Iterator[tuple[int, Method]]:
    """With the line of each. The classes inside functions are left out: nobody anchors a lesson to them."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            if owners:
                yield child.lineno, Method(path, ".".join((*owners, child.name)))
        elif isinstance(child, ast.stmt):
            yield from methods_in(path, child, (*owners, child.name) if isinstance(child, ast.ClassDef) else owners)


def calls_in(path: str, text: str, tree: ast.AST) -> Iterator[Call]:
    lines = text.split("\n")
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(callee := node.func, ast.Attribute) and callee.end_lineno:
            before = lines[callee.end_lineno - 1].encode()[: callee.end_col_offset].decode()
            yield Call(path, callee.end_lineno, len(before) - len(callee.attr), callee.attr)


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root, repo = root, find_repo(root)
        self.code, self.history = Code(WorkTree(repo)), History(repo)
        self.methods: dict[tuple[str, int], Method] = {}
        self.by_name: dict[str, set[Method]] = {}
        calls: list[Call] = []
        for path in (path for path in self.code.files if path.endswith(".py")):
            try:
                tree = ast.parse(text := self.code.text(path))
            except SyntaxError:
                continue
            for line, method in methods_in(path, tree):
                self.methods[path, line] = method
                self.by_name.setdefault(method.symbol.rpartition(".")[2], set()).add(method)
            calls += calls_in(path, text, tree)
        self.calls = [call for call in calls if call.name in self.by_name and not call.name.startswith("__")]
        self._project = jedi.Project(root, added_sys_path=[str(root / "src")])

    def jedi_places(self, call: Call) -> list[tuple[str, int]]:
        """Where Jedi finds the called name defined: files, relative if they are the checkout's, and lines."""
        script = jedi.Script(self.code.text(call.path), path=self.root / call.path, project=self._project)
        signal.signal(signal.SIGVTALRM, give_up)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, JEDI_SECONDS)
            found = script.goto(call.line, call.column, follow_imports=True)
        except (OutOfTime, AttributeError, RecursionError, ValueError):  # Jedi's own faults
            return []
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return [(str(one.module_path).removeprefix(f"{self.root}/"), one.line or 0) for one in found]

    def cards(self, call: Call) -> set[Method]:
        """The methods whose lessons a hover on the call shows."""
        blank = read_memory(".ai/memories/team/lesson.md", LESSON)[0]
        assert blank
        lessons: dict[Method, Memory] = {
            method: blank._replace(
                path=f".ai/memories/team/{n}.md", anchor=Anchor(paths=(method.path,), symbols=(method.symbol,))
            )
            for n, method in enumerate(sorted(self.by_name[call.name]))
        }
        index = AnchorIndex(lessons.values(), self.code, self.history)
        _, marks = index.marks_at(call.path, call.line, call.column + 1, {call.path: self.code.text(call.path)})
        return {Method(mark.path, mark.pin.symbol) for mark in marks}


def measure(root: Path, args: argparse.Namespace) -> str:
    checkout, counts, seconds = Checkout(root), Counter[str](), []
    kept = args.answers / f"{root.name}.json" if args.answers else None
    answers = json.loads(kept.read_text()) if kept and kept.exists() else {}
    sample = random.Random(args.seed).sample(checkout.calls, min(args.calls, len(checkout.calls)))
    for call in sorted(sample, key=lambda call: (call.name, call.path)):
        key = f"{call.path}:{call.line}:{call.column}"
        places = answers[key] = answers[key] if key in answers else checkout.jedi_places(call)
        if kept:
            kept.write_text(json.dumps(answers))
        expected = {checkout.methods[path, line] for path, line in places if (path, line) in checkout.methods}
        started = time.process_time()
        shown = checkout.cards(call)
        seconds += [time.process_time() - started] if len(checkout.by_name[call.name]) == 1 else []
        if not places:
            counts.update(unresolved=1, unresolved_with_card=bool(shown))
            continue
        is_missed, wrong = bool(expected) and not expected & shown, shown - expected
        counts.update(calls=bool(expected), missed=is_missed, cards=len(shown), wrong=len(wrong))
        if args.verbose and (is_missed or wrong):
            code = checkout.code.text(call.path).split("\n")[call.line - 1].strip()
            print(f"{key}: {code[:100]}\n    Jedi: {places[:2]}; cards: {sorted(shown)[:2]}")
    found = counts["calls"] - counts["missed"]
    return (
        f"{root.name}: {found} of {counts['calls']} calls get their card ({found / max(counts['calls'], 1):.1%}); "
        f"{counts['wrong']} of {counts['cards']} cards are on another method "
        f"({counts['wrong'] / max(counts['cards'], 1):.1%}); "
        f"{counts['unresolved_with_card']} of the {counts['unresolved']} calls that Jedi cannot resolve get a card; "
        f"a hover with one lesson takes {median(seconds) * 1000:.0f} ms of CPU, at most {max(seconds) * 1000:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--calls", type=int, default=400, help="how many to sample in each checkout")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--answers", type=Path, help="a folder that keeps Jedi's answers for the next run")
    parser.add_argument("--verbose", action="store_true", help="list each miss and each wrong card")
    args = parser.parse_args()
    for root in args.checkouts:
        print(measure(root.resolve(), args), flush=True)


if __name__ == "__main__":
    main()
