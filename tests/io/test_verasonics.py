"""Workspaces as the vendor's scripts leave them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.io.lab_files import MOVIE, T_S, X_M, Z_M, cells, opened, save, structs, workspace

IQ = (MOVIE + 1j * MOVIE[::-1]).astype(np.complex64)
WAVELENGTH = 1540 / 5e6
PLANE = {"Origin": [0, 0, 0], "Apod": np.ones(16), "Steer": [0, 0], "focusX": []}


def pushed(tmp_path, **push):
    variables = workspace(IQ, Z_M, X_M, 1 / 4000) | {"TX": structs(PLANE, PLANE | push)}
    return opened(save(tmp_path, "v5.mat", variables))


@pytest.mark.parametrize(
    ("push", "wavelengths"),
    [
        ({"Origin": [2, 0, 0]}, 2),
        ({"Origin": -3}, -3),
        ({"focusX": 1.5}, 1.5),
        ({"Apod": [1, 1, 0, 0, 0, 0, 1, 1]}, None),
        ({"Steer": [0.2, 0]}, None),
    ],
)
def test_the_push_gives_the_source_and_the_zero_of_time(tmp_path, push, wavelengths):
    found = pushed(tmp_path, **push)
    assert found.setup.source == "push"
    assert found.setup.source_x_m == (wavelengths and pytest.approx(wavelengths * WAVELENGTH))
    assert_allclose(found.t_s, 5e-4 + T_S)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [({"pdeltaX": 2, "pdeltaZ": 0.5}, (0.5, 2)), ({"pdelta": 0.5}, (0.5, 0.5))],
)
def test_older_names_of_the_step_and_a_buffer_with_spare_rows(tmp_path, steps, expected):
    grid = {"Size": [12, 7, 1], "Origin": [-3, 0, 5]} | steps
    variables = workspace(np.pad(IQ, ((0, 4), (0, 0), (0, 0))), Z_M, X_M, 1 / 4000)
    found = opened(save(tmp_path, "v5.mat", variables | {"PData": structs(grid, grid)}))
    assert_array_equal(found.frames.values, IQ)
    assert_allclose(found.frames.grid.z_m / WAVELENGTH, 5 + expected[0] * np.arange(12))
    assert_allclose(found.frames.grid.x_m / WAVELENGTH, -3 + expected[1] * np.arange(7))


def test_a_sequence_without_a_push_names_no_source(tmp_path):
    variables = workspace(IQ, Z_M, X_M, 1 / 4000)
    variables["Event"] = np.delete(variables["Event"], 1, axis=1)
    found = opened(save(tmp_path, "v5.mat", variables | {"IQData": cells(IQ[..., 0], IQ)}))
    assert found.setup.source is None
    assert_allclose(found.t_s, T_S, atol=1e-12)
