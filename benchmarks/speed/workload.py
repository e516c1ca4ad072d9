"""A git repository with a corpus and its memories, and the same rules for the peers."""

import itertools
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.speed.corpora import Check, Corpus

_DEFINITION = re.compile(r"(?m)^(?:def|class|export const) (\w{4,})")
_PLAIN_TYPES = ("decision", "convention", "gotcha", "architecture", "attempt")


class Workload:
    """Of every ten memories, three have a regex sensor, one an AST sensor, and six only an anchor."""

    def __init__(self, root: Path, corpus: Corpus, *, memories: int = 1000, copies: int = 1) -> None:
        self.root, self.corpus, self.target = root, corpus, corpus.target
        self.checks = corpus.checks(memories * 4 // 10)
        self.comment = "#" if corpus.language == "python" else "//"
        self.sensor_ids = {f"m{number}" for number in range(len(self.checks))}
        self.anchored_symbol = _DEFINITION.findall(corpus.files[self.target])[-1]
        self._edits = itertools.count()
        files = {
            f"copy{copy}/" * bool(copy) + path: text + f"{self.comment} copy {copy}\n" * bool(copy)
            for copy in range(copies)
            for path, text in corpus.files.items()
        }
        files |= dict(self._memories(memories))
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, "utf-8")
        self._write_peer_rules()
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0", "commit", "-qm.")

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.root, check=True)

    def next_edit(self) -> str:
        """The target's text with a change not seen before. It breaks one regex sensor and one AST sensor."""
        lines = self.corpus.files[self.target].split("\n")
        middle = next(n for n in range(len(lines) // 2, len(lines)) if re.match(r"def |class |/\*\*", lines[n]))
        added = [self.checks[n].violation.replace("(1)", f"({next(self._edits)})") for n in (6, 11)]
        return "\n".join([*lines[:middle], *added, *lines[middle:]])

    def edit(self) -> None:
        (self.root / self.target).write_text(self.next_edit(), "utf-8")

    def stage_edit(self) -> None:
        self.edit()
        self.git("add", self.target)

    def undo(self) -> None:
        self.git("checkout", "-q", "HEAD", "--", self.target)

    def _memories(self, count: int) -> Iterator[tuple[str, str]]:
        chance = random.Random(0)
        definitions = [(path, name) for path, text in self.corpus.files.items() for name in _DEFINITION.findall(text)]
        for number in range(count):
            front: dict[str, Any] = {"id": f"m{number}", "type": "gotcha", "status": "validated"}
            if number < len(self.checks):
                title = f"Do not call {self.checks[number].violation}"
                front["sensor"] = {**self.checks[number].sensor, "severity": "block", "message": title}
            else:
                path, name = (self.target, self.anchored_symbol) if number >= count - 3 else chance.choice(definitions)
                title = f"What we learned about {name}"
                front |= {"type": chance.choice(_PLAIN_TYPES), "anchor": {"paths": [path], "symbols": [name]}}
            body = "**Why it failed / do NOT use:** it cost us a day.\n\n**Instead, use:** the shared helper.\n"
            yield f".ai/memories/team/m{number}.md", f"---\n{yaml.safe_dump(front)}---\n# {title}\n\n{body}"

    def _write_peer_rules(self) -> None:
        """Under the git directory, where no tool scans them."""
        language = self.corpus.language
        folder = self.root / ".git" / "peers"
        folder.mkdir(parents=True)
        numbered: list[tuple[str, Check]] = [(f"m{number}", check) for number, check in enumerate(self.checks)]
        rules = [
            {"id": name, "language": language, "severity": "error", "message": name, "rule": check.ast_grep}
            for name, check in numbered
        ]
        (folder / "ast-grep").mkdir()
        (folder / "ast-grep" / "rules.yml").write_text(yaml.safe_dump_all(rules))
        (self.root / "sgconfig.yml").write_text("ruleDirs: [.git/peers/ast-grep]\n")
        rules = [
            {"id": name, "languages": [language], "severity": "ERROR", "message": name, **check.semgrep}
            for name, check in numbered
            if check.semgrep
        ]
        (folder / "semgrep.yml").write_text(yaml.safe_dump({"rules": rules}))
