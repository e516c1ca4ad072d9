"""A regex sensor with `skip` leaves comments or strings alone."""

import pytest

from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor


def found(path, text, skip, pattern=r"old_\w", **keys):
    return [hit.text for hit in find_hits(Sensor(pattern=pattern, skip=skip, **keys), path, text)]


# old_c is in a comment, old_s in a string, old_d in a docstring, and old_x in code.
@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.py",
            "'''old_d'''\ndef f():\n    r'''é\n    old_d'''\n    g('# old_s', f'{old_x}', '''old_s''')  # old_c\n",
        ),
        ("a.py", "a = b // old_x\nc = (\n    'old_s'\n)\n"),
        ("a.ts", "/** old_c */ f('//old_s', /['/]/, old_x, `old_s ${old_x + 'old_s'}`) // it's old_c\n"),
        ("a.tsx", "const a = <p>it's http://a {old_x} it's {/* old_c */}</p>\n"),
        ("a.go", 'package a\n// old_c\nvar a = f(`\\`, old_x, \'"\', "old_s")\n'),
        ("a.rs", '/// old_c\nfn f<\'a>(a: &\'a A) { /* /* */ old_c */ g(r#""old_s"#, old_x); }\n'),
        ("a.java", 'class A { /* old_c */ String a = "old_s" + old_x; }\n'),
        ("a.cs", 'class A { string a = $"old_s {old_x}" + @"old_s"; } // old_c\n'),
        ("a.kt", 'val a = "old_s ${old_x}" /* old_c */\n'),
        ("a.rb", '=begin\nold_c\n=end\na = "old_s #{old_x}" # old_c\n'),
        ("a.php", "<?php #[old_x]\nfunction f() { g('old_s'); } # old_c\n"),
        ("a.sh", 'echo a#old_x "old_s $(old_x)" # old_c\n'),
        ("a.lua", "--[[\nold_c\n]]\nold_x('old_s')\n"),
        ("a.yml", "a: http://b#old_x # old_c\nc: 'old_s'\n"),
        ("a.sql", "select old_x, '-- old_s' /* old_c */ -- old_c\n"),
        ("a.md", "# old_x\n<!-- old_c -->\n"),
        ("Dockerfile", "# old_c\nCOPY a/* b\nRUN get http://a/#old_x\n"),
        ("tool", "#!/usr/bin/env python3\n'''old_d'''\na // old_x\n"),
        (
            "a.vue",
            "<!-- old_c --><a @b=\"old_x\">//old_x</a><script>'old_s'+1 // old_c\n</script>",
        ),
        ("a.html", "<style>/* old_c */</style><script>old_x('<!-- old_s')</script>old_x\n"),
    ],
)
def test_comments_and_strings_are_told_from_code(path, text):
    everything = found(path, text, ())
    assert found(path, text, ("comments",)) == [word for word in everything if word[-1] in "sx"]
    assert found(path, text, ("strings",)) == [word for word in everything if word[-1] in "cx"]
    assert found(path, text, ("comments", "strings")) == [word for word in everything if word[-1] == "x"]


@pytest.mark.parametrize(
    ("pattern", "text", "count"),
    [
        (r"get\(.*verify", "get(u)  // no verify", 0),
        (r"get\(.*", "get(u)  // why", 1),
        (r"get\(.*\)", "/* get( */ get(u)", 1),
        (r"^\s*.*TODO", "  // TODO", 0),
        (r"\s+$", "a  // why", 0),
        (r"open\('a", "open('a')", 1),
        (r"'admin' ==", "'admin' == a", 1),
        (r"'admin'", "f('admin')", 0),
        (r"get\(.*\)", "log('get(u)')", 0),
    ],
)
def test_a_match_that_is_partly_prose(pattern, text, count):
    assert len(found("a.js", text + "\n", ("comments", "strings"), pattern)) == count


def test_a_skipped_comment_excuses_only_where_absent_asks_for_one():
    text = "fn f() {\n// SAFETY: checked\nunsafe { g() } }\n"
    assert found("a.rs", text, ("comments",), "unsafe", absent="checked") == ["unsafe"]
    assert found("a.rs", text, ("comments",), "unsafe", absent="// SAFETY") == []


def test_an_unknown_entry_is_a_fault():
    fault = find_fault(Sensor(pattern="a", skip=("coments",)))
    assert fault.key == "skip" and "`comments`" in fault.message
