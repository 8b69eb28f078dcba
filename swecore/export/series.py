"""A series: ROIs against their positions, and the ellipse of speeds against probe angle."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from math import nan

import numpy as np

from swecore.export.cautions import simulation_notes
from swecore.export.cells import condition_cells
from swecore.export.plot import Curve, Plot, Style, from_zero
from swecore.export.table import Column, Row, Table
from swecore.maps import Quantity, SpeedKind
from swecore.study.exam import Job
from swecore.study.groups import Condition, position_order
from swecore.study.outcomes import Measured
from swecore.study.summary import Series
from swecore.study.trends import Trend, is_angle, trends_of
from swecore.study.wording import RESEARCH_USE
from swecore.support.errors import InputError
from swecore.support.units import si_per

ANISOTROPY = "Anisotropy"

_DATES_NAMED = 4
_ELLIPSE_NOTE = (
    "The fit is 1/v² = cos²(θ − φ)/c∥² + sin²(θ − φ)/c⊥², for fibres at the probe angle φ that lie "
    "level with the skin. Errors are standard errors. Scatter is that of the speeds about the fit."
)


def quantity_title(quantity: Quantity, kinds: Iterable[SpeedKind]) -> str:
    """As `Maps.title`, for several maps at once."""
    label, found = quantity.label, set(kinds)
    if quantity is Quantity.SPEED and len(found) == 1:
        label = found.pop().value
    elif quantity is Quantity.YOUNGS_MODULUS and all(kind.is_scanners for kind in found):
        label = "Stiffness"
    return f"{label} ({quantity.unit})" if quantity.unit else label


def statements(measured: Measured) -> tuple[str, ...]:
    """What a picture of a study's numbers must say of itself."""
    return *[f"{RESEARCH_USE}."] * (measured.study.job is not Job.RESEARCH), *simulation_notes(
        measured
    )


def series_plot(
    measured: Measured,
    quantity: Quantity = Quantity.YOUNGS_MODULUS,
    roi_names: Collection[str] = (),
) -> Plot:
    """A curve for each ROI, method and group: the mean of the repeats, with their SD."""
    trends = [
        t for t in _chosen(measured, roi_names) if any(quantity in s.quantities for s in t.steps)
    ]
    if not trends:
        raise InputError(f"No map in the series holds {quantity.label}.")
    study, scale = measured.study, si_per(quantity.unit)
    conditions = {step.condition for trend in trends for step in trend.steps}
    label, places, names = _axis(measured, [c for c in study.conditions if c in conditions])
    curves = tuple(
        Curve(
            name,
            [places[step.condition] for step in trend.steps],
            [step[quantity].mean / scale for step in trend.steps],
            Style.JOINED_DOTS,
            index,
            [step[quantity].sd / scale for step in trend.steps],
        )
        for index, (name, trend) in enumerate(zip(_names(trends), trends, strict=True))
    )
    steps = [step for trend in trends for step in trend.steps]
    details = [curves[0].name] * (len(curves) == 1)
    details += ["mean ± SD of repeats"] * any(step.n > 1 for step in steps)
    notes = *statements(measured), *_unplaced(measured, conditions)
    rows = [_step_row(measured, step, quantity) for step in steps]
    tops = (np.add(curve.points[1], np.nan_to_num(np.array(curve.error))) for curve in curves)
    ends = min(places.values()), max(places.values())
    margin = 0.08 * (ends[1] - ends[0]) or 1
    return Plot(
        "Series",
        label,
        quantity_title(quantity, (trend.speed_kind for trend in trends)),
        curves,
        detail=", ".join(details),
        x_limits=(ends[0] - margin, ends[1] + margin),
        y_limits=from_zero(*tops),
        x_names=names,
        notes=notes,
        numbers=Table.of("Series", rows, notes),
    )


def anisotropy_table(measured: Measured, roi_names: Collection[str] = ()) -> Table:
    """One row for each ROI, method and group; none unless the positions are angles."""
    axis, rows, notes = measured.study.position_axis, [], []
    trends = trends_of(measured) if is_angle(axis) else []
    trends = [each for each in trends if each.roi_name in roi_names or not roi_names]
    for name, trend in zip(_names(trends), trends, strict=True):
        row: Row = {Column("Group"): trend.group} if trend.group else {}
        row |= {Column("ROI"): trend.roi_name, Column("Method"): trend.method}
        row[Column("n", 0)] = sum(step.n for step in trend.steps)
        try:
            fit = trend.anisotropy(axis)
        except InputError as error:
            notes.append(f"{name}: {error}")
        else:
            degrees = 180 / np.pi if fit.has_direction else nan
            row |= {
                Column("Along (m/s)", 2): fit.along_m_s,
                Column("Along, error (m/s)", 2, is_detail=True): fit.along_error_m_s,
                Column("Across (m/s)", 2): fit.across_m_s,
                Column("Across, error (m/s)", 2, is_detail=True): fit.across_error_m_s,
                Column("Ratio", 2): fit.along_m_s / fit.across_m_s,
                Column("Fibres (°)", 0): fit.fibre_rad * degrees,
                Column("Fibres, error (°)", 1, is_detail=True): fit.fibre_error_rad * degrees,
                Column("Scatter (%)", 1): 100 * fit.scatter,
            }
        rows.append(row)
    return Table.of(ANISOTROPY, rows, (*simulation_notes(measured), *notes, _ELLIPSE_NOTE))


