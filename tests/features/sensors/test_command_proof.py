"""A command may block once it passes now, and fails on the code that had the mistake."""

import shlex
import sysconfig
import venv

import pytest

from hive_lsp.features.sensors import arm
from hive_lsp.features.sensors.arm import Proposal
from hive_lsp.features.sensors.replay import replay
from support.project import memory

LESSON = ".ai/memories/team/cap.md"
BUGGY = "def refund(amount):\n    return amount\n\n\ndef other():\n    pass\n"
FIXED = BUGGY.replace("return amount", "return min(amount, 100)") + "\n\ndef limit():\n    return 100\n"
TEST = "from pay import refund\n\n\ndef test_cap():\n    assert refund(500) == 100\n"
PYTEST = "python -m pytest -q -p no:cacheprovider tests"


@pytest.fixture(autouse=True)
def _a_fix(project):
    lesson = memory(title="Mind the encoding: cents", anchor={"paths": ["pay.py"]})
    files = {LESSON: lesson, ".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"}
    files["pytest.ini"] = "[pytest]\naddopts = --disable-plugin-autoload\n"
    project.commit({"pay.py": BUGGY, ".gitignore": "__pycache__\n.venv\ndist\n", **files})
    project.commit({"pay.py": FIXED})


def propose(repo, command=PYTEST, red_ref="HEAD~1", **more):
    return arm.propose(repo, "human", "cap", Proposal(command=command, red_ref=red_ref, **more))


def refusal(arming):
    assert not arming.accepted and arming.memory.sensor is None
    [objection] = arming.proof.objections
    return f"{objection.kind}: {objection.reason}"


def test_a_proven_test_refuses_the_regression(project):
    project.write({"tests/test_cap.py": TEST})
    status = project.git("status", "--porcelain")
    armed = project.json("sensors", "propose", "cap", "--kind", "test", "--command", PYTEST, "--red-ref", "HEAD~1")
    assert armed["accepted"] and armed["sensor"]["red_proven"]
    assert project.git("status", "--porcelain") == f"M {LESSON}\n{status}"
    assert len(project.git("worktree", "list").splitlines()) == 1
    project.commit()
    project.stage({"pay.py": BUGGY})
    assert project.check("--staged")["blocked"]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("def test_it():\n    assert True\n", "green: the command passes at"),
        (TEST.replace("100", "1"), "failing: the command fails now"),
        ("from pay import limit\n\n\ndef test_it():\n    assert limit()\n", "did not fail: an import error"),
        ("def test_it():\n    from pay import limit\n", "did not fail: an import error"),
        ("import pay\n\n\ndef test_it():\n    assert pay.limit()\n", "did not fail: an import error"),
        ("import pytest\n\n\ndef test_it():\n    pytest.skip()\n", "pending: "),
        ("", "pending: a pending test cannot be armed: no test ran"),
        (TEST + "    open('dist/built.txt')\n", "failing: "),
    ],
)
def test_what_is_not_a_proof(project, repo, test, expected):
    project.write({"tests/test_cap.py": test, "dist/built.txt": ""})
    assert expected in refusal(propose(repo))


@pytest.mark.parametrize(
    ("old_code", "expected"),
    [("def refund(:\n", "a syntax or build error"), ("class refund:\n    pass\n", "`capped`, which did not exist")],
)
def test_old_code_that_the_test_cannot_reach_is_no_failure(project, repo, old_code, expected):
    project.commit({"pay.py": old_code})
    project.write(
        {"pay.py": "class refund:\n    capped = True\n", "check.py": "import pay\nassert pay.refund.capped\n"}
    )
    assert expected in refusal(propose(repo, "python check.py", "HEAD"))


def test_a_test_that_is_gone_today_cannot_fail_for_the_new_one(project, repo):
    project.commit({"tests/test_old.py": "def test_old():\n    assert False\n"})
    project.write({"tests/test_old.py": None, "tests/test_cap.py": TEST})
    assert refusal(propose(repo, red_ref="HEAD")).startswith("green")


def test_a_script_comes_from_today_and_the_file_that_it_reads_does_not(project, repo):
    project.write({"tools/check.sh": "grep -q 'min(' pay.py\n", "new.py": "x\n"})
    assert "a missing file" in refusal(propose(repo, "grep -q x new.py"))
    assert "unrunnable" in refusal(propose(repo, "no-such-program"))
    assert "timed out" in refusal(propose(repo, "sleep 60", timeout_ms=50))
    assert propose(repo, "grep -q 'min(' pay.py", kind="shell").accepted
    assert propose(repo, "sh tools/check.sh").accepted


