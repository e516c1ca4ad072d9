"""The user's own `hive-lsp/config.toml`. It holds what a repository must not decide, such as which vaults are read."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from hive_lsp.core.memory.config import SCHEMA, read_config
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.span import decode

_SCHEMA: dict[str, Any] = {"vaults": list, "semantic_model": str, "agents": SCHEMA["agents"]}


class UserConfig(NamedTuple):
    path: str
    vaults: tuple[str, ...] = ()  # absolute folders
    semantic_model: str | None = None
    agents: Mapping[str, tuple[str, ...]] = {}  # each agent's command
    problems: tuple[Problem, ...] = ()


def load_user_config() -> UserConfig:
    from platformdirs import user_config_dir

    folder = user_config_dir("hive-lsp", appauthor=False, roaming=True)
    path = os.path.join(folder, "config.toml")
    try:
        with open(path, "rb") as file:
            config, problems = read_config(path, decode(file.read()), _SCHEMA)
    except (FileNotFoundError, NotADirectoryError):
        return UserConfig(path)
    except OSError as error:
        return UserConfig(path, problems=(Problem(path, 1, f"the file cannot be opened: {error.strerror}"),))
    settings = config.settings
    vaults = (os.path.realpath(os.path.join(folder, os.path.expanduser(v))) for v in settings.get("vaults", ()) if v)
    agents = {name: tuple(agent["command"]) for name, agent in settings.get("agents", {}).items() if "command" in agent}
    return UserConfig(path, tuple(dict.fromkeys(vaults)), settings.get("semantic_model"), agents, tuple(problems))
