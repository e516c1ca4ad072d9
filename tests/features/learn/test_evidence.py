"""Unprompted, the learner tells a rule from a one-off. In each text, «old→new» is the edit."""

import re

import pytest

from hive_lsp.features.learn.derive.model import ChangedFile
from support.learning import lessons_of, search

BUSY = "".join(f"«→step_{n} = {n}\n»" for n in range(20))
MORE = "«→a = 1\nb = 2\nc = 3\n»"
TOTALS = "def old_total(rows):\n    return sum(rows)\n"
USE = "from totals import old_total, new_total\n«old_total→new_total»(rows)\n"
RENAMED = {"totals.py": TOTALS.replace("old_total", "«old_total→new_total»")}
RESULT = "class Result:\n    def __init__(self):\n        self.task_id = self.id = 1\n"


def learn(files, **options):
    sides = {
        path: [re.sub(r"(?s)«(.*?)→(.*?)»", side, text) for side in (r"\1", r"\2")] for path, text in files.items()
    }
    changed = [ChangedFile(path, old, new) for path, (old, new) in sides.items() if old != new]
    return lessons_of(changed, {path: new for path, (_, new) in sides.items()}, **options)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"a.py": "import yaml\nyaml.«load→safe_load»(text)\n"}, id="a library's function"),
        pytest.param({"a.py": "import requests\nrequests.get(u«→, timeout=5»)\n"}, id="a library's option"),
        pytest.param({"a.py": "import requests\nrequests.put(u, json=a, auth=b«→, timeout=5»)\n"}, id="a third option"),
        pytest.param({"a.py": "import rows\nrows.«fetch→safe_fetch»(text)\n"}, id="an heir that the pack lacks"),
        pytest.param({"a.py": "def f(log):\n    log.«warn→warning»(text)\n"}, id="a method that nothing here defines"),
        pytest.param({"a.py": "try:\n    f()\nexcept«→ Exception»:\n    g()\n"}, id="a stock lesson"),
        pytest.param({"totals.py": TOTALS} | dict.fromkeys(("a.py", "b.py", "c.py"), USE), id="repeated"),
        pytest.param({"totals.py": f"@deprecated\n{TOTALS}", "a.py": USE, "b.py": "old_total(x)\n"}, id="deprecated"),
        pytest.param(RENAMED | {"a.py": USE, "b.py": "old_total(x)\n"}, id="gone"),
        pytest.param(RENAMED | dict.fromkeys(("a.py", "b.py", "c.py"), USE), id="a habit that was renamed"),
        pytest.param(
            {f"{name}.js": "TestBed.«get→inject»(A);\n" + "TestBed.get(B);\n" * 8 for name in "abc"},
            id="the start of a migration",
        ),
        pytest.param({"a.py": "def f(d):\n    d.«iteritems→items»()\n"}, id="an heir without the prefix"),
        pytest.param({"a.py": "def f(c):\n    c.«notifyAll→notify_all»()\n"}, id="an heir in another case"),
        pytest.param(
            {"a.py": "import «cgi→html»\n«cgi→html».escape(a)\n", "b.py": "import cgi\n" * 9}, id="a new home"
        ),
        pytest.param(
            {f"{name}.py": f"def f(req):\n    {name}(req.«body→safe_body».read())\n" for name in "abc"},
            id="an attribute in three files",
        ),
        pytest.param(
            {f"{name}.js": f"{name}Now({{ «ownerName→owner»: 1 }});\n" for name in "abc"},
            id="an option of three functions",
        ),
    ],
)
def test_evidence_gives_a_lesson(files):
    assert len(learn(files)) == 1


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "import hashlib as h\nh.«md5→sha256»(a)"),
        ("a.py", "import time\nstart = time.«time→monotonic»()"),
        ("a.py", "import subprocess\nsubprocess.run(a«, shell=True→»)"),
        ("a.py", "import pool\npool.open_all(a«→, timeout=5»)"),
        ("a.py", "def f(d):\n    return «d.has_key(k)→k in d»"),
        ("a.py", 'a = state «is→==» "done"'),
        ("a.py", "def f(t):\n    «t.setDaemon(True)→t.daemon = True»"),
        ("a.py", "import yaml\nyaml.load(a«→, Loader=yaml.SafeLoader»)"),
        ("a.tsx", 'const a = <button «→type="button" »onClick={go}>Go</button>;'),
        ("a.js", "const a = parseInt(b«→, 10»);"),
        ("a.js", "const a = «→Number.»isNaN(b);"),
        ("a.ts", "function f(el, s) {\n  el.«innerHTML→textContent» = s;\n}"),
        ("a.go", 'package a\nimport "reflect"\nvar a = reflect.«PtrTo→PointerTo»(b)'),
        ("a.go", 'package a\nimport "strings"\nvar a = strings.«Replace(b, c, d, -1)→ReplaceAll(b, c, d)»'),
        ("a.go", 'package a\nvar a = «fmt.Sprintf("%s:%d", h, p)→net.JoinHostPort(h, strconv.Itoa(p))»'),
        ("a.py", "import six\ndef f(d):\n    return «d.iteritems()→six.iteritems(d)»"),
        ("a.c", "void f(char *a, char *b) {\n  «strcpy(a, b)→strlcpy(a, b, 8)»;\n}"),
    ],
)
def test_a_known_mistake_gives_a_lesson_even_among_other_work(path, code):
    files = {path: f"{code}\n", "other.py": MORE}
    assert (len(learn(files)), len(learn(files | {"other.py": BUSY}, is_migration=True))) == (1, 1)


