"""The part of an acquisition that the user keeps: its frames, its field and its waves."""

import re
from typing import Any, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from swecore.data.grid import Bounds, Grid
from swecore.support.arrays import Mask
from swecore.support.parameters import Parameters, parameter


class FrameSelection(Parameters):
    """Frames that are left out by hand, besides those that are found to be spoilt."""

    frames_left_out: str = parameter(
        "",
        "Frames left out",
        "Numbers and ranges, such as 1-3, 17, counted from 1 in each of the file's shots.",
        blank="None",
    )

    @field_validator("frames_left_out", mode="before")
    @classmethod
    def _tidy(cls, value: object) -> str:
        return ", ".join(
            str(first) if first == last else f"{first}-{last}"
            for first, last in _ranges("" if value is None else str(value))
        )

    def without(self, frame: int) -> Self:
        """With one more frame left out, counting from 1."""
        return self.replace(frames_left_out=f"{self.frames_left_out}, {frame}")

    def kept(self, frames: int) -> Mask:
        is_kept = np.ones(frames, bool)
        for first, last in _ranges(self.frames_left_out):
            is_kept[first - 1 : last] = False
        return is_kept


def _ranges(text: str) -> list[tuple[int, int]]:
    """Ascending, with those that touch joined."""
    found = []
    for part in filter(None, re.split(r"[\s,;]+", re.sub(r"\s*[-–:]\s*", "-", text))):
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise ValueError("give frames' numbers and ranges, such as 1-3, 17")
        found.append((int(match[1]), int(match[2] or match[1])))
    joined: list[tuple[int, int]] = []
    for first, last in sorted(found):
        if joined and first <= joined[-1][1] + 1:
            first, last = joined[-1][0], max(joined.pop()[1], last)
        joined.append((first, last))
    return joined


def _edge(label: str, help: str) -> Any:
    return parameter(None, label, help, unit="mm", low=-1, high=1, blank="Edge")


class Crop(Parameters):
    """The part of the picture that is measured. The B-mode stays whole."""

    crop_top_m: float | None = _edge("Top", "Least depth that is measured.")
    crop_bottom_m: float | None = _edge("Bottom", "Greatest depth that is measured.")
    crop_left_m: float | None = _edge("Left", "Leftmost position that is measured.")
    crop_right_m: float | None = _edge("Right", "Rightmost position that is measured.")

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        top, bottom, left, right = self.bounds
        if top >= bottom or left >= right:
            raise ValueError("A crop's top must be above its bottom, and its left before its right")
        return self

    @property
    def bounds(self) -> Bounds:
        edges = zip((value for _, value in self), (-np.inf, np.inf) * 2, strict=True)
        return Bounds(*(far if edge is None else edge for edge, far in edges))

    def mask(self, grid: Grid) -> Mask:
        """The cells whose centres are kept."""
        (z, x), (top, bottom, left, right) = grid.positions, self.bounds
        return (top <= z) & (z <= bottom) & (left <= x) & (x <= right)


class Filters(Parameters):
    """Filters on the tracked motion, applied before every method, plot and measurement."""

    band_low_hz: float | None = parameter(
        None,
        "Band from",
        "Motion slower than this, such as breathing, is weakened.",
        unit="Hz",
        low=1,
        high=1e4,
        blank="Off",
    )
    band_high_hz: float | None = parameter(
        None,
        "Band up to",
        "Motion faster than this, such as jitter, is weakened.",
        unit="Hz",
        low=10,
        high=1e4,
        blank="Off",
    )
    keep_direction: Literal["both", "outward", "leftward", "rightward"] = parameter(
        "both",
        "Waves kept",
        "Keep only waves that travel one way across the picture, or away from the source. This "
        "rids the timing methods of reflections, which the wave inversion makes use of.",
    )

    @model_validator(mode="after")
    def _has_band(self) -> Self:
        if (self.band_low_hz or 0) >= (self.band_high_hz or np.inf):
            raise ValueError("The band must start below its end")
        return self
