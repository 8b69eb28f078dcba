import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication

from shearscope import theme
from shearscope.editing.editor import Tool
from shearscope.editing.settings import change_settings
from shearscope.panels.acquisitions import value_of
from shearscope.views.raster import map_pixels, shades
from swecore.data.grid import PolarGrid
from swecore.study.exam import Job
from tests.app.acquisitions import write_maps, write_pulse


def color_at(user, place, view):
    return user.canvas(view).grab().toImage().pixelColor(user.pixel(place, view)).name()


def test_a_fan_puts_each_cell_where_it_lies():
    grid = PolarGrid(np.linspace(0, np.pi / 2, 10), np.linspace(2e-3, 10e-3, 9))
    values = np.broadcast_to(grid.angle_rad[:, None], grid.shape)
    pixels = map_pixels(grid, values, (0, np.pi / 2), "gray")
    edge, far = len(pixels) // 14, len(pixels) * 3 // 4
    assert [pixels[edge, far, 0], pixels[far, edge, 0]] == [0, 255]
    assert pixels[-1, -1, 3] == pixels[edge, edge, 3] == 0


def test_colours_follow_the_range_and_thresholds_and_holes_stay_empty(user, session, maps_file):
    user.open(maps_file)
    coloring = user.views.coloring
    user.type(coloring.high, "96")
    assert color_at(user, (5, 20), 1) == QColor(*shades("viridis")[128]).name()
    assert color_at(user, (-14, 11), 1) == color_at(user, (-14, 11), 2) == theme.CANVAS
    user.type(coloring.low, "100")
    assert user.views.map.key.levels == (0, 96)
    user.keys("Ctrl+Z")
    assert user.views.map.key.levels == (0, 50)
    thresholds = session.thresholds
    assert color_at(user, (5, 20), 2) == thresholds.classes[2].color
    raised = thresholds.replace(cuts=(thresholds.cuts[0].replace(values=(20e3, 60e3)),))
    session.edit("Thresholds", session.study.replace(thresholds=raised))
    assert color_at(user, (5, 20), 2) == thresholds.classes[1].color
    assert user.views.classes.key.entries[2][0] == "Stiff  ·  0 mm²"


def test_zoom_and_cursor_are_linked_in_true_proportions(user, window, maps_file):
    user.open(maps_file)
    before = user.views.map.box.viewRect().width()
    place = QPointF(user.pixel((5, 20)))
    buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    on_screen, phase = user.canvas().mapToGlobal(place), Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(place, on_screen, QPoint(), QPoint(0, 240), buttons, keys, phase, False)
    QApplication.sendEvent(user.canvas(), wheel)
    for view, marks in zip(user.views.views, user.views.marks, strict=True):
        np.testing.assert_allclose(view.box.viewRange(), user.views.map.box.viewRange(), atol=0.1)
        assert view.box.viewRect().width() < 0.8 * before
        assert marks.to_pixels().m11() == pytest.approx(marks.to_pixels().m22())
    user.hover((5, 20), view=0)
    assert user.views.marks[2].cursor_m == pytest.approx((5e-3, 20e-3), abs=2e-4)
    readout = window.status.readout.text()
    assert all(part in readout for part in ("48.0 kPa", "4.00 m/s", "Stiff"))
    user.use(window.commands.fit)
    assert user.views.classes.box.viewRect().width() == pytest.approx(before, rel=0.01)


def test_a_ray_scan_shows_amplitude_and_offers_its_viscosity(user, session, ray_file):
    change_settings(session, "Method", {"method": "ekf"}, shared=True)
    user.open(ray_file)
    assert "amplitude" in user.views.anatomy.title.text()
    user.choose(user.views.quantity, "Shear viscosity μ₂")
    assert user.views.map.key.title == "Shear viscosity μ₂ (Pa·s)"
    user.take(Tool.CIRCLE)
    user.click((6, 6))
    k, alpha, omega = 650, 120, 2 * np.pi * 200
    exact = 2000 * omega * k * alpha / (k**2 + alpha**2) ** 2
    median = user.table()["Shear viscosity μ₂ (Pa·s)", "Median"]
    assert float(median) == pytest.approx(exact, rel=0.05)


