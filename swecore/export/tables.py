"""The tables of a study: every measurement, the summary, and methods side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from math import isfinite, nan

from swecore.analysis.map_comparison import overlap_means
from swecore.analysis.statistics import WITH_INTERVALS, Measurement, Statistics, measure
from swecore.data.result import Result
from swecore.data.roi import Roi
from swecore.export.ablation_tables import ablation_tables
from swecore.export.accuracy import accuracy_table
from swecore.export.cautions import cautions, diagnosis_of, simulation_notes
from swecore.export.cells import COUNTED, OUTLIER, condition_cells
from swecore.export.liver_tables import liver_tables
from swecore.export.series import anisotropy_table
from swecore.export.table import Column, Row, Table
from swecore.maps import Maps, Quantity
from swecore.study.groups import Condition
from swecore.study.model import Entry, Study
from swecore.study.outcomes import (
    MIN_VALID_SHARE,
    Measured,
    Outcome,
    distinctly_named,
    outcome_of,
)
from swecore.study.summary import RULES, Series, Spread, summarise
from swecore.support.units import MM, si_per

SPEED, MODULUS = Quantity.SPEED, Quantity.YOUNGS_MODULUS

_SYMBOLS = {
    SPEED: "Speed",
    MODULUS: "E",
    Quantity.ELASTICITY: "μ₁",
    Quantity.VISCOSITY: "μ₂",
    Quantity.ELASTICITY_CONTRAST: "O₁",
    Quantity.VISCOSITY_CONTRAST: "O₂",
}
_MARGIN = "95% margin"
_MARGIN_NOTE = (
    "The 95% interval for an ROI's mean is the mean ± its margin. It allows for noise and for the "
    "method's own errors, and was calibrated on simulations."
)
_CLIPPED_NOTE = (
    "Clipped values lie at an end of the scanner's colour bar. They count as that end's value, "
    "and may be beyond it."
)
_SD_NOTE = "An SD is that of the ROI's pixels, and says nothing of the mean's precision."
_STATISTICS = {
    "mean": "mean",
    _MARGIN: "margin",
    "SD": "sd",
    "median": "median",
    "IQR": "iqr",
    "min": "minimum",
    "max": "maximum",
}


def study_tables(measured: Measured) -> list[Table]:
    """Every table that applies, measurements first."""
    tables = [measurement_table(measured), summary_table(measured), methods_table(measured)]
    tables += [each for each in (accuracy_table(measured), anisotropy_table(measured)) if each.rows]
    return [*tables, *liver_tables(measured), *ablation_tables(measured)]


def roi_table(result: Result, rois: Sequence[Roi], name: str = "") -> Table:
    """The statistics of some ROIs on one result. `name` fills the Acquisition column."""
    outcome = outcome_of(Entry.standing_for(name), result, rois)
    table = measurement_table(Measured(Study(), (outcome,)))
    same_in_every_row = "Acquisition", "Method", "Status"
    columns = (
        replace(c, is_detail=c.is_detail or c.name in same_in_every_row) for c in table.columns
    )
    return replace(table, columns=tuple(columns), notes=(*table.notes, *_speed_notes([outcome])))


def measurement_table(measured: Measured) -> Table:
    """One row for each acquisition, method and ROI; one with no numbers says why."""
    found = {q for o in measured.outcomes for m in o.measurements for q in m.statistics}
    quantities = [q for q in _SYMBOLS if q in found | {SPEED, MODULUS}]
    outliers = {(e.id, s.method, s.roi_name) for s in summarise(measured) for e in s.outliers}
    kinds = {m.has_intervals for o in measured.outcomes for m in o.measurements} or {False}
    spreads = [_MARGIN if has_intervals else "SD" for has_intervals in kinds]
    rows = []
    for outcome in measured.outcomes:
        for each in outcome.measurements or (None,):
            is_outlier = each and (outcome.entry.id, outcome.method, each.roi.name) in outliers
            status = measured.exclusion(outcome, each) or (OUTLIER if is_outlier else COUNTED)
            row: Row = {Column("Acquisition"): outcome.entry.name}
            row |= condition_cells(measured.study, outcome.entry.condition)
            row |= _measurement_row(outcome, each, quantities, spreads)
            if Quantity.CLIPPED in found:
                row[Column("Clipped (%)", 0)] = 100 * each.clipped_share if each else nan
            row[Column("Status")] = status
            rows.append(row | {Column("Diagnosis", is_detail=True): " ".join(outcome.notes)})
    notes = [_MARGIN_NOTE] * (_MARGIN in spreads) + [_SD_NOTE] * (len(spreads) > 1)
    notes += [_CLIPPED_NOTE] * (Quantity.CLIPPED in found)
    return Table.of("Measurements", rows, (*simulation_notes(measured), *notes))


def _measurement_row(
    outcome: Outcome, each: Measurement | None, quantities: list[Quantity], spreads: list[str]
) -> Row:
    """spreads: which of the margin and the SD stand beside the mean."""
    row: Row = {
        Column("Method"): outcome.method,
        Column("ROI"): each.roi.name if each else "",
        Column("Kind of speed", is_detail=True): outcome.speed_kind.value if each else "",
    }
    # A page has no room for both kinds beside the speed too.
    of_speed = spreads if len(spreads) == 1 else ()
    for quantity in quantities:
        statistics = (each.statistics if each else {}).get(quantity, Statistics())
        main = {SPEED: ("mean", *of_speed), MODULUS: ("mean", *spreads, "median")}.get(quantity, ())
        for label, field in _STATISTICS.items():
            if label == _MARGIN and not (_MARGIN in spreads and quantity in WITH_INTERVALS):
                continue
            is_main = label in main or (quantity, label) == (Quantity.VISCOSITY, "mean")
            row |= _cell(quantity, label, getattr(statistics, field), is_main)
    return row | {
        Column("Area (mm²)", 1, is_detail=True): each.area_m2 / MM**2 if each else nan,
        Column("Depth (mm)", 1, is_detail=True): each.depth_m / MM if each else nan,
        Column("Valid (%)", 0): 100 * each.valid_share if each else nan,
        Column("Valid pixels", 0, is_detail=True): each.valid_cells if each else nan,
        Column("Pixels left out", 0, is_detail=True): each.left_out_cells if each else nan,
    }


def summary_table(measured: Measured) -> Table:
    """One row for each ROI name and method, across the acquisitions that count."""
    summary = summarise(measured)
    found = {quantity for series in summary for quantity in series.quantities}
    quantities = dict.fromkeys([MODULUS, SPEED, *(q for q in _SYMBOLS if q in found)])
    has_intervals = any(isfinite(series.margin(MODULUS)) for series in summary)
    rows = []
    for series in summary:
        row: Row = {
            **condition_cells(measured.study, series.condition),
            Column("ROI"): series.roi_name,
            Column("Method"): series.method,
            Column("Kind of speed", is_detail=True): series.speed_kind.value,
            Column("n", 0): series.n,
            Column("Verdict"): series.agreement,
        }
        for quantity in quantities:
            row |= _spread_cells(quantity, series[quantity])
            if has_intervals and quantity in WITH_INTERVALS:
                row |= _cell(quantity, _MARGIN, series.margin(quantity), quantity is MODULUS)
            row |= _cell(quantity, "SD within ROI", series.sd_within(quantity), is_main=False)
        reasons = "; ".join(f"{each.entry.name}: {each.reason}" for each in series.left_out)
        row[Column("Valid (%)", 0, is_detail=True)] = 100 * series.valid_share
        row[Column("Outliers", is_detail=True)] = "; ".join(e.name for e in series.outliers)
        row[Column("Left out", is_detail=True)] = reasons
        rows.append(row | {Column("Diagnosis", is_detail=True): diagnosis_of(measured, series)})
    notes = *cautions(measured, summary), *_speed_notes(summary), RULES
    return Table.of("Summary", rows, (*notes, _MARGIN_NOTE) if has_intervals else notes)


def _spread_cells(quantity: Quantity, spread: Spread) -> Row:
    row: Row = {}
    main = {SPEED: ("median",), MODULUS: ("mean", "SD", "median")}.get(quantity, ())
    for label, value in zip(("mean", "SD", "median", "IQR"), astuple(spread), strict=True):
        row |= _cell(quantity, label, value, label in main)
    if main:
        row[Column(f"{_SYMBOLS[quantity]} IQR/median (%)", 1)] = 100 * spread.iqr_over_median
    return row


def methods_table(measured: Measured) -> Table:
    """Table 1 of Ingle and Varghese (2013): a row for each ROI, columns for each method."""
    summary = summarise(measured)
    rows = []
    side_by_side: dict[tuple[Condition, str], list[Series]] = {}
    for series in summary:
        side_by_side.setdefault((series.condition, series.roi_name), []).append(series)
    for (condition, name), beside in side_by_side.items():
        row = condition_cells(measured.study, condition) | {Column("ROI"): name}
        methods = [series.method for series in beside]
        for quantity in (SPEED, MODULUS):
            for series in beside:
                kind = f", {series.speed_kind}" if methods.count(series.method) > 1 else ""
                heading = f"{_SYMBOLS[quantity]}, {series.method}{kind} ({quantity.unit})"
                row[Column(heading, 2)] = _mean_and_spread(series, quantity)
        counts = [str(series.n) for series in beside]
        rows.append(
            row | {Column("n", 0): counts[0] if len(set(counts)) == 1 else ", ".join(counts)}
        )
    meanings = (
        "Mean [95% interval] of each ROI, both averaged over n acquisitions."
        if isfinite(series.margin(MODULUS))
        else "Mean ± SD of each ROI's pixels, both averaged over n acquisitions."
        for series in summary
        if series.n
    )
    notes = *dict.fromkeys(meanings), *_speed_notes(summary), *cautions(measured, summary)
    return Table.of("Methods", rows, notes)


def _mean_and_spread(series: Series, quantity: Quantity) -> str:
    if not series.n:
        return "–"
    mean, sd = series[quantity].mean, series.sd_within(quantity)
    scale = si_per(quantity.unit)
    if isfinite(margin := series.margin(quantity)):
        low, high = max(mean - margin, 0) / scale, (mean + margin) / scale
        return f"{mean / scale:.2f} [{low:.2f}, {high:.2f}]"
    return f"{mean / scale:.2f} ± {sd / scale:.2f}"


def difference_table(
    first: Maps,
    second: Maps,
    quantity: Quantity,
    first_rois: Sequence[Roi],
    second_rois: Sequence[Roi],
) -> Table:
    """Means on two maps, A and B: where both have values, then in ROIs of the same name."""
    pairs = [("Valid in both", *overlap_means(first, second, quantity))]
    a, b = (
        {roi.name: measure(maps, roi) for roi in distinctly_named(rois)}
        for maps, rois in ((first, first_rois), (second, second_rois))
    )

    def mean(each: Measurement | None) -> float:
        return each[quantity].mean if each and each.valid_share >= MIN_VALID_SHARE else nan

    pairs += [(name, mean(a.get(name)), mean(b.get(name))) for name in a | b]
    unit, scale = f" ({quantity.unit})" if quantity.unit else "", si_per(quantity.unit)
    rows: list[Row] = [
        {
            Column("Region"): name,
            Column(f"A mean{unit}", 2): before / scale,
            Column(f"B mean{unit}", 2): after / scale,
            Column(f"Difference{unit}", 2): (after - before) / scale,
            Column("Change (%)", 1): 100 * (after - before) / before if before > 0 else nan,
        }
        for name, before, after in pairs
    ]
    return Table.of("Difference", rows)


def _speed_notes(sources: Iterable[Series | Outcome]) -> tuple[str, ...]:
    kinds = dict.fromkeys(f"{each.speed_kind} from {each.method}." for each in sources)
    return (f"{' '.join(kinds)} E = 3ρc², pixel by pixel.",) if kinds else ()


def _cell(quantity: Quantity, statistic: str, value: float, is_main: bool) -> Row:
    column = Column(f"{_SYMBOLS[quantity]} {statistic} ({quantity.unit})", 2, not is_main)
    return {column: value / si_per(quantity.unit)}
