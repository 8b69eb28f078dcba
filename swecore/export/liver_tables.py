"""A liver exam's tables: each acquisition's stiffness, and each visit's median."""

from swecore.export.cells import COUNTED, condition_cells
from swecore.export.table import Column, Row, Table
from swecore.study.guideline import CHANGE_RULE, SCOPE
from swecore.study.liver import LiverReading, read_liver, typed_liver_values, visits_of
from swecore.study.model import Entry, Study
from swecore.study.outcomes import LiverValue, Measured
from swecore.study.summary import QUARTILE_RULE, SPREAD_RULE
from swecore.support.units import KPA, MM

LIVER, VISITS = "Liver", "Visits"

_RULE = f"Reliable: enough acquisitions, deep enough, with {SPREAD_RULE}. {QUARTILE_RULE}"


def liver_tables(measured: Measured) -> list[Table]:
    """None unless the study is a liver exam, and that of visits only if there are several."""
    if not measured.study.liver_exam:
        return []
    visits = visits_table(measured)
    return [liver_table(measured), *([visits] if len(visits.rows) > 1 else [])]


def liver_table(measured: Measured) -> Table:
    """A row for each acquisition and ROI, counted or not, with the readings in the notes."""
    study, readings = measured.study, read_liver(measured)
    rows = [_row(study, *each) for each in liver_rows(measured, readings)]
    caveats = dict.fromkeys(each for reading in readings for each in reading.caveats)
    simulated = ["Simulated data."] if measured.is_simulated else []
    return Table.of(LIVER, rows, (*simulated, *map(str, readings), *caveats, SCOPE, _RULE))


def liver_rows(
    measured: Measured, readings: tuple[LiverReading, ...]
) -> list[tuple[LiverValue, str]]:
    """What `liver_table` lists, in its order: each value and its status, the latest visit first."""
    typed = typed_liver_values(measured.study)
    values = {(each.entry.id, each.roi_name): each for each in (*measured.liver_values, *typed)}
    members: list[Entry] = [*measured.study.entries, *(each.entry for each in typed)]
    rows, visits = [], [each.condition for each in readings]
    for reading in sorted(readings, key=lambda each: -visits.index(each.condition)):
        statuses = {each.entry.id: COUNTED for each in reading.counted}
        statuses |= {each.entry.id: each.reason for each in reading.left_out}
        for entry in (each for each in members if each.id in statuses):
            value = values.get((entry.id, reading.roi_name)) or values.get((entry.id, ""))
            named = (value or LiverValue(entry, "")).replace(roi_name=reading.roi_name)
            rows.append((named, statuses[entry.id]))
    return rows


def _row(study: Study, value: LiverValue, status: str) -> Row:
    return {
        Column("Acquisition"): value.entry.name,
        **condition_cells(study, value.entry.condition),
        Column("ROI"): value.roi_name,
        Column("Stiffness (kPa)", 1): value.youngs_modulus_pa / KPA,
        Column("Group speed (m/s)", 2): value.speed_m_s,
        Column("Shear elasticity (kPa)", 1): value.elasticity_pa / KPA,
        Column("Viscosity (Pa·s)", 1): value.viscosity_pa_s,
        Column("Depth (mm)", 1): value.depth_m / MM,
        Column("From"): value.basis or "",
        Column("Status"): status,
    }


def visits_table(measured: Measured) -> Table:
    rows: list[Row] = [
        {
            **condition_cells(measured.study, each.reading.condition),
            Column("ROI", is_detail=True): each.reading.roi_name,
            Column("n", 0): each.reading.n,
            Column("Median stiffness (kPa)", 1): each.reading.modulus.median / KPA,
            Column("Median speed (m/s)", 2): each.reading.speed.median,
            Column("IQR/median (%)", 1): 100 * each.reading.modulus.iqr_over_median,
            Column("Verdict"): each.reading.verdict.value,
            Column("Change (%)", 1): 100 * each.change,
            Column("Since the first (%)", 1): 100 * each.change_from_first,
            Column("Trend"): each.trend,
            Column("Category", is_detail=True): each.reading.category or "",
        }
        for each in visits_of(read_liver(measured))
    ]
    rule = f"Change is that of the median in kPa since the visit before. {CHANGE_RULE}"
    return Table.of(VISITS, rows, (rule,))
