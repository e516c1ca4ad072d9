import os
import subprocess
import sys

import pytest

import hive_lsp
from support.project import SOURCE_ROOT, Project, memory, places

BAD = "y = eval(x)\n"


def test_a_finding_reads_like_a_compilers(guarded):
    guarded.write({"src/b.py": "名 = eval(x)\n"})
    done = guarded.run("check", cwd="src")
    assert done.returncode == 1
    assert done.stdout.startswith(
        "error[no-eval]: Lesson no-eval\n"
        " --> src/b.py:1:5\n"
        "  |\n"
        "1 | 名 = eval(x)\n"
        "  |      ^^^^^\n"
        "  |\n"
        "  = why: It runs input.\n"
        "  = instead: `parse(x)`\n"
        "  = lesson: .ai/memories/team/no-eval.md\n"
        "\n"
        "Refused: 1 file checked, 1 error.\n"
    )
    assert guarded.run("check", "--exit-zero").returncode == 0


def test_a_pass_is_one_line(guarded):
    guarded.commit({"src/a.py": BAD})
    guarded.write({"src/a.py": BAD + "z = 2\n"})
    done = guarded.run("check")
    assert (done.returncode, done.stdout) == (0, "Passed: 1 file checked, 1 existing finding.\n")


def test_paths_limit_the_report_and_a_named_file_is_checked_even_if_unchanged(guarded):
    guarded.commit({"src/old.py": BAD})
    guarded.write({"src/one/b.py": BAD, "src/two/b.py": BAD})
    assert places(guarded.check("one", cwd="src")) == [("no-eval", "src/one/b.py", 1)]
    assert places(guarded.check("src/old.py"), "existing") == [("no-eval", "src/old.py", 1)]
    assert len(places(guarded.check("--all", "src/one", "src/old.py"))) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--base", "nope"], "names no commit"),
        (["missing.py"], "does not exist"),
        (["--root", "missing"], "No such file"),
        (["--staged", "--all"], "not allowed with"),
    ],
)
def test_what_cannot_be_done_exits_2(guarded, arguments, cause):
    done = guarded.run("check", "--json", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_without_a_memories_folder_it_exits_2(project):
    done = project.run("check")
    assert done.returncode == 2 and "hive-lsp init" in done.stderr


def test_it_works_without_git(tmp_path):
    plain = Project(tmp_path / "plain", git=False)
    plain.lesson("no-eval", "eval")
    plain.write({"src/a.py": BAD, "node_modules/x/a.js": BAD})
    assert places(plain.check(cwd="src")) == [("no-eval", "src/a.py", 1)]
    assert places(plain.check("plain", cwd="..")) == [("no-eval", "src/a.py", 1)]
    assert plain.run("check", "--staged").returncode == 2


def test_a_file_answers_to_every_ai_folder_above_it(guarded):
    guarded.lesson("no-y", "y =", folder="src/app/", paths=["lib"])
    guarded.stage({"src/app/lib/a.py": BAD, "lib/a.py": BAD})
    assert places(guarded.check("--staged")) == [("no-y", "src/app/lib/a.py", 1), ("no-eval", "src/app/lib/a.py", 1)]


def test_an_ignored_personal_memory_is_enforced(guarded):
    guarded.commit({".gitignore": ".ai/memories/personal/\n"})
    guarded.write({".ai/memories/personal/mine.md": "\ufeff" + memory(sensor={"pattern": "z =", "severity": "block"})})
    guarded.stage({"z.py": "z = 1\n"})
    assert places(guarded.check("--staged")) == places(guarded.check()) == [("mine", "z.py", 1)]


def test_binaries_links_and_bridge_files_are_not_scanned(project):
    project.lesson("no-eval", "eval")
    (project.root / "link").symlink_to("eval")
    project.stage({"a.bin": b"\0eval", "AGENTS.md": BAD, ".ai/project-context.md": BAD, ".ai/memories/README.md": BAD})
    for mode in ("--staged", "--all"):
        report = project.check(mode, "--strict")
        assert report["findings"] == report["problems"] == []


def test_problems_are_printed_and_refuse_only_when_strict_or_left_by_the_change(guarded):
    guarded.lesson("bad-pattern", "a(")
    guarded.lesson("twin", "zzz", front={"id": "no-eval"})
    guarded.stage({".ai/memories/team/broken.md": "no front matter"})
    assert [problem["refuses"] for problem in guarded.check("--staged")["problems"]] == [True, True, False]
    guarded.commit()
    done = guarded.run("check")
    assert done.returncode == 0 and done.stdout.endswith("Passed with problems: 0 files checked, 3 problems.\n")
    assert "bad-pattern.md:5: `pattern` is not a valid" in done.stdout and "duplicate id" in done.stdout
    assert guarded.check("--strict")["blocked"]


@pytest.mark.parametrize(
    ("sensor", "text", "cause"),
    [
        ({"pattern": "(a+)+$"}, "a" * 60 + "!", "timed out"),
        (
            {
                "kind": "ast",
                "rule": {"kind": "call", "matches": "u"},
                "utils": {"u": {"has": {"inside": {"matches": "u"}}}},
            },
            "f(1)",
            "crashed",
        ),
    ],
)
def test_a_sensor_that_hangs_or_crashes_is_named_and_the_others_report(guarded, sensor, text, cause):
    guarded.lesson("faulty", **sensor)
    guarded.lesson("no-f", "exec($A)", kind="ast")
    guarded.write({"src/a.py": f"{BAD}exec(x)\n{text}\n"})
    report = guarded.check()
    assert places(report) == [("no-eval", "src/a.py", 1), ("no-f", "src/a.py", 2)]
    [problem] = report["problems"]
    assert problem["memory"] == "faulty" and cause in problem["message"]


def test_a_damaged_cache_and_no_cache_give_the_same_report(guarded):
    guarded.write({"src/a.py": BAD})
    state = guarded.root / ".git/hive-lsp"
    fresh = guarded.check("--all", "--no-cache")
    assert not state.exists()
    assert guarded.check("--all") == guarded.check("--all") == fresh
    for cache in state.iterdir():
        cache.write_bytes(cache.read_bytes().replace(b"block", b"warn").replace(b"[[[1,", b"[[[2,"))
    assert guarded.check("--all") == fresh


def test_no_program_of_the_repositorys_choosing_runs(guarded):
    trap = f"touch {guarded.root}/ran; cat"
    guarded.commit({".gitattributes": "* filter=trap\n", "regress.py": "open('ran', 'w')"})
    guarded.git("config", "filter.trap.clean", trap)
    guarded.git("config", "filter.trap.required", "true")
    guarded.git("config", "core.fsmonitor", trap)
    os.utime(guarded.root / ".git/index", (1, 1))
    guarded.write({"src/b.py": BAD})
    assert guarded.check()["blocked"] and not (guarded.root / "ran").exists()


def test_command_sensors_are_counted_as_skipped(guarded):
    guarded.lesson("tested", kind="test", command="false", paths=["src"])
    guarded.commit()
    guarded.write({"src/a.py": "x = 2\n"})
    assert guarded.run("check").stdout.startswith("Passed: 1 file checked, 1 command sensor skipped")


def test_check_with_warm_caches_imports_no_parser_and_no_protocol(guarded):
    lesson = "---\nsensor: {pattern: 'x = 1|eval', severity: block}\n---\n# No\n\n**Instead:**\n\n```py\ny = 2\n```\n"
    guarded.write({".ai/memories/team/fenced.md": lesson})
    guarded.write({"src/a.py": BAD + "x = 1\n"})
    guarded.git("add", "-A")
    guarded.run("check", "--staged")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hive_lsp", "check", "--staged"],
        cwd=guarded.root,
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 1 and "hive_lsp" in imported and "instead: y = 2" in done.stdout
    assert not imported & {"markdown_it", "pygls", "lsprotocol", "mcp", "rich", "tree_sitter", "ast_grep_py"}


def test_the_python_interface(guarded):
    guarded.write({"src/a.py": BAD})
    report = hive_lsp.check(guarded.root)
    assert isinstance(report, hive_lsp.Report) and report.blocked
    assert [(finding.memory, finding.path, finding.line) for finding in report.findings] == [("no-eval", "src/a.py", 1)]
    [loaded], problems = hive_lsp.load_memories(guarded.root)
    assert isinstance(loaded, hive_lsp.Memory) and loaded.title == "Lesson no-eval" and not problems


def test_the_example_shows_each_planted_mistake():
    report = Project(SOURCE_ROOT, git=False).check("--all", "--no-cache", "memories-example")
    assert report["problems"] == report["notices"] == []
    assert [(f["path"].rpartition("/")[2], f["severity"], f["state"]) for f in report["findings"]] == [
        ("client.py", "block", "introduced"),
        ("manifests.py", "block", "waived"),
        ("pricing.py", "review", "introduced"),
        ("tracking.py", "warn", "introduced"),
        ("tracking.py", "warn", "introduced"),
        ("tracking.ts", "block", "introduced"),
    ]


def test_a_nul_in_a_string_does_not_hide_a_source_file(guarded):
    guarded.write({"src/a.js": 'const separator = "\0";\neval(x);\n', "src/clip.ts": b"G\0\xff\xfe eval(x)"})
    assert places(guarded.check()) == [("no-eval", "src/a.js", 2)]
