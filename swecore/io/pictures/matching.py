"""The nearest point of a curve in RGB to each pixel.

Each kernel walks flat arrays, and keeps its arithmetic apart from its look-ups, so that the
arithmetic is compiled to vector instructions.
"""

from typing import Any

import numpy as np

from swecore.support.arrays import Array, FloatArray, Mask
from swecore.support.kernel import inner_kernel, kernel

# The side, in levels, of the cubes of colour whose nearest knot is remembered, from −256 to 256.
_CELL, _CELLS = 2, 256
# In knots: half a cube's diagonal, on the shortest curve that is still read.
_FARTHEST_SLIDE = 4


def empty_memory() -> Array:
    """For `nearest`. Only the few pages that a picture's colours fall on are ever touched."""
    return np.zeros(_CELLS**3, np.uint8)


@kernel
def match_colours(
    pixels: Array,
    plain: Array,
    clearness: float,
    tint: FloatArray,
    weights: FloatArray,
    curve: FloatArray,
    nearest: Array,
    found: FloatArray,
) -> None:
    """Start from the knot remembered for the pixel's cube of colour, and slide along the curve.

    pixels, plain: (row, 3 × column) bytes. One row of `plain` may serve for all.
    curve: (knot, 3, 3): its place, the chord to the next, and that chord over its squared length.
    nearest: threads may fill it together, since each writes the same value.
    found: gets what `Decoder.match` returns.
    """
    cells = np.empty(found.shape[2], np.uint32)
    for row in range(len(pixels)):
        u, v, w = found[3, row], found[4, row], found[5, row]
        under = plain[row if len(plain) > 1 else 0]
        _weigh(pixels[row], under, np.float32(clearness), weights, u, v, w)
        _off_tint(pixels[row], tint, found[2, row])
        for at in range(len(cells)):
            cells[at] = (_cell(u[at]) * _CELLS + _cell(v[at])) * _CELLS + _cell(w[at])
        _slide(u, v, w, cells, curve.reshape(-1), nearest, found[0, row], found[1, row])


@inner_kernel
def _weigh(
    pixels: Array,
    plain: Array,
    clear: Any,
    weights: FloatArray,
    u: FloatArray,
    v: FloatArray,
    w: FloatArray,
) -> None:
    rr, rg, rb = weights[0, 0], weights[0, 1], weights[0, 2]
    gg, gb, bb = weights[1, 1], weights[1, 2], weights[2, 2]
    for at in range(len(u)):
        r = np.float32(pixels[3 * at]) - clear * np.float32(plain[3 * at])
        g = np.float32(pixels[3 * at + 1]) - clear * np.float32(plain[3 * at + 1])
        b = np.float32(pixels[3 * at + 2]) - clear * np.float32(plain[3 * at + 2])
        u[at] = rr * r + rg * g + rb * b
        v[at] = rg * r + gg * g + gb * b
        w[at] = rb * r + gb * g + bb * b


@inner_kernel
def _off_tint(pixels: Array, tint: FloatArray, out: FloatArray) -> None:
    red, green, blue = tint[0], tint[1], tint[2]
    for at in range(len(out)):
        r, g = np.float32(pixels[3 * at]), np.float32(pixels[3 * at + 1])
        b = np.float32(pixels[3 * at + 2])
        along = r * red + g * green + b * blue
        out[at] = np.sqrt(abs(r * r + g * g + b * b - along * along))


@inner_kernel
def _cell(level: Any) -> Any:
    return min(max(np.int32(level * np.float32(1 / _CELL) + np.float32(_CELLS / 2)), 0), _CELLS - 1)


