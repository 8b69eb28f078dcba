"""Check a file's axes, and undo the rounding with which people save them."""

import numpy as np

from swecore.data.grid import step
from swecore.io.errors import needs_recipe
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError

_STORED_AS = {"depth": "z_m", "lateral": "x_m", "angle": "angle_rad", "radius": "radius_m"}
# A position may stray from its even place by this share of a step.
_EVEN_TOLERANCE = 0.05
# No ultrasound picture is smaller or larger; one that seems so has its axes in another unit.
_SPAN_LIMITS_M = (5e-5, 0.5)
# Rounding as coarse as the step itself cannot be told from missing lines or frames.
_COARSEST_ROUNDING = 0.85


def even_axis(name: str, axis: FloatArray, length: int) -> FloatArray:
    """The depth, lateral, angle or radius axis of data that are `length` long, exactly even."""
    title = f"The {name} axis ({_STORED_AS[name]})"
    if len(axis) != length:
        raise needs_recipe(f"{title} has {len(axis)} values, but the data have {length}.")
    if not np.isfinite(axis).all():
        raise InputError(f"{title} holds NaN or infinity. Give every position.")
    span = float(np.ptp(axis))
    if name == "angle":
        if span > 2 * np.pi * 1.001:
            raise needs_recipe(f"{title} spans {span:.4g} radians, so it is probably in degrees.")
        axis = np.unwrap(axis)
    elif not _SPAN_LIMITS_M[0] <= span <= _SPAN_LIMITS_M[1]:
        likely = "probably in mm or cm" if span > _SPAN_LIMITS_M[1] else "in the wrong unit"
        raise needs_recipe(f"{title} spans {span:.4g} metres, so it is {likely}.")
    if name == "radius" and axis.min() < 0:
        raise InputError(f"{title} is negative. Measure it outwards from the needle's centre.")
    axis = without_rounding(axis)
    even = np.linspace(axis[0], axis[-1], length)
    if step(axis) == 0 or np.abs(axis - even).max() > _EVEN_TOLERANCE * abs(step(axis)):
        raise InputError(f"{title} is unevenly spaced. Resample the data onto an even grid.")
    return axis if np.allclose(axis, even, rtol=0, atol=1e-12) else even


def without_rounding(axis: FloatArray) -> FloatArray:
    """The even axis that these values are, but for their last digit; any other axis as it is."""
    if len(axis) < 3 or not np.isfinite(axis).all() or step(axis) == 0:
        return axis
    index, offset = np.arange(len(axis)), axis - axis[0]
    line = np.polyval(np.polyfit(index, offset, 1), index)
    stray, spacing = np.ptp(offset - line), abs(step(axis))
    # The fitted line is not quite the true one, so a little more than one digit is allowed.
    is_rounded = 1e-3 * spacing < stray <= 1.25 * _last_digit(axis, _COARSEST_ROUNDING * spacing)
    return axis[0] + line if is_rounded else axis


def _last_digit(axis: FloatArray, coarsest: float) -> float:
    """The size of the last decimal or float32 digit that the values have, up to `coarsest`."""
    single = float(np.spacing(np.float32(np.abs(axis).max())))
    digits = [single if (axis.astype(np.float32) == axis).all() else 0.0]
    for digit in 10 ** (np.floor(np.log10(coarsest)) - np.arange(3)):
        if np.abs(axis - np.rint(axis / digit) * digit).max() <= 0.01 * digit:
            digits.append(digit)
    return max(digits) if max(digits) <= coarsest else 0.0
