"""`absent` is not excused by a bystander."""

import pytest

from hive_lsp.core.engine.absent_forms import keyword_form
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor

CALL = "get($$$A)"
FRAMES = {
    "go": "package a\nfunc f() { _ = %s }",
    "rs": "fn f() { %s; }",
    "cs": "class A { void F() { var a = %s; } }",
    "java": "class A { %s void f() {} }",
    "kt": "fun f() { %s }",
    "php": "<?php %s;",
    "c": "void f() { %s; }",
}
# The extension, the pattern, `absent`, code that it excuses, and code that it does not.
AST_CASES = [
    ("py", CALL, "tenant", ["get(tenant)", "get('where tenant = 1')"], ["get(tenants)", "get(a,  # tenant\n)"]),
    ("py", CALL, "time(out)?=", ["get(time=1)"], ["get(a,  # time=1\n)"]),
    ("py", CALL, "# checked", ["get(a,  # checked\n)"], ["get(checked)"]),
    ("py", CALL, "verify=True", ["get(verify=True)"], ["get(verify=False)"]),
    (
        "py",
        CALL,
        "timeout=$T",
        ["get(timeout = 1)", "get(u, **options)", "get(*args)", "get({'timeout': 1})"],
        ["get(timeout)", "get(f(timeout=1))", "get('?timeout=1')", "get(params={'timeout': 1})", "get(timeout == 1)"],
    ),
    ("py", CALL, "timeout: $T", ["get(timeout=1)"], ["get(f(**a))", "get(a_timeout=1)", "get(lambda timeout=1: 2)"]),
    ("py", "$S.get($$$)", "timeout=$T", ["a().get(timeout=1)"], ["a(timeout=1).get(u)"]),
    ("py", "get($$$).json()", "timeout=$T", ["get(timeout=1).json()"], ["get(f(timeout=1)).json()"]),
    ("py", "load(get($$$))", "timeout=$T", ["load(get(timeout=1))"], ["load(get(f(timeout=1)))"]),
    ("py", "with get($$$): $$$", "timeout=$T", ["with get(timeout=1): a"], ["with get(): f(timeout=1)"]),
    ("py", "for $A in f(): $$$", "n = $N", ["for a in f(): n = 1"], ["for a in f(): g(n=1)"]),
    ("yml", "a: $A", "b: $B", ["a:\n  b: 1"], ["a:\n  c: 1  # b: 1"]),
    ("py", "class $A(B): $$$", "table = $T", ["class A(B):\n  table = 1"], ["class A(B):\n  pass  # table = 1"]),
    (
        "ts",
        CALL,
        "timeout: $T",
        ["get({ timeout })", "get({ 'timeout': 1 } as A)", "get({ ...a })", "get(...a)", "get({ timeout() {} })"],
        ["get(timeout)", "get({ a: { timeout: 1 } })", "get({ a: timeout })", "get(timeout => 1)", "get([...a])"],
    ),
    ("ts", "await get($$$)", "signal: $S", ["await get({ signal })"], ["await get(() => f({ signal }))"]),
    ("ts", "new A($$$)", "max: $M", ["new A({ max: 1 })"], ["new A(b ? max : 1)", "new A({ /* max: 1 */ })"]),
    ("tsx", "<img $$$ />", "alt=$A", ["<img alt='' />", "<img {...a} />"], ["<img a='alt=b' b={{ alt: 1 }} />"]),
    ("tsx", "<a $$$>$$$</a>", "rel=$R", ["<a rel={b}>c</a>"], ["<a b><a2 rel='c' /></a>"]),
    ("go", "A{$$$}", "Timeout: $T", ["A{Timeout: 1}"], ["A{B: &B{Timeout: 1}}", "A{B: Timeout}"]),
    ("go", CALL, "Timeout: $T", ["get(&A{Timeout: 1})", "get(a...)"], ["get(*a)", "get(f(A{Timeout: 1}))"]),
    ("rs", CALL, "timeout: $T", ["get(A { timeout })", "get(&A { a, ..b })"], ["get(timeout::A)", "get(..a)"]),
    ("cs", "Get($$$A)", "timeout: $T", ["Get(timeout: 1)", "Get(new A { timeout = 1 })"], ["Get(F(timeout: 1))"]),
    ("java", "@A($$$)", "timeout=$T", ["@A(timeout = 1)"], ['@A(a = "timeout=1")']),
    ("kt", CALL, "timeout=$T", ["get(timeout = 1)", "get(*a)"], ["get(f(timeout = 1))"]),
    ("php", CALL, "timeout: $T", ["get(timeout: 1)", "get(['timeout' => 1])", "get(...$a)"], ["get($timeout)"]),
    ("rb", CALL, "timeout: $T", ["get(timeout: 1)", "get(:timeout => 1)", "get(**a)"], ["get(a: { timeout: 1 })"]),
    ("swift", CALL, "timeout: $T", ["get(timeout: 1)"], ["get(a: f(timeout: 1))"]),
    ("c", CALL, "timeout=$T", ["get(&(A){ .timeout = 1 })"], ["get(**a)"]),
]


