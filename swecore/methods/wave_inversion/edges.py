"""Bring the tissue from the nodes to the pixels, keeping sharp edges sharp.

A node that a sharp edge crosses holds a blend of two tissues, which belongs to neither class.
Compliance blends in proportion to area, so it tells on which side of the edge a pixel lies.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import binary_dilation

from swecore.methods.wave_inversion.nodes import Nodes
from swecore.support.arrays import FloatArray

# An edge is sharp where log μ₁ changes by this much among a node's neighbours...
_LEAST_STEP = 0.15
# ...and that is this share of the change two nodes out. On a ramp the share is one half.
_SHARP_SHARE = 0.9


def on_pixels(
    nodes: Nodes, elasticity_pa: FloatArray, viscosity_pa_s: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """μ₁ and μ₂ on the pixels, from those on the nodes (rows, columns)."""
    tissue = np.stack([elasticity_pa, viscosity_pa_s])
    softest, stiffest = _extremes(tissue, reach=1)
    step = np.log(stiffest[0] / softest[0])
    wider_softest, wider_stiffest = _extremes(tissue, reach=2)
    wider_step = np.log(wider_stiffest[0] / wider_softest[0])
    is_sharp = step > np.maximum(_LEAST_STEP, _SHARP_SHARE * wider_step)

    row, column = nodes.nearest()
    softest, stiffest = softest[:, row, column], stiffest[:, row, column]
    compliance = nodes.to_pixels(1 / elasticity_pa)
    is_soft = 2 * compliance > 1 / softest[0] + 1 / stiffest[0]
    smooth = np.exp(nodes.to_pixels(np.log(elasticity_pa))), nodes.to_pixels(viscosity_pa_s)
    # Beside a sharp edge, interpolation would draw on the blend.
    is_beside = binary_dilation(is_sharp, np.ones((3, 3), bool))
    elasticity, viscosity = np.select(
        [is_sharp[row, column], is_beside[row, column]],
        [np.where(is_soft, softest, stiffest), tissue[:, row, column]],
        np.stack(smooth),
    )
    return elasticity, viscosity


def _extremes(tissue: FloatArray, reach: int) -> tuple[FloatArray, FloatArray]:
    """The tissue of the softest and of the stiffest node within reach of each node."""
    padded = np.pad(tissue, ((0, 0), (reach, reach), (reach, reach)), "edge")
    around = sliding_window_view(padded, (2 * reach + 1,) * 2, (1, 2)).reshape(*tissue.shape, -1)
    softest, stiffest = (
        np.take_along_axis(around, pick(around[:1], axis=-1, keepdims=True), -1)[..., 0]
        for pick in (np.argmin, np.argmax)
    )
    return softest, stiffest
