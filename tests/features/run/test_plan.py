import json
import subprocess

import pytest

from hive_lsp.features.run.plan import BadPlan, read_plan
from hive_lsp.features.run.prompts import planning_prompt

NAME_OF_TASK = 'NAME=$(echo "$PROMPT" | sed -n 3p)'
BOTH_STARTED = 'touch "$OUT/$NAME.up"; until [ -e "$OUT/a.up" -a -e "$OUT/b.up" ]; do sleep 0.05; done'
ROLES = 'agent = "bot"\nplan_agent = "planner"\n'


def task(name, *depends_on, **more):
    return {"id": name, "task": name, "files": [f"{name}.txt"], "depends_on": depends_on, **more}


def plan(*tasks):
    return json.dumps({"tasks": tasks})


def answer(*tasks):
    return f"echo '{plan(*tasks)}'"


def run_plan(runner, *options):
    done = runner.project.run("run", "--plan", "Do it all", "-y", "--json", *options)
    assert done.stdout, done.stderr
    result = json.loads(done.stdout)
    assert done.returncode == (not result["passed"])
    runner.assert_tidy()
    return {task["name"]: task for task in result["tasks"]}, result["whole"]


def files_in(runner, branch):
    return runner.project.git("diff", "--name-only", "main", branch).split()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("I would start with the model.", "no JSON object with `tasks`"),
        (plan(task("a"))[:-3], "no JSON object with `tasks`"),
        (planning_prompt("Do it", "", ""), "no JSON object with `tasks`"),
        (plan(), "1 to 20 tasks"),
        (plan(*(task(f"t{number}") for number in range(21))), "1 to 20 tasks"),
        (plan("a"), "task 1 must be an object"),
        (plan({"id": "a"}, {"task": "b"}), "task 1 needs a `task`.*task 2 needs an `id`"),
        (plan(task("a", needs=["b"])), "unknown key `needs`"),
        (plan(task("a", files="a.txt")), "list of names as its `files`"),
        (plan(task("a"), task("a")), "several tasks have the id `a`"),
        (plan(task("model"), task("b", "modle")), "`modle`, which is no task.*model"),
        (plan(task("a", files=["src/../../b"])), r"names \.\./b"),
        (plan(task("a", files=["/etc/hosts"])), "names /etc/hosts"),
        (plan(task("a", "a")), "cycle: a -> a"),
        (plan(task("a", "c"), task("b", "a"), task("c", "b")), "cycle: a -> b -> c -> a"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_cause(text, fault):
    with pytest.raises(BadPlan, match=fault):
        read_plan(text)


def test_the_last_plan_is_read_from_among_an_agents_talk():
    final = plan(task("b", 1), task(1, task="A"))
    text = f'I read {{"name": "x"}}. First {plan(task("old"))}, then:\n```json\n{final}\n```'
    assert [(each.id, each.depends_on) for each in read_plan(text)] == [("1", ()), ("b", ("1",))]


def test_tasks_that_share_a_file_do_not_run_side_by_side():
    tasks = [task("a", files=["src/x.py"]), task("b"), task("c", files=["./src/"]), task("d", files=["src\\x.py"])]
    assert [each.depends_on for each in read_plan(plan(*tasks))] == [(), (), ("a",), ("c",)]


def test_tasks_run_in_parallel_and_a_dependent_one_starts_from_their_results(runner):
    script = f"""{NAME_OF_TASK}; echo "$PROMPT" > "$OUT/prompt-$NAME"
if [ $NAME = c ]; then cat a.txt b.txt > c.txt; else {BOTH_STARTED}; echo $NAME > $NAME.txt; fi"""
    planner = f"touch meddled; {answer(task('c', 'a', 'b'), task('a'), task('b'))}"
    start = runner.configure(f'{ROLES}gates = {{ test = "ls" }}', bot=script, planner=planner)
    tasks, whole = run_plan(runner)
    assert [each["outcome"] for each in (*tasks.values(), whole)] == ["passed"] * 4
    assert runner.project.git("show", f"{whole['branch']}:c.txt") == "a\nb"
    assert files_in(runner, whole["branch"]) == ["a.txt", "b.txt", "c.txt"]
    assert [(step["name"], step["passed"]) for step in whole["merge"]] == [("check", True), ("test", True)]
    assert runner.project.git("branch", "--list", "hive-lsp/*").split() == [whole["branch"]]
    assert (runner.project.git("rev-parse", "HEAD"), runner.project.git("status", "--short")) == (start, "")
    assert all(part in (runner.outside / "prompt-c").read_text() for part in ("c.txt", "Do it all"))
    assert [(row["agent"], row["tasks"]) for row in runner.project.json("stats")["agents"]] == [("bot", 3)]


def test_an_escalated_task_holds_back_only_those_that_depend_on_it(runner):
    script = f"{NAME_OF_TASK}; touch $NAME.txt; [ $NAME != a ] || echo 'pickle.loads(x)' > load.py"
    planner = answer(task("a"), task("b"), task("c", "a"), task("d", "c", "b"), task("e", "b"))
    runner.configure(f"{ROLES}max_repairs = 0", bot=script, planner=planner)
    tasks, whole = run_plan(runner, "--merge", "--jobs", "1")
    outcomes = {name: each["outcome"] for name, each in tasks.items()}
    assert outcomes == {"a": "escalated", "b": "passed", "c": "held", "d": "held", "e": "passed"}
    assert (tasks["c"]["reason"], whole["outcome"]) == ("it depends on `a`, which was escalated", "merged")
    assert sorted(path.name for path in runner.project.root.glob("*.txt")) == ["b.txt", "e.txt"]
    assert runner.project.git("branch", "--list", "hive-lsp/*").split() == [tasks["a"]["branch"]]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("touch $NAME.txt", "the test gate failed with exit 1"),
        ("echo $NAME > app.py", "the work of `b` conflicts with another task's in app.py"),
    ],
)
def test_tasks_that_pass_alone_and_not_together_are_kept_and_not_merged(runner, script, reason):
    settings = f'{ROLES}gates = {{ test = "! test -e a.txt -a -e b.txt" }}'
    start = runner.configure(settings, bot=f"{NAME_OF_TASK}; {script}", planner=answer(task("a"), task("b")))
    tasks, whole = run_plan(runner, "--merge")
    assert (whole["outcome"], whole["reason"], runner.project.git("rev-parse", "HEAD")) == ("escalated", reason, start)
    assert all(files_in(runner, each["branch"]) for each in tasks.values())
    assert reason in runner.project.read(".ai/drift-ledger.md")


