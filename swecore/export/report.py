"""The one-page PDF report: reading, pictures, tables, method and settings."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from swecore import __version__
from swecore.data.result import Result
from swecore.export.drawing import house_style, save_figure, shortened
from swecore.export.figures import draw_maps, method_title
from swecore.export.formats import REPORT
from swecore.export.liver_tables import liver_table
from swecore.export.page import GREY, LEADING, SMALL, TEXT_WIDTH, Page, wrapped
from swecore.export.tables import (
    cautions,
    measurement_table,
    methods_table,
    summary_table,
)
from swecore.maps import Quantity
from swecore.methods import all_methods
from swecore.settings import parameter_groups
from swecore.study import liver
from swecore.study.model import Entry
from swecore.study.outcomes import Measured
from swecore.study.summary import RULES, summarise
from swecore.support.parameters import Declaration, Scalar, declarations
from swecore.support.progress import SILENT, Progress
from swecore.support.units import si_per

STATEMENT = "ShearScope is research software, not a medical device."

_PICTURES_HEIGHT, _PICTURES_HEIGHT_UNDER_A_READING = 235, 205
_MAX_MAPS = 3
_MAX_READINGS = 2
_LINES_A_PARAGRAPH = 4
_MAX_SMALL_PRINT_LINES = 22


def save_report(
    path: str | Path,
    measured: Measured,
    pictured: Entry,
    results: Sequence[Result],
    progress: Progress = SILENT,
) -> None:
    """`results` are those of the `pictured` acquisition; the numbers are the whole study's."""
    path = REPORT.require(path)
    with house_style():
        page = Page()
        _set_title(page, measured)
        _set_liver_reading(page, measured)
        _set_pictures(page, measured, pictured, results)
        small_print = _small_print(measured, results)
        foot = page.bottom
        page.bottom -= len(small_print) * SMALL * LEADING + 26
        _set_tables(page, measured)
        page.bottom = foot + 30
        page.heading("Method and settings")
        for line in small_print:
            page.text(line, SMALL, lines=1)
        page.top = foot + 4
        page.rule()
        page.text(STATEMENT, SMALL, GREY)
        save_figure(page.figure, path, progress)


def _set_title(page: Page, measured: Measured) -> None:
    entries = measured.study.entries
    page.text(measured.study.title or "Shear wave elastography report", 15, bold=True, lines=1)
    rejected = sum(entry.rejection is not None for entry in entries)
    simulated = len({each.entry.id for each in measured.outcomes if each.is_simulated})
    facts = [
        f"{len(entries)} acquisition{'s' * (len(entries) != 1)}",
        *([f"{rejected} rejected"] if rejected else []),
        *([f"{simulated} simulated"] if simulated else []),
    ]
    page.text(f"{', '.join(facts)}  ·  {date.today()}  ·  ShearScope {__version__}", colour=GREY)
    page.top += 3
    page.rule()


def _set_liver_reading(page: Page, measured: Measured) -> None:
    readings = liver.read_liver(measured)
    for reading in readings[:_MAX_READINGS]:
        page.top += 5
        page.text(
            f"{shortened(reading.roi_name, 30)}: median {reading.median}", 12, bold=True, lines=1
        )
        page.text(reading.reliability, 9)
        page.text(reading.conclusion, 9)
        page.text(reading.method, SMALL, GREY)
    if others := readings[_MAX_READINGS:]:
        page.text(
            f"The readings of {len(others)} more ROIs are in the exported tables.", SMALL, GREY
        )


def _set_pictures(page: Page, measured: Measured, entry: Entry, results: Sequence[Result]) -> None:
    rejected = " (rejected)" if entry.rejection is not None else ""
    page.heading(f"Maps of {shortened(entry.name, 45)}{rejected}")
    page.reserve_for_axes(
        _PICTURES_HEIGHT_UNDER_A_READING if measured.study.liver_exam else _PICTURES_HEIGHT
    )
    panels = [(method_title(result.method), result.maps) for result in results[:_MAX_MAPS]]
    rois = measured.study.rois_for(entry)
    draw_maps(
        page.figure, results[0].bmode, panels, rois, Quantity.YOUNGS_MODULUS, measured.study.colors
    )
    findings = dict.fromkeys(each.message for result in results for each in result.findings)
    page.text(" ".join(["Light grey marks pixels with no trusted value.", *findings]), SMALL, GREY)


def _set_tables(page: Page, measured: Measured) -> None:
    """In order of importance, since what does not fit is cut short."""
    summary = summarise(measured)
    if measured.study.liver_exam:
        page.table("Stiffness in each acquisition", liver_table(measured), keep_free=110)
    if len(measured.study.entries) > 1:
        page.table("Maps: summary across acquisitions", summary_table(measured), keep_free=40)
        page.text(" ".join(cautions(measured, summary)), SMALL, GREY)
        if len({series.method for series in summary}) > 1:
            title = "Maps: mean ± SD within each ROI, averaged over acquisitions"
            page.table(title, methods_table(measured))
    page.table(
        "Maps: each measurement",
        measurement_table(measured),
        only_whole=bool(summary) and len(measured.study.entries) > 1,
    )


def _small_print(measured: Measured, results: Sequence[Result]) -> list[str]:
    paragraphs = _method_and_settings(measured, results)
    lines = [
        line for each in paragraphs for line in wrapped(each, TEXT_WIDTH, SMALL, _LINES_A_PARAGRAPH)
    ]
    if len(lines) > _MAX_SMALL_PRINT_LINES:
        return [*lines[: _MAX_SMALL_PRINT_LINES - 1], "The study's file holds the other settings."]
    return lines


def _method_and_settings(measured: Measured, results: Sequence[Result]) -> Iterator[str]:
    study, methods = measured.study, all_methods()
    values = study.settings.qualified_values()

    def stated(group: Sequence[Declaration]) -> str:
        given = (each for each in group if values[each.name] is not None)
        return "; ".join(_in_words(each, values[each.name]) for each in given)

    kinds = {each.method: each.speed_kind for each in measured.outcomes if each.measurements}
    reasons = {
        result.method: f"Chosen automatically: {result.reason}"
        for result in results
        if result.reason
    }
    for name in dict.fromkeys([*(result.method for result in results), *kinds]):
        if method := methods.get(name):
            kind = f"{kinds[name]}; E\u00a0=\u00a03ρc²." if name in kinds else ""
            settings = stated(method.declarations)
            ending = f"{settings}." if settings else ""
            yield f"{name}: {method.summary} {kind} {reasons.get(name, '')} {ending}"
        else:
            yield f"{name}: maps read from a file as they were."
    general = (stated(declarations(group)) for group in parameter_groups().values())
    yield f"{'; '.join(filter(None, general))}. Anything else is from the files or the data."
    if overridden := [entry for entry in study.entries if entry.overrides]:
        yield " ".join(
            f"For {entry.name}: {', '.join(f'{k} = {v}' for k, v in entry.overrides.items())}."
            for entry in overridden
        )
    if len(study.entries) > 1:
        yield RULES


def _in_words(declaration: Declaration, value: Scalar) -> str:
    if isinstance(value, bool):
        return f"{declaration.label}: {'yes' if value else 'no'}"
    if isinstance(value, float):
        value = f"{value / si_per(declaration.unit):g}"
    return f"{declaration.label} {value} {declaration.unit}".rstrip()
