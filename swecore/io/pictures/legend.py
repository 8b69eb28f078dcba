"""Remember how a bar's or a ruler's labels look, so that no picture is read on another's scale.

A legend is a small PNG, as text, of the print that adjoins the bar, and nothing else of the screen.
"""

import base64
from io import BytesIO

import numpy as np
from PIL import Image
from scipy import ndimage

from swecore.io.pictures import masks
from swecore.io.pictures.box import Box
from swecore.io.pictures.panes import banner_end, tissue_in
from swecore.support.arrays import Array, Mask
from swecore.support.errors import InputError

# Pixels from the bar within which its labels start and end, and gaps that a label may leave, down
# and across.
_NEAREST, REACH = 36, 80
_GAPS = 12, 14
# Grey levels by which print stands out from a plain background, near speckle, and on it.
_PRINT, _PRINT_NEAR_TISSUE, _PRINT_ON_TISSUE = 40, 70, 190
# Of the print's contrast. JPEG at quality 60 moves a stroke's pixels by up to 0.3, and changing an
# 8 to a 6 or a 3 in 11-pixel type moves two or more by over 0.45.
_CHANGE, _LEAST_CHANGED = 0.4, 2
# What is dimmer may have been taken for print in only one of two like pictures.
_SURE_PRINT = 56
_TISSUE_REACH = 16
_MOST_PIXELS = 4_000_000


def surroundings(box: Box, screen: Box) -> Box:
    return box.grown(REACH, screen)


def _levels(pixels: Array) -> Array:
    """Brightness alone, which JPEG keeps at full resolution."""
    return np.asarray(Image.fromarray(np.ascontiguousarray(pixels)).convert("L"))


def _labels(pixels: Array, box: Box) -> tuple[Array, Mask]:
    """The contrast of the box's surroundings, and where the box and its labels lie among them."""
    near = surroundings(box, Box.whole(pixels.shape))
    levels, own = _levels(pixels[near.slices]), box.within(near)
    contrast = np.abs(levels - np.median(levels)).astype(np.uint8)
    on_tissue = _tissue_near(pixels, box, near)
    near_tissue = masks.dilated(on_tissue, 12)
    least = np.where(near_tissue, _PRINT_NEAR_TISSUE, _PRINT)
    ink = np.where(on_tissue, levels > _PRINT_ON_TISSUE, contrast > least)
    # A legend is saved, so it must not take in a name from the banner just above the labels.
    if near.top < (end := banner_end(pixels)) < box.top:
        ink[: end - near.top] = contrast[: end - near.top] = 0
    ink[own.slices] = True
    # Rules and window frames would join everything to everything.
    lines = masks.opened(ink, 0, REACH // 2) | masks.opened(ink, REACH // 2, 0)
    lines &= ~masks.dilated(masks.opened(ink, 1), 1) | masks.opened(ink, 4, REACH // 2)
    ink &= ~lines
    ink[own.slices] = True
    joined, _ = ndimage.label(masks.dilated(ink, *(gap // 2 + 3 for gap in _GAPS)))
    close = own.grown(_NEAREST, Box.whole(ink.shape)).slices
    wanted = np.append(joined[close][(ink & ~near_tissue)[close]], joined[own.top, own.left])
    return contrast, masks.dilated(ink & np.isin(joined, np.unique(wanted)), 2)


def _tissue_near(pixels: Array, box: Box, near: Box) -> Mask:
    """Speckle too wide to be print or bars, sought beyond `near`, which may only graze it."""
    wider = near.grown(2 * _TISSUE_REACH, Box.whole(pixels.shape))
    tissue = tissue_in(pixels[wider.slices])
    is_within = masks.eroded(tissue, _TISSUE_REACH)
    is_within[box.grown(_TISSUE_REACH, wider).within(wider).slices] = False
    return masks.dilated(is_within, _TISSUE_REACH + 3)[near.within(wider).slices]


def labels_box(pixels: Array, box: Box) -> Box:
    """The bar with its labels, for the user to read."""
    near = surroundings(box, Box.whole(pixels.shape))
    found = Box.around(_labels(pixels, box)[1])
    return found.moved(near.top, near.left) if found else box


def legend_of(pixels: Array, box: Box) -> str:
    contrast, where = _labels(pixels, box)
    file = BytesIO()
    # Thirty-two levels keep the text short.
    Image.fromarray(contrast * where & 0xF8).save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def are_alike(legend: str, other: str) -> bool:
    """Allowing for a bar that was found a pixel or two away."""
    pictures = [_picture(each) for each in (legend, other)]
    pictures = [each[(Box.around(each > 0) or Box.whole(each.shape)).slices] for each in pictures]
    size = np.max([each.shape for each in pictures], axis=0) + 6
    first, second = (
        np.pad(each, [(3, total - 3 - n) for total, n in zip(size, each.shape, strict=True)])
        for each in pictures
    )
    shifts = ((down, across) for down in range(-3, 4) for across in range(-3, 4))
    return any(not _differ(first, np.roll(second, shift, (0, 1))) for shift in shifts)


def _picture(legend: str) -> Array:
    try:
        with Image.open(BytesIO(base64.b64decode(legend)), formats=["PNG"]) as image:
            if image.width * image.height <= _MOST_PIXELS:
                return np.asarray(image.convert("L"))
    except (ValueError, OSError, SyntaxError):
        pass
    raise InputError("The recipe's legend is damaged. Remove it, or save the recipe again.")


def _differ(levels: Array, others: Array) -> bool:
    """Each stroke is judged by its own contrast, since labels may be far dimmer than their bar."""
    brighter = np.maximum(levels, others)
    change = (brighter - np.minimum(levels, others)) * (brighter >= _SURE_PRINT)
    contrast = ndimage.maximum_filter(brighter, 9)
    return int(np.sum(change > _CHANGE * contrast)) >= _LEAST_CHANGED


class Watch:
    """Tells whether other frames of a loop have this frame's labels."""

    def __init__(self, pixels: Array, bar: Box) -> None:
        self.box = surroundings(bar, Box.whole(pixels.shape))
        self._where = _labels(pixels, bar)[1]
        self._levels = _levels(pixels[self.box.slices]) * self._where

    def is_unchanged(self, pixels: Array) -> bool:
        """`pixels` covers `box`."""
        return not _differ(self._levels, _levels(pixels) * self._where)
