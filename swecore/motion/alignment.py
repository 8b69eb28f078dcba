"""How far tissue has moved between two shots, from the speckle of their B-modes."""

from itertools import product

import numpy as np
from scipy.fft import irfft2, next_fast_len, rfft2
from scipy.ndimage import uniform_filter

from swecore.data.grid import CartesianGrid, Image, Point, step
from swecore.motion.regridding import common_grid, resampled
from swecore.support.arrays import FloatArray
from swecore.support.interpolation import parabolic_peak
from swecore.support.robust import MAD_TO_SD
from swecore.support.units import MM

# Several grains of speckle wide, so that gain and anatomy go and the grains stay.
_TEXTURE_M = 3 * MM
# Standard deviations of chance that a match must reach. The best of a million shifts between
# unrelated speckle stays under 5.5.
_SIGNIFICANT = 7.0
_TILES = 3
# Parts of the picture may stray this far from a rigid shift: half of the finest detail in a map.
_RIGID_M = 0.5 * MM


def tissue_shift(reference: Image, other: Image) -> Point | None:
    """Where tissue lies in `other`, less where it lies in `reference`.

    It is the peak of the cross-correlation of the two pictures' textures (Trahey et al. 1987,
    doi:10.1109/TBME.1987.325938), taken over the whole picture and checked in tiles. None means
    that no rigid shift matches them: the tissue has left the plane, turned or deformed.
    """
    grid = common_grid([reference.grid, other.grid])
    if not isinstance(grid, CartesianGrid):
        return None
    cell_m = np.array([step(grid.z_m), step(grid.x_m)])
    fixed, moved = (_texture(each, grid, cell_m) for each in (reference, other))
    if (shift := _best_shift(fixed, moved)) is None:
        return None
    whole = np.rint(shift).astype(int)
    moved = np.roll(moved, -whole, (0, 1))
    rows, columns = (np.array_split(np.arange(count), _TILES) for count in grid.shape)
    tiles = (np.ix_(*each) for each in product(rows, columns) if all(map(len, each)))
    found = (_best_shift(fixed[tile], moved[tile]) for tile in tiles)
    stray_m = [np.hypot(*((whole + own - shift) * cell_m)) for own in found if own is not None]
    if np.count_nonzero(np.greater(stray_m, _RIGID_M)) > len(stray_m) / 4:
        return None
    z_m, x_m = (shift * cell_m).tolist()
    return Point(x_m, z_m)


def _texture(picture: Image, grid: CartesianGrid, cell_m: FloatArray) -> FloatArray:
    """Brightness about its local mean, and 0 wherever there is no echo."""
    values = np.nan_to_num(resampled(picture.values, picture.grid, grid))
    has_echo = (values > 0).astype(np.float32)
    size = np.rint(_TEXTURE_M / cell_m).clip(3).astype(int).tolist()
    mean = uniform_filter(values, size) / uniform_filter(has_echo, size).clip(1e-3)
    return (values - mean) * has_echo


def _best_shift(fixed: FloatArray, moved: FloatArray) -> FloatArray | None:
    """In rows and columns, up to half the picture each way; None if it could be chance."""
    size = [next_fast_len(count + count // 2 + 1, real=True) for count in fixed.shape]
    lags = [np.arange(-(count // 2), count // 2 + 1) for count in fixed.shape]

    def correlation(one: FloatArray, other: FloatArray) -> FloatArray:
        return irfft2(rfft2(one, size).conj() * rfft2(other, size), size)[np.ix_(*lags)]

    # By chance alone, a sum of products spreads as the root of the sum of their squares.
    power = correlation(fixed**2, moved**2)
    if not power.max() > 0:
        return None
    is_judged = power > 0.05 * power.max()
    products = correlation(fixed, moved)
    score = np.where(is_judged, products / np.sqrt(power.clip(1e-30)), 0)
    chance = MAD_TO_SD * np.median(np.abs(score[is_judged]))
    row, column = np.unravel_index(np.where(is_judged, products, 0).argmax(), score.shape)
    if not score[row, column] > _SIGNIFICANT * chance:
        return None
    peak = parabolic_peak(products[:, column], int(row)), parabolic_peak(products[row], int(column))
    return np.array([lag[0] + place for lag, place in zip(lags, peak, strict=True)])
