"""Docks, folding, sizes, and what is remembered."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QDialog

from shearscope.inspector.window import Inspector
from shearscope.panels.measurements import MeasurementsPanel
from shearscope.session import Session
from shearscope.shell.layout import Place
from shearscope.views.triptych import ANATOMY, CLASSES
from shearscope.window import MainWindow
from swecore.study.exam import Job


def area(widget):
    return QRect(widget.mapToGlobal(QPoint()), widget.size())


def test_each_picture_is_300_pixels_wide_beside_a_panel(user, window, maps_file):
    user.open(maps_file)
    assert user.algorithm.isVisible()
    for view in range(3):
        assert user.pixel((15.25, 20), view).x() - user.pixel((-15.25, 20), view).x() >= 300


@pytest.mark.parametrize("kind", [Inspector, MeasurementsPanel])
def test_inspecting_and_measuring_take_the_lists_room_and_not_the_pictures(
    user, window, maps_file, kind
):
    user.open(maps_file)
    usual, listing = user.views.size(), window.workspace.docks[Place.LIST]
    shown = user.panel(kind)
    user.wait()
    assert (user.views.size(), listing.isVisible()) == (usual, False)
    user.show_tab("Algorithm")
    assert listing.isVisible()
    user.panel(kind)
    user.keys("F7")
    assert listing.isVisible()
    assert shown.isVisible()


def test_no_panel_covers_a_picture_or_outgrows_a_small_screen(user, window, maps_file):
    user.open(maps_file)
    window.resize(1093, 614)
    for page in window.workspace.pages.values():
        window.workspace.docks[page.panel.place].open(page)
        user.wait()
        assert page.content.isVisible()
        assert not area(page).intersects(area(user.views))
        assert not page.horizontalScrollBar().isVisible(), page.panel.title
        assert window.size().toTuple() == (1093, 614)
    assert all(window.toolbar.widgetForAction(a).isVisible() for a in window.toolbar.actions())


def test_everything_folds_away_and_comes_back(user, window, maps_file):
    user.open(maps_file)
    usual = user.views.size()
    for dock in window.workspace.docks.values():
        user.press(dock.fold_button)
    for button in user.views.folders:
        user.press(button)
    user.wait()
    assert [view.isVisible() for view in user.views.views] == [False, False, True]
    assert user.views.classes.width() > window.width() - 20
    for key in ("F7", "F8", "F9", "Ctrl+1", "Ctrl+2"):
        user.keys(key)
    user.wait()
    assert (user.views.size(), user.views.folded) == (usual, ())


def test_a_panel_goes_out_into_a_window_and_back(user, window, pulse_file):
    user.open(pulse_file)
    inspector, dock = user.panel(Inspector), window.workspace.docks[Place.SIDE]
    user.press(dock.detach_button)
    user.wait()
    assert inspector.isVisible()
    assert inspector.window() is user.dialog(QDialog)
    inspector.window().close()
    user.show_tab("Inspect")
    assert inspector.isVisible()
    assert inspector.window() is window


def test_each_job_remembers_its_own_layout(user, window, session, maps_file):
    user.open(maps_file)
    user.press(user.views.folders[ANATOMY])
    user.show_tab("Thresholds")
    user.keys("F9")
    side = window.workspace.docks[Place.SIDE]
    side.parent().parent().moveSplitter(400, 1)
    session.edit("Job", session.study.replace(job=Job.LIVER_EXAM))
    assert user.views.folded == (CLASSES,)
    window.close_without_asking()

    again = MainWindow(Session())
    again.show()
    again.pages.setCurrentWidget(again.workspace)
    docks = again.workspace.docks
    assert again.workspace.views.folded == (ANATOMY,)
    assert (docks[Place.SIDE].current.panel.title, docks[Place.SIDE].width()) == ("Thresholds", 400)
    assert docks[Place.BOTTOM].is_folded
    again.close()
    again.deleteLater()
