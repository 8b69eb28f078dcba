"""Find the axes of needles and pushes: lines that energy leaves on both sides.

Each is found roughly by a Radon transform of the outflow, and then exactly by making the motion
beside it its own mirror image. Lengths are in metres and angles in radians.
"""

from typing import NamedTuple

import numpy as np

from swecore.data.grid import step
from swecore.data.motion import Motion
from swecore.motion.onset import Onset, onsets_of
from swecore.support.arrays import FloatArray
from swecore.support.progress import SILENT
from swecore.support.robust import MAD_TO_SD
from swecore.support.units import DEGREE, MM

_TRIAL_ANGLES = np.arange(-57, 58, 3) * DEGREE
# Outflow is read this far from the line: outside a needle, and short of a comb's next push.
_OUTFLOW_AT_M = 1.5 * MM
_MIRROR_REACH_M = 2.7 * MM
_SEGMENT_M = 2 * MM
# A close view parts the pushes of a comb, and a wide one finds a slow or faint source.
# Each group is tried only if those before it found nothing.
_ZOOMS = (0.7, 1.0), (1.6,), (2.5,)
_MOST_AXES = 8
# Against the strongest outflow, the least that a comb's push may have; against the strongest flux
# anywhere, the least that any source may have; and the least share of the flux beside an axis that
# leads straight away from it. Each lies midway between simulated sources and impostors.
# A vibrator just above the picture sends out more, and so an unnamed one must pass twice that.
_WEAKEST_PUSH, _WEAKEST_SOURCE, _LEAST_OUTWARD = 0.3, 0.3, 0.3
_LEAST_SYMMETRY = 0.5
_SHORTEST_M = 4 * MM


class SourceAxis(NamedTuple):
    """A line through `x_m` at the picture's middle depth, with its standard errors.

    symmetry: the correlation of the shear on its two sides.
    """

    x_m: float
    angle_rad: float
    x_error_m: float = 0.0
    angle_error_rad: float = 0.0
    symmetry: float = 0.0


def find_axes(motion: Motion, speed_m_s: float) -> list[SourceAxis]:
    """Every axis in the picture, from left to right.

    Each maximises, over straight lines, the sum along the line of min(F·n, −F′·n), where n is its
    normal and F and F′ are the energy flux −v̇∇v a little to its right and left. `_mirrored` then
    refines it. The method is our own.

    speed_m_s: the wave's rough speed, which sets how long a pulse's onset is watched.
    """
    onset_at = onsets_of(motion, speed_m_s)
    for zooms in _ZOOMS:
        views = SILENT.map(lambda zoom: _axes_in(motion, onset_at(zoom)), zooms)
        if found := max(views, key=lambda each: sum(axis.symmetry for axis in each)):
            break
    return found


