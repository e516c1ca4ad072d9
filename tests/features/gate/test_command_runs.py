"""What a command sensor is told about the change, and its second run."""

import pytest

import hive_lsp
from hive_lsp.features.gate import command_variables
from hive_lsp.features.gate.command_variables import ChangeFacts, change_variables

TELL = 'echo "$HIVE_LSP_BASE"; echo "$HIVE_LSP_CHANGED_FILES"; tr "\\0" "|" < "$HIVE_LSP_CHANGED_FILES_LIST"; exit 1'


def with_command(project, command, folder=""):
    project.lesson("checked", kind="shell", command=command, folder=folder)
    files = {f"{folder}{name}": name for name in ("a.py", "gone.py", "same.py")}
    return project.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n", **files})


@pytest.mark.parametrize("folder", ["", "web/"])
def test_a_command_is_told_the_same_at_a_commit_and_in_ci(project, folder):
    base = with_command(project, TELL, folder)
    project.git("switch", "-qc", "feature")
    project.commit({f"{folder}a.py": "edited", f"{folder}gone.py": None})
    project.stage({f"{folder}new café.py": "new", **({"outside.py": ""} if folder else {})})
    [at_commit] = hive_lsp.check(project.root, staged=True).findings
    project.commit()
    [in_ci] = hive_lsp.check(project.root, base="main").findings
    assert at_commit.output == in_ci.output
    assert in_ci.output.split("\n")[1:-1] == [base, "a.py", "new café.py", "a.py|new café.py|"]


def test_a_full_scan_compares_with_the_empty_tree(project):
    with_command(project, 'git diff --name-only "$HIVE_LSP_BASE" -- "*.py"; exit 1')
    [finding] = hive_lsp.check(project.root, all_files=True).findings
    assert finding.output.split("\n")[1:-1] == ["a.py", "gone.py", "same.py"]


def test_a_list_too_long_for_a_variable_becomes_the_whole_folder(monkeypatch):
    monkeypatch.setattr(command_variables, "_LONGEST_VARIABLE", 5)
    with change_variables(ChangeFacts("", ["a.py", "b.py"]), "") as variables:
        assert variables["HIVE_LSP_CHANGED_FILES"] == "."


@pytest.mark.parametrize(("passes_at", "runs", "is_flaky"), [(1, 1, False), (2, 2, True), (3, 2, False)])
def test_a_failing_command_is_run_once_more(project, tmp_path, passes_at, runs, is_flaky):
    log = tmp_path / "runs"
    with_command(project, f"echo run >> {log}; echo timing; test $(wc -l < {log}) -ge {passes_at}")
    project.stage({"a.py": "edited"})
    report = hive_lsp.check(project.root, staged=True, strict=True)
    assert len(log.read_text().split()) == runs and report.blocked == (passes_at == 3)
    assert ["is flaky: its command failed (timing)" in notice.message for notice in report.notices] == [True] * is_flaky


def test_a_command_that_mends_its_own_checkout_is_not_flaky(project):
    with_command(project, "grep -q formatted a.py || { echo formatted > a.py; exit 1; }")
    project.stage({"a.py": "edited"})
    assert hive_lsp.check(project.root, staged=True).blocked
