import numpy as np
import pytest
from scipy.linalg import cholesky, toeplitz

from swecore.methods.wave_inversion import banded

COLUMNS, NODES, SPAN = 5, 60, 15


@pytest.fixture
def skyline():
    random = np.random.default_rng(0)
    starts = np.repeat(np.arange(0, NODES - SPAN + 1, COLUMNS), 2)
    rows = random.standard_normal((len(starts), SPAN))
    rows[::3, :4] = rows[1::3, -6:] = 0
    dense = np.zeros((len(starts), NODES))
    for target, start, row in zip(dense, starts, rows, strict=True):
        target[start : start + SPAN] = row
    return rows, starts, dense


def lower_triangle(band):
    width = band.shape[1]
    return sum(np.diag(band[k:, width - 1 - k], -k) for k in range(width))


def as_matrix(lags, stride):
    first = np.zeros(NODES)
    first[: len(lags) * stride : stride] = lags
    return toeplitz(first)


def test_the_gram_matrix_of_correlated_noise_is_the_dense_product(skyline):
    rows, starts, dense = skyline
    deviation, down, along = np.linspace(1, 2, NODES), np.array([1, 0.6, 0.15]), np.array([1, 0.3])
    band = np.zeros((len(starts), 12))
    banded.add_gram(band, rows, starts, deviation, (down, along), COLUMNS)

    # The kernel treats the picture as part of an endless one, so build the product that way too.
    pad = np.zeros(2 * COLUMNS + 2)
    kernel = np.convolve(np.kron([0.15, 0.6, 1, 0.6, 0.15], np.eye(COLUMNS)[0])[:-4], [0.3, 1, 0.3])
    pad[:] = kernel[len(kernel) // 2 :]
    noise = deviation[:, None] * as_matrix(pad, 1) * deviation
    np.testing.assert_allclose(lower_triangle(band), np.tril(dense @ noise @ dense.T), atol=1e-10)


def test_factor_and_solves_agree_with_lapack(skyline):
    rows, starts, dense = skyline
    band = np.zeros((len(starts), 6))
    banded.add_gram(band, rows, starts, np.ones(NODES), (np.ones(1), np.ones(1)), COLUMNS)
    banded.factorise(band)
    factor = cholesky(dense @ dense.T, lower=True)
    given = np.random.default_rng(1).standard_normal((3, len(starts)))

    solved = given.copy()
    banded.solve_lower(band, solved)
    np.testing.assert_allclose(solved @ factor.T, given, atol=1e-10)
    banded.solve_upper(band, solved)
    np.testing.assert_allclose(solved @ dense @ dense.T, given, atol=1e-9)


def test_transposed_product(skyline):
    rows, starts, dense = skyline
    vectors, product = np.random.default_rng(2).standard_normal((2, len(starts))), np.zeros((2, 60))
    banded.add_transposed(product, rows, starts, vectors)
    np.testing.assert_allclose(product, vectors @ dense, atol=1e-12)