@pytest.mark.parametrize(
    ("code", "others", "lessons"),
    [
        pytest.param("d.«iteritems→items»()", "", 0, id="in passing"),
        pytest.param("d.«iteritems→items»()\ne.«iteritems→items»()", "", 1, id="twice"),
        pytest.param("d.«iteritems→items»()\ne.«iteritems→items»()", "d.iteritems()\n" * 21, 0, id="most are left"),
        pytest.param("import hashlib\nhashlib.«md5→sha256»(a)", "", 1, id="unsafe"),
        pytest.param('a = state «is→==» "done"', "", 1, id="a bug wherever it stands"),
    ],
)
def test_a_large_bug_fix_teaches_a_known_mistake_that_it_is_about_or_that_does_harm(code, others, lessons):
    assert len(learn({"a.py": f"{code}\n", "b.py": others, "other.py": BUSY})) == lessons


@pytest.mark.parametrize(
    ("files", "in_a_bug_fix"),
    [
        pytest.param({"a.ts": 'import glob from "«fdir→globby»";\n'}, 0, id="a package that went"),
        pytest.param({"a.ts": 'import { and } from "@use/«core→math»";\n'}, 0, id="a name that left its package"),
        pytest.param({"a.go": 'package a\nimport "x.org/b/stun/«v2→v3»"\n'}, 0, id="a new version"),
        pytest.param(
            {"a.ts": 'import glob from "«fdir→globby»";\n', "b.ts": 'import "fdir";\n'}, 0, id="one still imported"
        ),
        pytest.param({"a.py": "from «typing→typing_extensions» import Literal\n"}, 1, id="a standard module"),
        pytest.param(
            {"a.ts": 'import { join } from "«path→upath»";\n'}
            | {f"{n}.ts": 'import { join } from "path";\n' for n in "bc"},
            0,
            id="one that most files keep",
        ),
        pytest.param({"a.go": 'package a\nimport "«→x.org/b/»compress/gzip"\n'}, 1, id="a standard package"),
        pytest.param({"a.go": 'package a\nimport "«github.com/pkg/→»errors"\n'}, 1, id="one that was given up"),
        pytest.param(
            {f"{name}.ts": 'import glob from "«fdir→globby»";\n' for name in "abc"}, 1, id="the whole of a change"
        ),
    ],
)
def test_a_bug_fix_bans_only_an_import_that_would_still_work(files, in_a_bug_fix):
    assert (len(learn(files, is_migration=True)), len(learn(files))) == (1, in_a_bug_fix)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("import time\nstart = time.«time→ctime»()", id="another cure"),
        pytest.param("def f(self):\n    return «datetime.utcnow()→self.start»", id="a value of this place"),
        pytest.param("def f(d, rows):\n    return «d.iteritems()→rows»", id="a rewrite"),
        pytest.param("def f(d):\n    return tuple(«d.iteritems()→d»)", id="it only went"),
        pytest.param("import datetime as d\na = d.datetime«.utcfromtimestamp(0)→(1970, 1, 1)»", id="its one value"),
        pytest.param("def f(d):\n    return «d.iteritems()→sorted(d.items())»", id="more than its heir"),
        pytest.param("def f(eval):\n    return «eval→judge»(a)", id="a local of that name"),
        pytest.param('def f(p):\n    return open(p«→, "rb"»).read()', id="a stock lesson whose cure is another"),
        pytest.param("name = raw_input()«→.strip()»", id="it is still there"),
        pytest.param("def send_all(a, timeout=1): ...\nsend_all(a«→, timeout=5»)", id="an option of the project's own"),
    ],
)
def test_an_edit_that_only_touches_a_known_name_gives_no_lesson(code):
    assert learn({"a.py": f"{code}\n"}) == []


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"totals.py": TOTALS, "a.py": USE}, id="the project's own function"),
        pytest.param({"totals.py": TOTALS, "a.py": USE, "b.py": USE}, id="a small refactoring that is finished"),
        pytest.param({"a.py": "def f(result):\n    return result.«task_id→id»\n"}, id="an attribute"),
        pytest.param({"a.py": "def f(arg):\n    arg.«split('=', 1)→partition('=')»\n"}, id="an everyday method"),
        pytest.param({"a.py": "import os\ndef f(p):\n    os.listdir(«p→str(p)»)\n"}, id="a converted value"),
        pytest.param({"a.py": "import requests\nrequests.get(u, timeout=«5→9»)\n"}, id="another number"),
        pytest.param({"a.py": "def f(a):\n    a«→.strip()».partition('=')\n"}, id="one more step"),
        pytest.param({"a.js": "«var→let» a = 1;\n", "b.py": MORE * 2}, id="a matter of style, in passing"),
        pytest.param({"a.py": "def f(a):\n    return a.name «!= ''→is not None»\n"}, id="another operand"),
        pytest.param({"a.py": "import errno\ncode = errno.«EPERM→EACCES»\n"}, id="another constant of one module"),
        pytest.param({"a.tsx": 'const a = <path «id="Shape" →»d={d} />;\n'}, id="a text that went"),
        pytest.param({"a.py": f"import os\nos.«getcwd→getlogin»()\n{MORE}"}, id="a function with another purpose"),
        pytest.param({"a.py": f"import ast\nast.«FunctionDef→AsyncFunctionDef»(a)\n{MORE}"}, id="a variant"),
        pytest.param({"a.py": "import threading\na = threading.«Lock→RLock»()\n"}, id="one more letter"),
        pytest.param({"a.py": "import math\nmath.«floor→ceil»(a)\n"}, id="a sibling, and nothing else"),
        pytest.param({"a.py": "import pool\npool.open_all(«→lazy=True»)\n"}, id="an option of the only call"),
        pytest.param(
            {"a.py": "import pool\npool.open_all(«→lazy=True»)\n", "b.py": "import pool\npool.open_all()\n"},
            id="an option in one file",
        ),
        pytest.param({"a.py": "import os\nos.«mkdir→mkdir_all»(a)\n"}, id="a longer name"),
        pytest.param({"a.js": "const a = b «!==→!=» null;\n"}, id="a looser comparison"),
        pytest.param({"a.go": 'package a\nimport "sync"\nvar a = sync.«Mutex→RWMutex»{}\n'}, id="another type"),
        pytest.param(
            {"a.go": 'package a\nimport "context"\nfunc f(db *DB) {\n\tdb.«Exec(→ExecContext(context.TODO(), »q)\n}\n'},
            id="a context that ends nothing",
        ),
        pytest.param({"a.py": "def f(row):\n    row.«_reload→reload»()\n"}, id="the only call of a method"),
        pytest.param({"a.py": "import os\n«→os.»getcwd()\n"}, id="a name that was not imported"),
        pytest.param({"a.py": "def f(a):\n    «setattr(a, →a.__setattr__(»k, v)\n"}, id="an argument's own method"),
        pytest.param({"a.py": "import requests\nrequests.get(u«, stream=True→»)\n"}, id="an option that went"),
        pytest.param(
            {"a.py": f"import pool\npool.open_all(a=1, b=2«→, lazy=True»)\n{MORE}"}, id="one option among many"
        ),
        pytest.param({"a.py": "import rpc, app\n«rpc→app».new_server(a)\n"}, id="a namesake in another library"),
        pytest.param({"a.py": f"import textwrap\ntextwrap.wrap(a«→, 1»)\n{MORE}"}, id="one more value"),
        pytest.param({"a.py": "def f(a, b):\n    return a.row «==→is» b.last_row\n"}, id="identity for equality"),
        pytest.param({"a.js": 'const a = getTitle(b) «??→||» "none";\n'}, id="a looser default"),
        pytest.param({"a.py": f"import rows\nrows.«fetch→safe_fetch»(text)\n{BUSY}"}, id="a part of other work"),
        pytest.param(
            {"a.py": "import os\nos.«getcwd→getcwdb»()\n", "b.py": "import os\n" + "os.getcwd()\n" * 30},
            id="a function that the project goes on using",
        ),
    ],
)
def test_a_one_off_gives_a_lesson_only_when_prompted(files):
    assert (len(learn(files)), len(learn(files, is_prompted=True))) == (0, 1)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(RENAMED | dict.fromkeys(("a.py", "b.py"), USE), id="a rename"),
        pytest.param(
            {"totals.py": TOTALS.replace("(rows):", "(rows«→, exact»):") + BUSY}
            | dict.fromkeys(("a.py", "b.py", "c.py"), "from totals import old_total\nold_total(rows«→, True»)\n"),
            id="a new parameter",
        ),
        pytest.param(
            {
                "poller.py": "class Poller:\n    def «drop→drop_reader»(self, fd): ...\n",
                "a.py": "def f(poller, table):\n    poller.«drop→drop_reader»(1)\n    table.drop(2)\n",
            },
            id="a namesake of a method that is gone",
        ),
        pytest.param({"shop/__init__.py": "", "a.py": "from shop.«old→new» import Cart\n"}, id="a moved module"),
        pytest.param({"a.ts": 'import { a } from "https://x.test/std@0.«1→2».0/a.ts";\n'}, id="a new release"),
        pytest.param(
            {"a.go": "package a\nvar a = «uint16(read(b))→read(b)»\n", "b.go": "package a\nvar b = uint16(read(c))\n"},
            id="a conversion",
        ),
        pytest.param({"Cart.ts": "", "a.ts": 'import { Cart } from "«→./»Cart";\n'}, id="a relative path"),
        pytest.param({"src/base/b.ts": "", "a.ts": 'import { B } from "base/«old→b»";\n'}, id="a path from a root"),
        pytest.param(
            {
                "shop.go": "package shop\nfunc Open() {}\nfunc OpenAll() {}\n",
                "cmd/a.go": 'package a\nimport "x.org/me/shop/v2"\nfunc f() {\n\tshop.«OpenAll→Open»()\n}\n',
            },
            id="the package at the root",
        ),
        pytest.param(
            {"a.py": "x = «1→f(2)»\n"} | {f"tests/test_{n}.py": "«read_row→read_rows»(a)\n" for n in "abc"},
            id="three tests that follow the fix",
        ),
        pytest.param({"a.go": 'package a\nimport "«x.org/b/signals→strings»"\n'}, id="an unrelated import"),
        pytest.param({"a.py": "from web.core« import rules→.rules import Rule»\n"}, id="the same module"),
        pytest.param(
            {f"{name}.py": "import rows\nrows.«fetch→safe_fetch»(a)\n" + "rows.fetch(b)\n" * 21 for name in "abc"},
            id="a few of many uses",
        ),
        pytest.param(
            {f"{name}.test.js": "expect(a).toBe(«4→5»);\nexpect(b).toBe(4);\n" for name in "abcd"},
            id="an expected value",
        ),
    ],
)
def test_what_only_looks_like_evidence_gives_no_lesson(files):
    assert learn(files) == []


