"""Find the colour bar: a narrow strip, of one colour across and of many along."""

from dataclasses import dataclass

import numpy as np

from swecore.io.pictures import masks
from swecore.io.pictures.box import Box
from swecore.io.pictures.tint import chroma
from swecore.support.arrays import Array, FloatArray

# Pixels. The bars of two real screens are 13 by 149 and 18 by 220.
_WIDEST, _SHORTEST = 64, 40
# Distances in RGB, of 255 a channel.
_VIVID = 35.0  # From the tint: more than JPEG leaves beside coloured text.
_SAME_ACROSS = 28.0  # Between neighbours across a bar, whose edges JPEG smears.
_GRADUAL = 30.0  # Between rows: a rainbow of 40 rows steps by 26.
_FLAT = 8.0  # Between rows of one band of a stepped bar.
_BAND = 150.0  # Across a tick, or by the ringing of JPEG.
_LEAST_SPAN = 90.0  # Between a bar's two most unlike colours.
_MOST_SEEDS = 40


@dataclass(frozen=True, eq=False)
class Bar:
    """colours: (step, RGB) from its bottom to its top, or from left to right."""

    box: Box
    colours: FloatArray

    @property
    def span(self) -> float:
        """The distance between its most unlike colours, short of its ends, which may be print."""
        some = self.colours[(np.linspace(0.08, 0.92, 24) * len(self.colours)).astype(int)]
        return float(_norm(some[:, None] - some).max())


