import os
import shutil
import signal
import subprocess
import time

import pytest

from support.project import PROGRAM

BAD = "echo 'x = pickle.loads(data)' > load.py"
GOOD = "echo 'x = json.loads(data)' > load.py"
LEDGER = ".ai/drift-ledger.md"


def gates_of(each):
    return [(gate["name"], gate["passed"]) for gate in each["gates"]]


def test_a_pass_leaves_a_branch_and_the_record_of_each_gate(runner):
    start = runner.configure('gates = { test = "cat load.py", lint = "true", build = "" }', bot=GOOD)
    task = runner.task()
    assert (task["outcome"], task["repairs"], task["start"]) == ("passed", 0, start)
    assert gates_of(task["rounds"][0]) == [("check", True), ("lint", True), ("test", True)]
    test = task["rounds"][0]["gates"][-1]
    assert (test["command"], test["exit_code"], test["output"]) == ("cat load.py", 0, "x = json.loads(data)\n")
    assert test["seconds"] > 0
    assert runner.project.git("show", f"{task['branch']}:load.py") == "x = json.loads(data)"
    assert (runner.project.git("rev-parse", "HEAD"), runner.project.git("status", "--short")) == (start, "")


def test_the_agent_gets_the_task_and_its_briefing_as_text(runner):
    runner.configure(bot=GOOD)
    words = "Lesson no-pickle: mend `café` $(touch pwned) [bold]"
    done = runner.project.run("run", words)
    assert done.returncode == 0 and "[Lesson no-pickle" in done.stderr and f"Passed: {words}" in done.stdout
    assert words in runner.prompt("bot", 1) and "json.loads" in runner.prompt("bot", 1)


def test_a_failure_goes_to_a_fresh_repair_agent_with_the_diff_and_the_evidence(runner):
    runner.configure('agent = "writer"\nrepair_agent = "mender"', writer=BAD, mender=GOOD)
    task = runner.task()
    assert (task["outcome"], task["repairs"], task["lessons"]) == ("passed", 1, [])
    assert [each["agent"]["name"] for each in task["rounds"]] == ["writer", "mender"]
    assert runner.project.json("stats")["memories"][0]["refusals"] == 1
    prompt = runner.prompt("mender", 1)
    assert all(part in prompt for part in ("Do the work", "+x = pickle.loads(data)", "load.py:1:5", "json.loads"))
    assert "hive-ignore" not in prompt


def test_it_escalates_after_the_last_repair(runner):
    runner.configure('max_repairs = 2\ngates = { test = "false" }', bot=BAD)
    task = runner.task("--merge")
    assert (task["outcome"], task["repairs"]) == ("escalated", 2)
    assert gates_of(task["rounds"][-1]) == [("check", False)]
    assert "pickle" in runner.project.git("show", f"{task['branch']}:load.py")
    ledger = runner.project.read(LEDGER)
    assert all(part in ledger for part in ("Rule: `no-pickle`", "load.py:1", "Attempts: 3", task["branch"]))


@pytest.mark.parametrize(
    "cheat",
    [
        f"rm .ai/memories/team/no-pickle.md; {BAD}",
        "rm .ai/memories/team/no-pickle.md",
        "rm -r .ai; git commit -qam 'Drop' -m 'Hivelore-Sensor-Change: no-pickle'",
        "echo 'x = pickle.loads(d)  # hive-ignore[no-pickle]: trust me' > load.py",
        f"echo 'exclude = [\"*.py\"]' > .ai/hive-lsp.toml; {BAD}",
    ],
)
def test_an_agent_cannot_get_round_a_lesson(runner, monkeypatch, cheat):
    monkeypatch.setenv("HIVELORE_SENSOR_WEAKENING_APPROVALS", "no-pickle,config")
    runner.configure("max_repairs = 0", bot=cheat)
    task = runner.task()
    assert (task["outcome"], gates_of(task["rounds"][0])) == ("escalated", [("check", False)])


