"""What each method gave on each acquisition, reduced to the numbers in its ROIs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from math import nan
from typing import Any

from swecore.analysis.map_comparison import Extents, extents_of
from swecore.analysis.statistics import Measurement, measure
from swecore.data.grid import Image
from swecore.data.result import Result
from swecore.data.roi import Roi, require_few_enough
from swecore.data.setup import SourceKind
from swecore.maps import SpeedKind
from swecore.study.colors import Colors
from swecore.study.contents import Contents, choose_alike, maps_digest
from swecore.study.lesion_sizes import LesionSize
from swecore.study.model import Entry, Study, unused_name
from swecore.support.errors import InputError

# What is left of an ROI that is mostly holes does not speak for the tissue in it.
MIN_VALID_SHARE = 0.25


@dataclass(frozen=True)
class Outcome:
    """One acquisition by one method.

    method: the one that ran, or the one asked for if it failed.
    notes: the diagnosis, in words.
    failure: why there are no maps at all.
    is_from_file: whether the maps were read finished, with no wave behind them.
    extents: the span of each quantity over the whole map, for the study's colour scale.
    """

    entry: Entry
    method: str
    speed_kind: SpeedKind = SpeedKind.UNSTATED
    measurements: tuple[Measurement, ...] = ()
    notes: tuple[str, ...] = ()
    failure: str | None = None
    contents: Contents = field(default_factory=Contents)
    source_kind: SourceKind | None = None
    is_simulated: bool = False
    is_from_file: bool = False
    lesions: tuple[LesionSize, ...] = ()
    extents: Extents = field(default_factory=dict)

    @property
    def cause(self) -> str:
        """The failure without the file's name in front, or folders that may name a patient."""
        failure = self.failure or ""
        for file in self.entry.input.files():
            for path in (file.resolve(), file):
                failure = failure.replace(repr(str(path))[1:-1], file.name)
                failure = failure.replace(str(path), file.name)
        return failure.removeprefix(f"{self.entry.input.name}: ")

    @cached_property
    def by_roi_name(self) -> dict[str, Measurement]:
        return {each.roi.name: each for each in self.measurements}

    @property
    def counts(self) -> bool:
        return any(self.exclusion(each) is None for each in self.measurements)

    def exclusion(self, measurement: Measurement | None) -> str | None:
        """Why a measurement is left out of summaries, or None when it counts."""
        if self.entry.rejection is not None:
            return rejection_note(self.entry)
        if self.failure is not None:
            return f"Failed: {self.cause}"
        if measurement is None:
            return "No ROI"
        if measurement.valid_share < MIN_VALID_SHARE:
            return f"Too few valid pixels ({int(100 * measurement.valid_share)}%)"
        return None


class Basis(StrEnum):
    """Where a liver value's group speed comes from."""

    FITTED = "Fitted wave"
    CORRELATED = "Correlated wave"
    TIMED = "Timed wave"
    SCANNER = "Scanner's picture"
    TYPED = "Typed in"

    @classmethod
    def of(cls, method: str, kind: SpeedKind) -> "Basis | None":
        """That of a map, or None if its speed is not the one that a scanner would report."""
        # It times the particle velocity, as many scanners do. The arrival-time methods time the
        # displacement, which in viscous liver is slower by a fifth or more.
        if method == "cross-correlation":
            return cls.CORRELATED
        return {SpeedKind.PUSH_GROUP: cls.FITTED, SpeedKind.SCANNER: cls.SCANNER}.get(kind)

    @property
    def in_full(self) -> str:
        return {
            Basis.FITTED: "the group speed that the fitted elasticity and viscosity give a push",
            Basis.CORRELATED: "the group speed from cross-correlation",
            Basis.TIMED: "the Radon-sum group speed from velocity",
            Basis.SCANNER: "the scanner's own, read from its picture",
            Basis.TYPED: "the scanner's own, typed in",
        }[self]


@dataclass(frozen=True)
class LiverValue:
    """The stiffness 3ρc² in one ROI of one acquisition, or why there is none. NaN where unknown.

    depth_m: of the ROI's centre below the probe's face.
    is_source_known: false if nothing says that the wave came from a push.
    clipped_share: of the ROI whose colour is that of an end of a scanner's bar.
    """

    entry: Entry
    roi_name: str
    speed_m_s: float = nan
    youngs_modulus_pa: float = nan
    basis: Basis | None = None
    depth_m: float = nan
    elasticity_pa: float = nan
    viscosity_pa_s: float = nan
    is_source_known: bool = True
    clipped_share: float = 0.0
    failure: str | None = None

    def replace(self, **changes: Any) -> "LiverValue":
        return replace(self, **changes)


