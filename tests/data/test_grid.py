import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore.data.grid import CartesianGrid, Image, PolarGrid, step, usual_step

IMAGE = CartesianGrid(5e-3 + 0.2e-3 * np.arange(30), -3e-3 + 0.3e-3 * np.arange(20))
# Its rays cross the angle at which arctan2 jumps.
FAN = PolarGrid(np.radians(np.arange(150, 211, 2.0)), 1e-3 + 0.5e-3 * np.arange(20))


@pytest.mark.parametrize("grid", [IMAGE, FAN])
def test_every_cell_is_found_at_its_own_position_and_within_the_bounds(grid):
    z, x = grid.positions
    cells, (top, bottom, left, right) = grid.cells_at(z, x), grid.bounds
    assert cells.inside.all()
    assert_array_equal([cells.row, cells.column], np.indices(grid.shape))
    assert top < z.min() < z.max() < bottom
    assert left < x.min() < x.max() < right


def test_the_areas_add_up_to_the_rectangle_and_the_sector():
    assert IMAGE.areas_m2.sum() == pytest.approx(6e-3 * 6e-3)
    assert FAN.areas_m2.sum() == pytest.approx(np.radians(62) / 2 * (10.75e-3**2 - 0.75e-3**2))


def test_points_beyond_the_outer_edges_are_outside():
    assert IMAGE.cells_at([4.91e-3, 4.89e-3], 0).inside.tolist() == [True, False]
    assert FAN.cells_at(0, [-5e-3, 5e-3, -0.5e-3]).inside.tolist() == [True, False, False]


def test_another_grid_picks_cells_and_never_blends_them():
    coarse = CartesianGrid(np.array([0.0, 1]), np.array([0.0, 1]))
    fine = CartesianGrid(np.array([0.1, 0.2]), np.array([0.4, 0.6, 1.4, 1.6]))
    found = Image(coarse, np.array([[1, 3], [np.nan, np.nan]])).on(fine)
    assert_allclose(found, [[1, 3, 3, np.nan]] * 2)


def test_a_step_does_not_depend_on_the_last_bits_of_its_axis():
    assert step(IMAGE.x_m) == step(IMAGE.x_m + 0.1) == 0.3e-3


def test_the_usual_step_sees_past_a_gap_and_rounding():
    t_s = np.r_[:5, 12:200] / 8000
    assert usual_step(t_s.round(5)) == pytest.approx(1 / 8000, rel=1e-3)
