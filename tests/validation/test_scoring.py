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
    expected = (0.6 / 3, 0.1, 2 / 4, 3 / 4, (0.21 + 1.25) / 3, 0.5 / 2)
    assert astuple(score(FOUND, TARGET)) == pytest.approx(expected)


def test_a_map_of_holes_has_no_error_and_no_coverage():
    found = score(Maps.empty(GRID), TARGET)
    assert found.coverage == 0
    assert np.isnan([found.speed_error, found.wrong, found.viscosity_error]).all()


def test_phase_speed_is_scored_against_the_kelvin_voigt_phase_speed():
    size = np.hypot(4000, 2 * np.pi * 300 * TRUTH["viscosity_pa_s"])
    speed = np.sqrt(2 * size**2 / (1000 * (4000 + size)))
    maps = Maps(GRID, {Quantity.SPEED: speed}, SpeedKind.PHASE)
    assert score(maps, replace(TARGET, frequency_hz=300)).speed_error == pytest.approx(0)


def test_errors_are_binned_by_confidence():
    areas, errors = confidence_bins(FOUND, TARGET)
    assert areas == pytest.approx([0.2, 0, 0.2, 0, 0.4])
    assert errors == pytest.approx([0.2 * 0.5, 0, 0.2 * 0.5, 0, 0.4 * 0.05])