def in_files(count, text):
    return {f"use_{n}.py": text for n in range(count)}


OTHER_WORK = {"other.py": "import math\nmath.«floor→ceil»(a)\n" + BUSY}
LIBRARY_SWAP = "import rows\nrows.«fetch→load_all»(a)\n"


@pytest.mark.parametrize(
    ("files", "in_a_bug_fix"),
    [
        pytest.param(RENAMED | in_files(3, USE) | OTHER_WORK, 0, id="a finished rename on the way"),
        pytest.param(RENAMED | in_files(2, USE + "«old_total→new_total»(b)\n" * 2) | OTHER_WORK, 0, id="in two files"),
        pytest.param(OTHER_WORK | {f"tests/test_{n}.py": LIBRARY_SWAP for n in range(4)}, 0, id="tests that follow"),
        pytest.param(RENAMED | in_files(2, USE) | {"tests/test_a.py": USE}, 0, id="a test is no third file"),
        pytest.param({"totals.py": TOTALS} | in_files(3, USE) | OTHER_WORK, 0, id="another function of the project's"),
        pytest.param(
            {"table.ts": "const api = {\n  setFilter: (value) => keep(value),\n};\n"}
            | {f"{n}.ts": "export const f = (row) => row.«setRowFilter→setFilter»(1);\n" for n in "abc"}
            | OTHER_WORK,
            0,
            id="a renamed member of an object",
        ),
        pytest.param(RENAMED | in_files(3, USE), 1, id="the rename is the whole change"),
        pytest.param(RENAMED | in_files(5, USE) | OTHER_WORK, 0, id="a rename in many files"),
        pytest.param(in_files(5, "import rows\nrows.load(«a→str(a)»)\n") | OTHER_WORK, 1, id="a sweep"),
        pytest.param(RENAMED | in_files(3, USE) | OTHER_WORK | {"b.py": "old_total(x)\n"}, 1, id="a use is left"),
        pytest.param(
            OTHER_WORK | {"tests/test_a.py": "t.«assertEquals→assertEqual»(a, b)\n" * 5}, 1, id="tests' own mistake"
        ),
        pytest.param(in_files(3, LIBRARY_SWAP) | OTHER_WORK, 1, id="a library's function"),
    ],
)
def test_a_bug_fix_teaches_its_mistake_and_not_its_means(files, in_a_bug_fix):
    assert (len(learn(files, is_migration=True)), len(learn(files))) == (1, in_a_bug_fix)


