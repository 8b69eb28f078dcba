"""Incompressible Kelvin–Voigt tissue about an axis, as the matrices of M ψ'' + C ψ' + K ψ = f.

The unknown is the Stokes stream function ψ at the corners of a staggered mesh, with
u_z = (∂ψ/∂r)/r and u_r = −(∂ψ/∂z)/r. Every such motion conserves volume exactly, so pressure
drops out and no compression wave limits the time step. The matrices are those of the kinetic
energy, the dissipation and the strain energy ∫ 2μ ε:ε r dr dz, hoop strain included.
Arrays are (depth, radius), in SI.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from swecore.simulation.algebra import energy
from swecore.simulation.phantom import Properties
from swecore.support.arrays import FloatArray

# Cells that grow by these factors make a border half a metre wide, as a 30 ms pulse needs.
_RADIAL_GROWTH = 1.12 ** np.arange(1, 47)
_DEPTH_GROWTH = 1.3 ** np.arange(1, 22)
# Loss on one crossing of the border, in nepers. A stronger border reflects long pulses.
_BORDER_LOSS = 3.0
# Viscosity, per unit of impedance and of cell growth, that removes short waves before they reach
# cells too coarse to carry them.
_BORDER_VISCOSITY = 0.4

TissueAt = Callable[[FloatArray, FloatArray], Properties]


@dataclass(frozen=True, eq=False)
class CellEdges:
    """Cell edges: even from `first` to `last`, and growing through the border beyond."""

    edges: FloatArray
    first: float
    last: float

    @classmethod
    def radial(cls, reach_m: float, cell_m: float) -> "CellEdges":
        even = np.arange(np.ceil(reach_m / cell_m) + 1) * cell_m
        return cls(np.r_[even, even[-1] + cell_m * _RADIAL_GROWTH.cumsum()], 0.0, even[-1])

    @classmethod
    def depth(cls, top_m: float, bottom_m: float, cell_m: float) -> "CellEdges":
        even = top_m + np.arange(np.ceil((bottom_m - top_m) / cell_m) + 1) * cell_m
        border = cell_m * _DEPTH_GROWTH.cumsum()
        return cls(np.r_[top_m - border[::-1], even, even[-1] + border], top_m, even[-1])

    @property
    def centres(self) -> FloatArray:
        return (self.edges[1:] + self.edges[:-1]) / 2

    @property
    def widths(self) -> FloatArray:
        return np.diff(self.edges)

    @property
    def spans(self) -> FloatArray:
        """The length that belongs to each edge."""
        return np.diff(np.r_[self.edges[0], self.centres, self.edges[-1]])

    @property
    def to_centres(self) -> sparse.csr_array:
        """The derivative of values on edges."""
        return _derivative(self.edges)

    @property
    def to_edges(self) -> sparse.csr_array:
        """The derivative of values at centres, which is zero at both ends."""
        end = sparse.csr_array((1, len(self.centres)))
        return sparse.vstack([end, _derivative(self.centres), end])

    @property
    def attenuation(self) -> FloatArray:
        """Nepers per metre at the centres, rising as the square of the way into the border."""
        beyond = np.abs(self.centres - self.centres.clip(self.first, self.last))
        return 3 * _BORDER_LOSS * beyond**2 / (self.edges[-1] - self.last) ** 3

    @property
    def growth(self) -> FloatArray:
        """How much wider than an even cell the mesh is at each edge."""
        return np.maximum(self.spans - self.widths.min(), 0)


@dataclass(frozen=True, eq=False)
class AxisymmetricMesh:
    """Operators on ψ, which is held at every corner off the axis; on the axis it is zero."""

    z: CellEdges
    r: CellEdges

    @cached_property
    def u_z(self) -> sparse.csr_array:
        """Axial displacement, at (depth edge, radial centre)."""
        along_r = sparse.diags_array(1 / self.r.centres) @ self.r.to_centres[:, 1:]
        return _along_r(along_r, len(self.z.edges))

    @cached_property
    def u_r(self) -> sparse.csr_array:
        """Radial displacement, at (depth centre, radial edge)."""
        count = len(self.r.centres)
        over_r = sparse.diags_array(1 / self.r.edges[1:], offsets=-1, shape=(count + 1, count))
        return -sparse.kron(self.z.to_centres, over_r, format="csr")

    @property
    def u_z_volumes(self) -> FloatArray:
        return np.outer(self.z.spans, self.r.centres * self.r.widths)

    @property
    def u_r_volumes(self) -> FloatArray:
        return np.outer(self.z.widths, self.r.edges * self.r.spans)

    def matrices(
        self, tissue_at: TissueAt, density: float
    ) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
        """Mass, damping and stiffness. `tissue_at` takes depths and radii."""
        z, r = self.z, self.r
        e_zz = _along_z(z.to_centres, len(r.centres)) @ self.u_z
        e_rr = _along_r(r.to_centres, len(z.centres)) @ self.u_r
        duz_dr = _along_r(r.to_edges, len(z.edges)) @ self.u_z
        dur_dz = _along_z(z.to_edges, len(r.edges)) @ self.u_r
        cells = np.outer(z.widths, r.centres * r.widths)
        corners = np.outer(z.spans, r.edges * r.spans)

        def strain_energy(in_cells: FloatArray, at_corners: FloatArray) -> sparse.csr_array:
            # The three normal strains sum to zero, which gives the hoop strain.
            normal = (energy(e, 2 * in_cells * cells) for e in (e_zz, e_rr, e_zz + e_rr))
            return sum(normal, energy(duz_dr + dur_dz, at_corners * corners))

        inner = tissue_at(z.centres[:, None], r.centres)
        outer = tissue_at(z.edges[:, None], r.edges)
        # Taking h²/12 of the gradient from the mass cancels the mesh's leading dispersion.
        mass = density * (
            energy(self.u_z, self.u_z_volumes)
            + energy(self.u_r, self.u_r_volumes)
            - energy(duz_dr, corners * r.spans**2 / 12)
            - energy(dur_dz, corners * z.spans[:, None] ** 2 / 12)
        )
        # Each border damps only the motion of waves that head into it, so a wave that runs along
        # it, as one from a long needle does, is left whole.
        impedance = np.sqrt(density * outer.elasticity_pa)
        drag_z = 2 * impedance[:, 1:] * r.attenuation * self.u_z_volumes
        drag_r = 2 * impedance[1:] * z.attenuation[:, None] * self.u_r_volumes
        damping = (
            strain_energy(inner.viscosity_pa_s, outer.viscosity_pa_s)
            + energy(self.u_z, drag_z)
            + energy(self.u_r, drag_r)
            + energy(duz_dr, _BORDER_VISCOSITY * impedance * r.growth * corners)
            + energy(dur_dz, _BORDER_VISCOSITY * impedance * z.growth[:, None] * corners)
        )
        return mass, damping, strain_energy(inner.elasticity_pa, outer.elasticity_pa)


def _derivative(points: FloatArray) -> sparse.csr_array:
    slope = 1 / np.diff(points)
    shape = len(slope), len(points)
    return sparse.diags_array([-slope, slope], offsets=[0, 1], shape=shape, format="csr")


def _along_z(operator: sparse.csr_array, columns: int) -> sparse.csr_array:
    return sparse.kron(operator, sparse.eye_array(columns), format="csr")


def _along_r(operator: sparse.csr_array, rows: int) -> sparse.csr_array:
    return sparse.kron(sparse.eye_array(rows), operator, format="csr")
