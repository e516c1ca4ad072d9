import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.definitions import definitions, enclosing, resolve
from hive_lsp.core.syntax.fingerprint import fingerprint
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.core.syntax.sources import Sources
from hive_lsp.core.syntax.uses import identifier_at, refers_to

# A file, and all that it defines.
OUTLINES = {
    "a.py": (
        "MAX = 1\nlog = get()\ntype Id = int\n@dec\nclass A:\n    size: int\n"
        "    async def m(self):\n        LOCAL = 1\n"
        "        def inner(): pass\nif x:\n    f = lambda: 1\n",
        "constant MAX, variable log, type Id, class A, field A.size, method A.m, function A.m.inner, function f",
    ),
    "a.js": (
        "export const A = 1, f = () => { const local = 1 };\n"
        "export default class C { #p = 1; static m() {} g = () => 1 }\n"
        "function* gen() {}\nC.prototype.old = function () {};\nexports.e = () => {};\nconst api = { get() {} };\n"
        "const dep = require('dep');\nfor (const i = 0;;) {}\n",
        "constant A, function f, class C, field C.#p, method C.m, method C.g, function gen, method C.old, function e, "
        "constant api, method api.get",
    ),
    "a.ts": (
        "interface I { m(): void; p: 1 }\ntype T = 1;\nenum E { A, B = 2 }\nnamespace N { export const k = 1 }\n"
        "abstract class C { abstract m(): void }\ndeclare function d(): void;\n",
        "type I, method I.m, field I.p, type T, type E, constant E.A, constant E.B, "
        "namespace N, constant N.k, class C, "
        "method C.m, function d",
    ),
    "a.tsx": ("export const Card = () => <div>{1}</div>;\n", "function Card"),
    "a.go": (
        "package p\nconst (\n\tA, B = 1, 2\n)\nvar v = 1\ntype S[T any] struct{ f int }\ntype I interface{ M() }\n"
        "type Id = int\nfunc (s *S[T]) M() { const local = 1 }\nfunc F() {}\n",
        "constant A, constant B, variable v, type S, field S.f, type I, method I.M, type Id, method S.M, function F",
    ),
    "a.rs": (
        "const A: u8 = 1;\nstruct S<T> { f: T }\nenum E { V }\ntrait Tr { fn m(&self); }\n"
        "impl<T> Tr for S<T> { fn m(&self) { let local = 1; } }\nmod n { pub fn f() {} }\n"
        "macro_rules! mac { () => {} }\n",
        "constant A, type S, field S.f, type E, constant E.V, type Tr, method Tr.m, method S.m, namespace n, "
        "function n.f, function mac",
    ),
    "A.java": (
        "package a.b;\nclass A { static final int max = 1; int f; A() {} void m() { int local; } enum E { X } }\n"
        "record R(int x) {}\ninterface I { int K = 1; }\n",
        "class A, constant A.max, field A.f, method A.A, method A.m, type A.E, constant A.E.X, class R, field R.x, "
        "type I, constant I.K",
    ),
    "a.c": (
        "#define MAX 1\n#define SQ(x) x\ntypedef struct { int f; } T;\nenum E { V };\nstatic const int k = 1;\n"
        "int (*hook)(void);\nchar *f(void) { const int local = 1; }\n",
        "constant MAX, function SQ, type T, field T.f, type E, constant E.V, constant k, variable hook, function f",
    ),
    "a.cpp": (
        "namespace n { template <class T> class A { void m(); }; using U = int; }\n"
        "template <class T> void n::A<T>::m() { Lock l(mu); }\nA::~A() {}\nbool A::operator==(A a) {}\n",
        "namespace n, class n.A, method n.A.m, type n.U, method n.A.m, method A.~A, method A.operator==",
    ),
    "A.cs": (
        "namespace N.M;\nclass A { const int k = 1; int Size { get; } void Run() { const int local = 1; } }\n"
        "record R(int Age);\nstruct S {}\nenum E { V }\ndelegate void D();\n",
        "class A, constant A.k, field A.Size, method A.Run, class R, field R.Age, type S, type E, constant E.V, type D",
    ),
    "a.rb": (
        "module M\n  class A::B\n    K = 1\n    attr_reader :a, :b\n    def self.x; end\n    def ok?; local = 1; end\n"
        "    class << self\n      def y; end\n    end\n  end\nend\ndef top; end\n",
        "namespace M, class M.A.B, constant M.A.B.K, field M.A.B.a, field M.A.B.b, method M.A.B.x, method M.A.B.ok?, "
        "method M.A.B.y, function top",
    ),
    "a.php": (
        "<?php\nnamespace N;\nconst K = 1;\ndefine('D', 1);\n"
        "class A { const C = 1; private $p; function m() { $l = 1; } }\n"
        "trait T {}\nenum E { case V; }\nfunction f() {}\n",
        "constant K, constant D, class A, constant A.C, field A.p, method A.m, type T, "
        "type E, constant E.V, function f",
    ),
    "a.kt": (
        "package p\nconst val K = 1\ntypealias T = Int\nobject O {\n    fun m() {\n        val local = 1\n    }\n}\n"
        "class A(val p: Int) {\n    companion object {\n        fun of() = 1\n    }\n}\nfun String.ext() = 1\n",
        "constant K, type T, class O, method O.m, class A, field A.p, method A.of, method String.ext",
    ),
    "a.sh": (
        "readonly k=1\nMAX=2\nf() { local LOCAL=1; }\nfunction log::info { :; }\n",
        "constant k, constant MAX, function f, function log::info",
    ),
}


