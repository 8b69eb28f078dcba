import numpy as np

from swecore.support.kernel import inner_kernel
from swecore.support.lanes import column_sums, load, repeated, row_sums, store, tiled, zeros


@inner_kernel
def _products(single, double, out):
    outer = repeated(load(single, (1,), 3), 4) * tiled(load(double, (2,), 4), 3)
    outer -= zeros(single, 12)
    store(out, (0, 0), 2.0 * outer + 1.0)
    store(out, (1, 0), column_sums(outer, 4))
    store(out, (2, 0), row_sums(outer, 3))


def test_lanes_compute_as_numpy_does_in_the_wider_precision():
    single, double, out = np.float32([1, 2, 3, 5]), np.sqrt(np.arange(6.0)), np.zeros((3, 12))
    _products(single, double, out)
    outer = np.outer(single[1:], double[2:])
    np.testing.assert_allclose(out[0], 2 * outer.ravel() + 1, rtol=1e-14)
    np.testing.assert_allclose(out[1], np.pad(outer.sum(axis=0), (0, 8)), rtol=1e-14)
    np.testing.assert_allclose(out[2], np.pad(outer.sum(axis=1), (0, 9)), rtol=1e-14)
