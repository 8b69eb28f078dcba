"""ROIs and callipers, on a 48 kPa lesion at (5, 20) mm in 12 kPa."""

import numpy as np
import pytest
from PySide6.QtWidgets import QColorDialog

from shearscope.editing import geometry
from shearscope.editing.editor import Tool
from tests.app.acquisitions import write_maps

MEAN = "Young's modulus (kPa)", "Mean"
# A pixel of the window is about this many millimetres.
PIXEL = 0.2


@pytest.fixture(autouse=True)
def opened(user, maps_file):
    user.open(maps_file)


def box_mm(roi):
    return np.multiply([*roi.shape.bounds.centre, *geometry.size(roi.shape)], 1000)


def test_each_shape_is_drawn_in_any_view_as_one_step(user, session):
    stack = session.document.undo_stack
    for view, tool in enumerate((Tool.RECTANGLE, Tool.ELLIPSE, Tool.CIRCLE)):
        user.take(tool)
        user.drag((2, 17), (5, 19), (8, 23), view=view)
        assert session.roi.shape.kind == tool
        np.testing.assert_allclose(box_mm(session.roi), [5, 20, 6, 6], atol=PIXEL)
        assert user.table(view)[MEAN] == "48.0"
    user.take(Tool.FREEHAND)
    user.drag((-10, 20), (-4, 20), (-4, 26), (-10, 26))
    user.take(Tool.POLYGON)
    for corner in ((-12, 15), (-6, 15), (-6, 19), (-12, 15)):
        user.click(corner)
    assert [roi.shape.area_m2 * 1e6 for roi in session.rois[3:]] == pytest.approx([36, 12], rel=0.1)
    assert [roi.name for roi in session.rois] == [f"ROI {n}" for n in range(1, 6)]
    assert stack.count() == 6
    for _ in range(5):
        user.keys("Ctrl+Z")
    assert not session.rois


def test_the_table_follows_a_drag_which_escape_abandons(user, session):
    user.take(Tool.RECTANGLE)
    user.drag((-10, 18), (-6, 22))
    placed, steps = session.study, session.document.undo_stack.count()
    user.hold((-8, 20), (0, 20), (5, 20), view=2)
    assert user.table()[MEAN] == "48.0"
    user.keys("Esc")
    user.let_go()
    assert (session.study, session.document.undo_stack.count()) == (placed, steps)
    assert user.table()[MEAN] == "12.0"


def test_handles_resize_and_a_polygons_corner_moves(user, session):
    user.take(Tool.RECTANGLE)
    user.click((0, 20))
    np.testing.assert_allclose(box_mm(session.roi), [0, 20, 10, 5], atol=PIXEL)
    user.drag((5, 20), (9, 27))
    np.testing.assert_allclose(box_mm(session.roi), [2, 20, 14, 5], atol=PIXEL)
    user.take(Tool.POLYGON)
    for corner in ((-12, 12), (-4, 12), (-4, 16)):
        user.click(corner)
    user.keys("Return", user.views.map.plot)
    user.drag((-4, 16), (-2, 15))
    assert session.roi.shape.points_m[2] == pytest.approx((-2e-3, 15e-3), abs=PIXEL / 1000)


def test_typing_nudging_labelling_duplicating_and_deleting(user, session, window):
    properties = user.roi_properties
    user.take(Tool.CIRCLE)
    user.click((-5, 22))
    for name, text in {"X": "5", "Z": "20", "W": "4"}.items():
        user.type(properties.fields[name], text)
    user.type(properties.fields["W"], "-3")
    assert "cannot be used" in window.status.currentMessage()
    for keys in ("Right", "Right", "Shift+Up"):
        user.keys(keys, user.views.map.plot)
    np.testing.assert_allclose(box_mm(session.roi), [5.2, 19, 4, 4])
    user.choose(properties.tissue, "Stiff")
    user.press(properties.color)
    dialog = user.dialog(QColorDialog)
    dialog.setCurrentColor("#123456")
    dialog.accept()
    user.rename_row(user.roi_table, 0, "<b>=1+1")
    assert (session.roi.name, session.roi.color) == ("<b>=1+1", "#123456")
    user.keys("Ctrl+D")
    assert [roi.tissue for roi in session.rois] == ["Stiff", "Stiff"]
    user.rename_row(user.roi_table, 1, "<b>=1+1")
    assert session.roi.name == "ROI 1"
    user.use(window.commands.delete)
    assert [roi.name for roi in session.rois] == ["<b>=1+1"]


def test_an_roi_is_one_acquisitions_until_it_is_shared(user, session, window, tmp_path):
    user.open(write_maps(tmp_path / "second.npz"))
    shared = user.roi_properties.shared

    def places():
        study = session.study
        return [[round(box_mm(r)[0]) for r in study.rois_for(e)] for e in study.entries]

    user.take(Tool.CIRCLE)
    user.click((-5, 20))
    assert places() == [[], [-5]]
    user.press(shared)
    user.drag((-5, 20), (0, 20))
    assert places() == [[0], [0]]
    user.press(shared)
    user.drag((0, 20), (4, 20))
    assert places() == [[0], [4]]
    user.use(window.commands.delete)
    user.use(window.commands.share_new)
    user.take(Tool.RECTANGLE)
    user.click((-8, 25))
    assert places() == [[-8, 0], [-8]]


def test_a_calliper_measures_and_its_end_moves(user, session):
    user.take(Tool.CALLIPER)
    user.drag((-10, 12), (-4, 20))
    assert session.line.length_m == pytest.approx(10e-3, abs=2e-4)
    user.drag((-4, 20), (-10, 27), view=0)
    assert session.line.length_m == pytest.approx(15e-3, abs=2e-4)
    user.keys("Del")
    assert not session.entry.lines


def test_a_calliper_is_shared_as_an_roi_is(user, session, tmp_path):
    user.open(write_maps(tmp_path / "second.npz"))

    def lengths_mm():
        study = session.study
        return [[round(x.length_m * 1e3) for x in study.lines_for(e)] for e in study.entries]

    user.take(Tool.CALLIPER)
    user.drag((-10, 12), (-4, 20))
    assert lengths_mm() == [[], [10]]
    user.press(user.roi_properties.shared)
    assert lengths_mm() == [[10], [10]]
    user.press(user.roi_properties.shared)
    user.drag((-4, 20), (-10, 27), view=0)
    assert lengths_mm() == [[10], [15]]


def test_one_click_outlines_a_lesion_or_says_why_not(user, session, window):
    user.take(Tool.LESION)
    user.click((-8, 25))
    user.wait()
    assert "not enclosed" in window.workspace.banner.text
    user.take(Tool.LESION)
    user.click((5, 20))
    user.wait()
    assert session.roi.shape.area_m2 == pytest.approx(np.pi * 25e-6, rel=0.03)
    assert f"area {session.roi.shape.area_m2 * 1e6:.1f} mm²" in window.workspace.banner.text
    assert user.table()[MEAN] == "48.0"