def test_an_editable_install_imports_that_commits_code(project, repo):
    project.commit({"src/shop/__init__.py": BUGGY})
    project.write({"src/shop/__init__.py": FIXED, "tests/check.py": "import shop\nassert shop.refund(500) == 100\n"})
    venv.create(project.root / ".venv", symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(project.root / ".venv")})
    project.write({f"{packages}/__editable__.shop.pth": f"{project.root / 'src'}\n"})
    assert propose(repo, ".venv/bin/python tests/check.py", "HEAD").accepted


def test_without_a_red_ref_a_command_only_warns_until_it_is_promoted(project, repo):
    command = "grep -q 'min(' pay.py"
    assert refusal(propose(repo, command, None)).startswith("unproven")
    assert propose(repo, command, None, severity="warn").accepted
    assert not arm.promote(repo, "human", "cap").accepted
    assert arm.promote(repo, "human", "cap", red_ref="HEAD~1").memory.sensor.red_proven
    assert not propose(repo, "true", None).accepted
    assert [past.commit for past in replay(repo, ["cap"]).refused] == [project.git("rev-parse", "HEAD~1")]


@pytest.mark.parametrize(
    ("style", "blanks"),
    [
        (["--style", "example"], {"INPUT": "500", "EXPECTED": "100"}),
        (["--style", "property"], {"INVARIANT": "result <= 100", "integers()": "integers(0, 10**6)"}),
        (["--style", "differential", "--reference", "tests.model"], {"INPUT": "5, 500"}),
    ],
)
def test_a_scaffold_is_pending_until_it_is_finished(project, style, blanks):
    project.write({"tests/model.py": "def refund(amount):\n    return min(100, amount)\n"})
    made = project.json("sensors", "scaffold", "cap", "--red-ref", "HEAD~1", *style)
    [test], arm = made["tests"], shlex.split(made["arm"])[1:]
    assert (test["path"], made["symbols"]) == ("tests/test_cap.py", ["refund", "limit"])
    pending = project.run(*arm)
    assert pending.returncode == 1 and "a pending test cannot be armed" in pending.stderr
    text = "\n".join(line.replace("    # ", "    ") for line in test["text"].split("\n") if "pytest.skip" not in line)
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    project.write({test["path"]: text})
    assert project.run(*arm).returncode == 0
    assert project.run("sensors", "scaffold", "cap").returncode == 2 and project.read(test["path"]) == text


def test_each_package_that_owns_an_anchor_gets_its_own_test(project):
    manifests = {"api/pyproject.toml": "", "web/package.json": '{"devDependencies": {"jest": "*"}}', "svc/go.mod": ""}
    code = {"api/src/shop/pay.py": BUGGY, "web/src/pay.ts": "export const a = 1\n", "svc/pay/a.go": "package money\n"}
    project.commit({**manifests, **code, LESSON: memory(title='A "title"\u2028*/', anchor={"paths": list(code)})})
    tests = {test["path"]: test for test in project.json("sensors", "scaffold", "cap", cwd="web")["tests"]}
    assert {path: test["framework"] for path, test in tests.items()} == {
        "api/tests/test_cap.py": "pytest",
        "svc/pay/cap_lesson_test.go": "go",
        "web/src/cap.test.ts": "jest",
    }
    assert tests["api/tests/test_cap.py"]["command"] == "cd api && python -m pytest -q tests/test_cap.py"
    assert "from shop.pay import" in project.read("api/tests/test_cap.py")
    assert "\npackage money\n" in project.read("svc/pay/cap_lesson_test.go")


@pytest.mark.parametrize("bug", ["None.real", "int.bit_lenght(amount)", "__import__('json').loads('{')", "amount / 0"])
def test_a_crash_in_the_old_code_is_a_failure(project, repo, bug):
    project.commit({"pay.py": f"def refund(amount):\n    return {bug}\n"})
    project.write(
        {"pay.py": "def refund(amount):\n    return amount.real\n", "check.py": "import pay\npay.refund(1)\n"}
    )
    assert propose(repo, "python check.py", "HEAD").accepted


@pytest.mark.parametrize("style", ["no", "line"])
def test_an_import_error_is_seen_without_a_traceback(project, repo, style):
    project.write({"tests/test_cap.py": f"def test_{'long_' * 20}():\n    from pay import limit\n"})
    assert "did not fail: an import error" in refusal(propose(repo, f"{PYTEST} --tb={style}"))
