"""Real commits and pushes through the hooks that `init` installs."""

import os
import shutil

from support.gate import BAD, GOOD, allowed, attempt, init, refused, with_remote
from support.project import Project


def test_the_first_commit_and_the_first_push(project):
    """sds/overcommit#223"""
    init(project)
    with_remote(project)
    project.lesson("no-pickle", r"pickle\.loads")
    project.stage({"a.py": BAD})
    refused(project, "commit", "-m", "first")
    project.stage({"a.py": GOOD})
    assert allowed(project, "commit", "-qm", "first") == ""
    project.commit({"a.py": BAD})
    refused(project, "push", "origin", "main")
    allowed(project, "push", "origin", "main~:refs/heads/main")


def test_a_first_push_is_not_blamed_for_code_older_than_the_lesson(project):
    project.commit({"a.py": BAD})
    init(project)
    with_remote(project)
    project.lesson("no-pickle", r"pickle\.loads")
    project.commit()
    allowed(project, "push", "origin", "main")


def test_commit_all_and_commit_of_a_path(hooked):
    hooked.commit({"src/b.py": GOOD})
    hooked.write({"src/a.py": BAD, "src/b.py": GOOD * 2})
    refused(hooked, "commit", "-am", "all")
    refused(hooked, "-C", "src", "commit", "-m", "path", "a.py")
    hooked.git("add", "src/a.py")
    allowed(hooked, "commit", "-m", "another path", "src/b.py")


def test_the_verdict_follows_the_index(hooked):
    """lint-staged/lint-staged#1402"""
    hooked.stage({"src/b.py": GOOD})
    hooked.write({"src/a.py": BAD})
    allowed(hooked, "commit", "-m", "clean")
    hooked.stage()
    hooked.write({"src/a.py": GOOD})
    refused(hooked, "commit", "-m", "fixed on disk only")
    assert hooked.read("src/a.py") == GOOD


def test_git_settings_and_file_names_hide_nothing(hooked):
    """gitleaks/gitleaks#1206, anthropics/claude-plugins-official#2082"""
    hooked.git("config", "diff.external", "true")
    hooked.stage({"src/café/pay me.py": BAD})
    assert "src/café/pay me.py:1:5" in refused(hooked, "commit", "-m", "bad")


def test_renames(hooked):
    """semgrep/semgrep#6621, semgrep/semgrep#6157"""
    hooked.commit({"vendor/v.py": "import v\n" + BAD, "src/old.py": BAD})
    hooked.git("mv", "src/old.py", "src/new.py")
    allowed(hooked, "commit", "-m", "a rename")
    hooked.git("mv", "vendor/v.py", "src/v.py")
    assert "1 error" in refused(hooked, "commit", "-m", "into scope")


def test_amend(hooked):
    hooked.commit({"src/b.py": GOOD})
    allowed(hooked, "commit", "--amend", "-m", "reworded")
    hooked.stage({"src/b.py": BAD})
    refused(hooked, "commit", "--amend", "--no-edit")


def test_a_merge_answers_only_for_what_it_adds(hooked):
    hooked.git("switch", "-qc", "side")
    hooked.commit({"src/a.py": "side\n", "src/legacy.py": BAD})
    hooked.git("push", "-q", "--no-verify", "origin", "side")
    hooked.git("switch", "-q", "main")
    hooked.commit({"src/a.py": "main\n"})
    assert not attempt(hooked, "merge", "side")[0]
    hooked.stage({"src/a.py": BAD})
    assert "legacy.py" not in refused(hooked, "commit", "--no-edit")
    hooked.stage({"src/a.py": GOOD})
    allowed(hooked, "commit", "--no-edit")
    allowed(hooked, "push")


def test_a_clean_merge_of_unpublished_work_is_caught_at_the_push(hooked):
    hooked.git("switch", "-qc", "side")
    hooked.commit({"src/b.py": BAD})
    hooked.git("switch", "-q", "main")
    allowed(hooked, "merge", "--no-ff", "--no-edit", "side")
    refused(hooked, "push")


def test_a_linked_worktree_is_guarded_and_can_set_the_hooks_up(taught, tmp_path):
    taught.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked", git=False)
    init(linked)
    for checkout in (linked, taught):
        checkout.write({"src/a.py": BAD})
        refused(checkout, "commit", "-am", "bad")
    linked.commit()
    refused(linked, "push", "origin", "side")
    linked.write({"src/a.py": GOOD * 2})
    allowed(linked, "commit", "-am", "mended")
    allowed(linked, "push", "origin", "side")