def _axes_in(motion: Motion, onset: Onset) -> list[SourceAxis]:
    middle_z_m, setup = float(motion.image_grid.z_m.mean()), motion.setup
    may_be_vibrator = setup.vibration_frequency_hz and setup.source is None
    least_outward = _LEAST_OUTWARD * (2 if may_be_vibrator else 1)
    grid = onset.grid
    pixel_m = max(step(grid.x_m), step(grid.z_m))
    away_m = max(onset.zoom * _OUTFLOW_AT_M, 2 * pixel_m)
    depths_m = grid.z_m[:: max(len(grid.z_m) // 40, 1)]
    margin_m = np.ptp(depths_m) / 2
    trials_m = np.arange(grid.x_m[0] - margin_m, grid.x_m[-1] + margin_m, away_m / 4)
    # (angle, depth, trial)
    leans_m = np.outer(np.tan(_TRIAL_ANGLES), depths_m - middle_z_m)[..., None]
    outflow = onset.outflow(trials_m + leans_m, depths_m, _TRIAL_ANGLES, away_m)
    # A tilted line is longer between the same depths.
    outflow /= np.cos(_TRIAL_ANGLES)[:, None, None]
    strongest, axes = outflow.sum(axis=1).max(), list[SourceAxis]()
    for _ in range(_MOST_AXES + 2):
        scores = outflow.sum(axis=1)
        turn, trial = np.unravel_index(scores.argmax(), scores.shape)
        if scores[turn, trial] <= _WEAKEST_PUSH * strongest:
            break
        rough = SourceAxis(float(trials_m[trial]), float(_TRIAL_ANGLES[turn]))
        axis = _mirrored(onset, rough, middle_z_m, motion.beam_angle_at(rough.x_m))
        is_new = all(abs(axis.x_m - other.x_m) > away_m for other in axes)
        if is_new and _is_source(onset, axis, middle_z_m, away_m, least_outward):
            axes.append(axis)
        elif not axes:
            break
        crossing_m = rough.x_m + leans_m[turn] - leans_m
        is_near = (trials_m > crossing_m - 1.4 * away_m) & (trials_m < crossing_m + 1.4 * away_m)
        outflow[is_near & (outflow > 0)] = 0
    return sorted(axes)


def _is_source(
    onset: Onset, axis: SourceAxis, middle_z_m: float, away_m: float, least_outward: float
) -> bool:
    z_m = onset.grid.z_m
    x_m = axis.x_m + (z_m - middle_z_m) * np.tan(axis.angle_rad)
    outflow = onset.outflow(x_m.reshape(1, -1, 1), z_m, np.array([axis.angle_rad]), away_m).ravel()
    sides_m = np.array([[-away_m], [away_m]])
    beside = x_m + sides_m * np.cos(axis.angle_rad), z_m - sides_m * np.sin(axis.angle_rad)
    size = np.nan_to_num(np.hypot(*onset.sample(onset.flux, *beside)).mean(axis=0))
    rows = min(round(_SHORTEST_M * np.cos(axis.angle_rad) / step(z_m)) + 1, len(z_m))
    best_stretch = np.convolve(outflow, np.ones(rows) / rows, "valid").max()
    return bool(
        axis.symmetry > _LEAST_SYMMETRY
        and outflow @ size > least_outward * (size @ size)
        and best_stretch > _WEAKEST_SOURCE * np.quantile(np.hypot(*onset.flux), 0.99)
    )


def _mirrored(onset: Onset, rough: SourceAxis, middle_z_m: float, beam_rad: float) -> SourceAxis:
    """The line near a rough one about which the motion is most nearly symmetric.

    If the axis lies δ to the right of the line, the odd part of the motion at distance r is −δ
    times the slope of the even part. Each short segment gives its own δ, and a robust straight
    line through them moves the axis. Two other things are odd. The beam sees part of a tilted
    needle's radial motion, which follows from the even part since tissue keeps its volume. And a
    comb's other waves pass through, for which a term in r alone is allowed.
    """
    x_m, angle = rough.x_m, rough.angle_rad
    axis = SourceAxis(x_m, angle)
    for attempt in range(8):
        along_m, shift_m, weight, symmetry = _segment_shifts(
            onset, x_m, angle, middle_z_m, beam_rad, allow_slope=attempt > 1
        )
        if len(along_m) < 3:
            return axis
        design = np.vander(along_m, 2, increasing=True)
        robust = weight
        for _ in range(4):
            inverse = np.linalg.pinv((design.T * robust) @ design)
            fit = inverse @ (design.T * robust) @ shift_m
            miss_m = np.abs(shift_m - design @ fit)
            scatter_m = MAD_TO_SD * np.quantile(miss_m, 0.5, weights=weight, method="inverted_cdf")
            robust = weight / (1 + (miss_m / (2.4 * scatter_m + 0.01 * MM)) ** 2)
        # The sandwich estimate, which trusts the scatter and not the weights.
        errors = np.linalg.norm(inverse @ (design.T * robust * miss_m), axis=1)
        turn = float(np.clip(fit[1], -0.1, 0.1))
        x_m += float(np.clip(fit[0], -MM, MM) / np.cos(angle))
        angle = float(np.clip(angle + turn, -70 * DEGREE, 70 * DEGREE))
        axis = SourceAxis(x_m, angle, errors[0], errors[1], symmetry)
        if attempt > 2 and abs(fit[0]) < 0.005 * MM and abs(turn) < 0.03 * DEGREE:
            break
    return axis


def _segment_shifts(
    onset: Onset, x_m: float, angle: float, middle_z_m: float, beam_rad: float, allow_slope: bool
) -> tuple[FloatArray, FloatArray, FloatArray, float]:
    """Where each segment lies along a line, its δ and its weight; and the symmetry of all."""
    grid = onset.grid
    reach_m = max(onset.zoom * _MIRROR_REACH_M, 4 * step(grid.x_m))
    pitch_m = reach_m / 10
    r_m = np.arange(1, round(reach_m / pitch_m) + 1) * pitch_m
    half_m = np.abs(grid.z_m - middle_z_m).max() / np.cos(angle)
    segments = int(np.clip(2 * half_m / _SEGMENT_M, 4, 40))
    along_m = np.linspace(-half_m, half_m, 4 * segments).reshape(segments, 4, 1)
    across_m = np.concatenate([-r_m[::-1], [0], r_m])
    strip = onset.sample(
        onset.pictures,
        x_m + along_m * np.sin(angle) + across_m * np.cos(angle),
        middle_z_m + along_m * np.cos(angle) - across_m * np.sin(angle),
    )
    right, left = strip[..., len(r_m) :], strip[..., len(r_m) :: -1]
    even = (right + left) / 2
    in_line = even.reshape(len(even), along_m.size, -1)
    stretch = np.asarray(np.gradient(in_line, along_m.ravel(), axis=1))
    swelling = stretch[..., 1:] * r_m * pitch_m
    radial = (swelling / 2 - swelling.cumsum(axis=-1)) / r_m
    odd = (right - left)[..., 1:] / 2
    odd += np.tan(angle - beam_rad) * np.nan_to_num(radial).reshape(odd.shape)
    slope = np.gradient(even, pitch_m, axis=-1)[..., 1:]
    taper = np.isfinite(odd + slope) * np.cos(np.pi / 2 * r_m / (r_m[-1] + 3 * pitch_m)) ** 0.5
    odd, slope, ramp = np.nan_to_num(odd) * taper, np.nan_to_num(slope) * taper, r_m * taper
    if allow_slope:
        ramp /= np.linalg.norm(ramp, axis=-1, keepdims=True) + 1e-30
        odd, slope = (each - np.vecdot(each, ramp)[..., None] * ramp for each in (odd, slope))

    def total(values: FloatArray) -> FloatArray:
        return np.nansum(values, axis=(0, 2, 3))

    information = total(slope**2)
    shift_m = -total(odd * slope) / (information + 1e-30)
    misfit = total((odd + shift_m[:, None, None] * slope) ** 2) / (information + 1e-30)
    # No segment is trusted beyond what speckle allows, nor where the source hardly moves tissue.
    weight = information / (information + 0.2 * information.max() + 1e-30) / (misfit + 1e-8)
    shear_right, shear_left = np.diff(right), np.diff(left)
    product = total(shear_right * shear_left) @ weight
    energy = total((shear_right**2 + shear_left**2) / 2) @ weight
    seen = information > 1e-6 * information.max()
    return along_m.mean(axis=(1, 2))[seen], shift_m[seen], weight[seen], product / (energy + 1e-30)
