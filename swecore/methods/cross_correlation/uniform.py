"""Keep a cross-correlation map only where it is right: in tissue that is uniform over a wave."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter

from swecore.data.findings import Finding, Problem
from swecore.data.grid import step
from swecore.maps import Maps, Quantity
from swecore.support.units import MM

_SMOOTHING_M, _MARGIN_M = 1 * MM, 3 * MM
# A simulated 10 mm ball of three times its background's modulus reads a quarter faster, or more.
_LEAST_CONTRAST = 1.1


def where_uniform(maps: Maps, reason: str) -> Maps:
    """Without whatever differs from the commonest tissue, and a margin about it.

    Delays read a lesion far too near its background, and their confidence does not show it.
    reason: why no better method could be used.
    """
    confidence = maps[Quantity.CONFIDENCE]
    is_known = maps.valid & (confidence >= 0.25)
    if not is_known.any():
        return maps.noting(Finding(Problem.MODEL_MISMATCH, reason))
    log_speed = np.log(np.where(is_known, maps[Quantity.SPEED], 1))
    cell_m = np.array([step(axis) for axis in maps.grid.axes.values()])
    total, share = (
        gaussian_filter(each, _SMOOTHING_M / cell_m) for each in (log_speed, is_known * 1.0)
    )
    usual = np.quantile(
        log_speed[is_known], 0.5, weights=confidence[is_known] ** 4, method="inverted_cdf"
    )
    differs = (share > 0.5) & (np.abs(total - usual * share) > np.log(_LEAST_CONTRAST) * share)
    is_near = maximum_filter(differs, 2 * np.rint(_MARGIN_M / cell_m).astype(int) + 1)
    layers = {**maps.layers, Quantity.CONFIDENCE: np.where(is_near, 0.0, confidence)}
    layers[Quantity.SPEED] = np.where(is_near, np.nan, maps[Quantity.SPEED])
    message = (
        f"{reason} Cross-correlation was used instead. It misreads lesions, so only tissue that "
        "is uniform is shown."
    )
    return replace(maps, layers=layers).noting(Finding(Problem.MODEL_MISMATCH, message))
