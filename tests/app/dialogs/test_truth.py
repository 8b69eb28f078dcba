import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt

from shearscope.dialogs.truth import TruthDialog
from swecore.data.grid import Point
from swecore.maps import Quantity


@pytest.fixture
def dialog(qtbot, session):
    dialog = TruthDialog(session)
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def curves(chart):
    return {each.name(): each.getData()[1] for each in chart.plot.listDataItems()}


def test_the_chosen_ray_is_drawn_with_its_truth(qtbot, session, load, dialog):
    load("example:liver-pointwise", method="ekf")
    dialog.ray.selectAll()
    qtbot.keyClicks(dialog.ray, "60")
    drawn = curves(dialog.profile_charts[0])
    assert_allclose(drawn["Measured"], session.maps[Quantity.WAVENUMBER][59])
    assert_allclose(drawn["Measured"], drawn["True"], rtol=0.03)
    assert dialog.ray_place.text() == "59.0°"
    session.pick(Point(5e-3, 5e-3))
    assert dialog.ray.value() == 46


def test_adopting_the_best_thresholds_can_be_undone(qtbot, session, load, settle, dialog):
    load("example:liver-pointwise", method="ekf")
    assert "2.310 and 3.620 kPa" in dialog.sweep_charts[0].detail.text()
    qtbot.mouseClick(dialog.adopt, Qt.MouseButton.LeftButton)
    settle()
    assert session.thresholds.cuts[1].values == (1.995, 3.73)
    assert not dialog.adopt.isEnabled()
    session.document.undo_stack.undo()
    settle()
    assert session.study.thresholds is None
    assert dialog.adopt.isEnabled()


def test_without_truth_there_is_a_profile_and_no_sweep(load, ray_file, dialog):
    load(ray_file, method="ekf")
    drawn = curves(dialog.profile_charts[1])
    assert list(drawn) == ["Measured"]
    assert np.median(drawn["Measured"]) == pytest.approx(120, rel=0.01)
    assert not dialog.sweep_row.isVisible()
    assert not dialog.adopt.isEnabled()
