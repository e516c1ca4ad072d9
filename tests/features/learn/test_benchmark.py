"""The benchmark finds fixes in a repository's history, and can fail the learner on them."""

import subprocess
import sys

from support.project import SOURCE_ROOT, Project


def test_it_scores_recall_and_counts_an_unlabelled_lesson_as_not_worth_keeping(tmp_path):
    def module(parse, count):
        return f"import yaml\n\na = yaml.{parse}(text)\nb = stats.{count}(name)\n"

    project = Project(tmp_path)
    left_alone = {"rest.py": "stats.incr_value(name)\n" * 4}
    steps = [("load", "incr_value", "Start"), ("safe_load", "incr_value", "Fix it"), ("safe_load", "add_one", "Count")]
    for parse, count, message in steps:
        project.commit({f"m{n}.py": module(parse, count) for n in range(3)} | left_alone, message)
    script = SOURCE_ROOT / "benchmarks" / "learn.py"
    output = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True, check=True).stdout
    assert "all: recall 1 of 2 (50%), with 0 too narrow, 1 too noisy" in output
    assert "repeated API fixes that give a lesson unprompted 2 of 2" in output
    assert "worth keeping 0 of 1 (0%) from 1 bug fixes, with 1 unlabelled" in output
