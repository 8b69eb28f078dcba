import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

import swecore
from shearscope.inspector.wave_view import ARRIVAL, QUALITY
from shearscope.inspector.window import Inspector
from shearscope.widgets.labels import Label
from swecore.data.grid import Point
from swecore.support.units import MM
from tests.analysis.test_dispersion_curve import voigt_speed
from tests.app import acquisitions
from tests.exact_push import box, push

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def inspector(qtbot, session):
    window = Inspector(session)
    window.resize(1200, 660)
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    return window


@pytest.fixture
def pulse(inspector, load, pulse_file):
    return load(pulse_file, method="piecewise-linear")[0]


def click_at(qtbot, plot, x, y):
    """Click a plot at a point given in the units of its axes."""
    plot.grab()  # Ranges settle when a plot is painted.
    position = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=position)


def click_roi_tab(qtbot, inspector):
    bar = inspector.pages.tabBar()
    qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(1).center())


def select(session, roi):
    session.edit("Add ROI", session.study.with_roi(roi))
    session.select(roi.id)


def labelled_speeds(inspector):
    items = inspector.point_page.arrival.plot.getPlotItem().items
    return [float(each.toPlainText().split()[0]) for each in items if type(each) is Label]


def test_it_fits_a_small_screen_and_says_what_to_do(inspector):
    assert inspector.width() <= 1366
    assert inspector.height() <= 700
    assert "Open an acquisition" in inspector.view.note.text()
    assert not inspector.player.isEnabled()


def test_a_click_shows_the_trace_and_the_rows_fit(qtbot, session, settle, inspector, pulse):
    page = inspector.point_page
    assert "Click a point" in page.trace.note.text()
    click_at(qtbot, inspector.view.plot, 8, 20)
    settle()
    assert session.point == pytest.approx((8 * MM, 20 * MM), abs=0.2 * MM)
    time_ms, displacement = page.trace.plot.listDataItems()[0].getData()
    assert time_ms[displacement.argmax()] == pytest.approx(3 + 8 / 2, abs=0.11)
    assert displacement.max() == pytest.approx(10 / 5**0.5, rel=0.02)
    assert page.space_time.detail.text() == "depth 20.0 mm"
    assert np.median(labelled_speeds(inspector)) == pytest.approx(2, abs=0.03)

    click_at(qtbot, page.trace.plot, 10, 2)
    assert inspector.player.clock.text() == "10.00 ms"
    session.pick(Point(0, 50 * MM))
    assert "where motion was recorded" in page.trace.note.text()