@inner_kernel
def _slide(
    u: FloatArray,
    v: FloatArray,
    w: FloatArray,
    cells: Array,
    curve: FloatArray,
    nearest: Array,
    place: FloatArray,
    distance: FloatArray,
) -> None:
    last, farthest = np.float32(len(curve) // 9 - 1), np.float32(_FARTHEST_SLIDE)
    for at in range(len(u)):
        if nearest[cells[at]] == 0:
            nearest[cells[at]] = _nearest_knot(cells[at], curve) + 1
    for at in range(len(u)):
        knot = (np.int64(nearest[cells[at]]) - 1) & 255
        k, start = 9 * knot, np.float32(knot)
        du, dv, dw = u[at] - curve[k], v[at] - curve[k + 1], w[at] - curve[k + 2]
        slide = du * curve[k + 6] + dv * curve[k + 7] + dw * curve[k + 8]
        slide = min(max(slide, -min(farthest, start)), min(farthest, last - start))
        du, dv, dw = du - slide * curve[k + 3], dv - slide * curve[k + 4], dw - slide * curve[k + 5]
        place[at], distance[at] = start + slide, np.sqrt(du * du + dv * dv + dw * dw)


@inner_kernel
def _nearest_knot(cell: Any, curve: FloatArray) -> int:
    centre = _CELL * (1 - _CELLS) / 2
    u = np.float32(centre + _CELL * (cell // _CELLS**2))
    v = np.float32(centre + _CELL * (cell // _CELLS % _CELLS))
    w = np.float32(centre + _CELL * (cell % _CELLS))
    best, least = 0, np.float32(np.inf)
    for knot in range(len(curve) // 9):
        du, dv, dw = u - curve[9 * knot], v - curve[9 * knot + 1], w - curve[9 * knot + 2]
        gap = du * du + dv * dv + dw * dw
        if gap < least:
            best, least = knot, gap
    return best


@kernel
def bends(found: FloatArray, knots_per_level: float) -> FloatArray:
    """The size of each pixel's second difference, in knots, down or across.

    It is the lesser of that in its place on the curve, which leaps where a colour lies inside a
    corner of the curve, and that in its colour, which is large where the map rounds a corner.
    """
    width, flat = found.shape[2], found.reshape(6, -1)
    out = np.zeros(found.shape[1:], np.float32)
    inner, scale = out.reshape(-1)[width:-width], np.float32(knots_per_level)
    place, u, v, w = flat[0], flat[3], flat[4], flat[5]
    for step in (1, width):
        stencil = np.uint64(width - step), np.uint64(width), np.uint64(width + step)
        for at in range(len(inner)):
            du, dv, dw = _second(u, at, stencil), _second(v, at, stencil), _second(w, at, stencil)
            colour = scale * np.sqrt(du * du + dv * dv + dw * dw)
            inner[at] = max(inner[at], min(abs(_second(place, at, stencil)), colour))
    out[:, 0] = out[:, -1] = 0
    return out


@inner_kernel
def _second(values: FloatArray, at: int, stencil: tuple[Any, Any, Any]) -> Any:
    """Unsigned indices need no check for a count from the end."""
    start = np.uint64(at)
    middle = values[start + stencil[1]]
    return values[start + stencil[0]] + values[start + stencil[2]] - middle - middle


@kernel
def read_off(
    found: FloatArray,
    keep: Mask,
    shares: FloatArray,
    vagueness: FloatArray,
    tolerance: float,
    is_averaged: bool,
) -> FloatArray:
    """Each pixel's share of the bar and its confidence, which are NaN and 0 where it is not kept.

    shares, vagueness: for each knot. is_averaged: whether a share is the mean of 3 × 3 pixels.
    """
    out = np.empty((2, *keep.shape), np.float32)
    place, distance, kept = found[0].ravel(), found[1].ravel(), keep.ravel()
    value, confidence = out[0].reshape(-1), out[1].reshape(-1)
    for at in range(len(value)):
        knot = min(int(np.int32(place[at])), len(shares) - 2) & 255
        part = place[at] - np.float32(knot)
        value[at] = shares[knot] + part * (shares[knot + 1] - shares[knot])
        confidence[at] = vagueness[knot]
    if is_averaged:
        _average(out[0])
    one, per_level = np.float32(1), np.float32(1 / tolerance)
    for at in range(len(value)):
        misfit, vague = distance[at] * per_level, confidence[at]
        confidence[at] = np.float32(kept[at]) / (one + misfit * misfit + vague * vague)
        value[at] = value[at] if kept[at] else np.float32(np.nan)
    return out


@kernel
def _average(values: FloatArray) -> None:
    """Replace all but the rim by the mean of 3 × 3 pixels."""
    above, sums = values[0].copy(), np.empty(values.shape[1], np.float32)
    for row in range(1, len(values) - 1):
        own, below = values[row], values[row + 1]
        for at in range(len(sums)):
            sums[at] = above[at] + own[at] + below[at]
            above[at] = own[at]
        for at in range(len(sums) - 2):
            own[at + 1] = (sums[at] + sums[at + 1] + sums[at + 2]) * np.float32(1 / 9)
