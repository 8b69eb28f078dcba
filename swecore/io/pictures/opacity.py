"""Find how opaque a map is, from its colours and from the speckle that shows through it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swecore.io.pictures import masks
from swecore.io.pictures.palette import Palette
from swecore.io.pictures.tint import COLOURED, chroma, direction
from swecore.support.arrays import Array, FloatArray, Mask

_SAMPLES = 500
# Levels. A sample farther than this from the bar is ink, and counts for no more.
_FARTHEST = 10.0
# Levels of error that averaging does not remove, such as the rounding of the bar itself.
_LEAST_ERROR = 0.7


@dataclass(frozen=True)
class OpacityFit:
    """low, high: the opacities that explain the picture about as well as the best.

    misfit: the median distance in RGB from the colours to the bar, at the best.
    """

    opacity: float
    low: float
    high: float
    misfit: float


def fit_opacity(
    pixels: Array,
    plain: Array | None,
    palette: Palette,
    tint: tuple[float, float, float],
    known: float | None = None,
) -> OpacityFit | None:
    """`pixels` holds the map and a rim of B-mode about it, and `plain` the same without colour.

    Three things tell the opacity a, and their squared errors are summed, each over its variance.
    The colours' distance from the tint is a times the bar's. That is the surest, but says nothing
    where a bar only darkens, as a rainbow does at its ends. The speckle's contrast under the map is
    1 − a times its own. And the brightness left once the colour is taken away is 1 − a times the
    B-mode's. Without a plain pane, the B-mode just outside the map stands in for that under it.
    """
    colour = chroma(pixels, tint)
    inside = masks.eroded(colour > COLOURED, 4)
    if not inside.any():
        return None
    along = direction(tint)
    smooth = ndimage.uniform_filter(pixels.astype(np.float32), (5, 5, 1))
    inside = _even_part(smooth, inside, tint)
    chosen = np.flatnonzero(inside)[:: max(int(inside.sum()) // _SAMPLES, 1)]
    samples = smooth.reshape(-1, 3)[chosen]
    level = pixels @ along
    if plain is None:
        outside = masks.eroded(colour <= COLOURED, 3)
        under, level_doubt = _level_outside(level, outside, chosen)
        clearness, clearness_doubt = _contrast_ratio(level, inside, outside)
    else:
        bare = plain @ along
        under, level_doubt = ndimage.uniform_filter(bare, 5).ravel()[chosen], 2.0
        clearness, clearness_doubt = _contrast_slope(level, bare, inside)

    def errors(opacities: FloatArray) -> FloatArray:
        return np.array([_errors(samples, under, palette, along, each) for each in opacities]).T

    def costs(opacities: FloatArray) -> FloatArray:
        off_bar, _, too_bright = errors(opacities)
        # The errors of the colours are alike from pixel to pixel, so they count as one.
        return (
            off_bar / max(off_bar.min() / 4, _LEAST_ERROR**2)
            + np.square((1 - opacities - clearness) / clearness_doubt)
            + np.log1p(np.square(too_bright / ((1 - opacities) * level_doubt + 1.5)))
        )

    if known:
        return OpacityFit(known, known, known, float(errors(np.array([known]))[1, 0]))
    coarse = np.linspace(0.1, 1, 31)
    about = coarse[costs(coarse).argmin()]
    fine = np.unique(np.round(about + np.linspace(-0.06, 0.06, 25), 3).clip(0.1, 1))
    cost = costs(fine)
    best, plausible = float(fine[cost.argmin()]), fine[cost <= cost.min() + 1]
    if plausible[-1] == 1 and clearness < 0.03:
        best, plausible = 1.0, plausible[-1:]
    misfit = errors(np.array([best]))[1, 0]
    return OpacityFit(best, float(plausible[0]), float(plausible[-1]), float(misfit))


def _even_part(smooth: FloatArray, inside: Mask, tint: tuple[float, float, float]) -> Mask:
    """What lies clear of ink and of steep edges, where a mean is no colour of the bar."""
    change = np.zeros(inside.shape, np.float32)
    change[2:-2] = chroma(smooth[4:] - smooth[:-4], tint)
    change[:, 2:-2] += chroma(smooth[:, 4:] - smooth[:, :-4], tint)
    even = inside & masks.eroded(change <= max(4 * float(np.median(change[inside])), 8), 3)
    return even if even.sum() >= 100 else inside


def _errors(
    samples: FloatArray, under: FloatArray, palette: Palette, along: FloatArray, opacity: float
) -> tuple[float, float, float]:
    """The mean squared and the median distance to the bar, and the median excess of brightness."""
    knots = np.float32(opacity) * palette.colours
    # Brightness only breaks ties, between two parts of a bar that have one hue.
    weights = np.eye(3, dtype=np.float32) - np.float32(0.97) * np.outer(along, along)
    left = samples - np.float32(1 - opacity) * under[:, None] * along
    weighed = knots @ weights
    nearest = (np.sum(weighed**2, axis=1) - 2 * (left @ weights) @ weighed.T).argmin(axis=1)
    residual = left - knots[nearest]
    excess = residual @ along
    across = residual - excess[:, None] * along
    # The knots are a few levels apart, and what lies between two of them is no error.
    tangents = np.gradient(knots - np.outer(knots @ along, along), axis=0)[nearest]
    slide = np.sum(across * tangents, axis=1) / np.sum(tangents**2, axis=1).clip(1e-6)
    distance = np.linalg.norm(across - slide.clip(-0.5, 0.5)[:, None] * tangents, axis=1)
    mean_square = np.mean(np.minimum(distance, _FARTHEST) ** 2)
    return float(mean_square), float(np.median(distance)), float(np.median(excess))


def _detail(level: FloatArray) -> FloatArray:
    return level - ndimage.uniform_filter(level, 5)


def _level_outside(level: FloatArray, outside: Mask, chosen: Array) -> tuple[FloatArray, float]:
    """The B-mode's brightness beside each sample, at its depth, and the doubt in their median."""
    if not outside.any():
        return np.full(len(chosen), 190, np.float32), 150.0
    counts = ndimage.uniform_filter1d(outside.sum(axis=1, dtype=float), 5)
    sums = ndimage.uniform_filter1d(np.sum(level * outside, axis=1, dtype=float), 5)
    rows = np.flatnonzero(counts > 0.5) if counts.max() > 0.5 else [counts.argmax()]
    beside = np.interp(chosen // level.shape[1], rows, sums[rows] / counts[rows])
    return beside.astype(np.float32), 25.0


def _contrast_ratio(level: FloatArray, inside: Mask, outside: Mask) -> tuple[float, float]:
    """1 − a and its doubt, from the speckle within the map and about it."""
    detail = np.abs(_detail(level))
    about = float(np.median(detail[outside])) if outside.any() else 0.0
    if about < 1:
        return 0.5, 1.0
    # Rounding to bytes leaves this much in a map with no speckle.
    ratio = np.sqrt(max(np.median(detail[inside]) ** 2 - 0.2**2, 0)) / about
    return float(ratio), 0.02 + 0.15 * float(ratio)


def _contrast_slope(level: FloatArray, bare: FloatArray, inside: Mask) -> tuple[float, float]:
    """1 − a and its doubt, by regression of the map's speckle on the plain pane's."""
    # Smoothed, since the finest grain is what compression and resizing spoil.
    shown, own = (_detail(ndimage.uniform_filter(each, 3))[inside] for each in (level, bare))
    if own.std() < 0.5:
        return 0.5, 1.0
    # Ink in the plain pane alone would flatten the slope.
    usual = np.abs(own) <= np.quantile(np.abs(own), 0.95)
    shown, own = shown[usual], own[usual]
    energy = max(float(own @ own), 1)
    slope = float(shown @ own) / energy
    # Noise in the plain pane flattens it too, by at most what the ratio of their spreads shows.
    ceiling = float(np.sqrt(shown @ shown / energy))
    return slope, 0.01 + 0.02 * abs(slope) + min(ceiling - slope, abs(slope)) / 2
