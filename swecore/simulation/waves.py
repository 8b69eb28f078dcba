"""A scenario's wave, free of noise, and the compact form in which it is stored."""

from io import BytesIO

import numpy as np

from swecore.data.grid import CartesianGrid
from swecore.simulation.scenario import NeedleAcross, Scenario
from swecore.support.arrays import FloatArray
from swecore.support.progress import SILENT, Progress

_LARGEST_WEIGHT = 32_000


def solve(scenario: Scenario, progress: Progress = SILENT) -> FloatArray:
    """float32 of shape (grid row, grid column, time) on the scenario's scan.

    It is displacement along the beam in metres, or for a needle across the plane, velocity in m/s.
    """
    # Imported here because SciPy's solvers load slowly, and a stored wave needs none of them.
    from swecore.simulation import across_plane, in_plane

    phantom, source, grid = scenario.phantom, scenario.source, scenario.scan.grid
    progress.report(0)
    if not isinstance(source, NeedleAcross):
        assert isinstance(grid, CartesianGrid)
        return in_plane.axial_displacement(phantom, source, grid, scenario.record, progress)
    model = across_plane.pointwise_phasor if source.pointwise else across_plane.wave_phasor
    cycle = np.exp(2j * np.pi * source.frequency_hz * scenario.record.t_s)
    phasor = model(phantom, source, grid).astype(np.complex64)
    return np.ascontiguousarray(np.multiply.outer(phasor, cycle.astype(np.complex64)).real)


def pack(wave: FloatArray) -> bytes:
    """An .npz of the wave's principal time courses, and each cell's weight of them in 16 bits."""
    traces = wave.reshape(-1, wave.shape[-1]).astype(float)
    courses = np.linalg.eigh(traces.T @ traces).eigenvectors.T
    weights = courses @ traces.T
    unit = np.abs(weights).max() / _LARGEST_WEIGHT or 1.0
    whole = np.rint(weights / unit).astype(np.int16).reshape(-1, *wave.shape[:2])
    used = whole.any(axis=(1, 2))
    # Weights change slowly with depth, so their steps compress far better. Overflow wraps back.
    steps = np.diff(whole[used], axis=1, prepend=np.int16(0))
    buffer = BytesIO()
    np.savez_compressed(buffer, steps=steps, courses=(courses[used] * unit).astype(np.float32))
    return buffer.getvalue()


def unpack(packed: bytes) -> FloatArray:
    with np.load(BytesIO(packed)) as arrays:
        weights = arrays["steps"].cumsum(axis=1, dtype=np.int16).astype(np.float32)
        return np.tensordot(weights, arrays["courses"], axes=(0, 0))
