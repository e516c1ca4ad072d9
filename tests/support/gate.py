"""A project with one lesson and a remote, and real commits and pushes through its hooks."""

import os
import subprocess

from support.project import memory

BAD, GOOD = "x = pickle.loads(data)\n", "x = json.loads(data)\n"


def with_lesson(project):
    project.lesson("no-pickle", r"pickle\.loads", paths=["src"], message="Do not unpickle.")
    return project.commit({"src/a.py": GOOD})


def with_remote(project):
    remote = project.root.parent / "remote.git"
    project.git("init", "-q", "--bare", "-b", "main", str(remote))
    project.git("remote", "add", "origin", str(remote))


def init(project, *arguments, code=0):
    done = project.run("init", "--no-seed", *arguments)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def attempt(project, *arguments, **variables):
    """Runs git with its hooks. Gives whether it went through, and all that it printed."""
    env = {**os.environ, **variables}
    done = subprocess.run(["git", *arguments], cwd=project.root, env=env, capture_output=True, text=True)
    return done.returncode == 0, done.stdout + done.stderr


def allowed(project, *arguments, **variables):
    passed, output = attempt(project, *arguments, **variables)
    assert passed, output
    return output


def refused(project, *arguments, **variables):
    passed, output = attempt(project, *arguments, **variables)
    assert not passed and "error[no-pickle]" in output, output
    return output


def assert_guarded(project):
    """A mistake gets through neither a commit nor, after --no-verify, a push; good work gets through both."""
    project.stage({"src/b.py": GOOD})
    allowed(project, "commit", "-m", "good")
    allowed(project, "push", "-u", "origin", "HEAD")
    project.stage({"src/b.py": BAD})
    refused(project, "commit", "-m", "bad")
    project.commit()
    refused(project, "push")


def script(project, path, text):
    project.write({path: text})
    (project.root / path).chmod(0o755)


def files_of(project):
    """Every file and link of the work tree and of git's hooks and settings, with its content and mode."""
    git = project.root / ".git"
    paths = [path for path in project.root.rglob("*") if git not in path.parents]
    return {
        path: os.readlink(path) if path.is_symlink() else (path.is_file() and path.read_bytes(), path.stat().st_mode)
        for path in [*paths, *git.glob("hooks/**/*"), *git.glob("hive-lsp.*"), git / "config"]
    }


def busy_change(project):
    """Uncommitted: two new findings, an old one, a waiver, a weakening, a problem and a touched decision."""
    body = "It runs code.\n::error::injected <private>hush</private>\n\n**Instead, use:** `json.loads`"
    project.lesson("no-pickle", r"pickle\.loads", message="100% unsafe", body=body)
    dropped = project.lesson("no-eval", r"eval\(")
    decision = memory("Floats drift.", title="Money is cents", type="decision", anchor={"paths": ["src/old.py"]})
    project.commit({"src/old.py": "old = " + BAD, ".ai/memories/team/cents.md": decision})
    project.commit({".ai/memories/team/broken.md": "---\ntags: [\n---\n"})
    waived = "y = pickle.loads(cache)  # hive-ignore[no-pickle]: our own cache\n"
    project.write({dropped: None, "src/café, new.py": BAD * 2, "src/old.py": f"old = {BAD}{waived}"})
