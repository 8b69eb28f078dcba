"""Speckle echoes from point scatterers that ride on a wave.

A convolution model: a Gaussian pulse and a beam, with side lobes, that span the same samples and
lines everywhere. Arrays are (range, line, time) until they are put on the scan's grid.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from swecore.data.acquisition import Frames, Signal
from swecore.data.grid import step
from swecore.simulation.scenario import FULL_WIDTH_SIGMAS, Scanner, Scenario
from swecore.simulation.sources import Needle
from swecore.support.arrays import Array, FloatArray
from swecore.support.kernel import kernel
from swecore.support.progress import Progress, chunks

# Scatterers in each IQ sample of each line: about ten to a resolution cell, as speckle needs.
_SCATTERERS_PER_CELL = 1.5
_NEEDLE_ECHO_DB = 12.0
_BLOOD_ECHO_DB = -15.0
# The background's RMS in 16-bit RF, which leaves room for the needle.
_RF_RMS = 800.0
_FRAMES_PER_TASK = 4
# sinc's width at half its height, in nulls, and its first side lobe.
_SINC_WIDTH, _SINC_SIDE_LOBE = 1.207, 0.217
# The first and the last spoilt frame's interference, against the background's echoes.
_REVERBERATION_DB = 15.0, 0.0
_HEART_RATE_HZ = 1.2
_SIDEWAYS_SHARE = 0.5
_SHOT_INTERVAL_S = 0.05


@dataclass(frozen=True, eq=False)
class _Medium:
    """What the pulse meets, on the IQ samples. Each scatterer's place is in rows and columns.

    still: the reflectivity that never moves, as (real and imaginary, row, column, 1).
    flicker: the RMS of the reflectivity that is new in every frame, as (row, column, 1).
    """

    row: FloatArray
    column: FloatArray
    strength: FloatArray
    still: FloatArray
    flicker: FloatArray


def echoes(
    scenario: Scenario, wave: FloatArray, seed: int, progress: Progress, shot: int = 0
) -> Frames:
    """16-bit RF or complex64 IQ, for a wave as `waves.solve` gives it.

    Shots of one seed share their scatterers, and each has its own noise.
    """
    scan, scanner, t_s = scenario.beams, scenario.scanner, scenario.record.t_s
    assert scanner is not None
    samples_m, rows_m = scanner.ranges_m(scan), scanner.replace(signal="iq").ranges_m(scan)
    row_m, is_rf = step(rows_m), scanner.signal == "rf"
    medium = _medium(scenario, scanner, rows_m, np.random.default_rng([seed, 0]))
    beam, pulse = _beam(scanner, scan.lines, scan.pitch_m), _pulse(scanner, rows_m, samples_m)
    # The layers along the beam in rows, and the one across it in lines.
    layers = wave if wave.ndim == 4 else wave[..., None] * np.array([1, 0, 1], np.float32)
    bulk = _bulk_motion(scanner, len(wave), t_s, seed, shot)
    per_metre = np.array([1 / row_m, 1 / scan.pitch_m, 1 / row_m], np.float32)
    wave_rows_per_row, reverberation = row_m / step(scan.ranges_m), _reverberation(scanner, t_s)
    values = np.empty((len(samples_m), scan.lines, len(t_s)), np.int16 if is_rf else np.complex64)

    def fire(frames: slice) -> None:
        shift = np.ascontiguousarray((layers[:, :, frames] + bulk[:, :, frames]) * per_metre)
        parts: Array = np.zeros((2, len(rows_m), scan.lines, shift.shape[2]), np.float32)
        _scatter(medium.row, medium.column, medium.strength, shift, wave_rows_per_row, parts)
        noise = np.random.default_rng([seed, 1 + shot, frames.start])
        parts = beam @ (parts + medium.still)
        flicker = np.hypot(medium.flicker, reverberation[frames])
        parts += flicker * noise.standard_normal(parts.shape, np.float32)
        first, second = np.split(pulse @ parts.reshape(2 * len(rows_m), -1), [len(samples_m)])
        lines = np.rint(first).clip(-32767, 32767) if is_rf else first + 1j * second
        values[..., frames] = lines.reshape(*values.shape[:2], -1)

    progress.map(fire, chunks(len(t_s), _FRAMES_PER_TASK))
    return Frames(Signal(scanner.signal), scan.on_grid(values), scanner.grid(scan))


def _bulk_motion(scanner: Scanner, rows: int, t_s: FloatArray, seed: int, shot: int) -> FloatArray:
    """Breathing and the heartbeat in metres, as (row, 1, time, layer). Both grow with depth."""
    omega = 2 * np.pi * _HEART_RATE_HZ
    start = np.random.default_rng([seed, 0, 1]).uniform(0, 2 * np.pi)
    phase = start + omega * (t_s + shot * _SHOT_INTERVAL_S)
    # A beat is sharper than a sinusoid: its first three harmonics are equally fast.
    beat = np.sum([np.sin(n * phase) / n for n in (1, 2, 3)], axis=0)
    beat *= scanner.heartbeat_m_s / 3 / omega
    along = scanner.drift_m_s * (t_s - t_s[0]) + beat
    layers = np.c_[along, _SIDEWAYS_SHARE * (beat - beat[0]), along]
    return np.multiply.outer(np.linspace(0.5, 1.5, rows)[:, None], layers).astype(np.float32)


def _reverberation(scanner: Scanner, t_s: FloatArray) -> FloatArray:
    """The RMS of the push's own echoes in each frame, against the background's."""
    level = np.zeros(len(t_s), np.float32)
    spoilt = np.flatnonzero(t_s >= 0)[: scanner.spoilt_frames]
    level[spoilt] = 10 ** (np.linspace(*_REVERBERATION_DB, len(spoilt)) / 20)
    return level


def _medium(
    scenario: Scenario, scanner: Scanner, rows_m: FloatArray, random: np.random.Generator
) -> _Medium:
    """Scaled so that each part of the background's reflectivity has unit variance on a line."""
    (z, x), source = scenario.beams.positions(rows_m), scenario.source
    echo_db = scenario.phantom.at(z, x).echo_db - scenario.phantom.background.echo_db
    if isinstance(source, Needle):
        echo_db[source.contains(z, x)] = _NEEDLE_ECHO_DB
    blood, lit = np.zeros(z.shape, bool), np.ones(z.shape, bool)
    for vessel in scanner.vessels:
        blood |= vessel.contains(z, x)
    for shadow in scanner.shadows:
        lit &= ~shadow.contains(z, x)

    count = int(z.size * _SCATTERERS_PER_CELL)
    row = np.sort(random.uniform(0, z.shape[0] - 1, count))
    column = random.uniform(0, z.shape[1] - 1, count)
    # Sharing an echo among three rows lengthens the pulse by a quarter of a row squared.
    lengthening = np.hypot(1, step(rows_m) / 2 / _pulse_sigma_m(scanner))
    gain = 10 ** (echo_db / 20) * (lit & ~blood) * np.sqrt(2 * lengthening / _SCATTERERS_PER_CELL)
    strength = gain[row.round().astype(int), column.round().astype(int)]
    clutter = 0.0 if scanner.clutter_db is None else 10 ** (scanner.clutter_db / 20)
    still = clutter * random.standard_normal((2, *z.shape, 1))
    loss_db_m = 2 * scanner.attenuation_db_cm_mhz * 100 * scanner.center_frequency_hz / 1e6
    noise_db = loss_db_m * (rows_m[:, None] - rows_m.mean()) - scenario.snr_db
    flicker = np.sqrt(10 ** (noise_db / 10) + 10 ** (_BLOOD_ECHO_DB / 10) * (blood & lit))
    arrays = row, column, strength, still, flicker[..., None]
    return _Medium(*(each.astype(np.float32) for each in arrays))


