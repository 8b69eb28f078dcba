"""The wave equation in weak form on a grid of nodes, for the two geometries of a source.

Both give one equation for each test field w that vanishes near the edges and the source:

    ∫ μ₁ ε(u):ε(w) + μ₂ ε(u̇):ε(w) + ρ ü·w dV = 0

so neither boundary conditions nor the source's force are needed. Derivatives are differences on
a staggered grid. Smoothing w in the inertia term (Numerov's correction) cancels their leading
dispersion error.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.methods.wave_inversion import banded
from swecore.support.arrays import FloatArray, IntArray, Mask

# A cubic B-spline with a knot at every second node, as weights on the nodes.
_SPLINE = np.array([1, 4, 6, 4, 1]) / 8


@dataclass(frozen=True, eq=False)
class Form:
    """An integral ∫ a·(Du)·(Dw) dV as `tests @ (a * (field @ potential of u))`."""

    tests: csr_array
    field: csr_array


@dataclass(frozen=True, eq=False)
class Equations:
    """The equations on nodes numbered row by row.

    potential: (columns, columns), turns a row of motion into the variable that the forms act on.
    to_points: interpolates from the nodes to the stiffness form's integration points.
    centres: the node in the middle of each test field.
    reach: how many rows above and below its centre an equation involves.
    """

    shape: tuple[int, int]
    potential: FloatArray
    stiffness: Form
    inertia: Form
    to_points: csr_array
    centres: IntArray
    reach: int

    def derive(self, form: Form, pictures: FloatArray) -> FloatArray:
        """A form's field at its points, (points, ...), from pictures (..., rows, columns)."""
        potential = (pictures @ self.potential.T).reshape(-1, form.field.shape[1])
        return (form.field @ potential.T).reshape(-1, *pictures.shape[:-2])

    def to_nodes(self, values: FloatArray) -> FloatArray:
        """Pictures (k, rows, columns) of the mean of nearby points' values (points, k)."""
        counts = self.to_points.sum(axis=0).clip(min=0.5)
        return (values.T @ self.to_points / counts).reshape(-1, *self.shape)

    def assemble(self, form: Form, coefficient: FloatArray) -> FloatArray:
        """A form as a skyline matrix on the motion, with its rows beginning at `starts`."""
        rows = np.zeros((len(self.centres), self.span))
        tests, field = ((each.indptr, each.indices, each.data) for each in (form.tests, form.field))
        banded.assemble(tests, coefficient, field, self.starts, rows)
        return (rows.reshape(-1, self.shape[1]) @ self.potential).reshape(rows.shape)

    @cached_property
    def starts(self) -> IntArray:
        return (self.centres // self.shape[1] - self.reach) * self.shape[1]

    @property
    def span(self) -> int:
        return (2 * self.reach + 1) * self.shape[1]

    def only(self, keep: Mask) -> "Equations":
        stiffness = Form(self.stiffness.tests[keep], self.stiffness.field)
        inertia = Form(self.inertia.tests[keep], self.inertia.field)
        return replace(self, stiffness=stiffness, inertia=inertia, centres=self.centres[keep])


def axisymmetric(depths: int, radii: int, dz: float, dr: float, clearance_m: float) -> Equations:
    """For axial motion about a needle or a push in the plane, at radii (j + ½)·dr.

    Tissue is incompressible, so the flux ψ = ∫ r·u_z dr gives the unmeasured radial motion,
    u_r = −(∂ψ/∂z)/r. Test fields come from a ψ of their own, which removes the pressure.
    """
    r_node, r_edge = (np.arange(radii) + 0.5) * dr, (np.arange(radii) + 1.0) * dr
    here, inner = sparse.eye_array(radii), sparse.eye_array(radii, k=-1)
    axial = sparse.diags_array(1 / (r_node * dr)) @ (here - inner)
    radial = sparse.diags_array(-1 / r_edge)
    stretch = (here - inner) / dr @ radial
    hoop = sparse.diags_array(0.5 / r_node) @ (here + inner) @ radial
    d_z, d_zz = _difference(depths, dz), _difference(depths - 1, dz) @ _difference(depths, dz)
    inside_z = sparse.eye_array(depths - 2, depths, k=1)
    inside_r = sparse.eye_array(radii - 1, radii)
    shear = sparse.kron(inside_z, _difference(radii, dr) @ axial)
    shear += sparse.kron(d_zz, inside_r @ radial)

    # With no change of volume, 2ε:ε = 3ε_zz² + (ε_rr − ε_θθ)² + (2ε_rz)².
    strain = _stack(sparse.kron(d_z, axial), sparse.kron(d_z, stretch - hoop), shear)
    between_rows = np.tile(r_node, depths - 1)
    strain_volume = np.concatenate(
        [3 * between_rows, between_rows, np.tile(r_edge[:-1], depths - 2)]
    )
    down = sparse.kron(_mean(depths), here)
    to_points = _stack(down, down, sparse.kron(inside_z, _mean(radii)))
    motion = _stack(sparse.kron(sparse.eye_array(depths), axial), sparse.kron(d_z, radial))
    motion_volume = np.concatenate([np.tile(r_node, depths), np.tile(r_edge, depths - 1)])

    # A test field's strain reaches one edge further in than its ψ, and one node past that.
    first = max(2, round(clearance_m / dr + 0.5))
    in_depth, rows = _splines(depths, 2, depths - 3)
    in_radius, columns = _splines(radii, first, radii - 3)
    tests = sparse.kron(in_depth, sparse.diags_array(r_edge) @ in_radius)
    return Equations(
        shape=(depths, radii),
        potential=np.tril(np.ones((radii, radii))) * r_node * dr,
        stiffness=_form(strain, strain_volume * dr * dz, tests),
        inertia=_form(motion, motion_volume * dr * dz, _numerov(depths, radii) @ tests),
        to_points=to_points,
        centres=(rows[:, None] * radii + columns).ravel(),
        reach=len(_SPLINE) // 2 + 2,
    )


def antiplane(nodes: Grid) -> Equations:
    """For motion across the plane, which obeys ∇·(μ∇u) = ρü exactly: one equation a node."""
    rows, columns = nodes.shape
    first_axis, second_axis = nodes.axes.values()
    d0, d1 = step(first_axis), step(second_axis)
    if isinstance(nodes, CartesianGrid):
        across, along = np.full(columns, d1 / d0), np.full(columns - 1, d0 / d1)
    else:
        # The logarithm makes the static field about the needle exact, however near.
        radius = second_axis.clip(min=d1 / 10)
        across, along = d1 / (radius * d0), d0 / np.diff(np.log(radius))
    each_row, each_column = sparse.eye_array(rows), sparse.eye_array(columns)
    strain = _stack(
        sparse.kron(_difference(rows, 1), each_column),
        sparse.kron(each_row, _difference(columns, 1)),
    )
    conductance = np.concatenate([np.tile(across, rows - 1), np.tile(along, rows)])
    centres = np.arange(rows * columns).reshape(rows, columns)[1:-1, 1:-1].ravel()
    each_node = sparse.eye_array(rows * columns, format="csr")
    tests = each_node[:, centres]
    return Equations(
        shape=nodes.shape,
        potential=np.eye(columns),
        stiffness=_form(strain, conductance, tests),
        inertia=_form(each_node, nodes.areas_m2.ravel(), _numerov(rows, columns) @ tests),
        to_points=_stack(
            sparse.kron(_mean(rows), each_column), sparse.kron(each_row, _mean(columns))
        ),
        centres=centres,
        reach=1,
    )


def _form(field: csr_array, volume: FloatArray, tests: csr_array) -> Form:
    return Form(csr_array((field @ tests).T.multiply(volume)), field)


def _stack(*blocks: sparse.sparray) -> csr_array:
    stacked = csr_array(sparse.vstack(blocks))
    stacked.eliminate_zeros()
    return stacked


def _difference(count: int, spacing: float) -> csr_array:
    return (sparse.eye_array(count - 1, count, k=1) - sparse.eye_array(count - 1, count)) / spacing


def _mean(count: int) -> csr_array:
    return abs(_difference(count, 2))


def _numerov(rows: int, columns: int) -> csr_array:
    bend_0, bend_1 = (_difference(n, 1).T @ _difference(n, 1) for n in (rows, columns))
    return sparse.eye_array(rows * columns) - sparse.kronsum(bend_1, bend_0) / 12


def _splines(count: int, first: int, last: int) -> tuple[csr_array, IntArray]:
    """Splines that fill nodes `first` to `last`, as columns, and the node at each one's peak."""
    starts = np.arange(first, last - len(_SPLINE) + 2, 2)
    basis = np.zeros((count, len(starts)))
    for column, start in enumerate(starts):
        basis[start : start + len(_SPLINE), column] = _SPLINE
    return csr_array(basis), starts + len(_SPLINE) // 2