def anisotropy_plot(measured: Measured, roi_names: Collection[str] = ()) -> Plot:
    """Each acquisition's speed laid off in its probe's direction, with the fitted ellipse."""
    axis = measured.study.position_axis
    if not is_angle(axis):
        raise InputError("An ellipse needs positions that are probe angles. Give them the unit °.")
    trends, curves, notes = _chosen(measured, roi_names), [], []
    around = np.linspace(0, 2 * np.pi, 181)
    for index, (name, trend) in enumerate(zip(_names(trends), trends, strict=True)):
        angle, speed = trend.by_angle(axis)
        points = speed * np.cos(angle), speed * np.sin(angle)
        curves.append(Curve(name, *points, Style.DOTS, index))
        try:
            fit = trend.anisotropy(axis)
        except InputError as error:
            notes.append(f"{name}: {error}")
            continue
        speed = fit.speed_at(around)
        words = f"{fit.along_m_s:.2f} along, {fit.across_m_s:.2f} m/s across"
        words += f", fibres at {np.degrees(fit.fibre_rad):.0f}°" * fit.has_direction
        curves.append(Curve(words, speed * np.cos(around), speed * np.sin(around), shade=index))
    labels = "Speed towards 0° (m/s)", "Speed towards 90° (m/s)"
    remarks = *statements(measured), *notes
    return Plot(ANISOTROPY, *labels, tuple(curves), is_to_scale=True, notes=remarks)


def _chosen(measured: Measured, roi_names: Collection[str]) -> list[Trend]:
    if measured.study.conditions in ([], [Condition()]):
        raise InputError("Give the acquisitions their positions, or their groups.")
    trends = trends_of(measured)
    if missing := set(roi_names) - {trend.roi_name for trend in trends}:
        raise InputError(f"No ROI named {min(missing)} has values in the series.")
    if not trends:
        raise InputError("Place an ROI on all acquisitions, where their maps have values.")
    return [trend for trend in trends if trend.roi_name in roi_names or not roi_names]


def _names(trends: Sequence[Trend]) -> list[str]:
    """By the ROI, and whatever else tells them apart."""
    rest = [[t.group or "no group" for t in trends], [t.method for t in trends]]
    if len({(t.method, t.speed_kind) for t in trends}) > len(set(rest[1])):
        rest.append([t.speed_kind.value for t in trends])
    telling = [each for each in rest if len(set(each)) > 1]
    return [", ".join(parts) for parts in zip((t.roi_name for t in trends), *telling, strict=True)]


def _axis(
    measured: Measured, conditions: list[Condition]
) -> tuple[str, dict[Condition, float], dict[float, str]]:
    """Its label, each condition's place on it, and the names that stand in for its numbers."""
    kinds = {type(each.position) for each in conditions}
    if len(kinds) > 1:
        raise InputError("Some positions are dates and some are numbers. Make them all one kind.")
    if conditions[0].position is None:
        places = {each: float(index) for index, each in enumerate(conditions)}
        return "Group", places, {x: each.group or "" for each, x in places.items()}
    places = {each: float(position_order(each.position)[1]) for each in conditions}
    if kinds == {date}:
        days = np.linspace(min(places.values()), max(places.values()), _DATES_NAMED).round()
        return (
            "Date",
            places,
            {day: date.fromordinal(int(day)).isoformat() for day in days.tolist()},
        )
    axis = measured.study.position_axis
    return f"{axis.label or 'Position'}{f' ({axis.unit})' if axis.unit else ''}", places, {}


def _unplaced(measured: Measured, plotted: set[Condition]) -> tuple[str, ...]:
    count = sum(e.condition not in plotted and e.position is None for e in measured.study.entries)
    return (f"Left out, with no position: {count}.",) if count else ()


def _step_row(measured: Measured, step: Series, quantity: Quantity) -> Row:
    unit, scale = f" ({quantity.unit})" if quantity.unit else "", si_per(quantity.unit)
    return {
        **condition_cells(measured.study, step.condition),
        Column("ROI"): step.roi_name,
        Column("Method"): step.method,
        Column("Kind of speed", is_detail=True): step.speed_kind.value,
        Column("n", 0): step.n,
        Column(f"Mean{unit}", 2): step[quantity].mean / scale,
        Column(f"SD of repeats{unit}", 2): step[quantity].sd / scale,
        Column(f"SD within ROI{unit}", 2): step.sd_within(quantity) / scale,
        Column("Valid (%)", 0): 100 * step.valid_share,
    }
