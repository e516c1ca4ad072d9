"""Writes Jupyter notebooks."""

import json


def notebook(*cells, language="python", output=None, as_one_string=False, **layout):
    """A cell is its code, or a type and a text. `layout` is as for `json.dumps`; the default is Jupyter's."""
    listed = []
    for number, cell in enumerate(cells):
        kind, source = ("code", cell) if isinstance(cell, str) else cell
        entry = {"cell_type": kind, "id": f"c{number}", "metadata": {}}
        if kind == "code":
            entry["outputs"] = [{"output_type": "stream", "name": "stdout", "text": [output]}] if output else []
        listed.append(entry | {"source": source if as_one_string else source.splitlines(keepends=True)})
    whole = {"cells": listed, "metadata": {"language_info": {"name": language}}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, **(layout or {"indent": 1})) + "\n"
