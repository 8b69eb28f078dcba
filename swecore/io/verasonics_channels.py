"""A Verasonics workspace's `RcvData`: the elements' echoes, firing after firing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.channels import Channels
from swecore.data.setup import EchoSetup
from swecore.io.channels import beamformed_shots, not_plane_waves, plane_wave_of
from swecore.io.draft import Draft
from swecore.io.errors import dimensions
from swecore.io.variables import Group, Variable, complex_from
from swecore.io.verasonics_events import (
    Firing,
    by_push,
    element,
    firings_of,
    probe_hz,
    push_scalars,
    sound_speed_m_s,
    times_of,
    wavelength_m,
)
from swecore.support.arrays import Array, FloatArray, IntArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.units import MHZ, MM

_STRUCTS = ("Trans", "TX", "Receive", "Event")
# Frames with fewer firings than this are single pictures, each compounded from a few angles.
_LEAST_FIRINGS = 8
_RF_MODE, _IQ_MODES = "NS200BW", ("BS100BW", "BS50BW")


def recognises(root: Group) -> bool:
    return all(name in root for name in ("RcvData", *_STRUCTS))


def shots_in(root: Group) -> list[list[Firing]]:
    """The firings that follow each push, in the buffer that has the most to a frame."""
    receives = dict(enumerate(root.structs("Receive"), 1))
    frames: dict[tuple[float | None, float | None], list[Firing]] = {}
    for firing in firings_of(root):
        if receive := receives.get(firing.receive):
            frames.setdefault((receive.number("bufnum"), receive.number("framenum")), []).append(
                firing
            )
    if not frames:
        raise InputError("None of its events receives echoes. Save the whole workspace.")
    buffer, _ = longest = max(frames, key=lambda place: len(frames[place]))
    runs = [firings for (number, _), firings in frames.items() if number == buffer]
    if len(frames[longest]) < _LEAST_FIRINGS:
        # Each frame is one instant. The buffer is a ring, whose oldest frame follows its last.
        return [_oldest_first(root, buffer, runs)]
    return [[run[place] for place in shot] for run in runs for shot in by_push(run)]


def read_rcv_data(
    root: Group, shots: Sequence[Sequence[Firing]], stated: EchoSetup, progress: Progress
) -> Draft:
    receives = root.structs("Receive")
    number = receives[shots[0][0].receive - 1].number("bufnum") or 1
    buffer = dict(enumerate(root.elements("RcvData"), 1)).get(int(number))
    if not isinstance(buffer, Variable) or len(buffer.shape) not in (2, 3):
        raise InputError(
            f"It lacks buffer {number:g} of RcvData. Save it once the sequence has run."
        )
    values = np.atleast_3d(buffer.numbers(progress.part(0, 0.2)).real)
    channels = [_channels(root, values, receives, shot) for shot in shots]
    title = f"Verasonics channel data, buffer {number:g}"
    drafts = beamformed_shots(title, channels, stated, progress.part(0.2, 1))
    return Draft.of_shots(
        [
            replace(
                draft, t_s=times_of(shot), scalars={**draft.scalars, **push_scalars(root, shot)}
            )
            for draft, shot in zip(drafts, shots, strict=True)
        ]
    )


def _oldest_first(root: Group, buffer: float | None, runs: list[list[Firing]]) -> list[Firing]:
    """The receives in the order in which they were filled, at the times of the events."""
    buffers = dict(enumerate(root.structs("Resource/RcvBuffer"), 1))
    last = buffers[int(buffer)].number("lastFrame") if buffer and buffer in buffers else None
    oldest = int(last) if last and 0 < last < len(runs) else 0
    filled = [firing for run in runs[oldest:] + runs[:oldest] for firing in run]
    timed = [firing for run in runs for firing in run]
    return [replace(f, t_s=t.t_s, clock=t.clock) for f, t in zip(filled, timed, strict=True)]


def _channels(
    root: Group, buffer: Array, receives: Sequence[Group], shot: Sequence[Firing]
) -> Channels:
    own = [receives[firing.receive - 1] for firing in shot]
    first, period_s = own[0], 1 / probe_hz(root)
    unit_m = MM if root.scalar("Trans/units") == "mm" else wavelength_m(root)
    elements, columns = _wiring(root, first)
    x_m = _element_positions(root, elements) * unit_m
    waves = {tx: _plane_wave(root, tx, elements, x_m) for tx in {each.transmit for each in shot}}
    angles, passing_s = np.transpose([waves[each.transmit] for each in shot])
    lens_s = 2 * (root.number("Trans/lensCorrection") or 0) * unit_m / sound_speed_m_s(root)
    start_s = np.array([2 * (each.number("startDepth") or 0) * period_s for each in own])
    samples = np.stack(_same_length([_samples(buffer, each, columns) for each in own]), axis=-1)
    rate_hz = (first.number("decimSampleRate") or 0) * MHZ / (first.number("quadDecim") or 1)
    frequency_hz, demodulation_hz = (first.number("demodFrequency") or 0) * MHZ or 1 / period_s, 0.0
    mode = first.scalar("sampleMode") or _RF_MODE
    if mode in _IQ_MODES:
        pairs = samples[: len(samples) // 2 * 2].astype(np.float32)
        samples = _aligned(complex_from(pairs[::2], -pairs[1::2]), rate_hz / 2, frequency_hz)
        rate_hz, demodulation_hz = rate_hz / 2, frequency_hz
    elif mode != _RF_MODE:
        raise InputError(f"Its sampleMode, {mode}, is not read. Save the beamformed IQ.")
    return Channels(
        samples,
        x_m,
        rate_hz,
        angles,
        start_s - lens_s - passing_s,
        frequency_hz,
        sound_speed_m_s(root),
        demodulation_hz,
    )


def _wiring(root: Group, receive: Group) -> tuple[IntArray, IntArray]:
    """The elements that are connected, and the buffer's column for each, both from 0."""
    table, aperture = "Trans/HVMux/ApertureES", receive.number("aperture")
    if aperture and root.has(table):
        apertures = np.atleast_2d(root.variable(table).numbers().real)
        connector = apertures[:, int(np.clip(aperture, 1, apertures.shape[1])) - 1].ravel()
    elif name := next(filter(root.has, ("Trans/ConnectorES", "Trans/Connector")), None):
        connector = root.vector(name)
    else:
        connector = 1 + np.arange(root.variable("Trans/ElementPos").shape[0])
    elements = np.flatnonzero((connector > 0) & (connector < 2**16))
    return elements, connector[elements].astype(int) - 1


