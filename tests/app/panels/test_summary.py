import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

import swecore
from shearscope.panels.summary import SummaryPanel
from tests.app.acquisitions import write_pulse
from tests.study.studies import CIRCLE


@pytest.fixture
def panel(qtbot, session, load, settle, tmp_path):
    files = [write_pulse(tmp_path / f"{n}.npz", c) for n, c in enumerate([1.55, 1.6, 1.65, 3])]
    load(*files, method="piecewise-linear")
    panel = SummaryPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    panel.controls.show()
    session.edit("Add ROI", session.study.with_roi(CIRCLE))
    settle()
    return panel


def test_the_copied_summary_is_the_scripts(qtbot, panel, session):
    qtbot.mouseClick(panel.copy_button, Qt.MouseButton.LeftButton)
    expected = swecore.analyse(session.study).summary_table().clipboard_text()
    assert QGuiApplication.clipboard().text() == expected


def test_the_liver_reading_follows_a_rejection_and_undo(qtbot, panel, session, settle):
    qtbot.mouseClick(
        panel.liver_exam, Qt.MouseButton.LeftButton, pos=QPoint(6, panel.liver_exam.height() // 2)
    )
    settle()
    assert panel.liver_readings[0].category is None
    session.edit("Reject", session.study.with_entry(session.study.entries[3].id, rejection="Rib"))
    assert not panel.copy_button.isEnabled()
    settle()
    assert panel.liver_readings[0].category.startswith("Under 9")
    assert "Rejected: Rib" in " ".join(panel.table.table.notes)
    session.document.undo_stack.undo()
    session.document.undo_stack.undo()
    settle()
    assert (panel.liver_readings, panel.liver_exam.isChecked()) == ((), False)


def test_an_unfinished_study_shows_no_numbers(panel, session, settle):
    settings = session.settings.updated({"frame_rate_hz": 4000})
    session.edit("Change", session.study.replace(settings=settings))
    assert panel.table.table is None
    assert "0 of 4" in panel.table.hint
    session.scheduler.cancel()
    settle()
    assert panel.table.table is None
    session.scheduler.resume()
    settle()
    assert panel.table.table["Speed median (m/s)"] == pytest.approx([0.8 * 1.625], rel=0.02)
