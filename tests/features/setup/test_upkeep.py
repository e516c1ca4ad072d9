"""`doctor`, `stats` and `completion`."""

import subprocess

from support.gate import BAD, GOOD, allowed, refused
from support.project import memory


def items(project, *arguments):
    return project.json("doctor", *arguments)["items"]


def test_a_healthy_repository(hooked):
    done = hooked.run("doctor", cwd="src")
    assert done.returncode == 0 and "Nothing is broken" in done.stdout and items(hooked) == []


def test_doctor_names_each_fault_and_fixes_the_safe_ones(taught):
    anchored = {name: memory(anchor={"paths": [f"src/{name}.py"]}) for name in ("moved", "gone")}
    taught.lesson("blind", "x", paths=["scr"])
    taught.lesson("wrong-language", "f($A)", kind="ast", paths=["notes"])
    taught.commit(
        {f".ai/memories/team/{name}.md": text for name, text in anchored.items()} | {"src/moved.py": "m = 1\n"}
    )
    taught.git("mv", "src/moved.py", "src/here.py")
    taught.commit({"billing/b.py": GOOD, "tests/test_a.py": "", "notes/a.txt": "", ".ai/hive-lsp.toml": "exlude = []"})
    taught.write({".ai/memories/team/broken.md": "---\ntags: [\n---\n"})
    found = items(taught)
    assert [(item["check"], item["command"]) for item in found] == [
        ("hooks", "hive-lsp init"),
        ("configuration", "hive-lsp init"),
        ("memories", "$EDITOR .ai/memories/team/broken.md"),
        ("configuration", "$EDITOR .ai/hive-lsp.toml"),
        ("anchors", "hive-lsp memory update gone --paths PATH"),
        ("anchors", "hive-lsp memory verify moved --update"),
        ("sensors", "$EDITOR .ai/memories/team/blind.md"),
        ("sensors", "$EDITOR .ai/memories/team/wrong-language.md"),
        ("coverage", "hive-lsp memory save --type architecture --paths billing --title TITLE --body TEXT"),
    ]
    assert taught.run("doctor").returncode == 1
    assert [item["check"] for item in items(taught, "--fix") if item["fixed"]] == ["hooks", "configuration", "anchors"]
    assert items(taught) == [item for item in found if not item["fixable"]]
    taught.stage({"src/a.py": BAD, ".ai/memories/team/broken.md": None})
    refused(taught, "commit", "-m", "the hooks work now")


def test_doctor_sees_hooks_that_have_stopped_working(hooked):
    for damage in (
        lambda: (hooked.root / ".git/hooks/pre-push").chmod(0o644),
        lambda: hooked.write({".git/hive-lsp.path": "/gone/hive-lsp\n"}),
        lambda: hooked.git("config", "core.hooksPath", ".githooks"),
    ):
        damage()
        assert [(item["check"], item["fixed"]) for item in items(hooked, "--fix")] == [("hooks", True)]


def test_stats_count_real_refusals_only(hooked):
    hooked.lesson("quiet", "never-written")
    hooked.lesson("todo", "TODO", severity="warn")
    hooked.stage({"src/b.py": BAD * 2})
    for arguments in (["--staged"], ["--hook", "pre-commit"]):
        assert hooked.run("check", *arguments).returncode == 1
    refused(hooked, "commit", "-m", "bad")
    hooked.commit()
    refused(hooked, "push")
    hooked.stage({"src/b.py": "x = pickle.loads(data)  # hive-ignore[no-pickle]: ours\n# TODO\n"})
    allowed(hooked, "commit", "-m", "waived")
    keys = ("id", "refusals", "warnings", "waivers", "never_fired")
    assert [tuple(one[key] for key in keys) for one in hooked.json("stats")["memories"]] == [
        ("no-pickle", 2, 0, 1, False),
        ("todo", 0, 1, 0, False),
        ("quiet", 0, 0, 0, True),
    ]
    assert "1 sensor never fired in this clone:\n  quiet" in hooked.run("stats").stdout


def test_damaged_counts_change_no_verdict(hooked):
    hooked.write({".git/hive-lsp/catches-v1.sqlite": "not a database" * 100})
    hooked.stage({"src/a.py": BAD})
    refused(hooked, "commit", "-m", "bad")
    assert hooked.run("stats").returncode == 0


def test_bash_completes_commands_options_and_values(project):
    project.write({"completion.sh": project.run("completion", "bash").stdout})
    for words, expected in (("doc", "doctor"), ("check --sta", "--staged"), ("check --format sa", "sarif")):
        typed = f"COMP_WORDS=(hive-lsp {words}); COMP_CWORD={len(words.split())}"
        command = f'. ./completion.sh; {typed}; _shtab_hive_lsp; echo "${{COMPREPLY[@]}}"'
        assert subprocess.check_output(["bash", "-c", command], cwd=project.root, text=True).strip() == expected
