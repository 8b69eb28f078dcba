"""What makes the wave, and where it lies. The physics of a shot follows from its sources."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from swecore.data.grid import Grid
from swecore.support.arrays import FloatArray

SourceKind = Literal["needle", "needle-across", "push", "vibrator"]


@dataclass(frozen=True)
class Source:
    """A source of shear waves.

    kind: a `needle` or a `push` is a line in the image plane, which moves tissue along itself. A
        `needle-across` is a line through the plane. A `vibrator` is anything outside the picture
        whose wave has no known axis, plane waves included.
    x_m, z_m: a point on the axis; for a line in the plane, the one at the picture's middle depth.
        It lies beyond the edge for a push outside the picture. None for a vibrator.
    angle_rad: of a line in the plane from the depth axis, positive when it goes right as it goes
        down.
    radius_m: of the needle or the push beam, where that is stated.
    """

    kind: SourceKind
    x_m: float | None = None
    z_m: float | None = None
    angle_rad: float = 0.0
    radius_m: float | None = None

    @property
    def is_in_plane(self) -> bool:
        """Whether the source has an axis that lies in the image plane."""
        return self.kind in ("needle", "push") and self.x_m is not None

    def x_at(self, z_m: float) -> float:
        """Where an axis in the plane crosses a depth."""
        assert self.x_m is not None
        return self.x_m + (z_m - (self.z_m or 0.0)) * float(np.tan(self.angle_rad))

    def offset_m(self, grid: Grid) -> FloatArray:
        """Each cell's distance from an axis in the plane, positive to its right."""
        assert self.x_m is not None
        z, x = grid.positions
        across, down = x - self.x_m, z - (self.z_m or 0.0)
        return across * np.cos(self.angle_rad) - down * np.sin(self.angle_rad)

    def distance_m(self, grid: Grid) -> FloatArray:
        """Each cell's distance from the axis, and infinity if the source has no position."""
        if self.is_in_plane:
            return np.abs(self.offset_m(grid))
        if self.x_m is None or self.z_m is None:
            return np.full(grid.shape, np.inf)
        z, x = grid.positions
        return np.hypot(x - self.x_m, z - self.z_m)

    def is_inside(self, grid: Grid) -> bool:
        """Whether the axis passes through the picture, or along its edge."""
        if not self.is_in_plane:
            return self.x_m is not None
        offset_m, pixel_m = self.offset_m(grid), float(np.sqrt(grid.areas_m2.max()))
        return bool(offset_m.min() <= pixel_m and offset_m.max() >= -pixel_m)
