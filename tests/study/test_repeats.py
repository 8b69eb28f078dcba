"""Only independent repeats of one condition, by one method, are pooled."""

import datetime
import shutil

import numpy as np
import pytest
from scipy.io import savemat

import swecore
from swecore.export.tables import measurement_table, methods_table, summary_table
from swecore.io.inputs import Input
from swecore.io.recipe import Recipe, Ruler
from swecore.study.groups import PositionAxis
from swecore.study.model import Study
from swecore.study.summary import summarise
from tests.study.studies import CIRCLE, GRID, measured_of, study_of

MEAN = "E mean (kPa)"


def speeds(kpa, seed=0):
    noise = np.random.default_rng(seed).normal(0, 1e-3, GRID.shape)
    return np.sqrt(kpa / 3) * (1 + noise)


def slice_recipe(number, step_mm=0.5):
    depth, lateral = Ruler(unit="mm", step=0.5, start=10), Ruler(unit="mm", step=step_mm)
    axes = "depth", "lateral", number
    return Recipe(variable="c", holds="speed", unit="m/s", axes=axes, depth=depth, lateral=lateral)


def test_groups_and_positions_are_never_pooled():
    study = study_of(5).replace(position_axis=PositionAxis(label="Temperature", unit="°C"))
    conditions = [("A", 60.5), ("A", 37), ("B", 37), ("A", 37), (None, None)]
    for entry, (group, position) in zip(study.entries, conditions, strict=True):
        study = study.with_entry(entry.id, group=group, position=position)
    measured = measured_of(list(np.sqrt(np.array([90, 6, 30, 8, 3]) / 3)), study)
    table = summary_table(measured)
    assert table["Group"] == ["A", "A", "B", ""]
    assert table["Temperature (°C)"][:3] == [37, 60.5, 37]
    assert table[MEAN] == pytest.approx([7, 90, 30, 3])
    assert methods_table(measured)["n"] == ["2", "1", "1", "1"]
    assert not any(series.left_out for series in summarise(measured))


def test_a_date_stays_a_date():
    study = study_of(1)
    study = study.with_entry(study.entries[0].id, position=datetime.date(2026, 3, 14))
    assert measurement_table(measured_of([2], study))["Date"] == ["2026-03-14"]


@pytest.mark.parametrize("stray", [142, 9])
def test_an_outlier_is_named_in_every_table(stray):
    kpa = [*np.random.default_rng(1).normal(36, 0.7, 10), stray]
    measured = measured_of([np.sqrt(each / 3) for each in kpa])
    summary = summary_table(measured)
    assert (summary["Verdict"], summary["Outliers"]) == (["1 outlier"], ["scan10.npz"])
    assert f"scan10.npz reads {stray}.0 kPa" in " ".join(summary.notes)
    assert measurement_table(measured)["Status"][-2:] == ["Counted", "Counted; an outlier"]


def test_close_repeats_agree_and_are_not_called_reliable():
    table = summary_table(measured_of([2, 2, 2, 2.1]))
    assert table["Verdict"] == ["Consistent"]
    assert "reliable" not in str(table).lower()


def test_copies_and_conversions_of_a_file_count_once(tmp_path):
    for seed in (0, 1):
        np.savez(tmp_path / f"{seed}.npz", swv_m_s=speeds(12, seed), **GRID.axes)
    shutil.copy(tmp_path / "0.npz", tmp_path / "copy.npz")
    savemat(tmp_path / "other.mat", dict(np.load(tmp_path / "0.npz")))
    study = swecore.new_study(sorted(tmp_path.iterdir()), [CIRCLE])
    analysis = swecore.analyse(study)
    assert analysis.summary[0].n == 2
    assert analysis.measurement_table()["Status"][2:] == ["The same acquisition as 0.npz"] * 2
    (series,) = swecore.analyse(study.with_entry(study.entries[0].id, rejection="")).summary
    assert [entry.name for entry in series.entries] == ["1.npz", "copy.npz"]


def test_other_import_settings_make_no_repeat_but_another_slice_does(tmp_path):
    np.savez(path := tmp_path / "a.npz", c=np.dstack([speeds(12), speeds(13, 1)]))
    recipes = slice_recipe(1), slice_recipe(1, 0.4).replace(unit="m/s"), slice_recipe(2)
    study = Study(rois=(CIRCLE,)).adding(*(Input(path=str(path), recipe=r) for r in recipes))
    (series,) = swecore.analyse(study).summary
    assert series["youngs_modulus_pa"].mean == pytest.approx(12.5e3, rel=1e-3)


def test_no_export_names_a_folder(tmp_path):
    files = [tmp_path / name / "scan.npz" for name in ("Patient A", "Patient B", "Patient C")]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        np.savez(file, swv_m_s=speeds(12, seed), **GRID.axes)
    study = swecore.save_study(swecore.new_study(files, [CIRCLE]), tmp_path / "s.shearscope")
    files[1].unlink()
    files[2].write_text("changed")
    analysis = swecore.analyse(study.replace(liver_exam=True))
    tables = swecore.export.tables.study_tables(analysis.measured)
    assert len(analysis.measured.failures) == 2
    assert "Patient" not in repr([tables, analysis.measured.failures])
