"""The command line measures a study's acquisitions as the study does."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import swecore
from swecore.io.inputs import Input
from swecore.io.recipe import save_recipe
from swecore.study.model import Study
from tests.cli.commands import swecore_command
from tests.study.studies import CIRCLE
from tests.study.test_repeats import slice_recipe, speeds
from tests.study.test_respacing import write_lesion

RECONSTRUCT = "reconstruct", "-o", "maps.npz", "--rois", "s.shearscope", "--table", "rois.csv"
BATCH = "batch", "s.shearscope", "-o", "out", "--jobs", 1


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = swecore.new_study([write_lesion(tmp_path / "a.npz")])
    study = study.with_roi(CIRCLE, study.entries[0].id)
    swecore.save_study(study.replace(thresholds=swecore.load_preset("ablation")), "s.shearscope")


def means(path):
    rows = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    return pytest.approx([float(row["E mean (kPa)"]) for row in rows], rel=1e-3)


def test_an_roi_follows_a_spacing_that_is_set(study):
    swecore_command(*BATCH, "--set", "lateral_step_m=0.00025")
    swecore_command(*RECONSTRUCT, "a.npz", "--set", "lateral_step_m=0.00025")
    assert means("out/measurements.csv") == [36]
    assert means("rois.csv") == [36]


def test_a_copy_gets_the_studys_rois_and_thresholds(study):
    swecore_command(*RECONSTRUCT, shutil.copy("a.npz", "b.npz"))
    assert means("rois.csv") == [36]
    assert np.load("maps.npz")["class_names"].tolist() == ["Untreated", "Partial", "Ablated"]


def test_an_input_that_has_changed_is_refused(study):
    run = swecore_command(*RECONSTRUCT, write_lesion("a.npz", x_gain=2))
    assert (run.status, Path("maps.npz").exists()) == (2, False)
    assert "has changed" in run.errors


def test_acquisitions_that_share_a_file_all_survive_a_recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("a.npz", c=np.dstack([speeds(kpa, kpa) for kpa in (11, 12, 13)]))
    inputs = (Input(path=str(tmp_path / "a.npz"), recipe=slice_recipe(n)) for n in (1, 2, 3))
    swecore.save_study(Study(rois=(CIRCLE,)).adding(*inputs), "s.shearscope")
    save_recipe("r.json", slice_recipe(2, step_mm=0.1))
    swecore_command(*BATCH, "--recipe", "r.json")
    swecore_command(*RECONSTRUCT, "a.npz", "--recipe", "r.json")
    assert means("out/measurements.csv") == [11, 12, 13]
    assert means("rois.csv") == [12]
