from functools import cache

import h5py
import numpy as np
import pytest

from swecore.data.acquisition import Frames, Signal
from swecore.data.findings import Problem
from swecore.data.grid import CartesianGrid, step
from swecore.data.setup import Setup
from swecore.motion import loupas
from swecore.motion.tracking import TrackingParameters, track
from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress
from tests.motion.scenes import DZ, analytic_echoes, demodulated, frames_of

FRAMES = 30
LOUPAS, MATCHING = TrackingParameters(), TrackingParameters(tracker="cross-correlation")
BOTH = pytest.mark.parametrize("tracker", [LOUPAS, MATCHING], ids=lambda each: each.tracker)
STATED = Setup(center_frequency_hz=5e6)


def pulse(z, x, frame):
    """Up to 100 µm, which is more than a quarter wavelength, with a strain of up to 1%."""
    return 1e-4 * np.sin(np.pi * frame / (FRAMES - 1)) ** 2 * (0.7 + 0.3 * np.cos(z / 3e-3))


@cache
def echoes():
    return analytic_echoes(pulse, FRAMES)


def error_um(tracked, move=pulse, where=np.s_[:]):
    z, x = tracked.frames.grid.positions
    values = tracked.frames.values
    truth = move(z[..., None], x[..., None], np.arange(values.shape[-1]))
    return 1e6 * np.sqrt(np.nanmean((values - truth)[where] ** 2))


def problems(tracked):
    return [each.problem for each in tracked.findings]


def test_phase_tracking_follows_material_points():
    tracked = track(frames_of(echoes().real), Setup(), LOUPAS)
    assert error_um(tracked) < 0.15
    assert 0.3e-3 < step(tracked.frames.grid.z_m) < 0.4e-3
    assert tracked.quality[1:-1].min() > 0.95
    assert not tracked.findings


def test_cross_correlation_follows_the_pulse_on_the_papers_grid():
    tracked = track(frames_of(echoes().real), Setup(), MATCHING)
    assert error_um(tracked) < 3
    assert step(tracked.frames.grid.z_m) == pytest.approx(0.5e-3, rel=0.01)
    assert tracked.quality.min() > 0.95


@BOTH
@pytest.mark.parametrize(
    "saved",
    [
        lambda rf: np.asfortranarray(np.rint(rf * 3000).astype(np.int16)),
        lambda rf: np.rint(rf * 3000 + 32768).astype(">u2"),
        lambda rf: rf * 1e-25,
        lambda rf: rf[::-1].copy()[::-1].astype(np.float32),
    ],
)
def test_the_way_rf_was_saved_changes_nothing(saved, tracker):
    clean = track(frames_of(echoes().real), Setup(), tracker)
    other = track(frames_of(saved(echoes().real)), Setup(center_frequency_hz=9e6), tracker)
    np.testing.assert_allclose(other.frames.values, clean.frames.values, atol=5e-8)


@pytest.mark.parametrize("conjugate", [False, True])
@pytest.mark.parametrize(
    ("mixer_hz", "stated_hz", "every"),
    [(5e6, 5e6, 4), (6e6, 6e6, 4), (5e6, 5e6, 1), (0, 5e6, 1), (0, 5e6, 5), (0, None, 1)],
)
def test_iq_in_any_convention(conjugate, mixer_hz, stated_hz, every):
    iq = demodulated(echoes(), mixer_hz)
    frames = frames_of(iq.conj() if conjugate else iq, every)
    assert error_um(track(frames, Setup(center_frequency_hz=stated_hz), LOUPAS)) < 0.25


@pytest.mark.parametrize("conjugate", [False, True])
def test_the_convention_is_found_from_a_few_micrometres_of_motion(conjugate):
    def small(z, x, frame):
        return pulse(z, x, frame) / 25

    iq = demodulated(analytic_echoes(small, FRAMES, snr_db=25), 5e6)
    assert (
        error_um(track(frames_of(iq.conj() if conjugate else iq, 4), STATED, LOUPAS), small) < 0.6
    )


@pytest.mark.parametrize("carrier_hz", [2.5e6, 10e6])
def test_the_window_scales_with_the_wavelength(carrier_hz):
    def move(z, x, frame):
        return 5e-6 * frame + 0 * z

    rf = analytic_echoes(move, 2, carrier_hz=carrier_hz).real
    tracked = track(frames_of(rf), Setup(), LOUPAS)
    assert error_um(tracked, move) < 0.15
    assert step(tracked.frames.grid.z_m) * carrier_hz / 1540 == pytest.approx(1.15, abs=0.2)


def test_speckle_does_not_pull_estimates_sideways(monkeypatch):
    def shear(z, x, frame):
        return 0.01 * frame * (x - 2.4e-3) + 0 * z

    frames = frames_of(analytic_echoes(shear, 2, lines=16, beam=0.85).real)
    recentred = error_um(track(frames, Setup(), LOUPAS), shear, np.s_[:, 3:-3])
    monkeypatch.setattr("swecore.motion.beam.recentre", lambda *_: None)
    assert recentred < 0.5 * error_um(track(frames, Setup(), LOUPAS), shear, np.s_[:, 3:-3])


def test_tracking_outlasts_the_speckle():
    def steady(z, x, frame):
        return 3e-6 * frame + 0 * z

    both = analytic_echoes(steady, 40, lines=16).real
    turn = np.linspace(0, np.pi / 2, 40)
    tracked = track(
        frames_of(both[:, :8] * np.cos(turn) + both[:, 8:] * np.sin(turn)), Setup(), LOUPAS
    )
    assert np.median(tracked.frames.values[..., -1]) == pytest.approx(117e-6, rel=0.03)
    assert np.median(tracked.quality) > 0.85


