"""Makes a `review` sensor from the code that a lesson without a sensor names as the mistake."""

import re

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory import prose, stated_code
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.syntax.languages import language_of

_NAME = r"[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*"
_CODE_LIKE = re.compile(r"[a-z0-9]_[a-z]|[A-Z]_[A-Z]|^[a-z]{2,}[A-Z][a-z]|\w\w(?:\.|::)[A-Za-z_]\w|\w\(|\w=\S|^--\w")
# In "Use A, not B" and "B is slow; prefer A", A is the advice.
_ADVICE = re.compile(
    r"(?i)(?:(?<!n't )(?<!not )(?<!never )\b(?:use|prefer|always|keep|must|needs?|requires?|without)\b|\bin favou?r of)"
    r".*?(?=\b(?:instead of|rather than|over|not|never)\b|;|$)"
)
_SHORTEST = 5
_MAX_EXAMPLE_LINES = 3


def review_sensor(memory: Memory) -> Sensor | None:
    anchored = memory.anchor.paths or memory.anchor.symbols
    if memory.sensor or memory.type not in ("attempt", "gotcha") or not anchored:
        return None
    advice = "".join(prose.instead_of(memory.body).split())
    named = [*_named_in_title(memory.title), *_bad_example_lines(memory.body)]
    mistakes = [
        code
        for code in dict.fromkeys(named)
        if len(code) >= _SHORTEST and "".join(code.split()).rstrip("()") not in advice and not _is_file(code, memory)
    ]
    if not mistakes:
        return None
    pattern = "|".join(map(code_as_regex, sorted(mistakes, key=len, reverse=True)))
    return Sensor(severity="review", message=memory.title, pattern=pattern)


def _named_in_title(title: str) -> list[str]:
    mistake = _ADVICE.sub(" ", title)
    words = re.findall(rf"(?<![\w@/.-]){_NAME}(?:\(\))?(?![\w/-])", re.sub("`[^`]*`", " ", mistake))
    return [code for code in [*prose.code_in(mistake), *words] if _CODE_LIKE.search(code)]


def _bad_example_lines(body: str) -> list[str]:
    """Only short examples: in a long one most lines are scenery, not the mistake."""
    lines = []
    for example in stated_code.mistaken_code(body):
        code = [line for raw in example.split("\n") if (line := re.sub(r"(?:^|\s)(?:#|//) .*", "", raw).strip(" \t;"))]
        if len(code) <= _MAX_EXAMPLE_LINES:
            lines += [line for line in code if _CODE_LIKE.search(line)]
    return lines


def _is_file(code: str, memory: Memory) -> bool:
    """A title names the file where the trouble was, which is not the mistake."""
    if any(path.endswith(code) for path in memory.anchor.paths):
        return True
    # A name such as `moment.js` is a library's as often as a file's.
    return language_of(code) not in (None, "javascript") and code.count(".") == 1 and "(" not in code


def code_as_regex(code: str, *, exact: bool = False) -> str:
    """Matches the code however it is spaced. Unless `exact`, `f()` stands for any call of `f`."""
    tokens = re.findall(r"[\w$]+|\S", code[:-1] if code.endswith("()") and not exact else code)
    body = r"\s*".join(escaped(token) for token in tokens)
    return r"(?<![\w$])" + body + (r"(?![\w$])" if re.match(r"[\w$]", tokens[-1]) else "")
