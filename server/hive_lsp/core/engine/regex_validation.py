"""Finds why a regular expression cannot run as written. It compiles them, so it belongs inside a worker."""

import re

from regress import RegressError

from hive_lsp.core.engine.regex_match import FLAGS, compile_regex
from hive_lsp.core.engine.rule import Fault


def flags_fault(flags: str) -> Fault | None:
    if unknown := sorted(set(flags) - set(FLAGS)):
        return Fault("flags", f"unknown regex flag `{unknown[0]}`; the useful ones are i, s and u")
    return None


def regex_fault(key: str, pattern: str | None, flags: str) -> Fault | None:
    try:
        compile_regex(pattern or "", flags)
    except RegressError as error:
        hint = "; write `flags: i`, not (?i)" if "(?i)" in (pattern or "") else ""
        return Fault(key, f"`{key}` is not a valid JavaScript regular expression: {error}{hint}")
    if posix := re.search(r"(?<!\\)\[\^?\[:[a-z]+:\]", pattern or ""):
        return Fault(key, f"JavaScript has no POSIX classes such as `{posix[0]}]`; write \\s, \\d, \\w or a range")
    return None
