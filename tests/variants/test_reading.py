"""A file as people save it gives the clean file's result, or a message that names the cause."""

import json
import os
import unicodedata
from pathlib import Path

import pytest

from hive_lsp.core.memory.config import read_config
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import decode
from support.agents import Agent
from support.saving import SAVED, WIDE, saved_as

PATH = ".ai/memories/team/no-eval.md"
MEMORY = """---
type: gotcha
status: validated
tags: [sécurité, web]
expires_when: 2099-03-09
anchor:
  paths: [src/café au lait, lib]
sensor:
  pattern: 'éval\\('
  severity: block
---
# Pas d'éval
"""


def read(data):
    memory, problems = read_memory(PATH, decode(data))
    meaning = memory and memory._replace(lines={}, body=memory.body.split(), expires_when=None)
    return meaning, " ".join(problem.message for problem in problems)


SENSORS = {
    "regex": "pattern: 'éval\\('",
    "ast": "kind: ast\n  pattern: éval($X)\n  exact: true\n  skip: [tests]\n  imports: [import ast]\n  fix: f($X)",
    "change": "kind: change\n  forbid: [edit]\n  unless: [café.md]\n  requires: [NEWS]\n  sibling: '{stem}.pyi'",
}


@pytest.mark.parametrize("kind", SENSORS)
@pytest.mark.parametrize("form", [*SAVED, *WIDE])
def test_a_memory(form, kind):
    text = MEMORY.replace(SENSORS["regex"], SENSORS[kind])
    memory, problems = read(saved_as(form, text))
    assert (memory, memory.sensor.kind, problems) == (read(text.encode())[0], kind, "")


@pytest.mark.parametrize(
    "date",
    [
        *("2099-3-9", "2099/03/09", "2099.03.09", "'2099-03-09 00:00'", "2099-03-09t00:00:00z", "2099/03/09 00:00"),
        *("9 March 2099", "March 9th, 2099", "9th of March 2099", "Mar. 9, 2099", "Mon, 09 Mar 2099 00:00:00 GMT"),
        *("2099-03-09 01:00:00 +0100", "2099年3月9日", "2099\u201303\u201309"),
    ],
)
def test_a_date(date):
    assert read(MEMORY.replace("2099-03-09", date).encode()) == read(MEMORY.encode())


@pytest.mark.parametrize(
    ("typed", "instead", "cause"),
    [
        ("2099-03-09", "09/03/2099", "YYYY-MM-DD"),
        ("2099-03-09", "9 mars 2099", "YYYY-MM-DD"),
        ("2099-03-09", "March 2099", "YYYY-MM-DD"),
        ("2099-03-09", "2099-03", "YYYY-MM-DD"),
        ("type:", "Type:", "did you mean `type`"),
        ("tags:", "TAGS:", "did you mean `tags`"),
        ("status:", "Status:", "did you mean `status`"),
        ("  severity", "\tseverity", "tab"),
        ("  severity", "\xa0\xa0severity", "no-break space"),
        ("severity: block", "severity:\xa0block", "no-break space"),
        ("'éval\\('", "\u2018éval\\(\u2019", "curly quotes"),
    ],
)
def test_a_slip_of_the_keyboard_is_named(typed, instead, cause):
    assert cause in read(MEMORY.replace(typed, instead).encode())[1]


def test_a_condition_in_words_is_no_date():
    assert not read(MEMORY.replace("2099-03-09", "when we leave Postgres 12, maybe in March 2099").encode())[1]


def test_a_list_without_brackets():
    assert read(MEMORY.replace("[", "").replace("]", "").encode()) == read(MEMORY.encode())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_a_pattern_in_another_encoding_is_named(encoding):
    assert "UTF-8" in read(MEMORY.encode(encoding))[1]


CONFIGS = {
    ".ai/hive-lsp.toml": '# réglé\nexclude = ["généré/**"]\n[gate]\nweakening = "Block"\n',
    ".ai/hivelore.config.json": '{\n"enforcement": {"sensorWeakeningGate": "block"}\n}\n',
}