@pytest.mark.parametrize(
    ("name", "body", "others", "lessons"),
    [
        ("safe_rmtree", "shutil.rmtree", 2, 1),
        ("safe_rmtree", "shutil.rmtree", 3, 0),
        ("safe_rmtree", "os.rmdir", 2, 0),
        ("wipe", "shutil.rmtree", 0, 1),
        ("wipe", "shutil.rmtree", 1, 0),
    ],
)
def test_a_wrapper_of_the_project_is_evidence_until_most_code_does_without(name, body, others, lessons):
    files = {
        "disk.py": f"import os, shutil\ndef {name}(p):\n    {body}(p, ignore_errors=True)\n",
        "a.py": f"import shutil\nfrom disk import {name}\n«shutil.rmtree→{name}»(a)\n{BUSY}",
        "b.py": "import shutil\n" + "shutil.rmtree(b)\n" * others,
    }
    found = learn(files)
    assert [{place.path for place in lesson.others} for lesson in found] == [{"b.py"} if others else set()] * lessons


def test_code_that_three_files_gave_up_for_a_new_helper_is_a_lesson():
    helper = {"hooks.js": "«→export function useClient() {\n  return useContext(Context);\n}»\n"}
    [lesson] = learn(helper | {f"{n}.js": "const c = «useContext(Context)→useClient()»;\n" for n in "abc"})
    assert (lesson.title, lesson.others) == ("Use useClient() instead of useContext(Context)", ())


