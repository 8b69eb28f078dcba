import numpy as np
import pytest
from PySide6.QtCore import Qt

from shearscope.panels.compare import ComparePanel
from tests.app.acquisitions import write_pulse
from tests.app.controls import give_paths
from tests.study.studies import CIRCLE


@pytest.fixture
def dialog(qtbot, session, load, settle, tmp_path):
    files = write_pulse(tmp_path / "before.npz", 2), write_pulse(tmp_path / "after.npz", 3)
    load(*files, method="piecewise-linear")
    session.edit("Add ROI", session.study.with_roi(CIRCLE))
    dialog = ComparePanel(session)
    qtbot.addWidget(dialog)
    dialog.show()
    settle()
    return dialog


def test_two_acquisitions_share_a_scale(qtbot, dialog, settle, tmp_path):
    assert dialog.views[0].key.levels == dialog.views[1].key.levels
    assert dialog.table.table["Difference (kPa)"] == pytest.approx([15, 15], rel=0.03)
    qtbot.mouseClick(dialog.save_button, Qt.MouseButton.LeftButton)
    give_paths(dialog, tmp_path / "c", name_filter="SVG (*.svg)")
    settle()
    assert "after.npz" in (tmp_path / "c.svg").read_text("utf-8")


def test_another_method_is_tried_without_changing_the_study(qtbot, dialog, session, settle):
    study = session.study
    qtbot.keyClick(dialog.second.acquisition, Qt.Key.Key_Up)
    qtbot.keyClicks(dialog.second.method, "pa")
    assert dialog.comparison is None
    settle()
    assert "particle-filter" in dialog.views[1].title.toolTip()
    assert 0 < np.nanmedian(np.abs(dialog.comparison.difference.values)) < 200
    assert session.study == study


def test_a_method_that_cannot_run_says_why(qtbot, dialog, settle):
    qtbot.keyClicks(dialog.second.method, "e")
    settle()
    assert "vibration" in dialog.views[1].note.text()
    assert not dialog.save_button.isEnabled()


def test_it_follows_the_removal_of_acquisitions(dialog, session, settle):
    session.edit("Remove", session.study.replace(entries=session.study.entries[:1]))
    settle()
    assert np.nanmax(np.abs(dialog.comparison.difference.values)) == 0
    session.edit("Remove", session.study.replace(entries=()))
    settle()
    assert dialog.comparison is None


def test_the_studys_colour_range_applies(dialog, session, settle):
    colors = session.study.colors.with_range(session.quantity, (5e3, 40e3))
    session.edit("Set colour range", session.study.replace(colors=colors))
    settle()
    assert [view.key.levels for view in dialog.views[:2]] == [(5, 40)] * 2
