"""Shorthand for the examples and the cases, in millimetres, kilopascals and degrees."""

from typing import Any

import numpy as np

from swecore.data.roi import Circle, Ellipse, Polygon, Rectangle, Shape
from swecore.simulation.phantom import Phantom, Region, Tissue
from swecore.simulation.scenario import FrameTimes, ImageScan, Scanner, Scenario, SectorScan
from swecore.simulation.sources import Excitation, FocusedPush, Needle, Vibrator
from swecore.support.units import KPA, MM

LINEAR_SCAN = ImageScan(top_m=4 * MM, depth_m=32 * MM, depth_step_m=0.4 * MM)
LINEAR_PROBE = Scanner(
    beam_width_m=0.7 * MM,
    side_lobe_db=-20,
    slice_m=1.6 * MM,
    attenuation_db_cm_mhz=0.4,
    clutter_db=-25,
)
ABDOMINAL_PROBE = Scanner(
    center_frequency_hz=3.5e6,
    beam_width_m=1.2 * MM,
    side_lobe_db=-16,
    slice_m=2.5 * MM,
    attenuation_db_cm_mhz=0.5,
    clutter_db=-14,
    heartbeat_m_s=1.5e-3,
)

_OUTLINE_POINTS = 48
_FRAMES_BEFORE_PUSH = 4
_DEAD_TIME_S = 2e-4


def tissue(youngs_kpa: float, viscosity_pa_s: float = 0.0, echo_db: float = 0.0) -> Tissue:
    return Tissue(
        youngs_modulus_pa=youngs_kpa * KPA, viscosity_pa_s=viscosity_pa_s, echo_db=echo_db
    )


def circle(x_mm: float, z_mm: float, diameter_mm: float) -> Circle:
    return Circle(x_m=x_mm * MM, z_m=z_mm * MM, diameter_m=diameter_mm * MM)


def ellipse(x_mm: float, z_mm: float, width_mm: float, height_mm: float) -> Ellipse:
    return Ellipse(x_m=x_mm * MM, z_m=z_mm * MM, width_m=width_mm * MM, height_m=height_mm * MM)


def rectangle(x_mm: float, z_mm: float, width_mm: float, height_mm: float) -> Rectangle:
    return Rectangle(x_m=x_mm * MM, z_m=z_mm * MM, width_m=width_mm * MM, height_m=height_mm * MM)


def lobed(x_mm: float, z_mm: float, diameter_mm: float, lobes: dict[int, complex]) -> Polygon:
    """A circle whose radius has these harmonics, each as a share of it with a phase."""
    turn = np.exp(2j * np.pi * np.arange(_OUTLINE_POINTS) / _OUTLINE_POINTS)
    radius = diameter_mm / 2 * (1 + sum((size * turn**n).real for n, size in lobes.items()))
    corners = ((complex(x_mm, z_mm) + radius * turn) * MM).round(7)
    return Polygon(points_m=tuple((corner.real, corner.imag) for corner in corners))


def solid(
    shape: Shape,
    inside: Tissue,
    thickness_mm: float | None = None,
    edge_mm: float = 0.0,
    elevation_mm: float = 0.0,
) -> Region:
    """As thick as the shape's lesser width, unless another thickness is given."""
    top, bottom, left, right = shape.bounds
    thickness_m = thickness_mm * MM if thickness_mm else round(min(bottom - top, right - left), 7)
    region = prism(shape, inside, edge_mm)
    return region.replace(thickness_m=thickness_m, elevation_m=elevation_mm * MM)


def prism(shape: Shape, inside: Tissue, edge_mm: float = 0.0) -> Region:
    return Region(shape=shape, tissue=inside, edge_m=edge_mm * MM)


def layer(top_mm: float, bottom_mm: float, inside: Tissue, edge_mm: float = 0.0) -> Region:
    return prism(rectangle(0, (top_mm + bottom_mm) / 2, 400, bottom_mm - top_mm), inside, edge_mm)


def phantom(background: Tissue, *regions: Region) -> Phantom:
    return Phantom(background=background, regions=regions)


def push(*beams_mm: float, foci_mm: tuple[float, ...] = (20,), **more: Any) -> FocusedPush:
    beams, foci = (tuple(each * MM for each in values) for values in (beams_mm, foci_mm))
    return FocusedPush(beams_x_m=beams, foci_m=foci, **more)


def abdominal_push(x_mm: float, focus_mm: float, **more: Any) -> FocusedPush:
    lens = {"frequency_hz": 2.5e6, "height_m": 12 * MM, "lens_focus_m": 55 * MM}
    return push(x_mm, foci_mm=(focus_mm,), pulse_s=4e-4, **lens, **more)


def sector_push(scan: SectorScan, tilt_deg: float, focus_mm: float) -> FocusedPush:
    """Along one of the sector's lines."""
    tilt = float(np.radians(tilt_deg))
    return abdominal_push(scan.face_z_m * np.tan(tilt) / MM, focus_mm, angle_rad=tilt)


def needle(x_mm: float, tilt_deg: float, tip_mm: float, **more: Any) -> Needle:
    """Through `x_mm` at a depth of 20 mm."""
    return Needle(x_m=x_mm * MM, angle_rad=np.radians(tilt_deg), tip_z_m=tip_mm * MM, **more)


def vibrator(x_mm: float, diameter_mm: float, *frequencies_hz: float, **more: Any) -> Vibrator:
    size = {"x_m": x_mm * MM, "diameter_m": diameter_mm * MM}
    return Vibrator(frequencies_hz=frequencies_hz, **size, **more)


def experiment(
    tissues: Phantom,
    *sources: Excitation,
    rate_hz: float,
    frames: int,
    snr_db: float,
    cell_mm: float = 0.5,
    scan: ImageScan | SectorScan = LINEAR_SCAN,
    scanner: Scanner = LINEAR_PROBE,
    spoilt_frames: int = 2,
    states_position: bool = True,
) -> Scenario:
    """In three dimensions. A push has frames before it, a gap, and spoilt frames after."""
    first, times = sources[0], FrameTimes(frame_rate_hz=rate_hz, frames=frames)
    if isinstance(first, FocusedPush):
        fired_s = len(first.foci_m) * first.pulse_s + _DEAD_TIME_S
        start_s = np.ceil(fired_s * rate_hz - 1e-6) / rate_hz
        times = times.replace(start_s=start_s, frames_before=_FRAMES_BEFORE_PUSH)
        scanner = scanner.replace(spoilt_frames=spoilt_frames)
    return Scenario(
        phantom=tissues,
        source=first,
        later_sources=sources[1:],
        scan=scan,
        record=times,
        scanner=scanner,
        snr_db=snr_db,
        states_position=states_position,
        solver="3-d",
        cell_m=cell_mm * MM,
    )
