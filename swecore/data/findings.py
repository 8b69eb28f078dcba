"""Things that the user should know about an acquisition, said in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum


class Problem(StrEnum):
    NO_WAVE = "no-wave"
    DECORRELATED = "decorrelated"
    MOTION_TOO_LARGE = "motion-too-large"
    IMPLAUSIBLE_SPEED = "implausible-speed"
    MODEL_MISMATCH = "model-mismatch"
    CLIPPED = "clipped"
    CORRECTED = "corrected"
    LOW_CONFIDENCE = "low-confidence"
    SHOT_LEFT_OUT = "shot-left-out"


@dataclass(frozen=True)
class Finding:
    """One or two sentences: what was seen, and what to check."""

    problem: Problem
    message: str


def shot_left_out(name: str, reason: str) -> Finding:
    return Finding(Problem.SHOT_LEFT_OUT, f"{name} is left out. {reason}")


def of_shots(by_name: Mapping[str, Sequence[Finding]]) -> tuple[Finding, ...]:
    """Each finding once, headed by the names of its shots unless it is true of them all."""
    names: dict[Finding, list[str]] = {}
    for name, findings in by_name.items():
        for finding in dict.fromkeys(findings):
            names.setdefault(finding, []).append(name)
    return tuple(
        finding
        if len(its) == len(by_name)
        else Finding(finding.problem, f"{', '.join(its)}: {finding.message}")
        for finding, its in names.items()
    )
