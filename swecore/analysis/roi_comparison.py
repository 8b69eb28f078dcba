"""How clearly one ROI stands out from another."""

from dataclasses import dataclass

import numpy as np

from swecore.analysis.statistics import Measurement
from swecore.maps import Quantity

# Relative to the means. A smaller SD is rounding error, and a ratio to it would mean nothing.
_LEAST_NOISE = 1e-9
_SDS_IN_A_MARGIN = 1.96


@dataclass(frozen=True)
class RoiContrast:
    """From the means m and noises s of a target (t) and a reference (r); NaN where undefined.

    s is the standard error behind the mean's 95% interval. Only maps with no uncertainty use the SD
    of the cells, which a penalty can flatten to nothing.

    ratio: m_t / m_r, which for Young's modulus is the stiffness ratio.
    contrast_db: 20 log₁₀(ratio).
    cnr: the contrast-to-noise ratio, |m_t − m_r| / √(s_t² + s_r²).
    """

    ratio: float
    contrast_db: float
    cnr: float


def compare_rois(
    target: Measurement, reference: Measurement, quantity: Quantity = Quantity.YOUNGS_MODULUS
) -> RoiContrast:
    t, r = target[quantity], reference[quantity]
    ratio = t.mean / r.mean if t.mean > 0 and r.mean > 0 else np.nan
    noise = float(np.hypot(_noise(target, quantity), _noise(reference, quantity)))
    is_noisy = noise > _LEAST_NOISE * (abs(t.mean) + abs(r.mean))
    cnr = abs(t.mean - r.mean) / noise if is_noisy else np.nan
    return RoiContrast(ratio, float(20 * np.log10(ratio)), cnr)


def _noise(measurement: Measurement, quantity: Quantity) -> float:
    statistics = measurement[quantity]
    return statistics.margin / _SDS_IN_A_MARGIN if measurement.has_intervals else statistics.sd