def _beam(scanner: Scanner, lines: int, pitch_m: float) -> FloatArray:
    """The matrix that blurs reflectivity across lines and keeps its power."""
    widths = np.subtract.outer(np.arange(lines), np.arange(lines)) * pitch_m / scanner.beam_width_m
    sigmas = widths * FULL_WIDTH_SIGMAS
    weights = np.exp(-(sigmas**2) / 2) * (np.abs(sigmas) < 4)
    if scanner.side_lobe_db is not None:
        # Those of an unshaded aperture with this main lobe, scaled to the stated level.
        nulls = np.abs(widths) * _SINC_WIDTH
        level = 10 ** (scanner.side_lobe_db / 20) / _SINC_SIDE_LOBE
        weights += level * np.sinc(nulls) * (nulls > 1)
    return (weights / np.linalg.norm(weights, axis=1, keepdims=True)).astype(np.float32)


def _pulse_sigma_m(scanner: Scanner) -> float:
    return FULL_WIDTH_SIGMAS * scanner.cycle_m / (2 * np.pi * scanner.bandwidth)


def _pulse(scanner: Scanner, cell_z_m: FloatArray, z_m: FloatArray) -> sparse.csr_array:
    """The matrix from real over imaginary reflectivity to RF, or to I over Q."""
    row_m = step(cell_z_m)
    sigma, centres = _pulse_sigma_m(scanner) / row_m, (z_m[:, None] - cell_z_m[0]) / row_m
    reach = int(4 * sigma) + 1
    taps = centres.round().astype(int) + np.arange(-reach, reach + 1)
    weights = np.exp(-(((taps - centres) / sigma) ** 2) / 2) / np.sqrt(np.sqrt(np.pi) * sigma)
    inside = (taps >= 0) & (taps < len(cell_z_m))
    entries = weights[inside], (inside.nonzero()[0], taps[inside])
    envelope = sparse.csr_array(entries, shape=(len(z_m), len(cell_z_m)))
    if scanner.signal == "iq":
        return sparse.block_diag([envelope, envelope], format="csr", dtype=np.float32)
    phase = 2 * np.pi * (z_m[:, None] - z_m[0]) / scanner.cycle_m
    carried = [_RF_RMS * envelope * np.cos(phase), -_RF_RMS * envelope * np.sin(phase)]
    return sparse.hstack(carried, format="csr", dtype=np.float32)


