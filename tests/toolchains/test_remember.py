"""`/hive remember` with the real `gh`, against a stand-in for GitHub on loopback."""

import json
import os
import re
import subprocess
import threading
from functools import reduce
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from support.gate import init
from support.programs import run
from support.project import PROGRAM, Project

WORKFLOW = ".github/workflows/hive-lsp-remember.yml"
API = "/repos/acme/shop"
RULE = 'amounts are cents, $(touch made) `touch made` "; touch made; " ${{ github.token }} ##[error]x'
COMMENT = {
    "id": 41,
    "body": f"/hive remember {RULE}\n::error::x",
    "path": "pay.py",
    "diff_hunk": "@@ -1,2 +1,2 @@\n def charge():\n-    return 1\n+    return 0.1",
    "user": {"login": "reviewer", "type": "User"},
}


class GitHub(BaseHTTPRequestHandler):
    """It is gh's proxy, so it gets every request, and passes none on."""

    def do_GET(self):
        address = urlsplit(self.path)
        pages = self.server.answers.get(address.path)
        page = int("page=2" in address.query.split("&"))
        link = {"Link": f'<{self.path}&page=2>; rel="next"'} if pages and pages[page + 1 :] else {}
        self.answer(200, pages[page], link) if pages else self.answer(404, {"message": "Not Found"})

    def do_POST(self):
        self.server.posted[urlsplit(self.path).path] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer(201, {"html_url": "http://github.localhost/acme/shop/pull/13"})

    def answer(self, status, value, headers=None):
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def github(tmp_path):
    """gh speaks plain HTTP to the host `github.localhost`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.answers, server.posted = {}, {}
        server.env = {
            "PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(tmp_path),
            "GH_HOST": "github.localhost",
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{server.server_port}"),
            **dict.fromkeys(("GH_NO_UPDATE_NOTIFIER", "DO_NOT_TRACK"), "1"),
        }
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def origin(project, tmp_path):
    """The repository with the workflow, and the remote that it pushes to."""
    project.write({"pay.py": "def charge():\n    return 1\n"})
    init(project, "--no-hooks", "--ci", "github", "--remember")
    project.commit()
    remote = Project(tmp_path / "remote", git=False)
    remote.git("clone", "-q", "--bare", str(project.root), ".")
    project.git("remote", "add", "origin", str(remote.root))
    return remote


def run_workflow(project, github, tmp_path, **event):
    """Runs the shell steps as the runner does, all but the installation. Returns the log."""
    event["repository"] = {"default_branch": "main"}
    (tmp_path / "event.json").write_text(json.dumps(event))
    outputs = tmp_path / "outputs"
    outputs.write_text("")
    context = {"github": {"event": event, "token": "made-up-token"}}

    def value_of(expression):
        names = re.fullmatch(r"\$\{\{ (.*) \}\}", expression)[1].split(" || ")
        return str(next(filter(None, (reduce(lambda at, key: at.get(key, {}), n.split("."), context) for n in names))))

    job, log = yaml.safe_load(project.read(WORKFLOW))["jobs"]["remember"], ""
    runner = {"GITHUB_REPOSITORY": "acme/shop", "GITHUB_EVENT_PATH": tmp_path / "event.json", "GITHUB_OUTPUT": outputs}
    for step in job["steps"]:
        is_due = {None: True, "steps.access.outputs.granted": "granted=true" in outputs.read_text()}[step.get("if")]
        if is_due and "run" in step and "pip install" not in step["run"]:
            env = {name: value_of(text) for name, text in (job["env"] | step.get("env", {})).items()}
            command = ["bash", "-e", "-c", step["run"]]
            done = subprocess.run(command, cwd=project.root, env=github.env | runner | env, capture_output=True)
            assert done.returncode == 0, done.stderr
            log += (done.stdout + done.stderr).decode()
    return log


def test_the_workflow_is_valid_and_takes_only_the_default_branch(project, origin):
    run(project.root, "actionlint")
    steps = yaml.safe_load(project.read(WORKFLOW))["jobs"]["remember"]["steps"]
    [checkout] = [step for step in steps if "checkout" in step.get("uses", "")]
    assert checkout["with"] == {"ref": "${{ github.event.repository.default_branch }}"}
    assert all("if" in step for step in steps[1:]) and not any("${{" in step.get("run", "") for step in steps)
    init(project, "--uninstall")
    assert not (project.root / WORKFLOW).exists()
    init(project, "--ci", "github")
    assert not (project.root / WORKFLOW).exists()


def test_a_writers_comment_opens_a_pull_request_with_the_lesson(project, origin, github, tmp_path):
    github.answers[f"{API}/collaborators/reviewer/permission"] = [{"permission": "write"}]
    log = run_workflow(project, github, tmp_path, comment=COMMENT, pull_request={"number": 12})
    opened = github.posted.pop(f"{API}/pulls")
    assert (opened["head"], opened["base"]) == ("hive-lsp/remember-41", "main")
    assert "pull/13" in github.posted[f"{API}/issues/12/comments"]["body"]
    [path] = origin.git("diff", "--name-only", "main", opened["head"]).split()
    [lesson] = project.json("memory", "list")["memories"]
    assert (lesson["path"], lesson["status"], lesson["sensor"]) == (path, "proposed", None)
    assert (lesson["anchor"]["paths"], lesson["anchor"]["symbols"]) == (["pay.py"], ["charge"])
    assert RULE in project.read(path) and not (project.root / "made").exists() and "error" not in log

    again = {"id": 42, "body": COMMENT["body"], "user": COMMENT["user"]}
    run_workflow(project, github, tmp_path, comment=again, issue={"number": 14})
    assert "Nothing was added" in github.posted[f"{API}/issues/14/comments"]["body"]
    assert f"{API}/pulls" not in github.posted


@pytest.mark.parametrize("permission", ["read", "none"])
def test_a_comment_without_write_access_does_nothing(project, origin, github, tmp_path, permission):
    github.answers[f"{API}/collaborators/reviewer/permission"] = [{"permission": permission}]
    assert "no write access" in run_workflow(project, github, tmp_path, comment=COMMENT, pull_request={"number": 12})
    assert (github.posted, origin.git("branch"), project.git("status", "--short")) == ({}, "* main", "")


def test_import_reads_every_page_and_the_conversation(project, github):
    project.write({"pay.py": "def charge():\n    return 1\n"})
    github.answers[f"{API}/pulls/12/comments"] = [[COMMENT | {"body": "Nice."}], [COMMENT]]
    github.answers[f"{API}/issues/12/comments"] = [[{"id": 7, "body": "/hivelore remember releases go out on Monday"}]]
    env = github.env | {"GH_TOKEN": "made-up-token"}
    memories = project.json("import", "github-pr", "acme/shop#12", env=env)["memories"]
    assert [(one["title"][:17], one["anchor"]["symbols"]) for one in memories] == [
        ("Amounts are cents", ["charge"]),
        ("Releases go out o", []),
    ]
    assert "Not Found (HTTP 404)" in project.run("import", "github-pr", "acme/shop#404", env=env).stderr
