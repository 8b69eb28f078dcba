"""What the particle filter and the piecewise fit must both do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import swecore
from swecore.data.source import Source
from swecore.maps import Quantity
from swecore.methods.arrival_time import particle_filter, piecewise_linear
from swecore.motion.survey import Survey
from swecore.motion.tracking import TrackingParameters
from swecore.settings import PRESETS, Settings
from swecore.support import progress
from swecore.support.errors import InputError
from tests.methods.arrival_time.arrival_plots import random_plot
from tests.methods.arrival_time.pulses import GRID, T_S, arrival_s, as_motion, pulse
from tests.motion.scenes import analytic_echoes, frames_of

DISTANCE_M = np.abs(GRID.positions[1])


@pytest.fixture(params=[particle_filter, piecewise_linear], ids=lambda module: module.METHOD.name)
def module(request):
    return request.param


def speed(module, motion, source_x_m=0.0, **parameters):
    method = module.METHOD
    maps = method.estimate(
        motion,
        Survey((Source("needle", source_x_m),)),
        method.parameters(**parameters),
        progress.SILENT,
    )
    return maps.trusted(0.5)[Quantity.SPEED]


def test_two_layers_are_measured_on_both_sides(module):
    found = speed(module, as_motion(pulse(arrival_s(near_m_s=4, far_m_s=1.5), noise_m=5e-8)))
    assert_allclose(found[(DISTANCE_M > 1.5e-3) & (DISTANCE_M < 5.5e-3)], 4, rtol=0.06)
    assert_allclose(found[DISTANCE_M > 8.5e-3], 1.5, rtol=0.06)


def test_a_wave_from_outside_the_picture_is_measured(module):
    assert_allclose(speed(module, as_motion(pulse(arrival_s(20e-3))), None), 2, rtol=0.02)


def test_a_vessel_is_a_hole_that_spoils_nothing_behind_it(module):
    vessel = (DISTANCE_M > 5e-3) & (DISTANCE_M < 9e-3)
    values = np.where(vessel[..., None], pulse(arrival_s(), noise_m=2e-5), pulse(arrival_s()))
    found = speed(module, as_motion(values, quality=np.where(vessel, 0.3, 1)))
    assert_allclose(found, np.where(vessel, np.nan, 2), rtol=0.02)


@pytest.mark.parametrize("limit", [{"fastest_speed_m_s": 1.5}, {"slowest_speed_m_s": 2.5}])
def test_a_speed_outside_the_range_is_a_hole_and_not_the_limit(module, limit):
    assert np.isnan(speed(module, as_motion(pulse(arrival_s(), noise_m=5e-8)), **limit)).all()


@pytest.mark.parametrize("kind", ["still", "white noise", "random walk", "moving as one"])
def test_nothing_is_shown_where_no_wave_travels(module, kind):
    noise = np.random.default_rng(1).normal(0, 1e-7, (*GRID.shape, len(T_S)))
    values = {
        "still": 0 * noise,
        "white noise": noise,
        "random walk": noise.cumsum(axis=-1),
        "moving as one": pulse(np.full(GRID.shape, 0.01)) + noise,
    }
    assert np.isnan(speed(module, as_motion(values[kind]))).all()


def test_the_map_is_the_same_on_any_number_of_threads(module):
    motion, maps = as_motion(pulse(arrival_s(), noise_m=3e-7)), []
    for cores in (1, 4):
        with progress.using_threads(cores):
            maps.append(speed(module, motion))
    assert_array_equal(*maps)


def test_the_stated_error_predicts_the_true_one(module):
    rng, stated, actual = np.random.default_rng(2), [], []
    for noise_s in np.geomspace(1e-5, 3e-4, 120):
        distance_m, time_s, slowness = random_plot(rng, noise_s=noise_s)
        fit = module.fit_row(distance_m, time_s, module.METHOD.parameters())
        stated.append(fit.slowness_error_s_m)
        actual.append(np.abs(fit.slowness_s_m - slowness))
    stated, actual = np.ravel(stated), np.ravel(actual)
    quarters = np.array_split(np.argsort(stated)[: np.isfinite(stated).sum()], 4)
    # Half of all Gaussian errors are under 0.67 standard errors.
    for quarter in quarters:
        assert 0.35 < np.median(actual[quarter] / stated[quarter]) < 1.1


def test_a_reversed_range_of_speeds_is_refused():
    with pytest.raises(InputError, match="slowest speed must be below"):
        Settings().updated({"slowest_speed_m_s": 5, "fastest_speed_m_s": 4})


def test_the_preset_is_the_published_chain():
    settings = Settings().updated(PRESETS["ingle-varghese-2013"])
    tracking, fit = settings.of(TrackingParameters), settings.of(piecewise_linear.METHOD.parameters)
    assert (tracking.tracker, tracking.tracking_window_m) == ("cross-correlation", 2e-3)
    assert (fit.criterion, fit.peak_fit_share, fit.remove_drift) == ("aic-as-printed", 0, False)


@pytest.mark.parametrize("method", ["particle-filter", "piecewise-linear"])
def test_the_presets_low_cut_off_still_leaves_holes_where_no_wave_went(tmp_path, method):
    def move(z, x, frame):
        return 3e-5 * np.exp(-(((frame - 12 - 2e3 * x) / 4) ** 2) / 2) * (x < 9e-3)

    rf = frames_of(analytic_echoes(move, 48, samples=260, lines=50, snr_db=30).real)
    np.savez(tmp_path / "a.npz", rf=rf.values, frame_rate_hz=4000, source_x_m=0, **rf.grid.axes)
    maps = swecore.reconstruct(tmp_path / "a.npz", method, preset="ingle-varghese-2013").maps
    assert maps.valid[:, :30].mean() > 0.8
    assert np.nanmedian(maps["swv_m_s"]) == pytest.approx(2, rel=0.1)
    assert not maps.valid[:, 30:].any()
