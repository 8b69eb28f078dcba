"""Breaks in a record's time axis: the push itself, and frames that were lost without a trace."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from swecore.data.grid import usual_step
from swecore.support.arrays import Array, FloatArray, IntArray, Mask
from swecore.support.robust import median

_COARSE_CELLS = 24, 64
# Tissue is at rest while it moves at under this share of its greatest speed after the gap.
_REST_SHARE = 0.3
# Frames on each side of a suspected loss, through which one smooth curve must pass.
_REACH = 4
_MOST_LOST = 3
# A loss is accepted where the motion jumps by this many frames' worth, and by this multiple of the
# RMS jump nearby, and if restoring the time leaves under the last. Clean simulations stay under 4.
_LEAST_JUMP, _LEAST_PROMINENCE, _MENDED_JUMP = 0.6, 5.0, 0.4


def coarse_traces(values: Array, good: Mask, kept: Mask) -> FloatArray:
    """(cell row, cell column, kept frame): means over blocks of good pixels, to quieten noise."""
    rows, columns = (max(n // cells, 1) for n, cells in zip(good.shape, _COARSE_CELLS, strict=True))
    width = good.shape[1] // columns * columns
    bands = []
    for top in range(0, len(good), rows):
        part = (
            values[top : top + rows, :width].compress(kept, axis=-1).astype(np.float32, copy=False)
        )
        part[~(good[top : top + rows, :width] & np.isfinite(part).all(axis=-1))] = 0
        bands.append(part.sum(axis=0).reshape(width // columns, columns, -1).sum(axis=1))
    traces = np.stack(bands)
    return traces / (np.abs(traces).max() or 1)


def first_frame_after_push(traces: FloatArray, t_s: FloatArray) -> int:
    """The end of the gap that holds the push, or 0 if the record has no such gap.

    Before it the tissue is at rest, or the clock is negative. The force acts within it, so no
    motion that is made up to bridge it would obey the wave equation.
    """
    intervals = np.diff(t_s)
    is_gap = intervals > 1.5 * usual_step(t_s)
    if not is_gap.any():
        return 0
    steps = np.diff(traces)
    # What a whole row does is the heartbeat's doing, or the hand's.
    steps -= median(steps.swapaxes(1, 2))[:, None]
    speed = np.where(is_gap, 0, np.sqrt(np.mean(np.square(steps), axis=(0, 1))) / intervals)
    first = 0
    for gap in np.flatnonzero(is_gap[: len(t_s) // 2]):
        if t_s[gap] <= 0 or speed[: gap + 1].max() < _REST_SHARE * speed[gap:].max():
            first = int(gap) + 1
    return first


def with_lost_time(
    traces: FloatArray, t_s: FloatArray, frequencies_hz: tuple[float, ...]
) -> tuple[FloatArray, list[int]]:
    """The times, mended where the motion jumps by whole frames, and the frames after each jump.

    The frames about each instant are projected on the pattern of the motion's rate of change then,
    which gives one rising curve with little noise. Where k frames are lost, it jumps by k slopes.
    The pattern is taken from the cells above and below, whose noise is their own.
    """
    interval_s, count, reach = usual_step(t_s), len(t_s), _REACH + len(frequencies_hz) // 2
    if len(traces) < 3 or count < 5 * reach:
        return t_s, []
    noise = np.sqrt(median(np.square(np.diff(traces, 2)).reshape(len(traces), -1)))
    # (frame, cell row, cell column)
    traces = np.ascontiguousarray(traces.transpose(2, 0, 1))
    traces = traces / np.maximum(noise, np.median(noise) / 4 + 1e-9)[:, None]
    own = traces[:, 1:-1].reshape(count, -1)
    beside = gaussian_filter1d(traces[:, 2:] + traces[:, :-2], 1).reshape(count, -1)
    candidates = np.arange(reach, count - reach + 1)
    # Each is (candidate, cell, frame about it).
    own, beside = (sliding_window_view(each, 2 * reach, axis=0) for each in (own, beside))
    rates = sum(beside[..., reach + n] - beside[..., reach - 1 - n] for n in range(3))
    # The stiller half of the cells would add only noise.
    least = median(np.abs(rates))[:, None]
    patterns = rates - np.clip(rates, -least, least)
    curves = (patterns[:, None] @ own)[:, 0] / (np.linalg.norm(patterns, axis=1)[:, None] + 1e-30)
    turns = tuple(2 * np.pi * interval_s * each for each in frequencies_hz)

    def jumps_and_slopes(afters: IntArray, lost: IntArray | int = 0) -> FloatArray:
        about = np.arange(-reach, reach)
        ticks = t_s[afters[:, None] + about] / interval_s + np.outer(lost, about >= 0)
        times = (ticks - ticks[:, reach - 1 : reach + 1].mean(axis=1, keepdims=True)).round(2)
        weights = np.stack([_jump_weights(tuple(each), turns) for each in times.tolist()])
        return np.einsum("ct,ctk->ck", curves[afters - reach], weights)

    jumps, slopes = jumps_and_slopes(candidates).T
    is_clear = (jumps > _LEAST_JUMP * slopes) & (slopes > 1e-3)
    lost = np.zeros(count, int)
    for after, height in zip(candidates[is_clear].tolist(), jumps[is_clear], strict=True):
        away = np.abs(candidates - after)
        nearby = np.sqrt(np.mean(np.square(jumps[(away >= reach) & (away <= 4 * reach)])))
        if height >= max(np.abs(jumps[away < reach]).max(), _LEAST_PROMINENCE * nearby):
            trials = jumps_and_slopes(np.array([after]), np.arange(1, _MOST_LOST + 1))
            best = np.abs(trials[:, 0]).argmin()
            lost[after] = (best + 1) * (abs(trials[best, 0]) < _MENDED_JUMP * trials[best, 1])
    return t_s + interval_s * lost.cumsum(), np.flatnonzero(lost).tolist()


@lru_cache(maxsize=64)
def _jump_weights(times: tuple[float, ...], turns: tuple[float, ...]) -> FloatArray:
    """(frame, 2): least squares for a jump at time 0 in a smooth curve, and for its slope there.

    The curve is a cubic, or a drifting vibration of `turns` radians a frame.
    """
    t, degree = np.array(times), 1 if turns else 3
    phase, powers = np.outer(t, turns), np.vander(t / t[-1], degree + 1, increasing=True)
    solver = np.linalg.pinv(np.column_stack([powers, np.sin(phase), np.cos(phase), t > 0]))
    slope = np.concatenate([np.eye(degree + 1)[1] / t[-1], turns, np.zeros(len(turns) + 1)])
    return np.column_stack([solver[-1], slope @ solver])
