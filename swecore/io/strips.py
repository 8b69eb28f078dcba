"""Assemble the sequential acquisition of Ingle and Varghese (2013).

A scanner that fires one line at a time reaches a high frame rate only on a narrow strip. The
vibration is therefore repeated, in step with the scanner, once for each strip of the picture.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.grid import step
from swecore.io.draft import Draft
from swecore.io.errors import require_within_limit
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError


def split(draft: Draft, count: int) -> list[Draft]:
    """The strips that follow one another in time within one file."""
    if count == 1:
        return [draft]
    frames, surplus = divmod(draft.values.shape[-1], count)
    if surplus or not draft.holds.is_movie:
        raise InputError(
            f"Its {draft.values.shape[-1]} frames do not divide into {count} strips. "
            "Check the number of strips."
        )
    t_s = None if draft.t_s is None else draft.t_s[:frames]
    return [replace(draft, values=part, t_s=t_s) for part in np.split(draft.values, count, -1)]


def side_by_side(strips: Sequence[Draft], line_delay_s: float) -> Draft:
    """One draft of strips given from left to right, as long as the shortest of them."""
    first = strips[0]
    if len(strips) > 1:
        frames = min(each.values.shape[-1] for each in strips)
        for number, strip in enumerate(strips, 1):
            if not _matches(strip, first, frames):
                raise InputError(
                    f"Strip {number} differs from the first in its kind of data, its depth or "
                    "its frame rate. Choose the strips of one acquisition."
                )
        lines = sum(each.values.shape[1] for each in strips)
        require_within_limit((len(first.values), lines, frames), first.values.itemsize)
        delays = [each.line_delay_s for each in strips if each.line_delay_s is not None]
        first = replace(
            first,
            format_name=f"{first.format_name}, {len(strips)} strips",
            values=np.concatenate([each.values[..., :frames] for each in strips], axis=1),
            columns=_joined_columns(strips, lines),
            t_s=None if first.t_s is None else first.t_s[:frames],
            line_delay_s=np.concatenate(delays) if delays else None,
            bmode=None,
        )
    return replace(first, line_delay_s=_delays(strips, line_delay_s)) if line_delay_s else first


def _matches(strip: Draft, first: Draft, frames: int) -> bool:
    def same(one: FloatArray | None, other: FloatArray | None) -> bool:
        if one is None or other is None:
            return one is other
        return one.shape == other.shape and np.allclose(one, other, rtol=1e-3)

    intervals = (None if d.t_s is None else np.diff(d.t_s[:frames]) for d in (strip, first))
    return (
        strip.holds is first.holds
        and strip.holds.is_movie
        and len(strip.values) == len(first.values)
        and (strip.line_delay_s is None) == (first.line_delay_s is None)
        and same(strip.rows, first.rows)
        and same(*intervals)
    )


def _joined_columns(strips: Sequence[Draft], lines: int) -> FloatArray | None:
    """The strips' own positions if they have any; else abutting and centred on the probe."""
    axes = [each.columns for each in strips if each.columns is not None]
    if len(axes) < len(strips) or len(axes[0]) < 2:
        return None
    if len(axes[0]) == lines:
        return axes[0]
    joined = np.concatenate(axes)
    if any(axis[0] != joined[0] for axis in axes):
        return joined
    is_centred = np.isclose(axes[0][0], -axes[0][-1])
    start = -(lines - 1) / 2 * step(axes[0]) if is_centred else axes[0][0]
    return start + np.arange(lines) * step(axes[0])


def _delays(strips: Sequence[Draft], line_delay_s: float) -> FloatArray:
    """A negative delay means that the lines were fired from right to left."""
    orders = [np.arange(each.values.shape[1])[:: 1 if line_delay_s > 0 else -1] for each in strips]
    delays = np.concatenate(orders) * abs(line_delay_s)
    t_s = strips[0].t_s
    if t_s is not None and len(t_s) > 1 and delays.max() > abs(np.median(np.diff(t_s))):
        raise InputError(
            f"At {abs(line_delay_s) * 1e6:g} µs a line, a strip would take longer than a frame. "
            "Check the firing delay and the frame rate."
        )
    return delays
