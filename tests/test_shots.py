"""Acquisitions of several shots, from the file to one map."""

from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import swecore
from swecore.analysis.radon import pooled_radon_speed
from swecore.data.findings import Problem
from swecore.data.grid import CartesianGrid
from swecore.export.plain import ARRAY_SUFFIXES, write_acquisition
from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.combining import combined_by_confidence
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import InputError
from swecore.support.units import MM

SPEED_M_S = 2.0
Z_M, X_M, T_S = np.arange(10, 22, 0.5) * MM, np.arange(-32, 33) * 0.3 * MM, np.arange(70) / 5000
FIT = "piecewise-linear"


def pulse(source_x_m, t_s=T_S, x_m=X_M, seed=0):
    late_s = t_s - 1.5e-3 - np.abs(x_m - source_x_m)[:, None] / SPEED_M_S
    wave = np.broadcast_to(np.exp(-((late_s / 5e-4) ** 2)), (len(Z_M), *late_s.shape))
    noise = np.random.default_rng(seed).normal(0, 0.01, wave.shape)
    return (5e-6 * (wave + noise)).astype(np.float32)


def arrays(*shots, **more):
    movie = np.stack(shots, -1).squeeze()
    return {"displacement_m": movie, "z_m": Z_M, "x_m": X_M, "t_s": T_S, "source": "push", **more}


def saved(path, contents):
    np.savez(path, **contents)
    return Input(path=str(path))


@pytest.mark.parametrize("suffix", ARRAY_SUFFIXES)
def test_a_fourth_axis_holds_shots_with_their_own_sources(tmp_path, suffix):
    shots = pulse(-6 * MM), pulse(0), pulse(6 * MM)
    contents = arrays(*shots, source_x_m=[-6 * MM, np.nan, 6 * MM])
    write_acquisition(tmp_path / f"copy{suffix}", read(saved(tmp_path / "scan.npz", contents)))
    found = read(Input(path=str(tmp_path / f"copy{suffix}")))
    assert [found.setup_of(shot).source_x_m for shot in found.shots] == [-6 * MM, None, 6 * MM]
    for shot, values in zip(found.shots, shots, strict=True):
        assert_array_equal(shot.frames.values, values)


def test_sources_that_do_not_match_the_shots_are_refused():
    with pytest.raises(InputError, match="3 values for 2 shots"):
        swecore.reconstruct(arrays(pulse(0), pulse(0), source_x_m=[0, 0, 0]), FIT)


def test_each_shot_fills_the_hole_at_the_others_source():
    left, right = pulse(-5 * MM), pulse(5 * MM)
    alone = swecore.reconstruct(arrays(left), "cross-correlation").maps
    both = swecore.reconstruct(arrays(left, right), "cross-correlation").maps
    at_source = np.abs(alone.grid.x_m + 5 * MM).argmin()
    assert not alone.valid[:, at_source].any()
    assert np.nanmedian(both["swv_m_s"][:, at_source]) == pytest.approx(SPEED_M_S, rel=0.02)


def test_a_shot_with_no_wave_is_left_out_and_named():
    result = swecore.reconstruct(arrays(pulse(1.0), pulse(0)), FIT)
    (finding,) = result.findings
    assert finding.problem is Problem.SHOT_LEFT_OUT
    assert finding.message.startswith("Shot 1 is left out. No shear wave")
    alone = swecore.reconstruct(arrays(pulse(0)), FIT)
    assert_array_equal(result.maps["swv_m_s"], alone.maps["swv_m_s"])


@pytest.mark.parametrize(
    ("times", "left_out"),
    [
        ((T_S, 1.4 * T_S), "Shot 2 is left out. Its wave is about 40% faster than that of Shot 1"),
        ((0.7 * T_S, T_S, T_S), "Shot 1 is left out. Its wave is about 30% slower"),
        ((T_S, T_S - 1e-3, 1.05 * T_S), ""),
    ],
    ids=["of two", "outvoted", "a late trigger"],
)
def test_a_repeat_in_tissue_that_has_changed_is_left_out(times, left_out):
    shots = (pulse(0, t_s, seed=seed) for seed, t_s in enumerate(times))
    result = swecore.reconstruct(arrays(*shots), FIT)
    named = [each.message for each in result.findings if each.problem is Problem.SHOT_LEFT_OUT]
    assert [text[: len(left_out)] for text in named] == [left_out] * bool(left_out)
    assert np.nanmedian(result.maps["swv_m_s"]) == pytest.approx(SPEED_M_S, rel=0.03)


def test_pushes_at_two_depths_may_cross_different_tissue():
    upper = (Z_M.mean() > Z_M)[:, None, None]
    shots = np.where(upper, pulse(0), pulse(1.0)), np.where(upper, pulse(1.0), pulse(0, 1.4 * T_S))
    assert all(swecore.reconstruct(arrays(*shots), FIT).sources)


