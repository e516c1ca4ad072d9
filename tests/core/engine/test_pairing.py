"""Which findings of a change are old ones. A line that ends in `NEW` must hold an introduced finding, and no other."""

import pytest

from hive_lsp.core.memory.model import Sensor
from support.engine import findings

SENSORS = {
    "ast": Sensor(kind="ast", pattern="requests.get($$$A)", absent="timeout"),
    "regex": Sensor(pattern=r"requests\.get\((?![^)]*timeout)", flags="s"),
}
WAIVER = "# hive-ignore[m0]: it streams"


def assert_verdict(sensor, before, after):
    before, after = ({"a.py": side} if isinstance(side, str) else side for side in (before, after))
    marked = [(path, n) for path, text in after.items() for n, line in enumerate(text.split("\n"), 1) if "NEW" in line]
    found = findings([sensor], before, {path: text.replace(" NEW", "") for path, text in after.items()})
    assert found and sorted((f.path, f.line) for f in found if f.state == "introduced") == sorted(marked)


def function(name, *body, parameters="url"):
    return f"def {name}({parameters}):\n" + "".join(f"    {line}\n" for line in body) + "\n"


BAD, GOOD = "return requests.get(url)", "return requests.get(url, timeout=5)"
STEPS = ("check(url)", "log('fetching', url)", "count += 1")
CHANGES = {
    "two calls rewrapped and requoted": (
        function("warm", "requests.get(", "    'users'", ")", "requests.get('orders', headers={'A': u'b'})"),
        function("warm", 'requests.get("users")', "requests.get(", '    "orders", headers={"A": "b"},', ")"),
    ),
    "dedented and joined": (
        function("f", "if ready:", "    page = requests.get(", "        url,  # the shop", "    )"),
        function("f", "page = requests.get(url)"),
    ),
    "a parameter renamed": (function("f", BAD), function("f", "return requests.get(link)", parameters="link")),
    "a literal named": (function("f", "return requests.get('http://a')"), function("f", "return requests.get(HOME)")),
    "its function renamed and its call edited": (
        function("f", *STEPS, BAD),
        function("fetch", *STEPS, "return requests.get(url, headers=AUTH)"),
    ),
    "its function becomes a wrapper": (
        function("f", *STEPS, BAD),
        function("fetch", *STEPS, "return requests.get(url.href)") + function("f", "return fetch(Link(url))"),
    ),
    "extracted into a function": (
        function("f", "check(url)", BAD),
        function("f", "check(url)", "return requests_get(url)") + function("requests_get", BAD),
    ),
    "moved to another file and restyled": (
        {"a.py": function("f", "return requests.get('a')") + function("g", *STEPS)},
        {"a.py": function("g", *STEPS), "b.py": function("f", "return requests.get(", '    "a"', ")")},
    ),
    "moved to another file and edited": (
        {"a.py": function("fetch", "return requests.get(url, auth=KEY)") + function("g", *STEPS)},
        {"a.py": function("g", *STEPS), "b.py": function("fetch", "return requests.get(url, auth=API_KEY)")},
    ),
    "entries of a long list sorted": (
        "CALLS = [\n    requests.get(b),\n    other(),\n    requests.get(a),\n]\n",
        "CALLS = [\n    other(),\n    requests.get(a),\n    requests.get(b),\n]\n",
    ),
    "an unrelated one in a new function in its place": (
        function("version", "return requests.get('1 + 1')", parameters=""),
        function("handle", "user = ask()", "result = requests.get(user) NEW", "return result", parameters=""),
    ),
    "an unrelated one in the same function": (
        function("f", "return requests.get('status')"),
        function("f", "user = ask()", "log(user)", "return requests.get(user.link, auth=KEY) NEW"),
    ),
    "mended, and copied in the same file": (function("f", BAD), function("f", GOOD) + function("g", f"{BAD} NEW")),
    "mended, and copied to another file": (
        {"a.py": function("f", BAD)},
        {"a.py": function("f", GOOD), "b.py": function("g", f"{BAD} NEW")},
    ),
    "mended as it moves, and copied": (
        {"a.py": function("fetch", BAD) + function("h", *STEPS)},
        {"a.py": function("h", *STEPS), "b.py": function("fetch", GOOD), "c.py": function("g", f"{BAD} NEW")},
    ),
    "a copy above the old one": (function("f", BAD), function("g", f"{BAD} NEW") + function("f", BAD)),
    "its waiver deleted": (function("f", WAIVER, BAD), function("f", f"{BAD} NEW")),
    "its waiver emptied": (function("f", WAIVER, BAD), function("f", "# hive-ignore[m0]", f"{BAD} NEW")),
    "a statement put between it and its waiver": (
        function("f", WAIVER, BAD),
        function("f", WAIVER, "go()", f"{BAD} NEW"),
    ),
    "a waived one gone, and an unwaived one elsewhere": (
        {"a.py": function("f", WAIVER, BAD)},
        {"a.py": function("f", "pass"), "b.py": function("g", f"{BAD} NEW")},
    ),
    "a waived and an unwaived twin swapped": (
        function("f", WAIVER, BAD) + function("g", BAD),
        function("g", BAD) + function("f", WAIVER, BAD),
    ),
    "a waived line split by a formatter": (
        f"{WAIVER}\nif ready: requests.get(url)\n",
        f"{WAIVER}\nif ready:\n    requests.get(url)\n",
    ),
}


