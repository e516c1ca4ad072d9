"""`check --fix`, `--diff` and `--only`. What a fix writes is tested in `core/engine/fixing`."""

import subprocess

import pytest

from support.project import PROGRAM, places

BAD = "y = eval(x)\n"
FIXED = "import ast\n\ny = ast.literal_eval(x)\n"


@pytest.fixture
def shop(project):
    project.lesson("no-eval", "eval($A)", kind="ast", fix="ast.literal_eval($A)", imports=["import ast"])
    project.lesson("no-print", "print($A)", kind="ast", fix="repr($A)", front={"status": "proposed"})
    project.commit()
    return project


def test_fix_changes_only_introduced_findings_and_keeps_every_other_byte(project):
    project.lesson("no-eval", "eval($A)", kind="ast", fix="repr($A)")
    project.commit({"a.py": b"\xef\xbb\xbfeval(old)\r\n# caf\xe9\r\n"})
    project.write({"a.py": b"\xef\xbb\xbfeval(old)\r\n# caf\xe9\r\neval(eval(new))"})
    report = project.check("--fix")
    assert not report["blocked"] and report["fixed"] == 2
    assert (project.root / "a.py").read_bytes() == b"\xef\xbb\xbfeval(old)\r\n# caf\xe9\r\nrepr(repr(new))"


def test_a_fix_that_keeps_its_finding_is_applied_once(project):
    project.lesson("again", "a", fix="aa")
    project.write({"a.txt": "a\n"})
    assert project.check("--fix")["blocked"] and project.read("a.txt") == "aa\n"


def test_fix_never_stages(project):
    project.lesson("no-eval", "eval", fix="repr")
    project.stage({"a.py": BAD})
    assert project.check("--staged", "--fix")["blocked"]
    assert (project.read("a.py"), project.git("show", ":a.py")) == ("y = repr(x)\n", BAD.strip())


def test_the_fixes_of_a_range_of_commits_land_on_disk(shop):
    base = shop.git("rev-parse", "HEAD")
    shop.commit({"a.py": "y = eval(eval(x))\n"})
    assert shop.check("--base", base, "--fix")["fixed"] == 2
    assert shop.read("a.py") == "import ast\n\ny = ast.literal_eval(ast.literal_eval(x))\n"


def test_a_file_that_differs_from_the_checked_one_is_left_alone(shop):
    shop.stage({"a.py": BAD})
    shop.write({"a.py": f"{BAD}ast = 1\n"})
    [notice] = shop.check("--staged", "--fix")["notices"]
    assert "differs from the checked version" in notice["message"] and shop.read("a.py") == f"{BAD}ast = 1\n"


def test_a_report_gives_the_import_that_a_fix_needs_or_why_there_is_no_fix(shop):
    shop.lesson("no-len", "len($A)", kind="ast", fix="size($A)")
    shop.write({"a.py": BAD, "b.py": "len([])\n"})
    fixable, withheld = shop.check()["findings"]
    assert (fixable["fix"], fixable["fix_imports"]) == ("ast.literal_eval(x)", ["import ast"])
    assert withheld["fix"] is None and "`size` is not defined" in withheld["no_fix"]
    shown = shop.run("check").stdout
    assert "= add: import ast\n" in shown and "= no fix: `size` is not defined" in shown


def test_a_proposed_lesson_is_fixed_only_by_name(shop):
    shop.write({"a.py": f"{BAD}print(y)\n"})
    assert "check --only no-print --diff" in shop.run("check", "--fix").stdout
    assert shop.read("a.py") == f"{FIXED}print(y)\n"
    assert shop.check("--fix", "--only", "no-print")["fixed"] == 1
    assert shop.read("a.py") == f"{FIXED}repr(y)\n"


@pytest.mark.parametrize("text", ["y = eval(eval(x))", "\ufeffa = 1\r\ny = eval(x)\r\n"])
def test_the_preview_is_a_patch_that_does_what_fix_does(shop, text):
    shop.write({"a b.py": text})
    done = subprocess.run([PROGRAM, "check", "--diff"], cwd=shop.root, capture_output=True)
    assert shop.read("a b.py") == text and b"Nothing was written" in done.stderr and done.returncode == 1
    shop.check("--fix")
    fixed = shop.read("a b.py")
    shop.write({"a b.py": text, "fix.patch": done.stdout})
    shop.git("apply", "fix.patch")
    assert shop.read("a b.py") == fixed != text


def test_only_limits_any_check_to_the_named_lessons(shop):
    shop.lesson("no-len", "len")
    shop.stage({"a.py": f"{BAD}print(y)\nlen(y)  # hive-ignore[no-len]: ours\n"})
    report = shop.check("--staged", "--only", "no-print")
    assert places(report) == [("no-print", "a.py", 2)] and len(report["findings"]) == 1 and not report["notices"]
    assert len(shop.check("--all", "--only", "no-print", "--only", "no-eval")["findings"]) == 2
    assert shop.run("check", "--hook", "pre-commit", "--only", "no-len").returncode == 0


def test_only_refuses_a_name_that_could_find_nothing(shop):
    shop.lesson("retired", "x", front={"status": "deprecated"})
    mistyped, retired = (shop.run("check", "--only", name) for name in ("no-evil", "retired"))
    assert mistyped.returncode == 2 and "no-eval" in mistyped.stderr
    assert retired.returncode == 2 and "no sensor in force" in retired.stderr


def test_the_preview_keeps_bytes_that_are_not_utf_8(shop):
    shop.write({"a.py": b"# caf\xe9\ny = eval(x)\n"})
    done = subprocess.run([PROGRAM, "check", "--diff"], cwd=shop.root, capture_output=True)
    assert b" # caf\xe9\n" in done.stdout


def test_two_lessons_do_not_together_leave_a_go_variable_unread(project):
    project.lesson("no-print", "print($A)", kind="ast", fix="")
    project.lesson("no-println", "println($A)", kind="ast", fix="")
    project.write({"a.go": "package a\n\nfunc f() {\n\tx := 1\n\tprint(x)\n\tprintln(x)\n}\n"})
    [finding] = project.check("--fix")["findings"]
    assert project.read("a.go") == "package a\n\nfunc f() {\n\tx := 1\n\tprintln(x)\n}\n"
    assert "left unused" in finding["no_fix"]