def test_many_imports_do_not_crowd_out_the_edit_that_is_made_most_often():
    swaps = {f"{name}.py": "".join(f"import «lib{n}→vendor.lib{n}»\n" for n in range(12)) for name in "ab"}
    lessons = learn(swaps | in_files(4, LIBRARY_SWAP), is_migration=True)
    assert (len(lessons), lessons[0].title) == (10, "Use rows.load_all(…) instead of rows.fetch(…)")


def test_an_error_with_nothing_to_format_is_not_every_errorf():
    use = 'package a\nimport "fmt"\nvar a = «fmt.Errorf→errors.New»("closed")\n'
    other = 'package a\nimport "fmt"\nvar b = fmt.Errorf("no %s", c)\nvar d = fmt.Errorf("full")\n'
    [lesson] = learn({"a.go": use, "b.go": other}, is_prompted=True)
    assert [(place.line, place.fix) for place in lesson.others] == [(4, 'errors.New("full")')]


def test_a_function_of_the_project_is_caught_by_its_name_and_through_its_module():
    others = {
        "b.py": "import totals\ntotals.old_total(a)\ntotals.old_total(a, exact=True)\n",
        "c.py": "from totals import old_total\nold_total(a)\nclass old_total(A): ...\n",
    }
    [lesson] = learn({"totals.py": TOTALS, "a.py": USE} | others, is_prompted=True)
    assert [place.fix for place in lesson.others] == ["totals.new_total(a)", None, "new_total(a)"]


