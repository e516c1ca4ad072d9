"""Candidates for an import that the change replaced: a banned module, or a name that moved."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive import known_names
from hive_lsp.features.learn.derive.edits import TreeDiff
from hive_lsp.features.learn.derive.model import Candidate, ChangedFile, Instance, Needs, Worth, only
from hive_lsp.features.learn.derive.names import ECMASCRIPT, CodeFile
from hive_lsp.features.learn.derive.tree import parse, tokens


def _child(kind: str, parent: str) -> dict[str, Any]:
    return {"kind": kind, "inside": {"kind": parent}}


_IMPORT = {"kind": "import_statement", "stopBy": "end"}
_FROM = {"kind": "import_from_statement", "field": "module_name"}
_LOADS = {"kind": "arguments", "inside": {"has": {"field": "function", "regex": "^(require|import)$"}}}
_SOURCES = [{"kind": kind, "field": "source"} for kind in ("import_statement", "export_statement")]
# Each matches the name of the module in every form of import.
_MODULES: dict[str, dict[str, Any]] = {
    "python": {"kind": "dotted_name", "any": [{"inside": _IMPORT}, {"inside": _FROM}]},
    **{name: {"kind": "string", "any": [{"inside": rule} for rule in (*_SOURCES, _LOADS)]} for name in ECMASCRIPT},
    "go": _child("interpreted_string_literal", "import_spec"),
    "java": _child("scoped_identifier", "import_declaration"),
    "kotlin": _child("identifier", "import_header"),
    "swift": _child("identifier", "import_declaration"),
    "csharp": _child("qualified_name", "using_directive"),
    "php": _child("qualified_name", "namespace_use_clause"),
    "rust": _child("scoped_identifier", "use_declaration"),
    "c": _child("system_lib_string", "preproc_include"),
    "cpp": _child("system_lib_string", "preproc_include"),
    "ruby": {
        "kind": "string",
        "inside": {"inside": {"kind": "call", "has": {"field": "method", "regex": "^require$"}}},
    },
}
_STATEMENT = re.compile("statement|declaration|^import_|include|directive|^call$")
_LISTED = re.compile(r"(?s)^from\s.*?\simport\b(.*)|^import\s+(?:type\s+)?\{(.*)\}")


class Use(NamedTuple):
    """One module, as one statement imports it."""

    module: str
    names: frozenset[str]
    at: tuple[int, int]
    """Of the module's name, with its quotes."""
    statement: str


class Swap(NamedTuple):
    old: Use
    heir: Use
    moved: frozenset[str]
    """The names that now come from the heir."""
    is_banned: bool


def _uses(source: CodeFile) -> list[Use]:
    rule = _MODULES.get(source.language)
    uses = []
    for node in source.tree.raw.find_all(**rule) if rule else ():
        text = next((n for n in node.ancestors() if _STATEMENT.search(n.kind())), node).text().strip()
        listed = _LISTED.search(re.sub("#.*|//.*", "", text))
        names = frozenset(re.findall(r"(\w+|\*)(?:\s+as\s+\w+)?", listed[1] or listed[2] or "") if listed else ())
        shown = {"go": "import ", "php": "<?php "}.get(source.language, "") + text
        where = node.range()
        uses.append(Use(node.text().strip("\"'"), names - {"type"}, (where.start.index, where.end.index), shown))
    return uses


def instances(file: ChangedFile, before: CodeFile, after: CodeFile, comparison: TreeDiff) -> Iterator[Instance]:
    olds, news, language = _uses(before), _uses(after), before.language
    had = {(use.module, name) for use in olds for name in use.names or ("",)}
    arrived = [use for use in news if any((use.module, name) not in had for name in use.names or ("",))]
    for old in olds:
        staying = [use for use in news if use.module == old.module]
        if "*" in old.names and staying and not any("*" in use.names for use in staying):
            yield _star(file, old, staying[0])
        left = old.names.difference(*(use.names for use in staying))
        others = [use for use in arrived if use.module != old.module and not old.module.startswith(".")]
        heir = next((use for use in others if use.names & left), None)
        moved = heir.names & left if heir else frozenset()
        if not heir and not staying and others:
            heir = min(others, key=lambda use: (not _is_akin(old, use), abs(use.at[0] - old.at[0])))
        if heir is None:
            continue
        is_built_in = is_standard(old.module, language)
        if moved or _is_akin(old, heir):
            worth = Worth.CLEAR
        else:
            # A module with other uses was only no longer needed here.
            is_chosen = not is_built_in and not heir.module.startswith(".") and _takes_over(old, heir, comparison)
            worth = Worth.PROBABLE if is_chosen else Worth.LAST_RESORT
        swap = Swap(old, heir, moved, not staying and not (moved and is_built_in))
        yield Instance(
            file,
            old.at,
            heir.at,
            ("import", language.replace("tsx", "typescript"), old.module, heir.module),
            worth,
            partial(_candidates, language, swap),
            [(old.statement, heir.statement)].copy,
            partial(_reproduces, language, swap),
            swap,
        )


