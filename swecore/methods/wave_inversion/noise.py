"""The errors of the snapshots, measured from the data: their size, and how neighbours share them.

The fit is unbiased only if these are about right. Tracking windows overlap, so errors are
correlated in depth; taking them for white makes weak waves read several percent too fast.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import toeplitz

from swecore.methods.wave_inversion.smoothing import smoothed
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.support.arrays import FloatArray

_LONGEST_LAG = 3
_NEGLIGIBLE_CORRELATION = 0.06
# No pattern of errors is taken to be rarer than this share of the average one.
_SPECTRUM_FLOOR = 0.1
# A fourth difference multiplies the variance of white noise by 70.
_FOURTH_DIFFERENCE_GAIN = 70
# A geometric mean of squares ignores the kinks at edges, but reads noise this many times too low.
_GEOMETRIC_MEAN_BIAS = 1.5
_TINY = 1e-14


@dataclass(frozen=True, eq=False)
class Correlation:
    """Of errors at nodes 0, 1, 2… apart: from row to row, and along a row."""

    down: FloatArray
    along: FloatArray

    @classmethod
    def of(cls, noise: FloatArray) -> "Correlation":
        """From samples (rows, columns, time). Only signs count, so a remnant of wave cannot."""
        signs = np.sign(noise).astype(np.float32)
        return cls(_by_lag(signs), _by_lag(signs.swapaxes(0, 1)))

    def matrices(self, shape: tuple[int, int]) -> list[FloatArray]:
        """Between the rows of a picture, and between its columns."""
        lags = zip((self.down, self.along), shape, strict=True)
        return [toeplitz(np.pad(each, (0, count))[:count]) for each, count in lags]


def _by_lag(signs: FloatArray) -> FloatArray:
    agreement = [np.mean(signs[lag:] * signs[:-lag]) for lag in range(1, _LONGEST_LAG + 1)]
    # The arcsine law turns the agreement of signs into the correlation of Gaussian noise.
    lags = np.sin(np.pi / 2 * np.array([1, *agreement], float))
    lags = lags[: 1 + np.flatnonzero(abs(lags) > _NEGLIGIBLE_CORRELATION).max()]
    spectrum = 2 * np.cos(np.outer(np.linspace(0, np.pi, 32), np.arange(len(lags)))) @ lags - 1
    lags[0] += max(0, _SPECTRUM_FLOOR - spectrum.min())
    return lags


def with_roughness(snapshots: Snapshots) -> Snapshots:
    """Allow for errors that vary too slowly to show in time, such as those of clutter.

    They show from line to line instead. Snapshots are rescaled to equal noise within each band.
    """
    roughness = np.diff(snapshots.values[0], 4, axis=-1) ** 2 / _FOURTH_DIFFERENCE_GAIN + _TINY
    typical = np.exp(np.log(roughness).mean(axis=(1, 2)))
    gain = ((typical @ snapshots.band_means)[snapshots.band_of] / typical)[:, None, None]
    by_band = smoothed(snapshots.by_band(gain * roughness), (0.7, 0.5))
    by_band = np.pad(by_band, ((0, 0), (0, 0), (2, 2)), "edge")
    local = _GEOMETRIC_MEAN_BIAS * np.exp(smoothed(np.log(by_band), 2.5))
    values, noise = snapshots.values * np.sqrt(gain), np.maximum(snapshots.noise, local)
    spectrum = snapshots.spectrum.scaled(np.sqrt(gain).ravel())
    return replace(snapshots, values=values, noise=noise, spectrum=spectrum)


def with_misplacement(
    snapshots: Snapshots, distance_m: FloatArray, sides_m: tuple[FloatArray, FloatArray]
) -> Snapshots:
    """Add the error of measuring each node's motion this far from where it lies."""
    down, across = np.gradient(snapshots.values[0], axis=(1, 2))
    squared_slope = snapshots.by_band((down / sides_m[0]) ** 2 + (across / sides_m[1]) ** 2)
    noise = snapshots.noise + distance_m**2 * smoothed(squared_slope, 1)
    return replace(snapshots, noise=noise)


def with_gaps(snapshots: Snapshots, crossing_s: FloatArray) -> Snapshots:
    """Add the error of borrowing motion from a pixel that the wave takes this long to reach."""
    power, rate_power = (snapshots.by_band(each**2) for each in snapshots.values[:2])
    error = np.minimum(power, crossing_s**2 * rate_power)
    return replace(snapshots, noise=snapshots.noise + error)


def with_unknown_flux(snapshots: Snapshots, where: FloatArray, cells_per_s: float) -> Snapshots:
    """Let some nodes hold a flux of their own: `where` times the variance of the motion over 1/k.

    A far freer flux would be a strong wave along the beam that echoes cannot see, and that faint
    scatterers could turn into any residual at all.
    """
    power = smoothed(snapshots.by_band(snapshots.values[0] ** 2), (4, 2))
    cells_squared = cells_per_s**2 / snapshots.moments[0][:, None, None]
    return replace(snapshots, noise=snapshots.noise + where * cells_squared * power)
