import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore.data.grid import CartesianGrid
from swecore.maps import Maps, Quantity
from swecore.support.errors import InputError

GRID = CartesianGrid(np.arange(2.0), np.arange(2.0))
MAPS = Maps.from_moduli(
    GRID,
    np.full((2, 2), 4240.0),
    np.array([[1, 1], [1, np.nan]]),
    np.array([[0.5, 0.49], [1, 1]]),
    1060,
)


def test_youngs_modulus_is_three_times_elasticity_at_any_density():
    assert_allclose(MAPS["swv_m_s"], 2)
    assert_allclose(MAPS["youngs_modulus_pa"], 3 * 4240)
    assert MAPS.title(Quantity.SPEED) == "Elastic speed √(μ₁/ρ) (m/s)"


def test_every_layer_has_the_same_holes_and_confidence_has_none():
    trusted = MAPS.trusted(0.5)
    for quantity in set(trusted.quantities) - {Quantity.CONFIDENCE}:
        assert_array_equal(np.isnan(trusted[quantity]), [[False, True], [False, True]])
    assert_array_equal(trusted["confidence"], [[0.5, 0.49], [1, 0]])


def test_a_quantity_that_was_not_measured_is_named():
    with pytest.raises(InputError, match="viscosity"):
        Maps.empty(GRID)[Quantity.VISCOSITY]
