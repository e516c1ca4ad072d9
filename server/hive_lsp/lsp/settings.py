"""The user's settings, read from whichever form the client sends them in."""

from enum import Enum
from typing import Any, NamedTuple

SECTION = "hiveLsp"


class ExistingFindings(Enum):
    """How findings in committed code are shown."""

    INFORMATION = "information"
    HINT = "hint"
    OFF = "off"
    FULL = "full"  # with the sensor's own severity


class Settings(NamedTuple):
    existing: ExistingFindings = ExistingFindings.INFORMATION

    def updated(self, section: dict[str, Any]) -> "Settings":
        """A setting that is left out keeps its value, and an unknown value means the default."""
        if "existing" not in section:
            return self
        try:
            return self._replace(existing=ExistingFindings(str(section["existing"]).lower()))
        except ValueError:
            return self._replace(existing=Settings().existing)


def our_section(sent: Any) -> dict[str, Any]:
    """Clients send the settings nested under the section's name, with it as a prefix, or bare."""
    section = sent.get(SECTION, sent) if isinstance(sent, dict) else None
    if not isinstance(section, dict):
        return {}
    return {key.removeprefix(f"{SECTION}."): value for key, value in section.items()}
