"""Methods against known values: the table, the plot of bias, and profiles through the maps."""

from collections.abc import Callable, Sequence
from math import isnan, nan

import numpy as np

from swecore.data.result import Result
from swecore.data.roi import Line, Roi
from swecore.export.cautions import cautions
from swecore.export.cells import condition_cells
from swecore.export.plot import Curve, Plot, Rule, Style, from_zero
from swecore.export.series import quantity_title, statements
from swecore.export.table import Column, Row, Table
from swecore.maps import Maps, Quantity
from swecore.study.accuracy import MODULUS, Accuracy, accuracies, nominal_values
from swecore.study.model import Entry
from swecore.study.outcomes import Measured
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.units import KPA, MM, si_per

ACCURACY = "Accuracy"

_DEFINITIONS = (
    "Of Young's modulus. Bias is the mean of the n acquisitions' means, less the nominal value. "
    "RMSE is over the valid pixels. CV is the SD of the n means as a share of their mean, and the "
    "repeatability coefficient is 2.77 of those SDs. Contrast is the ratio of an ROI's mean to the "
    "reference's."
)
NO_NOMINAL = "Give an ROI its nominal value, to see each method's bias."
# The share of the space between two ROIs that their methods' dots take up.
_CLUSTER_WIDTH = 0.5
_PROFILE_POINTS = 400


def accuracy_table(measured: Measured) -> Table:
    """One row for each ROI with a nominal value, and each method."""
    found, rows = accuracies(measured), []
    for each in found:
        series, (ratio, cnr) = each.series, each.contrast
        row: Row = {
            **condition_cells(measured.study, series.condition),
            Column("ROI"): series.roi_name,
            Column("Method"): series.method,
            Column("Kind of speed", is_detail=True): series.speed_kind.value,
            Column("n", 0): series.n,
            Column("Nominal (kPa)", 2): each.nominal_pa / KPA,
            Column("Mean (kPa)", 2): series[MODULUS].mean / KPA,
            Column("SD of means (kPa)", 2, is_detail=True): series[MODULUS].sd / KPA,
            Column("Bias (kPa)", 2, is_detail=True): each.bias_pa / KPA,
            Column("Bias (%)", 1): 100 * each.bias_pa / each.nominal_pa,
            Column("RMSE (kPa)", 2): each.rmse_pa / KPA,
            Column("CV (%)", 1): 100 * each.variation,
            Column("Repeatability (kPa)", 2, is_detail=True): each.repeatability_pa / KPA,
            Column("Contrast", 2): ratio,
            Column("Contrast (nominal)", 2): each.nominal_ratio,
            Column("CNR", 1, is_detail=True): cnr,
            Column("Reference", is_detail=True): each.reference.series.roi_name
            if each.reference
            else "",
            Column("Valid (%)", 0): 100 * series.valid_share,
        }
        rows.append(row)
    references = dict.fromkeys(each.reference.series.roi_name for each in found if each.reference)
    doubtful = dict.fromkeys(each.series.roi_name for each in found if isnan(each.nominal_pa))
    notes = [
        *cautions(measured, [each.series for each in found]),
        *(f"The ROIs named {name} have different nominal values." for name in doubtful),
        *[f"The reference is {' or '.join(references)}."] * bool(references),
        _DEFINITIONS,
    ]
    return Table.of(ACCURACY, rows, notes)


def bias_plot(measured: Measured) -> Plot:
    """Each method's bias in each ROI, with the SD of its repeats."""
    every = accuracies(measured)
    if not (found := [each for each in every if not isnan(each.bias_pa)]):
        raise InputError("No ROI with a nominal value has been measured." if every else NO_NOMINAL)
    absent = (f"{e.series.roi_name} by {e.series.method}" for e in every if not e.series.n)
    missing = ", ".join(dict.fromkeys(absent))
    axis = measured.study.position_axis

    def place(each: Accuracy) -> str:
        parts = each.series.roi_name, each.series.condition.in_words(axis)
        return f"{', '.join(filter(None, parts))}\n{each.nominal_pa / KPA:g} kPa"

    places = list(dict.fromkeys(map(place, found)))
    ran = dict.fromkeys(each.method for each in measured.outcomes)
    methods = [name for name in ran if any(each.series.method == name for each in found)]
    curves = []
    for index, method in enumerate(methods):
        own = [each for each in found if each.series.method == method]
        offset = _CLUSTER_WIDTH * ((index + 0.5) / len(methods) - 0.5)
        x = [places.index(place(each)) + offset for each in own]
        bias = [100 * each.bias_pa / each.nominal_pa for each in own]
        sd = [100 * each.series[MODULUS].sd / each.nominal_pa for each in own]
        curves.append(Curve(method, x, bias, Style.DOTS, index, sd))
    reach = max(
        float(np.max(np.abs(c.points[1]) + np.nan_to_num(np.array(c.error)))) for c in curves
    )
    return Plot(
        "Bias",
        "",
        "Bias in Young's modulus (%)",
        tuple(curves),
        (Rule(0, upright=False),),
        detail="mean ± SD of repeats"
        if len(methods) > 1
        else f"{methods[0]}, mean ± SD of repeats",
        x_limits=(-0.5, len(places) - 0.5),
        y_limits=(-1.15 * max(reach, 1), 1.15 * max(reach, 1)),
        x_names=dict(enumerate(places)),
        notes=(*statements(measured), *[f"No value for {missing}."] * bool(missing)),
        numbers=accuracy_table(measured),
    )


