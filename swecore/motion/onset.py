"""A few pictures of the wave as it leaves its source, and the flow of energy in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from swecore.data.grid import CartesianGrid, step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.motion.phasor import fit_phasor
from swecore.support.arrays import FloatArray
from swecore.support.units import MM

_FINEST_M = 0.25 * MM
_SMOOTHING_M = 0.35 * MM
# A pulse is followed until it has run this far, which is less than a comb's pushes lie apart.
_RUN_M = 3.5 * MM
_INTERVALS = 6


@dataclass(frozen=True, eq=False)
class Onset:
    """Successive pictures (picture, row, column) of velocity, at any scale; NaN where untracked.

    zoom: how much wider than usual, in space, the view is. In time it is the square of this.
    """

    pictures: FloatArray
    grid: CartesianGrid
    zoom: float

    @cached_property
    def flux(self) -> FloatArray:
        """(right or down, row, column): the energy flux −v̇ ∇v, with its length's root taken.

        The root keeps the strongest depths from outvoting the rest.
        """
        earlier, later = self.pictures[:-1], self.pictures[1:]
        flux = []
        for axis, positions in ((2, self.grid.x_m), (1, self.grid.z_m)):
            slopes = np.gradient(self.pictures, step(positions), axis=axis)
            flux.append(np.sum(earlier * slopes[1:] - later * slopes[:-1], axis=0))
        return np.nan_to_num(flux / np.sqrt(np.hypot(*flux) + 1e-30))

    def sample(self, layers: FloatArray, x_m: FloatArray, z_m: FloatArray) -> FloatArray:
        """Layers (layer, row, column) at any points, and NaN outside the picture."""
        axes = (z_m, self.grid.z_m), (x_m, self.grid.x_m)
        places = np.broadcast_arrays(*((at - axis[0]) / step(axis) for at, axis in axes))
        return np.stack([map_coordinates(each, places, order=1, cval=np.nan) for each in layers])


def onset_of(motion: Motion, speed_m_s: float, zoom: float = 1.0) -> Onset:
    """A vibration's two phases, a quarter period apart, or the first moments of a pulse."""
    values, weights, grid = coarsened(motion)
    sds = [max(zoom * _SMOOTHING_M / step(axis), 0.5) for axis in grid.axes.values()]
    share = gaussian_filter(weights, sds, mode="nearest")

    def smoothed(movie: FloatArray) -> FloatArray:
        blurred = gaussian_filter(movie * weights[..., None], (*sds, 0), mode="nearest")
        return blurred / np.where(share > 0.7, share, np.nan)[..., None]

    if frequency_hz := motion.setup.vibration_frequency_hz:
        phasor = fit_phasor(values, motion.t_s, frequency_hz).amplitude
        pictures = smoothed(np.stack([phasor.real, -phasor.imag], axis=-1))
    else:
        run = zoom**2 * _RUN_M / speed_m_s / motion.frame_interval_s
        first, last = _launch(values * weights[..., None], run)
        spans = np.array_split(np.arange(first, last), min(_INTERVALS, last - first))
        means = np.stack([values[..., span].mean(axis=-1) for span in spans], axis=-1)
        pictures = smoothed(np.diff(means) / np.diff([span.mean() for span in spans]))
    pictures = np.moveaxis(pictures, -1, 0).astype(float)
    return Onset(pictures / (np.abs(np.nan_to_num(pictures)).max() or 1), grid, zoom)


def coarsened(motion: Motion) -> tuple[FloatArray, FloatArray, CartesianGrid]:
    """The displacement on cells no finer than speckle, and each cell's share of good pixels."""
    grid, good = motion.image_grid, motion.quality >= POOR_QUALITY
    rows, columns = (
        int(np.clip(_FINEST_M / step(axis), 1, max(len(axis) // 32, 1)))
        for axis in grid.axes.values()
    )

    def pooled(layer: FloatArray) -> FloatArray:
        depth, width = len(layer) // rows, layer.shape[1] // columns
        blocks = layer[: depth * rows, : width * columns]
        return blocks.reshape(depth, rows, width, columns, *layer.shape[2:]).mean(axis=(1, 3))

    if rows == columns == 1:
        return motion.displacement(), good.astype(np.float32), grid
    z_m, x_m = (pooled(each) for each in grid.positions)
    share = pooled(good.astype(np.float32))
    values = pooled(motion.displacement() * good[..., None]) / share.clip(1e-3)[..., None]
    return values, share, CartesianGrid(z_m[:, 0], x_m[0])


def _launch(displacement: FloatArray, run: float) -> tuple[int, int]:
    """The frames from a pulse's rise until `run` frames after its shear first peaks."""
    count = displacement.shape[-1]
    rows = max(len(displacement) // 24, 1)
    bands = np.add.reduceat(displacement, np.arange(0, len(displacement), rows))
    shear_rate = gaussian_filter(np.diff(np.diff(bands), axis=1), (0, 1.5, max(run / 6, 0.5)))
    # Each band's median over time is its noise. Deep bands have much, and must not decide.
    energy = np.square(shear_rate, dtype=float).sum(axis=1)
    floor = np.median(energy, axis=1, keepdims=True)
    excess = ((energy - floor) / (floor + floor.mean() + 1e-60)).sum(axis=0)
    peak = int(np.argmax(excess >= 0.7 * excess.max()))
    first = np.flatnonzero(excess[: peak + 1] < 0.05 * excess.max()).max(initial=0)
    last = min(max(round(peak + max(run, (peak - first) / 2)), first + 4) + 1, count)
    return int(max(min(first, last - 4), 0)), int(last)
