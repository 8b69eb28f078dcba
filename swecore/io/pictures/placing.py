"""Where a pane's pixels lie in the tissue."""

from dataclasses import dataclass

import numpy as np

from swecore.data.grid import CartesianGrid, step
from swecore.io import custom
from swecore.io.draft import Draft
from swecore.io.pictures.box import Box
from swecore.io.pictures.layout import ScreenLayout
from swecore.io.pictures.screen import CalibratedRegion
from swecore.io.recipe import Content, Recipe
from swecore.support.arrays import Array
from swecore.support.units import MM


@dataclass(frozen=True, eq=False)
class Placement:
    """flips: the axes that the scanner drew backwards, which `upright` turns round."""

    grid: CartesianGrid
    is_calibrated: bool
    flips: tuple[int, ...]

    def upright(self, values: Array) -> Array:
        return np.flip(values, self.flips)

    def cells(self, box: Box) -> tuple[slice, slice]:
        """Where a part of the pane lies on the grid."""
        rows, columns = (
            slice(length - span.stop, length - span.start) if axis in self.flips else span
            for axis, (span, length) in enumerate(zip(box.slices, self.grid.shape, strict=True))
        )
        return rows, columns

    def filled(self, box: Box, values: Array, elsewhere: float) -> Array:
        whole = np.full(self.grid.shape, elsewhere)
        whole[self.cells(box)] = self.upright(values)
        return whole


def place(layout: ScreenLayout, recipe: Recipe) -> Placement:
    """Positions count from the screen or its calibrated region, so ROIs outlast a new crop."""
    screen, region = Box.whole(layout.pixels.shape), layout.region
    if ruler := recipe.ruler:
        top_m = ruler.start_mm * MM - ruler.start[0] * ruler.pixel_m
        region = CalibratedRegion(screen, (top_m, 0.0), (ruler.pixel_m, ruler.pixel_m))
    box = region.box if region else screen
    stated = Draft("", Content.BMODE, np.broadcast_to(0, box.shape))
    if region:
        spans = zip(region.origin_m, region.step_m, box.shape, strict=True)
        rows, columns = (origin + size * np.arange(max(count, 2)) for origin, size, count in spans)
        stated = Draft("", Content.BMODE, stated.values, rows, columns)
    stated = custom.amended(stated, recipe, None)
    given = [axis for axis in (stated.rows, stated.columns) if axis is not None]
    is_calibrated = len(given) == 2
    starts = [(axis[0], step(axis)) for axis in given] if is_calibrated else [(MM / 2, MM)] * 2
    z_m, x_m = (
        origin + size * (np.arange(span.start, span.stop) - corner.start)
        for (origin, size), span, corner in zip(starts, layout.pane.slices, box.slices, strict=True)
    )
    flips = tuple(axis for axis, (_, size) in enumerate(starts) if size < 0)
    return Placement(CartesianGrid(np.sort(z_m), np.sort(x_m)), is_calibrated, flips)
