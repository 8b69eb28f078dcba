import numpy as np

from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.cross_correlation.uniform import where_uniform
from tests.motion.scenes import image_grid


def test_a_blurred_lesion_is_a_hole_and_the_reason_is_a_finding():
    grid = image_grid(80, 128)
    z, x = grid.positions
    distance_m = np.hypot(z - 16e-3, x - 25e-3)
    noise = 0.05 * np.random.default_rng(0).standard_normal(grid.shape)
    speed = 2 + 0.6 * np.exp(-0.5 * (distance_m / 3e-3) ** 2) + noise
    layers = {Quantity.SPEED: speed, Quantity.CONFIDENCE: np.ones(grid.shape)}
    maps = where_uniform(Maps(grid, layers, SpeedKind.GROUP), "It does not fit.")
    assert not maps.valid[distance_m < 6e-3].any()
    assert maps.valid[distance_m > 10e-3].all()
    assert maps.findings[0].message.startswith("It does not fit.")
