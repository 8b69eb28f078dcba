"""A few pictures of the wave as it leaves its source, and the flow of energy in them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from swecore.data.grid import CartesianGrid, step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.motion.phasor import fit_phasor
from swecore.support.arrays import FloatArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.progress import chunks
from swecore.support.units import MM

_FINEST_M = 0.25 * MM
_SMOOTHING_M = 0.35 * MM
# A pulse is followed until it has run this far, which is less than a comb's pushes lie apart.
_RUN_M = 3.5 * MM
_INTERVALS = 6
_DRIFT_CELLS = 12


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
        rows, columns = np.broadcast_arrays(*self._places(x_m, z_m))
        out = np.empty((len(layers), rows.size))
        _sample(layers, rows.flatten(), columns.flatten(), out)
        return out.reshape(len(layers), *rows.shape)

    def outflow(
        self, x_m: FloatArray, z_m: FloatArray, angles_rad: FloatArray, away_m: float
    ) -> FloatArray:
        """(angle, depth, line): the lesser flux that leaves a line at this distance on each side.

        x_m: (angle, depth, line), where lines cross the depths `z_m`. It is 0 outside the picture.
        """
        normals = np.column_stack([np.cos(angles_rad), -np.sin(angles_rad)])
        offsets = away_m * normals / [step(self.grid.x_m), step(self.grid.z_m)]
        out = np.empty(x_m.shape)
        rows, columns = self._places(x_m, z_m)
        _outflow(self.flux, rows, columns, normals, offsets, out)
        return out

    def _places(self, x_m: FloatArray, z_m: FloatArray) -> list[FloatArray]:
        """As fractional rows and columns."""
        axes = (z_m, self.grid.z_m), (x_m, self.grid.x_m)
        return [(at - axis[0]) / step(axis) for at, axis in axes]


@inner_kernel
def _between(place: float, count: int) -> tuple[int, float]:
    """The sample before a place, and the share beyond it, which is NaN outside the samples."""
    if not 0 <= place <= count - 1:
        return 0, np.nan
    before = min(int(place), count - 2)
    return before, place - before


@inner_kernel
def _sample(layers: FloatArray, rows: FloatArray, columns: FloatArray, out: FloatArray) -> None:
    for n in range(len(rows)):
        r, down = _between(rows[n], layers.shape[1])
        c, right = _between(columns[n], layers.shape[2])
        for k in range(len(layers)):
            above = layers[k, r, c] + right * (layers[k, r, c + 1] - layers[k, r, c])
            below = layers[k, r + 1, c] + right * (layers[k, r + 1, c + 1] - layers[k, r + 1, c])
            out[k, n] = above + down * (below - above)


@kernel
def _outflow(
    flux: FloatArray,
    rows: FloatArray,
    columns: FloatArray,
    normals: FloatArray,
    offsets: FloatArray,
    out: FloatArray,
) -> None:
    outward = np.empty(flux.shape[2])
    for angle in range(len(out)):
        for depth in range(len(rows)):
            for way in (-1, 1):
                r, down = _between(rows[depth] + way * offsets[angle, 1], flux.shape[1])
                for c in range(len(outward)):
                    outward[c] = 0
                    for k in range(2):
                        own = flux[k, r, c] + down * (flux[k, r + 1, c] - flux[k, r, c])
                        outward[c] += way * normals[angle, k] * own
                line, places = out[angle, depth], columns[angle, depth]
                for n in range(len(line)):
                    c, right = _between(places[n] + way * offsets[angle, 0], len(outward))
                    own = outward[c] + right * (outward[c + 1] - outward[c])
                    if way > 0:
                        own = 0 if np.isnan(own + line[n]) else min(own, line[n])
                    line[n] = own


def onsets_of(motion: Motion, speed_m_s: float) -> Callable[[float], Onset]:
    """For any zoom: a vibration's two phases, a quarter period apart, or a pulse's start."""
    values, weights, grid = coarsened(motion)

    def smoothed(movie: FloatArray, zoom: float) -> Onset:
        sds = [max(zoom * _SMOOTHING_M / step(axis), 0.5) for axis in grid.axes.values()]
        share = gaussian_filter(weights, sds, mode="nearest")
        pictures = np.ascontiguousarray(np.moveaxis(movie, -1, 0) * weights, float)
        pictures = gaussian_filter(pictures, (0, *sds), mode="nearest")
        pictures /= np.where(share > 0.7, share, np.nan)
        return Onset(pictures / (np.abs(np.nan_to_num(pictures)).max() or 1), grid, zoom)

    if frequency_hz := motion.setup.vibration_frequency_hz:
        phasor = fit_phasor(values, motion.t_s, frequency_hz).amplitude
        return partial(smoothed, np.stack([phasor.real, -phasor.imag], axis=-1))
    shear_rate, drift = _shear_rate(values, weights), _drift(values, weights)

    def of_pulse(zoom: float) -> Onset:
        first, last = _launch(shear_rate, zoom**2 * _RUN_M / speed_m_s / motion.frame_interval_s)
        spans = np.array_split(np.arange(first, last), min(_INTERVALS, last - first))
        means = np.stack([values[..., span].mean(axis=-1) for span in spans], axis=-1)
        return smoothed(np.diff(means) / np.diff([span.mean() for span in spans]) - drift, zoom)

    return of_pulse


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


def _drift(displacement: FloatArray, weights: FloatArray) -> float:
    """The tissue's step per frame as a whole, which would add a flux that leaves any crest."""
    some = tuple(slice(None, None, max(count // _DRIFT_CELLS, 1)) for count in weights.shape)
    steps = np.diff(displacement[some][weights[some] > 0.5])
    return float(np.median(steps)) if steps.size else 0.0


def _shear_rate(displacement: FloatArray, weights: FloatArray) -> FloatArray:
    """(band of rows, column, time), smoothed along the rows."""
    parts = chunks(len(displacement), max(len(displacement) // 24, 1))
    bands = np.stack([np.einsum("rc,rct->ct", weights[rows], displacement[rows]) for rows in parts])
    return gaussian_filter1d(np.diff(np.diff(bands), axis=1), 1.5, axis=1)


def _launch(shear_rate: FloatArray, run: float) -> tuple[int, int]:
    """The frames from a pulse's rise until `run` frames after its shear first peaks."""
    count, shear_rate = shear_rate.shape[-1] + 1, gaussian_filter1d(shear_rate, max(run / 6, 0.5))
    # Each band's median over time is its noise. Deep bands have much, and must not decide.
    energy = np.square(shear_rate, dtype=float).sum(axis=1)
    floor = np.median(energy, axis=1, keepdims=True)
    excess = ((energy - floor) / (floor + floor.mean() + 1e-60)).sum(axis=0)
    peak = int(np.argmax(excess >= 0.7 * excess.max()))
    first = np.flatnonzero(excess[: peak + 1] < 0.05 * excess.max()).max(initial=0)
    last = min(max(round(peak + max(run, (peak - first) / 2)), first + 4) + 1, count)
    return int(max(min(first, last - 4), 0)), int(last)
