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
from scipy.ndimage import minimum_filter
from scipy.sparse import csr_array

from swecore.data.grid import CartesianGrid, Grid, step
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
    reach: how many nodes to each side of its centre an equation involves.
    """

    shape: tuple[int, int]
    flux_weights: FloatArray | None
    stiffness: Form
    inertia: Form
    to_points: csr_array
    centres: IntArray
    reach: int

    @property
    def is_summed(self) -> bool:
        return self.flux_weights is not None

    @cached_property
    def node_weights(self) -> FloatArray:
        """By which the motion enters the potential."""
        return np.ones(self.shape) if self.flux_weights is None else self.flux_weights.copy()

    @cached_property
    def corners(self) -> IntArray:
        """The first row and column that each equation involves."""
        return np.column_stack(np.divmod(self.centres, self.shape[1])) - self.reach

    @cached_property
    def numbers(self) -> IntArray:
        """Of the equation that is centred on each node, or −1."""
        numbers = np.full(self.shape, -1)
        numbers.flat[self.centres] = np.arange(len(self.centres))
        return numbers

    @cached_property
    def tests_by_point(self) -> csr_array:
        return csr_array(self.stiffness.tests.T, dtype=np.float32)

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

    psi, lever = _probes(rows, columns), dx * np.ones(columns)
    axial, lateral = (psi - _before(psi)) / (node * dx), -_down(psi) / dz / corner
    stretch = _down(axial) / dz
    hoop = _between(rise / dx) * (lateral + _before(lateral)) / 2
    hoop = (hoop + _down(node) / dz * _between(axial)) / below
    shear = (_after(axial) - axial)[:, 1:-1] / lever[1:-1]
    shear += lever[1:-1] * _down(lateral / _between(lever)) / dz
    # With no change of volume, 2ε:ε = 3ε_zz² + (ε_zz + 2ε_yy)² + (2ε_xz)².
    strain = _matrix(psi, stretch, stretch + 2 * hoop, shear)
    strain_volume = np.vstack([3 * below * dx_below, below * dx_below, (edge * dx)[1:-1]])
    motion_volume = np.vstack([node * dx, corner * dx_below])

    # A test field's strain reaches one node beyond its ψ.
    has_room = minimum_filter(is_clear, (len(_SPLINE) + 2, len(_SPLINE)), mode="nearest")
    first, half = max(2, int(is_clear.any(axis=0).argmax())), len(_SPLINE) // 2
    nodes = np.arange(rows * columns).reshape(rows, columns)
    peaks = np.s_[2 + half : -2 - half : 2, first + half : -2 - half : 2]
    centres = nodes[peaks][has_room[peaks]]
    around = np.arange(-half, half + 1)
    covered = centres[:, None] + (around[:, None] * columns + around).ravel()
    tests = _rows(np.kron(_SPLINE, _SPLINE) * edge.ravel()[covered], covered, nodes.size)
    return Equations(
        shape=(rows, columns),
        flux_weights=flux_weights,
        stiffness=_form(strain, strain_volume * dz, tests),
        inertia=_form(_matrix(psi, axial, lateral), motion_volume * dz, tests @ _numerov(psi)),
        to_points=_matrix(psi, _between(psi), _between(psi), (psi + _after(psi))[:, 1:-1] / 2),
        centres=centres,
        reach=half + 2,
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
    u = _probes(rows, columns)
    conductance = np.concatenate([np.tile(across, rows - 1), np.tile(along, rows)])
    centres = np.arange(rows * columns).reshape(rows, columns)[1:-1, 1:-1].ravel()
    tests = _rows(np.ones((len(centres), 1)), centres[:, None], rows * columns)
    return Equations(
        shape=nodes.shape,
        flux_weights=None,
        stiffness=_form(_matrix(u, _down(u), np.diff(u)), conductance, tests),
        inertia=_form(_matrix(u, u), nodes.areas_m2, tests @ _numerov(u)),
        to_points=_matrix(u, _between(u), (u[..., 1:] + u[..., :-1]) / 2),
        centres=centres,
        reach=1,
    )


def arrays_of(matrix: csr_array) -> tuple[IntArray, IntArray, FloatArray]:
    """For a kernel, which need not test unsigned indices for counting from the end."""
    return matrix.indptr, matrix.indices.view(np.uint32), matrix.data


def _form(field: csr_array, volume: FloatArray, tests: csr_array) -> Form:
    weighted = tests @ field.T
    weighted.data *= volume.ravel()[weighted.indices]
    return Form(weighted, field)


def _probes(rows: int, columns: int) -> FloatArray:
    """Nine pictures, each 1 at every third node both ways.

    A difference scheme meets just one such node at a time, so what it makes of these pictures is
    its whole matrix.
    """
    colours = np.arange(rows)[:, None] % 3 * 3 + np.arange(columns) % 3
    return (colours == np.arange(9)[:, None, None]).astype(float)


def _matrix(probes: FloatArray, *probed: FloatArray, first_row: int = 0) -> csr_array:
    """The stacked matrices of schemes whose value (i, j) needs rows i to i + 2 and columns j ± 1.

    first_row: moves those rows.
    """
    columns = probes.shape[-1]
    colours, values, nodes = np.arange(3), [], []
    for each in probed:
        i, j = np.arange(each.shape[1])[:, None] + first_row, np.arange(each.shape[2])[:, None] - 1
        row, column = i + (colours - i) % 3, j + (colours - j) % 3
        nodes.append((row[:, None, :, None] * columns + column[:, None]).reshape(-1, 9))
        values.append(each.reshape(9, -1).T)
    return _rows(np.concatenate(values), np.concatenate(nodes), probes[0].size)


def _rows(values: FloatArray, nodes: IntArray, node_count: int) -> csr_array:
    """The matrix with these values at these nodes in each row, less the zeros."""
    ends = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
    parts = values.flatten(), nodes.astype(np.int32).ravel(), ends
    matrix = csr_array(parts, (len(values), node_count))
    matrix.eliminate_zeros()
    return matrix


def _numerov(probes: FloatArray) -> csr_array:
    bend = sum(
        np.diff(probes, 2, axis, *(probes.take([n], axis) for n in (0, -1))) for axis in (1, 2)
    )
    return _matrix(probes, probes + bend / 12, first_row=-1)


def _down(values: FloatArray) -> FloatArray:
    return np.diff(values, axis=-2)


def _between(values: FloatArray) -> FloatArray:
    return (values[..., 1:, :] + values[..., :-1, :]) / 2


def _before(values: FloatArray) -> FloatArray:
    """The value to the left of each, and 0 beyond the edge."""
    return np.concatenate([0 * values[..., :1], values[..., :-1]], axis=-1)


def _after(values: FloatArray) -> FloatArray:
    return _before(values[..., ::-1])[..., ::-1]
