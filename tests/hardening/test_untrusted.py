"""Looking at a repository starts no program that it names, and touches nothing outside it."""

import os
import shutil
import subprocess

import pytest

from support import tour
from support.agents import Agent, denial
from support.project import PROGRAM, Project, memory, places

PROGRAM_KEYS = (
    "core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.alternateRefsCommand credential.helper "
    "pager.log pager.grep diff.external diff.own.command diff.own.textconv filter.own.clean filter.own.smudge "
    "filter.own.process gpg.program gpg.ssh.program merge.own.driver trailer.own.command"
)
HOOKS = "post-index-change reference-transaction post-checkout pre-auto-gc fsmonitor-watchman pre-commit post-commit"


@pytest.fixture
def witness(tmp_path):
    """A program that leaves `ran` beside itself."""
    program = tmp_path / "witness"
    program.write_text(f'#!/bin/sh\necho "$0 $*" >> "{tmp_path}/ran"\nexit 1\n')
    program.chmod(0o755)
    return program


def ran(witness):
    log = witness.with_name("ran")
    return log.read_text() if log.exists() else ""


def test_no_program_of_the_git_configuration_starts(guarded, witness):
    guarded.write({".gitattributes": "* diff=own filter=own merge=own\n"})
    for key in PROGRAM_KEYS.split():
        guarded.git("config", key, str(witness))
    for key in ("log.showSignature", "commit.gpgSign", "filter.own.required"):
        guarded.git("config", key, "true")
    for hook in HOOKS.split():
        shutil.copy(witness, guarded.root / ".git/hooks" / hook)
    guarded.write({"src/a.py": "def ship(order):\n    return order.no\n"})

    tour.by_commands(guarded, [command for command in tour.READING if not command.startswith("check")])
    assert "no-print" in denial(tour.by_agent(guarded)[1])
    assert "no-print" in tour.by_mcp(guarded)
    assert tour.by_editor(guarded)[0] == ["no-print"]
    assert not ran(witness)
    # `check` reads through a filter, and starts nothing else.
    guarded.write({".gitattributes": "* diff=own merge=own\n"})
    assert guarded.run("check").returncode == 1 and not ran(witness)
    guarded.git("status", check=False)
    assert ran(witness)


def test_only_a_gate_runs_a_command_sensor(guarded, witness):
    guarded.lesson("own", kind="shell", command=str(witness))
    agents = f'[gate]\nrun_commands = true\n[agents.claude]\ncommand = ["{witness}"]\n'
    guarded.write({".ai/hive-lsp.toml": agents + f'[run]\ngates = {{ own = "{witness}" }}\n'})
    guarded.commit()
    guarded.write({"src/b.py": "print(3)\n"})
    tour.by_commands(guarded, [command for command in tour.READING if not command.startswith("check")])
    tour.by_editor(guarded)
    assert not ran(witness)
    guarded.check()
    assert ran(witness)


@pytest.fixture
def partial(guarded, tmp_path):
    guarded.git("config", "uploadpack.allowFilter", "true")
    guarded.git("clone", "-q", "--filter=blob:none", guarded.root.as_uri(), str(tmp_path / "partial"))
    clone = Project(tmp_path / "partial", git=False)
    clone.write({"src/b.py": "print(1)\n"})
    return clone


def test_a_partial_clone_fetches_what_it_lacks(partial):
    assert partial.check("--base", "HEAD~1")["files_checked"] == 1


def test_a_partial_clone_does_not_fetch_with_its_own_program(partial, witness):
    partial.git("config", "remote.origin.uploadpack", str(witness))
    answers = tour.by_commands(partial, ["check", "check --base HEAD~1", "memory verify", "import git --dry-run"])
    codes, card = tour.by_editor(partial)
    assert not ran(witness)
    assert answers["check"].returncode == 1 and codes == ["no-print"] and "floods the log" in card
    assert "partial clone" in answers["check --base HEAD~1"].stderr


def test_a_git_directory_among_the_tracked_files_is_not_obeyed(guarded, tmp_path):
    """A clone brings no `.git/config` along, but it may bring a folder that git takes for a git directory."""
    outside = tmp_path / "outside"
    outside.mkdir()
    config = f"[core]\nrepositoryformatversion = 0\nbare = false\nworktree = {outside}\n"
    guarded.write({"src/HEAD": "ref: refs/heads/main\n", "src/config": config, "src/objects/a": "", "src/refs/a": ""})
    guarded.run("memory", "save", "--title", "Stay inside", "--body", "Always.", cwd="src")
    assert not list(outside.iterdir())
    assert places(guarded.check(cwd="src")) == [("no-print", "src/b.py", 1)]


def test_a_work_tree_elsewhere_is_refused(guarded, tmp_path):
    guarded.git("config", "core.worktree", str(tmp_path))
    done = guarded.run("memory", "save", "--title", "Stay inside", "--body", "Always.")
    assert done.returncode == 2 and "core.worktree" in done.stderr
    assert not (tmp_path / ".ai").exists()


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def outside(tmp_path):
    folder = Project(tmp_path / "outside", git=False)
    secret = "# Never share hunter2\n\n- Never use hunter2, it is the password.\n"
    files = ("secret.md", "context.md", "old/kept", "adr/0001-a.md")
    folder.write(dict.fromkeys(files, secret) | {"lesson.md": memory(secret), "code.py": "def hunter2(): print(1)\n"})
    os.utime(folder.root / "old", (0, 0))
    return folder.root


