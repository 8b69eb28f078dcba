"""Incompressible Kelvin–Voigt tissue, stepped through time.

    ρ ∂v/∂t = ∇·(2μ₁ε(u) + 2μ₂ε(v)) − ∇p + f,    ∂u/∂t = v,    ∇·v = 0

Differences are of fourth order on a staggered mesh (Levander 1988), and steps are leapfrog. Each
step ends by projecting the velocity onto the fields with no divergence (Chorin 1968), which is
exact where density is uniform, so there is no compression wave at all.
"""

from collections.abc import Callable

import numpy as np

from swecore.simulation.phantom import Phantom
from swecore.simulation.volume import kernels
from swecore.simulation.volume.mesh import FAR, NEAR, Mesh, Poisson, X, Y, Z
from swecore.support.arrays import FloatArray

# The share of the longest stable step that is taken, which leaves room for the border's damping.
_COURANT = 0.88
_MOTION_ON_FACES = np.eye(3, dtype=bool)
_STRESS_ON_FACES = np.array([[0, 0, 0]] * 3 + [[1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)


class Body:
    """Starts at rest. `displacement` is float32, as (component, y, z, x)."""

    def __init__(self, mesh: Mesh, phantom: Phantom) -> None:
        self.mesh, self._poisson = mesh, Poisson(mesh)
        moduli = _moduli(mesh, phantom) / phantom.density_kg_m3
        self.step_s = _stable_step_s(moduli, mesh.cell_m)
        self._moduli = (moduli * self.step_s).astype(np.float32)
        speed = np.sqrt(phantom.background.youngs_modulus_pa / 3 / phantom.density_kg_m3)
        self._layout = _layout(mesh, speed * self.step_s)
        self.displacement = np.zeros((3, *mesh.shape), np.float32)
        # The last two steps' velocities, then the estimate for the displacement's own time.
        self._velocities = [np.zeros_like(self.displacement) for _ in range(3)]
        self._stress = np.zeros((6, *mesh.shape), np.float32)
        self._divergence = np.zeros(mesh.shape, np.float32)

    def step(self, drive: Callable[[FloatArray], None]) -> None:
        """`drive` adds the source's effect to the new velocity, which is laid out as above."""
        (last, earlier, now), u, stress = self._velocities, self.displacement, self._stress
        kernels.stresses(_flat(u), _flat(now), self._moduli, *self._layout, _flat(stress))
        kernels.mirror(stress, _STRESS_ON_FACES)
        new = now
        kernels.accelerate(_flat(last), _flat(stress), *self._layout, _flat(new))
        drive(new)
        kernels.mirror(new, _MOTION_ON_FACES)
        kernels.divergence(_flat(new), *self._layout, self._divergence.ravel())
        potential = self._poisson(self._divergence)
        kernels.subtract_gradient(potential.ravel(), *self._layout, _flat(new))
        kernels.mirror(new, _MOTION_ON_FACES)
        kernels.move(new.ravel(), np.float32(self.step_s), u.ravel(), earlier.ravel())
        self._velocities = [new, last, earlier]


def _flat(fields: FloatArray) -> FloatArray:
    return fields.reshape(len(fields), -1)


def _moduli(mesh: Mesh, phantom: Phantom) -> FloatArray:
    """(μ₁ or μ₂, centres then each kind of edge, cell), each the mean of eight points about it.

    An interface acts as the harmonic mean on one strain and the arithmetic mean on another, by
    its slope. The geometric mean of μ₁ lies between, and so leaves a lesion its size.
    """
    y, z, x = np.ix_(*(axis.quarters[1::2] for axis in mesh.axes))
    tissue = phantom.at(z, x, y)
    moduli = np.empty((2, 4, *mesh.shape), np.float32)
    for index, fine in enumerate((np.log(tissue.elasticity_pa), tissue.viscosity_pa_s)):
        padded = np.pad(fine.astype(np.float32), (0, 1), mode="edge")
        for place, on_faces in enumerate(_STRESS_ON_FACES[2:].astype(int)):
            block = padded[
                tuple(slice(s, s + n) for s, n in zip(on_faces, fine.shape, strict=True))
            ]
            block = block[::2] + block[1::2]
            block = block[:, ::2] + block[:, 1::2]
            moduli[index, place] = (block[..., ::2] + block[..., 1::2]) / 8
    moduli[0] = np.exp(moduli[0])
    return moduli.reshape(2, 4, -1)


def _stable_step_s(moduli: FloatArray, cell_m: float) -> float:
    """From k²(c²Δt²/4 + νΔt/2) < 1, for the shortest wave that the mesh holds."""
    wavenumber_squared = 3 * (2 * (NEAR - FAR) / cell_m) ** 2
    elastic, viscous = moduli * wavenumber_squared
    return _COURANT * float(4 / np.max(viscous + np.sqrt(viscous**2 + 4 * elastic)))


def _layout(mesh: Mesh, travel_m: float) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The kernels' strides and coefficients. A wave travels `travel_m` in one step."""
    planes, rows, columns = mesh.shape
    along = [
        np.array([1 / a.widths(False), 1 / a.widths(True), a.smoothing(travel_m), a.drag(travel_m)])
        for a in mesh.axes
    ]
    in_plane = np.zeros((3, 4, rows, columns), np.float32)
    across = np.zeros((3, 4, planes), np.float32)
    across[Y], in_plane[Z], in_plane[X] = along[Y], along[Z][..., None], along[X][:, None]
    return np.array([rows * columns, columns, 1]), in_plane.reshape(3, 4, -1), across
