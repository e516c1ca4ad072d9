"""Gives a repository's most called library functions a lesson each, and counts the calls that each tool catches.

A lesson is written as the repository most often spells the call. The right answer comes from the language's own
tools: Python's `ast`, the TypeScript compiler and `go/types`. npm, go, ast-grep and semgrep must be on PATH.
"""

import argparse
import resource
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.meaning import calls, tools

_LANGUAGES = {
    "python": (("*.py",), calls.python_calls),
    "typescript": (("*.ts", "*.tsx"), calls.typescript_calls),
    "go": (("*.go",), calls.go_calls),
}
_TOOLS: dict[str, Callable[[Path, list[calls.Call], str], tools.Findings]] = {
    "hive-lsp": partial(tools.hive_lsp, with_imports=True),
    "hive-lsp-no-imports": partial(tools.hive_lsp, with_imports=False),
    "semgrep": tools.semgrep,
    "ast-grep": tools.ast_grep,
}
_HEAD = "| Tool | Calls caught | Mean of the lessons | False alarms | Processor time |\n|---|--:|--:|--:|--:|"


def copy_sources(repository: Path, globs: tuple[str, ...], root: Path) -> list[str]:
    """Every tool gets the same files, and no configuration of the repository's."""
    listed = subprocess.check_output(["git", "ls-files", "-z", *globs], cwd=repository, text=True).split("\0")
    paths = [path for path in listed if (repository / path).is_file() and not path.startswith("vendor/")]
    for path in (*paths, *(manifest.name for manifest in repository.glob("go.mod"))):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(repository / path, root / path)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return paths


def lessons_for(found: list[calls.Call], count: int) -> list[calls.Call]:
    """For each of the most called functions, one call in its commonest spelling."""
    lessons = []
    for function, _ in Counter(call.function for call in found if call.module).most_common(count):
        own = [call for call in found if call.function == function]
        [(spelling, _)] = Counter(call.spelling for call in own).most_common(1)
        lessons.append(next(call for call in own if call.spelling == spelling))
    return lessons


def scores(expected: tools.Findings, findings: tools.Findings) -> str:
    caught = expected & findings
    wanted, got = (Counter(function for function, *_ in each.elements()) for each in (expected, caught))
    by_lesson = mean(got[function] / count for function, count in wanted.items())
    false_alarms = (findings - expected).total() / max(findings.total(), 1)
    return f"{caught.total() / expected.total():.2%} | {by_lesson:.1%} | {false_alarms:.2%}"


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=list(_LANGUAGES))
    parser.add_argument("repository", type=Path, help="a git checkout")
    parser.add_argument("--functions", type=int, default=60, help="how many get a lesson (default: 60)")
    parser.add_argument("--tools", nargs="+", choices=list(_TOOLS), default=list(_TOOLS))
    parser.add_argument("--list", action="store_true", help="print each call that is missed, and each false alarm")
    args = parser.parse_args()
    globs, resolve = _LANGUAGES[args.language]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "code")
        paths = copy_sources(args.repository, globs, root)
        found = list(resolve(root, paths))
        lessons = lessons_for(found, args.functions)
        if not lessons:
            parser.error(f"{args.repository} has no call of a library function in {args.language}")
        functions = {lesson.function for lesson in lessons}
        expected = Counter((call.function, call.path, call.line) for call in found if call.function in functions)
        # The resolver cannot say whether a global that is spelt as a lesson is the same function.
        of_globals = [call for call in found if not call.module and any(call.spelling == x.spelling for x in lessons)]
        unknown = Counter((x.function, c.path, c.line) for c in of_globals for x in lessons if c.spelling == x.spelling)
        counts = f"{len(paths):,} files, {len(lessons)} lessons, {expected.total():,} calls"
        print(f"{counts}, and {len(of_globals):,} calls of globals that count neither way\n\n{_HEAD}")
        for name in args.tools:
            started = processor_seconds()
            findings = _TOOLS[name](root, lessons, args.language) - unknown
            print(f"| {name} | {scores(expected, findings)} | {processor_seconds() - started:.1f} s |", flush=True)
            for label, wrong in (("missed", expected - findings), ("false alarm", findings - expected)):
                for function, path, line in wrong if args.list else ():
                    print(f"{label}: {function} at {path}:{line}")


main()
