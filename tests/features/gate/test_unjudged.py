"""What the gate does about a file that it cannot read as it is, and about a lesson that cannot run."""

import subprocess

import pytest

from hive_lsp import check
from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.memory.model import Sensor
from hive_lsp.repo.worker import pool, runner
from support.editor import editing
from support.gate import init
from support.project import Project, places

BULK = "1,2,3,4,5,6,7,8\n" * (MAX_SOURCE_SIZE // 16 + 1)
BAD = "y = eval(x)\n"


def setting(value):
    return {".ai/hive-lsp.toml": f'[gate]\nunrunnable = "{value}"\n'}


def test_a_large_file_is_refused_only_if_it_holds_what_a_sensor_looks_for(guarded):
    guarded.stage({"src/data.csv": BULK})
    assert not check(guarded.root, staged=True, strict=True).problems
    guarded.stage({"src/data.csv": BULK + BAD})
    for report in (check(guarded.root, staged=True), check(guarded.root)):
        assert report.blocked and "`exclude`" in report.problems[0].message
    guarded.stage({".ai/hive-lsp.toml": 'exclude = ["src/data.csv"]\n'})
    assert not check(guarded.root, staged=True).blocked, "the next step that it names has to work"


def test_an_explicit_setting_lets_it_pass(guarded):
    guarded.commit(setting("warn"))
    guarded.stage({"src/data.csv": BULK + BAD})
    report = check(guarded.root, staged=True)
    assert report.problems and not report.blocked


def test_a_large_file_may_be_touched_or_moved_or_shrink(guarded):
    comments = "# " + "padding " * 500 + "\n"
    large = BAD + comments * (MAX_SOURCE_SIZE // len(comments) + 1)
    guarded.commit({"src/a.py": large})
    guarded.write({"src/a.py": large})
    assert not check(guarded.root).problems
    guarded.stage({"src/a.py": None, "src/b.py": large})
    assert not check(guarded.root, staged=True).problems
    guarded.stage({"src/a.py": BAD + "z = eval(other)\n", "src/b.py": None})
    assert places(guarded.check("--staged")) == [("no-eval", "src/a.py", 2)]


def test_a_pattern_that_does_not_compile_refuses_only_the_change_that_broke_it(guarded):
    guarded.lesson("new", "a(", paths=["src"])
    assert check(guarded.root).blocked
    guarded.commit()
    guarded.lesson("new", "a(", paths=["src"], message="Other words")
    guarded.lesson("mild", "b(", severity="warn")
    guarded.write({"src/a.py": "a = 1\n"})
    report = check(guarded.root)
    assert len(report.problems) == 2 and not report.blocked
    guarded.write(setting("block"))
    assert check(guarded.root).blocked


def test_a_worker_that_gets_no_processor_time_does_not_time_out(monkeypatch):
    monkeypatch.setattr(runner, "DEADLINE", 1.0)
    pool.warm_up()
    worker = pool._idle[-1]
    # It backtracks for a moment, during which it is stopped for longer than its deadline.
    job = Job("a.txt", "a" * 21 + "!", [Probe(Sensor(pattern="(a+)+b|!"))])
    pause = f"for i in 1 2 3 4 5 6; do kill -STOP {worker.pid}; sleep 0.25; kill -CONT {worker.pid}; sleep 0.01; done"
    with subprocess.Popen(["sh", "-c", pause]):
        [[hits]] = runner.run_jobs([job])
    assert [hit.text for hit in hits] == ["!"]


@pytest.fixture
def filtered(guarded):
    """gzip stands in for git-crypt. The filter leaves a trace each time that it decodes."""
    guarded.git("config", "filter.crypt.clean", "gzip -n")
    guarded.git("config", "filter.crypt.smudge", "touch .git/decoded; gzip -d")
    guarded.commit({".gitattributes": "src/*.py filter=crypt\n", "src/a.py": BAD})
    return guarded


def test_check_and_the_hooks_read_through_a_clean_filter(filtered):
    filtered.write({"src/a.py": BAD + "# A comment.\n"})
    assert not check(filtered.root, strict=True).blocked
    filtered.stage({"src/a.py": BAD + "z = eval(other)\n"})
    assert filtered.run("check", "--hook", "pre-commit").returncode == 1
    filtered.commit()
    assert places(filtered.check("--base", "HEAD~")) == [("no-eval", "src/a.py", 2)]
    filtered.git("config", "--remove-section", "filter.crypt")
    report = check(filtered.root, base="HEAD~")
    assert report.blocked and "not set up here" in report.problems[0].message


async def test_the_server_runs_no_filter_and_only_warns(filtered):
    async with editing(filtered.root) as editor:
        editor.open(filtered.root / "src/a.py")
        [warning] = await editor.diagnostics(filtered.root / "src/a.py")
    assert warning.severity == 2 and "git filter `crypt`" in warning.message
    assert not (filtered.root / ".git/decoded").exists()


def test_init_in_a_sparse_checkout_says_that_the_lessons_are_left_out(guarded):
    guarded.git("sparse-checkout", "set", "src")
    assert "git sparse-checkout add .ai" in init(guarded)
    guarded.write({".ai/memories/personal/.gitignore": "*\n"})
    assert "git sparse-checkout add .ai" in check(guarded.root, all_files=True).problems[0].message


@pytest.mark.parametrize(("folder", "lesson"), [(".ai", "memories/team/a.md"), (".ai/memories/shared", "a.md")])
def test_lessons_in_a_submodule_that_is_not_checked_out_are_reported(project, tmp_path, folder, lesson):
    lessons = Project(tmp_path / "lessons")
    lessons.commit({lesson: "---\nsensor: {pattern: eval, severity: block}\n---\n# No eval\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(lessons.root), folder)
    project.commit()
    project.stage({"src/a.py": BAD})
    assert check(project.root, staged=True).blocked and not check(project.root).problems
    project.git("submodule", "deinit", "-q", folder)
    reports = [check(project.root), check(project.root, staged=True)]
    project.commit()
    for report in (*reports, check(project.root, base="HEAD~")):
        assert [f"git submodule update --init {folder}`" in problem.message for problem in report.problems] == [True]
