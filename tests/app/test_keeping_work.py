"""Work and numbers survive whatever else happens to the files, the keyboard or the locale."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import swecore
from shearscope.document import StudyFile
from shearscope.editing.editor import Tool
from shearscope.editing.settings import change_settings
from shearscope.importing.dialog import ImportDialog
from shearscope.panels.acquisitions import status_of
from shearscope.shell.recovery import Copy
from swecore.io.inputs import Input
from swecore.io.recipe import Recipe, Ruler
from swecore.support.progress import SILENT
from tests.app.acquisitions import write_maps, write_pulse

MEDIAN = "Young's modulus (kPa)", "Median"


def retitle(path, title):
    swecore.save_study(swecore.load_study(path).replace(title=title), path)


def crashed_copy(window, name, study, origin=None):
    copy = Copy.at(window.recovery.copy.folder.with_name(name))
    copy.write(study, origin, SILENT)
    copy.lock.unlock()


def test_changes_saved_elsewhere_are_not_overwritten_unasked(saved, user, window, session):
    retitle(saved, "From another window")
    user.drag((5, 20), (0, 20))
    user.use(window.commands.save)
    assert "changed elsewhere" in user.answer("Cancel")
    assert swecore.load_study(saved).title == "From another window"
    user.use(window.commands.save)
    user.answer("Replace")
    assert swecore.load_study(saved) == session.study


def test_a_deleted_study_is_offered_a_save_on_closing(saved, user, window, session):
    saved.unlink()
    window.close()
    assert "no longer there" in user.answer("Save")
    assert swecore.load_study(saved) == session.study


def test_reopening_the_open_study_shows_what_was_just_saved(saved, user, session):
    user.drag((5, 20), (0, 20))
    moved = session.rois
    user.open(saved)
    user.answer("Save")
    assert session.rois == moved == swecore.load_study(saved).entries[0].rois


def test_a_new_study_never_inherits_the_file_being_saved(saved, user, window, session):
    window.commands.save.trigger()
    window.commands.save.trigger()
    window.commands.new.trigger()
    user.wait()
    assert (session.document.path, session.study.entries) == (None, ())
    assert swecore.load_study(saved).entries


def test_recovered_work_does_not_replace_a_later_save_unasked(saved, user, window, session):
    crashed_copy(window, "dead", session.study.replace(title="Lost"), StudyFile.now(saved))
    retitle(saved, "Later")
    window.offer_recovery()
    user.answer("Recover")
    assert (session.study.title, session.document.path) == ("Lost", saved)
    user.use(window.commands.save)
    assert "changed elsewhere" in user.answer("Cancel")


def test_discarding_one_crashed_window_offers_the_next(saved, user, window, session):
    for name in ("first", "second"):
        crashed_copy(window, name, session.study.replace(title="Lost"))
    window.offer_recovery()
    user.answer("Discard")
    user.answer("Recover")
    assert session.study.title == "Lost"


def test_a_rewritten_input_is_measured_afresh(worked, user, maps_file, tmp_path):
    write_maps(maps_file, lesion_m_s=3.0)
    user.keys("Ctrl+Shift+C")
    user.wait()
    user.wait()
    (row,) = csv.DictReader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t")
    assert (row["E median (kPa)"], user.table()[MEDIAN]) == ("27", "27.0")


def test_undoing_an_accepted_change_withdraws_its_map(saved, user, window, session, maps_file):
    write_maps(maps_file, lesion_m_s=3.0)
    user.open(saved)
    window.commands.accept_changes.trigger()
    user.wait()
    user.use(window.commands.undo)
    user.wait()
    assert (session.final_result, status_of(session, session.entry)[0]) == (None, "File changed")


def test_import_settings_do_not_accept_a_changed_file(qtbot, user, window, pulse_file, tmp_path):
    study = swecore.new_study(pulse_file, methods="piecewise-linear")
    swecore.save_study(study, tmp_path / "s.shearscope")
    write_pulse(pulse_file, 3.0)
    user.open(tmp_path / "s.shearscope")
    window.opener.correct_import()
    dialog = user.dialog(ImportDialog)
    qtbot.waitUntil(lambda: not dialog.is_busy, timeout=60_000)
    user.press(dialog.open_button)
    user.wait()
    assert window.session.entry.input.recipe
    assert status_of(window.session, window.session.entry)[0] == "File changed"


def test_the_liver_examples_are_ready_to_learn_from(user, window, session):
    user.open("example:liver-pointwise", "example:liver-pointwise:2")
    window.commands.learn.trigger()
    user.wait()
    (dialog,) = window.analyses.windows.values()
    user.press(dialog.adopt)
    assert session.study.thresholds.names == ("Normal", "Substantial fibrosis", "Cirrhosis")


def test_an_export_takes_a_value_that_is_still_being_typed(worked, user, window, tmp_path):
    field = user.roi_properties.fields["X"]
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "-8")
    user.export("Tables…", tmp_path / "table.csv")
    (row,) = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert row["E median (kPa)"] == "12"


def test_marks_stay_on_their_tissue_when_the_spacing_is_corrected(worked, user, session):
    user.take(Tool.CALLIPER)
    user.drag((0, 12), (10, 12))
    (line,) = session.lines
    for name in ("lateral_step_m", "depth_step_m"):
        change_settings(session, "Correct", {name: 1e-3}, shared=False)
    user.wait()
    assert session.lines[0].length_m == pytest.approx(2 * line.length_m)
    assert (user.table()[MEDIAN], user.table()["(mm²)", "Area"]) == ("48.0", "314")


def test_a_file_counts_once_however_it_is_named(user, session, maps_file, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    paths = maps_file, tmp_path / "link" / maps_file.name
    user.open(*paths)
    assert len(session.study.entries) == len(swecore.new_study(paths).entries) == 1


def test_a_strip_is_not_also_an_acquisition(user, session, tmp_path):
    paths = [write_pulse(tmp_path / name) for name in ("a.npz", "b.npz")]
    source = Input(path=str(paths[0]), recipe=Recipe(strip_files=("a.npz", "b.npz")))
    session.edit("Open", session.study.adding(source).with_settings(method="piecewise-linear"))
    user.open(*paths)
    assert [entry.input for entry in session.study.entries] == [source]


def test_decimal_commas_are_typed_and_pasted_where_they_are_usual(worked, user, window, session):
    usual = QLocale()
    QLocale.setDefault(QLocale(QLocale.Language.German))
    try:
        user.type(user.roi_properties.fields["Z"], "20,5")
        user.keys("Ctrl+Shift+C")
        user.wait()
    finally:
        QLocale.setDefault(usual)
    (row,) = csv.DictReader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t")
    assert (row["Depth (mm)"], row["Acquisition"]) == ("20,5", "maps.npz")


def test_the_welcome_cards_fit_a_narrow_screen(user, window):
    window.setFixedSize(800, 600)
    user.wait()
    boxes = [card.geometry() for card in window.welcome.cards.values()]
    assert np.sum([a.intersects(b) for a in boxes for b in boxes]) == len(boxes)
    assert max(box.right() for box in boxes) < 800


def test_marks_follow_a_spacing_corrected_before_the_file_has_been_read(user, session, tmp_path):
    study = swecore.new_study([write_maps(tmp_path / "a.npz")], [swecore.circle("L", 5, 20, 9)])
    session.edit("Open", study)
    change_settings(session, "Correct", {"lateral_step_m": 0.25e-3}, shared=False)
    user.wait()
    assert swecore.measure(session.maps, session.rois[0])["swv_m_s"].mean == 4


def test_new_import_settings_move_the_marks_and_make_no_second_acquisition(
    worked, user, window, session, monkeypatch, qtbot
):
    recipe = Recipe(lateral=Ruler(unit="mm", step=0.25))
    monkeypatch.setattr(ImportDialog, "recipe", lambda _: recipe)
    window.opener.correct_import()
    dialog = user.dialog(ImportDialog)
    qtbot.waitUntil(lambda: not dialog.is_busy, timeout=60_000)
    dialog.accept()
    assert not dialog.isVisible(), dialog.message.text()
    user.wait()
    user.open(session.entry.input.path)
    assert [entry.input.recipe for entry in session.study.entries] == [recipe]
    assert swecore.measure(session.maps, session.rois[0])["swv_m_s"].median == 4
