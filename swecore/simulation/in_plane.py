"""The wave from a needle or a push that lies in the image plane.

Each side of the image is revolved about the source and solved on its own, so a lesion off the
axis is a ring. The tissue at the image's edge continues outwards, with no surface anywhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.interpolate import make_interp_spline

from swecore.data.grid import CartesianGrid
from swecore.simulation.algebra import MAX_UNKNOWNS, energy, factorised
from swecore.simulation.axisymmetric import AxisymmetricMesh, CellEdges, TissueAt
from swecore.simulation.phantom import Phantom, Properties
from swecore.simulation.scenario import FrameTimes
from swecore.simulation.sources import Needle, Push
from swecore.support.arrays import FloatArray, Mask
from swecore.support.errors import InputError
from swecore.support.progress import Progress

MAX_STEPS = 20_000

_RADIAL_CELL_M = 0.3e-3
_DEPTH_CELL_M = 0.4e-3
# The spring that ties tissue inside the needle to it, in N/m⁴: 10⁴ times the stiffest cell's.
_BOND = 1e16
# The pulse's corners carry ten times its main frequency, which longer steps would slow by percents.
_STEPS_PER_NEEDLE_PULSE = 240
_STEPS_TO_CROSS_PUSH = 4


@dataclass(frozen=True, eq=False)
class _System:
    """M ψ'' + C ψ' + K ψ = load × the source's time course."""

    mass: sparse.csr_array
    damping: sparse.csr_array
    stiffness: sparse.csr_array
    load: FloatArray


def axial_displacement(
    phantom: Phantom,
    source: Needle | Push,
    grid: CartesianGrid,
    record: FrameTimes,
    progress: Progress,
) -> FloatArray:
    """Metres along the beam, as float32 of shape (depth, lateral, time)."""
    movie = np.empty((*grid.shape, record.frames), np.float32)
    sides = _sides(phantom, source, grid)
    for index, (sign, columns) in enumerate(sides):
        distance = source.distance(grid.x_m[columns])
        mesh = _mesh(source, grid.z_m, distance.max())
        tissue_at = _revolved(phantom, source, sign, grid.z_m, distance.max())
        system = _system(mesh, source, tissue_at, phantom.density_kg_m3)
        to_rows = _interpolation(mesh.z.edges, grid.z_m)
        to_columns = _interpolation(mesh.r.centres, distance)
        if isinstance(source, Needle) and source.frequency_hz:
            states = _vibration(system, source.frequency_hz, record)
        else:
            states = _pulse(system, source, record, _longest_step(phantom, source), progress)
        for frame, stream in enumerate(states):
            u_z = (mesh.u_z @ stream).reshape(mesh.u_z_volumes.shape)
            movie[:, columns, frame] = to_rows @ u_z @ to_columns.T
            progress.report((index + frame / record.frames) / len(sides))
    # The equations are linear, so the source's strength can be set afterwards.
    reached = 1.0 if isinstance(source, Needle) else float(np.abs(movie).max()) or 1.0
    return movie * np.float32(source.amplitude_m / reached)


def _sides(phantom: Phantom, source: Needle | Push, grid: CartesianGrid) -> list[tuple[int, Mask]]:
    """The runs needed: each one's side, and the columns that it fills. Mirror images share one."""
    z, distance = grid.z_m[:, None], source.distance(grid.x_m)
    right = grid.x_m >= source.x_m
    if np.allclose(phantom.at(z, source.x_m + distance), phantom.at(z, source.x_m - distance)):
        return [(1, np.ones_like(right))]
    return [(sign, columns) for sign, columns in ((1, right), (-1, ~right)) if columns.any()]


