"""Which optional parts are installed, and the command that adds one to this very installation."""

import json
import os
import sys
from importlib.util import find_spec

_MODULES = {"mcp": "mcp", "semantic": "fastembed"}
_NEEDED_BY = {"mcp": "the MCP server", "semantic": "search by meaning"}


def has_extra(extra: str) -> bool:
    return find_spec(_MODULES[extra]) is not None


def missing_extra(extra: str) -> str:
    return f"{_NEEDED_BY[extra]} needs the `{extra}` extra; add it with: {_command(extra)}"


def _command(extra: str) -> str:
    """It never asks an index for hive-lsp, since a package of that name there would be someone else's."""
    from importlib.metadata import distribution

    installed = distribution("hive-lsp")
    needs = [line.partition(";")[0].strip() for line in installed.requires or () if f"'{extra}'" in line]
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        words = ["pipx", "inject", os.path.basename(sys.prefix), *needs]
    elif origin and os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        # uv removes from a tool whatever its latest installation did not name.
        extras = ",".join(name for name in _MODULES if name == extra or has_extra(name))
        source = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else origin["url"]
        python = "{}.{}".format(*sys.version_info)
        words = ["uv", "tool", "install", "--python", python, f"hive-lsp[{extras}] @ {source}"]
    elif find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", *needs]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, *needs]
    # Double quotes work in every shell, cmd.exe included.
    return " ".join(f'"{word}"' if set(word) & set(" <>[") else word for word in words)
