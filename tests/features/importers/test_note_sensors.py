"""A rule in a note that names code becomes a sensor, and what is no lesson is not proposed."""

import pytest

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.engine.scope import scope_of
from hive_lsp.features.importers.formats import notes
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import InputFile
from support.project import places

PYTHON = {
    "shop/__init__.py": "",
    "shop/api/orders.py": "import requests\n",
    "shop/billing/pay.py": "def legacy_charge():\n    pass\n",
    "shop/safe.py": "def safe_charge():\n    pass\n",
    "gen/client.py": "",
}
GO = {"go.mod": "module example.test/shop\n", "api/a.go": "package api\n", "internal/db/db.go": "package db\n"}
WEB = {"src/ui/a.ts": "", "src/db/b.ts": ""}
RUST = {"src/lib.rs": ""}


def harvest(text, files=PYTHON, name="AGENTS.md"):
    codebase = Codebase(files, lambda paths: {path: files[path] for path in paths if path in files})
    return notes.read_notes([InputFile(name, text)], codebase)


def fires(sensor, path, code):
    return scope_of("", sensor.paths, sensor.exclude).covers(path) and bool(find_hits(sensor, path, f"{code}\n"))


def in_go(code):
    return f"package a\nfunc f() {{ _ = {code} }}"


@pytest.mark.parametrize(
    ("rule", "files", "path", "bad", "good"),
    [
        ("Do not use `fmt.Errorf`; use `errors.New`.", GO, "a.go", in_go('fmt.Errorf("x")'), "// fmt.Errorf(x)"),
        (
            "Use `errors.New` instead of `fmt.Errorf()`.",
            {**GO, **PYTHON, "b.go": "errors.New"},
            "a.go",
            in_go("fmt.Errorf(x)"),
            in_go("errors.New(x)"),
        ),
        (
            "**Never** call `time.sleep()` or `os.system()`.",
            PYTHON,
            "a.py",
            "from os import system\nsystem(x)",
            "sleep(1)",
        ),
        ("Use `logger.info` instead of `print`.", PYTHON, "a.py", "print(1)", "a.print('print')  # print"),
        ("Prefer `pathlib` over `os.path`.", PYTHON, "a.py", "os.path.join(a)", "os.environ"),
        ("Use `httpx`, not `requests`.", PYTHON, "a.py", "from requests import get", "requests = 1"),
        ("Instead of `yaml.load()`, use `yaml.safe_load()`.", PYTHON, "a.py", "yaml.load(a)", "yaml.safe_load(a)"),
        ("Replace `datetime.utcnow()` with `now()`.", PYTHON, "a.py", "datetime.utcnow()", "now()"),
        ("`shell=True` is forbidden.", PYTHON, "a.py", "run(a, shell = True)", "run(a, shell=False)"),
        ("No `console.*` — use the logger.", WEB, "a.tsx", "console.warn(1)", "logger.warn(1)"),
        ("Never use a bare `except`.", PYTHON, "a.py", "try: a\nexcept: b", "try: a\nexcept OSError: b"),
        (
            "Use `<Link>`, never `<a>`.",
            {**WEB, "a.vue": ""},
            "a.vue",
            "<template><a b /></template>",
            "<template><ab />",
        ),
        (
            "Use `path/filepath`, not `path`.",
            {**GO, "b.go": 'package b\nimport "path"\n'},
            "a.go",
            'package a\nimport "path"',
            'package a\nimport (\n\t"os"\n\tfp "path/filepath"\n)',
        ),
        (
            "Use `lodash/get` instead of `lodash`.",
            {**WEB, "a.ts": "import _ from 'lodash'"},
            "a.ts",
            "import { get } from 'lodash'",
            "import get from 'lodash/get'",
        ),
        ("Avoid `any`.", WEB, "a.ts", "let a: any", "let many = 'any'"),
        ("Never use `@ts-ignore`.", WEB, "a.ts", "// @ts-ignore", "// @ts-expect-error"),
        ("Use `date-fns` rather than `moment`.", WEB, "a.ts", "import m from 'moment'", "const a = 'a moment'"),
        (
            "Never import `expect` from vitest.",
            WEB,
            "a.ts",
            "import { expect, it } from 'vitest'",
            "import { it } from 'vitest'",
        ),
        ("Don't use `.unwrap()` in production code.", RUST, "src/a.rs", "fn f() { a.b().unwrap(); }", "fn f() { a?; }"),
        ("Avoid `println!`.", RUST, "src/a.rs", 'fn f() { println!("a"); }', 'fn f() { info!("a"); }'),
        (
            "`shop/api/` must not import `shop.billing`.",
            PYTHON,
            "shop/api/a.py",
            "from shop.billing import pay",
            "import shop.safe",
        ),
        (
            "Code in `api/` must never import from `billing/`.",
            PYTHON,
            "shop/api/a.py",
            "from ..billing import pay",
            "import billing_x",
        ),
        (
            "`api/` must not import `internal/db`.",
            GO,
            "api/a.go",
            'package a\nimport "example.test/shop/internal/db"',
            'package a\nimport "db"',
        ),
        (
            "Never import `src/db` from `src/ui/`.",
            WEB,
            "src/ui/a.ts",
            "import { b } from '../db/b'",
            "import a from './db'",
        ),
        ("Never:\n\n- Use `eval()`", PYTHON, "a.py", "eval(a)", "evaluate(a)"),
        ("| Don't | Do |\n|--|--|\n| `exit()` | `sys.exit()` |", PYTHON, "a.py", "exit(1)", "sys.exit(1)"),
    ],
)
def test_a_rule_that_names_code_finds_it(rule, files, path, bad, good):
    [draft] = harvest(rule, files).drafts
    assert fires(draft.memory.sensor, path, bad) and not fires(draft.memory.sensor, path, good)


