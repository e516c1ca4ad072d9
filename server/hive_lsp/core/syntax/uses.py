"""The identifier at a position, and whether it refers to a given definition.

Paths, texts and positions are as in `definitions.py`.
"""

import re
from typing import NamedTuple

from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.definitions import WORD, Definition, symbol_name
from hive_lsp.core.syntax.expressions import Chain, Link, chain_ending
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS
from hive_lsp.core.syntax.lookup import Lookup
from hive_lsp.core.syntax.meanings import FromLibrary, Known, Meaning
from hive_lsp.core.syntax.modules import share_names
from hive_lsp.core.syntax.outline import Outline, outline_of
from hive_lsp.core.syntax.receivers import is_likely_use
from hive_lsp.core.syntax.sources import Sources, same_family

_NAME_NODES = ("identifier", "identifier_pattern", "name", "constant", "word", "implicit_parameter", "preproc_arg")


class Identifier(NamedTuple):
    name: str
    span: Span
    names: frozenset[str]
    """The names that a definition it refers to may have: its own, and the original behind an import alias."""
    is_default_import: bool = False
    """Bound to a JavaScript default export, whose own name may be any."""


def identifier_at(path: str, text: str, line: int, column: int) -> Identifier | None:
    """The identifier that covers a position. None on a keyword, in a comment or in a string's text; the code in an
    interpolation counts. Without a grammar it is the whole word.
    """
    outline = outline_of(path, text)
    source = outline.source
    extent = _extent(outline, source.offset(line, column))
    if extent is None:
        return None
    start, end = extent
    name = source.text(start, end)
    originals = {
        binding.imported.names[-1]
        for binding in outline.bindings.get(name, [])
        if binding.imported and binding.imported.names
    }
    names = frozenset({name, symbol_name(name), *originals})
    return Identifier(name, source.span(start, end), names, not originals.isdisjoint(DEFAULT_EXPORTS))


def may_refer_to(identifier: Identifier, name: str) -> bool:
    """A test that needs no other file: False when `identifier` cannot mean a definition with this bare name."""
    return name in identifier.names or identifier.is_default_import


def refers_to(sources: Sources, path: str, identifier: Identifier, home_path: str, target: Definition) -> bool:
    """Whether `identifier`, from `identifier_at(path, …)`, is `target` itself or a use of it.

    `target` comes from `resolve(home_path, …)`; the two files may be one. Overloads count as one definition.
    A whole-word `target` is referred to by the same word in its own file only.
    """
    if not may_refer_to(identifier, target.name):
        return False
    if target.kind == WORD:
        return path == home_path and identifier.name == target.name
    if not same_family(path, home_path):
        return False
    user, home = sources.given(path), sources.given(home_path)
    source = user.outline.source
    start, end = source.offset(*identifier.span[:2]), source.offset(*identifier.span[2:])
    lookup = Lookup(sources, user, home)
    if defined := next((found for found in user.outline.definitions if found.name_start == start), None):
        return _is_target(lookup, Known(user, defined.parts), target)
    if start in user.outline.import_statements:
        return _imports_target(lookup, identifier.name, start, target)
    # A key in a Go literal is a field, or a constant when the literal is a map.
    if start in user.outline.labels and not (user.dialect.literal_keys_may_be_constants and target.kind == "constant"):
        return False
    chain = _chain(user.outline, identifier.name, start, end)
    found = lookup.meaning(user, chain, start)
    if len(chain) > 1 and user.dialect.extension_functions and not isinstance(found, Known):
        # An extension function is found by its own name, whatever it is called on.
        extension = lookup.meaning(user, chain[-1:], start)
        if isinstance(extension, Known) and extension.parts != target.parts and _is_target(lookup, extension, target):
            return True
    if len(chain) > 1 and (found is None or isinstance(found, FromLibrary)):
        return is_likely_use(lookup, chain, target, from_library=found is not None)
    return _is_target(lookup, found, target)


def _extent(outline: Outline, offset: int) -> tuple[int, int] | None:
    source = outline.source
    if defined := next((found for found in outline.definitions if found.name_start <= offset < found.name_end), None):
        return defined.name_start, defined.name_end
    node = source.node_at(offset, offset + 1)
    if node is not None and (offset in outline.prose or not (node.type.endswith(_NAME_NODES) or node.is_error)):
        return None
    if node is not None and node.child_count == 0 and node.type != "preproc_arg" and not node.is_error:
        return node.byte_range if node.start_byte <= offset < node.end_byte else None
    if node is not None and node.type == "preproc_arg":
        # The grammar leaves a macro's body unparsed.
        code = re.sub(r'(?<!\\)"(?:\\.|[^"\\])*+"', "", source.text(node.start_byte, offset))
        if '"' in code or "//" in code:
            return None
    after = re.match(r"\w+", source.text(offset, offset + 400))
    before = re.match(r"\w*", source.text(max(offset - 400, 0), offset)[::-1])
    return (offset - len(before[0].encode()), offset + len(after[0].encode())) if after and before else None


def _chain(outline: Outline, name: str, start: int, end: int) -> Chain:
    source = outline.source
    node = source.node_at(start, end)
    if source.dialect.names_are_words:
        return (Link(name, called=node is not None and node.type == "word"),)
    chain = chain_ending(outline, end)
    last = name if source.dialect.static_fields_have_sigils and len(chain) > 1 else chain[-1].name
    return (*chain[:-1], Link(last, called=source.data.startswith(b"(", end)))


def _is_target(lookup: Lookup, found: Meaning, target: Definition) -> bool:
    if not isinstance(found, Known):
        return False
    declarations = found.declarations
    if target.parts not in (found.parts, *(declared.parts for declared in declarations)):
        return False
    user, home = lookup.user, lookup.home
    if user is home:
        return True
    if not home.dialect.prototypes:
        return found.file is home or (target.kind == "namespace" and share_names(user, home))
    targets = home.outline.named.get(target.parts, [])
    is_static = any(home.outline.source.data.startswith(b"static ", declared.start) for declared in targets)
    if is_static and len(target.parts) == 1 and home.path.endswith((".c", ".cc", ".cpp", ".cxx")):
        return False
    if found.file is home:
        return True
    # A prototype and the body that it announces are one definition.
    announces = all(declared.signature for declared in declarations)
    return announces or (share_names(user, home) and all(declared.signature for declared in targets))


def _imports_target(lookup: Lookup, name: str, offset: int, target: Definition) -> bool:
    return any(
        _is_target(lookup, lookup.exports.imported(lookup.user, binding), target)
        for binding in lookup.user.outline.imports
        if binding.imported
        and binding.start <= offset < binding.end
        and name in (binding.imported.local, *binding.imported.names[-1:])
        and not _is_module_name(lookup.user.outline, binding.start, offset)
    )


def _is_module_name(outline: Outline, statement: int, offset: int) -> bool:
    """The first `track` of `from track import track`."""
    return outline.source.dialect.from_imports and b"import" not in outline.source.data[statement:offset]
