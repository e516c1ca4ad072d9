"""What an anchor names in a file, and what its paths become when files move."""

from collections.abc import Iterable, Mapping

from hive_lsp.core.engine.path_index import fixed_part
from hive_lsp.core.engine.scope import is_glob, is_scanned, matches
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.comments import comment_style, lexer
from hive_lsp.core.syntax.definitions import WORD, Definition, resolve
from hive_lsp.core.syntax.file_kinds import is_document
from hive_lsp.core.syntax.fingerprint import fingerprint
from hive_lsp.core.syntax.languages import extension_of, grammar_for


def anchored_in(path: str, text: str, symbol: str, scope: Iterable[str]) -> list[Definition]:
    """The definitions of `symbol` in a file, if the anchor's entries cover the file. A whole word counts once."""
    covering = [entry for entry in scope if matches(entry, path)]
    only_mentions = _is_text_or_data(path) and not text.startswith("#!")
    is_named = any(entry == path or (extension_of(entry) and is_glob(entry)) for entry in covering)
    if not covering or not (is_named or (is_scanned(path) and not only_mentions)):
        return []
    found = resolve(path, text, symbol)
    if not found or found[0].kind != WORD:
        return found
    return next(([word] for word in found if not is_prose(path, text, *word.name_span[:2])), [])


def _is_text_or_data(path: str) -> bool:
    """Such a file mentions names more often than it defines them."""
    return is_document(path) or not extension_of(path)


def is_prose(path: str, text: str, line: int, column: int) -> bool:
    """Whether a place in a file without a grammar is in a comment, or in a string of code."""
    style, extension = comment_style(path), extension_of(path)
    if grammar_for(path) or not style:
        return False
    # Data quotes its keys, and SQL and Terraform their names.
    kinds = ("comment",) if _is_text_or_data(path) or extension in ("sql", "tf") else ("comment", "string")
    offset = Lines(text).offset(line, column)
    token = next((token for token in lexer(style).finditer(text) if token.end() > offset), None)
    return token is not None and token.start() <= offset and token.lastgroup in kinds


def shapes(path: str, text: str, definitions: Iterable[Definition]) -> frozenset[str]:
    """Equal for two versions of a symbol that differ in formatting alone."""
    return frozenset(fingerprint(path, text, definition) for definition in definitions)


def entry_after(entry: str, renames: Mapping[str, str]) -> list[str]:
    """The entries that cover an entry's files under their new names. `renames` maps old paths to new."""
    fixed = fixed_part(entry)
    found: list[str] = []
    for old, new in sorted(renames.items()):
        if matches(entry, old):
            tail = old[len(fixed) :]
            folder = new.removesuffix(tail) if fixed and new.endswith(tail) else None
            found.append(folder + entry[len(fixed) :] if folder else new)
    return [one for one in dict.fromkeys(found) if not any(o != one and matches(o, one) for o in set(found))]


def path_after(path: str, moves: Mapping[str, str]) -> str:
    """A path, or an entry, once the files and folders of `moves` have their new names."""
    return next((new + path[len(old) :] for old, new in moves.items() if f"{path}/".startswith(f"{old}/")), path)
