"""How unlikely the measured motion is, given the tissue.

With A the equations and N the covariance of the motion's errors, the residuals r = Au have the
covariance C = ANAᵀ, and rᵀC⁻¹r is the squared distance from the measured motion to the nearest
field that obeys the equations. Minimising it fits field and tissue together, as errors-in-variables
regression does. Unlike plain least squares on r, it gains nothing by calling noisy tissue soft, and
a gap in the data costs only the information that was in the gap.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.covariance import Covariance
from swecore.methods.wave_inversion.geometry import Domain
from swecore.methods.wave_inversion.jacobian import Jacobian
from swecore.methods.wave_inversion.model import Model
from swecore.methods.wave_inversion.noise import Correlation
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.methods.wave_inversion.thickness import Ball, exact_motion
from swecore.support.arrays import FloatArray

# The SDs, in nodes, of the Gaussians over which stress and residuals are averaged: a test field's.
_STRESS_SMOOTHING = 1.5
_RESIDUAL_SMOOTHING = 2.0
# Each node and the one before it: down, then along.
_PAIRS = (np.s_[..., 1:, :], np.s_[..., :-1, :]), (np.s_[..., 1:], np.s_[..., :-1])


class Misfit:
    """The misfit of one domain of one shot. Tissue is (2, rows, columns): log μ₁, then μ₂/μ₁.

    `linearise` comes first; the other methods describe the tissue last given.

    excess: (bands, rows, columns), how far the errors' variance exceeds what was expected.
    coverage: (rows, columns), the equations per node.
    whitened: (snapshots, equations), the residuals in units of their SD.
    """

    def __init__(
        self,
        domain: Domain,
        snapshots: Snapshots,
        correlation: Correlation,
        model: Model,
        sides_m: tuple[FloatArray, FloatArray],
        density_kg_m3: float,
    ) -> None:
        self.domain, self._snapshots, self._correlation = domain, snapshots, correlation
        self._model, self._density = model, density_kg_m3
        self._equations = equations = domain.equations
        self.excess = np.ones_like(snapshots.noise)
        self.coverage = self._on_nodes(np.ones((1, len(equations.centres))))[0]
        inertia = equations.inertia
        self._mass = equations.assemble(inertia, np.full(inertia.field.shape[0], density_kg_m3))
        self._inertia = self._residuals_of(snapshots.values[2])
        self._strains = equations.derive(equations.stiffness, snapshots.values[:2])
        self._jacobian = Jacobian(equations, snapshots.values.shape[1])
        self._squared_slopes = [
            [snapshots.by_band(((v[a] - v[b]) / side[a]) ** 2) for v in snapshots.values[:2]]
            for (a, b), side in zip(_PAIRS, sides_m, strict=True)
        ]

    @property
    def chi_square(self) -> float:
        """The misfit per residual: about 1 when the errors are as expected."""
        return float(np.mean(self.whitened**2))

    def linearise(self, tissue: FloatArray, known: FloatArray | float = 0.0) -> FloatArray:
        """Half the misfit's gradient. known: what out-of-plane forces add to the residuals."""
        equations, stiffness = self._equations, self._equations.stiffness
        moduli = self._moduli_of(tissue)
        elasticity = moduli[0]
        elastic, viscous = (equations.assemble(stiffness, each) for each in moduli)
        residuals = (stiffness.tests @ _stress(self._strains, *moduli)).T + self._inertia + known
        if (spreading := self.domain.spreading_per_m) is not None:
            modulus = np.exp(gaussian_filter(tissue[0], _RESIDUAL_SMOOTHING))
            drag = spreading * np.sqrt(modulus / self._density)
            viscous += (
                self._mass * sliding_window_view(drag.ravel(), equations.span)[equations.starts]
            )
            residuals += self._residuals_of(drag * self._snapshots.values[1])
        operators = elastic, viscous, self._mass
        variances = self._snapshots.noise * self.excess, self._stray_variance(tissue) * self.excess
        self._covariance = Covariance.of(
            equations, operators, self._snapshots, self._correlation, variances
        )
        self.whitened = self.whiten(residuals)
        multipliers = self._covariance.weigh(self.whitened.copy())

        pulls = np.zeros((3, len(multipliers), tissue[0].size))
        for pull, rows in zip(pulls, operators, strict=True):
            banded.add_transposed(pull, rows, equations.starts, multipliers)
        pulls = pulls.reshape(self._snapshots.values.shape)
        strains = equations.derive(stiffness, self._fitted_field(pulls))
        stresses = _stress(strains, *moduli), elasticity[:, None] * strains[:, 1]
        self._jacobian.update(np.stack(stresses, axis=1), np.exp(-tissue[0].ravel()), elasticity)
        gradient = self._jacobian.apply_transposed(multipliers)
        gradient[0] -= self._stray_gradient(pulls[2])
        return gradient

    def whiten(self, residuals: FloatArray) -> FloatArray:
        return self._covariance.whiten(np.array(residuals, order="C"))

    def response(self, change: FloatArray) -> FloatArray:
        """What a small change of tissue does to the whitened residuals."""
        return self._covariance.whiten(self._jacobian.apply(change))

    def gradient_of(self, whitened: FloatArray) -> FloatArray:
        """The gradient that these whitened residuals would give."""
        return self._jacobian.apply_transposed(self._covariance.weigh(whitened.copy()))

    def curvature(self, change: FloatArray) -> FloatArray:
        """The Gauss–Newton Hessian of half the misfit, times a change of tissue."""
        return self.gradient_of(self.response(change))

    def reweigh(self) -> None:
        """Trust the data less, from the next `linearise`, where the residuals are too large."""
        squares = self._on_nodes(self._snapshots.band_means.T @ self.whitened**2)
        # Far from every equation, the ratio then tends to 1.
        least = 1e-3 * self.coverage.max()
        self.excess = np.maximum(self.excess * (squares + least) / (self.coverage + least), 1)

    def thickness_residuals(self, ball: Ball) -> FloatArray:
        """What the residuals lack if a lesion is this ball."""
        equations, ball = self._equations, ball.within(self.domain.columns)
        exact = exact_motion(ball, self._snapshots, self.domain, self._density)
        if exact is None:
            return np.zeros_like(self._inertia)
        (scattered, flux), stiffness = exact, equations.stiffness
        moduli = self._moduli_of(ball.on_nodes())
        host = np.exp(ball.tissue[0, 0]) * np.array([1, ball.tissue[1, 0]])
        incident = (stiffness.field @ flux.reshape(-1, flux[0, 0].size).T).reshape(
            -1, *flux.shape[:2]
        )
        stress = _stress(equations.derive(stiffness, scattered[:2]), *moduli)
        stress += _stress(incident, moduli[0] - host[0], moduli[1] - host[1])
        return -(stiffness.tests @ stress).T - self._residuals_of(scattered[2])

    def _on_nodes(self, values: FloatArray) -> FloatArray:
        """Spread values (k, equations) over the nodes around each equation."""
        pictures = np.zeros((len(values), self.excess[0].size))
        pictures[:, self._equations.centres] = values
        pictures = pictures.reshape(-1, *self._equations.shape)
        return gaussian_filter(pictures, _RESIDUAL_SMOOTHING, axes=(1, 2))

    def _moduli_of(self, tissue: FloatArray) -> tuple[FloatArray, FloatArray]:
        """μ₁ and μ₂ at the points. Stress is continuous across an edge, so compliance averages."""
        to_points = self._equations.to_points
        elasticity = 1 / (to_points @ np.exp(-tissue[0].ravel()))
        return elasticity, elasticity * (to_points @ tissue[1].ravel())

    def _residuals_of(self, acceleration: FloatArray) -> FloatArray:
        inertia = self._equations.inertia
        return self._density * (inertia.tests @ self._equations.derive(inertia, acceleration)).T

    def _stray_variance(self, tissue: FloatArray) -> FloatArray:
        """(bands, rows, columns): of the stray force per unit of mass."""
        compliance, power = np.exp(-tissue[0]), np.zeros_like(self.excess)
        for (a, b), (slope, rate) in zip(_PAIRS, self._squared_slopes, strict=True):
            stress = 2 * (slope + tissue[1][a] ** 2 * rate) / (compliance[a] + compliance[b]) ** 2
            power[a] += stress
            power[b] += stress
        scale = (
            np.hypot(self._model.stray_force_per_m, self.domain.stray_force_per_m) / self._density
        )
        return scale**2 * gaussian_filter(power, _STRESS_SMOOTHING, axes=(1, 2))

    def _stray_gradient(self, mass_pull: FloatArray) -> FloatArray:
        """Stray forces grow with the modulus, and so excuse more; ignoring that reads soft."""
        pull = mass_pull * np.sqrt(self._covariance.stray)[self._snapshots.band_of]
        excused = np.sum(pull * self._correlation.times(pull), axis=0)
        return gaussian_filter(excused, _STRESS_SMOOTHING)

    def _fitted_field(self, pulls: FloatArray) -> FloatArray:
        """The snapshots of u and u̇, less the likeliest errors that make them obey the equations."""
        snapshots, down = self._snapshots, self._model.field_smoothing
        deviation = np.sqrt(self._covariance.noise)[snapshots.band_of]
        pull = np.tensordot(snapshots.covariance[:2], pulls, 2)
        field = snapshots.values[:2] - deviation * self._correlation.times(deviation * pull)
        return gaussian_filter(field, down, mode="nearest", axes=2)


def _stress(strains: FloatArray, elasticity: FloatArray, viscosity: FloatArray) -> FloatArray:
    return elasticity[:, None] * strains[:, 0] + viscosity[:, None] * strains[:, 1]