def test_dragging_the_source_corrects_this_acquisition(user, session, pulse_file):
    change_settings(session, "Method", {"method": "cross-correlation"}, shared=True)
    user.open(pulse_file)
    user.drag((0, 25), (1, 25), (2, 25), view=0)
    user.wait()
    assert session.entry.overrides["source_x_m"] == pytest.approx(2e-3, abs=2e-4)
    assert session.final_result.source_x_m == session.entry.overrides["source_x_m"]
    user.keys("Ctrl+Z")
    assert session.entry.overrides == {}


def test_the_banner_says_how_the_map_was_made(user, window, pulse_file):
    user.open(pulse_file)
    assert "chosen automatically" in window.workspace.banner.text


def test_one_round_scale_serves_the_study_and_tells_livers_apart(user, window, session, tmp_path):
    soft, stiff = (write_maps(tmp_path / f"{e}.npz", *[(e / 3) ** 0.5] * 2) for e in (6, 20))
    user.open(soft)
    assert user.views.map.key.levels == (0, 30)
    user.open(stiff, write_maps(tmp_path / "wild.npz", 7.0, 7.0))
    assert user.views.map.key.levels == (0, 300)
    session.edit("Reject", session.study.with_entry(session.study.entries[2].id, rejection="Rib"))
    assert user.views.map.key.levels == (0, 40)
    window.commands.jobs[Job.LIVER_EXAM].trigger()
    for row, kpa in enumerate((6, 20)):
        user.pick_row(user.acquisitions, row)
        wanted = QColor(*shades("viridis")[256 * kpa // 30]).name()
        assert color_at(user, (5, 20), 1) == wanted
        thumbnail = user.acquisitions.visualRect(user.acquisitions.currentIndex())
        listed = user.acquisitions.viewport().grab().toImage()
        assert listed.pixelColor(18, thumbnail.center().y()).name() == wanted


def test_an_roi_shows_its_value_until_marks_are_hidden(user, session, maps_file):
    user.open(maps_file)
    bare = user.views.map.plot.grab().toImage()
    user.take(Tool.CIRCLE)
    user.click((-8, 22))
    assert value_of(session, session.entry) == "12.0 kPa"
    under_it = user.pixel((-8, 27)) + QPoint(0, 6)
    assert user.views.map.plot.grab().toImage().pixel(under_it) != bare.pixel(under_it)
    user.keys("H")
    assert user.views.map.plot.grab().toImage() == bare
    before = session.rois
    user.drag((-8, 22), (-4, 22), (0, 22))
    assert session.rois == before
    user.take(Tool.CIRCLE)
    assert not user.window.commands.hide_marks.isChecked()


def test_the_bmode_is_brightened_in_one_undo_step(user, session, tmp_path):
    user.open(write_pulse(tmp_path / "echo.npz", bmode=np.random.default_rng(0).random((41, 61))))
    before = user.views.anatomy.underlay.image[..., 0].mean()
    for step in (20, 40):
        user.views.greys.brightness.setValue(step)
    assert user.views.anatomy.underlay.image[..., 0].mean() > before + 30
    session.document.undo_stack.undo()
    assert user.views.anatomy.underlay.image[..., 0].mean() == before
    assert user.views.greys.brightness.value() == 0


def test_clinical_jobs_show_no_symbols(user, window, session, ray_file):
    change_settings(session, "Method", {"method": "ekf"}, shared=True)
    user.open(ray_file)
    window.commands.jobs[Job.ABLATION].trigger()
    user.choose(user.views.quantity, "Shear viscosity")
    assert user.views.map.key.title == "Shear viscosity (Pa·s)"
    assert not any(
        set(group) & set("μωα") for group in (c.group for c in user.roi_table.rois.columns)
    )
