import numpy as np
import pytest

import swecore
from shearscope.editing.editor import Tool
from shearscope.panels.accuracy import AccuracyPanel
from shearscope.panels.series import SeriesPanel
from tests.analysis.test_anisotropy import speeds
from tests.app.acquisitions import write_maps
from tests.app.sheets import click_cell, paste, type_down

ANGLES = [0, 30, 60, 90, 120, 150]


@pytest.fixture
def panel(user, session, tmp_path):
    true = speeds(np.radians(ANGLES), 4, 2, 60)
    user.open(*(write_maps(tmp_path / f"{'abcdef'[n]}.npz", v) for n, v in enumerate(true)))
    session.edit("Draw", session.study.with_roi(roi := swecore.circle("Muscle", -8, 22, 6)))
    session.select(roi.id)
    return user.panel(SeriesPanel)


def places(session):
    return [(entry.group, entry.position) for entry in session.study.entries]


def test_a_pasted_column_of_angles_gives_the_ellipse(user, session, panel):
    paste(panel.sheet, 0, 2, "\r\n".join(map(str, ANGLES)) + "\r\n")
    user.type(panel.label, "Angle")
    user.wait()
    assert panel.answers.shown.x_label == "Angle (°)"
    panel.answers.tabs.setCurrentIndex(1)
    assert "4.00 along, 2.00 m/s across, fibres at 60°" in panel.answers.shown.curves[1].name
    for _ in range(2):
        session.document.undo_stack.undo()
    assert (places(session), panel.sheet.item(1, 2).text()) == ([(None, None)] * 6, "")


def test_typing_and_deleting_stay_in_the_sheet(user, session, panel):
    type_down(panel.sheet, 1, ["c", "rv"])
    type_down(panel.sheet, 2, ["1.5", "-2"])
    assert places(session)[:3] == [("c", 1.5), ("rv", -2), (None, None)]
    click_cell(panel.sheet, 1, 1)
    user.keys("Del", panel.sheet)
    assert places(session)[1] == (None, -2)
    assert (len(session.rois), user.window.editor.tool) == (1, Tool.SELECT)


@pytest.mark.parametrize(("text", "words"), [("1\nwarm", "not a position"), ("1\n" * 7, "not fit")])
def test_a_bad_paste_changes_nothing(session, panel, text, words):
    paste(panel.sheet, 0, 2, text)
    assert (places(session), words in panel.problem.text()) == ([(None, None)] * 6, True)


def test_a_bad_nominal_value_is_refused(user, session, panel):
    accuracy = user.panel(AccuracyPanel)
    type_down(accuracy.sheet, 1, ["-3"])
    assert (session.rois[0].nominal_pa, "not a modulus" in accuracy.problem.text()) == (None, True)
