from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.special import hankel2

from swecore.data.findings import Problem
from swecore.data.grid import PolarGrid
from swecore.data.setup import Setup
from swecore.motion.survey import survey
from tests.motion.scenes import cylindrical_pulse, image_grid, motion_of, plane_pulse

GRID = image_grid()
Z, X = GRID.positions
T_S = np.arange(120) / 8000


def push(source_x_m=12e-3, speed=2.0, t_s=T_S, **options):
    return motion_of(cylindrical_pulse(X - source_x_m, t_s, speed), GRID, t_s, **options)


def vibration(grid, distance_m, *, snr_db=30, stated_hz=150.0, **setup):
    t_s = np.arange(230) / 10e3
    wave = hankel2(0, (470 - 60j) * distance_m.clip(0.7e-3))[..., None]
    values = 1e-5 * (wave * np.exp(2j * np.pi * 150 * t_s)).real
    noise_m = values.std() * 10 ** (-snr_db / 20)
    return motion_of(values, grid, t_s, noise_m=noise_m, vibration_frequency_hz=stated_hz, **setup)


@pytest.mark.parametrize("source_x_m", [1.3e-3, 12e-3, 12.07e-3, 20.52e-3])
def test_the_source_is_found(source_x_m):
    assert survey(push(source_x_m)).source_x_m == pytest.approx(source_x_m, abs=0.05e-3)


@pytest.mark.parametrize("edge", [0, -1])
def test_a_source_on_the_edge(edge):
    source_x_m = GRID.x_m[edge]
    values = cylindrical_pulse(np.hypot(X - source_x_m, 1e-3), T_S, 2.0)
    assert survey(motion_of(values, GRID, T_S)).source_x_m == pytest.approx(source_x_m, abs=1e-4)


def test_the_source_is_found_behind_a_shadow_and_blank_borders():
    quality = ((np.abs(X - 12e-3) > 0.7e-3) & (X > 3e-3)).astype(np.float32)
    assert survey(push(quality=quality)).source_x_m == pytest.approx(12e-3, abs=0.1e-3)


def test_several_pushes_are_told_from_one():
    sources = (4e-3, 14e-3, 24e-3)
    values = sum(cylindrical_pulse(X - x, T_S, 2) for x in sources)
    found = survey(motion_of(values, GRID, T_S)).sources
    assert [source.x_m for source in found] == pytest.approx(sources, abs=6e-4)
    assert len(survey(push()).sources) == 1


def test_opposing_waves_that_carry_no_net_energy_are_found():
    rightwards = plane_pulse(GRID, T_S, 3)
    found = survey(motion_of(rightwards + rightwards[:, ::-1], GRID, T_S))
    assert found.fault is None
    assert found.speed_m_s == pytest.approx(3, rel=0.4)


@pytest.mark.parametrize("speed", [0.5, 1.0, 4.0, 12.0])
def test_tissue_is_plausible(speed):
    found = survey(push(speed=speed))
    assert found.fault is None
    assert found.speed_m_s == pytest.approx(speed, rel=0.25)


@pytest.mark.parametrize("stretch", [1000, 20, 1 / 20, 1e-3])
def test_a_wrong_time_axis_is_implausible(stretch):
    found = survey(replace(push(), t_s=T_S * stretch))
    assert found.fault.problem is Problem.IMPLAUSIBLE_SPEED
    assert found.source_x_m == pytest.approx(12e-3, abs=0.1e-3)


def test_a_wave_under_the_noise_is_found():
    assert survey(push(noise_m=3e-6)).fault is None


def test_a_wave_that_travels_down_is_found():
    found = survey(motion_of(plane_pulse(GRID, T_S, 2.0, angle=np.pi / 2), GRID, T_S))
    assert found.speed_m_s == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["speckle", "walk", "jitter", "breathing", "shaking"])
def test_noise_and_bulk_motion_are_no_wave(kind, seed):
    white = 1e-6 * np.random.default_rng(seed + 9).standard_normal((*GRID.shape, len(T_S)))
    speckle = gaussian_filter(white, (1.2, 1, 0))
    values = {
        "speckle": speckle,
        "walk": speckle.cumsum(axis=-1),
        "jitter": speckle + white[:1],
        "breathing": speckle + (1e-3 + 0.1 * Z[..., None]) * T_S + 5 * X[..., None] * T_S**2,
        "shaking": speckle + (1e-5 + 1e-3 * X[..., None]) * np.sin(900 * T_S),
    }[kind]
    assert "No shear wave" in survey(motion_of(values, GRID, T_S, seed=seed)).fault.message


@pytest.mark.parametrize("rate_m_s", [0, 1e-3])
def test_noiseless_stillness_and_drift_are_no_wave(rate_m_s):
    values = rate_m_s * (1 + 50 * X[..., None]) * T_S
    assert survey(motion_of(values, GRID, T_S, noise_m=0)).fault.problem is Problem.NO_WAVE


def test_decorrelated_echoes_are_named():
    found = survey(push(quality=np.full(GRID.shape, 0.3)))
    assert found.fault.problem is Problem.DECORRELATED


def test_a_ray_scan_at_0_db():
    grid = PolarGrid(np.linspace(0, np.pi / 2, 40), np.linspace(1e-3, 14e-3, 43))
    found = survey(vibration(grid, np.hypot(*grid.positions), snr_db=0))
    assert (found.source_x_m, found.source_z_m, found.fault) == (0, 0, None)
    assert found.speed_m_s == pytest.approx(2, rel=0.2)


def test_a_needle_across_the_plane_is_found_in_both_axes():
    found = survey(vibration(GRID, np.hypot(Z - 7.3e-3, X - 16.1e-3), source="needle-across"))
    assert (found.source_z_m, found.source_x_m) == pytest.approx((7.3e-3, 16.1e-3), abs=0.1e-3)
    assert found.speed_m_s == pytest.approx(2, rel=0.35)


@pytest.mark.parametrize(
    ("stated_hz", "words"),
    [(75, "not in the data"), (170, "not in the data"), (940, "about 15"), (6000, "half the")],
)
def test_a_wrong_vibration_frequency_is_named(stated_hz, words):
    assert words in survey(vibration(GRID, np.abs(X - 12e-3), stated_hz=stated_hz)).fault.message


def test_a_source_stated_in_the_wrong_place_is_corrected():
    motion = push()
    near, far = (survey(replace(motion, setup=Setup(source_x_m=x))) for x in (12.1e-3, 0))
    assert (near.findings, near.source_x_m, far.fault) == ((), 12.1e-3, None)
    assert far.source_x_m == pytest.approx(12e-3, abs=5e-5)
    assert "starts at x = 12.0 mm" in far.findings[0].message
