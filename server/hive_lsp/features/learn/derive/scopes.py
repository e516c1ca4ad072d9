"""Which files a learned sensor reads."""

from hive_lsp.core.syntax.embedded import languages_inside
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, language_of
from hive_lsp.features.learn.derive.code_file import CodeFile

_COMPONENTS = ("vue", "svelte", "astro")


def scope_for(file: CodeFile) -> tuple[str, ...]:
    """Every file of the same language, or of one that shares its code. Without a grammar, files of the same type."""
    name, extension = file.path.rpartition("/")[2], extension_of(file.path)
    if name.startswith("Dockerfile"):
        return ("**/Dockerfile*",)
    own = f"**/*.{name.rpartition('.')[2]}" if extension and name.lower() != f".{extension}" else f"**/{name}"
    language = LANGUAGES.get(file.grammar or language_of(file.path) or "")
    if language is None:
        return (own,)
    kin = [each for each in LANGUAGES.values() if language.name in each.also_reads or each.name in language.also_reads]
    extensions = (
        [each for member in (language, *kin) for each in member.extensions] if kin else [language.extensions[0]]
    )
    if file.grammar:
        extensions += [each for each in _COMPONENTS if language.name in languages_inside(f".{each}")]
    return tuple(sorted({own, *(f"**/*.{each}" for each in extensions)}))
