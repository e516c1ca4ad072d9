"""The learner in this process, on files that are only in memory."""

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.hit import Failure
from hive_lsp.core.engine.matching import match_job
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.memory.model import Memory
from hive_lsp.features.learn.derive.lessons import derive
from hive_lsp.features.learn.derive.model import LearnRequest
from hive_lsp.features.lessons.pack import known_mistakes, pack_folder


def search(sensor, files):
    """Through the gate's own scope and prefilter."""
    rule, _ = compile_rule(Memory("candidate", "", sensor=sensor), [], None)
    scanner = Scanner([rule], lambda jobs: [[result for _, result in match_job(job)] for job in jobs])
    return {path: found[0] for path, found in scanner.scan(files).items() if found and type(found[0]) is not Failure}


def lessons_of(changed, others=None, **options):
    """`others` are the repository's files beside the changed ones."""
    files = {**(others or {}), **{file.path: file.after for file in changed}}
    request = LearnRequest(changed, pack_folder("idioms"), known_mistakes(), **options)
    return derive(request, lambda sensor, _: search(sensor, files), files.__getitem__, list(files), lambda: True)
