"""Tells the commits that were made in this checkout from those that a pull, a merge or a checkout brought in."""

import re
from itertools import takewhile

from hive_lsp.repo.git import Repo, git_answer

_MAKES_A_COMMIT = re.compile(
    r"(?:commit|cherry-pick|revert|am)\b|[^:]*\((?!start|finish|abort)\w+\):|[^:]*: Merge made"
)
_MOST_MOVES = 1000


def moves(repo: Repo, most: int = _MOST_MOVES) -> list[str]:
    """HEAD's reflog, newest first."""
    log = git_answer(repo, "log", "-g", f"-{most}", "--date=unix", "--format=%H %P%x09%gd%x09%gs", "HEAD", "--")
    return log.split("\n") if log else []


def bases_since(repo: Repo, last_move: str, head: str) -> list[str]:
    """The commits on which those made since `last_move` stand; `head` itself if it was not made here."""
    recent = [move.split("\t", 2) for move in takewhile(last_move.__ne__, moves(repo))]
    if not recent or not recent[0][0].startswith(head):
        return []
    made = {ids.split()[0]: ids.split()[1:] for ids, _, how in recent if _MAKES_A_COMMIT.match(how)}
    reached = [head]
    for commit in reached:
        reached += [parent for parent in made.get(commit, ()) if parent not in reached]
    return [commit for commit in reached if commit not in made]
