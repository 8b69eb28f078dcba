"""Choose a method from the data, and say why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from swecore.data.findings import Problem
from swecore.maps import Maps
from swecore.motion.wave import Wave

INVERSION = "wave-inversion"
CORRELATION = "cross-correlation"
KALMAN = "ekf"


@dataclass(frozen=True, eq=False)
class Choice:
    method: str
    reason: str
    maps: Maps


def choose(waves: Sequence[Wave], run: Callable[[str], Maps]) -> Choice:
    """Invert the wave equation where its model fits, and use a method that does fit elsewhere."""
    maps, motion, survey = run(INVERSION), waves[0].motion, waves[0].survey
    if survey.fault:
        return Choice(INVERSION, "", maps)
    if (reason := _mismatch(maps)) is None:
        kind = "A continuous vibration" if motion.setup.vibration_frequency_hz else "A pulse"
        return Choice(INVERSION, f"{kind} from one source suits the wave equation.", maps)
    is_pulse = motion.setup.vibration_frequency_hz is None
    if is_pulse and motion.setup.source != "needle-across":
        return Choice(CORRELATION, reason, run(CORRELATION))
    if not is_pulse and _mismatch(pointwise := run(KALMAN)) is None:
        return Choice(KALMAN, reason, pointwise)
    return Choice(INVERSION, "", maps)


def _mismatch(maps: Maps) -> str | None:
    return next((f.message for f in maps.findings if f.problem is Problem.MODEL_MISMATCH), None)
