"""One set of maps from those of several shots, for methods that take one shot at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.findings import Finding, of_shots, shot_left_out
from swecore.maps import Maps, Quantity
from swecore.methods.confidence import precision
from swecore.support.arrays import FloatArray

# `Method` fixes the edge of trust at this confidence.
_TRUSTED = 0.5
# No shot counts for more than 19 that are just trusted: a method cannot see all of its errors.
_SUREST = 0.95
# Geometric means keep c = √(μ₁/ρ) and c = ω/k true of the combined maps.
_RATIO_SCALED = (Quantity.SPEED, Quantity.ELASTICITY, Quantity.WAVENUMBER)


def combined_by_confidence(maps: Sequence[Maps], names: Sequence[str]) -> Maps:
    """The weighted mean, pixel by pixel, of the shots that are trusted there.

    A confidence is q = 1 / (1 + (e/e₀)²) for a relative error e, so w = q / (1 − q) is the
    inverse-variance weight, and log c = Σ w log cᵢ / Σ w. Where no shot is trusted, the best stands
    alone. The confidence is the best shot's, lowered to what the scatter between shots allows.

    names: what a finding calls each shot.
    """
    if len(maps) == 1:
        return maps[0]
    useful = [each for each in maps if each.valid.any()]
    if not useful:
        return maps[0]
    first = max(useful, key=lambda each: each.valid.size)
    shared = [q for q in first.layers if all(q in each.layers for each in useful)]
    stacks = {q: np.array([each.image(q).on(first.grid) for each in useful]) for q in shared}
    measured = np.logical_and.reduce([np.isfinite(each) for each in stacks.values()])
    measured &= stacks[Quantity.SPEED] > 0
    confidence = np.where(measured, stacks.pop(Quantity.CONFIDENCE), 0.0)
    best = confidence.max(axis=0)
    counts = measured & (confidence >= np.minimum(best, _TRUSTED))
    sureness = confidence.clip(1e-6, _SUREST)
    with np.errstate(invalid="ignore", divide="ignore"):
        weights = counts * sureness / (1 - sureness)
        weights /= weights.sum(axis=0)

        def mean(values: FloatArray) -> FloatArray:
            return (weights * np.where(counts, values, 0)).sum(axis=0)

        layers = {
            q: np.exp(mean(np.log(stack))) if q in _RATIO_SCALED else mean(stack)
            for q, stack in stacks.items()
        }
        scatter = np.sqrt(mean(np.log(stacks[Quantity.SPEED] / layers[Quantity.SPEED]) ** 2))
    layers[Quantity.CONFIDENCE] = np.minimum(best, np.nan_to_num(precision(scatter)))
    return replace(first, layers=layers, findings=_findings(maps, names))


def _findings(maps: Sequence[Maps], names: Sequence[str]) -> tuple[Finding, ...]:
    useful = {name: each for name, each in zip(names, maps, strict=True) if each.valid.any()}
    left_out = (
        shot_left_out(name, each.findings[0].message if each.findings else "It gave no values.")
        for name, each in zip(names, maps, strict=True)
        if name not in useful
    )
    return *left_out, *of_shots({name: each.findings for name, each in useful.items()})
