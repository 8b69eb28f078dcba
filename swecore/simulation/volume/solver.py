"""The wave under a rigid probe, in three dimensions, as the image plane meets it."""

import numpy as np
from scipy import sparse

from swecore.simulation.scenario import Scenario
from swecore.simulation.sources import FocusedPush, Needle, NeedleAcross, Push, Vibrator
from swecore.simulation.volume.body import Body
from swecore.simulation.volume.drives import SWELLING_PERIODS, Drive, drive_of
from swecore.simulation.volume.mesh import Mesh, MeshAxis, X, Y, Z
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress

MAX_CELLS = 4_000_000
MAX_STEPS = 20_000

_BORDER_CELLS = 19
# The border beside the image plane is gentler, because the whole wave runs along it.
_ELEVATION_BORDER_CELLS = 26
_MARGIN_M = 2e-3
# A vibration is steady once the background's wave has crossed the even cells this many times.
_CROSSINGS_TO_SETTLE = 1.5
_SAMPLES_PER_PERIOD = 8
# Points along each axis from which the scan's samples are interpolated.
_TAPS = 6


def displacement(scenario: Scenario, progress: Progress) -> FloatArray:
    """Metres, as float32 of shape (depth, line, time, layer), for the scenario's first shot.

    The layers are along the beam, across the lines, and along the beam at the slice's flanks.
    """
    source, t_s = scenario.source, scenario.record.t_s
    assert not isinstance(source, NeedleAcross)
    body = Body(_mesh(scenario), scenario.phantom)
    drive = drive_of(source, body)
    flank_m = scenario.scanner.flank_m if scenario.scanner else 0.0
    if source.frequencies_hz:
        planes = _steady(scenario, body, drive, flank_m, progress)
    else:
        planes = _recorded(body, drive, t_s, flank_m, progress)
    movie = _on_scan(scenario, body.mesh, planes)
    if isinstance(source, Push | FocusedPush):
        # The equations are linear, so the force can be set afterwards.
        movie *= source.amplitude_m / (np.abs(movie[..., 0]).max() or 1.0)
    return movie


def _mesh(scenario: Scenario) -> Mesh:
    source, cell_m, scan = scenario.source, scenario.cell_m, scenario.beams
    z, x = scan.positions(scan.ranges_m)
    reach = list(source.beams_x_m) if isinstance(source, FocusedPush) else []
    if isinstance(source, Needle | Push | Vibrator):
        reach.append(source.x_m)
    beside_m = 0.0 if isinstance(source, FocusedPush | NeedleAcross) else source.out_of_plane_m
    solids = [(r.elevation_m, r.thickness_m / 2) for r in scenario.phantom.regions if r.thickness_m]
    solids.append((beside_m, 0.0))
    far_m = max(0, *(centre + half for centre, half in solids)) + _MARGIN_M
    near_m = min(0, *(centre - half for centre, half in solids)) - _MARGIN_M
    if any(centre for centre, _ in solids):
        elevation = MeshAxis(
            near_m, far_m, cell_m, _ELEVATION_BORDER_CELLS, _ELEVATION_BORDER_CELLS
        )
    else:
        elevation = MeshAxis(0.0, far_m, cell_m, 0, _ELEVATION_BORDER_CELLS)
    left_m, right_m = min([x.min(), *reach]) - _MARGIN_M, max([x.max(), *reach]) + _MARGIN_M
    depth = MeshAxis(scan.face_z_m, z.max() + _MARGIN_M, cell_m, 0, _BORDER_CELLS)
    mesh = Mesh((elevation, depth, MeshAxis(left_m, right_m, cell_m, _BORDER_CELLS, _BORDER_CELLS)))
    if np.prod(mesh.shape) > MAX_CELLS:
        raise InputError(
            f"The wave solver would need over {MAX_CELLS:,} cells. "
            "Make the image smaller, or `cell_m` larger."
        )
    return mesh


def _steps_to(end_s: float, body: Body) -> int:
    if end_s > MAX_STEPS * body.step_s:
        raise InputError(
            f"The wave would need over {MAX_STEPS:,} steps. Make `cell_m` larger, end a pulse's "
            "record sooner, or space a vibration's frequencies more widely."
        )
    return int(end_s / body.step_s) + 1


