"""Keeps a memory's title as the first heading of its body."""

import re

from hive_lsp.core.memory import front_matter, prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import normalise
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo


def titled(body: str, title: str) -> str:
    """The body under that title. A different heading of its own stays, one level down."""
    own = body.partition("\n")[0]
    if own.startswith("# ") and title in (own[2:].strip(), prose.public(own[2:]).strip()):
        return body
    return f"# {title}\n\n{'#' * own.startswith('# ')}{body}".strip()


def revised_body(repo: Repo, memory: Memory, title: str | None, body: str | None) -> str | None:
    """The memory's body with a new title, a new text or both. None if neither is given."""
    if body is not None:
        keeps_own = not title and body.startswith("# ")
        return body if keeps_own else titled(body, title or memory.title)
    if not title:
        return None
    stored = front_matter.split(normalise(disk.read_text(repo, memory.path))).body
    # The stored heading may hold private text, which `rewrite` keeps.
    headings = [line for line in re.finditer(r"(?m)^# .*", stored) if prose.public(line[0])[2:].strip() == memory.title]
    if not headings:
        return f"# {title}\n\n{stored.strip()}"
    return f"{stored[: headings[0].start()]}# {title}{stored[headings[0].end() :]}"
