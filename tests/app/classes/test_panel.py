import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from shearscope.classes.agreement import LABELS, TRUTH
from shearscope.classes.panel import AUTOMATIC, ThresholdsPanel
from shearscope.classes.tables import COLOR, NAME
from swecore.analysis.presets import load_preset
from swecore.analysis.thresholds import built_in
from swecore.data.acquisition import Acquisition
from tests.analysis.exact_maps import box, liver_maps
from tests.app.controls import choose, give_paths

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def panel(qtbot, session):
    panel = ThresholdsPanel(session)
    qtbot.addWidget(panel)
    panel.resize(320, 620)
    with qtbot.waitExposed(panel):
        panel.show()
    return panel


@pytest.fixture
def liver(load, maps_file, monkeypatch):
    """The paper's liver as finished maps with a little noise, and its truth."""
    acquisition = Acquisition("Liver", maps=liver_maps(0.01), truth=liver_maps())
    monkeypatch.setattr("swecore.pipeline.read", lambda source, progress: acquisition)
    load(maps_file)


def drag(qtbot, plot, *points):
    """Press at the first point and move through the rest, yielding after each move."""
    qtbot.wait(20)
    first, *rest = (plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(*p))) for p in points)
    qtbot.mouseMove(plot.viewport(), first)
    qtbot.mousePress(plot.viewport(), LEFT, pos=first)
    for position in rest:
        qtbot.wait(20)  # pyqtgraph drops moves that come faster than a screen's refresh.
        qtbot.mouseMove(plot.viewport(), position)
        yield
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=rest[-1])


def click_cell(qtbot, table, row, column):
    centre = table.visualItemRect(table.item(row, column)).center()
    qtbot.mouseClick(table.viewport(), LEFT, pos=centre)
    return centre


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    qtbot.wait(1)


def rename(qtbot, table, row, name):
    qtbot.mouseDClick(table.viewport(), LEFT, pos=click_cell(qtbot, table, row, NAME))
    enter(qtbot, table.indexWidget(table.currentIndex()), name)


def column(table, index):
    return [table.item(row, index % table.columnCount()).text() for row in range(table.rowCount())]


def test_a_drag_is_followed_live_and_is_one_undo_step(qtbot, session, panel, load, maps_file):
    load(maps_file)
    steps, before = session.document.undo_stack.count(), column(panel.table, -1)
    assert before[0] == "0.0"
    moves = drag(qtbot, panel.plot, (10, 0.3), (15, 0.3), (35, 0.3), (20, 0.3))
    seen = [(session.thresholds.cuts[0].values, column(panel.table, -1)) for _ in moves]
    expected = [[15e3, 30e3], [35e3, 35e3], [20e3, 30e3]]
    np.testing.assert_allclose([cuts for cuts, _ in seen], expected, atol=300)
    assert seen[0][1] == [before[1], "0.0", before[2]]
    assert panel.source.text().startswith("Set by eye")
    assert session.document.undo_stack.count() == steps + 1

    list(drag(qtbot, panel.plot, (30, 0.3), (40, 0.3)))
    assert session.document.undo_stack.count() == steps + 2
    session.document.undo_stack.setIndex(steps)
    assert session.study.thresholds is None
    assert [handle.value() for handle in panel.plot.handles] == [10, 30]
    assert column(panel.table, -1) == before


def test_the_scatter_moves_both_values_and_the_confusion_follows(qtbot, session, panel, liver):
    assert "Tran" in panel.preset.currentText()
    assert (panel.agreement.basis.currentText(), panel.plot.dots.isVisible()) == (TRUTH, True)
    assert panel.agreement.agreement.text() == "100.0% right"
    choose(qtbot, panel.combine, "both")
    for _ in drag(qtbot, panel.plot, (2.31, 1.885), (3.0, 2.1)):
        assert column(panel.agreement.table, 1) == ["100.0", "100.0", "0.0"]
    assert [cuts.values[0] for cuts in session.thresholds.cuts] == pytest.approx([3e3, 2.1], 0.02)
    choose(qtbot, panel.combine, "either")
    assert panel.agreement.agreement.text() == "100.0% right"


