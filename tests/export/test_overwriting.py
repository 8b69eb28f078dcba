"""Only what ShearScope wrote is replaced, and only by something whole."""

import errno
import json
from pathlib import Path

import h5py
import nrrd
import numpy as np
import pypdf
import pytest
import tifffile
from scipy.io import loadmat, savemat

import swecore
from swecore.export.overwriting import CONTENTS, WouldOverwrite
from swecore.export.secondary_capture import write_secondary_capture
from tests.app.acquisitions import write_maps, write_pulse
from tests.cli.commands import swecore_command
from tests.study.studies import CIRCLE

FRAMES = np.ones((40, 5, 6), np.float32)


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    files = [write_maps(Path(f"data/{speed:g}.npz"), speed, speed) for speed in (2.0, 3.0)]
    return swecore.save_study(swecore.new_study(files, [CIRCLE]), "s.shearscope")


def reconstruct(output, *options):
    return swecore_command("reconstruct", "data/2.npz", "-o", output, *options)


def batch(*options):
    return swecore_command("batch", "s.shearscope", "-o", "out", "--jobs", 1, *options)


def folder():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def numbered_groups(path):
    with h5py.File(path, "w") as file:
        file.update({f"{number}/frame": frame for number, frame in enumerate(FRAMES)})


def workspace_with_a_result(path):
    reconstruct(path)
    loaded = {name: v for name, v in loadmat(path).items() if not name.startswith("__")}
    savemat(path, loaded | {"force_n": [1, 2]})


FOREIGN = {
    "cells.mat": lambda path: savemat(path, {"frames": np.fromiter(FRAMES, object)}),
    "workspace.mat": workspace_with_a_result,
    "groups.h5": numbered_groups,
    "dict.npz": lambda path: np.savez(path, scan={"rf": FRAMES}),
    "maps.npz": lambda path: write_maps(Path(path)),
    "damaged.npz": lambda path: Path(path).write_bytes(b"PK cut short"),
    "simulated.npz": lambda path: swecore_command("simulate", "liver-wave", "-o", path),
    "stack.tif": lambda path: tifffile.imwrite(path, FRAMES),
    "volume.nrrd": lambda path: nrrd.write(path, FRAMES),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_data_is_replaced_only_when_asked(name):
    FOREIGN[name](name)
    before, result = Path(name).read_bytes(), swecore.reconstruct("data/2.npz")
    run = reconstruct(name)
    assert (run.status, "--overwrite" in run.errors) == (2, True)
    with pytest.raises(WouldOverwrite):
        swecore.write_maps(name, result, swecore.load_preset("neutral"))
    assert Path(name).read_bytes() == before
    assert reconstruct(name, "--overwrite").status == 0
    assert Path(name).read_bytes() != before
    assert reconstruct(name, "--roi", "circle:0,20,5").status == 0


def test_no_option_replaces_the_input():
    assert "is an input" in reconstruct("data/2.npz", "--overwrite").errors


def test_a_result_of_the_first_release_and_an_empty_file_are_replaced():
    first = "z_m x_m swv_m_s youngs_modulus_pa confidence speed_kind tissue_class density_kg_m3 "
    first += "method settings diagnosis class_names threshold_source thresholds shearscope_version"
    np.savez("old.npz", **dict.fromkeys(first.split(), 0), roi_masks=FRAMES, bmode_z_m=0)
    Path("empty.npz").touch()
    for name in ("old.npz", "empty.npz"):
        assert reconstruct(name).status == 0
        assert CONTENTS in np.load(name)


def test_a_simulation_replaces_only_its_like():
    write_pulse("fem.npz", truth_swv_m_s=np.ones((41, 61)))
    runs = [swecore_command("simulate", "liver-wave", "-o", n) for n in ("fem.npz", "a.h5", "a.h5")]
    assert [run.status for run in runs] == [2, 0, 0]


def test_a_dicom_picture_replaces_only_its_like():
    picture = np.zeros((4, 4, 3), np.uint8)
    for _ in range(2):
        write_secondary_capture("a.dcm", picture)
    Path("a.dcm").write_bytes(Path("a.dcm").read_bytes().replace(b"ShearScope", b"A scanner "))
    with pytest.raises(WouldOverwrite):
        write_secondary_capture("a.dcm", picture)


def test_a_study_is_never_saved_over_data(study):
    with pytest.raises(swecore.InputError, match="would be lost"):
        swecore.save_study(study, "data/2.npz")


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_batch_leaves_the_users_table(is_edited):
    batch() if is_edited else Path("out").mkdir()
    Path("out/summary.csv").write_text("mine")
    before, run = folder(), batch("--set", "min_confidence=0.6")
    assert (run.status, "summary.csv" in run.errors, folder()) == (2, True, before)
    assert batch("--overwrite").status == 0
    assert "Liver" in Path("out/summary.csv").read_text("utf-8")


def test_a_batch_folder_of_the_first_release_is_ours():
    Path("out/maps").mkdir(parents=True)
    Path("out/maps/written.txt").write_text("summary.csv\nliver.csv")
    for name in ("summary.csv", "liver.csv", "tables.xlsx"):
        Path("out", name).write_text("old")
    assert batch().status == 0
    assert b"old" not in folder().values()


def test_the_last_good_outputs_outlast_absent_data():
    batch("--report")
    before = folder()
    Path("data").rename("unplugged")
    run = batch("--report")
    assert (run.status, "left as they were" in run.errors, folder()) == (1, True, before)


@pytest.mark.parametrize("failing", [".npz", ".csv", ".pdf"])
def test_the_last_good_outputs_outlast_a_full_disk(failing, monkeypatch):
    batch("--report")
    before, real_open = folder(), Path.open

    def open_unless_full(path, mode="r", *rest, **options):
        if "w" in mode and path.suffix == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", open_unless_full)
    run = batch("--set", "min_confidence=0.6")
    assert (run.status > 0, "No space left" in run.errors) == (True, True)
    assert ".partial" not in run.errors
    assert folder().keys() == before.keys()
    for path, contents in folder().items():
        assert contents == before[path] or (path.parent.name == "maps" and failing != ".npz")


def test_a_run_killed_among_its_files_disowns_none(study, monkeypatch):
    batch()
    swecore.save_study(study.replace(rois=(CIRCLE.replace(name="Other"),)), "s.shearscope")
    with monkeypatch.context() as patch:
        patch.setattr("swecore.export.folder.move", lambda *paths: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            batch()
    assert batch().status == 0


def test_everything_and_a_batch_remake_each_others_files(study):
    def renamed(name):
        return swecore.save_study(study.replace(rois=(CIRCLE.replace(name=name),)), "s.shearscope")

    swecore.analyse(study).save_everything("out")
    renamed("Spleen")
    assert batch().status == 0
    assert "Spleen" in pypdf.PdfReader("out/report.pdf").pages[0].extract_text()
    swecore.analyse(renamed("Kidney")).save_everything("out")
    assert "Kidney" in Path("out/summary.csv").read_text("utf-8")
    assert [list(np.load(p)["roi_names"]) for p in Path("out/maps").iterdir()] == [["Kidney"]] * 2
    assert "report.pdf" in json.loads(Path("out/.shearscope-files.json").read_bytes())


def test_the_demo_leaves_the_users_picture():
    Path("ingle-figure-2.png").write_text("mine")
    assert swecore_command("demo", "-o", ".").status == 2