@BOTH
@pytest.mark.parametrize("blank", [0, np.nan])
def test_blank_borders_and_frames_are_left_out(blank, tracker):
    rf = echoes().real.copy()
    rf[:, :2] = rf[:150] = rf[..., [0, 12]] = blank
    tracked = track(frames_of(rf), Setup(), tracker)
    z_m = tracked.frames.grid.z_m
    assert np.flatnonzero(np.isnan(tracked.frames.values).all(axis=(0, 1))).tolist() == [0, 12]
    assert not tracked.quality[:, :2].any()
    assert not tracked.quality[z_m < 80 * DZ].any()
    assert error_um(tracked, where=np.s_[z_m > 230 * DZ, 2:]) < (1.2 if tracker is LOUPAS else 3)
    assert not tracked.findings


def test_frames_garbled_by_the_push_are_left_out():
    rf = echoes().real.copy()
    rf[..., 3:5] = 10 * np.random.default_rng(0).standard_normal((*rf.shape[:2], 2))
    tracked = track(frames_of(rf), Setup(), LOUPAS)
    assert np.isnan(tracked.frames.values[..., 3:5]).all()
    assert error_um(tracked) < 0.2
    assert "2 of 30 frames" in tracked.findings[0].message


@pytest.mark.parametrize("jump_m", [90e-6, 154e-6, 260e-6])
def test_a_wrapped_phase_loses_its_quality(jump_m):
    def move(z, x, frame):
        return (frame >= 5) * np.interp(x, [0, 1.5e-3, 4e-3], [0, 0, jump_m]) + 0 * z

    tracked = track(frames_of(analytic_echoes(move, 12, lines=24).real), Setup(), LOUPAS)
    z, x = tracked.frames.grid.positions
    is_wrong = np.abs(tracked.frames.values[..., -1] - move(z, x, 11)) > 20e-6
    assert is_wrong.mean() > 0.3
    assert np.mean(tracked.quality[is_wrong] > 0.6) < 0.03
    assert tracked.quality[:, :5].min() > 0.95
    assert Problem.MOTION_TOO_LARGE in problems(tracked)


def test_a_shift_beyond_the_search_loses_its_quality():
    rf = analytic_echoes(lambda z, x, frame: 60e-6 * frame + 0 * z, 4).real
    tracked = track(frames_of(rf), Setup(), MATCHING.replace(tracking_search_m=55e-6))
    assert not tracked.quality.any()
    assert problems(tracked) == [Problem.MOTION_TOO_LARGE]


@BOTH
def test_unrelated_frames_are_called_decorrelated(tracker):
    rf = analytic_echoes(lambda z, x, frame: 0, 1, lines=80).real.reshape(-1, 8, 10)
    tracked = track(frames_of(rf), Setup(), tracker)
    assert np.mean(tracked.quality > 0.6) < 0.05
    assert problems(tracked) == [Problem.DECORRELATED]


@pytest.mark.parametrize(
    ("frames", "setup", "tracker", "cause"),
    [
        (lambda: frames_of(echoes().real[..., :1]), Setup(), LOUPAS, "two frames"),
        (lambda: frames_of(np.zeros((99, 4, 9))), Setup(), LOUPAS, "two frames"),
        (lambda: frames_of(echoes().real[:9]), Setup(), LOUPAS, "too short"),
        (lambda: frames_of(echoes().real[:50]), Setup(), LOUPAS, "too short"),
        (lambda: frames_of(echoes().real[:99]), Setup(), MATCHING, "too short"),
        (lambda: frames_of(demodulated(echoes(), 5e6), 4), Setup(), LOUPAS, "center_frequency_hz"),
        (lambda: frames_of(demodulated(echoes(), 5e6), 4), STATED, MATCHING, "needs RF"),
    ],
)
def test_what_cannot_be_tracked_is_explained(frames, setup, tracker, cause):
    with pytest.raises(InputError, match=cause):
        track(frames(), setup, tracker)


def test_tracking_can_be_cancelled():
    with pytest.raises(Cancelled):
        track(frames_of(echoes().real), Setup(), LOUPAS, Progress(is_cancelled=lambda: True))


@pytest.mark.parametrize(("tracker", "limit_um"), [(LOUPAS, 1.0), (MATCHING, 2.5)])
def test_another_labs_pair_of_lines(shared_data, tracker, limit_um):
    with h5py.File(shared_data / "tracking" / "example_data.h5") as file:
        data = {name: each[()] for name, each in file["tracking_data"].items()}
    z_m = data["t"] * data["c"] / 2
    frames = Frames(Signal.RF, data["traces"].T[:, None], CartesianGrid(z_m, np.zeros(1)))
    tracked = track(frames, Setup(), tracker)
    truth = np.interp(tracked.frames.grid.z_m, z_m, data["disp0"])
    assert 1e6 * np.sqrt(np.mean((tracked.frames.values[:, 0, 1] - truth) ** 2)) < limit_um


def test_a_long_record_of_mere_noise_stays_finite():
    noise = np.random.default_rng(0).normal(size=(4, 1000, 96, 2)).astype("f4")
    shift, *_ = loupas.track(noise.view("c8")[..., 0], 0.8, 4)
    assert np.isfinite(shift).all()
