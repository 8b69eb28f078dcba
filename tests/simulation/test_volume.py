"""The three-dimensional solver, against exact waves and the axisymmetric solver."""

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.interpolate import RegularGridInterpolator
from scipy.special import j0

from swecore.simulation.acquiring import motion_on_grid, true_sources
from swecore.simulation.building import circle, phantom, prism, push, solid, tissue, vibrator
from swecore.simulation.scenario import FrameTimes, ImageScan, Scenario, SectorScan
from swecore.simulation.sources import Needle, Push
from swecore.simulation.waves import solve
from swecore.support.errors import InputError

DENSITY = 1000.0
MEDIUM = tissue(12, 0.4)
PUSHED = Scenario(
    phantom=phantom(MEDIUM),
    source=Push(z_m=8e-3, length_m=7e-3, radius_m=1.1e-3, pulse_s=1e-5),
    scan=ImageScan(lines=32, pitch_m=0.6e-3, top_m=1e-3, depth_m=14e-3, depth_step_m=1e-3),
    record=FrameTimes(frame_rate_hz=4000, frames=20, start_s=3e-4),
    solver="3-d",
    cell_m=0.7e-3,
)


def error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("medium", [MEDIUM, tissue(6, 2)])
def test_a_push_under_the_probe_is_the_exact_incompressible_wave(medium):
    # Each plane wave of the force's divergence-free part rings as a damped oscillator, and the
    # probe's face acts as an opposite push mirrored in it.
    source, grid = PUSHED.source, PUSHED.scan.grid
    k_z, k_r = np.arange(10, 4000, 20.0)[:, None], np.arange(10, 4000, 20.0)
    z = np.linspace(-1, 1, 401) * source.length_m
    along = np.cos(k_z * z) @ 0.5 ** ((2 * z / source.length_m) ** 6)
    force = along[:, None] * np.exp(-((k_r * source.radius_m) ** 2) / 2) / (k_z**2 + k_r**2)
    k2, t = (k_z**2 + k_r**2)[..., None], PUSHED.record.t_s - source.pulse_s / 2
    decay = medium.viscosity_pa_s * k2 / (2 * DENSITY)
    omega = np.sqrt(medium.youngs_modulus_pa / 3 * k2 / DENSITY - decay**2 + 0j)
    modes = force[..., None] * (np.exp(-decay * t) * np.sin(omega * t) / omega).real
    depths = np.cos(k_z * (grid.z_m - source.z_m)) - np.cos(k_z * (grid.z_m + source.z_m))
    lines = k_r[:, None] ** 3 * j0(np.outer(k_r, grid.x_m))
    exact = np.einsum("az,bx,abt->zxt", depths, lines, modes, optimize=True)

    wave = solve(PUSHED.replace(phantom=phantom(medium)))[..., 0]
    assert error(wave, exact * source.amplitude_m / abs(exact).max()) < 0.015


def test_a_ball_on_the_pushs_axis_agrees_with_the_axisymmetric_solver_and_a_cylinder_does_not():
    shape, stiff = circle(0, 22, 9), tissue(36, 0.6)
    scenario = PUSHED.replace(
        phantom=phantom(MEDIUM, prism(shape, stiff)),
        source=PUSHED.source.replace(z_m=22e-3),
        scan=PUSHED.scan.replace(top_m=15e-3),
    )
    revolved = solve(scenario.replace(solver="2-d"))
    ball = solve(scenario.replace(phantom=phantom(MEDIUM, solid(shape, stiff))))[..., 0]
    assert error(ball, revolved) < 0.04
    assert error(solve(scenario)[..., 0], revolved) > 0.1


def test_mirroring_across_the_plane_changes_nothing():
    ball = solid(circle(4, 8, 5), tissue(30, 0.4))
    half, whole = (
        solve(PUSHED.replace(phantom=phantom(MEDIUM, ball.replace(elevation_m=y)), cell_m=1e-3))
        for y in (0, 1e-9)
    )
    assert error(half, whole) < 0.02


