import numpy as np
import pytest

import swecore
from tests.app.acquisitions import write_pulse


def test_arrays_in_memory_give_the_files_maps(tmp_path):
    path = write_pulse(tmp_path / "scan.npz")
    maps = [swecore.reconstruct(each, "particle-filter").maps for each in (path, np.load(path))]
    np.testing.assert_array_equal(maps[0]["swv_m_s"], maps[1]["swv_m_s"])


def test_a_preset_chooses_the_method_unless_one_is_named():
    preset = "ingle-varghese-2013"
    assert swecore.new_study([], preset=preset).settings.method == "particle-filter"
    settings = swecore.new_study([], methods="piecewise-linear", preset=preset).settings
    assert (settings.method, settings.values["tracker"]) == (
        "piecewise-linear",
        "cross-correlation",
    )


def test_every_exported_name_exists():
    assert all(callable(getattr(swecore, name)) for name in swecore.__all__)
    assert not hasattr(swecore, "magic")


def test_the_source_is_a_setting_like_any_other(tmp_path):
    path = write_pulse(tmp_path / "scan.npz")
    result = swecore.reconstruct(path, "piecewise-linear", source="push")
    assert result.settings.values == {"source": "push"}


def test_a_spacing_that_throws_the_source_out_of_range_is_explained(tmp_path):
    path = write_pulse(tmp_path / "scan.npz", source_x_m=0.06)
    with pytest.raises(swecore.InputError, match="lateral_step_m, which is in metres"):
        swecore.reconstruct(path, lateral_step_m=0.01)


def test_rois_get_colours_of_their_own_and_keep_a_stated_one():
    first, second, third = (swecore.circle(name, 0, 20, 5) for name in "ABC")
    stated = third.replace(color=first.color)
    colors = [roi.color for roi in swecore.new_study([], [first, second, stated]).rois]
    assert (len(set(colors)), colors[2]) == (3, stated.color)
