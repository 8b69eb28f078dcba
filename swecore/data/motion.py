"""Tissue motion on an even time axis: the input of every method."""

from dataclasses import dataclass

import numpy as np

from swecore.data.acquisition import Signal
from swecore.data.findings import Finding
from swecore.data.grid import CartesianGrid, Grid, PolarGrid, step
from swecore.data.setup import Setup
from swecore.support.arrays import FloatArray

# Under this quality a pixel's motion is mostly noise.
POOR_QUALITY = 0.6
# From this quality, it may be averaged with its neighbours' at full weight.
GOOD_QUALITY = 0.7


@dataclass(frozen=True, eq=False)
class Motion:
    """Motion along the beam, or across the plane when the needle passes through it.

    values: finite, C-ordered float32 of shape (grid row, grid column, time), in SI. Its sign and,
        for displacement, each pixel's offset carry no meaning.
    signal: whether `values` is displacement or velocity.
    quality: per pixel, the echoes' correlation from frame to frame, 0 to 1. It is 1 for motion
        read from a file, and 0 where there are no data.
    t_s: evenly spaced. After a push it starts at the first sound frame, once the force has ended.
    beam_angle_rad: per pixel, the direction of the measured component from the depth axis,
        positive to the right: u = u_z cos(angle) + u_x sin(angle). None where it is 0 throughout,
        as under a linear probe.
    findings: what was mended in the record.
    stored_t_s: when each frame of the file's shot was recorded, and NaN for those not used.
    """

    values: FloatArray
    signal: Signal
    quality: FloatArray
    grid: Grid
    t_s: FloatArray
    setup: Setup
    beam_angle_rad: FloatArray | None = None
    findings: tuple[Finding, ...] = ()
    stored_t_s: FloatArray | None = None

    @property
    def is_ray_scan(self) -> bool:
        """Whether the grid is of rays from the source. A probe's sector has been scan-converted."""
        return isinstance(self.grid, PolarGrid)

    @property
    def image_grid(self) -> CartesianGrid:
        """The grid, for code that has refused a needle across the plane: only that has rays."""
        assert isinstance(self.grid, CartesianGrid)
        return self.grid

    @property
    def frame_interval_s(self) -> float:
        return step(self.t_s)

    def stored_frame_at(self, time_s: float) -> int | None:
        """The number, from 1, of the file's frame at this time; None where a gap was bridged."""
        if self.stored_t_s is None:
            return None
        nearest = int(np.nanargmin(distance_s := np.abs(self.stored_t_s - time_s)))
        return nearest + 1 if distance_s[nearest] <= self.frame_interval_s / 2 else None

    def beam_angle_at(self, x_m: float) -> float:
        """Of the beam that passes a lateral position at the middle depth."""
        if (angles := self.beam_angle_rad) is None:
            return 0.0
        middle = angles[(len(angles) - 1) // 2 : len(angles) // 2 + 1].mean(axis=0)
        return float(np.interp(x_m, self.image_grid.x_m, middle))

    def displacement(self) -> FloatArray:
        """Metres at each of `t_s`."""
        if self.signal is Signal.DISPLACEMENT:
            return self.values
        trapezoids = np.zeros_like(self.values)
        np.add(self.values[..., 1:], self.values[..., :-1], out=trapezoids[..., 1:])
        trapezoids *= np.float32(self.frame_interval_s / 2)
        return trapezoids.cumsum(axis=-1, out=trapezoids)

    def velocity(self) -> FloatArray:
        """Metres per second at each of `t_s`."""
        if self.signal is Signal.VELOCITY:
            return self.values
        return np.gradient(self.values, np.float32(self.frame_interval_s), axis=-1)
