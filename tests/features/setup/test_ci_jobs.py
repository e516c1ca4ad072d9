"""The jobs that `init --ci` writes, and our pre-commit hook in a job of the team's."""

import os

import pytest
import yaml

from hive_lsp.features.setup import ci, ci_github, ci_gitlab
from hive_lsp.repo.setup_plan import Options, Plan
from support.gate import BAD
from support.project import SOURCE_ROOT, Project

WORKFLOW = ".github/workflows/hive-lsp.yml"
SOURCE = "git+https://git.example.test/hive-lsp.git@abc"


def job_after(project, repo, pipeline):
    project.write({".gitlab-ci.yml": pipeline})
    plan = Plan(repo)
    ci_gitlab.install(plan, SOURCE)
    text = plan.read(".gitlab-ci.yml")
    return text, yaml.safe_load(text[text.index("\nhive-lsp:") :])["hive-lsp"]


@pytest.mark.parametrize(
    ("pipeline", "stage", "in_merge_requests"),
    [
        ("", "test", True),
        ("a: {script: make}\n", "test", False),
        ("stages: [.pre, build, ship]\n", "build", False),
        ("include: {project: a/b, file: c.yml}\n", ".pre", True),
        ("\ufeffinclude:\r\n  - local: stages.yml\r\nstages: [build]\r\n", ".pre", True),
        ("stages: !reference [.base, stages]\n", ".pre", True),
        (".base: &base {stages: [a]}\n<<: *base\n", ".pre", True),
        ("stages: [unclosed\n", ".pre", True),
    ],
)
def test_the_gitlab_job_is_in_a_stage_that_exists(project, repo, pipeline, stage, in_merge_requests):
    _, job = job_after(project, repo, pipeline)
    assert (job["stage"], "merge_request_event" in str(job["rules"])) == (stage, in_merge_requests)


def test_a_second_init_moves_the_gitlab_job_unless_it_was_edited(project, repo):
    written, _ = job_after(project, repo, "a: {script: make}\n")
    moved, job = job_after(project, repo, f"include: stages.yml\n{written}")
    assert (job["stage"], job["variables"]["HIVE_LSP_SOURCE"]) == (".pre", SOURCE)
    assert job_after(project, repo, moved)[0] == moved
    edited = f"include: stages.yml\n{written}".replace("python:3.12", "ours")
    assert job_after(project, repo, edited)[0] == edited


def test_the_github_workflow_holds_its_source(project, repo, monkeypatch):
    monkeypatch.setenv("HIVE_LSP_SOURCE", SOURCE)
    plan = Plan(repo, Options(ci="github"))
    ci.install(plan)
    written = plan.read(WORKFLOW)
    assert yaml.safe_load(written)["jobs"]["check"]["steps"][2]["env"] == {"SOURCE": SOURCE} and "vars." not in written

    for variable, expected in ((f" || '{SOURCE}'", written), ("", None)):
        earlier = written.replace("@v7", "@v4").replace(SOURCE, f"${{{{ vars.HIVE_LSP_SOURCE{variable} }}}}")
        project.write({WORKFLOW: earlier})
        ci_github.install(plan := Plan(repo), "")
        assert plan.read(WORKFLOW) == (expected or earlier) and bool(plan.notes) == (not expected)


def test_the_action_gives_gh_its_token_on_an_enterprise_server():
    variables = yaml.safe_load((SOURCE_ROOT / "action.yml").read_text())["runs"]["steps"][-1]["env"]
    assert variables["GH_ENTERPRISE_TOKEN"] == variables["GH_TOKEN"]


@pytest.mark.parametrize(
    ("depth", "last", "code", "told"),
    [
        (1, "x = 1\n", 0, ["src/old.py:1", "NONE IS REFUSED"]),
        (2, "x = 1\n", 0, ["only the last commit"]),
        (2, BAD, 1, ["error[no-pickle]", "src/new.py:1"]),
    ],
)
def test_pre_commit_in_a_shallow_checkout_judges_what_it_can(taught, tmp_path, depth, last, code, told):
    taught.commit({"src/old.py": BAD})
    taught.commit({"src/new.py": last})
    taught.git("clone", "-q", f"--depth={depth}", "--branch=main", taught.root.as_uri(), str(tmp_path / "job"))
    job = {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "develop", "PRE_COMMIT": "1"}
    done = Project(tmp_path / "job", git=False).run("check", "--hook", "pre-commit", env=os.environ | job)
    assert done.returncode == code and all(part in done.stdout + done.stderr for part in told), done
