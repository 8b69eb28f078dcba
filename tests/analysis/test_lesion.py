import numpy as np
import pytest

from swecore.analysis.lesion import outline_lesion
from swecore.analysis.thresholds import built_in
from swecore.data.roi import Roi
from swecore.support.errors import InputError
from swecore.support.units import MM
from tests.analysis.exact_maps import fan_grid, image_grid, millimetres, youngs_maps

GRID = image_grid()
Z, X = millimetres(GRID)
# 1 on the edge of an ellipse 16 mm wide and 24 mm high, centred at x = 2, z = 20.
REACH = np.hypot((X - 2) / 8, (Z - 20) / 12)
AREA, VOLUME = np.pi * 8 * 12, 4 / 3 * np.pi * 8**2 * 12


def outline(kpa, x=4, z=20, needle=None, grid=GRID):
    maps = youngs_maps(grid, kpa)
    return outline_lesion(maps, built_in("neutral"), z * MM, x * MM, needle and needle * MM)


@pytest.mark.parametrize(("inside", "outside"), [(50, 5), (5, 50), (20, 5), (20, 50)])
def test_a_stiff_or_soft_ellipsoid(inside, outside):
    lesion = outline(np.where(REACH < 1, inside, outside), needle=2)
    assert lesion.is_stiff == (inside > outside)
    assert lesion.area_m2 / MM**2 == pytest.approx(AREA, rel=0.005)
    assert lesion.volume_m3 / MM**3 == pytest.approx(VOLUME, rel=0.005)
    sizes = np.array([lesion.width_m, lesion.height_m, lesion.longest_m]) / MM
    assert sizes == pytest.approx([16, 24, 24], abs=0.15)
    assert lesion.seen_share == 1
    assert np.array_equal(Roi(name="", shape=lesion.shape).mask(GRID), REACH < 1)


@pytest.mark.parametrize("x", [2, 6], ids=["on the needle", "beside it"])
@pytest.mark.parametrize(("inside", "outside"), [(50, 5), (5, 50)])
def test_the_hole_along_a_needle_is_bridged(inside, outside, x):
    kpa = np.select([abs(X - 2) < 2, REACH < 1], [np.nan, inside], outside)
    lesion = outline(kpa, x=x, needle=2)
    assert lesion.area_m2 / MM**2 == pytest.approx(AREA, rel=0.01)
    assert lesion.volume_m3 / MM**3 == pytest.approx(VOLUME, rel=0.01)


def test_the_class_clicked_sets_the_level_of_a_graded_lesion():
    kpa = np.select([REACH < 0.5, REACH < 1], [50, 20], 5)
    assert outline(kpa, x=3).area_m2 / MM**2 == pytest.approx(AREA / 4, rel=0.01)
    assert outline(kpa, x=8).area_m2 / MM**2 == pytest.approx(AREA, rel=0.01)


def test_islands_within_are_counted_and_other_lesions_are_not():
    island, other = np.hypot(X, Z - 15) < 2, np.hypot(X + 14, Z - 8) < 3
    lesion = outline(np.where((REACH < 1) & ~island | other, 50, 5))
    assert lesion.area_m2 / MM**2 == pytest.approx(AREA, rel=0.005)


def test_unequal_sides_each_make_half_a_turn():
    lesion = outline(np.where((abs(Z - 20) < 5) & (X > -2) & (X < 8), 50, 5), needle=2)
    assert lesion.volume_m3 / MM**3 == pytest.approx(np.pi * 10 * (4**2 + 6**2) / 2, rel=0.002)


@pytest.mark.parametrize("needle", [None, -15])
def test_no_volume_without_a_needle_through_the_lesion(needle):
    assert outline(np.where(REACH < 1, 50, 5), needle=needle).volume_m3 is None


def test_a_lesion_cut_by_the_edge_says_how_much_was_seen():
    lesion = outline(np.where((abs(X) < 5) & (Z < 10), 50, 5), z=5)
    assert lesion.seen_share == pytest.approx(5 / 6, abs=0.1)


def test_a_hole_beside_a_lesion_is_neither_added_to_it_nor_counted_as_seen():
    rows = abs(Z - 20) < 5
    lesion = outline(np.select([rows & (abs(X) < 5), rows & (abs(X - 7) < 2)], [50, np.nan], 5))
    assert lesion.area_m2 / MM**2 == pytest.approx(100, rel=0.005)
    assert lesion.seen_share == pytest.approx(3 / 4, abs=0.1)


def test_a_lesion_in_a_ray_scan():
    fan = fan_grid()
    z, x = millimetres(fan)
    lesion = outline(np.where(np.hypot(x - 6, z - 5) < 3, 50, 5), 6, 5, needle=6, grid=fan)
    assert lesion.area_m2 / MM**2 == pytest.approx(np.pi * 9, rel=0.01)
    assert lesion.volume_m3 / MM**3 == pytest.approx(4 / 3 * np.pi * 27, rel=0.02)


@pytest.mark.parametrize(
    ("x", "z", "reason"),
    [(-15, 20, "not enclosed"), (0, 39, "Nothing was measured"), (50, 20, "Nothing was measured")],
)
def test_background_holes_and_points_off_the_map_are_refused(x, z, reason):
    with pytest.raises(InputError, match=reason):
        outline(np.select([Z > 38, REACH < 1], [np.nan, 50], 5), x, z)
