"""Find the pixels whose motion is not the tissue's, and bridge them."""

import numpy as np
from scipy import ndimage

from swecore.data.grid import CartesianGrid, step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.methods.wave_inversion.nodes import Nodes
from swecore.motion.drift import without_trend
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import MM

# In a shadow or a vessel, clutter can track fairly well while it stands still. Such a pixel has
# this many times its row's decorrelation, and under this share of the motion on both sides of it.
_DECORRELATION_FACTOR = 5.0
_STILL_SHARE = 0.6
_WIDEST_SHADOW_M = 10 * MM
_CLEAR_QUALITY = 0.95


def lost_pixels(motion: Motion) -> Mask:
    lost = motion.quality < POOR_QUALITY
    decorrelation = 1 - ndimage.median_filter(motion.quality, 3)
    usual = np.median(decorrelation, axis=1, keepdims=True)
    is_decorrelated = decorrelation > np.maximum(_DECORRELATION_FACTOR * usual, 1 - _CLEAR_QUALITY)
    if not isinstance(motion.grid, CartesianGrid) or not (is_decorrelated & ~lost).any():
        return lost
    amplitude = np.where(lost, 0, without_trend(motion.values).std(axis=-1))
    beside = ndimage.grey_closing(
        amplitude, (1, 1 + round(_WIDEST_SHADOW_M / step(motion.grid.x_m)))
    )
    is_stuck = is_decorrelated & ~lost & (amplitude < _STILL_SHARE * beside)
    # Around them lie pixels that mix tissue and clutter.
    return lost | ndimage.binary_dilation(is_stuck, np.ones((3, 3), bool))


def bridged(motion: Motion, lost: Mask, nodes: Nodes) -> tuple[FloatArray, FloatArray]:
    """The motion at the nodes, and how far away each node had to borrow it, in metres."""
    if not lost.any():
        return nodes.mean(motion.values), np.zeros(nodes.shape)
    indices = ndimage.distance_transform_edt(lost, return_distances=False, return_indices=True)
    nearest, (z, x) = tuple(indices), motion.grid.positions
    gap_m = nodes.mean(np.hypot(z[nearest] - z, x[nearest] - x))
    return nodes.mean(motion.values[nearest]), np.abs(gap_m)
