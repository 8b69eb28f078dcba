import numpy as np
import pytest

import swecore
from swecore.analysis.map_comparison import compare, extent, round_limits
from swecore.data.grid import CartesianGrid
from swecore.export.tables import difference_table
from swecore.maps import Quantity, SpeedKind
from tests.study.studies import CIRCLE, GRID, result_of


def test_the_difference_is_second_minus_first_where_both_have_values():
    narrower = CartesianGrid(GRID.z_m[::2], GRID.x_m[30:])
    before, after = result_of(2).maps, result_of(3, grid=narrower).maps
    found = compare(before, after, Quantity.YOUNGS_MODULUS)
    assert np.isnan(found.difference.values[:, :30]).all()
    assert found.difference.values[:, 30:] == pytest.approx(15e3)
    assert found.limits[0] == 0
    assert found.limits[1] >= 27e3
    assert found.caution is None


def test_unlike_speeds_carry_a_caution():
    elastic = result_of(2, kind=SpeedKind.ELASTIC).maps
    assert "differ by definition" in compare(result_of(2).maps, elastic, Quantity.SPEED).caution


def test_each_map_is_measured_in_its_own_rois():
    lesion = result_of(np.where(GRID.positions[1] < 0, 4, 2)).maps
    moved = swecore.circle("Liver", -8, 20, 10)
    table = difference_table(result_of(2).maps, lesion, Quantity.SPEED, [CIRCLE], [moved])
    assert table["Change (%)"] == pytest.approx([100 * 30 / 61, 100])


def test_limits_ignore_a_wild_pixel_and_survive_an_empty_map():
    assert extent(np.append(np.ones(999), 1e6))[1] < 2
    assert round_limits([extent(np.full(4, np.nan))]) == (0, 1)


def test_a_scale_ends_on_round_numbers():
    assert round_limits([(0, 54.7e3), (0, 21e3)]) == (0, 60e3)
    assert round_limits([(-0.27, 1.2)]) == (-0.3, 1.5)
    assert round_limits([(0, 100.0)]) == (0, 100)