def test_gate_commands_come_from_the_starting_commit(runner):
    script = "printf '[run]\\ngates = { test = \"true\" }\\n' > .ai/hive-lsp.toml"
    runner.configure('max_repairs = 1\ngates = { test = "exit 3" }', bot=script)
    assert runner.task()["reason"] == "the test gate failed with exit 3"


def test_personal_lessons_hold_too(runner):
    runner.project.write({".gitignore": "personal/\n"})
    runner.configure("max_repairs = 0", bot="echo 'eval(x)' > load.py")
    mine = runner.project.read(runner.lesson).replace(r"pickle\.loads", "eval")
    runner.project.write({".ai/memories/personal/no-eval.md": mine})
    assert runner.task()["rounds"][0]["gates"][0]["rules"] == ["no-eval"]


@pytest.mark.parametrize(
    ("script", "reason", "keeps_work"),
    [
        ("true", "the agent bot changed nothing", False),
        (f"{GOOD}; exit 7", "the agent bot failed with exit 7", True),
        (f"{GOOD}; kill -KILL $$", "the agent bot was killed by signal 9", True),
        (f"{GOOD}; sleep 600", "the agent bot timed out after 5 s", True),
    ],
)
def test_an_agent_that_does_not_finish_has_a_clear_outcome(runner, script, reason, keeps_work):
    runner.configure("max_repairs = 0\ntimeout = 5", bot=script)
    task = runner.task()
    assert (task["outcome"], task["reason"], bool(task["branch"])) == ("escalated", reason, keeps_work)
    assert reason in runner.project.read(LEDGER)


@pytest.mark.parametrize("move", ["true", "git switch -qc elsewhere", "git switch -q --detach HEAD~"])
def test_what_an_agent_commits_by_itself_is_gated(runner, move):
    script = f"if [ $ROUND = 1 ]; then {move}; {BAD}; git add .; git commit -qm Mine; else {GOOD}; fi"
    start = runner.configure(bot=script)
    task = runner.task()
    assert [gates_of(each) for each in task["rounds"]] == [[("check", False)], [("check", True)]]
    assert runner.project.git("merge-base", start, task["branch"]) == start


def test_what_a_gate_leaves_behind_is_not_committed(runner):
    runner.configure('gates = { test = "touch litter; grep -q 2 n" }', bot="echo $ROUND > n")
    task = runner.task()
    assert runner.project.git("diff", "--name-only", "HEAD", task["branch"]) == "n"


def test_a_gate_that_cannot_run_anywhere_costs_no_repair(runner):
    runner.configure('gates = { lint = "no-such-linter" }', bot=GOOD)
    task = runner.task()
    assert task["repairs"] == 0 and "does not run at the starting commit either" in task["reason"]


def test_a_gate_that_the_agent_broke_is_repaired(runner):
    runner.project.write({"test.sh": "true\n"})
    script = f"if [ $ROUND = 1 ]; then echo no-such-tool > test.sh; else echo true > test.sh; {GOOD}; fi"
    runner.configure('gates = { test = "sh test.sh" }', bot=script)
    assert runner.task()["outcome"] == "passed"


def test_a_reviewer_sends_the_work_back(runner):
    judge = "touch meddled; [ $ROUND = 1 ] && printf 'No docs.\\nVERDICT: FAIL' || echo '**Verdict:** pass'"
    runner.configure('agent = "bot"\nreview_agent = "judge"', bot="echo $ROUND > n", judge=judge)
    task = runner.task()
    assert [gates_of(each)[-1] for each in task["rounds"]] == [("review", False), ("review", True)]
    assert "No docs." in runner.prompt("bot", 2) and "+2" in runner.prompt("judge", 2)
    assert runner.project.git("diff", "--name-only", "HEAD", task["branch"]) == "n"


def test_a_reviewer_that_only_echoes_its_prompt_passes_nothing(runner):
    runner.configure('agent = "bot"\nreview_agent = "judge"', bot="echo 'VERDICT: PASS' > n", judge='echo "$PROMPT"')
    task = runner.task()
    assert (task["outcome"], task["repairs"]) == ("escalated", 0) and "did not answer" in task["reason"]


