import numpy as np
import pytest

import swecore
from swecore.io.inputs import Input
from swecore.io.recipe import Recipe, Ruler
from swecore.study.model import Study
from swecore.study.respacing import following_the_tissue
from tests.study.studies import CIRCLE, GRID

HALF = {"lateral_step_m": 0.25e-3}


def write_lesion(path, x_gain=1.0):
    """36 kPa just around `CIRCLE`, in 8 kPa."""
    z, x = GRID.positions
    kpa = np.where(np.hypot(x - 8e-3, z - 20e-3) < 5.2e-3, 36, 8)
    np.savez(path, youngs_modulus_pa=1e3 * kpa, z_m=GRID.z_m, x_m=GRID.x_m * x_gain)
    return path


def readings(study):
    return pytest.approx(swecore.analyse(study).measurement_table()["E mean (kPa)"])


def corrected(study, index, **overrides):
    after = study.with_entry(study.entries[index].id, overrides=overrides)
    return following_the_tissue(study, after)


def test_a_shared_roi_follows_a_correction_of_every_acquisition(tmp_path):
    study = swecore.new_study([write_lesion(tmp_path / f"{n}.npz") for n in "ab"], [CIRCLE])
    study = study.with_settings(source_x_m=2e-3).with_settings(**HALF)
    assert readings(study) == [36, 36]
    assert not study.entries[0].rois
    assert study.settings_for(study.entries[0]).values["source_x_m"] == pytest.approx(1e-3)
    assert readings(study.with_settings(lateral_step_m=None)) == [36, 36]


def test_a_shared_roi_follows_corrections_made_one_by_one(tmp_path):
    study = swecore.new_study([write_lesion(tmp_path / f"{n}.npz") for n in "ab"], [CIRCLE])
    for index in (0, 1):
        study = corrected(study, index, **HALF)
        assert readings(study) == [36, 36]


def test_a_shared_roi_keeps_its_place_when_the_odd_file_is_brought_into_line(tmp_path):
    files = write_lesion(tmp_path / "a.npz"), write_lesion(tmp_path / "b.npz", x_gain=2)
    study = corrected(swecore.new_study(files, [CIRCLE]), 1, lateral_step_m=0.5e-3)
    assert readings(study) == [36, 36]


def test_an_roi_follows_other_import_settings(tmp_path):
    source = Input(path=str(write_lesion(tmp_path / "a.npz")))
    study = Study().adding(source)
    study = study.with_roi(CIRCLE, study.entries[0].id)
    recipe = Recipe(lateral=Ruler(unit="mm", step=0.25, start=30), depth=Ruler(unit="cm", step=0.1))
    after = study.with_entry(study.entries[0].id, input=source.replace(recipe=recipe))
    assert readings(following_the_tissue(study, after)) == [36]


def test_a_file_that_is_away_refuses_the_correction(tmp_path):
    with pytest.raises(swecore.InputError, match=r"away\.npz"):
        swecore.new_study([tmp_path / "away.npz"], [CIRCLE]).with_settings(**HALF)
