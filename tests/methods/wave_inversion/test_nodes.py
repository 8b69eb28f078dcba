import numpy as np

from swecore.data.grid import CartesianGrid
from swecore.methods.wave_inversion.nodes import Nodes

PIXELS = CartesianGrid(np.arange(70) * 0.35e-3, np.arange(-40, 50) * 0.27e-3)


def test_a_slope_stays_straight_when_cells_and_pixels_do_not_line_up():
    nodes, plane = Nodes.covering(PIXELS, 0.6e-3), lambda z, x: 3 * z - 2 * x
    means = nodes.mean(plane(*PIXELS.positions))
    np.testing.assert_allclose(means, plane(*nodes.grid.positions), atol=1e-12)
    inner = np.s_[2:-2, 4:-4]
    np.testing.assert_allclose(
        nodes.to_pixels(means)[inner], plane(*PIXELS.positions)[inner], atol=1e-12
    )
