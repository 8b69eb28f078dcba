"""Lay one picture over another of the same tissue, by a rigid motion within the plane."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from swecore.data.roi import Position
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Model


class Landmark(Model):
    """One feature, as (x, z): in a group's own pictures, and in those that it is laid over."""

    own_m: tuple[Position, Position]
    reference_m: tuple[Position, Position]


class Alignment(Model):
    """A turn about x = z = 0, clockwise on screen, and then a shift.

    landmarks: those that it was fitted to; none if it was set by hand.
    """

    dx_m: Position = 0.0
    dz_m: Position = 0.0
    angle_rad: Annotated[float, Field(ge=-np.pi, le=np.pi)] = 0.0
    landmarks: tuple[Landmark, ...] = ()

    def apply(self, points_m: ArrayLike) -> FloatArray:
        """Where a group's own points, (..., 2) as (x, z), fall in the reference pictures."""
        return np.asarray(points_m, float) @ self._rotation.T + (self.dx_m, self.dz_m)

    def undo(self, points_m: ArrayLike) -> FloatArray:
        return (np.asarray(points_m, float) - (self.dx_m, self.dz_m)) @ self._rotation

    @property
    def _rotation(self) -> FloatArray:
        cos, sin = np.cos(self.angle_rad), np.sin(self.angle_rad)
        return np.array([[cos, -sin], [sin, cos]])