@kernel
def _scatter(
    row: Array, column: Array, strength: Array, shift: Array, shift_rows_per_row: float, out: Array
) -> None:
    """Add each scatterer's baseband echo to its nearest line, in every frame.

    `shift` is (its own row, column, frame, layer), in rows or lines; a row is half a cycle. Every
    third scatterer lies in the slice's flanks. Quadratic B-spline weights share an echo among
    three rows, so that its shape does not change as it moves between them. Sideways motion, which
    is a small part of a line, is quadratic interpolation between three lines.
    """
    for n in range(len(row)):
        depth = row[n] * shift_rows_per_row
        above = min(int(depth), shift.shape[0] - 2)
        left = min(int(column[n]), shift.shape[1] - 2)
        down, across = depth - above, column[n] - left
        line, layer = int(column[n] + 0.5), 0 if n % 3 else 2
        for frame in range(shift.shape[2]):
            moved = sideways = 0.0
            for corner in range(4):
                lower, right = corner // 2, corner % 2
                share = (down if lower else 1 - down) * (across if right else 1 - across)
                moved += share * shift[above + lower, left + right, frame, layer]
                sideways += share * shift[above + lower, left + right, frame, 1]
            nearest = int(row[n] + moved + 0.5)
            if nearest < 1 or nearest > out.shape[1] - 2:
                continue
            rest = np.float32(row[n] + moved - nearest)
            signed = strength[n] * (1 - 2 * (nearest & 1))
            phase = -np.float32(np.pi) * rest
            real, imaginary = signed * np.cos(phase), signed * np.sin(phase)
            weights = (0.5 - rest) ** 2 / 2, 0.75 - rest**2, (0.5 + rest) ** 2 / 2
            shares = sideways * (sideways - 1) / 2, 1 - sideways**2, sideways * (sideways + 1) / 2
            for side in range(3):
                to = line + side - 1
                if shares[side] and 0 <= to < out.shape[2]:
                    for tap in range(3):
                        weight = weights[tap] * shares[side]
                        out[0, nearest + tap - 1, to, frame] += weight * real
                        out[1, nearest + tap - 1, to, frame] += weight * imaginary
