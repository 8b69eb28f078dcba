import datetime

import numpy as np
import pytest

import swecore
from swecore.data.grid import PolarGrid
from swecore.export.liver_tables import liver_table, visits_table
from swecore.export.tables import study_tables
from swecore.io.inputs import Input
from swecore.study.exam import Exam
from swecore.study.guideline import rule_of_four
from swecore.study.liver import CONFIRM_SOURCE
from swecore.study.summary import Verdict
from tests.app.acquisitions import write_pulse
from tests.exact_push import GRID, push
from tests.io.pictures.screens import HIGH_KPA, RECIPE, Scan, save_dicom
from tests.study.studies import CIRCLE

FIVE = [6.0, 6.2, 5.9, 6.4, 6.1]


def typed(values, **changes):
    return swecore.new_study([], liver_exam=True).replace(**changes).adding_typed(values)


def pulses(folder, speeds, rois=(CIRCLE,), **variables):
    files = [write_pulse(folder / f"{n}.npz", each, **variables) for n, each in enumerate(speeds)]
    return swecore.new_study(files, rois, "piecewise-linear", liver_exam=True)


def reading_of(study):
    (reading,) = swecore.analyse(study).liver
    return reading


@pytest.mark.parametrize(
    ("kpa", "start"),
    [
        (5, "Up to 5"),
        (5.1, "Under 9"),
        (8.96, "9 to 13"),
        (13, "9 to 13"),
        (17, "Over 13"),
        (17.1, "Over 17"),
    ],
)
def test_rule_of_four(kpa, start):
    assert rule_of_four(1000 * kpa).startswith(start)


def test_a_viscous_liver_has_one_number_with_its_moduli_beside_it(tmp_path):
    motion, _ = push(2000, 2.0, noise_m=5e-8)
    arrays = {"displacement_m": motion.values, "t_s": motion.t_s, **GRID.axes}
    np.savez(tmp_path / "a.npz", source="push", source_x_m=0.0, **arrays)
    analysis = swecore.analyse(swecore.new_study([tmp_path / "a.npz"], [CIRCLE], liver_exam=True))
    (reading,), (result,) = analysis.liver, analysis.results()
    kpa = reading.modulus.median / 1e3
    # Timed on this wave without its noise.
    assert reading.speed.median == pytest.approx(1.69, rel=0.05)
    assert (reading.elasticity.median, reading.viscosity.median) == pytest.approx((2000, 2), 0.1)
    assert swecore.measure(result.maps, CIRCLE)["youngs_modulus_pa"].mean / 1e3 == kpa
    assert analysis.measurement_table()["E mean (kPa)"] == [kpa]
    assert liver_table(analysis.measured)["Stiffness (kPa)"] == [kpa]

    saved = tmp_path / "maps.npz"
    swecore.write_maps(saved, swecore.reconstruct(tmp_path / "a.npz"), swecore.load_preset("liver"))
    again = reading_of(swecore.new_study([saved], [CIRCLE], liver_exam=True))
    assert again.modulus.median / 1e3 == pytest.approx(kpa)


def test_an_exam_gets_a_category_only_once_it_is_reliable(tmp_path):
    study = pulses(tmp_path, [1.9, 2.0, 2.05, 1.95, 3.4, 3.5, 2.1])
    reading = reading_of(study)
    assert (reading.verdict, reading.category) == (Verdict.UNRELIABLE, None)
    assert "Check 4.npz, 5.npz" in reading.conclusion
    for entry in study.entries[4:6]:
        study = study.with_entry(entry.id, rejection="Rib")
    reading = reading_of(study)
    assert reading.modulus.median == pytest.approx(12e3, rel=0.02)
    assert reading.category.startswith("9 to 13")
    assert "Radon-sum group speed from velocity" in str(reading)


@pytest.mark.parametrize(
    ("count", "technique", "need"),
    [(3, "2d", "Add 2 more"), (5, "2d", None), (9, "point", "Add 1 more measurement,")],
)
def test_the_count_that_is_needed(count, technique, need):
    reading = reading_of(typed((FIVE * 2)[:count], exam=Exam(technique=technique)))
    assert [each[: len(need)] for each in reading.needs] == [need] * bool(need)
    assert (reading.category is None) == bool(need)


def test_rois_must_lie_well_below_the_capsule(tmp_path):
    study = pulses(tmp_path, [2.0]).adding_typed([12, 12.5, 11, 13])
    assert reading_of(study.replace(exam=Exam(capsule_depth_m=5e-3))).category
    reading = reading_of(study.replace(exam=Exam(capsule_depth_m=6e-3)))
    assert (reading.n, reading.verdict, reading.category) == (5, Verdict.TOO_FEW, None)
    assert "(a depth of 21 mm) in 0.npz." in reading.conclusion


def test_copies_of_one_file_are_one_acquisition(tmp_path):
    reading = reading_of(pulses(tmp_path, [2] * 5))
    assert (reading.n, reading.category) == (1, None)
    assert reading.left_out[0].reason == "The same acquisition as 0.npz"


def test_the_best_founded_reading_comes_first(tmp_path):
    study = pulses(tmp_path, [2, 2.01], (swecore.circle("Stray", 60, 20, 10), CIRCLE))
    readings = swecore.analyse(study.adding_typed([2.0], "m/s")).liver
    assert [(each.roi_name, each.n) for each in readings] == [("Liver", 3), ("Stray", 0)]


