"""What a reader of a study's numbers should know about them, in words."""

import re
from collections.abc import Sequence

import numpy as np

from swecore.maps import Quantity
from swecore.study.outcomes import Basis, Measured
from swecore.study.summary import LeftOut, Series, Verdict
from swecore.support.units import KPA

_NOTEWORTHY_VALID_SHARE = 0.8
# Repeats this many, and with this correlation to their order, are seldom so by chance.
_FEWEST_FOR_A_DRIFT, _DRIFT_CORRELATION = 6, 0.9

_NOT_FOR_LIVER = (
    "The rule of four is not for the maps by {}, which in viscous tissue differ from a scanner's."
)


def cautions(measured: Measured, summary: Sequence[Series]) -> tuple[str, ...]:
    """What a reader of the summary's numbers should know about them."""
    summarised = {series.method for series in summary}
    mapped = {each.entry.id for each in measured.outcomes if each.failure is None}
    refusals = dict.fromkeys(
        f"No maps by {each.method}. {each.cause}"
        for each in measured.outcomes
        if each.failure and each.method not in summarised and each.entry.id in mapped
    )
    others = dict.fromkeys(
        each.method for each in summary if not Basis.of(each.method, each.speed_kind)
    )
    not_for_liver = [_NOT_FOR_LIVER.format(" and ".join(others))] * bool(
        others and measured.study.liver_exam
    )
    left_out = _left_out_notes(summary)
    first = *simulation_notes(measured), *not_for_liver, *_outlier_notes(summary)
    first += _drift_notes(summary)
    return *first, *_diagnoses(measured), *left_out, *refusals, *_hole_notes(summary)


def _diagnoses(measured: Measured) -> list[str]:
    """The first finding of each kind about the maps that count, with where it was made."""
    found: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for outcome in measured.outcomes:
        for note in outcome.notes if outcome.counts else ():
            kind = outcome.method, _kind_of(note)
            found.setdefault(kind, []).append((outcome.entry.name, note))
    return [
        f"{name}{f' and {len(rest)} more' if rest else ''}, by {method}: {note}"
        for (method, _), ((name, note), *rest) in found.items()
    ]


def _left_out_notes(summary: Sequence[Series]) -> tuple[str, ...]:
    """Each acquisition that was left out and why, naming the ROIs unless it was all of them."""
    places: dict[tuple[str, str], list[Series]] = {}
    cases: dict[tuple[str, str], LeftOut] = {}
    for series in summary:
        for case in series.left_out:
            cases[case.entry.id, case.reason] = case
            places.setdefault((case.entry.id, case.reason), []).append(series)
    notes = []
    for key, case in cases.items():
        names = dict.fromkeys(series.roi_name for series in places[key])
        beside = sum(each.condition == case.entry.condition for each in summary)
        where = "" if len(places[key]) == beside else f" of {', '.join(names)}"
        notes.append(f"Left out{where}: {case.entry.name}. {case.reason.rstrip('.')}.")
    return tuple(notes)


def _drift_notes(summary: Sequence[Series]) -> tuple[str, ...]:
    """Steps of heating, say, that were not given positions and so were pooled."""
    for series in summary:
        if series.n >= _FEWEST_FOR_A_DRIFT and series.verdict is Verdict.UNRELIABLE:
            means = [each[Quantity.SPEED].mean for each in series.counted]
            if abs(np.corrcoef(range(series.n), means)[0, 1]) > _DRIFT_CORRELATION:
                return (
                    f"{series.roi_name} changes steadily from one acquisition to the next. If they "
                    "are a series and not repeats, give them positions.",
                )
    return ()


def _hole_notes(summary: Sequence[Series]) -> tuple[str, ...]:
    """Holes are seldom spread evenly, so a mean around many of them deserves a remark."""
    holed = [
        f"{each.roi_name} by {each.method} ({each.valid_share:.0%})"
        for each in summary
        if each.valid_share < _NOTEWORTHY_VALID_SHARE
    ]
    return (f"Only partly valid: {', '.join(holed)}.",) if holed else ()


def simulation_notes(measured: Measured) -> tuple[str, ...]:
    simulated = {each.entry.id for each in measured.outcomes if each.is_simulated}
    total = len({each.entry.id for each in measured.outcomes})
    if len(simulated) < total:
        return (f"Simulated data: {len(simulated)} of {total} acquisitions.",) if simulated else ()
    return ("Simulated data.",) if simulated else ()


def diagnosis_of(measured: Measured, series: Series) -> str:
    """Each kind of finding about the maps in a series. It is for a cell, since CSV has no notes."""
    counted = {entry.id for entry in series.entries}
    own = (o for o in measured.outcomes if o.method == series.method and o.entry.id in counted)
    return " ".join({_kind_of(note): note for each in own for note in each.notes}.values())


def _kind_of(note: str) -> str:
    """Findings of one kind differ only in their numbers."""
    return re.sub(r"[-\d.]+", "", note)


def _outlier_notes(summary: Sequence[Series]) -> list[str]:
    return [
        f"Outlier in {series.roi_name} by {series.method}: {entry.name} reads "
        f"{each[Quantity.YOUNGS_MODULUS].mean / KPA:.1f} kPa, against a median of "
        f"{series[Quantity.YOUNGS_MODULUS].median / KPA:.1f}. Check its frame rate, spacing and "
        "ROI, or reject it."
        for series in summary
        if (outliers := {entry.id for entry in series.outliers})
        for entry, each in zip(series.entries, series.counted, strict=True)
        if entry.id in outliers
    ]
