"""What each export writes. Nothing leaves that is a preview, out of date, or part of a study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from shearscope.exporting.figure_preview import Drawing, FigurePreview
from shearscope.exporting.report_preview import ReportPreview
from shearscope.exporting.saver import Saver, Writer
from shearscope.exporting.waiting import StillComputing, Waiting
from shearscope.measuring import attempts_of, measuring, unfinished
from shearscope.session import Session
from shearscope.views.coverage import coverage_in_view
from shearscope.widgets import prompts
from shearscope.widgets.controls import decimal_mark
from shearscope.widgets.prompts import ANY_FILE
from swecore.data.grid import Grid
from swecore.data.result import Result
from swecore.data.roi import Line, Roi
from swecore.export import formats, tables
from swecore.export.overwriting import require_not_an_input
from swecore.export.study_folder import FIGURE_NAMES, REPORT_NAME, save_everything
from swecore.export.table import Table, save_tables
from swecore.study.exam import Job
from swecore.study.model import Entry, Study, unused_name
from swecore.study.outcomes import Measured
from swecore.support.errors import InputError
from swecore.support.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from swecore.io.imagej import ImagejMarks

Tabulator = Callable[[Measured], list[Table]]

_CANCELLED = "A map was cancelled. Compute it again (F5), then export."


class Exports(QObject):
    """Each command takes what it needs from the session at once, and writes it in a worker."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._saver = Saver(session, window)

    def attempt(self, command: Callable[[], None], checked: bool = False) -> None:
        def now() -> None:
            try:
                command()
            except InputError as error:
                self._saver.explain(str(error))

        try:
            now()
        except StillComputing:
            Waiting(self._session, now, self._window)

    def everything(self) -> None:
        measure, attempts = self._measuring(), attempts_of(self._session)
        as_shown = dict.fromkeys(FIGURE_NAMES, _figure_writer(self._drawer()()))
        as_shown[REPORT_NAME] = self._report_writer()

        def write(folder: Path, overwrite: bool, progress: Progress) -> None:
            from swecore.study.running import results_in

            save_everything(
                folder,
                measure(progress.part(0, 0.2)),
                lambda entry: results_in(attempts[entry.id]),
                instead=as_shown,
                overwrite=overwrite,
                progress=progress.part(0.2, 1),
            )

        self._saver.save_in_folder(write)

    def report(self) -> None:
        self._require_finished()
        prompts.show(ReportPreview(self._session, self._saver, self._window))

    def figure(self) -> None:
        drawer, stem = self._drawer(), self._stem("figure")

        def save() -> None:
            self._saver.save(stem, formats.FIGURE, _figure_writer(drawer()))

        preview = FigurePreview(self._session, self._results(), drawer, self._window)
        preview.accepted.connect(partial(self.attempt, save))
        prompts.show(preview)

    def dicom(self, exam: Path | None = None) -> None:
        draw, study = self._drawer(for_patient=True)(), self._session.study

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.drawing import pixels_of
            from swecore.export.secondary_capture import write_secondary_capture

            require_not_an_input(path, [exam] if exam else [])
            write_secondary_capture(
                path, pixels_of(draw()), identifiers_from=exam, study=study, overwrite=True
            )

        self._saver.save(self._stem("figure"), formats.DICOM, write)

    def patient_dicom(self) -> None:
        self._results()
        caption = "Choose a DICOM file of the patient's exam, whose identifiers will be copied"
        self._saver.choose(caption, ANY_FILE, lambda exam: self.attempt(partial(self.dicom, exam)))

    def movie(self) -> None:
        source, settings = self._entry().input, self._session.settings
        pipeline, job = self._session.scheduler.pipeline, self._session.study.job
        results = [self._session.result] if self._session.result else []

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.figures import statement
            from swecore.export.movie import save_movie

            waves = pipeline().waves(source, settings, progress.part(0, 0.2))
            bmode = pipeline().recording(source, settings, progress.part(0, 0.2)).acquisition.bmode
            shots = {wave.name: wave.motion for wave in waves}
            remark = statement(results, for_patient=job is not Job.RESEARCH)
            save_movie(path, shots, bmode, progress.part(0.2, 1), remark)

        self._saver.save(self._stem("wave"), formats.MOVIE, write)

    def tables(self) -> None:
        self._save_tables("measurements", tables.study_tables)

    def summary(self) -> None:
        self._save_tables("summary", lambda measured: [tables.summary_table(measured)])

    def methods(self) -> None:
        self._save_tables("methods", lambda measured: [tables.methods_table(measured)])

    def copy(self) -> None:
        measure = self._measuring()

        def paste(table: Table) -> None:
            QGuiApplication.clipboard().setText(table.clipboard_text(decimal_mark()))
            self._session.notified.emit("The measurements are on the clipboard.")

        self._saver.run("Measuring…", lambda step: tables.measurement_table(measure(step)), paste)

    def maps(self) -> None:
        result, thresholds, rois = self._result(), self._session.thresholds, self._session.rois
        assert thresholds is not None

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.maps import write_maps

            write_maps(path, result, thresholds, rois, overwrite=True)

        self._saver.save(self._stem(result.method), formats.MAPS, write)

    def motion(self) -> None:
        source, settings = self._entry().input, self._session.settings
        pipeline = self._session.scheduler.pipeline

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.motion import motion_variables
            from swecore.export.plain import write_variables

            variables = motion_variables(pipeline(), source, settings, progress)
            write_variables(path, variables, overwrite=True)

        self._saver.save(self._stem("motion"), formats.MOTION, write)

    def rois_to_imagej(self) -> None:
        marks: list[Roi | Line] = [*self._session.rois, *self._session.lines]
        grid = self._grid()
        if not marks:
            raise InputError("There are no ROIs to save. Draw one first.")

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.imagej import write_imagej_rois

            write_imagej_rois(path, marks, grid)

        self._saver.save(self._stem("ROIs"), formats.ROI_SET, write)

    def rois_from_imagej(self) -> None:
        entry, grid = self._entry(), self._grid()

        def read(path: Path, progress: Progress) -> "ImagejMarks":
            from swecore.export.raster import raster_grid
            from swecore.io.imagej import read_imagej_marks

            return read_imagej_marks(path, raster_grid(grid))

        def start(path: Path) -> None:
            self._saver.run("Reading ROIs…", partial(read, path), partial(self._adopt, entry.id))

        self._saver.choose("Open ImageJ ROIs", "ImageJ ROIs (*.zip *.roi)", start)

    def _adopt(self, entry_id: str, marks: "ImagejMarks") -> None:
        study = self._session.study
        if all(entry.id != entry_id for entry in study.entries):
            return
        for roi in marks.rois:
            taken = [each.name for each in study.rois_for(study.entry(entry_id))]
            study = study.with_roi(roi.replace(name=unused_name(roi.name, taken)), entry_id)
        for line in marks.lines:
            taken = [each.name for each in study.lines_for(study.entry(entry_id))]
            study = study.with_line(line.replace(name=unused_name(line.name, taken)), entry_id)
        self._session.edit("Import ROIs", study)
        if marks.remark:
            self._session.notified.emit(marks.remark)

    def _save_tables(self, stem: str, make: Tabulator) -> None:
        self._saver.save(stem, formats.TABLE, self._tables_writer(make))

    def _tables_writer(self, make: Tabulator) -> Writer:
        measure = self._measuring()
        return lambda path, progress: save_tables(path, make(measure(progress)))

    def _report_writer(self) -> Writer:
        measure, attempts, entry = (
            self._measuring(),
            attempts_of(self._session),
            self._session.entry,
        )

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.report.document import save_report
            from swecore.study.running import results_in

            measured, rest = measure(progress.part(0, 0.3)), progress.part(0.3, 1)
            save_report(path, measured, lambda each: results_in(attempts[each.id]), entry, rest)

        return write

    def _drawer(self, *, for_patient: bool = False) -> Callable[[], Drawing]:
        """Gives work that draws the maps now on screen, in the style that the study has by then.

        A file that finishes opening may replace those maps while their preview is open.
        """
        session, coverage = self._session, coverage_in_view(self._session)
        subject = self._entry(), self._results(), session.colors, session.quantity

        def draw(study: Study) -> "Figure":
            from swecore.export.figures import study_figure

            return study_figure(study, *subject, coverage=coverage, for_patient=for_patient)

        return lambda: partial(draw, session.study)

    def _require_finished(self) -> None:
        if self._session.scheduler.pending_count:
            raise StillComputing
        if reason := unfinished(self._session):
            raise InputError(f"{reason} Only a finished study is exported.")

    def _measuring(self) -> Callable[[Progress], Measured]:
        study = self._session.study
        self._require_finished()
        if not (study.typed_values or any(map(study.rois_for, study.entries))):
            raise InputError("There is nothing to put in a table. Draw an ROI first.")
        return measuring(self._session)

    def _entry(self) -> Entry:
        if self._session.entry is None:
            raise InputError("Open an acquisition first.")
        return self._session.entry

    def _result(self) -> Result:
        """The map on screen, if it is final."""
        outcome = self._session.scheduler.outcome(self._entry().id, self._session.method)
        if outcome.is_pending:
            raise StillComputing
        if outcome.result is None:
            raise InputError(outcome.message or _CANCELLED)
        return outcome.result

    def _results(self) -> list[Result]:
        """The acquisition on screen by each of the study's methods that can use it."""
        self._result()
        outcomes = self._session.scheduler.outcomes(self._entry().id).values()
        if any(each.is_pending for each in outcomes):
            raise StillComputing
        if not all(each.result or each.error for each in outcomes):
            raise InputError(_CANCELLED)
        return list({o.result.method: o.result for o in outcomes if o.result}.values())

    def _grid(self) -> Grid:
        return self._result().maps.grid

    def _stem(self, ending: str) -> str:
        return f"{Path(self._entry().input.name).stem} {ending}"


def _figure_writer(draw: Drawing) -> Writer:
    def write(path: Path, progress: Progress) -> None:
        from swecore.export.drawing import save_figure

        save_figure(draw(), path, progress)

    return write
