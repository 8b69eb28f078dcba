from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d

from swecore.methods.wave_inversion import snapshots
from swecore.methods.wave_inversion.equations import in_plane
from swecore.methods.wave_inversion.geometry import Domain
from swecore.methods.wave_inversion.misfit import Misfit
from swecore.methods.wave_inversion.model import IN_PLANE
from swecore.methods.wave_inversion.noise import Correlation

SHAPE, CELL_M, INTERVAL_S = (90, 30), 0.6e-3, 2e-4


def misfit_of_noise():
    """Noise of unit variance that neighbouring rows share, as tracking windows make them do."""
    white = np.random.default_rng(0).standard_normal((*SHAPE, 100))
    movie = uniform_filter1d(white, 3, axis=0, mode="wrap") * np.sqrt(3)
    # Understating the variance makes every mode look worth using.
    pictures = snapshots.of_pulse(movie, np.full(SHAPE, 0.1), INTERVAL_S, 400)
    pictures.noise[:] = 1
    correlation = Correlation(np.array([1, 2 / 3, 1 / 3]), np.ones(1))
    model = replace(IN_PLANE, stray_force_per_m=0, field_smoothing=0)
    width = np.broadcast_to(np.arange(SHAPE[1] + 1) * CELL_M, (SHAPE[0], SHAPE[1] + 1))
    equations = in_plane(width, CELL_M, np.full(SHAPE[0], CELL_M), width[:, 1:] > 1.5e-3)
    sides_m = (np.full(SHAPE, CELL_M),) * 2
    misfit = Misfit(Domain(equations, slice(None)), pictures, correlation, model, sides_m, 1000)
    return misfit, len(equations.centres) * len(pictures.band_of)


def tissue(elasticity_pa, relaxation_s):
    return np.array([np.log(elasticity_pa), relaxation_s])[:, None, None] * np.ones(SHAPE)


@pytest.mark.parametrize("elasticity_pa", [300, 3e3, 3e4])
def test_noise_favours_no_modulus(elasticity_pa):
    misfit, _ = misfit_of_noise()
    misfit.linearise(tissue(elasticity_pa, 3e-4))
    assert misfit.chi_square == pytest.approx(1, abs=0.1)


def test_the_gradient_matches_finite_differences():
    (misfit, residuals), random = misfit_of_noise(), np.random.default_rng(1)
    scale = np.array([1, 1e-4])[:, None, None]
    here = tissue(3000, 4e-4) + 0.3 * scale * random.standard_normal((2, *SHAPE))
    # The factors are kept in single precision, whose rounding would swamp a smaller step.
    step = 3e-3 * scale * random.standard_normal(here.shape)

    def half_misfit(at):
        misfit.linearise(at)
        return misfit.chi_square * residuals / 2

    expected = (half_misfit(here + step) - half_misfit(here - step)) / 2
    assert np.vdot(misfit.linearise(here), step) == pytest.approx(expected, rel=1e-3)


def test_correlation_is_measured_from_the_noise():
    white = np.random.default_rng(0).standard_normal((*SHAPE, 200))
    correlation = Correlation.of(uniform_filter1d(white, 3, axis=0, mode="wrap"))
    np.testing.assert_allclose(correlation.down[1:], [2 / 3, 1 / 3], atol=0.02)
    assert len(correlation.along) == 1
