"""The ablation job, worked with the mouse. The tumour lies 5 mm further right afterwards."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from shearscope.ablation.aligning import AlignDialog
from shearscope.ablation.panel import AblationPanel
from shearscope.editing.editor import Tool
from shearscope.views.coverage import coverage_in_view
from swecore.data.grid import Point
from swecore.study.ablation import NOT_ALIGNED, alignment_of
from swecore.study.exam import Job
from swecore.support.units import MM
from tests.app.user import LEFT
from tests.study.ablations import write_disc


@pytest.fixture
def panel(user, window, tmp_path):
    """With both lesions outlined, and nothing aligned."""
    window.commands.jobs[Job.ABLATION].trigger()
    user.open(write_disc(tmp_path / "a.npz", -3, 10), write_disc(tmp_path / "b.npz", 0, 20))
    panel = user.panel(AblationPanel)
    user.press(panel.stages["before"])
    window.commands.next.trigger()
    user.press(panel.stages["after"])
    for stage in ("before", "after"):
        user.press(panel.outliners[stage])
        user.click((-3, 20))
        user.wait()
    return panel


def pixel(view, x_mm, z_mm):
    return view.plot.mapFromScene(view.box.mapViewToScene(QPointF(x_mm, z_mm)))


def test_there_is_no_margin_until_the_user_has_aligned(user, session, panel):
    assert [roi.name for e in session.study.entries for roi in e.rois] == ["Tumour", "Ablated zone"]
    assert (panel.verdict.text(), panel.margin, coverage_in_view(session)) == (
        NOT_ALIGNED,
        None,
        None,
    )
    assert user.summary.table.table["Longest (mm)"] == pytest.approx([10, 20], abs=0.3)
    user.press(panel.unmoved_button)
    user.wait()
    assert panel.margin.least_m / MM == pytest.approx(2, abs=0.25)
    assert panel.headline.text() == f"Least margin {coverage_in_view(session).least}"
    user.type(panel.wanted, "1")
    user.wait()
    assert panel.verdict.text() == "1 mm reached all round."


def test_aligning_by_landmarks_then_by_hand(user, session, panel):
    user.press(panel.align_button)
    dialog = user.dialog(AlignDialog)
    for x, z in [(-12, 8), (6, 32)]:
        for view, shift in zip(dialog.views, (0, 5), strict=True):
            QTest.mouseClick(view.plot.viewport(), LEFT, pos=pixel(view, x + shift, z))
    user.wait()
    assert dialog.state.text().startswith("Aligned by 2 landmarks")
    assert panel.margin.least_m / MM == pytest.approx(3, abs=0.3)

    steps, canvas = session.document.undo_stack.count(), dialog.fused.plot.viewport()
    QTest.mousePress(canvas, LEFT, pos=pixel(dialog.fused, 0, 20))
    for x in (2, 4, 5):
        QTest.qWait(15)  # The scene drops moves that come faster.
        QTest.mouseMove(canvas, pixel(dialog.fused, x, 20))
    QTest.mouseRelease(canvas, LEFT, pos=pixel(dialog.fused, 5, 20))
    user.wait()
    assert session.document.undo_stack.count() == steps + 1
    assert panel.margin.least_m / MM == pytest.approx(-2, abs=0.4)
    assert panel.verdict.text() == "Tumour left uncovered."

    for field, text in ((dialog.across, "0"), (dialog.down, "0"), (dialog.turn, "90")):
        user.type(field, text)
    turned = alignment_of(session.study).apply((-3 * MM, 20 * MM)) / MM
    assert turned == pytest.approx((0, 17), abs=1e-6)
    assert dialog.isVisible()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert alignment_of(session.study) is not None


def test_the_study_catches_up_with_a_drag_at_a_pause_and_on_closing(qtbot, user, session, panel):
    user.press(panel.align_button)
    dialog, step = user.dialog(AlignDialog), (Point(0, 0), Point(MM, 0), False)
    dialog.fused.dragged.emit(*step)
    assert alignment_of(session.study) is None
    qtbot.waitUntil(lambda: alignment_of(session.study) is not None)
    dialog.fused.dragged.emit(*step)
    dialog.close()
    assert alignment_of(session.study).dx_m == pytest.approx(2 * MM)


def test_a_further_roi_is_not_taken_for_the_zone(user, session, panel):
    user.take(Tool.CIRCLE)
    user.click((12, 10))
    assert [roi.name for roi in session.rois] == ["Ablated zone", "ROI 1"]
