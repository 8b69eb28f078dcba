"""The grey picture of the anatomy."""

import numpy as np

from swecore.data.acquisition import Frames
from swecore.data.grid import CartesianGrid, Image
from swecore.motion.baseband import as_single
from swecore.motion.echoes import iq_offset
from swecore.support.arrays import Array, FloatArray

DYNAMIC_RANGE_DB = 55.0

_MAX_ROWS = 640
_CANDIDATE_FRAMES = 5
# White is the level that only this share of the picture exceeds, so one glint cannot dim the rest.
_WHITE_SHARE = 0.001
# Plain speckle has no bright reflector to set white, and is kept at least this far under it.
_MEDIAN_BELOW_WHITE_DB = 24.0


def bmode_of(echoes: Frames) -> Image:
    """The log-compressed envelope of one frame of RF or IQ, from 0 (black) to 1 (white).

        b = 1 + (10 log₁₀ |s|² − white) / `DYNAMIC_RANGE_DB`

    for the analytic echo s (depth, line). An image of over `_MAX_ROWS` rows is averaged in depth.
    """
    power, grid = _power(_typical_frame(echoes.values)), echoes.grid
    if isinstance(grid, CartesianGrid) and (every := -(-len(power) // _MAX_ROWS)) > 1:
        rows = len(power) // every
        power = power[: rows * every].reshape(rows, every, -1).mean(axis=1)
        grid = CartesianGrid(grid.z_m[: rows * every].reshape(rows, every).mean(axis=1), grid.x_m)
    if not power.any():
        return Image(grid, power)
    level_db = 10 * np.log10(power + np.finfo(np.float32).tiny)
    median_db, top_db = np.quantile(level_db[power > 0], [0.5, 1 - _WHITE_SHARE])
    white_db = max(top_db, median_db + _MEDIAN_BELOW_WHITE_DB)
    return Image(grid, (1 + (level_db - white_db) / DYNAMIC_RANGE_DB).clip(0, 1).astype(np.float32))


def _typical_frame(values: Array) -> Array:
    """The first frame whose level is usual: neither blank, nor swamped by a push."""
    depths, _, frames = values.shape
    candidates = np.unique(np.linspace(0, frames - 1, _CANDIDATE_FRAMES).astype(int))
    glimpse = as_single(values[:: max(depths // 64, 1)][..., candidates])
    levels = np.abs(glimpse).mean(axis=(0, 1))
    if not levels.any():
        return as_single(values[..., 0])
    usual = np.quantile(levels[levels > 0], 0.5, method="lower")
    return as_single(values[..., candidates[np.argmax(abs(levels - usual) < 0.2 * usual)]]) / usual


def _power(frame: Array) -> FloatArray:
    if np.iscomplexobj(frame):
        return np.abs(as_single(frame, iq_offset(frame))) ** 2
    lines = np.ascontiguousarray((frame - frame.mean(axis=0)).T)
    # The padding keeps the transmit pulse's ringing from wrapping round to the deepest samples.
    length = 256 * (len(frame) // 256 + 2)
    quadrature = np.fft.irfft(-1j * np.fft.rfft(lines, length), length)[:, : len(frame)]
    power = (lines**2 + quadrature**2).T
    power[:, ~frame.any(axis=0)] = 0
    power[~frame.any(axis=1)] = 0
    return power
