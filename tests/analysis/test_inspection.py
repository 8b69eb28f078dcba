from dataclasses import replace

import numpy as np
import pytest

from swecore.analysis.inspection import fit_arrivals, inspect_wave, movie_of, read_roi
from swecore.data.setup import Setup
from swecore.settings import Settings
from swecore.support.units import MM, UM
from tests.exact_push import box, push

FOCAL_ROW = 32


@pytest.fixture(scope="module")
def wave():
    return inspect_wave(*push(3000, noise_m=0.01 * UM), Settings())


def test_the_movie_ignores_each_pixels_offset(wave):
    shifted = replace(wave.motion, values=wave.motion.values + np.float32(20 * UM))
    movie = movie_of(shifted, "displacement")
    assert movie.values == pytest.approx(wave.motion.values, abs=1e-4 * UM)
    assert 1 * UM < movie.limit < 6 * UM


def test_contours_lie_at_round_times_and_advance_at_the_waves_speed(wave):
    times, distances = [], []
    for contour in wave.contours:
        z, x = np.vstack(contour.lines_m).T
        if (focal := (np.abs(z - 20 * MM) < 3 * MM) & (x > 3 * MM)).any():
            times.append(contour.time_s)
            distances.append(x[focal].mean())
    assert np.array(times) * 1e3 == pytest.approx(np.round(np.array(times) * 1e3))
    assert np.polyfit(times, distances, 1)[0] == pytest.approx(3**0.5, rel=0.02)


def test_segments_run_outwards_on_both_sides_with_their_speeds(wave):
    fits = fit_arrivals(wave.arrivals, FOCAL_ROW, Settings())
    for way in (-1, 1):
        side = [each for each in fits.segments if way * each.x_m.mean() > 0]
        longest = max(side, key=lambda each: np.ptp(each.x_m))
        assert longest.speed_m_s == pytest.approx(3**0.5, rel=0.03)
        slope = np.diff(longest.x_m)[0] / np.diff(longest.time_s)[0]
        assert slope == pytest.approx(way * longest.speed_m_s, rel=0.02)


def test_the_particle_filter_draws_its_own_fit(wave):
    fits = fit_arrivals(wave.arrivals, FOCAL_ROW, Settings(method="particle-filter"))
    assert "particle" in fits.method_title.lower()
    assert [np.isnan(each.speed_m_s) for each in fits.segments] == [True, True]


def test_a_vibration_says_why_it_has_no_arrivals_or_curve(wave):
    motion = replace(wave.motion, setup=Setup(vibration_frequency_hz=100))
    vibration = inspect_wave(motion, wave.survey, Settings())
    assert vibration.arrivals is None
    assert "continuous vibration" in vibration.no_arrivals
    assert "continuous vibration" in read_roi(vibration, box(4, 12)).no_curve
