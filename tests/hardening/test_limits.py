"""Past a limit comes a quick, visible problem, and the other lessons still hold. Memory and CPU time are capped."""

import json
import random
import resource
import sys
import threading
from contextvars import Context

import pytest

from hive_lsp.core.engine.anchoring import anchored_in
from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.editor import anchor_index
from hive_lsp.lsp.documents import Document
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.worker import pool, runner
from hive_lsp.repo.worker.stopping import stop_signal
from support.agents import Agent
from support.project import memory, places

MIB = 1 << 20
OTHER = ("no-print", "src/b.py", 1)


def capped():
    """A case needs a second or two, and a quadratic one minutes."""
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2048 * MIB, 2048 * MIB))


def sensor(**keys):
    return memory(sensor={"pattern": "print", "severity": "block", **keys})


def front(*lines):
    return "\n".join(["---", *lines, "---", ""])


LESSON, SOURCE = ".ai/memories/team/odd.md", "src/odd.py"
PAST_A_LIMIT = {
    "a minified file of 20 MB": ({"src/odd.js": "var a=1;" * 2_500_000 + "print(a)"}, "larger than 4 MiB"),
    "20,000 findings": ({SOURCE: "print(1)\n" * 20_000}, "more than 10,000 times"),
    "a catastrophic pattern": ({LESSON: sensor(pattern="(a+)+$"), SOURCE: "a" * 60 + "!"}, "timed out"),
    "a util that is itself": (
        {LESSON: sensor(kind="ast", language="python", rule={"matches": "me"}, utils={"me": {"matches": "me"}})},
        "cyclic",
    ),
    "a memory of 2 MiB": ({LESSON: memory("word " * 400_000)}, "larger than 1 MiB"),
    "aliases of aliases": (
        {LESSON: front("a0: &a0 [x]", *(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40)))},
        "20000 values",
    ),
    "aliases of a long text": ({LESSON: front(f"a: &a {'x' * 500_000}", f"tags: [{'*a,' * 15_000}]")}, "characters"),
    "many values under a long key": ({LESSON: front(f"? {'k' * 500_000}", f": [{'a,' * 15_000}]")}, "characters"),
    "nesting through aliases": (
        {LESSON: front("a0: &a0 x", *(f"a{n + 1}: &a{n + 1} {'[' * 50}*a{n}{']' * 50}" for n in range(25)))},
        "nested more than 64",
    ),
    "NUL in a path": ({LESSON: front(r'anchor: {paths: ["a\0"]}')}, "NUL"),
    "a nested configuration": ({".ai/hive-lsp.toml": "a=" + "[" * 100_000}, "configuration is ignored"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_past_a_limit(guarded, case):
    files, cause = PAST_A_LIMIT[case]
    guarded.write(files)
    report = guarded.check(preexec_fn=capped)
    assert OTHER in places(report)
    assert [problem for problem in report["problems"] if cause in problem["message"]], report["problems"]


LONG_PATH = f"src/{'a' * 60}/{'a/' * 25}b"
WITHIN_THE_LIMITS = {
    "60,000 brackets": (
        {LESSON: sensor(kind="ast", pattern="f($A)"), SOURCE: f"x = {'(' * 60_000}f(1){')' * 60_000}"},
        1,
    ),
    "stars": ({LESSON: sensor(paths=["**/" + "*a" * 20 + "*c", "**/a/" * 20 + "b"]), LONG_PATH: "print"}, 1),
    "braces": (
        {LESSON: sensor(paths=["src/" + "{a,a}" * 40 + "c", "{" * 3000 + SOURCE + "}" * 3000]), SOURCE: "print"},
        1,
    ),
    "9,000 waivers": ({SOURCE: "print(1)  # hive-ignore[no-print]: wanted\n" * 9000}, 0),
    "an unclosed string": ({SOURCE: 'print(1)\nx = "' + '\\"' * 500_000 + " hive-ignore["}, 1),
    "a wide gap": ({SOURCE: "print(1)\n" + " " * MIB + "x hive-ignore["}, 1),
}


@pytest.mark.parametrize("case", WITHIN_THE_LIMITS)
def test_within_the_limits(guarded, case):
    files, found = WITHIN_THE_LIMITS[case]
    guarded.write(files)
    report = guarded.check(preexec_fn=capped)
    assert not report["problems"] and OTHER in places(report) and len(places(report)) == 1 + found


NESTED = "[" * 60_000 + "]" * 60_000
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
OTHER_TOOLS = {
    "nested YAML for lefthook": ("lefthook.yml", f"a: {NESTED}", "init -y", "could not be edited"),
    "aliases for lefthook": ("lefthook.yml", f"{ALIASES}pre-commit: *a40\n", "init -y", "could not be edited"),
    "nested TOML for lefthook": ("lefthook.toml", f"a = {NESTED}", "init -y", "could not be edited"),
    "nested TOML for Codex": (".codex/config.toml", f"a = {NESTED}", "init -y --agents codex", "left as it is"),
    "a nested pipeline": (".gitlab-ci.yml", f"a: {NESTED}", "init -y --ci gitlab", "runs the gate in CI"),
    "aliases as a stage": (".gitlab-ci.yml", f"{ALIASES}stages: [*a40]\n", "init -y --ci gitlab", "runs the gate"),
    "a nested manifest": ("package.json", NESTED, "run task --agent idle", "changed nothing"),
    "a nested record": (".git/hive-lsp/runs/a.json", NESTED, "stats", "no-print"),
}


@pytest.mark.parametrize("case", OTHER_TOOLS)
def test_a_file_that_is_no_memory_is_bounded_too(guarded, case):
    path, text, command, said = OTHER_TOOLS[case]
    guarded.commit({path: text, ".ai/hive-lsp.toml": '[agents.idle]\ncommand = ["true"]\n'})
    done = guarded.run(*command.split(), preexec_fn=capped)
    assert said in done.stdout + done.stderr


EDITS = {
    "a nested notebook": (NESTED, "NotebookEdit", {"new_source": "x"}),
    "unfinished blocks": ("", "replace_in_file", {"diff": "--- SEARCH\n===\n" * 50_000}),
    "blocks that only start": ("", "replace_in_file", {"diff": "--- SEARCH\n" * 50_000}),
    "a near match on every line": ("a\n" * 300_000, "Edit", {"old_string": "a\n" * 2000 + "b", "new_string": "x"}),
}


@pytest.mark.parametrize("case", EDITS)
def test_an_edit_that_cannot_apply_is_given_up(guarded, case):
    text, tool, arguments = EDITS[case]
    guarded.write({SOURCE: text})
    payload = json.dumps(Agent(guarded).payload("before", tool, arguments | {"path": SOURCE}))
    assert "could not foresee" in guarded.run("hook", input=payload, preexec_fn=capped).stdout


def test_a_minified_line_with_many_findings(guarded):
    guarded.lesson("no-print", r"print\(", severity="warn", fix="repr(")
    line = "print(1);" * 3000 + "é" * MIB
    guarded.commit()
    payload = json.dumps(Agent(guarded).payload("before", *Agent(guarded).write_tool(SOURCE, line)))
    assert "no-print" in guarded.run("hook", input=payload, preexec_fn=capped).stdout
    guarded.write({SOURCE: line})
    for form in ("text", "sarif", "markdown"):
        assert "no-print" in guarded.run("check", "--format", form, preexec_fn=capped).stdout
    # More than one round verifies.
    guarded.write({SOURCE: (line := "print(1);" * 400 + "é" * 1000)})
    guarded.run("check", "--fix", preexec_fn=capped)
    assert guarded.read(SOURCE) == line.replace("print", "repr")


@pytest.mark.parametrize("distinct", [150, 10**9])
def test_a_long_file_that_changes_throughout(guarded, distinct):
    chance = random.Random(1)
    lines = [f"v{chance.randrange(distinct)}\n" for _ in range(100_000)]
    guarded.commit({SOURCE: "".join([*lines[:50_000], "print(1)\n", *lines[50_000:]])})
    lines[1::7] = ["edited\n"] * len(lines[1::7])
    guarded.write({SOURCE: "".join(["print(2)\n", *lines[:50_000], "print(1, 0)\n", *lines[50_000:]])})
    assert places(guarded.check(preexec_fn=capped)) == [("no-print", SOURCE, 1)]


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_a_utf_16_file_is_checked_and_never_rewritten(guarded, codec):
    guarded.lesson("no-print", r"print\(", fix="repr(")
    guarded.commit({SOURCE: "\ufeffprint('é')\r\n".encode(codec), "src/sound.mp3": b"\xff\xfeprint(\0\0\0\0"})
    saved = "\ufeffprint('é')\r\nprint(2)\r\n".encode(codec)
    guarded.write({SOURCE: saved})
    assert places(guarded.check()) == [("no-print", SOURCE, 2)]
    assert "not fixed: the file is UTF-16" in guarded.run("check", "--fix").stdout
    assert (guarded.root / SOURCE).read_bytes() == saved


def test_a_commit_message_of_megabytes(guarded):
    message = 'Revert "a' + " " * MIB + 'b"\n\nx' + "\n \n<img" * 200_000
    guarded.write({".git/message": message})
    guarded.git("commit", "-q", "--amend", "-F", ".git/message")
    assert guarded.run("import", "git", "--dry-run", preexec_fn=capped).returncode == 0


def test_positions_far_along_a_minified_line():
    line = "a😀é" * 1000
    document = Document("file:///a.js", f"\n{line}", "utf-16")
    for column in (1, 1024, 1025, 1026, 2049, 3001, 9000):
        assert document.position(2, column).character == len(line[: column - 1].encode("utf-16-le")) // 2


def test_a_hover_parses_no_bundle_that_names_nothing_anchored(guarded, monkeypatch):
    monkeypatch.delattr(anchor_index, "identifier_at")
    lessons = anchor_index.load_index(find_repo(guarded.root), None)
    assert lessons.marks_at("src/bundle.js", 1, 5, {"src/bundle.js": "var a=1;"}) == (None, [])


@pytest.mark.parametrize(("separator", "kind"), [(" ", "word"), ("\n", "function")])
def test_a_large_file_is_searched_by_words_only_if_it_is_minified(separator, kind):
    text = separator.join(["function track() {}", *[f"/* {'padding ' * 20} */"] * 2000])
    assert [found.kind for found in anchored_in("bundle.js", text, "track", ["bundle.js"])] == [kind]


def test_a_stop_is_heard_between_two_sensors_of_one_file(monkeypatch):
    stop, asked = threading.Event(), []

    def dying(*request):
        asked.append(request)
        stop.set()
        return {}, pool.Death(0, None)

    def scan():
        stop_signal.set(stop)
        runner.run_jobs([Job("a.txt", "a", [Probe(Sensor(pattern=letter)) for letter in "ab"])])

    monkeypatch.setattr(pool, "ask", dying)
    with pytest.raises(KeyboardInterrupt):
        Context().run(scan)
    assert len(asked) == 1
