from dataclasses import astuple, replace

import numpy as np
import pytest

from swecore.data.grid import CartesianGrid
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.validation.scoring import Target, confidence_bins, score

GRID = CartesianGrid(np.arange(2) * 1e-3, np.arange(5) * 1e-3)


def rows(*values):
    return np.tile(np.array(values, float), (2, 1))


TRUTH = Maps.from_moduli(GRID, rows(*[4000] * 5), rows(2, 2, 0, 2, 2), rows(*[1] * 5))
TARGET = Target(TRUTH, zone=rows(1, 1, 1, 1, 0) > 0, lesion=rows(0, 1, 0, 0, 0) > 0)
FOUND = Maps.from_moduli(
    GRID,
    1000 * rows(2, 2.2, 3, np.nan, 1) ** 2,
    rows(2, 3, 1, np.nan, 9),
    rows(1, 0.95, 0.6, 0, 0.1),
)


def test_errors_count_shown_pixels_and_wrong_ones_count_anywhere():
    expected = (0.21, 0.6 / 3, 0.1, 3 / 4, 2 / 4, (0.21 + 1.25) / 3, 0.5 / 2, *[np.nan] * 4)
    assert astuple(score(FOUND, TARGET)) == pytest.approx(expected, nan_ok=True)


def test_intervals_are_scored_on_pixels_on_squares_and_on_the_lesions_core():
    grid = CartesianGrid((np.arange(10) + 0.5) * 1e-3, (np.arange(20) + 0.5) * 1e-3)
    (z, x), ones = grid.positions, np.ones(grid.shape)
    lesion = np.hypot(z - 5e-3, x - 15e-3) < 4e-3
    target = Target(Maps.from_moduli(grid, 4000 * ones, ones, ones), ones > 0, lesion)
    # On the left, errors cancel in a mean. On the right, all is 20% low but for the lesion's rim.
    ratio = np.where(x < 0.01, 1 + 0.2 * (-1) ** np.arange(20), 0.8)
    ratio[lesion & ~target.lesion_roi()] = 0.5
    values = {Quantity.SPEED: 2 * np.sqrt(ratio), Quantity.MODULUS_UNCERTAINTY: 0.18 * ones}
    found = score(Maps(grid, values, SpeedKind.ELASTIC), target)
    assert 0.4 < target.lesion_roi().sum() / lesion.sum() < 0.8
    assert found.lesion_bias == pytest.approx(-0.2)
    figures = found.pixels_held, found.rois_held, found.lesion_held, found.half_width
    assert figures == pytest.approx((0.25, 0.5, 0, 0.18))


def test_a_map_of_holes_has_no_error_and_no_coverage():
    found = score(Maps.empty(GRID), TARGET)
    assert found.shown == 0
    assert np.isnan(
        [found.lesion_bias, found.speed_error, found.wrong, found.viscosity_error]
    ).all()


def test_phase_speed_is_scored_against_the_kelvin_voigt_phase_speed():
    size = np.hypot(4000, 2 * np.pi * 300 * TRUTH["viscosity_pa_s"])
    speed = np.sqrt(2 * size**2 / (1000 * (4000 + size)))
    maps = Maps(GRID, {Quantity.SPEED: speed}, SpeedKind.PHASE)
    assert score(maps, replace(TARGET, frequency_hz=300)).speed_error == pytest.approx(0)


def test_errors_are_binned_by_confidence():
    areas, errors = confidence_bins(FOUND, TARGET)
    assert areas == pytest.approx([0.2, 0, 0.2, 0, 0.4])
    assert errors == pytest.approx([0.2 * 0.5, 0, 0.2 * 0.5, 0, 0.4 * 0.05])
