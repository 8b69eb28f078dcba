"""Phantoms as data: a background tissue, with regions painted over it in order."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from swecore.data.roi import Shape
from swecore.data.setup import DEFAULT_DENSITY_KG_M3
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Model

# A graded edge is its shape drawn on this many points each way, then blurred.
_RASTER_POINTS = 400
# A Gaussian edge rises from 10% to 90% over this many standard deviations.
_SIGMAS_PER_EDGE = 2.563
# Keeps a point off a solid's own axis, where it would have no direction.
_NUDGE_M = 1e-12


class Tissue(Model):
    """Incompressible Kelvin–Voigt tissue: μ = E/3 + iω·viscosity. `echo_db` is its brightness."""

    youngs_modulus_pa: float = Field(ge=300, le=1e6)
    viscosity_pa_s: float = Field(default=0.0, ge=0, le=100)
    echo_db: float = Field(default=0.0, ge=-60, le=20)


class Properties(NamedTuple):
    """The tissue at some points. `elasticity_pa` is the shear modulus μ₁."""

    elasticity_pa: FloatArray
    viscosity_pa_s: FloatArray
    echo_db: FloatArray


class Region(Model):
    """`edge_m` is the width over which the tissue blends from 10% to 90%; 0 is a sharp edge.

    With no `thickness_m`, the shape runs right across the image plane, as a cylinder or a layer.
    With one, it is the widest section of a rounded solid, and lies `elevation_m` beside the plane.
    """

    shape: Shape
    tissue: Tissue
    edge_m: float = Field(default=0.0, ge=0, le=0.05)
    thickness_m: float | None = Field(default=None, ge=1e-3, le=0.1)
    elevation_m: float = Field(default=0.0, ge=-0.02, le=0.02)

    def share(self, z_m: FloatArray, x_m: FloatArray, y_m: FloatArray | float = 0.0) -> FloatArray:
        """How much of each point is this tissue, from 0 to 1. The positions broadcast."""
        if not self.thickness_m:
            return self._share_of_section(*np.broadcast_arrays(z_m, x_m))
        # Each point is turned into the widest section, keeping its distance from the middle.
        top, bottom, left, right = self.shape.bounds
        middle_z, middle_x = (top + bottom) / 2, (left + right) / 2
        down, across = z_m - middle_z, x_m - middle_x + _NUDGE_M
        in_section = np.hypot(down / (bottom - top), across / (right - left))
        stretch = np.hypot(1, (y_m - self.elevation_m) / self.thickness_m / in_section)
        return self._share_of_section(middle_z + down * stretch, middle_x + across * stretch)

    def _share_of_section(self, z_m: FloatArray, x_m: FloatArray) -> FloatArray:
        if not self.edge_m:
            return self.shape.contains(z_m, x_m).astype(float)
        from scipy import ndimage

        box, margin = self.shape.bounds, 2 * self.edge_m
        z, dz = np.linspace(box.z_min - margin, box.z_max + margin, _RASTER_POINTS, retstep=True)
        x, dx = np.linspace(box.x_min - margin, box.x_max + margin, _RASTER_POINTS, retstep=True)
        sharp = self.shape.contains(*np.meshgrid(z, x, indexing="ij")).astype(float)
        sigma = self.edge_m / _SIGMAS_PER_EDGE
        blurred = ndimage.gaussian_filter(sharp, (sigma / dz, sigma / dx))
        return ndimage.map_coordinates(blurred, [(z_m - z[0]) / dz, (x_m - x[0]) / dx], order=1)


class Phantom(Model):
    """Tissue about the image plane, which is y = 0. Later regions cover earlier ones."""

    background: Tissue
    regions: tuple[Region, ...] = Field(default=(), max_length=100)
    density_kg_m3: float = Field(default=DEFAULT_DENSITY_KG_M3, ge=500, le=2500)

    def at(self, z_m: FloatArray, x_m: FloatArray, y_m: FloatArray | float = 0.0) -> Properties:
        values = [np.full(np.broadcast(z_m, x_m, y_m).shape, v) for v in _row(self.background)]
        for region in self.regions:
            share = region.share(z_m, x_m, y_m)
            for under, over in zip(values, _row(region.tissue), strict=True):
                under *= 1 - share
                under += share * over
        return Properties(*values)


def _row(tissue: Tissue) -> FloatArray:
    return np.array([tissue.youngs_modulus_pa / 3, tissue.viscosity_pa_s, tissue.echo_db])
