import numpy as np
import pytest

from shearscope.panels.measurements import MeasurementsPanel
from swecore.data.roi import Line
from tests.analysis.exact_maps import box
from tests.app.controls import choose

LESION, AROUND = box(5, 20, 4, 4, name="<b>Lesion"), box(-8, 22, 4, 4, name="Around")


@pytest.fixture
def dialog(qtbot, session):
    dialog = MeasurementsPanel(session)
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def figures(dialog):
    return [label.text() for label in dialog.figures.values()]


def test_it_says_what_is_missing(session, dialog, load, maps_file):
    assert dialog.histogram.note.text() == "No map yet."
    load(maps_file)
    assert "Draw an ROI" in dialog.histogram.note.text()
    assert "Draw a calliper" in dialog.profile.note.text()
    session.edit("Draw", session.study.with_roi(box(90, 90, 4, 4)))
    assert "No trusted values" in dialog.histogram.note.text()
    assert figures(dialog) == ["–"] * 3


def test_figures_follow_the_choices_and_the_rois(qtbot, session, dialog, load, maps_file):
    load(maps_file)
    session.edit("Draw", session.study.replace(rois=(LESION, AROUND)))
    assert figures(dialog) == ["4.00", "12.0 dB", "–"]
    assert [curve.name for curve in dialog.histogram.shown.legend] == ["<b>Lesion", "Around"]
    assert "&lt;b&gt;Lesion" in dialog.histogram.legend.text()
    choose(qtbot, dialog.quantity, "Shear wave speed")
    choose(qtbot, dialog.target, "Around")
    assert figures(dialog)[:2] == ["0.500", "−6.02 dB"]
    session.select(LESION.id)
    session.edit("Move", session.study.with_roi(LESION.replace(shape=AROUND.shape)))
    assert (dialog.target.currentText(), figures(dialog)[0]) == ("Around", "1.00")


def test_the_profile_along_a_calliper(session, dialog, load, maps_file):
    (entry,) = load(maps_file)
    line = Line(name="Across", start_m=(-10e-3, 20e-3), end_m=(14e-3, 20e-3))
    session.edit("Draw", session.study.with_entry(entry.id, lines=(line,)))
    distance, kpa = dialog.profile.plot.listDataItems()[0].getData()
    assert np.interp([5, 15, 23], distance, kpa) == pytest.approx([12, 48, 12])
    assert dialog.profile.detail.text() == "24.0 mm long"
