"""Times `mem_search` and `get_briefing` over many memories, in a running MCP server.

The memories are sentences drawn from the comments and docstrings of Python's standard library, so that word
frequencies are those of technical English.

    .venv/bin/python benchmarks/search.py [--memories 10000]
"""

import argparse
import asyncio
import random
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

QUERIES = 100


def sentences() -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted(file for pattern in ("*.py", "[a-r]*/*.py") for file in library.glob(pattern))
    text = " ".join(" ".join(file.read_text(errors="replace").replace("#", "").split()) for file in files)
    return sorted(set(re.findall(r"[A-Z][a-z]+(?: [A-Za-z_()']+,?){5,25}\.", text)))


def write_memories(root: Path, count: int, said: list[str], chance: random.Random) -> None:
    folder = root / ".ai/memories/team"
    folder.mkdir(parents=True)
    for number in range(count):
        front = f"type: gotcha\nstatus: validated\nanchor: {{paths: [src/part{number % 500}.py]}}"
        body = " ".join(chance.sample(said, 8))
        (folder / f"m{number}.md").write_text(f"---\n{front}\n---\n# {chance.choice(said)}\n\n{body}\n")
    for command in ("init -q", "add -A"):
        subprocess.run(["git", *command.split()], cwd=root, check=True)


def show(label: str, seconds: list[float]) -> None:
    p95 = statistics.quantiles(seconds, n=20)[-1]
    print(f"{label:42} median {statistics.median(seconds) * 1000:6.1f} ms   95th percentile {p95 * 1000:6.1f} ms")


async def through_the_server(root: Path, queries: dict[str, list[str]]) -> None:
    server = StdioServerParameters(command=sys.executable, args=["-m", "hive_lsp", "mcp"], cwd=str(root))
    async with Client(server) as client:

        async def timed(tool: str, **arguments: object) -> float:
            started = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return time.perf_counter() - started

        print(f"The first search, which reads and indexes all: {await timed('mem_search', query='file'):.1f} s")
        for kind, texts in queries.items():
            show(f"mem_search, {kind}, round trip", [await timed("mem_search", query=text) for text in texts])
        tasks = queries["a sentence"]
        show("get_briefing, round trip", [await timed("get_briefing", task=t, files=["src/part7.py"]) for t in tasks])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=10_000)
    count, chance, said = parser.parse_args().memories, random.Random(0), sentences()
    asked = chance.sample(said, QUERIES)
    queries = {"two words": [" ".join(sorted(text.split(), key=len)[-2:]) for text in asked], "a sentence": asked}
    with tempfile.TemporaryDirectory() as folder:
        write_memories(Path(folder), count, said, chance)
        asyncio.run(through_the_server(Path(folder), queries))


if __name__ == "__main__":
    main()