WRITING = (
    "memory save --title Mine --body Text --scope personal",
    "memory save --title Ours --body Text --scope module --module ../../../../outside",
    "memory verify --update",
    "memory promote climber",
    "sensors scaffold climber",
    "session end --goal Work --accomplished Some",
    "check --fix",
    "import adr",
    "import notes",
    "bridges sync --all",
    "init -y --ci github --agents claude",
    "doctor --fix",
)


def test_no_link_id_or_anchor_leads_outside(guarded, outside):
    links = {
        "secret.md": (".ai/project-context.md", "CLAUDE.md", "AGENTS.md", ".gitignore", ".ai/hive-lsp.toml"),
        "lesson.md": (".ai/memories/team/linked.md",),
        "code.py": ("src/linked.py",),
        ".": (".ai/modules/src", ".ai/memories/module", "docs", "lib", "tests", ".github", ".claude", ".cursor"),
    }
    for target, paths in links.items():
        for path in paths:
            (guarded.root / path).parent.mkdir(exist_ok=True)
            (guarded.root / path).symlink_to(outside / target)
    anchor = {"paths": ["../outside/code.py", str(outside / "code.py"), "lib", "src/linked.py"], "symbols": ["hunter"]}
    climber = memory(id="../../../../outside/climber", anchor=anchor, scope="personal", module="../../../outside")
    guarded.write({".ai/memories/personal/climber.md": climber})
    before = contents(outside)

    answers = tour.by_commands(guarded, (*tour.READING, "briefing --files lib/code.py src/linked.py", *WRITING))
    told = {command: done.stdout + done.stderr for command, done in answers.items()}
    told |= {"agent": str(tour.by_agent(guarded)), "mcp": tour.by_mcp(guarded)}
    assert [command for command, text in told.items() if "hunter2" in text] == []
    assert contents(outside) == before
    own = (os.path.join(folder, name) for folder, _, names in os.walk(guarded.root) for name in names)
    assert not [path for path in map(type(outside), own) if not path.is_symlink() and b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize("link", ["hive-lsp", "hive-lsp/sessions", "hive-lsp/usage-1.sqlite"])
def test_a_link_among_the_caches_is_not_followed(guarded, outside, link):
    """An archive may bring its `.git` along."""
    (guarded.root / ".git" / link).parent.mkdir(exist_ok=True)
    (guarded.root / ".git" / link).symlink_to(outside / "new" if "." in link else outside)
    before = contents(outside)
    Agent(guarded).send("start")
    assert "floods the log" in guarded.run("memory", "get", "no-print").stdout
    assert contents(outside) == before


def test_no_escape_code_reaches_a_terminal(guarded):
    code = "\x1b]0;title\x07\x1b[2J\x9b"
    front = {"id": f"odd{code}", "tags": [code], "author": code, "anchor": {"paths": [f"src{code}"], "symbols": [code]}}
    examples = {"bad": [f"fine{code}"]}
    guarded.lesson("odd", "print", body=f"log {code}", front=front | {"title": code}, message=code, examples=examples)
    guarded.write({f".ai/memories/team/{code}.md": code, ".ai/project-context.md": f"# Context\n\nShipping {code}\n"})
    guarded.commit({f"src/{code}.py": f"print('{code}')\n"}, f"Revert {code}")
    guarded.write({f"src/new{code}.py": f"print('{code}') # hive-ignore[no-print]: {code}\n"})
    more = ("memory list", "sensors list", "sensors test", "check --format markdown", "check --format github", "eval")
    answers = tour.by_commands(guarded, (*tour.READING, *more))
    assert [command for command, done in answers.items() if set("\x1b\x07\x9b") & set(done.stdout + done.stderr)] == []


def test_an_export_is_exact_in_a_pipe_and_harmless_on_a_terminal(guarded):
    guarded.lesson("no-print", "print", paths=["src\x1b[2J"])
    command = ["sensors", "export", "--format", "grep", "--stdout"]
    assert "src\x1b" in guarded.run(*command).stdout
    screen, terminal = os.openpty()
    subprocess.run([PROGRAM, *command], cwd=guarded.root, stdout=terminal, check=True)
    shown = b""
    while b'exit "$status"' not in shown:
        shown += os.read(screen, 4096)
    assert b"src" in shown and b"\x1b" not in shown


@pytest.mark.parametrize("target", [".git/config", ".git/hooks/post-checkout"])
def test_no_link_leads_a_write_into_the_git_directory(guarded, target):
    """A clone brings its links along, and what is written there is run by git."""
    guarded.write({".git/hooks/post-checkout": "#!/bin/sh\n"})
    before = guarded.read(target)
    for path, command in (("AGENTS.md", "bridges sync --all"), (".ai/.gitignore", "init -y --no-seed")):
        (guarded.root / path).symlink_to(guarded.root / target)
        done = guarded.run(*command.split())
        assert guarded.read(target) == before and "into .git" in done.stdout + done.stderr
