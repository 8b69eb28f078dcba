"""Keep marks, a crop and a stated source on their tissue when a picture's axes are corrected."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.data.roi import Circle, Ellipse, Line, Polygon, Roi, Shape
from swecore.data.selection import Crop
from swecore.data.setup import Spacing, WaveSetup
from swecore.io.inputs import Input
from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.study.model import Entry, Study

Mark = TypeVar("Mark", Roi, Line)

# Each input's own lateral and depth steps, where the caller has read them; None for a ray scan.
Steps = Mapping[Input, tuple[float, float] | None]

# Two files of one probe and sequence state their spacing alike, but for rounding.
_SAME_SPACING = 0.01
_DEPTHS = "crop_top_m", "crop_bottom_m"


class Stretch(NamedTuple):
    """x → x_gain · x + dx_m, and likewise z."""

    x_gain: float = 1.0
    z_gain: float = 1.0
    dx_m: float = 0.0
    dz_m: float = 0.0

    def point(self, x_m: float, z_m: float) -> tuple[float, float]:
        return self.x_gain * x_m + self.dx_m, self.z_gain * z_m + self.dz_m

    def shape(self, shape: Shape) -> Shape:
        """It holds the same cells afterwards, so a circle may become an ellipse."""
        if isinstance(shape, Polygon):
            return shape.replace(points_m=tuple(self.point(*each) for each in shape.points_m))
        x_m, z_m = self.point(shape.x_m, shape.z_m)
        top, bottom, left, right = shape.bounds
        width_m, height_m = self.x_gain * (right - left), self.z_gain * (bottom - top)
        if not isinstance(shape, Circle):
            return shape.replace(x_m=x_m, z_m=z_m, width_m=width_m, height_m=height_m)
        if np.isclose(self.x_gain, self.z_gain):
            return Circle(x_m=x_m, z_m=z_m, diameter_m=width_m)
        return Ellipse(x_m=x_m, z_m=z_m, width_m=width_m, height_m=height_m)

    def marks(self, marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
        return tuple(
            each.replace(shape=self.shape(each.shape))
            if isinstance(each, Roi)
            else each.replace(start_m=self.point(*each.start_m), end_m=self.point(*each.end_m))
            for each in marks
        )

    def is_like(self, other: "Stretch") -> bool:
        return bool(np.allclose(self, other, rtol=1e-9, atol=1e-12))


def following_the_tissue(
    before: "Study", after: "Study", known: Steps | None = None, *, skip_unreadable: bool = False
) -> "Study":
    """`after`, with its marks moved as far as its spacings and recipes move `before`'s tissue.

    Shared marks stretch if every acquisition does so alike. Otherwise a corrected one gets copies
    of its own, unless the correction gave it the spacing of the rest, whose millimetres are right.
    Files whose steps are not `known` are read. Skip those that cannot be only if `after` is not
    kept: their marks stay behind.
    """
    steps = known or {}
    earlier = {entry.id: entry for entry in before.entries}
    stretches: dict[str, Stretch] = {}
    for entry in (each for each in after.entries if each.id in earlier):
        try:
            stretches[entry.id] = _stretch(before, earlier[entry.id], after, entry, steps)
        except InputError:
            if not skip_unreadable and after.rois_for(entry):
                raise
    moved = {key: each for key, each in stretches.items() if not each.is_like(Stretch())}
    if not moved:
        return after
    first = next(iter(moved.values()))
    are_alike = all(each.is_like(first) for each in stretches.values())
    unmoved = (e for e in after.entries if e.id in stretches and e.id not in moved)
    witness = next((e for e in unmoved if _shows_shared_marks(after, e)), None)
    entries = []
    for entry in after.entries:
        if stretch := moved.get(entry.id):
            if not (are_alike or (witness and _spaced_alike(after, entry, witness, steps))):
                entry = entry.replace(rois=after.rois_for(entry), lines=after.lines_for(entry))
            entry = entry.replace(rois=stretch.marks(entry.rois), lines=stretch.marks(entry.lines))
            was, now = _places(before, earlier[entry.id]), _places(after, entry)
            places = {
                name: stretch.point(value, value)[name in _DEPTHS]
                for name, value in now.items()
                if value is not None and value == was[name]
            }
            entry = entry.replace(overrides=entry.overrides | places)
            own = {
                name: stretch.point(float(x_m), 0)[0]
                for name, x_m in entry.overrides.items()
                if name.endswith(".source_x_m") and x_m == earlier[entry.id].overrides.get(name)
                if x_m is not None
            }
            entry = entry.replace(overrides=entry.overrides | own)
        entries.append(entry)
    # A rigid motion between two pictures does not hold once either is stretched.
    holding = {
        group: each
        for group, each in after.alignments.items()
        if moved.keys().isdisjoint((*each.own_ids, *each.reference_ids))
    }
    after = after.replace(entries=tuple(entries), alignments=holding)
    if are_alike:
        return after.replace(rois=first.marks(after.rois), lines=first.marks(after.lines))
    return after


def _places(study: "Study", entry: "Entry") -> dict[str, float | None]:
    """The settings that are positions in the picture."""
    settings = study.settings_for(entry)
    return {"source_x_m": settings.of(WaveSetup).source_x_m, **dict(settings.of(Crop))}


def _stretch(before: "Study", old: "Entry", after: "Study", new: "Entry", known: Steps) -> Stretch:
    was, now = before.settings_for(old).of(Spacing), after.settings_for(new).of(Spacing)
    if old.input.recipe != new.input.recipe:
        # Nothing was drawn on a picture that the old recipe could not read.
        with suppress(InputError):
            return _between(_grid(old.input, was), _grid(new.input, now))
    elif was != now and (own := _own_steps(new.input, known)):
        return Stretch(*np.divide(now.stretch(own), was.stretch(own)).tolist())
    return Stretch()


def _between(old: Grid | None, new: Grid | None) -> Stretch:
    """From each cell of one grid to the same cell of the other, if they have the same cells."""
    if old is None or new is None or type(old) is not type(new) or old.shape != new.shape:
        return Stretch()
    (old_rows, old_columns), (rows, columns) = old.axes.values(), new.axes.values()
    x_gain = step(columns) / step(old_columns)
    if not isinstance(new, CartesianGrid):
        return Stretch(x_gain, x_gain)
    z_gain = step(rows) / step(old_rows)
    shift = columns[0] - x_gain * old_columns[0], rows[0] - z_gain * old_rows[0]
    return Stretch(x_gain, z_gain, *map(float, shift))


def _shows_shared_marks(study: "Study", entry: "Entry") -> bool:
    own = len(entry.rois) + len(entry.lines)
    return len(study.rois_for(entry)) + len(study.lines_for(entry)) > own


def _spaced_alike(study: "Study", first: "Entry", second: "Entry", known: Steps) -> bool:
    def steps(entry: "Entry") -> tuple[float, ...]:
        own = _own_steps(entry.input, known) or (np.nan, np.nan)
        return tuple(np.multiply(own, study.settings_for(entry).of(Spacing).stretch(own)))

    try:
        return bool(np.allclose(steps(first), steps(second), rtol=_SAME_SPACING, atol=0))
    except InputError:
        return False


def _own_steps(source: Input, known: Steps) -> tuple[float, float] | None:
    if source in known:
        return known[source]
    grid = _grid(source, Spacing())
    return (step(grid.x_m), step(grid.z_m)) if isinstance(grid, CartesianGrid) else None


def _grid(source: Input, spacing: Spacing) -> Grid | None:
    grid = _own_grid(source, source.fingerprint())
    if not isinstance(grid, CartesianGrid):
        return grid
    x_gain, z_gain = spacing.stretch((step(grid.x_m), step(grid.z_m)))
    return CartesianGrid(grid.z_m * z_gain, grid.x_m * x_gain)


@lru_cache(256)
def _own_grid(source: Input, fingerprint: Hashable) -> Grid | None:
    from swecore.pipeline import load  # It loads Numba, which the window's start must not.

    acquisition = load(source)
    main = acquisition.frames or acquisition.maps or acquisition.bmode
    return main.grid if main else None
