"""The Export menu. Nothing leaves that is a preview, out of date, or only part of a study."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from shearscope import theme
from shearscope.exporting.saver import Saver
from shearscope.measuring import measuring, unfinished
from shearscope.session import Session
from shearscope.shell.prompts import ANY_FILE
from swecore.analysis.roi import Roi
from swecore.errors import InputError
from swecore.export import formats, tables
from swecore.export.table import Table, save_tables
from swecore.grid import Grid
from swecore.progress import Progress
from swecore.result import Result
from swecore.study.model import Entry, unused_name
from swecore.study.outcomes import Measured


def add_export_actions(menu: QMenu, session: Session, parent: QWidget) -> dict[str, QAction]:
    """Fill a menu, and return its actions by their object names."""
    exports, actions = _Exports(session, parent), {}

    def add(command: Callable[[], None], text: str, icon: str, tip: str, keys: str = "") -> None:
        action = menu.addAction(theme.icon(icon), text)
        action.setObjectName(command.__name__)
        action.setShortcut(keys)
        action.setToolTip(tip)
        action.triggered.connect(partial(exports.attempt, command))
        actions[command.__name__] = action

    add(exports.report, "&Report…", "file-document-outline", "One page, as PDF", "Ctrl+P")
    add(exports.figure, "&Figure…", "image-outline", "The B-mode and each method's map")
    add(exports.movie, "&Wave movie…", "filmstrip", "As an animated GIF")
    menu.addSeparator()
    add(exports.tables, "&Tables…", "table", "All as a workbook, or measurements as CSV", "Ctrl+E")
    add(exports.summary, "&Summary table…", "sigma", "Across acquisitions, with the verdict")
    add(exports.methods, "Methods side &by side…", "table-column", "Mean ± SD by ROI and method")
    add(exports.copy, "&Copy measurements", "content-copy", "For a spreadsheet", "Ctrl+Shift+C")
    menu.addSeparator()
    add(exports.maps, "&Maps, classes and masks…", "layers-outline", "NumPy, MATLAB, NRRD or TIFF")
    add(exports.dicom, "&DICOM picture…", "hospital-box-outline", "Names no patient")
    add(
        exports.patient_dicom,
        "DICOM picture for a &patient…",
        "account-outline",
        "Copies the identifiers of a DICOM file that you choose",
    )
    menu.addSeparator()
    add(exports.rois_to_imagej, "ROIs to &ImageJ…", "export", "To fit the maps' TIFF")
    add(exports.rois_from_imagej, "ROIs from Image&J…", "import", "As drawn on the maps' TIFF")
    menu.setToolTipsVisible(True)
    exports.enable_with_acquisitions(list(actions.values()))
    return actions


class _Exports(QObject):
    """Each command takes what it needs from the session at once, and writes it in a worker."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._saver = Saver(session, window)
        self._actions: list[QAction] = []
        session.entry_changed.connect(self._enable)

    def enable_with_acquisitions(self, actions: list[QAction]) -> None:
        self._actions = actions
        self._enable()

    def attempt(self, command: Callable[[], None], checked: bool = False) -> None:
        try:
            command()
        except InputError as error:
            self._saver.explain(str(error))

    def report(self) -> None:
        measure, entry = self._measuring(needs_rois=False), self._entry()
        study, pipeline = self._session.study, self._session.results.pipeline

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.report import save_report
            from swecore.study.running import results_in, run_entry

            measured = measure(progress.part(0, 0.3))
            pictured = measured.typical_entry(entry.id)
            attempts = run_entry(study, pictured, pipeline(), progress.part(0.3, 0.5))
            save_report(path, measured, pictured, results_in(attempts), progress.part(0.5, 1))

        self._saver.save("report", formats.REPORT, write)

    def figure(self) -> None:
        self._save_picture(formats.FIGURE)

    def dicom(self) -> None:
        self._save_picture(formats.DICOM)

    def patient_dicom(self) -> None:
        self._results()
        caption = "Choose a DICOM file of the patient's exam, whose identifiers will be copied"
        save = partial(self._save_picture, formats.DICOM)
        self._saver.choose(caption, ANY_FILE, lambda exam: self.attempt(partial(save, exam)))

    def movie(self) -> None:
        source, settings = self._entry().input, self._session.settings
        pipeline = self._session.results.pipeline

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.movie import save_movie

            motion = pipeline().motion(source, settings, progress.part(0, 0.2))
            bmode = pipeline().recording(source, settings, progress.part(0, 0.2)).acquisition.bmode
            save_movie(path, motion, bmode, progress.part(0.2, 1))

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
            QGuiApplication.clipboard().setText(table.clipboard_text())
            self._session.notified.emit("The measurements are on the clipboard.")

        self._saver.run("Measuring…", lambda step: tables.measurement_table(measure(step)), paste)

    def maps(self) -> None:
        result, thresholds, rois = self._result(), self._session.thresholds, self._session.rois
        assert thresholds is not None

        def write(path: Path, progress: Progress) -> None:
            from swecore.io.writing import write_maps

            write_maps(path, result, thresholds, rois)

        self._saver.save(self._stem(result.method), formats.MAPS, write)

    def rois_to_imagej(self) -> None:
        rois, grid = self._session.rois, self._grid()
        if not rois:
            raise InputError("There are no ROIs to save. Draw one first.")

        def write(path: Path, progress: Progress) -> None:
            from swecore.io.imagej import write_imagej_rois

            write_imagej_rois(path, rois, grid)

        self._saver.save(self._stem("ROIs"), formats.ROI_SET, write)

    def rois_from_imagej(self) -> None:
        entry, grid = self._entry(), self._grid()

        def read(path: Path, progress: Progress) -> Sequence[Roi]:
            from swecore.io.imagej import read_imagej_rois

            return read_imagej_rois(path, grid)

        def start(path: Path) -> None:
            self._saver.run("Reading ROIs…", partial(read, path), partial(self._adopt, entry.id))

        self._saver.choose("Open ImageJ ROIs", "ImageJ ROIs (*.zip *.roi)", start)

    def _adopt(self, entry_id: str, rois: Sequence[Roi]) -> None:
        study = self._session.study
        if all(entry.id != entry_id for entry in study.entries):
            return
        for roi in rois:
            taken = [each.name for each in study.rois_for(study.entry(entry_id))]
            study = study.with_roi(roi.replace(name=unused_name(roi.name, taken)), entry_id)
        self._session.edit("Import ROIs", study)

    def _save_picture(self, kind: formats.FileKind, exam: Path | None = None) -> None:
        quantity, rois = self._session.quantity, self._session.rois
        colors = self._session.study.colors
        results = [each for each in self._results() if quantity in each.maps.quantities]

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.drawing import pixels_of, save_figure
            from swecore.export.figures import maps_figure

            figure = maps_figure(results, rois, quantity, colors)
            if kind is formats.DICOM:
                from swecore.io.capture import write_secondary_capture

                formats.require_not_an_input(path, [exam] if exam else [])
                write_secondary_capture(path, pixels_of(figure), identifiers_from=exam)
            else:
                save_figure(figure, path, progress)

        self._saver.save(self._stem("figure"), kind, write)

    def _save_tables(self, stem: str, make: Callable[[Measured], list[Table]]) -> None:
        measure = self._measuring()
        self._saver.save(
            stem, formats.TABLE, lambda path, step: save_tables(path, make(measure(step)))
        )

    def _measuring(self, *, needs_rois: bool = True) -> Callable[[Progress], Measured]:
        study = self._session.study
        if reason := unfinished(self._session):
            raise InputError(f"{reason} Only a finished study is exported.")
        if needs_rois and not any(map(study.rois_for, study.entries)):
            raise InputError("There is nothing to put in a table. Draw an ROI first.")
        return measuring(self._session)

    def _entry(self) -> Entry:
        if self._session.entry is None:
            raise InputError("Open an acquisition first.")
        return self._session.entry

    def _result(self) -> Result:
        """The map on screen, if it is final."""
        outcome = self._session.results.outcome(self._entry().id)
        if outcome.result is None:
            raise InputError(outcome.message or "The map is not finished. Export it when it is.")
        return outcome.result

    def _results(self) -> list[Result]:
        """The acquisition on screen by each of the study's methods that can use it."""
        self._result()
        outcomes = self._session.results.outcomes(self._entry().id).values()
        if not all(each.result or each.error for each in outcomes):
            raise InputError("The other methods' maps are not finished. Export when they are.")
        return list({o.result.method: o.result for o in outcomes if o.result}.values())

    def _grid(self) -> Grid:
        return self._result().maps.grid

    def _stem(self, ending: str) -> str:
        return f"{Path(self._entry().input.name).stem} {ending}"

    def _enable(self) -> None:
        for action in self._actions:
            action.setEnabled(self._session.entry is not None)
