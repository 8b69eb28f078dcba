"""Choose a method from the data, and say why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from swecore.data.findings import Finding, Problem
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
    """Invert the wave equation, unless the picture is too small or the wave came from a formula.

    Any other wave that the equation does not explain gets no map: time of flight would read its
    lesions far too soft, and nothing would show that.
    """
    maps, motion = run(INVERSION), waves[0].motion
    is_pulse = motion.setup.vibration_frequency_hz is None
    if waves[0].survey.fault:
        return Choice(INVERSION, "", maps)
    if (fault := _mismatch(maps)) is None:
        kind = "A pulse" if is_pulse else "A continuous vibration"
        return Choice(INVERSION, f"{kind} like this suits the wave equation.", maps)
    is_across = any(source.kind == "needle-across" for source in waves[0].survey.sources)
    if is_pulse and not is_across and fault.problem is Problem.TOO_SMALL:
        return Choice(CORRELATION, fault.message, run(CORRELATION))
    if not is_pulse and is_across and _mismatch(pointwise := run(KALMAN)) is None:
        return Choice(KALMAN, fault.message, pointwise)
    return Choice(INVERSION, "", maps)


def _mismatch(maps: Maps) -> Finding | None:
    problems = Problem.MODEL_MISMATCH, Problem.TOO_SMALL
    return next((each for each in maps.findings if each.problem in problems), None)
