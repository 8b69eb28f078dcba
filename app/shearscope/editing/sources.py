"""The markers of an acquisition's sources, and the drags that correct them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shearscope.editing import geometry
from shearscope.editing.settings import change_settings
from shearscope.session import Session
from swecore.data.grid import Bounds, CartesianGrid, Point
from swecore.data.result import Result
from swecore.data.setup import WaveSetup
from swecore.data.source import Source
from swecore.settings import Settings, shot_of, shot_setting
from swecore.support.parameters import Scalar, declarations
from swecore.support.units import MM

_X, _ANGLE, _PLACEMENT = "source_x_m", "source_angle_rad", "source_placement"
# Repeats of one push are found within this of each other, and share a marker.
_SAME_PLACE_M = 0.5 * MM
# A needle's handles lie this share of the picture's height from its top and bottom.
_HANDLE_INSET = 0.15


@dataclass(frozen=True)
class Marker:
    """A source, and the shots that it is the source of.

    is_beam: whether it is one of a comb's beams, which are always found from the wave.
    bounds: of the picture.
    """

    source: Source
    shots: tuple[int, ...]
    is_beam: bool
    bounds: Bounds

    @property
    def ends(self) -> tuple[Point, Point]:
        """Where an axis in the plane meets the picture's top and bottom."""
        return self._at(0), self._at(1)

    @property
    def handles(self) -> tuple[Point, ...]:
        """The two points by which a needle is tilted."""
        can_tilt = self.source.kind == "needle" and self.source.is_in_plane and not self.outside_m
        return (self._at(_HANDLE_INSET), self._at(1 - _HANDLE_INSET)) if can_tilt else ()

    @property
    def outside_m(self) -> float:
        """How far an axis lies beyond the left (negative) or right edge, or 0."""
        if not self.source.is_in_plane:
            return 0.0
        left, right = sorted(x for x, _ in self.ends)
        return min(right - self.bounds.x_min, 0) + max(left - self.bounds.x_max, 0)

    def _at(self, share: float) -> Point:
        z_m = self.bounds.z_min + share * (self.bounds.z_max - self.bounds.z_min)
        return Point(self.source.x_at(z_m), z_m)


class Sources:
    """One drag is one undo step, made when the mouse lets go."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.dragged: Marker | None = None

    @property
    def has_several_shots(self) -> bool:
        return bool((result := self._session.result) and len(result.sources) > 1)

    @property
    def markers(self) -> list[Marker]:
        """Where the map on screen had them, but for corrections that it has yet to follow."""
        if (result := self._session.result) is None:
            return []
        markers: list[Marker] = []
        for new in _markers_of(result, self._session.settings):
            twin = next((n for n, old in enumerate(markers) if _coincide(old, new)), None)
            if twin is None:
                markers.append(new)
            else:
                markers[twin] = replace(markers[twin], shots=(*markers[twin].shots, *new.shots))
        held = self.dragged
        return [held if held and held.shots == each.shots else each for each in markers]

    def handle_at(self, point: Point, reach: float) -> Callable[[Point], None] | None:
        for marker in self._movable():
            for handle, pivot in zip(marker.handles, reversed(marker.handles), strict=True):
                if geometry.distance(point, handle) < reach:
                    return partial(self._tilt, marker, pivot, handle.z_m)
        return None

    def axis_at(self, point: Point, reach: float) -> Callable[[Point], None] | None:
        for marker in self._movable():
            source = marker.source
            place = Point(source.x_m or 0.0, source.z_m or 0.0)
            ends = marker.ends if source.is_in_plane else (place, place)
            if geometry.distance_to_segment(point, *ends) < reach:
                return partial(self._slide, marker)
        return None

    def drop(self) -> None:
        """State the dragged source. A needle keeps the tilt that it is seen to have."""
        if (marker := self.dragged) is None:
            return
        self.dragged = None
        x_m = _allowed(_X, round(marker.source.x_m or 0.0, 5))
        values: dict[str, Scalar] = {_X: x_m, _PLACEMENT: "exact"}
        if marker.handles:
            values[_ANGLE] = _allowed(_ANGLE, round(marker.source.angle_rad, 4))
        if self.has_several_shots:
            values = {shot_setting(s, name): v for s in marker.shots for name, v in values.items()}
        change_settings(self._session, "Move source", values, shared=False)

    def _movable(self) -> list[Marker]:
        maps = self._session.maps
        if not (maps and isinstance(maps.grid, CartesianGrid)):
            return []
        placed = (each for each in self.markers if each.source.x_m is not None)
        return [each for each in placed if not (each.is_beam or each.outside_m)]

    def _slide(self, marker: Marker, point: Point) -> None:
        self._hold(marker, point, marker.source.angle_rad)

    def _tilt(self, marker: Marker, pivot: Point, z_m: float, point: Point) -> None:
        angle_rad = float(np.arctan((point.x_m - pivot.x_m) / (z_m - pivot.z_m)))
        self._hold(marker, pivot, _allowed(_ANGLE, angle_rad))

    def _hold(self, marker: Marker, through: Point, angle_rad: float) -> None:
        (x_m, z_m), source = through, marker.source
        x_m += ((source.z_m or 0.0) - z_m) * float(np.tan(angle_rad))
        self.dragged = replace(marker, source=replace(source, x_m=x_m, angle_rad=angle_rad))


def corrections(session: Session) -> list[str]:
    """The names under which the acquisition on screen has its own source positions."""
    names = session.entry.overrides if session.entry else ()
    return [name for name in names if (shot_of(name) or (0, name))[1] in (_X, _ANGLE, _PLACEMENT)]


def forget_corrections(session: Session) -> None:
    if entry := session.entry:
        kept = {n: v for n, v in entry.overrides.items() if n not in corrections(session)}
        session.edit("Reset sources", session.study.with_entry(entry.id, overrides=kept))


def shots_in_words(shots: Sequence[int]) -> str:
    """Such as "Shot 2", "Shots 1, 3" or "Shots 1–4"."""
    numbers = [shot + 1 for shot in shots]
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"Shots {numbers[0]}–{numbers[-1]}"
    return f"Shot{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _markers_of(result: Result, settings: Settings) -> Iterator[Marker]:
    for shot, sources in enumerate(result.sources):
        was, now = result.settings.wave_setup(shot), settings.wave_setup(shot)
        for source in sources:
            if len(sources) == 1 and source.x_m is not None:
                if now.source_x_m not in (None, was.source_x_m):
                    source = replace(source, x_m=now.source_x_m)
                if now.source_angle_rad not in (None, was.source_angle_rad):
                    source = replace(source, angle_rad=now.source_angle_rad or 0.0)
            yield Marker(source, (shot,), len(sources) > 1, result.maps.grid.bounds)


def _coincide(one: Marker, other: Marker) -> bool:
    a, b = one.source, other.source
    if (a.kind, a.is_in_plane, one.is_beam) != (b.kind, b.is_in_plane, other.is_beam):
        return False
    if not a.is_in_plane:
        return geometry.distance(*(Point(s.x_m or 0, s.z_m or 0) for s in (a, b))) < _SAME_PLACE_M
    return max(map(geometry.distance, one.ends, other.ends)) < _SAME_PLACE_M


def _allowed(name: str, value: float) -> float:
    declared = next(each for each in declarations(WaveSetup) if each.name == name)
    return float(np.clip(value, declared.low, declared.high))
