import pytest

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.features.importers.formats.grep import sensor_from_grep
from support.project import Project, places

RULES = """\
- {id: no-todo, rule: No TODO in shipped code., tier: gate, check: "! grep -rn 'TODO' src", scope: ["src/**"],
   origin: review, on_fail: block}
- {id: tests-pass, rule: The tests pass., tier: Gate, check: make test, scope: ["**"], origin: team, on_fail: warn}
- {id: be-brief, rule: Keep handlers short., tier: prose, scope: [src/api], origin: team, on_fail: warn}
"""


def test_this_projects_part_of_a_memrepo(project, imported, tmp_path):
    memrepo = Project(tmp_path / "memrepo", git=False)
    memrepo.write(
        {
            "projects/project/rules.yaml": RULES.replace("\n", "\r\n").encode("utf-8-sig"),
            "projects/project/briefing.md": "---\nversion: 1\n---\n# The shop\n\nIt sells.\n",
            "projects/other/rules.yaml": "broken: [",
            "skills/user/releasing.md": "---\nstatus: quarantined\n---\nTag first.\n",
            "skills/project/other/theirs.md": "Not ours.\n",
        }
    )
    project.commit({"src/a.py": "a = 1\n"})
    result = imported("memrepo", str(memrepo.root))
    todo, tests, brief, briefing, skill = result["memories"]
    assert [todo["sensor"]["kind"], tests["sensor"]["kind"], brief["sensor"]] == ["regex", "shell", None]
    assert (briefing["title"], skill["type"], skill["status"]) == ("The shop", "skill", "proposed")
    assert "run_commands" in result["remarks"][0]["reason"]
    assert str(tmp_path) not in project.read(skill["path"])
    assert imported("memrepo", str(memrepo.root / "projects/project"))["memories"] == []

    project.write({"src/a.py": "a = 1  # TODO\n", "notes.txt": "TODO\n"})
    report = project.check()
    assert report["blocked"] and places(report) == [(todo["id"], "src/a.py", 1)]


def test_every_error_is_listed_at_once(project, refused):
    faulty = RULES.replace("tier: prose", "tier: prose, check: ls").replace("on_fail: block", "on_fail: stop")
    project.write({"rules.yaml": faulty.replace("check: make test, ", "").replace("id: be-brief", "id: no-todo")})
    message = refused("memrepo")
    for fault in ("4 errors", ":2: no-todo: `on_fail`", "a gate needs a `check`", "only a gate has", "used twice"):
        assert fault in message


@pytest.mark.parametrize(
    ("check", "found", "not_found"),
    [
        (r"! grep -r 'print(' src", "print(1)", "print 1"),
        (r"! grep -r 'a\|b+' src", "b+", "bb"),
        (r"! grep -rE 'x[[:digit:]]+$' src", "x12", "x12;"),
        (r"! grep -rF 'a.b' src", "a.b", "axb"),
        (r"! grep -riw -e todo -e fixme src 2>/dev/null", "# FIXME", "todos"),
    ],
)
def test_a_plain_grep_becomes_a_regex(check, found, not_found):
    sensor = sensor_from_grep(check, ["**"])
    assert find_hits(sensor, "src/a.txt", found) and not find_hits(sensor, "src/a.txt", not_found)


@pytest.mark.parametrize(
    "check", ["grep -q a b", "! grep -rv a src", "! grep -r a src | grep -v b", '! grep a "$FILE"', "! grep -r a ../x"]
)
def test_any_other_check_stays_a_command(check):
    assert sensor_from_grep(check, ["**"]) is None
