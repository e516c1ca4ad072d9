"""Runs sensors in workers. One that hangs or crashes becomes a failure, and the others still answer."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice

from hive_lsp.core.engine.hit import SHARED_WORK, Failure, Job, Probe, Result, result_from
from hive_lsp.core.engine.members import hopeless, not_spelt_out
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.repo.worker import pool

DEADLINE = 3.0
_SECONDS_PER_MIB = 1.5
# A sensor that has hung once gets little time, so that it does not stall every file and every keystroke.
_DEADLINE_AFTER_HANG = 0.3
_MOST_FAILURES = 12
_MANY_JOBS = 16
_LARGEST_GUESS = 200_000  # characters; a wrong guess delays the regex sensors by the time of the parse
_have_hung: set[str] = set()

Progress = Callable[[int, int], None]


def run_jobs(jobs: Sequence[Job], *, progress: Progress | None = None) -> list[list[Result]]:
    """`progress` is told how many jobs are done, of how many, and may raise to cancel."""
    failures: Counter[str] = Counter()
    if len(jobs) < _MANY_JOBS:
        return [_sift_and_run(job, failures) for job in jobs]
    return _in_parallel(lambda job: _run(job, failures), list(jobs), progress)


def parse_ahead(files: Mapping[str, str]) -> None:
    """Lets the worker parse the first file while the rules load, in case one of them needs the tree."""
    for path, text in islice(files.items(), 1):
        if len(text) <= _LARGEST_GUESS and (language := language_of(path)):
            pool.hint("parse", path, text, language, _DEADLINE_AFTER_HANG)


def _in_parallel(run: Callable[[Job], list[Result]], jobs: list[Job], progress: Progress | None) -> list[list[Result]]:
    from concurrent.futures import ThreadPoolExecutor

    from hive_lsp.repo.worker.stopping import stop_signal

    threads = min(os.cpu_count() or 1, len(jobs) // _MANY_JOBS + 1, 8)
    executor = ThreadPoolExecutor(threads, initializer=stop_signal.set, initargs=(stop_signal.get(),))
    # The largest go first, so that no core is left alone with one at the end.
    order = sorted(range(len(jobs)), key=lambda index: -len(jobs[index].text))
    answers = {}
    try:
        for index, results in zip(order, executor.map(run, (jobs[index] for index in order)), strict=True):
            answers[index] = results
            if progress:
                progress(len(answers), len(jobs))
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
    return [answers[index] for index in range(len(jobs))]


def _sift_and_run(job: Job, failures: Counter[str]) -> list[Result]:
    """Rules out what it can of the doubtful probes here, while the worker runs the others.

    Many jobs keep every core busy, and so leave that to their workers.
    """

    def run(indexes: Sequence[int], verb: str = "match") -> dict[int, Result]:
        probes = [job.probes[index]._replace(file_need=None) for index in indexes]
        return dict(zip(indexes, _run(job._replace(probes=probes), failures, verb), strict=True))

    doubtful = not_spelt_out(job)
    plain = sorted({*range(len(job.probes))}.difference(doubtful))
    with pool.meanwhile(partial(hopeless, job, doubtful)) as ruled_out:
        results = run(plain, "match-and-keep" if doubtful else "match")
    if hopeful := sorted({*doubtful}.difference(ruled_out())):
        results |= run(hopeful)
    elif plain and doubtful:
        pool.ask("forget")
    return [results.get(index, []) for index in range(len(job.probes))]


def _run(job: Job, failures: Counter[str], verb: str = "match") -> list[Result]:
    results: dict[int, Result] = {
        index: Failure(f"it was given up after failing on {_MOST_FAILURES} other files")
        for index, probe in enumerate(job.probes if failures else ())
        if failures[repr(probe.sensor)] >= _MOST_FAILURES
    }
    crashed: set[tuple[int, ...]] = set()
    # The same file, give or take some typing, would take as long to parse again.
    file = f"{job.path} {len(job.text) >> 14}"
    combine = file not in _have_hung and not any(map(_has_hung, job.probes))
    while left := [index for index in range(len(job.probes)) if index not in results]:
        probes = [job.probes[index] for index in left]
        full = DEADLINE + _SECONDS_PER_MIB * (len(job.text) >> 20)
        deadlines = [_DEADLINE_AFTER_HANG if _has_hung(probe) else full for probe in probes]
        deadlines.append(_DEADLINE_AFTER_HANG if file in _have_hung else full)
        records = [(tuple(probe.sensor), *probe[1:]) for probe in probes]
        answered, death = pool.ask(verb, job.path, job.text, records, deadlines, combine)
        results |= {left[position]: result_from(record) for position, record in answered.items()}
        if not death:
            break
        # One file can take a deadline for each of its sensors.
        from hive_lsp.repo.worker.stopping import interrupt_if_stopped

        interrupt_if_stopped()
        shared = death.during in (None, SHARED_WORK)
        blamed = tuple(index for index in left if index not in results) if shared else (left[death.during or 0],)
        if death.during == SHARED_WORK and combine:
            combine = False
        elif not death.timed_out_after and blamed not in crashed:
            crashed.add(blamed)
        else:
            results |= dict.fromkeys(blamed, Failure(_cause(death)))
            culprits = [] if shared else [repr(job.probes[blamed[0]].sensor)]
            failures.update(culprits)
            _have_hung.update((culprits or [file]) if death.timed_out_after else ())
    return [results[index] for index in range(len(job.probes))]


def _has_hung(probe: Probe) -> bool:
    return bool(_have_hung) and repr(probe.sensor) in _have_hung


def _cause(death: pool.Death) -> str:
    if death.timed_out_after:
        return "it timed out; simplify the pattern, or exclude the file"
    return "it crashed the matcher, as a util that calls itself without end does"


def find_faults(sensors: Sequence[Sensor]) -> list[Fault | None]:
    """Why each sensor cannot run as written, if it cannot."""
    faults: list[Fault | None] = []
    retried = -1
    while len(faults) < len(sensors):
        records = list(map(tuple, sensors[len(faults) :]))
        answered, death = pool.ask("validate", records, DEADLINE * 2)
        faults += [Fault(*fault) if fault else None for fault in answered.values()]
        if death and retried == len(faults):
            faults.append(Fault("pattern", f"the sensor could not be compiled: {_cause(death)}", lasting=False))
        elif death:
            retried = len(faults)
    return faults
