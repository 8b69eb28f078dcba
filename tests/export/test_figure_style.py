"""The figure's panels, marks and sizes, and its promise that no text covers other text."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import PIL.Image
import pypdf
import pytest
from matplotlib.text import Text

import swecore
from swecore.data.grid import CartesianGrid
from swecore.data.roi import Line
from swecore.data.source import Source
from swecore.export.drawing import house_style
from swecore.study.figure_style import Mark
from tests.app.acquisitions import write_maps
from tests.cli.commands import swecore_command
from tests.study.studies import GRID, result_of

CROWD = [swecore.circle(f"Region {n}", -2 + n, 19 + n / 2, 3) for n in range(5)]
STRIP = CartesianGrid(np.linspace(15e-3, 22e-3, 8), np.linspace(-25e-3, 25e-3, 40))


def results_on(grid):
    return [result_of(2, grid=grid), result_of(4, "piecewise-linear", grid=grid)]


def drawn_texts(figure, monkeypatch):
    """Each piece of text that is really drawn, with its box."""
    found, draw = [], Text.draw

    def recording(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            found.append((text, Text.get_window_extent(text, renderer).frozen()))

    with monkeypatch.context() as patch, house_style():
        patch.setattr(Text, "draw", recording)
        figure.canvas.draw()
    return found


@pytest.mark.parametrize(
    ("grid", "width_mm", "font_pt"), [(GRID, 85, 7), (GRID, 180, 12), (STRIP, 120, 9)]
)
def test_no_text_covers_other_text_or_leaves_the_page(monkeypatch, grid, width_mm, font_pt):
    style = {"panels": "swv_m_s,classes", "marks": list(Mark), "font_pt": font_pt}
    figure = swecore.maps_figure(results_on(grid), CROWD, width_mm=width_mm, **style)
    texts = drawn_texts(figure, monkeypatch)
    assert len(texts) > 30
    assert {text.get_fontsize() for text, _ in texts} == {font_pt}
    assert not [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)]
    assert all(figure.bbox.count_contains(box.corners()) == 4 for _, box in texts)


def test_labels_with_no_room_are_counted(monkeypatch):
    rois = [swecore.circle(f"A long name, number {n}", 0, 20, 3) for n in range(30)]
    figure = swecore.maps_figure([result_of(2)], rois, panels="swv_m_s")
    texts = [text.get_text() for text, _ in drawn_texts(figure, monkeypatch)]
    shown = sum(text.startswith("A long name") for text in texts)
    assert 5 < shown < 30
    assert any(f"No room for {30 - shown} of" in text for text in texts)


def test_files_have_the_width_and_resolution_asked_for(tmp_path):
    figure = swecore.maps_figure([result_of(2)], width_mm=127, dpi=150)
    for name in ("f.png", "f.pdf"):
        swecore.save_figure(figure, tmp_path / name)
    with PIL.Image.open(tmp_path / "f.png") as picture:
        assert (picture.width, round(picture.info["dpi"][0])) == (750, 150)
    assert pypdf.PdfReader(tmp_path / "f.pdf").pages[0].mediabox.width == pytest.approx(360)


def test_only_the_chosen_panels_and_marks_are_drawn():
    tilted = Source("needle", 0.0, 20e-3, np.pi / 4)
    results = [replace(each, sources=((tilted,),)) for each in results_on(GRID)]
    calliper = Line(name="A", start_m=(0, 15e-3), end_m=(3e-3, 19e-3))
    chosen = {"panels": "youngs_modulus_pa", "methods": "piecewise-linear", "lines": [calliper]}
    (axes,) = swecore.maps_figure(results, CROWD[:1], marks="values,sources", **chosen).axes
    assert [text.get_text() for text in axes.texts] == ["48.0 kPa"]
    assert (len(axes.patches), axes.get_title("left")) == (0, "")
    x_mm, z_mm = axes.lines[0].get_data()
    assert x_mm == pytest.approx(z_mm - 20)
    (axes,) = swecore.maps_figure(results, CROWD[:1], marks="callipers", **chosen).axes
    assert [text.get_text() for text in axes.texts] == ["5.0 mm"]


@pytest.mark.parametrize(
    ("style", "said"),
    [
        ({"widht_mm": 85}, "no option 'widht_mm'"),
        ({"panels": "speed"}, "no panel 'speed'. Choose from: bmode, swv_m_s"),
        ({"panels": "viscosity_pa_s"}, "These results have no panel"),
        ({"methods": "ekf"}, "no method 'ekf'"),
        ({"marks": "arrows"}, "'rois'"),
        ({"dpi": 5}, "dpi cannot be 5"),
        ({"width_mm": 40, "font_pt": 20}, r"at least \d+ mm wide"),
        ({"width_mm": 500, "dpi": 1200, "columns": 1}, "million pixels"),
    ],
)
def test_a_style_that_cannot_be_drawn_says_why(tmp_path, style, said):
    with pytest.raises(swecore.InputError, match=said):
        swecore.save_figure(swecore.maps_figure([result_of(2)], **style), tmp_path / "f.png")


def test_a_study_keeps_its_style_and_skips_panels_that_an_acquisition_lacks(tmp_path):
    study = swecore.new_study([write_maps(tmp_path / "maps.npz")], CROWD[:1])
    styled = study.with_figure(panels=["viscosity_pa_s", "classes"], width_mm=127)
    swecore.save_study(styled, tmp_path / "s.shearscope")
    analysis = swecore.analyse(swecore.load_study(tmp_path / "s.shearscope"))
    figure = analysis.figure(dpi=100)
    assert (len(figure.axes), figure.get_figwidth(), figure.print_dpi) == (1, 5, 100)


def test_results_tables_and_figures_show_themselves_in_a_notebook(tmp_path):
    path, roi = write_maps(tmp_path / "maps.npz"), swecore.circle("<b>A & B</b>", 5, 20, 3)
    result = swecore.reconstruct(path)
    assert 'src="data:image/png;base64,iVBOR' in result._repr_html_()
    assert len(repr(result)) < 80
    assert swecore.maps_figure([result])._repr_png_()[0].startswith(b"\x89PNG")
    for shown in (
        swecore.roi_table(result, [roi]),
        swecore.analyse(swecore.new_study([path], [roi])),
    ):
        assert ">&lt;b&gt;A &amp; B&lt;/b&gt;</td>" in shown._repr_html_()
        assert ">48.0" in shown._repr_html_()


def test_the_command_line_styles_the_figure_or_writes_nothing(tmp_path):
    picture, output = tmp_path / "f.png", tmp_path / "out.npz"
    command = "reconstruct", write_maps(tmp_path / "maps.npz"), "-o", output, "--picture", picture
    assert swecore_command(*command, "--style", "panels=viscosity_pa_s").status == 2
    assert not output.exists()
    assert swecore_command(*command, "--style", "width_mm=127", "--style", "dpi=100").status == 0
    with PIL.Image.open(picture) as saved:
        assert saved.width == 500