def bar_in(pixels: Array, box: Box) -> Bar:
    """The bar that fills this box.

    JPEG smears the background into its sides, which are left out, and leaves ripples across the
    rest, which are averaged.
    """
    strip = pixels[box.slices].astype(np.float32)
    strip = strip[::-1] if box.shape[0] >= box.shape[1] else strip.swapaxes(0, 1)
    width = strip.shape[1]
    margin = min(max(width // 6, 2), (width - 1) // 2)
    return Bar(box, strip[:, margin : width - margin].mean(axis=1))


def find_bars(pixels: Array, tint: tuple[float, float, float]) -> list[Bar]:
    """Every colour bar on a screen, upright or lying, the most colourful first."""
    vivid = chroma(pixels, tint) > _VIVID
    boxes = _upright_strips(pixels, vivid) + [
        Box.of(*box.slices[::-1]) for box in _upright_strips(pixels.swapaxes(0, 1), vivid.T)
    ]
    bars = [bar for box in boxes if (bar := bar_in(pixels, box)).span >= _LEAST_SPAN]
    return sorted(bars, key=lambda bar: -bar.span * len(bar.colours) ** 0.5)


def snapped(pixels: Array, tint: tuple[float, float, float], box: Box) -> Box:
    """The bar that a box was roughly drawn about, or else the box itself."""
    near = box.grown(12, Box.whole(pixels.shape))
    for bar in find_bars(pixels[near.slices], tint):
        own = bar.box.moved(near.top, near.left)
        if abs(max(own.shape) - max(box.shape)) < 0.2 * max(box.shape):
            return own
    return box


def _upright_strips(pixels: Array, vivid: Array) -> list[Box]:
    # Seeds are stretches of colour that are tall, and too narrow to be a banner or a map.
    tall = masks.opened(vivid, 6, 1)
    narrow = masks.opened(tall & ~masks.opened(tall, 0, _WIDEST // 2), 6, 1)
    labels, seeds = masks.patches(narrow, _MOST_SEEDS)
    found: list[Box] = []
    for _, label, seed in seeds:
        inside = labels[seed.slices] == label
        heights = inside.sum(axis=0)
        tallest = np.flatnonzero(heights >= 0.9 * heights.max())
        # More than the middle is tried, as a seed may hold a second bar or a coloured frame.
        for column in tallest[[len(tallest) // 2, len(tallest) // 4, 3 * len(tallest) // 4]]:
            rows = seed.top + np.flatnonzero(inside[:, column])
            strip = _strip_through(pixels, rows[2:-2], seed.left + int(column))
            if strip and not any(strip & other for other in found):
                found.append(strip)
    return found


def _strip_through(pixels: Array, rows: Array, column: int) -> Box | None:
    if len(rows) == 0:
        return None
    left, right = _sides(pixels, rows, column)
    margin = (right - left) // 3
    across = pixels[:, left + margin : right - margin].astype(np.float32)
    colours = np.median(across, axis=1)
    beside = [at for at in (left - 3, right + 2) if 0 <= at < pixels.shape[1]]
    if not beside:
        return None
    start = int(rows[len(rows) // 2])
    top = start + 1 - _reach(colours[start::-1], pixels[start::-1, beside])
    bottom = start + _reach(colours[start:], pixels[start:, beside])
    if not (3 <= right - left <= _WIDEST and bottom - top >= max(_SHORTEST, 3 * (right - left))):
        return None
    own = colours[top:bottom, None]
    is_even = np.median(_norm(across[top:bottom] - own).max(axis=1)) < _SAME_ACROSS
    stands_out = (_norm(pixels[top:bottom, beside] - own) > _VIVID).mean(axis=0) > 0.6
    is_strip = is_even and stands_out.all()
    return Box.of(slice(top, bottom), slice(left, right)) if is_strip else None


def _sides(pixels: Array, rows: Array, column: int) -> tuple[int, int]:
    """The columns about this one that have its colours, or are nearer them than the outside."""
    first = max(column - _WIDEST, 0)
    near = pixels[rows, first : column + _WIDEST + 1].astype(np.float32)
    unlike = np.median(_norm(near - near[:, [column - first]]), axis=0)

    def reach(outward: FloatArray) -> int:
        if not (outward > _SAME_ACROSS).any():
            return len(outward)
        edge = int(np.argmax(outward > _SAME_ACROSS))
        return edge + int(np.argmax(outward[edge:] >= outward[edge : edge + 3].max() / 2))

    at = column - first
    return column + 1 - reach(unlike[at::-1]), column + reach(unlike[at:])


def _reach(colours: FloatArray, beside: Array) -> int:
    """How many of these rows, the first being within a bar, still belong to it."""
    steps = _norm(np.diff(colours, axis=0))
    is_background = _norm(beside - colours[:, None]).min(axis=1) < _GRADUAL / 2
    end = len(colours)
    for row in np.flatnonzero(steps > _GRADUAL) + 1:
        # JPEG rings within a block of 8 rows before the true end, which is a far greater step.
        is_ringing = steps[row : row + 7].max(initial=0) > 2 * steps[row - 1] < _BAND
        is_ringing &= not is_background[row]
        if not (is_ringing or _is_band(colours, steps, is_background, int(row))):
            end = int(row) + _is_mostly_bar(colours[row - 1 : row + 2])
            break
    # A bar that fades into the background ends where its colour stops changing.
    ahead = _norm(colours[8:end] - colours[: max(end - 8, 0)])
    settled = np.flatnonzero((ahead < 4) & is_background[: len(ahead)])
    if settled.size:
        beyond = int(settled[0]) + 8
        away = _norm(colours[:beyond] - colours[beyond]) > 3
        last = int(np.flatnonzero(away)[-1]) if away.any() else 0
        # If one more of its steps reaches the background, that row is its own.
        end = last + 1 + bool(steps[last] < 1.25 * steps[max(last - 6, 0) : last + 1].mean())
    return end


def _is_mostly_bar(rows: FloatArray) -> bool:
    """Whether the middle of three rows is a blur of the other two, and nearer the first."""
    if len(rows) < 3:
        return False
    before, after = _norm(np.diff(rows, axis=0))
    return bool(before < after and before + after < 1.15 * _norm(rows[2] - rows[0]))


def _is_band(colours: FloatArray, steps: FloatArray, is_background: Array, row: int) -> bool:
    """Whether the bar goes on past a step, as it does past a tick or into a band of one colour."""
    if row + 6 > len(colours) or is_background[row + 2 : row + 6].any():
        return False
    before = steps[max(row - 6, 0) : max(row - 3, 0)].max(initial=0)
    after = steps[row + 2 : row + 5].max()
    is_near = _norm(colours[row + 2] - colours[max(row - 3, 0)]) < _BAND
    is_vivid = np.ptp(colours[row + 3]) > _VIVID
    if is_vivid and steps[row - 1 : row + 5].max() < 2 * _GRADUAL:
        return True  # A steep stretch of a short bar.
    is_stepped = max(before, after) < _FLAT
    return bool(
        after < _GRADUAL and ((is_near and is_vivid) or (is_stepped and (is_near or is_vivid)))
    )


def _norm(differences: Array) -> FloatArray:
    return np.sqrt(np.einsum("...c,...c", differences, differences, dtype=np.float32))
