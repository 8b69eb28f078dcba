"""From files to a saved report, and the fields that it prints."""

import pydicom
import pypdf
from PySide6.QtTest import QTest

from shearscope.exporting.details import DetailsPanel
from shearscope.exporting.report_preview import ReportPreview
from swecore.study.exam import Job
from tests.app.acquisitions import write_pulse


def words(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(pdf).pages).split())


def preview_of(user):
    user.use(user.window.exports["report"])
    user.wait()
    return user.dialog(ReportPreview)


def test_ten_files_become_a_liver_report_in_seven_actions(user, window, session, tmp_path):
    files = [write_pulse(tmp_path / f"{n}.npz", 1.55 + n / 90, rows=21) for n in range(10)]
    user.press(window.welcome.jobs[Job.LIVER_EXAM])
    user.give_path(*files)  # Two actions: select, and open.
    user.click((8, 22))
    preview = preview_of(user)
    assert len(preview.pages) > 1
    user.press(preview.save_button)
    user.give_path(tmp_path / "report")
    text = words(tmp_path / "report.pdf")
    assert "7.7 kPa" in text
    assert "rules out" in text
    assert all(file.name in text for file in files)


def test_identifiers_are_shown_first_and_saved_only_when_ticked(worked, user, session, tmp_path):
    preview = preview_of(user)
    form, blank = preview.details, preview.pages[0].pixmap().toImage()
    user.type(form.fields["name"], "Doe, J")
    user.type(form.fields["id"], "4711")
    user.wait()
    assert preview.pages[0].pixmap().toImage() == blank
    user.press(form.ticks["id"])
    user.wait()
    assert preview.pages[0].pixmap().toImage() != blank
    assert preview.disclosure.text() == "The report holds Patient ID: 4711."
    user.press(preview.dicom_button)
    user.give_path(tmp_path / "report")
    file = pydicom.dcmread(tmp_path / "report.dcm")
    assert (file.PatientID, file.PatientName) == ("4711", "")


def test_a_field_still_being_typed_is_in_the_report(worked, user, qtbot, tmp_path):
    preview = preview_of(user)
    preview.activateWindow()
    qtbot.waitUntil(preview.isActiveWindow)
    preview.details.fields["probe"].setFocus()
    QTest.keyClicks(preview.details.fields["probe"], "C5-1")
    preview.save_button.click()
    user.give_path(tmp_path / "report")
    assert "Probe C5-1" in words(tmp_path / "report.pdf")


def test_a_bad_date_is_explained_and_typing_is_undone_at_once(worked, user, session):
    form = user.panel(DetailsPanel)
    for _ in range(2):
        user.type(form.fields["date"], "03/04/2026")
    assert "YYYY-MM-DD" in form.problem.text()
    assert session.study.exam.date is None
    QTest.keyClicks(form.fields["impression"], "Soft.")
    assert session.study.exam.impression == "Soft."
    session.document.undo_stack.undo()
    assert form.fields["impression"].toPlainText() == ""