@pytest.mark.parametrize("path", OUTLINES)
def test_a_file_defines_exactly_these(path):
    text, expected = OUTLINES[path]
    found = definitions(path, text)
    assert ", ".join(f"{each.kind} {each.qualified_name}" for each in found) == expected
    for each in found:
        line, column, _, end_column = each.name_span
        assert text.split("\n")[line - 1][column - 1 : end_column - 1] == each.name
        assert each.parts in [again.parts for again in resolve(path, text, each.qualified_name)]


CLIENT = "class Client:\n    @retry\n    def track(self):\n        return 1\n\nclass Other:\n    def track(self): ...\n"


@pytest.mark.parametrize(
    "symbol",
    [
        "Client.track",
        "Client::track",
        "Client#track",
        "Client.track()",
        "shop.client.Client.track",
        " Client->track(a.b) ",
    ],
)
def test_spellings_of_a_qualified_symbol(symbol):
    assert [found.span for found in resolve("src/shop/client.py", CLIENT, symbol)] == [Span(2, 5, 4, 17)]


@pytest.mark.parametrize("symbol", ["Gone.track", "other.Client.track", "retry", "trac", "Track", "", "()", "."])
def test_a_symbol_that_is_not_defined_resolves_to_nothing(symbol):
    assert resolve("src/shop/client.py", CLIENT, symbol) == []


def test_a_plain_symbol_names_the_top_level_definition_or_else_every_method():
    assert [found.qualified_name for found in resolve("a.py", CLIENT, "track")] == ["Client.track", "Other.track"]
    text = CLIENT + "def track(): ...\n"
    assert [found.qualified_name for found in resolve("a.py", text, "track")] == ["track"]


def test_columns_count_code_points():
    (found,) = resolve("a.js", 'x = "😀"; function größe() {}', "größe")
    assert (found.name_span, found.span) == (Span(1, 19, 1, 24), Span(1, 10, 1, 29))


@pytest.mark.parametrize(("line", "expected"), [(1, "Client"), (2, "Client.track"), (4, "Client.track"), (5, None)])
def test_enclosing(line, expected):
    found = enclosing("a.py", CLIENT, line, 1)
    assert (found and found.qualified_name) == expected


def test_whole_words_put_the_likely_definition_first():
    text = "-- pay is slow\nrepay(pay)\nfunction pay()\n  return 1\nend\n"
    assert [found.span for found in resolve("a.lua", text, "pay")] == [
        Span(3, 1, 5, 4),
        Span(2, 1, 2, 11),
        Span(1, 1, 1, 15),
    ]


