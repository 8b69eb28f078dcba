"""Speckle echoes from point scatterers that ride on a wave.

A convolution model: a Gaussian pulse and a Gaussian beam that
are the same everywhere. Scatterers move only along the beam, and sound is not attenuated.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from swecore.data.acquisition import Frames, Signal
from swecore.data.grid import CartesianGrid, step
from swecore.simulation.scenario import ImageScan, Needle, Scanner, Scenario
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
_FULL_WIDTH_SIGMAS = 2.355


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


def echoes(scenario: Scenario, wave: FloatArray, seed: int, progress: Progress) -> Frames:
    """16-bit RF or complex64 IQ, (depth, line, time), for a displacement on the scenario's scan."""
    scan, scanner, t_s = scenario.scan, scenario.scanner, scenario.record.t_s
    assert scanner is not None
    assert isinstance(scan, ImageScan)
    grid, cells = scanner.grid(scan), scanner.replace(signal="iq").grid(scan)
    row_m, is_rf = step(cells.z_m), scanner.signal == "rf"
    medium = _medium(scenario, scanner, cells, np.random.default_rng([seed, 0]))
    beam, pulse = _beam(scanner, cells), _pulse(scanner, cells.z_m, grid.z_m)
    drift = scanner.drift_m_s * np.linspace(0.5, 1.5, len(wave))[:, None, None] * (t_s - t_s[0])
    wave_rows_per_row = row_m / step(scan.grid.z_m)
    values = np.empty((*grid.shape, len(t_s)), np.int16 if is_rf else np.complex64)

    def fire(frames: slice) -> None:
        shift = ((wave[..., frames] + drift[..., frames]) / row_m).astype(np.float32, order="C")
        parts = np.zeros((2, *cells.shape, shift.shape[-1]), np.float32)
        _scatter(medium.row, medium.column, medium.strength, shift, wave_rows_per_row, parts)
        noise = np.random.default_rng([seed, 1, frames.start])
        parts = beam @ (parts + medium.still)
        parts += medium.flicker * noise.standard_normal(parts.shape, np.float32)
        first, second = np.split(pulse @ parts.reshape(2 * len(cells.z_m), -1), [len(grid.z_m)])
        lines = np.rint(first).clip(-32767, 32767) if is_rf else first + 1j * second
        values[..., frames] = lines.reshape(*grid.shape, -1)

    progress.map(fire, chunks(len(t_s), _FRAMES_PER_TASK))
    return Frames(Signal(scanner.signal), values, grid)


def _medium(
    scenario: Scenario, scanner: Scanner, cells: CartesianGrid, random: np.random.Generator
) -> _Medium:
    """Scaled so that each part of the background's reflectivity has unit variance on a line."""
    (z, x), source = cells.positions, scenario.source
    echo_db = scenario.phantom.at(z, x).echo_db - scenario.phantom.background.echo_db
    if isinstance(source, Needle):
        inside = (source.distance(x) < source.radius_m) & (z <= (source.tip_z_m or np.inf))
        echo_db[inside] = _NEEDLE_ECHO_DB
    blood, lit = np.zeros(cells.shape, bool), np.ones(cells.shape, bool)
    for vessel in scanner.vessels:
        blood |= vessel.contains(z, x)
    for shadow in scanner.shadows:
        lit &= ~shadow.contains(z, x)

    count = int(z.size * _SCATTERERS_PER_CELL)
    row = np.sort(random.uniform(0, cells.shape[0] - 1, count))
    column = random.uniform(0, cells.shape[1] - 1, count)
    # Sharing an echo among three rows lengthens the pulse by a quarter of a row squared.
    lengthening = np.hypot(1, step(cells.z_m) / 2 / _pulse_sigma_m(scanner))
    gain = 10 ** (echo_db / 20) * (lit & ~blood) * np.sqrt(2 * lengthening / _SCATTERERS_PER_CELL)
    strength = gain[row.round().astype(int), column.round().astype(int)]
    clutter = 0.0 if scanner.clutter_db is None else 10 ** (scanner.clutter_db / 20)
    still = clutter * random.standard_normal((2, *cells.shape, 1))
    flicker = np.sqrt(10 ** (-scenario.snr_db / 10) + 10 ** (_BLOOD_ECHO_DB / 10) * (blood & lit))
    arrays = row, column, strength, still, flicker[..., None]
    return _Medium(*(each.astype(np.float32) for each in arrays))


def _beam(scanner: Scanner, cells: CartesianGrid) -> FloatArray:
    """The matrix that blurs reflectivity across lines and keeps its power."""
    sigma = scanner.beam_width_m / _FULL_WIDTH_SIGMAS
    offsets = (cells.x_m[:, None] - cells.x_m) / sigma
    weights = np.exp(-(offsets**2) / 2) * (np.abs(offsets) < 4)
    return (weights / np.linalg.norm(weights, axis=1, keepdims=True)).astype(np.float32)


def _pulse_sigma_m(scanner: Scanner) -> float:
    return _FULL_WIDTH_SIGMAS * scanner.cycle_m / (2 * np.pi * scanner.bandwidth)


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

    `shift` is the displacement in rows, as (its own row, column, frame). A row is half a cycle.
    Quadratic B-spline weights share an echo among three rows, so that its shape does not change
    as it moves between them.
    """
    for n in range(len(row)):
        depth = row[n] * shift_rows_per_row
        above = min(int(depth), shift.shape[0] - 2)
        left = min(int(column[n]), shift.shape[1] - 2)
        down, across = depth - above, column[n] - left
        line = int(column[n] + 0.5)
        for frame in range(shift.shape[2]):
            upper = shift[above, left, frame], shift[above, left + 1, frame]
            lower = shift[above + 1, left, frame], shift[above + 1, left + 1, frame]
            moved = (1 - down) * (upper[0] + across * (upper[1] - upper[0]))
            moved += down * (lower[0] + across * (lower[1] - lower[0]))
            nearest = int(row[n] + moved + 0.5)
            if nearest < 1 or nearest > out.shape[1] - 2:
                continue
            rest = np.float32(row[n] + moved - nearest)
            signed = strength[n] * (1 - 2 * (nearest & 1))
            phase = -np.float32(np.pi) * rest
            real, imaginary = signed * np.cos(phase), signed * np.sin(phase)
            weights = (0.5 - rest) ** 2 / 2, 0.75 - rest**2, (0.5 + rest) ** 2 / 2
            for tap in range(3):
                out[0, nearest + tap - 1, line, frame] += weights[tap] * real
                out[1, nearest + tap - 1, line, frame] += weights[tap] * imaginary