@pytest.mark.parametrize(("extension", "pattern", "absent", "excused", "found"), AST_CASES)
def test_only_the_match_itself_can_excuse_an_ast_sensor(extension, pattern, absent, excused, found):
    sensor, frame = Sensor(kind="ast", pattern=pattern, absent=absent), FRAMES.get(extension, "%s")

    def firing(sensor):
        return [code for code in excused + found if find_hits(sensor, f"a.{extension}", frame % code + "\n")]

    assert firing(sensor._replace(absent=None)) == excused + found
    assert firing(sensor) == found


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def a():\n    get(u)\n\ndef wait(timeout):\n    pass\n"),
        (
            "a.py",
            "class A:\n    def a(self):\n        get(u)\n    @b(\n        timeout=1)\n    def b(self): pass\n",
        ),
        ("a.py", "get(u)\n# Waits for the timeout.\nasync def b():\n    pass\n"),
        ("a.py", "def a():\n    get(u)\n\ntimeout = 5\n"),
        ("a.py", "def a(): return timeout\ndef b(): return get(u)\n"),
        ("a.py", "def a():\n    return timeout\nget(u)\n"),
        ("a.ts", "const a = () => get(u)\nexport const b = async (timeout: number): A => {}\n"),
        ("a.ts", "class A {\n  a() {\n    get(u)\n  }\n  private b(timeout = 1): void {}\n}\n"),
        ("a.js", "it('a', () => {\n  get(u)\n})\nit('has a timeout', () => {})\n"),
        ("a.go", "func a() {\n\tget(u)\n}\n\nfunc (s *S) b(timeout int) {}\n"),
        ("a.java", "class A {\n  void a() { get(u); }\n  List<A> b(int timeout) throws E {\n  }\n}\n"),
        ("a.cs", "void A()\n{\n  get(u);\n}\n[Fact]\nvoid B(int timeout)\n{\n}\n"),
        ("a.c", "int a(void)\n{\n  get(u);\n}\nstatic int\nb(int timeout)\n{\n}\n"),
        ("a.rs", "fn a() { get(u); }\n#[cfg(timeout)]\npub(crate) fn b() {}\n"),
        ("a.rb", "def a\n  get(u)\nend\ndef timeout\nend\n"),
        ("a.sh", "a() {\n  get(u)\n}\ntimeout() {\n}\n"),
        ("a.pl", "sub a {\n  get($u);\n}\nsub timeout {\n}\n"),
    ],
)
def test_a_window_never_reaches_into_another_definition(path, text):
    assert len(find_hits(Sensor(pattern=r"get\(", absent="timeout"), path, text)) == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def a():\n    r = get(u)\n    if r:\n        pass\n    r.timeout = 1\n"),
        ("a.py", "def a():\n    r = get(u)\n    q = '''\ndef b\n'''\n    r.timeout = 1\n"),
        ("a.py", "@get('/a')\n@timeout(1)\ndef a(): pass\n"),
        ("a.py", "@get('/a')\ndef a(timeout): pass\n"),
        ("a.py", "class A(get()):\n    def timeout(self): pass\n"),
        ("a.js", "function a() {\n  const r = get(u)\n  if (r) {\n    r.timeout = 1\n  }\n}\n"),
        ("a.js", "const r = get(u)\nr.on('a', function () {\n  timeout()\n})\n"),
        ("a.go", "func a() {\n\tr := get(u)\n\tdefer func() {\n\t}()\n\tr.timeout = 1\n}\n"),
    ],
)
def test_a_window_still_covers_its_own_definition(path, text):
    assert find_hits(Sensor(pattern=r"get\(", absent="timeout"), path, text) == []


@pytest.mark.parametrize(
    ("code", "form"),
    [
        ("get($$$A, timeout=5)", "timeout=$T"),
        ("get(u, { 'timeout': 5 })", "timeout: $T"),
        ("<A timeout={5} />", "timeout=$T"),
        ("get('a, timeout=5')", None),
        ("get(timeout == 5)", None),
        ("timeout = 5", None),
    ],
)
def test_right_code_shows_whether_a_word_is_a_keyword(code, form):
    assert keyword_form("timeout", [code]) == form
