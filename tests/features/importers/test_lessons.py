"""`import lessons`, and `required_version`."""

import pytest

import hive_lsp
from hive_lsp.core.memory.config import read_config
from hive_lsp.errors import UserError
from hive_lsp.features.importers.lesson_sources import LessonSource, typed_source
from hive_lsp.features.importers.shared_lessons import import_lessons
from hive_lsp.repo.git import find_repo
from support.agents import Agent, denial
from support.project import Project, memory


@pytest.fixture
def source(tmp_path):
    other = Project(tmp_path / "handbook")
    other.lesson("no-eval", r"eval\(", body="It runs input. <private>At Acme.</private>", paths=["**/*.py"])
    other.lesson("tested", kind="shell", command="touch ran; exit 1", timeout_ms=5000, red_proven=True)
    other.lesson("draft", "x", front={"status": "proposed"})
    other.commit({".ai/memories/module/web/own.md": memory(), "nested/.ai/memories/team/nested.md": memory()})
    return other


def run(project, typed=None, **options):
    imported = import_lessons(find_repo(project.root), typed and str(typed), **options)
    return sorted(f"{action} {one.slug}" for one, action in imported.memories)


def copy_of(project, slug):
    [found] = [one for one in hive_lsp.load_memories(project.root)[0] if one.slug == slug]
    return found


def edit(project, slug, old, new):
    path = copy_of(project, slug).path
    project.write({path: project.read(path).replace(old, new)})


def test_validated_team_lessons_are_copied_and_enforced_without_their_source(project, source):
    done = project.run("import", "lessons", source.root.as_uri())
    assert done.returncode == 0 and "Imported 2 memories; skipped 2" in done.stdout and "switched off" in done.stdout
    copy = copy_of(project, "no-eval")
    assert copy.path.startswith(".ai/memories/shared/") and "Acme" not in project.read(copy.path)
    assert copy.extra["imported"]["commit"] == source.git("rev-parse", "HEAD")
    project.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"})
    source.root.rename(source.root.with_name("gone"))
    project.write({"a.py": "eval(x)\n"})
    report = hive_lsp.check(project.root)
    assert [f.rule.slug for f in report.findings] == ["no-eval"] and not report.problems and not report.ran_commands
    failed = project.run("import", "lessons")
    assert failed.returncode == 2 and "could not be fetched" in failed.stderr


def test_an_update_follows_the_source_and_keeps_local_edits(project, source):
    assert run(project, source.root, dry_run=True) and not (project.root / ".ai").exists()
    run(project, source.root)
    assert copy_of(project, "no-eval").extra["imported"]["source"] == "../handbook"
    project.commit()
    source.commit({"unrelated": ""})
    assert run(project) == [] and project.git("status", "--short") == ""

    source.lesson("no-eval", r"\beval\(", front={"expires_when": "2999-01-01"})
    source.lesson("tested", kind="shell", command="true")
    source.lesson("draft", "x")
    latest = source.commit()
    assert run(project) == ["created draft", "updated no-eval", "updated tested"] and run(project) == []
    copy = copy_of(project, "no-eval")
    assert (copy.sensor.pattern, copy.sensor.paths, copy.expires_when) == (r"\beval\(", (), "2999-01-01")
    assert copy.extra["imported"]["commit"] == latest and copy_of(project, "tested").sensor is None

    edit(project, "tested", "disabled_sensor:", "sensor:")
    source.lesson("tested", kind="shell", command="something else")
    source.lesson("no-eval", "again")
    source.commit()
    assert run(project) == ["updated no-eval"] and copy_of(project, "tested").sensor.command == "true"


