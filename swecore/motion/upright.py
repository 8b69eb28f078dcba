"""Turn the picture until a tilted source stands upright, for readings that follow the rows."""

from dataclasses import dataclass, replace

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, Image, step
from swecore.data.motion import Motion
from swecore.maps import Maps
from swecore.motion.remapping import remapped
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import DEGREE

# Rows cross a wave that is tilted by this much 0.1% faster than it travels.
_NEGLIGIBLE_RAD = 2.5 * DEGREE


@dataclass(frozen=True, eq=False)
class Upright:
    """A shot whose rows run straight away from its source.

    motion, survey: turned about the source's point, or as they were if it is upright already.
    original: the grid before that.
    """

    motion: Motion
    survey: Survey
    original: Grid
    angle_rad: float = 0.0

    @classmethod
    def of(cls, motion: Motion, survey: Survey) -> "Upright":
        source = survey.source
        if source is None or not source.is_in_plane or abs(source.angle_rad) < _NEGLIGIBLE_RAD:
            return cls(motion, survey, motion.grid)
        grid = motion.image_grid
        survey = replace(survey, sources=(replace(source, angle_rad=0.0),))
        turning = cls(motion, survey, grid, source.angle_rad)
        dz, dx = step(grid.z_m), step(grid.x_m)
        z, x = turning._turned(grid, source.angle_rad)
        turned = CartesianGrid(np.arange(z.min(), z.max(), dz), np.arange(x.min(), x.max(), dx))
        z, x = turning._turned(turned, -source.angle_rad)
        rows, columns = (z - grid.z_m[0]) / dz, (x - grid.x_m[0]) / dx
        values, quality = remapped(motion.values, motion.quality, rows, columns)
        motion = replace(motion, values=values, quality=quality, grid=turned, beam_angle_rad=None)
        return replace(turning, motion=motion)

    def mask(self, original: Mask) -> Mask:
        """A mask on the original grid, on the turned one."""
        if not self.angle_rad:
            return original
        cells = self.original.cells_at(*self._turned(self.motion.image_grid, -self.angle_rad))
        return original[cells.row, cells.column] & cells.inside

    def turned_back(self, maps: Maps) -> Maps:
        if not self.angle_rad:
            return maps
        places = self._turned(self.original, self.angle_rad)
        layers = {q: Image(maps.grid, values).at(*places) for q, values in maps.layers.items()}
        return replace(maps, grid=self.original, layers=layers).trusted(0)

    def _turned(self, grid: Grid, angle_rad: float) -> tuple[FloatArray, FloatArray]:
        """(z, x) of cells, in axes that lean by an angle about the source's point."""
        (source,), (z, x) = self.survey.sources, grid.positions
        x_m, z_m, cos, sin = source.x_m or 0, source.z_m or 0, np.cos(angle_rad), np.sin(angle_rad)
        return z_m + (z - z_m) * cos + (x - x_m) * sin, x_m + (x - x_m) * cos - (z - z_m) * sin
