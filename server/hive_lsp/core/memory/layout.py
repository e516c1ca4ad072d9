"""Where things lie in an `.ai/` folder. Paths are relative to the repository's root."""

MEMORIES = ".ai/memories/"
CONFIG = ".ai/hive-lsp.toml"
HIVELORE_CONFIG = ".ai/hivelore.config.json"


def root_of(path: str) -> str:
    """The folder that holds the `.ai/` in which `path` lies: empty, or with a trailing slash."""
    return path[: f"/{path}".find("/.ai/")]


def in_ai_folder(path: str) -> bool:
    return "/.ai/" in f"/{path}"


def is_memory_name(name: str) -> bool:
    name = name.lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith((".#", "._"))


def is_memory_file(path: str) -> bool:
    if not is_memory_name(path.rpartition("/")[2]):
        return False
    return path.startswith(MEMORIES) or (in_ai_folder(path) and path.startswith(MEMORIES, len(root_of(path))))


def is_config_file(path: str) -> bool:
    return in_ai_folder(path) and path[len(root_of(path)) :] in (CONFIG, HIVELORE_CONFIG)


def roots_above(path: str) -> list[str]:
    """Every folder whose `.ai/` a file would answer to, outermost first."""
    return ["", *(path[: index + 1] for index, character in enumerate(path) if character == "/")]


def is_knowledge_file(path: str) -> bool:
    return is_memory_file(path) or is_config_file(path)
