import contextvars
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from hive_lsp.core.engine.report import Policy
from hive_lsp.features.gate.check import check_comparison, check_with_commands
from hive_lsp.repo import comparisons
from hive_lsp.repo.dependencies import lend_dependencies
from hive_lsp.repo.git import find_repo
from hive_lsp.repo.processes import run_process
from hive_lsp.repo.scratch import scratch_checkout
from hive_lsp.repo.worker.stopping import stop_signal
from support.project import PROGRAM, places

OPT_IN = {".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"}


def guard(project, command, files=None, **sensor):
    project.lesson("refund", kind="test", command=command, paths=["src"], **sensor)
    return project.commit({**OPT_IN, "src/a.txt": "good\n", **(files or {})})


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["/bin/sh", "-c", f"kill -0 {pid}"], capture_output=True).returncode == 0
    stat = Path(f"/proc/{pid}/stat")
    try:
        return state and ") Z " not in stat.read_text()
    except OSError:
        return state


def test_commands_are_opt_in_and_counted_when_off(project, tmp_path):
    guard(project, f"touch {tmp_path}/ran; exit 1", {".ai/hive-lsp.toml": ""})
    project.stage({"src/a.txt": "bad\n"})
    done = project.run("check", "--staged")
    assert done.returncode == 0 and "1 command sensor skipped" in done.stdout
    assert not (tmp_path / "ran").exists()


def test_a_failure_shows_the_end_of_the_output_and_the_incident(project):
    guard(project, "seq 1 500; printf '\\033[31mrefund too large\\033[0m\\n'; exit 3", incident="INC-42")
    project.stage({"docs.md": "out of scope\n"})
    assert project.check("--staged")["findings"] == []
    project.stage({"src/a.txt": "bad\n"})
    done = project.run("check", "--staged")
    assert done.returncode == 1
    assert "| 500\n" in done.stdout and "| 100\n" not in done.stdout
    assert "| refund too large\n" in done.stdout and "INC-42" in done.stdout


def test_commands_judge_the_index_or_the_commit_and_not_the_disk(project):
    base = guard(project, "grep -q good src/a.txt && test ! -e src/new.txt && git ls-files --error-unmatch src/a.txt")
    project.stage({"src/a.txt": "still good\n"})
    project.write({"src/a.txt": "bad\n", "src/new.txt": ""})
    project.git("add", "-N", "src/new.txt")
    assert not project.check("--staged")["blocked"]
    assert project.check()["blocked"]
    project.stage({"src/new.txt": None})
    project.write({"src/a.txt": "good again\n"})
    objects = project.git("count-objects")
    assert places(project.check("--staged")) == [("refund", "src/a.txt", 1)]
    assert project.git("count-objects") == objects
    project.git("commit", "-qm", "bad")
    assert project.check("--base", base)["blocked"]


def test_the_environment_is_an_allow_list(project):
    guard(project, 'test -n "$HOME" && test "$LC_TIME$CI" = C1 && ! env | grep -E "^GIT_|TOKEN|SECRET"')
    project.stage({"src/a.txt": "x\n"})
    secrets = {"GITHUB_TOKEN": "t", "NODE_AUTH_TOKEN": "t", "AWS_SECRET_ACCESS_KEY": "s", "GIT_AUTHOR_NAME": "n"}
    report = project.check("--staged", env={**os.environ, **secrets, "LC_TIME": "C", "CI": "1"})
    assert (report["findings"], report["problems"], report["skipped_commands"]) == ([], [], 0)


@pytest.mark.parametrize(("command", "cause"), [("no-such-program", "not found"), ("./src/a.txt", "not executable")])
def test_a_command_that_cannot_run_is_a_problem_or_a_refusal(project, command, cause):
    guard(project, command)
    project.stage({"src/a.txt": "x\n"})
    report = project.check("--staged")
    assert not report["blocked"] and cause in report["problems"][0]["message"] and not report["findings"]
    assert project.check("--staged", "--strict")["blocked"]
    project.stage({".ai/hive-lsp.toml": '[gate]\nrun_commands = true\nunrunnable = "block"\n'})
    assert project.check("--staged")["blocked"]


