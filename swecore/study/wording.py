"""Words that the window and the exports share. Clinical jobs leave symbols to the methods."""

import math
import re

from swecore.analysis.statistics import Measurement
from swecore.maps import Maps, Quantity
from swecore.study.exam import Job
from swecore.study.outcomes import MIN_VALID_SHARE
from swecore.support.units import si_per, significant

RESEARCH_USE = "For research use only"
NOT_A_DEVICE = "ShearScope is research software, not a medical device."

# Of kPa, as scanners print them.
STIFFNESS_DECIMALS = 1

_SYMBOLS = re.compile(r" (?:√\(μ₁/ρ\)|ω/k|[μO][₁₂]|α)")


def worded(label: str, job: Job) -> str:
    """The label without its symbol, such as μ₂, except in research."""
    return label if job is Job.RESEARCH else without_symbols(label)


def without_symbols(label: str) -> str:
    return _SYMBOLS.sub("", label)


def printed(maps: Maps, quantity: Quantity, value: float) -> str:
    """A value in SI, as a number of the quantity's own unit."""
    value /= si_per(quantity.unit)
    is_fixed = _is_stiffness(maps, quantity) and math.isfinite(value)
    return f"{value:.{STIFFNESS_DECIMALS}f}" if is_fixed else significant(value)


def _is_stiffness(maps: Maps, quantity: Quantity) -> bool:
    return quantity is Quantity.YOUNGS_MODULUS and maps.speed_kind.is_scanners


def roi_value(maps: Maps, measurement: Measurement, quantity: Quantity) -> str:
    """The mean, ± its 95% margin if it has one, unless too little of the ROI has values."""
    if measurement.valid_share < MIN_VALID_SHARE or quantity not in measurement.statistics:
        return "no value"
    text = printed(maps, quantity, measurement[quantity].mean)
    margin = measurement[quantity].margin / si_per(quantity.unit)
    if math.isfinite(margin) and not _is_stiffness(maps, quantity):
        decimals = len(text.partition(".")[2])
        text += f" ± {max(margin, 10**-decimals):.{decimals}f}"
    return f"{text} {quantity.unit}".strip()
