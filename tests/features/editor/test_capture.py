"""Capture makes a rule, not a copy. In each text, « and » mark the selection."""

import pytest

from hive_lsp.core.memory.span import Lines
from hive_lsp.errors import UserError
from hive_lsp.features.editor.capture import candidates, capture
from hive_lsp.features.editor.capture_shapes import shapes_at
from hive_lsp.repo.git import find_repo
from support.learning import search
from support.project import places

JOB = "import marshal\n\ndef restore(job, handle):\n    «job.state = marshal.load(handle)  # fast»\n"


def marked(text):
    start, end = text.index("«"), text.index("»") - 1
    text = text.replace("«", "").replace("»", "")
    return text, Lines(text).span(start, end), text[start:end]


@pytest.mark.parametrize(
    ("path", "text", "pattern", "same", "other"),
    [
        ("a.py", JOB, "marshal.load($$$ARGS)", "from marshal import load\nx = load(f)", "json.load(f)"),
        ("a.py", "x = marshal.lo«»ad(f)", "marshal.load($$$ARGS)", "marshal.load(g)", "marshal.dump(g)"),
        ("a.py", "x = «marshal.load»(f)", "marshal.load($$$ARGS)", "marshal.load(g)", "marshal.dump(g)"),
        ("a.py", "«print(eval(text))»", "eval($$$ARGS)", "a = eval(b)", "print(b)"),
        (
            "a.py",
            'import requests\n«requests.get("https://a.test/b c", verify=False, timeout=30)»',
            "requests.get($$$ARGS, verify=False, $$$REST)",
            "requests.get(u, verify=False)",
            "requests.get(u, verify=True)",
        ),
        (
            "a.py",
            "import os\n«os.chmod(p, 0o777)»",
            "os.chmod($A, 0o777, $$$REST)",
            "os.chmod(q, 0o777)",
            "os.chmod(q, 0)",
        ),
        (
            "a.py",
            'def f(cur): «cur.execute(f"a {b}")»',
            "$OBJ.execute($TEXT, $$$REST)",
            'db.execute(f"{c}")',
            'db.execute("c")',
        ),
        ("a.py", "def f(cache): «cache.get(key)»", "$OBJ.get($$$ARGS)", "self.cache.get(1)", "settings.get(1)"),
        ("a.py", 'def f(): «password = "hunter2x"»', None, 'password = "other"', "password = read()"),
        (
            "a.ts",
            "function f(res) { «res.cookie(a, b, { secure: false, path });» }",
            None,
            "r.cookie(c, d, { secure: false });",
            "r.cookie(c, d);",
        ),
        ("a.ts", "function f(el, x) { «el.innerHTML = x;» }", "$A.innerHTML = $B", "p.innerHTML = q;", "p.id = q;"),
        (
            "a.vue",
            "<p/>\n<script>\n«eval(code)»\n</script>",
            "eval($$$ARGS)",
            "<script>eval(b)</script>",
            "<p>eval(b)</p>",
        ),
        ("a.go", 'package a\nimport "time"\nfunc f() { time.Sleep(«»d) }', "time.Sleep($$$ARGS)", None, None),
        ("a.sh", "«curl -k» $url", "curl -k", "curl  -k x", "# curl -k x"),
    ],
)
def test_the_default_keeps_the_api_and_the_literals_that_matter(path, text, pattern, same, other):
    [default] = [shape for shape in shapes_at(path, *marked(text + "\n"), [path]) if shape.is_default]
    assert pattern in (None, default.label)
    assert search(default.sensor, {path: marked(text)[0]})
    assert same is None or (search(default.sensor, {path: same}) and not search(default.sensor, {path: other}))


def test_candidates_go_from_narrow_to_wide_with_their_counts_and_one_can_be_chosen(project):
    project.commit(
        {"b.py": "import marshal\ntask.state = marshal.load(f)\nx = marshal.load(f)\nmarshal.load(f, a=1)\n"}
    )
    repo, (text, span, _) = find_repo(project.root), marked(JOB)
    assert [(each.pattern, each.matches, each.is_default) for each in candidates(repo, "a.py", text, span)] == [
        ("$A.state = marshal.load($B)", 2, False),
        ("marshal.load($A)", 3, False),
        ("marshal.load($$$ARGS)", 4, True),
    ]
    memory = capture(repo, "a.py", text, span, "gotcha", "Marshal runs code", pattern="marshal.load($A)")
    assert (memory.sensor.message, memory.sensor.imports) == ("Marshal runs code", ("import marshal",))
    assert [line for _, _, line in places(project.check("--all"))] == [2, 3]
    with pytest.raises(UserError, match="is not a pattern for this code"):
        capture(repo, "a.py", text, span, "gotcha", pattern="other($A)")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", '«PASSWORD = "hunter2x"»'),
        ("a.py", '«connect(host, password="hunter2x")»'),
        ("a.py", 'PASSWORD = «"hunter2x"»'),
        ("a.py", 'PASSWORD = "«hunter2x»"'),
        ("Dockerfile", "«ENV DB_PASSWORD=hunter2x»"),
    ],
)
def test_a_selected_secret_is_not_stored(project, path, text):
    text, span, _ = marked(text + "\n")
    memory = capture(find_repo(project.root), path, text, span, "gotcha")
    assert "hunter2x" not in memory.path + project.read(memory.path)
