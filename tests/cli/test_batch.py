import pytest

import swecore
from swecore.export.batch import applied_to
from swecore.study.exam import Exam, Patient
from tests.app.acquisitions import write_pulse
from tests.cli.commands import swecore_command
from tests.study.studies import CIRCLE


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exam").mkdir()
    files = [write_pulse(tmp_path / f"exam/{n}.npz", 1.5 + n / 50) for n in range(5)]
    study = swecore.new_study(
        files, [CIRCLE], ["piecewise-linear", "particle-filter"], liver_exam=True
    )
    return swecore.save_study(study, "s.shearscope")


def batch(*options):
    return swecore_command("batch", "s.shearscope", "-o", "out", "--jobs", 1, *options)


def test_another_patients_files_get_nothing_that_was_typed_about_this_one(study, tmp_path):
    patient, exam = Patient(id="8214", disclosed=("id",)), Exam(impression="Fatty", probe="C5-1")
    study = study.replace(patient=patient, exam=exam).adding_typed([20, 21])
    other = applied_to(study, [write_pulse(tmp_path / "other.npz")], tmp_path / "out")
    assert (other.patient, other.exam, other.typed_values) == (Patient(), Exam(probe="C5-1"), ())
    assert applied_to(study, [tmp_path / "exam"], tmp_path / "out") == study


def test_a_study_gives_the_scripts_numbers_and_every_file(study, tmp_path):
    run = batch("--figure", "svg", "--report")
    assert run.status == 0
    assert "Under 9 kPa" in run.out
    swecore.analyse(study).save_tables("script.csv")
    assert (tmp_path / "out/measurements.csv").read_bytes() == (
        tmp_path / "script.csv"
    ).read_bytes()
    expected = {
        "summary.csv",
        "methods.csv",
        "liver.csv",
        "tables.xlsx",
        "figure.svg",
        "report.pdf",
    }
    assert expected < {each.name for each in (tmp_path / "out").iterdir()}
    assert len(list(tmp_path.glob("out/maps/*.npz"))) == 10

    again = batch()
    assert again.out == run.out
    assert "0 computed, 5 already done" in again.errors
    assert "5 computed" in batch("--set", "density_kg_m3=1060").errors


def test_one_bad_file_is_named_and_the_rest_are_done(study, tmp_path):
    (tmp_path / "exam/broken.mat").write_text("nonsense")
    run = batch("exam")
    assert run.status == 1
    assert run.errors.count("broken.mat") == 1
    assert "5 computed, 0 already done, 1 failed" in run.errors
    assert "Reliable: n = 5" in run.out


def test_a_rerun_remakes_its_own_figure_and_leaves_the_users_files(study, tmp_path):
    batch("--figure", "png")
    figure, report = tmp_path / "out/figure.png", tmp_path / "out/report.pdf"
    before = figure.read_bytes()
    report.write_text("mine")
    swecore.save_study(study.replace(liver_exam=False), "s.shearscope")
    batch("--set", "frame_rate_hz=4000")
    assert figure.read_bytes() != before
    assert report.read_text() == "mine"
    assert not (tmp_path / "out/liver.csv").exists()


@pytest.mark.parametrize("options", [["--figure", "bmp"], ["-o", "s.shearscope"], ["--set", "x=1"]])
def test_bad_options_are_refused_before_any_work(study, tmp_path, options):
    run = batch(*options)
    assert (run.status, run.errors.count("\n")) == (2, 1)
    assert not (tmp_path / "out").exists()


def test_an_input_that_is_away_stays_in_the_tables_and_the_report(study, tmp_path):
    batch("--report", "--figure", "png")
    figure = (tmp_path / "out/figure.png").read_bytes()
    (tmp_path / "exam/0.npz").unlink()
    run = batch()
    assert (run.status, "Reliable: n = 5" in run.out) == (1, True)
    assert "0.npz: Its input could not be read" in run.errors
    assert "Failed" not in (tmp_path / "out/measurements.csv").read_text()
    assert (tmp_path / "out/figure.png").read_bytes() == figure