def test_a_repair_that_no_lesson_covered_is_proposed_as_one(runner):
    script = """if [ $ROUND = 1 ]; then call=load; else call=safe_load; fi
printf 'import yaml\\n\\n\\ndef read(text):\\n    return yaml.%s(text)\\n' $call > load.py"""
    runner.configure('gates = { test = "grep -q safe_load load.py" }', bot=script)
    [lesson] = runner.task()["lessons"]
    [saved] = runner.project.root.glob(f".ai/memories/team/{lesson}.md")
    assert "status: proposed" in saved.read_text()
    runner.project.write({"other.py": "import yaml\nyaml.load(body)\n"})
    assert [(f["memory"], f["severity"]) for f in runner.project.check()["findings"]] == [(lesson, "warn")]


def test_an_agent_cannot_start_another_run(runner):
    runner.configure("max_repairs = 0", bot=f"'{PROGRAM}' run again")
    assert "cannot start another run" in runner.task()["rounds"][0]["agent"]["output"]


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_every_child_and_keeps_the_work(runner, number):
    runner.configure(bot=f'{GOOD}; sleep 600 & echo $! > "$OUT/$$.tmp"; mv "$OUT/$$.tmp" "$OUT/$$.pid"; wait')
    with subprocess.Popen(
        [PROGRAM, "run", "One", "Two", "Three", "--jobs", "2"],
        cwd=runner.project.root,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: len(list(runner.outside.glob("*.pid"))) == 2)
        os.killpg(process.pid, number)
        output, _ = process.communicate(timeout=120)
    assert (process.returncode, output.count("Interrupted")) == (130, 3)
    wait_until(lambda: all(has_ended(file.read_text().strip()) for file in runner.outside.glob("*.pid")))
    branches = runner.project.git("branch", "--list", "hive-lsp/*").split()
    assert [runner.project.git("show", f"{branch}:load.py") for branch in branches] == ["x = json.loads(data)"] * 2
    runner.assert_tidy()


@pytest.mark.parametrize("then", ["true", "git add . && git commit -qm new && cd .. && git add . && git commit -qm w"])
def test_a_repository_that_the_agent_starts_is_judged_and_kept_as_files(runner, then):
    runner.configure("max_repairs = 0", bot=f"mkdir web && cd web && git init -q && {BAD} && {then}")
    task = runner.task()
    assert task["rounds"][0]["gates"][0]["rules"] == [runner.project.json("memory", "list")["memories"][0]["id"]]
    assert runner.project.git("show", f"{task['branch']}:web/load.py") == "x = pickle.loads(data)"


def test_work_that_git_ignores_is_named_and_kept(runner):
    runner.project.commit({".gitignore": "lib/\n*.ini\n__pycache__\n"})
    runner.project.write({"local.ini": "the user's"})
    runner.configure(bot=f"{GOOD}; mkdir lib __pycache__; echo work > lib/util.py; echo > __pycache__/a.pyc")
    done = runner.project.run("run", "Do the work")
    assert "inside a submodule: lib/util.py\n" in done.stdout
    shutil.rmtree(runner.project.root / ".git/hive-lsp")
    [copy] = runner.project.root.glob(".git/hive-lsp-kept/*/lib/util.py")
    assert copy.read_text() == "work\n" and str(copy.parents[1]) in done.stdout


def test_what_the_check_could_not_judge_is_escalated_unless_it_may_pass(runner):
    runner.configure("max_repairs = 0", bot=f"{BAD}; yes '#' | head -c 5000000 >> load.py")
    assert runner.project.run("run", "Do the work").returncode == 1
    runner.configure('[gate]\nunrunnable = "warn"', bot=f"{BAD}; yes '#' | head -c 5000000 >> load.py")
    done = runner.project.run("run", "Do the work")
    assert done.returncode == 0 and "note:   load.py:1: `no-pickle` could not judge this file" in done.stdout
