"""The wave solvers against exact solutions. Errors are relative RMS over the whole record."""

import numpy as np
import pytest
from scipy.special import hankel1, hankel2, j0, kve

from swecore.simulation.acquiring import truth_of
from swecore.simulation.building import circle, rectangle, tissue
from swecore.simulation.phantom import Phantom, Region
from swecore.simulation.scenario import (
    FrameTimes,
    ImageScan,
    RayScan,
    Scenario,
)
from swecore.simulation.sources import Needle, NeedleAcross, Push
from swecore.simulation.waves import pack, solve, unpack
from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress

DENSITY, RADIUS = 1000.0, 0.75e-3
STRIP = ImageScan(depth_m=5e-3)
RECORD = FrameTimes(frame_rate_hz=2000, frames=130)


def error(found, exact):
    exact = np.broadcast_to(exact, found.shape)
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def modulus(medium, s):
    return medium.youngs_modulus_pa / 3 + s * medium.viscosity_pa_s


def steady_wave(radius, frequency_hz, inner, outer, boundary_m=6e-3):
    """The movie about a needle of unit amplitude, in a sleeve of one tissue within another."""
    omega = 2 * np.pi * frequency_hz
    mu_in, mu_out = modulus(inner, 1j * omega), modulus(outer, 1j * omega)
    k_in, k_out = omega * np.sqrt(DENSITY / mu_in), omega * np.sqrt(DENSITY / mu_out)
    a, b = k_in * boundary_m, k_out * boundary_m
    conditions = [
        [hankel2(0, k_in * RADIUS), hankel1(0, k_in * RADIUS), 0],
        [hankel2(0, a), hankel1(0, a), -hankel2(0, b)],
        [mu_in * a * hankel2(1, a), mu_in * a * hankel1(1, a), -mu_out * b * hankel2(1, b)],
    ]
    outgoing, reflected, passed = np.linalg.solve(conditions, [1, 0, 0])
    r = np.maximum(radius, RADIUS)
    within = outgoing * hankel2(0, k_in * r) + reflected * hankel1(0, k_in * r)
    phasor = np.where(r < boundary_m, within, passed * hankel2(0, k_out * r))
    return (phasor[..., None] * np.exp(1j * omega * RECORD.t_s)).real


@pytest.mark.parametrize("medium", [tissue(2), tissue(6, 2), tissue(54)])
def test_a_needle_pulse_is_the_exact_cylindrical_wave(medium):
    # The Laplace transform of the pulse spreads as K₀; the damping of 20/s stops wrap-around.
    t = np.arange(8192) / 16_000
    s = 20 + 2j * np.pi * np.fft.rfftfreq(len(t), t[1])
    q = s * np.sqrt(DENSITY / modulus(medium, s))
    r = np.maximum(abs(STRIP.grid.x_m), RADIUS)[:, None]
    spreading = kve(0, q * r) / kve(0, q * RADIUS) * np.exp(-q * (r - RADIUS))
    pulse = 100e-6 * np.sin(np.pi * np.clip(t / 0.03, 0, 1)) * np.exp(-20 * t)
    exact = (np.fft.irfft(spreading * np.fft.rfft(pulse)) * np.exp(20 * t))[:, :1040:8]

    phantom = Phantom(background=medium)
    wave = solve(Scenario(phantom=phantom, source=Needle(), scan=STRIP, record=RECORD))
    assert error(wave, exact) < 0.01


def test_a_push_is_the_exact_wave_in_three_dimensions():
    # Each plane wave of the force's divergence-free part rings as a damped oscillator.
    medium, push = tissue(12, 0.3), Push(z_m=8e-3, length_m=6e-3, radius_m=0.8e-3, pulse_s=1e-5)
    scan = ImageScan(lines=32, pitch_m=0.6e-3, depth_m=16e-3, depth_step_m=1e-3)
    record = FrameTimes(frame_rate_hz=4000, frames=20, start_s=3e-4)
    k_z, k_r = np.arange(10, 5000, 20.0)[:, None], np.arange(10, 5000, 20.0)
    z = np.linspace(-1, 1, 401) * push.length_m
    along = np.cos(k_z * z) @ 0.5 ** ((2 * z / push.length_m) ** 6)
    force = along[:, None] * np.exp(-((k_r * push.radius_m) ** 2) / 2) * k_r**3 / (k_z**2 + k_r**2)
    k2, t = (k_z**2 + k_r**2)[..., None], record.t_s - push.pulse_s / 2
    decay = medium.viscosity_pa_s * k2 / (2 * DENSITY)
    omega = np.sqrt(modulus(medium, 0) * k2 / DENSITY - decay**2 + 0j)
    modes = force[..., None] * (np.exp(-decay * t) * np.sin(omega * t) / omega).real
    depths, lines = np.cos(k_z * (scan.grid.z_m - push.z_m)), j0(np.outer(k_r, scan.grid.x_m))
    exact = np.einsum("az,bx,abt->zxt", depths, lines, modes, optimize=True)

    wave = solve(
        Scenario(phantom=Phantom(background=medium), source=push, scan=scan, record=record)
    )
    assert error(wave, exact * push.amplitude_m / abs(exact).max()) < 0.03