def test_a_cycle_goes_back_to_the_planner_and_then_to_the_next(runner):
    settings = 'agent = "bot"\nplan_agent = ["down", "planner"]\nmax_repairs = 1'
    runner.configure(settings, bot="true", down="echo No key; exit 1", planner=answer(task("a", "b"), task("b", "a")))
    done = runner.project.run("run", "--plan", "Do it all", "-y")
    assert done.returncode == 2 and "exit 1: No key" in done.stderr and "cycle: a -> b -> a" in done.stderr
    assert "cycle: a -> b -> a" in runner.prompt("planner", 2)
    assert sorted(path.name for path in runner.outside.glob("*.[0-9]")) == ["down.1", "planner.1", "planner.2"]
    runner.assert_tidy()


def test_nothing_runs_without_a_yes(runner):
    runner.configure(ROLES, bot="touch a.txt", planner=answer(task("a"), task("b", "a")))
    shown = "a\n  a\n  files: a.txt\n\nb\n  b\n  files: b.txt\n  after: a\n"
    dry = runner.project.run("run", "--plan", "Do it all", "--dry-run")
    declined = runner.project.run("run", "--plan", "Do it all", input="\n")
    unanswered = runner.project.run("run", "--plan", "Do it all", stdin=subprocess.DEVNULL)
    assert [done.returncode for done in (dry, declined, unanswered)] == [0, 1, 2]
    assert shown in dry.stdout and shown in declined.stderr and "-y runs" in unanswered.stderr
    assert not (runner.outside / "bot.calls").exists() and runner.project.git("branch") == "* main"


def test_the_page_shows_each_task_with_its_stages_and_evidence(runner):
    runner.project.write({".gitignore": "personal/\n", "test.sh": "echo '<b>2 passed' DB_PASSWORD=hunter2x\n"})
    script = f"{NAME_OF_TASK}; touch $NAME.txt; [ $NAME = a ] || echo 'eval(x)' > load.py"
    settings = f'{ROLES}max_repairs = 0\ngates = {{ test = "sh test.sh" }}'
    runner.configure(settings, bot=script, planner=answer(task("a"), task("b", "a")))
    mine = runner.project.read(runner.lesson).replace(r"pickle\.loads", "eval").replace("Lesson no-pickle", "My quirk")
    runner.project.write({".ai/memories/personal/my-own.md": mine})
    assert "Passed as a whole: Do it all" in runner.project.run("run", "--plan", "Do it all", input="y\n").stdout
    runner.project.run("stats", "--html", "page.html")
    page = runner.project.read("page.html")
    shown = ("UTC: Do it all", "1 of 2 tasks passed", "plan by planner", "writing by bot", "after: a", "merged: test")
    assert all(part in page for part in (*shown, "&lt;b&gt;2 passed", "the check refused it (a personal lesson)"))
    assert not any(part in page for part in ("hunter2x", "my-own", "My quirk"))
