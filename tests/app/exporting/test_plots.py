from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication

from shearscope.exporting.plots import PlotView
from tests.app.controls import give_paths
from tests.export.test_plot import PLOT


@pytest.fixture
def view(qtbot, session):
    view = PlotView(session, "Heating")
    qtbot.addWidget(view)
    view.show()
    view.show_plot(PLOT)
    return view


def test_it_copies_its_numbers_and_its_picture(view, settle):
    view.menu.copy_numbers.trigger()
    assert QGuiApplication.clipboard().text() == PLOT.table().clipboard_text()
    view.menu.copy_picture.trigger()
    settle()
    picture = QGuiApplication.clipboard().image()
    assert picture.width() > 1000
    assert picture.pixelColor(0, 0).name() == "#ffffff"
    QGuiApplication.clipboard().clear()


def test_it_saves_both(view, settle, tmp_path):
    for action, name in ((view.menu.save_picture, "a.pdf"), (view.menu.save_numbers, "a.xlsx")):
        action.trigger()
        give_paths(view, tmp_path / name)
        settle()
    assert [Path(tmp_path, n).read_bytes()[:2] for n in ("a.pdf", "a.xlsx")] == [b"%P", b"PK"]


def test_a_note_leaves_nothing_to_export(view):
    view.reset("No map yet.")
    assert (view.shown, view.menu.button.isEnabled(), view.legend.isVisible()) == (None, 0, 0)