@pytest.mark.parametrize("kind", SENSORS)
@pytest.mark.parametrize("name", CHANGES)
def test_what_a_change_introduces(name, kind):
    assert_verdict(SENSORS[kind], *CHANGES[name])


@pytest.mark.parametrize(
    ("sensor", "before", "after"),
    [
        (Sensor(pattern=r"get\(.*verify=False"), "get(\n    u, verify=False\n)\n", "get(u, verify=False)\n"),
        (Sensor(pattern='"latin-1"'), "f('latin-1')\n", 'f("latin-1")\n'),
        (Sensor(pattern=r"get\(.*verify=False"), "get(u, verify=True)\n", "get(u, verify=False) NEW\n"),
        (Sensor(pattern=r"assert ?\(.*,"), "assert a, 'why'\n", "assert (a, 'why') NEW\n"),
        (Sensor(pattern=r"\t"), "if a:\n    b()\n", "if a:\n\tb() NEW\n"),
        (Sensor(pattern=r"unsafe\(", absent="SAFETY"), "# SAFETY: ours\nunsafe(a)\n", "unsafe(a) NEW\n"),
        (
            Sensor(kind="ast", rule={"pattern": "commit()", "inside": {"kind": "for_statement", "stopBy": "end"}}),
            "for a in b:\n    add(a)\ncommit()\n",
            "for a in b:\n    add(a)\n    commit() NEW\n",
        ),
    ],
)
def test_a_match_that_only_formatting_reveals_is_no_new_mistake(sensor, before, after):
    assert_verdict(sensor, before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "import requests as rq\n" + function("f", "rq.get(url)"),
            "import requests\n" + function("f", "requests.get(url)"),
        ),
        ("import requests\nrequests.get(url)\n", "from requests import get\nget(url)\n"),
        ("import requests as a\na.get(URL)\na.get(URL)\n", "import requests as b\nb.get(URL)\nb.get(URL)\n"),
    ],
)
def test_changing_an_import_s_alias_introduces_nothing(before, after):
    assert_verdict(SENSORS["ast"], before, after)


def test_a_port_from_javascript_to_typescript_is_a_rename():
    before = {"a.js": "var a = require('a')\nfunction f(x) {\n  var n = eval('1 + ' + x)\n  return a(n)\n}\n"}
    port = (
        'import a from "a";\nexport function f(x: string) {\n  const n: number = eval(`1 + ${x}`);\n  return a(n);\n}\n'
    )
    assert_verdict(Sensor(pattern=r"eval\("), before, {"a.ts": port})
