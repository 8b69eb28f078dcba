import numpy as np

from swecore.data.grid import CartesianGrid
from swecore.methods.wave_inversion.edges import on_pixels
from swecore.methods.wave_inversion.nodes import Nodes

PIXELS = CartesianGrid(np.arange(24) * 0.3e-3, np.arange(60) * 0.2e-3)
NODES = Nodes.covering(PIXELS, 0.6e-3)


def test_a_step_inside_a_node_is_put_back_where_it_was():
    is_stiff = PIXELS.positions[1] > 6.1e-3
    blended = 1 / NODES.mean(np.where(is_stiff, 1 / 9000, 1 / 2000))
    elasticity, viscosity = on_pixels(NODES, blended, blended / 1000)
    np.testing.assert_allclose(elasticity, np.where(is_stiff, 9000, 2000))
    np.testing.assert_allclose(viscosity, np.where(is_stiff, 9, 2))


def test_a_ramp_stays_a_ramp():
    def ramp(grid):
        return 1000 * np.exp(300 * grid.positions[1])

    elasticity, _ = on_pixels(NODES, ramp(NODES.grid), np.zeros(NODES.grid.shape))
    np.testing.assert_allclose(elasticity[:, 1:-1], ramp(PIXELS)[:, 1:-1])
