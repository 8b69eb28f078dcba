import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from read_roi import read_roi_zip
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiwrite

from swecore.data.grid import CartesianGrid
from swecore.data.roi import Circle, Line, Roi
from swecore.export.imagej import write_imagej_rois
from swecore.io.imagej import read_imagej_marks
from swecore.support.errors import InputError

GRID = CartesianGrid(5e-3 + 0.2e-3 * np.arange(60), -3e-3 + 0.3e-3 * np.arange(50))
PIXEL_M2 = 0.2e-3 * 0.3e-3
BOX = ImagejRoi(name="box", roitype=ROI_TYPE.RECT, left=2, top=4, right=22, bottom=14)
DOT = ImagejRoi.frompoints([[3, 3]], name="dot")
DOT.roitype = ROI_TYPE.POINT


def marks(folder, *found):
    roiwrite(folder / "set.zip", found, mode="w")
    return read_imagej_marks(folder / "set.zip", GRID)


def composite(*path):
    path = np.array(path, np.float32)
    return ImagejRoi(roitype=ROI_TYPE.RECT, shape_roi_size=len(path), multi_coordinates=path)


def square(left, top, size):
    right, bottom = left + size, top + size
    return 0, left, top, 1, right, top, 1, right, bottom, 1, left, bottom, 4


def test_a_line_becomes_a_calliper_between_pixel_centres(tmp_path):
    ruler = ImagejRoi(name="ruler", roitype=ROI_TYPE.LINE, x1=1, y1=2, x2=30, y2=9)
    found = marks(tmp_path, BOX, ruler, DOT)
    (box,), (line,) = found.rois, found.lines
    assert_array_equal(np.argwhere(box.mask(GRID))[[0, -1]], [[4, 2], [13, 21]])
    assert_allclose(line.start_m, (GRID.x_m[1], GRID.z_m[2]))
    assert_allclose(line.end_m, (GRID.x_m[30], GRID.z_m[9]))
    assert (line.name, found.left_out) == ("ruler", ("dot",))
    with pytest.raises(InputError, match="no area and no straight line"):
        marks(tmp_path, DOT)


def test_a_composite_keeps_its_hole_and_its_island(tmp_path):
    (roi,) = marks(
        tmp_path, composite(*square(2, 2, 20), *square(6, 8, 5), *square(30, 40, 7))
    ).rois
    expected = np.zeros(GRID.shape, bool)
    expected[2:22, 2:22] = expected[40:47, 30:37] = True
    expected[8:13, 6:11] = False
    assert_array_equal(roi.mask(GRID), expected)
    assert roi.shape.area_m2 == pytest.approx(expected.sum() * PIXEL_M2)


def test_curved_outlines_have_their_exact_areas(tmp_path):
    turn = np.arange(8) * np.pi / 4
    spline = ImagejRoi.frompoints(20 + 10 * np.column_stack([np.cos(turn), np.sin(turn)]))
    spline.roitype, spline.options = ROI_TYPE.POLYGON, spline.options | ROI_OPTIONS.SPLINE_FIT
    rounded = ImagejRoi(roitype=ROI_TYPE.RECT, right=20, bottom=10, rounded_rect_arc_size=8)
    parabola = composite(0, 0, 0, 2, 15, 40, 30, 0, 4)
    areas = [roi.shape.area_m2 for roi in marks(tmp_path, spline, rounded, parabola).rois]
    exact = [100 * np.pi, 200 - 16 * (4 - np.pi), 2 / 3 * 30 * 20]
    assert_allclose(np.divide(areas, PIXEL_M2), exact, rtol=0.005)


def test_any_name_and_callipers_go_out_and_come_back(tmp_path):
    names = ["😀 liver", "Läsion", "肝臓"]
    rois = [Roi(name=name, shape=Circle(x_m=0, z_m=8e-3, diameter_m=2e-3)) for name in names]
    line = Line(name="📏", start_m=(GRID.x_m[4], GRID.z_m[7]), end_m=(1e-3, 9e-3))
    write_imagej_rois(tmp_path / "a.zip", [*rois, line], GRID)
    found = read_imagej_marks(tmp_path / "a.zip", GRID)
    assert [each.name for each in (*found.rois, *found.lines)] == [*names, "📏"]
    assert_allclose(found.lines[0].end_m, line.end_m, atol=1e-8)
    *_, stored = read_roi_zip(tmp_path / "a.zip").values()
    assert_allclose([stored["x1"], stored["y1"]], [4, 7], atol=1e-5)
