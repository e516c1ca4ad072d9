"""Writes plain text into a sensor's regular expression."""

import re


def escaped(text: str) -> str:
    """Valid in JavaScript's dialect and in Rust's, which both refuse some of the escapes that `re.escape` writes."""
    return re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", text)
