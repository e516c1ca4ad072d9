"""The benchmark finds a fix in a repository's history, and can fail it."""

import subprocess
import sys

from support.project import SOURCE_ROOT, Project


def test_it_scores_a_whole_fix_as_learned_and_a_partial_one_as_noisy(tmp_path):
    def module(parse, count):
        return f"import yaml\n\na = yaml.{parse}(text)\nb = stats.{count}(name)\n"

    project = Project(tmp_path)
    left_alone = {"rest.py": "stats.incr_value(name)\n" * 4}
    for parse, count in (("load", "incr_value"), ("safe_load", "incr_value"), ("safe_load", "add_one")):
        project.commit({f"m{n}.py": module(parse, count) for n in range(3)} | left_alone)
    script = SOURCE_ROOT / "benchmarks" / "learn.py"
    output = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True, check=True).stdout
    assert "all: learned 1 of 2 (50.0%)" in output
    assert "1 too noisy" in output
    assert "without edits of data and types 1 of 2" in output


def test_it_counts_an_edit_of_data_in_the_main_figure_only(tmp_path):
    project = Project(tmp_path)
    for name in ("old.txt", "new.txt"):
        project.commit({f"m{n}.py": f'page = read_page("{name}")\n' for n in range(3)})
    script = SOURCE_ROOT / "benchmarks" / "learn.py"
    output = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True, check=True).stdout
    assert " of 1 (" in output
    assert "without edits of data and types 0 of 0" in output
