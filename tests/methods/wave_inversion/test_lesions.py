from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from swecore.data.grid import CartesianGrid
from swecore.methods.wave_inversion.lesions import CONTRAST, find_lesions
from swecore.methods.wave_inversion.nodes import Nodes

MM = 1e-3
NODES = Nodes.covering(CartesianGrid(np.arange(60) * 0.5 * MM, np.arange(70) * 0.5 * MM), 0.5 * MM)
Z, X = (each / MM for each in NODES.grid.positions)


def found_in(step):
    unknowns = np.stack([8 + gaussian_filter(1.0 * step, 0.7), np.full(Z.shape, 0.3)])
    return find_lesions(unknowns, np.ones(Z.shape, bool), NODES, [])


def test_a_stiff_ellipse_and_a_soft_disc_are_found_and_taken_out():
    ellipse, disc = np.hypot((X - 11) / 6, (Z - 14) / 4) < 1, np.hypot(X - 26, Z - 18) < 3
    (stiff, soft), rest = found_in(1.1 * ellipse - 0.8 * disc)
    assert [each.parameters[CONTRAST] for each in (stiff, soft)] == pytest.approx([1.1, -0.8], 0.05)
    assert np.mean((stiff.depth_m > 0) != ellipse) < 0.005
    assert soft.radius_m == pytest.approx(3 * MM, rel=0.04)
    np.testing.assert_allclose(rest[0], 8, atol=0.01)


@pytest.mark.parametrize(
    "step",
    [Z < 8, (np.hypot(X - 17, Z - 15) < 8) * np.where(X < 17, 2.0, 1.1), 0.05 * (abs(X - 9) < 3)],
    ids=["a layer", "two tissues side by side", "too faint"],
)
def test_what_is_not_one_compact_lesion_is_left_to_the_penalty(step):
    assert found_in(step)[0] == []


def test_the_derivatives_match_finite_differences():
    (lesion,), _ = found_in(1.2 * (np.hypot((X - 15) / 6, (Z - 14) / 5) < 1))
    change = 1e-6 * np.random.default_rng(0).standard_normal(len(lesion.parameters))
    moved = replace(lesion, parameters=lesion.parameters + change)
    expected = np.tensordot(change, lesion.derivatives(), 1)
    np.testing.assert_allclose(moved.template() - lesion.template(), expected, atol=1e-8)
