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
from scipy.ndimage import minimum_filter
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

    flux_weights: the forms act on the running sum of these times the motion, along each row; or
        with None, on the motion itself.
    to_points: interpolates from the nodes to the stiffness form's integration points.
    centres: the node in the middle of each test field.
    reach: how many rows above and below its centre an equation involves.
    """

    shape: tuple[int, int]
    flux_weights: FloatArray | None
    stiffness: Form
    inertia: Form
    to_points: csr_array
    centres: IntArray
    reach: int

    def derive(self, form: Form, pictures: FloatArray) -> FloatArray:
        """A form's field at its points, (points, ...), from pictures (..., rows, columns)."""
        if self.flux_weights is not None:
            pictures = np.cumsum(pictures * self.flux_weights, axis=-1)
        potential = pictures.reshape(-1, form.field.shape[1])
        return (form.field @ potential.T).reshape(-1, *pictures.shape[:-2])

    def assemble(self, form: Form, coefficient: FloatArray) -> FloatArray:
        """A form as a skyline matrix on the motion, with its rows beginning at `starts`."""
        rows = np.zeros((len(self.centres), self.span))
        tests, field = ((each.indptr, each.indices, each.data) for each in (form.tests, form.field))
        banded.assemble(tests, coefficient, field, self.starts, rows)
        if self.flux_weights is not None:
            banded.sum_from_right(rows, self.starts, self.flux_weights)
        return rows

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


def in_plane(width: FloatArray, dz: float, dx: FloatArray, is_clear: Mask) -> Equations:
    """For motion along the beam, in a wedge of incompressible tissue about the image plane.

    The wedge's width b is the distance from the source's axis, so ε_yy = u·∇b / b. The flux
    ψ = ∫ b·u_z dx then gives the unmeasured sideways motion, u_x = −(∂ψ/∂z) / b, however the axis
    is tilted. Test fields come from a ψ of their own, which removes the pressure.

    width: b in metres on the left edge of each cell and the right edge of the last,
        (rows, columns + 1). It is negative beyond the axis.
    dz, dx: metres between rows, and between the columns of each row, which fan out in a sector.
    is_clear: (rows, columns), the nodes that a test field may strain.
    """
    rows, columns = is_clear.shape
    dx, least = dx[:, None], 1e-3 * dz
    left, right = width[:, :-1].clip(min=0), width[:, 1:].clip(min=0)
    rise = np.diff(width)
    node = (left + right) / 2 * np.where(left > 0, 1, right / rise.clip(min=least))
    flux_weights, node, edge = node * dx, node.clip(min=least), right.clip(min=least)
    # Between two rows: below each node, and at each cell's lower right corner.
    below, corner, dx_below = (_between(each) for each in (node, edge, dx))

    def down(operator: csr_array) -> csr_array:
        return sparse.kron(operator, sparse.eye_array(columns), "csr")

    def along(count: int, operator: csr_array) -> csr_array:
        return sparse.kron(sparse.eye_array(count), operator, "csr")

    here, before = sparse.eye_array(columns), sparse.eye_array(columns, k=-1)
    d_z, mean_z = down(_difference(rows, dz)), down(_mean(rows))
    inside_z = down(sparse.eye_array(rows - 2, rows, k=1))
    axial = _scaled(1 / (node * dx), along(rows, here - before))
    lateral = _scaled(-1 / corner, d_z)

    stretch = d_z @ axial
    hoop = _scaled(_between(rise / dx) / below, along(rows - 1, (here + before) / 2) @ lateral)
    hoop += _scaled(np.diff(node, axis=0) / dz / below, mean_z @ axial)
    lever = dx * np.ones(columns)
    turning = down(_difference(rows - 1, dz)) @ _scaled(1 / _between(lever), lateral)
    shear = _scaled(1 / lever[1:-1], along(rows - 2, here - before).T @ inside_z @ -axial)
    shear += _scaled(lever[1:-1], turning)
    # With no change of volume, 2ε:ε = 3ε_zz² + (ε_zz + 2ε_yy)² + (2ε_xz)².
    strain = _stack(stretch, stretch + 2 * hoop, shear)
    strain_volume = np.vstack([3 * below * dx_below, below * dx_below, (edge * dx)[1:-1]])
    to_edges = along(rows - 2, (here + before.T) / 2) @ inside_z

    in_depth, peak_rows = _splines(rows, 2, rows - 3)
    # A test field's strain reaches one node beyond its ψ.
    has_room = minimum_filter(is_clear, (len(_SPLINE) + 2, len(_SPLINE)), mode="nearest")
    first = max(2, int(is_clear.any(axis=0).argmax()))
    in_row, peak_columns = _splines(columns, first, columns - 3)
    centres = (peak_rows[:, None] * columns + peak_columns).ravel()
    kept = has_room.ravel()[centres]
    tests = _scaled(edge, sparse.kron(in_depth, in_row, "csc")[:, kept])
    motion_volume = np.vstack([node * dx, corner * dx_below])
    return Equations(
        shape=(rows, columns),
        flux_weights=flux_weights,
        stiffness=_form(strain, strain_volume.ravel() * dz, tests),
        inertia=_form(
            _stack(axial, lateral), motion_volume.ravel() * dz, _numerov(rows, columns) @ tests
        ),
        to_points=_stack(mean_z, mean_z, to_edges),
        centres=centres[kept],
        reach=len(_SPLINE) // 2 + 2,
    )


def _between(values: FloatArray) -> FloatArray:
    return (values[1:] + values[:-1]) / 2


def _scaled(factors: FloatArray, operator: sparse.sparray) -> csr_array:
    return csr_array(sparse.diags_array(factors.ravel()) @ operator)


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
        flux_weights=None,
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
