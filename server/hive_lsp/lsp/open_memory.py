"""What the server knows of a memory that is open in the editor."""

import asyncio
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.layout import is_memory_file
from hive_lsp.core.memory.model import Memory
from hive_lsp.features.editor.memory_file import Examined, Matches, examine, matches_of
from hive_lsp.features.lessons.anchors import Verified, Verifier
from hive_lsp.features.lessons.anchors_repair import Changes, confirmation
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo import clock

_FIRST_VERIFICATION = 1.0
# So that typing a pattern does not scan the workspace for each letter.
_TYPING_PAUSE = 0.2


class MemoryAnalysis(NamedTuple):
    document: Document
    examined: Examined
    anchors: Verified | None  # None for a memory that is unreadable or off


class OpenMemory:
    """A keystroke is judged without git. What git knows of the anchor is asked on opening and after each refresh."""

    def __init__(self, server: HiveServer, file: OpenFile, project: Project) -> None:
        self.server, self.project, self.path, self.uri = server, project, file.path, file.document.uri
        self.confirmation: Changes = {}
        self._turn = asyncio.Lock()
        self._examined: tuple[Document, int, Examined, Verified | None] | None = None
        self._verified: Verified | None = None
        self._counting: tuple[object, asyncio.Future[Matches]] | None = None
        self._first: asyncio.Future[bool] | None = asyncio.ensure_future(self.verify())

    @property
    def document(self) -> Document:
        file = self.server.files.get(self.uri)
        return file.document if file else Document(self.uri, "", self.server.encoding)

    async def analyse(self) -> MemoryAnalysis:
        document, examined, glanced = await self._examine()
        saved = self._verified
        if not glanced or not saved:
            return MemoryAnalysis(document, examined, glanced)
        if _anchoring(saved.memory) == _anchoring(glanced.memory):
            return MemoryAnalysis(document, examined, saved._replace(memory=glanced.memory))
        excused = {part.name for part in saved.parts if not part.is_symbol and not part.is_dead}
        parts = tuple(part for part in glanced.parts if part.is_symbol or part.name not in excused)
        return MemoryAnalysis(document, examined, glanced._replace(parts=parts))

    async def opened(self) -> "asyncio.Future[bool] | None":
        """Waits a moment for the first verification, and returns it if it is still running."""
        first, self._first = self._first, None
        return first if first and (await asyncio.wait([first], timeout=_FIRST_VERIFICATION))[1] else None

    async def _examine(self) -> tuple[Document, Examined, Verified | None]:
        async with self._turn:
            # Read when its turn comes, so that the versions typed in the meantime are never examined.
            document, generation = self.document, self.project.live.generation
            if not self._examined or self._examined[:2] != (document, generation):
                index, buffers = await self.project.lessons(latest=True), self.server.buffers_in(self.project)
                found = await asyncio.to_thread(examine, self.path, document.text, index, self.project.rulebook.configs)
                glanced = None
                if found.memory and found.memory.is_active(clock.now()):
                    glanced = await asyncio.to_thread(Verifier(index.code, index.history, buffers).glance, found.memory)
                self._examined = document, generation, found, glanced
            return document, self._examined[2], self._examined[3]

    async def verify(self) -> bool:
        """Asks git. True if the answer is new."""
        glanced, before = (await self._examine())[2], self._verified
        index, buffers = await self.project.lessons(latest=True), self.server.buffers_in(self.project)
        verified = glanced and await asyncio.to_thread(
            Verifier(index.code, index.history, buffers).verify, glanced.memory
        )
        if verified and verified.state == "changed":
            self.confirmation = await asyncio.to_thread(confirmation, self.project.repo)
        self._verified = verified
        return (before and before.parts) != (verified and verified.parts)

    async def matches(self, *, anew: bool = False) -> Matches | None:
        """None where there is no pattern to run. It follows the pattern, if that changes while it waits."""
        while rule := (await self._examine())[1].rule:
            assert rule.sensor
            key = rule.sensor._replace(message=""), rule.reach, self.project.live.generation
            if anew or not self._counting or self._counting[0] != key:
                pause = _TYPING_PAUSE if self._counting and not anew else 0
                self._counting, anew = (key, asyncio.ensure_future(self._count(rule, pause))), False
            counting = self._counting
            found = await asyncio.shield(counting[1])
            if counting is self._counting:
                return found
        return None

    async def _count(self, rule: Rule, pause: float) -> Matches:
        task = asyncio.current_task()

        def is_wanted() -> bool:
            return self.uri in self.server.files and self._counting is not None and self._counting[1] is task

        await asyncio.sleep(pause)
        index = await self.project.lessons(latest=True)
        return await asyncio.to_thread(matches_of, rule, index.code, self.server.buffers_in(self.project), is_wanted)


_known: "WeakKeyDictionary[OpenFile, OpenMemory]" = WeakKeyDictionary()


def open_memory(server: HiveServer, file: OpenFile | None) -> OpenMemory | None:
    """None for any other kind of file."""
    if not file or not file.project or not is_memory_file(file.path):
        return None
    if file not in _known or _known[file].project is not file.project:
        _known[file] = OpenMemory(server, file, file.project)
    return _known[file]


def _anchoring(memory: Memory) -> object:
    return memory.anchor, memory.sensor and memory.sensor.paths
