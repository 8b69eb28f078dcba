"""Scanners' pictures, as a clinician opens them."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from shearscope.editing.editor import Tool
from shearscope.measuring import measuring
from shearscope.pictures.browser import FolderDialog
from shearscope.pictures.canvas import Marking
from shearscope.pictures.check import PicturePanel
from shearscope.pictures.dialog import PictureDialog
from shearscope.pictures.loop import LoopPanel
from swecore.io.recipe import load_recipe
from swecore.maps import Quantity
from swecore.study.exam import Job
from swecore.study.outcomes import Basis
from swecore.support.progress import SILENT
from tests.app.user import LEFT
from tests.io.pictures.screens import HIGH_KPA, Scan, box, save_dicom

SCAN = Scan(shape=(200, 260), ink=None).shown(size=(320, 460), bar=box(100, 380, 150, 12))
MEAN = "Stiffness (kPa)", "Mean"


def give_scale(user, high=HIGH_KPA):
    user.wait()
    user.type(user.dialog(PictureDialog).form.high, str(high))
    user.wait()


def drag_on(dialog, *places):
    """Places are (row, column) of the screen."""
    canvas = dialog.canvas
    start, end = (canvas.on_widget(QPointF(c + 0.5, r + 0.5)).toPoint() for r, c in places)
    QTest.mousePress(canvas, LEFT, pos=start)
    QTest.mouseRelease(canvas, LEFT, pos=end)


def tabs(window):
    return {page.panel.title for dock in window.workspace.docks.values() for page in dock.tabs}


@pytest.mark.parametrize(
    ("name", "high", "corners", "limits"),
    [
        ("mach30", 300, ((674, 165), (772, 260)), (28, 31)),
        ("aixplorer", 150, ((430, 95), (600, 175)), (50, 65)),
    ],
)
def test_a_real_screen_gives_a_value_in_six_actions(user, shared_data, name, high, corners, limits):
    user.open_with_dialog(shared_data / f"elastograms/{name}.png")  # Open, and choose.
    give_scale(user, high)  # Type, and Enter.
    user.take(Tool.RECTANGLE)
    user.drag(*corners)
    assert limits[0] <= float(user.table()[MEAN]) <= limits[1]


def test_a_picture_is_labelled_and_can_be_checked(user, window, tmp_path, maps_file):
    user.open(save_dicom(tmp_path / "IM1", SCAN))
    give_scale(user)
    assert "scanner's own" in window.workspace.banner.text
    assert "ROE JANE, ID 8214" in window.workspace.banner.text
    user.take(Tool.CIRCLE)
    user.drag((22, 9.4), (24.8, 12.2))
    truth = SCAN.truth()[user.session.rois[0].mask(user.session.maps.grid)].mean()
    assert float(user.table()[MEAN]) == pytest.approx(HIGH_KPA * truth, rel=0.01)
    assert user.table()["(%)", "Clipped"] == "0"
    assert tabs(window) & {"Colour check", "Loop"} == {"Colour check"}
    check = user.panel(PicturePanel)
    drawn, repainted = (view.underlay.image for view in (check.original, check.repainted))
    assert drawn.shape == (*SCAN.shape, 3)
    assert np.median(np.abs(drawn.astype(int) - repainted)[user.session.maps.valid]) <= 1
    user.open(maps_file)
    assert "Colour check" not in tabs(window)


def test_a_folder_asks_once_for_each_scale_and_counts_in_a_liver_exam(user, window, tmp_path):
    (folder := tmp_path / "disc").mkdir()
    for seed in (1, 2):
        save_dicom(folder / f"IM{seed}", replace(SCAN, seed=seed), coding=90)
    save_dicom(folder / "IM3", SCAN.shown(labels=("0", "40", "80 kPa")), coding=90)
    save_dicom(folder / "IM4", SCAN, patient=("ZED^AL", "77"))
    window.commands.jobs[Job.LIVER_EXAM].trigger()
    window.commands.open_folder.trigger()
    user.give_path(folder)
    browser = user.dialog(FolderDialog)
    assert (browser.exams.count(), browser.pictures.count()) == (2, 3)
    assert not browser.pictures.item(2).icon().isNull()
    user.press(browser.open_button)
    give_scale(user)
    assert user.dialog(PictureDialog).form.high.text() == ""
    give_scale(user, 80)
    assert [each.input.recipe.scale.high for each in user.session.study.entries] == [60, 60, 80]
    user.take(Tool.CIRCLE)
    user.click((14, 11))
    user.wait()
    values = measuring(user.session)(SILENT).liver_values
    assert [(each.basis, each.failure) for each in values] == [(Basis.SCANNER, None)] * 3
    assert values[2].youngs_modulus_pa == pytest.approx(0.25 * 80e3, rel=0.1)

    user.open(folder / "IM4")
    assert "ZED AL, ID 77, but this study is of ROE JANE" in user.answer("Leave out")
    assert len(user.session.study.entries) == 3
    user.open(folder / "IM4")
    user.answer("Add anyway")
    assert user.session.study.entries[3].input.recipe.scale.high == 60


def test_a_picture_given_no_scale_stays_in_colour(user, window, tmp_path):
    user.open(*(save_dicom(tmp_path / f"IM{n}", replace(SCAN, seed=n)) for n in (0, 1)))
    user.wait()
    assert not user.dialog(PictureDialog).measure.isEnabled()
    user.press(user.dialog(PictureDialog).plain)
    user.wait()
    assert (len(user.session.study.entries), user.session.maps) == (2, None)
    assert (user.views.anatomy.underlay.image == np.asarray(SCAN.image())[90:290, 30:290]).all()
    assert "no scale" in window.workspace.banner.text
    window.commands.import_settings.trigger()
    give_scale(user)
    assert user.session.maps.valid.any()


def test_a_screenshot_is_calibrated_and_corrected_by_dragging(user, window, tmp_path):
    SCAN.image().save(path := tmp_path / "screen.png")
    user.open(path)
    give_scale(user)
    assert user.session.length_unit == "px"
    window.commands.import_settings.trigger()
    user.wait()
    dialog = user.dialog(PictureDialog)
    drag_on(dialog, (90, 300), (290, 300))
    QTest.keyClicks(dialog.found.end, "2")
    user.press(dialog.found.tools[Marking.PANE])
    drag_on(dialog, (110, 50), (269, 269))
    user.wait()
    user.press(dialog.found.tools[Marking.BAR])
    drag_on(dialog, (95, 375), (254, 396))
    user.wait()
    user.press(dialog.save)
    user.give_path(tmp_path / "recipe.json")
    user.press(dialog.measure)
    user.wait()
    grid, recipe = user.session.maps.grid, user.session.entry.input.recipe
    assert (user.session.length_unit, recipe.corrections.bar) == ("mm", SCAN.display.bar)
    assert grid.shape == pytest.approx((160, 220), abs=1)
    assert grid.z_m[[0, -1]] == pytest.approx([2e-3, 17.9e-3], abs=0.15e-3)
    assert load_recipe(tmp_path / "recipe.json") == recipe


def test_an_opacity_in_doubt_is_asked_for_once(user, tmp_path):
    liver = replace(SCAN, shares=(0.12, 0.12))
    user.open(*(save_dicom(tmp_path / f"IM{n}", replace(liver, seed=n), coding=90) for n in (0, 1)))
    give_scale(user)
    dialog = user.dialog(PictureDialog)
    assert "Give the opacity" in dialog.status.text()
    assert not dialog.measure.isEnabled()
    user.type(dialog.found.opacity_text, "50")
    user.wait()
    assert [e.input.recipe.corrections.opacity for e in user.session.study.entries] == [0.5, 0.5]
    median_pa = np.nanmedian(user.session.maps[Quantity.YOUNGS_MODULUS])
    assert median_pa == pytest.approx(0.12 * 60e3, rel=0.03)


def test_a_scale_that_cannot_be_is_explained(user, tmp_path):
    user.open(save_dicom(tmp_path / "IM1", SCAN))
    for typed, complaint in (("sixty", "plain number"), ("60000", "at most 5000 kPa")):
        give_scale(user, typed)
        assert complaint in user.dialog(PictureDialog).status.text()
    QTest.keyClick(user.dialog(PictureDialog), Qt.Key.Key_Escape)
    user.wait()
    assert not user.session.study.entries
    assert not user.window.opener.is_busy


def test_a_loop_plays_and_its_frames_can_be_chosen(user, qtbot, tmp_path):
    user.open(save_dicom(tmp_path / "IM1", SCAN, [SCAN.image(n, n // 2) for n in range(6)]))
    give_scale(user)
    user.take(Tool.CIRCLE)
    user.drag((22, 9.4), (24.8, 12.2))
    inside = user.session.rois[0].mask(user.session.maps.grid)
    truth = [HIGH_KPA * SCAN.truth(push)[inside].mean() for push in range(3)]
    loop = user.panel(LoopPanel)
    user.wait()
    assert loop.courses[0].means[Quantity.YOUNGS_MODULUS] / 1e3 == pytest.approx(truth, rel=0.01)
    assert "(n = 3)" in loop.medians.text()
    user.press(loop.play)
    qtbot.waitUntil(lambda: loop.slider.value() < 6)
    user.press(loop.play)
    loop.slider.setValue(1)
    user.press(loop.this_frame)
    user.wait()
    assert float(user.table()[MEAN]) == pytest.approx(truth[0], rel=0.01)
    user.panel(LoopPanel).first.setValue(3)
    user.press(loop.this_range)
    user.wait()
    assert "(n = 2)" in loop.medians.text()
    assert float(user.table()[MEAN]) == pytest.approx(np.mean(truth[1:]), rel=0.01)
