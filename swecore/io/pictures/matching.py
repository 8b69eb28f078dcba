"""The nearest point of a curve in RGB to each pixel."""

from typing import Any

import numpy as np

from swecore.support.arrays import Array, FloatArray
from swecore.support.kernel import inner_kernel, kernel

# The side, in levels, of the cubes of RGB whose nearest knot is remembered, from −256 to 256.
_CELL, _CELLS = 4, 128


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
    knots: FloatArray,
    steps: FloatArray,
    nearest: Array,
    found: FloatArray,
) -> None:
    """Start from the knot remembered for the pixel's cube of RGB, and slide along the curve.

    `plain` may be one pixel, which serves for all. Threads may fill `nearest` together, since
    each writes the same value. `steps` is the curve's direction over its speed at each knot.
    `found` gets what `Decoder.match` returns.
    """
    last, each = np.float32(len(knots) - 1), 1 if plain.size > 3 else 0
    clear = np.float32(clearness)
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            red, green, blue = _rgb(pixels, row, column)
            under = _rgb(plain, row * each, column * each)
            r = red - clear * under[0]
            g = green - clear * under[1]
            b = blue - clear * under[2]
            i, j, k = int(r + 256) // _CELL, int(g + 256) // _CELL, int(b + 256) // _CELL
            cell = (i * _CELLS + j) * _CELLS + k
            if nearest[cell] == 0:
                centre = np.float32(_CELL / 2 - 256)
                u, v, w = _weighed(
                    weights, centre + i * _CELL, centre + j * _CELL, centre + k * _CELL
                )
                best, least = 0, np.inf
                for at in range(len(knots)):
                    gap = (u - knots[at, 0]) ** 2 + (v - knots[at, 1]) ** 2
                    gap += (w - knots[at, 2]) ** 2
                    if gap < least:
                        best, least = at, gap
                nearest[cell] = best + 1
            u, v, w = _weighed(weights, r, g, b)
            at = nearest[cell] - 1
            for _ in range(2):
                du, dv, dw = u - knots[at, 0], v - knots[at, 1], w - knots[at, 2]
                slide = du * steps[at, 0] + dv * steps[at, 1] + dw * steps[at, 2]
                slide = min(max(slide, np.float32(-4)), np.float32(4))
                place = min(max(np.float32(at) + slide, np.float32(0)), last)
                at = int(place + np.float32(0.5))
            at = min(int(place), len(knots) - 2)
            part = place - np.float32(at)
            du = u - knots[at, 0] - part * (knots[at + 1, 0] - knots[at, 0])
            dv = v - knots[at, 1] - part * (knots[at + 1, 1] - knots[at, 1])
            dw = w - knots[at, 2] - part * (knots[at + 1, 2] - knots[at, 2])
            along = red * tint[0] + green * tint[1] + blue * tint[2]
            off_tint = red * red + green * green + blue * blue - along * along
            found[0, row, column] = place
            found[1, row, column] = np.sqrt(du * du + dv * dv + dw * dw)
            found[2, row, column] = np.sqrt(max(off_tint, np.float32(0)))
            found[3, row, column], found[4, row, column], found[5, row, column] = u, v, w


@kernel
def bends(found: FloatArray, knots_per_level: float) -> FloatArray:
    """The size of each pixel's second difference, in knots, down or across.

    It is the lesser of that in its place on the curve, which leaps where a colour lies inside a
    corner of the curve, and that in its colour, which is large where the map rounds a corner.
    """
    place, u, v, w = found[0], found[3], found[4], found[5]
    out = np.zeros(place.shape, np.float32)
    scale = np.float32(knots_per_level)
    for row in range(1, place.shape[0] - 1):
        for column in range(1, place.shape[1] - 1):
            most = np.float32(0)
            for down in range(2):
                at = row, column, down, 1 - down
                colour = _second(u, at) ** 2 + _second(v, at) ** 2 + _second(w, at) ** 2
                most = max(most, min(abs(_second(place, at)), scale * np.sqrt(colour)))
            out[row, column] = most
    return out


@inner_kernel
def _second(values: FloatArray, at: tuple[int, int, int, int]) -> Any:
    row, column, down, across = at
    sides = values[row - down, column - across] + values[row + down, column + across]
    return sides - values[row, column] - values[row, column]


@inner_kernel
def _rgb(pixels: Array, row: int, column: int) -> tuple[Any, Any, Any]:
    red, green, blue = pixels[row, column, 0], pixels[row, column, 1], pixels[row, column, 2]
    return np.float32(red), np.float32(green), np.float32(blue)


@inner_kernel
def _weighed(weights: FloatArray, red: Any, green: Any, blue: Any) -> tuple[Any, Any, Any]:
    r, g, b = np.float32(red), np.float32(green), np.float32(blue)
    return (
        weights[0, 0] * r + weights[0, 1] * g + weights[0, 2] * b,
        weights[1, 0] * r + weights[1, 1] * g + weights[1, 2] * b,
        weights[2, 0] * r + weights[2, 1] * g + weights[2, 2] * b,
    )
