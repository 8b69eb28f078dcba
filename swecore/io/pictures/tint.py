"""The colour of a B-mode, which many scanners tint, and how far a pixel is from it."""

import numpy as np
from scipy import ndimage

from swecore.support.arrays import Array, FloatArray

GREY = (1.0, 1.0, 1.0)

# Levels of 255. JPEG at quality 75 leaves a B-mode within 8 of its tint, and the darkest blue of
# a rainbow at an opacity of 0.3 is 35 from grey.
COLOURED = 14.0

_BINS = 48


def find_tint(pixels: Array) -> tuple[float, float, float]:
    """The B-mode's red, green and blue over their mean: the commonest hue of what has speckle.

    An opaque map has no speckle, and through a translucent one the hue varies with the speckle.
    """
    here, below = pixels[:-2:3, ::3].astype(np.float32), pixels[2::3, ::3]
    level = here.mean(axis=-1)
    change = np.abs(below.mean(axis=-1) - level)
    speckle = here[(level > 25) & (here.max(axis=-1) < 250) & (change > 1) & (change < 50)]
    if len(speckle) == 0:
        return GREY
    hues = speckle[:, ::2] / speckle.mean(axis=1, keepdims=True)
    counts, *edges = np.histogram2d(hues[:, 0], hues[:, 1], _BINS, [(0.25, 1.75)] * 2)
    peak = np.unravel_index(ndimage.gaussian_filter(counts, 0.7).argmax(), counts.shape)
    commonest = [(axis[at] + axis[at + 1]) / 2 for axis, at in zip(edges, peak, strict=True)]
    alike = speckle[np.abs(hues - commonest).max(axis=1) < 0.06]
    if len(alike) == 0:
        return GREY
    total = alike.sum(axis=0, dtype=float)
    red, green, blue = np.round(total / total.mean(), 3).tolist()
    return red, green, blue


def direction(tint: tuple[float, float, float]) -> FloatArray:
    return (np.array(tint) / np.linalg.norm(tint)).astype(np.float32)


def chroma(colours: Array, tint: tuple[float, float, float]) -> FloatArray:
    """The distance in RGB from each colour to the nearest shade of the tint."""
    values = colours.astype(np.float32)
    along = values @ direction(tint)
    return np.sqrt(np.maximum(np.einsum("...c,...c", values, values) - along * along, 0))
