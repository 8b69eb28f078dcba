"""Choose a method from the data, and say why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from swecore.data.findings import Problem
from swecore.maps import Maps
from swecore.methods import all_methods
from swecore.methods.cross_correlation.uniform import where_uniform
from swecore.motion.wave import Wave

INVERSION = "wave-inversion"
CORRELATION = "cross-correlation"
KALMAN = "ekf"


@dataclass(frozen=True, eq=False)
class ChosenMethod:
    method: str
    reason: str
    maps: Maps


def choose(waves: Sequence[Wave], run: Callable[[str], Maps]) -> ChosenMethod:
    """Invert the wave equation where it fits, and elsewhere show only what another method can."""
    maps, motion, survey = run(INVERSION), waves[0].motion, waves[0].survey
    is_pulse = motion.setup.vibration_frequency_hz is None
    if survey.fault:
        return ChosenMethod(INVERSION, "", maps)
    if (reason := _mismatch(maps)) is None:
        kind = "A pulse" if is_pulse else "A continuous vibration"
        return ChosenMethod(INVERSION, f"{kind} like this suits the wave equation.", maps)
    is_across = any(source.kind == "needle-across" for source in survey.sources)
    if is_pulse and not is_across and all_methods()[CORRELATION].objection(motion) is None:
        return ChosenMethod(CORRELATION, reason, where_uniform(run(CORRELATION), reason))
    if not is_pulse and is_across and _mismatch(pointwise := run(KALMAN)) is None:
        return ChosenMethod(KALMAN, reason, pointwise)
    return ChosenMethod(INVERSION, "", maps)


def _mismatch(maps: Maps) -> str | None:
    return next((f.message for f in maps.findings if f.problem is Problem.MODEL_MISMATCH), None)
