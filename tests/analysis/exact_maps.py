"""Maps whose values are known exactly. Lengths are in millimetres and moduli in kPa."""

import numpy as np

from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.data.roi import Rectangle, Roi
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.support.units import KPA, MM


def image_grid(dz=0.1, dx=0.2):
    """40 mm deep and 40 mm wide, centred on x = 0, with cell edges on whole millimetres."""
    return CartesianGrid(np.arange(dz / 2, 40, dz) * MM, np.arange(dx / 2 - 20, 20, dx) * MM)


def fan_grid():
    """The quarter disc from 1 to 13 mm."""
    return PolarGrid(np.radians(np.arange(0.5, 90)), np.arange(1.05, 13, 0.1) * MM)


def millimetres(grid):
    return tuple(each / MM for each in grid.positions)


def youngs_maps(grid, kpa):
    speed = np.sqrt(np.broadcast_to(kpa, grid.shape) * KPA / 3000)
    layers = {Quantity.SPEED: speed, Quantity.CONFIDENCE: np.ones(grid.shape)}
    return Maps(grid, layers, SpeedKind.GROUP)


def viscous_maps(grid, kpa, pa_s):
    elasticity, viscosity, confidence = (np.full(grid.shape, v, float) for v in (kpa, pa_s, 1))
    return Maps.from_moduli(grid, elasticity * KPA, viscosity, confidence)


def liver_maps(noise=0.0, seed=0):
    """Fibrosis to 6 mm, cirrhosis to 10 mm, then normal tissue; noise is relative."""
    grid = fan_grid()
    tissue = np.digitize(np.hypot(*millimetres(grid)), [6, 10])
    scatter = np.exp(np.random.default_rng(seed).normal(0, noise, (2, *grid.shape)))
    kpa, pa_s = np.array([[2.56, 4.68, 2.06], [2.27, 5.19, 1.72]])[:, tissue] * scatter
    return viscous_maps(grid, kpa, pa_s)


def box(x, z, width, height, tissue=None, name="ROI"):
    shape = Rectangle(x_m=x * MM, z_m=z * MM, width_m=width * MM, height_m=height * MM)
    return Roi(name=name, shape=shape, tissue=tissue)
