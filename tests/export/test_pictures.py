from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pypdf
import pytest

import swecore
from swecore.data.grid import PolarGrid
from swecore.export.drawing import HOLE_COLOUR, pixels_of
from swecore.export.figures import comparison_figure, maps_figure, save_figure
from swecore.maps import Quantity
from swecore.support.errors import Cancelled
from swecore.support.progress import Progress
from tests.app.acquisitions import write_pulse, write_ray_scan
from tests.study.studies import AWKWARD_NAMES, GRID, result_of

ROIS = tuple(swecore.rectangle(name, 0, 14 + 5 * n, 10, 3) for n, name in enumerate(AWKWARD_NAMES))
FAN = PolarGrid(np.linspace(0, np.pi / 2, 16), np.linspace(1e-3, 30e-3, 30))


def pdf_text(path):
    (only_page,) = pypdf.PdfReader(path).pages
    return " ".join(only_page.extract_text().split())


def test_figure_2_has_one_scale_and_keeps_its_text(tmp_path):
    figure = maps_figure([result_of(2), result_of(4, "piecewise-linear")], ROIS)
    _, first, second = (axes.images[0] for axes in figure.axes)
    assert first.get_clim() == second.get_clim()
    for suffix in ("svg", "pdf", "png"):
        save_figure(figure, tmp_path / f"f.{suffix}")
    texts = set(ElementTree.parse(tmp_path / "f.svg").getroot().itertext())
    assert {*AWKWARD_NAMES, "Lateral (mm)", "Depth (mm)", "Group speed (m/s)"} <= texts
    assert all(name in pdf_text(tmp_path / "f.pdf") for name in AWKWARD_NAMES)
    with PIL.Image.open(tmp_path / "f.png") as picture:
        assert picture.info["dpi"][0] == pytest.approx(300, abs=0.1)


@pytest.mark.parametrize("grid", [GRID, FAN])
def test_cells_are_drawn_where_they_lie(grid):
    z, x = grid.positions
    hole = np.hypot(x - 6e-3, z - 24e-3) < 3e-3
    figure = maps_figure([result_of(np.where(hole, np.nan, 2), grid=grid)])
    pixels, axes = pixels_of(figure), figure.axes[-1]

    def is_hole(x_mm, z_mm):
        across, up = axes.transData.transform((x_mm, z_mm)).astype(int)
        return f"#{bytes(pixels[-up, across, :3]).hex()}" == HOLE_COLOUR

    assert [is_hole(6, 24), is_hole(6, 16), is_hole(13, 24)] == [True, False, False]
    assert axes.yaxis_inverted()


def test_a_comparison_is_drawn_in_display_units():
    found = swecore.compare(result_of(2).maps, result_of(3).maps, Quantity.YOUNGS_MODULUS)
    difference = comparison_figure(found, ("before", "after")).axes[2].images[0]
    assert difference.get_array().mean() == pytest.approx(15)
    assert sum(difference.get_clim()) == 0


def test_a_cancelled_figure_leaves_no_file(tmp_path):
    with pytest.raises(Cancelled):
        save_figure(
            maps_figure([result_of(2)]), tmp_path / "f.png", Progress(is_cancelled=lambda: True)
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("write", "method"), [(write_pulse, "piecewise-linear"), (write_ray_scan, "ekf")]
)
def test_the_movie_moves(tmp_path, write, method):
    study = swecore.new_study([write(tmp_path / "a.npz")], methods=method)
    swecore.analyse(study).save_movie(tmp_path / "wave.gif")
    with PIL.Image.open(tmp_path / "wave.gif") as movie:
        assert movie.n_frames >= 66
        first = np.asarray(movie.convert("RGB"))
        movie.seek(30)
        assert (np.asarray(movie.convert("RGB")) != first).any(axis=-1).mean() > 0.03
