"""Lists of agents, and the limits on what a run spends."""

import json

import pytest

BAD = "echo 'x = pickle.loads(data)' > load.py"
GOOD = "echo 'x = json.loads(data)' > load.py"


def agents_of(task):
    return [each["agent"]["name"] for each in task["rounds"]]


def test_an_agent_that_is_missing_or_fails_to_start_is_passed_over(runner):
    settings = 'agent = ["absent", "undefined", "down", "bot"]\n[agents.absent]\ncommand = ["no-such-agent"]'
    runner.configure(settings, down="echo Not logged in; exit 1", bot=GOOD)
    done = runner.project.run("run", "Do the work", "--json")
    [task] = json.loads(done.stdout)["tasks"]
    assert (task["outcome"], task["agent"], agents_of(task), task["repairs"]) == ("passed", "bot", ["down", "bot"], 0)
    assert "`no-such-agent`, which is not found" in done.stderr and "no agent is named `undefined`" in done.stderr
    assert "earlier attempt" not in runner.prompt("bot", 1)


def test_the_next_agent_takes_over_when_one_runs_out_of_repairs(runner):
    runner.configure("max_repairs = 1", cheap=BAD, strong=GOOD)
    task = runner.task("--agent", "cheap,strong")
    assert (task["outcome"], agents_of(task)) == ("passed", ["cheap", "cheap", "strong"])
    assert "load.py:1:5" in runner.prompt("strong", 1)
    stats = runner.project.json("stats")["agents"]
    assert [(row["agent"], row["passed"], row["repair_rounds"]) for row in stats] == [("cheap", 0, 1), ("strong", 1, 0)]


def test_repairers_and_reviewers_are_tried_in_order(runner):
    settings = 'agent = "bot"\nrepair_agent = ["down", "cheap", "strong"]\nreview_agent = ["down", "vague", "judge"]'
    scripts = {"down": "exit 1", "cheap": "true", "strong": GOOD, "vague": "echo Hm", "judge": "echo VERDICT: PASS"}
    runner.configure(f"{settings}\nmax_repairs = 2", bot=BAD, **scripts)
    task = runner.task()
    assert (task["outcome"], agents_of(task)) == ("passed", ["bot", "down", "cheap", "cheap", "strong"])
    assert "load.py:1:5" in runner.prompt("cheap", 1)
    assert task["rounds"][-1]["gates"][-1]["output"] == "VERDICT: PASS\n"


def test_when_the_calls_run_out_the_work_is_kept(runner):
    runner.configure("max_agent_calls = 2", bot=f"[ $ROUND = 1 ] && {GOOD} || {BAD}")
    first, second, third = runner.tasks("One", "Two", "Three")
    assert [task["outcome"] for task in (first, second, third)] == ["passed", "stopped", "stopped"]
    assert second["reason"] == "the run has used its 2 agent calls (max_agent_calls)"
    assert "pickle" in runner.project.git("show", f"{second['branch']}:load.py") and third["branch"] is None
    assert (runner.outside / "bot.calls").read_text() == "\n\n"


def test_a_plan_shares_the_calls_and_what_passed_is_still_gathered(runner):
    plan = json.dumps({"tasks": [{"id": "a", "task": "A"}, {"id": "b", "task": "B", "depends_on": ["a"]}]})
    runner.configure("max_agent_calls = 2", bot=f"if [ $ROUND = 1 ]; then echo '{plan}'; else {GOOD}; fi")
    result = runner.project.json("run", "--plan", "Do it all", "-y")
    assert [task["outcome"] for task in (*result["tasks"], result["whole"])] == ["passed", "stopped", "passed"]
    assert not result["passed"] and "json" in runner.project.git("show", f"{result['whole']['branch']}:load.py")


def test_when_the_time_runs_out_the_agent_is_ended_and_its_work_kept(runner):
    runner.configure("max_minutes = 0.2", bot=f"{GOOD}; sleep 600")
    first, second = runner.tasks("One", "Two")
    assert {(task["outcome"], task["reason"]) for task in (first, second)} == {
        ("stopped", "the run has used its 0.2 min (max_minutes)")
    }
    assert runner.project.git("show", f"{first['branch']}:load.py") == "x = json.loads(data)"


@pytest.mark.parametrize(
    ("settings", "code", "message"),
    [("max_minutes = 0.01", 1, "used its 0.01 min"), ("max_minutes = -1", 2, "`run.max_minutes` must be a number")],
)
def test_planning_is_within_the_budget(runner, settings, code, message):
    runner.configure(settings, bot="sleep 600")
    done = runner.project.run("run", "--plan", "Do it all", "-y")
    assert done.returncode == code and message in done.stderr
    runner.assert_tidy()
