import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from shearscope.importing.dialog import ImportDialog
from shearscope.session import Session
from swecore.data.grid import step
from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.io.recipe import AS_IT_COMES, load_recipe
from tests.app.controls import give_paths
from tests.io.lab_files import MOVIE, PLAIN, X_M, save, ultrasonix


class User:
    def __init__(self, qtbot, path, recipe=None):
        self.qtbot, self.path = qtbot, path
        self.session = Session()
        self.dialog = ImportDialog(self.session, path, recipe)
        self.form = self.dialog.form
        qtbot.addWidget(self.dialog, before_close_func=QDialog.reject)
        self.dialog.show()
        self.wait()

    @property
    def reads(self):
        return self.dialog.message.text()

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.dialog.is_busy, timeout=60_000)

    def type(self, field, text, *, enter=True):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        if enter:
            self.qtbot.keyClick(field, Qt.Key.Key_Return)
            self.wait()

    def choose(self, choice, text):
        assert choice.isVisible()
        choice.showPopup()
        view = choice.view()
        view.setCurrentIndex(
            view.model().index(choice.findText(text, Qt.MatchFlag.MatchStartsWith), 0)
        )
        self.qtbot.keyClick(view, Qt.Key.Key_Return)
        self.wait()

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.wait()

    def opens(self):
        """The acquisition, or None if the dialog stays."""
        self.click(self.dialog.open_button)
        if self.dialog.isVisible():
            return None
        assert self.dialog.result() == QDialog.DialogCode.Accepted
        return read(Input(path=str(self.path), recipe=self.dialog.recipe()))


@pytest.fixture
def lab_file(tmp_path):
    return save(tmp_path, "v5.mat", {"run": {"u": MOVIE.T, "pos": X_M * 1e3}})


def describe(user):
    form = user.form
    user.choose(form.holds, "Velocity")
    user.choose(form.axes[2].meaning, "Depth")
    user.choose(form.unit, "mm/s")
    user.type(form.rulers["depth"].step, "0.2")
    user.choose(form.rulers["lateral"].origin, "run/pos")
    assert user.reads == "Choose the unit of lateral."
    user.choose(form.rulers["lateral"].unit, "mm")
    user.choose(form.source, "Radiation")


def test_asks_for_what_is_missing_then_opens(qtbot, lab_file):
    user = User(qtbot, lab_file)
    assert user.opens() is None
    assert "what the variable holds" in user.reads
    describe(user)
    assert user.reads == "For a map, give the frame rate."
    assert user.dialog.preview.chart.plot.plotItem.items
    user.dialog.preview.chart.menu.copy_numbers.trigger()
    assert "Motion (normalised)" in QGuiApplication.clipboard().text()
    user.type(user.form.rulers["time"].step, "4000", enter=False)
    found = user.opens()
    np.testing.assert_allclose(found.frames.values, MOVIE * 1e-3, rtol=1e-6)
    np.testing.assert_allclose(found.frames.grid.x_m, X_M)
    assert (step(found.t_s), found.setup.source) == (pytest.approx(1 / 4000), "push")


def test_saved_recipe_serves_the_next_file_and_can_be_corrected(qtbot, lab_file):
    saved = lab_file.with_name("lab.json")
    first = User(qtbot, lab_file)
    describe(first)
    first.click(first.dialog.save_button)
    give_paths(first.dialog, saved)
    second = User(qtbot, lab_file)
    second.click(second.dialog.load_button)
    give_paths(second.dialog, saved)
    second.wait()
    assert second.dialog.recipe() == load_recipe(saved) == first.dialog.recipe()
    third = User(qtbot, lab_file, load_recipe(saved))
    third.type(third.form.rulers["depth"].step, "0.4")
    assert step(third.opens().frames.grid.z_m) == pytest.approx(0.4e-3)


def test_a_mistyped_number_does_not_slip_through(qtbot, tmp_path):
    user = User(qtbot, save(tmp_path, "npz", PLAIN))
    assert user.dialog.recipe() == AS_IT_COMES
    user.type(user.form.rulers["time"].step, "4,000", enter=False)
    assert user.opens() is None
    assert "4,000" in user.reads


def test_strips_are_ordered_by_number(qtbot, tmp_path):
    rf = (MOVIE * 1000).astype(np.int16)
    paths = [str(ultrasonix(tmp_path / f"s{n}.rf", (rf + n).T)) for n in (10, 1, 2)]
    user = User(qtbot, tmp_path / "s1.rf")
    user.click(user.form.strips_button)
    give_paths(user.dialog, *paths)
    user.type(user.form.line_delay, "30")
    found = user.opens()
    np.testing.assert_array_equal(found.frames.values, np.hstack([rf + 1, rf + 2, rf + 10]))
    assert found.line_delay_s.max() == pytest.approx(180e-6)


def test_hopeless_file_says_why(qtbot, tmp_path):
    (path := tmp_path / "<b>.mat").write_bytes(b"")
    user = User(qtbot, path)
    assert user.reads.startswith("<b>.mat: The file is empty")
    assert not user.dialog.open_button.isEnabled()


def test_real_file_with_separate_i_and_q_reaches_a_bmode(qtbot, shared_data):
    user = User(qtbot, shared_data / "verasonics/ct1.75_1.mat")
    assert user.dialog.preview.picture.underlay.image is not None
    assert "pixels" in user.dialog.preview.picture.unit.toolTip()
    user.type(user.form.rulers["depth"].step, "0.0493")
    user.type(user.form.rulers["lateral"].step, "0.0986")
    found = user.opens()
    assert (found.frames.values.shape, found.calibrated, found.t_s) == ((200, 60, 2), True, None)
