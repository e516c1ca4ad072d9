"""Runs the learner in a worker, and answers its questions about the repository's code."""

from collections.abc import Callable, Sequence

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.scope import Scope, scope_of
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.features.learn.derive.lessons import derive
from hive_lsp.features.learn.derive.model import ANY_NUMBER, ChangedFile, DerivedLesson, Hits, LearnRequest, count_of
from hive_lsp.features.lessons.pack import known_mistakes, pack_folder
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import Tree
from hive_lsp.repo.worker.calls import call_in_worker
from hive_lsp.repo.worker.runner import run_jobs

_BATCH = 200


class Learner:
    """`tree` is the code that candidates are tried on. Each file is read once, so share one between many commits."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._texts: dict[Scope, dict[str, str]] = {}

    def lessons_of(
        self, files: Sequence[ChangedFile], has_time: Callable[[], bool], **flags: bool
    ) -> list[DerivedLesson]:
        """`flags` are those of a `LearnRequest`."""
        request = LearnRequest(files, pack_folder("idioms"), known_mistakes(), **flags)
        return call_in_worker(derive, request, self.search, self.read, self._tree.files(), has_time) if files else []

    def search(self, sensor: Sensor, most: float = ANY_NUMBER) -> Hits:
        """The sensor's hits by file. It stops soon after it has more than `most`."""
        rule, _ = compile_rule(Memory("candidate", "", sensor=sensor), [], None)
        scanner = Scanner([rule], run_jobs)
        texts = list(self._in(scope_of("", sorted(sensor.paths))).items())
        found: dict[str, Sequence[Hit]] = {}
        for start in range(0, len(texts), _BATCH):
            if count_of(found) <= most:
                results = scanner.scan(dict(texts[start : start + _BATCH]))
                found |= {path: hits for path, result in results.items() if isinstance(hits := result.get(0), list)}
        return found

    def read(self, path: str) -> str:
        """A file in which `search` found something."""
        return next(texts[path] for texts in self._texts.values() if path in texts)

    def _in(self, scope: Scope) -> dict[str, str]:
        if scope not in self._texts:
            self._texts[scope] = source_texts(self._tree.read(list(filter(scope.covers, self._tree.files()))))
        return self._texts[scope]
