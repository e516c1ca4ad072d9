"""Scaffolds and `--red-ref`, with the real vitest, jest and Go."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.project import memory

# Read before each test gets a HOME of its own, where Go would start with a cold cache.
GO_CACHE = subprocess.run(["go", "env", "GOCACHE"], capture_output=True, text=True, check=True).stdout.strip()
RUNNERS = Path(__file__).with_name("node")

ES_MODULE = "export function refund(amount: number) {\n  return %s;\n}\n"
COMMON_JS = "exports.refund = function refund(amount) {\n  return %s;\n};\n"
GO = "package %s\n\nfunc Refund(amount int) int {\n\treturn %%s\n}\n"
CASES = {
    "vitest": ("app/src/pay.ts", ES_MODULE, "app/src/model.ts", ES_MODULE, "./model", "Math.min(amount, 100)"),
    "jest": ("app/src/pay.js", COMMON_JS, "app/src/model.js", COMMON_JS, "./model.js", "Math.min(amount, 100)"),
    "go": ("app/pay/pay.go", GO % "pay", "app/model/model.go", GO % "model", "shop/model", "min(amount, 100)"),
}
BLANKS = {"INPUT": "500", "EXPECTED": "100", "INVARIANT": "result <= 100"}


@pytest.fixture(scope="module")
def node_modules():
    if not (RUNNERS / "node_modules" / ".package-lock.json").exists():
        subprocess.run([shutil.which("npm"), "ci", "--no-audit", "--no-fund"], cwd=RUNNERS, check=True)
    return RUNNERS / "node_modules"


@pytest.fixture(params=CASES)
def framework(request, project, node_modules, monkeypatch):
    """A package with a bug in HEAD~1 and its fix in HEAD."""
    monkeypatch.setenv("GOCACHE", GO_CACHE)
    path, code, model_path, model, _, capped = CASES[request.param]
    manifest = {"app/package.json": json.dumps({"name": "shop", "devDependencies": {request.param: "*"}})}
    project.write({"app/go.mod": "module shop\n\ngo 1.21\n"} if request.param == "go" else manifest)
    lesson = memory("**Why:** we paid out 500.", title='Refunds are "capped"', anchor={"paths": [path]})
    files = {".ai/memories/team/cap.md": lesson, ".gitignore": "node_modules\n", model_path: model % capped}
    project.commit({path: code % "amount", **files})
    project.commit({path: code % capped})
    (project.root / "app/node_modules").mkdir()
    for entry in node_modules.iterdir():
        (project.root / "app/node_modules" / entry.name).symlink_to(entry)
    return request.param


def scaffold(project, *options):
    made = project.json("sensors", "scaffold", "cap", "--red-ref", "HEAD~1", "--force", *options)
    [test] = made["tests"]
    # With a cold cache, Go first builds its standard library.
    return test, [*shlex.split(made["arm"])[1:], "--timeout", "280000"]


def finished(text):
    """As its reader would: uncomment it, delete the pending line and fill in the blanks."""
    code = text.partition("\n\n")[2]
    code = re.sub(r"(?m)^(\t*)// ?", r"\1", re.sub(r"(?m)^.*pending:.*\n", "", code))
    return re.sub("|".join(BLANKS), lambda blank: BLANKS[blank[0]], code)


def objection(project, arm):
    [found] = project.json(*arm)["objections"]
    return f"{found['kind']}: {found['reason']}\n{found['output']}"


@pytest.mark.parametrize("style", ["example", "property", "differential"])
def test_a_finished_scaffold_is_armed_by_the_command_that_it_printed(project, framework, style):
    test, arm = scaffold(project, "--style", style, *["--reference", CASES[framework][4]] * (style == "differential"))
    assert test["framework"] == framework and re.search("The fix touched: [rR]efund", test["text"])
    project.write({test["path"]: finished(test["text"])})
    done = project.run(*arm)
    assert done.returncode == 0, done.stderr


def test_a_pending_test_passes_and_cannot_be_armed(project, framework):
    test, arm = scaffold(project)
    assert subprocess.run(test["command"], shell=True, cwd=project.root).returncode == 0
    assert objection(project, arm).startswith("pending: ")


@pytest.mark.parametrize("old_code", ["lacks the function", "does not parse"])
def test_old_code_that_the_test_cannot_reach_is_no_failure(project, framework, old_code):
    test, arm = scaffold(project)
    path = CASES[framework][0]
    fixed = project.read(path)
    broken = project.commit({path: fixed.replace("efund", "efill") if "lacks" in old_code else fixed + "{{ ("})
    project.write({path: fixed, test["path"]: finished(test["text"])})
    found = objection(project, [*arm, "--red-ref", broken])
    assert found.startswith("not-a-failure: "), found