def test_a_time_out_kills_the_whole_group(project, tmp_path):
    guard(project, f"(trap '' TERM; exec sleep 300) & echo $! > {tmp_path}/pid; wait", timeout_ms=1500)
    project.stage({"src/a.txt": "x\n"})
    assert "timed out after 1.5 s" in project.check("--staged")["problems"][0]["message"]
    wait_for(lambda: not is_running(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_loses_nothing_and_leaves_nothing(project, tmp_path, sent):
    """lint-staged/lint-staged#880"""
    guard(project, f'sleep 300 & echo "$! $PWD" > {tmp_path}/t; mv {tmp_path}/t {tmp_path}/started; wait')
    project.stage({"src/a.txt": "staged\n"})
    project.write({"src/a.txt": "unstaged\n"})
    index = (project.root / ".git/index").read_bytes()
    with subprocess.Popen(
        [PROGRAM, "check", "--staged"],
        cwd=project.root,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as gate:
        wait_for((tmp_path / "started").exists)
        gate.send_signal(sent)
    pid, scratch = (tmp_path / "started").read_text().split()
    wait_for(lambda: not is_running(pid))
    assert gate.returncode != 0 and os.path.exists(scratch) == (sent == signal.SIGKILL)
    assert project.read("src/a.txt") == "unstaged\n" and (project.root / ".git/index").read_bytes() == index
    assert project.git("stash", "list") == "" and len(project.git("worktree", "list").splitlines()) == 1


FINDER = """import sys, importlib.util as u
MAPPING = {{'shop': '{0}/src/shop'}}
class F:
    def find_spec(name, *_):
        return u.spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None
sys.meta_path.append(F)
"""


@pytest.mark.parametrize("style", ["path", "finder"])
@pytest.mark.parametrize("inside", [True, False])
def test_an_editable_install_imports_what_is_staged(project, tmp_path, style, inside):
    venv = project.root / ".venv" if inside else tmp_path / "elsewhere"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "dependency.py").write_text("")
    (packages / "__editable___shop_finder.py").write_text(FINDER.format(project.root) * (style == "finder"))
    (packages / "shop.pth").write_text(f"{project.root}/src" if style == "path" else "import __editable___shop_finder")
    (venv / "bin/runner").write_text(f"#!{venv}/bin/python\nimport dependency, shop\nassert shop.OK\n")
    (venv / "bin/runner").chmod(0o755)
    guard(project, ".venv/bin/runner" if inside else "runner", {".gitignore": ".venv/\n__pycache__/\n"})
    env = {**os.environ, "PATH": os.environ["PATH"] + f":{venv}/bin" * (not inside)}
    for staged in (True, False):
        project.stage({"src/shop/__init__.py": f"OK = {staged}\n"})
        project.write({"src/shop/__init__.py": f"OK = {not staged}\n"})
        report = project.check("--staged", env=env)
        assert (report["blocked"], report["problems"]) == (not staged, [])


def test_node_modules_are_lent_and_workspace_links_follow(project):
    project.write({"node_modules/tool/cli": "#!/bin/sh\ngrep -q good node_modules/@shop/core/a.txt\n"})
    (project.root / "node_modules/tool/cli").chmod(0o755)
    for link, target in {".bin/tool": "../tool/cli", "@shop/core": "../../src"}.items():
        (project.root / "node_modules" / link).parent.mkdir()
        (project.root / "node_modules" / link).symlink_to(target)
    guard(project, 'tool && test -z "$(git ls-files -o --exclude-standard)"', {".gitignore": "node_modules/\n"})
    for staged, on_disk in (("good too", "bad"), ("bad", "good too")):
        project.stage({"src/a.txt": staged})
        project.write({"src/a.txt": on_disk})
        report = project.check("--staged")
        assert (report["blocked"], report["problems"]) == (staged == "bad", [])
    assert (project.root / "node_modules/tool/cli").exists()


def test_a_worktree_gets_the_dependencies_and_stays_clean(project, tmp_path):
    project.commit({".gitignore": "node_modules/\ndist/\n.env\n", "node_modules/x/i.js": "", "dist/a": "", ".env": ""})
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    for _ in range(2):
        lend_dependencies(find_repo(project.root), str(tmp_path / "other"))
    assert sorted(os.listdir(tmp_path / "other")) == [".git", ".gitignore", "node_modules"]
    assert project.git("-C", str(tmp_path / "other"), "status", "--porcelain") == ""


def test_an_old_commit_takes_an_overlay(project):
    old = project.commit({"a.txt": "old"})
    project.commit({"a.txt": "new"})
    with scratch_checkout(find_repo(project.root), old, {"tests/t.txt": b"today"}) as root:
        assert (Path(root, "a.txt").read_text(), Path(root, "tests/t.txt").read_text()) == ("old", "today")
    assert not os.path.exists(root)


def test_turning_commands_off_does_not_disarm_them(project):
    guard(project, "grep -q good src/a.txt")
    project.stage({".ai/hive-lsp.toml": "", "src/a.txt": "bad\n"})
    report = project.check("--staged")
    assert report["blocked"] and len(report["findings"]) == 1 and report["weakenings"]


def test_a_nested_lesson_runs_in_its_own_folder_and_may_run_the_gate(project):
    project.lesson("inner", folder="pkg/", kind="shell", command=f"test -e here && {PROGRAM} check --all")
    project.stage({**OPT_IN, "pkg/here": ""})
    report = project.check("--staged")
    assert (report["findings"], report["problems"], report["skipped_commands"]) == ([], [], 0)


def test_an_agent_cannot_write_itself_a_command(project, tmp_path):
    before_opt_in = project.commit({".ai/hive-lsp.toml": ""})
    start = guard(project, "grep -q good src/a.txt")
    project.lesson("refund", kind="test", command=f"touch {tmp_path}/ran", paths=["src"])
    project.lesson("planted", kind="shell", command=f"touch {tmp_path}/ran")
    project.commit({"src/a.txt": "bad\n"})
    comparison = comparisons.since_tree(find_repo(project.root), start)
    for commit, expected in ((None, []), (before_opt_in, []), (start, ["refund"])):
        report = check_comparison(comparison, Policy(agent=True), agent_start=commit)
        assert [finding.memory for finding in report.findings] == expected
    assert not (tmp_path / "ran").exists()


def test_the_editor_runs_the_commands_of_an_unchanged_file_on_request(project):
    guard(project, "exit 1")
    assert check_with_commands(find_repo(project.root), ["src/a.txt"]).blocked


def test_a_process_takes_stdin_and_stops_on_request(tmp_path):
    assert run_process(["cat"], str(tmp_path), os.environ, stdin="é" * 100_000).output == "é" * 100_000
    stop = threading.Event()
    stop.set()
    with pytest.raises(KeyboardInterrupt):
        context = contextvars.copy_context()
        context.run(stop_signal.set, stop)
        context.run(run_process, "sleep 300", str(tmp_path), os.environ)


def test_a_command_that_passes_without_running_a_test_is_noted(project):
    guard(project, "cat summary.txt", {"summary.txt": "1 passed, 1 skipped in 0.01s\n"})
    project.stage({"src/a.txt": "bad\n"})
    assert project.check("--staged")["notices"] == []
    project.stage({"summary.txt": "2 skipped in 0.01s\n"})
    done = project.run("check", "--hook", "pre-commit")
    assert done.returncode == 0 and "`refund` guards nothing, because every test is pending" in done.stdout


@pytest.mark.parametrize("named", ["tests/t.py", "./tests/t.py", "'tests/t.py::test_cap'"])
def test_moving_the_file_that_a_command_names_is_noted_until_the_command_follows(project, named):
    guard(project, f"echo {named}", {"tests/t.py": "assert True\n", "tests/other.py": ""})
    project.stage({"tests/t.py": "assert 1\n", "tests/other.py": None})
    assert project.check("--staged")["notices"] == []
    project.git("mv", "tests/t.py", "tests/u.py")
    [notice] = project.check("--staged")["notices"]
    assert "names tests/t.py, which this change removes" in notice["message"]
    project.lesson("refund", kind="test", command="echo tests/u.py", paths=["src"])
    assert project.check()["notices"] == []