def _element_positions(root: Group, elements: IntArray) -> FloatArray:
    positions = root.variable("Trans/ElementPos").numbers().real
    if (
        positions.ndim != 2
        or not 0 < elements.max(initial=0) < len(positions)
        or not positions.size
    ):
        raise InputError(
            "Its Trans.ElementPos does not fit its channels. Save the whole workspace."
        )
    if root.number("Trans/type") or positions[:, 1:3].any():
        raise not_plane_waves()
    return positions[elements, 0].astype(float)


def _plane_wave(
    root: Group, number: float, elements: IntArray, x_m: FloatArray
) -> tuple[float, float]:
    """Its angle, and when the peak of its pulse passes x = z = 0."""
    transmit, frequency_hz = element(root, "TX", number), probe_hz(root)
    delays_s = transmit.vector("Delay") / frequency_hz
    is_on = transmit.vector("Apod") != 0 if transmit.has("Apod") else np.ones(len(delays_s), bool)
    if len(is_on) == len(delays_s) > max(len(elements), elements.max()):
        delays_s, is_on = delays_s[elements], is_on[elements]
    if not len(is_on) == len(delays_s) == len(x_m) or np.count_nonzero(is_on) < 2:
        raise InputError(f"TX({number:g}) does not fit the probe. Save the whole workspace.")
    angle, passing_s = plane_wave_of(
        delays_s[is_on], x_m[is_on], sound_speed_m_s(root), frequency_hz
    )
    waveform = element(root, "TW", transmit.number("waveform") or 1) if root.has("TW") else None
    peak = waveform.vector("peak")[0] if waveform and waveform.has("peak") else 0
    return angle, passing_s + peak / frequency_hz


def _samples(buffer: Array, receive: Group, columns: IntArray) -> Array:
    first, last, frame = (receive.number(n) or 0 for n in ("startSample", "endSample", "framenum"))
    rows, width, frames = buffer.shape
    if not (1 <= first < last <= rows and 1 <= frame <= frames and columns.max() < width):
        raise InputError(
            f"{receive.name} does not lie within RcvData, which is {dimensions(buffer.shape)}. "
            "Save the whole workspace once the sequence has run."
        )
    return buffer[int(first) - 1 : int(last), :, int(frame) - 1][:, columns]


def _same_length(firings: Sequence[Array]) -> list[Array]:
    return [each[: min(map(len, firings))] for each in firings]


def _aligned(pairs: Array, rate_hz: float, frequency_hz: float) -> Array:
    """Q is sampled a quarter of a period after I, so it is moved back to I's instants."""
    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(len(pairs), 1 / rate_hz) / (4 * frequency_hz))
    spectrum = np.fft.rfft(pairs.imag, axis=0) * delay[:, None, None].astype(np.complex64)
    pairs.imag = np.fft.irfft(spectrum, len(pairs), axis=0)
    return pairs