def _recorded(
    body: Body, drive: Drive, t_s: FloatArray, flank_m: float, progress: Progress
) -> FloatArray:
    """On the mesh, as (time, image plane or its flanks, u_z or u_x, z, x)."""
    steps = _steps_to(t_s[-1], body)
    elevation = body.mesh.axes[Y]
    other_flank_m = -flank_m if elevation.border_before else flank_m
    at = np.zeros((3, body.mesh.shape[Y]), np.float32)
    np.put_along_axis(at, *_taps(elevation.points(False), np.r_[0, flank_m, other_flank_m]), axis=1)
    weights = np.array([at[0], (at[1] + at[2]) / 2])
    planes = np.zeros((len(t_s), 2, 2, *body.mesh.shape[1:]), np.float32)
    # Each frame is interpolated from the three steps nearest to it.
    nearest = np.rint(t_s / body.step_s)
    for step in range(steps + 1):
        progress.report(step / (steps + 1))
        body.step(lambda velocity: drive(step * body.step_s, velocity))  # noqa: B023
        for frame in np.flatnonzero((np.abs(nearest - step - 1) <= 1) & (t_s > 0)):
            away, rest = step + 1 - nearest[frame], t_s[frame] / body.step_s - nearest[frame]
            share = rest * (rest + away) / 2 if away else 1 - rest**2
            for index, component in enumerate((Z, X)):
                layers = np.tensordot(weights, body.displacement[component], 1)
                planes[frame, :, index] += share * layers
    return planes


def _steady(
    scenario: Scenario, body: Body, drive: Drive, flank_m: float, progress: Progress
) -> FloatArray:
    """As `_recorded`, from the sinusoids that fit the wave once it has settled."""
    frequencies, phantom = np.array(scenario.source.frequencies_hz), scenario.phantom
    speed = np.sqrt(phantom.background.youngs_modulus_pa / 3 / phantom.density_kg_m3)
    across_m = max(axis.last_m - axis.first_m for axis in body.mesh.axes)
    settled_s = SWELLING_PERIODS / frequencies.min() + _CROSSINGS_TO_SETTLE * across_m / speed
    span_s = 1 / np.diff(np.unique(np.r_[0, frequencies])).min()
    _steps_to(settled_s + span_s, body)
    t_s = settled_s + np.arange(0, span_s, 1 / frequencies.max() / _SAMPLES_PER_PERIOD)

    def tones(times_s: FloatArray) -> FloatArray:
        phases = 2 * np.pi * np.outer(times_s, frequencies)
        return np.c_[np.cos(phases), np.sin(phases)]

    planes = _recorded(body, drive, t_s, flank_m, progress)
    fit = np.linalg.pinv(np.c_[tones(t_s), np.ones(len(t_s))])[:-1]
    return np.tensordot((tones(scenario.record.t_s) @ fit).astype(np.float32), planes, 1)


def _on_scan(scenario: Scenario, mesh: Mesh, planes: FloatArray) -> FloatArray:
    scan = scenario.beams
    z, x = scan.positions(scan.ranges_m)
    moved = []
    for index, component in enumerate((Z, X)):
        _, mesh_z, mesh_x = (each.ravel() for each in mesh.points(component))
        values = np.moveaxis(planes[:, :, index], (0, 1), (2, 3)).reshape(
            mesh_z.size * mesh_x.size, -1
        )
        moved.append((_interpolation(mesh_z, mesh_x, z, x) @ values).reshape(*z.shape, -1, 2))
    (down, right), tilt = moved, scan.tilts_rad[:, None, None]
    sine, cosine = np.sin(tilt).astype(np.float32), np.cos(tilt).astype(np.float32)
    along, across = down * cosine + right * sine, right * cosine - down * sine
    return np.stack([along[..., 0], across[..., 0], along[..., 1]], axis=-1)


def _interpolation(
    rows_m: FloatArray, columns_m: FloatArray, z: FloatArray, x: FloatArray
) -> sparse.csr_array:
    """The matrix from a flattened plane of the mesh to some points in its even part."""
    (row, down), (column, across) = _taps(rows_m, z.ravel()), _taps(columns_m, x.ravel())
    cells = row[:, :, None] * len(columns_m) + column[:, None]
    weights = (down[:, :, None] * across[:, None]).astype(np.float32)
    starts = np.arange(z.size + 1) * _TAPS**2
    shape = z.size, len(rows_m) * len(columns_m)
    return sparse.csr_array((weights.ravel(), cells.ravel(), starts), shape=shape)


def _taps(points: FloatArray, wanted: FloatArray) -> tuple[IntArray, FloatArray]:
    """The points about each wanted position, and their weights in Lagrange's polynomial."""
    first = (np.searchsorted(points, wanted) - _TAPS // 2).clip(0, len(points) - _TAPS)
    taps = first[:, None] + np.arange(_TAPS)
    near, same = points[taps], np.eye(_TAPS, dtype=bool)
    ratios = (wanted[:, None, None] - near[:, None]) / (near[..., None] - near[:, None] + same)
    return taps, np.where(same, 1, ratios).prod(axis=-1)
