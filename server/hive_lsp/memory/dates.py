"""Dates as people type them in front matter."""

import re
from datetime import UTC, datetime

_SPELLINGS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_date(text: str) -> str | None:
    """The moment as an ISO time in UTC, or None if the text is no unambiguous date."""
    try:
        moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        return iso(moment.replace(tzinfo=moment.tzinfo or UTC))
    except (ValueError, OverflowError):
        pass
    for spelling in _SPELLINGS:
        try:
            return iso(datetime.strptime(text.replace(",", ""), spelling).replace(tzinfo=UTC))
        except ValueError:
            continue
    return None


def looks_like_date(text: str) -> bool:
    return re.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}", text) is not None
