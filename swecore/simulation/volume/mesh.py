"""A staggered mesh in a box, whose cells grow through an absorbing border.

Normal stresses and pressure lie at the cells' centres, each component of motion on the face that
it crosses, and shear stresses on edges. Index i of a face is the far side of cell i. Every wall is
a mirror, which is the same as a rigid surface along which the tissue slides.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swecore.support.arrays import FloatArray

Y, Z, X = range(3)
# Mirrored cells beyond each wall, which fourth-order differences reach.
GHOSTS = 2
NEAR, FAR = 9 / 8, -1 / 24

# The last three were chosen together, for the least echo from the border against exact waves.
# How many times wider than an even cell the outermost one is.
_WIDEST = 32.0
# Loss of a long wave on one crossing of the border, in nepers.
_BORDER_LOSS = 1.5
# Viscosity, per unit of impedance and of cell growth, that removes short waves before they reach
# cells too coarse to carry them.
_BORDER_VISCOSITY = 0.3


@dataclass(frozen=True, eq=False)
class MeshAxis:
    """Even cells from `first_m` to `last_m` or just past it, and this many in each border."""

    first_m: float
    last_m: float
    cell_m: float
    border_before: int
    border_after: int

    @cached_property
    def quarters(self) -> FloatArray:
        """Positions at every quarter of a cell, from the first ghost's near face onwards."""
        even = 4 * int(np.ceil((self.last_m - self.first_m) / self.cell_m - 1e-6))
        before, after = (
            _WIDEST ** (np.linspace(0, 1, 4 * cells) ** 2)
            for cells in (self.border_before, self.border_after)
        )
        steps = np.pad(np.r_[before[::-1], np.ones(even), after], 4 * GHOSTS, mode="symmetric")
        positions = np.r_[0, steps.cumsum()] * self.cell_m / 4
        return positions - positions[4 * GHOSTS + len(before)] + self.first_m

    def points(self, on_faces: bool) -> FloatArray:
        return self.quarters[4::4] if on_faces else self.quarters[2::4]

    def widths(self, on_faces: bool) -> FloatArray:
        """The length that belongs to each point, as the differences measure it."""
        reach = (1, 2) if on_faces else (2, 1)
        other = np.pad(self.points(not on_faces), reach, "reflect", reflect_type="odd")
        return NEAR * (other[2:-1] - other[1:-2]) + FAR * (other[3:] - other[:-3])

    def drag(self, speed_m_s: float) -> FloatArray:
        """The share of its velocity that tissue loses per second, at the centres."""
        beyond = np.abs(self.points(False) - self.points(False).clip(self.first_m, self.last_m))
        border_m = max(
            self.first_m - self.quarters[4 * GHOSTS], self.points(True)[-3] - self.last_m
        )
        inside = self.widths(False) < 1.001 * self.cell_m
        return np.where(inside, 0, 8 * _BORDER_LOSS * speed_m_s * beyond**3 / border_m**4)

    def smoothing(self, speed_m_s: float) -> FloatArray:
        """The border's kinematic viscosity over the cell's width squared, in 1/s."""
        widths = self.widths(False)
        return _BORDER_VISCOSITY * speed_m_s * (widths - self.cell_m).clip(0) / widths**2

    def modes(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Minus the second derivative's eigenvalues, and the matrices into and out of its modes.

        The first matrix ignores the ghosts, and the second fills them.
        """
        inner = slice(GHOSTS, -GHOSTS)
        count = len(self.points(False)) - 2 * GHOSTS
        mirrored = np.pad(np.eye(count), ((GHOSTS, GHOSTS), (0, 0)), mode="symmetric")
        slope = NEAR * (mirrored[3:-2] - mirrored[2:-3]) + FAR * (mirrored[4:-1] - mirrored[1:-4])
        root = np.sqrt(self.widths(False)[inner])
        slope = slope / root / np.sqrt(self.widths(True)[GHOSTS : -GHOSTS - 1, None])
        values, vectors = np.linalg.eigh(slope.T @ slope)
        into = np.pad(vectors.T * root, ((0, 0), (GHOSTS, GHOSTS)))
        return values, into, mirrored @ (vectors / root[:, None])


@dataclass(frozen=True, eq=False)
class Mesh:
    axes: tuple[MeshAxis, MeshAxis, MeshAxis]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.points(False)) for axis in self.axes)

    @property
    def cell_m(self) -> float:
        return self.axes[X].cell_m

    def points(self, component: int) -> tuple[FloatArray, ...]:
        """The y, z and x at which a component of motion is held, shaped to broadcast."""
        return np.ix_(*(axis.points(index == component) for index, axis in enumerate(self.axes)))


class Poisson:
    """Solves ∇²p = f between mirrors, by fast diagonalisation (Lynch, Rice and Thomas 1964)."""

    def __init__(self, mesh: Mesh) -> None:
        values, into, out_of = zip(*(axis.modes() for axis in mesh.axes), strict=True)
        self._into = [matrix.astype(np.float32) for matrix in into]
        self._out_of = [matrix.astype(np.float32) for matrix in out_of]
        total = np.add.outer(np.add.outer(values[Y], values[Z]), values[X])
        total[0, 0, 0] = np.inf  # A uniform pressure moves nothing.
        self._inverse = (-1 / total).astype(np.float32)

    def __call__(self, values: FloatArray) -> FloatArray:
        modes = _transformed(self._into, values)
        modes *= self._inverse
        return _transformed(self._out_of, modes)


def _transformed(matrices: list[FloatArray], values: FloatArray) -> FloatArray:
    """Each axis multiplied by its matrix."""
    along_y, along_z, along_x = matrices
    planes = along_y @ values.reshape(len(values), -1)
    rows = planes.reshape(-1, values.shape[X]) @ along_x.T
    return along_z @ rows.reshape(len(along_y), values.shape[Z], -1)
