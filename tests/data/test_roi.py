import tracemalloc

import numpy as np
import pytest
from skimage.measure import points_in_poly

from swecore.data.roi import Circle, Ellipse, Polygon, Roi
from swecore.support.units import MM
from tests.analysis.exact_maps import box, fan_grid, image_grid

TRIANGLE = Polygon(points_m=((2e-3, 2e-3), (8e-3, 3e-3), (4e-3, 9e-3)))
SHAPES = [
    box(5, 6, 4, 3).shape,
    Ellipse(x_m=5e-3, z_m=6e-3, width_m=6e-3, height_m=4e-3),
    Circle(x_m=6e-3, z_m=5e-3, diameter_m=7e-3),
    TRIANGLE,
]


@pytest.mark.parametrize("grid", [image_grid(), fan_grid()], ids=["image", "fan"])
@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.kind)
def test_a_mask_covers_the_shapes_area(shape, grid):
    mask = Roi(name="", shape=shape).mask(grid)
    assert grid.areas_m2[mask].sum() == pytest.approx(shape.area_m2, rel=0.01)


@pytest.mark.parametrize("grid", [image_grid(), fan_grid()], ids=["image", "fan"])
def test_looking_within_the_bounds_misses_no_cell(grid):
    for x, z, width, height in np.random.default_rng(0).uniform(-15, 25, (100, 4)):
        roi = box(x, z, abs(width), abs(height))
        assert np.array_equal(roi.mask(grid), roi.shape.contains(*grid.positions))


def test_tangled_polygons_hold_the_same_points_as_in_scikit_image():
    random = np.random.default_rng(1)
    for corners in (3, 7, 60):
        outline, points = random.random((corners, 2)), random.random((2000, 2))
        inside = Polygon(points_m=outline.tolist()).contains(points[:, 1], points[:, 0])
        assert np.array_equal(inside, points_in_poly(points, outline))


def test_polygon_area_is_exact_and_counts_both_loops_of_a_figure_of_eight():
    assert TRIANGLE.area_m2 == pytest.approx(20 * MM**2, rel=1e-12)
    bow_tie = Polygon(points_m=((0, 0), (2, 0), (0, 2), (2, 2)))
    assert bow_tie.area_m2 == pytest.approx(2, rel=1e-4)


def test_a_flat_polygon_is_empty():
    flat = Polygon(points_m=((0, 0.01), (0.001, 0.01), (0.002, 0.01)))
    assert flat.area_m2 == 0
    assert not Roi(name="", shape=flat).mask(image_grid()).any()


def test_a_scribble_of_20000_corners_is_measured_in_little_memory():
    """A comb whose teeth all span the same depths, and cover half of their box."""
    rng, count = np.random.default_rng(0), 20_000
    z = np.where(np.arange(count) % 2, 0.01, 0.03) + rng.normal(0, 1e-6, count)
    teeth = zip(np.linspace(-0.01, 0.01, count), z, strict=True)
    comb = Polygon(points_m=(*teeth, (0.01, 0.0301), (-0.01, 0.0301)))
    tracemalloc.start()
    area, inside = (
        comb.area_m2,
        comb.contains(*rng.uniform((0.01, -0.01), (0.03, 0.01), (400, 2)).T),
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert area == pytest.approx(0.02 * 0.0101, rel=0.01)
    assert inside.mean() == pytest.approx(0.5, abs=0.08)
    assert peak < 150e6
