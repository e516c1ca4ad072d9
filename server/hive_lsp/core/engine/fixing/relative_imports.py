"""A sensor's relative import means one module, whichever file the fix lands in. This rewrites it for a file."""

import posixpath
import re
from collections.abc import Sequence

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.syntax.imports import Import


def seen_from(path: str, imported: Import, scope: Sequence[str]) -> Import:
    """The import as the file at `path` has to write it."""
    if not imported.file.startswith("."):
        return imported
    is_dotted = not imported.file.strip(".") and "/" not in imported.file
    written = "/".join([".."] * (len(imported.file) - 1) + list(imported.names)) if is_dotted else imported.file
    module = posixpath.normpath(posixpath.join(_starting_folder(path, written, scope), written))
    # `relpath` would ask the process for its working folder if these were not absolute.
    steps = posixpath.relpath(f"/{module}", f"/{posixpath.dirname(path)}").split("/")
    if is_dotted:
        names = tuple(step for step in steps if step != "..")
        return imported._replace(file="." * (1 + steps.count("..")), names=names)
    return imported._replace(file="/".join(steps if steps[0] in (".", "..") else [".", *steps]))


def _starting_folder(path: str, written: str, scope: Sequence[str]) -> str:
    """The repository's root, if the import leads into the file's top folder. Else the folder of its scope entry."""
    if "/" not in path or posixpath.normpath(written).startswith(f"{path.partition('/')[0]}/"):
        return ""
    for entry in scope:
        folder = re.sub(r"(?:^|/)[^/]*[*?{].*", "", entry.strip("/"))
        if folder and (found := re.match(rf"(?:.*?/)??{re.escape(folder)}(?=/|$)", path)):
            return posixpath.dirname(path) if found[0] == path else found[0]
    raise Withheld(f"it is not clear where `{written}` lies; in `imports`, write its path from the repository's root")


def is_module_of(path: str, imported: Import) -> bool:
    """Whether the file at `path` is the module that an import loads, or lies in that Go package."""
    stem = re.sub(r"(?:/(?:__init__|index|mod))?\.\w+$", "", f"/{path}")
    if imported.file.startswith("."):
        module = imported.file if "/" in imported.file else imported.module.lstrip(".").replace(".", "/")
        return posixpath.splitext(posixpath.join(posixpath.dirname(f"/{path}"), module))[0].replace("/./", "/") == stem
    steps = [step for step in re.split(r"[./]", imported.module) if step not in ("crate", "@", "~")]
    is_in_package = "." in imported.file.partition("/")[0] and imported.file.endswith(posixpath.dirname(f"/{path}"))
    return (len(steps) > 1 and stem.endswith("/" + "/".join(steps))) or (is_in_package and "/" in path)
