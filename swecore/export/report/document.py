"""The report's sections in order: who and when, the result, pictures, every number, the methods."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from reportlab.platypus import Flowable

from swecore import __version__
from swecore.analysis.margin import COVERAGE_KEY
from swecore.export import tables
from swecore.export.cautions import cautions, simulation_notes
from swecore.export.clinical import as_shown
from swecore.export.formats import REPORT
from swecore.export.report import typesetting as page
from swecore.export.report.ablation import ablation_findings
from swecore.export.report.appendix import method_and_settings
from swecore.export.report.findings import findings
from swecore.export.report.marks import callipers_table, classes_table, rois_table
from swecore.export.report.pictures import Plate, ResultsOf, draw_plates
from swecore.export.table import Table
from swecore.study.ablation import IN_ONE_PLANE, alignment_of, coverage_in
from swecore.study.exam import IDENTIFIER_LABELS, Job, TypedValue
from swecore.study.guideline import SCOPE
from swecore.study.liver import read_liver
from swecore.study.model import Entry, Study
from swecore.study.outcomes import Measured
from swecore.study.summary import summarise
from swecore.study.visits import visits_in_order
from swecore.study.wording import NOT_A_DEVICE, RESEARCH_USE
from swecore.support.files import replacing
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM

_TITLES = {
    Job.LIVER_EXAM: "Liver elastography report",
    Job.ABLATION: "Lesion elastography report",
    Job.RESEARCH: "Shear wave elastography report",
}
_HEADINGS = {
    "Liver": "Stiffness in each acquisition",
    "Summary": "Summary across acquisitions",
    "Methods": "Methods side by side",
    "Measurements": "Every measurement",
}
_OF_EVERY_JOB = "Measurements", "Summary", "Methods"


def save_report(
    path: str | Path,
    measured: Measured,
    results_of: ResultsOf,
    pictured: Entry | None = None,
    progress: Progress = SILENT,
    *,
    overwrite: bool = False,
) -> None:
    """As a PDF or, for a .dcm, as a DICOM encapsulated PDF.

    The numbers are the whole study's. `pictured` is shown for its group, unless it is rejected.
    """
    path = REPORT.require(path)
    pdf = report_pdf(measured, draw_plates(measured, results_of, pictured, progress))
    progress.check()
    write_report(path, pdf, measured, overwrite=overwrite)


def write_report(path: Path, pdf: bytes, measured: Measured, *, overwrite: bool = False) -> None:
    if path.suffix.lower() == ".dcm":
        from swecore.export.encapsulated_pdf import write_encapsulated_pdf

        write_encapsulated_pdf(path, pdf, _TITLES[measured.study.job], measured.study, overwrite)
    else:
        with replacing(path) as temporary:
            temporary.write_bytes(pdf)


def report_pdf(measured: Measured, plates: Sequence[Plate]) -> bytes:
    study = measured.study
    title = _TITLES[study.job]
    header = "  ·  ".join([f"{k}: {v}" for k, v in _identifiers(study).items()] or [title])
    footer = [
        RESEARCH_USE,
        *["Simulated data"] * measured.is_simulated,
        f"ShearScope {__version__}",
    ]
    return page.typeset(lambda: _story(measured, plates), title, header, "  ·  ".join(footer))


def _story(measured: Measured, plates: Sequence[Plate]) -> Iterator[Flowable]:
    study = measured.study
    every_table = [each for each in tables.study_tables(measured) if _tells_more(each, measured)]
    warnings = [n for n in cautions(measured, summarise(measured)) if not n.startswith("Simulated")]
    yield from _front_matter(measured)
    yield from findings(measured)
    yield from ablation_findings(measured)
    for plate in plates:
        yield from _plate(measured, plate)
    if study.job is not Job.RESEARCH:
        yield from _conclusion(study)
    for table in sorted(every_table, key=lambda each: each.title in _OF_EVERY_JOB):
        yield from _table(table, measured)
    if warnings:
        yield from page.heading("Cautions", room=30)
        yield from (page.text(note) for note in warnings)
    for table in (rois_table(study), callipers_table(study), classes_table(plates)):
        yield from _table(table, measured)
    for thresholds in dict.fromkeys(each.thresholds for each in plates if each.thresholds):
        yield from page.heading(f"Thresholds: {thresholds.name}", room=50)
        yield page.text("\n".join(thresholds.describe()))
        yield page.text(thresholds.source, page.SMALL)
    if study.job is Job.RESEARCH:
        yield from _conclusion(study)
    yield from page.heading("Appendix: methods and settings")
    results = [result for plate in plates for result in plate.results]
    notes = (note for table in every_table for note in table.notes)
    caveats = (each for reading in read_liver(measured) for each in reading.caveats)
    said = {*warnings, *simulation_notes(measured), *caveats, SCOPE}
    said |= {str(alignment_of(study)), IN_ONE_PLANE}
    for paragraph in dict.fromkeys([*method_and_settings(measured, results), *notes]):
        if paragraph not in said:
            yield page.text(paragraph, page.SMALL)


def _conclusion(study: Study) -> Iterator[Flowable]:
    yield from page.heading("Impression", room=60)
    yield page.text(study.exam.impression or "None was entered.")
    yield page.signature(study.exam.signed_by)


def _identifiers(study: Study) -> dict[str, str]:
    return {IDENTIFIER_LABELS[name]: text for name, text in study.patient.identifiers().items()}


def _front_matter(measured: Measured) -> Iterator[Flowable]:
    study, exam = measured.study, measured.study.exam
    yield from page.fields(_identifiers(study), page.STRONG)
    yield page.text(study.title or _TITLES[study.job], page.TITLE)
    yield page.text(NOT_A_DEVICE, page.SMALL)
    yield from (page.text(note, page.ALERT) for note in simulation_notes(measured))
    members: list[Entry | TypedValue] = [*study.entries, *study.typed_values]
    rejected = sum(each.rejection is not None for each in members)
    visits = len(visits_in_order(study)) if study.liver_exam else 1
    unstated = "Not recorded" if study.liver_exam else ""
    depth_m = exam.capsule_depth_m
    details = {
        "Exam date": str(exam.date or ""),
        "Report date": str(date.today()),
        "Institution": exam.institution,
        "Operator": exam.operator,
        "Scanner": exam.scanner,
        "Probe": exam.probe,
        "Acquisitions": f"{len(members)}"
        + f" in {visits} visits" * (visits > 1)
        + f", of which {rejected} rejected" * bool(rejected),
        "Fasting": unstated if exam.fasting_h is None else f"{exam.fasting_h:g} hours",
        "Capsule depth": "" if depth_m is None else f"{depth_m / MM:g} mm",
        "Confounders": "; ".join(exam.confounders) or "None recorded" * study.liver_exam,
        "Indication": exam.indication,
    }
    yield from page.fields(details)


def _plate(measured: Measured, plate: Plate) -> Iterator[Flowable]:
    entry, study = plate.entry, measured.study
    condition = entry.condition.in_words(study.position_axis)
    name = entry.name + " (rejected)" * (entry.rejection is not None)
    yield from page.heading(f"{condition}: {name}" if condition else name, plate.rows[0].height)
    yield from map(page.picture, plate.rows)
    caption = [
        "Each ROI is marked with its mean, and any ± is its 95% interval."
        * bool(plate.results and study.rois_for(entry)),
        COVERAGE_KEY * bool(coverage_in(measured, entry)),
        "Scales are in mm.",
        "Light grey marks pixels with no trusted value." * bool(plate.results),
        *dict.fromkeys(each.message for result in plate.results for each in result.findings),
    ]
    yield page.text(" ".join(caption), page.SMALL)


def _tells_more(table: Table, measured: Measured) -> bool:
    """False for a table that would only repeat the measurements."""
    summary = summarise(measured)
    if table.title == "Methods" or (table.title == "Summary" and measured.study.liver_exam):
        return len({series.method for series in summary}) > 1
    return table.title != "Summary" or any(series.n > 1 for series in summary)


def _table(table: Table, measured: Measured) -> Iterator[Flowable]:
    if not table.rows:
        return
    yield from page.heading(_HEADINGS.get(table.title, table.title))
    yield from page.table(as_shown(table, measured).brief())
