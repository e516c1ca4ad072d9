"""Dates as people type them in front matter."""

import re
from datetime import UTC, datetime

_SPELLINGS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
_ORNAMENT = (
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:gmt|utc)$"
    r"|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|(?<=sep)t\b|(?<=[a-z])\.|,"
)
_DATE_LIKE = (
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}",
    r"(?:\d{4}[-/.]\d\d?|\d\d?[-/.]\d{4})$",
    r"\d\d?\S{0,2} (?:\S+ ){1,3}\d{4}$",
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\S* (?:\S+ )?\d{4}$",
)


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_date(text: str) -> str | None:
    """The moment as an ISO time in UTC, or None if the text is no unambiguous date."""
    try:
        moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        return iso(moment.replace(tzinfo=moment.tzinfo or UTC))
    except (ValueError, OverflowError):
        pass
    words = re.sub(_ORNAMENT, " ", re.sub("[\u2010-\u2015年月]", "-", text.removesuffix("日"))).strip()
    time = ("", " %H:%M", " %H:%M:%S")[min(words.count(":"), 2)]
    for spelling in _SPELLINGS:
        try:
            return iso(datetime.strptime(words, spelling + time).replace(tzinfo=UTC))
        except ValueError:
            continue
    return None


def looks_like_date(text: str) -> bool:
    return any(re.match(form, text, re.IGNORECASE) for form in _DATE_LIKE)
