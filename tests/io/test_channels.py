"""Every layout of channel data puts a point in its place, with its angles in phase."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from swecore.support.errors import InputError
from tests.io import channel_files, lab_files
from tests.io.channel_files import ANGLES, INTERVAL_S, POINT, X_M
from tests.io.lab_files import opened, save
from tests.motion.plane_waves import CARRIER, WAVELENGTH, brightest


def assert_focused(found, frames):
    for shot in found.shots:
        values, grid = shot.frames.values, shot.frames.grid
        assert values.shape[-1] == frames
        assert_allclose(brightest(values[..., -1], grid), POINT, atol=3e-5)
        # 18 elements at a mean weight of 0.8, and no loss from angles out of phase.
        assert np.abs(values[..., -1]).max() == pytest.approx(14_400, rel=0.15)


@pytest.mark.parametrize("container", ["npz", "v73.mat", "reversed.h5"])
def test_plain_layout(tmp_path, container):
    variables = channel_files.plain() | {"source_x_m": 1e-3}
    if container == "reversed.h5":
        variables |= {"channel_rf": variables["channel_rf"].T, "center_frequency_hz": None}
    found = opened(save(tmp_path, container, variables))
    assert_focused(found, 7)
    assert_allclose(found.t_s, np.arange(1, 8) * INTERVAL_S)
    assert found.setup.center_frequency_hz == pytest.approx(CARRIER, rel=0.01)
    assert (found.setup.source_x_m, found.faults) == (1e-3, {})
    assert "3 angles compounded" in found.format_name


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0)])
def test_a_record_with_more_firings_than_samples(tmp_path, axes):
    variables = channel_files.plain(frames=300)
    variables["channel_rf"] = variables["channel_rf"].transpose(axes)
    assert_focused(opened(save(tmp_path, "npz", variables)), 298)


def test_a_fourth_axis_is_shots_unless_each_has_its_own_angle(tmp_path):
    variables = channel_files.plain()
    rf = variables["channel_rf"]
    found = opened(save(tmp_path, "npz", variables | {"channel_rf": np.stack([rf, rf], -1)}))
    assert len(found.shots) == 2
    assert_focused(found, 7)
    by_angle = {"channel_rf": np.stack([rf[..., :3]] * 8, 2), "transmit_angle_rad": ANGLES}
    summed = opened(save(tmp_path, "npz", variables | by_angle))
    assert_allclose(summed.frames.values[..., 0], 3 * found.frames.values[..., 0], atol=0.1)


def test_a_recipe_gives_the_speed_of_sound_to_the_beamformer(tmp_path):
    found = opened(save(tmp_path, "npz", channel_files.plain()), setup={"sound_speed_m_s": 1480})
    _, z_m = brightest(found.frames.values[..., 0], found.frames.grid)
    assert z_m == pytest.approx(POINT[1] * 1480 / 1540, abs=3e-5)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"element_x_m": X_M * 1e3}, "spacing of elements cannot be 0.3 m"),
        ({"element_x_m": X_M[1:]}, "sample × element × time"),
        ({"sampling_frequency_hz": 20}, "sampling frequency cannot be 20 Hz"),
        ({"sampling_frequency_hz": None}, "lacks sampling_frequency_hz"),
        ({"transmit_angle_rad": 6}, "transmit angle cannot be 6 rad"),
        ({"transmit_angle_rad": ANGLES}, "one for each frame"),
        ({"first_sample_s": 2}, "first sample's time cannot be 2 s"),
    ],
)
def test_wrong_units_and_sizes_are_named(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        opened(save(tmp_path, "npz", channel_files.plain() | changes))


def test_must_layout(tmp_path):
    variables = channel_files.must()
    assert_focused(opened(save(tmp_path, "v5.mat", variables)), 2)
    variables["param"]["TXdelay"] = 1e-6 * np.hanning(len(X_M))
    with pytest.raises(InputError, match="not from plane waves"):
        opened(save(tmp_path, "v5.mat", variables))


@pytest.mark.parametrize("is_iq", [False, True])
def test_uff(tmp_path, is_iq):
    found = opened(channel_files.uff(tmp_path / "a.uff", is_iq=is_iq))
    assert_focused(found, 7)
    assert_allclose(np.diff(found.t_s), INTERVAL_S)


def test_uff_with_one_wave_or_a_sequence_for_each_push(tmp_path):
    assert_focused(opened(channel_files.uff(tmp_path / "a.uff", np.zeros(1), frames=4)), 4)
    found = opened(channel_files.uff(tmp_path / "a.uff", np.zeros(8), frames=2))
    assert len(found.shots) == 2
    assert_focused(found, 8)


def test_uff_displacement_takes_its_times_from_the_channel_data(tmp_path):
    z, x, t = np.meshgrid(lab_files.Z_M, lab_files.X_M, np.arange(9), indexing="ij")
    wave = 5e-6 * np.sin(x / 1e-3 - t) * np.exp(-z / 0.02)
    path = lab_files.uff(tmp_path / "a.uff", wave, lab_files.Z_M, lab_files.X_M)
    found = opened(channel_files.uff(path, mode="a"))
    assert found.frames.signal == "displacement_m"
    assert_allclose(found.frames.values, wave)
    assert_allclose(np.diff(found.t_s), 3 * INTERVAL_S)
    with h5py.File(path, "a") as file:
        file["b_data/data"][...] *= 1e6
    with pytest.raises(InputError, match="too smooth for RF"):
        opened(path)


@pytest.mark.parametrize(("container", "mode"), [("v73.mat", "NS200BW"), ("v5.mat", "BS100BW")])
def test_verasonics(tmp_path, container, mode):
    path = save(tmp_path, container, channel_files.vantage(mode))
    found = opened(path)
    assert_focused(found, 5)
    assert_allclose(found.t_s, np.array([-2, 6, 7, 8, 9]) * 1e-4)
    assert found.setup.source == "push"
    places = [found.setup_of(shot).source_x_m for shot in found.shots]
    assert_allclose(places, np.array([-10, 12]) * WAVELENGTH)
    assert opened(path, push=2).setup.source_x_m == pytest.approx(12 * WAVELENGTH)


def test_a_measured_disk_is_round_and_turns(shared_data):
    """The rim moves towards the probe on one side and away on the other, as fast."""
    found = opened(shared_data / "channels/PWI_disk.mat")
    iq, (z, x) = found.frames.values, found.frames.grid.positions
    power = np.mean(np.abs(iq) ** 2, axis=-1)
    is_disk = power > np.quantile(power, 0.7)
    assert z[is_disk].std() == pytest.approx(x[is_disk].std(), rel=0.08)
    turn = np.angle(np.vecdot(iq[..., :-1], iq[..., 1:]))
    middle = np.hypot(z - z[is_disk].mean(), x - x[is_disk].mean()) < 7e-3
    assert abs(np.corrcoef(turn[middle], x[middle])[0, 1]) > 0.95
