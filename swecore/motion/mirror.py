"""Find an upright source from the whole record: at the edge, in a shadow, or recorded late.

Energy flows away from it, and the motion beside it is its own mirror image.
"""

import numpy as np

from swecore.motion.drift import without_trend
from swecore.motion.flux import Flow
from swecore.support.arrays import Array, FloatArray, Mask
from swecore.support.interpolation import parabolic_peak

# Symmetry is judged over this share of the picture's width on each side, or 4 columns if more.
_REACH_SHARE = 1 / 16
# A source lies where the net outward flux is at least this share of its greatest.
_OUTFLOW_SHARE = 0.7
# The least correlation between the two sides of a source.
_MIN_SYMMETRY = 0.5
# Symmetry does not count where the motion has under this share of its greatest energy.
_FAINTEST = 0.005
_STRONG_SHARE = 0.3
# On a mirror plane the gradient vanishes: its energy is under this share of that nearby.
_FLAT_EDGE = 0.4


def mirror_column(bands: FloatArray, good: Mask, flow: Flow) -> float | None:
    """The fractional column of the source in (band, column, time), or None if it lies outside."""
    seen = np.flatnonzero(good.any(axis=0))
    first, last = seen[0], seen[-1]
    bands, good = without_trend(bands[:, first : last + 1]), good[:, first : last + 1]
    gradient = np.diff(bands, axis=1) * (good[:, 1:] & good[:, :-1])[..., None]
    gradient = gradient.swapaxes(0, 1).reshape(last - first, -1).astype(float)
    gram = gradient @ gradient.T
    if len(gram) < 4:
        return None
    reach = max(round(_REACH_SHARE * len(gram)), 4)

    # Candidates lie on every column and half-way between.
    places = np.arange(2 * len(gram) + 1) / 2
    outflow = _outflow(flow, first + places)
    is_candidate = outflow >= _OUTFLOW_SHARE * outflow.max()
    mirrored, energy = _mirror_sums(gram, reach)
    symmetry = mirrored / (energy + np.finfo(float).tiny)
    # Mirrored energy less unmirrored: strong motion counts, and only if it is symmetric.
    merit = np.where(is_candidate & (symmetry > _MIN_SYMMETRY), 2 * mirrored - energy, 0)
    if merit.max() > _FAINTEST * energy.max():
        return float(first + _nearest_peak(symmetry, int(merit.argmax())) / 2)
    variance = bands.var(axis=-1).sum(axis=0)
    for end, column, own in ((0, first, gram), (-1, last, gram[::-1, ::-1])):
        is_flat = own[0, 0] < _FLAT_EDGE * own.diagonal()[:reach].max()
        if is_candidate[end] and is_flat and variance[end] > variance.max() / 2:
            return float(column)
    if is_candidate[0] or is_candidate[-1]:
        return None
    # Unlike tissue on its two sides, or a shadow, hides the symmetry but not the flow.
    return float(first + places[outflow >= 0.98 * outflow.max()].mean())


def spreading_columns(flow: Flow) -> list[float]:
    """Every column, to about a cell, from which strong flux leads away on both sides."""
    net = flow.net
    strong = np.abs(net) > _STRONG_SHARE * np.abs(net).max()
    columns, rightwards = flow.columns[strong], net[strong] > 0
    turns = rightwards[1:] & ~rightwards[:-1]
    return ((columns[1:] + columns[:-1]) / 2)[turns].tolist()


def _outflow(flow: Flow, columns: FloatArray) -> FloatArray:
    """The flux that leads away from each column, less the flux that leads towards it."""
    net = flow.net
    return np.interp(columns, flow.columns, net.sum() - 2 * net.cumsum() + net)


def _mirror_sums(gram: FloatArray, reach: int) -> tuple[Array, Array]:
    """For each half-column: −Σ g(x + d) g(x − d) of the gradient g, and the mean Σ g² of a side."""
    left, right = np.triu_indices(len(gram))
    near = right - left < 2 * reach + 1
    left, right = left[near], right[near]
    # The taper makes sums about whole and half columns alike.
    taper = np.cos(np.pi / 2 * (right - left) / (2 * reach + 1)) ** 2 / (1 + (left == right))
    place, count = left + right + 1, 2 * len(gram) + 1
    mirrored = np.bincount(place, -taper * gram[left, right], count)
    return mirrored, np.bincount(place, taper * (gram[left, left] + gram[right, right]) / 2, count)


def _nearest_peak(values: FloatArray, start: int) -> float:
    """The vertex of the peak nearest to an index."""
    low = max(start - 2, 1)
    top = low + int(values[low : min(start + 3, len(values) - 1)].argmax())
    return parabolic_peak(values, top)
