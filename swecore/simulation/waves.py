"""A scenario's wave, free of noise, and the compact form in which it is stored."""

from io import BytesIO

import numpy as np

from swecore.data.grid import CartesianGrid
from swecore.simulation import store
from swecore.simulation.scenario import Scenario
from swecore.simulation.sources import Needle, NeedleAcross, Push
from swecore.support.arrays import FloatArray
from swecore.support.progress import SILENT, Progress

_LARGEST_WEIGHT = 32_000


def solve(scenario: Scenario, progress: Progress = SILENT) -> FloatArray:
    """The first shot's wave, as float32 of shape (depth, line, time), or (ray, radius, time).

    It is displacement along the beam in metres, or for a needle across the plane, velocity in m/s.
    The 3-d solver adds an axis of layers: see `volume.solver.displacement`.
    """
    # Imported here because SciPy's solvers load slowly, and a stored wave needs none of them.
    from swecore.simulation import across_plane, in_plane
    from swecore.simulation.volume import solver

    phantom, source, grid = scenario.phantom, scenario.source, scenario.scan.grid
    progress.report(0)
    if scenario.solver == "3-d":
        return solver.displacement(scenario, progress)
    if not isinstance(source, NeedleAcross):
        assert isinstance(grid, CartesianGrid)
        assert isinstance(source, Needle | Push)
        times = scenario.record.replace(frames_before=0)
        wave = in_plane.axial_displacement(phantom, source, grid, times, progress)
        return np.pad(wave, ((0, 0), (0, 0), (scenario.record.frames_before, 0)))
    model = across_plane.pointwise_phasor if source.pointwise else across_plane.wave_phasor
    cycle = np.exp(2j * np.pi * source.frequency_hz * scenario.record.t_s)
    phasor = model(phantom, source, grid).astype(np.complex64)
    return np.ascontiguousarray(np.multiply.outer(phasor, cycle.astype(np.complex64)).real)


def along_beam(wave: FloatArray) -> FloatArray:
    """The motion that echoes show, in the image plane itself."""
    return wave[..., 0] if wave.ndim == 4 else wave


def remembered(shot: Scenario, progress: Progress = SILENT) -> FloatArray:
    """Solved once, then kept in the user's cache."""
    solving = progress.part(0, 1, "Solving the wave")
    packed = store.remembered(
        lambda: np.frombuffer(pack(solve(shot, solving)), np.uint8), "wave", shot.wave_key
    )
    return unpack(packed.tobytes())


def pack(wave: FloatArray) -> bytes:
    """An .npz of the wave's principal time courses, and each cell's weight of them in 16 bits."""
    wave = np.moveaxis(wave, 2, -1)
    traces = wave.reshape(-1, wave.shape[-1]).astype(float)
    courses = np.linalg.eigh(traces.T @ traces).eigenvectors.T
    weights = courses @ traces.T
    unit = np.abs(weights).max() / _LARGEST_WEIGHT or 1.0
    whole = np.rint(weights / unit).astype(np.int16).reshape(-1, *wave.shape[:-1])
    used = whole.reshape(len(whole), -1).any(axis=1)
    # Weights change slowly with depth, so their steps compress far better. Overflow wraps back.
    steps = np.diff(whole[used], axis=1, prepend=np.int16(0))
    buffer = BytesIO()
    np.savez_compressed(buffer, steps=steps, courses=(courses[used] * unit).astype(np.float32))
    return buffer.getvalue()


def unpack(packed: bytes) -> FloatArray:
    with np.load(BytesIO(packed)) as arrays:
        weights = arrays["steps"].cumsum(axis=1, dtype=np.int16).astype(np.float32)
        return np.moveaxis(np.tensordot(weights, arrays["courses"], axes=(0, 0)), -1, 2)
