from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from swecore.analysis.radon import radon_speed
from swecore.data.acquisition import Signal
from swecore.data.findings import Finding, Problem
from swecore.data.setup import Setup
from swecore.motion.survey import Survey
from swecore.support.units import MM, UM
from tests.exact_push import GRID, box, push

BASES = pytest.mark.parametrize("basis", ["displacement", "velocity"])


def plane_wave(speed_m_s, tilt=0.0):
    """A pulse whose front leans by `tilt` radians, starting at x = 0 and the push's depth."""
    motion, survey = push(3000)
    z, x = GRID.positions
    delay_s = (x * np.cos(tilt) + (z - 20 * MM) * np.sin(tilt)) / speed_m_s
    lag = (motion.t_s - 10e-3 - delay_s[..., None]) / 0.5e-3
    return replace(motion, values=(UM * np.exp(-(lag**2) / 2)).astype(np.float32)), survey


@BASES
@pytest.mark.parametrize("edges_mm", [(4, 12), (-11, -4), (-9, 9)])
@pytest.mark.parametrize("elasticity_pa", [700, 3000, 16000])
def test_elastic_tissue_reads_its_speed_on_either_side_or_both(elasticity_pa, edges_mm, basis):
    found = radon_speed(*push(elasticity_pa, noise_m=0.05 * UM), box(*edges_mm), basis)
    assert found.speed_m_s == pytest.approx(np.sqrt(elasticity_pa / 1000), rel=0.015)
    assert found.label.endswith(basis)
    assert not found.reason


@BASES
@pytest.mark.parametrize("speed_m_s", [1.37, 4.1, 7.3, 7.4])
def test_delays_far_finer_than_a_frame_are_resolved(speed_m_s, basis):
    found = radon_speed(*plane_wave(speed_m_s), box(3, 11), basis)
    assert found.speed_m_s == pytest.approx(speed_m_s, rel=0.003)


@BASES
def test_sign_drift_and_stored_signal_make_no_difference(basis):
    motion, survey = push(3000, 1.0)
    expected = radon_speed(motion, survey, box(4, 12), basis).speed_m_s
    variants = (
        replace(motion, values=-motion.values),
        replace(motion, values=motion.velocity(), signal=Signal.VELOCITY),
        push(3000, 1.0, drift_m_s=5 * MM)[0],
    )
    speeds = [radon_speed(each, survey, box(4, 12), basis).speed_m_s for each in variants]
    assert speeds == pytest.approx([expected] * 3, rel=0.015)


def test_a_pulse_that_leaves_the_tissue_displaced_keeps_its_sign():
    motion, survey = plane_wave(2.0)
    lasting = motion.values.cumsum(axis=-1) * np.float32(0.15)
    found = radon_speed(
        replace(motion, values=3 * motion.values + lasting), survey, box(3, 11), "displacement"
    )
    assert found.speed_m_s == pytest.approx(2.0, rel=0.01)


def test_viscosity_makes_velocity_outrun_displacement():
    slow, fast = (
        radon_speed(*push(3000, 2.0), box(4, 12), b) for b in ("displacement", "velocity")
    )
    assert fast.speed_m_s > 1.15 * slow.speed_m_s


def test_a_wave_from_outside_the_picture_may_travel_either_way():
    for speed_m_s in (2.0, -2.0):
        found = radon_speed(plane_wave(speed_m_s)[0], Survey(), box(-4, 4))
        assert found.speed_m_s == pytest.approx(2.0, rel=0.003)


def test_badly_tracked_cells_are_left_out():
    motion, survey = push(3000)
    motion.values[28:36, 60:66] = np.random.default_rng(0).normal(0, 50 * UM, (8, 6, 160))
    motion.quality[28:36, 60:66] = 0.3
    assert radon_speed(motion, survey, box(4, 12)).speed_m_s == pytest.approx(3**0.5, rel=0.01)


def test_readings_that_pass_in_speckle_noise_are_within_the_stated_error():
    motion, survey = push(3000, 1.5)
    noise = gaussian_filter(
        np.random.default_rng(0).normal(size=(8, *motion.values.shape)), (0, 1, 1.2, 0)
    )
    noisy = (
        motion.values + level * UM * each / each.std() for level in (0.3, 0.6) for each in noise
    )
    speeds = [radon_speed(replace(motion, values=v), survey, box(4, 12)).speed_m_s for v in noisy]
    errors = np.array(speeds) / radon_speed(motion, survey, box(4, 12)).speed_m_s - 1
    assert np.isfinite(errors[:8]).sum() >= 6
    assert np.sqrt(np.nanmean(errors**2)) < 0.04


@BASES
def test_noise_alone_never_gives_a_speed(basis):
    for seed in range(10):
        found = radon_speed(*push(3000, noise_m=1e4 * UM, seed=seed), box(4, 7), basis)
        assert np.isnan(found.speed_m_s)
        assert found.reason


@BASES
@pytest.mark.parametrize("moduli", [(3000, 2.0), (8000, 5.0)])
def test_a_cut_record_gives_the_same_speed_or_none(moduli, basis):
    whole = radon_speed(*push(*moduli), box(4, 12), basis).speed_m_s
    for ends in [(0, 24), (0, 32), (0, 40), (0, 100), (8, 160), (16, 160), (24, 160), (36, 160)]:
        found = radon_speed(*push(*moduli, frames=slice(*ends)), box(4, 12), basis)
        assert found.reason or found.speed_m_s == pytest.approx(whole, rel=0.05)


def test_each_refusal_gives_its_reason():
    motion, survey = push(3000)
    vibration = replace(motion, setup=Setup(vibration_frequency_hz=100))
    fault = replace(survey, fault=Finding(Problem.NO_WAVE, "Nothing moved."))
    cases = {
        "Widen or move": (motion, survey, box(-2, 3)),
        "well-tracked": (motion, survey, box(40, 50)),
        "within the recording": (*push(3000, frames=slice(45)), box(4, 12)),
        "slant": (*plane_wave(2.0, tilt=0.45), box(4, 12, 18, 22)),
        "continuous vibration": (vibration, survey, box(4, 12)),
        "Nothing moved.": (motion, fault, box(4, 12)),
    }
    for words, arguments in cases.items():
        found = radon_speed(*arguments)
        assert np.isnan(found.speed_m_s)
        assert words in found.reason
