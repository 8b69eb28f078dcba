"""Maps as pixels for image viewers, and the NRRD format of 3D Slicer and ITK-SNAP."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.support.arrays import Array
from swecore.support.files import replacing
from swecore.support.units import MM

_PIXELS_PER_RADIAL_STEP = 4
_MAX_PIXELS_ACROSS = 2048


def raster_grid(grid: Grid) -> CartesianGrid:
    """The pixels of exported images: the map's own cells, or fine square ones over a fan."""
    if isinstance(grid, CartesianGrid):
        return grid
    top, bottom, left, right = grid.bounds
    finest = max(bottom - top, right - left) / _MAX_PIXELS_ACROSS
    size = max(step(grid.radius_m) / _PIXELS_PER_RADIAL_STEP, finest)
    return CartesianGrid(
        np.arange(top + size / 2, bottom, size), np.arange(left + size / 2, right, size)
    )


def write_nrrd(
    path: Path, channels: Mapping[str, Array], grid: CartesianGrid, notes: Mapping[str, Any]
) -> None:
    """One slice, 1 mm thick, with lateral position and depth as its first two axes."""
    import nrrd

    directions = np.diag([step(grid.x_m) / MM, step(grid.z_m) / MM, 1])
    kinds = ["domain"] * 3
    if len(channels) == 1:
        (values,) = channels.values()
    else:
        values = np.dstack(list(channels.values())).astype(np.float32)
        directions, kinds = np.vstack([[np.nan] * 3, directions]), ["vector", *kinds]
    header = {
        "space": "left-posterior-superior",
        "space directions": directions,
        "space origin": np.array([grid.x_m[0] / MM, grid.z_m[0] / MM, 0]),
        "space units": [notes.get("length_unit", "mm")] * 3,
        "kinds": kinds,
    }
    # JSON keeps each value on one line of ASCII, as the format demands.
    extras = {name: json.dumps(v) for name, v in {"channels": list(channels), **notes}.items()}
    with replacing(path) as temporary, temporary.open("wb") as file:
        nrrd.write(file, values[None], header | extras, index_order="C")
