"""Writes a lesson's paths as the globs by which agents scope an instruction file."""

import re


def globs_of(entry: str, is_folder: bool) -> list[str]:
    """A scope's entry in the globs that every agent reads alike: no braces, and no brackets taken for a class."""
    if (braces := re.search(r"\{([^{}]*)\}", entry)) and entry.count("{") < 4:
        options = (entry[: braces.start()] + option + entry[braces.end() :] for option in braces[1].split(","))
        return [glob for option in options for glob in globs_of(option, is_folder)]
    glob = re.sub(r"[\[\](){}!\x00-\x1f]", "?", entry)
    if is_folder:
        return [f"{glob}/**"]
    return [glob] if re.search(r"[*?]|\.[^/]*$", entry) else [glob, f"{glob}/**"]