def test_confusion_against_labelled_rois(qtbot, session, panel, load, maps_file):
    load(maps_file)
    assert not panel.agreement.isVisible()
    session.edit("Label", session.study.with_roi(box(-8, 22, 4, 4, "Soft")))
    assert panel.agreement.basis.currentText() == LABELS
    assert column(panel.agreement.table, 2) == ["100.0", "–", "–"]
    enter(qtbot, panel.table.boxes[0, 0], "12.5")
    assert session.thresholds.cuts[0].values == (12500, 30000)
    assert column(panel.agreement.table, 1) == ["100.0", "–", "–"]


def test_text_that_is_no_number_changes_nothing(qtbot, session, panel, load, maps_file):
    load(maps_file)
    enter(qtbot, panel.table.boxes[0, 0], "12,5")
    assert (session.study.thresholds, panel.table.boxes[0, 0].text()) == (None, "10")
    assert panel.problem.isVisible()


def test_renaming_carries_labels_along(qtbot, session, panel, load, maps_file):
    load(maps_file)
    session.edit("Label", session.study.with_roi(box(-8, 22, 4, 4, "Soft")))
    rename(qtbot, panel.table, 0, "<b>=1+1")
    assert session.thresholds.names[0] == session.rois[0].tissue == "<b>=1+1"
    rename(qtbot, panel.table, 0, "Stiff")
    assert column(panel.table, NAME)[0] == "<b>=1+1"
    assert "of its own" in panel.problem.text()


def test_add_recolour_and_remove_classes(qtbot, session, panel, load, maps_file, monkeypatch):
    load(maps_file)
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))
    qtbot.mouseClick(panel.add, LEFT)
    assert (len(panel.plot.handles), session.classes.max()) == (3, 3)
    click_cell(qtbot, panel.table, 3, COLOR)
    assert session.thresholds.classes[3].color == "#123456"
    for _ in range(3):
        click_cell(qtbot, panel.table, 1, NAME)
        qtbot.mouseClick(panel.remove, LEFT)
    assert session.thresholds.names == ("Soft", "Class 4")


def test_shear_thresholds_on_a_youngs_map_give_a_reason(qtbot, session, panel, load, maps_file):
    load(maps_file)
    choose(qtbot, panel.quantities, "Viscosity μ₂")
    assert "no Shear viscosity" in panel.problem.text()
    assert panel.quantities.currentText() == "Young's modulus"
    choose(qtbot, panel.preset, built_in("liver").name)
    assert "needs Shear elasticity" in panel.plot.note.text()
    assert column(panel.table, -1) == ["–"] * 3
    choose(qtbot, panel.preset, AUTOMATIC)
    assert (session.study.thresholds, panel.preset.currentText()) == (None, "Neutral")


def test_long_names_do_not_widen_the_panel(qtbot, session, panel, liver):
    wordy = built_in("liver").replace(name="Long " * 40, source="x" * 200)
    session.edit("Load", session.study.replace(thresholds=wordy))
    qtbot.wait(1)
    assert panel.minimumSizeHint().width() <= 320


def test_save_and_load_a_preset(qtbot, session, panel, load, maps_file, tmp_path):
    load(maps_file)
    path = tmp_path / "mine.json"
    choose(qtbot, panel.quantities, "Shear wave speed")
    qtbot.mouseClick(panel.save, LEFT)
    give_paths(panel, path)
    saved = load_preset(path)
    assert saved.cuts == session.thresholds.cuts
    session.document.undo_stack.undo()
    qtbot.mouseClick(panel.load, LEFT)
    give_paths(panel, path)
    assert session.thresholds == saved
    path.write_text("{")
    qtbot.mouseClick(panel.load, LEFT)
    give_paths(panel, path)
    assert "mine.json is not a usable preset" in panel.problem.text()
    assert session.thresholds == saved
