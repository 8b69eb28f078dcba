"""How far maps are from the truth. Errors are shares, of the pixels shown, weighted by area."""

from dataclasses import dataclass

import numpy as np

from swecore.maps import Maps, Quantity, SpeedKind
from swecore.support.arrays import FloatArray, Mask

WRONG_ERROR = 0.25
# A relative error in a viscosity under this says nothing useful.
MIN_SCORED_VISCOSITY_PA_S = 0.5
CONFIDENCE_EDGES = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)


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

    def mean(self, values: FloatArray | Mask, where: Mask) -> float:
        counted = where & np.isfinite(values)
        if not counted.any():
            return np.nan
        return float(np.average(values[counted], weights=self.truth.grid.areas_m2[counted]))


@dataclass(frozen=True)
class Score:
    """NaN where nothing is shown. `wrong` counts pixels anywhere, and the rest only the zone."""

    speed_error: float
    lesion_error: float
    wrong: float
    coverage: float
    elasticity_error: float
    viscosity_error: float


def score(maps: Maps, target: Target) -> Score:
    error = target.error(maps, Quantity.SPEED)
    shown, zone = np.isfinite(error), target.zone
    return Score(
        speed_error=target.mean(error, zone),
        lesion_error=target.mean(error, zone & target.lesion),
        wrong=target.mean(error > WRONG_ERROR, shown),
        coverage=target.mean(shown, zone),
        elasticity_error=target.mean(target.error(maps, Quantity.ELASTICITY), zone),
        viscosity_error=target.mean(target.error(maps, Quantity.VISCOSITY), zone),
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
