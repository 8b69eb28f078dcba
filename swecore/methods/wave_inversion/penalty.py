"""The prior on tissue: mostly uniform, with edges that elasticity and viscosity share.

Total variation charges a step and a ramp of the same height alike, so sharp and graded edges
both come out as the data show them. It levels off for tall steps, which it would otherwise shrink.
"""

from dataclasses import dataclass

import numpy as np

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.smoothing import smoothed
from swecore.support.arrays import FloatArray
from swecore.support.kernel import inner_kernel
from swecore.support.units import MM


@dataclass(frozen=True, eq=False)
class Majoriser:
    """A quadratic penalty on the difference across each pair of neighbouring nodes."""

    down: FloatArray
    across: FloatArray

    def gradient(self, tissue: FloatArray) -> FloatArray:
        """The penalty's gradient, for tissue of shape (parameters, rows, columns)."""
        out = np.zeros(tissue.shape)
        _add_gradient(self.down, self.across, np.ascontiguousarray(tissue), out)
        return out

    def factor(self, ridge: FloatArray) -> FloatArray:
        """The Cholesky factor of the penalty's Hessian with `ridge` added to its diagonal."""
        panels = np.zeros(banded.shape_of(ridge.size, ridge.shape[1]))
        _add_hessian(self.down, self.across, ridge, panels)
        return banded.factorised(panels)


@inner_kernel
def _add_gradient(
    down: FloatArray, across: FloatArray, tissue: FloatArray, out: FloatArray
) -> None:
    count, rows, columns = tissue.shape
    for k in range(count):
        for r in range(rows):
            for c in range(columns if r < rows - 1 else 0):
                pull = down[r, c] * (tissue[k, r + 1, c] - tissue[k, r, c])
                out[k, r + 1, c] += pull
                out[k, r, c] -= pull
            for c in range(columns - 1):
                pull = across[r, c] * (tissue[k, r, c + 1] - tissue[k, r, c])
                out[k, r, c + 1] += pull
                out[k, r, c] -= pull


@inner_kernel
def _add_hessian(
    down: FloatArray, across: FloatArray, ridge: FloatArray, panels: FloatArray
) -> None:
    rows, columns = ridge.shape
    for r in range(rows):
        for c in range(columns):
            node = r * columns + c
            banded.add(panels, node, node, ridge[r, c])
            if r > 0:
                _add_pair(panels, node, node - columns, down[r - 1, c])
            if c > 0:
                _add_pair(panels, node, node - 1, across[r, c - 1])


@inner_kernel
def _add_pair(panels: FloatArray, node: int, earlier: int, weight: float) -> None:
    banded.add(panels, node, node, weight)
    banded.add(panels, earlier, earlier, weight)
    banded.add(panels, node, earlier, -weight)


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
    rise = smoothed(steepness * width, 1) * np.sqrt(2 * np.pi)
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
