"""How unlikely the measured motion is, given the tissue.

With A the equations and N the covariance of the motion's errors, the residuals r = Au have the
covariance C = ANAᵀ, and rᵀC⁻¹r is the squared distance from the measured motion to the nearest
field that obeys the equations. Minimising it fits field and tissue together, as errors-in-variables
regression does. Unlike plain least squares on r, it gains nothing by calling noisy tissue soft, and
a gap in the data costs only the information that was in the gap.
"""

from collections.abc import Iterable

import numpy as np

from swecore.methods.wave_inversion import stencils
from swecore.methods.wave_inversion.covariance import Covariance
from swecore.methods.wave_inversion.geometry import Domain
from swecore.methods.wave_inversion.jacobian import Jacobian
from swecore.methods.wave_inversion.model import WaveModel
from swecore.methods.wave_inversion.noise import Correlation
from swecore.methods.wave_inversion.smoothing import gaussian, smoothed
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

    `linearise` comes first; the other methods describe the tissue last given. No array is changed
    in place, so a shallow copy can go its own way.

    excess: (bands, rows, columns), how far the errors' variance exceeds what was expected.
    coverage: (rows, columns), the equations per node.
    whitened: (snapshots, equations), the residuals in units of their SD.
    """

    def __init__(
        self,
        domain: Domain,
        snapshots: Snapshots,
        correlation: Correlation,
        model: WaveModel,
        sides_m: tuple[FloatArray, FloatArray],
        density_kg_m3: float,
    ) -> None:
        self.domain, self._snapshots, self._correlation = domain, snapshots, correlation
        self._model, self._density = model, density_kg_m3
        self._equations = equations = domain.equations
        self.excess = np.ones_like(snapshots.noise)
        self.coverage = self._on_nodes(np.ones((1, len(equations.centres))))[0]
        self._mass = stencils.empty(equations)
        stencils.add_form(
            self._mass, equations, equations.inertia, 0, 0, density_kg_m3, density_kg_m3
        )
        motion = stencils.stacked(snapshots.values)
        self._potential = stencils.potential_of(equations, motion)
        self._motion = motion[:, :, :2].astype(np.float32)
        # Each lane's band, and the covariance of its errors. Those that only pad a stack have none.
        lanes, count = motion.shape[-1], len(snapshots.band_of)
        self._band_of = np.resize(snapshots.band_of, lanes)
        self._mixing = np.zeros((3, lanes, 2, lanes), np.float32)
        self._mixing[:, :count, :, :count] = snapshots.covariance[:, :, :2]
        self._down, self._along = (
            each.astype(np.float32) for each in correlation.matrices(equations.shape)
        )
        self._squared_slopes = [
            [snapshots.by_band(((v[a] - v[b]) / side[a]) ** 2) for v in snapshots.values[:2]]
            for (a, b), side in zip(_PAIRS, sides_m, strict=True)
        ]

    @property
    def nbytes(self) -> int:
        """For the cache. These two arrays are about a third of all."""
        return 3 * (self._potential.nbytes + self._mass.nbytes)

    @property
    def chi_square(self) -> float:
        """The misfit per residual: about 1 when the errors are as expected."""
        return float(np.mean(self.whitened**2))

    def linearise(self, tissue: FloatArray, known: FloatArray | float = 0.0) -> FloatArray:
        """Half the misfit's gradient. known: what out-of-plane forces add to the residuals."""
        equations, snapshots, moduli = self._equations, self._snapshots, self._moduli_of(tissue)
        own, potential, drag = self._stencils_of(moduli), self._potential, self._drag(tissue)
        if drag is not None:
            potential = potential.copy()
            rate = drag[..., None, None].astype(np.float32)
            dragged = rate * (self._motion[:, :, 1:] + rate / 2 * self._motion[:, :, :1])
            potential[:, :, 2:] += stencils.potential_of(equations, dragged)
        noise, stray = snapshots.noise * self.excess, self._stray_variance(tissue) * self.excess
        self._covariance = Covariance.of(
            equations, own, drag, snapshots, self._correlation, (noise, stray)
        )
        self.whitened = self.whiten(self._residuals(own, potential) + known)
        multipliers, count = self._covariance.weigh(self.whitened), len(self.whitened)

        in_lanes = np.zeros((len(own), potential.shape[-1]))
        in_lanes[:, :count] = multipliers.T
        pulls = stencils.pulls(own, equations, in_lanes)
        if drag is not None:
            pulls[:, :, 1] += drag[..., None] * pulls[:, :, 2]
        fitted = stencils.potential_of(equations, self._fitted_field(pulls, noise))
        self._jacobian = Jacobian.of(equations, count, fitted, moduli, np.exp(-tissue[0]))
        gradient = self._jacobian.apply_transposed(multipliers)
        gradient -= self._stray_gradient(tissue, pulls[:, :, 2], stray)
        return gradient

    def whiten(self, residuals: FloatArray) -> FloatArray:
        return self._covariance.whiten(residuals)

    def response(self, change: FloatArray) -> FloatArray:
        """What a small change of tissue does to the whitened residuals."""
        return self._covariance.whiten(self._jacobian.apply(change))

    def gradient_of(self, whitened: FloatArray) -> FloatArray:
        """The gradient that these whitened residuals would give."""
        return self._jacobian.apply_transposed(self._covariance.weigh(whitened))

    def curvature(self, change: FloatArray) -> FloatArray:
        """The Gauss–Newton Hessian of half the misfit, times a change of tissue."""
        return self._jacobian.apply_transposed(self._covariance.solve(self._jacobian.apply(change)))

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
            return np.zeros((len(self._snapshots.band_of), len(equations.centres)))
        scattered, flux = (stencils.stacked(each) for each in exact)
        host = np.exp(ball.tissue[0, 0]) * np.array([1, ball.tissue[1, 0]])
        with_ball = self._stencils_of(self._moduli_of(ball.on_nodes()))
        # The incident wave obeys the equations of the host.
        residuals = self._residuals(with_ball, stencils.potential_of(equations, scattered))
        return -residuals - self._residuals(with_ball - self._stencils_of(host), flux)

    def _on_nodes(self, values: FloatArray) -> FloatArray:
        """Spread values (k, equations) over the nodes around each equation."""
        pictures = np.zeros((len(values), self.excess[0].size))
        pictures[:, self._equations.centres] = values
        pictures = pictures.reshape(-1, *self._equations.shape)
        return smoothed(pictures, _RESIDUAL_SMOOTHING)

    def _moduli_of(self, tissue: FloatArray) -> tuple[FloatArray, FloatArray]:
        """μ₁ and μ₂ at the points. Stress is continuous across an edge, so compliance averages."""
        to_points = self._equations.to_points
        elasticity = 1 / (to_points @ np.exp(-tissue[0].ravel()))
        return elasticity, elasticity * (to_points @ tissue[1].ravel())

    def _stencils_of(self, moduli: Iterable[FloatArray]) -> FloatArray:
        own = self._mass.copy()
        stencils.add_form(own, self._equations, self._equations.stiffness, *moduli)
        return own

    def _residuals(self, own: FloatArray, potential: FloatArray) -> FloatArray:
        return stencils.apply(own, self._equations, potential)[: len(self._snapshots.band_of)]

    def _drag(self, tissue: FloatArray) -> FloatArray | None:
        """The rate γ for which γu̇ + γ²u/2 adds to ü, where waves cross."""
        if (spreading := self.domain.spreading_per_m) is None:
            return None
        return spreading * np.sqrt(np.exp(smoothed(tissue[0], _RESIDUAL_SMOOTHING)) / self._density)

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
        return scale**2 * smoothed(power, _STRESS_SMOOTHING)

    def _stray_gradient(
        self, tissue: FloatArray, mass_pull: FloatArray, stray: FloatArray
    ) -> FloatArray:
        """Stray forces grow with |μ₁ + iωμ₂|, and so excuse more; ignoring that reads soft."""
        pull = mass_pull * self._deviation(stray)
        excused = pull * self._correlated(pull)
        ratio, omega_squared = tissue[1][..., None], self._snapshots.moments[0][self._band_of]
        by_ratio = excused * ratio * omega_squared / (1 + ratio**2 * omega_squared)
        return smoothed(np.stack([excused.sum(axis=-1), by_ratio.sum(axis=-1)]), _STRESS_SMOOTHING)

    def _fitted_field(self, pulls: FloatArray, noise: FloatArray) -> FloatArray:
        """The stack of u and u̇, less the likeliest errors that make them obey the equations."""
        shape, deviation = self._motion.shape, self._deviation(noise)[:, :, None]
        mixing = self._mixing.reshape(pulls[0, 0].size, -1)
        pull = (pulls.reshape(-1, len(mixing)) @ mixing).reshape(shape)
        field = self._motion - deviation * self._correlated(deviation * pull)
        if not (sd := self._model.field_smoothing):
            return field
        down = gaussian(len(field), sd, "nearest").astype(np.float32)
        return (down @ field.reshape(len(field), -1)).reshape(shape)

    def _deviation(self, variance: FloatArray) -> FloatArray:
        """From (bands, rows, columns) to the SD of each lane of a stack."""
        return np.sqrt(variance).astype(np.float32).transpose(1, 2, 0).take(self._band_of, axis=-1)

    def _correlated(self, stack: FloatArray) -> FloatArray:
        rows, columns = stack.shape[:2]
        product = (self._down @ stack.reshape(rows, -1)).reshape(rows, columns, -1)
        return (self._along @ product).reshape(stack.shape)
