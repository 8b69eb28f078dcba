"""Learn from a few lines of echoes what headers get wrong: carrier, convention and bad frames."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swecore.motion.baseband import Carrier, as_single, envelope_of
from swecore.support.arrays import Array, ComplexArray, FloatArray, Mask
from swecore.support.errors import InputError

_SAMPLED_LINES = 8
_WINDOW_SAMPLES = 16
_SWELL_CYCLES = 4
# A frame is garbled when it matches both neighbours less than this share of what frames usually do.
_GARBLED = 0.65


@dataclass(frozen=True, eq=False)
class Echoes:
    """What tracking must know of a recording.

    recorded: per frame, whether it holds any echo.
    usable: per frame, whether it also resembles a neighbour, as one taken during a push does not.
    """

    carrier: Carrier
    recorded: Mask
    usable: Mask


def examine(values: Array, stated_wavenumber: float | None) -> Echoes:
    """Look at echoes (depth, line, frame). Wavenumbers are in radians per sample."""
    sample = sampled_lines(values)
    recorded = (sample != sample[:1]).any(axis=(0, 1))
    if recorded.sum() < 2:
        raise InputError(
            "Tracking needs at least two frames with echoes in them, and a wave takes many more. "
            "Check that the whole recording was saved."
        )
    if not recorded.all():
        sample = np.ascontiguousarray(sample[..., recorded])
    carrier = stored_carrier(sample)
    if np.iscomplexobj(sample):
        carrier = replace(carrier, wavenumber=stated_wavenumber or carrier.wavenumber)
    windows = _windows(envelope_of(sample, carrier))
    products, coherence = _between_frames(windows)
    is_sound = _resembles_a_neighbour(coherence)
    if np.iscomplexobj(sample):
        trust = coherence**4 * (is_sound[1:] & is_sound[:-1])[:, None]
        conjugate = _is_conjugate(windows, products, trust)
        carrier = _true_carrier(sample, carrier, conjugate, stated_wavenumber)
    usable = recorded.copy()
    usable[recorded] = is_sound
    return Echoes(carrier, recorded, usable)


def sampled_lines(values: Array) -> Array:
    """A few lines spread over the part of the picture that is not blank, in single precision."""
    depths, lines, frames = values.shape
    glimpse = as_single(values[:: max(depths // 32, 1), :, :: max(frames // 5, 1)])
    live = np.flatnonzero(glimpse.any(axis=(0, 2)))
    if not live.size:
        live = np.arange(lines)
    middles = (np.arange(_SAMPLED_LINES) + 0.5) / _SAMPLED_LINES
    chosen = np.unique(live[(middles * len(live)).astype(int)])
    return as_single(np.stack([values[:, line] for line in chosen], axis=1))


def stored_carrier(sample: Array) -> Carrier:
    """The carrier as the spectrum shows it, which for baseband IQ is not the true one."""
    depths, _, frames = sample.shape
    traces = sample[..., :: max(frames // 5, 1)].reshape(depths, -1).T.astype(complex)
    if not traces.any():
        traces = sample.reshape(depths, -1).T.astype(complex)
    gain = 1 / (float(np.abs(traces).mean()) or 1.0)
    if np.iscomplexobj(sample):
        stored = float(np.angle(np.vdot(traces[:, :-1], traces[:, 1:])))
        return Carrier(max(abs(stored), np.pi / 2), stored, gain=gain)
    traces = gain * (traces.real - traces.real.mean(axis=1, keepdims=True))
    power = np.mean(np.abs(np.fft.rfft(traces)) ** 2, axis=0)
    wavenumber = 2 * np.pi * np.fft.rfftfreq(depths)
    # The weights leave out the noise floor, the slow swell after the transmit pulse, and tones.
    excess = (power - np.quantile(power, 0.25)).clip(0) * wavenumber
    excess[:_SWELL_CYCLES] = 0
    smooth = np.median(sliding_window_view(np.pad(excess, 2), 5), axis=1) + 1e-100
    centre = float(np.average(wavenumber, weights=np.where(smooth > smooth.max() / 5, smooth, 0)))
    return Carrier(centre, centre, gain=gain)


def _windows(envelope: ComplexArray) -> ComplexArray:
    """(line, frame, window, sample within it)."""
    lines, frames, depths = envelope.shape
    length = min(_WINDOW_SAMPLES, depths)
    return envelope[..., : depths // length * length].reshape(lines, frames, -1, length)


def _between_frames(windows: ComplexArray) -> tuple[ComplexArray, FloatArray]:
    """Each window's correlation with the next frame's, and its normalised magnitude."""
    products = np.vecdot(windows[:, :-1], windows[:, 1:])
    level = np.sqrt(np.vecdot(windows, windows).real)
    return products, np.abs(products) / (level[:, :-1] * level[:, 1:] + 1e-20)


def _resembles_a_neighbour(coherence: FloatArray) -> Mask:
    match = np.pad(coherence.mean(axis=(0, 2)), 1)
    best = np.maximum(match[:-1], match[1:])
    return best >= _GARBLED * np.median(best)


def _is_conjugate(windows: ComplexArray, products: ComplexArray, trust: FloatArray) -> bool:
    """Whether phase rises as speckle moves deeper. Brightness moves alike in both conventions."""
    brightness = np.abs(windows)
    before, after = brightness[:, :-1], brightness[:, 1:]
    both = before + after
    slope = both[..., 2:] - both[..., :-2]
    shift = np.vecdot((before - after)[..., 1:-1], slope) / (np.vecdot(slope, slope) + 1e-20)
    # Summed over time the motion grows, while the noise of successive steps cancels.
    steps = np.stack([shift, np.angle(products)]) * (trust > 0)
    paths = steps.cumsum(axis=2)
    if paths.shape[2] > 2:
        paths -= paths.mean(axis=2, keepdims=True)
    agreement = (paths[0] * paths[1]).sum(axis=1)
    size = np.sqrt(np.square(paths).sum(axis=2).prod(axis=0)) + 1e-20
    return bool(np.sum(agreement / size * trust.mean(axis=1)) > 0)


def _true_carrier(
    sample: ComplexArray, seen: Carrier, conjugate: bool, stated: float | None
) -> Carrier:
    """Decide whether complex echoes were demodulated, or still carry their (aliased) carrier."""
    stored = -seen.stored if conjugate else seen.stored
    if stated is None:
        first = sample[..., 0].astype(complex)
        match = abs(np.vdot(first[:-1], first[1:])) / np.vdot(first, first).real
        bandwidth = np.sqrt(-2 * np.log(match))
        if abs(stored) < 2 * bandwidth:
            raise InputError(
                "Baseband IQ cannot be tracked without the frequency at which it was demodulated. "
                "Set the centre frequency (center_frequency_hz)."
            )
        return Carrier(abs(stored), abs(stored), seen.stored < 0, seen.gain)
    unaliased = stored + 2 * np.pi * round((stated - stored) / (2 * np.pi))
    has_carrier = unaliased > 0 and abs(unaliased - stated) < abs(stored) / 2
    wavenumber = unaliased if has_carrier else stated + stored
    if wavenumber < stated / 4:
        # Without motion the convention cannot be told, but the carrier must be positive.
        return _true_carrier(sample, seen, not conjugate, stated)
    return Carrier(wavenumber, stored, conjugate, seen.gain)
