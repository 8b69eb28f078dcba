import numpy as np
import pydicom
import pypdf
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QPushButton, QWidget

import swecore
from shearscope.exporting.figure_preview import FigurePreview
from shearscope.exporting.menu import add_export_actions
from shearscope.exporting.report_preview import ReportPreview
from shearscope.exporting.waiting import Waiting
from tests.app.controls import give_paths
from tests.study.studies import CIRCLE


@pytest.fixture
def window(qtbot, session, load, pulse_file):
    window = QWidget()
    qtbot.addWidget(window)
    window.exports = add_export_actions(QMenu(window), session, window)
    assert not any(action.isEnabled() for action in window.exports.values())
    load(pulse_file, method="piecewise-linear")
    session.edit("Add ROI", session.study.with_roi(CIRCLE))
    return window


@pytest.fixture
def export(window, settle, tmp_path):
    """Choose a menu item, and answer its file dialogs."""

    def export(name, file=None, to_open=None):
        path = file and tmp_path / file
        window.exports[name].trigger()
        if name in ("report", "figure"):
            preview = window.findChild(ReportPreview if name == "report" else FigurePreview)
            preview.save_button.click()
        for answer in filter(None, [to_open, path]):
            give_paths(window, answer)
        settle()
        return path

    return export


def message(window):
    return window.findChildren(QMessageBox)[-1].text()


def test_tables_are_the_scripts(export, session, tmp_path):
    analysis = swecore.analyse(session.study)
    made = analysis.measurement_table(), analysis.summary_table(), analysis.methods_table()
    for name, table in zip(("tables", "summary", "methods"), made, strict=True):
        table.save(tmp_path / "script.csv")
        assert export(name, f"{name}.csv").read_bytes() == (tmp_path / "script.csv").read_bytes()
    export("copy")
    assert QGuiApplication.clipboard().text() == made[0].clipboard_text()


def test_pictures_and_maps(export, session):
    assert "Liver" in pypdf.PdfReader(export("report", "r.pdf")).pages[0].extract_text()
    assert "Young's modulus (kPa)" in export("figure", "f.svg").read_text("utf-8")
    assert export("movie", "m.gif").read_bytes().startswith(b"GIF")
    saved = np.load(export("maps", "m.npz"))
    np.testing.assert_allclose(saved["swv_m_s"], session.maps["swv_m_s"], rtol=1e-6)


def test_dicom_names_a_patient_only_when_asked(export):
    exam = export("dicom", "exam.dcm")
    capture = pydicom.dcmread(exam)
    assert capture.PatientID == ""
    capture.PatientID = "4711"
    capture.save_as(exam)
    assert pydicom.dcmread(export("patient_dicom", "named.dcm", exam)).PatientID == "4711"


def test_rois_go_to_imagej_and_back_as_one_undo_step(export, session):
    export("rois_from_imagej", to_open=export("rois_to_imagej", "rois.zip"))
    assert [roi.name for roi in session.rois] == ["Liver", "Liver (2)"]
    assert session.rois[1].shape.bounds == pytest.approx(CIRCLE.shape.bounds, abs=1e-6)
    session.document.undo_stack.undo()
    assert session.rois == (CIRCLE,)


def change_frame_rate(session):
    session.edit("Change", session.study.with_settings(frame_rate_hz=4000))
    assert session.maps is not None


def test_an_export_waits_for_the_new_map(window, session, settle, tmp_path):
    change_frame_rate(session)
    window.exports["maps"].trigger()
    assert not window.findChildren(QFileDialog)
    settle()
    give_paths(window, tmp_path / "m.npz")
    settle()
    assert np.nanmedian(np.load(tmp_path / "m.npz")["swv_m_s"]) == pytest.approx(1.6, rel=0.02)


def test_a_waiting_export_can_be_given_up(window, session, settle):
    change_frame_rate(session)
    window.exports["report"].trigger()
    window.findChild(Waiting).findChild(QPushButton).click()
    settle()
    assert not window.findChildren(QFileDialog)


@pytest.mark.parametrize("name", ["everything", "tables", "report", "figure", "maps"])
def test_a_stale_map_is_never_exported(window, session, settle, name):
    change_frame_rate(session)
    session.scheduler.cancel()
    window.exports[name].trigger()
    settle()
    assert not any(map(window.findChildren, (QFileDialog, ReportPreview, FigurePreview)))
    assert "cancelled" in message(window)


def test_a_name_completed_by_its_format_asks_before_replacing(export, window, settle, tmp_path):
    existing = tmp_path / "t.xlsx"
    existing.write_text("mine")
    export("tables", "t")
    assert existing.read_text() == "mine"
    window.findChild(QMessageBox).defaultButton().click()
    settle()
    assert existing.read_bytes().startswith(b"PK")


def test_an_input_is_never_overwritten_and_failures_are_told(export, window, settle, pulse_file):
    before = pulse_file.read_bytes()
    export("maps", pulse_file.stem)
    window.findChild(QMessageBox).defaultButton().click()
    settle()
    assert pulse_file.read_bytes() == before
    assert "would be lost" in message(window)
    (pulse_file.parent / "t.xlsx").mkdir()
    export("tables", "t")
    window.findChildren(QMessageBox)[-1].defaultButton().click()
    settle()
    assert "could not be written" in message(window)


def test_everything_asks_only_before_replacing_the_users_files(export, window, settle, tmp_path):
    (tmp_path / "report.pdf").write_text("mine")
    export("everything", ".")
    assert "already holds report.pdf" in message(window)
    assert not (tmp_path / "tables.xlsx").exists()
    window.findChild(QMessageBox).defaultButton().click()
    settle()
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    (maps,) = tmp_path.glob("maps/*.piecewise-linear.npz")
    maps.unlink()
    export("everything", ".")
    assert np.nanmedian(np.load(maps)["swv_m_s"]) == pytest.approx(2, rel=0.02)


def test_maps_replace_other_data_only_after_a_warning(export, window, settle, tmp_path):
    np.savez(path := tmp_path / "frames.npz", frames=np.ones((4, 4)))
    export("maps", "frames")
    for question, names in (("already exists", "frames"), ("would be lost", "swv_m_s")):
        box = next(each for each in window.findChildren(QMessageBox) if each.isVisible())
        assert question in box.text()
        box.defaultButton().click()
        settle()
        assert names in np.load(path)


def test_the_maps_are_those_of_the_method_on_screen(export, session, settle):
    session.edit("Also", session.study.replace(extra_methods=("cross-correlation",)))
    session.show_method("cross-correlation")
    settle()
    assert swecore.reconstruct(export("maps", "maps.npz")).method == "cross-correlation"
