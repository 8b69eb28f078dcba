"""Opening, saving, relinking, recovering and closing."""

import shutil
import sys

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QInputDialog

from shearscope.document import StudyFile
from shearscope.errors import ErrorReporter, log_path
from shearscope.importing.dialog import ImportDialog
from shearscope.panels.acquisitions import status_of
from shearscope.session import Session
from shearscope.shell.recovery import Recovery
from swecore.io.inputs import Input
from swecore.io.recipe import Recipe, Ruler
from swecore.simulation.examples import EXAMPLES
from swecore.study.storage import load_study
from tests.app.acquisitions import write_maps


def test_an_example_is_one_click_away_with_its_rois(user, window, session):
    user.press(window.welcome.cards["liver-pointwise"])
    user.wait()
    assert session.rois == EXAMPLES["liver-pointwise"].rois
    assert window.pages.currentWidget() is window.workspace
    for action in window.workspace.toolbar_actions:
        user.use(action)
    window.commands.learn.trigger()
    window.commands.truth.trigger()
    user.wait()
    assert sum(each.isVisible() for each in window.analyses.windows.values()) == 2
    assert window.close()


def test_a_bad_file_among_dropped_ones_is_named_and_the_rest_open(
    user, window, maps_file, tmp_path
):
    bad = tmp_path / "<b>bad.npz"
    bad.write_bytes(b"not an archive")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in (bad, maps_file)])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(QPointF(400, 300), *how))
    user.wait()
    assert "<b>bad.npz" in user.answer("OK")
    assert [entry.name for entry in window.session.study.entries] == ["maps.npz"]
    assert window.preferences.recent == [str(maps_file)]


def test_an_unknown_layout_brings_up_the_import_dialog(user, window, session, maps_file, tmp_path):
    np.save(tmp_path / "cube.npy", np.random.default_rng(0).normal(size=(30, 20, 10)))
    user.open(tmp_path / "cube.npy", maps_file)
    user.dialog(ImportDialog).reject()
    user.wait()
    assert [entry.name for entry in session.study.entries] == ["maps.npz"]


def test_a_recipe_serves_the_next_file_and_can_be_corrected(qtbot, user, window, session, tmp_path):
    paths = [tmp_path / f"{number}.npz" for number in (1, 2)]
    for path in paths:
        np.savez(path, picture=np.random.default_rng(0).uniform(size=(30, 20)))
    step = Ruler(unit="mm", step=0.5)
    recipe = Recipe(
        variable="picture", holds="bmode", axes=("depth", "lateral"), depth=step, lateral=step
    )

    def ready():
        dialog = user.dialog(ImportDialog)
        qtbot.waitUntil(lambda: not dialog.is_busy, timeout=60_000)
        return dialog

    def confirm():
        user.press(ready().open_button)
        user.wait()

    session.edit("Open", session.study.adding(Input(path=str(paths[0]), recipe=recipe)))
    user.wait()
    window.commands.import_settings.trigger()
    user.type(ready().form.rulers["depth"].step, "0.25")
    confirm()
    user.open(paths[1])
    confirm()
    assert [entry.input.recipe.depth.step for entry in session.study.entries] == [0.25, 0.25]


def test_acquisitions_are_renamed_rejected_and_removed(user, window, session, maps_file, tmp_path):
    user.open(maps_file, write_maps(tmp_path / "second.npz"))
    opened = session.study
    user.rename_row(user.acquisitions, 1, "After")
    window.commands.reject.trigger()
    dialog = user.dialog(QInputDialog)
    dialog.setTextValue("Breathing")
    dialog.accept()
    assert (session.entry.name, status_of(session, session.entry)[0]) == (
        "After",
        "Rejected: Breathing",
    )
    window.commands.remove.trigger()
    assert session.entry.name == "maps.npz"
    for _ in range(3):
        user.use(window.commands.undo)
    assert session.study == opened


def test_a_saved_study_reopens_from_the_recent_list(saved, user, window, session):
    study, table = session.study, user.table()
    assert (load_study(saved), window.isWindowModified()) == (study, False)
    window.commands.new.trigger()
    user.press(window.welcome.recent[0])
    user.wait()
    assert (session.study, user.table(), session.document.path) == (study, table, saved)


def test_closing_asks_and_a_failed_save_keeps_the_window(saved, user, window, session, tmp_path):
    user.drag((5, 20), (0, 20))
    window.close()
    user.answer("Cancel")
    file, session.document.file = session.document.file, StudyFile.now(tmp_path / "gone" / "x")
    window.close()
    user.answer("Save")
    assert "could not be written" in user.answer("OK")
    assert window.isVisible()
    session.document.file = file
    window.close()
    user.answer("Save")
    assert not window.isVisible()
    assert load_study(saved) == session.study


def test_a_study_never_replaces_a_file_unasked(saved, user, window, tmp_path):
    earlier = tmp_path / "scan.v2.shearscope"
    earlier.write_text("earlier")
    window.commands.save_as.trigger()
    user.give_path(tmp_path / "scan.v2")
    assert "already exists" in user.answer("Cancel")
    assert earlier.read_text() == "earlier"


def test_a_moved_input_is_named_and_relinked(saved, user, window, session, maps_file, tmp_path):
    moved = shutil.move(maps_file, tmp_path / "moved.npz")
    user.open(saved)
    assert f"{maps_file} is missing" in window.workspace.banner.text
    window.commands.relink.trigger()
    user.give_path(moved)
    assert session.final_result
    assert session.entry.input.path == str(moved)


def test_a_changed_input_gives_no_numbers_until_accepted(saved, user, window, session, maps_file):
    write_maps(maps_file, lesion_m_s=3.0)
    user.open(saved)
    assert (session.result, status_of(session, session.entry)[0]) == (None, "File changed")
    window.commands.accept_changes.trigger()
    user.wait()
    assert user.table()["Young's modulus (kPa)", "Median"] == "27.0"


def test_work_is_recovered_only_once_its_window_has_died(worked, user, window, session):
    work, other = session.study, Session()
    crashed = Recovery(other, other)
    other.document.reset(work, modified=True)
    crashed.write_now()
    while not other.jobs.is_idle:
        QApplication.processEvents()
    other.close()
    assert window.recovery.abandoned() is None
    crashed.copy.lock.unlock()
    session.document.reset(work.replace(entries=()))
    window.offer_recovery()
    user.answer("Recover")
    assert (session.rois, window.isWindowModified()) == (work.entries[0].rois, True)
    assert not crashed.copy.folder.exists()
    assert load_study(window.recovery.copy.study_path).entries[0].rois == session.rois
    window.close()
    user.answer("Discard")
    assert not window.recovery.copy.folder.exists()


def test_an_unexpected_error_is_logged_and_shown_once(worked, user, window, session, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", ErrorReporter(window, window.recovery.write_now).report)
    for _ in range(2):
        session.jobs.lane(window).run(lambda _: 1 / 0, print)
    user.wait()
    assert "ZeroDivisionError" in user.answer("OK")
    assert "1 / 0" in log_path().read_text()
    assert load_study(window.recovery.copy.study_path).entries[0].rois == session.rois


def test_the_about_box_says_what_this_is_not(user, window):
    window.commands.about.trigger()
    assert "not a medical device" in user.answer("OK")


def test_many_files_at_once_take_one_place_in_the_recent_list(saved, user, window, tmp_path):
    paths = [write_maps(tmp_path / f"{number}.npz") for number in range(3)]
    user.open(*paths)
    assert window.preferences.recent[:2] == [str(paths[0]), str(saved)]
