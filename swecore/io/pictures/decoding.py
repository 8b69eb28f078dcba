"""Turn a pane's colours back into places on its colour bar.

A scanner paints p = a·C(s) + (1 − a)·b, where C(s) is the bar's colour at the share s of its
length, a is the opacity, and b is the B-mode's pixel, a shade of its tint. Decoding finds the s
that minimises |W(p − a·C(s) − (1 − a)·b̂)|, where b̂ is the plain pane's pixel or else a middling
shade, and W shrinks the tint's direction by as much as b̂ is in doubt. So an opaque map is matched
in all of RGB, and one over an unknown B-mode by hue and saturation alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swecore.io.pictures import masks
from swecore.io.pictures.box import Box
from swecore.io.pictures.matching import bends, empty_memory, match_colours, read_off
from swecore.io.pictures.palette import KNOTS, Palette
from swecore.io.pictures.tint import COLOURED, chroma, direction
from swecore.support.arrays import Array, FloatArray, Mask

# A B-mode's grey levels: their middle, and a spread that holds both fluid and fascia.
_TYPICAL_GREY, _GREY_SPREAD = 110.0, 80.0
# How far a plain pane's pixel may be from the one under the colour, as on a resized screenshot.
_COPY_SPREAD = 10.0
# Levels of colour noise, against which those spreads are weighed.
_NOISE = 2.0
# A pixel this many times as far from the bar as the median pixel has a confidence of a half.
# JPEG's ringing beside ink stays within that. The limits are in levels.
_TOLERANCE, _TOLERANCE_LIMITS = 10.0, (12.0, 30.0)
# Ink bends the map by more than this share of the curve from one pixel to the next. An edge
# across the whole bar, blurred over four pixels, bends it by 0.015.
_SHARPEST_BEND = 0.035
# Where noise alone moves a value by this share of the bar, confidence is a half.
_VAGUEST = 0.04


@dataclass(frozen=True)
class Blend:
    """How the map was laid over the B-mode. `tint` is as `find_tint` gives it."""

    opacity: float
    tint: tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Reading:
    """A decoded part of a pane.

    shares: places on the bar, from 0 to 1, and NaN in holes.
    confidence: from 0 to 1, by how well each pixel matches the bar.
    clipped: whether the colour is that of an end of the bar, so that the value may lie beyond.
    """

    box: Box
    shares: FloatArray
    confidence: FloatArray
    clipped: Mask


class Decoder:
    """Decodes any number of frames of one blend, from any thread."""

    def __init__(self, palette: Palette, blend: Blend, has_plain_pane: bool) -> None:
        self.palette, self.blend = palette, blend
        spread = _COPY_SPREAD if has_plain_pane else _GREY_SPREAD
        doubt = (1 - blend.opacity) * spread * np.linalg.norm(blend.tint)
        along = direction(blend.tint)
        shrink = 1 - _NOISE / np.hypot(_NOISE, doubt)
        self._weights = (np.eye(3) - shrink * np.outer(along, along)).astype(np.float32)
        knots = np.float32(blend.opacity) * palette.colours @ self._weights
        # Chords over several knots are steadier than the curve's own, noisy steps.
        chords = ndimage.uniform_filter1d(np.gradient(knots, axis=0), 5, 0, mode="nearest")
        speed = np.linalg.norm(chords, axis=1).clip(1e-3)
        self._curve = np.stack([knots, chords, chords / speed[:, None] ** 2], 1, dtype=np.float32)
        self._end_knots_per_level = float(1 / speed[[0, -1]].min())
        self._share_per_level = ndimage.uniform_filter1d(np.gradient(palette.shares), 5) / speed
        self._knots_per_level = float(1 / speed.mean())
        self._nearest = empty_memory()
        self._has_greys = chroma(palette.colours, blend.tint).min() * blend.opacity < COLOURED

    def match(self, pixels: Array, plain: Array | None) -> FloatArray:
        """For (row, column, RGB) bytes: the nearest place among the knots, the distance to it, the
        distance to the tint, and the three parts of W(p − (1 − a)·b̂), each (row, column)."""
        if plain is None:
            typical = np.rint(_TYPICAL_GREY * np.array(self.blend.tint)).clip(0, 255)
            plain = np.tile(typical, (1, pixels.shape[1], 1))
        found = np.empty((6, *pixels.shape[:2]), np.float32)
        match_colours(
            _owned(pixels),
            _owned(plain),
            1 - self.blend.opacity,
            direction(self.blend.tint),
            self._weights,
            self._curve,
            self._nearest,
            found,
        )
        return found

    def read(self, box: Box, pixels: Array, plain: Array | None, hidden: Mask) -> Reading:
        """`pixels`, `plain` and `hidden` cover `box`. What is hidden is no part of the map."""
        found = self.match(pixels, plain)
        place, distance, colour = found[:3]
        is_coloured = (colour > np.maximum(COLOURED, distance)) & ~hidden
        noise = _quantile(distance, is_coloured, 0.5)
        tolerance = np.float32(np.clip(_TOLERANCE * noise, *_TOLERANCE_LIMITS))
        vagueness = (max(noise, 0.5) * self._share_per_level / _VAGUEST).astype(np.float32)
        fits = distance < tolerance
        painted = fits & is_coloured
        bent = _unusual(bends(found, self._knots_per_level), painted)
        if self._has_greys:
            painted |= self._painted_greys(pixels, plain, place, fits & ~hidden, painted, bent)
        # The rim of a hole is mixed with what is in it. What is then too thin to be map is ink.
        sound = masks.eroded(painted, 1) & ~bent
        keep = masks.opened(sound, 2)
        for _ in range(2):
            keep = sound & masks.dilated(keep, 1)
        # A translucent map's colours are rounded more coarsely than its bar's, and differently over
        # each grain of speckle. Their mean over far less than a scanner resolves is the truer.
        is_averaged = self.blend.opacity < 1
        shares, confidence = read_off(
            found, keep, self.palette.shares, vagueness, float(tolerance), is_averaged
        )
        slack = max(2 * noise, 1) * self._end_knots_per_level
        is_at_end = np.abs(place - (KNOTS - 1) / 2) >= (KNOTS - 1) / 2 - min(slack, 3)
        return Reading(box, shares, confidence, is_at_end & keep)

    def _painted_greys(
        self,
        pixels: Array,
        plain: Array | None,
        place: FloatArray,
        fits: Mask,
        coloured: Mask,
        bent: Mask,
    ) -> Mask:
        """Which pixels without colour are the bar's own black, grey or white, and not B-mode.

        They must be nearer to that than to a void, and in a patch that the map runs into smoothly.
        """
        opacity, level = self.blend.opacity, pixels.mean(axis=-1)
        bar = opacity * self.palette.colours.mean(axis=1)[place.astype(np.intp)]
        if plain is None:
            under = level - bar
            likely = (under > -8) & (under < (1 - opacity) * 255 + 8)
        else:
            under = plain.mean(axis=-1)
            likely = np.abs(level - bar - (1 - opacity) * under) <= np.abs(level - under) + 2
        greys = fits & likely & ~coloured
        labels, count = ndimage.label(greys)
        solid = masks.opened(coloured, 1)
        is_smooth = masks.dilated(solid, 1) & ~masks.dilated(bent, 1)
        border = greys & ~masks.eroded(greys, 1)
        smooth = np.bincount(labels[border & is_smooth], minlength=count + 1)
        rough = np.bincount(labels[border & ~is_smooth], minlength=count + 1)
        return greys & (smooth > rough)[labels]

    def paint(self, bmode: Array, reading: Reading) -> Array:
        """The pane as the scanner would paint these values on this B-mode."""
        picture = bmode.copy()
        shown, opacity = np.isfinite(reading.shares), self.blend.opacity
        part = picture[reading.box.slices]
        colours = self.palette.colours_at(reading.shares[shown])
        part[shown] = np.rint(opacity * colours + (1 - opacity) * part[shown])
        return picture

    def without_colour(self, pixels: Array, plain: Array | None, reading: Reading) -> Array:
        """The B-mode alone: what shows through the map, or the plain pane's copy of that part.

        The rest of the plain pane is left, since notes are often typed over it.
        """
        tint, opacity = np.array(self.blend.tint, np.float32), self.blend.opacity
        level = pixels @ (tint / (tint @ tint))
        if plain is not None:
            level[reading.box.slices] = plain[reading.box.slices] @ (tint / (tint @ tint))
        elif opacity < 0.9:
            shown, part = np.isfinite(reading.shares), level[reading.box.slices]
            painted = self.palette.colours_at(reading.shares[shown]) @ (tint / (tint @ tint))
            part[shown] = (part[shown] - opacity * painted) / (1 - opacity)
        return np.rint(level[..., None] * tint).clip(0, 255).astype(np.uint8)


def _owned(pixels: Array) -> Array:
    """In the one layout for which the kernel is compiled."""
    return np.require(pixels, np.uint8, ["C", "W"]).reshape(len(pixels), -1)


def _unusual(bend: FloatArray, painted: Mask) -> Mask:
    """Where the map has a step or a ridge, as ink in one of the bar's own colours makes."""
    return bend > max(_SHARPEST_BEND * KNOTS, 4 * _quantile(bend, painted, 0.75))


def _quantile(values: FloatArray, among: Mask, share: float) -> float:
    """From every third row and column, which is out of step with the blocks of JPEG."""
    sample = np.sort(values[::3, ::3][among[::3, ::3]])
    return float(sample[int(share * sample.size)]) if sample.size else 0.0
