"""A lab's own files, from opening them together to saving their motion."""

import numpy as np
import pytest
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QInputDialog, QLineEdit

import swecore
from shearscope.editing.editor import Tool
from shearscope.editing.settings import change_settings
from shearscope.importing.dialog import ImportDialog
from shearscope.inspector.window import Inspector
from tests.io.lab_files import MOVIE, save
from tests.io.pushes import plane

BARE = {"IQ": MOVIE + 1j, "z_wl": np.arange(12) / 2, "x_wl": np.arange(7), "PRF": 8e3, "f0": 5.0}


@pytest.fixture(autouse=True)
def quick_method(session):
    change_settings(session, "Set", {"method": "cross-correlation"}, shared=True)


def names(session):
    return [entry.name.partition(".")[0] for entry in session.study.entries]


def import_dialog(user, qtbot):
    dialog = user.dialog(ImportDialog)
    qtbot.waitUntil(lambda: not dialog.is_busy and dialog.recipe() is not None, timeout=60_000)
    return dialog


def select(user, *rows):
    listed, flag = user.acquisitions, QItemSelectionModel.SelectionFlag
    user.pick_row(listed, rows[0])
    for row in rows[1:]:
        listed.selectionModel().select(listed.entries.index(row), flag.Select)


def test_like_files_need_one_dialog_and_an_unlike_one_its_own(user, session, qtbot, tmp_path):
    paths = [save(tmp_path, "v5.mat", BARE, f"run{n}") for n in (10, 2, 1)]
    repeats = BARE | {"IQ": np.stack([BARE["IQ"]] * 2, -1)}
    user.open(*paths, save(tmp_path, "v5.mat", repeats, "twice"))
    user.press(import_dialog(user, qtbot).open_button)
    user.wait()
    assert names(session) == ["run1", "run2", "run10"]
    dialog = import_dialog(user, qtbot)
    assert dialog.message.text().startswith("One of axis 4's 2 slices is read")
    user.choose(dialog.form.axes[3].meaning, "Repeats (a map each)")
    user.press(import_dialog(user, qtbot).open_button)
    user.wait()
    assert [entry.input.recipe.axes[3] for entry in session.study.entries[3:]] == [1, 2]
    assert session.scene.own_spacing[0] == pytest.approx(1540 / 5e6)


def test_several_are_moved_grouped_and_removed_together(user, session, window, maps_file):
    variables = dict(np.load(maps_file))
    user.open(*(save(maps_file.parent, "npz", variables, stem) for stem in "abcd"))
    select(user, 2, 3)
    user.keys("Alt+Up")
    user.keys("Alt+Up")
    assert names(session) == list("cdab")
    user.keys("Ctrl+G")
    user.type(user.dialog(QInputDialog).findChild(QLineEdit), "Warm")
    assert [entry.group for entry in session.study.entries] == ["Warm", "Warm", None, None]
    window.commands.sort.trigger()
    window.commands.remove.trigger()
    assert names(session) == list("ab")
    user.keys("Ctrl+Z")
    assert names(session) == list("abcd")


def test_a_calliper_is_shared(user, session, maps_file):
    user.open(maps_file, save(maps_file.parent, "npz", dict(np.load(maps_file)), "other"))
    user.take(Tool.CALLIPER)
    user.drag((0, 15), (5, 15), (10, 15))
    user.press(user.roi_properties.shared)
    (line,) = session.study.lines_for(session.study.entries[1])
    assert line.length_m == pytest.approx(0.01, abs=3e-4)


def test_what_is_chosen_by_hand_is_saved_exported_and_undone(user, session, window, pulse_file):
    user.open(pulse_file)
    user.take(Tool.RECTANGLE)
    user.drag((2, 14), (8, 20), (14, 26))
    window.commands.crop.trigger()
    inspector = user.panel(Inspector)
    user.wait()
    inspector.player.slider.setValue(29)
    user.press(inspector.player.leave_out)
    user.wait()
    assert session.settings.values["frames_left_out"] == "30"
    assert not inspector.player.leave_out.isEnabled()
    assert session.maps.grid.x_m[[0, -1]] == pytest.approx([2e-3, 14e-3], abs=7e-4)

    user.export("Tracked motion…", motion := pulse_file.with_name("motion.mat"))
    again = swecore.reconstruct(motion, "cross-correlation")
    np.testing.assert_array_equal(again.maps["swv_m_s"], session.maps["swv_m_s"])
    user.use(window.commands.save)
    user.give_path(path := pulse_file.with_name("a.shearscope"))
    saved = swecore.load_study(path)
    assert saved.settings_for(saved.entries[0]) == session.settings
    user.keys("Ctrl+Z")
    user.keys("Ctrl+Z")
    assert not session.entry.overrides


def test_a_plane_shows_its_speeds_unasked(user, window, qtbot, tmp_path):
    values, x_m, t_s = plane().values()
    user.open(save(tmp_path, "v5.mat", {"disp": values, "lat": x_m * 1e3, "t": t_s}))
    dialog = user.dialog(ImportDialog)
    qtbot.waitUntil(lambda: dialog.message.text().startswith("Choose the unit"), timeout=60_000)
    user.choose(dialog.form.unit, "m")
    user.choose(dialog.form.rulers["lateral"].unit, "mm")
    user.press(import_dialog(user, qtbot).open_button)
    user.wait()
    user.wait()
    page = window.workspace.panel(Inspector).roi_page
    assert page.isVisible()
    figures = {
        key: float(page.figures[key].text().split()[0]) for key in ("velocity", "elasticity")
    }
    assert figures == pytest.approx({"velocity": 2.14, "elasticity": 4}, rel=0.03)
