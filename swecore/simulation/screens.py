"""Paint a map on a made-up scanner's screen, so that reading it back has a known truth."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from swecore.io.pictures.box import Box
from swecore.support.arrays import Array, FloatArray

Colour = tuple[int, int, int]

_RAINBOW = ((0, 0, 130), (0, 20, 255), (0, 235, 250), (250, 245, 0), (255, 20, 0), (130, 0, 0))
_BANNER_ROWS = 30
_BACKGROUND = (0, 0, 0)


@dataclass(frozen=True)
class Display:
    """A scanner's way of drawing. Places are the (row, column) of a top left corner.

    palette: the bar's colours, evenly spaced from its low end.
    labels: printed along the bar from its low end, the last with the unit.
    bands: how many colours the bar has, if it is stepped.
    """

    size: tuple[int, int] = (600, 900)
    pane: tuple[int, int] = (90, 30)
    plain_pane: tuple[int, int] | None = None
    bar: Box = field(default_factory=lambda: Box(top=100, left=820, bottom=300, right=834))
    palette: tuple[Colour, ...] = _RAINBOW
    bands: int | None = None
    labels: tuple[str, ...] = ("0", "30", "60 kPa")
    bar_trim: Literal["none", "frame", "grey bar"] = "grey bar"
    opacity: float = 0.5
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    outline: Colour = (200, 200, 200)
    banner: str = "SIMULATED PHANTOM"

    def colours_at(self, shares: FloatArray) -> FloatArray:
        if self.bands:
            shares = (np.minimum(np.floor(shares * self.bands), self.bands - 1) + 0.5) / self.bands
        stops = np.linspace(0, 1, len(self.palette))
        return np.stack([np.interp(shares, stops, c) for c in np.transpose(self.palette)], axis=-1)


def paint_screen(
    display: Display, bmode: FloatArray, shares: FloatArray, box: Array
) -> Image.Image:
    """bmode: brightness from 0 to 1. shares: places on the bar, and NaN where no colour is drawn.
    box: the mask that is outlined. All three are (row, column) of the pane."""
    from scipy import ndimage

    bare = (255 * bmode[..., None] * display.tint).clip(0, 255)
    coloured, drawn = bare.copy(), np.isfinite(shares)
    coloured[drawn] += display.opacity * (display.colours_at(shares[drawn]) - bare[drawn])
    screen = np.full((*display.size, 3), _BACKGROUND, np.uint8)
    edge = ndimage.maximum_filter(box, 3) & ~box
    for corner, pane in ((display.pane, coloured), (display.plain_pane, bare)):
        if corner:
            pane[edge] = display.outline
            screen[Box.whole(pane.shape).moved(*corner).slices] = np.rint(pane)
    _paint_bar(screen, display)
    image = Image.fromarray(screen)
    _print_labels(ImageDraw.Draw(image), display)
    return image


def _paint_bar(screen: Array, display: Display) -> None:
    bar = display.bar
    is_upright = bar.shape[0] > bar.shape[1]
    rising = np.linspace(0, 1, max(bar.shape))
    shares = rising[::-1, None] if is_upright else rising[None, :]
    if display.bar_trim == "frame":
        screen[bar.grown(1, Box.whole(screen.shape)).slices] = 220
    elif display.bar_trim == "grey bar":
        gap = min(bar.shape) + 4
        beside = bar.moved(0, -gap) if is_upright else bar.moved(-gap, 0)
        screen[beside.slices] = (255 * shares[..., None] * display.tint).clip(0, 255)
    screen[bar.slices] = np.rint(display.colours_at(shares))


def _print_labels(draw: ImageDraw.ImageDraw, display: Display) -> None:
    font, bar = ImageFont.load_default(13), display.bar
    draw.rectangle((0, 0, display.size[1], _BANNER_ROWS), fill=(20, 60, 80))
    draw.text((10, _BANNER_ROWS // 2), display.banner, "white", font, "lm")
    for label, share in zip(display.labels, np.linspace(0, 1, len(display.labels)), strict=True):
        if bar.shape[0] > bar.shape[1]:
            place, anchor = (bar.right + 5, round(bar.bottom - share * bar.shape[0])), "lm"
        else:
            place, anchor = (round(bar.left + share * bar.shape[1]), bar.bottom + 5), "mt"
        draw.text(place, label, (215, 215, 215), font, anchor)
