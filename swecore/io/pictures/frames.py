"""Decode the frames of a screen whose layout is known, and tell a loop's maps from repeats."""

from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from swecore.io.pictures.box import Box
from swecore.io.pictures.decoding import Blend, Decoder, Reading
from swecore.io.pictures.layout import ScreenLayout
from swecore.io.pictures.legend import Watch
from swecore.io.pictures.palette import Palette
from swecore.io.pictures.panes import colour_field
from swecore.io.pictures.screen import Screen
from swecore.support.arrays import Array, FloatArray
from swecore.support.progress import Progress, chunks

_FRAMES_A_TASK = 10
# Two frames' maps are compared in blocks of this many pixels a side, twice those of JPEG.
_BLOCK = 16


@dataclass(frozen=True, eq=False)
class Run:
    """A map, and the frames that show it. A frame with no map, or other labels, has no reading."""

    frames: range
    reading: Reading | None


class FrameReader:
    def __init__(self, screen: Screen, layout: ScreenLayout, opacity: float) -> None:
        assert layout.bar
        self._screen, self._layout = screen, layout
        blend, has_plain = Blend(opacity, layout.tint), layout.plain_pane is not None
        self.decoder = Decoder(Palette.of(layout.bar.colours), blend, has_plain)
        self._watch = Watch(layout.pixels, layout.bar.box)
        boxes = filter(None, (layout.pane, layout.plain_pane, self._watch.box))
        self._needed = reduce(Box.__or__, boxes)
        # Some scanners draw the bar within the pane.
        self._hidden = np.zeros(layout.pane.shape, bool)
        self._bars = []
        if bar := layout.bar.box.grown(2, screen.box) & layout.pane:
            self._bars = [bar.within(layout.pane)]
            self._hidden[self._bars[0].slices] = True

    def panes(self, index: int) -> tuple[Array, Array | None, bool]:
        """A frame's pane and plain pane, and whether its labels are those of the layout's frame."""
        layout, needed = self._layout, self._needed
        is_held = index == layout.frame
        pixels = layout.pixels[needed.slices] if is_held else self._screen.pixels(index, needed)
        plain = pixels[layout.plain_pane.within(needed).slices] if layout.plain_pane else None
        is_on_scale = self._watch.is_unchanged(pixels[self._watch.box.within(needed).slices])
        return pixels[layout.pane.within(needed).slices], plain, is_on_scale

    def read(self, pane: Array, plain: Array | None) -> Reading | None:
        if (box := colour_field(pane, self._layout.tint, self._bars)) is None:
            return None
        part = None if plain is None else plain[box.slices]
        reading = self.decoder.read(box, pane[box.slices], part, self._hidden[box.slices])
        return reading if reading.confidence.any() else None

    def distinct(self, frames: range, progress: Progress) -> list[Run]:
        """The maps in these frames, each once."""
        tasks = [frames[part] for part in chunks(len(frames), _FRAMES_A_TASK)]
        runs = [
            run for found in progress.map(partial(self._runs, progress), tasks) for run in found
        ]
        return [run for run in reduce(_joined, runs, list[Run]()) if run.reading]

    def _runs(self, progress: Progress, frames: range) -> list[Run]:
        runs: list[Run] = []
        for index in frames:
            progress.check()
            pane, plain, is_on_scale = self.panes(index)
            reading = self.read(pane, plain) if is_on_scale else None
            runs = _joined(runs, Run(range(index, index + 1), reading))
        return [replace(run, reading=run.reading and _halved(run.reading)) for run in runs]


def _halved(reading: Reading) -> Reading:
    shares, confidence = reading.shares.astype(np.float16), reading.confidence.astype(np.float16)
    return replace(reading, shares=shares, confidence=confidence)


def _joined(runs: list[Run], run: Run) -> list[Run]:
    if runs and _is_repeat(runs[-1].reading, run.reading):
        runs[-1] = replace(runs[-1], frames=range(runs[-1].frames.start, run.frames.stop))
        return runs
    return [*runs, run]


def _is_repeat(one: Reading | None, other: Reading | None) -> bool:
    """Fresh speckle and compression make a repeated map differ too, but only from pixel to pixel:
    over a block that averages out, where the difference between two measurements does not."""
    if one is None or other is None:
        return one is other
    both = one.box & other.box
    if both is None or both.area < 0.8 * max(one.box.area, other.box.area):
        return False
    first, second = (
        each.shares[both.within(each.box).slices][::2, ::2].astype(np.float32)
        for each in (one, other)
    )
    change = first - second
    shared = np.isfinite(change)
    if shared.sum() < 0.8 * max(np.isfinite(first).sum(), np.isfinite(second).sum(), 1):
        return False
    change[~shared] = 0
    by_pixel, by_block = np.abs(change).sum(), np.abs(_block_sums(change, _BLOCK // 2)).sum()
    # Shares of the bar: under a step of its 256 colours, and over any noise.
    least, most = 0.001 * shared.sum(), 0.04 * shared.sum()
    return bool(by_block < max(0.55 * by_pixel, least) and by_pixel < most)


def _block_sums(values: FloatArray, side: int) -> FloatArray:
    rows = np.add.reduceat(values, np.arange(0, len(values), side))
    return np.add.reduceat(rows, np.arange(0, values.shape[1], side), axis=1)


def median_of(readings: list[Reading]) -> Reading:
    """Each pixel's median, where at least half of the maps have a value."""
    box = reduce(Box.__or__, (each.box for each in readings))
    stack = np.full((*box.shape, len(readings)), np.nan, np.float32)
    confidence, clipped = np.zeros((2, *box.shape), np.float32)
    for number, each in enumerate(readings):
        part = each.box.within(box).slices
        stack[(*part, number)] = each.shares
        confidence[part] += each.confidence
        clipped[part] += each.clipped
    counts = np.isfinite(stack).sum(axis=-1)
    stack.sort()  # NaN goes last.
    middles = np.take_along_axis(stack, np.dstack([(counts - 1) // 2, counts // 2]), -1)
    keep = 2 * counts >= len(readings)
    shares = np.where(keep, middles.mean(axis=-1), np.nan)
    return Reading(box, shares, keep * confidence / counts.clip(1), keep & (2 * clipped > counts))