def test_a_method_of_the_project_is_caught_on_any_receiver_and_by_its_bare_name():
    own = "def old_total(rows): ...\ndef new_total(rows): ...\nx = old_total(a)\ny = load().old_total(a)\n"
    [lesson] = learn({"totals.py": own, "a.py": "def f(b):\n    b.«old_total→new_total»(a)\n"}, is_prompted=True)
    assert [place.fix for place in lesson.others] == ["new_total(a)", "load().new_total(a)"]


@pytest.mark.parametrize(("heirs", "lines"), [(0, [1, 2]), (1, [1]), (2, [1, 2])])
def test_a_method_that_several_classes_share_is_caught_on_any_of_them_unless_only_some_have_its_heir(heirs, lines):
    classes = "".join(
        f"class C{n}:\n    def halt(self): ...\n" + "    def shutdown(self): ...\n" * (n < heirs) for n in range(2)
    )
    files = {"c.py": classes, "a.py": "def f(syncer):\n    syncer.«halt→shutdown»()\n"}
    [lesson] = learn(files | {"b.py": "syncer.halt()\nworker.halt()\n"}, is_prompted=True)
    assert [place.line for place in lesson.others] == lines


def test_a_variable_with_the_name_of_the_new_method_is_not_its_definition():
    own = "class Data:\n    def lines(self, f): ...\n    def size(self, f):\n        lines = self.line_data(f)\n"
    [lesson] = learn({"data.py": own, "a.py": "def f(d):\n    d.«line_data→lines»(1)\n"}, is_prompted=True)
    assert [place.line for place in lesson.others] == [4]


