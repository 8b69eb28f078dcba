"""Place a push that lies beyond the picture's edge, from how its wave spreads and when it comes.

Once the force has ended, each component of the motion obeys ü = (c² + ν ∂/∂t) ∇²u, and about an
axis ∇² = ∂²/∂r² + (1/r) ∂/∂r + ∂²/∂z². Only the middle term knows the distance r. It weakens the
wave as viscosity does, but alike at all frequencies.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter

from swecore.data.grid import step
from swecore.data.motion import Motion
from swecore.motion.drift import without_trend
from swecore.motion.onset import coarsened
from swecore.support.arrays import FloatArray
from swecore.support.robust import MAD_TO_SD
from swecore.support.units import MM, MS

_STRIP_M = 12 * MM
_BLUR_X_M, _BLUR_Z_M = 0.9 * MM, 2.0 * MM
_TRIALS_M = np.geomspace(1.5, 120, 90) * MM - 1.5 * MM
# From further than this, a push's wave is as good as plane.
_FARTHEST_M = 30 * MM
# How long before the clock's zero, or the first frame, a push may have been centred.
_LAUNCH_ERROR_S = 0.5 * MS
# The wave of an upright push crosses the strip with under this share of its slowness in depth.
_STEEPEST = 0.45
# From `_FARTHEST_M`, spreading alone leaves this share of the power in the strip's further half.
_LEAST_WEAKENING = 0.9


def distance_outside(motion: Motion, side: int, speed_m_s: float) -> float | None:
    """From the left (side −1) or right (+1) edge to the axis of a pulse that enters there.

    None when the wave has no such axis: it comes at a slant, or does not spread. A push that is
    stated to be one is then placed by its timing alone.
    """
    values, weights, grid = coarsened(motion)
    dz, dx, dt = step(grid.z_m), step(grid.x_m), motion.frame_interval_s
    strip = np.s_[:, ::-side]
    values, weights = (each[strip][:, : round(_STRIP_M / dx)] for each in (values, weights))
    values = values * (weights > 0.5)[..., None]
    sds = np.maximum([_BLUR_Z_M / dz, _BLUR_X_M / dx, 1.5 * _BLUR_X_M / speed_m_s / dt], 1)
    margins = np.ceil(2.5 * sds).astype(int)
    if (values.shape <= 2 * margins + 2).any():
        return None
    rows = np.arange(margins[0], len(values) - margins[0], max(int(sds[0]), 1))
    inner = np.s_[:, margins[1] : -margins[1], margins[2] : -margins[2]]
    by_row = {
        n: gaussian_filter1d(values, sds[0], 0, n, truncate=5)[rows] / dz**n for n in range(3)
    }
    is_clear = minimum_filter(weights, 2 * margins[:2] - 1)[rows][inner[:2]] > 0.5

    def derivative(z: int = 0, x: int = 0, t: int = 0) -> FloatArray:
        """Of the velocity, which has no offset and little drift."""
        across = gaussian_filter1d(by_row[z].astype(float), sds[1], 1, x, truncate=5) / dx**x
        whole = gaussian_filter1d(across, sds[2], 2, t + 1, truncate=5) / dt**t
        return whole[inner] * is_clear[..., None]

    rate = derivative(t=1)
    energy = np.square(rate).sum(axis=(1, 2))
    strong = energy > 0.3 * energy.max()
    down, inwards = (-np.sum(derivative(**{n: 1}) * rate, axis=(1, 2))[strong] for n in "zx")
    if not inwards.sum() > 0 or abs(down.sum()) > _STEEPEST * inwards.sum():
        return None
    near, far = (half.mean() for half in np.array_split(np.square(rate).max(axis=2), 2, axis=1))
    if far > _LEAST_WEAKENING * near and motion.setup.source != "push":
        return None
    x_m = (margins[1] + np.arange(rate.shape[1])) * dx
    flat = np.stack([derivative(x=2, t=t) + derivative(z=2, t=t) for t in (0, 1)])[:, strong]
    slope = np.stack([derivative(x=1, t=t) for t in (0, 1)])[:, strong]
    spreading_m, error_m = _by_spreading(derivative(t=2)[strong], flat, slope, x_m)
    # Noise swells both derivatives, and so sways their ratio little.
    speed = np.sqrt(energy[strong].sum() / np.square(slope[0]).sum())
    timing_m = _by_timing(by_row[0][strong].mean(axis=0), motion.t_s, dx, speed, sds[2] / 3)
    timing_error_m = speed * _LAUNCH_ERROR_S + 0.1 * timing_m
    if spreading_m > _FARTHEST_M:
        is_timed = motion.setup.source == "push" and timing_m < _FARTHEST_M
        return timing_m if is_timed else None
    if abs(timing_m - spreading_m) > 3 * np.hypot(error_m, timing_error_m):
        return spreading_m  # The clock did not start with the push.
    weight = error_m**2 / (error_m**2 + timing_error_m**2)
    return float(spreading_m + weight * (timing_m - spreading_m))


def _by_spreading(
    acceleration: FloatArray, flat: FloatArray, slope: FloatArray, x_m: FloatArray
) -> tuple[float, float]:
    """The distance that best fits the equation, with c² and ν free at each depth, and its error."""
    terms = np.concatenate([flat, slope, acceleration[None]])
    gram = np.einsum("azxt,bzxt->zxab", terms, terms, optimize=True)
    # From the five terms to the three of the equation, for each trial and column.
    mixing = np.zeros((len(_TRIALS_M), len(x_m), 3, 5))
    mixing[..., [0, 1, 2], [0, 1, 4]] = 1
    mixing[..., [0, 1], [2, 3]] = 1 / (_TRIALS_M[:, None, None] + x_m[:, None])
    normal = np.einsum("dxia,zxab,dxjb->dzij", mixing, gram, mixing, optimize=True)
    scale = np.sqrt(np.einsum("dzii->dzi", normal)) + 1e-300
    normal = normal / scale[..., None] / scale[..., None, :] + 1e-9 * np.eye(3)
    misfit = np.log(np.linalg.det(normal) / np.linalg.det(normal[..., :2, :2]))
    best_m, each_m = _TRIALS_M[misfit.sum(axis=1).argmin()], _TRIALS_M[misfit.argmin(axis=0)]
    # A lesion in the strip shows as scatter between depths. Noise passes for spreading, and so
    # shortens the distance, by about this much on simulations.
    bias_m = (best_m + _STRIP_M) * np.exp(np.median(misfit.min(axis=0)) / 2)
    return float(best_m), float(MAD_TO_SD * np.median(abs(each_m - best_m)) + bias_m + 1e-4)


def _by_timing(
    traces: FloatArray, t_s: FloatArray, pitch_m: float, speed_m_s: float, blur: float
) -> float:
    """How far the pulse in (column, time) had run when it crossed the first column."""
    velocity = without_trend(gaussian_filter1d(traces, blur, order=1, mode="nearest"))
    later = velocity[len(velocity) // 4 :]
    velocity *= np.sign(later.flat[np.abs(later).argmax()])
    launch_s = 0.0 if 0 <= t_s[0] <= 4 * _LAUNCH_ERROR_S else t_s[0]
    # A push's front passes between the velocity's peak and its fall through half of that.
    peaks = velocity.argmax(axis=1)
    is_past = np.arange(len(t_s)) > peaks[:, None]
    falls = (is_past & (velocity < velocity.max(axis=1, keepdims=True) / 2)).argmax(axis=1)
    arrival_s = (t_s[peaks] + t_s[np.maximum(falls, peaks)]) / 2
    runs_m = speed_m_s * (arrival_s - launch_s) - pitch_m * np.arange(len(traces))
    # The record may end before the pulse has crossed the far columns.
    heights = velocity.max(axis=1)
    is_crossed = (falls > 0) & (heights > 0.4 * heights[len(heights) // 4])
    return max(float(np.median(runs_m[is_crossed] if is_crossed.any() else runs_m)), pitch_m)