def test_the_movie_plays_pauses_and_scrubs(qtbot, inspector, pulse):
    player, first = inspector.player, inspector.player.frame
    qtbot.mouseClick(player.button, LEFT)
    qtbot.waitUntil(lambda: player.frame != first)
    slider, middle = player.slider, player.slider.height() // 2
    qtbot.mousePress(slider, LEFT, pos=QPoint(slider.width() // 4, middle))
    assert not player.timer.isActive()
    assert player.frame == pytest.approx(20, abs=1)
    qtbot.mouseMove(slider, QPoint(slider.width() // 2, middle))
    qtbot.mouseRelease(slider, LEFT, pos=QPoint(slider.width() // 2, middle))
    assert player.frame == pytest.approx(40, abs=2)
    red = inspector.view.overlay.image[20, 31:, 0]
    crest_m = acquisitions.X_M[31:][red.argmax()]
    assert crest_m == pytest.approx(2 * (player.time_s - 3e-3), abs=0.6 * MM)


def test_each_layer_labels_its_colour_bar(qtbot, settle, inspector, pulse):
    view = inspector.view
    assert view.key.title == "Displacement (µm)"
    qtbot.keyClick(view.basis, Qt.Key.Key_Down)
    settle()
    assert view.key.title == "Velocity (mm/s)"
    assert 2 < view.key.levels[1] < 8
    view.layer.setCurrentText(ARRIVAL)
    assert view.key.levels == pytest.approx((3, 10.5), abs=0.3)
    qtbot.mouseClick(view.contours, LEFT, pos=QPoint(8, view.contours.height() // 2))
    assert view.contour_marks.isVisible()
    assert len(view.contour_marks.childItems()) >= 6
    view.layer.setCurrentText(QUALITY)
    assert "Nothing was tracked" in view.note.text()


def test_the_selected_roi_gets_its_curve_and_speeds(
    qtbot, session, settle, load, inspector, tmp_path
):
    motion, _ = push(3000, 1.0)
    arrays = {"displacement_m": motion.values, "t_s": motion.t_s, **motion.grid.axes}
    np.savez(tmp_path / "push.npz", source="push", source_x_m=0.0, **arrays)
    load(tmp_path / "push.npz", method="dispersion")
    click_roi_tab(qtbot, inspector)
    page = inspector.roi_page
    assert "select an ROI" in page.speed.note.text()
    roi = box(3, 12).replace(name="<b>=1+1")
    select(session, roi)
    settle()
    shown = {key: label for key, label in page.figures.items() if not label.isHidden()}
    figures = {key: float(label.text().split()[0]) for key, label in shown.items()}
    assert figures["elasticity"] == pytest.approx(3, rel=0.03)
    assert figures["viscosity"] == pytest.approx(1, rel=0.04)
    assert figures["phase"] == pytest.approx(voigt_speed(2 * np.pi * 200, 3000, 1.0), rel=0.02)
    assert figures["velocity"] > figures["displacement"] > 1.6
    assert (page.name.text(), page.name.textFormat()) == (roi.name, Qt.TextFormat.PlainText)

    select(session, roi.replace(shape=box(-1, 1).shape))
    settle()
    assert {label.text() for label in page.figures.values()} == {"–"}
    assert "Widen or move" in page.remarks.text()


def test_it_follows_settings_and_acquisitions(session, settle, load, inspector, pulse, tmp_path):
    session.pick(Point(8 * MM, 20 * MM))
    settings = session.settings.updated({"frame_rate_hz": 10_000})
    session.edit("Frame rate", session.study.replace(settings=settings))
    settle()
    assert np.median(labelled_speeds(inspector)) == pytest.approx(4, abs=0.06)
    (other,) = load(acquisitions.write_pulse(tmp_path / "other.npz", speed_m_s=1.5))
    session.show_entry(other.id)
    assert inspector.view.overlay.image is None
    session.pick(Point(8 * MM, 20 * MM))
    settle()
    assert np.median(labelled_speeds(inspector)) == pytest.approx(3, abs=0.05)


def test_it_does_no_work_while_hidden(qtbot, session, settle, inspector, pulse):
    click_roi_tab(qtbot, inspector)
    qtbot.mouseClick(inspector.player.button, LEFT)
    inspector.close()
    session.pick(Point(8 * MM, 20 * MM))
    select(session, box(3, 12))
    assert session.jobs.is_idle
    assert not inspector.player.timer.isActive()
    inspector.show()
    settle()
    assert inspector.roi_page.figures["displacement"].text() == "2.00 m/s"


def test_a_ray_scan_plays_and_says_what_does_not_apply(qtbot, load, inspector, ray_file):
    load(ray_file, method="ekf")
    click_at(qtbot, inspector.view.plot, 5, 5.5)
    page = inspector.point_page
    assert page.space_time.detail.text() == "ray at 48°"
    assert "No arrival times" in page.arrival.note.text()
    assert inspector.player.isEnabled()
    assert not inspector.view.contours.isEnabled()


def test_finished_maps_have_no_wave(load, inspector, maps_file):
    load(maps_file, method="dispersion")
    assert "no motion" in inspector.view.note.text()
    assert not inspector.player.isEnabled()


def test_the_band_and_the_frequency_are_chosen_and_mapped(user, session, tmp_path):
    motion, _ = push(3000, 1.0)
    arrays = {"displacement_m": motion.values, "t_s": motion.t_s, **motion.grid.axes}
    np.savez(tmp_path / "push.npz", source="push", source_x_m=0.0, **arrays)
    session.edit("Choose", session.study.with_settings(method="dispersion"))
    user.open(tmp_path / "push.npz")
    select(session, roi := box(3, 12))
    inspector = user.panel(Inspector)
    inspector.pages.setCurrentWidget(page := inspector.roi_page)
    for name, text in {"fit_to_hz": "300", "phase_frequency_hz": "150"}.items():
        user.wait()
        user.type(page.frequencies.fields[name], text)
    user.wait()
    fitted, outside, _ = page.speed.shown.curves
    assert max(fitted.x) <= 300 < min(outside.x)
    true = voigt_speed(2 * np.pi * 150, 3000, 1.0)
    assert float(page.figures["phase"].text().split()[0]) == pytest.approx(true, rel=0.02)

    user.press(page.frequencies.map_button)
    user.wait()
    assert user.views.map.key.title == "Phase speed ω/k (m/s), by phase-speed"
    assert swecore.measure(session.maps, roi)["swv_m_s"].mean == pytest.approx(true, rel=0.02)
    user.views.methods.aboutToShow.emit()
    user.views.methods.actions()[0].trigger()
    assert (session.result.method, session.caveat) == ("dispersion", "")
    session.document.undo_stack.undo()
    assert not user.views.method_button.isVisible()
