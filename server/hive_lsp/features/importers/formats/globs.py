"""Helps to rewrite other tools' globs as a sensor's."""

import re
from collections.abc import Sequence

from hive_lsp.core.syntax.languages import extension_of
from hive_lsp.features.importers.formats.model import Unsupported


def with_choices(glob: str) -> str:
    """The glob with braces for each class of characters: `[ab]` becomes `{a,b}`."""
    return re.sub(r"\[([^\]]+)\]", _choices, glob)


def _choices(found: re.Match[str]) -> str:
    listed = re.sub(r"(\w)-(\w)", lambda ends: "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))), found[1])
    if listed == "[":
        return listed
    if not re.fullmatch(r"[\w.-]+", listed):
        raise Unsupported(f"a sensor's globs have nothing like `{found[0]}`")
    return f"{{{','.join(listed)}}}"


def with_extensions(glob: str, extensions: Sequence[str], names: Sequence[str] = ()) -> list[str]:
    """Globs for the files that this one matches and that have one of the extensions, or one of the `names`."""
    if glob.endswith("*"):
        stem = re.sub(r"\*\*/\*$", "**", glob)
        if stem == "**" or stem.endswith("/**"):
            return [f"{stem}/{name}" for name in (*_ending_in("*", extensions), *names)]
        return _ending_in(re.sub(r"\.\*+$", "", stem), extensions)
    stated = extension_of(glob)
    if re.fullmatch(r"\{[\w,+]*\}|[\w+]+", stated) and glob.endswith(stated):
        kept = [extension for extension in stated.strip("{}").split(",") if extension in extensions]
        named = [glob] if any(name.endswith(f".{stated}") for name in names) else []
        return _ending_in(glob[: -len(stated) - 1], kept) or named
    return [glob] if stated or "{" in glob or any(glob.endswith(name) for name in names) else []


def _ending_in(stem: str, extensions: Sequence[str]) -> list[str]:
    if len(extensions) > 1:
        return [f"{stem}.{{{','.join(extensions)}}}"]
    return [f"{stem}.{extension}" for extension in extensions]
