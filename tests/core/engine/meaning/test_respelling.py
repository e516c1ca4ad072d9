"""However a file is respelt, the same calls are found."""

import random
from typing import NamedTuple

import pytest

from hive_lsp.core.engine.kinds import KINDS
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.engine.members import Members
from hive_lsp.core.engine.prefilter import Prefilter
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import LANGUAGES


class Style(NamedTuple):
    pattern: str
    imports: dict[str, str]  # each statement, and how the function is then written; `~` is a gap, and NEW an alias
    quotes: str
    keyword: str = ""
    holder: str = "%s"  # what the keywords are passed in
    comment: str = "//"
    ending: str = ";"
    trailing_comma: bool = True


STYLES = {
    "python": Style(
        "shop.net.send('a', $N, safe=0, retry=1)",
        {
            "import shop.net": "shop.~net.send",
            "import os, shop.net as NEW": "NEW~.send",
            "from shop import (~net as NEW,~)": "(NEW).send",
            "from shop.net import (~other,~send~)": "send",
            "from shop.net import send as NEW": "NEW",
            "from shop.net import *": "send",
            "import shop\nNEW = shop.net": "NEW.send",
        },
        "'\"",
        "%s=%s",
        comment="#",
        ending="",
    ),
    "typescript": Style(
        "net.send('a', $N, { safe: 0, retry: 1 })",
        {
            "import net from 'net'": "net~?.send",
            'import * as NEW from "node:net"': "NEW!.~send<T>",
            "import {~other,~send as NEW~} from~'net'": "NEW",
            "const {~send: NEW~} =~require('net')": "NEW",
            "const NEW = require(~'net'~)": "NEW['send']",
            "import first from 'net'\nconst { send } = first": "(send)",
        },
        "'\"`",
        "'%s': %s",
        "{ %s }",
    ),
    "go": Style(
        'net.Send("a", $N, T{safe: 0, retry: 1})',
        {'import "shop/net"': "net.~Send", 'import (\n"os"\nNEW "shop/net"\n)': "NEW.Send", 'import . "net"': "Send"},
        '"`',
        "%s: %s",
        "T{%s}",
    ),
    "java": Style(
        'shop.Net.send("a", $N)',
        {"": "shop~.Net.send", "import shop.*;": "Net.~<T>send", "import static shop.Net.send;": "send"},
        '"',
        trailing_comma=False,
    ),
    "kotlin": Style(
        'shop.Net.send("a", $N, safe = 0, retry = 1)',
        {"import shop.Net as NEW": "NEW?.send", "import shop.Net.send as NEW": "NEW", "import shop.*": "Net!!.send<T>"},
        '"',
        "%s = %s",
        ending="",
    ),
    "rust": Style(
        'shop::net::send("a", $N, T { safe: 0, retry: 1 })',
        {"": "::shop::net::send", "use shop::{~net::{~send as NEW~},~};": "NEW", "use shop::net;": "net::send::<T>"},
        '"',
        "%s: %s",
        "T { %s }",
    ),
    "csharp": Style(
        'Shop.Net.Send("a", $N, safe: 0, retry: 1)',
        {"using Shop;": "Net~.Send<T>", "using NEW = Shop.Net;": "NEW.Send", "using static Shop.Net;": "Send"},
        '"',
        "%s: %s",
        trailing_comma=False,
    ),
    "php": Style(
        "Shop\\Net::send('a', $N, safe: 0, retry: 1)",
        {"": "\\Shop\\Net::send", "use Shop\\{~Other,~Net as NEW~};": "NEW::send", "use Shop\\Net;": "Net::~send"},
        "'\"",
        "%s: %s",
    ),
}


def respelt(language, calls, chance):
    """A file that makes the calls, each of them a text and a number, in a style drawn at random."""
    style, record = STYLES[language], LANGUAGES[language]
    statement, callee = chance.choice(list(style.imports.items()))

    def call(text, number):
        quote = chance.choice(style.quotes)
        keywords = [style.keyword % pair for pair in chance.sample([("safe", 0), ("retry", 1)], 2) if style.keyword]
        items = [chance.choice(["%s", "(%s)"]) % f"{quote}{text}{quote}", str(number)]
        items += [style.holder % ",~".join(keywords)] if keywords else []
        closing = chance.choice(["", ",~"]) if style.trailing_comma else ""
        return f"x = ({callee}(~{',~'.join(items)}{closing})){style.ending}"

    body = (record.frame or "%s") % "\n".join(call(*each) for each in calls).removesuffix(";")
    first, *rest = f"{statement}\n{body}\n".replace("NEW", chance.choice(["q", "other_name", "Send2"])).split("~")
    gaps = ["", " ", "\n", f" {style.comment} send it\n  "]
    return record.opening + first + "".join(chance.choice(gaps) + piece for piece in rest)


@pytest.mark.parametrize("language", STYLES)
def test_respelling_changes_no_finding(language):
    sensor = Sensor(kind="ast", pattern=STYLES[language].pattern, message="$N")
    need, path = KINDS["ast"].required_literals(sensor)[0], LANGUAGES[language].example_path
    prefilter = Prefilter([need])
    chance = random.Random(language)
    for _ in range(150):
        calls = [(chance.choice("aab"), number) for number in range(3)]
        text = respelt(language, calls, chance)
        expected = [str(number) for word, number in calls if word == "a"]
        assert [hit.message for hit in find_hits(sensor, path, text)] == expected, text
        assert prefilter.candidates(text, path) and Members(text, path).meets(need), text
