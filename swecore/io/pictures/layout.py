"""Put together what can be found on a screen, with no knowledge of its maker."""

import hashlib
from dataclasses import dataclass
from functools import partial

import numpy as np

from swecore.io.pictures import panes
from swecore.io.pictures.bar import Bar, bar_in, find_bars
from swecore.io.pictures.box import Box
from swecore.io.pictures.choices import Corrections
from swecore.io.pictures.opacity import OpacityFit, fit_opacity
from swecore.io.pictures.palette import Palette
from swecore.io.pictures.screen import CalibratedRegion, Screen
from swecore.io.pictures.tint import GREY, find_tint
from swecore.support.arrays import Array, Mask
from swecore.support.cache import Cache
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

# Of a loop's length. Its first frames often come before the first map.
_FRAMES_TRIED = (1, 0.5, 0.75, 0.25, 0)
_BARS_TRIED = 3
_RIM = 24

# A picture is laid out for the question about its scale, and again for each frame that is chosen.
_found = Cache(32 * 2**20)


@dataclass(frozen=True, eq=False)
class ScreenLayout:
    """pixels: the whole of the frame in which all this was found, and `frame` its index.

    region: the calibration that applies to the pane, if the file has one.
    fit: its opacity, if there are both a bar and colour.
    """

    frame: int
    pixels: Array
    tint: tuple[float, float, float]
    pane: Box
    region: CalibratedRegion | None = None
    bar: Bar | None = None
    plain_pane: Box | None = None
    fit: OpacityFit | None = None


def find_layout(
    screen: Screen, given: Corrections, pane_number: int | None, progress: Progress = SILENT
) -> ScreenLayout:
    """`pane_number` chooses one of the file's calibrated regions, counting from 1."""
    for name, box in given:
        if isinstance(box, Box) and (box & screen.box) != box:
            raise InputError(f"The recipe's {name} lies outside the picture. Mark it again.")
    if pane_number and pane_number > max(len(screen.regions), 1):
        raise InputError(f"It has no pane {pane_number}. `swecore info` lists those that it has.")
    regions = screen.regions[pane_number - 1 : pane_number] if pane_number else screen.regions
    first = None
    for index in dict.fromkeys(round(at * (screen.frame_count - 1)) for at in _FRAMES_TRIED):
        progress.check()
        pixels = screen.frame(index)
        key = hashlib.sha256(pixels.tobytes()).digest(), pixels.shape, index, regions, given
        layout = _found.get(key, partial(_layout_of, index, pixels, regions, given), progress)
        if layout.fit or not layout.bar:
            return layout
        first = first or layout
    assert first
    return first


def _layout_of(
    index: int, pixels: Array, regions: tuple[CalibratedRegion, ...], given: Corrections
) -> ScreenLayout:
    screen, tissue = Box.whole(pixels.shape), panes.tissue_in(pixels)
    if (pixels[..., :1] == pixels).all():
        return ScreenLayout(index, pixels, GREY, *_pane(screen, tissue, regions, given, None, None))
    tint = given.tint or find_tint(pixels)
    bars = [bar_in(pixels, given.bar)] if given.bar else find_bars(pixels, tint)[:_BARS_TRIED]
    places = [given.pane] if given.pane else [region.box for region in regions] or [screen]
    colour = panes.find_colour(pixels, tint, [bar.box for bar in bars[:1]], tissue, places)
    # A streak within the map can look like a bar.
    bars = [bar for bar in bars if bar is bars[0] or not (colour and bar.box & colour)]
    shift = panes.find_copy(pixels, colour) if colour and bars else None
    pane, region = _pane(screen, tissue, regions, given, colour, shift)
    if not (bars and colour):
        return ScreenLayout(index, pixels, tint, pane, region, bars[0] if bars else None)
    plain_pane = _plain_pane(screen, pane, shift, given)
    near = colour.grown(_RIM, pane) if colour & pane else pane
    plain = pixels[plain_pane.slices][near.within(pane).slices] if plain_pane else None
    fits = [
        (fit, bar)
        for bar in bars
        if (
            fit := fit_opacity(
                pixels[near.slices], plain, Palette.of(bar.colours), tint, given.opacity
            )
        )
    ]
    # A later bar must match clearly better to be taken for the map's.
    fit, bar = min(
        fits,
        key=lambda pair: pair[0].misfit + 3 * (pair[1] is not bars[0]),
        default=(None, bars[0]),
    )
    return ScreenLayout(index, pixels, tint, pane, region, bar, plain_pane, fit)


def _pane(
    screen: Box,
    tissue: Mask,
    regions: tuple[CalibratedRegion, ...],
    given: Corrections,
    colour: Box | None,
    shift: tuple[int, int] | None,
) -> tuple[Box, CalibratedRegion | None]:
    wanted = given.pane or colour
    holding = [r for r in regions if wanted and 2 * r.box.shared_area(wanted) > wanted.area]
    region = max(holding or regions, key=lambda r: (r.is_tissue, r.box.area), default=None)
    if given.pane:
        return given.pane, region
    # A region that is all of the screen, or reaches its very top, takes in the banner.
    if region and (region.box.top > 0 or region.box.shape[0] < 0.9 * screen.bottom):
        return region.box, region
    limit = region.box if region else screen
    return (panes.find_pane(tissue, colour, shift) or limit) & limit or limit, region


def _plain_pane(
    screen: Box, pane: Box, shift: tuple[int, int] | None, given: Corrections
) -> Box | None:
    if isinstance(given.plain_pane, Box):
        put = given.plain_pane.top - pane.top, given.plain_pane.left - pane.left
        # One put near a true copy snaps to it, since a pixel off would spoil it.
        shift = shift if shift and np.abs(np.subtract(shift, put)).max() <= _RIM else put
    if shift is None or given.plain_pane is False:
        return None
    down, right = shift
    fits = -pane.top <= down <= screen.bottom - pane.bottom
    fits &= -pane.left <= right <= screen.right - pane.right
    return pane.moved(down, right) if fits else None
