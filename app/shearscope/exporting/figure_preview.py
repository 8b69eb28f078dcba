"""The figure as it will be saved, beside the choices that shape it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QKeyEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.readings import name_of
from shearscope.session import Session
from shearscope.widgets.controls import NumberField
from swecore.data.result import Result
from swecore.maps import Quantity
from swecore.methods import all_methods
from swecore.study.exam import Job
from swecore.study.figure_style import BMODE, CLASSES, DEFAULT_STYLE, LIMITS, Mark, panels_on_offer
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.units import MM_PER_INCH

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing = Callable[[], "Figure"]

_SIZE, _FORM_WIDTH = QSize(1180, 760), 330
_PREVIEW_PIXELS = 1800
_MARKS = {
    Mark.ROIS: "ROIs",
    Mark.NAMES: "Their names",
    Mark.VALUES: "Their values",
    Mark.CALLIPERS: "Callipers",
    Mark.SOURCES: "Sources",
    Mark.LETTERS: "Letters",
    Mark.TITLES: "Titles",
}
_SIZES = {
    "width_mm": ("Width", "mm"),
    "font_pt": ("Font size", "pt"),
    "dpi": ("Resolution", "dpi"),
    "columns": ("Panels in a row", ""),
}


class FigurePreview(QDialog):
    """The choices are the study's, so they are saved with it and can be undone.

    drawing: gives work that draws the figure of the study as it is now.
    """

    def __init__(
        self,
        session: Session,
        results: Sequence[Result],
        drawing: Callable[[], Drawing],
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Figure")
        self._session, self._results, self._drawing = session, results, drawing
        self._lane, self._copying = session.jobs.lane(self), session.jobs.lane(window)
        self.ticks = {
            "panels": _Ticks(self._panel_names(), columns=1),
            "methods": _Ticks({r.method: _title_of(r.method) for r in results}, columns=1),
            "marks": _Ticks(_MARKS, columns=2),
        }
        self.sizes = {name: NumberField(unit, *LIMITS[name]) for name, (_, unit) in _SIZES.items()}
        self.picture, self.note = _Picture(), theme.label("Drawing…", "muted", wrap=True)
        self.save_button = QPushButton("Save…", default=True)
        self.copy_button = QPushButton("Copy", autoDefault=False)
        self._lay_out()
        self.resize(_SIZE.boundedTo(window.window().size() - QSize(20, 20)))
        for name, ticks in self.ticks.items():
            ticks.chosen.connect(partial(self._choose, name))
        for name, field in self.sizes.items():
            field.set_unit(_SIZES[name][1], 1.0)
            field.setPlaceholderText("Auto")
            field.entered.connect(partial(self._enter, name))
            field.refused.connect(self.note.setText)
        self.save_button.clicked.connect(self._save)
        self.copy_button.clicked.connect(self._copy)
        self.finished.connect(self._lane.cancel)
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return ends a field, and must not also save."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _panel_names(self) -> dict[str, str]:
        others = {BMODE: "B-mode", CLASSES: "Classes"}
        return {
            name: others.get(name) or name_of(self._session, Quantity(name))
            for name in panels_on_offer(self._results, self._session.study.thresholds)
        }

    def _lay_out(self) -> None:
        form = QFormLayout(choices := QWidget())
        form.setVerticalSpacing(4)
        form.addRow(theme.label("Size", "heading"))
        for name, field in self.sizes.items():
            form.addRow(_SIZES[name][0], field)
        for name, ticks in self.ticks.items():
            form.addRow(heading := theme.label(name.capitalize(), "heading"))
            heading.setContentsMargins(0, 10, 0, 0)
            form.addRow(ticks)
            for row in (heading, ticks):
                form.setRowVisible(row, len(ticks.boxes) > 1)
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setWidget(choices)
        scrolled.setFixedWidth(_FORM_WIDTH)
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.reject)
        body, footer, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        body.addWidget(scrolled)
        body.addWidget(self.picture, 1)
        footer.addWidget(self.note, 1)
        for button in (self.copy_button, self.save_button, close):
            footer.addWidget(button)
        whole.addLayout(body, 1)
        whole.addLayout(footer)

    def _enter(self, name: str, value: float | None) -> None:
        self._change(name, getattr(DEFAULT_STYLE, name) if value is None else value)

    def _choose(self, name: str, chosen: list[str]) -> None:
        if name == "methods" and len(chosen) == len(self._results):
            self._change(name, ())  # So that a method which is added later is drawn too.
        elif chosen or name == "marks":
            self._change(name, chosen)
        else:
            self._show_choices()

    def _change(self, name: str, value: Any) -> None:
        try:
            study = self._session.study.with_figure(**{name: value})
        except InputError:
            self.note.setText(f"{_SIZES[name][0]}: type a whole number.")
        else:
            self._session.edit("Change the figure", study)
            self._refresh()

    def _show_choices(self) -> None:
        study = self._session.study
        style = study.figure.possible_for(self._results, study.thresholds)
        self.ticks["panels"].show_ticked(style.panels or (BMODE, self._session.quantity))
        self.ticks["methods"].show_ticked(style.methods or [r.method for r in self._results])
        self.ticks["marks"].show_ticked(
            style.marks_shown(for_patient=study.job is not Job.RESEARCH)
        )
        for name, field in self.sizes.items():
            field.show_value(getattr(style, name))

    def _refresh(self) -> None:
        self._show_choices()
        self._lane.run(partial(_preview, self._drawing()), self._show, self._failed)

    def _show(self, preview: tuple[QImage, str]) -> None:
        self.picture.show_image(preview[0])
        self.note.setText(preview[1])
        for button in (self.save_button, self.copy_button):
            button.setEnabled(not preview[0].isNull())

    def _failed(self, error: Exception) -> None:
        cause = str(error) if isinstance(error, InputError) else "The figure could not be drawn."
        self._show((QImage(), cause))

    def _save(self) -> None:
        self.picture.setFocus()  # So that a field which is still being typed is in the figure.
        self.accept()

    def _copy(self) -> None:
        self.picture.setFocus()
        draw, notified = self._drawing(), self._session.notified

        def work(progress: Progress) -> QImage:
            from swecore.export.drawing import print_dpi, rendered

            figure = draw()
            return QImage.fromData(rendered(figure, "png", print_dpi(figure)))

        def paste(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            notified.emit("The figure is on the clipboard.")

        self._copying.run(work, paste, lambda error: notified.emit(str(error)))


def _title_of(method: str) -> str:
    return all_methods()[method].title if method in all_methods() else method


def _preview(draw: Drawing, progress: Progress) -> tuple[QImage, str]:
    from swecore.export.drawing import print_dpi, rendered

    figure = draw()
    inches, dpi = figure.get_size_inches(), print_dpi(figure)
    progress.check()
    image = QImage.fromData(rendered(figure, "png", min(dpi, _PREVIEW_PIXELS / inches.max())))
    (width, height), (across, down) = inches * MM_PER_INCH, (inches * dpi).astype(int)
    return image, f"{width:.0f} × {height:.0f} mm; as a PNG, {across} × {down} pixels."


class _Ticks(QWidget):
    """chosen: the names that are ticked, whenever the user changes them."""

    chosen = Signal(list)

    def __init__(self, labels: Mapping[Any, str], columns: int) -> None:
        super().__init__()
        self.boxes = {
            str(name): QCheckBox(text.replace("&", "&&")) for name, text in labels.items()
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 4)
        grid.setSpacing(3)
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(index, columns))
            box.clicked.connect(self._report)

    def show_ticked(self, names: Sequence[str]) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in names)

    def _report(self) -> None:
        self.chosen.emit([name for name, box in self.boxes.items() if box.isChecked()])


class _Picture(QLabel):
    """An image, as large as fits."""

    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.image = QImage()

    def show_image(self, image: QImage) -> None:
        self.image = image
        if image.isNull():
            self.clear()
            return
        fitted = image.scaled(
            self.size() * self.devicePixelRatio(),
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        fitted.setDevicePixelRatio(self.devicePixelRatio())
        self.setPixmap(QPixmap.fromImage(fitted))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_image(self.image)
