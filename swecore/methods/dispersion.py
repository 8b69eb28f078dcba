"""Maps of elasticity and viscosity from how a push's wave disperses and fades."""

import numpy as np

from swecore.arrays import FloatArray
from swecore.findings import Finding, Problem
from swecore.grid import CartesianGrid, step
from swecore.maps import Maps
from swecore.methods.base import Method
from swecore.methods.kelvin_voigt import (
    MAX_ERROR,
    NO_SOURCE,
    KelvinVoigt,
    fit_kelvin_voigt,
    laplace_frequencies,
    measure_moduli,
    push_objection,
)
from swecore.methods.strips import clearance_m, patches_between, strip_of
from swecore.motion.movie import Motion
from swecore.motion.survey import Survey
from swecore.parameters import Parameters, parameter
from swecore.progress import SILENT, Progress
from swecore.units import MM

_FREQUENCIES = 14
# Each cell lies in about this many patches along each axis.
_OVERLAP_ACROSS, _OVERLAP_DOWN = 6, 4

_TOO_SMALL = Finding(
    Problem.MODEL_MISMATCH,
    "The picture holds too little tissue beside the push to measure dispersion. "
    "Check the source position and the spacing, or choose a smaller patch.",
)


class DispersionParameters(Parameters):
    """The size of the patches in which the tissue is taken to be uniform."""

    patch_width_m: float = parameter(
        8 * MM,
        "Patch width",
        "Distance over which the wave is followed. Wider is steadier, and coarser.",
        unit="mm",
        low=3 * MM,
        high=30 * MM,
    )
    patch_height_m: float = parameter(
        8 * MM,
        "Patch height",
        "Depth over which the motion is averaged, under a Hann window.",
        unit="mm",
        low=3 * MM,
        high=30 * MM,
    )


def estimate(
    motion: Motion, survey: Survey, parameters: DispersionParameters, progress: Progress = SILENT
) -> Maps:
    """Kelvin–Voigt moduli (Pa, Pa·s) in overlapping patches, blended onto the motion's grid.

    As in shear wave dispersion vibrometry (Chen 2004), a Kelvin–Voigt solid is fitted to the wave
    at many frequencies. Unlike it, the wave is cylindrical and may diffract in depth, and its
    attenuation is fitted together with its phase speed.
    """
    grid = motion.grid
    assert isinstance(grid, CartesianGrid)
    if survey.source_x_m is None:
        return Maps.empty(grid, Finding(Problem.MODEL_MISMATCH, NO_SOURCE))
    spans_m = _spans(grid.x_m, survey.source_x_m, clearance_m(motion), parameters.patch_width_m)
    if not len(spans_m) or len(grid.z_m) < 3:
        return Maps.empty(grid, _TOO_SMALL)
    patches = patches_between(motion, survey.source_x_m, spans_m)
    bands = _bands(grid.z_m, parameters.patch_height_m)
    strips = progress.part(0, 0.2).map(lambda rows: strip_of(motion, rows), bands)
    s = laplace_frequencies(motion, survey, strips, patches, _FREQUENCIES)
    fits = progress.part(0.2, 1).map(
        lambda strip: fit_kelvin_voigt(measure_moduli(strip, patches, s, motion)), strips
    )
    down = _shares(grid.z_m, np.array([grid.z_m[rows][[0, -1]] for rows in bands]))
    across = _shares(grid.x_m, spans_m)
    return Maps.from_moduli(grid, *_blended(fits, down, across), motion.setup.density)


def _spans(x_m: FloatArray, source_x_m: float, clear_m: float, width_m: float) -> FloatArray:
    """(near x, far x) of the patches on both sides. A side narrower than a patch is one patch."""
    spans = []
    for way in (-1, 1):
        radius_m = way * (x_m - source_x_m)
        first, last = max(clear_m, radius_m.min()), radius_m.max()
        width = min(width_m, last - first)
        if width >= width_m / 2:
            count = round((last - first - width) / width * _OVERLAP_ACROSS) + 1
            near = np.linspace(first, last - width, count)
            spans += [source_x_m + way * np.array([each, each + width]) for each in near]
    return np.array(spans)


def _bands(z_m: FloatArray, height_m: float) -> list[slice]:
    rows = int(np.clip(round(height_m / step(z_m)) + 1, 3, len(z_m)))
    count = round((len(z_m) - rows) / rows * _OVERLAP_DOWN) + 1
    return [slice(top, top + rows) for top in np.linspace(0, len(z_m) - rows, count, dtype=int)]


def _shares(axis_m: FloatArray, spans_m: FloatArray) -> FloatArray:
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
    weights = 1 / (1 + (error / MAX_ERROR) ** 2)
    cover = down @ weights @ across.T

    def mean(values: FloatArray) -> FloatArray:
        return down @ (weights * values) @ across.T / np.where(cover > 0, cover, np.nan)

    level = mean(log_elasticity)
    disagreement = (mean(log_elasticity**2) - level**2).clip(0)
    confidence = cover / (1 + cover * np.nan_to_num(disagreement) / MAX_ERROR**2)
    return (
        np.exp(level),
        mean(np.array([fit.viscosity_pa_s for fit in fits])),
        confidence.clip(0, 1),
    )


METHOD = Method(
    name="dispersion",
    title="Dispersion",
    summary="Elasticity and viscosity from a push, in coarse patches: a Kelvin–Voigt fit to the "
    "cylindrical wave's speed and attenuation at many frequencies.",
    parameters=DispersionParameters,
    estimate=estimate,
    objection=push_objection,
)
