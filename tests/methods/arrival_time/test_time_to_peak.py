import numpy as np
import pytest
from numpy.testing import assert_allclose

from swecore.data.acquisition import Signal
from swecore.data.source import Source
from swecore.methods.arrival_time.time_to_peak import ArrivalParameters, time_to_peak
from swecore.motion.pulse import pulse_objection
from swecore.motion.survey import Survey
from tests.methods.arrival_time.pulses import GRID, T_S, arrival_s, as_motion, pulse

FRAME_S = T_S[1] - T_S[0]


def arrivals(motion, source_x_m=0.0, **parameters):
    return time_to_peak(
        motion, Survey((Source("needle", source_x_m),)), ArrivalParameters(**parameters)
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("share", [0, 0.25])
def test_times_are_exact_to_a_small_part_of_a_frame(sign, share):
    found = arrivals(as_motion(sign * pulse(arrival_s()) + 3e-5), peak_fit_share=share)
    assert_allclose(found.time_s, arrival_s(), atol=0.01 * FRAME_S)


def test_the_published_parabola_passes_through_three_frames():
    values = pulse(arrival_s(), noise_m=3e-7).astype(np.float32)
    top = values[0, 0].argmax()
    a, b, _ = np.polyfit([-1, 0, 1], values[0, 0, top - 1 : top + 2].astype(float), 2)
    found = arrivals(as_motion(values), peak_fit_share=0, remove_drift=False)
    assert found.time_s[0, 0] == pytest.approx(T_S[top] - b / (2 * a) * FRAME_S, abs=1e-9)


def test_fitting_the_whole_top_beats_three_frames_in_noise():
    motion = as_motion(pulse(arrival_s(), noise_m=4e-7))
    wide, narrow = (
        np.nanstd(arrivals(motion, peak_fit_share=share).time_s - arrival_s())
        for share in (0.25, 0)
    )
    assert wide < narrow / 3


def test_velocity_gives_the_time_of_peak_displacement():
    velocity = np.gradient(pulse(arrival_s()), T_S, axis=-1)
    found = arrivals(as_motion(velocity, Signal.VELOCITY))
    assert_allclose(found.time_s, arrival_s(), atol=0.02 * FRAME_S)


def test_drift_larger_than_the_pulse_shifts_nothing():
    drift_m_s = np.linspace(-2e-3, 2e-3, GRID.shape[0])[:, None, None]
    found = arrivals(as_motion(pulse(arrival_s()) + drift_m_s * T_S))
    assert_allclose(found.time_s, arrival_s(), atol=0.02 * FRAME_S)


def test_noise_cut_off_peaks_bad_tracking_and_strays_are_not_trusted():
    time_s, quality, spoilt = arrival_s(), np.ones(GRID.shape), np.zeros(GRID.shape, bool)
    time_s[0], time_s[1], time_s[2], quality[3] = 1.0, T_S[-1], T_S[0], 0.5
    time_s[4, 30] += 10e-3
    spoilt[:4] = spoilt[4, 30] = True
    found = arrivals(as_motion(pulse(time_s, noise_m=1e-7), quality=quality))
    assert (np.isnan(found.time_s) == spoilt).all()
    assert ((found.trust < 0.5) == spoilt).all()


@pytest.mark.parametrize("is_stated", [True, False])
@pytest.mark.parametrize("source_x_m", [-20e-3, 4.2e-3, 20e-3])
def test_sides_run_away_from_the_source(source_x_m, is_stated):
    time_s = arrival_s(source_x_m)
    found = arrivals(as_motion(pulse(time_s)), source_x_m if is_stated else None)
    assert sorted(np.concatenate(found.sides)) == list(range(GRID.shape[1]))
    assert all((np.diff(time_s[0, side]) > 0).all() for side in found.sides)


def test_a_vibration_is_refused():
    values = pulse(arrival_s())
    assert "single pulse" in pulse_objection(as_motion(values, vibration_frequency_hz=100))
    assert pulse_objection(as_motion(values)) is None


def test_a_spike_of_one_frame_is_not_taken_for_the_pulse():
    values = pulse(arrival_s(), noise_m=1e-7)
    values[:, 60:80, 110] = 1e-4
    assert np.isnan(arrivals(as_motion(values)).time_s[:, 60:80]).all()
