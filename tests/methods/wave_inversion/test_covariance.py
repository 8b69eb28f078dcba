"""The stencils and their covariance against dense matrices."""

import numpy as np
import pytest

from swecore.data.grid import CartesianGrid
from swecore.methods.wave_inversion import snapshots, stencils
from swecore.methods.wave_inversion.covariance import Covariance
from swecore.methods.wave_inversion.equations import antiplane, in_plane
from swecore.methods.wave_inversion.noise import Correlation
from tests.methods.wave_inversion.fields import field_of

ROWS, COLUMNS, CELL_M, DENSITY = 27, 26, 0.6e-3, 1000
NODES = ROWS * COLUMNS


def tilted():
    width = (np.arange(COLUMNS + 1) - 0.2 * np.arange(ROWS)[:, None]) * CELL_M
    return in_plane(width, CELL_M, np.full(ROWS, CELL_M), width[:, 1:] > 1e-3)


def holed():
    equations = antiplane(CartesianGrid(np.arange(ROWS) * CELL_M, np.arange(COLUMNS) * CELL_M))
    return equations.only(equations.centres % 7 > 0)


@pytest.fixture(params=[tilted, holed])
def posed(request):
    """Equations, their stencils, and their dense matrices on u, u̇ and ü."""
    equations, random = request.param(), np.random.default_rng(0)
    stiffness, inertia = equations.stiffness, equations.inertia
    moduli = random.uniform(1, 2, (2, stiffness.field.shape[0])) * [[3000], [1]]
    own = stencils.empty(equations)
    stencils.add_form(own, equations, stiffness, *moduli)
    stencils.add_form(own, equations, inertia, 0, 0, DENSITY, DENSITY)
    each_node = np.eye(NODES).reshape(NODES, ROWS, COLUMNS)
    dense = [
        stiffness.tests @ (m[:, None] * field_of(equations, stiffness, each_node)) for m in moduli
    ]
    dense.append(DENSITY * inertia.tests @ field_of(equations, inertia, each_node))
    return equations, own, np.stack(dense)


def test_the_stencils_are_the_forms(posed):
    (equations, own, dense), random = posed, np.random.default_rng(1)
    motion = random.standard_normal((3, 16, ROWS, COLUMNS))
    found = stencils.apply(
        own, equations, stencils.potential_of(equations, stencils.stacked(motion))
    )
    expected = np.einsum("ken,kmn->me", dense, motion.reshape(3, 16, -1))
    np.testing.assert_allclose(found, expected, atol=1e-10 * abs(expected).max())

    multipliers = random.standard_normal((len(own), 16))
    pulls = stencils.pulls(own, equations, multipliers).reshape(NODES, 3, -1)
    for kind, matrix in enumerate(dense):
        expected = matrix.T @ multipliers
        np.testing.assert_allclose(pulls[:, kind], expected, atol=1e-6 * abs(expected).max())


@pytest.mark.parametrize("has_drag", [False, True])
@pytest.mark.parametrize("lags", [([1.0], [1.0]), ([1, 0.5, 0.2, 0.1], [1, 0.3, 0.1])])
def test_the_covariance_is_the_dense_product(posed, has_drag, lags):
    (equations, own, (elastic, viscous, mass)), random = posed, np.random.default_rng(1)
    movie, correlation = random.standard_normal((6, 6, 60)), Correlation(*map(np.array, lags))
    pictures = snapshots.of_pulse(movie, np.full((6, 6), 0.1), 2e-4, 600)
    noise, stray = random.uniform(1, 2, (2, len(pictures.bands), ROWS, COLUMNS))
    stray *= 1e12
    drag = random.uniform(500, 2000, (ROWS, COLUMNS)) if has_drag else None
    covariance = Covariance.of(equations, own, drag, pictures, correlation, (noise, stray))
    given = random.standard_normal((len(pictures.band_of), len(own)))
    solved, shared = covariance.solve(given), np.kron(*correlation.matrices((ROWS, COLUMNS)))
    for n, band in enumerate(pictures.bands):
        omega_2, omega_4 = pictures.moments[:, n]
        errors = (
            (elastic - omega_2 * mass) * np.sqrt(noise[n]).ravel(),
            (viscous + (mass * drag.ravel() if has_drag else 0))
            * np.sqrt(omega_2 * noise[n]).ravel(),
            mass * np.sqrt((omega_4 - omega_2**2) * noise[n] + stray[n]).ravel(),
        )
        expected = np.linalg.solve(sum(each @ shared @ each.T for each in errors), given[band].T).T
        np.testing.assert_allclose(solved[band], expected, atol=1e-4 * abs(expected).max())
