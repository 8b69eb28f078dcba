"""Check the directions of a record's axes against its wave."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_erosion, gaussian_filter

from swecore.data.acquisition import Frames, Shot
from swecore.data.findings import Finding, Problem
from swecore.data.grid import CartesianGrid
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.data.setup import Setup
from swecore.motion.axis import find_axes
from swecore.motion.frequencies import at_each_frequency, with_frequencies
from swecore.motion.phasor import fit_phasor
from swecore.motion.profiles import Profiles
from swecore.motion.timing import even_motion
from swecore.motion.tracking import Tracked
from swecore.support.errors import InputError
from swecore.support.units import DEGREE, MS

_SMOOTHING_PIXELS = 1.5
# Time runs backwards when the median loss tangent is under this, and this share of the wave gains
# energy. A lossless wave has about half.
_CLEAR_GAIN, _GAINING_SHARE = -0.03, 0.65
_UPRIGHT_RAD = 30 * DEGREE

REVERSED = Finding(
    Problem.CORRECTED,
    "The vibration grows as it travels, so its frames run backwards in time, as the opposite sign "
    "of a phasor makes them. They were turned round.",
)
TRANSPOSED = Finding(
    Problem.CORRECTED,
    "The wave spreads from a line across the picture, so the depth and lateral axes, which have "
    "one length, were stored the other way round. They were swapped.",
)


def forwards(motion: Motion) -> Motion:
    """A vibration with its frames turned round, if tissue would have to feed it as it stands.

    With u = Re(U exp(iωt)), Helmholtz's equation gives ∇²U / U = −ρω²/(μ₁ + iωμ₂), whose imaginary
    part is positive in any real tissue.
    """
    if not (frequency_hz := motion.setup.vibration_frequency_hz) or min(motion.grid.shape) < 12:
        return motion
    fit = fit_phasor(at_each_frequency(motion)[0].values, motion.t_s, frequency_hz)
    phasor = gaussian_filter(fit.amplitude, _SMOOTHING_PIXELS)
    rows, columns = motion.grid.axes.values()
    # A ray's neighbours are further off at greater radii, and the wave spreads as they part.
    lever = columns.clip(1e-6) if motion.is_ray_scan else 1.0
    down = np.gradient(np.gradient(phasor, rows, axis=0), rows, axis=0) / lever**2
    along = np.gradient(lever * np.gradient(phasor, columns, axis=1), columns, axis=1) / lever
    is_clear = binary_erosion(motion.quality >= POOR_QUALITY, iterations=4)
    is_clear &= np.abs(phasor) ** 2 > 4 * np.median(fit.variance)
    ratio = ((down + along) * phasor.conj())[is_clear]
    if not ratio.size:
        return motion
    loss = ratio.imag / (np.abs(ratio) + 1e-300)
    if np.median(loss) > _CLEAR_GAIN or np.mean(loss < 0) < _GAINING_SHARE:
        return motion
    values = np.ascontiguousarray(motion.values[..., ::-1])
    return replace(motion, values=values, findings=(*motion.findings, REVERSED))


def may_be_transposed(frames: Frames, setup: Setup) -> bool:
    """Whether depth and lateral position could be swapped unseen, and the wave could show it."""
    is_square = isinstance(frames.grid, CartesianGrid) and len(set(frames.grid.shape)) == 1
    return is_square and setup.source not in ("needle-across", "vibrator")


def provisional_motion(tracked: Tracked | None, shot: Shot) -> Motion | None:
    """The motion as the file states it, before the user's corrections; None if there is none."""
    if tracked is None:
        return None
    # Any clock will do for a pulse, and a vibration is found on it again.
    t_s = np.arange(tracked.frames.values.shape[-1]) * MS if shot.t_s is None else shot.t_s
    setup = shot.setup.replace(vibration_frequency_hz=None) if shot.t_s is None else shot.setup
    try:
        return with_frequencies(even_motion(tracked, t_s, None, setup))
    except InputError:
        return None


def has_upright_source(tracked: Tracked | None, shot: Shot) -> bool:
    """Whether a wave spreads sideways from an axis that runs down the picture, or from its side."""
    if (motion := provisional_motion(tracked, shot)) is None:
        return False
    across = Profiles.of(motion, axis=1)
    if across.flow is None:
        return False
    speed_m_s = across.speed_m_s(0.5)
    if axes := find_axes(motion, speed_m_s):
        return all(abs(axis.angle_rad) < _UPRIGHT_RAD for axis in axes)
    if shot.setup.source is None:
        return False  # A vibrator's wave may come from anywhere.
    # A wave that runs along one axis seems several times faster along the other.
    down = Profiles.of(motion, axis=0)
    return down.flow is None or down.speed_m_s(0.5) > 2 * speed_m_s
