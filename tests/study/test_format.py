import datetime
import json
from pathlib import Path

import pytest

import swecore
from swecore.analysis.alignment import Alignment, Landmark
from swecore.data.roi import Line
from swecore.study.exam import Exam, Job, Patient, TypedValue
from swecore.study.groups import PositionAxis

VERSION_1 = Path(__file__).with_name("version-1.shearscope")
VERSION_2 = VERSION_1.with_stem("version-2")
DAY = datetime.date(2026, 3, 14)


def edited_version_1(folder, change):
    document = json.loads(VERSION_1.read_text())
    change(document["study"])
    (path := folder / "old.shearscope").write_text(json.dumps(document))
    return swecore.load_study(path)


def without_ids(value):
    if isinstance(value, dict):
        return {key: without_ids(each) for key, each in value.items() if key != "id"}
    return [*map(without_ids, value)] if isinstance(value, tuple) else value


def test_all_that_a_clinic_or_a_lab_adds_reads_back_equal(tmp_path):
    roi = swecore.circle("Lesion", 0, 20, 5).replace(nominal_pa=36e3)
    study = swecore.new_study(["example:push-liver:1", "example:push-liver:2"], [roi])
    study = study.with_entry(study.entries[0].id, group="Before", position=DAY)
    study = study.with_entry(study.entries[1].id, position=86400)
    landmark = Landmark(own_m=(0, 0.01), reference_m=(0.001, 0.01))
    study = study.with_line(Line(name="Width", start_m=(0, 0), end_m=(0, 0.01))).replace(
        job="ablation",
        position_axis=PositionAxis(label="Time", unit="s"),
        alignments={"Before": Alignment(dx_m=0.001, landmarks=(landmark,))},
        typed_values=(TypedValue(value=1.4, quantity="swv_m_s", position=DAY),),
        patient=Patient(name="肝臓", id="7", birth_date=DAY, disclosed=("id", "sex")),
        exam=Exam(date=DAY, fasting_h=4, impression="Two\nlines"),
        colors=study.colors.replace(bmode_contrast=2),
    )
    swecore.save_study(study, tmp_path / "new.shearscope")
    again = swecore.load_study(tmp_path / "new.shearscope")
    assert again == study
    kept = swecore.load_study(VERSION_2)
    assert without_ids(kept.model_dump()) == without_ids(study.model_dump())
    assert [entry.position for entry in again.entries] == [DAY, 86400.0]
    assert again.patient.identifiers() == {"id": "7"}
    assert again.colors.bmode_limits == (0.25, 0.75)


@pytest.mark.parametrize(("was_liver", "job"), [(True, Job.LIVER_EXAM), (False, Job.RESEARCH)])
def test_version_1_gets_its_job(tmp_path, was_liver, job):
    study = edited_version_1(tmp_path, lambda study: study.update(liver_exam=was_liver))
    assert (study.job, study.liver_exam) == (job, was_liver)


def test_version_1_loses_the_folders_in_its_names_and_keeps_the_users_own(tmp_path):
    names = "Patient A/scan 2.mat", "Patient B/scan 2.mat (2)", "Left/right", "Patient C/old.mat"

    def rename(study):
        study["entries"] = [study["entries"][1] | {"name": name, "id": name} for name in names]

    found = [entry.name for entry in edited_version_1(tmp_path, rename).entries]
    assert found == ["scan 2.mat", "scan 2.mat (2)", "Left/right", "old.mat"]


def test_a_mark_pasted_with_its_id_is_kept_beside_the_original(tmp_path):
    def paste(study):
        own = study["entries"][1]
        for marks in (study["rois"], own["rois"], own["lines"]):
            marks.append(marks[0] | {"name": "Copy"})

    study = edited_version_1(tmp_path, paste)
    entry = study.entries[1]
    names = [each.name for each in (*study.rois_for(entry), *study.lines_for(entry))]
    assert names == ["Inclusion", "Margin", "Copy", "Liver", "Copy", "Width", "Copy"]


def test_20000_rois_are_refused_in_a_sentence(tmp_path):
    with pytest.raises(swecore.InputError, match="up to 1000 ROIs, not 20000"):
        edited_version_1(tmp_path, lambda study: study.update(rois=study["rois"] * 10_000))
    with pytest.raises(swecore.InputError, match="up to 1000 ROIs"):
        swecore.new_study([], [swecore.circle("A", 0, 0, 1)] * 20_000)
