"""Morphology on masks. Shifted slices are tens of times as fast as `scipy.ndimage` on these."""

import numpy as np
from scipy import ndimage

from swecore.io.pictures.box import Box
from swecore.support.arrays import IntArray, Mask


def dilated(mask: Mask, down: int, across: int | None = None) -> Mask:
    """Spread by this many pixels each way, `across` being as `down` unless given."""
    tall = _spread_down(np.ascontiguousarray(mask), down)
    return _spread_down(tall.T, down if across is None else across).T


def _spread_down(mask: Mask, reach: int) -> Mask:
    spread = mask.copy(order="K")
    for shift in range(1, reach + 1):
        spread[shift:] |= mask[:-shift]
        spread[:-shift] |= mask[shift:]
    return spread


def eroded(mask: Mask, down: int, across: int | None = None) -> Mask:
    return ~dilated(~mask, down, across)


def opened(mask: Mask, down: int, across: int | None = None) -> Mask:
    """Without the parts too thin to hold a rectangle that reaches this far from its centre."""
    return dilated(eroded(mask, down, across), down, across)


def patches(mask: Mask, most: int) -> tuple[IntArray, list[tuple[int, int, Box]]]:
    """Each pixel's label, and the (area, label, box) of the largest connected parts, in order."""
    labels, _ = ndimage.label(mask)
    areas, places = np.bincount(labels[mask]), ndimage.find_objects(labels)
    largest = [int(label) for label in np.argsort(-areas)[:most] if areas[label]]
    return labels, [(int(areas[label]), label, Box.of(*places[label - 1])) for label in largest]
