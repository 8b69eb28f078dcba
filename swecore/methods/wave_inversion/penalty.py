"""The prior on tissue: mostly uniform, with edges that elasticity and viscosity share.

Total variation charges a step and a ramp of the same height alike, so sharp and graded edges
both come out as the data show them. It levels off for tall steps, which it would otherwise shrink.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from swecore.methods.wave_inversion import banded
from swecore.support.arrays import FloatArray
from swecore.support.units import MM


@dataclass(frozen=True, eq=False)
class Majoriser:
    """A quadratic penalty on the difference across each pair of neighbouring nodes."""

    down: FloatArray
    across: FloatArray

    def gradient(self, tissue: FloatArray) -> FloatArray:
        """The penalty's gradient, for tissue of shape (parameters, rows, columns)."""
        out = np.zeros_like(tissue)
        difference = np.diff(tissue, axis=1) * self.down
        out[:, 1:] += difference
        out[:, :-1] -= difference
        difference = np.diff(tissue, axis=2) * self.across
        out[:, :, 1:] += difference
        out[:, :, :-1] -= difference
        return out

    def factor(self, ridge: FloatArray) -> FloatArray:
        """The Cholesky factor of the penalty's Hessian with `ridge` added to its diagonal."""
        band = np.zeros((*ridge.shape, ridge.shape[1] + 1))
        diagonal = band[..., -1]
        diagonal += ridge
        diagonal[1:] += self.down
        diagonal[:-1] += self.down
        diagonal[:, 1:] += self.across
        diagonal[:, :-1] += self.across
        band[1:, :, 0], band[:, 1:, -2] = -self.down, -self.across
        band = band.reshape(ridge.size, -1)
        banded.factorise(band)
        return band


def total_variation(
    tissue: FloatArray,
    sides_m: tuple[FloatArray, FloatArray],
    weight: FloatArray,
    flat_per_mm: float,
    tall_step: float,
) -> Majoriser:
    """The quadratic that touches the penalty at `tissue` and lies above it elsewhere.

    Slopes under `flat_per_mm` are charged by their square. The charge for a further rise halves
    once an edge's height reaches `tall_step`.
    """
    height, width = (side / MM for side in sides_m)
    down = np.pad(np.sum(np.diff(tissue, axis=1) ** 2, axis=0) / height[1:] ** 2, ((1, 1), (0, 0)))
    across = np.pad(
        np.sum(np.diff(tissue, axis=2) ** 2, axis=0) / width[:, 1:] ** 2, ((0, 0), (1, 1))
    )
    down_weight, across_weight = np.zeros_like(down), np.zeros_like(across)
    # The rise is summed over a few nodes; node by node, it would favour stairs over a ramp.
    steepness = np.sqrt((down[1:] + down[:-1] + across[:, 1:] + across[:, :-1]) / 2)
    rise = gaussian_filter(steepness * width, 1) * np.sqrt(2 * np.pi)
    charge_per_slope = weight * height * width / 4 / (1 + rise / tall_step)
    # Each node's four one-sided slopes count equally, so that no diagonal is favoured.
    for rows in (slice(1, None), slice(-1)):
        for columns in (slice(1, None), slice(-1)):
            slope = np.sqrt(down[rows] + across[:, columns] + flat_per_mm**2)
            charge = charge_per_slope / slope
            down_weight[rows] += charge
            across_weight[:, columns] += charge
    return Majoriser(
        down_weight[1:-1] / height[1:] ** 2, across_weight[:, 1:-1] / width[:, 1:] ** 2
    )
