"""Put several maps on one colour scale, and subtract one from another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from swecore.data.grid import Image
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray

Limits = tuple[float, float]
Extents = Mapping[Quantity, Limits]

# A few wild pixels must not wash out the rest of a picture.
_SHOWN_PERCENT = 99.5
_HEADROOM = 1.6
_ROUND_NUMBERS = 1, 1.5, 2, 3, 4, 5, 6, 8, 10

_extents: WeakKeyDictionary[Maps, Extents] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two maps of one quantity and their difference, in SI.

    difference: second minus first, on the first's grid; NaN wherever either has a hole.
    caution: set when the two do not mean the same by "speed".
    """

    quantity: Quantity
    first: Image
    second: Image
    difference: Image
    limits: Limits
    difference_limits: Limits
    caution: str | None


def compare(first: Maps, second: Maps, quantity: Quantity | str) -> Comparison:
    """Both maps, and the second less the first on the first's grid, in SI."""
    quantity = Quantity(quantity)
    before, after = first.image(quantity), second.image(quantity)
    difference = after.on(first.grid) - before.values
    _, reach = round_limits([extent(np.abs(difference))])
    is_from_speed = quantity in (Quantity.SPEED, Quantity.YOUNGS_MODULUS)
    caution = None
    if is_from_speed and first.speed_kind != second.speed_kind and np.isfinite(difference).any():
        caution = (
            f"{first.speed_kind} against {second.speed_kind[0].lower()}{second.speed_kind[1:]}: "
            "in viscous tissue these differ by definition."
        )
    limits = round_limits(extents_of(each)[quantity] for each in (first, second))
    return Comparison(
        quantity, before, after, Image(first.grid, difference), limits, (-reach, reach), caution
    )


def common_quantities(maps: Iterable[Maps]) -> list[Quantity]:
    offered = [each.quantities for each in maps]
    return [q for q in Quantity if all(q in each for each in offered)]


def overlap_means(first: Maps, second: Maps, quantity: Quantity) -> tuple[float, float]:
    """Each map's mean over the area that both measured; NaN if there is none."""
    before, after = first[quantity], second.image(quantity).on(first.grid)
    shared = np.isfinite(before + after)
    if not shared.any():
        return np.nan, np.nan
    share = first.grid.areas_m2[shared] / first.grid.areas_m2[shared].sum()
    return float(before[shared] @ share), float(after[shared] @ share)


def extents_of(maps: Maps) -> Extents:
    """The `extent` of each quantity. It is remembered for as long as the maps live."""
    if maps not in _extents:
        found = {quantity: extent(maps[quantity]) for quantity in maps.quantities}
        _extents[maps] = found | {Quantity.CONFIDENCE: (0.0, 1.0)}
    return _extents[maps]


def extent(layer: FloatArray) -> Limits:
    """A span that holds zero and nearly every value, with uniform tissue short of its end."""
    ends = [0.0]
    if (values := layer[np.isfinite(layer)]).size:
        low, median, high = np.percentile(values, [100 - _SHOWN_PERCENT, 50, _SHOWN_PERCENT])
        ends += [float(low), float(high), _HEADROOM * float(median)]
    return min(ends), max(ends)


def round_limits(extents: Iterable[Limits]) -> Limits:
    """The narrowest scale with round ends that holds zero and all of these."""
    ends = [0.0, *(end for each in extents for end in each)]
    return (0.0 - _rounded_up(-min(ends)), _rounded_up(max(ends))) if any(ends) else (0.0, 1.0)


def _rounded_up(size: float) -> float:
    if not size:
        return 0.0
    exponent = int(np.floor(np.log10(size)))
    return next(end for each in _ROUND_NUMBERS if (end := float(f"{each}e{exponent}")) >= size)
