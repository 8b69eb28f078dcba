"""Find where a screen's colour lies, the pane around it, and the plain pane that repeats it."""

import numpy as np
from scipy import fft, ndimage

from swecore.io.pictures import masks
from swecore.io.pictures.box import Box
from swecore.io.pictures.tint import COLOURED, chroma
from swecore.support.arrays import Array, FloatArray, Mask

# Colour is sought in every this many rows and columns.
_STRIDE = 3
# In those coarse cells. Smaller patches are icons and marks.
_LEAST_PATCH = 30
# Of the largest patch: the pieces of a broken map count, and a maker's logo does not.
_LEAST_SHARE = 0.03
# Unrelated speckle correlates below 0.2 over a box, and a copy above 0.8 even after JPEG.
_LEAST_CORRELATION = 0.55
_RIM = 24


def tissue_in(pixels: Array) -> Mask:
    """Where there is speckle: neither flat, as banners are, nor thin, as text and rulers are."""
    level = pixels.max(axis=-1)
    varies = np.zeros(level.shape, bool)
    varies[1:] = level[1:] != level[:-1]
    is_lit = np.abs(level.astype(np.int16) - _background(level, varies)) > 4
    is_rough = ndimage.uniform_filter(varies.astype(np.float32), 7) > 0.3
    is_solid = ndimage.uniform_filter(is_lit.astype(np.float32), 5) > 0.7
    return masks.opened(is_lit & is_solid | masks.eroded(is_solid, 1), 5) & masks.opened(
        masks.dilated(is_rough, 1), 9
    )


def _background(level: Array, varies: Mask) -> int:
    """The commonest level of what is dark and flat."""
    return int(np.bincount(level[~varies & (level < 64)], minlength=1).argmax())