def profiles_plot(
    measured: Measured,
    results_of: Callable[[Entry], Sequence[Result]],
    entry: Entry,
    calliper: str | None = None,
    quantity: Quantity = MODULUS,
) -> Plot:
    """Each method's values along a line, in this acquisition and its accepted repeats.

    The line is the calliper of this name, or else the first, or else runs across the map through
    the ROI with the highest nominal value.
    """
    study = measured.study
    counting = {
        o.entry.id for o in measured.outcomes if not o.failure and o.entry.rejection is None
    }
    repeats = [e for e in study.entries if e.condition == entry.condition and e.id in counting]
    results = [(e, r) for e in repeats for r in results_of(e) if quantity in r.maps.quantities]
    if not results:
        raise InputError(f"There is no map of {quantity.label} to draw a profile through.")
    nominal_pa = nominal_values(study)[entry.condition]
    rois = [roi for roi in study.rois_for(entry) if nominal_pa.get(roi.name, nan) > 0]
    rois.sort(key=lambda roi: -nominal_pa[roi.name])
    first = results[0][1].maps
    line, is_drawn = _line(study.lines_for(entry), calliper, rois or study.rois_for(entry), first)
    distance_m, scale = np.linspace(0, line.length_m, _PROFILE_POINTS), si_per(quantity.unit)
    x, z = np.linspace(line.start_m, line.end_m, _PROFILE_POINTS).T
    along = (distance_m if is_drawn else x) / MM
    curves = []
    for index, method in enumerate(dict.fromkeys(result.method for _, result in results)):
        own = {
            e.name: r.maps.image(quantity).at(z, x) / scale
            for e, r in results
            if r.method == method
        }
        curves += [
            Curve(f"{method}, {name}", along, values, Style.THIN, index, in_legend=False)
            for name, values in (own.items() if len(own) > 1 else ())
        ]
        curves.append(Curve(method, along, _mean_of_most(np.array([*own.values()])), shade=index))
    if quantity is MODULUS:
        known = np.full(_PROFILE_POINTS, nan)
        for roi in sorted(rois, key=lambda roi: -roi.shape.area_m2):
            known[roi.shape.contains(z, x)] = nominal_pa[roi.name] / KPA
        curves += [Curve("Nominal", along, known, Style.DASHED, None)] * bool(
            np.isfinite(known).any()
        )
    if not any(np.isfinite(curve.points[1]).any() for curve in curves):
        raise InputError(f"No trusted value lies along {line.name}.")
    unit, count = first.length_unit, len({e.id for e, _ in results})
    return Plot(
        "Profiles",
        f"Distance along {line.name} ({unit})" if is_drawn else f"Lateral ({unit})",
        quantity_title(quantity, [result.maps.speed_kind for _, result in results]),
        tuple(curves),
        detail=line.name + (f"; {count} repeats and their mean" if count > 1 else ""),
        x_limits=(along[0], along[-1]),
        y_limits=from_zero(*(curve.y for curve in curves)),
        notes=statements(measured),
    )


def _line(
    lines: Sequence[Line], name: str | None, rois: Sequence[Roi], maps: Maps
) -> tuple[Line, bool]:
    """And whether the user drew it."""
    if named := [line for line in lines if name in (None, line.name)]:
        return named[0], True
    if name is not None or not rois:
        raise InputError(f"There is no calliper named {name}." if name else "Draw a calliper.")
    z_m, (_, _, left, right) = rois[0].shape.bounds.centre.z_m, maps.grid.bounds
    name = f"{z_m / MM:.1f} {maps.length_unit} deep"
    return Line(name=name, start_m=(left, z_m), end_m=(right, z_m)), False


def _mean_of_most(repeats: FloatArray) -> FloatArray:
    """A gap wherever most of the repeats have a hole."""
    count = np.isfinite(repeats).sum(axis=0)
    return np.nansum(repeats, axis=0) / np.where(2 * count >= len(repeats), count, nan)