def test_code_that_only_went_teaches_no_stock_lesson():
    lessons = learn({"a.ts": "const b = «(a as Promise<any>)→a».then(next);\n"}, is_prompted=True)
    assert "Use unknown instead of any" not in [lesson.title for lesson in lessons]


def test_an_alias_of_the_old_function_is_not_the_mistake():
    common = "export const getProto = Object.getPrototypeOf;\ngetProto(b);\nObject.getPrototypeOf(b);\n"
    use = 'import { getProto } from "./common";\n«Object.getPrototypeOf→getProto»(y);\n'
    [lesson] = learn({"common.js": common, "a.js": use}, is_prompted=True)
    assert [place.line for place in lesson.others] == [3]


def test_a_function_of_one_package_is_not_its_namesake_in_another():
    use = 'package a\nimport "x.org/me/shop/wire"\nvar a = wire.«NewDecoder→NewScanner»(r)\n'
    own = "package wire\nfunc NewDecoder(r R) {}\nvar a = NewDecoder(r)\nvar b = json.NewDecoder(r)\n"
    [lesson] = learn({"wire/wire.go": own, "a.go": use}, is_prompted=True)
    assert [place.line for place in lesson.others] == [3]


def test_a_long_name_is_caught_under_any_alias_of_its_package():
    use = 'package a\nimport h "x.org/me/shop/seed"\nvar a = h.«SeedDeadQueues→SeedOldQueues»(r)\n'
    files = {"seed/seed.go": "package seed\nfunc SeedDeadQueues(r R) {}\n", "a.go": use}
    other = 'package b\nimport "x.org/me/shop/seed"\nvar b = seed.SeedDeadQueues(r)\n'
    [lesson] = learn(files | {"b/b.go": other}, is_prompted=True)
    assert [place.fix for place in lesson.others] == ["seed.SeedOldQueues(r)"]


def test_a_function_that_was_replaced_along_with_its_arguments_is_one_lesson():
    calls = {"a.py": "[x, y]→pair(x, y)", "b.py": "p→p", "c.py": "p, 1→p"}
    files = {
        path: "def f(x, y, p):\n    «old_total({})→new_total({})»\n".format(*call.split("→"))
        for path, call in calls.items()
    }
    [lesson] = learn({"totals.py": TOTALS} | files)
    assert (len(lesson.sites), lesson.sensor.fix_arguments) == (3, "(_)")


def test_a_test_that_follows_the_fix_teaches_nothing():
    test = "from unittest.mock import Mock, MagicMock\n«Mock→MagicMock»()\n"
    assert learn({"a.py": "x = «1→f(2)»\n", "tests/test_a.py": test}) == []


@pytest.mark.parametrize("use", ["return result.«task_id→id»", "send(result.«task_id→id», 1)"])
def test_an_attribute_of_the_project_keeps_its_receiver_and_its_definition(use):
    other = (
        "def g(request, result):\n    result.task_id = 1\n    send(request.task_id, 1)\n    send(result.task_id, 1)\n"
    )
    [lesson] = learn({"result.py": RESULT, "a.py": f"def f(result):\n    {use}\n", "b.py": other}, is_prompted=True)
    assert [(place.path, place.line) for place in lesson.others] == [("b.py", 4)]


def test_a_definition_is_not_taken_for_a_use():
    definitions = "def old_total(rows): ...\nclass A:\n    def old_total(self): ...\nrun(lambda: 1, old_total=2)\n"
    [lesson] = learn({"a.py": USE, "totals.py": definitions}, is_prompted=True)
    assert lesson.others == ()


def test_a_script_in_a_component_teaches_its_whole_family():
    vue = '<p>a.substr(1)</p>\n<script lang="ts">\nconst b = a.«substr→slice»(1);\n</script>\n'
    [lesson] = learn({"a.vue": vue})
    assert (lesson.sites[0].line, lesson.sensor.examples_bad) == (3, ("const b = a.substr(1);",))
    files = {f"b.{extension}": "c.substr(2);\n" for extension in ("js", "ts", "tsx", "mjs", "py")}
    assert sorted(search(lesson.sensor, files)) == ["b.js", "b.mjs", "b.ts", "b.tsx"]