@dataclass(frozen=True)
class Measured:
    """A study with its numbers: what every summary, table and report is made from.

    plain_bmodes: by entry's id, an ablation's pictures that have no maps but may bear an outline.
    """

    study: Study
    outcomes: tuple[Outcome, ...]
    liver_values: tuple[LiverValue, ...] = ()
    plain_bmodes: dict[str, Image] = field(default_factory=dict, compare=False)

    @classmethod
    def joining(cls, study: Study, parts: Sequence["Measured"]) -> "Measured":
        outcomes = tuple(each for part in parts for each in part.outcomes)
        values = tuple(each for part in parts for each in part.liver_values)
        bmodes = {key: each for part in parts for key, each in part.plain_bmodes.items()}
        return cls(study, outcomes, values, bmodes)

    @property
    def failures(self) -> list[str]:
        """Why some acquisitions have no maps by some method, each under its name."""
        named = (f"{each.entry.name}: {each.cause}" for each in self.outcomes if each.failure)
        return list(dict.fromkeys(named))

    @property
    def lesion_sizes(self) -> list[tuple[Entry, LesionSize]]:
        """By each acquisition's first method that gave maps, or else from its picture alone."""
        firsts = {each.entry.id: each for each in reversed(self.outcomes)}
        ordered = (each for each in self.outcomes if firsts[each.entry.id] is each)
        return [(each.entry, lesion) for each in ordered for lesion in each.lesions]

    @property
    def is_simulated(self) -> bool:
        """Whether any of the numbers are."""
        return any(each.is_simulated for each in self.outcomes)

    @property
    def colors(self) -> Colors:
        """The study's, with the one range of each quantity filled in."""
        accepted = [each for each in self.outcomes if each.entry.rejection is None]
        extents = (each.extents for each in accepted or self.outcomes)
        return self.study.colors.fitted(extents, self.study.job)

    @cached_property
    def originals(self) -> dict[str, str]:
        """For each entry's id, that of the first entry with the same data: most often its own."""
        originals: dict[str, str] = {}
        holders: dict[str | None, list[Entry]] = {}
        for outcome in self.outcomes:
            entry, contents = outcome.entry, outcome.contents
            same_file = holders.get(contents.file, [])
            twins = [e for e in same_file if choose_alike(e.input.recipe, entry.input.recipe)]
            twins += holders.get(contents.maps, [])
            if originals.setdefault(entry.id, entry.id) == entry.id and twins:
                originals[entry.id] = originals[twins[0].id]
            for digest in filter(None, (contents.file, contents.maps)):
                holders.setdefault(digest, []).append(entry)
        return originals

    def exclusion(self, outcome: Outcome, measurement: Measurement | None) -> str | None:
        """As `Outcome.exclusion`, and a copy of an acquisition that counts does not."""
        if (reason := outcome.exclusion(measurement)) or measurement is None:
            return reason
        first = self._first_to_count[self._repeat_key(outcome, measurement)]
        return None if first.id == outcome.entry.id else copy_note(first)

    @cached_property
    def _first_to_count(self) -> dict[Hashable, Entry]:
        return {
            self._repeat_key(outcome, each): outcome.entry
            for outcome in reversed(self.outcomes)
            for each in outcome.measurements
            if outcome.exclusion(each) is None
        }

    def _repeat_key(self, outcome: Outcome, measurement: Measurement) -> Hashable:
        series = measurement.roi.name, outcome.method, outcome.speed_kind, outcome.entry.condition
        return self.originals[outcome.entry.id], series

    def typical_entry(self, preferred_id: str | None = None) -> Entry:
        """The one to picture: accepted if possible, then preferred, then counted in a summary."""
        mapped = [each for each in self.outcomes if each.failure is None]
        if not mapped:
            raise InputError(" ".join(["There are no maps to show.", *self.failures[:1]]))

        def faults(each: Outcome) -> tuple[bool, ...]:
            return each.entry.rejection is not None, each.entry.id != preferred_id, not each.counts

        return min(mapped, key=faults).entry


def outcome_of(
    entry: Entry, result: Result, rois: Sequence[Roi], file_hash: str | None = None
) -> Outcome:
    if result.is_preview:
        raise ValueError("A preview is never measured for a study.")
    return Outcome(
        entry=entry,
        method=result.method,
        speed_kind=result.maps.speed_kind,
        measurements=tuple(measure(result.maps, roi) for roi in distinctly_named(rois)),
        notes=tuple(finding.message for finding in result.findings),
        contents=Contents(file_hash, maps_digest(result.maps)),
        source_kind=result.source_kind,
        is_simulated=result.is_simulated,
        is_from_file=result.provenance is not None,
        extents=extents_of(result.maps),
    )


def distinctly_named(rois: Sequence[Roi]) -> list[Roi]:
    """Number one acquisition's namesakes, so that it enters each series only once."""
    require_few_enough(rois)
    named: dict[str, Roi] = {}
    for roi in rois:
        name = unused_name(roi.name.strip(), named)
        named[name] = roi if name == roi.name else roi.replace(name=name)
    return list(named.values())


def copy_note(original: Entry) -> str:
    return f"The same acquisition as {original.name}"


def rejection_note(entry: Entry) -> str:
    return f"Rejected: {entry.rejection}" if entry.rejection else "Rejected"
