"""The report as it will be saved, beside the fields that it prints."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.exporting.details import DetailsPanel
from shearscope.exporting.saver import Saver
from shearscope.measuring import attempts_of, measuring
from shearscope.session import Session
from swecore.export import formats
from swecore.study.exam import IDENTIFIER_LABELS
from swecore.study.outcomes import Measured
from swecore.support.errors import InputError
from swecore.support.progress import Progress

if TYPE_CHECKING:
    from swecore.export.report.pictures import Plate

_SIZE = QSize(1180, 1000)
_FORM_WIDTH, _PAGE_MARGINS = 350, 40
# So that typing does not set the report again at every letter.
_SETTLE_S = 0.15
# PDFium is not thread-safe.
_rendering = Lock()
_NO_IDENTIFIERS = "No identifiers are ticked. File names, the title and the fields are printed."


class ReportPreview(QDialog):
    """It is modal, so only the fields can change, and the pictures are drawn once."""

    def __init__(self, session: Session, saver: Saver, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Report")
        self._session, self._saver = session, saver
        self._lane = session.jobs.lane(self)
        self._plates: list[Plate] | None = None
        self.details, self.pages = DetailsPanel(session), list[QLabel]()
        self.disclosure = theme.label(wrap=True)
        self.note = theme.label("Drawing the report…", "muted", wrap=True)
        self.save_button = QPushButton("Save as PDF…", default=True)
        self.dicom_button = QPushButton("Save as DICOM…", autoDefault=False)
        self._lay_out()
        self.resize(_SIZE.boundedTo(window.window().size() - QSize(20, 20)))
        self.save_button.clicked.connect(lambda: self._save(formats.REPORT_PDF))
        self.dicom_button.clicked.connect(lambda: self._save(formats.REPORT_DICOM))
        self.finished.connect(self._lane.cancel)
        session.study_changed.connect(self._refresh)
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return ends a field, and must not also save."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        form, self._sheets = QScrollArea(widgetResizable=True), QScrollArea(widgetResizable=True)
        form.setWidget(self.details)
        form.setFixedWidth(_FORM_WIDTH)
        self._column = QVBoxLayout(sheets := QWidget())
        self._column.addWidget(self.note, 0, Qt.AlignmentFlag.AlignCenter)
        self._sheets.setWidget(sheets)
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.reject)
        footer = QHBoxLayout()
        footer.addWidget(self.disclosure, 1)
        for button in (self.dicom_button, self.save_button, close):
            footer.addWidget(button)
        grid = QGridLayout(self)
        grid.addWidget(form, 0, 0)
        grid.addWidget(self._sheets, 0, 1)
        grid.addLayout(footer, 1, 0, 1, 2)

    def _setter(self) -> Callable[[Progress], tuple[bytes, Measured]]:
        """Work for a lane, which sets the report of the study as it is now."""
        session = self._session
        measure, attempts, on_screen = measuring(session), attempts_of(session), session.entry

        def set_report(progress: Progress) -> tuple[bytes, Measured]:
            from swecore.export.report.document import report_pdf
            from swecore.export.report.pictures import draw_plates
            from swecore.study.running import results_in

            measured = measure(progress.part(0, 0.3))
            if self._plates is None:
                self._plates = draw_plates(
                    measured,
                    lambda entry: results_in(attempts[entry.id]),
                    on_screen,
                    progress.part(0.3, 0.9),
                )
            return report_pdf(measured, self._plates), measured

        return set_report

    def _refresh(self) -> None:
        shown = self._session.study.patient.identifiers()
        named = "; ".join(f"{IDENTIFIER_LABELS[name]}: {text}" for name, text in shown.items())
        self.disclosure.setText(f"The report holds {named}." if named else _NO_IDENTIFIERS)
        set_report = self._setter()
        width = round((self.width() - _FORM_WIDTH - 2 * _PAGE_MARGINS) * self.devicePixelRatio())

        def work(progress: Progress) -> list[QImage]:
            time.sleep(_SETTLE_S if self._plates is not None else 0)
            return _rendered(set_report(progress)[0], width, progress)

        self._lane.run(work, self._show, self._failed)

    def _show(self, images: list[QImage]) -> None:
        self.note.hide()
        while len(self.pages) > len(images):
            self.pages.pop().deleteLater()
        while len(self.pages) < len(images):
            self.pages.append(QLabel())
            self._column.addWidget(self.pages[-1], 0, Qt.AlignmentFlag.AlignHCenter)
        for page, image in zip(self.pages, images, strict=True):
            image.setDevicePixelRatio(self.devicePixelRatio())
            page.setPixmap(QPixmap.fromImage(image))

    def _failed(self, error: Exception) -> None:
        self._show([])
        cause = str(error) if isinstance(error, InputError) else ""
        self.note.setText(f"The report could not be made. {cause}")
        self.note.show()

    def _save(self, kind: formats.FileKind) -> None:
        self._sheets.setFocus()  # So that a field which is still being typed is in the report.
        set_report = self._setter()

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.report.document import write_report

            write_report(path, *set_report(progress), overwrite=True)

        self.accept()
        self._saver.save("report", kind, write)


def _rendered(pdf: bytes, width: int, progress: Progress) -> list[QImage]:
    import pypdfium2

    images = []
    with _rendering, pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            progress.check()
            bitmap = page.render(scale=width / page.get_width(), rev_byteorder=True)
            size = bitmap.width, bitmap.height, bitmap.stride
            images.append(QImage(bytes(bitmap.buffer), *size, QImage.Format.Format_RGB888).copy())
            bitmap.close()
    return images
