"""Recognise waves that the equations do not describe, and say what is wrong with them."""

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.motion import Motion
from swecore.methods.wave_inversion.geometry import Geometry, InPlane
from swecore.methods.wave_inversion.solver import Solution
from swecore.methods.wave_inversion.trust import TOLERATED_ERROR
from swecore.motion.phasor import fit_phasor
from swecore.motion.survey import PLAUSIBLE_SPEEDS_M_S, Survey
from swecore.support.arrays import Mask
from swecore.support.units import MM

# A tear is a step between neighbours that exceeds twice the steps beside it by this many SDs of
# the noise, and by this share of the motion. Motion is torn if this share of its cells have one.
_TEAR_SDS, _TEAR_SIZE, _TORN_SHARE = 4.0, 0.04, 0.005

# The model has failed when a tenth of the measured nodes exceed this excess...
_FAILED_EXCESS = 25.0
# ...or this one, if something else is amiss too.
_SUSPECT_EXCESS = 3.0
# A wave that keeps its strength calls for negative viscosity in over this share of the nodes.
_UNDAMPED_SHARE = 0.7
# The first look and the fit never differ in typical speed by this factor unless the fit is lost.
_SPEED_FACTOR = 2.5


TOO_SMALL = Finding(
    Problem.MODEL_MISMATCH,
    "The picture is too small for the wave inversion, which needs 12 rows and 12 columns, and "
    "7 mm each way, beside the source.",
)


def before_fitting(motion: Motion, wave: Survey, lost: Mask, geometry: Geometry) -> Finding | None:
    """Why the equations cannot hold, where that shows without solving them."""
    if len(wave.sources) > 1:
        return _mismatch("it comes from several pushes")
    if isinstance(geometry, InPlane):
        bounds, x_m = motion.grid.bounds, geometry.x_m
        if x_m is None or not bounds.x_min - 0.1 * MM <= x_m <= bounds.x_max + 0.1 * MM:
            return _mismatch("it is a plane wave, or its source lies outside the picture")
    elif (frequency_hz := motion.setup.vibration_frequency_hz) and _is_torn(
        motion, lost, frequency_hz
    ):
        return _mismatch("it jumps between neighbouring points, as no physical wave does")
    return None


def _is_torn(motion: Motion, lost: Mask, frequency_hz: float) -> bool:
    """Waves that were computed point by point from a formula are, wherever the tissue changes."""
    fit = fit_phasor(motion.values, motion.t_s, frequency_hz)
    phasor, tears = np.where(lost, np.nan, fit.amplitude), 0
    least = np.maximum(_TEAR_SDS * np.sqrt(2 * fit.variance), _TEAR_SIZE * np.abs(phasor))
    for values, enough in ((phasor, least), (phasor.T, least.T)):
        steps = np.abs(np.diff(values, axis=0))
        tears += np.sum(steps[1:-1] - 2 * np.maximum(steps[2:], steps[:-2]) > enough[1:-2])
    return tears > _TORN_SHARE * phasor.size


def after_fitting(solution: Solution, motion: Motion, wave: Survey) -> Finding | None:
    """Why the wave does not obey the equations, if that is so."""
    measured = solution.uncertainty < TOLERATED_ERROR
    if not measured.any():
        return None
    excess = np.quantile(solution.excess[measured], 0.9)
    speeds = np.sqrt(solution.elasticity_pa[measured] / motion.setup.density)
    is_suspect = excess > _SUSPECT_EXCESS or speeds.max() > PLAUSIBLE_SPEEDS_M_S[1]
    if is_suspect and np.mean(solution.viscosity_pa_s[measured] == 0) > _UNDAMPED_SHARE:
        return _mismatch("it does not weaken as it spreads, so it seems to be a plane wave")
    is_lost = abs(np.log(np.median(speeds) / wave.speed_m_s)) > np.log(_SPEED_FACTOR)
    if excess > _FAILED_EXCESS or is_lost:
        return _mismatch(
            "it may be a plane wave or come from several pushes. Check the source's kind and "
            "position"
        )
    return None


def _mismatch(reason: str) -> Finding:
    opening = "The wave does not fit the inversion's model of one source in the picture"
    return Finding(Problem.MODEL_MISMATCH, f"{opening}: {reason}.")
