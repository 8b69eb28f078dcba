"""One lateral × time plane of motion, as labs keep it once they have averaged over depth."""

import numpy as np

from swecore.support.arrays import Array, FloatArray

# A plane is laid out as a band of like rows, so that every plot and measurement takes it. The band
# is a picture of nothing more, and is just high enough for a push beyond its edge to be placed.
_HEIGHT_M, _ROWS = 12e-3, 25


def as_band(plane: Array, depth_m: FloatArray | None) -> tuple[Array, FloatArray]:
    """(row, line, frame) and the rows' depths, from (1, line, frame) and its depth if known."""
    middle = _HEIGHT_M / 2 if depth_m is None or not depth_m.size else float(depth_m.mean())
    rows = middle + np.linspace(-_HEIGHT_M / 2, _HEIGHT_M / 2, _ROWS)
    return np.repeat(plane, _ROWS, axis=0), rows
