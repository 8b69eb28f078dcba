"""One time step's loops. Fields are flat, so that one loop serves every axis through its stride.

`strides` are those of y, z and x. A coefficient that varies along one axis is the sum of
`in_plane[axis, kind]`, over one plane of constant y, and `across[axis, kind, plane]`. Values
computed in ghost cells mean nothing until `mirror` replaces them.
"""

import numpy as np

from swecore.simulation.volume.mesh import FAR, GHOSTS, NEAR
from swecore.support.arrays import Array
from swecore.support.kernel import inner_kernel

# The kinds of coefficient: 1/width at centres and on faces, and the border's two rates.
AT_CENTRES, ON_FACES, SMOOTHING, DRAG = range(4)
# Where the stress between two axes is held among the six.
STRESS_INDEX = ((0, 3, 4), (3, 1, 5), (4, 5, 2))

_NEAR, _FAR = np.float32(NEAR), np.float32(FAR)


@inner_kernel
def _difference(values: Array, index: int, stride: int) -> float:
    """Half a cell past `index`. Unsigned indices spare the checks that would stop vectorising."""
    near = values[np.uint64(index + stride)] - values[np.uint64(index)]
    far = values[np.uint64(index + 2 * stride)] - values[np.uint64(index - stride)]
    return _NEAR * near + _FAR * far


@inner_kernel
def stresses(
    u: Array, v: Array, moduli: Array, strides: Array, in_plane: Array, across: Array, out: Array
) -> None:
    """2μ₁ε(u) + 2μ₂ε(v). `moduli` is (μ₁ or μ₂, centres then the three kinds of edge, cell)."""
    size = strides[0]
    for plane in range(GHOSTS, across.shape[2] - GHOSTS):
        first = plane * size
        here = slice(first, first + size)
        for a in range(3):
            ua, va, along_a = u[a], v[a], strides[a]
            elastic, viscous, stress = moduli[0, 0, here], moduli[1, 0, here], out[a, here]
            scale, offset = in_plane[a, AT_CENTRES], across[a, AT_CENTRES, plane]
            for n in range(size):
                behind = first + n - along_a
                total = elastic[n] * _difference(ua, behind, along_a)
                total += viscous[n] * _difference(va, behind, along_a)
                stress[n] = (total + total) * (scale[n] + offset)
            for b in range(a + 1, 3):
                ub, vb, along_b, which = u[b], v[b], strides[b], STRESS_INDEX[a][b]
                elastic, viscous = moduli[0, which - 2, here], moduli[1, which - 2, here]
                stress = out[which, here]
                scale, offset = in_plane[b, ON_FACES], across[b, ON_FACES, plane]
                for n in range(size):
                    total = elastic[n] * _difference(ua, first + n, along_b)
                    total += viscous[n] * _difference(va, first + n, along_b)
                    stress[n] = total * (scale[n] + offset)
                scale, offset = in_plane[a, ON_FACES], across[a, ON_FACES, plane]
                for n in range(size):
                    total = elastic[n] * _difference(ub, first + n, along_a)
                    total += viscous[n] * _difference(vb, first + n, along_a)
                    stress[n] += total * (scale[n] + offset)


@inner_kernel
def accelerate(
    v: Array, stress: Array, strides: Array, in_plane: Array, across: Array, out: Array
) -> None:
    """v + ∇·stress, less what the border takes. `stress` is already multiplied by Δt/ρ.

    A border damps only the motion of waves that head into it, and leaves whole those along it.
    """
    size = strides[0]
    for plane in range(GHOSTS, across.shape[2] - GHOSTS):
        first = plane * size
        for a in range(3):
            va, new = v[a], out[a, first : first + size]
            old, normal = va[first : first + size], stress[a]
            scale, offset, along = in_plane[a, ON_FACES], across[a, ON_FACES, plane], strides[a]
            for n in range(size):
                new[n] = old[n] + (scale[n] + offset) * _difference(normal, first + n, along)
            for b in ((a + 1) % 3, (a + 2) % 3):
                shear, along = stress[STRESS_INDEX[a][b]], strides[b]
                before, after = va[first - along :], va[first + along :]
                scale, offset = in_plane[b, AT_CENTRES], across[b, AT_CENTRES, plane]
                smoothing, more_smoothing = in_plane[b, SMOOTHING], across[b, SMOOTHING, plane]
                drag, more_drag = in_plane[b, DRAG], across[b, DRAG, plane]
                for n in range(size):
                    gain = (scale[n] + offset) * _difference(shear, first + n - along, along)
                    curvature = before[n] + after[n] - old[n] - old[n]
                    gain += (smoothing[n] + more_smoothing) * curvature
                    new[n] += gain - (drag[n] + more_drag) * old[n]


