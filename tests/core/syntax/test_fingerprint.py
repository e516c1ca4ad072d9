import pytest

from hive_lsp.core.syntax.definitions import resolve
from hive_lsp.core.syntax.fingerprint import fingerprint


def digest(path, text):
    return fingerprint(path, text, resolve(path, text, "f")[0])


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            "def f(a,b):\n  return g('x',\"it's\")",
            "x=1\ndef f(\n    a,  # why\n    b,\n):\n    return g(\"x\", 'it\\'s',)\n",
        ),
        (
            "a.py",
            "def f():\n  return a + \\\n b, c",
            'def f():\n    """Doc."""\n    return (\n        (a + b),\n        c)\n    # end',
        ),
        ("a.py", "def f(): a; return F'{a}'", 'def f():\n    a\n    return f"{a}"'),
        (
            "a.ts",
            "export const f = x => ({a: 'b', c: [1]})",
            'export const f = (x) => ({\n  a: "b", /* c */\n  c: [1,],\n});',
        ),
        ("a.py", "def f() -> List[Tuple[a, b]]: ...", "def f() -> (\n    List[Tuple[a, b]]\n): ..."),
        ("a.ts", "type f = 'a' | 'b'", 'type f =\n  | "a"\n  | "b";'),
        (
            "a.tsx",
            "const f = () => <p a='b'>one two</p>",
            'const f = () => (\n  <p a="b">\n    one\n    two\n  </p>\n);',
        ),
        ("a.go", "package p\nfunc f() { g(1); h() }", "package p\nfunc f() {\n\t// c\n\tg(\n\t\t1,\n\t)\n\th()\n}\n"),
        ("a.rs", "fn f() { m!(a, b); }", "/// Doc\nfn f() {\n    m!(\n        a,\n        b,\n    );\n}"),
        ("a.rb", "def f(a); g 'x'; end", 'def f a\n  g("x") # c\nend'),
        ("a.php", "<?php function f(){return 'a';}", '<?php\nfunction f()\n{\n    return "a";\n}'),
        ("a.c", "#define f(a) a+1\n", "#define f(a) \\\n  a + 1\n"),
        ("a.kt", "fun f(a: Int) = g(a)", "fun f(\n    a: Int,\n) = g(a) // c\n"),
        ("a.sh", "f() { a 'x'; b; }", 'f() {\n  a "x"\n  b\n}'),
        ("a.lua", "function f()\n  g(1,2)\nend", "function f()\n    g(1, 2)\nend"),
    ],
)
def test_formatting_is_ignored(path, before, after):
    assert digest(path, before) == digest(path, after)


@pytest.mark.parametrize(
    ("path", "template", "before", "after"),
    [
        ("a.py", "def f():\n  if a:\n    b()\n%sc()", "  ", "    "),
        ("a.py", "def f(): return %s", "(a,)", "(a)"),
        ("a.py", "def f(): return %s", "a[b,]", "a[b]"),
        ("a.py", "def f(): return %s", "(a + b) * c", "a + b * c"),
        ("a.py", "def f(): return %s", "'a b'", "'a  b'"),
        ("a.py", "def f(): return %s", "f'{a} {b}'", "f'{a}  {b}'"),
        ("a.py", "def f(): return %s", "r'\\n'", "'\\n'"),
        ("a.py", "def f(): return %s", "g", "g()"),
        ("a.py", "%sdef f(): pass", "@cache\n", ""),
        ("a.js", "const f = %s", "[a, , b]", "[a, b]"),
        ("a.js", "const f = %s", "`${a},`", "`${a};`"),
        ("a.js", "%s f = 1", "const", "let"),
        ("a.rs", "fn f() { g()%s }", ";", ""),
        ("a.rs", "%sfn f() {}", "#[inline]\n", ""),
        ("a.rb", "def f; %s; end", "'\\n'", '"\\n"'),
        ("a.sh", "f() { echo %s; }", "'$a'", '"$a"'),
        ("a.c", "void f() { for (%s) g(); }", ";a;", ";;a"),
        ("A.java", "class A { char f = '%s'; }", ",", ";"),
        ("a.kt", 'fun f() = "a%sb"', " ", "  "),
        ("a.lua", "function f()\n  g(%s)\nend", "1", "2"),
    ],
)
def test_meaning_is_not_ignored(path, template, before, after):
    assert digest(path, template % before) != digest(path, template % after)
