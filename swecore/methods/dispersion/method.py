"""Maps of elasticity and viscosity from how a push's wave disperses and fades."""

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.grid import step
from swecore.data.motion import GOOD_QUALITY, Motion
from swecore.maps import Maps, Quantity
from swecore.methods.base import Method
from swecore.methods.confidence import precision
from swecore.methods.dispersion.kelvin_voigt import (
    MAX_ERROR,
    MIN_PATCH_M,
    NO_SOURCE,
    KelvinVoigt,
    fit_kelvin_voigt,
    laplace_frequencies,
    measure_moduli,
    push_objection,
    within,
)
from swecore.methods.dispersion.strips import Patches, patches_between, strip_of
from swecore.methods.rows import away_from_the_source
from swecore.motion.pulse import clearance_m
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM

# The constants below were set on simulated pushes.
_SIZES_M = 8 * MM, 12 * MM, 16 * MM
# Patches stop growing once this share of them has so small an error.
_PRECISE_SHARE, _PRECISE_ERROR = 0.1, 0.04
# Predicted errors are cautious: noise alone gives about this share of the predicted variance.
_NOISE_VARIANCE_SHARE = 0.3
_FREQUENCIES = 14
# Each cell lies in about this many patches along each axis.
_OVERLAP_ACROSS, _OVERLAP_DOWN = 6, 4

_TOO_SMALL = Finding(
    Problem.MODEL_MISMATCH,
    "The picture holds too little tissue beside the push to measure dispersion. "
    "Check the source position and the spacing, or choose a smaller patch.",
)


class PatchParameters(Parameters):
    """The size of the patches in which the tissue is taken to be uniform."""

    patch_size_m: float | None = parameter(
        None,
        "Patch size",
        "Side of the squares in which the wave is fitted. Larger is steadier, and coarser. "
        "If not stated, it is the smallest of 8, 12 and 16 mm that the noise allows.",
        unit="mm",
        low=MIN_PATCH_M,
        high=30 * MM,
    )


class DispersionParameters(PatchParameters):
    """The patches, and the band of frequencies that is fitted, in a map and in an ROI's curve."""

    fit_from_hz: float | None = parameter(
        None,
        "Fit from",
        "The lowest frequency that is fitted. If not stated, the lowest that is measured.",
        unit="Hz",
        low=0,
        high=10_000,
    )
    fit_to_hz: float | None = parameter(
        None,
        "Fit up to",
        "The highest frequency that is fitted. The band ends sooner if the wave sinks into noise.",
        unit="Hz",
        low=1,
        high=10_000,
    )

    @property
    def band_hz(self) -> tuple[float, float]:
        return self.fit_from_hz or 0.0, self.fit_to_hz or np.inf


def estimate(
    motion: Motion, survey: Survey, parameters: DispersionParameters, progress: Progress = SILENT
) -> Maps:
    """Kelvin–Voigt moduli (Pa, Pa·s) in overlapping patches, blended onto the motion's grid.

        V(r, s) = A H₀⁽²⁾(κr) + B + C log r        μ₁ + sμ₂ = −ρs² / (κ² + k_z²)

    V is the Laplace transform of the velocity (depth, lateral, time), averaged over a patch's
    depth, at r metres from the push; s = σ + iω is in 1/s, and κ and k_z in rad/m. The maps are
    (depth, lateral). Fitting Kelvin–Voigt moduli to dispersion is due to Chen et al. (2004).

    The usual analysis fits a plane wave's phase speed alone. Here the wave is cylindrical and may
    diffract in depth, and its attenuation is fitted together with its speed.
    """
    grid = motion.image_grid
    if survey.source_x_m is None:
        return Maps.empty(grid, Finding(Problem.MODEL_MISMATCH, NO_SOURCE))
    sizes_m = (parameters.patch_size_m,) if parameters.patch_size_m else _SIZES_M
    maps = Maps.empty(grid, _TOO_SMALL)
    for index, size_m in enumerate(sizes_m):
        spans_m = _spans(grid.x_m, survey.source_x_m, clearance_m(motion), size_m)
        if not len(spans_m) or len(grid.z_m) < 3:
            break
        patches, bands = (
            patches_between(motion, survey.source_x_m, spans_m),
            _bands(grid.z_m, size_m),
        )
        attempt = progress.part(index / len(sizes_m), (index + 1) / len(sizes_m))
        fits = _fit_patches(motion, survey, patches, bands, parameters.band_hz, attempt)
        if isinstance(fits, Finding):
            return maps if index else Maps.empty(grid, fits)
        down = _blending_weights(grid.z_m, np.array([grid.z_m[rows][[0, -1]] for rows in bands]))
        elasticity, viscosity, confidence = _blended(
            fits, down, _blending_weights(grid.x_m, spans_m)
        )
        confidence[motion.quality < GOOD_QUALITY] = 0
        if index:
            confidence /= 1 + confidence * _excess_variance(maps, elasticity)
        maps = Maps.from_moduli(grid, elasticity, viscosity, confidence, motion.setup.density)
        if (np.array([fit.error for fit in fits]) < _PRECISE_ERROR).mean() >= _PRECISE_SHARE:
            break
    return maps


