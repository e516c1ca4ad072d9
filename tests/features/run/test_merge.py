import pytest

NAME_OF_TASK = 'NAME=$(echo "$PROMPT" | sed -n 3p)'
BOTH_STARTED = 'touch "$OUT/$NAME.up"; until [ -e "$OUT/a.up" -a -e "$OUT/b.up" ]; do sleep 0.05; done'


def outcomes(tasks):
    return sorted(task["outcome"] for task in tasks)


def test_parallel_tasks_are_merged_beside_the_users_uncommitted_work(runner):
    runner.configure(bot=f"{NAME_OF_TASK}; {BOTH_STARTED}; echo done > $NAME.txt")
    runner.project.stage({"staged.py": "1\n"})
    runner.project.write({"app.py": "value = 2\n", "new.py": "3\n"})
    before = runner.project.git("status", "--short")
    assert outcomes(runner.tasks("a", "b", "--jobs", "2", "--merge")) == ["merged", "merged"]
    assert [runner.project.read(name) for name in ("a.txt", "b.txt", "app.py")] == ["done\n", "done\n", "value = 2\n"]
    assert (runner.project.git("status", "--short"), runner.project.git("branch")) == (before, "* main")


def test_of_two_parallel_tasks_that_conflict_one_is_escalated(runner):
    runner.configure(bot=f'{NAME_OF_TASK}; {BOTH_STARTED}; echo "value = $NAME" > app.py')
    lost, won = sorted(runner.tasks("a", "b", "--jobs", "2", "--merge"), key=lambda task: task["outcome"])
    assert (lost["outcome"], lost["reason"]) == ("escalated", "it conflicts with main in app.py")
    assert runner.project.read("app.py") == f"value = {won['task']}\n"
    assert runner.project.git("show", f"{lost['branch']}:app.py") == f"value = {lost['task']}"
    assert runner.project.git("status", "--short") == "?? .ai/drift-ledger.md"


def test_tasks_that_pass_alone_and_fail_together_do_not_both_land(runner):
    runner.configure('gates = { test = "! test -e a.txt -a -e b.txt" }', bot=f"{NAME_OF_TASK}; touch $NAME.txt")
    first, second = runner.tasks("a", "b", "--merge")
    assert (first["outcome"], second["reason"]) == ("merged", "merged with main, the test gate failed with exit 1")
    assert not (runner.project.root / "b.txt").exists()


@pytest.mark.parametrize("name", ["app.py", "untracked.py"])
def test_uncommitted_work_in_the_way_is_never_touched(runner, name):
    start = runner.configure(bot=f"echo theirs > {name}")
    runner.project.git("config", "merge.autoStash", "true")
    runner.project.write({name: "mine\n"})
    task = runner.task("--merge")
    assert task["reason"] == "main was not moved: your uncommitted work is in the way"
    assert (runner.project.read(name), runner.project.git("rev-parse", "HEAD")) == ("mine\n", start)
    assert runner.project.git("stash", "list") == ""


def test_a_commit_made_while_the_gates_run_is_merged_and_gated_too(runner):
    user = f"git -C '{runner.project.root}' commit -q --allow-empty -m Meanwhile"
    gate = f"echo >> {runner.outside}/gate; [ $(wc -l < {runner.outside}/gate) != 2 ] || {user}"
    runner.configure(f'gates = {{ test = "{gate}" }}', bot="touch a.txt")
    assert runner.task("--merge")["outcome"] == "merged"
    assert "Meanwhile" in runner.project.git("log", "--format=%s")
    assert (runner.outside / "gate").read_text() == "\n" * 3


def test_the_starting_branch_moves_even_if_the_user_has_left_it(runner):
    start = runner.configure(bot=f"git -C '{runner.project.root}' switch -qc other; touch a.txt")
    task = runner.task("--merge")
    assert [runner.project.git("rev-parse", name) for name in ("main", "other")] == [task["commit"], start]
