"""The report, read back by other libraries than the one that writes it."""

import datetime
import io
import shutil
import subprocess

import pydicom
import pypdf
import pypdfium2
import pytest

import swecore
from swecore.data.roi import Line
from swecore.export.report import typesetting
from swecore.export.report.document import report_pdf
from swecore.export.table import Column, Table
from swecore.study.exam import Job, TypedValue
from tests.app.acquisitions import write_maps, write_pulse
from tests.cli.commands import swecore_command
from tests.study.studies import CIRCLE, measured_of, study_of

PATIENT = swecore.Patient(
    name="Øst, Zoë", id="4711", birth_date="1961-02-03", disclosed=("name", "birth_date")
)


def pages_of(pdf):
    return [
        " ".join(each.extract_text().split()) for each in pypdf.PdfReader(io.BytesIO(pdf)).pages
    ]


def assert_within_margins(pdf):
    for page in pypdfium2.PdfDocument(pdf):
        text = page.get_textpage()
        for left, bottom, right, _ in map(text.get_rect, range(text.count_rects())):
            assert bottom > 15
            assert typesetting.MARGIN - 2 < left < right < page.get_width() - typesetting.MARGIN + 2


@pytest.fixture
def lesion(tmp_path):
    rois = [swecore.circle("Lesion", 5, 20, 8), swecore.rectangle("Around", -8, 22, 4, 6)]
    study = swecore.new_study([write_maps(tmp_path / "maps.npz")], rois)
    line = Line(name="Across", start_m=(0, 0.02), end_m=(0.01, 0.02))
    return study.with_line(line).replace(job=Job.ABLATION, patient=PATIENT)


def test_a_report_holds_the_exam_the_sizes_and_the_classes(lesion, tmp_path):
    exam = swecore.Exam(
        date="2026-03-04",
        probe="C5-1",
        fasting_h=6,
        confounders=("Congestion", "Hepatitis"),
        impression="<b>Stiff</b> & $x^$\nSecond line",
        signed_by="The reader",
    )
    swecore.analyse(lesion.replace(exam=exam)).save_report(path := tmp_path / "r.pdf")
    pages = pages_of(path.read_bytes())
    text = " ".join(pages)
    assert pages[0].startswith("Patient Øst, Zoë Date of birth 1961-02-03")
    assert all("Øst, Zoë" in page and "research use" in page for page in pages)
    assert "4711" not in text
    assert f"Page 1 of {len(pages)}" in pages[0]
    for words in (
        "Exam date 2026-03-04",
        "Probe C5-1",
        "Fasting 6 hours",
        "Congestion; Hepatitis",
        "<b>Stiff</b> & $x^$ Second line",
        "Signature: The reader",
        "Circle 8.0 50.3 20.0 5.0",
        "Rectangle 4.0 × 6.0 24.0 22.0 -8.0",
        "Across maps.npz 10.0",
        "48.00",
        "Thresholds: Neutral",
    ):
        assert words in text
    assert text.count("not a medical device") == 1
    assert "Simulated" not in text
    assert "ρ" not in text.partition("Appendix")[0]


def test_five_methods_keep_every_map_and_every_sd(tmp_path):
    methods = "wave-inversion", "cross-correlation", "particle-filter", "piecewise-linear"
    methods += ("dispersion",)
    study = swecore.new_study([write_pulse(tmp_path / "a.npz", rows=21)], [CIRCLE], methods)
    analysis = swecore.analyse(study)
    analysis.save_report(path := tmp_path / "r.pdf")
    text = " ".join(pages_of(path.read_bytes()))
    assert all(cell in text for cell in analysis.methods_table().shown()[0])
    assert sum(len(page.images) for page in pypdf.PdfReader(path).pages) == 4  # Of 10 panels.
    assert_within_margins(path.read_bytes())


def test_a_large_study_with_long_names_loses_nothing():
    rois = tuple(swecore.circle(f"{'long ' * 30}end{n}", 0, 20, 10) for n in range(4))
    exam = swecore.Exam(impression="Word after word. " * 900 + "The end.", indication="x" * 9000)
    study = study_of(12, rois).replace(title="W" * 300, exam=exam)
    pdf = report_pdf(measured_of([2] * 12, study), [])
    text = " ".join(pages_of(pdf))
    assert "…" not in text
    assert "The end." in text
    assert all(text.count(f"end{n}") >= 12 for n in range(4))
    assert_within_margins(pdf)


def test_a_wide_table_is_split_and_each_part_names_its_rows():
    row = {Column("ROI"): "Liver"} | {Column(f"Speed {n} (m/s)", 2): n + 0.25 for n in range(40)}
    pdf = typesetting.typeset(lambda: typesetting.table(Table.of("", [row])), "", "", "")
    (text,) = pages_of(pdf)
    assert all(f" {n}.25" in text for n in range(40))
    assert text.count("Liver") > 1
    assert_within_margins(pdf)