def test_a_tilted_needles_wave_is_an_upright_ones_turned():
    tilt, times = 0.4, FrameTimes(frame_rate_hz=2000, frames=12)
    upright = Needle(radius_m=1.5e-3, pulse_s=4e-3)
    scan = ImageScan(lines=32, pitch_m=0.6e-3, top_m=17e-3, depth_m=10e-3, depth_step_m=1e-3)
    scenario = PUSHED.replace(source=upright.replace(angle_rad=tilt), scan=scan, record=times)
    wide = scan.replace(lines=64, pitch_m=0.4e-3)
    revolved = solve(scenario.replace(source=upright, scan=wide, solver="2-d"))[5]
    ((axis,), grid) = true_sources(scenario), scan.grid
    along_needle = RegularGridInterpolator((wide.grid.x_m,), revolved)(
        axis.offset_m(grid)[..., None]
    )
    wave = solve(scenario)
    assert error(wave[..., 0], np.cos(tilt) * along_needle) < 0.12
    assert error(wave[..., 1], np.sin(tilt) * along_needle) < 0.2


def test_a_wide_vibrator_sends_the_plane_wave_of_each_frequency():
    medium, frequencies = tissue(12, 0.6), np.array([200, 300])
    scenario = PUSHED.replace(
        phantom=phantom(medium),
        source=vibrator(-8, 200, *frequencies),
        scan=ImageScan(lines=12, pitch_m=1e-3, top_m=30e-3, depth_m=5e-3, depth_step_m=1e-3),
        record=FrameTimes(frame_rate_hz=2000, frames=20),
        cell_m=1.1e-3,
    )
    phasors = np.fft.rfft(solve(scenario)[0, :, :, 0])[:, frequencies // 100]
    omega = 2 * np.pi * frequencies
    exact = omega * np.sqrt(DENSITY / (4000 + 0.6j * omega))
    found = 1j * np.log(phasors[1:] / phasors[:-1]).mean(axis=0) / 1e-3
    assert found == pytest.approx(exact, rel=0.03)


def test_a_focused_push_is_narrowest_at_its_focus_and_a_comb_has_each_beam():
    scenario = PUSHED.replace(
        source=push(-5, 5, foci_mm=(15,), f_number=1.5, pulse_s=5e-5),
        scan=ImageScan(lines=64, top_m=3e-3, depth_m=22e-3, depth_step_m=1e-3),
        record=FrameTimes(frame_rate_hz=10_000, frames=2, start_s=1e-4),
    )
    first, grid = solve(scenario)[:, :, 0, 0], scenario.scan.grid
    assert first[:, :32].sum() / first[:, 32:].sum() == pytest.approx(1, abs=0.01)
    row, column = np.unravel_index(first.argmax(), first.shape)
    assert (grid.z_m[row], abs(grid.x_m[column])) == pytest.approx((14e-3, 5e-3), abs=1.1e-3)
    widths = (first > first.max(axis=1, keepdims=True) / 2).sum(axis=1)
    assert min(widths[2], widths[-1]) > 1.5 * widths[row]


def test_a_sector_sees_the_motion_along_its_rays():
    sector = SectorScan(lines=16, span_rad=0.5, radius_m=0.02, top_m=4e-3, depth_m=8e-3)
    source, face_m = PUSHED.source.replace(x_m=2e-3), sector.face_z_m
    fan = PUSHED.replace(scan=sector, source=source.replace(z_m=source.z_m + face_m))
    flat, grid = solve(PUSHED.replace(source=source)), PUSHED.scan.grid
    z, x = sector.grid.positions
    at_fan = RegularGridInterpolator((grid.z_m + face_m, grid.x_m), flat, "pchip")((z, x))
    along = (at_fan[..., 0] * z[..., None] + at_fan[..., 1] * x[..., None]) / np.hypot(z, x)[
        ..., None
    ]
    found = motion_on_grid(fan, solve(fan))
    assert error(found / found.max(), along / along.max()) < 0.03


def test_what_the_solvers_cannot_do_is_refused():
    with pytest.raises(ValidationError, match="3-d"):
        PUSHED.replace(source=push(0), solver="2-d")
    with pytest.raises(ValidationError, match="same kind"):
        PUSHED.replace(later_sources=(Needle(),))
    with pytest.raises(ValidationError, match="radius"):
        PUSHED.replace(source=Needle(radius_m=3e-4))
    with pytest.raises(InputError, match="holds no tissue"):
        solve(PUSHED.replace(source=vibrator(-12, 5, 200, z_m=-0.1)))
    with pytest.raises(InputError, match="steps"):
        solve(PUSHED.replace(source=vibrator(-12, 5, 200, 200 + 1e-9)))
    with pytest.raises(InputError, match="cells"):
        solve(PUSHED.replace(cell_m=1e-4, scan=ImageScan()))
    with pytest.raises(InputError, match="steps"):
        solve(PUSHED.replace(record=FrameTimes(frame_rate_hz=100, frames=1000)))
