"""How far an ablated zone reaches beyond a tumour, within one plane."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from swecore.analysis.outlines import edge_of, outlines_of
from swecore.data.grid import CartesianGrid, step
from swecore.data.roi import Polygon, Shape
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import MM, with_minus_signs

# As the window and the report draw a `Coverage`.
TUMOUR_COLOR, BAND_COLOR, SHORT_COLOR, UNCOVERED_COLOR = "#40d8ff", "#ffffff", "#ff9800", "#ff1744"
COVERAGE_KEY = (
    "Blue: the tumour. Dashed: the margin wanted. Orange: margin not ablated. "
    "Red: tumour not ablated."
)

# Around an edge 100 mm long these lie 0.1 mm apart, which bounds the least margin's error.
_EDGE_POINTS = 1000
# Along the longer side of the lattice on which areas are counted: about 0.1 mm apart.
_LATTICE_POINTS = 240
# In cells, for outlines that are only drawn. Finer ones take too long to follow a drag.
_DRAWN_TOLERANCE = 0.8


@dataclass(frozen=True)
class LeastMargin:
    """length_m: negative where tumour lies outside the zone, and then how far at most.

    on_tumour_m, on_zone_m: the (x, z) of the two edges between which it is measured.
    """

    length_m: float
    on_tumour_m: tuple[float, float]
    on_zone_m: tuple[float, float]

    def __str__(self) -> str:
        return with_minus_signs(f"{self.length_m / MM:z.1f} mm")


@dataclass(frozen=True)
class Coverage:
    """band: the outer edge of the wanted margin around the tumour.

    uncovered, short: outlines, to be filled by the even-odd rule, of the tumour and of the band
        that lie outside the zone.
    band_share: of the band's area, the part that was ablated.
    """

    tumour: Shape
    band: Polygon
    least: LeastMargin
    uncovered: tuple[Polygon, ...]
    uncovered_m2: float
    short: tuple[Polygon, ...]
    band_share: float


def least_margin(tumour: Shape, zone: Shape) -> LeastMargin:
    """The least signed distance from the tumour's edge to the zone's, positive inside the zone."""
    from scipy.spatial import KDTree

    own, other = edge_of(tumour, _EDGE_POINTS), edge_of(zone, _EDGE_POINTS)
    distance, nearest = KDTree(other).query(own)
    signed = np.where(zone.contains(own[:, 1], own[:, 0]), distance, -distance)
    worst = signed.argmin()
    (x, z), (zone_x, zone_z) = own[worst].tolist(), other[nearest[worst]].tolist()
    return LeastMargin(float(signed[worst]), (x, z), (zone_x, zone_z))


@lru_cache(32)
def coverage(tumour: Shape, zone: Shape, wanted_m: float) -> Coverage:
    """Both shapes are in the same picture's metres. `wanted_m` is the margin aimed at."""
    grid, in_tumour, within_reach, band = _surroundings(tumour, wanted_m)
    outside = ~zone.contains(*grid.positions)
    in_band = within_reach & ~in_tumour
    return Coverage(
        tumour=tumour,
        band=band,
        least=least_margin(tumour, zone),
        uncovered=tuple(outlines_of(in_tumour & outside, grid, _DRAWN_TOLERANCE)),
        uncovered_m2=float(grid.areas_m2[in_tumour & outside].sum()),
        short=tuple(outlines_of(in_band & outside, grid, _DRAWN_TOLERANCE)),
        band_share=float(1 - outside[in_band].sum() / max(in_band.sum(), 1)),
    )


@lru_cache(8)
def _surroundings(tumour: Shape, wanted_m: float) -> tuple[CartesianGrid, Mask, Mask, Polygon]:
    """A lattice, its cells in the tumour and within the margin of it, and the edge of those."""
    from scipy.ndimage import distance_transform_edt

    top, bottom, left, right = tumour.bounds
    spacing = (max(bottom - top, right - left) + 2 * wanted_m) / _LATTICE_POINTS

    def axis(low: float, high: float) -> FloatArray:
        return np.arange(low - wanted_m - 1.5 * spacing, high + wanted_m + 2 * spacing, spacing)

    grid = CartesianGrid(axis(top, bottom), axis(left, right))
    inside = tumour.contains(*grid.positions)
    # A tumour thinner than the lattice still has a band.
    edge = grid.cells_at(*edge_of(tumour, _EDGE_POINTS).T[::-1])
    seeds = inside.copy()
    seeds[edge.row, edge.column] = True
    within_reach = distance_transform_edt(~seeds, step(grid.x_m)) <= wanted_m
    return grid, inside, within_reach, outlines_of(within_reach, grid, _DRAWN_TOLERANCE)[0]