def test_only_a_push_gets_a_category(tmp_path):
    study = pulses(tmp_path, [2], source="needle")
    assert "only for a radiation force push" in reading_of(study).left_out[0].reason
    assert swecore.analyse(study.replace(liver_exam=False)).liver == ()
    unstated = pulses(tmp_path, [2], source="").adding_typed([12] * 4)
    assert (reading_of(unstated).n, reading_of(unstated).needs) == (5, (CONFIRM_SOURCE,))
    assert reading_of(unstated.with_settings(source="push")).category


def test_visits_go_by_date_and_are_never_pooled():
    study = swecore.new_study([], liver_exam=True)
    for month, gain, count in [(9, 1.5, 5), (1, 1, 5), (5, 1.08, 5), (12, 1, 3)]:
        values = np.multiply(FIVE[:count], gain)
        study = study.adding_typed(values, position=datetime.date(2026, month, 1))
    table = visits_table(swecore.analyse(study).measured)
    assert table["Date"] == ["2026-01-01", "2026-05-01", "2026-09-01", "2026-12-01"]
    assert table["Median stiffness (kPa)"] == pytest.approx([6.1, 6.588, 9.15, 6])
    assert table["Change (%)"][1:3] == pytest.approx([8, 100 * (1.5 / 1.08 - 1)])
    assert table["Since the first (%)"][2] == pytest.approx(50)
    assert table["Trend"] == ["", "Stable", "Stiffer", "Not judged"]


@pytest.mark.parametrize("earlier", [{"position": datetime.date(2026, 1, 5)}, {"group": "First"}])
@pytest.mark.parametrize("name", [None, "Second"])
def test_files_follow_a_visit_that_was_typed_in(tmp_path, earlier, name):
    study = pulses(tmp_path, [2]).adding_typed(FIVE, **earlier)
    study = study.with_group(name, [study.entries[0].id])
    measured = swecore.analyse(study).measured
    assert visits_table(measured)["Median stiffness (kPa)"] == pytest.approx([6.1, 12], rel=0.02)
    assert liver_table(measured)["Acquisition"][0] == "0.npz"


def test_the_tables_carry_the_scope_and_the_circumstances():
    study = typed(FIVE, exam=Exam(fasting_h=1, confounders=("Heart failure",)))
    notes = " ".join(study_tables(swecore.analyse(study).measured)[-1].notes)
    for words in ("fasted for 1 h", "Heart failure", "viral hepatitis", "not checked"):
        assert words in notes


@pytest.mark.parametrize(("value", "unit"), [(6100, "kPa"), (0, "kPa"), (np.nan, "m/s"), (6, "Pa")])
def test_a_typed_value_that_no_tissue_has_is_refused(value, unit):
    with pytest.raises(swecore.InputError, match="is not a stiffness"):
        typed([]).adding_typed([value], unit)


@pytest.mark.parametrize(("radius_mm", "depth_mm"), [(50, 10), (35, 25), (None, np.nan)])
def test_a_sectors_depth_is_from_the_probes_face(tmp_path, radius_mm, depth_mm):
    grid = PolarGrid(np.pi / 2 + np.linspace(-0.25, 0.25, 61), np.linspace(0.05, 0.07, 41))
    t_s, distance_m = np.arange(80) / 5000, np.abs(grid.positions[1])[..., None]
    wave = 1e-5 * np.exp(-(((t_s - 3e-3 - distance_m / 2) / 1e-3) ** 2))
    stated = {"probe_radius_m": radius_mm / 1e3} if radius_mm else {}
    np.savez(tmp_path / "a.npz", displacement_m=wave, t_s=t_s, source="push", **grid.axes, **stated)
    roi = swecore.circle("Liver", 8, np.sqrt(60**2 - 8**2), 10)
    study = swecore.new_study([tmp_path / "a.npz"], [roi], "cross-correlation", liver_exam=True)
    reading = reading_of(study.adding_typed([12] * 4))
    assert reading.counted[0].depth_m * 1e3 == pytest.approx(depth_mm, nan_ok=True)
    assert (reading.category is None) == (depth_mm < 15)
    assert ("The depth is not known, and was not checked." in reading.caveats) == (not radius_mm)


def test_a_scanners_pictures_make_an_exam(tmp_path):
    scans = [Scan(shares=(0.2 + n / 100,) * 2, ripple=0.02, seed=n) for n in range(5)]
    files = [save_dicom(tmp_path / f"{n}.dcm", scan) for n, scan in enumerate(scans)]
    study = swecore.new_study([], [swecore.circle("Liver", 27, 15, 10)], liver_exam=True)
    study = study.adding(*(Input(path=str(each), recipe=RECIPE) for each in files))
    reading = reading_of(study)
    assert reading.modulus.median / 1e3 == pytest.approx(0.22 * HIGH_KPA, rel=0.03)
    assert (reading.n, reading.needs, reading.moduli) == (5, (), "")
    assert "read from its picture" in reading.method


def test_a_liver_beyond_the_scanners_scale_gets_no_category(tmp_path):
    file = save_dicom(tmp_path / "a.dcm", Scan(shares=(0.7, 1.3)))
    study = swecore.new_study([], [swecore.circle("Liver", 30, 16, 8)], liver_exam=True)
    study = study.adding(Input(path=str(file), recipe=RECIPE)).adding_typed([58] * 4)
    (need,) = reading_of(study).needs
    assert need.startswith("Widen the scanner's colour scale")
