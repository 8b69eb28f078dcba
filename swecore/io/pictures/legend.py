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

# Pixels from the bar within which its labels lie, and gaps that a label may leave, down and across.
REACH = 80
_GAPS = 12, 14
# Grey levels by which print stands out from a plain background, and from speckle.
_PRINT, _PRINT_ON_TISSUE = 70, 190
# Of the print's contrast. JPEG at quality 60 moves a stroke's pixels by up to 0.3, and changing an
# 8 to a 6 or a 3 in 11-pixel type moves two or more by over 0.45.
_CHANGE, _LEAST_CHANGED = 0.4, 2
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
    on_tissue = masks.dilated(masks.opened(tissue_in(pixels[near.slices]), 16), 3)
    ink = np.where(on_tissue, levels > _PRINT_ON_TISSUE, contrast > _PRINT)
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
    return contrast, masks.dilated(ink & (joined == joined[own.top, own.left]), 2)


def labels_box(pixels: Array, box: Box) -> Box:
    """The bar with its labels, for the user to read."""
    near = surroundings(box, Box.whole(pixels.shape))
    found = Box.around(_labels(pixels, box)[1])
    return found.moved(near.top, near.left) if found else box


def legend_of(pixels: Array, box: Box) -> str:
    contrast, where = _labels(pixels, box)
    file = BytesIO()
    # Sixteen levels keep the text short.
    Image.fromarray(contrast * where & 0xF0).save(file, "PNG", optimize=True)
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
    lit = levels[levels > _PRINT]
    contrast = np.quantile(lit, 0.9) if lit.size else 255
    changed = np.abs(levels.astype(np.int16) - others) > _CHANGE * contrast
    return int(changed.sum()) >= _LEAST_CHANGED


class Watch:
    """Tells whether other frames of a loop have this frame's labels."""

    def __init__(self, pixels: Array, bar: Box) -> None:
        self.box = surroundings(bar, Box.whole(pixels.shape))
        self._where = _labels(pixels, bar)[1]
        self._levels = _levels(pixels[self.box.slices])[self._where]

    def is_unchanged(self, pixels: Array) -> bool:
        """`pixels` covers `box`."""
        return not _differ(self._levels, _levels(pixels)[self._where])
