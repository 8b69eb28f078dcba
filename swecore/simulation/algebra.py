"""The sparse algebra that both wave solvers use."""

from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from swecore.support.arrays import Array

# The factors of a larger system would take gigabytes.
MAX_UNKNOWNS = 250_000


def energy(operator: sparse.csr_array, weights: Array) -> sparse.csr_array:
    """The matrix of the quadratic form Σ weights·(operator x)²."""
    return operator.T @ sparse.diags_array(weights.ravel()) @ operator


def factorised(matrix: sparse.sparray) -> SuperLU:
    """The LU factors of a symmetric matrix, ordered so that they stay sparse."""
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