@inner_kernel
def divergence(v: Array, strides: Array, in_plane: Array, across: Array, out: Array) -> None:
    size = strides[0]
    for plane in range(GHOSTS, across.shape[2] - GHOSTS):
        first = plane * size
        total = out[first : first + size]
        for n in range(size):
            total[n] = 0
        for a in range(3):
            va, along = v[a], strides[a]
            scale, offset = in_plane[a, AT_CENTRES], across[a, AT_CENTRES, plane]
            for n in range(size):
                total[n] += (scale[n] + offset) * _difference(va, first + n - along, along)


@inner_kernel
def subtract_gradient(
    potential: Array, strides: Array, in_plane: Array, across: Array, v: Array
) -> None:
    size = strides[0]
    for plane in range(GHOSTS, across.shape[2] - GHOSTS):
        first = plane * size
        for a in range(3):
            va, along = v[a, first : first + size], strides[a]
            scale, offset = in_plane[a, ON_FACES], across[a, ON_FACES, plane]
            for n in range(size):
                va[n] -= (scale[n] + offset) * _difference(potential, first + n, along)


@inner_kernel
def move(v: Array, step_s: np.float32, u: Array, earlier: Array) -> None:
    """Advance u, and turn the velocity of two steps ago into that at u's time, half a step on.

    Extrapolating from two steps back is of second order, yet as stable as no extrapolation.
    """
    for n in range(len(v)):
        u[n] += step_s * v[n]
        earlier[n] = v[n] + np.float32(0.25) * (v[n] - earlier[n])


@inner_kernel
def mirror(fields: Array, on_faces: Array) -> None:
    """Fill the ghosts of (field, y, z, x). `on_faces` is (field, axis): there, a field is odd."""
    for index in range(len(fields)):
        field, (planes, rows, columns) = fields[index], fields.shape[1:]
        for ghost in range(2 * GHOSTS):
            to, source, sign = _reflection(ghost, columns, on_faces[index, 2])
            for plane in range(GHOSTS, planes - GHOSTS):
                for row in range(rows):
                    field[plane, row, to] = sign * field[plane, row, source]
        for ghost in range(2 * GHOSTS):
            to, source, sign = _reflection(ghost, rows, on_faces[index, 1])
            for plane in range(GHOSTS, planes - GHOSTS):
                for column in range(columns):
                    field[plane, to, column] = sign * field[plane, source, column]
        for ghost in range(2 * GHOSTS):
            to, source, sign = _reflection(ghost, planes, on_faces[index, 0])
            for row in range(rows):
                for column in range(columns):
                    field[to, row, column] = sign * field[source, row, column]


@inner_kernel
def _reflection(ghost: int, count: int, on_faces: bool) -> tuple[int, int, float]:
    """A ghost's index, the index that it mirrors, and the sign. A face on a wall is zero."""
    if on_faces:
        to, source = ((0, 2), (1, 2), (count - 3, count - 4), (count - 2, count - 4))[ghost]
        return to, source, (-1.0, 0.0, 0.0, -1.0)[ghost]
    to, source = ((0, 3), (1, 2), (count - 2, count - 3), (count - 1, count - 4))[ghost]
    return to, source, 1.0
