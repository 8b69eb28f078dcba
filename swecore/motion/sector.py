"""A curved probe's sector: beams that fan out from its apex, which is the grid's origin.

Echoes are tracked along their own beams, and only the motion is scan-converted.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import map_coordinates

from swecore.data.acquisition import Frames
from swecore.data.grid import CartesianGrid, Image, PolarGrid, step
from swecore.data.setup import Setup
from swecore.motion.remapping import remapped
from swecore.motion.tracking import Tracked
from swecore.support.arrays import FloatArray

# The most cells along either side of a scan-converted picture, of motion and of echoes.
_MOST_MOTION_CELLS, _MOST_BMODE_CELLS = 320, 800


def is_sector(frames: Frames, setup: Setup) -> bool:
    """Rays hold motion across the plane about a needle, and anything else is a sector."""
    is_along_beams = frames.signal.is_echo or setup.source not in (None, "needle-across")
    return isinstance(frames.grid, PolarGrid) and is_along_beams


def unrolled(frames: Frames) -> Frames:
    """With the beams side by side. The grid's depth is the radius, and its x is the angle."""
    angle_rad, radius_m = frames.grid.axes.values()
    return Frames(frames.signal, frames.values.swapaxes(0, 1), CartesianGrid(radius_m, angle_rad))


def scan_converted(tracked: Tracked) -> Tracked:
    """Motion from `unrolled` beams, on square cells about as fine as its own."""
    radius_m, angle_rad = tracked.frames.grid.axes.values()
    grid, rows, columns = _covering(radius_m, angle_rad, _MOST_MOTION_CELLS)
    values, quality = remapped(tracked.frames.values, tracked.quality, rows, columns)
    values[..., np.isnan(tracked.frames.values).all(axis=(0, 1))] = np.nan
    z, x = grid.positions
    frames = Frames(tracked.frames.signal, values, grid)
    angles = np.arctan2(x, z).astype(np.float32)
    return replace(tracked, frames=frames, quality=quality, beam_angle_rad=angles)


def scan_converted_bmode(bmode: Image) -> Image:
    """A B-mode from `unrolled` beams, black outside the sector."""
    radius_m, angle_rad = bmode.grid.axes.values()
    grid, rows, columns = _covering(radius_m, angle_rad, _MOST_BMODE_CELLS)
    return Image(grid, map_coordinates(bmode.values, [rows, columns], order=1))


def _covering(
    radius_m: FloatArray, angle_rad: FloatArray, most: int
) -> tuple[CartesianGrid, FloatArray, FloatArray]:
    """A grid about the sector, and its cells' fractional rows and columns among the beams."""
    z, x = PolarGrid(angle_rad, radius_m).positions
    finest_m = min(step(radius_m), step(angle_rad) * radius_m.mean())
    cell_m = max(finest_m, np.ptp(z) / most, np.ptp(x) / most)
    grid = CartesianGrid(*(np.arange(each.min(), each.max() + cell_m, cell_m) for each in (z, x)))
    z, x = grid.positions
    turn_rad = (np.arctan2(z, x) - angle_rad[0]) % (2 * np.pi)
    return grid, (np.hypot(z, x) - radius_m[0]) / step(radius_m), turn_rad / step(angle_rad)
