"""How each kind of source acts on the body: as a force, or by holding tissue to its own motion."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S
from swecore.simulation.sources import FocusedPush, Needle, Push, Vibrator
from swecore.simulation.volume.body import Body
from swecore.simulation.volume.mesh import X, Y, Z
from swecore.support.arrays import FloatArray, Mask
from swecore.support.errors import InputError

# Takes the step's starting time, and the new velocity to change.
Drive = Callable[[float, FloatArray], None]

# A vibration swells over this many periods, so that it rings little at other frequencies.
SWELLING_PERIODS = 2.0

_NEPERS_PER_M_HZ = 100 / 8.686 / 1e6  # For 1 dB/cm/MHz.
_BEAM_STEP_M = 0.08e-3
_BEAM_REACH_M = 0.02
_BEAM_DEPTH_STEP_M = 0.5e-3
# A beam is blurred by this many cells, since the mesh would carry finer detail too slowly.
_BLUR_CELLS = 0.7
# The probe's face cannot move, so a rigid source stops short of it.
_CLEARANCE_M = 2e-3
_PLATE_THICKNESS_M = 2e-3


def drive_of(source: Needle | Push | FocusedPush | Vibrator, body: Body) -> Drive:
    if isinstance(source, Needle | Vibrator):
        return _rigid(source, body)
    mesh = body.mesh
    if isinstance(source, Push):
        y, z, x = mesh.points(Z)
        forces = [{Z: source.force(z, np.hypot(x - source.x_m, y - source.out_of_plane_m))}]
    else:
        shares = {Z: np.cos(source.angle_rad), X: np.sin(source.angle_rad)}
        forces = [
            {
                component: share * _intensity(source, focus_m, component, body)
                for component, share in shares.items()
                if share
            }
            for focus_m in source.foci_m
        ]

    def drive(t_s: float, velocity: FloatArray) -> None:
        for index, force in enumerate(forces):
            if share := source.share_on(t_s - index * source.pulse_s, body.step_s):
                for component, values in force.items():
                    velocity[component] += share * body.step_s / source.pulse_s * values

    return drive


def _intensity(push: FocusedPush, focus_m: float, component: int, body: Body) -> FloatArray:
    """Of all beams at once, to which radiation force is proportional (Nightingale et al. 2001).

    The field of a rectangular aperture is taken as the product of its fields in the two planes.
    """
    y, z, x = body.mesh.points(component)
    z = z - body.mesh.axes[Z].first_m
    wavenumber = 2 * np.pi * push.frequency_hz / DEFAULT_SOUND_SPEED_M_S
    depths = np.arange(1, z.max() / _BEAM_DEPTH_STEP_M + 1) * _BEAM_DEPTH_STEP_M
    blur_m = _BLUR_CELLS * body.mesh.cell_m
    lateral = _strip(focus_m / push.f_number, focus_m, wavenumber, depths, blur_m)
    elevation = _strip(push.height_m, push.lens_focus_m, wavenumber, depths, blur_m)
    loss = 2 * push.attenuation_db_cm_mhz * _NEPERS_PER_M_HZ * push.frequency_hz

    def sampled(table: FloatArray, depth_m: FloatArray, offset_m: FloatArray) -> FloatArray:
        places = depth_m / _BEAM_DEPTH_STEP_M - 1, np.abs(offset_m) / _BEAM_STEP_M
        return ndimage.map_coordinates(table, np.broadcast_arrays(*places), order=1)

    total = np.zeros(body.mesh.shape)
    sine, cosine = np.sin(push.angle_rad), np.cos(push.angle_rad)
    for x_m in push.beams_x_m:
        along, beside = z * cosine + (x - x_m) * sine, (x - x_m) * cosine - z * sine
        in_plane = sampled(lateral, along, beside) * np.exp(-loss * along)
        total += in_plane * sampled(elevation, along, y)
    return total


def _strip(
    width_m: float, focus_m: float, wavenumber: float, depths_m: FloatArray, blur_m: float
) -> FloatArray:
    """Intensity at (depth, offset) before a focused strip, by its angular spectrum."""
    count = 2 * round(4 * _BEAM_REACH_M / _BEAM_STEP_M)
    offsets = np.fft.fftfreq(count, 1 / count) * _BEAM_STEP_M
    face = (np.abs(offsets) <= width_m / 2) * np.exp(-1j * wavenumber * np.hypot(offsets, focus_m))
    across = 2 * np.pi * np.fft.fftfreq(count, _BEAM_STEP_M)
    # Elements send little beyond 45°, and steeper waves would wrap around the transform.
    sent = np.fft.fft(face) * np.exp(-((1.5 * across / wavenumber) ** 8))
    along = np.sqrt((wavenumber**2 - across**2).clip(0))
    intensity = np.abs(np.fft.ifft(sent * np.exp(1j * np.outer(depths_m, along)))) ** 2
    blurred = ndimage.gaussian_filter1d(intensity, blur_m / _BEAM_STEP_M, mode="wrap")
    return blurred[:, : count // 8]


def _rigid(source: Needle | Vibrator, body: Body) -> Drive:
    direction = {Y: 0.0, Z: np.cos(source.angle_rad), X: np.sin(source.angle_rad)}
    held = {component: np.nonzero(_inside(source, component, body)) for component in direction}
    if not all(cells[0].size for cells in held.values()):
        raise InputError(
            f"The {source.kind} holds no tissue. Move it nearer, or make `cell_m` smaller."
        )

    def drive(t_s: float, velocity: FloatArray) -> None:
        travel_m = source.amplitude_m * _course(source, t_s + body.step_s)
        for component, cells in held.items():
            to_go = direction[component] * travel_m - body.displacement[component][cells]
            velocity[component][cells] = to_go / body.step_s

    return drive


def _inside(source: Needle | Vibrator, component: int, body: Body) -> Mask:
    y, z, x = body.mesh.points(component)
    clear = z > body.mesh.axes[Z].first_m + _CLEARANCE_M
    if isinstance(source, Needle):
        return clear & source.contains(z, x, y)
    on_disc = np.hypot(z - source.z_m, y - source.out_of_plane_m) < source.diameter_m / 2
    return clear & on_disc & (np.abs(x - source.x_m) < _PLATE_THICKNESS_M / 2)


def _course(source: Needle | Vibrator, t_s: float) -> float:
    """The source's displacement, as a share of its amplitude."""
    if isinstance(source, Needle) and not source.frequency_hz:
        return float(source.half_sine(np.array(t_s)))
    swelling = min(t_s * min(source.frequencies_hz) / SWELLING_PERIODS, 1)
    tones = np.cos(2 * np.pi * np.array(source.frequencies_hz) * t_s)
    return float(np.sin(np.pi / 2 * swelling) ** 2 * tones.sum())
