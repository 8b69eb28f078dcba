"""The two ways in which a source can meet the image plane, and what each asks of the fit.

The weights here were chosen on the spread of `swecore validate`, and on three-dimensional
simulations of ball-shaped lesions.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.data.motion import Motion
from swecore.methods.wave_inversion.equations import Equations, antiplane, axisymmetric
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray
from swecore.support.units import MM

_USUAL_SOURCE_RADIUS_M = 0.75 * MM
# The fewest nodes, in either direction, that leave room for a few test fields.
_FEWEST_NODES = 12


@dataclass(frozen=True)
class Geometry(ABC):
    """A source of this radius, at this place if that is known.

    is_draft: trade detail for a sixth of the time.
    jitter_m: how far out of place a node's motion may have been measured.
    stray_force_per_m, smoothing: see `Allowance`.
    steps: of the descent. Equations at every node settle sooner than wide test fields.
    is_tracked: whether the motion has the slow errors of echo tracking.
    """

    x_m: float | None
    z_m: float | None
    radius_m: float
    is_draft: bool

    spacing_m: ClassVar[float]
    jitter_m: ClassVar[float]
    stray_force_per_m: ClassVar[float]
    smoothing: ClassVar[tuple[float, float]]
    penalty_weight: ClassVar[float]
    steps: ClassVar[int]
    is_tracked: ClassVar[bool]

    @property
    def axis_x_m(self) -> float | None:
        """Where the nodes' cells must have an edge."""
        return None

    @abstractmethod
    def distance_m(self, grid: Grid) -> FloatArray:
        """From the source's axis to each cell."""

    @abstractmethod
    def equations(self, nodes: Grid) -> list[tuple[Equations, slice]]:
        """Sets of equations, each with the columns of the nodes that it covers."""


class InPlane(Geometry):
    """A needle or a push along the beam. Each side is taken to be symmetric about its axis."""

    spacing_m = 0.6 * MM
    jitter_m = 0.04 * MM
    # Real lesions are not rings about the source, and their flanks push on the plane.
    stray_force_per_m = 60.0
    smoothing = (2.0, 0.6)
    penalty_weight = 11.0
    steps = 16
    is_tracked = True

    @property
    def axis_x_m(self) -> float | None:
        return self.x_m

    def distance_m(self, grid: Grid) -> FloatArray:
        return np.abs(grid.positions[1] - (np.inf if self.x_m is None else self.x_m))

    def equations(self, nodes: Grid) -> list[tuple[Equations, slice]]:
        depths, width = nodes.shape
        dz, dx = map(step, nodes.axes.values())
        left = int(np.sum(nodes.positions[1][0] < (self.x_m or 0)))
        clearance_m = self.radius_m + 0.75 * MM
        sides = (left, slice(left - 1, None, -1)), (width - left, slice(left, None))
        return [
            (axisymmetric(depths, radii, dz, dx, clearance_m), outwards)
            for radii, outwards in sides
            if min(depths, radii + 3 - clearance_m / dx) >= _FEWEST_NODES
        ]


class AcrossPlane(Geometry):
    """A needle through the plane, with the motion along it. The equation is then exact."""

    spacing_m = 0.24 * MM
    jitter_m = 0.03 * MM
    stray_force_per_m = 0.0
    smoothing = (0.0, 0.0)
    penalty_weight = 12.0
    steps = 12
    is_tracked = False

    def distance_m(self, grid: Grid) -> FloatArray:
        if self.x_m is None or self.z_m is None:
            return np.full(grid.shape, np.inf)
        z, x = grid.positions
        return np.hypot(z - self.z_m, x - self.x_m)

    def equations(self, nodes: Grid) -> list[tuple[Equations, slice]]:
        if min(nodes.shape) < _FEWEST_NODES / 2:
            return []
        equations, cell_m = antiplane(nodes), step(list(nodes.axes.values())[1])
        # A square grid meets the needle's surface raggedly, so it keeps further away.
        clearance_m = self.radius_m + cell_m * (2.5 if isinstance(nodes, CartesianGrid) else 0.99)
        clear = self.distance_m(nodes).ravel()[equations.centres] > clearance_m
        return [(equations.only(clear), slice(None))] if clear.any() else []


def geometry_of(motion: Motion, wave: Survey, is_draft: bool) -> Geometry:
    setup = motion.setup
    is_across = any(source.kind == "needle-across" for source in wave.sources)
    radius_m = _USUAL_SOURCE_RADIUS_M if setup.source_radius_m is None else setup.source_radius_m
    kind = AcrossPlane if is_across else InPlane
    return kind(wave.source_x_m, wave.source_z_m, radius_m, is_draft)
