"""hive-lsp's Python interface. The names in `__all__` are stable; everything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hive_lsp.engine.report import Finding, Report
    from hive_lsp.memory.model import Memory
    from hive_lsp.ops.check import check
    from hive_lsp.ops.library import load_memories

__version__ = "0.1.0"
__all__ = ["Finding", "Memory", "Report", "check", "load_memories"]

_HOMES = {
    "Finding": "engine.report",
    "Report": "engine.report",
    "Memory": "memory.model",
    "check": "ops.check",
    "load_memories": "ops.library",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
