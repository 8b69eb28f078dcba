"""The report's pictures: for each group, one acquisition's B-mode, maps and classes."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swecore.analysis.thresholds import Thresholds, classify, default_thresholds
from swecore.data.grid import Image
from swecore.data.result import Result
from swecore.export.coverage import draw_coverage
from swecore.export.drawing import (
    add_colour_bar,
    draw_classes,
    draw_image,
    draw_rois,
    enclosing,
    frame_axes,
    house_style,
)
from swecore.export.figures import draw_map, method_title
from swecore.export.labels import separate_labels
from swecore.export.report.typesetting import TEXT_WIDTH, Illustration
from swecore.maps import Quantity
from swecore.study.ablation import coverage_in, read_margins
from swecore.study.exam import Job
from swecore.study.model import Entry
from swecore.study.outcomes import Measured, Outcome
from swecore.study.wording import worded
from swecore.support.progress import Progress

ResultsOf = Callable[[Entry], Sequence[Result]]
Panel = tuple[str, Callable[[Axes], object]]

_PANELS_IN_A_ROW = 3
_DOTS_PER_INCH, _POINTS_PER_INCH = 200, 72
_TALLEST_INCHES = 3.1
_SHOWN = Quantity.YOUNGS_MODULUS


@dataclass(frozen=True)
class Plate:
    """One acquisition's pictures.

    results: none for a plain B-mode.
    thresholds: those of its class maps, if it has any.
    """

    entry: Entry
    results: Sequence[Result]
    rows: tuple[Illustration, ...]
    thresholds: Thresholds | None


def draw_plates(
    measured: Measured, results_of: ResultsOf, preferred: Entry | None, progress: Progress
) -> list[Plate]:
    """They do not depend on the patient's or the exam's fields, so a preview draws them once."""
    entries, plates = _pictured(measured, preferred), []
    plain = measured.plain_bmodes
    for done, entry in enumerate(entries):
        progress.report(done / len(entries))
        results = () if entry.id in plain else results_of(entry)
        plates.append(_plate(measured, entry, results, plain.get(entry.id) or results[0].bmode))
    return plates


def _pictured(measured: Measured, preferred: Entry | None) -> list[Entry]:
    """In research a series may have many positions, so its groups get one picture each."""
    study = measured.study
    repeats: dict[object, tuple[Outcome, ...]] = {}
    for outcome in (each for each in measured.outcomes if each.failure is None):
        entry = outcome.entry
        key = entry.group if study.job is Job.RESEARCH else entry.condition
        repeats[key] = (*repeats.get(key, ()), outcome)
    wanted = preferred.id if preferred else None
    # The pictures of an ablation are those between which its least margin lies.
    least = [side.entry for each in read_margins(measured)[:1] for side in (each.tumour, each.zone)]
    by_condition = {entry.condition: entry.id for entry in least}
    entries = [
        Measured(study, each).typical_entry(by_condition.get(each[0].entry.condition, wanted))
        for each in repeats.values()
    ]
    # An outline on a plain B-mode is pictured besides any map of its group.
    plain = (each for each in study.entries if each.id in measured.plain_bmodes)
    entries[:0] = (each for each in plain if each.rejection is None and study.rois_for(each))
    return sorted(entries, key=lambda entry: entry.group == study.ablation.after)


def _plate(
    measured: Measured, entry: Entry, results: Sequence[Result], bmode: Image | None
) -> Plate:
    study = measured.study
    thresholds = study.thresholds if results else None
    if results and thresholds is None and not study.liver_exam:
        thresholds = default_thresholds(results[0].maps)
    panels = list(_panels(measured, entry, results, bmode, thresholds))
    images = [result.maps.image(Quantity.SPEED) for result in results]
    bounds = enclosing([bmode, *images] if bmode else images)
    aspect = (bounds.z_max - bounds.z_min) / (bounds.x_max - bounds.x_min)
    columns, rows = min(max(len(panels), 2), _PANELS_IN_A_ROW), []
    depth = f"Depth ({results[0].maps.length_unit if results else 'mm'})"
    width = TEXT_WIDTH / _POINTS_PER_INCH
    height = min((width / columns - 0.4) * aspect + 1, _TALLEST_INCHES)
    with house_style():
        for start in range(0, len(panels), columns):
            row = panels[start : start + columns]
            share = len(row) / columns
            figure = Figure(figsize=(width * share, height), layout="compressed")
            for index, (title, draw) in enumerate(row):
                axes = figure.add_subplot(1, len(row), index + 1)
                frame_axes(axes, bounds, title)
                draw(axes)
                frame_axes(axes, bounds, title)
                axes.set(xlabel="", ylabel="" if index else depth)
            separate_labels(figure)
            figure.savefig(png := io.BytesIO(), format="png", dpi=_DOTS_PER_INCH)
            rows.append(Illustration(png.getvalue(), TEXT_WIDTH * share, height * _POINTS_PER_INCH))
    return Plate(entry, results, tuple(rows), thresholds)


def _panels(
    measured: Measured,
    entry: Entry,
    results: Sequence[Result],
    bmode: Image | None,
    thresholds: Thresholds | None,
) -> Iterator[Panel]:
    study, colors = measured.study, measured.colors
    rois, lines = study.rois_for(entry), study.lines_for(entry)
    coverage = coverage_in(measured, entry)
    names_method = len(results) > 1 or study.job is Job.RESEARCH

    def anatomy(axes: Axes) -> None:
        assert bmode
        draw_image(axes, bmode, colors.bmode_limits, "gray")
        if coverage:
            draw_coverage(axes, coverage)
        draw_rois(axes, rois, lines=lines)

    def stiffness(result: Result, axes: Axes) -> None:
        drawn = draw_map(axes, result.maps, _SHOWN, colors)
        if coverage:
            draw_coverage(axes, coverage)
        draw_rois(axes, rois, named=result.bmode is None, values=(result.maps, _SHOWN))
        add_colour_bar(axes, [drawn], worded(result.maps.title(_SHOWN), study.job), under=True)

    def classes(result: Result, thresholds: Thresholds, axes: Axes) -> None:
        draw_classes(axes, result.maps.grid, classify(result.maps, thresholds), thresholds.classes)
        draw_rois(axes, rois, named=False)

    if bmode:
        yield "B-mode", anatomy
    for result in results:
        yield (
            method_title(result.method) if names_method else "Stiffness map",
            partial(stiffness, result),
        )
    for result in results:
        if thresholds and not thresholds.objection(result.maps):
            title = f"Classes: {method_title(result.method)}" if len(results) > 1 else "Classes"
            yield title, partial(classes, result, thresholds)