def _mesh(source: Needle | Push, z_m: FloatArray, reach_m: float) -> AxisymmetricMesh:
    if isinstance(source, Needle):
        # The needle's surface must pass through points at which u_z is held.
        cell_m = source.radius_m / (np.ceil(source.radius_m / _RADIAL_CELL_M - 0.51) + 0.5)
    else:
        cell_m = min(_RADIAL_CELL_M, source.radius_m / 2)
    mesh = AxisymmetricMesh(
        CellEdges.depth(z_m[0], z_m[-1], _DEPTH_CELL_M), CellEdges.radial(reach_m, cell_m)
    )
    if mesh.u_z_volumes.size > MAX_UNKNOWNS:
        raise InputError(
            f"The wave solver would need over {MAX_UNKNOWNS:,} cells. "
            "Make the image smaller, or bring the source nearer to it."
        )
    return mesh


def _revolved(
    phantom: Phantom, source: Needle | Push, sign: int, z_m: FloatArray, reach_m: float
) -> TissueAt:
    def tissue_at(z: FloatArray, r: FloatArray) -> Properties:
        return phantom.at(z.clip(z_m[0], z_m[-1]), source.x_m + sign * np.minimum(r, reach_m))

    return tissue_at


def _system(
    mesh: AxisymmetricMesh, source: Needle | Push, tissue_at: TissueAt, density: float
) -> _System:
    mass, damping, stiffness = mesh.matrices(tissue_at, density)
    z, r = mesh.z.edges[:, None], mesh.r.centres
    if isinstance(source, Push):
        force = source.force(z, r) * mesh.u_z_volumes
    else:
        inside = (z <= (source.tip_z_m or np.inf)) & (r < source.radius_m * 1.001)
        force = _BOND * inside * mesh.u_z_volumes
        stiffness = stiffness + energy(mesh.u_z, force)
    return _System(mass, damping, stiffness, mesh.u_z.T @ force.ravel())


def _interpolation(points: FloatArray, wanted: FloatArray) -> FloatArray:
    """The matrix of cubic interpolation."""
    return make_interp_spline(points, np.eye(len(points)))(wanted)


def _longest_step(phantom: Phantom, source: Needle | Push) -> float:
    if isinstance(source, Needle):
        return source.pulse_s / _STEPS_PER_NEEDLE_PULSE
    focus = phantom.at(np.array([source.z_m]), np.array([source.x_m]))
    speed = np.sqrt(focus.elasticity_pa[0] / phantom.density_kg_m3)
    return source.radius_m / speed / _STEPS_TO_CROSS_PUSH


def _vibration(system: _System, frequency_hz: float, record: FrameTimes) -> Iterator[FloatArray]:
    """ψ at each frame in the steady state, for a time course of cos(ωt)."""
    omega = 2 * np.pi * frequency_hz
    matrix = system.stiffness + 1j * omega * system.damping - omega**2 * system.mass
    phasor = factorised(matrix).solve(system.load.astype(complex))
    return ((phasor * np.exp(1j * omega * t)).real for t in record.t_s)


def _pulse(
    system: _System, source: Needle | Push, record: FrameTimes, longest_s: float, progress: Progress
) -> Iterator[FloatArray]:
    """ψ at each frame, from rest, by Newmark's average-acceleration rule, which cannot diverge."""
    per_frame = int(np.ceil(1 / record.frame_rate_hz / longest_s - 1e-9))
    dt = 1 / record.frame_rate_hz / per_frame
    before = max(int(np.ceil(record.start_s / dt)), 0) + 1
    steps = np.arange(-before, (record.frames - 1) * per_frame + 1)
    if len(steps) > MAX_STEPS:
        raise InputError(f"The wave would need over {MAX_STEPS:,} steps. End the record sooner.")
    t_s = record.start_s + steps * dt
    course = source.half_sine(t_s) if isinstance(source, Needle) else source.share_on(t_s, dt)
    forcing = np.convolve(course, [0.25, 0.5, 0.25])

    inertia, drag, spring = system.mass / dt**2, system.damping / (2 * dt), system.stiffness / 4
    factors = factorised(inertia + drag + spring)
    from_now, from_past = 2 * (inertia - spring), drag - inertia - spring
    past = now = np.zeros_like(system.load)
    for step, strength in zip(steps, forcing, strict=False):
        progress.check()
        past, now = now, factors.solve(from_now @ now + from_past @ past + strength * system.load)
        if step >= 0 and step % per_frame == 0:
            yield now
