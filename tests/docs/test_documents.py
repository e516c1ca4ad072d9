"""The documents' links lead somewhere, and the commands that they show work."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from hive_lsp.cli.parser import command_names
from support.project import SOURCE_ROOT
from support.shown import invocations, parsed

PATTERNS = ("*.md", "docs/*.md", "clients/*/README.md", "memories-example/README.md")
DOCUMENTS = sorted(path.relative_to(SOURCE_ROOT).as_posix() for glob in PATTERNS for path in SOURCE_ROOT.glob(glob))
# A block with one of these is parsed and not run.
NEEDS_MORE = {
    "hive-lsp run ": "a live agent",
    "github-pr": "the network",
    "--semantic": "a model",
    "# finish the test": "a person",
    "fpath": "zsh",
}
REFUSED = re.compile("# refused|--all memories-example")
# What a reader would have done before a command, where the example project does not show it.
BEFORE = {
    "hive-lsp import adr": "mkdir -p docs/adr; printf '# 1. Use cents\\n\\n## Status\\n\\nAccepted\\n\\n"
    "## Decision\\n\\nWe count in cents.\\n' > docs/adr/0001-cents.md",
    "check --all memories-example": "mkdir memories-example; git mv .ai parcels web memories-example",
    "hive-lsp learn": "sed -i.old 's/datetime.utcnow()/datetime.now(UTC)/' parcels/tracking.py",
    "hive-lsp sensors propose carrier-calls": "hive-lsp check --all --fix --exit-zero; git commit -qam Fix",
}


def tokens_of(document):
    return MarkdownIt("commonmark").enable("table").parse((SOURCE_ROOT / document).read_text(encoding="utf-8"))


def inline(document, *kinds):
    return [child for token in tokens_of(document) for child in token.children or () if child.type in kinds]


def headings(document):
    """As GitHub names them."""
    tokens = tokens_of(document)
    titles = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def blocks():
    """The tutorial's blocks build on each other, so it has a test of its own."""
    for document in sorted({*DOCUMENTS} - {"docs/tutorial.md"}):
        for token in tokens_of(document):
            is_session = token.info == "console"
            script = "\n".join(re.findall(r"(?m)^\$ (.*)", token.content)) if is_session else token.content
            if token.type == "fence" and token.info in ("sh", "bash", "console") and any(invocations(script)):
                yield pytest.param(script, id=f"{document}:{token.map[0] + 1}")


@pytest.mark.parametrize("document", DOCUMENTS)
def test_every_relative_link_resolves(document):
    broken = []
    for link in inline(document, "link_open", "image"):
        target = unquote(link.attrs.get("href") or link.attrs["src"])
        name, _, heading = target.partition("#")
        path = (SOURCE_ROOT / document).parent / name if name else SOURCE_ROOT / document
        if not re.match(r"\w+:", target) and not (path.exists() and (not heading or heading in headings(path))):
            broken.append(target)
    assert broken == []


@pytest.mark.parametrize("document", DOCUMENTS)
def test_a_command_named_in_the_text_exists_with_its_options(document, capsys):
    """The text may leave a command's arguments out, or stand capitals in for them."""
    for code in inline(document, "code_inline"):
        first, second, *_ = [*code.content.split(), "", ""]
        if first == "hive-lsp" and second in command_names() and not re.search("…|checked nothing", code.content):
            try:
                parsed([word for word in next(invocations(code.content)) if not re.fullmatch(r"\[?[A-Z]+\]?", word)])
            except SystemExit as stop:
                complaint = capsys.readouterr().err
                assert not stop.code or re.search("are required|expected", complaint), complaint


@pytest.mark.parametrize("script", list(blocks()))
def test_the_commands_in_a_block_work_in_the_example_project(project, script):
    assert all(parsed(words).run for words in invocations(script) if not {"--help", "--version"} & set(words))
    if any(sign in script for sign in NEEDS_MORE):
        return
    shutil.copytree(SOURCE_ROOT / "memories-example", project.root, dirs_exist_ok=True)
    project.commit()
    before = [step for sign, step in BEFORE.items() if sign in script]
    lines = [f"{{ {line}\n}} && exit 9; test $? = 1" if REFUSED.search(line) else line for line in script.splitlines()]
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["sh", "-exc", "\n".join([*before, *lines])]
    done = subprocess.run(command, cwd=project.root, env=env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_python_example_runs(project):
    [code] = [token.content for token in tokens_of("docs/verdict.md") if "import hive_lsp" in token.content]
    project.lesson("no-eval", r"eval\(")
    project.stage({"a.py": "eval(x)\n"})
    names = {}
    exec(code.replace('"path/to/repository"', repr(str(project.root))), names)
    assert names["refusals"] == [("no-eval", "a.py", 1)] and len(names["memories"]) == 1