def test_a_push_from_the_bare_repository_behind_a_worktree(taught, tmp_path):
    taught.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    bare = Project(tmp_path / "bare.git", git=False)
    bare.git("worktree", "add", "-q", str(tmp_path / "main"), "main")
    checkout = Project(tmp_path / "main", git=False)
    init(checkout)
    checkout.commit({"src/a.py": BAD})
    refused(bare, "push", str(tmp_path / "remote.git"), "main")


def test_new_and_deleted_branches_and_tags(hooked):
    hooked.git("switch", "-qc", "bad")
    hooked.commit({"src/b.py": BAD})
    hooked.git("tag", "-a", "-m", "release", "v1")
    hooked.git("switch", "-qc", "good", "main")
    hooked.commit({"src/c.py": GOOD})
    assert "the push to refs/heads/bad" in refused(hooked, "push", "origin", "good", "bad")
    refused(hooked, "push", "origin", "v1")
    hooked.write({"src/c.py": BAD})
    hooked.git("tag", "blob", hooked.git("rev-parse", "HEAD:src/a.py"))
    allowed(hooked, "push", "origin", "good", "main:refs/heads/copy", "blob")
    allowed(hooked, "push", "origin", "--delete", "good")
    allowed(hooked, "push", "origin", "main")


def test_a_force_push_even_over_commits_that_were_never_fetched(hooked, tmp_path):
    hooked.git("clone", "-q", str(tmp_path / "remote.git"), str(tmp_path / "other"))
    other = Project(tmp_path / "other", git=False)
    other.commit({"theirs.txt": ""})
    other.git("push", "-q")
    hooked.commit({"src/b.py": BAD})
    refused(hooked, "push", "--force")
    hooked.stage({"src/b.py": GOOD})
    allowed(hooked, "commit", "--amend", "--no-edit")
    allowed(hooked, "push", "--force")
    hooked.stage({"src/b.py": BAD})
    hooked.git("commit", "--amend", "--no-edit", "--no-verify")
    refused(hooked, "push", "--force")


def test_a_branch_from_before_the_lessons_is_let_through_with_a_word(project):
    old = project.commit({"a.py": GOOD})
    init(project)
    project.commit()
    project.git("switch", "-qc", "old", old)
    project.stage({"a.py": BAD})
    assert "no .ai/ folder" in allowed(project, "commit", "-m", "old")


def test_a_weakening_is_approved_through_the_environment(hooked):
    hooked.stage({".ai/memories/team/no-pickle.md": None, "src/a.py": BAD})
    assert "commit with HIVELORE_SENSOR_WEAKENING_APPROVALS=no-pickle" in refused(hooked, "commit", "-m", "x")
    allowed(hooked, "commit", "-m", "x", HIVELORE_SENSOR_WEAKENING_APPROVALS="no-pickle")
    assert "push with HIVELORE" in refused(hooked, "push")
    allowed(hooked, "push", HIVELORE_SENSOR_WEAKENING_APPROVALS="no-pickle")


def test_a_short_path_finds_the_program_or_refuses_loudly(hooked, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("git", "cat"):
        os.symlink(shutil.which(name), tmp_path / "bin" / name)
    hooked.stage({"src/a.py": BAD})
    refused(hooked, "commit", "-m", "bad", PATH=str(tmp_path / "bin"))
    hooked.write({".git/hive-lsp.path": "/gone/hive-lsp\n"})
    passed, output = attempt(hooked, "commit", "-m", "bad", PATH=str(tmp_path / "bin"))
    assert not passed and "hive-lsp: NOT FOUND" in output and "--no-verify" in output


def test_a_command_sensor_judges_commit_all(hooked):
    hooked.lesson("no-pickle", kind="shell", command="! git grep -q pickle -- src", paths=["src"])
    hooked.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"})
    hooked.write({"src/a.py": BAD})
    refused(hooked, "commit", "-am", "bad")
    hooked.write({"src/a.py": GOOD * 2})
    allowed(hooked, "commit", "-am", "good")


def test_input_that_is_not_from_git_is_an_error(hooked):
    done = hooked.run("check", "--hook", "pre-push", input="origin main\n")
    assert done.returncode == 2 and "list of refs" in done.stderr


def test_a_refused_range_names_the_trailer_that_approves_it(project):
    project.lesson("no-eval", "eval")
    base = project.commit({".ai/hive-lsp.toml": '[gate]\nweakening = "block"\n'})
    project.commit({".ai/memories/team/no-eval.md": None, ".ai/hive-lsp.toml": ""})
    refused = project.run("check", "--base", base)
    trailers = refused.stdout.partition("end a commit's message with:\n")[2]
    assert refused.returncode == 1 and "Hivelore-Sensor-Change: no-eval" in trailers
    project.git("commit", "--amend", "-m", "Drop it", "-m", "\n".join(map(str.strip, trailers.splitlines())))
    assert project.run("check", "--base", base).returncode == 0