@pytest.mark.parametrize("path", CONFIGS)
@pytest.mark.parametrize("form", [*SAVED, *WIDE])
def test_a_configuration(path, form):
    config, problems = read_config(path, decode(saved_as(form, CONFIGS[path])))
    assert not problems and config == read_config(path, CONFIGS[path])[0]
    assert config.settings["gate"] == {"weakening": "block"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("[gate]\n".encode("utf-16-le"), "UTF-8"),
        ('exclude = ["généré"]'.encode("cp1252"), "UTF-8"),
        (b'exclude = ["src\\gen"]', "single quotes"),
        (b'exclude = ["src\\tests"]', "single quotes"),
        (b"[gate]\nrun_commands = True\n", "lower case"),
        ("exclude\xa0= []".encode(), "no-break space"),
        (b"[Gate]\n", "`gate`"),
    ],
)
def test_a_slip_in_the_configuration_is_named(data, cause):
    [problem] = read_config(".ai/hive-lsp.toml", decode(data))[1]
    assert cause in problem.message


def test_source_files(project):
    text = "# café\nx = 'é'; eval(x)\n"
    project.lesson("by-regex", r"eval\(x\)\s*$", paths=["src/café au lait"])
    project.lesson("by-ast", "eval($X)", kind="ast", paths=[".\\src\\café au lait\\"])
    files = {f"src/café au lait/{form}.py": saved_as(form, text) for form in (*SAVED, *WIDE, "latin-1")}
    files[unicodedata.normalize("NFD", "src/café au lait/日本 語.PY")] = text.encode()
    project.stage(files)
    found = sorted((f["path"], f["memory"], f["line"], f["column"]) for f in project.check("--staged")["findings"])
    assert found == sorted(
        (path, lesson, 4 if "blank" in path else 2, 10) for path in files for lesson in ("by-ast", "by-regex")
    )


def test_saving_an_old_finding_in_another_way_introduces_nothing(project):
    text = "x = 'é'; eval(x)\ny = 1\n"
    project.lesson("no-eval", r"eval\(")
    forms = (*SAVED, *WIDE, "latin-1")
    project.commit({f"{form}.py": text for form in forms})
    project.write({f"{form}.py": saved_as(form, text) for form in forms})
    assert not project.check()["blocked"]


@pytest.mark.parametrize("form", ["windows", "utf-16"])
def test_context_files_specs_bodies_tasks_and_the_user_s_configuration(project, tmp_path, form):
    project.lesson("no-eval", r"eval\(", body="Never evaluate a parcel's note.")
    spec = {"retrieval": [{"task": "evaluate a note", "expect_ids": ["no-eval"]}]}
    files = {
        ".ai/project-context.md": "# Parcels\n\nLivré à l'heure.\n",
        ".ai/modules/café/context.md": "# Café\n\nMoulu ce matin.\n",
        ".ai/eval/spec.json": json.dumps(spec, indent=1),
        "body.md": "Première ligne.\nSeconde.\n",
    }
    project.write({path: saved_as(form, text) for path, text in files.items()})
    told = project.run("briefing", "--files", unicodedata.normalize("NFD", "café\\a.py")).stdout
    assert "Livré à l'heure." in told and "Moulu ce matin." in told and "\ufeff" not in told
    assert project.run("eval", "--fail-under", "100").returncode == 0
    saved = project.json("memory", "save", "--title", "Titre", "--body-file", "body.md")
    assert project.read(saved["path"]).endswith("---\n# Titre\n\nPremière ligne.\nSeconde.\n")

    (tmp_path / "mes notes").mkdir()
    (tmp_path / "mes notes/Zèbre.md").write_bytes(saved_as(form, "# Zèbre\n\nRayures.\n"))
    config = Path(os.environ["HOME"], "config/hive-lsp/config.toml")
    config.parent.mkdir(parents=True)
    config.write_bytes(saved_as(form, f"vaults = ['{tmp_path / 'mes notes'}']\n"))
    found = project.json("memory", "search", "rayures", env=os.environ | {"XDG_CONFIG_HOME": str(config.parents[1])})
    assert [memory["title"] for memory in found["memories"]] == ["Zèbre"]


@pytest.mark.parametrize("form", ["windows", "utf-16"])
def test_a_hook_s_payload(project, tmp_path, form):
    project.lesson("no-eval", r"eval\(", paths=["src/café"])
    project.commit({"src/café/a b.py": saved_as(form, "x = 1\ny = 2\n")})
    agent = Agent(project)
    edit = {"file_path": str(project.root / "src/café/a b.py"), "old_string": "1\ny = 2", "new_string": "1\neval(y)"}
    payload = json.dumps(agent.payload("before", "Edit", edit), indent=1, ensure_ascii=False)
    (tmp_path / "payload").write_bytes(saved_as(form, payload))
    with open(tmp_path / "payload", "rb") as stdin:
        answer = json.loads(project.run("hook", stdin=stdin).stdout)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
