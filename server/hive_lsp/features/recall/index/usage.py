"""What reading does to a memory: it is counted, and raises a confidence that then fades."""

from math import log1p
from typing import NamedTuple

RANKINGS = ("relevance", "reinforcements", "confidence", "hybrid")
HALF_LIFE = 30 * 24 * 3600
_GAIN = 0.3


class Usage(NamedTuple):
    reinforcements: int = 0
    confidence: float = 0.0  # from 0 to 1

    def after(self, seconds: float) -> "Usage":
        return self._replace(confidence=self.confidence * 0.5 ** (max(seconds, 0) / HALF_LIFE))

    def reinforced(self) -> "Usage":
        return Usage(self.reinforcements + 1, self.confidence + (1 - self.confidence) * _GAIN)

    def to_json(self) -> dict[str, float]:
        return {"reinforcements": self.reinforcements, "confidence": round(self.confidence, 3)}

    def rank(self, ranking: str, relevance: float) -> float:
        if ranking == "hybrid":
            return relevance * (1 + 0.5 * self.confidence + 0.1 * log1p(self.reinforcements))
        return self.reinforcements if ranking == "reinforcements" else self.confidence
