"""hive-lsp's Python interface. The names in `__all__` are stable; everything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from hive_lsp.version import VERSION

if TYPE_CHECKING:
    from hive_lsp.core.engine.report import Finding, Report
    from hive_lsp.core.memory.model import Memory
    from hive_lsp.features.gate.check import check
    from hive_lsp.features.lessons.lookup import load_memories

__version__ = VERSION
__all__ = ["Finding", "Memory", "Report", "check", "load_memories"]

_HOMES = {
    "Finding": "core.engine.report",
    "Report": "core.engine.report",
    "Memory": "core.memory.model",
    "check": "features.gate.check",
    "load_memories": "features.lessons.lookup",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
