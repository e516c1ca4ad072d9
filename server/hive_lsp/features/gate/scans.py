"""A scanner that keeps its answers between runs, under a digest of the rules and of each file."""

import marshal
from _blake2 import blake2b  # hashlib would load OpenSSL, which takes longer than the hashing
from collections.abc import Collection, Mapping, Sequence

from hive_lsp.core.engine.hit import Failure, Result, Runner, result_from, result_record
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import AFTER, Scan, Scanner
from hive_lsp.repo.cache import Cache

# Every later run would pay to load a larger entry.
_MOST_HITS = 1000
_WITHOUT_REFERENCES = 2  # the last version of the format in which equal values give equal bytes


class CachedScanner(Scanner):
    def __init__(self, rules: Sequence[Rule], run: Runner, cache: Cache) -> None:
        super().__init__(rules, run)
        self._cache = cache
        sensors = [rule.sensor[:] for rule in self.rules if rule.sensor]
        self._digest = blake2b(marshal.dumps(sensors, _WITHOUT_REFERENCES), digest_size=16)
        self._keyed: list[tuple[str, Scan]] = []
        self._stored: dict[str, int] = {}  # how many results the cache has under each key

    def scan(
        self, files: Mapping[str, str], side: int = AFTER, only: Mapping[str, Collection[int]] | None = None
    ) -> dict[str, dict[int, Result]]:
        results = super().scan(files, side, only)
        for key, scan in self._keyed if files else ():
            if self._stored.get(key) != len(scan.results):
                self._store(key, scan)
        self._cache.save()
        return results

    def _begin(self, path: str, text: str) -> Scan:
        digest = self._digest.copy()
        digest.update(f"{path}\0{text}".encode(errors="surrogatepass"))
        key = digest.hexdigest()
        if entry := self._cache.get(key):
            candidates, records = marshal.loads(entry)
            scan = Scan(text, candidates, {index: result_from(record) for index, record in records.items()})
            self._stored[key] = len(scan.results)
        else:
            scan = super()._begin(path, text)
        self._keyed.append((key, scan))
        return scan

    def _store(self, key: str, scan: Scan) -> None:
        """A failure may be the machine's fault, so that sensor runs again next time."""
        lasting = {index: result for index, result in scan.results.items() if not isinstance(result, Failure)}
        if sum(map(len, lasting.values())) <= _MOST_HITS:
            records = {index: result_record(hits) for index, hits in lasting.items()}
            # As bytes, so that a run unpacks only the entries that it uses.
            self._cache.put(key, marshal.dumps((scan.candidates, records)))
        self._stored[key] = len(scan.results)
