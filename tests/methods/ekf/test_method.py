from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import hankel2

from swecore.data.acquisition import Signal
from swecore.data.findings import Problem
from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.data.motion import Motion
from swecore.data.setup import Setup
from swecore.data.source import Source
from swecore.maps import Quantity, SpeedKind
from swecore.methods.contrast import NormalTissue, with_contrast
from swecore.methods.ekf.method import METHOD, KalmanParameters
from swecore.motion.survey import Survey
from swecore.support.progress import SILENT

RAYS = PolarGrid(np.radians(np.arange(0, 91, 6.0)), 1.05e-3 + 0.3e-3 * np.arange(43))
NEEDLE_M, AMPLITUDE, PHASE = 0.75e-3, 8.6e-3, 0.7
STATED = {"source_amplitude": AMPLITUDE, "source_phase_rad": PHASE}


def liver(radius_m):
    """(μ₁, μ₂) of the paper's 60th ray: fibrosis, cirrhosis, then normal tissue."""
    tissue = np.digitize(radius_m, [6e-3, 10e-3])
    return np.array([2560, 4680, 2060])[tissue], np.array([2.27, 5.19, 1.72])[tissue]


def complex_wavenumber(moduli, frequency_hz):
    omega = 2 * np.pi * frequency_hz
    return omega * np.sqrt(1000 / (moduli[0] + 1j * omega * moduli[1]))


def pointwise(radius_m, frequency_hz=100):
    d = np.maximum(radius_m - NEEDLE_M, 1e-5)
    delay = complex_wavenumber(liver(radius_m), frequency_hz) * d + PHASE
    return AMPLITUDE * np.exp(-1j * delay) / np.sqrt(d)


def vibration(phasor, grid=RAYS, frequency_hz=100, snr_db=80, start_s=0.0, **setup):
    t_s = start_s + np.arange(437) / 10e3
    wave = np.broadcast_to(phasor, grid.shape)[..., None] * np.exp(2j * np.pi * frequency_hz * t_s)
    noise = np.random.default_rng(0).normal(0, wave.real.std() * 10 ** (-snr_db / 20), wave.shape)
    stated = {"source": "needle-across", "source_radius_m": NEEDLE_M} | setup
    return Motion(
        (wave.real + noise).astype(np.float32),
        Signal.VELOCITY,
        np.ones(grid.shape),
        grid,
        t_s,
        Setup(vibration_frequency_hz=frequency_hz, **stated),
    )


def estimate(motion, source=(0.0, 0.0)):
    survey = Survey((Source(motion.setup.source, *source),))
    return METHOD.estimate(motion, survey, KalmanParameters(), SILENT).trusted(0.5)


def assert_is_liver(maps, radius_m=RAYS.radius_m, where=..., rtol=0.005):
    true = liver(np.broadcast_to(radius_m, maps.grid.shape))
    for quantity, values in zip((Quantity.ELASTICITY, Quantity.VISCOSITY), true, strict=True):
        assert_allclose(maps[quantity][where], values[where], rtol=rtol)
    assert not maps.findings


@pytest.mark.parametrize("stated", [STATED, {}], ids=["stated", "estimated"])
@pytest.mark.parametrize("frequency_hz", [100, 300, 500])
def test_the_papers_liver_is_recovered_even_where_the_phase_jumps_by_over_pi(frequency_hz, stated):
    phasor = pointwise(RAYS.radius_m, frequency_hz)
    maps = estimate(vibration(phasor, RAYS, frequency_hz, snr_db=120, start_s=0.0123, **stated))
    assert_is_liver(maps)
    k = complex_wavenumber(liver(RAYS.radius_m), frequency_hz).real
    assert_allclose(maps[Quantity.SPEED][0], 2 * np.pi * frequency_hz / k, rtol=0.002)
    assert maps.speed_kind is SpeedKind.PHASE


