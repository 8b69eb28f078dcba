"""How far maps are from the truth. Errors are shares, of the pixels shown, weighted by area."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from swecore.data.grid import PolarGrid, step
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import MM

WRONG_ERROR = 0.25
# A relative error in a viscosity under this says nothing useful.
MIN_SCORED_VISCOSITY_PA_S = 0.5
CONFIDENCE_EDGES = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
# A lesion's ROI keeps this share of the lesion's radius clear of its edge, as a user's would.
ROI_INSET = 0.3
# The other ROIs are squares of this side, which tile the zone.
TILE_M = 5 * MM
# An ROI has a mean only if this share of it is shown.
MIN_ROI_SHOWN = 0.5


@dataclass(frozen=True, eq=False)
class Target:
    """The truth, with masks on its grid. `frequency_hz` is that of a continuous vibration."""

    truth: Maps
    zone: Mask
    lesion: Mask
    frequency_hz: float | None = None

    def speed(self, kind: SpeedKind) -> FloatArray:
        """ω/k for maps of phase speed, and √(μ₁/ρ) for all others."""
        if kind is not SpeedKind.PHASE or self.frequency_hz is None:
            return self.truth[Quantity.SPEED]
        loss = 2 * np.pi * self.frequency_hz * self.truth[Quantity.VISCOSITY]
        modulus = self.truth[Quantity.ELASTICITY] + 1j * loss
        return 1 / np.sqrt(self.truth.density_kg_m3 / modulus).real

    def error(self, maps: Maps, quantity: Quantity) -> FloatArray:
        """Each cell's relative error, and NaN where there is none to give."""
        if quantity not in maps.quantities:
            return np.full(self.truth.grid.shape, np.nan)
        true = self.speed(maps.speed_kind) if quantity is Quantity.SPEED else self.truth[quantity]
        if quantity is Quantity.VISCOSITY:
            true = np.where(true >= MIN_SCORED_VISCOSITY_PA_S, true, np.nan)
        return np.abs(maps.image(quantity).on(self.truth.grid) / true - 1)

    def modulus(self, kind: SpeedKind) -> FloatArray:
        """Young's modulus, as 3ρc² of that kind of speed."""
        return 3 * self.truth.density_kg_m3 * self.speed(kind) ** 2

    def lesion_roi(self) -> Mask:
        grid = self.truth.grid
        steps = [step(axis) for axis in grid.axes.values()]
        if isinstance(grid, PolarGrid):
            steps[0] *= float(grid.radius_m.mean())
        depth = ndimage.distance_transform_edt(self.lesion, steps)
        return self.zone & (depth > ROI_INSET * depth.max())

    def tiles(self) -> list[Mask]:
        """The zone's part of each square that it at least half fills."""
        grid = self.truth.grid
        row, column = (np.floor(each / TILE_M) for each in grid.positions)
        squares = row + 1j * column
        tiles = (self.zone & (squares == each) for each in np.unique(squares[self.zone]))
        return [tile for tile in tiles if grid.areas_m2[tile].sum() >= TILE_M**2 / 2]

    def mean(self, values: FloatArray | Mask, where: Mask) -> float:
        counted = where & np.isfinite(values)
        if not counted.any():
            return np.nan
        return float(np.average(values[counted], weights=self.truth.grid.areas_m2[counted]))


@dataclass(frozen=True)
class Score:
    """NaN where nothing is shown. `wrong` counts pixels anywhere, and the rest only the zone.

    lesion_bias: the signed error of the mean Young's modulus in the lesion's ROI.
    pixels_held, rois_held, lesion_held: the shares whose 95% interval holds the truth.
    half_width: the median of `modulus_uncertainty`.
    """

    lesion_bias: float
    speed_error: float
    lesion_speed_error: float
    shown: float
    wrong: float
    elasticity_error: float
    viscosity_error: float
    pixels_held: float = np.nan
    rois_held: float = np.nan
    lesion_held: float = np.nan
    half_width: float = np.nan


def score(maps: Maps, target: Target) -> Score:
    error, zone, grid = target.error(maps, Quantity.SPEED), target.zone, target.truth.grid
    shown, true = np.isfinite(error), target.modulus(maps.speed_kind)
    found, lesion = maps.image(Quantity.YOUNGS_MODULUS).on(grid), target.lesion_roi()

    def roi_mean(values: FloatArray, roi: Mask) -> float:
        return (
            target.mean(values, roi & shown) if target.mean(shown, roi) >= MIN_ROI_SHOWN else np.nan
        )

    scored = Score(
        lesion_bias=roi_mean(found, lesion) / roi_mean(true, lesion) - 1,
        speed_error=target.mean(error, zone),
        lesion_speed_error=target.mean(error, zone & target.lesion),
        shown=target.mean(shown, zone),
        wrong=target.mean(error > WRONG_ERROR, shown),
        elasticity_error=target.mean(target.error(maps, Quantity.ELASTICITY), zone),
        viscosity_error=target.mean(target.error(maps, Quantity.VISCOSITY), zone),
    )
    if Quantity.MODULUS_UNCERTAINTY not in maps.quantities or not (zone & shown).any():
        return scored
    share = maps.image(Quantity.MODULUS_UNCERTAINTY).on(grid)

    def held(rois: list[Mask]) -> float:
        """Errors within an ROI count as wholly correlated, as they do in the product's tables."""
        room = [roi_mean(share * found, r) - abs(roi_mean(found - true, r)) for r in rois]
        verdicts = [each >= 0 for each in room if np.isfinite(each)]
        return float(np.mean(verdicts)) if verdicts else np.nan

    return replace(
        scored,
        pixels_held=target.mean(np.abs(found - true) <= share * found, zone & shown),
        rois_held=held(target.tiles()),
        lesion_held=held([lesion]),
        half_width=float(np.median(share[zone & shown])),
    )


def confidence_bins(uncut: Maps, target: Target) -> FloatArray:
    """For each bin of confidence: its share of the picture, and that share × its speed error.

    `uncut` has no holes cut by confidence. The (2, bin) arrays of several cases can be added.
    """
    grid, error = target.truth.grid, target.error(uncut, Quantity.SPEED)
    known = np.isfinite(error)
    confidence = uncut.image(Quantity.CONFIDENCE).on(grid)[known]
    shares = grid.areas_m2[known] / grid.areas_m2.sum()
    # An error is capped at 100%, so that a few absurd pixels cannot decide a bin.
    weights = shares, shares * np.minimum(error[known], 1)
    return np.array([np.histogram(confidence, CONFIDENCE_EDGES, weights=w)[0] for w in weights])