def test_shots_count_by_confidence_and_disagreement_makes_a_hole():
    grid = CartesianGrid(Z_M[:2], X_M[:4])

    def maps(speeds, confidences):
        layers = {Quantity.SPEED: speeds, Quantity.CONFIDENCE: confidences}
        return Maps(grid, {q: np.tile(v, (2, 1)) for q, v in layers.items()}, SpeedKind.GROUP)

    first = maps([2.0, 2.0, np.nan, 2.0], [0.75, 0.9, 0.0, 0.9])
    second = maps([2.2, 9.0, 3.0, 4.0], [0.5, 0.4, 0.6, 0.9])
    both = combined_by_confidence([first, second], ["A", "B"]).trusted(0.5)
    assert_allclose(both["swv_m_s"][0], [2 * 1.1**0.25, 2.0, 3.0, np.nan])


def test_uncertainty_has_the_maps_holes_and_survives_a_result_file(tmp_path):
    result = swecore.reconstruct(arrays(pulse(0)), FIT)
    share = {Quantity.MODULUS_UNCERTAINTY: np.full(result.maps.grid.shape, 0.12)}
    maps = replace(result.maps, layers={**result.maps.layers, **share}).trusted(0.5)
    swecore.write_maps(
        tmp_path / "maps.npz", replace(result, maps=maps), swecore.load_preset("ablation")
    )
    again = swecore.reconstruct(tmp_path / "maps.npz").maps["modulus_uncertainty"]
    assert_allclose(again, np.where(maps.valid, 0.12, np.nan))


def test_files_on_different_grids_give_one_map_that_covers_both(tmp_path):
    shifted_m = np.arange(0, 50) * 0.4 * MM
    files = tmp_path / "left.npz", tmp_path / "right.npz"
    saved(files[0], arrays(pulse(-5 * MM)))
    saved(files[1], arrays(pulse(6 * MM, x_m=shifted_m), x_m=shifted_m))
    result = swecore.reconstruct(files, "cross-correlation")
    assert [sources[0].x_m for sources in result.sources] == pytest.approx([-5e-3, 6e-3], abs=2e-4)
    for x_mm in (-8.5, 1, 14):
        found = swecore.measure(result.maps, swecore.rectangle("", x_mm, 16, 2, 4))
        assert found["swv_m_s"].mean == pytest.approx(SPEED_M_S, rel=0.02)


def test_one_shots_source_is_corrected_without_tracking_or_moving_the_others(tmp_path):
    source = saved(tmp_path / "scan.npz", arrays(pulse(-5 * MM), pulse(5 * MM)))
    pipeline, settings = Pipeline(), Settings(method=FIT)
    before = pipeline.waves(source, settings)
    after = pipeline.waves(source, settings.updated({"shot-2.source_x_m": "0.0052"}))
    assert after[0] is before[0]
    assert after[1].survey.source_x_m == 0.0052
    with pytest.raises(InputError, match="In shot 2, source_x_m cannot be"):
        settings.updated({"shot-2.source_x_m": 7})


def test_the_group_speed_is_pooled_unless_the_shots_disagree(tmp_path):
    roi = swecore.rectangle("Liver", 0, 16, 5, 6)

    def pooled(*shots):
        source = saved(tmp_path / f"{len(shots)}.npz", arrays(*shots))
        return pooled_radon_speed(Pipeline().waves(source, Settings()), roi)

    left, slow = pulse(-7 * MM), pulse(7 * MM, 0.7 * T_S)
    assert pooled(left, pulse(-9 * MM), slow).speed_m_s == pytest.approx(SPEED_M_S, rel=0.01)
    assert "disagree" in pooled(left, slow).reason


def test_the_movie_plays_each_shot_in_turn(tmp_path):
    short = T_S[:30]
    shots = pulse(-2 * MM, short), pulse(2 * MM, short)
    source = saved(tmp_path / "scan.npz", arrays(*shots, t_s=short))
    swecore.analyse(swecore.new_study([source.path], methods=[FIT])).save_movie(tmp_path / "a.gif")
    with PIL.Image.open(tmp_path / "a.gif") as movie:
        assert movie.n_frames == 60


def test_a_correction_to_a_shot_that_is_not_there_is_reported():
    result = swecore.reconstruct(arrays(pulse(0)), FIT, **{"shot-2.source_x_m": 0.0})
    assert result.findings[0].message.startswith("There is no shot 2")


def test_a_stated_vibration_is_not_split_at_its_beats(tmp_path):
    t_s = np.arange(300) / 5000
    record = sum(pulse(0, t_s - start_s, seed=n) for n, start_s in enumerate((0, 0.02, 0.04)))
    source = saved(tmp_path / "scan.npz", arrays(record, t_s=t_s))
    pulsed, vibrating = Settings(), Settings().updated({"vibration_frequency_hz": 50})
    assert [len(Pipeline().recording(source, s).shots) for s in (pulsed, vibrating)] == [3, 1]