def _takes_over(old: Use, heir: Use, comparison: TreeDiff) -> bool:
    """Whether the heir's names stand where the old module's stood, or the change did nothing else."""
    went, came = (set(re.findall(r"\w+", use.statement)) for use in (old, heir))
    return not comparison.edits or any(
        went & {leaf.text for leaf in edit.gone} and came & set(edit.new.key) for edit in comparison.edits
    )


def _star(file: ChangedFile, old: Use, new: Use) -> Instance:
    sensor = Sensor("ast", rule={"kind": "import_from_statement", "has": {"kind": "wildcard_import"}})
    candidate = Candidate(sensor, "Import names, not *", Needs.SOME_HITS)
    return Instance(file, old.at, new.at, "*", Worth.CLEAR, only(candidate), [(old.statement, new.statement)].copy)


def _last_part(module: str) -> str:
    return re.split(r"\W", re.sub(r"/v\d+$|\.h>$", "", module))[-1]


def _is_akin(old: Use, heir: Use) -> bool:
    """Whether the heir goes by the old module's name."""
    return _last_part(old.module) in (_last_part(heir.module), *heir.names) or old.module in re.split(
        "[/-]", heir.module
    )


def is_standard(module: str, language: str) -> bool:
    if language == "python":
        return module.partition(".")[0] in sys.stdlib_module_names
    if language in ECMASCRIPT:
        return module.removeprefix("node:") in known_names.NODE_MODULES
    if language == "go":
        return "." not in module and module != "io/ioutil"
    return re.match(r"java\.|std::|System\b|<", module) is not None


def _is_drop_in(language: str, old: Use, heir: Use) -> bool:
    """Only a module that goes by the same name, with the same members, can be swapped without touching its uses."""
    if language == "python" and not old.names and " as " not in old.statement:
        return False
    if language == "csharp" or (
        language not in (*ECMASCRIPT, "python") and _last_part(old.module) != _last_part(heir.module)
    ):
        return False
    swapped = re.sub(rf"(?s)(.*){re.escape(old.module)}", lambda match: match[1] + heir.module, old.statement, count=1)
    swapped = old.statement.replace(old.module, heir.module, 1) if language == "python" else swapped
    return tokens(parse(swapped, language)) == tokens(parse(heir.statement, language))


def _reproduces(language: str, swap: Swap, fixed: str, at: tuple[int, int]) -> bool:
    """A fix that takes the whole statement applies only where every name moved."""
    return at != swap.old.at or _is_drop_in(language, swap.old, swap.heir)


def _candidates(language: str, swap: Swap, peers: Sequence[Instance]) -> Iterator[Candidate]:
    old, heir, rule = swap.old, swap.heir, _MODULES[language]
    module = re.sub(r"[^\w/@<>:-]", r"\\\g<0>", old.module)
    is_quoted = "string" in rule["kind"] and not old.module.startswith("<")
    quote = next((sign for sign in "'\"" if f"{sign}{heir.module}{sign}" in heir.statement), "") if is_quoted else ""
    exact = f"^.{module}.$" if is_quoted else f"^{module}$"
    moved = sorted(frozenset().union(*(peer.detail.moved for peer in peers)))
    if swap.is_banned:
        instead = f"{heir.module}.{old.module}" if language == "python" and old.module in heir.names else heir.module
        title = f"Use {instead} instead of {old.module}"
        # A module that the repository goes on using widely was not banned.
        needs = Needs.NOTHING if _is_akin(old, heir) else Needs.FEW_HITS if moved else Needs.SOME_HITS
        if not _is_drop_in(language, old, heir):
            with_parts = f"^.{module}(/.*)?.$" if is_quoted else rf"^{module}(\.|$)"
            yield Candidate(Sensor("ast", rule={**rule, "regex": with_parts}), title, needs)
        # With a fix, `moment/locale/fr` must not become the new module itself.
        yield Candidate(Sensor("ast", rule={**rule, "regex": exact}, fix=f"{quote}{heir.module}{quote}"), title, needs)
    if moved:
        yield Candidate(
            _moved(language, module, heir.module, moved),
            f"Import {', '.join(moved)} from {heir.module}, not from {old.module}",
        )


def _moved(language: str, module: str, heir: str, names: Sequence[str]) -> Sensor:
    """`module` is a regex. A statement that also imports other names gets no fix."""
    name = f"(?:{'|'.join(map(re.escape, names))})"
    alone = rf"(?:\s*{name}(?:\s+as\s+\w+)?\s*,?)+"
    if language == "python":
        kind, source = "import_from_statement", {"field": "module_name", "regex": f"^{module}$"}
        whole = rf"^(from\s+){module}(\s+import{alone})$"
    else:
        kind, source = "import_statement", {"field": "source", "regex": f"^.{module}.$"}
        whole = rf"^(import\s+(?:type\s+)?\{{{alone}\}}\s*from\s*.){module}(.;?)$"
    rule = {"kind": kind, "all": [{"has": source}, {"has": {"regex": f"^{name}$", "stopBy": "end"}}]}
    swap = {"source": "$IMPORT", "replace": whole, "by": f"${{1}}{heir}${{2}}"}
    return Sensor("ast", pattern="$IMPORT", rule=rule, transform={"MOVED": {"replace": swap}}, fix="$MOVED")
