"""Gives a hit its fix, or the reason why it has none."""

from collections.abc import Callable

from hive_lsp.core.engine.fixing.model import Fix, Withheld
from hive_lsp.core.engine.hit import Hit

INTERNAL_ERROR = "hive-lsp could not work it out"


def with_fix(hit: Hit, make: Callable[[], Fix]) -> Hit:
    try:
        return hit._replace(fix=make())
    except Withheld as reason:
        return hit._replace(no_fix=str(reason))
    except Exception as error:
        # A worker that dies leaves the file unjudged, and no verdict may depend on a fix.
        return hit._replace(no_fix=f"{INTERNAL_ERROR} ({error!r}); please report this")
