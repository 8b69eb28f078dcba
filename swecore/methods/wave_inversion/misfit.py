"""How unlikely the measured motion is, given the tissue.

With A the equations and N the covariance of the motion's errors, the residuals r = Au have the
covariance C = ANAᵀ, and rᵀC⁻¹r is the squared distance from the measured motion to the nearest
field that obeys the equations. Minimising it fits field and tissue together. Unlike plain
least squares on r, it gains nothing by calling noisy tissue soft, and a gap in the data costs
only the information that was in the gap.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.equations import Equations
from swecore.methods.wave_inversion.jacobian import Jacobian
from swecore.methods.wave_inversion.noise import Correlation
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.support.arrays import FloatArray

# The SDs, in nodes, of the Gaussians over which stress and residuals are averaged.
_STRESS_SMOOTHING = 1.5
_RESIDUAL_SMOOTHING = 2.0


@dataclass(frozen=True)
class Allowance:
    """What the misfit must know besides the data.

    stray_force_per_m: the forces that the equations leave out, over the local stress.
    field_smoothing: in nodes, down and along. Test fields wider than a node leave the finest
        noise in the fitted field, and this removes it before the field guides the descent.
    """

    density_kg_m3: float
    correlation: Correlation
    stray_force_per_m: float
    field_smoothing: tuple[float, float]


class Misfit:
    """The misfit of one set of equations. Tissue is (2, rows, columns): log μ₁, then μ₂/μ₁.

    `linearise` comes first; the other methods describe the tissue that it was last given.
    excess: (bands, rows, columns), how far the errors' variance exceeds what was expected.
    """

    def __init__(self, equations: Equations, snapshots: Snapshots, allowance: Allowance) -> None:
        self._equations, self._snapshots, self._allowance = equations, snapshots, allowance
        self.excess = np.ones_like(snapshots.noise)
        inertia, density = equations.inertia, allowance.density_kg_m3
        self._mass = equations.assemble(inertia, np.full(inertia.field.shape[0], density))
        self._inertia = density * (inertia.tests @ equations.derive(inertia, snapshots.values[2]))
        self._strains = equations.derive(equations.stiffness, snapshots.values[:2])
        self._jacobian = Jacobian(equations, snapshots.values.shape[1])
        starts = equations.starts
        ends = starts + equations.span + allowance.correlation.reach(equations.shape[1])
        self._band_width = int(np.max(np.searchsorted(starts, ends) - np.arange(len(starts))))

    @property
    def chi_square(self) -> float:
        """The misfit per residual: about 1 when the errors are as expected."""
        return float(np.mean(self._whitened**2))

    def linearise(self, tissue: FloatArray) -> FloatArray:
        """Half the misfit's gradient."""
        equations, snapshots = self._equations, self._snapshots
        # Stress is what is continuous across an edge, so compliance is what averages.
        compliance = np.exp(-tissue[0].ravel())
        elasticity = 1 / (equations.to_points @ compliance)
        viscosity = elasticity * (equations.to_points @ tissue[1].ravel())
        elastic = equations.assemble(equations.stiffness, elasticity)
        viscous = equations.assemble(equations.stiffness, viscosity)
        stress = _stress(self._strains, elasticity, viscosity)

        noise, stray = snapshots.noise * self.excess, self._stray_acceleration(stress) * self.excess
        self._factors = [
            self._covariance_factor(band, elastic, viscous, noise[b], stray[b])
            for b, band in enumerate(snapshots.bands)
        ]
        residuals = (equations.stiffness.tests @ stress + self._inertia).T
        self._whitened = self._whiten(np.ascontiguousarray(residuals))
        multipliers = self._weigh(self._whitened.copy())

        pulls = np.zeros((3, len(multipliers), compliance.size))
        for pull, rows in zip(pulls, (elastic, viscous, self._mass), strict=True):
            banded.add_transposed(pull, rows, equations.starts, multipliers)
        pulls = pulls.reshape(snapshots.values.shape)
        strains = equations.derive(equations.stiffness, self._fitted_field(pulls, noise))
        stresses = _stress(strains, elasticity, viscosity), elasticity[:, None] * strains[:, 1]
        self._jacobian.update(np.stack(stresses, axis=1), compliance, elasticity)
        gradient = self._jacobian.apply_transposed(multipliers)
        gradient[0] -= self._stray_relief(pulls[2], stray)
        return gradient

    def curvature(self, change: FloatArray) -> FloatArray:
        """The Gauss–Newton Hessian of half the misfit, times a change of tissue."""
        whitened = self._whiten(self._jacobian.apply(change))
        return self._jacobian.apply_transposed(self._weigh(whitened))

    def random_gradient(self, seed: int) -> FloatArray:
        """The gradient that noise alone might give. Its covariance is the Hessian."""
        whitened = np.random.default_rng(seed).standard_normal(self._whitened.shape)
        return self._jacobian.apply_transposed(self._weigh(whitened))

    def reweigh(self) -> None:
        """Trust the data less where the residuals are larger than they should be."""
        equations = self._equations
        sums = np.zeros((len(self.excess) + 1, self.excess[0].size))
        sums[:-1, equations.centres] = self._snapshots.band_means.T @ self._whitened**2
        sums[-1, equations.centres] = 1
        sums = gaussian_filter(sums.reshape(-1, *equations.shape), _RESIDUAL_SMOOTHING, axes=(1, 2))
        sums += 1e-3 * sums[-1].max()  # Far from every equation, the ratio then tends to 1.
        self.excess = np.maximum(self.excess * sums[:-1] / sums[-1], 1)

    def _stray_acceleration(self, stress: FloatArray) -> FloatArray:
        """(bands, rows, columns): the variance of the stray force per unit of mass."""
        power = self._equations.to_nodes(stress**2 @ self._snapshots.band_means)
        scale = self._allowance.stray_force_per_m / self._allowance.density_kg_m3
        return scale**2 * gaussian_filter(power, _STRESS_SMOOTHING, axes=(1, 2))

    def _stray_relief(self, mass_pull: FloatArray, stray: FloatArray) -> FloatArray:
        """Stray forces grow with the modulus, and so excuse more; ignoring that reads soft."""
        pull = mass_pull * np.sqrt(stray)[self._snapshots.band_of]
        relief = np.sum(pull * self._allowance.correlation.times(pull), axis=0)
        return gaussian_filter(relief, _STRESS_SMOOTHING)

    def _covariance_factor(
        self,
        band: slice,
        elastic: FloatArray,
        viscous: FloatArray,
        noise: FloatArray,
        stray: FloatArray,
    ) -> FloatArray:
        equations, correlation = self._equations, self._allowance.correlation
        omega_2, omega_4 = self._snapshots.moments(band)
        covariance = np.zeros((len(elastic), self._band_width))
        for rows, variance in (
            (elastic - omega_2 * self._mass, noise),
            (viscous, omega_2 * noise),
            (self._mass, max(omega_4 - omega_2**2, 0) * noise + stray),
        ):
            deviation, lags = np.sqrt(variance).ravel(), (correlation.down, correlation.along)
            banded.add_gram(covariance, rows, equations.starts, deviation, lags, equations.shape[1])
        banded.factorise(covariance)
        return covariance

    def _fitted_field(self, pulls: FloatArray, noise: FloatArray) -> FloatArray:
        """The snapshots of u and u̇, less the likeliest errors that make them obey the equations."""
        snapshots, allowance = self._snapshots, self._allowance
        deviation = np.sqrt(noise)[snapshots.band_of]
        pull = np.tensordot(snapshots.covariance[:2], pulls, 2)
        field = snapshots.values[:2] - deviation * allowance.correlation.times(deviation * pull)
        return gaussian_filter(field, allowance.field_smoothing, mode="nearest", axes=(2, 3))

    def _whiten(self, residuals: FloatArray) -> FloatArray:
        for band, factor in zip(self._snapshots.bands, self._factors, strict=True):
            banded.solve_lower(factor, residuals[band])
        return residuals

    def _weigh(self, whitened: FloatArray) -> FloatArray:
        for band, factor in zip(self._snapshots.bands, self._factors, strict=True):
            banded.solve_upper(factor, whitened[band])
        return whitened


def _stress(strains: FloatArray, elasticity: FloatArray, viscosity: FloatArray) -> FloatArray:
    return elasticity[:, None] * strains[:, 0] + viscosity[:, None] * strains[:, 1]
