import PIL.Image
import pytest
from PySide6.QtGui import QGuiApplication

import swecore
from shearscope.exporting.figure_preview import FigurePreview


@pytest.fixture
def preview(worked, user):
    user.window.exports["figure"].trigger()
    return user.dialog(FigurePreview)


def test_the_choices_shape_the_preview_the_file_and_the_scripts_figure(preview, user, tmp_path):
    user.type(preview.sizes["width_mm"], "127")
    user.type(preview.sizes["dpi"], "100")
    for group, name in (("panels", "classes"), ("marks", "values")):
        preview.ticks[group].boxes[name].click()
    user.wait()
    assert preview.note.text().startswith("127 × ")
    size = preview.picture.image.size().toTuple()
    user.press(preview.copy_button)
    user.wait()
    assert QGuiApplication.clipboard().image().size().toTuple() == size
    user.press(preview.save_button)
    user.give_path(tmp_path / "window.png")
    with PIL.Image.open(tmp_path / "window.png") as picture:
        assert picture.size == size == (500, picture.height)
    swecore.analyse(user.session.study).save_figure(tmp_path / "script.png")
    assert (tmp_path / "script.png").read_bytes() == (tmp_path / "window.png").read_bytes()
    user.keys("Ctrl+Z")
    assert user.session.study.figure.marks is None


def test_a_figure_that_cannot_be_drawn_cannot_be_saved(preview, user):
    user.type(preview.sizes["width_mm"], "40")
    user.type(preview.sizes["font_pt"], "20")
    user.wait()
    assert "mm wide" in preview.note.text()
    assert preview.picture.image.isNull()
    assert not preview.save_button.isEnabled()
    user.type(preview.sizes["dpi"], "99.5")
    assert "whole number" in preview.note.text()
