"""Code inside pages, components and scripts with no extension."""

import pytest

from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor

EVAL = Sensor(kind="ast", pattern="eval($A)")


def found(sensor, path, text):
    """The file's own text at each hit, which shows that the position is true."""
    lines = text.split("\n")
    return [lines[h.span.line - 1][h.span.column - 1 : h.span.end_column - 1] for h in find_hits(sensor, path, text)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.vue", "<template><p>é😀 eval(no)</p></template><script>eval(yes)</script>"),
        ("a.vue", '<script setup lang="ts" generic="T extends A<B>">\nconst a = <T>eval(yes)\n</script>'),
        ("a.vue", "<script lang='tsx'>\nconst a = <p>{eval(yes)}</p>\n</script>"),
        ("a.vue", "<script>\nexport default {}\n</script>\n<script setup>\neval(yes)\n</script>"),
        ("a.vue", "<!-- <script>eval(no)</script> -->\n<script>eval(yes)</script>"),
        ("a.vue", '<script src="a.js" />\n<template>eval(no)</template>\n<script>eval(yes)</script>'),
        ("a.vue", "<template>{{ '<script>' }} eval(no)</template>\n<script>eval(yes)</script>"),
        ("a.vue", '<script lang="coffee">eval(no)</script><script>eval(yes)</script><style>a{b:eval(no)}</style>'),
        ("a.svelte", "{#if a <b}it's{/if}\n<script context=module>eval(yes)</script>\n<Script>eval(no)</Script>"),
        ("a.svelte", "<textarea on:input={() => a} />{'<!--'}\n<script>eval(yes)</script>"),
        ("a.astro", "<script define:vars={{ a: () => eval(no) }}>eval(yes)</script>"),
        ("a.astro", "---\nconst a: A = eval(yes)\n---\n<p>eval(no)</p>\n---\n"),
        ("a.astro", "---\nconst a = '<script>'\n---\neval(no)<script>let a: A = eval(yes)</script>"),
        ("a.html", '<SCRIPT TYPE="text/javascript">eval(yes)</SCRIPT >'),
        ("a.html", '<a title="<script>">eval(no)</a><script type=module>eval(yes)</script>'),
        ("a.html", '<script type="text/x-template">eval(no)</script><script>eval(yes)'),
        ("a.html", "<textarea><script>eval(no)</script></textarea><script>eval(yes)</script>"),
        ("a.html", "<script>a = `</script>\n<script>eval(yes); b = ``</script>"),
        ("a.htm", "<script>\n<!--\neval(yes)\n//-->\n</script>"),
        ("bin/tool", "#!/usr/bin/env -S python3.12 -u\neval(yes)\n"),
        ("bin/tool", "#!/usr/bin/env -S uv run --script\neval(yes)\n"),
        ("bin/tool", "#! /usr/local/bin/node\neval(yes)\n"),
        ("bin/tool", "#!/usr/bin/env -S deno run -A\nlet a: A = eval(yes)\n"),
        ("bin/tool.cgi", "#!/usr/bin/python\neval(yes)\n"),
    ],
)
def test_code_is_found_where_it_stands_and_nothing_else_is(path, text):
    assert found(EVAL, path, text) == ["eval(yes)"]


@pytest.mark.parametrize(
    ("language", "pattern", "expected"),
    [
        ("javascript", "f($A)", ["f(1)"]),
        ("typescript", "f($A)", ["f(1)"]),
        ("python", "f($A)", []),
        ("css", "a { color: $A; }", ["a { color: red; }"]),
        ("html", "<b>$A</b>", ["<b>x</b>"]),
    ],
)
def test_a_sensor_with_a_language_reads_that_part_of_a_component(language, pattern, expected):
    text = '<template><b>x</b></template>\n<script lang="ts">f(1)</script>\n<style>a { color: red; }</style>\n'
    sensor = Sensor(kind="ast", pattern=pattern, language=language, paths=("**/*.vue",))
    assert found(sensor, "a.vue", text) == expected


@pytest.mark.parametrize(
    ("path", "attributes", "is_fixed"),
    [("a.html", "", False), ("a.html", "type=module", True), ("a.astro", "is:inline", False), ("a.vue", "setup", True)],
)
def test_only_a_module_is_given_an_import(path, attributes, is_fixed):
    sensor = EVAL._replace(fix="parse($A)", imports=("import { parse } from 'safe'",))
    [hit] = find_hits(sensor, path, f"<script {attributes}>\neval(a)\n</script>\n")
    assert (bool(hit.fix), bool(hit.no_fix)) == (is_fixed, not is_fixed)


def test_a_rule_for_scripts_compiles_under_a_scope_of_pages():
    assert find_fault(Sensor(kind="ast", rule={"kind": "call_expression"}, paths=("**/*.html",))) is None


@pytest.mark.parametrize(
    ("path", "first_line", "scope", "is_read"),
    [
        ("tool", "", "", True),
        ("tool", "#!/usr/bin/python3", "", True),
        ("rules.star", "", "", True),
        ("tool", "#!/usr/bin/env node", "", False),
        ("tool", "#!/usr/bin/perl -w", "", False),
        ("a.pl", "", "a.pl", False),
        ("a.R", "", "", False),
        ("a.js", "", "**/*.{py,js}", False),
        ("Makefile", "", "", False),
        ("Gemfile", "", "", False),
        ("README", "", "", False),
        ("a.j2", "", "**/*.j2", True),
    ],
)
def test_a_sensor_with_a_language_leaves_other_languages_alone(path, first_line, scope, is_read):
    sensor = Sensor(kind="ast", pattern="exit($A)", language="python", paths=(scope,))
    assert bool(found(sensor, path, f"{first_line}\nexit(1)\n")) == is_read


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("std::move($A)", "namespace a { template <class T> T f(T x) { return std::move(x); } }"),
        ("new $T", "inline A *f() { return new A; }"),
        ("gets($A)", "static void f(char *new) { gets(new); }"),
    ],
)
def test_a_header_is_read_as_c_or_cpp(pattern, text):
    assert len(found(Sensor(kind="ast", pattern=pattern), "a.h", text)) == 1
