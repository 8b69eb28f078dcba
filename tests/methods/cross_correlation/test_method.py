from dataclasses import replace

import numpy as np
import pytest

from swecore.data.acquisition import Signal
from swecore.data.grid import CartesianGrid
from swecore.maps import Quantity, SpeedKind
from swecore.methods.cross_correlation.method import METHOD, CorrelationParameters
from swecore.motion.survey import Survey, survey
from swecore.support.progress import SILENT
from tests.motion.scenes import cylindrical_pulse, image_grid, motion_of, plane_pulse

GRID = image_grid()
Z, X = GRID.positions
T_S = np.arange(200) / 8000


def maps_of(motion, found=None):
    return METHOD.estimate(motion, found or survey(motion), CorrelationParameters(), SILENT)


def shown(motion):
    return maps_of(motion).trusted(0.5)[Quantity.SPEED]


def assert_reads(speed, true, share, tolerance=0.01):
    assert np.isfinite(speed).mean() > share
    assert np.nanmedian(np.abs(speed / true - 1)) < tolerance
    assert np.nanmax(np.abs(speed / true - 1)) < 0.25


@pytest.mark.parametrize(("speed", "angle"), [(2, 0), (2, 0.6), (2, np.pi / 2), (7, 0.2)])
def test_a_plane_wave_at_any_angle(speed, angle):
    motion = motion_of(plane_pulse(GRID, T_S, speed, angle=angle), GRID, T_S)
    assert_reads(shown(motion), speed, 0.9)
    assert maps_of(motion).speed_kind is SpeedKind.GROUP


def test_drift_sign_scale_and_signal_change_nothing():
    motion = motion_of(plane_pulse(GRID, T_S, 2), GRID, T_S)
    drifting = replace(motion, values=(1e-3 * T_S - motion.values).astype(np.float32) * 1e6)
    np.testing.assert_allclose(shown(drifting), shown(motion), rtol=1e-3)
    assert_reads(shown(replace(motion, values=motion.velocity(), signal=Signal.VELOCITY)), 2, 0.9)


def test_a_push_leaves_a_hole_at_the_source():
    speed = shown(motion_of(cylindrical_pulse(X - 12e-3, T_S, 3), GRID, T_S))
    assert_reads(speed, 3, 0.7, 0.015)
    assert np.isnan(speed[np.abs(X - 12e-3) < 1e-3]).all()


def test_waves_that_cross_are_separated():
    values = sum(cylindrical_pulse(X - x, T_S, 2) for x in (4e-3, 14e-3, 24e-3))
    assert_reads(shown(motion_of(values, GRID, T_S)), 2, 0.4, 0.03)


def test_two_layers_with_their_reflection():
    def pulse(arrival_s):
        return 1e-5 * np.exp(-0.5 * ((T_S - 9e-3 - arrival_s[..., None]) / 5e-4) ** 2)

    d = X - 14e-3
    before = pulse(d / 2) - pulse(-d / 2) / 3
    speed = shown(motion_of(np.where(d[..., None] < 0, before, pulse(d / 4) * 2 / 3), GRID, T_S))
    assert_reads(speed[:, :38], 2, 0.9, 0.02)
    assert_reads(speed[:, 56:], 4, 0.9, 0.02)


def test_there_are_holes_where_no_wave_went():
    values = plane_pulse(GRID, T_S, 0.8) * np.exp(-((Z[..., None] / 8e-3) ** 4))
    speed = shown(motion_of(values, GRID, T_S))
    assert_reads(speed, 0.8, 0.25)
    assert np.isnan(speed[(X > 21e-3) | (Z > 14e-3)]).all()


def test_untracked_pixels_are_holes_and_harm_no_others():
    quality = ((np.hypot(Z - 9e-3, X - 15e-3) > 2.5e-3) & (X > 3e-3)).astype(np.float32)
    values = plane_pulse(GRID, T_S, 2)
    values[quality == 0] = np.random.default_rng(0).normal(0, 1e-4, values[quality == 0].shape)
    speed = shown(motion_of(values, GRID, T_S, quality=quality))
    assert_reads(speed, 2, 0.7)
    assert np.isnan(speed[quality == 0]).all()


def test_confidence_predicts_error():
    values = plane_pulse(GRID, T_S, 3) * np.exp(-Z[..., None] / 4e-3)
    maps = maps_of(motion_of(values, GRID, T_S, noise_m=3e-7))
    error = np.abs(maps[Quantity.SPEED] / 3 - 1)
    grade = np.digitize(maps[Quantity.CONFIDENCE], [0.1, 0.5, 0.9])
    medians = [np.median(error[grade == each]) for each in range(4)]
    assert medians == sorted(medians, reverse=True)
    assert np.quantile(error[grade >= 2], 0.95) < 0.15


def test_finely_sampled_depth_is_averaged():
    grid = CartesianGrid(np.arange(200) * 4e-5, GRID.x_m[:40])
    speed = shown(motion_of(plane_pulse(grid, T_S, 2, angle=0.4), grid, T_S))
    assert len(speed) < 30
    assert_reads(speed, 2, 0.9)


def test_no_data_give_an_empty_map():
    motion = motion_of(plane_pulse(GRID, T_S, 2), GRID, T_S, quality=np.zeros(GRID.shape))
    assert not maps_of(motion, Survey(speed_m_s=2)).valid.any()


def test_it_objects_to_a_continuous_vibration():
    motion = motion_of(plane_pulse(GRID, T_S, 2), GRID, T_S, vibration_frequency_hz=100)
    assert "continuous vibration" in METHOD.objection(motion)
