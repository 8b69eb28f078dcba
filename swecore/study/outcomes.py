"""What each method gave on each acquisition, reduced to the numbers in its ROIs."""

from collections.abc import Sequence
from dataclasses import dataclass

from swecore.analysis.statistics import Measurement, measure
from swecore.data.result import Result
from swecore.data.roi import Roi
from swecore.maps import SpeedKind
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
    """

    entry: Entry
    method: str
    speed_kind: SpeedKind = SpeedKind.UNSTATED
    measurements: tuple[Measurement, ...] = ()
    notes: tuple[str, ...] = ()
    failure: str | None = None

    @property
    def cause(self) -> str:
        """The failure without the file's name in front, or folders that may name a patient."""
        failure = self.failure or ""
        for file in self.entry.input.files():
            failure = failure.replace(str(file), file.name)
        return failure.removeprefix(f"{self.entry.input.name}: ")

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


@dataclass(frozen=True)
class PushSpeed:
    """The Radon-sum group speed in one ROI of one acquisition, or why there is none.

    signal: "displacement" or "velocity", whichever was summed.
    """

    entry: Entry
    roi_name: str
    speed_m_s: float = float("nan")
    youngs_modulus_pa: float = float("nan")
    signal: str = ""
    failure: str | None = None


@dataclass(frozen=True)
class Measured:
    """A study with its numbers: what every summary, table and report is made from."""

    study: Study
    outcomes: tuple[Outcome, ...]
    push_speeds: tuple[PushSpeed, ...] = ()

    @classmethod
    def joining(cls, study: Study, parts: Sequence["Measured"]) -> "Measured":
        outcomes = tuple(each for part in parts for each in part.outcomes)
        return cls(study, outcomes, tuple(each for part in parts for each in part.push_speeds))

    @property
    def failures(self) -> list[str]:
        """Why some acquisitions have no maps by some method, each under its name."""
        named = (f"{each.entry.name}: {each.cause}" for each in self.outcomes if each.failure)
        return list(dict.fromkeys(named))

    def typical_entry(self, preferred_id: str | None = None) -> Entry:
        """The one to picture: accepted if possible, then preferred, then counted in a summary."""
        mapped = [each for each in self.outcomes if each.failure is None]
        if not mapped:
            raise InputError(" ".join(["There are no maps to show.", *self.failures[:1]]))

        def faults(each: Outcome) -> tuple[bool, ...]:
            return each.entry.rejection is not None, each.entry.id != preferred_id, not each.counts

        return min(mapped, key=faults).entry


def outcome_of(entry: Entry, result: Result, rois: Sequence[Roi]) -> Outcome:
    if result.is_preview:
        raise ValueError("A preview is never measured for a study.")
    return Outcome(
        entry=entry,
        method=result.method,
        speed_kind=result.maps.speed_kind,
        measurements=tuple(measure(result.maps, roi) for roi in distinctly_named(rois)),
        notes=tuple(finding.message for finding in result.findings),
    )


def distinctly_named(rois: Sequence[Roi]) -> list[Roi]:
    """Number one acquisition's namesakes, so that it enters each series only once."""
    named: dict[str, Roi] = {}
    for roi in rois:
        name = unused_name(roi.name.strip(), named)
        named[name] = roi if name == roi.name else roi.replace(name=name)
    return list(named.values())


def rejection_note(entry: Entry) -> str:
    return f"Rejected: {entry.rejection}" if entry.rejection else "Rejected"
