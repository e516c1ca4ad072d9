"""The calls of imported functions in a repository, as each language's own tools resolve them."""

import ast
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TYPESCRIPT_PACKAGE = "typescript@5.9.3"
_HERE = Path(__file__).parent
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SCOPES = (*_FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Call(NamedTuple):
    path: str
    line: int
    module: str  # the package that it comes from; empty for a global name, such as a test runner's `expect`
    function: str  # its full name, the same however it is imported
    spelling: str  # as this call writes it
    statement: str  # an import that gives that spelling its meaning


class Meaning(NamedTuple):
    function: str
    spelling: str  # through the import, also where a variable such as `p = pytest.param` stands for that
    statement: str


# What each name that a scope binds stands for, once for each import. Empty for other variables.
Bindings = dict[str, list[Meaning]]


def python_calls(root: Path, paths: list[str]) -> Iterator[Call]:
    own = {Path(path).parent.name for path in paths if path.endswith("__init__.py")}
    own = {name for name in own if (root / name).is_dir() or (root / "src" / name).is_dir()}
    for path in paths:
        module = ast.parse((root / path).read_bytes())
        calls = _calls_in(path, module, [(module, _bindings(module))])
        yield from (call for call in calls if call.module not in own)


def _calls_in(path: str, node: ast.AST, scopes: list[tuple[ast.AST, Bindings]]) -> Iterator[Call]:
    match node:
        case ast.Call():
            for meaning in _meanings(node.func, scopes):
                yield Call(path, node.lineno, meaning.function.partition(".")[0], *meaning)
        case ast.Assign(targets=[ast.Name(id=name)]) if name in scopes[-1][1]:
            scopes[-1][1][name] += _meanings(node.value, scopes)
    inner = [*scopes, (node, _bindings(node))] if isinstance(node, _SCOPES) else scopes
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                is_outside = field in ("decorator_list", "args", "bases", "returns")
                yield from _calls_in(path, child, scopes if is_outside else inner)


def _meanings(node: ast.expr, scopes: list[tuple[ast.AST, Bindings]]) -> list[Meaning]:
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names, node = [node.attr, *names], node.value
    if not isinstance(node, ast.Name):
        return []
    # A class's names do not hold in the scopes inside it.
    visible = [bound for scope, bound in scopes if scope is scopes[-1][0] or not isinstance(scope, ast.ClassDef)]
    imports = next((bound[node.id] for bound in reversed(visible) if node.id in bound), [])
    return [
        Meaning(".".join([function, *names]), ".".join([spelling, *names]), statement)
        for function, spelling, statement in {meaning.function: meaning for meaning in imports}.values()
    ]


def _bindings(scope: ast.AST) -> Bindings:
    bound: Bindings = {}
    shared: set[str] = set()
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        match node:
            case ast.Import(names=aliases):
                for alias in aliases:
                    first = alias.name.partition(".")[0]
                    statement = ast.unparse(ast.Import([alias]))
                    bound.setdefault(alias.asname or first, []).append(
                        Meaning(alias.name if alias.asname else first, alias.asname or first, statement)
                    )
            case ast.ImportFrom(module=module, names=aliases, level=level):
                for alias in aliases:
                    statement = ast.unparse(ast.ImportFrom(module, [alias], 0))
                    imported = Meaning(f"{module}.{alias.name}", alias.asname or alias.name, statement)
                    bound.setdefault(alias.asname or alias.name, []).extend([] if level else [imported])
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                shared.update(names)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.ExceptHandler(name=str(name)):
                bound.setdefault(name, [])
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                bound.setdefault(name, [])
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)
    return {name: imports for name, imports in bound.items() if imports or name not in shared}


def typescript_calls(root: Path, paths: list[str]) -> Iterator[Call]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, TYPESCRIPT_PACKAGE], check=True)
        return _printed(["node", _HERE / "calls.cjs", Path(folder, "node_modules", "typescript")], root, paths)


def go_calls(root: Path, paths: list[str]) -> Iterator[Call]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "calls")
        subprocess.run(["go", "build", "-o", program, "calls.go"], cwd=_HERE, check=True)
        return _printed([program], root, paths)


def _printed(command: list[str | Path], root: Path, paths: list[str]) -> Iterator[Call]:
    """Runs a resolver that reads paths and prints each call as a JSON list."""
    done = subprocess.run(command, cwd=root, input=json.dumps(paths), stdout=subprocess.PIPE, text=True, check=True)
    return (Call(*json.loads(line)) for line in done.stdout.splitlines())
