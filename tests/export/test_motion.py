"""Tracked motion, once saved, opens to the map that its echoes gave."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import swecore
from tests.cli.commands import swecore_command
from tests.exact_push import push
from tests.io.lab_files import save
from tests.io.pushes import IQ_AXES, echoes

METHOD = "cross-correlation"


def assert_same_maps(one, other):
    assert one.maps.valid.mean() > 0.3
    for quantity in one.maps.quantities:
        np.testing.assert_allclose(other.maps[quantity], one.maps[quantity], rtol=1e-5)


@pytest.mark.parametrize("suffix", ["npz", "mat", "h5"])
def test_the_command_saves_motion_that_opens_again(tmp_path, suffix):
    scan, motion = save(tmp_path, "npz", {"iq": echoes(), **IQ_AXES}), tmp_path / f"u.{suffix}"
    arguments = "reconstruct", scan, "-o", tmp_path / "maps.npz", "--method", METHOD, "--motion"
    assert swecore_command(*arguments, motion).status == 0
    first, second = (swecore.reconstruct(each, METHOD) for each in (scan, motion))
    assert_same_maps(first, second)
    np.testing.assert_allclose(second.bmode.values, first.bmode.values, atol=1 / 255)
    assert "is an input" in swecore_command(*arguments, scan).errors


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("wave-inversion", {"crop_left_m": 2e-3}),
        (METHOD, {"frames_left_out": "20-21", "band_high_hz": 600, "frame_rate_hz": 9000}),
        (METHOD, {"keep_direction": "rightward"}),
    ],
)
def test_what_was_chosen_is_part_of_the_motion(method, settings):
    scan = {"iq": echoes(), **IQ_AXES}
    motion = swecore.tracked_motion(scan, **settings)
    first, second = (
        swecore.reconstruct(scan, method, **settings),
        swecore.reconstruct(motion, method),
    )
    assert_same_maps(first, second)
    assert second.source_x_m == pytest.approx(first.source_x_m)


def test_the_arrays_are_the_tissues_motion():
    motion = swecore.tracked_motion({"iq": echoes(), **IQ_AXES})
    true, _ = push(4000, 0.5, frames=slice(len(motion["t_s"])))
    row = np.abs(motion["z_m"] - 0.02).argmin()
    error = motion["displacement_m"][row] - true.values[np.abs(true.grid.z_m - 0.02).argmin()]
    assert np.median(error.std(axis=-1)) < 1e-7
    assert_array_equal(motion["x_m"], true.grid.x_m)


def test_shots_that_lost_different_frames_share_a_fourth_axis():
    late = echoes().copy()
    late[..., :2] = 0
    scan = {"iq": np.stack([echoes(), late], -1), **IQ_AXES}
    motion = swecore.tracked_motion(scan)
    assert motion["displacement_m"].shape[2:] == (len(motion["t_s"]), 2)
    assert_same_maps(swecore.reconstruct(scan, METHOD), swecore.reconstruct(motion, METHOD))