def test_each_side_of_a_vibrating_needle_has_its_own_tissue_and_reflection():
    soft, stiff = tissue(6, 0.5), tissue(24, 1)
    sleeve = Region(shape=rectangle(3.075, 0, 6.15, 100), tissue=stiff)
    needle = Needle(frequency_hz=120, amplitude_m=1e-3)
    phantom = Phantom(background=soft, regions=(sleeve,))
    wave = solve(Scenario(phantom=phantom, source=needle, scan=STRIP, record=RECORD)) / 1e-3
    right = STRIP.grid.x_m[64:]
    assert error(wave[:, 64:], steady_wave(right, 120, stiff, soft, 6.15e-3)) < 0.015
    assert error(wave[:, 63::-1], steady_wave(right, 120, soft, soft)) < 0.01


def test_a_needle_out_of_plane_is_seen_at_its_true_distance():
    medium = tissue(9, 1)
    needle = Needle(frequency_hz=150, amplitude_m=1e-3, x_m=2e-3, out_of_plane_m=3e-3)
    scenario = Scenario(
        phantom=Phantom(background=medium), source=needle, scan=STRIP, record=RECORD
    )
    exact = steady_wave(np.hypot(STRIP.grid.x_m - 2e-3, 3e-3), 150, medium, medium)
    assert error(solve(scenario) / 1e-3, exact) < 0.01

    # The image cuts a 10 mm ball 3 mm from its centre, in a chord of 8 mm.
    ball = Region(shape=circle(2, 0, 10), tissue=tissue(30))
    truth = truth_of(scenario.replace(phantom=Phantom(background=medium, regions=(ball,))))
    assert (truth["elasticity_pa"][0] > 5000).sum() * 0.3 == pytest.approx(8, abs=0.3)


@pytest.mark.parametrize(
    ("inner", "outer", "frequency_hz", "scan"),
    [
        (tissue(6.18, 1.72), tissue(6.18, 1.72), 100, RayScan()),
        (tissue(14, 0), tissue(6, 0), 150, RayScan()),
        (tissue(12, 1), tissue(30, 2), 500, ImageScan(lines=60, top_m=-9e-3, depth_m=18e-3)),
    ],
)
def test_the_wave_across_the_plane_follows_hankel_functions(inner, outer, frequency_hz, scan):
    # The boundary lies midway between two of the solver's rings.
    sleeve = Region(shape=circle(0, 0, 12.15), tissue=inner)
    phantom = Phantom(background=outer, regions=(sleeve,))
    needle = NeedleAcross(frequency_hz=frequency_hz, amplitude=1)
    wave = solve(Scenario(phantom=phantom, source=needle, scan=scan, record=RECORD))
    exact = steady_wave(np.hypot(*scan.grid.positions), frequency_hz, inner, outer, 6.075e-3)
    assert error(wave, exact) < 0.01


def test_the_pointwise_formula_inverts_to_its_moduli():
    needle = NeedleAcross(amplitude=2, pointwise=True)
    phantom, record = (
        Phantom(background=tissue(7.68, 2.27)),
        FrameTimes(frame_rate_hz=400, frames=2),
    )
    wave = solve(Scenario(phantom=phantom, source=needle, scan=RayScan(), record=record))
    d, omega = RayScan().grid.radius_m[3] - RADIUS, 200 * np.pi
    exponent = np.log((wave[0, 3, 0] - 1j * wave[0, 3, 1]) * np.sqrt(d) / 2) / -d
    alpha, k = exponent.real, exponent.imag
    scale = DENSITY * omega / (k**2 + alpha**2) ** 2
    assert scale * omega * (k**2 - alpha**2) == pytest.approx(2560, rel=1e-4)
    assert scale * 2 * k * alpha == pytest.approx(2.27, rel=1e-4)


def test_a_graded_edge_has_its_stated_width():
    layer = Region(shape=rectangle(0, 20, 100, 20), tissue=tissue(33), edge_m=4e-3)
    depths = np.array([8e-3, 10e-3, 12e-3])
    found = Phantom(background=tissue(3), regions=(layer,)).at(depths, np.zeros(3))
    assert found.elasticity_pa == pytest.approx([2000, 6000, 10_000], abs=100)


def test_packing_keeps_a_wave_to_a_thousandth_of_its_peak():
    wave = np.random.default_rng(0).standard_normal((9, 7, 20)).astype(np.float32)
    assert unpack(pack(wave)) == pytest.approx(wave, abs=1e-3 * float(wave.max()))


def test_the_solver_can_be_cancelled_and_refuses_an_endless_run():
    scenario = Scenario(
        phantom=Phantom(background=tissue(9)), source=Push(), scan=STRIP, record=RECORD
    )
    reports = []
    with pytest.raises(Cancelled):
        solve(scenario, Progress(lambda done, _: reports.append(done), lambda: len(reports) > 3))
    assert max(reports) < 0.1
    with pytest.raises(InputError, match="End the record sooner"):
        solve(scenario.replace(record=FrameTimes(frame_rate_hz=100, frames=1000)))