@pytest.mark.parametrize(
    "name", ["王小明", "やまだ タロウ", "김민준", "Иванова", "Παππάς", "Nguyễn", "สมชาย", "𠮷😀"]
)
def test_every_script_stays_text(name):
    study = study_of(1, (CIRCLE.replace(name=name),)).replace(patient=PATIENT.replace(name=name))
    pdf = report_pdf(measured_of([2], study), [])
    assert pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range().count(name) >= 2


def test_hebrew_runs_from_the_right():
    study = study_of(1, (CIRCLE,)).replace(title="אבג")
    text = pypdfium2.PdfDocument(report_pdf(measured_of([2], study), []))[0].get_textpage()
    letters = {text.get_text_range(n, 1): text.get_charbox(n)[0] for n in range(text.count_chars())}
    assert letters["א"] > letters["ב"] > letters["ג"]


@pytest.mark.parametrize("patient", [PATIENT, PATIENT.replace(disclosed=())])
def test_a_dicom_report_is_valid_and_names_only_what_is_ticked(lesion, patient, tmp_path):
    study = lesion.replace(patient=patient, exam=swecore.Exam(date=datetime.date(2026, 3, 4)))
    swecore.analyse(study).save_report(path := tmp_path / "r.dcm")
    file = pydicom.dcmread(path)
    named = ("Øst^Zoë", "19610203") if patient.disclosed else ("", "")
    assert (file.PatientName, file.PatientBirthDate, file.PatientID) == (*named, "")
    assert file.StudyDate == "20260304"
    pdf = file.EncapsulatedDocument[: file.EncapsulatedDocumentLength]
    assert ("Zoë" in pages_of(pdf)[0]) == bool(patient.disclosed)
    if not shutil.which("dciodvfy"):
        pytest.skip("dicom3tools is not installed")
    checked = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace")
    assert "EncapsulatedPDF" in checked.stderr
    assert "Error" not in checked.stderr


def test_an_identifier_is_refused_rather_than_cut_short(lesion, tmp_path):
    patient = swecore.Patient(accession_number="1" * 17, disclosed=("accession_number",))
    with pytest.raises(swecore.InputError, match="Accession number"):
        swecore.analyse(lesion.replace(patient=patient)).save_report(tmp_path / "r.dcm")
    assert not (tmp_path / "r.dcm").exists()


def test_the_command_line_takes_the_fields(lesion, tmp_path):
    swecore.save_study(lesion, study := tmp_path / "s.shearscope")
    command = "report", study, "-o", tmp_path / "r.pdf"
    run = swecore_command(*command, "--anonymous", "--patient", "id=A=7", "--exam", "fasting_h=4")
    text = " ".join(pages_of((tmp_path / "r.pdf").read_bytes()))
    assert run.status == 0
    assert ("A=7" in text, "Fasting 4 hours" in text, "Zoë" in text) == (True, True, False)
    for field in ("date=03/04/2026", "fasting_h=-1", "colour=red", "probe"):
        assert swecore_command(*command, "--exam", field).status == 2


def test_a_patients_picture_carries_its_values_and_its_limits(lesion):
    def words(study):
        figure = swecore.analyse(study).figure()
        return {each.get_text() for each in figure.findobj(lambda each: hasattr(each, "get_text"))}

    assert {"48.0 kPa", "12.0 kPa", "For research use only; not a medical device."} <= words(lesion)
    assert "Simulated data." in words(swecore.new_study(["example:liver-pointwise"]))


def test_a_liver_report_gives_the_latest_visit_its_trend_and_its_caveats(tmp_path):
    def text_of(study):
        swecore.analyse(study).save_report(tmp_path / "r.pdf")
        return " ".join(pages_of((tmp_path / "r.pdf").read_bytes())).partition("Appendix")[0]

    def visit(group, *kpa):
        return tuple(TypedValue(value=1e3 * each, group=group) for each in kpa)

    first = visit("March", 8, 8, 8.2, 7.8, 8.1)
    study = swecore.Study(job=Job.LIVER_EXAM, typed_values=first + visit("May", 10, 10.2, 9.8, 10))
    assert "No category yet. Add 1 more" in text_of(study)
    text = text_of(study.replace(typed_values=study.typed_values + visit("May", 10)))
    for words in ("May, Liver: median 10.0", "9 to 13 kPa", "Stiffer: +25.0% since March", "viral"):
        assert words in text
    assert not any(jargon in text for jargon in ("Radon", "ρ", "Hyndman"))
