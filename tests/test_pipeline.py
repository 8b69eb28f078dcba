from collections import Counter
from itertools import count

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore import pipeline as stages
from swecore.io.inputs import Input
from swecore.methods import all_methods
from swecore.methods.arrival_time import time_of_flight
from swecore.methods.wave_inversion import method as inversion
from swecore.motion import wave
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress
from tests.app.acquisitions import X_M, Z_M, write_maps, write_pulse, write_ray_scan

T_S = np.arange(80) / 5000
FIT = Settings(method="piecewise-linear")


@pytest.fixture
def scan(tmp_path):
    return Input(path=str(write_pulse(tmp_path / "scan.npz")))


@pytest.fixture
def calls(monkeypatch):
    """How often each stage has run."""
    counts = Counter()

    def watch(module, name):
        stage = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: counts.update([name]) or stage(*args))

    watch(stages, "read")
    for name in ("even_motion", "survey"):
        watch(wave, name)
    watch(time_of_flight, "time_to_peak")
    return counts


def maps_of(path, settings=FIT, **changes):
    return Pipeline().result(Input(path=str(path)), settings.updated(changes)).maps


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ({"min_confidence": 0.9, "normal_elasticity_pa": 1, "particles": 200}, set()),
        ({"most_segments": 3}, {"time_to_peak"}),
        ({"method": "particle-filter"}, {"time_to_peak"}),
        ({"frame_rate_hz": 4000}, {"even_motion", "survey", "time_to_peak"}),
        ({"lateral_step_m": 4e-4}, {"read", "even_motion", "survey", "time_to_peak"}),
    ],
)
def test_a_change_reruns_only_the_stages_after_it(scan, calls, change, rerun):
    pipeline = Pipeline()
    pipeline.result(scan, FIT)
    calls.clear()
    pipeline.result(scan, FIT.updated(change))
    pipeline.result(scan, FIT)
    assert calls == Counter(rerun)


def test_the_preview_and_each_smoothing_share_their_start_and_change_no_number(scan, monkeypatch):
    alone, posed, pose = maps_of(scan.path, Settings(), smoothing=3), [], inversion.pose
    monkeypatch.setattr(inversion, "pose", lambda *args: posed.append(args[2:4]) or pose(*args))
    pipeline = Pipeline()
    pipeline.preview(scan, Settings())
    pipeline.result(scan, Settings())
    shared = pipeline.result(scan, Settings().updated({"smoothing": 3})).maps
    assert len(posed) == len(set(posed)) >= 2
    for name, values in alone.layers.items():
        assert_array_equal(shared[name], values)
    denser = Settings().updated({"density_kg_m3": 1100})
    expected = maps_of(scan.path, denser)["youngs_modulus_pa"]
    assert_array_equal(pipeline.result(scan, denser).maps["youngs_modulus_pa"], expected)


def test_a_rewritten_file_is_read_again(scan):
    pipeline = Pipeline()
    pipeline.result(scan, FIT)
    write_pulse(scan.path, 3.0, density_kg_m3=1000)
    assert np.nanmedian(pipeline.result(scan, FIT).maps["swv_m_s"]) == pytest.approx(3, rel=0.01)


def test_a_cache_too_small_for_anything_changes_no_number(scan):
    assert_array_equal(Pipeline(1).result(scan, FIT).maps["swv_m_s"], maps_of(scan.path)["swv_m_s"])


@pytest.mark.parametrize("checks", [0, 2, 5, 12, 30])
def test_a_run_cancelled_at_any_point_can_be_run_again(scan, checks):
    pipeline, asked = Pipeline(), count()
    with pytest.raises(Cancelled):
        pipeline.result(scan, FIT, Progress(is_cancelled=lambda: next(asked) >= checks))
    assert_array_equal(pipeline.result(scan, FIT).maps["swv_m_s"], maps_of(scan.path)["swv_m_s"])


def test_progress_only_rises_and_ends_whole(scan):
    fractions = []
    Pipeline().result(scan, FIT, Progress(lambda fraction, label: fractions.append(fraction)))
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "speed_m_s", "modulus_pa"),
    [
        ({"frame_rate_hz": 7500}, 3, 27e3),
        ({"lateral_step_m": 0.25e-3}, 1, 3e3),
        ({"density_kg_m3": 1100}, 2, 13.2e3),
    ],
)
def test_a_correction_scales_the_maps(scan, change, speed_m_s, modulus_pa):
    maps = maps_of(scan.path, **change)
    assert np.nanmedian(maps["swv_m_s"]) == pytest.approx(speed_m_s, rel=0.005)
    assert np.nanmedian(maps["youngs_modulus_pa"]) == pytest.approx(modulus_pa, rel=0.01)


def test_a_corrected_frame_rate_keeps_the_zero_of_the_clock(tmp_path):
    in_milliseconds = Input(path=str(write_pulse(tmp_path / "a.npz", t_s=1000 * (T_S + 0.0037))))
    motion = Pipeline().motion(in_milliseconds, FIT.updated({"frame_rate_hz": 5000}))
    assert_allclose(motion.t_s, T_S + 0.0037)


def test_too_few_frames_are_named_before_any_missing_setting(tmp_path):
    iq = np.random.default_rng(0).normal(size=(len(Z_M), len(X_M), 2)) * (1 + 1j)
    np.savez(tmp_path / "pair.npz", iq=iq, z_m=Z_M, x_m=X_M, density_kg_m3=1)
    with pytest.raises(InputError, match=r"pair\.npz: There are only 2 frames"):
        maps_of(tmp_path / "pair.npz")
    assert Pipeline().recording(Input(path=str(tmp_path / "pair.npz")), FIT).acquisition.bmode


def test_a_misplaced_source_is_reported_with_the_map(scan):
    (finding,) = maps_of(scan.path, source_x_m=5e-3).findings
    assert "starts at x = 0.0 mm" in finding.message


def test_a_correction_that_finished_maps_cannot_take_is_reported(tmp_path):
    (finding,) = maps_of(write_maps(tmp_path / "maps.npz"), density_kg_m3=1100).findings
    assert "no account of density_kg_m3" in finding.message


def test_maps_that_are_all_holes_say_why(scan):
    maps = maps_of(scan.path, min_confidence=1)
    assert not maps.valid.any()
    assert "enough confidence" in maps.findings[0].message


@pytest.mark.parametrize("method", ["auto", *all_methods()])
@pytest.mark.parametrize("write", [write_pulse, write_ray_scan])
@pytest.mark.parametrize("kind", ["zeros", "noise", "sliver", "two rows"])
def test_useless_data_get_a_refusal_or_holes_with_a_reason(tmp_path, method, write, kind):
    arrays = dict(np.load(write(path := tmp_path / "a.npz")))
    signal, rows, columns = list(arrays)[:3]
    if kind == "sliver":
        arrays |= {signal: arrays[signal][:, :3], columns: arrays[columns][:3]}
    else:
        noise = np.random.default_rng(0).normal(0, 1e-6 * (kind != "zeros"), arrays[signal].shape)
        kept = slice(2 if kind == "two rows" else None)
        arrays |= {signal: noise[kept], rows: arrays[rows][kept]}
    np.savez(path, **arrays)
    try:
        maps = maps_of(path, method=method)
    except InputError:
        assert method != "auto"
    else:
        assert not maps.valid.any()
        assert maps.findings
