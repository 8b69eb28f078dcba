"""Turn values on any grid into upright pictures of RGBA pixels."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from swecore.data.grid import CartesianGrid, Grid, PolarGrid
from swecore.support.arrays import Array, FloatArray, IntArray

GRAY = "gray"
DIVERGING = "CET-D1A"
# Dark in the middle, so that still tissue lets the B-mode through.
WAVE_COLORS = "CET-D6"

# A fan is redrawn at every step of a drag, and this many pixels take about a millisecond.
_FAN_PIXELS = 480
_SHADES = 256


@cache
def shades(colormap: str) -> Array:
    """The opaque RGBA colours of `GRAY` or one of pyqtgraph's colour maps, from low to high."""
    ramp = pg.ColorMap([0, 1], ["k", "w"]) if colormap == GRAY else pg.colormap.get(colormap)
    return ramp.getLookupTable(nPts=_SHADES, alpha=True)


def map_pixels(grid: Grid, values: FloatArray, levels: tuple[float, float], colormap: str) -> Array:
    """RGBA pixels that cover `grid.bounds`, transparent at NaN."""
    low, high = levels
    index = ((values - low) * (_SHADES / ((high - low) or 1))).clip(0, _SHADES - 1)
    return _paint(grid, np.nan_to_num(index, nan=-1).astype(np.intp), shades(colormap))


def class_pixels(grid: Grid, classes: IntArray, colors: Sequence[str]) -> Array:
    """RGBA pixels that cover `grid.bounds`, transparent where the class is −1."""
    return _paint(grid, classes, np.array([QColor(c).getRgb() for c in colors], np.uint8))


def _paint(grid: Grid, index: IntArray, colors: Array) -> Array:
    clear = np.uint32(0)
    packed = np.append(np.ascontiguousarray(colors).view(np.uint32), clear)[index]
    if isinstance(grid, PolarGrid):
        packed = np.append(packed, clear)[_fan_cells(grid)]
    return np.ascontiguousarray(packed).view(np.uint8).reshape(*packed.shape, 4)


@lru_cache(maxsize=8)
def _fan_cells(grid: PolarGrid) -> IntArray:
    """For each pixel, the flat index of the cell under it, or −1."""
    top, bottom, left, right = grid.bounds
    share = (np.arange(_FAN_PIXELS) + 0.5) / _FAN_PIXELS
    pixels = CartesianGrid(top + share * (bottom - top), left + share * (right - left))
    cells = grid.cells_at(*pixels.positions)
    return np.where(cells.inside, cells.row * grid.shape[1] + cells.column, -1)
