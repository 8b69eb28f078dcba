"""Frames left out, crops and filters, against waves whose parts are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import swecore
from swecore.data.selection import FrameSelection
from swecore.io.inputs import Input
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import InputError
from tests.exact_push import GRID, MM, RATE_HZ, push
from tests.io.lab_files import save

T_S = np.arange(160) / RATE_HZ
AXES = {"z_m": GRID.z_m[:16], "x_m": GRID.x_m, "t_s": T_S}


def wave_of(folder, variables, **settings):
    source = Input(path=str(save(folder, "npz", variables)))
    return Pipeline().waves(source, Settings().updated(settings))[0]


def pushed():
    return {"displacement_m": push(4000, 0.5)[0].values[20:44], **AXES, "z_m": GRID.z_m[20:44]}


def packet(way, start_s):
    """Velocity of a burst at 400 Hz that crosses the picture at 3 m/s."""
    periods = 400 * (T_S - start_s - way * GRID.x_m[:, None] / 3)
    return np.tile(1e-3 * np.exp(-(periods**2)) * np.sin(2 * np.pi * periods), (16, 1, 1))


@pytest.mark.parametrize(
    ("typed", "kept"), [("7, 1 – 3;2", "1-3, 7"), ("4:5 6", "4-6"), (12, "12"), (None, "")]
)
def test_frames_may_be_listed_in_any_usual_way(typed, kept):
    assert FrameSelection(frames_left_out=typed).frames_left_out == kept


@pytest.mark.parametrize("typed", ["0", "5-3", "last", "1.5"])
def test_an_unclear_list_of_frames_is_refused(typed):
    with pytest.raises(InputError, match="such as 1-3, 17"):
        Settings().updated({"frames_left_out": typed})


def test_frames_left_out_have_no_effect_on_the_rest(tmp_path):
    clean = pushed()
    spoilt = clean["displacement_m"].copy()
    spoilt[..., [59, 60, 159]] *= 3
    motion = wave_of(
        tmp_path, clean | {"displacement_m": spoilt}, frames_left_out="60-61, 160"
    ).motion
    assert_allclose(motion.values, clean["displacement_m"][..., :159], atol=1e-8)
    assert [motion.stored_frame_at(t) for t in T_S[58:62]] == [59, None, None, 62]


def test_a_long_records_later_shot_knows_its_frames_numbers(tmp_path):
    variables = pushed()
    twice = {"displacement_m": np.tile(variables["displacement_m"], 2), "t_s": [*T_S, *T_S + 1]}
    source = Input(path=str(save(tmp_path, "npz", variables | twice)))
    motion = Pipeline().motion(source, Settings(), shot=1)
    assert motion.stored_frame_at(T_S[9]) == 170


def test_a_crop_keeps_the_source_that_it_leaves_out(tmp_path):
    variables, crop = pushed(), {"crop_left_m": 4 * MM, "crop_bottom_m": 20.1 * MM}
    wave = wave_of(tmp_path, variables, **crop)
    assert_array_equal(wave.motion.values, variables["displacement_m"][:13, GRID.x_m > 4 * MM])
    assert wave.survey.source.kind == "push"
    assert wave.survey.source_x_m == pytest.approx(0, abs=0.05 * MM)
    assert not wave.survey.findings


def test_a_crop_beside_the_picture_says_so(tmp_path):
    with pytest.raises(InputError, match="Widen it, or clear it"):
        wave_of(tmp_path, pushed(), crop_left_m=0.1)


@pytest.mark.parametrize("band", [{"band_low_hz": 100}, {"band_high_hz": 400}])
def test_a_vibration_gets_a_butterworth_filters_gain(tmp_path, band):
    tone = np.tile(1e-3 * np.cos(2 * np.pi * 200 * (T_S - GRID.x_m[:, None] / 2)), (16, 1, 1))
    variables = AXES | {"velocity_m_s": tone, "vibration_frequency_hz": 200}
    gain = 1 / np.sqrt(1 + 0.5**4)
    assert_allclose(wave_of(tmp_path, variables, **band).motion.values, gain * tone, atol=2e-6)


def test_a_band_pass_leaves_a_pulses_speed_as_it_was():
    band = {"band_low_hz": 50, "band_high_hz": 500}
    maps = swecore.reconstruct(pushed(), "dispersion", **band).maps
    assert np.nanmedian(maps["elasticity_pa"]) == pytest.approx(4000, rel=0.05)


def test_a_band_beyond_half_the_frame_rate_is_refused(tmp_path):
    with pytest.raises(InputError, match="under half the frame rate, 4000 Hz"):
        wave_of(tmp_path, pushed(), band_high_hz=5000)


@pytest.mark.parametrize(("direction", "index"), [("rightward", 0), ("leftward", 1)])
def test_crossing_waves_are_parted(tmp_path, direction, index):
    parts = packet(1, 8e-3), 0.7 * packet(-1, 10e-3)
    found = wave_of(tmp_path, AXES | {"velocity_m_s": sum(parts)}, keep_direction=direction)
    # The transform along a row is exact only a wavelength or so from its ends.
    error = (found.motion.values - parts[index])[:, 20:-20]
    assert error.std() < 0.05 * parts[index][:, 20:-20].std()
