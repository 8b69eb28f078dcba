"""The covariance C = A·N·Aᵀ of the equations' residuals, one banded matrix for each band."""

from dataclasses import dataclass

import numpy as np

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.equations import Equations
from swecore.methods.wave_inversion.noise import Correlation
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.support.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Covariance:
    """Cholesky factors L, and the errors behind them.

    noise, stray: (bands, rows, columns), the variances of the motion and of the stray acceleration.
    """

    bands: tuple[slice, ...]
    factors: tuple[FloatArray, ...]
    noise: FloatArray
    stray: FloatArray

    @classmethod
    def of(
        cls,
        equations: Equations,
        operators: tuple[FloatArray, FloatArray, FloatArray],
        snapshots: Snapshots,
        correlation: Correlation,
        variances: tuple[FloatArray, FloatArray],
    ) -> "Covariance":
        """operators: the skylines that act on u, u̇ and ü. variances: `noise` and `stray`."""
        (elastic, viscous, mass), starts, columns = operators, equations.starts, equations.shape[1]
        ends = starts + equations.span + correlation.reach(columns)
        width = int(np.max(np.searchsorted(starts, ends) - np.arange(len(starts))))
        factors, lags = [], (correlation.down, correlation.along)
        for omega_2, omega_4, noise, stray in zip(*snapshots.moments, *variances, strict=True):
            band = np.zeros((len(starts), width))
            for rows, variance in (
                (elastic - omega_2 * mass, noise),
                (viscous, omega_2 * noise),
                (mass, max(omega_4 - omega_2**2, 0) * noise + stray),
            ):
                banded.add_gram(band, rows, starts, np.sqrt(variance).ravel(), lags, columns)
            banded.factorise(band)
            factors.append(band)
        return cls(snapshots.bands, tuple(factors), *variances)

    def whiten(self, residuals: FloatArray) -> FloatArray:
        """L⁻¹ times residuals (snapshots, equations), in place."""
        for band, factor in zip(self.bands, self.factors, strict=True):
            banded.solve_lower(factor, residuals[band])
        return residuals

    def weigh(self, whitened: FloatArray) -> FloatArray:
        """L⁻ᵀ times whitened residuals, in place, which makes them C⁻¹ times the residuals."""
        for band, factor in zip(self.bands, self.factors, strict=True):
            banded.solve_upper(factor, whitened[band])
        return whitened
