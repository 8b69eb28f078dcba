import numpy as np
import pytest

from swecore.data.acquisition import Frames, Signal
from swecore.motion.splitting import between_pauses, between_pushes
from swecore.motion.tracking import Tracked
from tests.motion.scenes import cylindrical_pulse, image_grid, plane_pulse

GRID, RATE_HZ = image_grid(24, 64), 5000
X_M = GRID.positions[1]


def push(frames, at=0, x_m=9e-3, gain=1.0):
    """A pulse that starts at frame `at` of so many."""
    wave = gain * cylindrical_pulse(X_M - x_m, np.arange(frames - at) / RATE_HZ, 2.0)
    return np.pad(wave, ((0, 0), (0, 0), (at, 0)))


def shots_in(values, t_s=None, signal=Signal.DISPLACEMENT, noise_m=3e-8):
    if signal is Signal.VELOCITY:
        values = np.gradient(values, axis=-1)
    values = values + np.random.default_rng(0).normal(0, noise_m, values.shape)
    tracked = Tracked(Frames(signal, values.astype(np.float32), GRID), np.ones(GRID.shape))
    return [(each.start, each.stop) for each in between_pushes(tracked, t_s)]


@pytest.mark.parametrize("signal", [Signal.DISPLACEMENT, Signal.VELOCITY])
@pytest.mark.parametrize("noise_m", [0, 3e-8, 3e-7])
def test_unevenly_spaced_pushes_on_either_side_are_found(signal, noise_m):
    record = push(230, 0, 4e-3) + push(230, 60, 15e-3, 0.7) + push(230, 160)
    starts = [start for start, _ in shots_in(record, None, signal, noise_m)]
    assert starts == pytest.approx([0, 60, 160], abs=4)


@pytest.mark.parametrize("spoilt", ["blank", "wild", "missing"])
def test_frames_that_a_push_spoils_belong_to_no_shot(spoilt):
    record = np.concatenate([push(38)[..., 8:], push(60, gain=0.4)[..., 8:]], axis=-1)
    t_s = np.arange(82) / RATE_HZ
    if spoilt == "missing":
        t_s[30:] += 5 / RATE_HZ
    else:
        wild = np.random.default_rng(1).normal(0, 4e-5, (*GRID.shape, 3))
        record[..., 30:33] = wild if spoilt == "wild" else np.nan
    assert shots_in(record, t_s) == [(0, 30), (30 if spoilt == "missing" else 33, 82)]


def test_a_source_that_lets_go_starts_no_shot():
    held = push(300) - push(300, 70)
    assert shots_in(held) == [(0, 300)]
    assert len(shots_in(held + push(300, 150) - push(300, 220))) == 2


@pytest.mark.parametrize("signal", [Signal.DISPLACEMENT, Signal.VELOCITY])
def test_a_needle_that_stops_starts_no_shot(signal):
    """It makes half a sine of 30 ms, whose two ends each send out a sharp front."""
    distance_m = np.abs(X_M - 9e-3)[..., None]
    late_s = np.arange(260) / RATE_HZ - distance_m / 2
    stroke = np.sin(np.pi * late_s.clip(0, 0.03) / 0.03) * np.exp(-distance_m / 3e-3)
    assert shots_in(1e-4 * stroke, None, signal) == [(0, 260)]


def test_repeated_pulses_from_outside_the_picture_are_shots():
    t_s = np.arange(200) / RATE_HZ
    assert len(shots_in(sum(plane_pulse(GRID, t_s, 2.0, start_s=s) for s in (2e-3, 22e-3)))) == 2


@pytest.mark.parametrize("strength", [0.3, -1.0])
def test_a_reflection_is_no_shot(strength):
    t_s = np.arange(200) / RATE_HZ
    back = plane_pulse(GRID, t_s, 2.0, start_s=22e-3)[:, ::-1]
    assert shots_in(plane_pulse(GRID, t_s, 2.0) + strength * back) == [(0, 200)]


@pytest.mark.parametrize("reflected", [0.0, 0.8, 1.0])
def test_a_vibration_is_one_shot_even_when_it_stands(reflected):
    phase, turns = 250 * X_M[..., None], 2 * np.pi * 60 * np.arange(300) / RATE_HZ
    assert shots_in(1e-5 * (np.sin(turns - phase) + reflected * np.sin(turns + phase))) == [
        (0, 300)
    ]


@pytest.mark.parametrize("length", [1, 6, 14])
def test_a_jolt_during_or_after_a_pulse_is_no_shot(length):
    for first in (20, 70):
        record = push(100)
        jolt = np.random.default_rng(2).normal(0, 3e-5, (*GRID.shape, length))
        record[..., first : first + length] += jolt
        assert shots_in(record) == [(0, 100)]


def test_pauses_part_shots_and_reference_frames_go_with_the_next():
    bursts = [(0, 5), (200, 40), (1000, 5), (1200, 30), (1240, 15)]
    t_s = np.concatenate([first + np.arange(count) for first, count in bursts]) / RATE_HZ
    assert between_pauses(t_s, len(t_s)) == [slice(0, 45), slice(45, 95)]


@pytest.mark.parametrize("frequencies_hz", [(100, 120), (80, 100, 120)])
def test_the_beats_of_several_frequencies_are_no_shots(frequencies_hz):
    late_s = np.arange(700) / RATE_HZ - X_M[..., None] / 4.0
    beats = sum(np.sin(2 * np.pi * each * late_s) / each for each in frequencies_hz)
    assert shots_in(1e-3 * beats) == [(0, 700)]