def test_a_notebook_teaches_python_files_too():
    cell = '{"cell_type": "code", "source": ["import yaml\\n", "yaml.«load→safe_load»(text)"]}'
    [lesson] = learn({"a.ipynb": f'{{"nbformat": 4, "cells": [\n{cell}]}}\n', "b.py": "import yaml\nyaml.load(a)\n"})
    assert (lesson.sites[0].line, [place.path for place in lesson.others]) == (2, ["b.py"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'import os\nPASSWORD = «"hunter2x"→os.environ["DB_PASSWORD"]»\n'),
        ("a.py", 'import os, db\ndb.open_session("shop", «"hunter2x"→os.environ["DB_PASSWORD"]»)\n'),
        ("a.py", 'import requests\nrequests.get(url, auth=("bob", "hunter2x")«→, timeout=5»)\n'),
        ("a.ts", 'const client = connectTo({ host, key: «"hunter2x"→process.env.API_KEY» });\n'),
        ("a.yml", "db:\n  login: «hunter2x→${DB_PASSWORD}»\n"),
    ],
)
def test_a_secret_is_in_no_part_of_a_lesson(path, text):
    lessons = learn({path: text}, is_prompted=True)
    assert "hunter2x" not in repr(lessons) and (lessons or path == "a.yml")


def test_a_learned_regex_leaves_comments_alone():
    [lesson] = learn({"Dockerfile": "RUN pip install «→--no-cache-dir »x\n", "b/Dockerfile": "# pip install y\n"})
    assert (lesson.sensor.skip, lesson.others) == (("comments",), ())


def test_a_name_that_moved_to_a_relative_path_has_no_fix_and_bans_no_module():
    others = {"b/c.ts": 'import { useBar } from "theme";\n', "b/d.ts": 'import { Foot } from "theme";\n'}
    [lesson] = learn({"a.ts": 'import { useBar } from "«theme→./bar»";\n'} | others, is_prompted=True)
    assert [(place.path, place.fix) for place in lesson.others] == [("b/c.ts", None)]


def test_a_fix_brings_a_relative_import_from_the_root():
    text = '«→import { logger } from "../log";\n»export const a = 1;\n«console.log→logger.info»(a);\n'
    [lesson] = learn({"src/jobs/a.ts": text}, is_prompted=True)
    assert lesson.sensor.imports == ('import { logger } from "./src/log";',)


@pytest.mark.parametrize(
    ("code", "title"),
    [
        ("x := «make(map[int64]Row, 0)→map[int64]Row{}»", "Use a composite literal instead of make(…)"),
        ("x := «legacy.WrapValue(v)→v»", "Do not use legacy.WrapValue(…)"),
        (
            "x := «!legacy.HasAnyOfTheOpenOrders(a) && legacy.IsKnownToTheShop(a)→orders.IsNew(a)»",
            "Use orders.IsNew(…) instead of HasAnyOfTheOpenOrders(…)",
        ),
        ("«time.Now().Sub→time.Since»(t)", "Use time.Since(…) instead of time.Now().Sub(…)"),
    ],
)
def test_a_title_names_the_api_in_a_sentence(code, title):
    [lesson] = learn({"a.go": f"package a\nfunc f() {{\n\t{code}\n}}\n"}, is_prompted=True)
    assert lesson.title == title


def test_a_trace_is_asked_for_only_in_a_handler():
    fix = 'try:\n    g()\nexcept OSError:\n    log.warning("g"«→, exc_info=True»)\n'
    other = 'log.warning("a")\ntry:\n    h()\nexcept OSError:\n    log.warning("b")\n'
    [lesson] = learn({"a.py": fix, "b.py": other}, is_prompted=True)
    assert [place.line for place in lesson.others] == [5]