def test_what_the_source_retires_is_retired_once(project, source):
    run(project, source.root)
    edit(project, "no-eval", "It runs input.", "Our own words.")
    source.lesson("no-eval", "x", front={"status": "deprecated"})
    tested = source.read(".ai/memories/team/tested.md")
    source.commit({".ai/memories/team/tested.md": None})
    assert run(project) == ["retired no-eval", "retired tested"]
    assert copy_of(project, "no-eval").status == "deprecated" and "Our own words." in copy_of(project, "no-eval").body
    edit(project, "no-eval", "status: deprecated", "status: validated")
    source.commit({".ai/memories/team/tested.md": tested})
    assert run(project) == ["updated tested"]
    assert copy_of(project, "no-eval").status == copy_of(project, "tested").status == "validated"


@pytest.mark.parametrize("text", ["---\ntags: [\n---\n", memory(sensor={"pattern": "("})], ids=["unreadable", "broken"])
def test_a_slip_at_the_source_switches_nothing_off(project, source, text):
    run(project, source.root)
    source.commit({".ai/memories/team/no-eval.md": text})
    assert run(project) == [] and copy_of(project, "no-eval").status == "validated"


@pytest.mark.parametrize("by_url", [False, True])
def test_a_ref_is_followed_until_another_is_named(project, source, by_url):
    location = source.root.as_uri() if by_url else source.root
    first = source.git("rev-parse", "--short", "HEAD")
    source.git("tag", "-a", "release/1", "-m", "One")
    source.lesson("later", "x")
    source.commit()
    assert "created later" not in run(project, f"{location}@release/1") and run(project) == []
    assert run(project, f"{location}@{first}") == run(project) == []
    assert run(project, location) == ["created later"] and run(project) == []
    with pytest.raises(UserError, match="nowhere"):
        run(project, f"{location}@nowhere")


def test_two_sources_may_use_the_same_id(project, source, tmp_path):
    plain = Project(tmp_path / "plain", git=False)
    plain.lesson("no-eval", "other")
    run(project, source.root)
    assert run(project, plain.root) == ["created no-eval-2"] and run(project) == []


@pytest.mark.parametrize(
    ("typed", "location", "ref", "recorded"),
    [
        ("git@example.test:a/b.git", "git@example.test:a/b.git", "", None),
        ("git@example.test:a/b.git@v1", "git@example.test:a/b.git", "v1", None),
        ("ssh://git@example.test/@scope/b@next/1", "ssh://git@example.test/@scope/b", "next/1", None),
        ("https://me:token@example.test/b/", "https://me:token@example.test/b", "", "https://example.test/b"),
    ],
)
def test_a_source_is_split_from_its_ref_and_its_token(project, typed, location, ref, recorded):
    source = typed_source(find_repo(project.root), typed)
    assert source == LessonSource(location, ref) and source.recorded == (recorded or location)


def test_a_source_that_cannot_be_used_changes_nothing(project, source, tmp_path):
    source.commit({".ai/hive-lsp.toml": 'required_version = "99"\n'})
    causes = {None: "no lessons were imported", tmp_path: "has no lessons", tmp_path / "x": "neither a folder"}
    for typed, cause in (causes | {source.root: "upgrade hive-lsp", project.root: "this repository"}).items():
        with pytest.raises(UserError, match=cause):
            run(project, typed)
    assert not (project.root / ".ai").exists()


@pytest.mark.parametrize(
    ("required", "refusals"),
    [
        (hive_lsp.__version__, []),
        (f">= {hive_lsp.__version__}.0", []),
        ("0.0.99", []),
        (">=99", [True]),
        ("<2", [False]),
    ],
)
def test_required_version_is_the_oldest_that_will_do(required, refusals):
    problems = read_config(".ai/hive-lsp.toml", f'required_version = "{required}"')[1]
    assert [problem.refuses for problem in problems] == refusals


def test_an_older_program_refuses_a_person_and_only_tells_an_agent(project):
    project.commit({".ai/hive-lsp.toml": 'required_version = "99.1"\n'})
    done = project.run("check", "--hook", "pre-commit")
    assert done.returncode == 1 and "need hive-lsp 99.1 or newer" in done.stdout
    answer = Agent(project).write("a.py", "")
    assert not denial(answer) and "upgrade hive-lsp" in str(answer)
