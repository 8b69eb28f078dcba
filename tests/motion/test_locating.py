"""Sources are found from exact three-dimensional waves, with the noise of tracking."""

from functools import cache

import numpy as np
import pytest

from swecore.data.findings import Problem
from swecore.motion.survey import survey
from tests.motion.fields import GRID, MM, line_force, with_speckle_noise
from tests.motion.scenes import motion_of, plane_pulse

PUSH_S = 5e-4 + np.arange(80) / 8000
NEEDLE_S = np.arange(70) / 2000


@cache
def push():
    return line_force(PUSH_S)


@cache
def needle():
    return line_force(NEEDLE_S, 2.5, 0.5, lasts_s=0.012, length_m=7 * MM)


def surveyed(values, t_s=PUSH_S, noise_m=2e-7, **setup):
    return survey(motion_of(with_speckle_noise(values, noise_m), GRID, t_s, noise_m=0, **setup))


@pytest.mark.parametrize(("x_mm", "degrees"), [(3, 0), (-5, 6), (0, -20), (4, 33), (-2, -45)])
def test_a_tilted_needle_is_found(x_mm, degrees):
    found = surveyed(needle()(x_mm * MM, np.radians(degrees)), NEEDLE_S, source="needle").source
    assert found.x_m == pytest.approx(x_mm * MM, abs=0.2 * MM)
    assert np.degrees(found.angle_rad) == pytest.approx(degrees, abs=1)


def test_an_upright_push_is_exactly_upright():
    found = surveyed(push()(-4 * MM), noise_m=7e-7).source
    assert (found.kind, found.angle_rad) == ("push", 0)


@pytest.mark.parametrize("places_mm", [(-10, 9), (-6, -2, 2), (-12.5, -7.5, -2.5, 2.5, 7.5, 12.5)])
def test_each_push_of_a_comb_is_found(places_mm):
    found = surveyed(sum(push()(x * MM) for x in places_mm), noise_m=5e-7).sources
    assert [each.x_m / MM for each in found] == pytest.approx(places_mm, abs=0.2)


@pytest.mark.parametrize("x_mm", [-17.8, 19.6, -23, 28])
def test_a_push_outside_is_placed(x_mm):
    found = surveyed(push()(x_mm * MM), source="push").source
    beyond_mm = abs(x_mm) - GRID.x_m[-1] / MM
    assert not found.is_inside(GRID)
    assert found.x_m / MM == pytest.approx(x_mm, abs=0.5 + 0.15 * beyond_mm)


def test_a_push_outside_is_placed_by_its_spreading_when_the_clock_is_no_help():
    found = surveyed(push()(-20 * MM), PUSH_S + 7, noise_m=2e-8).source
    assert found.x_m == pytest.approx(-20 * MM, abs=1 * MM)


@pytest.mark.parametrize("degrees", [0, 35, 90, 180, 250])
def test_a_plane_wave_has_no_axis(degrees):
    start_s = 2e-3 if degrees < 100 else 8e-3
    values = plane_pulse(GRID, PUSH_S, 4.0, angle=np.radians(degrees), start_s=start_s)
    found = surveyed(values)
    assert ([each.kind for each in found.sources], found.fault) == (["vibrator"], None)
    assert found.speed_m_s == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize(("x_mm", "z_mm"), [(-20, 0), (22, 18), (5, -4), (-30, 50)])
def test_a_vibrator_outside_has_no_axis(x_mm, z_mm):
    z, x = GRID.positions
    r = np.hypot(x - x_mm * MM, z - z_mm * MM)[..., None]
    values = 1e-7 / r * np.exp(-30 * r) * np.cos(2 * np.pi * 200 * NEEDLE_S - 600 * r)
    found = surveyed(values, NEEDLE_S, 1e-7, vibration_frequency_hz=200)
    assert ([each.kind for each in found.sources], found.fault) == (["vibrator"], None)
    assert found.speed_m_s == pytest.approx(2.1, rel=0.25)


@pytest.mark.parametrize("off_mm", [0.6, -1.9, 5])
def test_a_stated_position_is_refined_and_the_user_is_told(off_mm):
    found = surveyed(push()(2 * MM), source_x_m=(2 + off_mm) * MM)
    assert found.source_x_m == pytest.approx(2 * MM, abs=0.05 * MM)
    assert "starts at x = 2.0 mm" in found.findings[0].message


def test_a_stated_tilt_is_refined_and_a_right_one_stands():
    values, tilt = needle()(0.0, 0.4), {"source": "needle", "source_x_m": 0.0}
    right, wrong = (surveyed(values, NEEDLE_S, source_angle_rad=a, **tilt) for a in (0.4, -0.4))
    assert (right.source.x_m, right.source.angle_rad, right.findings) == (0, 0.4, ())
    assert wrong.source.angle_rad == pytest.approx(0.4, abs=0.02)
    assert "stated -23°" in wrong.findings[0].message


def test_a_source_can_be_held_where_it_is_stated():
    found = surveyed(push()(0.0), source_x_m=3 * MM, source_placement="exact")
    assert (found.source_x_m, found.findings[0].problem) == (3 * MM, Problem.MODEL_MISMATCH)


def test_a_push_stated_inside_is_moved_out_and_one_stated_outside_stands():
    values = push()(-21 * MM)
    assert surveyed(values, source_x_m=0.0).source_x_m == pytest.approx(-21 * MM, abs=1.2 * MM)
    assert surveyed(values, source_x_m=-21 * MM).source_x_m == -21 * MM
