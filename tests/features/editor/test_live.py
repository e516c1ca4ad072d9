"""The editor's shortcuts give the verdict of a fresh start, and cost what has changed."""

import random
import shutil

import pytest

from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.features.editor.live import LiveCheck
from hive_lsp.features.editor.scan import LiveScan, scan
from hive_lsp.features.gate.inputs import load_inputs
from hive_lsp.features.gate.judge import findings_in
from hive_lsp.features.lessons.anchored_code import Code
from hive_lsp.repo import comparisons, disk, store
from hive_lsp.repo.disk_changes import DiskChanges, changes_to
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.trees import Overlay, WorkTree
from support.project import Project

PATHS = [f"{folder}/{name}.py" for folder in ("src", "src/deep", "lib") for name in "ab"]
BLOCKS = [
    *(f"def run_{name}(text):\n    return eval(text.{name})\n" for name in ("one", "two", "three")),
    "def waived(text):\n    return eval(text)  # hive-ignore[no-eval]: trusted\n",
    "def other(text):\n    exec(text)\n",
    "LIMIT = 10\n",
]


def states(findings):
    return sorted((f.path, f.span, f.memory, f.state, f.severity) for f in findings)


def source(chance):
    return "".join(chance.sample(BLOCKS, chance.randint(0, 3)))


def act(project, chance):
    """Does something to the repository, and returns what a watcher would report."""
    path = chance.choice(PATHS)
    match chance.choice(["write"] * 4 + ["delete", "move", "commit", "commit", "reset", "lesson", "drop", "ignore"]):
        case "write":
            project.write({path: source(chance)})
            return changes_to(path)
        case "delete":
            shutil.rmtree(project.root / "lib", ignore_errors=True)
            return changes_to("lib")
        case "move" if (project.root / "src/deep").exists() and not (project.root / "lib").exists():
            (project.root / "src/deep").rename(project.root / "lib")
            return changes_to("src/deep", "lib")
        case "lesson":
            folder = chance.choice(["", "src/"])
            severity = chance.choice(["warn", "block"])
            return changes_to(project.lesson("no-exec", r"exec\(", severity=severity, folder=folder))
        case "drop":
            shutil.rmtree(project.root / "src/.ai", ignore_errors=True)
            return changes_to("src/.ai")
        case "ignore":
            project.write({".gitignore": chance.choice(["lib/\n", ""])})
            return changes_to(".gitignore")
        case "reset":
            project.git("reset", "-q", chance.choice(["--soft", "--mixed"]), "HEAD~1", check=False)
        case _:
            project.commit()
    return DiskChanges(git=True)


@pytest.mark.parametrize("seed", range(4))
def test_following_changes_gives_the_verdict_of_a_fresh_start(tmp_path, seed):
    chance, project = random.Random(seed), Project(tmp_path)
    project.lesson("no-eval", r"eval\(")
    project.commit({path: source(chance) for path in PATHS})
    repo, open_paths = find_repo(project.root), PATHS[:2]
    live, scanned = LiveCheck(repo), LiveScan(repo)
    live.refresh(open_paths)
    scanned.start()
    code = Code(WorkTree(repo))
    code.look_again()
    for step in range(20):
        changes = live.refresh(open_paths, act(project, chance))
        scanned.update(changes)
        code.look_again(changes)
        assert states(scanned.findings) == states(scan(repo).findings), step
        saved = comparisons.work_tree(repo)
        assert code.files == sorted(saved.after.files()), step
        buffers = {path: source(chance) for path in open_paths}
        fresh = load_inputs(saved._replace(after=Overlay(saved.after, buffers)), also=open_paths)
        # Renames are those of the saved files.
        if fresh.change.diffs[0].renames == live.inputs.change.diffs[0].renames:
            for path in open_paths:
                assert states(live.findings(path, buffers).findings) == states(findings_in(fresh, {path}).findings)


@pytest.fixture
def busy(project):
    """A hundred uncommitted files, each with an old finding and a new one."""
    project.lesson("no-eval", r"eval\(")
    project.commit({f"src/{number}.py": BLOCKS[0] for number in range(100)})
    project.write({f"src/{number}.py": BLOCKS[0] + BLOCKS[1] for number in range(100)})
    live = LiveCheck(find_repo(project.root))
    live.refresh(["src/0.py"])
    live.findings("src/0.py", {"src/0.py": BLOCKS[0] + BLOCKS[1]})
    return live


def spy(monkeypatch, owner, name):
    """The second argument of each call."""
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments[1]) or real(*arguments))
    return calls


def test_a_keystroke_looks_at_no_other_uncommitted_file(busy, monkeypatch):
    scanned = spy(monkeypatch, Scanner, "scan")
    report = busy.findings("src/0.py", {"src/0.py": BLOCKS[0] + BLOCKS[2]})
    assert [finding.state for finding in report.findings] == ["existing", "introduced"]
    assert {path for files in scanned for path in files} == {"src/0.py"}


def test_a_save_and_a_commit_read_only_what_changed(busy, project, monkeypatch):
    read, lessons = spy(monkeypatch, disk, "read_files"), spy(monkeypatch, store, "load_rules")
    project.write({"src/5.py": "", "build/out.py": "", ".git/info/exclude": "build\n"})
    busy.refresh(["src/0.py"], changes_to("src/5.py"))
    project.git("commit", "-qm", "One file", "src/6.py")
    assert busy.refresh(["src/0.py"], DiskChanges(git=True)).paths == {"src/6.py"}
    assert {path for paths in read for path in paths} == {"src/5.py", "src/6.py"} and not lessons
    assert "src/6.py" not in busy.inputs.change.paths

    generation = busy.generation
    busy.refresh(["src/0.py"], changes_to("build/out.py"))
    assert busy.generation == generation
