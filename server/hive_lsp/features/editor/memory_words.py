"""What may be typed at a place in a memory's front matter, and what a value there points at."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from hive_lsp.core.engine.scope import entries, is_glob, is_scanned, matches_any
from hive_lsp.core.memory import layout, model
from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.definitions import definitions, symbol_name
from hive_lsp.core.syntax.languages import LANGUAGES, grammar_for
from hive_lsp.features.editor.anchor_index import AnchorIndex
from hive_lsp.features.editor.key_help import keys_under
from hive_lsp.features.editor.yaml_positions import Scalar, scalars

_MOST_SUGGESTIONS = 300
_MOST_PARSED = 20
_MOST_READ = 2000
_MOST_TARGETS = 50
_BOOLEANS = ("true", "false")
_PATHS = ("anchor.paths", "sensor.paths", "sensor.exclude", "activation.globs")
_CHOICES = {
    "type": model.TYPES,
    "scope": model.SCOPES,
    "status": model.STATUSES,
    "validated_by": model.VALIDATORS,
    "requires_human_approval": _BOOLEANS,
    "activation.always": _BOOLEANS,
    "sensor.kind": model.SENSOR_KINDS,
    "sensor.severity": model.SEVERITIES,
    "sensor.language": tuple(LANGUAGES),
    "sensor.flags": ("i", "s", "u"),
}
_TOP = Span(1, 1, 1, 1)


class Completion(NamedTuple):
    text: str
    kind: Literal["key", "value", "file", "folder", "symbol", "memory"]
    detail: str = ""


class ValueLink(NamedTuple):
    span: Span
    path: str | None  # None where only git could find the target, which waits until the link is followed
    line: int = 1


def suggestions(
    path: str, text: str, typed: Scalar, index: AnchorIndex, buffers: Mapping[str, str]
) -> list[Completion]:
    """Best first. `typed` is what stands before the cursor in `text`."""
    lines = text.split("\n")
    # The half-typed line may hide those below it from the parser.
    others = scalars("\n".join("" if n == typed.span.line else line for n, line in enumerate(lines, 1)))
    around = [one for one in [*scalars(text), *others] if not one.span.contains(*typed.span[:2])]
    taken = {one.text for one in around if (one.parent, one.is_key) == (typed.parent, typed.is_key)}
    root = layout.root_of(path)
    found: Iterable[Completion]
    if typed.is_key:
        taken = set() if typed.parent.endswith((".any", ".all")) else taken
        found = [Completion(key, "key", meaning) for key, meaning in keys_under(typed.parent).items()]
    elif typed.parent in _PATHS:
        found = _paths(root, typed.text, index.code.files)
    elif typed.parent == "anchor.symbols":
        found = _symbols(_scope(root, around), typed.text, index, buffers)
    else:
        found = _values(path, typed, index)
    return list(islice((one for one in found if one.text not in taken), _MOST_SUGGESTIONS))


def _scope(root: str, written: Iterable[Scalar]) -> tuple[str, ...]:
    paths = [one.text.strip() for one in written if one.parent == "anchor.paths" and one.text.strip()]
    return tuple(dict.fromkeys(entries(root, paths or [""])))


def _paths(root: str, typed: str, files: Sequence[str]) -> Iterator[Completion]:
    """What lies directly in the typed folder, and then any file whose path holds the typed text."""
    typed = typed.removeprefix("./").lower()
    own = [path[len(root) :] for path in files if path.startswith(root) and not layout.in_ai_folder(path)]
    depth = typed.count("/") + 1
    near = {
        "/".join(parts[:depth]) + ("/" if len(parts) > depth else "")
        for path in own
        if path.lower().startswith(typed) and (parts := path.split("/"))
    }
    for name in sorted(near, key=lambda name: (name.startswith("."), name)):
        yield Completion(name, "folder" if name.endswith("/") else "file")
    yield from (Completion(path, "file") for path in own if typed in path.lower() and path not in near)


def _symbols(scope: Sequence[str], typed: str, index: AnchorIndex, buffers: Mapping[str, str]) -> Iterator[Completion]:
    paths = dict.fromkeys(path for entry in scope for path in index.code.matching(entry))
    sources = (path for path in paths if grammar_for(path) and is_scanned(path))
    texts = ((path, buffers.get(path) or index.code.text(path)) for path in islice(sources, _MOST_READ))
    name, seen = symbol_name(typed).lower(), set()
    for path, text in islice(((path, text) for path, text in texts if name in text.lower()), _MOST_PARSED):
        for found in definitions(path, text):
            if name in found.qualified_name.lower() and found.qualified_name not in seen:
                seen.add(found.qualified_name)
                yield Completion(found.qualified_name, "symbol", f"{found.kind} in {path}")


def _values(path: str, typed: Scalar, index: AnchorIndex) -> list[Completion]:
    others = [memory for memory in index.by_path.values() if memory.path != path]
    key, part = typed.parent, typed.text.lower()
    if key == "related_ids":
        return [Completion(m.id, "memory", m.title) for m in others if part in m.id.lower()]
    words: Iterable[str] = _CHOICES.get(key, ())
    if key == "id":
        words = [path.rpartition("/")[2][: -len(".md")]]
    elif key == "tags":
        words = sorted({tag for memory in others for tag in memory.tags})
    elif key in ("topic", "domain", "module"):
        words = sorted({word for memory in others if (word := getattr(memory, key))})
    return [Completion(word, "value") for word in words]


def targets(
    path: str, text: str, value: Scalar, index: AnchorIndex, buffers: Mapping[str, str]
) -> list[tuple[str, Span]]:
    """The definitions, files or memory that a value names."""
    root, name = layout.root_of(path), value.text.strip()
    if value.parent == "anchor.symbols":
        scope = _scope(root, scalars(text))
        homes = index.code.homes(name, scope, buffers)
        found = [(home, one.name_span) for home, defined in homes.items() for one in defined]
    elif value.parent in _PATHS:
        [entry] = entries(root, [name])
        unsaved = [file for file in buffers if matches_any([entry], file)]
        found = [(file, _TOP) for file in dict.fromkeys([*index.code.matching(entry), *unsaved])]
    elif value.parent == "related_ids":
        found = [(memory.path, _TOP) for memory in index.by_path.values() if name in (memory.id, memory.slug)]
    else:
        found = []
    return found[:_MOST_TARGETS]


def links(path: str, text: str, index: AnchorIndex, buffers: Mapping[str, str]) -> list[ValueLink]:
    """The values that lead somewhere. A glob leads to its first file."""
    written, root = scalars(text), layout.root_of(path)
    found = []
    for value in (one for one in written if not one.is_key and one.text.strip()):
        [entry] = entries(root, [value.text.strip()])
        if value.parent in _PATHS and not is_glob(entry) and index.code.matching(entry):
            found.append(ValueLink(value.span, entry))
        elif value.parent == "anchor.symbols" and not index.code.is_small(_scope(root, written)):
            found.append(ValueLink(value.span, None))
        elif places := targets(path, text, value, index, buffers):
            found.append(ValueLink(value.span, places[0][0], places[0][1].line))
    return found
