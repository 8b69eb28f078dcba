"""Recognise waves that the equations do not describe, and say what is wrong with them."""

from collections.abc import Sequence

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.motion import Motion
from swecore.methods.viscoelastic import plane_wave_of
from swecore.methods.wave_inversion.solution import Solution
from swecore.methods.wave_inversion.uncertainty import TOLERATED_ERROR
from swecore.motion.phasor import fit_phasor
from swecore.motion.wave import Wave
from swecore.support.arrays import Mask

# A jump is a step between neighbours that exceeds twice the steps beside it by this many SDs of
# the noise, and by this share of the motion. Motion is discontinuous if this share of its cells
# have one.
_JUMP_SDS, _JUMP_SIZE, _JUMPING_SHARE = 4.0, 0.04, 0.005

# The model has failed when a tenth of the measured nodes exceed this excess.
_FAILED_EXCESS = 25.0
# A wave that keeps its strength calls for negative viscosity in over this share of the nodes.
_UNDAMPED_SHARE = 0.5
# The first look and the fit never differ in typical speed by this factor unless the fit is lost.
_SPEED_FACTOR = 2.5


TOO_SMALL = Finding(
    Problem.MODEL_MISMATCH,
    "The picture is too small for the wave inversion, which needs 12 rows and 12 columns, and "
    "7 mm each way, beside the source.",
)


def before_fitting(waves: Sequence[Wave], lost: Sequence[Mask]) -> Finding | None:
    """Why the equations cannot hold, where that shows without solving them."""
    for wave, own in zip(waves, lost, strict=True):
        is_across = any(source.kind == "needle-across" for source in wave.survey.sources)
        frequency_hz = wave.motion.setup.vibration_frequency_hz
        if is_across and frequency_hz and _is_discontinuous(wave.motion, own, frequency_hz):
            return _mismatch("it jumps between neighbouring points, as no physical wave does")
    return None


def _is_discontinuous(motion: Motion, lost: Mask, frequency_hz: float) -> bool:
    """Waves that were computed point by point from a formula are, wherever the tissue changes."""
    fit = fit_phasor(motion.values, motion.t_s, frequency_hz)
    phasor, jumps = np.where(lost, np.nan, fit.amplitude), 0
    least = np.maximum(_JUMP_SDS * np.sqrt(2 * fit.variance), _JUMP_SIZE * np.abs(phasor))
    for values, enough in ((phasor, least), (phasor.T, least.T)):
        steps = np.abs(np.diff(values, axis=0))
        jumps += np.sum(steps[1:-1] - 2 * np.maximum(steps[2:], steps[:-2]) > enough[1:-2])
    return jumps > _JUMPING_SHARE * phasor.size


def is_undamped(solution: Solution) -> bool:
    """Whether the wave keeps more of its strength than any wave that spreads from an axis can."""
    measured = solution.local_sd < TOLERATED_ERROR
    is_lossless = solution.viscosity_pa_s[measured] == 0
    return bool(is_lossless.sum() > _UNDAMPED_SHARE * is_lossless.size)


def after_fitting(solution: Solution, waves: Sequence[Wave]) -> Finding | None:
    """Why the wave does not obey the equations, if that is so."""
    measured = solution.local_sd < TOLERATED_ERROR
    if not measured.any():
        return None
    # The first look sees the wave's own speed, which viscosity can raise far above √(μ₁/ρ).
    moduli = solution.elasticity_pa[measured], solution.viscosity_pa_s[measured]
    omega = solution.angular_frequency
    speed_m_s = omega / np.median(plane_wave_of(*moduli, omega, waves[0].motion.setup.density)[0])
    is_lost = all(
        abs(np.log(speed_m_s / wave.survey.speed_m_s)) > np.log(_SPEED_FACTOR) for wave in waves
    )
    if is_lost or np.quantile(solution.excess[measured], 0.9) > _FAILED_EXCESS:
        return _mismatch(
            "no isotropic tissue explains it. Check the source's kind and position, and that the "
            "record starts once the push has ended"
        )
    return None


def _mismatch(reason: str) -> Finding:
    return Finding(Problem.MODEL_MISMATCH, f"The wave does not fit the wave equation: {reason}.")
