"""Undo the sideways pull of speckle on tracked motion.

A beam hears the scatterers on either side unequally, so an estimate belongs a fraction of a line
to one side. For a Gaussian beam of SD σ and echo s, that offset is σ² Re(conj(s) ∂s/∂x) / |s|².
Regressing ∂s/∂x on the difference of the two neighbouring lines leaves only their correlation R
with the line between them: offset = R / (2 (1 − R⁴)) · Re(conj(s) (s₊ − s₋)) / |s|², in lines.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from swecore.support.arrays import Array, ComplexArray, FloatArray, Mask

# SDs in blocks: of the tracking window, and of the depth over which the beam keeps its width.
_WINDOW, _STEADY_BEAM = 1.2, 10.0
# Lines more alike than this differ mostly by noise.
_MAX_CORRELATION = 0.95


def lateral_offsets(envelope: ComplexArray, block: int) -> FloatArray:
    """The offset in lines at each (block, line), from one frame's envelope (line, depth)."""
    lines, depths = envelope.shape

    def in_blocks(values: Array) -> Array:
        summed = values[:, : depths // block * block].reshape(len(values), depths // block, block)
        return gaussian_filter1d(np.einsum("lbs->bl", summed), _WINDOW, axis=0)

    energy = in_blocks(np.abs(envelope) ** 2) + np.float32(1e-20)
    products = in_blocks(envelope[:-1].conj() * envelope[1:])
    typical = gaussian_filter1d(products.sum(axis=1) / energy.sum(axis=1), _STEADY_BEAM)[:, None]
    correlation = np.abs(typical).clip(max=_MAX_CORRELATION)
    # A steered beam turns the phase from line to line.
    straightened = (products * np.exp(-1j * np.angle(typical))).real
    offsets = np.zeros((len(energy), lines), np.float32)
    offsets[:, 1:-1] = np.diff(straightened) / energy[:, 1:-1]
    return (offsets * correlation / (2 * (1 - correlation**4))).clip(-1, 1)


def recentre(displacement: FloatArray, offsets: FloatArray, good: Mask) -> None:
    """Move each estimate of (row, line, frame) back onto its line, in place."""
    has_neighbours = good[:, :-2] & good[:, 2:]
    for row, pull in zip(displacement, offsets[:, 1:-1] * has_neighbours / 2, strict=True):
        row[1:-1] -= pull[:, None] * (row[2:] - row[:-2])
