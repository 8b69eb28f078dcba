import numpy as np
import pytest
from scipy.linalg import cholesky

from swecore.methods.wave_inversion import banded


@pytest.mark.parametrize(("count", "reach"), [(1, 0), (8, 7), (61, 1), (61, 16), (50, 21), (9, 30)])
def test_factor_and_solves_agree_with_lapack(count, reach):
    random = np.random.default_rng(0)
    root = np.triu(np.tril(random.standard_normal((count, count))), -reach) + 6 * np.eye(count)
    matrix, panels = root @ root.T, np.zeros(banded.shape_of(count, reach))
    for row, column in zip(*np.tril(matrix).nonzero(), strict=True):
        banded.add(panels, row, column, matrix[row, column])
    factor, given = banded.factorised(panels), random.standard_normal((3, count))

    solved = np.pad(given, ((0, 0), (0, banded.padded(count) - count)))
    banded.solve_lower(factor, solved)
    np.testing.assert_allclose(solved[:, :count] @ cholesky(matrix), given, atol=1e-5)
    banded.solve_upper(factor, solved)
    np.testing.assert_allclose(solved[:, :count] @ matrix, given, atol=1e-5)
    assert not solved[:, count:].any()