# Each is broken at HOLE; `A.m` and `A.last` must still resolve, to their own lines.
HALF_TYPED = {
    "a.py": "class A:\n    def first(self):\n        HOLE\n    def m(self):\n        HOLE\n"
    "    def last(self):\n        pass\n",
    "a.rb": "class A\n  def first\n    HOLE\n  end\n  def m\n    HOLE\n  end\n  def last\n  end\nend\n",
    "a.go": "package p\nfunc first() {\n\tHOLE\n}\nfunc (a A) m() {\n\tHOLE\n}\nfunc (a A) last() {\n}\n",
}
for name, opening, head in [
    ("a.js", "class A", ""),
    ("a.ts", "export class A", "async "),
    ("a.rs", "impl A", "fn "),
    ("A.java", "class A", "void "),
    ("A.cs", "class A", "void "),
    ("a.cpp", "class A", "void "),
    ("a.kt", "class A", "fun "),
    ("a.php", "<?php\nclass A", "function "),
]:
    methods = "".join(f"  {head}{method}() {{\n    HOLE\n  }}\n" for method in ("first", "m"))
    HALF_TYPED[name] = f"{opening} {{\n{methods}  {head}last() {{\n  }}\n}}{';' * name.endswith('cpp')}\n"


@pytest.mark.parametrize("path", HALF_TYPED)
@pytest.mark.parametrize("typed", ["call(1,", "x = [1,", "if (x) {", "x.", 'x = "abc'])
@pytest.mark.parametrize("hole", [0, 1])
def test_half_typed_code_still_resolves(path, typed, hole):
    text = HALF_TYPED[path].replace("HOLE", "ok();", hole).replace("HOLE", typed, 1).replace("HOLE", "ok();")
    (m,), (last,) = resolve(path, text, "A.m"), resolve(path, text, "A.last")
    assert (m.kind, last.kind) == ("method", "method")
    assert m.span.line == m.name_span.line < m.span.end_line < last.span.line


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class A\n    def m(self)\n        pass\n"),
        ("a.py", "class A:\n    def m(self, \n"),
        ("a.ts", "class A {\n  m(a: string\n"),
        ("a.go", "package p\nfunc (a *A) m(x int\n"),
        ("a.rs", "impl A {\n    pub fn m(&self\n"),
        ("A.java", "class A {\n  void m(int a)\n    run();\n  }\n}\n"),
        ("a.cpp", "void A::m(int a {\n"),
    ],
)
def test_a_half_typed_head_resolves(path, text):
    assert [found.kind for found in resolve(path, text, "A.m")] == ["method"]


def test_broken_code_does_not_make_a_comment_a_definition():
    assert resolve("a.py", 'x = (\n# def gone():\n"""\ndef gone():\n"""\n', "gone") == []


@pytest.mark.parametrize("closing", ["", ")" * 60_000], ids=["open", "closed"])
@pytest.mark.parametrize(("path", "head"), [("a.py", "def f():\n  return "), ("a.ts", "function f() {\n  return ")])
def test_deep_nesting(path, head, closing):
    text = head + "(" * 60_000 + "f" + closing + "\n"
    (found,) = resolve(path, text, "f")
    assert fingerprint(path, text, found) != fingerprint(path, text.replace("return", "yield "), found)
    use = identifier_at(path, text, 2, 60_010)
    assert refers_to(Sources.of({path: text}), path, use, path, found)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(sorted(OUTLINES)),
    st.integers(0, 300),
    st.integers(0, 30),
    st.text('(){}<>.:"\n é😀\ud800', max_size=4),
)
def test_any_edit_leaves_every_name_inside_its_definition(path, start, removed, typed):
    text = OUTLINES[path][0]
    text = text[:start] + typed + text[start + removed :]
    for found in definitions(path, text):
        assert found.span.contains(*found.name_span[:2])
        assert fingerprint(path, text, found)
        if identifier := identifier_at(path, text, *found.name_span[:2]):
            assert refers_to(Sources.of({path: text}), path, identifier, path, found) or identifier.name != found.name


def test_every_grammar_has_an_outline_above():
    assert len(OUTLINES) == sum(bool(language.grammar) for language in LANGUAGES.values())


def test_a_long_line_with_many_definitions():
    text = 'x = "😀";' * 500 + "function f() {}"
    assert resolve("a.js", text, "f")[0].name_span == Span(1, 4010, 1, 4011)


def test_an_export_macro_does_not_hide_a_cpp_class():
    text = "class LIB_EXPORT Client : public Base {\n public:\n  static int open();\n};\n"
    assert [(found.kind, found.qualified_name) for found in definitions("a.h", text)] == [
        ("class", "Client"),
        ("method", "Client.open"),
    ]