def banner_end(pixels: Array) -> int:
    """The first row below a filled band across the top of the screen, or 0 if it has none."""
    some = pixels[:, ::8].astype(np.int16)
    top = some[: len(some) // 6]
    fill = np.median(top, axis=1, keepdims=True)
    level = some.max(axis=-1)
    background = _background(level[1:], level[1:] != level[:-1])
    is_even = (np.abs(top - fill).max(axis=-1) <= 12).mean(axis=1) > 0.8
    is_filled = is_even & (np.abs(fill.max(axis=(1, 2)) - background) > 12)
    rows = np.flatnonzero(is_filled)
    # A rule is thinner than this, and a fill that goes on down is the screen's own.
    return int(rows[-1]) + 1 if len(rows) >= 8 and not is_filled[-1] else 0


def _colour_patches(
    pixels: Array, tint: tuple[float, float, float], hidden: list[Box]
) -> tuple[Array, list[tuple[int, int, Box]]]:
    coloured = chroma(pixels[::_STRIDE, ::_STRIDE], tint) > COLOURED
    for box in hidden:
        coloured[_coarse(box.grown(4, Box.whole(pixels.shape))).slices] = False
    labels, found = masks.patches(masks.opened(coloured, 1), 24)
    return labels, [patch for patch in found if patch[0] >= _LEAST_PATCH]


def find_colour(
    pixels: Array,
    tint: tuple[float, float, float],
    bars: list[Box],
    tissue: Mask,
    places: list[Box],
) -> Box | None:
    """The patch of colour in these places that is most like a map: large, and amid tissue."""
    labels, found = _colour_patches(pixels, tint, bars)
    found = [patch for patch in found if any(_fine(patch[2], pixels) & box for box in places)]
    coarse, screen = tissue[::_STRIDE, ::_STRIDE], Box.whole(labels.shape)

    def merit(patch: tuple[int, int, Box]) -> float:
        area, label, box = patch
        near = box.grown(8, screen).slices
        inside = labels[near] == label
        ring = masks.dilated(inside, 8) & ~masks.dilated(inside, 3)
        in_tissue = max(coarse[near][inside].mean(), coarse[near][ring].mean() if ring.any() else 0)
        is_at_edge = box.grown(1, screen).area < (box.shape[0] + 2) * (box.shape[1] + 2)
        return area * in_tissue**2 * (0.2 if is_at_edge else 1) * (not _is_banner(box, screen))

    best = max(found, key=merit, default=None)
    return _fine(best[2], pixels) if best and merit(best) > 1 else None


def _is_banner(box: Box, screen: Box) -> bool:
    return box.shape[1] > 0.9 * screen.right and box.shape[0] < 0.2 * screen.bottom


def colour_field(pane: Array, tint: tuple[float, float, float], bars: list[Box]) -> Box | None:
    """A box around all of a pane's map, which may be in pieces."""
    _, found = _colour_patches(pane, tint, bars)
    if not found:
        return None
    field = found[0][2]
    for area, _, box in found:
        field = field | box if area >= _LEAST_SHARE * found[0][0] else field
    return _fine(field, pane).grown(2 * _STRIDE, Box.whole(pane.shape))


def _coarse(box: Box) -> Box:
    return Box.of(*(slice(s.start // _STRIDE, -(-s.stop // _STRIDE)) for s in box.slices))


def _fine(box: Box, pixels: Array) -> Box:
    spans = zip(box.slices, pixels.shape, strict=False)
    return Box.of(*(slice(s.start * _STRIDE, min(s.stop * _STRIDE, most)) for s, most in spans))


def find_copy(pixels: Array, colour: Box) -> tuple[int, int] | None:
    """How far down and right the speckle in and about the colour is repeated, if it is.

    This is the peak of the normalised cross-correlation of the screen's fine detail with the
    detail there (Lewis 1995).
    """
    patch = colour.grown(_RIM, Box.whole(pixels.shape))
    level = pixels @ np.array([0.299, 0.587, 0.114], np.float32)
    # Clipped, so that outlines and text weigh no more than speckle.
    detail = (level - ndimage.uniform_filter(level, 7)).clip(-12, 12)
    # What an opaque map hides can be neither matched nor held against a match.
    seen = ndimage.uniform_filter(np.abs(detail[patch.slices]), 7) > 0.7
    template = detail[patch.slices] * seen
    if not template.any():
        return None
    energy = _correlated(detail**2, seen.astype(np.float32)).clip(0.1 * seen.sum())
    score = _correlated(detail, template) / np.sqrt(energy * np.sum(template**2))
    rows, columns = np.ogrid[: score.shape[0], : score.shape[1]]
    height, width = colour.shape
    score[(abs(rows - patch.top) < height) & (abs(columns - patch.left) < width)] = 0
    top, left = np.unravel_index(score.argmax(), score.shape)
    is_copy = score[top, left] >= _LEAST_CORRELATION
    return (int(top) - patch.top, int(left) - patch.left) if is_copy else None


def _correlated(image: FloatArray, template: FloatArray) -> FloatArray:
    """The sum of their products, for each place at which the template lies wholly on the image."""
    size = [fft.next_fast_len(length, real=True) for length in image.shape]
    sums = fft.irfft2(fft.rfft2(image, size) * fft.rfft2(template, size).conj(), size)
    return sums[: image.shape[0] - len(template) + 1, : image.shape[1] - template.shape[1] + 1]


def find_pane(tissue: Mask, colour: Box | None, shift: tuple[int, int] | None) -> Box | None:
    """The stretch of tissue about the colour, short of where its copy starts."""
    _, found = masks.patches(tissue, 24)
    screen = Box.whole(tissue.shape)
    pane = colour or (found[0][2] if found else None)
    if pane is None:
        return None
    if colour and shift:
        pane |= colour.moved(*shift)
    # Dark layers and fluid cut a pane into pieces, one above another.
    for _ in range(3):
        for _, _, box in found:
            in_line = min(box.right, pane.right) - max(box.left, pane.left) > 0.7 * box.shape[1]
            is_near = box.grown(screen.bottom // 16, screen) & pane
            if box & pane or (in_line and is_near and box.shape[1] > 0.4 * pane.shape[1]):
                pane |= box
    # A letter or a mark that touches the pane fills little of a row or a column.
    part = tissue[pane.slices]
    rows, columns = (fill > 0.06 * fill.max() for fill in (part.sum(axis=1), part.sum(axis=0)))
    if trimmed := Box.around(np.outer(rows, columns)):
        pane = trimmed.moved(pane.top, pane.left)
    if colour is None:
        return pane
    if shift is None:
        return pane | colour
    pane |= colour | colour.moved(*shift)
    own = (
        slice(span.start + max(-step, 0), span.stop - max(step, 0))
        for span, step in zip(pane.slices, shift, strict=True)
    )
    return Box.of(*own) | colour
