"""Asks a worker whether an edit to a sensor's fix or good examples makes it leave a spelling alone."""

from hive_lsp.core.memory.model import Sensor


def spares_more(old: Sensor, new: Sensor) -> bool:
    """For two versions that are otherwise alike. It compiles patterns only where the answer may be yes."""
    has_new_snippet = (new.fix and new.fix != old.fix) or not set(new.examples_good) <= set(old.examples_good)
    if new.kind != "ast" or new.exact or not has_new_snippet:
        return False
    from hive_lsp.repo.worker.calls import WorkerDied, call_in_worker

    try:
        return call_in_worker(_has_a_new_cure, old, new)
    except WorkerDied:
        return True


def _has_a_new_cure(old: Sensor, new: Sensor) -> bool:
    from hive_lsp.core.engine.meaning.search import has_a_new_cure

    return has_a_new_cure(old, new)
