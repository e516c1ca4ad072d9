"""Applies the NotebookEdit tool to a notebook's JSON, which is the text that the gate scans."""

import json
from collections.abc import Mapping
from typing import Any

from hive_lsp.features.agents.hooks.replacing import Unpredictable


def edited_notebook(text: str, edit: Mapping[str, Any]) -> str:
    try:
        notebook = json.loads(text)
        cells, cell_id, mode = notebook["cells"], edit.get("cell_id"), edit.get("edit_mode") or "replace"
        ids = [cell.get("id") for cell in cells]
        index = -1 if not cell_id else ids.index(cell_id) if cell_id in ids else int(cell_id.removeprefix("cell-"))
        source = edit.get("new_source", "").splitlines(keepends=True)
        if mode == "insert":
            cells.insert(index + 1, {"cell_type": edit.get("cell_type") or "code", "metadata": {}, "source": source})
        elif mode == "delete":
            del cells[index]
        else:
            cell = cells[max(index, 0)]
            cell.update(source=source, cell_type=edit.get("cell_type") or cell.get("cell_type", "code"))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        raise Unpredictable("the cell is not in the notebook") from None
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
