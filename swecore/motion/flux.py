"""Find travelling waves by the energy that they carry along rows.

The imaginary part of the cross-spectrum of neighbouring cells is a flux. Noise of any colour,
drift and tissue that moves as a whole give it a random sign, while a wave gives it one sign over
many cells. Lengths are in columns and times in frames, so a wrong scale cannot hide a wave.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from swecore.motion.drift import without_trend
from swecore.support.arrays import ComplexArray, FloatArray, Mask

_BANDS = 16
_CELLS = 64
_SEGMENTS = 4
# Fluxes are compared this many (bands, cells) apart, where neither the beam's noise nor a line's
# jitter is shared. Between the pushes of a comb the flux reverses, so the gap must stay short.
_GAP, _GAP_IN_ONE_BAND = (1, 2), (0, 4)
# Standard deviations by which the fluxes must agree.
_SIGNIFICANT = 6.5
# Rounding leaves float32 motion this share of its size.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Flow:
    """A travelling wave. Arrays are (band of rows, segment of time, cell, octave that holds it).

    flux: positive towards higher columns, and 0 where neighbouring cells disagree.
    slowness: frames per column.
    columns: where each cell lies.
    """

    flux: FloatArray
    slowness: FloatArray
    columns: FloatArray

    @property
    def net(self) -> FloatArray:
        """Each cell's whole flux, as a signed amplitude."""
        total = self.flux.sum(axis=(0, 1, 3))
        return np.sign(total) * np.sqrt(np.abs(total))

    def slowness_quantile(self, share: float) -> float:
        # The root keeps the strong wave beside the source from outvoting all the rest.
        weights = np.sqrt(np.abs(self.flux))
        return float(np.quantile(self.slowness, share, weights=weights, method="inverted_cdf"))


def in_bands(values: FloatArray, good: Mask) -> tuple[FloatArray, Mask]:
    """Average (row, column, time) over bands of rows, and say which averages hold good pixels."""
    size = -(-len(values) // _BANDS)
    parts = [slice(first, first + size) for first in range(0, len(values), size)]
    weights = good.astype(np.float32)
    counts = np.stack([weights[part].sum(axis=0) for part in parts])
    sums = np.stack([np.einsum("rc,rct->ct", weights[part], values[part]) for part in parts])
    return sums / counts.clip(1)[..., None], counts > 0


def find_flow(bands: FloatArray, is_displacement: bool) -> Flow | None:
    """The wave that travels along (band, column, time), or None when there is none.

    With V(x, ω) the spectrum of the velocity and S = V(x + Δ) conj(V(x)) summed over an octave,
    the flux is −Im S and the slowness |arg S| / (ωΔ). The motion may have any scale.
    """
    size = -(-bands.shape[1] // _CELLS)
    count = bands.shape[1] // size
    if count < 4:
        return None
    cells = bands[:, : count * size].reshape(len(bands), count, size, -1).mean(axis=2)
    velocity = without_trend(np.diff(cells) if is_displacement else cells)
    velocity[velocity.std(axis=-1) <= _ROUNDING * np.abs(cells).max(axis=-1)] = 0
    if not velocity.any():
        return None
    velocity /= np.abs(velocity).max()
    # Opposing waves cancel each other's flux over the whole record, but pass at different times.
    whole, brief = _flow_in(velocity[:, None], size), _flow_in(_in_segments(velocity), size)
    if whole and brief and brief.slowness_quantile(0.5) > 2 * whole.slowness_quantile(0.5):
        return brief
    return whole or brief


def _in_segments(velocity: FloatArray) -> FloatArray:
    """(band, segment, cell, time), tapered and overlapping by half."""
    frames = velocity.shape[-1]
    length = min(max(frames // _SEGMENTS, 12), frames)
    segments = sliding_window_view(velocity, length, axis=-1)[:, :, :: length // 2]
    return segments.swapaxes(1, 2) * np.hanning(length + 2)[1:-1].astype(np.float32)


def _flow_in(velocity: FloatArray, cell_columns: int) -> Flow | None:
    """The flow in (band, segment, cell, time)."""
    cross, omega = _octave_cross_spectra(velocity)
    flux = -cross.imag
    bands, _, cells, octaves = flux.shape
    down, gap = _GAP if bands > _BANDS // 2 else _GAP_IN_ONE_BAND
    gap = min(gap, cells // 2)
    here, there = np.s_[: bands - down, :, :-gap], np.s_[down:, :, gap:]
    agreement = flux[here] * flux[there]
    votes = np.sign(agreement) * np.sqrt(np.abs(agreement))
    holds_wave = _is_significant(votes.reshape(len(votes), -1, octaves), gap)
    if not holds_wave.any():
        return None
    support = np.zeros_like(flux)
    support[there] = agreement.clip(0)
    support[here] = np.maximum(support[here], agreement)
    flux = np.sign(flux) * np.minimum(np.abs(flux), np.sqrt(support))
    # Pooling bands keeps noise from passing for delay.
    pooled = uniform_filter1d(cross, 3, axis=0)
    slowness = np.abs(np.angle(pooled)) / omega / cell_columns
    columns = (np.arange(cells) + 1.5) * cell_columns - 0.5
    return Flow(flux[..., holds_wave], slowness[..., holds_wave], columns)


def _octave_cross_spectra(velocity: FloatArray) -> tuple[ComplexArray, FloatArray]:
    """Cross-spectra over runs of three cells, and their mean frequency in radians per frame."""
    frames = velocity.shape[-1]
    spectra = np.fft.rfft(velocity)[..., : (frames + 1) // 2]
    cross = spectra[:, :, 1:] * spectra[:, :, :-1].conj()
    cross = cross[:, :, 1:] + cross[:, :, :-1]
    bins = np.arange(spectra.shape[-1])
    firsts = 2 ** np.arange(int(np.log2(bins[-1])) + 1)
    size = np.abs(cross).astype(float) + 1e-30
    mean_bin = np.add.reduceat(size * bins, firsts, -1) / np.add.reduceat(size, firsts, -1)
    return np.add.reduceat(cross, firsts, -1).astype(complex), 2 * np.pi * mean_bin / frames


def _is_significant(votes: FloatArray, gap: int) -> Mask:
    """Per octave, whether votes (band, cell, octave) lean to the positive by more than chance."""
    significant = np.zeros(votes.shape[-1], bool)
    for octave, each in enumerate(np.moveaxis(votes, -1, 0)):
        if each.shape[1] > 3 * gap:
            # Pairs of cells that straddle the source disagree, and strongly.
            straddling = np.convolve(each.sum(axis=0), np.ones(gap), "valid").argmin()
            each = np.delete(each, straddling + np.arange(gap), axis=1)
        if (cast := each[each != 0]).size:
            # A cap keeps a few strong cells from making all the others count for nothing.
            cap = np.quantile(np.abs(cast), 0.9)
            each = each.clip(-cap, cap)
            # Few votes cannot reach the full mark even when all agree.
            needed = np.clip(0.6 * np.sqrt(cast.size), _SIGNIFICANT / 2, _SIGNIFICANT)
            # A line's jitter repeats one vote in every band, which shows as rough column sums.
            chance = max(np.linalg.norm(each), np.linalg.norm(np.diff(each.sum(axis=0))) / 2)
            significant[octave] = each.sum() > needed * chance
    return significant