def test_displacement_with_drift_and_either_sign_gives_the_same():
    motion = vibration(-pointwise(RAYS.radius_m) / (200j * np.pi), **STATED)
    drifting = motion.values + (1e-4 + 2e-3 * motion.t_s).astype(np.float32)
    assert_is_liver(estimate(replace(motion, values=drifting, signal=Signal.DISPLACEMENT)))


@pytest.mark.parametrize("source", ["needle", "needle-across"])
def test_an_image_is_read_outwards_from_its_needle(source):
    grid = CartesianGrid(np.arange(40) * 0.4e-3, np.arange(70) * 0.3e-3)
    z, x = grid.positions[0] - 5.1e-3, grid.positions[1] - 8.05e-3
    radius_m = np.abs(x) if source == "needle" else np.hypot(z, x)
    maps = estimate(vibration(pointwise(radius_m), grid, source=source), (8.05e-3, 5.1e-3))
    assert_is_liver(maps, radius_m, radius_m > NEEDLE_M + 0.1e-3)
    assert not maps.valid[radius_m < NEEDLE_M].any()


@pytest.mark.parametrize("wrong", [{"source_phase_rad": PHASE + 1}, {"source_amplitude": 8.6}])
def test_a_stated_source_that_the_wave_contradicts_is_estimated_instead(wrong):
    maps = estimate(vibration(pointwise(RAYS.radius_m), **STATED | wrong))
    (finding,) = maps.findings
    assert "A = 0.0086 m^1.5/s and φ = 0.70 rad" in finding.message
    assert_is_liver(replace(maps, findings=()))


def test_blank_points_are_holes_that_spoil_nothing_else():
    motion, blank = vibration(pointwise(RAYS.radius_m)), np.zeros(RAYS.shape, bool)
    blank[3] = blank[5, :4] = blank[7, 20:26] = blank[9, -5:] = True
    motion.values[blank] = 0
    maps = estimate(motion)
    assert (maps.valid == ~blank).all()
    assert_is_liver(maps, where=~blank)


def test_confidence_states_the_standard_error():
    maps = estimate(vibration(pointwise(RAYS.radius_m), snr_db=3, **STATED))
    error = np.abs(maps[Quantity.ELASTICITY] / liver(RAYS.radius_m)[0] - 1)[maps.valid]
    confidence = maps[Quantity.CONFIDENCE][maps.valid]
    standard_error = 0.2 * np.sqrt(1 / confidence - 1)
    assert np.median(error / standard_error) == pytest.approx(0.67, abs=0.15)
    assert not maps.findings


@pytest.mark.parametrize("snr_db", [10, 40])
@pytest.mark.parametrize("frequency_hz", [100, 300])
def test_a_physical_wave_gets_a_map_and_a_warning(frequency_hz, snr_db):
    phasor = hankel2(0, complex_wavenumber((2060, 1.72), frequency_hz) * RAYS.radius_m)
    maps = estimate(vibration(phasor, RAYS, frequency_hz, snr_db))
    assert [each.problem for each in maps.findings] == [Problem.MODEL_MISMATCH]
    assert maps.valid.mean() > 0.5


def test_noise_alone_gives_no_map():
    maps = estimate(vibration(pointwise(RAYS.radius_m), snr_db=-50))
    assert not maps.valid.any()
    assert [each.problem for each in maps.findings] == [Problem.NO_WAVE]


def test_a_pulse_or_part_of_a_cycle_is_refused():
    motion = vibration(pointwise(RAYS.radius_m), frequency_hz=10)
    assert "shorter than one cycle" in METHOD.objection(motion)
    assert "continuous vibration" in METHOD.objection(replace(motion, setup=Setup()))


def test_contrast_is_measured_from_normal_tissue():
    maps = estimate(vibration(pointwise(RAYS.radius_m)))
    maps = with_contrast(maps, NormalTissue(normal_viscosity_pa_s=2.27))
    assert_allclose(maps[Quantity.ELASTICITY_CONTRAST][0, [5, 20, 40]], [500, 2620, 0], atol=5)
    assert_allclose(maps[Quantity.VISCOSITY_CONTRAST][0, [5, 20, 40]], [0, 2.92, -0.55], atol=0.01)
