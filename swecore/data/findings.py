"""Things that the user should know about an acquisition, said in words."""

from dataclasses import dataclass
from enum import StrEnum


class Problem(StrEnum):
    NO_WAVE = "no-wave"
    DECORRELATED = "decorrelated"
    MOTION_TOO_LARGE = "motion-too-large"
    IMPLAUSIBLE_SPEED = "implausible-speed"
    MODEL_MISMATCH = "model-mismatch"
    LOW_CONFIDENCE = "low-confidence"


@dataclass(frozen=True)
class Finding:
    """One or two sentences: what was seen, and what to check."""

    problem: Problem
    message: str
