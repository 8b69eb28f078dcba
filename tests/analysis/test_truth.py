import numpy as np
import pytest
from numpy.testing import assert_allclose

from swecore.analysis.thresholds import classify
from swecore.analysis.truth import best_thresholds, normalised_error, ray_profile, threshold_sweeps
from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.maps import Maps, Quantity, SpeedKind

RAYS = PolarGrid(np.linspace(0, 1.5, 4), np.linspace(1e-3, 12e-3, 12))
TISSUE = np.tile(np.repeat([1, 2, 0], 4), (4, 1))
ELASTICITY, VISCOSITY = np.array([2060.0, 2560, 4680])[TISSUE], np.array([1.72, 2.27, 5.19])[TISSUE]


def liver(elasticity=ELASTICITY, viscosity=VISCOSITY):
    return Maps.from_moduli(RAYS, elasticity, viscosity, np.ones(RAYS.shape)).trusted(0.5)


def speed_map(speed, width_m=0.02):
    grid = CartesianGrid(np.linspace(0, 0.01, 3), np.linspace(0, width_m, len(speed)))
    layers = {Quantity.SPEED: np.tile(speed, (3, 1)), Quantity.CONFIDENCE: np.ones(grid.shape)}
    return Maps(grid, layers, SpeedKind.GROUP)


def test_the_error_is_the_mean_over_the_cells_shown():
    measured = ELASTICITY * np.array([1.1, 0.7, 1, np.nan])[:, None]
    assert normalised_error(liver(measured), liver(), Quantity.ELASTICITY) == pytest.approx(0.4 / 3)
    assert np.isnan(normalised_error(liver(), liver(viscosity=0 * VISCOSITY), Quantity.VISCOSITY))


def test_a_profile_derives_k_and_alpha_from_moduli():
    profile = ray_profile(liver(4 * ELASTICITY, 4 * VISCOSITY), liver(), 2, frequency_hz=100)
    omega = 200 * np.pi
    wavenumber = omega * np.sqrt(1000 / (ELASTICITY[2] + 1j * omega * VISCOSITY[2]))
    assert_allclose(profile.true[Quantity.WAVENUMBER], wavenumber.real)
    assert_allclose(profile.measured[Quantity.ATTENUATION], -wavenumber.imag / 2)
    assert_allclose(profile.position_m, RAYS.radius_m)


def test_a_pulse_without_truth_has_a_profile_of_its_modulus():
    profile = ray_profile(speed_map([1.0, 2.0]), None, 1)
    assert_allclose(profile.measured[Quantity.YOUNGS_MODULUS], [3e3, 12e3])
    assert profile.true == {}


def test_the_sweep_takes_the_papers_steps():
    elastic, viscous = threshold_sweeps(liver(), liver())
    assert_allclose(elastic.cuts[elastic.best], [2310, 3620])
    assert_allclose(np.diff(elastic.cuts, axis=0), [[25, 106]] * 20)
    assert_allclose(viscous.cuts[viscous.steps == -4], [[1.885, 3.146]])
    # At the lowest thresholds every normal and fibrotic cell is put one class too high.
    assert elastic.errors[0] == pytest.approx((500 / 2060 + 2120 / 2560) / 3)


def test_the_best_thresholds_make_up_for_a_bias():
    biased = liver(0.86 * ELASTICITY, 0.85 * VISCOSITY)
    thresholds = best_thresholds(threshold_sweeps(biased, liver()))
    assert (classify(biased, thresholds) == TISSUE).all()
    assert thresholds.names[2] == "Cirrhosis"


def test_two_tissues_on_another_grid_get_one_threshold():
    (sweep,) = threshold_sweeps(speed_map([2.0, 2, 4, 4]), speed_map(np.repeat([2.0, 4], 20)))
    assert best_thresholds([sweep]).cuts[0].values == (30e3,)
    assert sweep.errors[sweep.best] == 0


def test_a_graded_phantom_is_divided_by_the_thresholds_and_a_uniform_one_has_no_sweep():
    graded, uniform = speed_map(np.linspace(2, 4, 900)), speed_map([2.0, 2.0])
    (sweep,) = threshold_sweeps(graded, graded)
    assert [each.name for each in sweep.classes] == ["Intermediate", "Stiff"]
    assert threshold_sweeps(uniform, uniform) == ()
