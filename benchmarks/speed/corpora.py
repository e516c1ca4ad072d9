"""The code that is scanned, and the sensors that are drawn from it."""

import ast
import random
import re
import subprocess
import sysconfig
import tarfile
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

TYPESCRIPT_PACKAGE = "effect@3.22.6"
_TARGET_LINES = 2600
_NOT_LIBRARY = {"test", "tests", "idle_test", "site-packages", "__pycache__", "idlelib"}
_CALL = re.compile(r"\b([A-Za-z_]\w+)\.([A-Za-z_]\w+)\s*\(")

Call = tuple[str, str]  # owner and method


class Check(NamedTuple):
    """One sensor, in our form and in each peer's fastest form that finds the same."""

    sensor: dict[str, Any]
    ast_grep: dict[str, Any]
    semgrep: dict[str, Any] | None
    violation: str


class Corpus(NamedTuple):
    language: str
    files: dict[str, str]
    clean_calls: list[Call]  # whose every textual match is a real call, so that all the tools can agree
    check_for: Callable[[int, bool, Call, list[Call]], Check]

    @property
    def target(self) -> str:
        """The file that is edited."""
        return min(self.files, key=lambda path: abs(self.files[path].count("\n") - _TARGET_LINES))

    def checks(self, count: int) -> list[Check]:
        """A quarter are AST sensors. One in ten has old hits; the rest join an owner and a method that both occur."""
        chance = random.Random(count)
        occurring = [call for text in self.files.values() for call in _CALL.findall(text)]
        owners, methods = (sorted({call[part] for call in occurring}) for part in (0, 1))
        taken = set(occurring)

        def unused() -> Call:
            while (call := (chance.choice(owners), chance.choice(methods))) in taken:
                pass
            taken.add(call)
            return call

        # The edited file has old findings of both kinds, as a real one would.
        nearby = sorted(set(self.clean_calls) & set(_CALL.findall(self.files[self.target])))
        hits = list(dict.fromkeys([*chance.sample(nearby, 4), *chance.sample(self.clean_calls, count // 10)]))
        return [
            self.check_for(n, n % 40 < 10, unused() if n % 10 else hits[n // 10], [unused(), unused()])
            for n in range(count)
        ]


def _regex_check(call: Call, language: str) -> Check:
    pattern = rf"\b{call[0]}\.{call[1]}\s*\("
    code = f"{call[0]}.{call[1]}"
    semgrep = {"pattern-regex": pattern} if language == "python" else None
    return Check({"kind": "regex", "pattern": pattern}, {"pattern": f"{code}($$$)"}, semgrep, f"{code}(1)")


def python_corpus() -> Corpus:
    home = Path(sysconfig.get_path("stdlib"))
    paths = [path for path in sorted(home.rglob("*.py")) if _NOT_LIBRARY.isdisjoint(path.relative_to(home).parts)]
    files = {f"lib/{path.relative_to(home).as_posix()}": path.read_text("utf-8") for path in paths}
    calls = Counter(call for text in files.values() for call in _python_calls(text))
    written = Counter(call for text in files.values() for call in _CALL.findall(text))

    def check_for(_: int, is_ast: bool, call: Call, __: list[Call]) -> Check:
        if not is_ast:
            return _regex_check(call, "python")
        code = f"{call[0]}.{call[1]}"
        rule = {"pattern": f"{code}($$$)"}
        return Check({"kind": "ast", **rule}, rule, {"pattern": f"{code}(...)"}, f"{code}(1)")

    return Corpus("python", files, sorted(call for call in calls if calls[call] == written[call]), check_for)


def _python_calls(text: str) -> Iterator[Call]:
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr=method)):
                yield owner, method


def typescript_corpus() -> Corpus:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", TYPESCRIPT_PACKAGE], cwd=folder, check=True, capture_output=True)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            sources = [member for member in archive if re.fullmatch(r"package/src/.*\.ts", member.name)]
            opened = ((member.name.removeprefix("package/"), archive.extractfile(member)) for member in sources)
            files = {name: file.read().decode() for name, file in opened if file}
    calls = Counter(call for text in files.values() for call in _typescript_calls(text))
    written = Counter(call for text in files.values() for call in re.findall(r"\b(\w+)\.(\w+)\s*[(<]", text))
    return Corpus("typescript", files, sorted(c for c in calls if calls[c] == written[c]), _typescript_check)


def _typescript_calls(text: str) -> Iterator[Call]:
    from ast_grep_py import SgRoot

    for node in SgRoot(text, "typescript").root().find_all(kind="call_expression"):
        if call := _CALL.match(node.text()):
            callee = node.field("function")
            yield from [(call[1], call[2])] if callee and callee.text() == f"{call[1]}.{call[2]}" else []


def _typescript_check(number: int, is_ast: bool, call: Call, others: list[Call]) -> Check:
    """Alternations, and rules that look at a node's ancestors, siblings and children."""
    own, *rest = [{"pattern": f"{owner}.{method}($$$)"} for owner, method in (call, *others)]
    violation = f"{call[0]}.{call[1]}(1)"
    if not is_ast:
        if number % 3:
            return _regex_check(call, "typescript")
        options = "|".join(rf"{owner}\.{method}" for owner, method in (call, *others))
        return Check({"kind": "regex", "pattern": rf"\b(?:{options})\s*\("}, {"any": [own, *rest]}, None, violation)
    shapes: list[dict[str, Any]] = [
        {"any": [own, *rest]},
        {**own, "inside": {"kind": "arrow_function", "stopBy": "end"}},
        {**own, "not": {"inside": {"kind": "try_statement", "stopBy": "end"}}},
        {"kind": "return_statement", "has": {"any": [own, *rest], "stopBy": "end"}},
        {"kind": "expression_statement", "has": own, "follows": {"kind": "lexical_declaration"}},
        {"pattern": f"$ANY.{call[1]}($$$)", "has": {"field": "function", "regex": f"^{call[0]}\\."}},
    ]
    rule = shapes[(number // 40 + number) % len(shapes)]
    return Check({"kind": "ast", "language": "typescript", "rule": rule}, rule, None, violation)
