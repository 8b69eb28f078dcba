import pytest
from PySide6.QtCore import Qt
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
    session.edit("Add ROI", session.study.with_roi(CIRCLE))
    settle()
    return panel


def test_the_copied_summary_is_the_scripts(qtbot, panel, session):
    qtbot.mouseClick(panel.copy_button, Qt.MouseButton.LeftButton)
    expected = swecore.analyse(session.study).summary_table().clipboard_text()
    assert QGuiApplication.clipboard().text() == expected


def test_a_liver_exam_opens_on_its_own_table_and_follows_a_rejection(panel, session, settle):
    session.edit("Job", session.study.replace(liver_exam=True))
    settle()
    session.edit("Reject", session.study.with_entry(session.study.entries[3].id, rejection="Rib"))
    assert not panel.copy_button.isEnabled()
    settle()
    assert panel.table.table.title == "Liver"
    assert panel.table.table["Status"][3] == "Rejected: Rib"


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
