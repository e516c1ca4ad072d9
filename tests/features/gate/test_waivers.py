import pytest

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.waivers import comments_in, waiver_for
from support.project import places

RULE = Rule("2026-01-02-gotcha-no-eval", "m.md", ast_grep_id="theirs")


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.py", "eval(x)  # hive-ignore[no-eval]: trusted", "trusted"),
        ("a.py", "# hive-ignore[2026-01-02-gotcha-no-eval]: trusted\neval(x)", "trusted"),
        ("a.py", "# hive-ignore[no-eval]: one\n# hive-ignore[other]: two\neval(x)", "one"),
        ("a.py", "eval(x)  # noqa  hive-ignore[other, no-eval]: both", "both"),
        ("a.tsx", "  {/* hive-ignore[no-eval]: in JSX */}\neval(x)", "in JSX"),
        ("a.html", "<!-- hive-ignore[no-eval]: markup -->\neval(x)", "markup"),
        ("a.html.erb", "<%# hive-ignore[no-eval]: ERB %>\neval(x)", "ERB"),
        ("a.hbs", "{{!-- hive-ignore[no-eval]: Handlebars --}}\neval(x)", "Handlebars"),
        ("a.blade.php", "{{-- hive-ignore[no-eval]: Blade --}}\neval(x)", "Blade"),
        ("a.tmpl", "{{/* hive-ignore[no-eval]: Go */}}\neval(x)", "Go"),
        ("a.cshtml", "@* hive-ignore[no-eval]: Razor *@\neval(x)", "Razor"),
        ("a.bat", "REM hive-ignore[no-eval]: batch\neval(x)", "batch"),
        ("a.js", "eval(a.replace(/'/g, '')) // hive-ignore[no-eval]: it's ours", "it's ours"),
        ("Dockerfile", "RUN eval # hive-ignore[no-eval]: no extension", "no extension"),
        ("a.py", "eval(x)  # ast-grep-ignore: theirs", "ast-grep-ignore"),
        ("a.py", "eval(x)  # ast-grep-ignore: another", None),
        ("a.py", "eval(x)  # hive-ignore[no-eval]", None),
        ("a.c", "eval(x); /* hive-ignore[no-eval]: */", None),
        ("a.py", "eval(x)  # hive-ignore[other]: trusted", None),
        ("a.py", "eval('# hive-ignore[no-eval]: in a string')", None),
        ("a.py", "f()  # hive-ignore[no-eval]: not alone\neval(x)", None),
        ("a.py", "# hive-ignore[no-eval]: too far\n\neval(x)", None),
    ],
)
def test_what_waives_the_last_line(path, text, reason):
    waiver = waiver_for(RULE, text.count("\n") + 1, comments_in(path, text))
    assert (waiver and waiver.reason) == reason


def test_waivers_show_in_the_report_and_idle_ones_are_pointed_out(guarded):
    guarded.write({"src/a.py": "eval(x)  # hive-ignore[no-eval]: trusted\nf()  # hive-ignore[no-eval]: stale\n"})
    assert places(guarded.check("--strict"), "waived") == [("no-eval", "src/a.py", 1)]
    text = guarded.run("check").stdout
    assert "waived[no-eval]: src/a.py:1: trusted" in text and "src/a.py:2: unused waiver" in text
    assert guarded.check()["findings"][0]["waiver"]["new"]
    guarded.commit()
    assert not guarded.check("src/a.py")["findings"][0]["waiver"]["new"]
