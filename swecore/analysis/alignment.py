"""Lay one picture over another of the same tissue, by a rigid motion within the plane."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from swecore.analysis.outlines import corners_of, polygon_of
from swecore.data.roi import Position, Shape
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Model
from swecore.support.units import MM


class Landmark(Model):
    """One feature, as (x, z): in a group's own pictures, and in those that it is laid over."""

    own_m: tuple[Position, Position]
    reference_m: tuple[Position, Position]


class Alignment(Model):
    """A turn about x = z = 0, clockwise on screen, and then a shift.

    landmarks: those that it was fitted to; none if it was set by hand.
    own_ids, reference_ids: the acquisitions that it was made for. It says nothing of others.
    """

    dx_m: Position = 0.0
    dz_m: Position = 0.0
    angle_rad: Annotated[float, Field(ge=-np.pi, le=np.pi)] = 0.0
    landmarks: tuple[Landmark, ...] = ()
    own_ids: tuple[str, ...] = ()
    reference_ids: tuple[str, ...] = ()

    @classmethod
    def fitted(cls, landmarks: Sequence[Landmark]) -> Self:
        """The rigid motion with the least squared misfit (Umeyama 1991, in two dimensions).

        With a and b the landmarks about their means, as complex numbers x + iz, the turn is the
        argument of Σ conj(a) b. One landmark gives a shift alone.
        """
        own = np.array([complex(*each.own_m) for each in landmarks])
        reference = np.array([complex(*each.reference_m) for each in landmarks])
        angle = float(np.angle(np.vdot(own - own.mean(), reference - reference.mean())))
        shift = complex(reference.mean() - own.mean() * np.exp(1j * angle))
        return cls(dx_m=shift.real, dz_m=shift.imag, angle_rad=angle, landmarks=tuple(landmarks))

    @property
    def is_unmoved(self) -> bool:
        return not (self.dx_m or self.dz_m or self.angle_rad or self.landmarks)

    @property
    def misfit_m(self) -> float:
        """The root mean square of the distances that are left between the landmarks."""
        misses = [self.apply(each.own_m) - each.reference_m for each in self.landmarks]
        return float(np.sqrt(np.sum(np.square(misses)) / max(len(misses), 1)))

    @classmethod
    def by_hand(cls, about_m: ArrayLike, shift_m: ArrayLike, angle_rad: float) -> Self:
        """A turn about one of the group's own points, such as its middle, and then a shift."""
        turned = cls(angle_rad=angle_rad)
        dx_m, dz_m = (np.add(about_m, shift_m) - turned.apply(about_m)).tolist()
        return turned.replace(dx_m=dx_m, dz_m=dz_m)

    def moved(self, shape: Shape) -> Shape:
        if not self.angle_rad:
            return shape.moved(self.dx_m, self.dz_m)
        return polygon_of(self.apply(corners_of(shape)))

    def __str__(self) -> str:
        if count := len(self.landmarks):
            misfit = f", which agree to {self.misfit_m / MM:.1f} mm" if count > 1 else ""
            return f"Aligned by {count} landmark{'s' * (count > 1)}{misfit}."
        return "The probe is taken not to have moved." if self.is_unmoved else "Aligned by hand."

    def apply(self, points_m: ArrayLike) -> FloatArray:
        """Where a group's own points, (..., 2) as (x, z), fall in the reference pictures."""
        return np.asarray(points_m, float) @ self._rotation.T + (self.dx_m, self.dz_m)

    def undo(self, points_m: ArrayLike) -> FloatArray:
        return (np.asarray(points_m, float) - (self.dx_m, self.dz_m)) @ self._rotation

    @property
    def _rotation(self) -> FloatArray:
        cos, sin = np.cos(self.angle_rad), np.sin(self.angle_rad)
        return np.array([[cos, -sin], [sin, cos]])
