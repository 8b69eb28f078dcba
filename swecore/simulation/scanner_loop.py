"""A made-up scanner's cine loop of a simulated phantom, which is read as a real one would be."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import ndimage

from swecore.data.acquisition import Acquisition
from swecore.data.grid import CartesianGrid
from swecore.io.pictures.box import Box
from swecore.io.pictures.choices import Scale
from swecore.io.pictures.reading import read_picture
from swecore.io.pictures.screen import CalibratedRegion, Screen
from swecore.io.recipe import Content, Recipe
from swecore.maps import Maps, Quantity
from swecore.simulation.screens import Display, paint_screen
from swecore.support.arrays import Array
from swecore.support.progress import Progress
from swecore.support.units import KPA, MM

_SCALE = Scale(high=60, unit="kPa")
_DISPLAY = Display(plain_pane=(90, 420), opacity=0.55, tint=(0.98, 0.98, 1.04))
_PIXEL_M, _SHAPE = 0.1 * MM, (360, 370)
_FRAMES, _FRAMES_A_MAP, _FRAME_S = 48, 6, 0.08
# As scanners' maps are: blurred by this much, and off by a share that changes with each push.
_BLUR_M, _ERROR, _ERROR_WIDTH_M = 0.5 * MM, 0.07, 1.5 * MM


def scanner_loop(truth: Maps, seed: int, recipe: Recipe | None, progress: Progress) -> Acquisition:
    recipe = (recipe or Recipe()).replace(holds=Content.ELASTOGRAM, scale=_SCALE)
    found = read_picture(loop_screen(truth, seed), recipe, progress)
    return replace(found, truth=truth, provenance=replace(found.provenance, is_simulated=True))


def loop_screen(truth: Maps, seed: int) -> Screen:
    rows, columns = (np.arange(count) * _PIXEL_M for count in _SHAPE)
    grid = CartesianGrid(rows + MM, columns - columns[-1] / 2)
    z, x = grid.positions
    true_kpa = truth.image(Quantity.YOUNGS_MODULUS).on(grid) / KPA
    true_kpa[np.isnan(true_kpa)] = np.nanmedian(true_kpa)
    blurred = ndimage.gaussian_filter(true_kpa, _BLUR_M / _PIXEL_M)
    box = (np.abs(z - 19 * MM) < 10 * MM) & (np.abs(x - 2 * MM) < 13.5 * MM)
    echoes = np.random.default_rng(seed).standard_normal((2, 2, *_SHAPE))
    echoes = ndimage.gaussian_filter(echoes, (0, 0, 0.9, 2))
    echoes /= echoes.std()
    # Stiff tissue is drawn darker, and the echoes fade with depth.
    gain_db = -5 * (blurred - blurred.min()) / np.ptp(blurred) - 200 * z

    @lru_cache(maxsize=2)
    def shares(push: int) -> Array:
        noise = np.random.default_rng([seed, push]).standard_normal(_SHAPE)
        error = ndimage.gaussian_filter(noise, _ERROR_WIDTH_M / _PIXEL_M, mode="wrap")
        error /= error.std()
        is_void = error + (z - 27 * MM) / MM > 1.5
        return np.where(box & ~is_void, blurred * (1 + _ERROR * error) / _SCALE.high, np.nan)

    def pixels(index: int, part: Box) -> Array:
        turn = index / _FRAMES  # The speckle changes slowly, as under a steady hand.
        power = np.sum((np.cos(turn) * echoes[0] + np.sin(turn) * echoes[1]) ** 2, axis=0)
        bmode = (0.45 + (10 * np.log10(power) + gain_db) / 60).clip(0, 1)
        image = paint_screen(_DISPLAY, bmode, shares(index // _FRAMES_A_MAP), box)
        return np.asarray(image)[part.slices]

    pane = Box.whole(_SHAPE).moved(*_DISPLAY.pane)
    region = CalibratedRegion(pane, (float(grid.z_m[0]), float(grid.x_m[0])), (_PIXEL_M, _PIXEL_M))
    t_s = np.arange(_FRAMES) * _FRAME_S
    return Screen("Simulated loop", Box.whole(_DISPLAY.size), _FRAMES, pixels, (region,), t_s)