@pytest.mark.parametrize(
    ("rule", "inside", "outside"),
    [
        ("Do not use `eval()` in `shop/api/`.", "shop/api/a.py", "shop/a.py"),
        ("In `shop/api/`, never call `eval()`.", "shop/api/a.py", "shop/a.py"),
        ("Never call `eval()`, except in `shop/safe.py`.", "shop/a.py", "shop/safe.py"),
        ("Never call `eval()` outside tests.", "shop/a.py", "tests/a.py"),
        ("Never call `eval()` in tests.", "shop/test_a.py", "shop/a.py"),
    ],
)
def test_it_holds_where_the_rule_says(rule, inside, outside):
    [draft] = harvest(rule).drafts
    assert fires(draft.memory.sensor, inside, "eval(a)") and not fires(draft.memory.sensor, outside, "eval(a)")


@pytest.mark.parametrize(
    "rule",
    [
        "Never call `requests.get()` without a timeout.",
        "When the file is large, use `stream()` instead of `read()`.",
        "Use `pnpm` instead of `npm`.",
        "Never use `git push --force`.",
        "Never use `config.yaml`.",
        "Do not use `eval()` in `nowhere/`.",
        "No global `fetch` — use undici's `fetch`.",
        "The tests use `request()` rather than `fetch()`.",
        "It is for projects that do not use `vite`.",
        "Should we use `a.b()` instead of `c.d()`?",
        "Never edit `dist/`.",
        "Don't use the `Impl` suffix.",
        "No `init_options` are sent.",
        "No `statSync` or regex on a hook path, unless it is bounded.",
    ],
)
def test_no_sensor_where_a_pattern_would_misread_the_rule(rule):
    assert [draft.memory.sensor for draft in harvest(rule).drafts] in ([], [None])


@pytest.mark.parametrize(
    "rule",
    [
        "Use `safe_charge` instead of `legacy_charge`.",
        "Never call `legacy_charge` on a refund. Use `safe_charge` from there on.",
    ],
)
def test_a_prohibition_is_anchored_to_what_it_forbids(rule):
    [draft] = harvest(rule).drafts
    assert draft.memory.anchor[:2] == (("shop/billing/pay.py",), ("legacy_charge",))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("- Should this be behind a flag?", "a question"),
        ("- [ ] Tests must pass", "a checklist"),
        ("## Release checklist\n\n- The version must be bumped", "a checklist"),
        ("1. Add the field to `Order`, then use `migrate()` when done", "a procedure"),
        ("- Always run `make test` first", "a procedure"),
        ("- Never open a PR unless asked", "about how to work, not about the code"),
        ("# Reviewing\n\n## Style\n\n- Avoid long nitpicks", "about how to work, not about the code"),
        ("- You must read CONTRIBUTING.md", "about how to work, not about the code"),
        ("- Keep functions small and readable", "too general"),
        (f"The pool {'grows and shrinks, ' * 16}at will. Callers must hold a lease.", "describes how the code works"),
        ("- It must stay in sync", "it does not stand on its own"),
        ("- Example: never log `token`", "an example or an answer"),
        ("## Conventions\n\n- The licence is MIT and Apache", "gives no instruction"),
    ],
)
def test_what_is_no_lesson(text, reason):
    found = harvest(text)
    assert (found.drafts, [note.reason for note in found.skipped]) == ([], [reason])


@pytest.mark.parametrize(
    "front",
    [
        "description: Rules: for Python\nglobs: *.py,gen/**",
        'description: `a` or b\nglobs: ["*.py", "gen/**"]\nalwaysApply: false',
        "description: a: b\nglobs:\n  - *.py\n  - gen/**",
        "globs: [*.py, gen/**]",
    ],
)
def test_front_matter_that_is_not_yaml(front):
    [draft] = harvest(f"---\n{front}\n---\nNever store money as floats.\n", name=".cursor/rules/a.mdc").drafts
    assert draft.memory.anchor.paths == ("**/*.py", "gen/**")


def test_guessed_sensors_warn_and_show_their_counts(project, imported):
    rules = "- Do not use `os.system`.\n- Never edit `gen/` by hand.\n- No `len()` in the hot loop.\n"
    project.commit({"AGENTS.md": rules, "gen/a.py": "a = 1\n", "a.py": "os.system(a)\nos.system(b)\n" + "len(a)\n" * 6})
    assert "(proposed, warn sensor, 2 matches)" in project.run("import", "notes", "--dry-run").stdout
    result = imported("notes")
    system, generated, narrow = result["memories"]
    assert (system["matches"], generated["sensor"], narrow["sensor"]) == (
        2,
        {"kind": "change", "severity": "warn"},
        None,
    )
    assert "matches 6 times" in result["remarks"][0]["reason"]
    project.write({"b.py": "os.system(c)\n", "gen/a.py": "a = 2\n"})
    report = project.check()
    assert places(report) == [(system["id"], "b.py", 1), (generated["id"], "gen/a.py", 1)] and not report["blocked"]
