"""Candidates for an import that the change replaced: a banned module, or a name that moved."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from hive_lsp.learn.model import Candidate, ChangedFile, Instance
from hive_lsp.learn.names import ECMASCRIPT, Source
from hive_lsp.learn.tree import parse, tokens
from hive_lsp.memory.model import Sensor

_NODE_MODULES = "assert buffer child_process crypto events fs http https net os path process stream url util zlib"
_LOADS = {"kind": "arguments", "inside": {"has": {"field": "function", "regex": "^(require|import)$"}}}


class Use(NamedTuple):
    """One module, as one statement imports it."""

    module: str
    names: frozenset[str]
    at: tuple[int, int]
    """Of the module's name, with its quotes."""
    statement: str


def _module_rule(language: str) -> dict[str, Any] | None:
    """Matches the name of the module in every form of import."""
    if language == "python":
        plain = {"inside": {"kind": "import_statement", "stopBy": "end"}}
        return {
            "kind": "dotted_name",
            "any": [plain, {"inside": {"kind": "import_from_statement", "field": "module_name"}}],
        }
    if language in ECMASCRIPT:
        statements = [{"kind": kind, "field": "source"} for kind in ("import_statement", "export_statement")]
        return {"kind": "string", "any": [{"inside": rule} for rule in (*statements, _LOADS)]}
    kinds = {
        "go": ("interpreted_string_literal", "import_spec"),
        "java": ("scoped_identifier", "import_declaration"),
        "kotlin": ("identifier", "import_header"),
        "csharp": ("qualified_name", "using_directive"),
        "rust": ("scoped_identifier", "use_declaration"),
        "c": ("system_lib_string", "preproc_include"),
        "cpp": ("system_lib_string", "preproc_include"),
    }
    if language == "ruby":
        return {
            "kind": "string",
            "inside": {"inside": {"kind": "call", "has": {"field": "method", "regex": "^require$"}}},
        }
    return {"kind": kinds[language][0], "inside": {"kind": kinds[language][1]}} if language in kinds else None


def _uses(source: Source) -> list[Use]:
    rule = _module_rule(source.language)
    uses = []
    for node in source.tree.raw.find_all(**rule) if rule else ():
        statement = next(
            n
            for n in node.ancestors()
            if re.search("statement|declaration|^import_|include|directive|^call$", n.kind())
        )
        text, where = statement.text(), node.range()
        listed = re.search(r"(?s)^from\s.*?\simport\b(.*)|^import\s+(?:type\s+)?\{(.*)\}", re.sub("#.*|//.*", "", text))
        names = re.findall(r"(\w+)(?:\s+as\s+\w+)?", listed[1] or listed[2] or "") if listed else []
        shown = f"import {text}" if source.language == "go" else text
        uses.append(
            Use(node.text().strip("\"'"), frozenset(names) - {"type"}, (where.start.index, where.end.index), shown)
        )
    return uses


def instances(file: ChangedFile, before: Source, after: Source) -> Iterator[Instance]:
    olds, news = _uses(before), _uses(after)
    had = {(use.module, name) for use in olds for name in use.names or ("",)}
    arrived = [use for use in news if any((use.module, name) not in had for name in use.names or ("",))]
    for old in olds:
        if old.module.startswith("."):
            continue
        staying = [use for use in news if use.module == old.module]
        left = old.names.difference(*(use.names for use in staying))
        others = [use for use in arrived if use.module != old.module]
        heir = next((use for use in others if use.names & left), None)
        moved = heir.names & left if heir else frozenset()
        if not heir and not staying and others:
            heir = min(others, key=lambda use: abs(use.at[0] - old.at[0]))
        if heir is None:
            continue
        standard = _is_standard(old.module, before.language)
        banned = not staying and not (moved and standard)
        yield Instance(
            file,
            old.at,
            heir.at,
            ("import", before.language.replace("tsx", "typescript"), old.module, heir.module),
            partial(_candidates, before.language, old, heir, banned),
            partial(list, [(old.statement, heir.statement)]),
            partial(_reproduces, before.language, file.before, old, heir),
            moved,
            # A standard module has other uses, and the lesson is more likely about the one that was replaced.
            weak=standard and not moved,
        )


def _is_standard(module: str, language: str) -> bool:
    if language == "python":
        return module.partition(".")[0] in sys.stdlib_module_names
    if language in ECMASCRIPT:
        return module.removeprefix("node:") in _NODE_MODULES.split()
    if language == "go":
        return "." not in module and module != "io/ioutil"
    return re.match(r"java\.|std::|System\b|<", module) is not None


def _reproduces(language: str, text: str, old: Use, heir: Use, fixed: str, at: tuple[int, int]) -> bool:
    """Only a module that goes by the same name, with the same members, can be swapped without touching its uses."""
    ours = old.statement.replace(text[at[0] : at[1]], fixed, 1)
    binds_path = language == "python" and not old.names and " as " not in old.statement
    renamed = (
        language not in (*ECMASCRIPT, "python") and re.split(r"\W", old.module)[-1] != re.split(r"\W", heir.module)[-1]
    )
    return not binds_path and not renamed and tokens(parse(ours, language)) == tokens(parse(heir.statement, language))


def _candidates(language: str, old: Use, heir: Use, banned: bool, peers: Sequence[Instance]) -> Iterator[Candidate]:
    rule = _module_rule(language) or {}
    module = re.sub(r"[^\w/@<>:-]", r"\\\g<0>", old.module)
    quoted = "string" in rule["kind"] and not old.module.startswith("<")
    quote = next((sign for sign in "'\"" if f"{sign}{heir.module}{sign}" in heir.statement), "") if quoted else ""
    exact = f"^.{module}.$" if quoted else f"^{module}$"
    moved = sorted(frozenset().union(*(peer.detail for peer in peers)))
    if banned:
        fix = f"{quote}{heir.module}{quote}"
        is_swap = old.statement.replace(old.module, heir.module, 1).split() == heir.statement.split()
        # With a fix, `moment/locale/fr` must not become the new module itself.
        with_parts = f"^.{module}(/.*)?.$" if quoted else rf"^{module}(\.|$)"
        for regex in (exact,) if is_swap and (quoted or old.names) else (with_parts, exact):
            sensor = Sensor("ast", rule={**rule, "regex": regex}, fix=fix if regex == exact else None)
            yield Candidate(sensor, old.module, heir.module)
    if moved:
        names = {"regex": f"^({'|'.join(moved)})$", "stopBy": "end"}
        statement = (
            {"kind": "import_from_statement", "field": "module_name"}
            if language == "python"
            else {"kind": "import_statement"}
        )
        # No fix: the statement may import other names, which did not move.
        sensor = Sensor("ast", rule={"kind": rule["kind"], "regex": exact, "inside": {**statement, "has": names}})
        listed = ", ".join(moved)
        yield Candidate(sensor, f"{listed} from {old.module}", f"{listed} from {heir.module}")
