"""A lesion's or an ablation's tables: each outline's size, and the margins."""

from math import isfinite, nan

from swecore.export.cautions import simulation_notes
from swecore.export.cells import condition_cells
from swecore.export.table import Column, Row, Table
from swecore.study.ablation import IN_ONE_PLANE, alignment_of, read_margins
from swecore.study.lesion_sizes import LesionSize
from swecore.study.model import Entry
from swecore.study.outcomes import Measured, rejection_note
from swecore.support.units import MM, si_per, with_minus_signs

SIZES, MARGINS = "Sizes", "Margins"

# Each figure's field of `Size`, heading, unit and decimals.
_FIGURES = (
    ("longest_m", "Longest", "mm", 1),
    ("across_m", "Across", "mm", 1),
    ("area_m2", "Area", "mm²", 0),
    ("volume_m3", "Volume", "mL", 2),
)
_SIZE_NOTES = (
    "Across is at right angles to the longest diameter. A volume takes the lesion to be round "
    "about the needle that passes through it, or else about its long axis.",
    "A range is how far the outline can move within the map's 95% intervals, and one pixel "
    "more. There is none for a map with no uncertainty, or an outline that does not follow an edge "
    "in it. Where part of the edge was not seen, the lesion may be larger still.",
)


def ablation_tables(measured: Measured) -> list[Table]:
    """Those that have anything in them."""
    return [table for table in (sizes_table(measured), margins_table(measured)) if table.rows]


def sizes_table(measured: Measured) -> Table:
    after = measured.study.ablation.after
    sizes = sorted(measured.lesion_sizes, key=lambda each: each[0].group == after)
    rows = [_size_row(measured, *each) for each in sizes]
    return Table.of(SIZES, rows, (*simulation_notes(measured), *_SIZE_NOTES))


def _size_row(measured: Measured, entry: Entry, each: LesionSize) -> Row:
    row: Row = {
        Column("Acquisition"): entry.name,
        **condition_cells(measured.study, entry.condition),
        Column("ROI"): each.roi.name,
    }
    for field, heading, unit, decimals in _FIGURES:
        row |= _cells(heading, unit, decimals, getattr(each.size, field), each.range_of(field))
    rejected = {Column("Status"): rejection_note(entry)}
    return row | {
        Column("Edge seen (%)", 0): 100 * each.seen_share,
        Column("Width (mm)", 1, is_detail=True): each.size.width_m / MM,
        Column("Height (mm)", 1, is_detail=True): each.size.height_m / MM,
        Column("Round about", is_detail=True): "Needle"
        if each.size.is_about_needle
        else "Long axis",
        **({} if entry.rejection is None else rejected),
    }


def margins_table(measured: Measured) -> Table:
    rows: list[Row] = [
        {
            Column("Before"): each.tumour.entry.name,
            Column("After"): each.zone.entry.name,
            **_cells("Least margin", "mm", 1, each.least_m, each.range_m),
            Column("Lateral (mm)", 1, is_detail=True): each.coverage.least.on_tumour_m[0] / MM,
            Column("Depth (mm)", 1, is_detail=True): each.coverage.least.on_tumour_m[1] / MM,
            Column("Tumour uncovered (mm²)", 1): each.coverage.uncovered_m2 / MM**2,
            Column("Band ablated (%)", 0): int(100 * each.coverage.band_share),
            Column("Result"): each.verdict,
        }
        for each in read_margins(measured)
    ]
    alignment = alignment_of(measured.study)
    sign = "A negative margin is how far the tumour reaches beyond the zone."
    notes = *simulation_notes(measured), str(alignment or ""), sign, IN_ONE_PLANE
    return Table.of(MARGINS, rows, notes)


def _cells(
    heading: str, unit: str, decimals: int, value: float, limits: tuple[float, float] | None
) -> Row:
    """One cell for the eye, with the range in brackets, and three numbers for files. All in SI."""
    value, low, high = (each / si_per(unit) for each in (value, *(limits or (nan, nan))))
    reach = f" ({low:z.{decimals}f} to {high:z.{decimals}f})" if isfinite(low) else ""
    words = with_minus_signs(f"{value:z.{decimals}f}{reach}")
    return {
        Column(f"{heading} and range ({unit})"): words,
        Column(f"{heading} ({unit})", decimals, is_detail=True): value,
        Column(f"{heading} low ({unit})", decimals, is_detail=True): low,
        Column(f"{heading} high ({unit})", decimals, is_detail=True): high,
    }
