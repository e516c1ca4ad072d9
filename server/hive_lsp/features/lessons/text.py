"""Memories and sensors as text for a terminal."""

from collections.abc import Sequence

from hive_lsp.core.engine.kinds import kind_of
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.text.terminal import one_line, paint, safe

_WIDEST_COLUMN = 84
_SEVERITY_COLOURS = {"block": "red", "warn": "yellow"}


def table(rows: Sequence[Sequence[str]], colour: bool) -> str:
    """The last column is not padded, so a long title wraps alone."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [_coloured(cell, colour) + " " * (width - len(cell)) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(cell for cell, width in zip(padded, widths, strict=True) if width).rstrip())
    return "\n".join(lines)


def _coloured(cell: str, colour: bool) -> str:
    return paint(cell, _SEVERITY_COLOURS[cell], colour) if cell in _SEVERITY_COLOURS else cell


def memory_table(memories: Sequence[Memory], colour: bool) -> str:
    return table([(m.id, m.scope, m.status, _force(m), m.title) for m in memories], colour)


def _force(memory: Memory) -> str:
    return "" if not memory.sensor else "off" if memory.retired_by else memory.sensor.severity


def matcher_text(sensor: Sensor) -> str:
    """What the sensor looks for, or runs."""
    return kind_of(sensor).describe(sensor)


def memory_page(memory: Memory, colour: bool) -> str:
    sensor = memory.sensor
    facts = {
        "id": memory.id,
        "file": memory.path,
        "type": memory.type,
        "scope": " ".join(filter(None, [memory.scope, memory.module])),
        "status": memory.status + (f" ({why})" if (why := memory.stale_reason or memory.validated_by) else ""),
        "expires": memory.expires_when,
        "created": " by ".join(filter(None, [(memory.created_at or "")[:10], memory.author])),
        "topic": memory.topic,
        "tags": ", ".join(memory.tags),
        "paths": ", ".join(memory.anchor.paths),
        "symbols": ", ".join(memory.anchor.symbols),
        "related": ", ".join(memory.related_ids),
        "sensor": sensor and f"{sensor.severity}, {sensor.kind}: {matcher_text(sensor)}",
        "covers": sensor and ", ".join([*sensor.paths, *(f"not {entry}" for entry in sensor.exclude)]),
        "message": sensor and sensor.message != memory.title and sensor.message,
        "fix": sensor and sensor.fix,
    }
    lines = [f"{paint(f'{key:<8}', 'dim', colour)} {one_line(value)}" for key, value in facts.items() if value]
    heading = "" if f"# {memory.title}" in memory.body else f"# {memory.title}\n\n"
    return "\n".join([*lines, "", safe(heading + memory.body).rstrip()])
