import subprocess
import sys

import numpy as np
import pytest

from swecore.simulation import examples, store, waves
from swecore.simulation.acquiring import truth_of
from swecore.simulation.examples import EXAMPLES, load_example, solved_wave, wave_path
from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_shipped_wave_is_what_the_solver_gives(name):
    solved = solved_wave(name)
    shipped = waves.unpack(wave_path(name).read_bytes())
    assert abs(shipped - solved).max() < 1e-3 * abs(solved).max()


def test_the_shipped_waves_are_small():
    assert sum(wave_path(name).stat().st_size for name in EXAMPLES) < 5e6


@pytest.mark.parametrize(
    ("name", "youngs_kpa"),
    [
        ("needle-phantom", [54.4, 21.6, 4.8]),
        ("push-lesion", [36, 8]),
        ("two-pushes", [36, 12]),
        ("tilted-needle", [40, 8]),
        ("needle-vibration", [24, 7]),
        ("liver-wave", [3 * 4.68, 3 * 2.56, 3 * 2.06]),
    ],
)
def test_each_roi_lies_wholly_in_its_tissue(name, youngs_kpa):
    truth = truth_of(EXAMPLES[name].scenario)
    for roi, expected in zip(EXAMPLES[name].rois, youngs_kpa, strict=True):
        inside = truth["youngs_modulus_pa"][roi.mask(truth.grid)]
        assert (inside.min(), inside.max()) == pytest.approx((1000 * expected,) * 2)


def test_the_sixtieth_ray_is_the_second_papers():
    truth = truth_of(EXAMPLES["liver-pointwise"].scenario)
    radius = truth.grid.radius_m
    expected = np.select([radius < 6e-3, radius < 10e-3], [2560, 4680], 2060)
    assert truth["elasticity_pa"][59] == pytest.approx(expected)


def test_two_pushes_are_two_shots_of_the_same_speckle(cache):
    for _ in ("made", "remembered"):
        example = load_example("two-pushes")
        assert [example.setup_of(shot).source_x_m for shot in example.shots] == [-0.012, 0.012]
        first, second = (shot.frames.values[..., 0].ravel() for shot in example.shots)
        assert 0.99 < abs(np.corrcoef(first, second)[0, 1]) < 0.9999


def test_listing_examples_needs_neither_numba_nor_scipy():
    code = "import sys, swecore.simulation.examples; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_unknown_example_names_the_known_ones():
    with pytest.raises(InputError, match="push-liver"):
        load_example("liver")


def test_echoes_are_made_once_and_can_be_cancelled(cache):
    reports = []
    with pytest.raises(Cancelled):
        load_example("push-liver", 1, Progress(lambda *r: reports.append(r), lambda: bool(reports)))
    assert not cache.exists()
    first = load_example("push-liver").frames
    again = load_example("push-liver", 1, Progress(is_cancelled=lambda: True)).frames
    assert np.array_equal(first.values, again.values)
    assert np.array_equal(first.grid.z_m, again.grid.z_m)
    assert not np.array_equal(first.values, load_example("push-liver", 2).frames.values)


def test_a_changed_wave_gives_new_echoes(cache, tmp_path, monkeypatch):
    before = load_example("push-liver").frames.values
    changed = tmp_path / "changed.npz"
    changed.write_bytes(waves.pack(-waves.unpack(wave_path("push-liver").read_bytes())))
    monkeypatch.setattr(examples, "wave_path", lambda name: changed)
    assert not np.array_equal(before, load_example("push-liver").frames.values)


def test_no_damage_to_a_cache_file_reaches_the_caller(cache):
    values = np.arange(3000, dtype=np.int16).reshape(30, 100)
    store.remembered(values.copy, "key")
    (path,) = cache.iterdir()
    whole = path.read_bytes()
    places = [*range(0, 200, 7), len(whole) // 2, len(whole) - 2]
    flipped = [whole[:i] + bytes([whole[i] ^ 2]) + whole[i + 1 :] for i in places]
    for damaged in (b"", b"foreign", whole[:-30], *flipped):
        path.write_bytes(damaged)
        found = store.remembered(values.copy, "key")
        assert found.dtype == values.dtype
        assert np.array_equal(found, values)


def test_the_cache_is_bounded_and_need_not_be_writable(cache, monkeypatch):
    cache.write_text("a file in the folder's place")
    assert store.remembered(lambda: np.ones(3), "key").sum() == 3
    cache.unlink()
    monkeypatch.setattr(store, "LIMIT_BYTES", 20_000)
    for key in range(6):
        store.remembered(lambda: np.zeros(1000), key)
    assert len(list(cache.iterdir())) == 2
