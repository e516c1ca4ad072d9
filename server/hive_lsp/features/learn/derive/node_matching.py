"""Finds the pieces of old code that survive in the new."""

from collections.abc import Sequence

from hive_lsp.features.learn.derive.tree import Node


def find_twins(old: Node, new: Node, aside: Sequence[tuple[Node, Node]]) -> dict[Node, Node]:
    """For each piece that survives, where it is now. The pairs in `aside` count as unchanged."""
    found: dict[Node, Node] = {}
    taken: set[Node] = set()
    for a, b in aside:
        found |= dict.fromkeys(a.walk(), b)
        taken.update(b.walk())
    news = [node for node in new.walk() if node.named]
    labels = {node.label for node in news if node.label}
    for node in sorted((node for node in old.walk() if node.named), key=lambda node: -len(node.key)):
        if node in found or (node.parent and node.parent.arguments is node and not node.items):
            continue
        same = [n for n in news if n.key == node.key and n not in taken and n.is_name == node.is_name]
        if node.is_literal and _label_of(node) in labels:
            # `a=True` and `b=True` share a literal, not a value.
            same = [n for n in same if _label_of(n) == _label_of(node)]
        if same:
            twin = min(same, key=lambda n: (n.kind != node.kind, n.place != node.place))
            inside = list(zip(node.walk(), twin.walk(), strict=False)) if node.kind == twin.kind else []
            found |= {a: b for a, b in inside if a.key == b.key} | {node: twin}
            taken.update(twin.walk())
    return found


def _label_of(node: Node) -> str | None:
    return node.parent.label if node.parent else None