def _fit_patches(
    motion: Motion,
    survey: Survey,
    patches: Patches,
    bands: list[slice],
    band_hz: tuple[float, float],
    progress: Progress,
) -> list[KelvinVoigt] | Finding:
    source_x_m = survey.source_x_m
    assert source_x_m is not None
    strips = progress.part(0, 0.2).map(lambda rows: strip_of(motion, source_x_m, rows), bands)
    carried = laplace_frequencies(motion, survey, strips, patches, _FREQUENCIES)
    if not len(s := within(carried, band_hz)):
        top_hz = carried[-1].imag / (2 * np.pi)
        message = f"This wave carries up to {top_hz:.0f} Hz. Choose lower frequencies, or more."
        return Finding(Problem.MODEL_MISMATCH, message)
    return progress.part(0.2, 1).map(
        lambda strip: fit_kelvin_voigt(measure_moduli(strip, patches, s, motion)), strips
    )


def _excess_variance(finer: Maps, elasticity_pa: FloatArray) -> FloatArray:
    """How far smaller patches disagree beyond their noise, as where large ones blur a lesion."""
    departure = np.log(elasticity_pa / finer[Quantity.ELASTICITY]) / MAX_ERROR
    excess = finer[Quantity.CONFIDENCE] * departure**2 / _NOISE_VARIANCE_SHARE - 1
    return np.nan_to_num(excess).clip(0)


def _spans(x_m: FloatArray, source_x_m: float, clear_m: float, width_m: float) -> FloatArray:
    """(near x, far x) of the patches on both sides. A side narrower than a patch is one patch."""
    spans = []
    for way in (-1, 1):
        radius_m = way * (x_m - source_x_m)
        first, last = max(clear_m, radius_m.min()), radius_m.max()
        width = min(width_m, last - first)
        if width >= MIN_PATCH_M:
            count = round((last - first - width) / width * _OVERLAP_ACROSS) + 1
            near = np.linspace(first, last - width, count)
            spans += [source_x_m + way * np.array([each, each + width]) for each in near]
    return np.array(spans)


def _bands(z_m: FloatArray, height_m: float) -> list[slice]:
    rows = int(np.clip(round(height_m / step(z_m)) + 1, 3, len(z_m)))
    count = round((len(z_m) - rows) / rows * _OVERLAP_DOWN) + 1
    return [slice(top, top + rows) for top in np.linspace(0, len(z_m) - rows, count, dtype=int)]


def _blending_weights(axis_m: FloatArray, spans_m: FloatArray) -> FloatArray:
    """(cell, patch) weights along one axis: highest at a patch's middle, and 0 beyond its ends."""
    place = (axis_m[:, None] - spans_m[:, 0]) / (spans_m[:, 1] - spans_m[:, 0])
    weights = np.where((place > 0) & (place < 1), np.sin(np.pi * place) ** 2, 0)
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-30)


def _blended(
    fits: list[KelvinVoigt], down: FloatArray, across: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Elasticity, viscosity and confidence in each cell, from the patches that cover it.

    A cell's error is that of its patches together with their disagreement, which is large where
    they straddle an edge.
    """
    error = np.array([fit.error for fit in fits])
    log_elasticity = np.log(np.array([fit.elasticity_pa for fit in fits]).clip(1))
    # Every good patch counts alike, so that a clean one cannot paint over its neighbours.
    weights = precision(error, MAX_ERROR)
    cover = down @ weights @ across.T

    def mean(values: FloatArray) -> FloatArray:
        return down @ (weights * values) @ across.T / np.where(cover > 0, cover, np.nan)

    log_mean = mean(log_elasticity)
    disagreement = (mean(log_elasticity**2) - log_mean**2).clip(0)
    confidence = cover / (1 + cover * np.nan_to_num(disagreement) / MAX_ERROR**2)
    return (
        np.exp(log_mean),
        mean(np.array([fit.viscosity_pa_s for fit in fits])),
        confidence.clip(0, 1),
    )


METHOD = Method(
    name="dispersion",
    title="Dispersion",
    summary="Elasticity and viscosity from a push, in coarse patches: a Kelvin–Voigt fit to the "
    "cylindrical wave's speed and attenuation at many frequencies.",
    parameters=DispersionParameters,
    estimate=away_from_the_source(estimate),
    objection=push_objection,
)
