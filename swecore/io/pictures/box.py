"""A rectangle of pixels on a screen."""

from typing import Self

import numpy as np
from pydantic import NonNegativeInt, model_validator

from swecore.support.arrays import Mask
from swecore.support.parameters import Model


class Box(Model):
    """Rows from `top` up to but without `bottom`, and columns likewise, counting from 0."""

    top: NonNegativeInt
    left: NonNegativeInt
    bottom: NonNegativeInt
    right: NonNegativeInt

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.bottom <= self.top or self.right <= self.left:
            raise ValueError("bottom must be more than top, and right more than left")
        return self

    @classmethod
    def of(cls, rows: slice, columns: slice) -> "Box":
        top, bottom, left, right = map(int, (rows.start, rows.stop, columns.start, columns.stop))
        return cls(top=top, left=left, bottom=bottom, right=right)

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> "Box":
        return cls.of(slice(0, shape[0]), slice(0, shape[1]))

    @classmethod
    def around(cls, mask: Mask) -> "Box | None":
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if rows.size == 0:
            return None
        return cls.of(slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def area(self) -> int:
        return self.shape[0] * self.shape[1]

    def moved(self, down: int, right: int) -> "Box":
        rows = slice(self.top + down, self.bottom + down)
        return Box.of(rows, slice(self.left + right, self.right + right))

    def grown(self, margin: int, limit: "Box") -> "Box":
        return Box.of(
            slice(max(self.top - margin, limit.top), min(self.bottom + margin, limit.bottom)),
            slice(max(self.left - margin, limit.left), min(self.right + margin, limit.right)),
        )

    def __and__(self, other: "Box") -> "Box | None":
        top, bottom = max(self.top, other.top), min(self.bottom, other.bottom)
        left, right = max(self.left, other.left), min(self.right, other.right)
        overlaps = top < bottom and left < right
        return Box.of(slice(top, bottom), slice(left, right)) if overlaps else None

    def __or__(self, other: "Box") -> "Box":
        rows = slice(min(self.top, other.top), max(self.bottom, other.bottom))
        return Box.of(rows, slice(min(self.left, other.left), max(self.right, other.right)))

    def shared_area(self, other: "Box") -> int:
        return both.area if (both := self & other) else 0

    def within(self, outer: "Box") -> "Box":
        """The same pixels, counted from the corner of `outer`."""
        return self.moved(-outer.top, -outer.left)

    def __str__(self) -> str:
        return f"rows {self.top} to {self.bottom}, columns {self.left} to {self.right}"
