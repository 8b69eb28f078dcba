import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import swecore
from swecore.io.inputs import Input
from swecore.study.links import DifferentContents
from swecore.study.model import Study
from swecore.study.storage import check_inputs, load_study, relink, save_study
from swecore.support.errors import InputError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")


@pytest.fixture
def saved(tmp_path):
    """A study's path, with two inputs in one folder and a third in the folder beside it."""
    inputs = [tmp_path / "lab" / name for name in ("día 1/a.npz", "día 1/b.npz", "día 2/a.npz")]
    for path in inputs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(path))
    rois = [swecore.circle("=1+1", 1, 2, 3), swecore.polygon("μ", [(0, 0), (1, 0), (0, 1)])]
    study = swecore.new_study([*inputs, "example:push-liver:3"], rois, min_confidence=0.7)
    save_study(study, tmp_path / "lab" / "study.shearscope")
    return tmp_path / "lab" / "study.shearscope"


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def test_a_study_reads_back_equal(saved):
    study = load_study(saved).replace(thresholds=swecore.load_preset("liver"), liver_exam=True)
    study = study.with_entry(study.entries[1].id, rejection="", overrides={"frame_rate_hz": 2e3})
    assert save_study(study, saved) == study == load_study(saved)


def test_the_file_holds_defaults_relative_paths_and_hashes(saved):
    document = json.loads(saved.read_text())
    assert document["software_version"] == swecore.__version__
    assert document["study"]["settings"]["values"] == load_study(saved).settings.all_values()
    assert "seed" in document["study"]["settings"]["values"]
    first = document["study"]["entries"][0]
    assert (first["input"]["path"], len(first["sha256"])) == ("día 1/a.npz", 64)


def test_a_folder_can_be_moved_whole(saved, tmp_path):
    shutil.move(saved.parent, tmp_path / "archive")
    assert check_inputs(load_study(tmp_path / "archive" / saved.name)) == ()


@posix_only
def test_paths_survive_a_linked_folder(saved, tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep/er")
    save_study(load_study(saved), tmp_path / "link" / "copy.shearscope")
    assert check_inputs(load_study(tmp_path / "link" / "copy.shearscope")) == ()


def test_relinking_one_input_finds_its_neighbours(saved, tmp_path):
    (tmp_path / "new").mkdir()
    for day in ("día 1", "día 2"):
        shutil.move(saved.parent / day, tmp_path / "new")
    study = load_study(saved)
    broken = check_inputs(study)
    assert [link.is_missing for link in broken] == [True] * 3
    assert "a.npz" in broken[0].message
    assert check_inputs(relink(study, study.entries[0].id, tmp_path / "new/día 1/a.npz")) == ()


def test_a_namesake_with_other_contents_is_not_adopted(saved, tmp_path):
    shutil.move(saved.parent / "día 1", tmp_path / "new")
    (tmp_path / "new/b.npz").write_text("another patient")
    study = load_study(saved)
    study = relink(study, study.entries[0].id, tmp_path / "new/a.npz")
    assert [link.entry.name for link in check_inputs(study)] == ["b.npz"]


def test_a_changed_input_stays_flagged_until_it_is_accepted(saved):
    changed = saved.parent / "día 1/b.npz"
    changed.write_text("other")
    save_study(load_study(saved), saved)
    study = load_study(saved)
    (link,) = check_inputs(study)
    assert not link.is_missing
    assert any(
        "b.npz has changed" in each
        for each in swecore.analyse(study.replace(entries=(link.entry,))).measured.failures
    )
    with pytest.raises(DifferentContents):
        relink(study, link.entry.id, changed)
    assert check_inputs(relink(study, link.entry.id, changed, accept_changes=True)) == ()


def test_every_file_of_an_input_is_hashed(tmp_path):
    files = [tmp_path / f"a_{end}" for end in ("parameters.mat", "IQreal.bin", "IQimag.bin")]
    for file in files:
        file.write_text("one")
    study = save_study(Study().adding(Input(path=str(files[0]))), tmp_path / "s.shearscope")
    files[2].write_text("other")
    assert len(check_inputs(study)) == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: d.update(format_version=3), "newer ShearScope"),
        (lambda d: d.update(software_version="99.0", study={"novel": 1}), r"newer .*\(99.0\)"),
        (lambda d: d.update(format="other"), "not a ShearScope study"),
        (lambda d: d.pop("format_version"), "damaged"),
        (lambda d: d.pop("study"), "damaged"),
        (lambda d: d["study"]["rois"][0]["shape"].update(diameter_m=-1), "damaged.*diameter_m"),
        (lambda d: d["study"]["settings"]["values"].update(min_confidence=7), "min_confidence"),
        (lambda d: d["study"]["entries"][0].update(overrides={"magic": 1}), "magic"),
        (lambda d: d["study"]["entries"].append(d["study"]["entries"][0]), "same id"),
    ],
)
def test_unusable_documents_are_explained(saved, change, words):
    edit(saved, change)
    with pytest.raises(InputError, match=words):
        load_study(saved)


@pytest.mark.parametrize("contents", [b"", b'{"format": "Shear', b"\xff\xfe\x00", b"[" * 10**5])
def test_broken_text_is_explained(saved, contents):
    saved.write_bytes(contents)
    with pytest.raises(InputError, match=r"study\.shearscope is damaged"):
        load_study(saved)


@posix_only
def test_a_full_disk_leaves_the_last_good_file(saved):
    import resource

    before, study = saved.read_bytes(), load_study(saved).replace(title="new")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(InputError, match="could not be written"):
            save_study(study, saved)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saved.read_bytes() == before
    assert not list(saved.parent.glob(".*"))


@posix_only
def test_a_kill_during_a_save_leaves_the_last_good_file(saved):
    before = saved.read_bytes()
    script = (
        "import os, signal, sys, swecore\n"
        "study = swecore.load_study(sys.argv[1]).replace(title='new')\n"
        "os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)\n"
        "swecore.save_study(study, sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == -signal.SIGKILL
    assert saved.read_bytes() == before


def test_version_1_still_opens():
    """The file must never be remade: if this fails, teach `load_study` to convert it."""
    study = load_study(Path(__file__).with_name("version-1.shearscope"))
    phantom, moved = study.entries
    assert study.methods_for(phantom) == ("particle-filter", "piecewise-linear")
    assert study.settings.all_values()["seed"] == 7
    assert [roi.shape.kind for roi in study.rois_for(moved)] == ["rectangle", "polygon", "circle"]
    assert study.settings_for(moved).values["frame_rate_hz"] == 2500
    assert (moved.rejection, moved.input.recipe.variable) == ("Probe slipped", "acq/rf")
    assert study.thresholds.cuts[0].values == (2310, 3620)
    assert [link.entry for link in check_inputs(study)] == [moved]


def test_namesakes_get_distinct_names():
    study = Study().adding(Input(path="/a/scan.mat"), Input(path="/b/scan.mat"))
    study = study.adding(Input(path="/b/scan.mat"), Input(path="/b/other.mat"))
    names = [entry.name for entry in study.entries]
    assert names == ["scan.mat", "scan.mat (2)", "scan.mat (3)", "other.mat"]
