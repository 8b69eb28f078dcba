"""Learn from a few lines of echoes what headers get wrong: carrier, convention and bad frames."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swecore.motion.baseband import Carrier, as_single, envelope_of
from swecore.motion.frames import clean_frames, echo_mismatch, stale_frames
from swecore.support.arrays import Array, ComplexArray, Mask
from swecore.support.errors import InputError

_SAMPLED_LINES = 8
_WINDOW_SAMPLES = 16
_SWELL_CYCLES = 4
_OFFSET_GROUPS, _OFFSET_STANDARD_ERRORS = 8, 4.0


@dataclass(frozen=True, eq=False)
class Echoes:
    """What tracking must know of a recording.

    recorded: per frame, whether it holds any echo.
    usable: per frame, whether it is also free of interference, as one taken during a push is not.
    offset: a constant that the electronics added to IQ. It would pass for tissue that stands still.
    """

    carrier: Carrier
    recorded: Mask
    usable: Mask
    offset: complex


def examine(values: Array, stated_wavenumber: float | None) -> Echoes:
    """Look at echoes (depth, line, frame). Wavenumbers are in radians per sample."""
    sample = sampled_lines(values)
    recorded = (sample != sample[:1]).any(axis=(0, 1))
    if recorded.sum() < 2:
        raise InputError(
            "Tracking needs at least two frames with echoes in them, and a wave takes many more. "
            "Check that the whole recording was saved."
        )
    offset = iq_offset(values[..., np.flatnonzero(recorded)[recorded.sum() // 2]])
    usable = recorded & ~stale_frames(sample)
    sample = as_single(sample[..., usable], offset)
    carrier, windows = _first_look(sample, stated_wavenumber)
    is_clean = clean_frames(echo_mismatch(windows), sample.shape[-1])
    if not is_clean.all():
        # Interference has a spectrum of its own, which would shift the carrier.
        usable[usable] = is_clean
        sample = np.ascontiguousarray(sample[..., is_clean])
        carrier, windows = _first_look(sample, stated_wavenumber)
    if np.iscomplexobj(sample):
        carrier = _true_carrier(sample, carrier, _is_conjugate(windows), stated_wavenumber)
    return Echoes(carrier, recorded, usable, offset)


def _first_look(sample: Array, stated_wavenumber: float | None) -> tuple[Carrier, ComplexArray]:
    carrier = stored_carrier(sample)
    if np.iscomplexobj(sample):
        carrier = replace(carrier, wavenumber=stated_wavenumber or carrier.wavenumber)
    return carrier, _windows(envelope_of(sample, carrier))


def iq_offset(frame: Array) -> complex:
    """The constant in one frame (depth, line) of IQ, or 0 if speckle could explain its mean."""
    if not np.iscomplexobj(frame):
        return 0
    echoes = as_single(frame).astype(complex)
    echoes = echoes[echoes.any(axis=1)][:, echoes.any(axis=0)]
    if min(echoes.shape) < _OFFSET_GROUPS:
        return 0
    # Faint depths show a constant best, and a flat reflector, which is bright, least.
    is_echo = echoes != 0
    power = np.mean(np.abs(echoes - echoes[is_echo].mean()) ** 2, axis=1, where=is_echo)
    weights = is_echo / (power[:, None] + 1e-6 * power.mean() + 1e-300)
    offset = np.average(echoes, weights=weights)
    # Interleaved runs of depths are independent trials, which a single reflector cannot all sway.
    trial = np.arange(len(echoes)) // max(len(echoes) // (4 * _OFFSET_GROUPS), 1) % _OFFSET_GROUPS
    means = [
        np.average(echoes[trial == n], weights=weights[trial == n]) for n in range(_OFFSET_GROUPS)
    ]
    standard_error = np.std(means, ddof=1) / np.sqrt(_OFFSET_GROUPS)
    return complex(offset) if abs(offset) > _OFFSET_STANDARD_ERRORS * standard_error else 0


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


def _is_conjugate(windows: ComplexArray) -> bool:
    """Whether phase rises as speckle moves deeper. Brightness moves alike in both conventions."""
    products = np.vecdot(windows[:, :-1], windows[:, 1:])
    level = np.sqrt(np.vecdot(windows, windows).real)
    trust = (np.abs(products) / (level[:, :-1] * level[:, 1:] + 1e-20)) ** 4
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
